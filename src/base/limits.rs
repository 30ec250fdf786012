//! Input past these limits is refused. `docs/formats.md` lists them.

/// Nodes in a file, and again once every call is expanded.
pub const NODES: usize = 4_000_000;
/// Bytes of node names once every call is expanded.
pub const NAME_BYTES: usize = 1 << 30;
pub const OUTPUTS_PER_NODE: usize = 100_000;
pub const RANK: usize = 64;
/// Slashes in a node's name.
pub const SCOPE_DEPTH: usize = 1_000;
pub const MESSAGE_DEPTH: usize = 100;
pub const CALL_DEPTH: usize = 100;
pub const LOOP_DEPTH: usize = 16;
/// Tensors that shape inference may work out, over all passes through loops. Folded values count too.
pub const INFERENCE_STEPS: usize = 12_000_000;
/// Operations, attributes and captured values that reading a StableHLO module may visit.
pub const MODULE_STEPS: usize = 20_000_000;
/// Bytes of a name in such a module. A longer location is cut off.
pub const MODULE_NAME: usize = 1_000;
/// Elements of an integer tensor whose values are followed. A larger one keeps only its shape.
pub const FOLDED_INTEGERS: usize = 1_024;
/// The same for floats; low, so that weights are not read.
pub const FOLDED_FLOATS: usize = 8;
/// Any one node's count. It leaves room in 127 bits for the sum over all nodes.
pub const COUNT: u128 = 1 << 100;
/// Bytes read from a pipe, which cannot be mapped. Protobuf's own limit.
pub const PIPE_BYTES: u64 = 2 << 30;
/// How many times its own size may be read of a flatbuffer, whose parts can be shared.
pub const REREADS: usize = 16;
/// Bytes of ONNX functions and their attributes that are read anew, for calls that differ in their attributes.
pub const REBUILT_BYTES: usize = 64 << 20;
/// Pairs of tensors that are alive together, and the like, in planning an arena. Past it the peak is a lower bound.
pub const PACKING_STEPS: usize = 10_000_000;
/// Frames in all the stacks of a folded or pprof report, which grow with the square of a chain's length.
pub const STACK_FRAMES: usize = 50_000_000;
/// Combinations in one sweep.
pub const SWEEP_POINTS: usize = 1_000;
/// The largest value of an open size for which formulas hold.
pub const OPEN_SIZE: i64 = i32::MAX as i64;
/// Terms in one formula. Past this and the next three, there is no formula and sizes must be given.
pub const FORMULA_TERMS: usize = 1_024;
/// Symbols and operations in one formula, written out.
pub const FORMULA_LENGTH: usize = 20_000;
/// Divisions, minima and maxima inside one another.
pub const FORMULA_DEPTH: usize = 24;
/// Terms in all the formulas that a process has met.
pub const STORED_TERMS: usize = 4_000_000;
/// Bytes that an archive's compressed members unpack to.
pub const UNPACKED_BYTES: u64 = 1 << 30;
/// Lists and objects inside one another in JSON. It is serde_json's own limit.
pub const JSON_DEPTH: usize = 128;
/// Bytes in the path of an HDF5 group.
pub const ARRAY_PATH_BYTES: usize = 4_096;
/// Calls of layers in a Keras model, with those of its nested models, and again its nodes.
pub const LAYER_CALLS: usize = 500_000;
/// Bytes in the names of those nodes.
pub const LAYER_NAME_BYTES: usize = 64 << 20;
/// Tokens in a prompt, and steps after it.
pub const LLM_TOKENS: u64 = 100_000_000;
/// Steps of a generation that are profiled one by one, where their cost has no formula.
pub const LLM_PASSES: u64 = 4_096;
