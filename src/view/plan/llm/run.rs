//! The passes of one generation: a prefill, then a step for each token.

use super::decoder::{Axis, Decoder, Pass, Use};
use crate::base::error::{Result, bail, quoted};
use crate::base::limits;
use crate::profile::settings::{MemoryDetail, Settings};
use crate::profile::{Amount, Formula, Profile};
use crate::size::{Count, Dim, Sizes, Substitution, Symbol};

/// Profiles the model, whether or not the costs come out as numbers.
pub type Reprofile<'a> = &'a dyn Fn(&Settings) -> Result<Profile>;

pub struct Runner<'a> {
    pub decoder: &'a Decoder,
    pub settings: &'a Settings,
    pub reprofile: Reprofile<'a>,
}

/// What some passes take together.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub macs: Amount,
    pub float_ops: Amount,
}

impl Work {
    pub fn of(profile: &Profile) -> Self {
        let sums = profile.sums();
        Self { macs: sums.macs.unwrap_or(Amount::UNKNOWN), float_ops: sums.float_ops.unwrap_or(Amount::UNKNOWN) }
    }
}

impl std::ops::Add for Work {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { macs: self.macs + other.macs, float_ops: self.float_ops + other.float_ops }
    }
}

impl Runner<'_> {
    fn profile(&self, pass: Pass, memory: MemoryDetail) -> Result<Profile> {
        let mut settings = Settings { batch: None, ..self.settings.clone() }.with_memory_detail(memory);
        settings.inputs.extend(self.decoder.pins(pass));
        let cached = pass.cached.map_or("any number of".into(), |cached| cached.to_string());
        (self.reprofile)(&settings)
            .map_err(|error| error.at(format!("with {cached} cached tokens and {} new", pass.new)))
    }

    pub fn pass(&self, batch: u64, new: u64, cached: u64) -> Result<Profile> {
        if let Some(capacity) = self.decoder.capacity.filter(|&capacity| cached.saturating_add(new) > capacity) {
            bail!("the cache has room for {capacity} tokens; ask for fewer with --prompt and --tokens");
        }
        let profile = self.profile(Pass { batch, new, cached: Some(cached) }, MemoryDetail::Peak)?;
        profile.require_costs()?;
        Ok(profile)
    }

    /// `count` passes of `new` tokens each, of which the first finds `cached` in the cache.
    pub fn passes(&self, batch: u64, new: u64, cached: u64, count: u64) -> Result<Work> {
        if count > 2
            && let Some(work) = self.in_closed_form(Pass { batch, new, cached: Some(cached) }, count)
        {
            return Ok(work);
        }
        if count > limits::LLM_PASSES {
            bail!(
                "the cost of a step has no formula, and {} steps is the limit for adding them up; lower --tokens",
                limits::LLM_PASSES
            );
        }
        let mut sum = Work::default();
        for index in 0..count {
            let profile =
                self.profile(Pass { batch, new, cached: Some(cached + index * new) }, MemoryDetail::Nothing)?;
            profile.require_costs()?;
            sum = sum + Work::of(&profile);
        }
        Ok(sum)
    }

    /// Sums the formula of one pass, if its guards hold for every pass.
    fn in_closed_form(&self, first: Pass, count: u64) -> Option<Work> {
        let profile = self.profile(Pass { cached: None, ..first }, MemoryDetail::Nothing).ok()?;
        if profile.about.refusal.is_none() {
            let (one, count) = (Work::of(&profile), Amount::from(count));
            return Some(Work { macs: one.macs * count, float_ops: one.float_ops * count });
        }
        let lengths = self.lengths(&profile, first)?;
        let formulas = profile.has_formulas().then(|| profile.total_formulas())?;
        let sizes_at = |index: u64| -> Sizes {
            let size = |start: u64| i64::try_from(start + index * first.new).unwrap_or(i64::MAX);
            lengths.iter().map(|&(symbol, start)| (symbol.name().to_owned(), size(start))).collect()
        };
        let holds = |index| formulas.guards.iter().all(|guard| guard.holds(&sizes_at(index)) == Some(true));
        if !formulas.guards.is_empty() && !(0..count).all(holds) {
            return None;
        }
        let index = Symbol::trip(0, dim(count));
        let sum = |formula: Formula| {
            let each = formula.exact()?;
            let value = |symbol: Symbol| {
                let start = lengths.iter().find(|(known, _)| known.name() == symbol.name())?.1;
                Some((symbol, dim(start) + index.dim() * dim(first.new)))
            };
            let at_index: Substitution = each.symbols().into_iter().map(value).collect::<Option<_>>()?;
            let closed = each.substituted(&at_index).sum_over(index, count).and_then(Count::get);
            let added = || (0..count).map(|at| u128::try_from(each.evaluate(&sizes_at(at))?).ok()).sum();
            closed.or_else(added).map(Amount::new)
        };
        Some(Work { macs: sum(formulas.macs)?, float_ops: sum(formulas.float_ops)? })
    }

    /// The symbols of the lengths that grow, each with its size in the first pass.
    fn lengths(&self, profile: &Profile, first: Pass) -> Option<Vec<(Symbol, u64)>> {
        let mut lengths = Vec::new();
        for input in &self.decoder.inputs {
            let dims = profile.about.inputs.get(&input.name)?.shape.dims().unwrap_or_default();
            for (axis, size) in input.axes.iter().zip(dims) {
                let start = match axis {
                    Axis::Cached => first.cached?,
                    Axis::All => first.cached? + first.new,
                    _ => continue,
                };
                match size.symbol().map(|symbol| (symbol, start)) {
                    // One name for both lengths cannot be told apart.
                    Some(length) if lengths.iter().any(|&(known, other)| known == length.0 && other != start) => {
                        return None;
                    }
                    Some(length) if !lengths.contains(&length) => lengths.push(length),
                    None if size.is_number() => return None,
                    _ => {}
                }
            }
        }
        Some(lengths)
    }

    pub fn cache_bytes(&self, batch: u64) -> Result<CacheBytes> {
        let mut sum = CacheBytes::default();
        for cache in self.decoder.with_use(Use::Cache) {
            let dtype = self.settings.activation_dtype(cache.tensor.dtype);
            let fixed = cache
                .axes
                .iter()
                .filter_map(|axis| if let Axis::Fixed(size) = axis { Some(u128::from(*size)) } else { None });
            let bits = fixed.fold(u128::from(dtype.bits()), u128::saturating_mul);
            if dtype.bits() == 0 {
                bail!("the cache {} has no type of a fixed size", quoted(&cache.name));
            }
            let sequences = if cache.axes.contains(&Axis::Batch) { 1 } else { batch };
            let tokens = if cache.axes.contains(&Axis::Cached) { Some(1) } else { self.decoder.capacity };
            let of_sequence = bits / 8 / u128::from(sequences).max(1);
            match tokens {
                Some(tokens) => sum.per_token += of_sequence / u128::from(tokens).max(1),
                None => sum.fixed += of_sequence,
            }
        }
        Ok(sum)
    }
}

/// Of one sequence.
#[derive(Clone, Copy, Default)]
pub struct CacheBytes {
    pub per_token: u128,
    /// What does not grow with the tokens: an encoder's keys, or a recurrent layer's state.
    pub fixed: u128,
}

fn dim(size: u64) -> Dim {
    Dim::from(i64::try_from(size).unwrap_or(i64::MAX))
}
