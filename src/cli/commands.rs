//! The commands and their help, with the options of the reports on one model.

use clap::{Args, CommandFactory, Parser, Subcommand};
use regex::{Regex, RegexBuilder};

use super::args::{Common, Target};
use super::choice::choice;
use super::compare::{CompareArgs, SweepArgs};
use super::diff::DiffArgs;
use super::hardware::{Hardware, device_memory, memory_size};
use super::llm::LlmArgs;
use super::ops::OpsArgs;
use super::throughput::ThroughputArgs;
use crate::view::By;

const EXAMPLES: &str = "\
Examples:
  graphprof saved_model/                          the summary
  graphprof layers model.onnx                     what each layer holds and costs
  graphprof flops model.pb --rollup 2             FLOPs, two scope levels deep
  graphprof formula bert/                         cost in terms of the sizes that the file leaves open
  graphprof bert/ --size length=128               numbers at one of those sizes
  graphprof compare resnet50/ resnet101/          variants side by side
  graphprof diff base.json model/ --fail-over float_ops=+5%

`graphprof COMMAND --help` lists a command's options.
Exit status: 0 done; 1 a budget or --strict failed; 2 bad usage or input.";

const LAYER_EXAMPLES: &str = "\
Examples:
  graphprof layers resnet50/ --depth 1
  graphprof layers bert/ --match attention
  graphprof layers bert/ --by type";

const VIEW_EXAMPLES: &str = "\
Examples:
  graphprof flops model.pb --rollup 2 --format table
  graphprof scope model.meta --run-meta step.pb --select micros,bytes --order-by micros
  graphprof scope --graph_path=graph.pbtxt -max_depth 3";

/// Parameters, FLOPs and memory of a model, from its file alone
#[derive(Parser)]
#[command(name = "graphprof", version, args_override_self = true, after_help = EXAMPLES, max_term_width = 110)]
#[command(override_usage = "graphprof [MODEL] [OPTIONS]\n       graphprof COMMAND [MODEL] [OPTIONS]")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

// Deferred, since building every command's options takes as long as profiling a small model.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    #[command(flatten)]
    Single(Single),
    /// Several models side by side
    #[command(after_help = "Example:\n  graphprof compare small=resnet20/ large=resnet56/ --by op")]
    Compare(CompareArgs),
    /// The layers added, removed and changed between two models
    #[command(
        after_help = "Example:\n  graphprof nodes model/ --format json > base.json\n  graphprof diff base.json model/ --fail-over float_ops=+5%"
    )]
    Diff(DiffArgs),
    /// Cost against input size
    #[command(after_help = "Example:\n  graphprof sweep bert/ --size length=128,256,512 --batch 1,8")]
    Sweep(SweepArgs),
    /// Step rates and achieved FLOP/s from training logs
    #[command(after_help = "Example:\n  graphprof throughput train.log --model model.meta --device V100")]
    Throughput(ThroughputArgs),
    /// Work, memory and speed of a decoder with a key-value cache
    #[command(after_help = "Example:\n  graphprof llm model.onnx --prompt 512 --tokens 128 --device H100")]
    Llm(LlmArgs),
    /// The devices that --device knows, with their rates, memory and sources
    Devices(Target),
    /// Load a model once, then ask for views at a prompt
    Shell(Common),
    /// The op table, with each cost formula
    Ops(OpsArgs),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

// The commands that report on one model, which the shell offers too.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Single {
    /// A model on one screen (the default command)
    #[command(after_help = EXAMPLES)]
    Summary(Common),
    /// A row per layer, with stages and repeated blocks
    #[command(after_help = LAYER_EXAMPLES)]
    Layers(LayersArgs),
    /// The trainable weights, as tfprof lists them
    #[command(after_help = VIEW_EXAMPLES)]
    Params(Common),
    /// The nodes that have FLOPs, as tfprof lists them
    #[command(after_help = VIEW_EXAMPLES)]
    Flops(Common),
    /// The tree of name scopes
    #[command(after_help = VIEW_EXAMPLES)]
    Scope(Common),
    /// A row per op type
    #[command(after_help = VIEW_EXAMPLES)]
    Op(Common),
    /// Each node above its inputs
    #[command(after_help = VIEW_EXAMPLES)]
    Graph(Common),
    /// The Python stacks that made the nodes; needs --op-log
    #[command(after_help = VIEW_EXAMPLES)]
    Code(Common),
    /// A row per node; its JSON is a baseline for diff
    Nodes(Common),
    /// Cost as formulas in the sizes that the model leaves open
    #[command(after_help = "Example:\n  graphprof formula bert/ --by layer --size batch=1")]
    Formula(FormulaArgs),
    /// Where one node's numbers come from
    #[command(override_usage = "graphprof explain [MODEL] NODE [OPTIONS]")]
    Explain(ExplainArgs),
    /// Weights, optimizer state and the peak of live tensors
    #[command(after_help = "Example:\n  graphprof memory train.meta --fit 11GiB")]
    Memory(MemoryArgs),
    /// What bounds each layer on a device, and its least time
    #[command(after_help = "Example:\n  graphprof roofline model/ --device A100 --batch 64")]
    Roofline(RooflineArgs),
    /// tfprof's checks on a profile
    Advise(Common),
}

/// A command with all its deferred options in place.
pub fn built<Parsed: CommandFactory>() -> clap::Command {
    let mut command = Parsed::command();
    command.build();
    command
}

impl Single {
    pub fn common(&self) -> &Common {
        use Single::*;
        match self {
            Summary(common) | Params(common) | Flops(common) | Scope(common) | Op(common) | Graph(common)
            | Code(common) | Nodes(common) | Advise(common) => common,
            Explain(ExplainArgs { common, .. })
            | Layers(LayersArgs { common, .. })
            | Formula(FormulaArgs { common, .. })
            | Memory(MemoryArgs { common, .. })
            | Roofline(RooflineArgs { common, .. }) => common,
        }
    }
}

#[derive(Args)]
pub struct ExplainArgs {
    /// The node's name, as `nodes` lists it
    #[arg(long, value_name = "NODE")]
    pub node: String,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct LayersArgs {
    /// Show N levels, each row with all that lies beneath it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub depth: Option<u64>,
    /// Write out repeated blocks
    #[arg(long)]
    pub expand: bool,
    /// List each layer's weights, with their types and shapes
    #[arg(long)]
    pub weights: bool,
    /// Show and sum the layers that have this anywhere in their path, in either case
    #[arg(long = "match", value_name = "REGEX", value_parser = search)]
    pub pattern: Option<Regex>,
    /// What a row is
    #[arg(long, default_value = "layer", value_parser = choice::<By>())]
    pub by: By,
    #[command(flatten)]
    pub common: Common,
}

fn search(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).case_insensitive(true).build()
}

#[derive(Args)]
pub struct FormulaArgs {
    /// Break the formulas down
    #[arg(long, value_parser = choice::<By>())]
    pub by: Option<By>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct MemoryArgs {
    /// Find the largest batch whose peak fits in this much, such as 11GiB, or on a device, such as T4
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    pub fit: Option<u128>,
    /// The same as --fit with this device's memory
    #[arg(long, value_name = "NAME", conflicts_with = "fit", value_parser = device_memory)]
    pub device: Option<u128>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct RooflineArgs {
    #[command(flatten)]
    pub hardware: Hardware,
    /// What a row is
    #[arg(long, default_value = "layer", value_parser = choice::<By>())]
    pub by: By,
    #[command(flatten)]
    pub common: Common,
}
