//! The counts and the Python traces that measured data holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::names::leaf;
use crate::dialect::tf::proto;

/// Characters from which a function's name is cut short.
const LONG_FUNCTION: usize = 20;

pub fn unsigned(value: i64) -> u64 {
    value.try_into().unwrap_or(0)
}

pub fn total(values: impl IntoIterator<Item = i64>) -> u64 {
    values.into_iter().map(unsigned).fold(0, u64::saturating_add)
}

/// Names frames `file.py:line:function`, sharing the text of those that repeat.
pub struct Frames<'a> {
    strings: &'a BTreeMap<i64, String>,
    known: foldhash::HashSet<Arc<str>>,
}

impl<'a> Frames<'a> {
    pub fn new(strings: &'a BTreeMap<i64, String>) -> Self {
        Self { strings, known: Default::default() }
    }

    pub fn trace(&mut self, code: Option<&proto::CodeDef>) -> Vec<Arc<str>> {
        let frames = code.into_iter().flat_map(|code| &code.traces);
        frames.map(|frame| self.shared(&self.name(frame))).collect()
    }

    fn name(&self, frame: &proto::CodeFrame) -> String {
        let file = leaf(self.text(&frame.file, frame.file_id));
        let mut function = self.text(&frame.function, frame.function_id).to_owned();
        if function.chars().count() >= LONG_FUNCTION {
            function = function.chars().take(LONG_FUNCTION - 3).chain("...".chars()).collect();
        }
        format!("{file}:{}:{function}", frame.lineno)
    }

    /// A frame holds a text itself, or else its id.
    fn text<'t>(&'t self, inline: &'t str, id: i64) -> &'t str {
        if inline.is_empty() { self.strings.get(&id).map_or("", String::as_str) } else { inline }
    }

    fn shared(&mut self, name: &str) -> Arc<str> {
        let shared = self.known.get(name).cloned().unwrap_or_else(|| name.into());
        self.known.insert(shared.clone());
        shared
    }
}
