//! Reads the `expect…` keys, and refuses those that would pass by accident.

use super::defaults::refuse_alternatives;
use super::expected_files::expected_files;
use super::fields::{Field, Fields, one_or_many};
use super::keys;
use super::matchers::read_pattern;
use super::records::{entries_of, read_list};
use crate::compare::{
    CaseExpectations, Expected, ExpectedCounter, ExpectedFile, Matcher, OutputExpectations, Pattern, RecordList,
};
use crate::config::settings;
use crate::engine::Plan;
use crate::record::Shape;
use crate::runtime::RecordSide;
use crate::support::suggest;
use crate::task::Counters;
use crate::yaml::{Node, Problems, Span, coerce, refuse_cut_text};

/// What to make of a case that does not yet say what it expects.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blanks {
    Refuse,
    /// For `--update`: it expects no records.
    Allow,
    /// `--update` has just declined to fill it in, and must not be advised again.
    RefuseAfterUpdate,
}

pub(super) struct ExpectationReader<'a> {
    pub problems: &'a mut Problems,
    /// None if the job is not known.
    pub plan: Option<&'a Plan>,
    pub blanks: Blanks,
}

/// In these methods, `output` is the name of a named output, or None for the main one.
impl ExpectationReader<'_> {
    pub fn read(&mut self, fields: &Fields, case: Span) -> CaseExpectations {
        let problems_before = self.problems.list.len();
        let main = self.output(fields, None, &OutputExpectations::default());
        let named = self.nonempty_entries(fields, "outputs");
        let outputs = named.iter().map(|(key, node)| self.named_output(key, node, &main)).collect();
        let mut expectations = CaseExpectations {
            main,
            outputs,
            counters: self.counters(fields),
            strict_counters: fields.flag("strict_counters"),
            error: self.error(fields),
        };
        let has_mistakes = self.problems.list.len() > problems_before
            || fields.has_unknown
            || fields.all.iter().any(|field| fields.is_malformed(field.name));
        let checks_nothing = expectations.main.checks_nothing()
            && expectations.outputs.is_empty()
            && expectations.counters.is_empty()
            && expectations.error.is_none();
        if checks_nothing && !has_mistakes {
            expectations.main.all = self.records_of_blank_case(fields, case);
        }
        expectations
    }

    /// A case with no expectation is refused, unless `--update` is about to fill it in.
    fn records_of_blank_case(&mut self, fields: &Fields, case: Span) -> Option<RecordList> {
        let help = match self.blanks {
            Blanks::Allow => return Some(RecordList { span: case, ..RecordList::default() }),
            Blanks::Refuse => {
                "Add `expect:` with the records, or run with `--update` to fill it in from the job's output."
            }
            Blanks::RefuseAfterUpdate => {
                "It was not filled in. Mend what is reported above, or add `expect:` with the records."
            }
        };
        // `expect_unique_keys: false` looks like an expectation, so it is the line to point at.
        let span = fields.field("expect_unique_keys").map_or(case, |field| field.span());
        self.problems.refuse(span, "this case checks nothing: it has no expectation", help)
    }

    /// One entry of `outputs`.
    fn named_output(&mut self, key: &Node, node: &Node, main: &OutputExpectations) -> (String, OutputExpectations) {
        let name = key.text().unwrap_or_default();
        if let Some(plan) = self.plan
            && plan.driver.is_none()
            && !plan.outputs.iter().any(|known| known == name)
        {
            let help = suggest(name, plan.outputs.iter().map(String::as_str));
            self.problems.add(key.span, format!("the job has no output named `{name}`"), help);
        }
        let fields = Fields::read(node, keys::OUTPUT, self.problems);
        let problems_before = self.problems.list.len();
        refuse_alternatives(&fields, self.problems);
        let expectations = self.output(&fields, Some(name), main);
        let has_mistakes = self.problems.list.len() > problems_before || fields.has_unknown;
        if expectations.checks_nothing() && !has_mistakes {
            self.problems.add(
                key.span,
                format!("nothing is expected of the output `{name}`"),
                "Add `expect`, or another key that starts so.",
            );
        }
        (name.to_owned(), expectations)
    }

    fn refuse_empty(&mut self, field: Field) {
        let message = format!("an empty `{}` checks nothing", field.name);
        self.problems.add(field.span(), message, "Fill it in, or remove it.");
    }

    fn nonempty_entries<'a>(&mut self, fields: &Fields<'a>, name: &str) -> &'a [(Node, Node)] {
        let Some(field) = fields.field(name) else { return &[] };
        let entries = field.value.entries().unwrap_or_default();
        if entries.is_empty() {
            self.refuse_empty(field);
        }
        entries
    }

    /// `ordered` and `tolerance` are those of `inherited`, unless `fields` has its own.
    fn output(&mut self, fields: &Fields, output: Option<&str>, inherited: &OutputExpectations) -> OutputExpectations {
        let mut expectations = OutputExpectations {
            unique_keys: fields.flag("expect_unique_keys"),
            ordered: fields.get("ordered").unwrap_or(inherited.ordered),
            tolerance: fields.get("tolerance").or(inherited.tolerance),
            ..OutputExpectations::default()
        };
        for field in fields.all.iter().filter_map(|field| fields.field(field.name)) {
            let span = field.span();
            let node = field.value;
            match field.name {
                "expect" if self.blanks == Blanks::Allow && node.is_blank() => {
                    expectations.all = Some(RecordList { span, ..RecordList::default() })
                }
                "expect" => expectations.all = self.records(field, output),
                "expect_file" => expectations.all = self.records_in_files(field, output),
                "expect_contains" | "expect_absent" if is_empty(node) => self.refuse_empty(field),
                "expect_contains" => expectations.contains = self.records(field, output),
                "expect_absent" => {
                    let line_of = |span: Span| self.problems.source.line_of(span.start);
                    expectations.absent_stands_as_item = node.items().is_none() && line_of(node.span) > line_of(span);
                    expectations.absent =
                        one_or_many(node).iter().map(|key| (self.absent_key(key, node, output), key.span)).collect()
                }
                "expect_count" => expectations.count = self.whole_number::<u64>(node, span).map(|count| (count, span)),
                "expect_each" => expectations.each = Some((self.each(field, output), span)),
                _ => {}
            }
        }
        expectations
    }

    fn records_in_files(&mut self, field: Field, output: Option<&str>) -> Option<RecordList> {
        let typed = field.value.text().unwrap_or_default();
        let files = expected_files(self.problems.source.folder(), typed, output, self.blanks == Blanks::Allow);
        let files = self.problems.check(field.value.span, files)?;
        Some(RecordList {
            span: field.span(),
            as_lines: true,
            is_listed: files.iter().any(|file| *file.name != *typed),
            files: files.into_iter().map(|file| ExpectedFile { file, lines: Default::default() }).collect(),
            ..RecordList::default()
        })
    }

    /// The key and value of `expect_each`. One that is left out matches anything.
    fn each(&mut self, field: Field, output: Option<&str>) -> Expected {
        let fields = Fields::read(field.value, keys::EACH, self.problems);
        if fields.all.is_empty() && !fields.has_unknown {
            self.refuse_empty(field);
        }
        let [key_shape, value_shape] = self.shapes(output);
        let mut read = |name, shape| {
            let Some(node) = fields.node(name) else {
                return Pattern::any();
            };
            let pattern = read_pattern(node, self.problems);
            self.refuse_cut_by_comment(node, shape);
            pattern
        };
        (read("key", &key_shape), read("value", &value_shape))
    }

    /// The types of an output's keys and values, as far as they are known.
    fn shapes(&self, output: Option<&str>) -> [Shape; 2] {
        let (Some(plan), None) = (self.plan, output) else { return Default::default() };
        let outline = plan.last().outline();
        if plan.output_side() == (RecordSide::Output { reduced: true }) {
            outline.output.clone()
        } else {
            outline.shuffled.clone()
        }
    }

    /// Refuses text such as `issue #42`, whose end YAML takes for a comment. After a number or a boolean, it is one.
    fn refuse_cut_by_comment(&mut self, node: &Node, shape: &Shape) {
        if !matches!(shape, Shape::Integer | Shape::Float | Shape::Boolean) {
            node.walk(&mut |inner| refuse_cut_text(inner, self.problems));
        }
    }

    fn records(&mut self, field: Field, output: Option<&str>) -> Option<RecordList> {
        let [_, value_shape] = self.shapes(output);
        for record in entries_of(field.value) {
            self.refuse_cut_by_comment(record.value, &value_shape);
        }
        let mut list = read_list(field.name, field.span(), field.value, self.problems)?;
        // A streaming job's line is cut at its own separator, so keys that hold one stand for whole lines.
        if let Some(plan) = self.plan
            && plan.last().codec.cuts_at_output_separator()
            && let Some(separator) = plan.last().settings.get(settings::OUTPUT_SEPARATOR)
            && separator != "\t"
        {
            let holds_separator = |key: &Pattern| {
                key.literal().is_some_and(|key| memchr::memmem::find(key, separator.as_bytes()).is_some())
            };
            list.as_lines |= list.records.iter().any(|(key, _)| holds_separator(key));
        }
        Some(list)
    }

    /// One key of `expect_absent`. What could never be a key is refused: it would never be found, and so always pass.
    fn absent_key(&mut self, key: &Node, list: &Node, output: Option<&str>) -> Pattern {
        let [shape, _] = self.shapes(output);
        let problems_before = self.problems.list.len();
        let pattern = read_pattern(key, self.problems);
        self.refuse_cut_by_comment(key, &shape);
        let is_outside_list = std::ptr::eq(key, list);
        if matches!(pattern, Pattern::Map(_)) && (is_outside_list || !key.is_flow()) {
            self.problems.add(
                key.span,
                "`expect_absent` takes keys, not records",
                "List only the keys, as in `[cat, dog]`. A key with fields goes in braces, inside the list.",
            );
        } else if is_outside_list && key.text().is_some_and(|text| text.contains([',', '\n'])) {
            self.problems.add(
                key.span,
                "this is one key, not a list of keys",
                "Put brackets around several keys: `[cat, dog]`. For one such key: `[\"cat, dog\"]`.",
            );
        } else if self.problems.list.len() == problems_before && !pattern.could_match(&shape) {
            self.problems.add(
                key.span,
                format!("{} could never be one of this job's keys, which are: {shape}", key.in_words()),
                "`expect_absent` takes keys alone, each written as under `expect`, as in `[cat, dog]`.",
            );
        }
        pattern
    }

    /// A number of the type `T`, or a matcher.
    fn whole_number<T: serde::de::DeserializeOwned>(&mut self, node: &Node, key: Span) -> Option<Pattern> {
        match read_pattern(node, self.problems) {
            Pattern::Matcher(matcher) => Some(Pattern::Matcher(matcher)),
            _ if node.is_blank() => {
                self.problems.refuse(key, "the number is missing", "Write a whole number after the colon.")
            }
            pattern => {
                self.problems.typed(node.span, coerce::<T>(node))?;
                Some(pattern)
            }
        }
    }

    fn counters(&mut self, fields: &Fields) -> Vec<ExpectedCounter> {
        let mut counters = Vec::new();
        for (group_key, names) in self.nonempty_entries(fields, "expect_counters") {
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
                let value = if self.blanks == Blanks::Allow && node.is_blank() {
                    Some(read_pattern(node, self.problems))
                } else {
                    self.whole_number::<i64>(node, key.span)
                };
                if let Some(value) = value {
                    let span = key.span.through(node.span);
                    counters.push(ExpectedCounter { group: group.into(), name: name.into(), value, span });
                }
            }
        }
        counters
    }

    fn error(&mut self, fields: &Fields) -> Option<(Pattern, Span)> {
        let field = fields.field("expect_error")?;
        self.refuse_cut_by_comment(field.value, &Shape::Text);
        match read_pattern(field.value, self.problems) {
            Pattern::Scalar(text) if !text.text.trim().is_empty() => Some((Pattern::Scalar(text), field.span())),
            Pattern::Matcher(matcher) if matches!(matcher.rule, Matcher::Matches(_) | Matcher::OneOf(_)) => {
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

fn is_empty(node: &Node) -> bool {
    node.is_blank() || matches!(node.items(), Some([])) || matches!(node.entries(), Some([]))
}
