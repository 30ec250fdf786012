//! Says what a file is that no dialect reads, and what to do about it.

use std::path::Path;

use crate::base::error::{Error, quoted};
use crate::read::text;

const TAR_MARK_AT: usize = 257;

/// The first bytes of a packed file, its kind, and the command that unpacks it.
const PACKED: [(&[u8], &str, &str); 6] = [
    (b"PK\x03\x04", "a zip archive", "unzip"),
    (b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", "7z x"),
    (b"\x1f\x8b", "compressed with gzip", "gunzip"),
    (b"\xfd7zXZ", "compressed with xz", "unxz"),
    (b"BZh", "compressed with bzip2", "bunzip2"),
    (b"\x28\xb5\x2f\xfd", "compressed with Zstandard", "unzstd"),
];

/// `path` serves only to word the remedy.
pub fn refusal(bytes: &[u8], path: Option<&Path>, readable: &str) -> Error {
    let path = path.map_or("FILE".into(), |path| path.display().to_string());
    let known = pytorch(bytes).or_else(|| packed(bytes, &path));
    Error::new(known.unwrap_or_else(|| no_model(bytes, readable)))
}

fn pytorch(bytes: &[u8]) -> Option<String> {
    let first_member = bytes.strip_prefix(b"PK\x03\x04")?;
    memchr::memmem::find(&first_member[..first_member.len().min(128)], b"/data.pkl")?;
    Some("this is a PyTorch file; export the model with torch.onnx.export".into())
}

fn packed(bytes: &[u8], path: &str) -> Option<String> {
    let is_tar = bytes.get(TAR_MARK_AT..).is_some_and(|rest| rest.starts_with(b"ustar"));
    let (kind, command) = match PACKED.iter().find(|(mark, ..)| bytes.starts_with(mark)) {
        Some(_) if path.contains(".tar.") || path.ends_with(".tgz") => ("a compressed tar archive", "tar -xf"),
        Some(&(_, kind, command)) => (kind, command),
        None if is_tar => ("a tar archive", "tar -xf"),
        None => return None,
    };
    let path = shlex::try_quote(path).unwrap_or_default();
    Some(format!("this file is {kind}; unpack it with `{command} {path}`, and name the model that comes out"))
}

fn no_model(bytes: &[u8], readable: &str) -> String {
    if bytes.trim_ascii_start().is_empty() {
        "the file is empty; export the model again".into()
    } else if bytes.starts_with(b"version https://git-lfs") {
        "this is a Git LFS pointer, not the model; run `git lfs pull`".into()
    } else if text::is_text(bytes) {
        let start = quoted(&first_words(bytes));
        format!(
            "this text is no model: it starts with {start}, and not with JSON's `{{` or a field such as `node {{`. \
             Remove any text around the model; {readable}"
        )
    } else {
        format!(
            "this is no model, or one that is cut short; {readable}. \
             Run data goes with --run-meta, and an op log with --op-log"
        )
    }
}

/// The start of the first line that is no comment.
fn first_words(text: &[u8]) -> String {
    const LONGEST: usize = 40;
    let mut lines = text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
    let line = lines.find(|line| !line.is_empty() && !line.starts_with(b"#")).unwrap_or_default();
    String::from_utf8_lossy(&line[..line.len().min(LONGEST)]).into_owned()
}
