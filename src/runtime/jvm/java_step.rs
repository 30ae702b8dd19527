//! A submitted job as a step for the engine.

use super::java_codec::JavaCodec;
use super::submission::Submission;
use super::tasks::JavaTasks;
use crate::config::{Limits, Settings};
use crate::format::TextInput;
use crate::runtime::{ConfiguredStep, Step, StepDefinition};
use crate::task::StepOutline;
use anyhow::Result;
use std::sync::Arc;

struct JavaStep {
    outline: StepOutline,
    tasks: Arc<JavaTasks>,
}

pub(super) fn step_of(tasks: Arc<JavaTasks>) -> Step {
    let settings = tasks.submission.settings.clone();
    Step { definition: Arc::new(JavaStep { outline: outline_of(&tasks.submission), tasks }), settings }
}

pub(super) fn outline_of(submission: &Submission) -> StepOutline {
    StepOutline {
        combines: submission.combines,
        reduces: submission.reduces(),
        has_own_partitioner: submission.has_own_partitioner,
        ..StepOutline::default()
    }
}

impl StepDefinition for JavaStep {
    fn outline(&self) -> &StepOutline {
        &self.outline
    }

    fn configure(self: Arc<Self>, settings: &Settings, limits: Limits) -> Result<ConfiguredStep> {
        let codec = Arc::new(JavaCodec { tasks: Some(self.tasks.clone()) });
        let input = Arc::new(TextInput::of_bytes_in_newer_splits(settings, limits)?);
        Ok(ConfiguredStep { runtime: self.tasks.clone(), codec: codec.clone(), input, output: codec })
    }
}
