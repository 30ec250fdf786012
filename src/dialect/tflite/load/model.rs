//! The file's root table: opcodes, buffers, subgraphs and signatures.

use super::opcodes::{self, Opcode};
use crate::base::error::{Result, bail};
use crate::read::flatbuffer::{Flatbuffer, Table, Tables, damaged};

const VERSION: usize = 0;
const OPCODES: usize = 1;
const SUBGRAPHS: usize = 2;
const BUFFERS: usize = 4;
const METADATA: usize = 6;
const SIGNATURES: usize = 7;
const EXTERNAL_FILES: usize = 8;

/// Of a buffer: its bytes, or else where they lie behind the flatbuffer.
const DATA: usize = 0;
const OFFSET: usize = 1;
const SIZE: usize = 2;

/// Of a signature.
const INPUTS: usize = 0;
const OUTPUTS: usize = 1;
const KEY: usize = 2;
const SUBGRAPH: usize = 4;

/// The only version that was ever released.
const SCHEMA_VERSION: u32 = 3;

pub struct Model<'a> {
    pub file: &'a Flatbuffer<'a>,
    root: Table<'a>,
    buffers: Tables<'a>,
    pub opcodes: Vec<Opcode<'a>>,
    pub subgraphs: Tables<'a>,
    /// Whether a weight may be stored as indices into a table of values, as TensorFlow Lite Micro allows.
    pub has_compressed_weights: bool,
}

/// A constant's bytes, which are empty if they are in another file or were stripped.
pub struct Data<'a> {
    pub bytes: &'a [u8],
    /// The same for all constants that are stored once.
    pub identity: u64,
}

/// A way into the model: a subgraph, and keys for some of its tensors.
pub struct Entry<'a> {
    pub name: &'a str,
    pub subgraph: usize,
    pub inputs: Vec<(&'a str, usize)>,
    pub outputs: Vec<(&'a str, usize)>,
}

impl<'a> Model<'a> {
    pub fn read(file: &'a Flatbuffer<'a>) -> Result<Self> {
        let root = file.root()?;
        let version: u32 = root.number(VERSION)?;
        if version > SCHEMA_VERSION {
            bail!("the model has schema version {version}, and only {SCHEMA_VERSION} is known; convert it again");
        }
        let mut has_compressed_weights = false;
        for entry in root.tables(METADATA)?.iter() {
            has_compressed_weights |= entry?.bytes(0)? == b"COMPRESSION_METADATA";
        }
        let opcodes = root.tables(OPCODES)?.iter().map(|code| opcodes::read(code?)).collect::<Result<_>>()?;
        let (buffers, subgraphs) = (root.tables(BUFFERS)?, root.tables(SUBGRAPHS)?);
        if subgraphs.len() == 0 {
            return Err(damaged("the model has no subgraph"));
        }
        Ok(Self { file, root, buffers, opcodes, subgraphs, has_compressed_weights })
    }

    pub fn data(&self, buffer: u32, external_buffer: u32) -> Result<Data<'a>> {
        if external_buffer != 0 {
            return Ok(Data { bytes: &[], identity: 1 << 62 | u64::from(external_buffer) });
        }
        let table = self.buffers.get(buffer as usize, "buffer")?;
        Ok(match self.outside(table.number(OFFSET)?, table.number(SIZE)?)? {
            // Several buffers may lead to the same bytes.
            Some(bytes) => Data { bytes, identity: 1 << 63 | table.number::<u64>(OFFSET)? },
            None => Data { bytes: table.blob(DATA, 1)?, identity: buffer.into() },
        })
    }

    /// Bytes that a large model keeps behind its flatbuffer. The offsets 0 and 1 mean that there are none.
    pub fn outside(&self, offset: u64, size: u64) -> Result<Option<&'a [u8]>> {
        let [start, length] = [offset, size].map(|number| usize::try_from(number).unwrap_or(usize::MAX));
        (offset > 1).then(|| self.file.span(start, length)).transpose()
    }

    pub fn signatures(&self) -> Result<Vec<Entry<'a>>> {
        self.root.tables(SIGNATURES)?.iter().map(|signature| entry(signature?)).collect()
    }
}

/// The paths of the files that hold its external buffers.
pub fn external_files(file: &Flatbuffer) -> Result<Vec<String>> {
    file.root()?.tables(EXTERNAL_FILES)?.iter().map(|group| Ok(group?.text(0)?.into())).collect()
}

fn entry(signature: Table<'_>) -> Result<Entry<'_>> {
    Ok(Entry {
        name: signature.text(KEY)?,
        subgraph: signature.number::<u32>(SUBGRAPH)? as usize,
        inputs: keyed_tensors(signature.tables(INPUTS)?)?,
        outputs: keyed_tensors(signature.tables(OUTPUTS)?)?,
    })
}

fn keyed_tensors(pairs: Tables<'_>) -> Result<Vec<(&str, usize)>> {
    let mut tensors = Vec::new();
    for pair in pairs.iter() {
        let pair = pair?;
        tensors.push((pair.text(0)?, pair.number::<u32>(1)? as usize));
    }
    Ok(tensors)
}
