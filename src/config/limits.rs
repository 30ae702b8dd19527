//! How much a job may hold and emit.

use super::settings::Settings;
use crate::support::{address_space_left, available_memory};
use anyhow::Result;
use std::fmt;

const MB: usize = 1 << 20;
const SPEC_MEMORY: usize = 768 * MB;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Limit {
    Line,
    Reducers,
    Memory,
    Output,
    Archive,
    Jobs,
}

impl Limit {
    pub const ALL: [Self; 6] = [Self::Line, Self::Reducers, Self::Memory, Self::Output, Self::Archive, Self::Jobs];

    pub fn setting(self) -> &'static str {
        match self {
            Self::Line => "mrspec.limit.line.mb",
            Self::Reducers => "mrspec.limit.reducers",
            Self::Memory => "mrspec.limit.memory.mb",
            Self::Output => "mrspec.limit.output.mb",
            Self::Archive => "mrspec.limit.archive.mb",
            Self::Jobs => "mrspec.limit.jobs",
        }
    }

    fn unit(self) -> usize {
        if matches!(self, Self::Reducers | Self::Jobs) { 1 } else { MB }
    }
}

/// The error of going over a limit.
#[derive(Debug)]
pub(crate) struct LimitExceeded {
    limit: Limit,
    /// In the unit of the limit's setting.
    most: usize,
}

impl LimitExceeded {
    pub fn message(&self) -> String {
        let most = self.most;
        match self.limit {
            Limit::Line => format!("a line or record is longer than the limit of {most} MB"),
            Limit::Reducers => format!("there are more reducers than the limit of {most}"),
            Limit::Memory => format!("the job's records need more than the memory limit of {most} MB"),
            Limit::Archive => format!("the archives unpack to more than the limit of {most} MB"),
            Limit::Jobs => format!("it submitted more jobs than the limit of {most}"),
            Limit::Output => format!("the job emitted more than the output limit of {most} MB"),
        }
    }

    pub fn help(&self) -> String {
        let more = match self.limit {
            Limit::Memory => " A job too large for memory can run with `--engine hadoop`.",
            Limit::Output => " Does it emit without end?",
            Limit::Jobs => " Does its loop never end?",
            Limit::Line | Limit::Reducers | Limit::Archive => "",
        };
        format!("To raise the limit, set `{}` in `config` or with `-D`.{more}", self.limit.setting())
    }
}

impl fmt::Display for LimitExceeded {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}. {}", self.message(), self.help())
    }
}

impl std::error::Error for LimitExceeded {}

/// The most that each [`Limit`] allows, in bytes, reducers or jobs, in the order of [`Limit::ALL`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits([usize; 6]);

impl Limits {
    /// A spec's memory is fixed, so that its verdict is the same on every machine that has the room.
    pub fn for_spec(settings: &Settings) -> Result<Self> {
        let memory = address_space_left().map_or(SPEC_MEMORY, |left| for_records(left).min(SPEC_MEMORY));
        Self::read(settings, memory, 256 * MB, 100)
    }

    pub fn for_run(settings: &Settings) -> Result<Self> {
        Self::read(settings, for_records(available_memory()), 4096 * MB, 10_000)
    }

    fn read(settings: &Settings, default_memory: usize, default_output: usize, default_jobs: usize) -> Result<Self> {
        let mut limits = Limit::ALL.map(|limit| match limit {
            Limit::Line => 64 * MB,
            Limit::Reducers => 10_000,
            Limit::Memory => default_memory,
            Limit::Output => default_output,
            Limit::Archive => 512 * MB,
            Limit::Jobs => default_jobs,
        });
        for limit in Limit::ALL {
            if let Some(given) = settings.parse::<usize>(limit.setting())? {
                limits[limit as usize] = given.saturating_mul(limit.unit());
            }
        }
        Ok(Self(limits))
    }

    /// Large input rightly gives large output.
    pub fn allow_for_input(&mut self, bytes: u64) {
        let output = &mut self.0[Limit::Output as usize];
        *output = output.saturating_add((bytes as usize).saturating_mul(100));
    }

    #[inline]
    pub fn check(&self, limit: Limit, amount: usize) -> Result<()> {
        if amount <= self.0[limit as usize] { Ok(()) } else { Err(self.exceeded(limit).into()) }
    }

    pub fn get(&self, limit: Limit) -> usize {
        self.0[limit as usize]
    }

    #[cold]
    fn exceeded(&self, limit: Limit) -> LimitExceeded {
        LimitExceeded { limit, most: self.get(limit) / limit.unit() }
    }
}

/// A third, since merging holds two copies and a growing buffer reserves more than it uses.
fn for_records(available: usize) -> usize {
    (available / 3).max(4 * MB)
}
