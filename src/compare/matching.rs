//! Whether a value is what a pattern asks for.

use super::expected::Expected;
use super::pairing::{Comparison, all_pair_up};
use super::pattern::{Matcher, Pattern};
use crate::record::{Pair, Value, decimal};
use crate::yaml::{Guess, Scalar, Style};
use std::cmp::Ordering;

/// How closely a value must match.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rules {
    pub tolerance: Option<f64>,
    /// The job declares no type here, so the spec's `1` matches only a number, and its `"1"` only text.
    pub untyped: bool,
}

impl Rules {
    pub fn within(tolerance: Option<f64>) -> Self {
        Self { tolerance, untyped: false }
    }

    /// For the inside of `value`.
    pub fn inside(self, value: &Value) -> Self {
        Self { untyped: self.untyped || matches!(value, Value::Untyped(_)), ..self }
    }

    /// `relative` is the error allowed, as a share of `expected`, when the case gives no tolerance.
    fn floats_match(self, expected: f64, actual: f64, relative: f64) -> bool {
        let allowed = match self.tolerance {
            Some(0.0) => 0.0,
            // The last term forgives the rounding of the subtraction itself.
            Some(tolerance) => tolerance + expected.abs() * f64::EPSILON * 2.0,
            None if expected == 0.0 => 1e-12,
            None => relative * expected.abs(),
        };
        expected == actual
            || expected.is_nan() && actual.is_nan()
            || expected.is_finite() && (expected - actual).abs() <= allowed
    }

    /// With a tolerance, text is compared as tab-separated fields, any of which may be a number.
    fn texts_match(self, expected: &str, actual: &str) -> bool {
        if expected == actual {
            return true;
        }
        if self.tolerance.is_none() || self.untyped {
            return false;
        }
        expected.matches('\t').count() == actual.matches('\t').count()
            && expected
                .split('\t')
                .zip(actual.split('\t'))
                .all(|(expected, actual)| self.fields_match(expected, actual))
    }

    fn fields_match(self, expected: &str, actual: &str) -> bool {
        if expected == actual {
            return true;
        }
        // Two whole numbers are counts, codes or ids, which no rounding changes.
        let is_whole =
            |text: &str| text.strip_prefix(['-', '+']).unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit());
        if is_whole(expected) && is_whole(actual) {
            return false;
        }
        match (decimal(expected), decimal(actual)) {
            (Some(expected), Some(actual)) => self.floats_match(expected, actual, 0.0),
            _ => false,
        }
    }
}

impl Comparison for Rules {
    fn tolerance(self) -> Option<f64> {
        self.tolerance
    }

    fn keys_match(self, expected: &Pattern, actual: &Value) -> bool {
        expected.matches_key(actual)
    }

    fn records_match(self, (key, value): &Expected, actual: &Pair) -> bool {
        key.matches_key(&actual.0) && value.matches(&actual.1, self)
    }
}

impl Pattern {
    /// Matches with no tolerance, as keys do.
    pub fn matches_key(&self, key: &Value) -> bool {
        self.matches(key, Rules::default())
    }

    pub fn matches(&self, value: &Value, rules: Rules) -> bool {
        if let Value::WithText(both) = value
            && !matches!(self, Self::List(_) | Self::Map(_))
            && self.matches(&Value::Text(both.1.clone()), rules)
        {
            return true;
        }
        let rules = rules.inside(value);
        match (self, value.bare()) {
            (Self::Scalar(scalar), value) => scalar_matches(scalar, value, rules),
            (Self::Cell(cell), value) => cell_matches(cell, value, rules),
            (Self::Matcher(matcher), value) => matcher.rule.matches(value, rules),
            (Self::List(patterns), Value::List(items)) => {
                patterns.len() == items.len()
                    && patterns.iter().zip(items).all(|(pattern, item)| pattern.matches(item, rules))
            }
            (Self::List(_), Value::Bytes(bytes)) => {
                self.matches(&Value::List(bytes.iter().map(|&byte| Value::Int(byte.into())).collect()), rules)
            }
            (Self::Map(patterns), Value::Map(entries)) => {
                patterns.len() == entries.len() && all_pair_up(patterns, entries, rules)
            }
            _ => false,
        }
    }
}

fn scalar_matches(scalar: &Scalar, value: &Value, rules: Rules) -> bool {
    let reads_as = |guess| !rules.untyped || scalar.guess == guess;
    let is_close_to = |actual: f64, relative| {
        (!rules.untyped || scalar.style == Style::Plain)
            && scalar.float().is_some_and(|expected| rules.floats_match(expected, actual, relative))
    };
    match value {
        Value::Text(text) => (reads_as(Guess::Text) || scalar.text.is_empty()) && rules.texts_match(&scalar.text, text),
        Value::Int(_) | Value::Big(_) => reads_as(Guess::Number) && scalar.integer().as_ref() == Some(value),
        Value::F64(number) => is_close_to(*number, 1e-9),
        Value::F32(number) => is_close_to((*number).into(), 1e-6) || scalar.text.parse() == Ok(*number),
        Value::Bool(value) => reads_as(Guess::Bool) && scalar.boolean() == Some(*value),
        Value::Null => scalar.is_null(),
        Value::Bytes(bytes) => scalar.text.as_bytes() == &**bytes,
        _ => false,
    }
}

fn cell_matches(cell: &[u8], value: &Value, rules: Rules) -> bool {
    let Ok(text) = str::from_utf8(cell) else { return matches!(value, Value::Bytes(bytes) if **bytes == *cell) };
    match value {
        Value::Text(actual) => rules.texts_match(text, actual),
        Value::Int(number) if text.parse() == Ok(*number) => true,
        Value::Null => ["", "null", "~"].contains(&text),
        Value::List(_) | Value::Map(_) => {
            let as_json = Rules { untyped: true, ..rules };
            text == value.plain()
                || serde_json::from_str(text).is_ok_and(|expected| Pattern::of(&expected).matches(value, as_json))
        }
        _ => scalar_matches(
            &Scalar { text: text.into(), style: Style::Plain, guess: Guess::Text },
            value,
            Rules::within(rules.tolerance),
        ),
    }
}

impl Matcher {
    fn matches(&self, value: &Value, rules: Rules) -> bool {
        match (self, value) {
            (Self::Any, _) => true,
            (Self::Matches(regex), Value::Text(text)) => regex.is_match(text),
            (Self::Between(low, high), value) => {
                order_against(value, low).is_some_and(Ordering::is_ge)
                    && order_against(value, high).is_some_and(Ordering::is_le)
            }
            (Self::OneOf(choices), value) => choices.iter().any(|choice| choice.matches(value, rules)),
            (Self::Fields(fields), Value::Map(entries)) => all_pair_up(fields, entries, rules),
            (Self::Unordered(patterns, None), Value::List(items)) => {
                match_in_any_order(patterns, items.iter().cloned(), rules)
            }
            (Self::Unordered(patterns, Some(separator)), Value::Text(text)) => {
                if text.is_empty() {
                    return patterns.is_empty();
                }
                let items = text.split(separator.as_str()).map(|item| Value::Text(item.into()));
                match_in_any_order(patterns, items, Rules::within(rules.tolerance))
            }
            _ => false,
        }
    }
}

/// Each item is paired as the value of a record with a null key, since the tolerance applies only to values.
fn match_in_any_order(patterns: &[Expected], items: impl Iterator<Item = Value>, rules: Rules) -> bool {
    let items: Vec<_> = items.map(|item| (Value::Null, item)).collect();
    patterns.len() == items.len() && all_pair_up(patterns, &items, rules)
}

/// Whole numbers are compared as such, since a float cannot tell large ones apart.
fn order_against(value: &Value, bound: &Scalar) -> Option<Ordering> {
    if let (Ok(number), Ok(bound)) = (value.plain().parse::<i128>(), bound.text.parse::<i128>()) {
        return Some(number.cmp(&bound));
    }
    match value {
        Value::F32(number) => number.partial_cmp(&(bound.float()? as f32)),
        _ => value.number()?.partial_cmp(&bound.float()?),
    }
}
