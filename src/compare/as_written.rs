//! A spec may write a Java object as its fields or as its text. This puts each into the form that the spec uses, so
//! that records can be paired by their hashes, and a diff shows like with like.

use super::pattern::{Matcher, Pattern};
use crate::record::{Pair, Value};
use foldhash::HashSet;
use std::borrow::Cow;

/// How a spec writes the values at one depth of its keys, or of its values.
#[derive(Default)]
struct Writing<'a> {
    texts: HashSet<&'a [u8]>,
    has_text: bool,
    has_structure: bool,
    inner: Option<Box<Writing<'a>>>,
}

impl<'a> Writing<'a> {
    fn of(patterns: impl Iterator<Item = &'a Pattern>) -> Self {
        let mut writing = Self::default();
        patterns.for_each(|pattern| writing.add(pattern));
        writing
    }

    fn add(&mut self, pattern: &'a Pattern) {
        let entries =
            |entries: &'a [(Pattern, Pattern)]| entries.iter().flat_map(|(key, value)| [key, value]).collect();
        let inner: Vec<_> = match pattern {
            Pattern::List(items) => items.iter().collect(),
            Pattern::Map(fields) => entries(fields),
            Pattern::Matcher(matcher) => match &matcher.rule {
                Matcher::Fields(fields) | Matcher::Unordered(fields, None) => entries(fields),
                Matcher::OneOf(choices) => return choices.iter().for_each(|choice| self.add(choice)),
                // A matcher is tried on both forms.
                _ => return,
            },
            Pattern::Scalar(_) | Pattern::Cell(_) => {
                self.has_text = true;
                self.texts.extend(pattern.literal());
                return;
            }
        };
        self.has_structure = true;
        inner.into_iter().for_each(|pattern| self.inner.get_or_insert_default().add(pattern));
    }

    fn apply(&self, value: &Value) -> Value {
        let inner = |value: &Value| self.inner.as_ref().map_or_else(|| value.clone(), |inner| inner.apply(value));
        match value {
            Value::WithText(both) => {
                let (fields, text) = &**both;
                let is_structure = matches!(fields, Value::List(_) | Value::Map(_));
                if self.texts.contains(text.as_bytes()) || is_structure && self.has_text && !self.has_structure {
                    Value::Text(text.clone())
                } else {
                    Value::WithText(Box::new((self.apply(fields), text.clone())))
                }
            }
            Value::List(items) => Value::List(items.iter().map(inner).collect()),
            Value::Map(entries) => Value::Map(entries.iter().map(|(key, value)| (inner(key), inner(value))).collect()),
            other => other.clone(),
        }
    }
}

pub(crate) fn as_written<'a, 'p>(
    records: &'a [Pair],
    keys: impl Iterator<Item = &'p Pattern>,
    values: impl Iterator<Item = &'p Pattern>,
) -> Cow<'a, [Pair]> {
    let has_text = |side: &Value| side.any(&mut |value| matches!(value, Value::WithText(_)));
    if !records.iter().any(|(key, value)| has_text(key) || has_text(value)) {
        return records.into();
    }
    let (keys, values) = (Writing::of(keys), Writing::of(values));
    records.iter().map(|(key, value)| (keys.apply(key), values.apply(value))).collect()
}
