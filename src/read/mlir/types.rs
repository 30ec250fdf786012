//! The types of values and of their elements.

use smallvec::SmallVec;

use super::Module;
use super::cursor::{Cursor, damaged, entry};
use super::tables::{BUILTIN, VHLO};
use crate::base::error::{Result, bail};
use crate::base::limits;

pub type TypeId = u32;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Element {
    Bool,
    Integer {
        bits: u32,
        is_signed: bool,
    },
    /// By its name in NumPy and JAX.
    Float(&'static str),
    Complex(&'static str),
    Other,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Type {
    /// A size that is negative is dynamic. Without sizes, so is the rank.
    Tensor {
        sizes: Option<SmallVec<[i64; 4]>>,
        element: Element,
    },
    Tuple(Vec<TypeId>),
    Token,
    Other,
}

mod vhlo {
    pub const COMPLEX: u64 = 1;
    pub const TENSOR: u64 = 20;
    pub const TENSOR_WITH_ENCODING: u64 = 21;
    pub const TOKEN: u64 = 22;
    pub const TUPLE: u64 = 23;
    pub const QUANTIZED: u64 = 24;
    pub const UNRANKED_TENSOR: u64 = 25;
    pub const QUANTIZED_PER_AXIS: u64 = 30;
    pub const BUFFER: u64 = 41;
}

/// Operations of other dialects, such as shardings, have these.
mod builtin {
    pub const INTEGER: u64 = 0;
    pub const COMPLEX: u64 = 9;
    pub const TENSOR: u64 = 13;
    pub const TENSOR_WITH_ENCODING: u64 = 14;
    pub const UNSIGNED: u64 = 2;
}

impl<'a> Module<'a> {
    pub fn type_of(&self, id: TypeId) -> Result<Type> {
        let (dialect, code, mut fields) = self.open_type(id)?;
        Ok(match (dialect, code) {
            (VHLO, vhlo::TENSOR | vhlo::BUFFER) | (BUILTIN, builtin::TENSOR) => self.tensor(fields)?,
            (VHLO, vhlo::TENSOR_WITH_ENCODING) | (BUILTIN, builtin::TENSOR_WITH_ENCODING) => {
                let _encoding = fields.index()?;
                self.tensor(fields)?
            }
            (VHLO, vhlo::UNRANKED_TENSOR) => Type::Tensor { sizes: None, element: self.element(fields.index()?)? },
            (VHLO, vhlo::TUPLE) => Type::Tuple(fields.list(Cursor::index)?),
            (VHLO, vhlo::TOKEN) => Type::Token,
            _ => Type::Other,
        })
    }

    fn open_type(&self, id: TypeId) -> Result<(&'a str, u64, Cursor<'a>)> {
        self.tables.open(entry(&self.tables.types, id, "type")?)
    }

    fn tensor(&self, mut fields: Cursor) -> Result<Type> {
        let sizes: SmallVec<_> = fields.list(Cursor::signed)?;
        if sizes.len() > limits::RANK {
            bail!(
                "a tensor has rank {}, and the limit is {}; export the model with fewer axes",
                sizes.len(),
                limits::RANK
            );
        }
        Ok(Type::Tensor { sizes: Some(sizes), element: self.element(fields.index()?)? })
    }

    /// A quantized type is the integer that stores it.
    pub(super) fn element(&self, id: TypeId) -> Result<Element> {
        let (dialect, code, mut fields) = self.open_type(id)?;
        match (dialect, code) {
            (VHLO, vhlo::COMPLEX) | (BUILTIN, builtin::COMPLEX) => match self.plain_element(fields.index()?)? {
                Element::Float("float64") => Ok(Element::Complex("complex128")),
                Element::Float(_) => Ok(Element::Complex("complex64")),
                _ => Err(damaged("a complex type has parts that are no floats")),
            },
            (VHLO, vhlo::QUANTIZED | vhlo::QUANTIZED_PER_AXIS) => {
                let is_signed = fields.number()? & 1 == 1;
                Ok(match self.plain_element(fields.index()?)? {
                    Element::Integer { bits, .. } => Element::Integer { bits, is_signed },
                    other => other,
                })
            }
            _ => self.plain_element(id),
        }
    }

    fn plain_element(&self, id: TypeId) -> Result<Element> {
        let (dialect, code, mut fields) = self.open_type(id)?;
        Ok(match (dialect, code) {
            (VHLO, _) => vhlo_element(code),
            (BUILTIN, builtin::INTEGER) => match fields.index()? {
                width if width >> 2 == 1 => Element::Bool,
                width => Element::Integer { bits: width >> 2, is_signed: u64::from(width & 3) != builtin::UNSIGNED },
            },
            // The four common floats have the same order in both dialects.
            (BUILTIN, 3..=6) => vhlo_element(code - 1),
            _ => Element::Other,
        })
    }
}

fn vhlo_element(code: u64) -> Element {
    let integer = |bits, is_signed| Element::Integer { bits, is_signed };
    Element::Float(match code {
        0 => return Element::Bool,
        9 => return integer(64, true),
        10..=14 => return integer(4 << (code - 10), true),
        15..=19 => return integer(4 << (code - 15), false),
        31 | 32 => return integer(2, code == 31),
        2 => "bfloat16",
        3 => "float16",
        4 | 34 => "float32",
        5 => "float64",
        6 => "float8_e4m3fn",
        7 => "float8_e5m2",
        27 => "float8_e4m3fnuz",
        28 => "float8_e5m2fnuz",
        29 => "float8_e4m3b11fnuz",
        35 => "float8_e4m3",
        36 => "float8_e3m4",
        37 => "float4_e2m1fn",
        38 => "float6_e2m3fn",
        39 => "float6_e3m2fn",
        40 => "float8_e8m0fnu",
        _ => return Element::Other,
    })
}
