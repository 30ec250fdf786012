//! What an op is to the engine, in any format.

mod apply;
pub mod args;
mod attributes;
mod backward;
pub mod builtin;
mod callees;
mod catalog;
mod common;
pub mod costs;
mod dialect;
mod kind;
mod output;
pub mod prelude;
mod product;
mod repetition;
mod role;
mod slot;
pub mod table;
mod typing;
mod weight_marks;

pub use args::{Args, Stores};
pub use backward::Kept;
pub use catalog::Catalog;
pub use dialect::{Dialect, Gradient, Named, Program, TfprofFormula};
pub use kind::Kind;
pub use product::Operands;
pub use repetition::{FirstTrip, Repetition};
pub use slot::Slot;
pub use table::{Facts, Op, Role};
pub use weight_marks::{NamedAs, ShapeOf, WeightMarks};
