//! `mrspec schema`.

use super::command_context::CommandContext;
use crate::spec::{Holds, JobKind, Key, keys};
use anyhow::Result;
use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};

/// The name under which starter files look for it.
pub(super) const FILE: &str = "mrspec.schema.json";

/// It also tells a schema that mrspec wrote from any other file.
pub(super) const TITLE: &str = "mrspec specs and job files";

#[derive(Args)]
pub(super) struct Schema {
    /// Only this kind of file [default: both]
    kind: Option<FileKind>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum FileKind {
    Spec,
    Job,
}

impl Schema {
    pub fn run(self, context: &CommandContext) -> Result<bool> {
        context.console.write(schema(self.kind, &context.catalog.names("".as_ref())).as_bytes());
        Ok(true)
    }
}

/// The JSON Schema of one kind of file, or of both. A spec may name any of `jobs`.
pub(super) fn schema(kind: Option<FileKind>, jobs: &[String]) -> String {
    let link = |name: &str| json!({"$ref": format!("#/definitions/{name}")});
    let mut spec = object(keys::CASE, jobs, &link("case"));
    // A case has the keys of a spec, but needs a name and holds no further cases.
    let mut case = spec.clone();
    if let Some(properties) = case["properties"].as_object_mut() {
        properties.remove("cases");
    }
    case["required"] = json!(["name"]);
    // A stray `---` makes an empty document.
    spec["type"] = json!(["object", "null"]);
    let step = object(&keys::STEP, jobs, &Value::Null);
    let mut job = object(&keys::JOB, jobs, &step);
    // A Java job may name any class where a streaming job has only a few to choose from.
    let mut of_streaming = json!({});
    for key in keys::JOB.iter().filter(|key| matches!(key.holds, Holds::Choice(_))) {
        let of_any_kind = property(&Key { holds: Holds::Text, ..*key }, jobs, &step);
        of_streaming[key.name] = std::mem::replace(&mut job["properties"][key.name], of_any_kind);
    }
    job["if"] = json!({"required": [JobKind::Java.marker()]});
    job["then"] = object(&keys::JAVA_JOB, jobs, &step);
    job["else"] = json!({"properties": of_streaming});
    job["anyOf"] = JobKind::ALL.iter().rev().map(|kind| json!({"required": [kind.marker()]})).collect();
    let mut schema = match kind {
        Some(FileKind::Spec) => json!({"allOf": [link("spec")]}),
        Some(FileKind::Job) => json!({"allOf": [link("job")]}),
        // A file is taken for a job file if it has a key that one needs.
        None => json!({"if": {"type": "object", "anyOf": job["anyOf"]}, "then": link("job"), "else": link("spec")}),
    };
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = TITLE.into();
    schema["definitions"] = json!({"spec": spec, "case": case, "job": job});
    format!("{schema:#}\n")
}

/// The schema of a mapping with these keys. `nested` is that of an item of its `cases` or `steps`.
fn object(table: &[Key], jobs: &[String], nested: &Value) -> Value {
    let properties: Map<_, _> = table.iter().map(|key| (key.name.to_owned(), property(key, jobs, nested))).collect();
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn property(key: &Key, jobs: &[String], nested: &Value) -> Value {
    let mut schema = match key.holds {
        // Other readers of YAML make a date of this one, which JSON has no type for.
        Holds::Text if key.name == "now" => json!({}),
        Holds::Text | Holds::Command | Holds::Script => text(&[]),
        Holds::Job => text(&jobs.iter().map(String::as_str).collect::<Vec<_>>()),
        Holds::Flag => json!({"type": "boolean"}),
        Holds::Whole(least) => json!({"type": "integer", "minimum": least}),
        // Readers of YAML 1.1 take `1e-6` for text.
        Holds::Number => json!({"type": ["number", "string"], "minimum": 0, "pattern": "^[0-9.]+[eE][-+]?[0-9]+$"}),
        Holds::Choice(choices) => text(choices),
        Holds::Texts(choices) => texts(choices),
        Holds::Paths | Holds::ClassSources => texts(&[]),
        Holds::Entries => json!({"type": "object"}),
        Holds::Group(table) => object(table, jobs, nested),
        Holds::Nested => json!({"type": "array", "minItems": 1, "items": nested}),
        Holds::Outputs => json!({"type": "object", "additionalProperties": object(keys::OUTPUT, jobs, nested)}),
        Holds::Data => json!({}),
    };
    schema["description"] = key.about.into();
    schema
}

/// A list of such texts, or one.
fn texts(choices: &[&str]) -> Value {
    json!({"anyOf": [{"type": "array", "items": text(choices)}, text(choices)]})
}

/// One of the choices, or any text if there are none.
fn text(choices: &[&str]) -> Value {
    // Other readers of YAML take `1950` for a number where mrspec keeps the text.
    if choices.is_empty() { json!({"type": ["string", "number", "boolean"]}) } else { json!({"enum": choices}) }
}
