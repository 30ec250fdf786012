//! Commands typed at a terminal, with history and completion.

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::Shell;
use super::completion::Completion;
use crate::base::error::{Error, Result};
use crate::cli::output::say;
use crate::profile::settings::Settings;

pub fn run(shell: &mut Shell) -> Result<()> {
    let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
    let mut editor = Editor::<Completion, FileHistory>::with_config(config).map_err(unreadable)?;
    editor.set_helper(Some(Completion { names: node_names(shell) }));
    // History is a convenience, so a home that cannot hold it is no error.
    let history = std::env::home_dir().map(|home| home.join(".graphprof_history"));
    if let Some(path) = &history {
        let _ = editor.load_history(path);
    }
    loop {
        let line = match editor.readline("graphprof> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(unreadable(error)),
        };
        match shell.execute(&line) {
            Ok(flow) if flow.is_break() => return Ok(()),
            Ok(_) => {}
            Err(error) => say("error", &error.to_string()),
        }
        if let Some(path) = &history {
            let _ = editor.append_history(path);
        }
    }
}

fn node_names(shell: &mut Shell) -> Vec<String> {
    match shell.session.prepare(&Settings::default(), false) {
        Ok((_, profile)) => profile.names.iter().map(String::from).collect(),
        Err(_) => Vec::new(),
    }
}

fn unreadable(error: ReadlineError) -> Error {
    Error::new(format!("cannot read the prompt: {error}"))
}
