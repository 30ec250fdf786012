//! What Keras's layers have in common.

use super::activation_flops;
use crate::graph::Attr;
pub use crate::op::prelude::*;
pub use crate::rules::layout::{Image, Layout};
pub use crate::rules::window::{Padding, Sliding};

/// A layer casts its float inputs to the type of its policy.
pub const POLICY: Typing = By(|n| match n.attrs.dtype("dtype") {
    Some(dtype) if dtype.is_float() && n.operand_dtype().is_float() => dtype,
    _ => n.operand_dtype(),
});

/// For a layer that gives floats whatever it is given.
pub const FLOAT_POLICY: Typing = By(|n| n.attrs.dtype("dtype").filter(|dtype| dtype.is_float()).unwrap_or(DType::F32));

/// A setting that may be one integer or a list of them.
pub fn integers<'a>(n: &Args<'a>, key: &str) -> &'a [i64] {
    match n.attrs.get(key) {
        Some(Attr::Int(alone)) => std::slice::from_ref(alone),
        _ => n.ints(key),
    }
}

/// A setting for each of so many axes, where one integer stands for all. Empty if it is missing.
pub fn per_axis(n: &Args, key: &str, axes: usize) -> Dims {
    match *integers(n, key) {
        [alone] => Dims::from_elem(alone.into(), axes),
        ref each => each.iter().copied().map(Dim::from).collect(),
    }
}

pub fn size(n: &Args, key: &str) -> Dim {
    n.int(key).into()
}

/// From the class's name, as in `Conv3DTranspose`. Layers without one work on pictures.
pub fn spatial_axes(n: &Args) -> usize {
    (1..).zip(["1D", "2D", "3D"]).find(|(_, mark)| n.op.contains(mark)).map_or(2, |(axes, _)| axes)
}

/// TensorFlow's functions say `NCHW`.
pub fn is_channels_first(n: &Args) -> bool {
    let format = n.text("data_format");
    format == "channels_first" || format.starts_with("NC")
}

pub fn layout(n: &Args) -> Outcome<Layout> {
    let rank = spatial_axes(n) + 2;
    if is_channels_first(n) { Layout::channels_first(rank) } else { Layout::channels_last(rank) }
}

pub fn image(n: &Args) -> Outcome<Image> {
    layout(n)?.split(n.shape(0))
}

/// Input 0 with other spatial sizes.
pub fn with_spatial(n: &Args, change: impl FnOnce(&[Dim]) -> Outcome<Dims>) -> Outcome<Shape> {
    let x = image(n)?;
    Ok(layout(n)?.join(&Image { spatial: change(&x.spatial)?, ..x }))
}

pub fn sliding(n: &Args) -> Outcome<Sliding> {
    let [strides, dilations] = ["strides", "dilation_rate"].map(|key| per_axis(n, key, spatial_axes(n)));
    let padding = match &*n.text_or("padding", "valid").to_ascii_lowercase() {
        "valid" => Padding::Valid,
        "same" | "causal" => Padding::Same,
        // Only on Theano.
        "full" => {
            let margins: Dims = spans(n, &dilations).iter().map(|&span| span - 1).collect();
            Padding::Explicit { before: margins.clone(), after: margins }
        }
        other => contradiction!("the padding {other:?} is not one of Keras's"),
    };
    Ok(Sliding { strides, dilations, padding, ..Sliding::default() })
}

pub fn window(n: &Args) -> Dims {
    per_axis(n, "kernel_size", spatial_axes(n))
}

/// How far the kernel reaches on each axis.
pub fn spans(n: &Args, dilations: &[Dim]) -> Dims {
    rules::xla::spaced(&window(n), dilations)
}

/// The size that an input's features must have, where the layer's weight has one on this axis.
pub fn fitted(n: &Args, features: Dim, weight: usize, axis: i64) -> Outcome<Dim> {
    match n.optional(weight).and_then(|weight| weight.shape.dims()) {
        Some(dims) => agree(features, dims[axis_of(axis, dims.len())?], "the features of the input and of the weights"),
        None => Ok(features),
    }
}

/// The FLOPs of the bias and the activation that follow a product.
pub fn epilogue(n: &Args, has_bias: bool) -> Count {
    n.out_size() * (i32::from(has_bias) + activation_flops(n.text_or("activation", "linear")).unwrap_or(0))
}

/// The products of a layer whose kernel may have LoRA's adapters, which follow its bias. They are multiplied with each
/// other on every call.
pub fn adapted(n: &Args, macs: Count, kernel: Count) -> Products {
    let kernels = [1, 3, 4].into_iter().collect();
    let mut products: Products = smallvec![Product::new(macs, Operands::one(0), kernels)];
    if lora_rank(n) > 0 {
        products.push(Product::new(kernel * Dim::from(lora_rank(n)), Operands::one(3), Operands::one(4)));
    }
    products
}

/// The adapters' product is scaled and added to the kernel.
pub fn adapter_flops(n: &Args, kernel: Count) -> Count {
    if lora_rank(n) > 0 { kernel * 2 } else { Count::ZERO }
}

pub fn lora_rank(n: &Args) -> i64 {
    n.int_or("lora_rank", 0).max(0)
}

/// The elements that an activation's gradient needs besides the output: its input, unless the output tells as much.
pub fn before_activation(n: &Args) -> Outcome<Count> {
    let is_told = ["linear", "relu", "relu6", "sigmoid", "tanh", "softmax", "elu", "selu", "exponential"];
    Ok(if is_told.contains(&n.text_or("activation", "linear")) { Count::ZERO } else { n.out_size() })
}
