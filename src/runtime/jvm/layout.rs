//! Where a case's input and a driver's output are, on the played file system.

use super::java_job::{INPUT, JavaJob, OUTPUT};
use crate::format::InputFile;
use std::path::{Component, Path};

/// As in Playground.java.
pub(super) const HOME: &str = "/user/mrspec";
pub(super) const DEFAULT_URI: &str = "hdfs://mrspec";
/// A driver may hand these to `java.io` too, so they are paths that no machine has.
const INPUT_FOLDER: &str = "/mrspec/input";
const OUTPUT_FOLDER: &str = "/mrspec/output";

pub(super) struct Layout {
    /// What `{input}` stands for: a folder, or a glob of several.
    pub input: String,
    /// What `{output}` stands for. Empty if the driver is not given it.
    pub output: String,
    /// One for each input file.
    pub paths: Vec<String>,
    /// The folder that is there even with no file.
    pub input_folder: String,
}

impl Layout {
    pub fn new(job: &JavaJob, inputs: &[InputFile]) -> Self {
        let input_folder = job.input_path.as_deref().map_or(INPUT_FOLDER.into(), absolute);
        let output = if job.is_given(OUTPUT) { OUTPUT_FOLDER } else { "" }.into();
        let names: Vec<_> = inputs.iter().map(|file| plain_parts(&file.name)).collect();
        let below = |parts: &[String]| {
            parts.iter().fold(input_folder.trim_end_matches('/').to_owned(), |path, part| path + "/" + part)
        };
        if job.finds_input_by_name() {
            return Self {
                paths: names.iter().map(|name| below(name)).collect(),
                input: input_folder.clone(),
                output,
                input_folder,
            };
        }
        // Hadoop refuses a folder inside an input folder, so files of different folders lie apart.
        let mut folders = Vec::new();
        let mut folder_numbers = foldhash::HashMap::default();
        let mut placed = Vec::new();
        for (file, name) in inputs.iter().zip(&names) {
            let (last, folder) = name.split_last().map_or(("", &[][..]), |(last, folder)| (last, folder));
            let number = *folder_numbers.entry(Path::new(&*file.name).parent()).or_insert_with(|| {
                folders
                    .push(folder.iter().map(|part| part.replace(is_special_in_a_path_list, "_")).collect::<Vec<_>>());
                folders.len() - 1
            });
            placed.push((number, last));
        }
        if folders.len() > 1 {
            folders.iter_mut().zip(1..).for_each(|(folder, number): (_, usize)| folder.insert(0, number.to_string()));
        }
        let input = match &folders[..] {
            [] => input_folder.clone(),
            [only] => below(only),
            several => format!(
                "{input_folder}/{{{}}}",
                several.iter().map(|folder| folder.join("/")).collect::<Vec<_>>().join(",")
            ),
        };
        let paths = placed.into_iter().map(|(number, name)| format!("{}/{name}", below(&folders[number]))).collect();
        Self { input, output, paths, input_folder }
    }

    /// For a driver that works on real paths.
    pub fn real(inputs: &[String], output: &str) -> Self {
        let input = match inputs {
            [] => String::new(),
            [one] => one.clone(),
            _ if inputs.iter().all(|path| path.starts_with('/')) => {
                format!("/{{{}}}", inputs.iter().map(|path| &path[1..]).collect::<Vec<_>>().join(","))
            }
            _ => format!("{{{}}}", inputs.join(",")),
        };
        Self { input, output: output.into(), paths: Vec::new(), input_folder: String::new() }
    }

    /// The same, within a folder on a cluster.
    pub fn below(self, work: &str) -> Self {
        let output = if self.output.is_empty() { self.output } else { format!("{work}{}", self.output) };
        Self { input: format!("{work}{}", self.input), output, ..self }
    }

    pub fn fill_in(&self, text: &str) -> String {
        text.replace(INPUT, &self.input).replace(OUTPUT, &self.output)
    }

    /// Where the result is, if that is known before the driver runs.
    pub fn result(&self, job: &JavaJob) -> Option<String> {
        let named = job.output_path.as_deref().map(|path| absolute(&self.fill_in(path)));
        named.or_else(|| Some(self.output.clone()).filter(|output| !output.is_empty()))
    }
}

fn is_special_in_a_path_list(c: char) -> bool {
    "*?[]{},\\".contains(c)
}

/// The names along a path, with none that leads up. Hadoop's paths cannot hold a colon.
fn plain_parts(path: &str) -> Vec<String> {
    let parts = Path::new(path).components().filter(|part| matches!(part, Component::Normal(_)));
    parts.map(|part| part.as_os_str().to_string_lossy().replace(':', "_")).collect()
}

/// A path or URI as a whole path with no scheme. `..` does not lead above the root.
pub(super) fn absolute(path: &str) -> String {
    let path = match path.split_once("://") {
        Some((_, rest)) => rest.find('/').map_or("/", |slash| &rest[slash..]),
        None => path.split_once(":/").map_or(path, |(scheme, _)| &path[scheme.len() + 1..]),
    };
    let mut parts = Vec::new();
    for part in Path::new(HOME).join(path).components() {
        match part {
            Component::Normal(name) => parts.push(name.to_string_lossy().into_owned()),
            Component::ParentDir => _ = parts.pop(),
            _ => {}
        }
    }
    format!("/{}", parts.join("/"))
}
