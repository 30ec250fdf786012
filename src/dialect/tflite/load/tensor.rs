//! A subgraph's tensors, and the buffers of those that are constant.

use super::model::{Data, Model};
use crate::base::error::{Result, bail, quoted};
use crate::base::limits;
use crate::graph::{Constant, Declaration};
use crate::read::flatbuffer::{Table, damaged};
use crate::tensor::{DType, Fact, Shape, raw_values};

const SHAPE: usize = 0;
const TYPE: usize = 1;
const BUFFER: usize = 2;
const NAME: usize = 3;
const QUANTIZATION: usize = 4;
const IS_VARIABLE: usize = 5;
const SPARSITY: usize = 6;
const SHAPE_SIGNATURE: usize = 7;
const HAS_RANK: usize = 8;
const EXTERNAL_BUFFER: usize = 10;

/// Of the quantization's table.
const SCALES: usize = 2;
/// Of the sparsity's table.
const AXES: usize = 2;
/// Of a sparse axis: the unions that hold its segments and its indices.
const INDEX_UNIONS: [usize; 2] = [2, 4];

/// By code.
#[rustfmt::skip]
const TYPES: [DType; 23] = [
    DType::F32, DType::F16, DType::I32, DType::U8, DType::I64, DType::STRING, DType::BOOL, DType::I16, DType::C64,
    DType::I8, DType::F64, DType::C128, DType::U64, DType::RESOURCE, DType::VARIANT, DType::U32, DType::U16,
    DType::PACKED_I4, DType::BF16, DType::PACKED_I2, DType::PACKED_U4, DType::F8_E4M3FN, DType::F8_E5M2,
];

pub struct Tensor<'a> {
    table: Table<'a>,
    pub name: &'a str,
    pub dtype: DType,
    /// Dynamic sizes are unknown. It is empty for a scalar, and also where the rank is unknown.
    pub shape: Shape,
    /// Whether it has dynamic sizes, or says that it has none. Older converters say neither this nor the next.
    pub has_signature: bool,
    pub marks_rank: bool,
    /// Whether it is a recurrent op's state.
    pub is_variable: bool,
    /// Its subgraph sets these three. A result counts as read.
    pub is_read: bool,
    pub is_computed: bool,
    /// The tensor that it is a widened copy of.
    pub unpacks: Option<usize>,
}

impl<'a> Tensor<'a> {
    pub fn read(table: Table<'a>) -> Result<Self> {
        let name = table.text(NAME)?;
        let signature = table.numbers::<i32>(SHAPE_SIGNATURE)?;
        let sizes = if signature.len() > 0 { signature } else { table.numbers(SHAPE)? };
        if sizes.len() > limits::RANK {
            bail!(past limit "{} has {} axes, more than {}", quoted(name), sizes.len(), limits::RANK);
        }
        Ok(Self {
            table,
            name,
            dtype: TYPES.get(usize::from(table.number::<u8>(TYPE)?)).copied().unwrap_or(DType::UNKNOWN),
            shape: Shape::declared(sizes.iter().map(i64::from)),
            has_signature: signature.len() > 0,
            marks_rank: table.flag(HAS_RANK)?,
            is_variable: table.flag(IS_VARIABLE)?,
            is_read: false,
            is_computed: false,
            unpacks: None,
        })
    }

    /// The shape that the file gives, where an empty one is no promise.
    pub fn recorded_shape(&self) -> Shape {
        if self.marks_rank || self.shape != Shape::SCALAR { self.shape.clone() } else { Shape::UNKNOWN }
    }

    /// The tensor with the sizes that it is stored or allocated at.
    pub fn stored(&self) -> Result<Fact> {
        let sizes = self.table.numbers::<i32>(SHAPE)?;
        Ok(Fact::new(self.dtype, Shape::declared(sizes.iter().take(limits::RANK).map(i64::from))))
    }

    pub fn has_buffer(&self) -> Result<bool> {
        Ok(self.table.number::<u32>(BUFFER)? != 0 || self.table.number::<u32>(EXTERNAL_BUFFER)? != 0)
    }

    pub fn constant(&self, model: &Model) -> Result<(Constant, Declaration)> {
        let mut fact = self.stored()?;
        let data = self.data(model)?;
        let mut declaration = Declaration { buffer: Some(data.identity), ..Declaration::default() };
        let stored_bytes = data.bytes.len() as u128;
        if let Some(sparsity) = self.table.table(SPARSITY)? {
            declaration.stored_bytes = (stored_bytes > 0).then_some(stored_bytes + index_bytes(sparsity)?);
        } else if let Some(needed) = fact.bytes().get().filter(|&needed| (1..needed).contains(&stored_bytes)) {
            if !model.has_compressed_weights {
                return Err(damaged(format!("it needs {needed} bytes, and its buffer has {stored_bytes}")));
            }
            declaration.stored_bytes = Some(stored_bytes);
        } else if !self.is_quantized()? {
            fact = fact.with_values(raw_values(self.dtype, data.bytes));
        }
        // Wide integers are taken for indices unless they are declared to stand for other numbers.
        if !self.dtype.can_be_weight() && self.is_quantized()? {
            declaration.logical_shape = Some(fact.shape.clone());
        }
        Ok((Constant { fact, is_repeated: false }, declaration))
    }

    /// A float16 constant as float32, with its values if it is small.
    pub fn widened(&self, model: &Model) -> Result<Option<Constant>> {
        if self.dtype != DType::F16 || self.is_computed || self.table.table(SPARSITY)?.is_some() {
            return Ok(None);
        }
        let values = raw_values(self.dtype, self.data(model)?.bytes);
        Ok(Some(Constant { fact: Fact::new(DType::F32, self.stored()?.shape).with_values(values), is_repeated: false }))
    }

    fn data<'m>(&self, model: &Model<'m>) -> Result<Data<'m>> {
        model.data(self.table.number(BUFFER)?, self.table.number(EXTERNAL_BUFFER)?)
    }

    fn is_quantized(&self) -> Result<bool> {
        let Some(quantization) = self.table.table(QUANTIZATION)? else { return Ok(false) };
        // Some converters give every tensor a scale, which is 0 where it means nothing.
        let first_scale = quantization.blob(SCALES, 4)?.first_chunk().map(|scale| f32::from_le_bytes(*scale));
        Ok(!self.dtype.is_float() && first_scale.is_some_and(|scale| scale != 0.0))
    }
}

/// What a sparse tensor stores to say where its values lie.
fn index_bytes(sparsity: Table) -> Result<u128> {
    let mut bytes = 0;
    for axis in sparsity.tables(AXES)?.iter() {
        let axis = axis?;
        for union in INDEX_UNIONS {
            let element_size = match axis.number::<u8>(union)? {
                1 => 4,
                2 => 2,
                _ => 1,
            };
            if let Some(list) = axis.table(union + 1)? {
                bytes += list.blob(0, element_size)?.len() as u128;
            }
        }
    }
    Ok(bytes)
}
