//! The op table, a file per family. A rule is a function of a node's attributes, its opset and its input facts.
//!
//! An op goes by its bare name. Only where two domains have the name does the later one go by `domain.Name`.

mod array;
mod attention;
mod classical;
mod control;
mod convolution;
mod detection;
mod elementwise;
mod experts;
mod fused;
mod fused_attention;
mod gather;
mod generate;
mod image;
mod loops;
mod matmul;
mod norm;
mod opaque;
mod pooling;
mod prelude;
mod qonnx;
mod quantized;
mod recurrent;
mod reduce;
mod resize;
mod sequence;
mod signal;
mod slice;
mod strings;
mod training;

use std::borrow::Cow;

pub use control::condition;
pub use loops::repetition;
pub use opaque::has_recorded_shapes;

use crate::op::{Catalog, Op};

/// The domain of onnxruntime's own ops.
pub const RUNTIME: &str = "com.microsoft";
/// The domain of the ops for models that are no neural networks.
pub const CLASSICAL: &str = "ai.onnx.ml";
const STANDARD: &str = "ai.onnx";
/// Of onnxruntime-extensions.
const EXTENSIONS: &str = "ai.onnx.contrib";
const QONNX: &str = "qonnx.custom_op.general";
const TENSOR_RT: &str = "TRT";

/// An op's family is its domain.
pub static CATALOG: Catalog = Catalog::new(&[
    (STANDARD, array::OPS),
    (STANDARD, attention::OPS),
    (RUNTIME, attention::RUNTIME),
    ("ai.onnx.preview", attention::PREVIEW),
    (RUNTIME, fused_attention::OPS),
    (CLASSICAL, classical::OPS),
    (STANDARD, control::OPS),
    (STANDARD, convolution::OPS),
    (RUNTIME, convolution::RUNTIME),
    (STANDARD, detection::OPS),
    (RUNTIME, detection::RUNTIME),
    (TENSOR_RT, detection::TENSOR_RT),
    (STANDARD, elementwise::OPS),
    (STANDARD, experts::OPS),
    (RUNTIME, experts::RUNTIME),
    (RUNTIME, fused::OPS),
    (STANDARD, gather::OPS),
    (STANDARD, generate::OPS),
    (STANDARD, image::OPS),
    (STANDARD, matmul::OPS),
    (RUNTIME, matmul::RUNTIME),
    (STANDARD, norm::OPS),
    (RUNTIME, opaque::RUNTIME),
    (EXTENSIONS, opaque::EXTENSIONS),
    (STANDARD, pooling::OPS),
    (RUNTIME, pooling::RUNTIME),
    (QONNX, qonnx::OPS),
    (STANDARD, quantized::OPS),
    (RUNTIME, quantized::RUNTIME),
    (STANDARD, recurrent::OPS),
    (RUNTIME, recurrent::RUNTIME),
    (STANDARD, reduce::OPS),
    (STANDARD, resize::OPS),
    (RUNTIME, resize::RUNTIME),
    (STANDARD, sequence::OPS),
    (STANDARD, signal::OPS),
    (STANDARD, slice::OPS),
    (STANDARD, strings::OPS),
    (STANDARD, training::OPS),
    ("ai.onnx.preview.training", training::OPTIMIZERS),
]);

pub fn find(name: &str) -> &'static Op {
    CATALOG.find(name).unwrap_or(&opaque::UNKNOWN)
}

/// The name that an op of a domain goes by, and its rule if the table has one.
pub fn resolve<'a>(domain: &str, op: &'a str) -> (Cow<'a, str>, Option<&'static Op>) {
    let domain = family(domain, op);
    match CATALOG.find_with_family(op) {
        Some((own, rule)) if own == domain => (op.into(), Some(rule)),
        // The engine's own ops start so.
        None if !op.starts_with(['_', '(']) => (op.into(), None),
        _ => {
            let name = format!("{domain}.{op}");
            let rule = CATALOG.find(&name);
            (name.into(), rule)
        }
    }
}

/// Some domains have gone by several names.
fn family<'d>(domain: &'d str, op: &str) -> &'d str {
    match domain {
        "" if op.ends_with("_TRT") => TENSOR_RT,
        "" => STANDARD,
        "com.microsoft.extensions" => EXTENSIONS,
        "onnx.brevitas" | "finn.custom_op.general" => QONNX,
        "trt.plugins" => TENSOR_RT,
        _ => domain,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_op_is_listed_twice() {
        let mut names: Vec<_> = CATALOG.all().map(|(name, ..)| name).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }

    #[test]
    fn an_op_has_its_domain_in_its_name_only_if_another_has_the_name() {
        for (_, bare) in CATALOG.all().filter_map(|(name, ..)| name.rsplit_once('.')) {
            assert!(CATALOG.find(bare).is_some(), "{bare}");
        }
        let resolved = |domain, op| (resolve(domain, op).0, resolve(domain, op).1.is_some());
        assert_eq!(resolved(RUNTIME, "Attention"), ("com.microsoft.Attention".into(), true));
        assert_eq!(resolved(RUNTIME, "FastGelu"), ("FastGelu".into(), true));
        for domain in [QONNX, "onnx.brevitas", "finn.custom_op.general"] {
            assert_eq!(resolved(domain, "Quant"), ("Quant".into(), true));
        }
        assert_eq!(resolved("my.ops", "Conv"), ("my.ops.Conv".into(), false));
    }
}
