//! A model's text without what people put around it: a Markdown fence, quotes, or comments in JSON.

use std::ops::Range;

use memchr::memmem;

use super::source::Source;
use super::text::is_text;

const FENCE: &[u8] = b"```";

/// What is dropped becomes spaces, so that errors give the file's own lines and columns.
pub fn cleaned(source: Source) -> Source {
    if !is_text(&source) {
        return source;
    }
    let source = blanked(source, fences);
    let source = unquoted(&source).map_or(source, Source::from);
    blanked(source, json_comments)
}

fn blanked(source: Source, find: fn(&[u8]) -> Vec<Range<usize>>) -> Source {
    let spans = find(&source);
    if spans.is_empty() {
        return source;
    }
    let mut text = source.to_vec();
    for at in spans.into_iter().flatten() {
        if text[at] != b'\n' {
            text[at] = b' ';
        }
    }
    text.into()
}

/// The first and the last line, if both are fences.
fn fences(text: &[u8]) -> Vec<Range<usize>> {
    let start = text.len() - text.trim_ascii_start().len();
    if !text[start..].starts_with(FENCE) || !text.trim_ascii_end().ends_with(FENCE) {
        return Vec::new();
    }
    let end = text.trim_ascii_end().len();
    vec![start..start + line_length(&text[start..]), end - FENCE.len()..end]
}

/// `json.dump(model.to_json(), file)` writes the config as one string.
fn unquoted(text: &[u8]) -> Option<Vec<u8>> {
    let is_quoted_object = text.trim_ascii_start().starts_with(b"\"{");
    is_quoted_object.then(|| serde_json::from_slice(text).ok().map(String::into_bytes))?
}

/// None unless the text is a JSON object.
fn json_comments(text: &[u8]) -> Vec<Range<usize>> {
    let (mut comments, mut at, mut has_begun) = (Vec::new(), 0, false);
    while let Some(&byte) = text.get(at) {
        if let Some(length) = comment_length(&text[at..]) {
            comments.push(at..at + length);
            at += length;
            continue;
        }
        has_begun |= byte == b'{';
        if !has_begun && !byte.is_ascii_whitespace() {
            return Vec::new();
        }
        at += if byte == b'"' { string_length(&text[at..]) } else { 1 };
    }
    if has_begun { comments } else { Vec::new() }
}

/// Of the comment that the text starts with.
fn comment_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'#', ..] | [b'/', b'/', ..] => Some(line_length(text)),
        [b'/', b'*', rest @ ..] => Some(memmem::find(rest, b"*/").map_or(text.len(), |at| at + "/**/".len())),
        _ => None,
    }
}

/// Of the string that the text starts with, and its quotes.
fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'"') {
        at += if byte == b'\\' { 2 } else { 1 };
    }
    at + 1
}

fn line_length(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    fn cleaned(text: &str) -> String {
        String::from_utf8(super::cleaned(text.as_bytes().to_vec().into()).to_vec()).unwrap()
    }

    #[test]
    fn comments_become_spaces_and_strings_stay() {
        assert_eq!(cleaned("# a\n{/*\n*/\"//\\\"#\": 1} // b"), "   \n{  \n  \"//\\\"#\": 1}     ");
        assert_eq!(cleaned("{\"cut # short\\"), "{\"cut # short\\");
    }

    #[test]
    fn other_text_and_binary_data_stay() {
        for text in ["# a\nnode { name: 'a//b#c' }", "\n{\n\x05a//b#\x12", "```\nnode {}"] {
            assert_eq!(cleaned(text), text);
        }
    }
}
