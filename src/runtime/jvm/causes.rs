//! Names the classic faults of Java jobs. A failed case runs again, each time with one of them made impossible.

use super::link::{Experiment, Link, Plain, Scene};
use super::playground::Playground;
use super::protocol::{Reader, Request};
use crate::runtime::Cause;
use crate::support::{lock, shorten};
use crate::task::RunContext;
use anyhow::Result;

/// As in Suspicions.java.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    NoHashCode,
    PartedGroup,
    LostInSerialization,
    NotCleared,
    StaticOfDriver,
    StaticOfTask,
}

struct Suspicion {
    kind: Kind,
    /// The class or field that it is about.
    subject: String,
    example: String,
}

pub(super) fn likely_causes(link: &Link, context: &RunContext, passes: &mut dyn FnMut() -> bool) -> Vec<Cause> {
    let mut try_with = |experiment| {
        *lock(&link.experiment) = experiment;
        let has_passed = passes();
        *lock(&link.experiment) = Experiment::None;
        (has_passed, take_suspicions(link, context).unwrap_or_default())
    };
    let (passes_by_luck, seen) = try_with(Experiment::WatchClosely);
    if passes_by_luck {
        return Vec::new();
    }
    let of_kind = |kind| seen.iter().find(|suspicion| suspicion.kind == kind);
    // An experiment that makes the case pass proves more than anything that was only seen.
    if try_with(Experiment::FreshObjects).0 {
        return vec![of_kind(Kind::NotCleared).map_or_else(kept_object, Suspicion::cause)];
    }
    if let (true, statics) = try_with(Experiment::SharedStatics)
        && let Some(first) = statics.first()
    {
        return vec![first.cause()];
    }
    [Kind::LostInSerialization, Kind::NoHashCode, Kind::PartedGroup]
        .into_iter()
        .find_map(of_kind)
        .map(Suspicion::cause)
        .into_iter()
        .collect()
}

fn take_suspicions(link: &Link, context: &RunContext) -> Result<Vec<Suspicion>> {
    use Kind::*;
    let scene = Scene { context, playground: &Playground::none(), job: None };
    let reply = link.call(&link.request(Request::Suspicions, scene), scene, &mut Plain)?;
    let mut reader = Reader(&reply);
    let mut suspicions = Vec::new();
    while reader.has_more() {
        let kind =
            reader.choice(&[NoHashCode, PartedGroup, LostInSerialization, NotCleared, StaticOfDriver, StaticOfTask])?;
        suspicions.push(Suspicion { kind, subject: reader.text()?, example: reader.text()? });
    }
    Ok(suspicions)
}

fn kept_object() -> Cause {
    Cause {
        cause: "The job keeps a Writable that it was given, in a list, a map or a field. Hadoop reuses one object for every key and one for every value, so what was kept changes with the next record. With a new object for each record, the case passes.".into(),
        cure: "Keep a copy, such as `new Text(value)`, `value.get()` or `WritableUtils.clone(value, conf)`.".into(),
    }
}

impl Suspicion {
    fn cause(&self) -> Cause {
        let (subject, example) = (shorten(&self.subject, 300), shorten(&self.example, 100));
        let (cause, cure) = match self.kind {
            Kind::NoHashCode => (
                format!(
                    "The key class `{subject}` has no `hashCode`. Hadoop chooses a key's reducer by that, so equal keys go to different reducers."
                ),
                "Give the class a `hashCode` that follows from the fields which make two keys equal.",
            ),
            Kind::PartedGroup => (
                format!(
                    "The partitioner parts a group: keys that are grouped with `{example}` went to different reducers, as `{subject}` chose."
                ),
                "Choose the reducer by just the fields that the keys are grouped by. Use an enum's `name()`, since its own hash differs from task to task.",
            ),
            Kind::LostInSerialization => (
                format!("`write` and `readFields` of `{subject}` disagree: {example}."),
                "Let both handle every field, in the same order and with the same types.",
            ),
            Kind::NotCleared => (
                format!(
                    "`readFields` of `{subject}` keeps what the field `{example}` held before. Hadoop reuses one object for every record."
                ),
                "Let `readFields` start by clearing that field.",
            ),
            Kind::StaticOfDriver => (
                format!(
                    "The driver sets the static `{subject}`, and a task reads it. On a cluster, each task has a JVM of its own, where it is not set. With statics shared, the case passes."
                ),
                "Put the value into the job's `Configuration` before the job is made, and read it in `setup`.",
            ),
            Kind::StaticOfTask => (
                format!(
                    "One task sets the static `{subject}`, and another task or the driver reads it. On a cluster, each has a JVM of its own. With statics shared, the case passes."
                ),
                "Pass the value on in a record or a counter.",
            ),
        };
        Cause { cause, cure: cure.into() }
    }
}
