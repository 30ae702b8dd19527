//! Reads the `expect…` keys, and refuses those that would pass by accident.

use super::fields::{Fields, one_or_many};
use super::keys;
use super::records::{pattern, read_list};
use super::source::Problems;
use crate::compare::{CounterWanted, Expectations, ExpectedFile, Matcher, Pattern, RecordList, Wanted};
use crate::engine::{InputFile, list_inputs};
use crate::job::{Counters, Settings};
use crate::record::{Node, Span, coerce};
use crate::support::suggest;
use anyhow::{Result, ensure};

/// The keys that `expect_error` replaces, and that replace it.
pub(super) const OF_RESULTS: [&str; 10] = [
    "expect",
    "expect_file",
    "expect_contains",
    "expect_absent",
    "expect_count",
    "expect_unique_keys",
    "expect_each",
    "expect_counters",
    "strict_counters",
    "outputs",
];

pub(super) struct Reading<'a> {
    pub problems: &'a mut Problems,
    /// The job's named outputs, if the job is known.
    pub outputs: Option<&'a [String]>,
    /// For `--update`: a blank expectation, or none, is one to be filled in.
    pub allow_blanks: bool,
}

impl Reading<'_> {
    pub fn wanted(&mut self, fields: &Fields, case: Span) -> Wanted {
        let before = self.problems.list.len();
        let main = self.output(fields, None, &Expectations::default());
        let mut outputs = Vec::new();
        for (key, node) in self.some_entries(fields, "outputs") {
            let name = key.text().unwrap_or_default();
            if let Some(known) = self.outputs.filter(|known| !known.iter().any(|known| known == name)) {
                self.problems.add(
                    key.span,
                    format!("the job has no output named `{name}`"),
                    suggest(name, known.iter().map(String::as_str)),
                );
            }
            let (own, before) = (Fields::read(node, keys::OUTPUT, self.problems), self.problems.list.len());
            own.exclude(&["expect"], &["expect_file"], "Keep one: each holds all the records.", self.problems);
            let expectations = self.output(&own, Some(name), &main);
            if expectations.checks_nothing() && self.problems.list.len() == before && !own.has_unknown {
                self.problems.add(
                    key.span,
                    format!("nothing is expected of the output `{name}`"),
                    "Add `expect`, or another key that starts so.",
                );
            }
            outputs.push((name.to_owned(), expectations));
        }
        let mut wanted = Wanted {
            main,
            outputs,
            counters: self.counters(fields),
            strict_counters: fields.flag("strict_counters"),
            error: self.error(fields),
        };
        let has_mistakes = self.problems.list.len() > before
            || fields.has_unknown
            || fields.all.iter().any(|field| fields.field(field.name).is_none());
        if wanted.main.checks_nothing()
            && wanted.outputs.is_empty()
            && wanted.counters.is_empty()
            && wanted.error.is_none()
            && !has_mistakes
        {
            match self.allow_blanks {
                true => wanted.main.all = Some(RecordList { span: case, ..RecordList::default() }),
                false => self.problems.add(
                    fields.field("expect_unique_keys").map_or(case, |field| field.span()),
                    "this case checks nothing: it has no expectation",
                    "Add `expect:` with the records, or run with `--update` to fill it in from the job's output.",
                ),
            }
        }
        wanted
    }

    fn checks_nothing(&mut self, name: &str, span: Span) {
        self.problems.add(span, format!("an empty `{name}` checks nothing"), "Fill it in, or remove it.");
    }

    fn some_entries<'a>(&mut self, fields: &Fields<'a>, name: &str) -> &'a [(Node, Node)] {
        let Some(field) = fields.field(name) else { return &[] };
        let entries = field.value.entries().unwrap_or_default();
        if entries.is_empty() {
            self.checks_nothing(name, field.span());
        }
        entries
    }

    /// A named output takes the case's `tolerance` unless it has its own.
    fn output(&mut self, fields: &Fields, name: Option<&str>, case: &Expectations) -> Expectations {
        let mut wanted = Expectations {
            unique_keys: fields.flag("expect_unique_keys"),
            ordered: fields.get("ordered").unwrap_or(case.ordered),
            tolerance: fields.get("tolerance").or(case.tolerance),
            ..Expectations::default()
        };
        for field in fields.all.iter().filter_map(|field| fields.field(field.name)) {
            let (span, node) = (field.span(), field.value);
            match field.name {
                "expect" if self.allow_blanks && node.is_blank() => {
                    wanted.all = Some(RecordList { span, ..RecordList::default() })
                }
                "expect" => wanted.all = read_list(field.name, span, node, self.problems),
                "expect_file" => {
                    let files = self.expected_files(node.text().unwrap_or_default(), name);
                    let file = |file| ExpectedFile { file, lines: Default::default() };
                    wanted.all = self.problems.check(node.span, files).map(|files| RecordList {
                        span,
                        as_lines: true,
                        files: files.into_iter().map(file).collect(),
                        ..RecordList::default()
                    });
                }
                "expect_contains" | "expect_absent"
                    if node.is_blank()
                        || node.items().is_some_and(<[_]>::is_empty)
                        || node.entries().is_some_and(<[_]>::is_empty) =>
                {
                    self.checks_nothing(field.name, span);
                }
                "expect_contains" => wanted.contains = read_list(field.name, span, node, self.problems),
                "expect_absent" => {
                    wanted.absent = one_or_many(node).iter().map(|key| (self.absent_key(key, node), key.span)).collect()
                }
                "expect_count" => wanted.count = self.whole_number::<u64>(node, span).map(|count| (count, span)),
                "expect_each" => {
                    let each = Fields::read(node, keys::EACH, self.problems);
                    let any = || Pattern::Matcher(Box::new((Matcher::Any, "{$any: true}".into())));
                    let [key, value] = ["key", "value"]
                        .map(|side| each.node(side).map_or_else(any, |node| pattern(node, self.problems)));
                    if each.all.is_empty() && !each.has_unknown {
                        self.checks_nothing(field.name, span);
                    }
                    wanted.each = Some(((key, value), span));
                }
                _ => {}
            }
        }
        wanted
    }

    /// A record where a key belongs would never be found, and so would always pass.
    fn absent_key(&mut self, key: &Node, list: &Node) -> Pattern {
        let wanted = pattern(key, self.problems);
        if matches!(wanted, Pattern::Map(_)) && (std::ptr::eq(key, list) || !key.is_flow()) {
            self.problems.add(
                key.span,
                "`expect_absent` takes keys, not records",
                "List only the keys, as in `[cat, dog]`. A key with fields goes in braces, inside the list.",
            );
        } else if key.text().is_some_and(|text| std::ptr::eq(key, list) && text.contains([',', '\n'])) {
            self.problems.add(
                key.span,
                "this is one key, not a list of keys",
                "Put brackets around several keys: `[cat, dog]`. For one such key: `[\"cat, dog\"]`.",
            );
        }
        wanted
    }

    fn whole_number<T: serde::de::DeserializeOwned>(&mut self, node: &Node, key: Span) -> Option<Pattern> {
        match pattern(node, self.problems) {
            Pattern::Matcher(matcher) => Some(Pattern::Matcher(matcher)),
            _ if node.is_blank() => {
                self.problems.refuse(key, "the number is missing", "Write a whole number after the colon.")
            }
            wanted => self.problems.typed(node.span, coerce::<T>(node)).map(|_| wanted),
        }
    }

    /// In a folder that `mrspec run` wrote, each output has its own files.
    fn expected_files(&self, path: &str, output: Option<&str>) -> Result<Vec<InputFile>> {
        let folder = self.problems.source.folder();
        if self.allow_blanks && !crate::support::is_glob(path) && !folder.join(path).exists() {
            return Ok(vec![InputFile { path: Some(folder.join(path).into()), ..InputFile::text(path, "") }]);
        }
        if folder.join(path).is_file() {
            return Ok(vec![InputFile::on_disk(path.as_ref(), folder.join(path))?]);
        }
        let mut files = list_inputs(folder, path, &Settings::default())?;
        let is_of = |file: &InputFile, output: &str| {
            file.name.rsplit('/').next().is_some_and(|name| name.starts_with(&format!("{output}-")))
        };
        if let Some(output) =
            output.into_iter().chain(["part"]).find(|output| files.iter().any(|file| is_of(file, output)))
        {
            files.retain(|file| is_of(file, output));
        }
        ensure!(!files.is_empty(), "the folder `{path}` holds no part files");
        Ok(files)
    }

    fn counters(&mut self, fields: &Fields) -> Vec<CounterWanted> {
        let mut counters = Vec::new();
        for (group_key, names) in self.some_entries(fields, "expect_counters") {
            let group = group_key.text().unwrap_or_default();
            let Some(names) = names.entries().filter(|names| !names.is_empty()) else {
                self.problems.add(
                    group_key.span,
                    format!("the counter group `{group}` names no counter"),
                    "Write counters as `group: {name: number}`.",
                );
                continue;
            };
            for (key, node) in names {
                let name = key.text().unwrap_or_default();
                if Counters::is_hadoop_group(group) && Counters::hadoop_index(name).is_none() {
                    self.problems.add(
                        key.span,
                        format!("`{name}` is not one of Hadoop's record counters"),
                        suggest(name, Counters::HADOOP_NAMES),
                    );
                }
                let value = if self.allow_blanks && node.is_blank() {
                    Some(pattern(node, self.problems))
                } else {
                    self.whole_number::<i64>(node, key.span)
                };
                counters.extend(value.map(|value| CounterWanted {
                    group: group.into(),
                    name: name.into(),
                    value,
                    span: key.span.through(node.span),
                }));
            }
        }
        counters
    }

    fn error(&mut self, fields: &Fields) -> Option<(Pattern, Span)> {
        let field = fields.field("expect_error")?;
        match pattern(field.value, self.problems) {
            Pattern::Scalar(text) if !text.text.trim().is_empty() => Some((Pattern::Scalar(text), field.span())),
            Pattern::Matcher(matcher) if matches!(matcher.0, Matcher::Matches(_) | Matcher::OneOf(_)) => {
                Some((Pattern::Matcher(matcher), field.span()))
            }
            Pattern::Scalar(_) => self.problems.refuse(
                field.span(),
                "an empty `expect_error` checks nothing",
                "Write some of the words of the job's message.",
            ),
            _ => self.problems.refuse(
                field.value.span,
                "`expect_error` needs text or a `$matches`",
                "If the text holds `: `, put it in quotes.",
            ),
        }
    }
}
