//! The types that a file declares for its tensors.

use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::dialect::onnx::proto::{Size, ValueType};
use crate::read::wire;
use crate::size::Dim;
use crate::tensor::{DType, Shape};

/// By ONNX's number.
const DTYPES: [DType; 29] = [
    DType::UNKNOWN,
    DType::F32,
    DType::U8,
    DType::I8,
    DType::U16,
    DType::I16,
    DType::I32,
    DType::I64,
    DType::STRING,
    DType::BOOL,
    DType::F16,
    DType::F64,
    DType::U32,
    DType::U64,
    DType::C64,
    DType::C128,
    DType::BF16,
    DType::F8_E4M3FN,
    DType::F8_E4M3FNUZ,
    DType::F8_E5M2,
    DType::F8_E5M2FNUZ,
    DType::PACKED_U4,
    DType::PACKED_I4,
    DType::PACKED_F4,
    DType::F8_E8M0,
    DType::PACKED_U2,
    DType::PACKED_I2,
    DType::F6_E2M3,
    DType::F6_E3M2,
];

pub fn dtype(number: i64) -> DType {
    usize::try_from(number).ok().and_then(|number| DTYPES.get(number).copied()).unwrap_or_default()
}

/// The first `Cast` spells its type.
pub fn named(name: &str) -> DType {
    match name {
        "FLOAT" => DType::F32,
        "DOUBLE" => DType::F64,
        _ => DType::from_name(&name.to_lowercase()).unwrap_or_default(),
    }
}

pub struct Declared {
    pub dtype: DType,
    /// `None` if the rank is unknown.
    pub sizes: Option<Vec<Size>>,
}

impl Declared {
    /// An optional is taken for what it holds. A sequence or a map is one opaque value.
    pub fn read(message: &[u8]) -> Result<Self> {
        let mut kind: ValueType = wire::decode(message)?;
        if let Some(held) = kind.optional_type.take().and_then(|optional| optional.elem_type) {
            kind = *held;
        }
        let own = match kind.tensor_type.or(kind.sparse_tensor_type) {
            Some(tensor) => Self { dtype: dtype(tensor.elem_type.into()), sizes: tensor.shape.map(|shape| shape.dim) },
            None if message.is_empty() => Self { dtype: DType::UNKNOWN, sizes: None },
            None => Self { dtype: DType::VARIANT, sizes: Some(Vec::new()) },
        };
        if own.axes().len() > limits::RANK {
            bail!(past limit "a tensor has more than {} axes", limits::RANK);
        }
        Ok(own)
    }

    pub fn axes(&self) -> &[Size] {
        self.sizes.as_deref().unwrap_or_default()
    }

    /// `named` gives a size that is no number, from its name.
    pub fn shape(&self, named: impl Fn(&str) -> Dim) -> Shape {
        let Some(sizes) = &self.sizes else { return Shape::UNKNOWN };
        sizes.iter().map(|size| size.dim_value.map_or_else(|| named(&size.dim_param), Dim::declared)).collect()
    }
}
