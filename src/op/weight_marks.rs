//! A format's ways of marking weights. They decide only what the graph and the file's declarations leave open.

use crate::graph::Attrs;
use crate::tensor::Shape;

/// What a variable's name says that it is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum NamedAs {
    /// A norm's stored mean or variance.
    Statistic,
    /// An optimizer's slot for another variable, or a moving average of it.
    Copy,
    OptimizerState,
    /// A hyperparameter or a counter.
    Setting,
    Metric,
    /// The range that a tensor is quantized to.
    Range,
}

/// Gives the shape of the variable with a name, if there is one.
pub type ShapeOf<'a> = &'a dyn Fn(&str) -> Option<Shape>;

/// The defaults suit a format that has no such conventions.
pub trait WeightMarks {
    /// Whether a constant is named as one that freezing made of a variable.
    fn is_frozen_variable(&self, _name: &str) -> bool {
        false
    }

    /// Whether only the weights that a model can change are variables, and all the others constants.
    fn freezes_beside_variables(&self) -> bool {
        false
    }

    /// Whether a node is what freezing leaves of the reading of a variable.
    fn is_frozen_read(&self, _op: &str, _name: &str) -> bool {
        false
    }

    /// Whether a constant was written in the call that made `reader`, rather than kept as a weight.
    fn is_literal(&self, _name: &str, _reader: &str) -> bool {
        false
    }

    /// Whether the exporter makes constants of the weights that a function closes over, even beside variables.
    fn embeds_weights(&self) -> bool {
        false
    }

    /// Whether plain arithmetic applies a quantized weight's scales, where other formats have ops or types for it.
    fn spells_out_quantization(&self) -> bool {
        false
    }

    /// What all the handles to one variable have in common.
    fn shared_identity<'a>(&self, _attrs: Attrs<'a>) -> Option<(&'a str, &'a str)> {
        None
    }

    fn named(&self, _name: &str, _shape: &Shape, _shape_of: ShapeOf) -> Option<NamedAs> {
        None
    }
}

pub struct Unmarked;

impl WeightMarks for Unmarked {}
