//! One form for the three ways in which a config writes a call of a function.

use serde_json::Value;

use super::draft::Attributes;
use super::{Site, attributes};
use crate::dialect::keras::config::argument::Argument;
use crate::dialect::keras::config::json::items;
use crate::dialect::keras::config::snake_case;
use crate::dialect::keras::ops::parameters::Parameters;
use crate::graph::Attr;
use crate::tensor::DType;

/// A call of a function, however the file wrote it.
pub struct Function<'j> {
    pub name: String,
    positional: Vec<Argument<'j>>,
    named: Vec<(&'j str, Argument<'j>)>,
    pub attrs: Attributes,
}

/// TensorFlow's modules whose functions mean what those of the same name do elsewhere.
const COMMON_MODULES: [&str; 7] = ["compat.v1.", "__operators__.", "math.", "nn.", "linalg.", "dtypes.", "bitwise."];

impl<'j> Function<'j> {
    pub fn of(site: Site<'j>) -> Self {
        if site.layer.class == "TensorFlowOpLayer" { raw_op(site) } else { function(site) }
    }

    pub fn operands(&self, parameters: &Parameters) -> Vec<Option<Argument<'j>>> {
        let given = parameters.operands.iter().enumerate().map(|(at, keywords)| self.argument(at, keywords));
        let spread = |operand| match operand {
            Some(Argument::List(parts)) if parameters.is_variadic => parts.into_iter().map(Some).collect(),
            alone => vec![alone],
        };
        given.flat_map(spread).collect()
    }

    /// Adds the settings to the attributes, under the names that the rules know.
    pub fn name_settings(&mut self, parameters: &Parameters) {
        for (at, keywords) in (parameters.operands.len()..).zip(parameters.settings) {
            let key = keywords.split('|').next().unwrap_or(keywords);
            if let Some(Argument::Value(value)) = self.argument(at, keywords) {
                self.attrs.extend(attributes::attribute(key, value).map(|attr| (key.into(), attr)));
            }
        }
    }

    /// `keywords` are the parameter's names in the libraries that have the function.
    pub fn argument(&self, position: usize, keywords: &str) -> Option<Argument<'j>> {
        let named = || self.named.iter().find(|(key, _)| keywords.split('|').any(|keyword| keyword == *key));
        self.positional.get(position).or_else(|| named().map(|(_, argument)| argument)).cloned()
    }
}

fn function(site: Site) -> Function {
    let (layer, config) = (site.layer, site.layer.config);
    let stated = ["function", "attr_name"].into_iter().find_map(|key| config[key].as_str());
    let name = match stated {
        Some("image.resize" | "compat.v1.image.resize") => "resize".into(),
        Some(path) => COMMON_MODULES.iter().fold(path, |path, module| path.trim_start_matches(module)).into(),
        None => snake_case(layer.class),
    };
    let (mut positional, mut named) = (site.arguments.positional.clone(), site.arguments.named.clone());
    let mut attrs = attributes::of_keywords(site.arguments);
    if stated.is_none() {
        let settings = config.as_object().into_iter().flatten();
        named.extend(settings.map(|(key, value)| (key.as_str(), Argument::Value(value))));
        attrs.extend(attributes::of_config(config));
    }
    if name == "einsum" {
        let all = site.arguments.tensors().into_iter().cloned().map(Argument::Tensor).collect();
        let equation = positional.iter().find(|argument| matches!(argument, Argument::Value(Value::String(_))));
        positional = [Argument::List(all)].into_iter().chain(equation.cloned()).collect();
    }
    Function { name, positional, named, attrs }
}

/// Until TensorFlow 2.3 such a layer held a NodeDef, with its constant inputs by their places.
fn raw_op(site: Site) -> Function {
    let (config, node) = (site.layer.config, &site.layer.config["node_def"]);
    let op = node["op"].as_str().unwrap_or_default();
    let mut given = site.arguments.positional.iter().flat_map(Argument::tensors).cloned().map(Argument::Tensor);
    let input = |at: usize| config["constants"].get(at.to_string()).map(Argument::Value).or_else(|| given.next());
    let mut positional: Vec<Argument> = (0..items(&node["input"]).len()).map_while(input).collect();
    let name = snake_case(op.trim_end_matches("V2"));
    match op {
        "Split" => positional.reverse(),
        "ConcatV2" if !positional.is_empty() => {
            let axis = positional.split_off(positional.len() - 1);
            positional = [vec![Argument::List(positional)], axis].concat();
        }
        "Pack" | "AddN" | "Einsum" => positional = vec![Argument::List(positional)],
        _ => {}
    }
    let members = node["attr"].as_object().into_iter().flatten();
    let attrs = members.filter_map(|(key, value)| Some((key.as_str().into(), raw_attribute(value)?))).collect();
    let named = if op == "Split" { positional.split_off(positional.len().min(1)) } else { Vec::new() };
    Function { name, positional, named: named.into_iter().map(|axis| ("axis", axis)).collect(), attrs }
}

/// In protobuf's JSON a 64-bit integer is a string, and a type is named `DT_FLOAT`.
fn raw_attribute(value: &Value) -> Option<Attr> {
    let integer = |value: &Value| value.as_i64().or_else(|| value.as_str()?.parse().ok());
    let dtype = |name: &str| match name.trim_start_matches("DT_") {
        "FLOAT" => Some(DType::F32),
        "HALF" => Some(DType::F16),
        "DOUBLE" => Some(DType::F64),
        other => DType::from_name(&other.to_lowercase()),
    };
    let (kind, held) = value.as_object()?.iter().next()?;
    match kind.as_str() {
        "i" => integer(held).map(Attr::Int),
        "b" => held.as_bool().map(Attr::Bool),
        "list" => held["i"].as_array()?.iter().map(integer).collect::<Option<_>>().map(Attr::Ints),
        "type" => dtype(held.as_str()?).map(Attr::Type),
        _ => None,
    }
}
