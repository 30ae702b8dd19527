//! Which schedules are worth trying on a given input, most telling first.

use super::choices::{Choices, is_order_checked};
use super::cost::Budget;
use super::{choices, cost};
use crate::engine::{Combine, Execution, Order, PlannedStep, Schedule, Splits, StepFacts};
use crate::format::InputFile;
use crate::prepared::PreparedCase;
use crate::spec::Dimension;
use crate::task::{Random, Stage};

/// A small Rust case gets at least this many, where it has so many.
const ENOUGH: usize = 16;
/// At least so many schedules change several dimensions at once.
const LEAST_MIXED: usize = 3;
/// A driver that submits more jobs than this is looping. Each schedule then applies to all its jobs at once, since to
/// vary each job alone would take time as the square of their number.
const MOST_SUBMISSIONS_ALONE: usize = 4;

pub(super) struct Candidates {
    /// For each step and each dimension that can vary. No budget drops any of them.
    essential: Vec<Schedule>,
    further: Vec<Schedule>,
    facts: Vec<StepFacts>,
}

impl Candidates {
    /// `plain` has what the plain run showed of each step, as far as it came.
    pub fn new(prepared: &PreparedCase, inputs: &[InputFile], plain: &Execution, vary: &[Dimension]) -> Self {
        let steps = plain.steps(prepared.plan);
        let facts_of = |(index, step)| {
            plain.facts.get(index).cloned().unwrap_or_else(|| cost::assumed_facts(step, inputs, index == 0))
        };
        let facts: Vec<_> = steps.iter().enumerate().map(facts_of).collect();
        let varies_each_alone =
            steps.len() > 1 && (prepared.plan.driver.is_none() || steps.len() <= MOST_SUBMISSIONS_ALONE);
        let mut lists = Vec::new();
        // A fault in the combiner or the order also shows when splits or reducers change, so those two go first.
        for &dimension in Dimension::ALL.iter().filter(|dimension| vary.contains(dimension)) {
            for (step, facts) in steps.iter().zip(&facts) {
                let is_last = steps.last().is_some_and(|last| last.number == step.number);
                let mut list = choices_for(prepared, step, is_last, facts, dimension, vary);
                for schedule in list.essential.iter_mut().chain(&mut list.further) {
                    schedule.step = varies_each_alone.then_some(step.number);
                }
                if !list.essential.is_empty() {
                    lists.push(list);
                }
            }
        }
        let mut essential: Vec<_> = lists.iter().flat_map(|list| &list.essential).cloned().collect();
        // The first further choice of every list, then the second of each, and so on.
        let longest = lists.iter().map(|list| list.further.len()).max().unwrap_or(0);
        let round = |round| lists.iter().filter_map(move |list| list.further.get(round));
        let mut further: Vec<_> = (0..longest).flat_map(round).cloned().collect();
        if steps.len() > 1 && !varies_each_alone {
            let mut seen = Vec::new();
            for list in [&mut essential, &mut further] {
                list.retain(|schedule| {
                    !seen.contains(schedule) && {
                        seen.push(schedule.clone());
                        true
                    }
                });
            }
        }
        further.extend(mixtures(&lists, ENOUGH.saturating_sub(essential.len() + further.len()).max(LEAST_MIXED)));
        Self { essential, further, facts }
    }

    /// The essential ones, and as many more as the input's size allows. The number never follows from the clock.
    pub fn affordable(self, prepared: &PreparedCase) -> impl Iterator<Item = Schedule> {
        let Self { essential, further, facts } = self;
        let budget = Budget::of(prepared, &facts);
        let room = budget.runs.saturating_sub(essential.len());
        let mut starts_before = None;
        let is_affordable = move |schedule: &Schedule| {
            let spent = prepared.process_starts() - *starts_before.get_or_insert(prepared.process_starts());
            spent + cost::process_starts(prepared.plan, &facts, schedule) <= budget.further_starts
        };
        essential.into_iter().chain(further.into_iter().filter(is_affordable).take(room))
    }

    /// All that a cluster could choose, whatever they cost.
    pub fn all(self) -> impl Iterator<Item = Schedule> {
        self.essential.into_iter().chain(self.further).filter(is_possible_on_a_cluster)
    }
}

fn choices_for(
    prepared: &PreparedCase,
    step: &PlannedStep,
    is_last: bool,
    facts: &StepFacts,
    dimension: Dimension,
    vary: &[Dimension],
) -> Choices {
    let is_map_only = step.reducers == Some(0);
    match dimension {
        Dimension::Splits => choices::splits(step, facts, is_order_checked(&prepared.expected, is_last && is_map_only)),
        _ if is_map_only => Choices::default(),
        Dimension::Combiner => choices::combiners(step, facts),
        Dimension::Order => choices::orders(step, facts, vary.contains(&Dimension::Combiner)),
        Dimension::Reducers => choices::reducers(step, facts, is_order_checked(&prepared.expected, is_last)),
    }
}

fn is_possible_on_a_cluster(schedule: &Schedule) -> bool {
    !matches!(schedule.splits, Splits::RoundRobin(_))
}

/// What a schedule changes.
pub(super) fn varied_dimensions(schedule: &Schedule) -> Vec<Dimension> {
    Dimension::ALL.into_iter().filter(|&dimension| without(schedule, dimension) != *schedule).collect()
}

/// The schedule with one dimension back as the plain one has it.
pub(super) fn without(schedule: &Schedule, dimension: Dimension) -> Schedule {
    let other_than = |stage| schedule.reversed_parts.filter(|reversed| *reversed != stage);
    let schedule = schedule.clone();
    match dimension {
        Dimension::Combiner => Schedule { combiner: Combine::Once, ..schedule },
        Dimension::Order => Schedule { order: Order::Input, ..schedule },
        Dimension::Splits => {
            Schedule { splits: Splits::Files, empty_split: false, reversed_parts: other_than(Stage::Map), ..schedule }
        }
        Dimension::Reducers => {
            Schedule { reducers: None, idle_reducer: false, reversed_parts: other_than(Stage::Reduce), ..schedule }
        }
    }
}

/// Up to `most` schedules that each change several dimensions.
fn mixtures(lists: &[Choices], most: usize) -> Vec<Schedule> {
    if lists.len() < 2 {
        return Vec::new();
    }
    let mut random = Random::new(0);
    let mut mixtures = Vec::new();
    for _ in 0..4 * ENOUGH {
        // One past the last choice picks none.
        let pick = |list: &Choices| list.all().nth(random.below(list.all().count() as u64 + 1) as usize).cloned();
        let mixed = mix(lists.iter().filter_map(pick).filter(is_possible_on_a_cluster));
        let is_new = !mixtures.contains(&mixed) && !lists.iter().flat_map(Choices::all).any(|known| *known == mixed);
        if is_new && varied_dimensions(&mixed).len() > 1 {
            mixtures.push(mixed);
        }
        if mixtures.len() == most {
            break;
        }
    }
    mixtures
}

/// All the changes at once, in every step.
fn mix(schedules: impl Iterator<Item = Schedule>) -> Schedule {
    schedules.fold(Schedule::default(), |mixed, more| Schedule {
        step: None,
        splits: if more.splits == Splits::Files { mixed.splits } else { more.splits },
        empty_split: mixed.empty_split || more.empty_split,
        combiner: if more.combiner == Combine::Once { mixed.combiner } else { more.combiner },
        reducers: more.reducers.or(mixed.reducers),
        idle_reducer: mixed.idle_reducer || more.idle_reducer,
        order: if more.order == Order::Input { mixed.order } else { more.order },
        reversed_parts: None,
    })
}
