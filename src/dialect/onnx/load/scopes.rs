//! The layers that exporters spell in the names of nodes, modules and weights.

use crate::base::names::split_leaf;

/// A name up to its last slash. A converter that fuses TensorFlow's nodes joins their names by semicolons.
pub fn scope(name: &str) -> Option<&str> {
    let first = &name[..memchr::memchr(b';', name.as_bytes()).unwrap_or(name.len())];
    // onnxruntime names what it fuses `fused NODE` or `NODE/LayerNormFusion/`.
    let first = first.strip_prefix("fused ").unwrap_or(first);
    let fusion = first.strip_suffix("Fusion/").and_then(|rest| rest.rsplit_once('/'));
    let node = fusion.map_or(first, |(node, _)| node);
    let (scope, _) = split_leaf(node.trim_start_matches('/'))?;
    (!scope.is_empty()).then_some(scope)
}

/// `['', 'layer1', 'layer1.0', 'layer1.0.conv', 'conv2d_3']` is `layer1/layer1.0/conv`, as in the older exporter's names.
pub fn listed_modules(list: &str) -> Option<String> {
    let mut modules: Vec<&str> = list.split('\'').skip(1).step_by(2).filter(|name| !name.is_empty()).collect();
    // The last is the traced op itself.
    modules.pop();
    let (mut layer, mut outer) = (String::new(), "");
    for module in modules {
        let known = outer.len().min(last_part_start(module));
        let own = if module.starts_with(outer) { module[known..].trim_start_matches('.') } else { module };
        for part in parts(own) {
            layer.extend([if layer.is_empty() { "" } else { "/" }, part]);
        }
        outer = module;
    }
    (!layer.is_empty()).then_some(layer)
}

/// A dotted path's parts. An index stays with the name before it.
pub fn parts(path: &str) -> impl Iterator<Item = &str> {
    let starts_name = |at: &usize| !path[at + 1..].starts_with(|next: char| next.is_ascii_digit());
    let ends = path.match_indices('.').map(|(at, _)| at).filter(starts_name).chain([path.len()]);
    ends.scan(0, |start, end| Some(&path[std::mem::replace(start, end + 1)..end]))
}

fn last_part_start(path: &str) -> usize {
    path.len() - parts(path).last().unwrap_or_default().len()
}

/// `encoder.layer.0.dense.weight` lies in `encoder/layer.0/dense`.
pub fn layer_of_weight(name: &str) -> Option<String> {
    if name.contains("::") {
        return None;
    }
    if let Some(scope) = scope(name) {
        return Some(scope.to_owned());
    }
    let (module, leaf) = name.rsplit_once('.')?;
    leaf.starts_with(char::is_alphabetic).then(|| parts(module).collect::<Vec<_>>().join("/"))
}

/// The deepest layer that holds both, or else the first.
pub fn shared_layer<'l>(first: &'l str, second: &'l str) -> &'l str {
    let holds_second =
        |outer: &&str| second.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let mut outward = std::iter::successors(Some(first), |layer| Some(layer.rsplit_once('/')?.0));
    outward.find(holds_second).unwrap_or(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fused_node_stays_in_its_layer() {
        assert_eq!(scope("/block/norm/Mul/LayerNormFusion/"), Some("block/norm"));
        assert_eq!(scope("fused /block/dense/Gemm"), Some("block/dense"));
    }

    #[test]
    fn both_of_pytorchs_exporters_give_the_same_layers() {
        let listed = |list| listed_modules(list).unwrap_or_default();
        assert_eq!(scope("/layer1/layer1.0/conv/Conv"), Some("layer1/layer1.0/conv"));
        assert_eq!(listed("['', 'layer1', 'layer1.0', 'layer1.0.conv', 'conv2d_3']"), "layer1/layer1.0/conv");
        assert_eq!(listed("['', 'net', 'net.h.0', 'net.h.0.attn.out', 'linear']"), "net/h.0/attn/out");
        assert_eq!((scope("/Add"), listed_modules("['', 'add']")), (None, None));
    }

    #[test]
    fn a_fused_op_lies_where_its_weights_meet() {
        assert_eq!(shared_layer("net/embeddings/words", "net/embeddings/word_norm"), "net/embeddings");
        assert_eq!(shared_layer("conv", "norm"), "conv");
    }

    #[test]
    fn a_weights_name_gives_its_layer() {
        assert_eq!(layer_of_weight("encoder.layer.0.dense.weight").unwrap(), "encoder/layer.0/dense");
        assert_eq!(layer_of_weight("block/conv/kernel:0").unwrap(), "block/conv");
        assert_eq!([layer_of_weight("onnx::MatMul_12"), layer_of_weight("input.1")], [None, None]);
    }
}
