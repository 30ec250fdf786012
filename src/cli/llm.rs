//! The `llm` command.

use clap::Args;

use super::args::{Counting, Source, Target};
use super::deliver::deliver;
use super::hardware::Hardware;
use super::session::Session;
use super::verdict::Verdict;
use crate::base::error::Result;
use crate::base::limits;
use crate::profile::settings::Settings;
use crate::view::plan::llm::{self, Named, Request};

#[derive(Args)]
pub struct LlmArgs {
    #[command(flatten)]
    source: Source,
    /// The tokens that the first pass reads
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=limits::LLM_TOKENS))]
    prompt: u64,
    /// The steps that follow, of one token each
    #[arg(long, value_name = "M", value_parser = clap::value_parser!(u64).range(1..=limits::LLM_TOKENS))]
    tokens: u64,
    #[command(flatten)]
    hardware: Hardware,
    /// The input that holds the tokens, where that is unclear
    #[arg(long, value_name = "NAME")]
    token_input: Option<String>,
    /// The input that covers the cached tokens and the new ones, likewise
    #[arg(long, value_name = "NAME")]
    mask_input: Option<String>,
    /// What the names of the cache's inputs start with, likewise
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',')]
    cache_inputs: Vec<String>,
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: &LlmArgs) -> Result<Verdict> {
    let session = Session::open_briefly(&args.source)?;
    let profile = |settings: &Settings| session.model.profile_statically(settings);
    let settings = args.counting.settings()?;
    let mut open = profile(&Settings { batch: None, ..settings.clone().with_open_batch() })?;
    open.about.settings = settings;
    let request = Request {
        prompt: args.prompt,
        tokens: args.tokens,
        named: Named {
            tokens: args.token_input.as_deref(),
            mask: args.mask_input.as_deref(),
            cache: &args.cache_inputs,
        },
        device: args.hardware.is_given().then(|| args.hardware.device()).transpose()?,
    };
    deliver(&llm::report(&open, &request, &profile)?, &args.target, &session.inputs)?;
    Ok(Verdict::Passed)
}
