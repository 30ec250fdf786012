//! The shell: the same commands and options, on a model that is loaded once.

mod completion;
mod kept;
mod prompt;
mod script;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;

use clap::{CommandFactory, Parser};

use super::args::Source;
use super::commands::Single;
use super::output::to_stdout;
use super::session::Session;
use super::verdict::Verdict;
use super::{single, spelling};
use crate::base::error::{Error, Result, bail, quoted};
use kept::Kept;

const OWN_COMMANDS: [(&str, &str); 4] = [
    ("set", "Keep options for later commands, as in `set -max_depth 3`; alone, list them"),
    ("unset", "Forget the options named, or all of them"),
    ("help", "This list, or with a command its options"),
    ("quit", "Leave; so does Ctrl-D"),
];

#[derive(Parser)]
#[command(name = "", no_binary_name = true, args_override_self = true, disable_help_subcommand = true)]
struct Line {
    #[command(subcommand)]
    command: Single,
}

struct Shell {
    session: Session,
    kept: Kept,
    verdict: Verdict,
}

/// `args` are the program's own, whose options hold for every command until they are unset.
pub fn run(source: &Source, args: &[OsString]) -> Result<Verdict> {
    let mut shell = Shell { session: Session::open(source)?, kept: Kept::of_program(args), verdict: Verdict::Passed };
    if io::stdin().is_terminal() {
        prompt::run(&mut shell)?;
        return Ok(Verdict::Passed);
    }
    script::run(&mut shell)?;
    Ok(shell.verdict)
}

impl Shell {
    fn execute(&mut self, line: &str) -> Result<ControlFlow<()>> {
        let words = split(line)?;
        let Some((command, rest)) = words.split_first() else { return Ok(ControlFlow::Continue(())) };
        match (command.to_str().unwrap_or_default(), rest) {
            ("quit" | "exit", []) => return Ok(ControlFlow::Break(())),
            ("help", []) => help()?,
            ("help", [topic, ..]) => self.report(vec![topic.clone(), "--help".into()])?,
            ("set", []) => to_stdout(|out| write!(out, "{}", self.kept))?,
            ("set", options) => self.set(options)?,
            ("unset", names) => self.kept.unset(names),
            (name, _) if Line::command().find_subcommand(name).is_none() => {
                bail!("there is no command {}; `help` lists them", quoted(name))
            }
            _ => self.report(words)?,
        }
        Ok(ControlFlow::Continue(()))
    }

    fn set(&mut self, options: &[OsString]) -> Result<()> {
        // A bad option is refused now, and not by every later command.
        parse([&["scope".into()], options].concat())?;
        self.kept.set(options);
        Ok(())
    }

    fn report(&mut self, words: Vec<OsString>) -> Result<()> {
        let Some(command) = parse(self.kept.added_to(words))? else { return Ok(()) };
        if let Verdict::Failed = single::run(&command, &mut self.session)? {
            self.verdict = Verdict::Failed;
        }
        Ok(())
    }
}

/// Splits at spaces outside quotes, and drops a `#` comment. A backslash is plain, since regexes are full of them.
fn split(line: &str) -> Result<Vec<OsString>> {
    const STAND_IN: &str = "\0";
    let words = shlex::split(&line.replace('\\', STAND_IN)).ok_or_else(|| Error::new("a quote is not closed"))?;
    Ok(spelling::respell(words.into_iter().map(|word| word.replace(STAND_IN, "\\").into()).collect()))
}

/// `None` if help was asked for, and printed.
fn parse(mut words: Vec<OsString>) -> Result<Option<Single>> {
    // In the place of the program's name.
    words.insert(0, OsString::new());
    spelling::name_node(&mut words);
    match Line::try_parse_from(&words[1..]) {
        Ok(line) if line.command.common().source != Source::default() => {
            bail!("the files are loaded already; start a new shell for others")
        }
        Ok(line) => Ok(Some(line.command)),
        Err(usage) if usage.use_stderr() => bail!("{}", usage.to_string().trim_start_matches("error: ").trim_end()),
        Err(help) => to_stdout(|out| write!(out, "{help}")).map(|()| None),
    }
}

fn help() -> Result<()> {
    to_stdout(|out| {
        let mut list = |name: &str, about: &str| writeln!(out, "  {name:<9} {about}");
        for command in Line::command().get_subcommands() {
            list(command.get_name(), &command.get_about().unwrap_or_default().to_string())?;
        }
        OWN_COMMANDS.iter().try_for_each(|(name, about)| list(name, about))
    })
}
