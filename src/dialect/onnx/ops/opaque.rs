//! Ops whose outputs have the shapes that the file records: those that hide their work, and tokenizers.

use super::prelude::*;
use crate::dialect::onnx::keys;

pub const UNKNOWN: Op = facts("", recorded, HIDDEN);

pub const RUNTIME: &[Op] = &[facts("BeamSearch EPContext GreedySearch Sampling WhisperBeamSearch", recorded, HIDDEN)];

const TOKENIZERS: &str = "BasicTokenizer BertTokenizer BertTokenizerDecoder BpeDecoder CLIPTokenizer GPT2Tokenizer
    HfBertTokenizer HfJsonTokenizer RobertaTokenizer SentencepieceDecoder SentencepieceTokenizer SpmTokenizer
    TrieDetokenizer TrieTokenizer WordpieceTokenizer";

pub const EXTENSIONS: &[Op] = &[facts(TOKENIZERS, tokens, FREE).slots(&[Fixed; 7])];

pub fn has_recorded_shapes(op: &Op) -> bool {
    op.cost.is_hidden || op.names == TOKENIZERS
}

/// The text decides each size that the file leaves open.
fn tokens(n: &Args) -> Outcome<Facts> {
    let mut outputs = recorded(n)?;
    for (output, stated) in outputs.iter_mut().zip(n.attrs.shapes(keys::RECORDED_SHAPES)) {
        let (Some(linked), Some(stated)) = (output.shape.dims(), stated.dims()) else { continue };
        output.shape = linked.iter().zip(stated).map(|(linked, &stated)| linked.or(stated).or(by_data())).collect();
    }
    Ok(outputs)
}

/// The sizes of an unknown op's outputs that the file names as it names its inputs'. The engine adds the numbers.
fn recorded(n: &Args) -> Outcome<Facts> {
    let mut outputs = Facts::new();
    for (&dtype, shape) in n.types(keys::RECORDED_TYPES).iter().zip(n.attrs.shapes(keys::RECORDED_SHAPES)) {
        let dtype = if dtype == DType::UNKNOWN { n.operand_dtype() } else { dtype };
        outputs.push(Fact::new(dtype, shape.rank().map_or(Shape::UNKNOWN, Shape::of_rank)));
    }
    for link in n.ints(keys::RECORDED_LINKS).as_chunks().0 {
        let [output, axis, input, input_axis] = link.map(|index| index as usize);
        let size = n.optional(input).and_then(|input| input.shape.dims()?.get(input_axis).copied());
        if let (Some(size), Some(output)) = (size, outputs.get_mut(output))
            && let Some(dims) = output.shape.dims().filter(|dims| axis < dims.len())
        {
            output.shape = with_size(dims, axis, size);
        }
    }
    Ok(outputs)
}
