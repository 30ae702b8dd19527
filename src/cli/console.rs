//! The terminal or log. What a job prints never reaches our standard output.

use crate::report::Doc;
use crate::support::{claim_stdout, lock};
use anstream::AutoStream;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::fs::File;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(super) struct Console {
    pub stdout: File,
    /// For standard output and standard error.
    colour: [bool; 2],
    pub is_github: bool,
    stdout_is_reserved: AtomicBool,
    failure: Mutex<Option<std::io::Error>>,
}

impl Console {
    pub fn new(choice: clap::ColorChoice) -> std::io::Result<Self> {
        let detected = [AutoStream::choice(&std::io::stdout()), AutoStream::choice(&std::io::stderr())];
        let colour = detected.map(|detected| match choice {
            clap::ColorChoice::Auto => detected != anstream::ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        });
        let is_github =
            std::env::var("GITHUB_ACTIONS").is_ok_and(|value| !["", "false", "0"].contains(&value.as_str()));
        Ok(Self {
            stdout: claim_stdout()?,
            colour,
            is_github,
            stdout_is_reserved: false.into(),
            failure: Mutex::default(),
        })
    }

    /// A reader that has gone, such as `head`, does not stop the work or the other reports.
    pub fn write(&self, bytes: &[u8]) {
        if let Err(error) = (&self.stdout).write_all(bytes)
            && error.kind() != ErrorKind::BrokenPipe
        {
            *lock(&self.failure) = Some(error);
        }
    }

    fn text(&self, doc: &Doc, stream: usize) -> String {
        let text = doc.render(self.colour[stream]) + "\n";
        if !self.is_github {
            return text;
        }
        // GitHub obeys a line that starts with two colons, even after spaces, and `##[` anywhere.
        let disarm = |line: &str| line.replacen("::", ": :", usize::from(line.trim_start().starts_with("::")));
        text.split_inclusive('\n').map(disarm).collect::<String>().replace("##[", "## [")
    }

    /// Keeps standard output for a report that a program will read. Words for people then go to standard error.
    pub fn reserve_stdout(&self) {
        self.stdout_is_reserved.store(true, Relaxed);
    }

    pub fn say(&self, doc: &Doc) {
        if self.stdout_is_reserved.load(Relaxed) { self.warn(doc) } else { self.write(self.text(doc, 0).as_bytes()) }
    }

    /// Gives GitHub a workflow command, which it reads from either stream.
    pub fn command(&self, command: &str) {
        let line = format!("{command}\n").into_bytes();
        if self.stdout_is_reserved.load(Relaxed) { _ = std::io::stderr().write_all(&line) } else { self.write(&line) }
    }

    pub fn warn(&self, doc: &Doc) {
        let _ = std::io::stderr().write_all(self.text(doc, 1).as_bytes());
    }

    /// Drawn only on a terminal.
    pub fn progress(&self, length: u64, template: &str) -> ProgressBar {
        match ProgressStyle::with_template(template).ok().filter(|_| std::io::stderr().is_terminal()) {
            Some(style) => ProgressBar::new(length).with_style(style),
            None => ProgressBar::hidden(),
        }
    }

    pub fn finish(&self) -> Result<()> {
        lock(&self.failure).take().map_or(Ok(()), Err).context("cannot write to standard output")
    }
}
