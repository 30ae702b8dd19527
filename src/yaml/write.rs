//! Values and nodes as YAML on one line, which reads back the same wherever it is put.

use super::node::{Guess, Kind, Node, Scalar, Style};
use crate::record::Value;
use std::fmt::Write;

/// YAML allows a key before `:` to be only so long.
const LONGEST_KEY: usize = 1000;

/// Whether a character shows as itself.
pub(crate) fn is_visible(c: char) -> bool {
    // Accents that combine are among them, since `é` in one character and in two look the same.
    let takes_no_room = matches!(c,
        '\u{ad}' | '\u{300}'..='\u{36f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{fff9}'..='\u{ffff}' | '\u{e0000}'..);
    c == ' ' || !c.is_whitespace() && !c.is_control() && !takes_no_room
}

pub(crate) fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' => write!(out, "\\{c}"),
            '\n' | '\t' | '\r' => write!(out, "{}", c.escape_default()),
            _ if is_visible(c) => write!(out, "{c}"),
            '\0'..='\u{ffff}' => write!(out, "\\u{:04X}", c as u32),
            _ => write!(out, "\\U{:08X}", c as u32),
        };
    }
    out.push('"');
    // `"C:\temp"` is refused as a likely path.
    if out.get(2..4) == Some(":\\") { out.replacen(':', "\\x3A", 1) } else { out }
}

/// In quotes unless it is surely safe without. With `untyped`, also if YAML would take it for anything but text.
pub(crate) fn text(text: &str, untyped: bool) -> String {
    let is_safe = |c: char| c.is_alphanumeric() && is_visible(c) || " _./+-=()@'".contains(c);
    let starts_well = text.starts_with(char::is_alphanumeric)
        || text.strip_prefix(['-', '+', '_', '/']).is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let is_null = text.eq_ignore_ascii_case("null");
    let looks_typed = || {
        let node = Node::setting(text);
        node.scalar().is_some_and(|scalar| scalar.boolean().is_some() || scalar.float().is_some())
            || text.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit())
    };
    if starts_well && text.chars().all(is_safe) && !text.ends_with(' ') && !is_null && !(untyped && looks_typed()) {
        text.into()
    } else {
        quoted(text)
    }
}

pub(crate) fn value(value: &Value) -> String {
    value_in(value, false)
}

pub(crate) fn value_in(value: &Value, untyped: bool) -> String {
    match value {
        Value::Untyped(inner) => value_in(inner, true),
        Value::WithText(both) => value_in(&both.0, untyped),
        Value::Text(content) => text(content, untyped),
        Value::List(items) => list(items.iter().map(|item| value_in(item, untyped))),
        Value::Map(entries) => map(entries.iter().map(|(key, value)| {
            let key = match key.bare() {
                Value::Text(name) if name.starts_with('$') => quoted(&format!("${name}")),
                key => value_in(key, false),
            };
            (key, value_in(value, untyped))
        })),
        other => other.to_string(),
    }
}

pub(crate) fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

pub(crate) fn map(entries: impl Iterator<Item = (String, String)>) -> String {
    let entry =
        |(key, value): (String, String)| format!("{}{key}: {value}", if key.len() > LONGEST_KEY { "? " } else { "" });
    format!("{{{}}}", entries.map(entry).collect::<Vec<_>>().join(", "))
}

/// Whether a key, as written, can stand before a colon in a mapping of records.
pub(crate) fn is_simple_key(key: &str) -> bool {
    key.len() <= LONGEST_KEY && !key.starts_with(['[', '{'])
}

/// A record as a list's item, without its dash.
pub(crate) fn record(key: &str, value: &str) -> String {
    if is_simple_key(key) { format!("{key}: {value}") } else { format!("[{key}, {value}]") }
}

pub(crate) fn scalar(scalar: &Scalar) -> String {
    match scalar.guess {
        Guess::Null if scalar.text.is_empty() => "null".into(),
        Guess::Text => text(&scalar.text, scalar.style != Style::Plain),
        _ => scalar.text.to_string(),
    }
}

/// A node as it was typed, but in brackets and braces.
pub(crate) fn flow(node: &Node) -> String {
    // A matcher's name needs no quotes.
    let key = |key: &Node| {
        key.text()
            .filter(|name| {
                name.strip_prefix('$').is_some_and(|rest| rest.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
            })
            .map_or_else(|| flow(key), Into::into)
    };
    match &node.kind {
        Kind::Scalar(typed) => scalar(typed),
        Kind::List(items, _) => list(items.iter().map(flow)),
        Kind::Map(entries, _) => map(entries.iter().map(|(name, value)| (key(name), flow(value)))),
    }
}

/// A line of input for people to read: in quotes only if it holds something that would not show.
pub(crate) fn line(text: &str) -> String {
    if text.chars().all(is_visible) && text.trim() == text && !text.is_empty() { text.into() } else { quoted(text) }
}
