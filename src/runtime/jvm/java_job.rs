//! What a job file says of a Java job.

use super::build::ClassSource;
use crate::config::SideFile;

/// What stands for the two paths in a driver's arguments.
pub(crate) const INPUT: &str = "{input}";
pub(crate) const OUTPUT: &str = "{output}";

pub(crate) struct JavaJob {
    pub classes: Vec<ClassSource>,
    pub entry: Entry,
    pub input_path: Option<String>,
    pub output_path: Option<String>,
    pub files: Vec<SideFile>,
    pub env: Vec<(String, String)>,
}

pub(crate) enum Entry {
    /// The class with `main`, and its arguments.
    Driver(Vec<String>),
    /// Each class, after the key that names it.
    Classes(Vec<(&'static str, String)>),
}

impl JavaJob {
    pub(super) fn command(&self) -> &[String] {
        match &self.entry {
            Entry::Driver(words) => words,
            Entry::Classes(_) => &[],
        }
    }

    pub(super) fn named_classes(&self) -> &[(&'static str, String)] {
        match &self.entry {
            Entry::Driver(_) => &[],
            Entry::Classes(classes) => classes,
        }
    }

    /// Every class that the job file names.
    pub(super) fn class_names(&self) -> Vec<&str> {
        self.command()
            .iter()
            .take(1)
            .chain(self.named_classes().iter().map(|(_, name)| name))
            .map(String::as_str)
            .collect()
    }

    /// Whether the job is told this path. One with no driver always is.
    pub(super) fn is_given(&self, placeholder: &str) -> bool {
        self.command().is_empty() || self.command().iter().any(|word| word.contains(placeholder))
    }

    pub fn takes_input(&self) -> bool {
        self.is_given(INPUT) || self.input_path.is_some()
    }

    /// The paths below its input that the driver is given.
    pub(super) fn named_inputs(&self) -> Vec<String> {
        let start = format!("{INPUT}/");
        self.command().iter().filter_map(|word| Some(word.split_once(&start)?.1.into())).collect()
    }

    /// Whether the driver looks for certain files or folders, and does not just read all its input.
    pub(super) fn finds_input_by_name(&self) -> bool {
        self.input_path.is_some() || !self.named_inputs().is_empty()
    }
}
