//! A mapping, checked against a table of keys.

use super::keys::{Holds, Key};
use crate::support::{shorten, suggest};
use crate::yaml::{NO_SPACE, Node, Problems, Span, coerce};
use serde::de::DeserializeOwned;

/// A known key with its value.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub name: &'static str,
    pub key: &'a Node,
    pub value: &'a Node,
    /// False if its value is of the wrong kind, which has been reported.
    is_well_formed: bool,
}

impl Field<'_> {
    /// Where the key stands.
    pub fn span(&self) -> Span {
        self.key.span
    }
}

#[derive(Clone, Default)]
pub(super) struct Fields<'a> {
    pub all: Vec<Field<'a>>,
    /// It had a key that is not in the table, which may be a slip for one that now seems to be missing.
    pub has_unknown: bool,
}

/// One `name: value` entry of `config` or `env`.
pub(super) struct TextEntry<'a> {
    pub name: &'a str,
    pub text: String,
    pub name_span: Span,
    pub value_span: Span,
}

impl<'a> Fields<'a> {
    pub fn read(node: &'a Node, table: &'static [Key], problems: &mut Problems) -> Self {
        let names = || table.iter().map(|key| key.name);
        let Some(entries) = node.entries() else {
            let lacks_space = node.text().is_some_and(|text| text.contains(':'));
            let message = if lacks_space {
                NO_SPACE.into()
            } else {
                format!("here should be `name: value` entries, not {}", node.in_words())
            };
            let names = names().collect::<Vec<_>>().join(", ");
            problems.add(node.span, message, format!("The names are: {}.", shorten(&names, 500)));
            return Self { all: Vec::new(), has_unknown: true };
        };
        let mut fields = Self::default();
        for (key, value) in entries {
            let name = key.text().unwrap_or_default();
            let Some(known) = table.iter().find(|known| known.name == name) else {
                fields.has_unknown = true;
                let message = format!("{} is not a key that belongs here", key.in_words());
                problems.add(key.span, message, suggest(name, names()));
                continue;
            };
            let problems_before = problems.list.len();
            ValueChecker { key: known, key_span: key.span, problems }.check(value);
            let is_well_formed = problems.list.len() == problems_before;
            fields.all.push(Field { name: known.name, key, value, is_well_formed });
        }
        fields
    }

    /// Whether the key is there, well formed or not.
    pub fn has(&self, name: &str) -> bool {
        self.all.iter().any(|field| field.name == name)
    }

    /// Whether the key is there with a value of the wrong kind.
    pub fn is_malformed(&self, name: &str) -> bool {
        self.has(name) && self.field(name).is_none()
    }

    /// The key, if it is there and well formed.
    pub fn field(&self, name: &str) -> Option<Field<'a>> {
        self.all.iter().find(|field| field.name == name && field.is_well_formed).copied()
    }

    pub fn node(&self, name: &str) -> Option<&'a Node> {
        self.field(name).map(|field| field.value)
    }

    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.node(name)?.text()
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        coerce(self.node(name)?).ok()
    }

    /// The span of a flag that is true.
    pub fn flag(&self, name: &str) -> Option<Span> {
        let field = self.field(name)?;
        (self.get(name) == Some(true)).then_some(field.span())
    }

    pub fn items(&self, name: &str) -> &'a [Node] {
        self.node(name).map_or(&[], one_or_many)
    }

    /// The entries under a key such as `config`, each with its value as one text.
    pub fn text_entries(&self, name: &str, problems: &mut Problems) -> Vec<TextEntry<'a>> {
        let mut entries = Vec::new();
        for (key, value) in self.node(name).and_then(Node::entries).unwrap_or_default() {
            let Some(text) = as_one_text(value) else {
                problems.add(
                    key.span,
                    format!("{} needs one value, and has {}", key.in_words(), value.in_words()),
                    "Write the whole name with its dots, and then the value: `mock.rows: 2`.",
                );
                continue;
            };
            if let Some(name) = key.text() {
                entries.push(TextEntry { name, text, name_span: key.span, value_span: value.span });
            }
        }
        entries
    }

    /// Refuses a key of `left` together with one of `right`.
    pub fn refuse_together(&self, left: &[&str], right: &[&str], help: &str, problems: &mut Problems) {
        let find = |names: &[&str]| self.all.iter().find(|field| names.contains(&field.name));
        if let (Some(left), Some(right)) = (find(left), find(right)) {
            problems.add(
                left.span().max(right.span()),
                format!("`{}` and `{}` cannot both be given", left.name, right.name),
                help,
            );
        }
    }
}

/// The items of a list, or else the node alone.
pub(super) fn one_or_many(node: &Node) -> &[Node] {
    node.items().unwrap_or(std::slice::from_ref(node))
}

/// A list is joined with commas, as Hadoop writes one.
fn as_one_text(value: &Node) -> Option<String> {
    if value.is_blank() {
        return None;
    }
    if let Some(text) = value.text() {
        return Some(text.into());
    }
    let items: Vec<_> = value.items()?.iter().map(Node::text).collect::<Option<_>>()?;
    Some(items.join(","))
}

/// Reports a value that is not of the kind that its key holds.
struct ValueChecker<'a> {
    key: &'a Key,
    key_span: Span,
    problems: &'a mut Problems,
}

impl ValueChecker<'_> {
    fn check(&mut self, value: &Node) {
        match self.key.holds {
            Holds::Choice(choices) => self.check_choice(value, choices),
            Holds::Texts(choices) => self.check_each(value, choices),
            Holds::Paths | Holds::ClassSources => self.check_each(value, &[]),
            Holds::Text | Holds::Job | Holds::Command | Holds::Script => self.check_text(value),
            Holds::Flag => self.require(coerce::<bool>(value).is_ok(), value, "`true` or `false`"),
            Holds::Whole(least) => {
                let fits = coerce::<u64>(value).is_ok_and(|number| number >= least);
                self.require(fits, value, &format!("a whole number from {least} up"));
            }
            Holds::Number => {
                let fits = coerce::<f64>(value).is_ok_and(|number| number >= 0.0 && number.is_finite());
                self.require(fits, value, "a number from 0 up, such as 0.01");
            }
            Holds::Entries | Holds::Group(_) | Holds::Outputs => {
                self.require(value.entries().is_some(), value, "`name: value` entries");
            }
            Holds::Nested => self.require(value.items().is_some(), value, "a list, with a dash before each item"),
            Holds::Data => {}
        }
    }

    fn check_text(&mut self, value: &Node) {
        if value.scalar().is_none() {
            self.refuse(value, "text", "If the text holds `: `, `[` or `{`, put it in quotes.");
        } else {
            self.require(is_text(value), value, "text");
        }
    }

    fn check_each(&mut self, value: &Node, choices: &[&str]) {
        for item in one_or_many(value) {
            self.check_choice(item, choices);
        }
    }

    /// With no choices, any text will do.
    fn check_choice(&mut self, value: &Node, choices: &[&str]) {
        match value.text() {
            Some(text) if choices.contains(&text) => {}
            Some(text) if !choices.is_empty() => {
                self.refuse(value, "one of its choices", &suggest(text, choices.iter().copied()));
            }
            _ => self.require(is_text(value), value, "text"),
        }
    }

    fn require(&mut self, fits: bool, value: &Node, needed: &str) {
        if !fits {
            self.refuse(value, needed, self.key.about);
        }
    }

    fn refuse(&mut self, value: &Node, needed: &str, help: &str) {
        let span = if value.is_blank() { self.key_span } else { value.span };
        self.problems.add(span, format!("`{}` needs {needed}, and has {}", self.key.name, value.in_words()), help);
    }
}

fn is_text(node: &Node) -> bool {
    node.text().is_some_and(|text| !text.trim().is_empty())
}
