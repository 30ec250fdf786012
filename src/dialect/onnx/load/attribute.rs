//! The value of a node's attribute.

use super::external::External;
use super::message::Attribute;
use super::tensor::{self, Stored};
use super::types;
use crate::base::error::Result;
use crate::dialect::onnx::proto;
use crate::dialect::onnx::proto::attribute::Kind;
use crate::dialect::onnx::proto::schema::attribute;
use crate::graph::{Attr, Constant};
use crate::read::wire::{self, Value};
use crate::tensor::{DType, Fact, Scalar, Shape};

/// The attributes whose integer is an element type.
const TYPES: [&str; 6] = ["to", "dtype", "stash_type", "output_dtype", "output_datatype", "output_type"];

impl Attribute<'_> {
    pub fn value(self, external: &External) -> Result<Attr> {
        if let Some(stored) = self.tensor(external)? {
            return Ok(constant(stored.fact));
        }
        Ok(match plain(wire::decode(self.message)?) {
            Attr::Int(number) if TYPES.contains(&self.name) => Attr::Type(types::dtype(number)),
            Attr::Text(name) if self.name == "to" => Attr::Type(types::named(&name)),
            other => other,
        })
    }

    pub fn tensor(self, external: &External) -> Result<Option<Stored>> {
        for field in wire::fields(self.message) {
            match field? {
                (attribute::T, Value::Bytes(bytes)) => return tensor::read(bytes, external).map(Some),
                (attribute::SPARSE_TENSOR, Value::Bytes(bytes)) => return tensor::sparse(bytes).map(Some),
                _ => {}
            }
        }
        Ok(None)
    }

    /// A `Constant` node may spell its tensor as a number, a string, or a list of either.
    pub fn as_tensor(self, external: &External) -> Result<Stored> {
        if let Some(stored) = self.tensor(external)? {
            return Ok(stored);
        }
        let vector = |dtype, length: usize| Fact::new(dtype, Shape::declared([length as i64]));
        let float = |value: f32| Scalar::Float(value.into());
        let fact = match plain(wire::decode(self.message)?) {
            Attr::Int(value) => Fact::new(DType::I64, Shape::SCALAR).with_values([Scalar::Int(value)]),
            Attr::Float(value) => Fact::new(DType::F32, Shape::SCALAR).with_values([float(value)]),
            Attr::Ints(list) => vector(DType::I64, list.len()).with_values(list.into_iter().map(Scalar::Int)),
            Attr::Floats(list) => vector(DType::F32, list.len()).with_values(list.into_iter().map(float)),
            Attr::Texts(list) => vector(DType::STRING, list.len()),
            Attr::EmptyList if self.name == "value_ints" => vector(DType::I64, 0).with_values([]),
            Attr::EmptyList => vector(DType::F32, 0),
            _ => Fact::new(DType::STRING, Shape::SCALAR),
        };
        Ok(Stored { fact, ..Stored::default() })
    }

    pub fn decoded(self) -> Result<proto::Attribute> {
        wire::decode(self.message)
    }
}

pub fn constant(fact: Fact) -> Attr {
    Attr::Tensor(Constant { fact, is_repeated: false })
}

/// Some writers leave out a value of zero, and others the kind.
fn plain(attribute: proto::Attribute) -> Attr {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let is_scalar = |kind: Kind, is_set: bool| attribute.r#type == kind as i32 || attribute.r#type == 0 && is_set;
    if is_scalar(Kind::Int, attribute.i.is_some()) {
        Attr::Int(attribute.i())
    } else if is_scalar(Kind::Float, attribute.f.is_some()) {
        Attr::Float(attribute.f())
    } else if is_scalar(Kind::String, attribute.s.is_some()) {
        Attr::Text(text(attribute.s()))
    } else if !attribute.ints.is_empty() {
        Attr::Ints(attribute.ints)
    } else if !attribute.floats.is_empty() {
        Attr::Floats(attribute.floats)
    } else if !attribute.strings.is_empty() {
        Attr::Texts(attribute.strings.iter().map(|bytes| text(bytes)).collect())
    } else {
        Attr::EmptyList
    }
}
