//! What runs, how often, and which tensors are weights. Turns inferred facts into a flat [`Profile`].

mod analysis;
mod assumptions;
mod causes;
mod count;
mod derivative;
mod ends;
mod expand;
mod flatten;
mod flow;
mod gradients;
mod kinds;
mod memory;
mod phase;
mod precision;
mod running;
mod runs;
mod traffic;
mod training;
mod weights;
mod work;

use analysis::{Analysis, runs};
use count::{Counted, count};

use crate::base::error::Result;
use crate::infer::{Engine, Inferred, Observed};
use crate::op::Program;
use crate::profile::settings::Settings;
use crate::profile::{OpLog, Profile, RunData};

/// Gives numbers where the costs need no open size but the batch, and formulas otherwise.
pub fn profile(program: Program, settings: &Settings, run: &RunData, log: &OpLog) -> Result<Profile> {
    let observed: Observed = run.nodes.iter().map(|(name, node)| (name.as_str(), &node.shapes)).collect();
    let engine = Engine::new(program, settings, observed)?;
    let count = |inferred: &Inferred| count(&engine, inferred, settings, log);
    if settings.method.keeps_batch_open {
        return count(&engine.solve()?)?.finish(settings);
    }
    if engine.has_open_sizes() {
        let solved = engine.solve()?;
        if engine.leaves_sizes_open(&solved.sizes) {
            let in_symbols = count(&solved)?;
            if in_symbols.needs_sizes {
                return in_symbols.finish(settings);
            }
        }
        return count(&engine.infer(Some(&solved.sizes))?)?.finish(settings);
    }
    let counted = count(&engine.infer(None)?)?;
    if engine.has_open_batch() && (counted.fault.is_some() || counted.has_baked_batch) {
        // Batch 1 was only a guess, and the graph may know better.
        let retried: Counted = count(&engine.infer(Some(&engine.solve()?.sizes))?)?;
        if retried.fault.is_none() {
            return retried.finish(settings);
        }
    }
    counted.finish(settings)
}
