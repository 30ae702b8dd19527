//! A job, whatever its kind: its steps, and the options and outputs that it declares.

use super::option::{Declared, wrong_value};
use crate::config::{Limit, Settings, settings};
use crate::runtime::{Driver, Step};
use crate::support::{Refusal, nearest, suggest};
use std::sync::Arc;

/// A MapReduce job of one or more steps. [`Job::map`] starts one.
#[derive(Clone)]
pub struct Job {
    pub(crate) description: String,
    pub(crate) steps: Vec<Step>,
    /// With one, `steps` holds just the step that stands for the whole driver.
    pub(crate) driver: Option<Arc<dyn Driver>>,
    pub(crate) splittable: bool,
    /// Only a Rust job says which options it has, so only there can a misspelt one be caught.
    pub(crate) declares_options: bool,
    pub(crate) options: Vec<Declared>,
    pub(crate) outputs: Vec<String>,
    /// Options whose values name further outputs.
    pub(crate) output_options: Vec<&'static str>,
}

impl Job {
    pub(super) fn in_rust() -> Self {
        Self { declares_options: true, ..Self::of_steps(Vec::new()) }
    }

    pub(crate) fn of_steps(steps: Vec<Step>) -> Self {
        Self {
            description: String::new(),
            steps,
            driver: None,
            splittable: true,
            declares_options: false,
            options: Vec::new(),
            outputs: Vec::new(),
            output_options: Vec::new(),
        }
    }

    /// None if the job may be given a setting of this name.
    pub(crate) fn refuses_name(&self, name: &str) -> Option<Refusal> {
        let known = self.names_to_choose_from(name);
        if known.contains(&name) {
            None
        } else if is_mrspec_setting(name) {
            Some(Refusal::new(format!("there is no setting `{name}`"), suggest(name, known)))
        } else if self.declares_options && !settings::is_framework(name) {
            Some(Refusal::new(format!("the job has no option `{name}`"), suggest(name, known)))
        } else {
            None
        }
    }

    /// Whether `name` looks like a misspelling of a setting that the job takes.
    pub(crate) fn takes_name_like(&self, name: &str) -> bool {
        nearest(name, self.names_to_choose_from(name)).is_some()
    }

    /// The names of the same kind as `name`: mrspec's own settings, or the job's options.
    fn names_to_choose_from(&self, name: &str) -> Vec<&'static str> {
        if is_mrspec_setting(name) {
            Limit::ALL.map(Limit::setting).into_iter().chain([settings::ENCODING]).collect()
        } else {
            self.options.iter().map(|option| option.name).collect()
        }
    }

    /// Each declared option that `given` lacks or has a wrong value for, by its name.
    pub(crate) fn refuses_options(&self, given: &Settings) -> Vec<(&'static str, Refusal)> {
        let given = given.expanded().unwrap_or_default();
        let refusal = |option: &Declared| {
            let Declared { name, description, shape, .. } = option;
            let cause = match given.get(name) {
                Some(value) => wrong_value(name, &(option.check)(value).err()?),
                None if option.required => format!("the job needs the option `{name}`"),
                None => return None,
            };
            let cure = format!("{description} Set `{name}` in `config` or with `-D`, to: {shape}.");
            Some((*name, Refusal { cause, cure }))
        };
        self.options.iter().filter_map(refusal).collect()
    }

    /// An error for the first of [`Self::refuses_options`].
    pub(crate) fn require_options(&self, given: &Settings) -> anyhow::Result<()> {
        match self.refuses_options(given).first() {
            Some((_, refusal)) => anyhow::bail!("{refusal}"),
            None => Ok(()),
        }
    }

    /// The named outputs, with those that an option names.
    pub(crate) fn output_names(&self, given: &Settings) -> Vec<String> {
        let default = |name| self.options.iter().find(|option| option.name == name)?.default;
        let by_option = self.output_options.iter().filter_map(|&name| given.get(name).or_else(|| default(name)));
        self.outputs.iter().cloned().chain(by_option.map(Into::into)).collect()
    }
}

fn is_mrspec_setting(name: &str) -> bool {
    name.starts_with("mrspec.limit.") || name.starts_with("mrspec.input.")
}
