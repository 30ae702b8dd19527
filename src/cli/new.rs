//! `mrspec new`.

use super::command_context::CommandContext;
use super::init::create;
use super::job_outline::{outline_of, signature};
use super::schema;
use crate::api::Job;
use crate::record::Shape;
use crate::report::{Doc, Role};

use crate::spec::FoundJob;
use crate::support::{replace_file, shell_words};
use crate::task::{InputKind, StepOutline};
use crate::yaml::write;
use anyhow::{Result, ensure};
use clap::Args;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub(super) struct New {
    /// The job to test
    job: String,
    /// Where to write it [default: specs/JOB.yaml]
    file: Option<PathBuf>,
}

impl New {
    pub fn run(self, context: &CommandContext) -> Result<bool> {
        let found = context.job(&self.job)?;
        let project =
            if context.job_dir.is_some() { PathBuf::new() } else { context.project_above().unwrap_or_default() };
        let schema_file = project.join(schema::FILE);
        let path = self.file.unwrap_or_else(|| project.join(format!("specs/{}.yaml", self.job.replace('/', "_"))));
        ensure!(
            path.symlink_metadata().is_err(),
            "`{}` already exists. Add a case to it, or name a new file: `{}`",
            path.display(),
            shell_words(["mrspec", "new", &self.job, "specs/another.yaml"])
        );
        let mut doc = Doc::default();
        create(&path, &starter(&found, &link_from(&path, &schema_file)?), &mut doc)?;
        // Editors would mark a job that the schema does not know, so the schema is brought up to date.
        if may_replace_schema(&schema_file) {
            replace_file(&schema_file, schema::schema(None, &context.catalog.names(Path::new(""))).as_bytes())?;
        }
        let advice = "Type its input and what you expect. Or type the input, run this, and check what it writes:";
        let update = shell_words(["mrspec", "test", &path.to_string_lossy(), "--update"]);
        doc.gap().put(Role::Plain, advice).line().put(Role::Plain, format!("  {update}"));
        context.console.say(&doc);
        Ok(true)
    }
}

/// Whether the file is missing, or is one that mrspec wrote.
fn may_replace_schema(path: &Path) -> bool {
    match std::fs::read_to_string(path) {
        Ok(text) => text.contains(schema::TITLE),
        Err(_) => !path.exists(),
    }
}

/// The schema's path as the spec names it: relative where it can be, so that it still holds in another checkout.
fn link_from(spec: &Path, schema_file: &Path) -> Result<String> {
    let spec = std::path::absolute(spec)?;
    let schema_file = std::path::absolute(schema_file)?;
    match spec.strip_prefix(schema_file.with_file_name("")) {
        Ok(below) if below.iter().all(|part| part != "..") => {
            let folders_between = below.iter().count().saturating_sub(1);
            Ok("../".repeat(folders_between) + schema::FILE)
        }
        _ => Ok(schema_file.display().to_string()),
    }
}

/// The text of a spec with one case, for its author to fill in.
fn starter(found: &FoundJob, schema_link: &str) -> String {
    let job = &found.job;
    let mut lines = vec![format!("# yaml-language-server: $schema={schema_link}")];
    if !job.description.is_empty() {
        lines.push(format!("# {}", on_one_line(&job.description)));
    }
    let outline = outline_of(job).unwrap_or_default();
    lines.extend(outline.steps.iter().map(|step| format!("# {}", signature(step))));
    // Of a driver that does not run without input, only this much is known.
    let unknown = job.steps[0].outline();
    let outputs = if job.driver.is_some() { outline.outputs } else { job.output_names(&Default::default()) };
    lines.push(format!("job: {}", write::text(&found.name, false)));
    lines.extend(config_lines(job));
    lines.push("cases:".into());
    lines.push("  - name: say what this case checks".into());
    lines.extend(input_lines(outline.steps.first().unwrap_or(unknown)));
    lines.extend(expectation_lines(outline.steps.last().unwrap_or(unknown), &outputs));
    lines.join("\n") + "\n"
}

fn on_one_line(text: &str) -> String {
    text.lines().collect::<Vec<_>>().join(" ")
}

/// Each of the job's options. Those that are not required are commented out.
fn config_lines(job: &Job) -> Vec<String> {
    if job.options.is_empty() {
        return Vec::new();
    }
    let heading = if job.options.iter().any(|option| option.required) { "config:" } else { "# config:" };
    let mut lines = vec![heading.into()];
    for option in &job.options {
        let comment_sign = if option.required { "" } else { "# " };
        let name = write::text(option.name, false);
        let value = match option.default {
            Some(default) => write::text(default, false),
            // A setting's list has no brackets.
            None => sample(&option.shape).trim_matches(['[', ']']).into(),
        };
        let description = on_one_line(option.description);
        lines.push(format!("  {comment_sign}{name}: {value}  # {description} ({})", option.shape));
    }
    lines
}

fn input_lines(outline: &StepOutline) -> Vec<String> {
    if outline.takes == InputKind::Nothing {
        return Vec::new();
    }
    if outline.takes == InputKind::Records {
        return vec!["    input:".into(), format!("      {}", sample_record(&outline.input))];
    }
    if outline.inputs.is_empty() {
        return vec!["    input: |".into(), "      a line of input".into()];
    }
    let mut lines = vec!["    input_files:".into()];
    for pattern in &outline.inputs {
        let matching_name = pattern.replace('*', "").replace('?', "1");
        lines.push(format!("      {}: |", write::text(&matching_name, false)));
        lines.push("        a line of input".into());
    }
    lines
}

fn expectation_lines(outline: &StepOutline, outputs: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    let has_only_named_outputs = outline.output == [Shape::Nothing, Shape::Nothing] && !outputs.is_empty();
    if has_only_named_outputs {
        lines.push("    outputs:".into());
        lines.extend(outputs.iter().map(|name| format!("      {}: {{expect_count: 1}}", write::text(name, false))));
        return lines;
    }
    lines.push("    expect:".into());
    lines.push(format!("      {}", sample_record(&outline.output)));
    if !outputs.is_empty() {
        lines.push("    # outputs:".into());
        lines.extend(outputs.iter().map(|name| format!("    #   {name}: {{expect: []}}")));
    }
    lines
}

/// `key: value`, or the list item `- [key, value]` for a key that a mapping cannot hold.
fn sample_record([key, value]: &[Shape; 2]) -> String {
    let record = write::record(&sample(key), &sample(value));
    if record.starts_with('[') { format!("- {record}") } else { record }
}

/// Some value of this shape, as YAML.
fn sample(shape: &Shape) -> String {
    match shape {
        Shape::Nothing => "null".into(),
        Shape::Boolean => "true".into(),
        Shape::Integer => "1".into(),
        Shape::Float => "1.5".into(),
        Shape::Text | Shape::Json | Shape::Unknown => "example".into(),
        Shape::Choice(names) => write::text(names.first().unwrap_or(&""), false),
        Shape::Optional(inner) => sample(inner),
        Shape::List(inner) => format!("[{}]", sample(inner)),
        Shape::Map(shapes) => format!("{{{}: {}}}", sample(&shapes[0]), sample(&shapes[1])),
        Shape::Tuple(shapes) => write::list(shapes.iter().map(sample)),
        Shape::Fields(names, shapes) => {
            write::map(names.iter().zip(shapes).map(|(name, shape)| (write::text(name, false), sample(shape))))
        }
    }
}
