//! `NAME.job.yaml` to a streaming job.

use super::case::read_config;
use super::fields::Fields;
use super::lints::lint;
use super::source::{Problems, tidy};
use super::{Problem, Source, keys, parse};
use crate::hadoop::{Cache, Shipped};
use crate::job::{Job, Limits, Settings, SideFile, Step, settings};
use crate::record::{Node, Span};
use crate::streaming::{Commands, Mrjob, Program, Reduce};
use anyhow::{Context, Result, ensure};
use std::cell::RefCell;
use std::path::{Path, PathBuf};

const COMMAND_KEYS: [&str; 5] = ["mapper", "combiner", "reducer", "partitioner", "inputformat"];

pub(super) fn read_job_file(path: &Path) -> Result<(Job, Cache), Vec<Problem>> {
    let source = Source::read(path).map_err(|problem| vec![problem])?;
    let tree = parse(&source).map_err(|problem| vec![problem])?;
    let folder = std::path::absolute(Path::new(".").join(source.folder())).unwrap_or_default();
    let mut reader = Reader {
        problems: Problems { source: source.clone(), list: tree.problems.clone() },
        folder,
        cache: RefCell::default(),
    };
    lint(&tree, &mut reader.problems);
    let job = match &tree.documents[..] {
        [document] => reader.job(document),
        [] => reader.problems.refuse(
            Span::default(),
            "the job file is empty",
            "It needs at least a line such as `mapper: python3 mapper.py`.",
        ),
        [_, second, ..] => reader.problems.refuse(
            second.span,
            "a job file holds one job",
            "Give each job its own file. For steps in a row, use `steps`.",
        ),
    };
    job.filter(|_| reader.problems.list.is_empty())
        .map(|job| (job, reader.cache.take()))
        .ok_or_else(|| tidy(reader.problems.list))
}

struct Reader {
    problems: Problems,
    folder: PathBuf,
    cache: RefCell<Cache>,
}

/// What a step takes over from the keys beside `steps`.
#[derive(Clone, Default)]
struct Shared {
    settings: Settings,
    files: Vec<SideFile>,
    env: Vec<(String, String)>,
}

impl Reader {
    fn job(&mut self, document: &Node) -> Option<Job> {
        let top = Fields::read(document, keys::JOB, &mut self.problems);
        top.exclude(
            &["steps", "mrjob"],
            &COMMAND_KEYS,
            "Commands belong inside each step, and an mrjob script has its own.",
            &mut self.problems,
        );
        top.exclude(&["steps"], &["mrjob"], "An mrjob script has its own steps.", &mut self.problems);
        if let Some(python) = top.field("python").filter(|_| !top.has("mrjob")) {
            self.problems.add(
                python.span(),
                "`python` is only for `mrjob`",
                "Name the interpreter in each command instead.",
            );
        }
        let shared = self.shared(&top, Shared::default());
        let mut splittable = top.get("splittable");
        let mut job = if let Some(field) = top.field("mrjob") {
            let job = self.mrjob(field.value.text()?, top.text("python").unwrap_or("python3"), shared);
            self.problems.check(field.value.span, job)?
        } else if top.has("steps") {
            let nodes = top.items("steps");
            if nodes.is_empty() {
                return self.problems.refuse(
                    top.field("steps")?.span(),
                    "there are no steps",
                    "List at least one, starting with `- mapper:`.",
                );
            }
            let step = |(number, node): (usize, &Node)| {
                let (fields, mut shared) = (Fields::read(node, keys::STEP, &mut self.problems), shared.clone());
                if number + 1 < nodes.len() {
                    shared.settings.remove(settings::REDUCERS);
                }
                if number == 0 {
                    splittable = fields.get("splittable").or(splittable);
                } else if fields.get("splittable") == Some(false) {
                    // A split size above any file's is Hadoop's own way to say it.
                    shared.settings.set(settings::MIN_SPLIT, i64::MAX.to_string());
                }
                let shared = self.shared(&fields, shared);
                self.step(&fields, node.span, number, shared)
            };
            let steps: Vec<_> = nodes.iter().enumerate().map(step).collect();
            Job::of_steps(steps.into_iter().collect::<Option<_>>()?)
        } else {
            Job::of_steps(vec![self.step(&top, document.span, 0, shared)?])
        };
        job.description = top.text("description").map_or(job.description, |text| text.trim().into());
        job.splittable = splittable.unwrap_or(true);
        Some(job)
    }

    fn shared(&mut self, fields: &Fields, mut shared: Shared) -> Shared {
        read_config(fields.node("config"), &mut self.problems)
            .into_iter()
            .for_each(|(name, value, _)| shared.settings.set(name, value));
        fields.text("reducers").into_iter().for_each(|count| shared.settings.set(settings::REDUCERS, count));
        for (name, value, (key, _)) in read_config(fields.node("env"), &mut self.problems) {
            if value.contains([' ', '\0']) || name.contains([' ', '=', '\0']) {
                self.problems.add(
                    key.span,
                    format!("Hadoop cuts the environment variable `{name}` at its first space"),
                    "Put the value under `config`, whose settings reach the environment whole.",
                );
            }
            shared.env.push((name.into(), value));
        }
        for node in fields.items("files") {
            let file = self.ship(node.text().unwrap_or_default(), false).and_then(|file| {
                let is_taken = shared.files.iter().any(|other| other.name == file.name && other.path != file.path);
                ensure!(!is_taken, "two files are named `{}`; rename one with `path#name`", file.name);
                Ok(file)
            });
            shared.files.extend(self.problems.check(node.span, file));
        }
        shared
    }

    fn ship(&self, path: &str, is_archive: bool) -> Result<SideFile> {
        let (file, mut cache) =
            (Shipped::parse(path.strip_suffix('#').unwrap_or(path), &self.folder)?, self.cache.borrow_mut());
        if !is_archive {
            return Ok(SideFile { name: file.name, path: file.path });
        }
        cache.add_archive(&file, &Limits::for_spec(&Settings::default())?)?;
        cache.files.last().cloned().context("the archive was not unpacked")
    }

    fn step(&mut self, fields: &Fields, span: Span, number: usize, shared: Shared) -> Option<Step> {
        let mut program = |name| {
            let node = fields.node(name)?;
            Program::parse(node.text()?)
                .map_err(|fault| self.problems.add(node.span, fault.message, fault.help.unwrap_or_default()))
                .ok()
        };
        let reducer = match fields.text("reducer").map(str::trim) {
            Some("NONE") => Reduce::None,
            Some(name) if name.eq_ignore_ascii_case("aggregate") => Reduce::Aggregate,
            _ => program("reducer").map_or(Reduce::Identity, Reduce::Program),
        };
        let mut commands = Commands {
            mapper: program("mapper"),
            combiner: program("combiner").filter(|_| !matches!(reducer, Reduce::Aggregate)),
            reducer,
            partitions_by_fields: fields.has("partitioner"),
            reads_pairs: fields.has("inputformat"),
            env: shared.env,
            files: shared.files,
            ..Commands::default()
        };
        if number == 0 && !fields.has("mapper") && !fields.has_unknown {
            self.problems.add(
                Span { end: span.start, ..span },
                "the job has no `mapper`",
                "Add one. `mapper: cat` passes each line on as it is.",
            );
        }
        for file in commands.programs().flat_map(|program| program.files_beside(&self.folder)).collect::<Vec<_>>() {
            if commands.files.iter().all(|known| known.name != file.name) {
                commands.files.push(file);
            }
        }
        self.problems.check(
            fields.field("config").map_or(span, |field| field.span()),
            commands.into_step(number, shared.settings),
        )
    }

    fn mrjob(&self, line: &str, python: &str, shared: Shared) -> Result<Job> {
        let words = |line| {
            shlex::split(line)
                .filter(|words| !words.is_empty())
                .with_context(|| format!("a quote in `{line}` is never closed"))
        };
        let (mut args, mut python) =
            (words(line)?, if self.folder.join(python).is_file() { vec![python.into()] } else { words(python)? });
        if python[0].contains('/') {
            python[0] = self.folder.join(&python[0]).to_string_lossy().into();
        }
        let script = self.ship(&args.remove(0), false)?.path;
        Mrjob { python, folder: self.folder.clone(), script, args, env: shared.env }.into_job(
            shared.files,
            &shared.settings,
            |path, is_archive| self.ship(path, is_archive),
        )
    }
}
