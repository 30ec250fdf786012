//! Distinct strings, numbered in order of arrival and kept in one buffer.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hasher};
use std::path::Path;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use memchr::memmem::Finder;

#[derive(Clone, Default, Debug)]
pub struct Names {
    text: String,
    /// Where each name ends in `text`.
    ends: Vec<usize>,
    table: HashTable<Slot>,
    hasher: RandomState,
}

/// It has the name's hash, so that neither growing the table nor a near miss reads the text.
#[derive(Clone, Copy, Debug)]
struct Slot {
    id: u32,
    hash: u32,
}

/// The table takes a place from a hash's lowest bits, and a tag from its highest.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn text_len(&self) -> usize {
        self.text.len()
    }

    #[inline]
    pub fn get(&self, id: u32) -> &str {
        &self.text[self.span(id)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|id| self.get(id))
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.find_hashed(name.as_bytes(), self.hash(name.as_bytes()))
    }

    /// Each name that holds `part`, in order, with the place where it first does. One search covers all the names.
    pub fn containing(&self, part: &str) -> impl Iterator<Item = (u32, usize)> {
        let (finder, mut id) = (Finder::new(part), 0);
        std::iter::from_fn(move || {
            while id < self.len() as u32 {
                let from = self.span(id).start;
                let found = from + finder.find(&self.text.as_bytes()[from..])?;
                id += self.ends[id as usize..].iter().take_while(|&&end| end <= found).count() as u32;
                let span = self.span(id);
                id += 1;
                if found + part.len() <= span.end {
                    return Some((id - 1, found - span.start));
                }
            }
            None
        })
    }

    pub fn intern(&mut self, name: &str) -> u32 {
        let hash = self.hash(name.as_bytes());
        self.find_hashed(name.as_bytes(), hash).unwrap_or_else(|| self.push(name, hash))
    }

    /// Like [`Self::intern`], checking for UTF-8 only when the name is new.
    #[inline]
    pub fn intern_bytes(&mut self, name: &[u8]) -> Result<u32, simdutf8::basic::Utf8Error> {
        let hash = self.hash(name);
        match self.find_hashed(name, hash) {
            Some(id) => Ok(id),
            None => Ok(self.push(simdutf8::basic::from_utf8(name)?, hash)),
        }
    }

    /// Makes room for this many more names.
    pub fn reserve(&mut self, names: usize) {
        self.ends.reserve(names);
        self.table.reserve(names, |slot| widened(slot.hash));
    }

    #[inline]
    fn span(&self, id: u32) -> std::ops::Range<usize> {
        let id = id as usize;
        (if id == 0 { 0 } else { self.ends[id - 1] })..self.ends[id]
    }

    #[inline]
    fn hash(&self, name: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(name);
        hasher.finish() as u32
    }

    #[inline]
    fn find_hashed(&self, name: &[u8], hash: u32) -> Option<u32> {
        // Most nodes have the empty device name, and memcmp is slow on an empty string's dangling pointer.
        let is_same = |known: &[u8]| if name.is_empty() { known.is_empty() } else { known == name };
        let is_wanted = |slot: &Slot| slot.hash == hash && is_same(&self.text.as_bytes()[self.span(slot.id)]);
        self.table.find(widened(hash), is_wanted).map(|slot| slot.id)
    }

    fn push(&mut self, name: &str, hash: u32) -> u32 {
        let id = self.len() as u32;
        self.text.push_str(name);
        self.ends.push(self.text.len());
        self.table.insert_unique(widened(hash), Slot { id, hash }, |slot| widened(slot.hash));
        id
    }
}

/// How often each name has been asked for, of those that were asked for again.
#[derive(Default)]
pub struct Namesakes(HashMap<u32, u32>);

impl Namesakes {
    /// Adds a name. If it is taken, the new one has `mark` and a number after it, as in `dense~2`.
    pub fn add(&mut self, names: &mut Names, name: &str, mark: char) -> u32 {
        let fresh = names.len() as u32;
        let taken = names.intern(name);
        while names.len() as u32 == fresh {
            let count = self.0.entry(taken).and_modify(|count| *count += 1).or_insert(2);
            names.intern(&format!("{name}{mark}{count}"));
        }
        fresh
    }
}

/// `dense_3` without the number that TensorFlow adds to make a name unique.
pub fn without_number(name: &str) -> &str {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    if stem.len() < name.len() { stem.strip_suffix('_').unwrap_or(name) } else { name }
}

/// What follows the last slash.
pub fn leaf(name: &str) -> &str {
    split_leaf(name).map_or(name, |(_, leaf)| leaf)
}

/// What precedes the last slash, and what follows it.
#[inline]
pub fn split_leaf(name: &str) -> Option<(&str, &str)> {
    let slash = name.bytes().rposition(|byte| byte == b'/')?;
    Some((&name[..slash], &name[slash + 1..]))
}

/// Puts `layer_2` before `layer_10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let start = common - a[..common].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    // Of two numbers at the first difference, the longer is the larger.
    let digits = |name: &[u8]| name[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    match (digits(a), digits(b)) {
        (0, _) | (_, 0) => a[common..].cmp(&b[common..]),
        (left, right) => left.cmp(&right).then_with(|| a[common..].cmp(&b[common..])),
    }
}

/// The end of a path, back to the first part that tells one model from another. A page may be passed on, so it
/// says no more of where the file lies.
pub fn of_model(path: &Path) -> String {
    let is_usual = |part: &Path| {
        let stem = part.to_string_lossy().split('.').next().unwrap_or_default().to_owned();
        ["model", "saved_model", "frozen", "graph", "checkpoint"].contains(&&*stem) || stem.parse::<u64>().is_ok()
    };
    let path = if path.file_name().is_some() { path.to_owned() } else { path.canonicalize().unwrap_or_default() };
    let mut parts = Vec::new();
    for part in path.ancestors().map_while(Path::file_name) {
        parts.insert(0, part.to_string_lossy());
        if !is_usual(part.as_ref()) {
            break;
        }
    }
    while parts.len() > 1 && parts[parts.len() - 1].starts_with("saved_model") {
        parts.pop();
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_found_within_names_and_never_across_them() {
        let mut names = Names::default();
        for name in ["xa", "", "aa", "b", "baaa", "a"] {
            names.intern(name);
        }
        assert_eq!(names.containing("aa").collect::<Vec<_>>(), [(2, 0), (4, 1)]);
    }

    #[test]
    fn numbers_in_names_sort_by_value() {
        let sorted = ["a", "a/b", "a1", "a1/b", "a1_x", "a2", "a10", "a10_2", "a10_11", "a_", "ab"];
        for (at, a) in sorted.iter().enumerate() {
            for (other, b) in sorted.iter().enumerate() {
                assert_eq!(natural_order(a, b), at.cmp(&other), "{a} and {b}");
            }
        }
    }

    #[test]
    fn a_model_is_named_by_the_end_of_its_path() {
        let name = |path| of_model(Path::new(path));
        assert_eq!(name("/home/a/nets/vit.onnx"), "vit.onnx");
        assert_eq!(name("/home/a/bert/saved_model/saved_model.pb"), "bert");
        assert_eq!(name("serving/ranker/3/saved_model.pb"), "ranker/3");
        assert_eq!(name("runs/b/model.pb"), "b/model.pb");
    }
}
