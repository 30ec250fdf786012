//! The inputs' shapes, with a symbol for each open size, and the numbers that the user gives those symbols.

use foldhash::HashMap;

use super::naming::{BATCH, Namer};
use super::probe::{Found, Leading};
use crate::base::edges::Port;
use crate::infer::activation::Assumed;
use crate::size::{Dim, Symbol};
use crate::tensor::{Dims, Shape};

pub struct Sizing {
    pub(super) found: Vec<Found>,
    shapes: HashMap<Port, (Shape, Option<Assumed>)>,
    /// The symbols of leading axes that are the batch. The first also serves inputs met only inside functions.
    pub batch_symbols: Vec<Symbol>,
    /// The other open sizes, in the order of the inputs.
    pub other_symbols: Vec<Symbol>,
    /// The file's own batch, where `--batch` takes its place.
    pub(super) replaced_batch: Option<i64>,
}

/// Whether each input's leading axis is the batch. Doubt counts only where no input has shown itself batched.
pub fn batched(found: &[Found]) -> Vec<bool> {
    let has_proof = found.iter().any(|input| input.leading == Leading::Batch);
    let is_batched = |input: &Found| match input.leading {
        Leading::Batch | Leading::Unjudged => input.shape.rank() > Some(0),
        Leading::Doubtful => has_proof,
        Leading::NoBatch => false,
    };
    found.iter().map(is_batched).collect()
}

/// The leading size on which the chosen inputs agree. Those that a layer has shown to be batched outvote the rest.
pub fn agreed_leading(found: &[Found], is_chosen: impl Fn(usize) -> bool) -> Option<i64> {
    let chosen = || (0..found.len()).filter(|&index| is_chosen(index)).map(|index| &found[index]);
    let fixed = || chosen().filter_map(|input| Some((input.leading, input.shape.leading()?.get()?)));
    let has_proof = fixed().any(|(leading, _)| leading == Leading::Batch);
    let mut sizes = fixed().filter(|&(leading, _)| !has_proof || leading == Leading::Batch).map(|(_, size)| size);
    let first = sizes.next()?;
    (first > 0 && sizes.all(|size| size == first)).then_some(first)
}

/// Whether an input has a size twice, or leads with it where that is no batch.
fn misuses(input: &Found, symbol: Symbol) -> bool {
    let dims = input.shape.dims().unwrap_or_default();
    let leads_otherwise = input.leading == Leading::NoBatch && dims.first() == Some(&symbol.dim());
    leads_otherwise || dims.iter().filter(|&&size| size == symbol.dim()).count() > 1
}

impl Sizing {
    /// `found` is in the order of the inputs' names. `replaces` is set where `--batch` is given.
    pub fn new<'n>(found: Vec<Found>, name: impl Fn(Port) -> &'n str, replaces: bool) -> Self {
        let batched = batched(&found);
        let batch_sizes =
            || found.iter().zip(&batched).filter(|pair| *pair.1).filter_map(|pair| pair.0.shape.leading());
        let is_fixed = batch_sizes().all(Dim::is_number);
        let is_unpinned = |index: usize| batched[index] && found[index].assumed != Some(Assumed::Pinned);
        let replaced_batch = agreed_leading(&found, is_unpinned).filter(|_| replaces && is_fixed);
        let batch = batch_sizes().find_map(Dim::symbol).unwrap_or_else(|| Symbol::input(BATCH, 1));

        let mut namer = Namer::default();
        let sizes = found.iter().flat_map(|input| input.shape.dims().unwrap_or_default());
        sizes.flat_map(|size| size.symbols()).chain([batch]).for_each(|symbol| namer.reserve(symbol.name()));

        let (shapes, other_symbols) = Default::default();
        let mut sizing = Self { found: Vec::new(), shapes, batch_symbols: vec![batch], other_symbols, replaced_batch };
        for (input, &has_batch) in found.iter().zip(&batched) {
            sizing.add(input, name(input.port), has_batch, &mut namer);
        }
        sizing.batch_symbols.retain(|&symbol| !found.iter().any(|input| misuses(input, symbol)));
        sizing.other_symbols.retain(|symbol| !sizing.batch_symbols.contains(symbol));
        if sizing.batch_symbols.is_empty() {
            sizing.batch_symbols.push(namer.fresh(BATCH));
        }
        Self { found, ..sizing }
    }

    fn add(&mut self, input: &Found, name: &str, has_batch: bool, namer: &mut Namer) {
        let Some(declared) = input.shape.dims() else { return };
        let is_pinned = input.assumed == Some(Assumed::Pinned);
        let takes_batch =
            has_batch && declared[0].get().is_none_or(|size| !is_pinned && Some(size) == self.replaced_batch);
        let mut dims = Dims::from_slice(declared);
        if takes_batch && !dims[0].is_symbolic() {
            dims[0] = self.batch_symbols[0].dim();
        }
        for axis in 0..dims.len() {
            if dims[axis].is_unknown() {
                dims[axis] = namer.symbol(name, declared, axis, has_batch).dim();
            }
        }
        self.note_symbols(&dims, takes_batch);
        let assumed = if takes_batch { Some(Assumed::Batch) } else { input.assumed };
        self.shapes.insert(input.port, (dims.into(), assumed));
    }

    fn note_symbols(&mut self, dims: &[Dim], takes_batch: bool) {
        for (axis, size) in dims.iter().enumerate() {
            let is_batch = axis == 0 && takes_batch && size.symbol().is_some();
            for symbol in size.symbols() {
                let list = if is_batch { &mut self.batch_symbols } else { &mut self.other_symbols };
                if !list.contains(&symbol) {
                    list.push(symbol);
                }
            }
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.batch_symbols.iter().chain(&self.other_symbols).copied()
    }

    /// It goes by the name, which a symbol keeps when the graph narrows its range.
    pub fn is_batch(&self, symbol: Symbol) -> bool {
        self.batch_symbols.iter().any(|batch| batch.name() == symbol.name())
    }

    /// Whether some input has this size.
    pub fn mentions(&self, symbol: Symbol) -> bool {
        let mut sizes = self.shapes.values().flat_map(|(shape, _)| shape.dims().unwrap_or_default());
        sizes.any(|size| size.is_symbolic() && size.symbols().contains(&symbol))
    }

    /// An input's shape in symbols. `port` is `None` inside a function, where only the batch can be named.
    pub(super) fn shape_of(
        &self,
        port: Option<Port>,
        shape: Shape,
        assumed: Option<Assumed>,
    ) -> (Shape, Option<Assumed>) {
        match port.and_then(|port| self.shapes.get(&port)) {
            Some(sized) => sized.clone(),
            None if shape.leading().is_some_and(Dim::is_unknown) => {
                (shape.with_leading(self.batch_symbols[0].dim()), Some(Assumed::Batch))
            }
            None => (shape, assumed),
        }
    }

    /// The inputs that have no rank in the file, and have taken their shapes from their readers.
    pub fn shaped_by_use(&self) -> impl Iterator<Item = Port> {
        let is_shaped = |input: &&Found| input.declared.rank().is_none() && input.shape.rank().is_some();
        self.found.iter().filter(is_shaped).filter(|input| input.assumed.is_none()).map(|input| input.port)
    }

    /// The batch that the needed inputs agree on, where their sizes are numbers.
    pub fn fixed_batch(&self, is_needed: impl Fn(Port) -> bool) -> Option<i64> {
        let batched = batched(&self.found);
        agreed_leading(&self.found, |index| batched[index] && is_needed(self.found[index].port))
    }
}
