//! One model with one set of options, ready to be inferred at any sizes.

use super::activation::Activation;
use super::expansion;
use super::inputs::{Context, Given, Inputs, Mode, Observed, Probe, Sizing};
use super::plan::Plans;
use super::selection::Selection;
use super::walk::Walker;
use crate::base::error::Result;
use crate::op::Program;
use crate::profile::BatchOrigin;
use crate::profile::settings::Settings;
use crate::size::{self, Dim, Guard, Sizes, Solved, Substitution, Symbol};

pub struct Engine<'g> {
    context: Context<'g>,
    settings: &'g Settings,
    plans: Plans,
    pub sizing: Sizing,
    given: Given,
}

pub struct Inferred<'g> {
    pub main: Activation<'g>,
    /// `None` while it is a symbol.
    pub batch: Option<(i64, BatchOrigin)>,
    /// What the open sizes stand for.
    pub sizes: Substitution,
    pub guards: Vec<Guard>,
}

impl<'g> Engine<'g> {
    pub fn new(program: Program<'g>, settings: &'g Settings, observed: Observed<'g>) -> Result<Self> {
        let context = Context::new(program, settings, observed)?;
        expansion::check(program, &context.selection)?;
        let plans = Plans::default();
        let mut probe = Probe::new(context.input_nodes());
        let witness = probe.witness();
        let walk = |_: &Substitution| {
            let inputs = Inputs::new(&context, Mode::Probing(&mut probe));
            Walker::new(program, inputs, settings, &plans).walk_main().map(drop)
        };
        size::solve(&[], &witness, walk).value?;
        let mut found = probe.found;
        found.sort_by_key(|input| (context.input_name(input.port), input.port.index));
        let sizing = Sizing::new(found, |port| context.input_name(port), settings.batch.is_some());
        let given = Given::new(&context, &sizing, settings)?;
        Ok(Self { context, settings, plans, sizing, given })
    }

    pub fn program(&self) -> Program<'g> {
        self.context.program
    }

    pub fn selection(&self) -> &Selection<'g> {
        &self.context.selection
    }

    /// Whether a size other than the batch has no number.
    pub fn has_open_sizes(&self) -> bool {
        self.sizing.other_symbols.iter().any(|symbol| !self.given.sizes.contains_key(symbol))
    }

    /// Whether some are open still, once the graph has tied them to numbers and to the batch.
    pub fn leaves_sizes_open(&self, solved: &Substitution) -> bool {
        let mut symbols = self.sizing.other_symbols.iter().flat_map(|&symbol| solved.get(symbol).symbols());
        symbols.any(|symbol| !self.sizing.is_batch(symbol))
    }

    /// Whether the batch is left to us.
    pub fn has_open_batch(&self) -> bool {
        self.given.batch.is_none() && self.sizing.batch_symbols.iter().any(|&symbol| self.sizing.mentions(symbol))
    }

    /// Infers with a symbol for each size that has no number, and finds what the graph demands of them.
    pub fn solve(&self) -> Result<Inferred<'g>> {
        let open: Vec<Symbol> = self.sizing.symbols().filter(|&symbol| self.number(symbol).is_none()).collect();
        let infer = |learned: &Substitution| {
            let value = |symbol| self.number(symbol).map_or_else(|| learned.get(symbol), Dim::from);
            let sizes: Substitution = self.sizing.symbols().map(|symbol| (symbol, value(symbol))).collect();
            Ok((self.walk(&sizes)?, sizes))
        };
        let Solved { value, guards, .. } = size::solve(&open, &Sizes::default(), infer);
        let (main, sizes): (_, Substitution) = value?;
        let implied = sizes.get(self.sizing.batch_symbols[0]).get().map(|batch| (batch, BatchOrigin::Implied));
        Ok(Inferred { main, batch: self.given.batch.or(implied), sizes, guards })
    }

    /// Infers with a number for the batch: the one given, or else the least that `solved` allows.
    /// Nothing is decided on a size that is still open, so the result needs no guard.
    pub fn infer(&self, solved: Option<&Substitution>) -> Result<Inferred<'g>> {
        let learned = |symbol: Symbol| solved.map_or(symbol.dim(), |solved| solved.get(symbol));
        let (batch, origin) = self.given.batch.unwrap_or_else(|| least_batch(learned(self.sizing.batch_symbols[0])));
        let value = |symbol: Symbol| {
            let size = self.number(symbol).map_or_else(|| learned(symbol), Dim::from);
            let batches = size.symbols().into_iter().filter(|&inner| self.sizing.is_batch(inner));
            size.substituted(&batches.map(|inner| (inner, batch.into())).collect())
        };
        let sizes: Substitution = self.sizing.symbols().map(|symbol| (symbol, value(symbol))).collect();
        Ok(Inferred { main: self.walk(&sizes)?, batch: Some((batch, origin)), sizes, guards: Vec::new() })
    }

    fn number(&self, symbol: Symbol) -> Option<i64> {
        let batch = self.given.batch.filter(|_| self.sizing.batch_symbols.contains(&symbol));
        batch.map(|(batch, _)| batch).or_else(|| self.given.sizes.get(&symbol).copied())
    }

    fn walk(&self, sizes: &Substitution) -> Result<Activation<'g>> {
        let inputs = Inputs::new(&self.context, Mode::Sized(&self.sizing, sizes));
        let mut walker = Walker::new(self.context.program, inputs, self.settings, &self.plans);
        let main = walker.walk_main()?;
        self.context.check_pins_used()?;
        walker.check_trips_used()?;
        Ok(main)
    }
}

fn least_batch(size: Dim) -> (i64, BatchOrigin) {
    let least = size.symbol().and_then(|symbol| i64::try_from(symbol.range().0).ok());
    match (size.get(), least) {
        (Some(only), _) => (only, BatchOrigin::Implied),
        (None, Some(least @ 2..)) => (least, BatchOrigin::Least),
        _ => (1, BatchOrigin::Default),
    }
}
