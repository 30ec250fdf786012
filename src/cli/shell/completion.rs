//! Completes commands, options in either spelling, their values, and node names a scope at a time.

use clap::{Arg, Command};
use rustyline::completion::Completer;
use rustyline::{Context, Helper, Highlighter, Hinter, Validator};

use super::{Line, OWN_COMMANDS};
use crate::cli::commands::built;
use crate::cli::spelling::kebab_name;

#[derive(Helper, Hinter, Highlighter, Validator)]
pub struct Completion {
    pub names: Vec<String>,
}

impl Completer for Completion {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.of_last_word(&line[..cursor]))
    }
}

impl Completion {
    /// Where the word starts, and what it may become.
    fn of_last_word(&self, line: &str) -> (usize, Vec<String>) {
        let start = line.rfind([' ', ',', '=']).map_or(0, |at| at + 1);
        let (before, typed) = line.split_at(start);
        let earlier: Vec<&str> = before.split([' ', '=']).filter(|word| !word.is_empty()).collect();

        let mut candidates = self.candidates(&earlier, typed);
        candidates.retain(|candidate| candidate.starts_with(typed) && !candidate.contains(char::is_control));
        candidates.sort();
        candidates.dedup();
        // A value may go on, with a comma or a deeper scope.
        let is_value = !earlier.is_empty() && !typed.starts_with('-');
        if let ([only], false) = (&mut candidates[..], is_value) {
            only.push(' ');
        }
        (start, candidates)
    }

    fn candidates(&self, earlier: &[&str], typed: &str) -> Vec<String> {
        let commands = built::<Line>();
        if let [] | ["help"] = earlier {
            let reports = commands.get_subcommands().map(Command::get_name);
            return reports.chain(OWN_COMMANDS.map(|(name, _)| name)).map(String::from).collect();
        }
        // `set` takes the options of a view.
        let command = commands.find_subcommand(earlier[0]).or(commands.find_subcommand("scope"));
        let options: Vec<&Arg> = command.into_iter().flat_map(Command::get_opts).collect();
        let longs = options.iter().filter_map(|option| option.get_long());
        if typed.starts_with("--") {
            longs.map(|long| format!("--{long}")).collect()
        } else if typed.starts_with('-') {
            longs.map(|long| format!("-{}", long.replace('-', "_"))).collect()
        } else {
            values_of_last_option(earlier, &options).unwrap_or_else(|| self.next_scopes(typed))
        }
    }

    fn next_scopes(&self, typed: &str) -> Vec<String> {
        let to_next_slash = |name: &String| {
            let scope = name.strip_prefix(typed)?.split_inclusive('/').next()?;
            Some(format!("{typed}{scope}"))
        };
        self.names.iter().filter_map(to_next_slash).collect()
    }
}

/// `None` unless the option has a fixed set of them.
fn values_of_last_option(earlier: &[&str], options: &[&Arg]) -> Option<Vec<String>> {
    let name = kebab_name(earlier.iter().rfind(|word| word.starts_with('-'))?);
    let values = options.iter().find(|option| option.get_long() == Some(&name))?.get_possible_values();
    (!values.is_empty()).then(|| values.iter().map(|value| value.get_name().to_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_options_values_and_scopes_are_completed() {
        let completion = Completion { names: ["net/a/kernel", "net/a/bias", "net/b"].map(String::from).to_vec() };
        let complete = |line| completion.of_last_word(line).1;
        assert_eq!(complete("flo"), ["flops "]);
        assert_eq!(complete("set -max_d"), ["-max_depth "]);
        assert_eq!(complete("scope --roll"), ["--rollup "]);
        assert_eq!(complete("scope -select params,mac"), ["macs"]);
        assert_eq!(complete("explain net/"), ["net/a/", "net/b"]);
    }
}
