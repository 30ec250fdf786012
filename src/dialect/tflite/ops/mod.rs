//! The op table, a file per family. An op that is not listed is unknown.

mod array;
mod control;
mod convolution;
mod custom;
mod elementwise;
mod gather;
mod generate;
mod matmul;
mod nn;
mod pooling;
mod prelude;
mod recurrent;
mod reduce;
mod selection;
mod stablehlo;

pub(super) use custom::TENSORFLOW_OPS;

use super::FLEX;
use crate::op::{Catalog, Op};

pub static CATALOG: Catalog = Catalog::new(&[
    ("array", array::OPS),
    ("control", control::OPS),
    ("convolution", convolution::OPS),
    ("custom", custom::OPS),
    ("elementwise", elementwise::OPS),
    ("gather", gather::OPS),
    ("generate", generate::OPS),
    ("matmul", matmul::OPS),
    ("nn", nn::OPS),
    ("pooling", pooling::OPS),
    ("recurrent", recurrent::OPS),
    ("reduce", reduce::OPS),
    ("selection", selection::OPS),
    ("stablehlo", stablehlo::OPS),
]);

pub fn find(name: &str) -> &'static Op {
    let unlisted = if name.starts_with(FLEX) { &control::TENSORFLOW } else { &control::UNKNOWN };
    CATALOG.find(name).unwrap_or(unlisted)
}

#[cfg(test)]
mod tests {
    use crate::dialect::tflite::load::opcodes::BUILTINS;

    #[test]
    fn every_builtin_op_is_listed_once() {
        for builtin in BUILTINS {
            assert_eq!(super::CATALOG.all().filter(|(name, ..)| *name == builtin).count(), 1, "{builtin}");
        }
    }
}
