//! Reads a job file, and chooses its kind of job by its keys.

use super::common_keys::{CommonKeys, JobFileReader};
use super::java_keys::read_java;
use super::mrjob_keys::read_mrjob;
use super::streaming_keys::streaming_step;
use crate::api::Job;
use crate::config::{LocalSideFiles, settings};
use crate::runtime::settings_for_step;
use crate::spec::fields::Fields;
use crate::spec::keys::{self, JobKind};
use crate::yaml::{Node, Problem, Problems, Span, YamlFile, lint, parse, tidy};
use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct LoadedJob {
    pub job: Arc<Job>,
    /// They stay unpacked for as long as this lives.
    pub archives: Arc<LocalSideFiles>,
}

pub(crate) fn read_job_file(path: &Path) -> Result<LoadedJob, Vec<Problem>> {
    let source = YamlFile::read(path).map_err(|problem| vec![problem])?;
    let tree = parse(&source, keys::is_known).map_err(|problem| vec![problem])?;
    let mut reader = JobFileReader {
        problems: Problems { source: source.clone(), list: tree.problems.clone() },
        folder: std::path::absolute(Path::new(".").join(source.folder())).unwrap_or_default(),
        archives: RefCell::default(),
    };
    lint(&tree, &mut reader.problems);
    let job = match &tree.documents[..] {
        [document] => read_job(&mut reader, document),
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
    match job {
        Some(job) if reader.problems.list.is_empty() => {
            Ok(LoadedJob { job: job.into(), archives: reader.archives.take().into() })
        }
        _ => Err(tidy(reader.problems.list)),
    }
}

fn read_job(reader: &mut JobFileReader, document: &Node) -> Option<Job> {
    let top = Fields::read(document, keys::of_job_file(document), &mut reader.problems);
    let kind = JobKind::ALL.iter().copied().find(|kind| top.has(kind.marker())).unwrap_or(JobKind::Streaming);
    refuse_keys_of_other_kinds(&top, kind, &mut reader.problems);
    let common = reader.common_keys(&top, CommonKeys::default());
    let mut job = match kind {
        JobKind::Java => read_java(reader, &top, common)?,
        JobKind::Mrjob => read_mrjob(reader, &top, common)?,
        JobKind::Steps => read_steps(reader, &top, &common)?,
        JobKind::Streaming => {
            let splittable = common.splittable;
            Job { splittable, ..Job::of_steps(vec![streaming_step(reader, &top, document.span, 0, common)?]) }
        }
    };
    if let Some(description) = top.text("description") {
        job.description = description.trim().into();
    }
    Some(job)
}

fn refuse_keys_of_other_kinds(top: &Fields, kind: JobKind, problems: &mut Problems) {
    for &other in JobKind::ALL.iter().filter(|&&other| other != kind) {
        let help = other.help_for_a_stray_key();
        // Two kinds may share a key, and then the later one answers for it.
        let takers = JobKind::ALL.iter().filter(|&&taker| taker == kind || taker > other);
        let is_stray = |name: &&str| takers.clone().flat_map(|taker| taker.keys()).all(|key| key.name != *name);
        let stray: Vec<_> = other.keys().iter().map(|key| key.name).filter(is_stray).collect();
        if other > kind {
            top.refuse_together(&[kind.marker()], &stray, help, problems);
            continue;
        }
        // An earlier kind was passed over, so its marker is missing.
        for field in stray.iter().filter_map(|name| top.field(name)) {
            problems.add(field.span(), format!("`{}` is only for `{}`", field.name, other.marker()), help);
        }
    }
}

fn read_steps(reader: &mut JobFileReader, top: &Fields, of_job: &CommonKeys) -> Option<Job> {
    let nodes = top.items("steps");
    if nodes.is_empty() {
        let help = "List at least one, starting with `- mapper:`.";
        return reader.problems.refuse(top.field("steps")?.span(), "there are no steps", help);
    }
    let mut splittable = true;
    let mut steps = Vec::new();
    for (number, node) in nodes.iter().enumerate() {
        let fields = Fields::read(node, &keys::STEP, &mut reader.problems);
        let mut settings = settings_for_step(&of_job.settings, number + 1 == nodes.len());
        if number > 0 && fields.get("splittable") == Some(false) {
            // A split size above any file's is Hadoop's own way to say it.
            settings.set(settings::MIN_SPLIT, i64::MAX.to_string());
        }
        let common = reader.common_keys(&fields, CommonKeys { settings, ..of_job.clone() });
        if number == 0 {
            splittable = common.splittable;
        }
        // The later steps are read even after a mistake, so that theirs are told too.
        steps.push(streaming_step(reader, &fields, node.span, number, common));
    }
    Some(Job { splittable, ..Job::of_steps(steps.into_iter().collect::<Option<_>>()?) })
}
