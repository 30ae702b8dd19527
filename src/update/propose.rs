//! The edits that would make one case expect what its job gave.

use super::alignment::Alignment;
use super::case_editor::CaseEditor;
use super::edit_records::{Change, fresh};
use super::expect_file::{OutputLines, rewrite};
use super::rewrite::Rewrite;
use crate::compare::{Actual, CaseExpectations, OutputExpectations, Rules};
use crate::config::settings;
use crate::prepared::{ActualOutput, PreparedCase, RunOutput};
use crate::record::Value;
use crate::spec::Case;
use crate::task::{Counter, Counters};
use crate::yaml::{Edit, Editor, NewValue, Node, write};
use anyhow::{Context, Result};
use std::borrow::Cow;
use std::path::Path;

pub(super) struct Proposal {
    pub edits: Vec<Edit>,
    pub files: Vec<ExpectedFileUpdate>,
    /// Why some of what the case expects stays as it is.
    pub left_alone: Vec<String>,
}

pub(super) struct ExpectedFileUpdate {
    /// The named output that the file is for.
    pub output: Option<String>,
    pub rewrite: Rewrite,
}

impl Proposal {
    pub fn writes_the_same_as(&self, other: &Self) -> bool {
        self.edits == other.edits
            && self.files.iter().map(|file| &file.rewrite).eq(other.files.iter().map(|file| &file.rewrite))
    }
    pub fn is_empty(&self) -> bool {
        self.edits.iter().all(|(span, text)| span.start == span.end && text.is_empty()) && self.files.is_empty()
    }
}

pub(super) fn propose(case: &Case, prepared: &PreparedCase, run: &RunOutput) -> Result<Proposal> {
    let (tree, own) = case.tree().zip(case.own()).context("the case was not read")?;
    let view = prepared.view(run);
    let expected = &*prepared.expected;
    let mut case_editor = CaseEditor { case, own, editor: Editor::new(&case.source, &tree.comments) };
    let separator = prepared.plan.last().settings.separator(settings::OUTPUT_SEPARATOR);
    let mut files = Vec::new();
    let mut named_changes = Vec::new();
    for (output, expectations) in expected.each_output() {
        let Some(change) = difference(&view, output, expectations, case_editor.expect_of(output))? else { continue };
        if let Some(list) = &expectations.all
            && !list.files.is_empty()
        {
            let actual = OutputLines { lines: change.lines.as_deref().unwrap_or_default(), separator };
            for rewrite in rewrite(list, &change.alignment, &actual)? {
                files.push(ExpectedFileUpdate { output: output.map(Into::into), rewrite });
            }
        } else if let Some(name) = output {
            named_changes.push((name, change));
        } else {
            case_editor.edit(
                "expect",
                || fresh(&change.actual),
                |editor, parent, entry| change.apply(editor, parent, entry),
            )?;
        }
    }
    edit_named_outputs(&mut case_editor, &named_changes, unmentioned_outputs(&view, expected)?)?;
    let actual = &run.execution.report.counters;
    edit_counters(&mut case_editor, expected, actual)?;
    // To write 0 for a counter that the job does not have would make a slip in its name pass for good.
    let untouched = expected.counters.iter().filter(|counter| {
        actual.get(&counter.group, &counter.name).is_none() && !counter.value.matches_key(&Value::Int(0))
    });
    let left_alone = untouched.map(|counter| {
        format!(
            "the job never counted `{}/{}`. Mend its name, or if 0 is right, type that",
            counter.group, counter.name
        )
    });
    Ok(Proposal { edits: case_editor.editor.edits, files, left_alone: left_alone.collect() })
}

/// The entries for the named outputs that hold records, and that a case which lists all its output does not name.
fn unmentioned_outputs(view: &ActualOutput, expected: &CaseExpectations) -> Result<Vec<(String, NewValue)>> {
    let mut entries = Vec::new();
    for name in view.outputs() {
        if expected.main.all.is_some() && expected.outputs.iter().all(|(known, _)| known != name) {
            entries.push((write::text(name, false), fresh(&view.records(Some(name))?).under("expect")));
        }
    }
    Ok(entries)
}

fn edit_named_outputs(
    case_editor: &mut CaseEditor,
    changes: &[(&str, Change)],
    new_entries: Vec<(String, NewValue)>,
) -> Result<()> {
    let has_new = !new_entries.is_empty();
    if changes.is_empty() && !has_new {
        return Ok(());
    }
    let new = NewValue::mapping(new_entries);
    case_editor.edit(
        "outputs",
        || new.clone(),
        |editor, _, (_, outputs)| {
            for (name, change) in changes {
                if let Some(output) = outputs.get(name)
                    && let Some(entry) = output.entry("expect")
                {
                    change.apply(editor, output, entry);
                }
            }
            if has_new {
                editor.extend(outputs, &new);
            }
        },
    )
}

/// Whether it is there, with more in it than hidden files such as `.gitkeep`.
fn holds_output(folder: &Path) -> bool {
    let Ok(entries) = Path::new(".").join(folder).read_dir() else { return false };
    entries.flatten().any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
}

/// What to change in an `expect`, which is `typed`, or in an `expect_file`.
fn difference<'a>(
    view: &ActualOutput,
    output: Option<&str>,
    expected: &'a OutputExpectations,
    typed: Option<&Node>,
) -> Result<Option<Change<'a>>> {
    let Some(list) = &expected.all else { return Ok(None) };
    let actual = if list.as_lines { view.records_from_lines(output)? } else { view.records(output)? };
    let actual = if let Cow::Owned(rewritten) = list.in_its_form(&actual) { rewritten } else { actual };
    let rules = Rules::within(expected.tolerance);
    let alignment = Alignment::of(&list.records, &actual, expected.ordered, rules);
    let is_unwritten = match list.files.first().and_then(|expected| expected.file.path.as_deref()) {
        // An output with no records needs no part in a folder that holds others.
        Some(path) if list.is_listed => !holds_output(&path.with_file_name("")),
        Some(path) => !path.exists(),
        None => typed.is_none_or(Node::is_blank),
    };
    if alignment.is_same() && !is_unwritten {
        return Ok(None);
    }
    let is_text = list.as_lines && typed.is_none_or(|node| node.scalar().is_some());
    let lines = is_text.then(|| view.lines(output)).transpose()?;
    Ok(Some(Change { expected: &list.records, actual, lines, alignment, rules }))
}

fn edit_counters(case_editor: &mut CaseEditor, expected: &CaseExpectations, actual: &Counters) -> Result<()> {
    let mut changed = Vec::new();
    for counter in expected.counters.iter().filter(|counter| !counter.value.has_matcher()) {
        if let Some(value) = actual.get(&counter.group, &counter.name)
            && !counter.value.matches_key(&Value::Int(value))
        {
            changed.push((counter, value));
        }
    }
    let must_list_all = expected.strict_counters.is_some() && !expected.counters.is_empty();
    let extra: Vec<_> =
        actual.user().iter().filter(|counter| must_list_all && !expected.lists_counter(counter)).collect();
    if changed.is_empty() && extra.is_empty() {
        return Ok(());
    }
    case_editor.edit(
        "expect_counters",
        || NewValue::inline("{}".into()),
        |editor, _, (_, groups)| {
            for (counter, value) in &changed {
                if let Some(node) = groups.get(&counter.group).and_then(|group| group.get(&counter.name)) {
                    editor.replace_node(node, &value.to_string());
                }
            }
            let mut new_groups = Vec::new();
            for of_one_group in extra.chunk_by(|left, right| left.group == right.group) {
                let entry = |counter: &&Counter| {
                    (write::text(&counter.name, false), NewValue::inline(counter.value.to_string()))
                };
                let more = NewValue::mapping(of_one_group.iter().map(entry).collect());
                let group = &of_one_group[0].group;
                match groups.get(group) {
                    Some(node) => editor.extend(node, &more),
                    None => new_groups.push((write::text(group, false), more)),
                }
            }
            if !new_groups.is_empty() {
                editor.extend(groups, &NewValue::mapping(new_groups));
            }
        },
    )
}
