//! The parameters of the functions that have rules. A parameter has a name in each library: `x|tensor`.

pub struct Parameters {
    functions: &'static str,
    /// The leading ones, which become the node's inputs.
    pub operands: &'static [&'static str],
    /// Those that follow, which become attributes under their first names.
    pub settings: &'static [&'static str],
    /// Whether the operand is a list of tensors.
    pub is_variadic: bool,
}

const fn function(
    functions: &'static str,
    operands: &'static [&'static str],
    settings: &'static [&'static str],
) -> Parameters {
    Parameters { functions, operands, settings, is_variadic: false }
}

const fn variadic(functions: &'static str, settings: &'static [&'static str]) -> Parameters {
    Parameters { is_variadic: true, ..function(functions, &["xs|x|values|inputs"], settings) }
}

const X: &str = "x|x1|a|input|tensor|features|logits|value|images|input_tensor";
const Y: &str = "y|x2|b|bias|other";

const ELEMENTWISE: Parameters = function("", &[X, Y], &[]);

const PARAMETERS: &[Parameters] = &[
    variadic("concat concatenate stack pack add_n hstack vstack", &["axis"]),
    variadic("einsum", &["equation|subscripts"]),
    function("where select", &["condition", "x|x1", "y|x2"], &[]),
    function("clip clip_by_value", &["x|t", "x_min|clip_value_min", "x_max|clip_value_max"], &[]),
    function("reshape broadcast_to", &[X, "shape|newshape"], &[]),
    function("tile", &[X, "multiples|repeats"], &[]),
    function("pad mirror_pad", &[X, "paddings|pad_width"], &[]),
    function("slice", &["inputs|input_", "begin|start_indices", "size|shape"], &[]),
    function("strided_slice", &["input_", "begin", "end", "strides"], &[]),
    function("gather take", &["x|params", "indices"], &["axis"]),
    function("take_along_axis", &[X, "indices"], &["axis"]),
    function("resize resize_bilinear resize_nearest_neighbor", &[X, "size"], &["method|interpolation"]),
    function("fill", &["dims", "value"], &[]),
    function("zeros ones", &["shape"], &["dtype"]),
    function("range", &["start", "limit", "delta"], &[]),
    function("tensordot", &[X, Y], &["axes"]),
    function("transpose", &[X], &["axes|perm"]),
    function("split", &[X], &["num_or_size_splits", "axis"]),
    function("repeat", &[X], &["repeats", "axis"]),
    function("one_hot", &["x|indices"], &["depth|num_classes"]),
    function("cast saturate_cast", &[X], &["dtype"]),
    function("depth_to_space space_to_depth", &[X], &["block_size"]),
    function(
        "sum reduce_sum mean reduce_mean max amax reduce_max min amin reduce_min prod reduce_prod any reduce_any all
         reduce_all var reduce_variance std reduce_std logsumexp reduce_logsumexp argmax arg_max argmin arg_min
         expand_dims squeeze unstack unpack norm cumsum cumprod",
        &[X],
        &["axis|squeeze_dims|dimension|dim|reduction_indices", "keepdims|keep_dims"],
    ),
];

pub fn of(name: &str) -> &'static Parameters {
    let lists = |parameters: &&Parameters| parameters.functions.split_ascii_whitespace().any(|known| known == name);
    PARAMETERS.iter().find(lists).unwrap_or(&ELEMENTWISE)
}
