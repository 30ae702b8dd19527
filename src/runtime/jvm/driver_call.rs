//! Runs a driver in a worker, and hands each job that it submits to the caller.

use super::java_job::JavaJob;
use super::layout::Layout;
use super::link::{Caller, Link, Scene};
use super::protocol::{ENDED_ON_HADOOP, Message, Reader, Request, SUBMIT};
use crate::config::settings::canonical;
use crate::runtime::DriverSetup;
use crate::task::{Counters, RunContext, TaskReport};
use anyhow::{Result, ensure};
use std::cell::RefCell;

pub(super) struct DriverCall<'a> {
    pub job: &'a JavaJob,
    pub setup: &'a DriverSetup,
    pub link: &'a Link,
    pub scene: Scene<'a>,
    pub layout: &'a Layout,
    pub is_rehearsal: bool,
}

/// How a driver ended, if it ended well.
pub(super) struct DriverEnd {
    /// What it does may follow from its input, or from what its jobs give.
    pub depends_on_data: bool,
    pub stray_change: Option<String>,
}

/// Hears of a job that the driver submits, or on Hadoop of one that has ended, and writes the answer.
pub(super) type Answerer<'a> = &'a mut dyn FnMut(Reader, &mut Message) -> Result<()>;

impl DriverCall<'_> {
    /// `for_hadoop` is what RealCluster.java reads, or empty. What the driver prints goes to `printed`.
    pub fn run(&self, for_hadoop: &Message, printed: &RefCell<TaskReport>, answerer: Answerer) -> Result<DriverEnd> {
        let Self { job, setup, link, scene, layout, is_rehearsal } = *self;
        let mut request = link.request(Request::Drive, scene);
        let is_for_one_part = setup.only_job().is_some();
        let mut command: Vec<_> = job.command().iter().map(|word| layout.fill_in(word)).collect();
        let mut settings = setup.settings.clone();
        if !command.is_empty() && !is_for_one_part {
            for name in &setup.typed_for_driver {
                command.splice(1..1, ["-D".into(), format!("{name}={}", setup.settings.get(name).unwrap_or_default())]);
                settings.remove(canonical(name));
            }
        }
        request.flag(is_rehearsal).flag(is_for_one_part).chunks(command).named(job.named_classes().iter().cloned());
        request.named(settings.iter());
        request
            .named(scene.playground.side_files.iter().cloned())
            .named(scene.playground.side_archives.iter().cloned());
        request.chunk(&layout.input).chunk(&layout.output).append(&for_hadoop.0);
        let reply = link.call(&request, scene, &mut DriverCaller { context: scene.context, printed, answerer })?;
        let mut reader = Reader(&reply);
        Ok(DriverEnd {
            depends_on_data: reader.flag()?,
            stray_change: Some(reader.text()?).filter(|path| !path.is_empty()),
        })
    }
}

/// Tells the driver that its job succeeded, with these counters. With none, the driver is stopped.
pub(super) fn answer_submission(counters: Option<&Counters>, answer: &mut Message) {
    answer.flag(counters.is_some());
    for counter in counters.into_iter().flat_map(|counters| [&counters.hadoop(), counters.user()].concat()) {
        answer.chunk(&counter.group).chunk(&counter.name).number(counter.value as u64);
    }
}

struct DriverCaller<'a> {
    context: &'a RunContext,
    printed: &'a RefCell<TaskReport>,
    answerer: Answerer<'a>,
}

impl Caller for DriverCaller<'_> {
    fn answer(&mut self, question: u8, about: Reader, answer: &mut Message) -> Result<()> {
        ensure!([SUBMIT, ENDED_ON_HADOOP].contains(&question), "the driver asked the unexpected question {question}");
        (self.answerer)(about, answer)
    }

    fn log(&mut self, line: &str) {
        self.context.echo(line);
        self.printed.borrow_mut().log(line);
    }
}
