//! Recurrent layers, and cells that are called for one step.

use super::convolution::computed;
use super::prelude::*;
use crate::rules::convolution::{self, Filter};
use crate::rules::recurrent::{Cell, Recurrent};

const KERNEL: usize = 1;
const SLOTS: &[Slot] = &[Data, Kernel, Kernel, Bias];

const COST: Cost =
    products("MACs = steps × batch × gates × units × (features + units); 2, 10 or 14 per unit and step", |n| {
        Ok(Product::of_recurrent(&recurrent(n)?, Operands::one(0), Operands::one(1), Operands::one(2)))
    })
    .of(Kind::Recurrent)
    .plus(|n| Ok(recurrent(n)?.flops()))
    .keeping(|n| recurrent(n).map(|layer| layer.positions * layer.units * kept_per_unit(n.op)));

const CONVOLUTIONAL_COST: Cost = products(
    "MACs = steps × state elements × 4 × window × (channels + filters); 14 per state element and step",
    |n| Ok(ConvLstm::of(n)?.products(n)),
)
.of(Kind::Recurrent)
.plus(|n| Ok(ConvLstm::of(n)?.all_states() * Cell::Lstm.flops()))
.keeping(|n| Ok(ConvLstm::of(n)?.all_states() * kept_per_unit(n.op)));

pub const OPS: &[Op] = &[
    multi("SimpleRNN GRU LSTM CuDNNGRU CuDNNLSTM", &[], layer, COST).typed(FLOAT_POLICY).slots(SLOTS),
    multi("SimpleRNNCell GRUCell LSTMCell", &[], one_step, COST).typed(FLOAT_POLICY).slots(SLOTS),
    multi("ConvLSTM1D ConvLSTM2D ConvLSTM3D", &[], convolutional, CONVOLUTIONAL_COST).typed(FLOAT_POLICY).slots(SLOTS),
];

pub fn cell(class: &str) -> Cell {
    match class {
        _ if class.contains("LSTM") => Cell::Lstm,
        _ if class.contains("GRU") => Cell::Gru,
        _ => Cell::Simple,
    }
}

pub fn states(class: &str) -> usize {
    if cell(class) == Cell::Lstm { 2 } else { 1 }
}

/// Every step's gates and states.
fn kept_per_unit(class: &str) -> i32 {
    cell(class).gates() + states(class) as i32
}

fn recurrent(n: &Args) -> Outcome<Recurrent> {
    let layer = Recurrent::new(cell(n.op), n.dims(0)?, size(n, "units"))?;
    Ok(Recurrent { inputs: fitted(n, layer.inputs, KERNEL, 0)?, ..layer })
}

fn with_states(n: &Args, sequence: Shape, state: Shape) -> Vec<Shape> {
    let mut outputs = vec![if n.flag("return_sequences") { sequence } else { state.clone() }];
    outputs.resize(if n.flag("return_state") { 1 + states(n.op) } else { 1 }, state);
    outputs
}

fn layer(n: &Args) -> Outcome<Vec<Shape>> {
    let ([first, second, features], units) = (n.fixed(0)?, size(n, "units"));
    fitted(n, features, KERNEL, 0)?;
    let batch = if n.flag("time_major") { second } else { first };
    Ok(with_states(n, shape![first, second, units], shape![batch, units]))
}

fn one_step(n: &Args) -> Outcome<Vec<Shape>> {
    Ok(vec![shape![n.leading(0), size(n, "units")]; 1 + states(n.op)])
}

struct ConvLstm {
    steps: Dim,
    state: Image,
    /// The filters of one gate.
    from_input: Filter,
    from_state: Filter,
}

impl ConvLstm {
    fn all_states(&self) -> Count {
        self.state.elements() * self.steps
    }

    fn products(&self, n: &Args) -> Products {
        let gates = Count::from(self.steps) * Cell::Lstm.gates();
        smallvec![
            Product::new(self.from_input.macs(computed(n, &self.state) * gates), Operands::one(0), Operands::one(1)),
            Product::new(self.from_state.macs(self.state.elements() * gates), Operands::ALL, Operands::one(2)),
        ]
    }

    fn of(n: &Args) -> Outcome<Self> {
        let dims = n.ranked(0, spatial_axes(n) + 3)?;
        let (frame, filters) = (layout(n)?.split(&without_axis(&dims, 1))?, size(n, "filters"));
        let from_input = Filter { window: window(n), inputs: fitted(n, frame.channels, KERNEL, -2)?, outputs: filters };
        let state = convolution::forward(&frame, &from_input, &sliding(n)?)?;
        Ok(Self { steps: dims[1], state, from_state: Filter { inputs: filters, ..from_input.clone() }, from_input })
    }
}

fn convolutional(n: &Args) -> Outcome<Vec<Shape>> {
    let layer = ConvLstm::of(n)?;
    let state = layout(n)?.join(&layer.state);
    Ok(with_states(n, with_axis(dims_of(&state)?, 1, layer.steps)?, state))
}
