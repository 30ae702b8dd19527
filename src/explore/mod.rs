//! The cluster check: a case that passes on the plain schedule runs again on other legal ones.
//!
//! The idea is from Morán et al.: MRTest (schedules) and MRDebug (shrinking).

mod candidates;
mod cost;
mod diagnose;
mod lens;
mod replay;
mod shrink;

pub(crate) use diagnose::{Example, Finding, Results, diagnose, is_repeatable};
pub(crate) use replay::replay;

use crate::compare::{Mismatch, Wrong};
use crate::engine::{Observe, Schedule, Splits};
use crate::trial::{Ran, Trial};
use candidates::Candidates;

/// A schedule on which the case fails.
#[derive(Clone, Debug)]
pub(crate) struct Disagreement {
    pub schedule: Schedule,
    pub mismatches: Vec<Mismatch>,
}

impl Disagreement {
    /// Judges the case's own input on `schedule`. `plain` is the digest of a run that passed.
    fn on(trial: &Trial, schedule: &Schedule, plain: Option<u64>) -> Option<Self> {
        let ran = trial.run(&trial.inputs, schedule, Observe::Nothing);
        let mismatches =
            if plain.is_some() && trial.digest(&ran) == plain { Vec::new() } else { trial.judge(&trial.wanted, &ran) };
        (!mismatches.is_empty()).then(|| Self { schedule: schedule.clone(), mismatches })
    }

    fn is_error(&self) -> bool {
        is_error(&self.mismatches)
    }
}

fn is_error(mismatches: &[Mismatch]) -> bool {
    mismatches.iter().any(|mismatch| matches!(mismatch.wrong, Wrong::JobFailed(_)))
}

/// Tries schedules until one disagrees. `trying` hears of each before it runs.
pub(crate) fn explore(trial: &Trial, plain: &Ran, trying: &mut dyn FnMut(&Schedule)) -> Option<Disagreement> {
    let (facts, digest) = (&plain.execution.facts, trial.digest(plain));
    let candidates = Candidates::new(trial, &trial.inputs, facts, &trial.test.vary);
    candidates.affordable(trial).find_map(|schedule| {
        trying(&schedule);
        let found = Disagreement::on(trial, &schedule, digest)?;
        if !matches!(schedule.splits, Splits::Dealt(_)) {
            return Some(found);
        }
        let legal = shrink::cuts_like(trial, &found)?;
        trying(&legal);
        Disagreement::on(trial, &legal, digest)
    })
}
