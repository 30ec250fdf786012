//! FlatBuffers, read in place. Every offset is checked as it is followed, so nothing is read that is not asked for.

use std::cell::Cell;
use std::marker::PhantomData;

use crate::base::error::{Error, Result, bail};
use crate::base::limits;

pub struct Flatbuffer<'a> {
    bytes: &'a [u8],
    /// The bytes of lists and strings that may still be read. Many offsets can lead to one list, which would
    /// otherwise let a small file take any time.
    allowance: Cell<usize>,
}

/// A number as it is stored.
pub trait Number: Copy + Default {
    const SIZE: usize;
    fn decode(bytes: &[u8]) -> Self;
}

macro_rules! numbers {
    ($($kind:ty)*) => {$(
        impl Number for $kind {
            const SIZE: usize = size_of::<Self>();
            fn decode(bytes: &[u8]) -> Self {
                bytes.first_chunk().map_or_else(Self::default, |bytes| Self::from_le_bytes(*bytes))
            }
        }
    )*};
}
numbers!(u8 u16 i32 u32 i64 u64 f32);

pub fn damaged(what: impl std::fmt::Display) -> Error {
    Error::new(format!("{what}; the file is cut short or damaged, so copy or convert it again"))
}

impl<'a> Flatbuffer<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, allowance: Cell::new(bytes.len().saturating_mul(limits::REREADS)) }
    }

    pub fn root(&self) -> Result<Table<'_>> {
        self.table(self.follow(0)?)
    }

    /// Bytes by their place in the file, which may lie behind the flatbuffer itself.
    pub fn span(&self, start: usize, length: usize) -> Result<&'a [u8]> {
        let span = self.bytes.get(start..).and_then(|rest| rest.get(..length));
        span.ok_or_else(|| damaged(format!("data at byte {start} runs past the end, at byte {}", self.bytes.len())))
    }

    fn number<T: Number>(&self, at: usize) -> Result<T> {
        Ok(T::decode(self.span(at, T::SIZE)?))
    }

    fn follow(&self, at: usize) -> Result<usize> {
        Ok(at.saturating_add(self.number::<u32>(at)? as usize))
    }

    fn table(&self, start: usize) -> Result<Table<'_>> {
        let layout = start.checked_add_signed(-(self.number::<i32>(start)? as isize)).unwrap_or(usize::MAX);
        // The layout starts with its own size and the table's.
        match self.span(layout, self.number::<u16>(layout)?.into())?.get(4..) {
            Some(offsets) => Ok(Table { file: self, start, offsets }),
            None => Err(damaged(format!("the table at byte {start} has no layout"))),
        }
    }

    /// Accounts for bytes that are read through.
    pub fn spend(&self, bytes: usize) -> Result<()> {
        let Some(left) = self.allowance.get().checked_sub(bytes) else {
            bail!(past limit "the file's parts repeat to more than {} times its size", limits::REREADS);
        };
        self.allowance.set(left);
        Ok(())
    }
}

/// Its fields go by their numbers. One that is left out is `None`, or an empty list.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    file: &'a Flatbuffer<'a>,
    start: usize,
    offsets: &'a [u8],
}

impl<'a> Table<'a> {
    fn place(&self, field: usize) -> Option<usize> {
        let offset = u16::decode(self.offsets.get(2 * field..)?);
        (offset != 0).then(|| self.start + usize::from(offset))
    }

    pub fn optional<T: Number>(&self, field: usize) -> Result<Option<T>> {
        self.place(field).map(|at| self.file.number(at)).transpose()
    }

    /// For a field whose default is 0.
    pub fn number<T: Number>(&self, field: usize) -> Result<T> {
        Ok(self.optional(field)?.unwrap_or_default())
    }

    pub fn flag(&self, field: usize) -> Result<bool> {
        Ok(self.number::<u8>(field)? != 0)
    }

    pub fn table(&self, field: usize) -> Result<Option<Self>> {
        self.place(field).map(|at| self.file.table(self.file.follow(at)?)).transpose()
    }

    /// Where a list's elements start, and their bytes.
    fn list(&self, field: usize, element_size: usize) -> Result<(usize, &'a [u8])> {
        let Some(at) = self.place(field) else { return Ok((0, &[])) };
        let header = self.file.follow(at)?;
        let length = self.file.number::<u32>(header)? as usize;
        Ok((header + 4, self.file.span(header + 4, length.saturating_mul(element_size))?))
    }

    /// The bytes of a list that will not be read through, such as a weight.
    pub fn blob(&self, field: usize, element_size: usize) -> Result<&'a [u8]> {
        Ok(self.list(field, element_size)?.1)
    }

    pub fn numbers<T: Number>(&self, field: usize) -> Result<Numbers<'a, T>> {
        let bytes = self.blob(field, T::SIZE)?;
        self.file.spend(bytes.len())?;
        Ok(Numbers { bytes, kind: PhantomData })
    }

    pub fn bytes(&self, field: usize) -> Result<&'a [u8]> {
        Ok(self.numbers::<u8>(field)?.bytes)
    }

    pub fn text(&self, field: usize) -> Result<&'a str> {
        std::str::from_utf8(self.bytes(field)?).map_err(|_| damaged("a name is not UTF-8"))
    }

    pub fn tables(&self, field: usize) -> Result<Tables<'a>> {
        let (start, offsets) = self.list(field, 4)?;
        self.file.spend(offsets.len())?;
        Ok(Tables { file: self.file, start, length: offsets.len() / 4 })
    }
}

#[derive(Clone, Copy)]
pub struct Numbers<'a, T> {
    bytes: &'a [u8],
    kind: PhantomData<T>,
}

impl<'a, T: Number + 'a> Numbers<'a, T> {
    pub fn len(&self) -> usize {
        self.bytes.len() / T::SIZE
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + use<'a, T> {
        self.bytes.chunks_exact(T::SIZE).map(T::decode)
    }
}

#[derive(Clone, Copy)]
pub struct Tables<'a> {
    file: &'a Flatbuffer<'a>,
    start: usize,
    length: usize,
}

impl<'a> Tables<'a> {
    pub fn len(&self) -> usize {
        self.length
    }

    /// `what` names the elements, for the error if there are too few.
    pub fn get(&self, index: usize, what: &str) -> Result<Table<'a>> {
        if index >= self.length {
            return Err(damaged(format!("there is no {what} {index} among the {}", self.length)));
        }
        self.file.table(self.file.follow(self.start + 4 * index)?)
    }

    pub fn iter(self) -> impl Iterator<Item = Result<Table<'a>>> {
        (0..self.length).map(move |index| self.get(index, "table"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A table whose field 0 is the number 7, field 1 is left out, and field 2 is the string "hi".
    const SMALL: [u8; 34] = [
        16, 0, 0, 0, // the root
        10, 0, 12, 0, 4, 0, 0, 0, 8, 0, 0, 0, // its layout
        12, 0, 0, 0, 7, 0, 0, 0, 4, 0, 0, 0, // the table
        2, 0, 0, 0, b'h', b'i',
    ];

    fn read(bytes: &[u8]) -> Result<(i32, Option<i32>, String)> {
        let file = Flatbuffer::new(bytes);
        let root = file.root()?;
        Ok((root.number(0)?, root.optional(1)?.or(root.optional(9)?), root.text(2)?.into()))
    }

    #[test]
    fn fields_are_found_and_every_cut_is_noticed() {
        assert_eq!(read(&SMALL), Ok((7, None, "hi".into())));
        assert!((0..SMALL.len()).all(|length| read(&SMALL[..length]).is_err()));
    }

    #[test]
    fn one_string_cannot_be_read_without_end() {
        let file = Flatbuffer::new(&SMALL);
        let root = file.root().unwrap();
        assert_eq!(std::iter::repeat(2).map_while(|field| root.text(field).ok()).count(), 17 * limits::REREADS);
    }
}
