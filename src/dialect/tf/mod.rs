//! TensorFlow.

mod captures;
mod conventions;
pub mod embedded;
mod fed;
mod gradients;
mod layers;
pub mod load;
pub mod ops;
mod pipeline;
pub mod proto;
mod variable_names;
mod weight_marks;

pub use conventions::TensorFlow;

/// What TensorFlow's bodies call their dialect.
pub const NAME: &str = "TensorFlow";
