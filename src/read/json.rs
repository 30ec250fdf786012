//! Protobuf's JSON form to its wire format. Unknown fields are skipped.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value};

use super::schema::{Field, Kind, Schema};
use super::wire::{put_bytes, put_double, put_float, put_varint};
use crate::base::error::{Error, Result, quoted};

/// Whether some object has this key, told without parsing. `quoted_key` comes with its quotes.
pub fn has_key(json: &[u8], quoted_key: &str) -> bool {
    let is_key = |at: usize| json[at + quoted_key.len()..].trim_ascii_start().starts_with(b":");
    memchr::memmem::find_iter(json, quoted_key).any(is_key)
}

pub fn transcode(json: &Map<String, Value>, schema: &Schema, message: usize) -> Result<Vec<u8>> {
    let mut wire = Vec::new();
    for (name, value) in json {
        if let Some(field) = schema.messages[message].iter().find(|field| field.is_spelt(name)) {
            put_field(&mut wire, schema, field, value)?;
        }
    }
    Ok(wire)
}

fn put_field(wire: &mut Vec<u8>, schema: &Schema, field: &Field, value: &Value) -> Result<()> {
    match (value, field.kind) {
        (Value::Null, _) => {}
        (Value::Array(items), _) if !is_byte_array(field, items) => {
            for item in items {
                put_field(wire, schema, field, item)?;
            }
        }
        (Value::Object(members), Kind::Message(inner)) => match schema.messages[inner] {
            [key, value] if key.name == "key" => put_map(wire, schema, field, [key, value], members)?,
            _ => put_bytes(wire, field.number, &transcode(members, schema, inner)?),
        },
        _ => put_scalar(wire, schema, field, value).ok_or_else(|| misfit(field, value))?,
    }
    Ok(())
}

fn put_map(
    wire: &mut Vec<u8>,
    schema: &Schema,
    field: &Field,
    [key_field, value_field]: [&Field; 2],
    members: &Map<String, Value>,
) -> Result<()> {
    for (key, value) in members {
        let mut entry = Vec::new();
        put_bytes(&mut entry, key_field.number, key.as_bytes());
        put_field(&mut entry, schema, value_field, value)?;
        put_bytes(wire, field.number, &entry);
    }
    Ok(())
}

/// JavaScript writers may give bytes as an array of numbers.
fn is_byte_array(field: &Field, items: &[Value]) -> bool {
    field.kind == Kind::Bytes && items.first().is_some_and(Value::is_number)
}

/// `None` if the value is not of the field's type.
fn put_scalar(wire: &mut Vec<u8>, schema: &Schema, field: &Field, value: &Value) -> Option<()> {
    let number = field.number;
    match (field.kind, value) {
        (Kind::String, Value::String(text)) => put_bytes(wire, number, text.as_bytes()),
        (Kind::Bytes, Value::String(text)) => put_bytes(wire, number, &STANDARD.decode(text).ok()?),
        (Kind::Bytes, Value::Array(items)) => {
            let bytes: Option<Vec<u8>> = items.iter().map(|item| item.as_u64()?.try_into().ok()).collect();
            put_bytes(wire, number, &bytes?);
        }
        (Kind::Bool, &Value::Bool(flag)) => put_varint(wire, number, flag.into()),
        (Kind::Enum, Value::String(name)) => put_varint(wire, number, (schema.enum_number)(name)?),
        (Kind::Integer | Kind::Enum, _) => put_varint(wire, number, integer(value)?),
        (Kind::Float, _) => put_float(wire, number, float(value)? as f32),
        (Kind::Double, _) => put_double(wire, number, float(value)?),
        _ => return None,
    }
    Some(())
}

/// A 64-bit integer is written as a string.
fn integer(value: &Value) -> Option<u64> {
    match value {
        Value::String(digits) => digits.parse::<i128>().ok().map(|wide| wide as u64),
        _ => value.as_i64().map(|signed| signed as u64).or(value.as_u64()),
    }
}

/// So are NaN and the infinities.
fn float(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

fn misfit(field: &Field, value: &Value) -> Error {
    Error::new(format!("the field `{}` cannot be {}; export the model again", field.name, quoted(&value.to_string())))
}
