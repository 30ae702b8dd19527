//! Tries schedules until one disagrees with the plain one.
//!
//! A map task for each line shows any state that a mapper keeps, but costs too much on a long input. There the lines
//! are dealt to a few tasks in turn, like cards: a *round robin*. No cluster does that, so a round robin that fails is
//! only a hint. The case fails if real cuts of the input then fail too.

use super::candidates::Candidates;
use super::disagreement::Disagreement;
use super::{cost, shrink};
use crate::engine::{Execution, Observe, Schedule, Splits};
use crate::prepared::{PreparedCase, RunOutput};

use crate::spec::Dimension;
use foldhash::quality::FixedState;
use std::hash::BuildHasher;

/// Tries schedules until one disagrees. `trying` hears of each before it runs.
pub(crate) fn explore(
    prepared: &PreparedCase,
    plain: &RunOutput,
    trying: &mut dyn FnMut(&Schedule),
) -> Option<Disagreement> {
    let passing_digest = prepared.digest(plain);
    let candidates = Candidates::new(prepared, &prepared.inputs, &plain.execution, &prepared.valid.vary);
    // Two hints may lead to the same cuts.
    let mut tried_cuts = Vec::new();
    candidates.affordable(prepared).find_map(|schedule| {
        trying(&schedule);
        if !matches!(schedule.splits, Splits::RoundRobin(_)) {
            return Disagreement::try_schedule(prepared, &schedule, passing_digest);
        }
        let hint = try_round_robin(prepared, &schedule, plain)?;
        real_cuts(prepared, &plain.execution, &hint).find_map(|cuts| {
            if tried_cuts.contains(&cuts) {
                return None;
            }
            tried_cuts.push(cuts.clone());
            trying(&cuts);
            Disagreement::try_schedule(prepared, &cuts, passing_digest)
        })
    })
}

/// A round robin changes the order of the lines, so the order of the output is not held against it.
fn try_round_robin(prepared: &PreparedCase, round_robin: &Schedule, plain: &RunOutput) -> Option<Disagreement> {
    let run = prepared.run(&prepared.inputs, round_robin, Observe::Nothing);
    let digest = run.unordered_digest();
    if digest.is_some() && digest == plain.unordered_digest() {
        return None;
    }
    let mismatches = prepared.judge_without_counters(&prepared.expected, &run);
    (!mismatches.is_empty()).then(|| Disagreement { schedule: round_robin.clone(), mismatches })
}

/// Schedules that a cluster could choose and that may fail as the round robin did: a few cuts, then very many, and at
/// last one after every line.
fn real_cuts(prepared: &PreparedCase, plain: &Execution, round_robin: &Disagreement) -> impl Iterator<Item = Schedule> {
    let steps = plain.steps(prepared.plan);
    let plan_index = steps.iter().position(|step| round_robin.schedule.applies_to(step.number)).unwrap_or(0);
    let may_aim_cuts = plan_index == 0 && prepared.valid.vary.contains(&Dimension::Order);
    let few = if may_aim_cuts { shrink::cuts_like(prepared, round_robin) } else { None };
    let lines = plain.facts.get(plan_index).map_or(0, |facts| facts.lines);
    let most_tasks = cost::most_tasks(prepared.plan.task_cost());
    let many = Splits::Every(lines.div_ceil(most_tasks).max(1));
    // This may cost much, so it is kept for a mapper that is known to depend on its other lines.
    let all = std::iter::once(Splits::Every(1))
        .filter(move |_| lines > most_tasks && changes_what_mappers_emit(prepared, plan_index, &round_robin.schedule));
    few.into_iter().chain([many]).chain(all).map(|splits| Schedule { splits, ..round_robin.schedule.clone() })
}

/// If not, the round robin failed only by the order in which it gave the reducers their values.
fn changes_what_mappers_emit(prepared: &PreparedCase, plan_index: usize, round_robin: &Schedule) -> bool {
    let digest_of_emitted = |schedule| {
        let trace = prepared.run(&prepared.inputs, schedule, Observe::Trace).execution.trace;
        let records = trace.get(plan_index)?.maps.iter().flat_map(|task| task.emitted.iter());
        Some(records.map(|record| FixedState::default().hash_one(record)).fold(0, u64::wrapping_add))
    };
    digest_of_emitted(round_robin) != digest_of_emitted(&Schedule::default())
}
