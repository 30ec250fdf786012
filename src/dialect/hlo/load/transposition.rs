//! Signs that a convolution is a transposed one. At stride 1 that is the same op as a forward one with wide margins.

use super::nodes::Lowering;
use crate::base::edges::Port;
use crate::dialect::hlo::keys;
use crate::graph::Attr;

/// Found in the names that Flax, Haiku, Equinox and Keras give such a layer, in lower case and without underscores.
const LAYER_MARKS: [&str; 4] = ["convtranspose", "dtranspose", "transposedconv", "deconv"];

impl Lowering<'_, '_> {
    pub fn signs_of_transposition(&mut self, location: &str, kernel: Port) -> [u32; 2] {
        let body = &self.builder.body;
        let before = |port: &Port| body.edges.inputs(port.node).first().copied();
        let makers: Vec<_> =
            std::iter::successors(Some(kernel), before).take(3).map(|port| body.op(port.node)).collect();
        let is_reversed = makers[0] == Some("stablehlo.reverse");
        // What `conv_transpose` does to a kernel that is stored as the forward convolution's.
        let is_turned =
            makers[usize::from(is_reversed)..].starts_with(&[Some("stablehlo.transpose"), Some("stablehlo.reverse")]);
        let is_layer = is_turned || names_transposed_layer(self.place.name(location));
        [(keys::IN_TRANSPOSED_LAYER, is_layer), (keys::HAS_REVERSED_KERNEL, is_reversed)]
            .map(|(key, is_set)| self.builder.body.add_attr(key, Attr::Bool(is_set)))
    }
}

/// Only the innermost scope counts: a block of such a name may hold forward convolutions too.
fn names_transposed_layer(name: &str) -> bool {
    let layer = name.rsplit('/').nth(1).unwrap_or_default().to_lowercase().replace('_', "");
    LAYER_MARKS.iter().any(|mark| layer.contains(mark))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_library_has_a_name_for_the_layer() {
        for scope in ["ConvTranspose_0", "conv2_d_transpose", "conv2d_transpose_1", "eqx.nn.ConvTranspose"] {
            assert!(super::names_transposed_layer(&format!("Net/{scope}/conv_general_dilated")), "{scope}");
        }
        for scope in ["Conv_0", "transpose(jvp(Conv))", "Deconv/Conv_0"] {
            assert!(!super::names_transposed_layer(&format!("{scope}/conv_general_dilated")), "{scope}");
        }
    }
}
