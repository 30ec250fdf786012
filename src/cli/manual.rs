//! Completions and the man page, both from the clap definitions.

use clap::builder::StyledStr;
use clap::{Arg, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::commands::{Cli, built};
use super::output::to_stdout;
use super::verdict::Verdict;
use crate::base::error::Result;

pub fn completions(shell: clap_complete::Shell) -> Result<Verdict> {
    // The generator panics if a write fails, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "graphprof", &mut script);
    to_stdout(|out| out.write_all(&script)).map(|()| Verdict::Passed)
}

/// One page: the commands, the options that they share, then each one's own.
pub fn man_page() -> Result<Verdict> {
    let cli = built::<Cli>();
    let shared = cli.find_subcommand("summary").into_iter().flat_map(clap::Command::get_arguments).cloned();
    let page = Cli::command().args(shared.filter(|arg| arg.get_id() != "help"));
    let man = Man::new(page.clone());
    to_stdout(|out| {
        man.render_title(out)?;
        man.render_name_section(out)?;
        commands(&cli, &page).to_writer(out)?;
        man.render_options_section(out)?;
        man.render_extra_section(out)
    })?;
    Ok(Verdict::Passed)
}

/// Each command, with the options that the page does not list for all.
fn commands(cli: &clap::Command, page: &clap::Command) -> Roff {
    let is_own = |option: &&Arg| page.get_arguments().all(|shared| shared.get_id() != option.get_id());
    let mut text = Roff::new();
    text.control("SH", ["SYNOPSIS"]).text([roman("graphprof [COMMAND] [MODEL] [OPTIONS]")]);
    text.control("SH", ["COMMANDS"]);
    for command in cli.get_subcommands() {
        add_entry(&mut text, command.get_name(), command.get_about());
        text.control("RS", []);
        for option in command.get_opts().filter(is_own) {
            add_entry(&mut text, &format!("--{}", option.get_long().unwrap_or_default()), option.get_help());
        }
        text.control("RE", []);
    }
    text
}

fn add_entry(text: &mut Roff, name: &str, help: Option<&StyledStr>) {
    text.control("TP", []).text([roman(name)]).text([roman(help.unwrap_or_default().to_string())]);
}
