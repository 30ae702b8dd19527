//! The `mrspec` program, a file for each command.

mod check;
mod command_context;
mod console;
mod explain;
mod hadoop_task;
mod init;
mod job_outline;
mod jobs;
mod new;
mod progress;
mod run;
mod schema;
mod select;
mod test;
mod watch;

use crate::api::Registry;
use crate::report::{Doc, Role};
use crate::spec::Catalog;
use crate::support::{UsageError, cleanup, usage};
use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use command_context::CommandContext;
use console::Console;
use std::path::PathBuf;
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
    Test(test::TestCommand),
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
    Run(run::RunCommand),
    /// Be one task of a Rust job under Hadoop Streaming
    Task(hadoop_task::TaskCommand),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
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
    let context = CommandContext { console, catalog: Catalog::new(registry, job_dir.clone()), job_dir };
    let result = command.run(&context);
    cleanup::clear_all();
    match result.and_then(|succeeded| context.console.finish().map(|()| succeeded)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            context.console.warn(&describe_error(&error));
            if error.is::<UsageError>() { ExitCode::from(2) } else { ExitCode::FAILURE }
        }
    }
}

impl Command {
    /// `Ok(false)` is a failure that the command has already reported, such as a case that fails.
    fn run(self, context: &CommandContext) -> Result<bool> {
        if let Some(folder) = &context.job_dir
            && !folder.is_dir()
        {
            return Err(usage(format!("there is no job folder `{}`", folder.display())));
        }
        match self {
            Self::Test(test) => test.run(context),
            Self::Check(selection) => check::check(&selection, context),
            Self::Explain(explain) => explain.run(context),
            Self::Jobs => jobs::list(context),
            Self::Init(init) => init.run(context),
            Self::New(new) => new.run(context),
            Self::Schema(schema) => schema.run(context),
            Self::Run(run) => run.run(context),
            Self::Task(task) => task.run(context),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "mrspec", &mut script);
                context.console.write(&script);
                Ok(true)
            }
        }
    }
}

fn describe_error(error: &anyhow::Error) -> Doc {
    let message = format!("{error:#}");
    let mut lines = message.lines();
    let mut doc = Doc::default();
    doc.put(Role::Failed, "error: ").put(Role::Plain, lines.next().unwrap_or_default()).quote(lines);
    doc
}
