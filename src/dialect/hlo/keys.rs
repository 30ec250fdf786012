//! The attributes and ops that the loader adds for the op table. No file has these names.

/// A tensor that holds the declared types of a node's results.
pub const RESULTS: &str = "(results)";
/// The same for the arguments of the module.
pub const ARGUMENTS: &str = "(arguments)";
/// The FLOPs of the function that a reduction or a scatter combines two elements with, if they are known.
pub const COMBINER_FLOPS: &str = "(combiner FLOPs)";
/// That function's op, if it has only one.
pub const COMBINER_OP: &str = "(combiner)";
/// Set on a slice whose third operand gives lengths in place of limits.
pub const HAS_LENGTHS: &str = "(lengths)";
/// Flags of a convolution: whether its scope or its kernel is a transposed layer's, and whether that is reversed last.
pub const IN_TRANSPOSED_LAYER: &str = "(transposed layer)";
pub const HAS_REVERSED_KERNEL: &str = "(reversed kernel)";

pub const INPUT_OP: &str = "(input)";
pub const WEIGHT_OP: &str = "(weight)";
/// Compares what the module is given with what it was exported for.
pub const CHECK_OP: &str = "(check)";
