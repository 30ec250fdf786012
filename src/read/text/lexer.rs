//! The tokens of protobuf's text format.

use std::fmt::Display;

use crate::base::error::{Error, Result};
use crate::read::source::Sweeper;

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, rest: text }
    }

    pub fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// The next byte that is no space and in no comment.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            self.rest = self.rest.trim_ascii_start();
            match self.rest.first() {
                Some(b'#') => {
                    self.rest = &self.rest[memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len())..]
                }
                next => return next.copied(),
            }
        }
    }

    pub fn advance(&mut self) {
        self.rest.split_off_first();
    }

    #[inline]
    pub fn eat(&mut self, symbol: u8) -> bool {
        (self.peek() == Some(symbol)).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, symbol: u8) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected(format_args!("`{}`", symbol as char))) }
    }

    /// A name or a number; empty if neither comes next.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.peek();
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'+');
        let length = self.rest.iter().position(|byte| !is_in_word(byte));
        self.rest.split_off(..length.unwrap_or(self.rest.len())).unwrap_or_default()
    }

    pub fn field_name(&mut self, closer: Option<u8>) -> Result<&'a [u8]> {
        // Extensions and Any are named in square brackets.
        if self.peek() == Some(b'[')
            && let Some(end) = memchr::memchr(b']', self.rest)
        {
            return Ok(self.rest.split_off(..=end).unwrap_or_default());
        }
        match (self.word(), closer) {
            ([], Some(closer)) => Err(self.unexpected(format_args!("a field name or `{}`", closer as char))),
            ([], None) => Err(self.unexpected("a field name")),
            (name, _) => Ok(name),
        }
    }

    /// Appends adjacent strings, unescaped. Past `limit` bytes of text the rest is only skipped.
    pub fn strings(&mut self, out: &mut Vec<u8>, limit: usize, sweeper: &mut Sweeper) -> Result<()> {
        while let Some(quote @ (b'"' | b'\'')) = self.peek() {
            let opening = self.clone();
            self.advance();
            let stop = self.offset().saturating_add(limit);
            loop {
                let is_kept = self.offset() < stop;
                let found = if is_kept {
                    memchr::memchr3(quote, b'\\', b'\n', self.rest)
                } else {
                    memchr::memchr2(quote, b'\n', self.rest)
                };
                let Some(at) = found.filter(|&at| self.rest[at] != b'\n') else {
                    return Err(opening.error("a string does not end on its line"));
                };
                let (plain, mark) = (&self.rest[..at], self.rest[at]);
                self.rest = &self.rest[at + 1..];
                if is_kept {
                    out.extend_from_slice(plain);
                } else {
                    sweeper.passed(self.offset());
                }
                if mark == b'\\' {
                    self.escape(out)?;
                } else if is_kept || plain.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
                    break;
                }
            }
        }
        Ok(())
    }

    fn escape(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let letter = self.rest.first().copied().unwrap_or_default();
        if !letter.is_ascii_digit() {
            self.advance();
        }
        let code = match letter {
            b'0'..=b'7' => self.digits(8, 3),
            b'x' | b'X' => self.digits(16, 2),
            b'u' | b'U' => {
                let symbol = self.digits(16, if letter == b'u' { 4 } else { 8 }).and_then(char::from_u32);
                let symbol = symbol.ok_or_else(|| self.error("an escape is no Unicode character"))?;
                out.extend(symbol.encode_utf8(&mut [0; 4]).bytes());
                return Ok(());
            }
            b'\\' | b'\'' | b'"' | b'?' => Some(letter.into()),
            _ => b"abtnvfr".iter().position(|&named| named == letter).map(|index| index as u32 + 7),
        };
        out.push(code.ok_or_else(|| self.error("a string has an unknown escape"))? as u8);
        Ok(())
    }

    fn digits(&mut self, radix: u32, most: usize) -> Option<u32> {
        let (mut count, mut value) = (0, 0);
        while let Some(digit) =
            self.rest.get(count).filter(|_| count < most).and_then(|&byte| char::from(byte).to_digit(radix))
        {
            (count, value) = (count + 1, value * radix + digit);
        }
        self.rest = &self.rest[count..];
        (count > 0).then_some(value)
    }

    pub fn unexpected(&self, expected: impl Display) -> Error {
        let mut next = self.clone();
        if next.peek().is_none() {
            return next.error(format_args!("expected {expected}, but the text ends, so the file is cut short"));
        }
        let word = next.rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        let found = word[..word.len().min(30)].escape_ascii();
        next.error(format_args!("expected {expected}, but found `{found}`"))
    }

    pub fn error(&self, message: impl Display) -> Error {
        let before = &self.text[..self.offset()];
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let column = before.len() - memchr::memrchr(b'\n', before).map_or(0, |at| at + 1) + 1;
        Error::new(format!("line {line}, column {column}: {message}; mend the text or export it again"))
    }
}
