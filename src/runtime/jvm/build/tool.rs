//! Runs javac, Maven, Gradle or Hadoop's launcher to its end.

use crate::support::{Pipes, pump};
use crate::task::Fault;
use anyhow::Result;
use std::process::Command;

/// Of what a tool that failed printed, so many lines are shown.
const SHOWN_LINES: usize = 40;

pub(super) struct ToolOutput {
    pub has_succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Default)]
struct Printed {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

impl Pipes for Printed {
    fn stdout(&mut self, piece: &[u8]) -> Result<()> {
        self.stdout.extend_from_slice(piece);
        Ok(())
    }

    fn stderr(&mut self, piece: &[u8]) -> Result<()> {
        self.stderr.extend_from_slice(piece);
        Ok(())
    }

    fn check(&mut self) -> Result<()> {
        Ok(())
    }
}

pub(super) fn run_tool(command: &mut Command) -> Result<ToolOutput> {
    let mut printed = Printed::default();
    let program = command.get_program().display().to_string();
    let exit =
        pump(command, &mut printed).map_err(|error| Fault::setup(format!("`{program}` cannot start: {error}")))??;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok(ToolOutput {
        has_succeeded: exit.status.success(),
        stdout: text(&printed.stdout),
        stderr: text(&printed.stderr),
    })
}

impl ToolOutput {
    /// For a build tool that was asked about a project.
    pub fn or_no_class_path(self, tool: &str) -> Result<Self> {
        let help = "Mend that. Or in the job file, give `java` the folder of sources, with any jars that they need.";
        self.or_else(tool, Fault::setup(format!("{tool} could not work out its class path")).help(help))
    }
    /// If the tool failed: `fault`, with what the tool printed.
    pub fn or_else(self, tool: &str, mut fault: Fault) -> Result<Self> {
        if self.has_succeeded {
            return Ok(self);
        }
        let mut printed = format!("{}{}", self.stdout, self.stderr);
        if let Ok(here) = std::env::current_dir() {
            printed = printed.replace(&format!("{}/", here.display()), "");
        }
        let plain = anstream::adapter::strip_str(&printed).to_string();
        let lines: Vec<_> = plain.lines().filter(|line| !line.trim().is_empty()).take(SHOWN_LINES).collect();
        fault.add_detail(format!("{tool} says"), lines.join("\n"));
        Err(fault.into())
    }
}

/// A build tool may download for minutes, in silence.
pub(super) fn tell_a_person(news: &str) {
    use std::io::{IsTerminal, Write};
    if std::io::stderr().is_terminal() {
        let _ = writeln!(std::io::stderr(), "{news}");
    }
}
