//! Rewrites a command line as tfprof's users type it into the one spelling that clap knows.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;

use clap::Subcommand;

use super::commands::{Cli, Command, built};

const OPTIONAL_BOOLEAN: &str = "--account-displayed-op-only";

/// For each long option and alias, whether the next word is its value.
static TAKES_VALUE: LazyLock<BTreeMap<String, bool>> = LazyLock::new(|| {
    let mut options = BTreeMap::<String, bool>::new();
    for option in built::<Cli>().get_subcommands().flat_map(clap::Command::get_arguments) {
        let takes_value = option.get_action().takes_values() && !option.is_require_equals_set();
        for name in option.get_long().into_iter().chain(option.get_all_aliases().unwrap_or_default()) {
            *options.entry(name.to_owned()).or_default() |= takes_value;
        }
    }
    options
});

/// Respells the options, and puts a command first.
pub fn normalise(args: Vec<OsString>) -> Vec<OsString> {
    let mut args = respell(args);
    if lacks_leading_command(&args) {
        let command = take_command(&mut args);
        args.insert(args.len().min(1), command);
    }
    name_node(&mut args);
    args
}

/// `-max_depth` and `--max_depth=3` in kebab case, with `true` or `false` joined to the option that may take one.
pub fn respell(args: Vec<OsString>) -> Vec<OsString> {
    let mut spelled: Vec<OsString> = Vec::with_capacity(args.len());
    for arg in args {
        let text = arg.to_str().unwrap_or_default();
        match spelled.last_mut() {
            Some(last) if last == OPTIONAL_BOOLEAN && is_boolean(text) => last.push(format!("={text}")),
            _ => spelled.push(respelled(text).unwrap_or(arg)),
        }
    }
    spelled
}

fn is_boolean(word: &str) -> bool {
    matches!(word.to_lowercase().as_str(), "true" | "false" | "1" | "0")
}

/// `None` unless the word is an option in one of tfprof's spellings.
fn respelled(word: &str) -> Option<OsString> {
    let (name, value) = word.split_at(word.find('=').unwrap_or(word.len()));
    let is_long_option = name.starts_with('-') && name.len() > 2;
    let is_in_our_spelling = name.starts_with("--") && !name.contains('_');
    if !is_long_option || is_in_our_spelling {
        return None;
    }
    let name = kebab_name(name);
    TAKES_VALUE.contains_key(&name).then(|| format!("--{name}{value}").into())
}

/// `max-depth`, from any spelling of it.
pub fn kebab_name(option: &str) -> String {
    option.trim_start_matches('-').replace('_', "-")
}

fn lacks_leading_command(args: &[OsString]) -> bool {
    let Some(first) = args.get(1) else { return true };
    let asks_of_program = matches!(first.to_str(), Some("-h" | "--help" | "-V" | "--version"));
    !asks_of_program && !is_command(first) && !is_misspelt_command(first)
}

fn is_command(arg: &OsString) -> bool {
    arg.to_str().is_some_and(|name| name == "help" || Command::has_subcommand(name))
}

/// A plain word that names no file and no checkpoint. clap answers it with the nearest command.
fn is_misspelt_command(arg: &OsString) -> bool {
    let path = Path::new(arg);
    arg.as_encoded_bytes().iter().all(u8::is_ascii_lowercase)
        && !path.exists()
        && !path.with_extension("index").exists()
}

/// tfprof takes its files before the command, and without a command it prompts for one.
fn take_command(args: &mut Vec<OsString>) -> OsString {
    if !args.get(1).is_some_and(|first| starts_with(first, "-")) {
        return "summary".into();
    }
    if let Some(at) = positionals(args).into_iter().find(|&at| is_command(&args[at])) {
        return args.remove(at);
    }
    let is_tfprofs = args.iter().any(|arg| starts_with(arg, "--graph-path") || starts_with(arg, "--profile-path"));
    if is_tfprofs { "shell" } else { "summary" }.into()
}

/// `explain [MODEL] NODE` has an optional argument first, which clap cannot parse, so NODE becomes an option.
pub fn name_node(args: &mut Vec<OsString>) {
    let is_explain = args.get(1).is_some_and(|command| command == "explain");
    if is_explain
        && !args.iter().any(|arg| starts_with(arg, "--node"))
        && let [_command, .., node] = positionals(args)[..]
    {
        args.insert(node, "--node".into());
    }
}

pub fn without_positionals(args: &[OsString]) -> Vec<OsString> {
    let positionals = positionals(args);
    (0..args.len()).filter(|at| !positionals.contains(at)).map(|at| args[at].clone()).collect()
}

/// The places of the arguments that are no option and no option's value.
fn positionals(args: &[OsString]) -> Vec<usize> {
    let is_option = |arg: &OsString| starts_with(arg, "-") && arg.len() > 1;
    (1..args.len()).filter(|&at| !is_option(&args[at]) && !wants_value(&args[at - 1])).collect()
}

fn wants_value(arg: &OsString) -> bool {
    let long = arg.to_str().and_then(|arg| arg.strip_prefix("--"));
    arg == "-o" || long.is_some_and(|long| TAKES_VALUE.get(long) == Some(&true))
}

fn starts_with(arg: &OsString, prefix: &str) -> bool {
    arg.as_encoded_bytes().starts_with(prefix.as_bytes())
}
