//! The shapes of the graph's inputs, whose named sizes become symbols.

use foldhash::{HashMap, HashSet};

use super::message::{Graph, Value};
use super::types::Declared;
use crate::base::error::{Result, quoted};
use crate::size::{Dim, Symbol};
use crate::tensor::{DType, Shape};

pub struct Input<'a> {
    pub name: &'a str,
    pub dtype: DType,
    pub shape: Shape,
    /// The axis along which a key-value cache grows.
    pub cache_axis: Option<usize>,
}

/// The inputs that must be fed. Older files list their initializers among them.
pub fn fed<'a>(graph: &Graph<'a>) -> impl Iterator<Item = Value<'a>> {
    let stored: HashSet<&str> = graph.initializers.iter().map(|stored| stored.name.as_str()).collect();
    graph.inputs.iter().copied().filter(move |input| !stored.contains(input.name))
}

pub fn read<'a>(graph: &Graph<'a>) -> Result<Vec<Input<'a>>> {
    let mut declared = Vec::new();
    for Value { name, kind } in fed(graph) {
        declared.push((name, Declared::read(kind).map_err(|error| error.at(format!("input {}", quoted(name))))?));
    }
    let symbols = Symbols::of(&declared);
    let input = |(name, declared): &(&'a str, Declared)| Input {
        name,
        dtype: declared.dtype,
        shape: declared.shape(|size| symbols.size(size)),
        cache_axis: cache_axis(name, declared),
    };
    let mut inputs: Vec<Input> = declared.iter().map(input).collect();
    lengthen_mask(&mut inputs);
    Ok(inputs)
}

/// The names that stand alone as some input's size.
struct Symbols<'d>(HashMap<&'d str, Named>);

struct Named {
    size: Dim,
    /// Whether some tensor has it first, and again further on: then it only says that a size is open.
    is_filler: bool,
}

impl<'d> Symbols<'d> {
    fn of(inputs: &'d [(&str, Declared)]) -> Self {
        let mut symbols = HashMap::default();
        for (input, declared) in inputs {
            let (axes, cache_axis) = (declared.axes(), cache_axis(input, declared));
            for (axis, size) in axes.iter().enumerate().filter(|(_, size)| is_word(&size.dim_param)) {
                let name = size.dim_param.as_str();
                let symbol = |least| Symbol::input(name, least).dim();
                let named = symbols.entry(name).or_insert_with(|| Named { size: symbol(1), is_filler: false });
                named.is_filler |= is_filler(name) || axis > 0 && axes[0].dim_param == name;
                if cache_axis == Some(axis) {
                    named.size = symbol(0);
                }
            }
        }
        Self(symbols)
    }

    /// What is left unknown gets a name from the engine.
    fn size(&self, text: &str) -> Dim {
        if is_word(text) {
            return self.symbol(text);
        }
        let formula = Dim::parse(text, &mut |name| self.symbol(name)).filter(|formula| formula.is_symbolic());
        match formula {
            Some(formula) => formula,
            None if text.contains(char::is_alphabetic) => Symbol::input(text, 1).dim(),
            None => Dim::UNKNOWN,
        }
    }

    fn symbol(&self, name: &str) -> Dim {
        self.0.get(name).filter(|named| !named.is_filler).map_or(Dim::UNKNOWN, |named| named.size)
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// What converters write for any size that they do not know.
fn is_filler(name: &str) -> bool {
    name.starts_with("unk__") || ["None", "unk", "unknown", "dynamic", "Dynamic", "_"].contains(&name)
}

/// A cache has its length before the size of a head. That of an encoder's keys does not grow.
fn cache_axis(input: &str, declared: &Declared) -> Option<usize> {
    let axis = declared.axes().len().checked_sub(2).filter(|&axis| axis > 0)?;
    let size = &declared.axes()[axis];
    let is_cache = ["past", "cache"].iter().any(|word| input.contains(word) || size.dim_param.contains(word));
    (is_cache && size.dim_value.is_none() && !input.contains("encoder")).then_some(axis)
}

/// A decoder's mask covers its cache and its new tokens. Optimum declares the cache plus 1, or the tokens alone.
fn lengthen_mask(inputs: &mut [Input]) {
    let size = |input: &Input, axis: usize| input.shape.dims()?.get(axis).copied().filter(|size| size.is_known());
    let cached = inputs.iter().find_map(|input| size(input, input.cache_axis?));
    let is_tokens = |input: &&Input| input.name.ends_with("input_ids") || input.name == "inputs_embeds";
    let (Some(cached), Some(tokens)) = (cached, inputs.iter().find(is_tokens).and_then(|input| size(input, 1))) else {
        return;
    };
    for mask in inputs.iter_mut().filter(|input| matches!(input.name, "attention_mask" | "decoder_attention_mask")) {
        if let Some(&[batch, length]) = mask.shape.dims()
            && (length == cached + 1 || length == tokens && length.is_symbolic())
        {
            mask.shape = [batch, cached + tokens].into_iter().collect();
        }
    }
}
