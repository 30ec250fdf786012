//! Commands from a file or a pipe. Each runs as soon as its line is whole, and the first error ends them.

use std::io::{self, BufRead};

use encoding_rs::{Decoder, UTF_8};

use super::Shell;
use crate::base::error::{Error, Result};

pub fn run(shell: &mut Shell) -> Result<()> {
    let mut lines = Lines { decoder: UTF_8.new_decoder(), pending: String::new(), is_at_end: false };
    for number in 1.. {
        let unreadable = |error| Error::new(format!("cannot read the commands: {error}"));
        let Some(line) = lines.next_line().map_err(unreadable)? else { break };
        for command in line.split(['\r', '\n']) {
            if shell.execute(command).map_err(|error| error.at(format!("line {number}")))?.is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Standard input as text.
struct Lines {
    decoder: Decoder,
    pending: String,
    is_at_end: bool,
}

impl Lines {
    fn next_line(&mut self) -> io::Result<Option<String>> {
        let mut searched = 0;
        while !self.is_at_end && !self.pending[searched..].contains('\n') {
            searched = self.pending.len();
            self.read_more()?;
        }
        let end = self.pending.find('\n').map_or(self.pending.len(), |at| at + 1);
        Ok((end > 0).then(|| self.pending.drain(..end).collect()))
    }

    fn read_more(&mut self) -> io::Result<()> {
        let mut input = io::stdin().lock();
        let bytes = input.fill_buf()?;
        self.is_at_end = bytes.is_empty();
        self.pending.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let (_, read, _) = self.decoder.decode_to_string(bytes, &mut self.pending, self.is_at_end);
        input.consume(read);
        Ok(())
    }
}
