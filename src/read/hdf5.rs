//! HDF5 files: the names, types and shapes of their arrays, and text attributes. No array's values are read.

use std::sync::Arc;

use foldhash::HashSet;
use hdf5_reader::storage::{BlockCacheStorage, RangeRequestStorage};
use hdf5_reader::{Attribute, Datatype, Hdf5File};

use super::source::Part;
use crate::base::error::{Error, Result, bail, quoted};
use crate::base::limits;
use crate::tensor::{DType, Shape};

pub const MAGIC: &[u8] = b"\x89HDF\r\n\x1a\n";

pub struct Array {
    /// From the root, joined by slashes.
    pub path: String,
    pub dtype: DType,
    pub shape: Shape,
}

impl Array {
    fn new(path: String, stored: &Datatype, sizes: &[u64]) -> Result<Self> {
        let elements = sizes.iter().try_fold(1, |all: i64, &size| all.checked_mul(size.try_into().ok()?));
        if elements.is_none() {
            bail!("array {} has more than 2^63 elements, which is the limit; save the model again", quoted(&path));
        }
        Ok(Self { path, dtype: dtype(stored), shape: Shape::declared(sizes.iter().map(|&size| size as i64)) })
    }
}

pub struct File {
    file: Hdf5File,
}

impl File {
    pub fn open(part: Part) -> Result<Self> {
        let length = part.range.len() as u64;
        let read = move |offset: u64, size: usize| Ok(part.copy_of(offset as usize, size)?);
        let storage = BlockCacheStorage::new(Arc::new(RangeRequestStorage::new(length, read)), 4096, 64);
        let file = Hdf5File::from_storage(Arc::new(storage)).map_err(damaged)?;
        let promised = file.superblock().eof_address;
        if promised > length {
            bail!("the HDF5 data is cut short, at {length} of {promised} bytes; copy or save the model again");
        }
        Ok(Self { file })
    }

    fn attributes(&self) -> Result<Vec<Attribute>> {
        self.file.root_group().and_then(|root| root.attributes()).map_err(damaged)
    }

    /// Whether the name of one of the root's attributes starts so.
    pub fn has_attribute(&self, prefix: &str) -> Result<bool> {
        Ok(self.attributes()?.iter().any(|attribute| attribute.name.starts_with(prefix)))
    }

    /// The texts in a group's attributes whose names start so, as a long list is spread over numbered ones.
    pub fn texts(&self, group: &str, prefix: &str) -> Result<Vec<String>> {
        let mut lists = self.file.group(group).and_then(|group| group.attributes()).map_err(damaged)?;
        lists.retain(|list| list.name.starts_with(prefix));
        lists.sort_by(|a, b| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name)));
        let texts = |list: Attribute| list.decoded_strings.clone().or_else(|| list.read_strings().ok());
        Ok(lists.into_iter().filter_map(texts).flatten().collect())
    }

    /// An attribute of the root.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        let attributes = self.attributes()?;
        let found = attributes.iter().find(|attribute| attribute.name == name);
        found.map(|attribute| attribute.read_string().map_err(damaged)).transpose()
    }

    pub fn arrays(&self) -> Result<Vec<Array>> {
        let mut arrays = Vec::new();
        let mut pending = vec![(String::new(), self.file.root_group().map_err(damaged)?)];
        // Links may lead to a group twice, or in a circle.
        let mut seen = HashSet::default();
        while let Some((prefix, group)) = pending.pop() {
            if !seen.insert(group.address()) {
                continue;
            }
            if prefix.len() > limits::ARRAY_PATH_BYTES {
                let (path, most) = (quoted(&prefix), limits::ARRAY_PATH_BYTES);
                bail!(
                    "the path of group {path} is longer than {most} bytes, which is the limit; shorten the layers' names"
                );
            }
            let (groups, datasets) = group.members().map_err(damaged)?;
            for dataset in datasets {
                arrays.push(Array::new(format!("{prefix}{}", dataset.name()), dataset.dtype(), dataset.shape())?);
            }
            pending.extend(groups.into_iter().rev().map(|group| (format!("{prefix}{}/", group.name()), group)));
        }
        Ok(arrays)
    }
}

fn dtype(stored: &Datatype) -> DType {
    let named = |family: &str, bytes: u32| DType::from_name(&format!("{family}{}", u64::from(bytes) * 8));
    let dtype = match *stored {
        Datatype::FloatingPoint { size, .. } => named("float", size.into()),
        Datatype::FixedPoint { size, signed, .. } => named(if signed { "int" } else { "uint" }, size.into()),
        // NumPy has no such type, so it is written as two opaque bytes.
        Datatype::Opaque { size: 2, .. } => Some(DType::BF16),
        Datatype::Enum { .. } => Some(DType::BOOL),
        Datatype::Compound { size, .. } => named("complex", size),
        _ => None,
    };
    dtype.unwrap_or(DType::STRING)
}

fn damaged(error: hdf5_reader::error::Error) -> Error {
    Error::new(format!("the HDF5 data is damaged or cut short ({error}); copy or save the model again"))
}
