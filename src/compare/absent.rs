//! Finds the records that an entry of `expect_absent` names, or was likely meant to name.
//!
//! An entry that is no key is never found, so a slip in one would pass for ever.

use super::fingerprint::Fingerprint;
use super::mismatch::AbsentSlip;
use super::pattern::{Matcher, Pattern};
use crate::record::{Pair, Value};
use crate::yaml::{Scalar, Style};
use foldhash::HashMap;
use regex::Regex;

/// What people put between two keys.
const BETWEEN_KEYS: [char; 5] = [' ', '\t', '\n', ',', ';'];
/// What they put between a key and its value.
const BEFORE_VALUE: [char; 7] = [' ', '\t', ',', ';', ':', '=', '|'];
/// The dash of a list's item, and what a word processor makes of it.
const BULLETS: [char; 4] = ['-', '–', '—', '•'];
/// What marks a text as a regular expression, besides a `^` at its start.
const REGEX_SIGNS: [&str; 6] = [".*", ".+", "]*", "]+", r"\d", r"\w"];
/// An entry is cut into a key and a value in at most this many places.
const MOST_CUTS: usize = 20;

pub(super) struct RecordsByKey<'a> {
    all: Vec<&'a Pair>,
    fingerprint: Fingerprint,
    by_fingerprint: HashMap<u64, Vec<&'a Pair>>,
    /// Those of [`BETWEEN_KEYS`] that no key holds.
    never_in_a_key: Vec<char>,
    has_only_list_keys: bool,
}

impl<'a> RecordsByKey<'a> {
    pub fn new(records: &'a [Pair]) -> Self {
        let fingerprint = Fingerprint::for_keys_of(records);
        let mut by_fingerprint = HashMap::<u64, Vec<_>>::default();
        let mut never_in_a_key = Vec::from(BETWEEN_KEYS);
        for record @ (key, _) in records {
            by_fingerprint.entry(fingerprint.of_value(key)).or_default().push(record);
            if let Value::Text(text) = key.bare() {
                never_in_a_key.retain(|&separator| !text.contains(separator));
            }
        }
        let has_only_list_keys = records.iter().all(|(key, _)| matches!(key.bare(), Value::List(_)));
        Self { all: records.iter().collect(), fingerprint, by_fingerprint, never_in_a_key, has_only_list_keys }
    }

    pub fn with_key(&self, key: &Pattern) -> Vec<&'a Pair> {
        self.candidates(key).filter(|(actual, _)| key.matches_key(actual)).collect()
    }

    /// Whether every key has fields, and none has those that the entry names.
    fn has_other_fields_than(&self, entry: &Pattern) -> bool {
        let (named, is_whole) = match entry {
            Pattern::Map(fields) => (&fields[..], true),
            Pattern::Matcher(matcher) if let Matcher::Fields(fields) = &matcher.rule => (&fields[..], false),
            _ => return false,
        };
        self.all.iter().all(|(key, _)| {
            let Value::Map(fields) = key.bare() else { return false };
            let has_each = named.iter().all(|(name, _)| fields.iter().any(|(field, _)| name.matches_key(field)));
            !has_each || is_whole && named.len() != fields.len()
        }) && self.have_the_same_fields()
    }

    /// If not, the keys are free mappings, and an entry may well be another such.
    fn have_the_same_fields(&self) -> bool {
        let names = |key: &'a Value| match key.bare() {
            Value::Map(fields) if !matches!(key, Value::Untyped(_)) => {
                Some(fields.iter().map(|(name, _)| name).collect::<Vec<_>>())
            }
            _ => None,
        };
        let first = self.all.first().and_then(|(key, _)| names(key));
        first.is_some() && self.all.iter().all(|(key, _)| names(key) == first)
    }

    /// For an entry that is none of the keys: the slip in it, and the records that it would name without that slip.
    ///
    /// `stands_as_item`: see [`super::OutputExpectations::absent_stands_as_item`].
    pub fn likely_meant_by(&self, entry: &Pattern, stands_as_item: bool) -> Option<(AbsentSlip, Vec<&'a Pair>)> {
        let if_any = |slip, meant: Vec<&'a Pair>| if meant.is_empty() { None } else { Some((slip, meant)) };
        if let Some(found) = if_any(AbsentSlip::NotOneKey, self.loosely_named_by(entry)) {
            return Some(found);
        }
        if self.has_other_fields_than(entry) {
            return Some((AbsentSlip::OtherFields, self.all.clone()));
        }
        let Pattern::Scalar(scalar) = entry else { return None };
        if stands_as_item && let Some(found) = if_any(AbsentSlip::NoSpaceAfterDash, self.as_list_item(scalar)) {
            return Some(found);
        }
        if_any(AbsentSlip::UnreadEscape, self.with_escapes_read(scalar))
            .or_else(|| if_any(AbsentSlip::Wildcard, self.as_wildcard(scalar)))
    }

    fn candidates(&self, key: &Pattern) -> impl Iterator<Item = &'a Pair> {
        let candidates: &[_] = match self.fingerprint.of_pattern(key) {
            Some(hash) => self.by_fingerprint.get(&hash).map_or(&[], Vec::as_slice),
            None => &self.all,
        };
        candidates.iter().copied()
    }

    fn where_key(&self, test: impl Fn(&Value) -> bool) -> Vec<&'a Pair> {
        self.all.iter().copied().filter(|(key, _)| test(key.bare())).collect()
    }

    fn some_key_holds(&self, character: char) -> bool {
        self.all.iter().any(|(key, _)| matches!(key.bare(), Value::Text(text) if text.contains(character)))
    }

    /// Takes the text `1` and the number 1 for the same.
    fn with_key_of_any_kind(&self, key: &Pattern) -> Vec<&'a Pair> {
        self.candidates(key).filter(|(actual, _)| key.matches_key(actual.bare())).collect()
    }

    fn with_text_key(&self, key: &str) -> Vec<&'a Pair> {
        self.with_key_of_any_kind(&Pattern::of(&Value::Text(key.into())))
    }

    /// The records that `entry` names if it is read as a whole record, as several keys, or as a part of a key.
    fn loosely_named_by(&self, entry: &Pattern) -> Vec<&'a Pair> {
        let mut meant = self.with_key_of_any_kind(entry);
        match entry {
            Pattern::Scalar(_) if self.has_only_list_keys => {
                let has_part =
                    |key: &Value| matches!(key, Value::List(parts) if parts.iter().any(|part| entry.matches_key(part)));
                meant.extend(self.where_key(has_part));
            }
            Pattern::Scalar(scalar) => {
                meant.extend(self.as_record(&scalar.text));
                if meant.is_empty() {
                    meant = self.as_several_keys(scalar);
                }
            }
            Pattern::List(items) => {
                if let Some(key) = items.first() {
                    meant.extend(self.with_key_of_any_kind(key));
                }
            }
            Pattern::Map(entries) => {
                for (name, value) in entries {
                    // A record is written as `{cat: 1}` or as `{key: cat, value: 1}`.
                    let key = if name.literal() == Some(b"key") { value } else { name };
                    meant.extend(self.with_key_of_any_kind(key));
                }
            }
            Pattern::Matcher(matcher) if let Matcher::Matches(regex) = &matcher.rule => {
                let is_number = |key: &Value| matches!(key, Value::Int(_) | Value::Big(_) | Value::F64(_));
                meant.extend(self.where_key(|key| is_number(key) && regex.is_match(&key.plain())));
            }
            Pattern::Matcher(_) | Pattern::Cell(_) => {}
        }
        meant
    }

    /// Reads `text` as a key, a separator, and the first fields of a value.
    fn as_record(&self, text: &str) -> Vec<&'a Pair> {
        let mut meant = Vec::new();
        for (at, separator) in text.match_indices(BEFORE_VALUE).take(MOST_CUTS) {
            let typed_value = text[at + separator.len()..].trim();
            let begins_as_typed = |value: &Value| match value.plain().trim_start().strip_prefix(typed_value) {
                Some(rest) => rest.is_empty() || rest.starts_with(BEFORE_VALUE),
                None => false,
            };
            meant.extend(self.with_text_key(&text[..at]).into_iter().filter(|(_, value)| begins_as_typed(value)));
        }
        meant
    }

    /// Text in quotes is one key beyond doubt, unless it has a tab or a line break.
    fn as_several_keys(&self, scalar: &Scalar) -> Vec<&'a Pair> {
        let is_separator =
            |c: char| self.never_in_a_key.contains(&c) && (scalar.style == Style::Plain || c.is_control());
        scalar.text.split(is_separator).filter(|key| !key.is_empty()).flat_map(|key| self.with_text_key(key)).collect()
    }

    /// Reads `-cat` as `- cat`.
    fn as_list_item(&self, scalar: &Scalar) -> Vec<&'a Pair> {
        if scalar.style != Style::Plain || !scalar.text.starts_with(BULLETS) {
            return Vec::new();
        }
        let item = scalar.text.trim_start_matches(BULLETS).trim_start().trim_matches(['"', '\'']);
        let item = Pattern::Scalar(Scalar { text: item.into(), ..*scalar });
        self.likely_meant_by(&item, false).map(|(_, meant)| meant).unwrap_or_default()
    }

    /// Reads `\t` and `\n` as YAML does only in double quotes. Among keys such as `C:\temp`, a backslash is meant.
    fn with_escapes_read(&self, scalar: &Scalar) -> Vec<&'a Pair> {
        let text = scalar.text.replace(r"\t", "\t").replace(r"\n", "\n");
        if text == *scalar.text || self.some_key_holds('\\') {
            return Vec::new();
        }
        self.loosely_named_by(&Pattern::of(&Value::Text(text.into())))
    }

    /// Reads the entry as a glob or a regular expression.
    fn as_wildcard(&self, scalar: &Scalar) -> Vec<&'a Pair> {
        let text = &*scalar.text;
        // A star that is a field of its own, as in `cat *`, is the usual key for a total.
        let is_total = text.split(BETWEEN_KEYS).any(|field| field == "*");
        // Quotes say that the characters are meant, except where YAML demands them: before a leading star.
        let is_quoted = scalar.style != Style::Plain;
        if is_total || is_quoted && !text.starts_with('*') {
            return Vec::new();
        }
        let regexes = wildcard_readings(text);
        if regexes.is_empty() || text.contains('*') && self.some_key_holds('*') {
            return Vec::new();
        }
        // `'*bold*'` beside the key `bold` checks that the job strips the stars.
        let is_stripped = |key: &str| is_quoted && key == text.trim_matches('*');
        self.where_key(|key| {
            let key = key.plain();
            !is_stripped(&key) && regexes.iter().any(|regex| regex.is_match(&key))
        })
    }
}

/// What `text` means as a glob and as a regular expression, if it looks like either.
fn wildcard_readings(text: &str) -> Vec<Regex> {
    let mut sources = Vec::new();
    if text.contains('*') {
        let literals: Vec<_> = text.split('*').map(regex::escape).collect();
        sources.push(format!("^{}$", literals.join(".*")));
    }
    if text.len() > 1 && text.starts_with('^') {
        sources.push(text.to_owned());
    } else if REGEX_SIGNS.iter().any(|sign| text.contains(sign)) {
        sources.push(format!("^(?:{text})$"));
    }
    sources.iter().filter_map(|source| Regex::new(source).ok()).collect()
}
