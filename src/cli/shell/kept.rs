//! The options that `set` keeps for later commands.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::{self, Display};

use crate::cli::spelling::{kebab_name, without_positionals};

/// The options that name what is loaded, each of which has a second name that ends in `-path`.
const FILE_OPTIONS: [&str; 6] = ["graph", "profile", "tags", "run-meta", "op-log", "checkpoint"];

/// Options by name, each with the words that gave it.
pub struct Kept(BTreeMap<String, Vec<OsString>>);

impl Kept {
    /// The program's own options, but for those that have done their work once the files are loaded.
    pub fn of_program(args: &[OsString]) -> Self {
        let mut options = by_option(&without_positionals(args));
        options.retain(|name, _| !name.is_empty() && !FILE_OPTIONS.contains(&name.trim_end_matches("-path")));
        Self(options)
    }

    pub fn set(&mut self, words: &[OsString]) {
        self.0.extend(by_option(words));
    }

    /// Without names, all are forgotten.
    pub fn unset(&mut self, names: &[OsString]) {
        if names.is_empty() {
            self.0.clear();
        }
        for name in names {
            self.0.remove(&kebab_name(&name.to_string_lossy()));
        }
    }

    /// A command's words, and then the kept options that it does not give itself.
    pub fn added_to(&self, mut words: Vec<OsString>) -> Vec<OsString> {
        let given = by_option(&words);
        for (name, kept) in &self.0 {
            if !given.contains_key(name) {
                words.extend_from_slice(kept);
            }
        }
        words
    }
}

/// An option to a line.
impl Display for Kept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.values().try_for_each(|words| writeln!(f, "{}", words.join(" ".as_ref()).display()))
    }
}

/// Groups words by the option that they belong to. What comes before any option is under the empty name.
fn by_option(words: &[OsString]) -> BTreeMap<String, Vec<OsString>> {
    let mut options = BTreeMap::<String, Vec<OsString>>::new();
    let mut current = "";
    for word in words {
        current = word.to_str().and_then(option_name).unwrap_or(current);
        options.entry(current.to_owned()).or_default().push(word.clone());
    }
    options
}

fn option_name(word: &str) -> Option<&str> {
    if word == "-o" { Some("output") } else { word.strip_prefix("--")?.split('=').next() }
}
