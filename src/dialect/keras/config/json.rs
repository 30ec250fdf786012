//! JSON as Python and Keras write it.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::tensor::{DType, Shape};

pub fn parse(text: &[u8]) -> Result<Value> {
    let parsed = serde_json::from_slice(text).or_else(|_| serde_json::from_slice(&with_finite_numbers(text)));
    let mut json = parsed.map_err(refusal)?;
    unwrap_tuples(&mut json);
    Ok(json)
}

fn refusal(error: serde_json::Error) -> Error {
    // Only its message tells this kind from a syntax error.
    Error::new(match error.to_string().starts_with("recursion limit") {
        true => format!(
            "at line {}, column {} the JSON nests more than {} deep, which is the limit; nest fewer models",
            error.line(),
            error.column(),
            limits::JSON_DEPTH
        ),
        false => format!("the JSON is damaged or cut short ({error}); save the model again"),
    })
}

/// Python writes NaN and the infinities as bare words, which JSON forbids. No count depends on their value.
fn with_finite_numbers(text: &[u8]) -> Vec<u8> {
    static STRING_OR_WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)("(?:[^"\\]|\\.)*")|NaN|Infinity"#).expect("the pattern is valid"));
    let replace = |found: &Captures| found.get(1).map_or(&b"1e38"[..], |string| string.as_bytes()).to_vec();
    STRING_OR_WORD.replace_all(text, replace).into_owned()
}

/// Each version has its own wrapping for tuples, shapes and arrays. All become plain lists.
fn unwrap_tuples(json: &mut Value) {
    if matches!(json["class_name"].as_str(), Some("__tuple__" | "TensorShape" | "__numpy__" | "__tensor__")) {
        let place = ["/items", "/config/value", "/config"].into_iter().find(|place| json.pointer(place).is_some());
        *json = place.and_then(|place| json.pointer_mut(place)).map(Value::take).unwrap_or_default();
    }
    match json {
        Value::Array(items) => items.iter_mut().for_each(unwrap_tuples),
        Value::Object(members) => members.values_mut().for_each(unwrap_tuples),
        _ => {}
    }
}

/// A list's items, or a value that stands alone.
pub fn items(json: &Value) -> &[Value] {
    match json {
        Value::Array(items) => items,
        Value::Null => &[],
        alone => std::slice::from_ref(alone),
    }
}

/// A list of sizes, with `null` for the open ones.
pub fn shape(json: &Value) -> Option<Shape> {
    let size = |size: &Value| if size.is_null() { Some(-1) } else { size.as_i64() };
    let sizes: Option<Vec<i64>> = json.as_array()?.iter().map(size).collect();
    sizes.map(Shape::declared)
}

/// The type that a layer computes in, from a type's name or a policy such as `mixed_float16` or `int8_from_float32`.
pub fn compute_dtype(json: &Value) -> Option<DType> {
    let policy = &json["config"];
    let name = json.as_str().or(policy["name"].as_str()).or(policy["source_name"].as_str())?;
    DType::from_name(name).or_else(|| DType::from_name(name.rsplit('_').next()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn words_for_numbers_are_read_and_strings_kept() {
        let parsed = super::parse(br#"{"NaN \" Infinity": [NaN, -Infinity]}"#).unwrap();
        assert_eq!(parsed, json!({"NaN \" Infinity": [1e38, -1e38]}));
    }
}
