//! A stored tensor. Only its header is read, and the values of a small one.

use prost::encoding::decode_varint;

use super::external::External;
use super::types;
use crate::base::error::{Result, bail, quoted};
use crate::base::limits;
use crate::dialect::onnx::proto::Tensor;
use crate::dialect::onnx::proto::schema::{sparse_tensor, tensor};
use crate::read::wire::{self, Value, damaged, utf8};
use crate::tensor::{DType, Fact, Scalar, Shape, raw_values};

/// No tensor whose values are followed takes more, however they are written.
const SMALL_BYTES: usize = 16 * limits::FOLDED_INTEGERS;

#[derive(Clone, Default)]
pub struct Stored {
    pub name: String,
    pub fact: Fact,
    /// What a sparse tensor takes.
    pub bytes: Option<u128>,
}

impl Stored {
    /// 0 for a type that no weight has.
    pub fn elements(&self) -> u128 {
        let count = self.fact.shape.elements().get().filter(|_| self.fact.dtype.can_be_weight());
        count.unwrap_or(0).min(u64::MAX.into())
    }
}

pub fn read(message: &[u8], external: &External) -> Result<Stored> {
    let (mut stored, raw) = header(message)?;
    let Some(count) = stored.fact.foldable() else { return Ok(stored) };
    let dtype = stored.fact.dtype;
    let values = match raw {
        Some(bytes) => raw_values(dtype, bytes).take(count + 1).collect(),
        None if message.len() > SMALL_BYTES => return Ok(stored),
        None => {
            let tensor: Tensor = wire::decode(message)?;
            if tensor.external_data.is_empty() {
                listed_values(&tensor, dtype)
            } else {
                let length = count * usize::from(dtype.bits() / 8);
                let Some(bytes) = external.read(&tensor.external_data, length) else { return Ok(stored) };
                raw_values(dtype, &bytes).collect()
            }
        }
    };
    stored.fact = stored.fact.with_values(values);
    Ok(stored)
}

/// It has the shape of the dense tensor.
pub fn sparse(message: &[u8]) -> Result<Stored> {
    let part = |number| header(wire::field(message, number)?).map(|(stored, _)| stored);
    let (values, indices) = (part(sparse_tensor::VALUES)?, part(sparse_tensor::INDICES)?);
    let mut sizes = Vec::new();
    for field in wire::fields(message) {
        if let (sparse_tensor::DIMS, value) = field? {
            add_sizes(&mut sizes, value)?;
        }
    }
    let fact = Fact::new(values.fact.dtype, shape(&values.name, sizes)?);
    Ok(Stored { fact, bytes: (values.fact.bytes() + indices.fact.bytes()).get(), name: values.name })
}

/// With the values' bytes, if they are stored raw.
fn header(message: &[u8]) -> Result<(Stored, Option<&[u8]>)> {
    let (mut name, mut dtype, mut sizes, mut raw) = ("", DType::UNKNOWN, Vec::new(), None);
    for field in wire::fields(message) {
        match field? {
            (tensor::DIMS, value) => add_sizes(&mut sizes, value)?,
            (tensor::DATA_TYPE, Value::Varint(number)) => dtype = types::dtype(number as i64),
            (tensor::NAME, Value::Bytes(bytes)) => name = utf8(bytes)?,
            (tensor::RAW_DATA, Value::Bytes(bytes @ [_, ..])) => raw = Some(bytes),
            _ => {}
        }
    }
    if dtype == DType::UNKNOWN {
        bail!("tensor {} has an unknown element type; export the model again, or for an older opset", quoted(name));
    }
    Ok((Stored { name: name.to_owned(), fact: Fact::new(dtype, shape(name, sizes)?), bytes: None }, raw))
}

/// A list of numbers may be packed or not. It is read only until it is too long.
fn add_sizes(sizes: &mut Vec<i64>, field: Value) -> Result<()> {
    match field {
        Value::Varint(_) if sizes.len() > limits::RANK => {}
        Value::Varint(size) => sizes.push(size as i64),
        Value::Bytes(mut packed) => {
            while !packed.is_empty() && sizes.len() <= limits::RANK {
                sizes.push(decode_varint(&mut packed).map_err(damaged)? as i64);
            }
        }
        Value::Fixed(_) => return Err(damaged("a size is no integer")),
    }
    Ok(())
}

fn shape(name: &str, sizes: Vec<i64>) -> Result<Shape> {
    if sizes.len() > limits::RANK {
        bail!(past limit "tensor {} has more than {} axes", quoted(name), limits::RANK);
    }
    if sizes.iter().any(|&size| size < 0) {
        return Err(damaged(format_args!("tensor {} has the shape {sizes:?}", quoted(name))));
    }
    Ok(Shape::declared(sizes))
}

/// Only one of the fields is in use.
fn listed_values(tensor: &Tensor, dtype: DType) -> Vec<Scalar> {
    if matches!(dtype, DType::F16 | DType::BF16) {
        let bits: Vec<u8> = tensor.int32_data.iter().flat_map(|&bits| (bits as u16).to_le_bytes()).collect();
        return raw_values(dtype, &bits).collect();
    }
    let mut values = Vec::new();
    values.extend(tensor.float_data.iter().map(|&value| Scalar::Float(value.into())));
    values.extend(tensor.double_data.iter().copied().map(Scalar::Float));
    values.extend(tensor.int32_data.iter().map(|&value| Scalar::Int(value.into())));
    values.extend(tensor.int64_data.iter().copied().map(Scalar::Int));
    values.extend(tensor.uint64_data.iter().map(|&value| Scalar::Int(value as i64)));
    values
}
