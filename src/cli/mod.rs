//! The `mrspec` program, a file for each command.

mod check;
mod console;
mod explain;
mod init;
mod jobs;
mod new;
mod run;
mod run_on_hadoop;
mod schema;
mod select;
mod task;
mod test;
mod watch;

use crate::job::Registry;
use crate::report::{Doc, Role, describe_problems};
use crate::spec::{Catalog, Found, Missing, Origin};
use crate::support::cleanup;
use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use console::Console;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Tests MapReduce jobs with YAML specs, on the schedules that a cluster may choose.
#[derive(Parser)]
#[command(
    name = "mrspec",
    version,
    after_help = "New here? `mrspec init my-project` makes a project that passes at once."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour. NO_COLOR is honoured
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
    /// The folder of job files, in place of the nearest `jobs`
    #[arg(long, global = true, value_name = "DIR")]
    job_dir: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Run specs
    Test(test::Test),
    /// Read specs and report their mistakes, running nothing
    Check(select::Selection),
    /// Show a case's records at every stage
    Explain(explain::Explain),
    /// List the jobs, with their types, options and number of cases
    Jobs,
    /// Make a starter project
    Init(init::Init),
    /// Write a starter spec for a job
    New(new::New),
    /// Print the JSON Schema of specs and job files
    Schema(schema::Schema),
    /// Run a job on files
    Run(run::Run),
    /// Be one task of a Rust job under Hadoop Streaming
    Task(task::Task),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Engine {
    #[default]
    Local,
    Hadoop,
}

/// An error in how the program was called, which ends it with status 2.
#[derive(Debug)]
struct Usage(String);

impl std::fmt::Display for Usage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

fn usage(error: impl std::fmt::Display) -> anyhow::Error {
    Usage(format!("{error:#}")).into()
}

/// What every command works with.
struct Shell {
    console: Console,
    catalog: Catalog,
    job_dir: Option<PathBuf>,
}

impl Shell {
    /// Says where a job may not be the one that the user thinks.
    fn notices<'a>(&self, used: impl IntoIterator<Item = &'a Found>) -> Vec<Doc> {
        let (mut demonstrations, mut notes) = (Vec::new(), Vec::new());
        for Found { name, origin, .. } in used {
            match origin {
                Origin::Demonstration => demonstrations.push(&**name),
                Origin::File { path, hides_demonstration: true } => {
                    notes.push(format!("used {} in place of the demonstration job `{name}`", path.display()))
                }
                _ => {}
            }
        }
        notes.extend(
            (!demonstrations.is_empty())
                .then(|| format!("used mrspec's built-in demonstration job: {}", demonstrations.join(", "))),
        );
        notes.iter().map(|note| Doc::default().put(Role::Faint, format!("note: {note}")).clone()).collect()
    }

    /// The folder that holds `jobs` and `specs`, if the current one has no `specs`.
    fn project_above(&self) -> Option<PathBuf> {
        let project = self.catalog.job_folder(Path::new(""))?.with_file_name("");
        (!Path::new("specs").is_dir() && project.join("specs").is_dir()).then_some(project)
    }

    /// A job, as seen from the current folder.
    fn job(&self, name: &str) -> Result<Found> {
        self.catalog.find(name, Path::new("")).map_err(|missing| match missing {
            Missing::Name(cause, cure) => usage(format!("{cause}. {cure}")),
            Missing::Broken(problems) => {
                self.console.warn(&describe_problems(&problems));
                anyhow::anyhow!("the job file of `{name}` has mistakes")
            }
        })
    }
}

/// The whole `mrspec` command line, for a program that knows the jobs in `registry`.
///
/// That program is also the executable that runs them under Hadoop Streaming.
///
/// ```no_run
/// # fn registry() -> mrspec::Registry { mrspec::Registry::new() }
/// fn main() -> std::process::ExitCode {
///     mrspec::cli(registry())
/// }
/// ```
pub fn cli(registry: Registry) -> ExitCode {
    let Cli { command, color, job_dir } = Cli::parse_from(run::own_options_first(std::env::args_os().collect()));
    let Ok(console) = Console::new(color) else { return ExitCode::FAILURE };
    let shell = Shell { console, catalog: Catalog::new(registry, job_dir.clone()), job_dir };
    let result = match command {
        _ if let Some(folder) = shell.job_dir.as_ref().filter(|folder| !folder.is_dir()) => {
            Err(usage(format!("there is no job folder `{}`", folder.display())))
        }
        Command::Test(test) => test.run(&shell),
        Command::Check(selection) => check::check(&selection, &shell),
        Command::Explain(explain) => explain.run(&shell),
        Command::Jobs => jobs::list(&shell),
        Command::Init(init) => init.run(&shell),
        Command::New(new) => new.run(&shell),
        Command::Schema(schema) => schema.run(&shell),
        Command::Run(run) => run.run(&shell),
        Command::Task(task) => task.run(&shell),
        Command::Completions { shell: kind } => {
            let mut script = Vec::new();
            clap_complete::generate(kind, &mut Cli::command(), "mrspec", &mut script);
            shell.console.write(&script);
            Ok(true)
        }
    };
    cleanup::clear_all();
    match result.and_then(|succeeded| shell.console.finish().map(|()| succeeded)) {
        Ok(succeeded) => ExitCode::from(u8::from(!succeeded)),
        Err(error) => {
            let (message, mut doc) = (format!("{error:#}"), Doc::default());
            let mut lines = message.lines();
            shell
                .console
                .warn(doc.put(Role::Failed, "error: ").put(Role::Plain, lines.next().unwrap_or_default()).quote(lines));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}
