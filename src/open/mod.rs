//! Finds a model's file, tells its kind and picks the dialect.

mod foreign;
mod locate;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub use locate::Located;

use crate::base::error::Result;
use crate::dialect::format::{Format, Loaded, Request};
use crate::dialect::tf;
use crate::profile::stored;
use crate::read::pasted;
use crate::read::source::Source;

/// Of two that recognise a file, or find equally good ones in a folder, the earlier is taken.
#[rustfmt::skip]
const FORMATS: &[Format] = &[
    crate::dialect::tflite::load::FORMAT,
    crate::dialect::keras::FORMAT,
    crate::dialect::hlo::FORMAT,
    tf::load::FORMAT,
    crate::dialect::onnx::load::FORMAT,
];

/// Finds the model in a folder, or the file that a path stands for. Any other path is returned as it is.
pub fn locate(path: &Path) -> Result<Located> {
    locate::locate(path, FORMATS)
}

/// Reads a model of any kind, told by its content. `path` finds the files that belong with it.
pub fn load(source: Source, path: Option<&Path>, tags: &[String]) -> Result<Loaded> {
    let request = Request { source: Arc::new(pasted::cleaned(source.decoded())), path, tags };
    let bytes = &request.source[..];
    Ok(match recognised(bytes) {
        Some(format) => (format.load)(&request)?,
        None if bytes.trim_ascii_start().starts_with(b"{") => Loaded::stored("stored report", stored::profile(bytes)?),
        None => return Err(foreign::refusal(bytes, path, &readable_kinds())),
    })
}

/// The paths, from its folder, of the files that the model in this file names as its own.
pub fn named_files(model: &Path) -> BTreeSet<String> {
    // A pipe cannot be read again.
    let Some(Ok(source)) = model.is_file().then(|| Source::open(model)) else { return BTreeSet::new() };
    recognised(&source).into_iter().flat_map(|format| (format.named_files)(&source)).collect()
}

fn recognised(bytes: &[u8]) -> Option<&'static Format> {
    FORMATS.iter().find(|format| (format.recognises)(bytes))
}

fn readable_kinds() -> String {
    let kinds: Vec<&str> = FORMATS.iter().map(|format| format.kinds).collect();
    format!("graphprof reads {}", kinds.join("; "))
}
