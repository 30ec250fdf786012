//! Fused recurrent cells and layers.

use super::prelude::*;
use crate::rules::recurrent::{Cell, Recurrent};

const LSTM_OUTPUTS: &[Output] = &[out("i"), out("cs"), out("f"), out("o"), out("ci"), out("co"), out("h")];
const LSTM: &str = "MACs = steps × batch × weights; plus 14 per cell and step";
const GRU: &str = "MACs = batch × weights; plus 10 per cell";
const CUDNN_OUTPUTS: &[Output] =
    &[out("output"), out("output_h"), out("output_c"), out("reserve_space"), out("host_reserved").typed(Is(DType::I8))];
const CUDNN: Cost =
    products("MACs = steps × batch × weights of all layers; plus 14 (LSTM), 10 (GRU) or 2 per cell and step", |n| {
        Ok(Product::of_recurrent(&cudnn_layers(n)?, Operands::one(0), Operands::one(3), Operands::one(3)))
    })
    .of(Kind::Recurrent)
    .plus(|n| Ok(cudnn_layers(n)?.flops()));

pub const OPS: &[Op] = &[
    multi(
        "LSTMBlockCell",
        LSTM_OUTPUTS,
        |n| Ok(vec![n.like(1); 7]),
        macs(LSTM, |n| Ok(n.size(3) * n.leading(0))).of(Kind::Recurrent).plus(|n| Ok(n.size(1) * Cell::Lstm.flops())),
    )
    .slots(&[Data, Fixed, Fixed, Kernel, Scale, Scale, Scale, Bias]),
    multi(
        "BlockLSTM BlockLSTMV2",
        LSTM_OUTPUTS,
        block_lstm,
        macs(LSTM, block_lstm_macs).of(Kind::Recurrent).plus(|n| Ok(n.out_size() * Cell::Lstm.flops())),
    )
    .slots(&[Fixed, Data, Fixed, Fixed, Kernel, Scale, Scale, Scale, Bias]),
    multi(
        "LSTMBlockCellGrad",
        &[out("cs_prev_grad"), out("dicfo"), out("wci_grad"), out("wcf_grad"), out("wco_grad")],
        |n| Ok(vec![n.like(1), shape![n.leading(1), n.leading(7)], n.like(4), n.like(5), n.like(6)]),
        per_input!(22, 1, "the gates only; the products are separate nodes"),
    )
    .gradient(),
    multi(
        "BlockLSTMGrad BlockLSTMGradV2",
        &[
            out("x_grad"),
            out("cs_prev_grad"),
            out("h_prev_grad"),
            out("w_grad"),
            out("wci_grad"),
            out("wcf_grad"),
            out("wco_grad"),
            out("b_grad"),
        ],
        |n| Ok((1..9).map(|input| n.like(input)).collect()),
        macs("twice the forward MACs; plus 22 per cell and step", |n| Ok(block_lstm_macs(n)? * 2))
            .plus(|n| Ok(n.size(9) * 22)),
    )
    .gradient(),
    multi(
        "GRUBlockCell",
        &[out("r"), out("u"), out("c"), out("h")],
        |n| Ok(vec![n.like(1); 4]),
        macs(GRU, gru_macs).of(Kind::Recurrent).plus(|n| Ok(n.size(1) * Cell::Gru.flops())),
    )
    .slots(&[Data, Fixed, Kernel, Kernel, Bias, Bias]),
    multi(
        "GRUBlockCellGrad",
        &[out("d_x"), out("d_h_prev"), out("d_c_bar"), out("d_r_bar_u_bar")],
        |n| Ok(vec![n.like(0), n.like(1), n.like(1), shape![n.leading(1), n.leading(4)]]),
        macs("the forward MACs; plus 18 per cell", gru_macs).plus(|n| Ok(n.size(1) * 18)),
    )
    .gradient(),
    multi("CudnnRNN", CUDNN_OUTPUTS, cudnn::<4>, CUDNN).slots(&[Data, Fixed, Fixed, Kernel]),
    multi("CudnnRNNV2 CudnnRNNV3", CUDNN_OUTPUTS, cudnn::<5>, CUDNN).slots(&[Data, Fixed, Fixed, Kernel]),
    multi(
        "CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3",
        &[out("input_backprop"), out("input_h_backprop"), out("input_c_backprop"), out("params_backprop")],
        |n| Ok((0..4).map(|input| n.like(input)).collect()),
        macs("twice the forward cost", |n| Ok(cudnn_layers(n)?.macs() * 2)).plus(|n| Ok(cudnn_layers(n)?.flops() * 2)),
    )
    .gradient(),
    op("CudnnRNNCanonicalToParams CudnnRNNCanonicalToParamsV2", packed_parameters, FREE).join(),
    op("CudnnRNNParamsSize", |_| Ok(shape![1]), FREE).typed(Attribute("S")),
    multi(
        "CudnnRNNParamsToCanonical",
        &[out("weights").list("num_params"), out("biases").list("num_params")],
        |n| Ok(unpacked_parameters(n.count("num_params"), n.count("num_params"))),
        FREE,
    ),
    multi(
        "CudnnRNNParamsToCanonicalV2",
        &[out("weights").list("num_params_weights"), out("biases").list("num_params_biases")],
        |n| Ok(unpacked_parameters(n.count("num_params_weights"), n.count("num_params_biases"))),
        FREE,
    ),
];

fn block_lstm(n: &Args) -> Outcome<Vec<Shape>> {
    Ok(vec![shape![n.leading(1), ..n.ranked(2, 2)?]; 7])
}

fn block_lstm_macs(n: &Args) -> Outcome<Count> {
    Ok(Count::product(n.inner::<1>(1)?.0) * n.size(4))
}

fn gru_macs(n: &Args) -> Outcome<Count> {
    Ok((n.size(2) + n.size(3)) * n.leading(0))
}

fn directions(n: &Args) -> i32 {
    if n.text("direction") == "bidirectional" { 2 } else { 1 }
}

fn cudnn<const OUTPUTS: usize>(n: &Args) -> Outcome<Vec<Shape>> {
    let ([first, second, _], [_, _, units]) = (n.fixed(0)?, n.fixed(1)?);
    let mut shapes = vec![shape![first, second, units * directions(n)], n.like(1), n.like(2)];
    // The rest is scratch space, whose size is cuDNN's choice.
    shapes.resize(OUTPUTS, shape![ANY]);
    Ok(shapes)
}

fn cudnn_layers(n: &Args) -> Outcome<Recurrent> {
    if n.text("input_mode") == "skip_input" {
        return Err(Stop::Unknown);
    }
    let cell = match n.text("rnn_mode") {
        "" | "lstm" => Cell::Lstm,
        "gru" => Cell::Gru,
        _ => Cell::Simple,
    };
    let (state, directions) = (n.fixed::<3>(1)?, Dim::from(directions(n)));
    let layers = exact_quotient(state[usize::from(!n.flag_or("time_major", true))], directions)?;
    let projection = (n.int_or("num_proj", 0) != 0).then_some(state[2]);
    let units = if projection.is_some() { n.trailing(2) } else { state[2] };
    Ok(Recurrent { projection, directions, layers, ..Recurrent::new(cell, &n.ranked(0, 3)?, units)? })
}

/// The matrices and biases follow three sizes.
fn packed_parameters(n: &Args) -> Outcome<Shape> {
    Ok(shape![sum_of((3..n.inputs.len()).map(|input| elements_of(n.shape(input))))])
}

fn unpacked_parameters(matrices: usize, biases: usize) -> Vec<Shape> {
    [vec![Shape::of_rank(2); matrices], vec![Shape::of_rank(1); biases]].concat()
}
