//! A key or value without its Rust type, for comparing and showing.

use anyhow::Result;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};
use std::borrow::Cow;
use std::fmt::{self, Write};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    Int(i64),
    /// The digits of an integer too large for `Int`.
    Big(Box<str>),
    F32(f32),
    F64(f64),
    Text(Box<str>),
    /// Raw bytes, or a streaming job's text that is not UTF-8.
    Bytes(Box<[u8]>),
    List(Box<[Value]>),
    Map(Box<[(Value, Value)]>),
    /// JSON or Python data. It has no Rust type, so YAML's own rules say whether a spec's scalar for it is text or a number.
    Untyped(Box<Value>),
    /// A Java object, and what its `toString` gives. A spec may write either.
    WithText(Box<(Value, Box<str>)>),
}

impl Value {
    pub fn from_text(bytes: &[u8]) -> Self {
        str::from_utf8(bytes).map_or_else(|_| Self::Bytes(bytes.into()), |text| Self::Text(text.into()))
    }

    /// An integer of any size from its decimal digits.
    pub fn integer(digits: &str) -> Self {
        digits.parse().map_or_else(|_| Self::Big(digits.into()), Self::Int)
    }

    /// Sorts the entries: a `HashMap` comes in a new order on every run, and reports and output files must not.
    pub fn map(mut entries: Box<[(Self, Self)]>) -> Self {
        entries.sort_by(|(left, _), (right, _)| match (left, right) {
            (Self::Int(left), Self::Int(right)) => left.cmp(right),
            (Self::Int(_), _) => std::cmp::Ordering::Less,
            (_, Self::Int(_)) => std::cmp::Ordering::Greater,
            _ => left.plain().cmp(&right.plain()),
        });
        Self::Map(entries)
    }

    /// Without the mark of [`Value::Untyped`], or the text of [`Value::WithText`].
    pub fn bare(&self) -> &Self {
        match self {
            Self::Untyped(value) => value.bare(),
            Self::WithText(both) => both.0.bare(),
            value => value,
        }
    }

    /// As in an output file: scalars plain, nothing for null, anything else as compact JSON.
    pub fn plain(&self) -> Cow<'_, str> {
        match self.bare() {
            Self::Null => "".into(),
            Self::Text(text) => Cow::Borrowed(text),
            Self::Bytes(bytes) => String::from_utf8_lossy(bytes),
            value => value.to_string().into(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self.bare() {
            Self::Int(number) => Some(*number as f64),
            Self::F32(number) => Some((*number).into()),
            Self::F64(number) => Some(*number),
            Self::Big(text) | Self::Text(text) => decimal(text),
            _ => None,
        }
    }

    /// Whether `test` holds for this value or any inside it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        if test(self) {
            return true;
        }
        match self {
            Self::List(items) => items.iter().any(|item| item.any(test)),
            Self::Map(entries) => entries.iter().any(|(key, value)| key.any(test) || value.any(test)),
            Self::Untyped(value) => value.any(test),
            Self::WithText(both) => both.0.any(test),
            _ => false,
        }
    }

    /// One for this value, and one for each inside it.
    pub fn count_with_inner(&self) -> usize {
        let mut count = 0;
        self.any(&mut |_| {
            count += 1;
            false
        });
        count
    }

    pub fn has_float(&self) -> bool {
        self.any(&mut |value| matches!(value, Self::F32(_) | Self::F64(_)))
    }
}

fn write_string(out: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    out.write_str(&serde_json::to_string(text).map_err(|_| fmt::Error)?)
}

/// Compact JSON, with Java's and Python's words for the floats that JSON lacks.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Int(number) => write!(out, "{number}"),
            Self::Big(digits) => out.write_str(digits),
            Self::F32(number) if number.is_infinite() => Self::F64((*number).into()).fmt(out),
            Self::F32(number) => write!(out, "{number:?}"),
            Self::F64(f64::INFINITY) => out.write_str("Infinity"),
            Self::F64(f64::NEG_INFINITY) => out.write_str("-Infinity"),
            Self::F64(number) => write!(out, "{number:?}"),
            Self::Text(text) => write_string(out, text),
            Self::Bytes(bytes) => Self::List(bytes.iter().map(|&byte| Self::Int(byte.into())).collect()).fmt(out),
            Self::Untyped(value) => value.fmt(out),
            Self::WithText(both) => both.0.fmt(out),
            Self::List(items) => {
                out.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(out, "{}{item}", if index > 0 { "," } else { "" })?;
                }
                out.write_char(']')
            }
            Self::Map(entries) => {
                out.write_char('{')?;
                for (index, (key, value)) in entries.iter().enumerate() {
                    out.write_str(if index > 0 { "," } else { "" })?;
                    write_string(out, &key.plain())?;
                    write!(out, ":{value}")?;
                }
                out.write_char('}')
            }
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.bare() {
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Int(number) => serializer.serialize_i64(*number),
            Self::F32(number) => serializer.serialize_f32(*number),
            Self::F64(number) => serializer.serialize_f64(*number),
            Self::Big(text) | Self::Text(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => serializer.serialize_bytes(bytes),
            Self::List(items) => serializer.collect_seq(items),
            Self::Map(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
            Self::Null | Self::Untyped(_) | Self::WithText(_) => serializer.serialize_unit(),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! scalars {
    ($($method:ident($value:ident: $type:ty) => $make:expr;)*) => {$(
        fn $method<E>(self, $value: $type) -> Result<Value, E> {
            Ok($make)
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a key or value")
    }

    scalars! {
        visit_bool(value: bool) => Value::Bool(value);
        visit_i64(number: i64) => Value::Int(number);
        visit_u64(number: u64) => i64::try_from(number).map_or_else(|_| Value::integer(&number.to_string()), Value::Int);
        visit_i128(number: i128) => Value::integer(&number.to_string());
        visit_u128(number: u128) => Value::integer(&number.to_string());
        visit_f32(number: f32) => Value::F32(number);
        visit_f64(number: f64) => Value::F64(number);
        visit_str(text: &str) => Value::Text(text.into());
        visit_bytes(bytes: &[u8]) => Value::Bytes(bytes.into());
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Value, D::Error> {
        Value::deserialize(inner)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Value::map)
    }
}

/// A record's key and value.
pub(crate) type Pair = (Value, Value);

/// Numeric text: digits, not words such as `nan` or `infinity`.
pub(crate) fn decimal(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
