//! A file's bytes: mapped where possible, so that weights are never read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;

use crate::base::error::{Error, Result, bail};
use crate::base::limits;

pub enum Source {
    Mapped {
        map: Mmap,
        /// Kept only for a large one, since a command may be given more models than it can hold open.
        file: Option<File>,
        /// Whether what is loaded from it is dropped within moments.
        is_brief: bool,
    },
    Owned(Vec<u8>),
}

impl Deref for Source {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped { map, .. } => map,
            Self::Owned(bytes) => bytes,
        }
    }
}

impl From<Vec<u8>> for Source {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Owned(bytes)
    }
}

impl Source {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::of_pipe(io::stdin());
        }
        let file = File::open(path).map_err(unreadable)?;
        if !file.metadata().map_err(unreadable)?.is_file() {
            return Self::of_pipe(file);
        }
        // SAFETY: the map is read-only. The file must not shrink while it is in use, so see `may_change`.
        let map = unsafe { Mmap::map(&file) }.map_err(unreadable)?;
        let file = (map.len() > Sweeper::STRIDE).then_some(file);
        Ok(Self::Mapped { map, file, is_brief: false })
    }

    fn of_pipe(pipe: impl Read) -> Result<Self> {
        const REMEDY: &str = "save the data to a file, which is not read whole";
        let mut bytes = Vec::new();
        match pipe.take(limits::PIPE_BYTES + 1).read_to_end(&mut bytes) {
            Ok(length) if length as u64 > limits::PIPE_BYTES => {
                bail!("a pipe may hold {} bytes at most; {REMEDY}", limits::PIPE_BYTES)
            }
            Ok(_) => Ok(bytes.into()),
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => {
                bail!("the pipe holds more than fits in memory; {REMEDY}")
            }
            Err(error) => Err(unreadable(error)),
        }
    }

    /// Promises that what is loaded from it serves one command, which saves copying parts of it.
    pub fn brief(self) -> Self {
        match self {
            Self::Mapped { map, file, .. } => Self::Mapped { map, file, is_brief: true },
            owned => owned,
        }
    }

    /// Whether the file may be rewritten before what was loaded from it is dropped. A loader must then keep none of
    /// it: to read the map of a file that has shrunk kills the process.
    pub fn may_change(&self) -> bool {
        matches!(self, Self::Mapped { is_brief: false, .. })
    }

    /// Text with a byte order mark as plain UTF-8; anything else as it is.
    pub fn decoded(self) -> Self {
        match encoding_rs::Encoding::for_bom(&self) {
            Some((encoding, _)) => encoding.decode(&self).0.into_owned().into_bytes().into(),
            None => self,
        }
    }

    /// Where a slice of this source lies in it.
    pub fn span_of(&self, part: &[u8]) -> Range<usize> {
        let start = part.as_ptr() as usize - self.as_ptr() as usize;
        start..start + part.len()
    }
}

fn unreadable(error: io::Error) -> Error {
    Error::new(format!("cannot read it: {error}; check the path"))
}

/// A file, or a member of an archive.
pub struct Part {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Part {
    pub fn whole(source: Arc<Source>) -> Self {
        Self { range: 0..source.len(), source }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.source[self.range.clone()]
    }

    /// For reads that are scattered among weights. Through the map, each would bring in the pages around it too.
    pub fn copy_of(&self, offset: usize, length: usize) -> io::Result<Vec<u8>> {
        let wanted = self.bytes().get(offset..).and_then(|rest| rest.get(..length));
        let wanted = wanted.ok_or(io::ErrorKind::UnexpectedEof)?;
        let Source::Mapped { file: Some(file), .. } = &*self.source else { return Ok(wanted.to_vec()) };
        let (mut file, mut copy) = (file, vec![0; length]);
        file.seek(SeekFrom::Start((self.range.start + offset) as u64))?;
        file.read_exact(&mut copy).map(|()| copy)
    }
}

/// Unmaps the pages behind a reader as it advances, so that resident memory does not grow with the file.
pub struct Sweeper<'a> {
    source: &'a Source,
    swept: usize,
}

impl<'a> Sweeper<'a> {
    const STRIDE: usize = 4 << 20;

    pub fn new(source: &'a Source) -> Self {
        Self { source, swept: 0 }
    }

    pub fn passed(&mut self, offset: usize) {
        let offset = offset / Self::STRIDE * Self::STRIDE;
        if offset > self.swept {
            #[cfg(unix)]
            if let Source::Mapped { map, .. } = self.source {
                // SAFETY: the map is shared and read-only, so a page that is read again comes back unchanged.
                // Failure only means that the pages stay resident.
                let _ = unsafe {
                    map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, self.swept, offset - self.swept)
                };
            }
            self.swept = offset;
        }
    }
}
