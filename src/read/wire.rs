//! Walks a protobuf message's fields without decoding them, for the messages too large or numerous to copy.

use prost::encoding::{WireType, decode_varint, encode_key, encode_varint};

use crate::base::error::{Error, Result};

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Varint(u64),
    Fixed(&'a [u8]),
    Bytes(&'a [u8]),
}

pub struct Fields<'a> {
    pub rest: &'a [u8],
}

#[cold]
pub fn damaged(detail: impl std::fmt::Display) -> Error {
    Error::new(format!("the data is cut short or damaged ({detail}); copy or export the file again"))
}

pub fn fields(message: &[u8]) -> Fields<'_> {
    Fields { rest: message }
}

/// The last length-delimited field with this number; empty if there is none.
pub fn field(message: &[u8], number: u32) -> Result<&[u8]> {
    fields(message).try_fold(&message[..0], |found, field| match field? {
        (own, Value::Bytes(bytes)) if own == number => Ok(bytes),
        _ => Ok(found),
    })
}

/// The same as text.
pub fn text(message: &[u8], number: u32) -> Result<&str> {
    utf8(field(message, number)?)
}

/// The field at the end of this path of nested messages; empty if there is none.
pub fn nested<'a>(message: &'a [u8], path: &[u32]) -> Result<&'a [u8]> {
    path.iter().try_fold(message, |message, &number| field(message, number))
}

/// The first field with this number, if it is among the message's first few, even if the data ends in its midst.
pub fn leading(message: &[u8], number: u32) -> Option<&[u8]> {
    const LOOKED_AT: usize = 16;
    let mut fields = fields(message);
    for _ in 0..LOOKED_AT {
        let mut rest = fields.rest;
        match fields.next()? {
            Ok((own, Value::Bytes(bytes))) if own == number => return Some(bytes),
            Ok(_) => {}
            Err(_) => {
                let (key, _length) = (varint(&mut rest).ok()?, varint(&mut rest).ok()?);
                return (key == u64::from(number << 3 | 2)).then_some(rest);
            }
        }
    }
    None
}

/// Every length-delimited field with this number.
pub fn repeated(message: &[u8], number: u32) -> impl Iterator<Item = Result<&[u8]>> {
    fields(message).filter_map(move |field| match field {
        Ok((own, Value::Bytes(bytes))) if own == number => Some(Ok(bytes)),
        Ok(_) => None,
        Err(error) => Some(Err(error)),
    })
}

pub fn decode<M: prost::Message + Default>(bytes: &[u8]) -> Result<M> {
    M::decode(bytes).map_err(damaged)
}

pub fn utf8(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| damaged("a name is not UTF-8"))
}

#[inline]
pub fn varint(rest: &mut &[u8]) -> Result<u64> {
    decode_varint(rest).map_err(damaged)
}

#[inline]
pub fn take<'a>(rest: &mut &'a [u8], length: u64) -> Result<&'a [u8]> {
    let left = rest.len();
    usize::try_from(length)
        .ok()
        .and_then(|length| rest.split_off(..length))
        .ok_or_else(|| damaged(format_args!("a field needs {length} bytes where {left} remain")))
}

pub fn put_varint(wire: &mut Vec<u8>, number: u32, value: u64) {
    encode_key(number, WireType::Varint, wire);
    encode_varint(value, wire);
}

pub fn put_float(wire: &mut Vec<u8>, number: u32, value: f32) {
    prost::encoding::float::encode(number, &value, wire);
}

pub fn put_double(wire: &mut Vec<u8>, number: u32, value: f64) {
    prost::encoding::double::encode(number, &value, wire);
}

pub fn put_bytes(wire: &mut Vec<u8>, number: u32, bytes: &[u8]) {
    encode_key(number, WireType::LengthDelimited, wire);
    encode_varint(bytes.len() as u64, wire);
    wire.extend_from_slice(bytes);
}

impl<'a> Fields<'a> {
    /// Most fields are bytes whose key and length take one byte each.
    #[inline]
    fn read_short(&mut self) -> Option<(u32, Value<'a>)> {
        let &[key @ 8..0x80, length @ ..0x80, ref after @ ..] = self.rest else { return None };
        let (bytes, rest) = after.split_at_checked(length.into()).filter(|_| key & 7 == 2)?;
        self.rest = rest;
        Some(((key >> 3).into(), Value::Bytes(bytes)))
    }

    fn read(&mut self) -> Result<(u32, Value<'a>)> {
        let rest = &mut self.rest;
        let key = varint(rest)?;
        let value = match key & 7 {
            _ if key >> 3 == 0 => return Err(damaged("a field has the number 0")),
            0 => Value::Varint(varint(rest)?),
            1 => Value::Fixed(take(rest, 8)?),
            2 => Value::Bytes(varint(rest).and_then(|length| take(rest, length))?),
            5 => Value::Fixed(take(rest, 4)?),
            other => return Err(damaged(format_args!("a field has the wire type {other}"))),
        };
        Ok(((key >> 3) as u32, value))
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Result<(u32, Value<'a>)>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if let Some(field) = self.read_short() {
            return Some(Ok(field));
        }
        (!self.rest.is_empty()).then(|| self.read().inspect_err(|_| self.rest = &[]))
    }
}
