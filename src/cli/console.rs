//! The terminal or log. What a job prints never reaches our standard output.

use crate::report::Doc;
use crate::support::{claim_stdout, lock};
use anstream::AutoStream;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::fs::File;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::Mutex;

pub(super) struct Console {
    pub stdout: File,
    /// For standard output and standard error.
    colour: [bool; 2],
    pub is_github: bool,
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
        Ok(Self { stdout: claim_stdout()?, colour, is_github, failure: Mutex::default() })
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
        // GitHub also obeys this older form of command, anywhere in a line.
        if self.is_github { text.replace("##[", "## [") } else { text }
    }

    pub fn say(&self, doc: &Doc) {
        self.write(self.text(doc, 0).as_bytes());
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
