//! A checkpoint's tensor as tfprof displays it.

use crate::base::limits;
use crate::profile::StoredTensor;
use crate::size::Dim;
use crate::tensor::Scalar;

const LONGEST: usize = 10_000;

pub fn text(stored: &StoredTensor) -> Option<String> {
    let dims = stored.tensor.shape.dims().filter(|dims| dims.len() <= limits::RANK)?;
    let mut text = String::new();
    write_axis(&mut text, dims, &mut stored.values.as_ref()?.iter());
    if text.len() >= LONGEST {
        text.push_str("...omitted from display\n\n");
    }
    Some(text)
}

/// Six significant digits, as C++ streams print floats.
pub fn six_digits(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

fn write_axis(text: &mut String, dims: &[Dim], values: &mut std::slice::Iter<Scalar>) {
    text.push('[');
    for _ in 0..dims.first().map_or(Some(1), |dim| dim.get()).unwrap_or(0) {
        match dims {
            _ if text.len() > LONGEST => break,
            [_, inner @ ..] if !inner.is_empty() => write_axis(text, inner, values),
            _ => text.push_str(&match values.next() {
                Some(Scalar::Int(value)) => format!("{value} "),
                Some(Scalar::Float(value)) => format!("{:.2} ", six_digits(*value)),
                _ => "? ".into(),
            }),
        }
    }
    text.truncate(LONGEST);
    text.push_str("],\n");
}
