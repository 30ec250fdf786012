//! The manifest of a TensorFlow.js model's weights. Of the shard files only the small tensors are read.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Deserialize;

use crate::base::limits;
use crate::read::folder::beside;
use crate::tensor::{DType, Scalar, raw_values};

/// Tensors that lie end to end in the files, taken as one.
#[derive(Deserialize)]
pub struct Group {
    pub paths: Vec<String>,
    weights: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    shape: Vec<u64>,
    dtype: String,
    quantization: Option<Quantization>,
}

#[derive(Deserialize)]
struct Quantization {
    dtype: String,
    scale: Option<f64>,
    min: Option<f64>,
}

#[derive(Default)]
pub struct SmallValues {
    pub by_name: HashMap<String, Vec<Scalar>>,
    /// Whether some integers, which may be shapes, could not be read.
    pub lacks_integers: bool,
}

pub fn small_values(groups: &[Group], model: Option<&Path>) -> SmallValues {
    let mut values = SmallValues::default();
    for group in groups {
        match model.and_then(|model| group.read(model)) {
            Some(read) => values.by_name.extend(read),
            None => values.lacks_integers |= group.weights.iter().any(|entry| entry.dtype == "int32"),
        }
    }
    values
}

impl Group {
    pub fn is_quantized(&self) -> bool {
        self.weights.iter().any(|entry| entry.quantization.is_some())
    }

    /// `None` unless the files are all there, and of the size that the manifest gives.
    fn read(&self, model: &Path) -> Option<Vec<(String, Vec<Scalar>)>> {
        let shards = Shards::find(model, &self.paths)?;
        let (mut values, mut offset) = (Vec::new(), 0_u64);
        for entry in &self.weights {
            let count = entry.shape.iter().try_fold(1_u64, |count, &size| count.checked_mul(size))?;
            if entry.dtype == "string" {
                offset = shards.skip_strings(offset, count)?;
                continue;
            }
            let stored = entry.stored_type()?;
            let length = count.checked_mul(u64::from(stored.bits() / 8))?;
            if count <= entry.most_followed() as u64 {
                let bytes = shards.read(offset, length)?;
                let elements = raw_values(stored, &bytes).map(|value| entry.restored(value));
                values.push((entry.name.clone(), elements.collect()));
            }
            offset = offset.checked_add(length)?;
        }
        (offset == shards.length()).then_some(values)
    }
}

impl Entry {
    fn stored_type(&self) -> Option<DType> {
        Some(match self.quantization.as_ref().map_or(&self.dtype, |quantization| &quantization.dtype).as_str() {
            "float32" => DType::F32,
            "float16" => DType::F16,
            "int32" => DType::I32,
            "uint16" => DType::U16,
            "uint8" | "bool" => DType::U8,
            "complex64" => DType::F64,
            _ => return None,
        })
    }

    fn most_followed(&self) -> usize {
        match self.dtype.as_str() {
            "int32" | "bool" => limits::FOLDED_INTEGERS,
            "float32" => limits::FOLDED_FLOATS,
            _ => 0,
        }
    }

    fn restored(&self, stored: Scalar) -> Scalar {
        let (Some(Quantization { scale: Some(scale), min: Some(min), .. }), Scalar::Int(level)) =
            (&self.quantization, stored)
        else {
            return stored;
        };
        let value = level as f64 * scale + min;
        if self.dtype == "int32" { Scalar::Int(value.round() as i64) } else { Scalar::Float(value) }
    }
}

/// Each file, with the offset at which it ends.
struct Shards(Vec<(PathBuf, u64)>);

impl Shards {
    fn find(model: &Path, paths: &[String]) -> Option<Self> {
        let (mut files, mut end) = (Vec::new(), 0_u64);
        for path in paths {
            let file = beside(model, path)?;
            end = end.checked_add(file.metadata().ok()?.len())?;
            files.push((file, end));
        }
        Some(Self(files))
    }

    fn length(&self) -> u64 {
        self.0.last().map_or(0, |(_, end)| *end)
    }

    /// A tensor may start in one file and end in another.
    fn read(&self, offset: u64, length: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < length {
            let at = offset.checked_add(bytes.len() as u64)?;
            let index = self.0.partition_point(|(_, end)| *end <= at);
            let start = index.checked_sub(1).map_or(0, |before| self.0[before].1);
            let mut file = File::open(&self.0.get(index)?.0).ok()?;
            file.seek(SeekFrom::Start(at - start)).ok()?;
            file.take(length - bytes.len() as u64).read_to_end(&mut bytes).ok().filter(|&read| read > 0)?;
        }
        Some(bytes)
    }

    /// Each string is its length in four bytes, and then its bytes.
    fn skip_strings(&self, mut offset: u64, count: u64) -> Option<u64> {
        for _ in 0..count {
            let length = u32::from_le_bytes(self.read(offset, 4)?.try_into().ok()?);
            offset = offset.checked_add(4 + u64::from(length))?;
        }
        Some(offset)
    }
}
