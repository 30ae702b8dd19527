//! The cases that have no meaning on a backend that chooses its own schedule.

use crate::backend::Backend;
use crate::compare::ExpectedCounter;
use crate::engine::PlannedStep;
use crate::runtime::HadoopForm;
use crate::runtime::streaming::{Commands, Reduce};
use crate::spec::{CaseInput, DEFAULT_NOW, ValidCase};
use crate::task::{Counters, RecordCount};
use std::time::UNIX_EPOCH;

/// None if the case can run there.
pub(super) fn skip_reason(valid: &ValidCase, backend: &dyn Backend) -> Option<String> {
    if backend.follows_schedules() {
        return None;
    }
    let reason = if valid.plan.stage.is_some() {
        "runs whole jobs, and this case runs one `stage`"
    } else if valid.fixed_schedule.is_some() {
        "chooses its own schedule, and this case fixes one"
    } else if let Some(reason) = valid.plan.driver.as_ref().and_then(|_| reason_for_a_driver(valid)) {
        reason
    } else if valid.plan.steps.iter().any(combines) && valid.expected.counters.iter().any(follows_the_combiner) {
        "chooses how often the combiner runs, and this case expects a counter that follows from that"
    } else {
        return None;
    };
    Some(format!("{} {reason}", backend.name()))
}

fn reason_for_a_driver(valid: &ValidCase) -> Option<&'static str> {
    if valid.plan.only_step.is_some() {
        Some("runs a driver to its end, and this case runs one `step`")
    } else if matches!(valid.input, CaseInput::Records(_)) {
        Some("gives a driver files, and this case gives it records")
    } else if valid.seed != 0 || valid.now != UNIX_EPOCH + DEFAULT_NOW {
        Some("gives a Java job real random numbers and the real time, and this case sets `seed` or `now`")
    } else {
        None
    }
}

/// Hadoop's `aggregate` brings a combiner of its own.
fn combines(step: &PlannedStep) -> bool {
    step.outline().combines
        || matches!(step.runtime.on_hadoop(), Some(HadoopForm::Streaming(Commands { reducer: Reduce::Aggregate, .. })))
}

fn follows_the_combiner(counter: &ExpectedCounter) -> bool {
    let affected = [RecordCount::CombineInput, RecordCount::CombineOutput, RecordCount::ReduceInput];
    Counters::is_hadoop_group(&counter.group)
        && affected.into_iter().any(|which| Counters::hadoop_index(&counter.name) == Some(which as usize))
}
