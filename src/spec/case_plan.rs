//! The part of a job that a case runs, as `stage` and `step` choose it.

use super::defaults::CaseFields;
use super::fields::Fields;
use crate::api::Job;
use crate::config::settings::{self, SettingError};
use crate::config::{Limits, Settings};
use crate::engine::Plan;
use crate::support::count;
use crate::task::Stage;
use crate::yaml::{Node, Problems};

/// Each try makes a whole plan, so a huge `config` must not be tried to its end.
const MOST_ENTRIES_TRIED: usize = 100;

pub(super) fn read_plan(job: &Job, settings: &Settings, case: &CaseFields, problems: &mut Problems) -> Option<Plan> {
    let fields = &case.merged;
    if fields.is_malformed("stage") || fields.is_malformed("step") {
        return None;
    }
    let stage = fields.text("stage").and_then(Stage::named);
    let step_index = fields.get::<usize>("step").map(|step| step - 1);
    // A driver's steps are known only once it runs.
    if job.driver.is_none() && step_index.is_some_and(|index| index >= job.steps.len()) {
        let message = format!("the job has {}", count(job.steps.len(), "step"));
        return problems.refuse(fields.node("step")?.span, message, "Steps are counted from 1.");
    }
    if let Some(stage) = stage.filter(|_| job.driver.is_none()) {
        let step = job.steps.get(step_index.unwrap_or(0))?;
        let outline = step.outline();
        let has_stage = match stage {
            Stage::Map => true,
            Stage::Combine => outline.combines,
            Stage::Reduce => outline.reduces,
        };
        if !has_stage {
            let message = format!("this job or step has no {}", stage.actor());
            return problems.refuse(fields.node("stage")?.span, message, "Choose another `stage`, or remove it.");
        }
    }
    let plan_with = |settings: &Settings| Plan::new(job, settings, step_index, stage, Limits::for_spec);
    let error = match plan_with(settings) {
        Ok(plan) => return Some(plan),
        Err(error) => error,
    };
    let works_without = |name: &str| {
        let mut others = settings.clone();
        others.remove(name);
        plan_with(&others).is_ok()
    };
    let span = node_to_blame(&error, fields, works_without).map_or(case.span, |node| node.span);
    problems.check(span, Err(error))
}

/// The value in `config` that caused the error, or else a key that sets settings.
fn node_to_blame<'a>(
    error: &anyhow::Error,
    fields: &Fields<'a>,
    works_without: impl Fn(&str) -> bool,
) -> Option<&'a Node> {
    let config = fields.node("config").and_then(Node::entries).unwrap_or_default();
    let mut entries = config.iter().filter_map(|(key, value)| Some((settings::canonical(key.text()?), value)));
    let entry = match error.downcast_ref::<SettingError>() {
        Some(error) => entries.find(|(name, _)| *name == error.name),
        // Of several settings that are wrong only together, the last one is blamed.
        None => entries.rev().take(MOST_ENTRIES_TRIED).find(|(name, _)| works_without(name)),
    };
    match entry {
        Some((_, value)) => Some(value),
        None => ["reducers", "args", "config"].iter().find_map(|name| fields.node(name)),
    }
}
