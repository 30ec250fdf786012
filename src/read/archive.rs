//! Zip archives. A stored member is read where it lies, and nothing is ever written to disk.

use std::fmt::Display;
use std::io::{Cursor, Read};
use std::sync::Arc;

use flate2::Crc;
use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::source::{Part, Source};
use crate::base::error::{Error, Result, bail, quoted};
use crate::base::limits;

pub const MAGIC: &[u8] = b"PK\x03\x04";
const UNZIP: &str = "unzip the archive and name the folder";

pub struct Archive<'s> {
    source: &'s Arc<Source>,
    zip: ZipArchive<Cursor<&'s [u8]>>,
    /// What the compressed members that were asked for have come to.
    unpacked: u64,
}

impl<'s> Archive<'s> {
    pub fn open(source: &'s Arc<Source>) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(&source[..])).map_err(damaged)?;
        Ok(Self { source, zip, unpacked: 0 })
    }

    pub fn names(&self) -> Vec<String> {
        self.zip.file_names().flatten().map(String::from).collect()
    }

    /// A member that is read whole anyway, and so is held against its checksum.
    pub fn checked(&mut self, name: &str) -> Result<Part> {
        let (part, checksum) = self.find(name)?;
        let mut crc = Crc::new();
        crc.update(part.bytes());
        if crc.sum() != checksum {
            return Err(damaged(format!("{} fails its checksum", quoted(name))));
        }
        Ok(part)
    }

    pub fn member(&mut self, name: &str) -> Result<Part> {
        Ok(self.find(name)?.0)
    }

    fn find(&mut self, name: &str) -> Result<(Part, u32)> {
        let index = self.zip.index_for_name(name).ok_or_else(|| damaged(format!("{} is missing", quoted(name))))?;
        let entry = self.zip.by_index_raw(index).map_err(damaged)?;
        let start = entry.data_start().unwrap_or(u64::MAX);
        let end = start.saturating_add(entry.compressed_size());
        if end > self.source.len() as u64 {
            return Err(damaged(format!("{} runs past the end", quoted(name))));
        }
        let packed = Part { source: self.source.clone(), range: start as usize..end as usize };
        let part = match entry.compression() {
            _ if entry.encrypted() => bail!("{} is encrypted; {UNZIP}", quoted(name)),
            CompressionMethod::STORE => packed,
            CompressionMethod::DEFLATE => {
                self.unpacked = self.unpacked.saturating_add(entry.size());
                if self.unpacked > limits::UNPACKED_BYTES {
                    let (name, most) = (quoted(name), limits::UNPACKED_BYTES);
                    bail!("with {name} the archive unpacks to more than {most} bytes, which is the limit; {UNZIP}");
                }
                inflate(&packed, entry.size())?
            }
            _ => bail!("{} is not compressed with Deflate; {UNZIP}", quoted(name)),
        };
        Ok((part, entry.crc32()))
    }
}

fn inflate(packed: &Part, size: u64) -> Result<Part> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(packed.bytes()).take(size).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(Part::whole(Arc::new(bytes.into())))
}

fn damaged(why: impl Display) -> Error {
    Error::new(format!("the zip archive is damaged or cut short ({why}); copy or save the model again"))
}
