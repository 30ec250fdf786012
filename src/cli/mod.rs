//! The command line: arguments to a request, and a report to its destination.

mod args;
mod choice;
mod commands;
mod compare;
mod deliver;
mod diff;
mod filters;
mod hardware;
mod heap;
mod labels;
mod llm;
mod manual;
mod ops;
mod output;
mod session;
mod several;
mod shell;
mod shrunken;
mod single;
mod sizes;
mod spelling;
mod throughput;
mod verdict;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Once;

use clap::Parser;

use commands::{Cli, Command};
use output::say;
use verdict::Verdict;

use crate::base::error::Result;

/// Runs graphprof with these arguments, the program's name first.
pub fn run(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    static HEAP: Once = Once::new();
    HEAP.call_once(heap::prepare);
    shrunken::report_as_error();
    let given: Vec<OsString> = args.into_iter().collect();
    let is_bare = given.len() <= 1;
    let args = spelling::normalise(given);
    match Cli::try_parse_from(&args).map(|cli| dispatch(cli.command, &args)) {
        Ok(Ok(Verdict::Passed)) => ExitCode::SUCCESS,
        Ok(Ok(Verdict::Failed)) => ExitCode::from(1),
        Ok(Err(error)) => {
            say("error", &error.to_string());
            if is_bare {
                say("note", "run `graphprof MODEL`; `graphprof --help` lists the other commands");
            }
            ExitCode::from(2)
        }
        Err(usage) => {
            let _ = usage.print();
            ExitCode::from(if usage.use_stderr() { 2 } else { 0 })
        }
    }
}

fn dispatch(command: Command, args: &[OsString]) -> Result<Verdict> {
    match command {
        Command::Single(command) => {
            let mut session = session::Session::open_briefly(&command.common().source)?;
            let verdict = single::run(&command, &mut session);
            // The process is about to end, and freeing a large graph would only delay that.
            std::mem::forget(session);
            verdict
        }
        Command::Compare(args) => compare::compare(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Sweep(args) => compare::sweep(&args),
        Command::Throughput(args) => throughput::run(&args),
        Command::Llm(args) => llm::run(&args),
        Command::Devices(target) => {
            deliver::deliver(&crate::view::plan::device_list::report(), &target, &[]).map(|()| Verdict::Passed)
        }
        Command::Shell(common) => shell::run(&common.source, args),
        Command::Ops(args) => ops::run(&args),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man_page(),
    }
}
