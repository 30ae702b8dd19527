//! Keys and values as they cross to a worker and back. Values.java has the same tags.

use super::protocol::{Message, Reader};
use crate::record::{Shape, Value};
use crate::yaml::{Kind, Node};
use anyhow::{Result, bail};

const NULL: u64 = 0;
const BOOLEAN: u64 = 1;
const INTEGER: u64 = 2;
const FLOAT: u64 = 3;
const DOUBLE: u64 = 4;
const TEXT: u64 = 5;
const LIST: u64 = 6;
const MAP: u64 = 7;
const WITH_TEXT: u64 = 8;

pub(super) fn read_value(reader: &mut Reader) -> Result<Value> {
    Ok(match reader.number()? {
        NULL => Value::Null,
        BOOLEAN => Value::Bool(reader.flag()?),
        INTEGER => Value::Int(reader.number()? as i64),
        FLOAT => Value::F32(f32::from_bits(reader.number()? as u32)),
        DOUBLE => Value::F64(f64::from_bits(reader.number()?)),
        TEXT => Value::from_text(reader.chunk()?),
        LIST => Value::List(reader.list(read_value)?.into()),
        MAP => Value::map(reader.list(|reader| Ok((read_value(reader)?, read_value(reader)?)))?.into()),
        WITH_TEXT => Value::WithText(Box::new((read_value(reader)?, reader.text()?.into()))),
        other => bail!("the JVM sent a value of the unknown kind {other}"),
    })
}

/// What was typed in a spec. Its scalars stay text, for the job's types to decide on.
pub(super) fn as_typed(node: &Node) -> Value {
    match &node.kind {
        Kind::Scalar(scalar) if scalar.is_null() => Value::Null,
        Kind::Scalar(scalar) => Value::Text(scalar.text.clone()),
        Kind::List(items, _) => Value::List(items.iter().map(as_typed).collect()),
        Kind::Map(entries, _) => {
            Value::Map(entries.iter().map(|(key, value)| (as_typed(key), as_typed(value))).collect())
        }
    }
}

/// Writes a value whose scalars are all text or null.
pub(super) fn write_typed(value: &Value, message: &mut Message) {
    match value {
        Value::Null => _ = message.number(NULL),
        Value::List(items) => {
            message.number(LIST).count(items.len());
            items.iter().for_each(|item| write_typed(item, message));
        }
        Value::Map(entries) => {
            message.number(MAP).count(entries.len());
            entries.iter().flat_map(|(key, value)| [key, value]).for_each(|side| write_typed(side, message));
        }
        Value::Bytes(bytes) => _ = message.number(TEXT).chunk(bytes),
        scalar => _ = message.number(TEXT).chunk(scalar.plain().as_bytes()),
    }
}

/// The shape that one of Shapes.java's examples stands for.
pub(super) fn shape_of(example: &Value) -> Shape {
    match example.bare() {
        Value::Null => Shape::Nothing,
        Value::Bool(_) => Shape::Boolean,
        Value::Int(_) => Shape::Integer,
        Value::F32(_) | Value::F64(_) => Shape::Float,
        Value::Text(_) => Shape::Text,
        Value::List(_) => Shape::List(Box::default()),
        Value::Map(fields) if !fields.is_empty() => {
            // A shape's names are static, and only `jobs` and `new` ask for these.
            let names: Vec<&str> = fields.iter().map(|(name, _)| &*name.plain().into_owned().leak()).collect();
            Shape::Fields(names.leak(), fields.iter().map(|(_, value)| shape_of(value)).collect())
        }
        _ => Shape::Unknown,
    }
}
