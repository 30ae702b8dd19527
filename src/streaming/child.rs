//! Runs one program as a task: its input, its output, its `reporter:` lines and its exit.

use super::failure::Failure;
use super::workspace::Workspace;
use super::{Commands, Program};
use crate::job::{Fault, FaultKind, Limit, Stage, Tally, Task};
use crate::support::{Exit, LineCutter, Pipes, pump};
use anyhow::Result;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

/// Hadoop's stdin buffer. A program that stops reading sooner than this goes unnoticed there.
const STDIN_BUFFER: usize = 128 << 10;
const MOST_REMEMBERED: usize = 2 << 20;
const SHOWN_LINES: usize = 15;
/// What a line that is no record counts for besides its bytes, so that endless short ones soon meet the limit.
const DISCARDED_LINE_COST: usize = 128;

/// Appends a line of input, and says whether there was one.
pub(super) type Feed<'a> = &'a mut dyn FnMut(&mut Vec<u8>) -> Result<bool>;
pub(super) type EachLine<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

pub(super) fn run(program: &Program, commands: &Commands, task: &Task, feed: Feed, each: EachLine) -> Result<()> {
    let memo = task.run.env.memo.as_deref();
    let (mut first_input, mut more) = (Vec::new(), true);
    while more && first_input.len() < if memo.is_some() { MOST_REMEMBERED } else { 1 } {
        more = feed(&mut first_input)?;
    }
    // Hadoop starts a reducer that has no keys, and throws away what it prints.
    let idle = first_input.is_empty() && task.stage != Stage::Map;
    let identity = commands.may_read_environment(&task.run.env.side_files).then(|| task.own_settings());
    let work = BuildHasherDefault::<DefaultHasher>::new().hash_one((
        &program.words,
        &first_input,
        identity,
        task.run.step,
        task.run.env.repeat,
    ));
    let mut ignore = |line: &[u8]| task.run.meter.emit(line.len() + DISCARDED_LINE_COST);
    let mut child = Child {
        task,
        feed,
        more,
        each: if idle { &mut ignore } else { each },
        input_start: first_input[..first_input.len().min(4096)].into(),
        input_bytes: first_input.len(),
        first_input,
        cutters: Default::default(),
        kept: memo.map(|_| Vec::new()),
        tally: Tally::default(),
        workspace: None,
    };
    let mut result = None;
    let remembered = memo.filter(|_| !more).and_then(|memo| {
        memo.once(work, || {
            result.insert(child.start(program, commands, work)).as_ref().ok()?;
            Some(Arc::new((child.kept.take()?, child.tally.clone())))
        })
    });
    match (result, remembered) {
        (Some(result), _) => result?,
        (None, None) => child.start(program, commands, work)?,
        (None, Some(remembered)) => {
            child.kept = None;
            child.stdout(&remembered.0).and_then(|()| child.stdout(&[]))?;
            child.tally = remembered.1.clone();
        }
    }
    if idle {
        child.tally.counters = Default::default();
    }
    task.tally.borrow_mut().absorb(&child.tally, task.run.most_counters)
}

struct Child<'a, 'task> {
    task: &'a Task<'task>,
    feed: Feed<'a>,
    more: bool,
    each: EachLine<'a>,
    first_input: Vec<u8>,
    input_start: Vec<u8>,
    input_bytes: usize,
    cutters: [LineCutter; 2],
    /// Stdout, while it is small enough to remember.
    kept: Option<Vec<u8>>,
    tally: Tally,
    workspace: Option<Workspace>,
}

impl Child<'_, '_> {
    fn start(&mut self, program: &Program, commands: &Commands, work: u64) -> Result<()> {
        let run = self.task.run;
        let files = || commands.files.iter().chain(&*run.env.side_files);
        let workspace = self.workspace.insert(Workspace::new(files()).map_err(Fault::setup)?);
        let mut command = workspace.command(program, self.task, &commands.env)?;
        if let Some(memo) = &run.env.memo {
            memo.note_start();
            // Python's hashes differ from task to task, as on a cluster, and not from run to run.
            if !commands.env.iter().any(|(name, _)| name == "PYTHONHASHSEED") {
                command.env("PYTHONHASHSEED", (work as u32).to_string());
            }
        }
        let folder = workspace.folder.clone();
        let failure = Failure { program, shipped: files().collect(), folder: &folder };
        let fault = match pump(&mut command, self) {
            Err(error) => failure.to_start(&error),
            Ok(Err(error)) => error.downcast::<Fault>().unwrap_or_else(Fault::from_job),
            Ok(Ok(exit)) => match self.fault_of(&exit, &failure)? {
                Some(fault) => fault,
                None => return Ok(()),
            },
        };
        self.workspace = None;
        Err(self.with_details(fault, program).into())
    }

    fn fault_of(&mut self, exit: &Exit, failure: &Failure) -> Result<Option<Fault>> {
        if !exit.status.success() {
            let fault = failure.by_exit(exit.status, &self.tally.log.iter().map(String::as_str).collect::<Vec<_>>());
            // The setting excuses a program that ran, and not one that never did.
            let is_excused = self.task.run.settings.parse("stream.non.zero.exit.is.failure")? == Some(false);
            if !is_excused || fault.kind != FaultKind::Job {
                return Ok(Some(fault));
            }
        }
        self.drain()?;
        let stopped_early = "it stopped reading before the end of its input, which fails the task on Hadoop";
        Ok((exit.left_input && self.input_bytes > STDIN_BUFFER).then(|| {
            Fault::new(FaultKind::Job, stopped_early).help("Read all of the input, even the part that is not needed.")
        }))
    }

    /// Input that the program did not read still counts.
    fn drain(&mut self) -> Result<()> {
        let mut unread = Vec::new();
        while self.more && self.input_bytes <= STDIN_BUFFER {
            unread.clear();
            self.feed(&mut unread)?;
        }
        Ok(())
    }

    fn with_details(&self, mut fault: Fault, program: &Program) -> Fault {
        fault.details.push(("command".into(), program.line.clone()));
        let log = &self.tally.log;
        if !log.is_empty() {
            fault.details.push((
                "end of its stderr".into(),
                log.range(log.len().saturating_sub(SHOWN_LINES)..).cloned().collect::<Vec<_>>().join("\n"),
            ));
        }
        let input = String::from_utf8_lossy(&self.input_start);
        let shown: Vec<_> = input.lines().take(SHOWN_LINES).collect();
        let is_all = !self.more && self.input_bytes == self.input_start.len() && shown.len() == input.lines().count();
        let label = if is_all { "its input" } else { "start of its input" };
        fault.details.push((label.into(), if shown.is_empty() { "(none)".into() } else { shown.join("\n") }));
        fault
    }
}

impl Pipes for Child<'_, '_> {
    fn feed(&mut self, input: &mut Vec<u8>) -> Result<()> {
        std::mem::swap(input, &mut self.first_input);
        let counted = input.len();
        while self.more && input.len() < 64 << 10 {
            self.more = (self.feed)(input)?;
        }
        let room = 4096 - self.input_start.len();
        self.input_start.extend(input[counted..].iter().take(room));
        self.input_bytes += input.len() - counted;
        Ok(())
    }

    fn stdout(&mut self, piece: &[u8]) -> Result<()> {
        self.kept.take_if(|kept| kept.len() > MOST_REMEMBERED);
        self.kept.iter_mut().for_each(|kept| kept.extend_from_slice(piece));
        self.cutters[0].cut(piece, &mut *self.each)?;
        self.task.run.meter.limits.check(Limit::Line, self.cutters[0].unfinished())
    }

    fn stderr(&mut self, piece: &[u8]) -> Result<()> {
        let run = self.task.run;
        let prefix = run.settings.get("stream.stderr.reporter.prefix").unwrap_or("reporter:");
        self.cutters[1].cut(piece, |line| {
            run.meter.emit(line.len() + DISCARDED_LINE_COST)?;
            let line = String::from_utf8_lossy(line);
            let report = line.strip_prefix(prefix).unwrap_or_default();
            if let Some((group, name, amount)) = report.strip_prefix("counter:").and_then(parse_counter) {
                return self.tally.counters.add(group, name, amount, run.most_counters);
            }
            if !report.starts_with("status:") {
                let line = self.workspace.as_ref().filter(|_| line.contains('/')).map_or_else(|| line.to_string(), |workspace| workspace.anonymize(&line));
                let warning = if report.is_empty() { "" } else { " (Hadoop ignores this: write `reporter:counter:GROUP,NAME,AMOUNT`, with no space before the amount)" };
                run.env.echo(&line);
                self.tally.log(&(line + warning));
            }
            Ok(())
        })?;
        run.meter.limits.check(Limit::Line, self.cutters[1].unfinished())
    }

    fn check(&mut self) -> Result<()> {
        self.task.run.env.watch.check()
    }
}

fn parse_counter(text: &str) -> Option<(&str, &str, i64)> {
    let (group, rest) = text.trim().trim_end_matches(',').split_once(',')?;
    let (name, amount) = rest.split_once(',')?;
    Some((group, name, amount.parse().ok()?))
}
