//! A region's operations to the nodes of a body.

use std::borrow::Cow;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::attrs::{as_attr, holding};
use super::builder::{AttrIds, Builder};
use super::functions::{Attributes, Functions, find, malformed};
use super::names::Place;
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Result, bail, quoted};
use crate::base::limits;
use crate::dialect::hlo::{keys, ops};
use crate::graph::{Attr, Function};
use crate::op::Role;
use crate::read::mlir::{Attribute, AttributeId, Element, Operation, Region, Type, TypeId, Value};

/// By their numbers in the file.
const COMPARISONS: [&str; 6] = ["EQ", "NE", "GE", "GT", "LE", "LT"];
/// Dictionaries whose entries are a custom call's or a composite's real attributes.
const OPTIONS: [&str; 4] = ["composite_attributes", "backend_config", "mhlo.backend_config", "mhlo.attributes"];

pub type Ports = SmallVec<[Port; 4]>;

pub struct Lowering<'f, 'm> {
    pub functions: &'f mut Functions<'m>,
    pub builder: Builder,
    pub place: Place<'m>,
    pub ports: HashMap<Value, Port>,
    known_attrs: HashMap<(&'m str, AttributeId), Option<u32>>,
    known_results: HashMap<&'m [TypeId], u32>,
}

impl<'f, 'm> Lowering<'f, 'm> {
    /// The values that a region captures become further arguments, which a loop's body also returns.
    pub fn region(
        functions: &mut Functions<'m>,
        region: &'m Region,
        captures: &[Value],
        place: Place<'m>,
        returns_captures: bool,
    ) -> Result<Function> {
        functions.deeper(|functions| {
            let (builder, ports, known_attrs, known_results) = Default::default();
            let mut lowering = Lowering { functions, builder, place, ports, known_attrs, known_results };
            let own = region.arguments.len();
            lowering.functions.spend(1 + own + captures.len())?;
            let arguments = lowering.builder.arguments(own + captures.len())?;
            let values = (region.first_value..).take(own).chain(captures.iter().copied());
            lowering.ports.extend(values.zip(arguments.iter().copied()));
            let returned = lowering.operations(region)?;
            let mut results = lowering.inputs(returned)?.into_vec();
            results.extend(arguments[own..].iter().filter(|_| returns_captures));
            lowering.builder.finish(arguments.len(), results)
        })
    }

    /// Adds a region's operations, and gives the values that it returns.
    pub fn operations(&mut self, region: &'m Region) -> Result<&'m [Value]> {
        for operation in &region.operations {
            let op = self.functions.op_name(operation)?;
            if op == "stablehlo.return" {
                return Ok(&operation.operands);
            }
            self.operation(operation, op)?;
        }
        Err(malformed("a region returns nothing"))
    }

    pub fn inputs(&mut self, values: &[Value]) -> Result<Ports> {
        let port = |value| match self.ports.get(value) {
            Some(&port) => Ok(port),
            None => self.fill(*value),
        };
        values.iter().map(port).collect()
    }

    pub fn location(&self, operation: &Operation) -> Result<&'m str> {
        self.functions.module.location_name(operation.location)
    }

    pub fn name(&self, operation: &Operation, op: &str) -> Result<Cow<'m, str>> {
        let op = op.strip_prefix("stablehlo.").unwrap_or(op);
        let gives_sizes =
            match operation.result_types.first().map(|&id| self.functions.module.type_of(id)).transpose()? {
                Some(Type::Tensor { sizes: Some(sizes), element: Element::Integer { .. } }) => sizes.len() < 2,
                _ => false,
            };
        let is_reshape = op.contains("broadcast") || op.contains("reshape");
        let is_preparation = is_reshape || gives_sizes && operation.regions.is_empty();
        Ok(self.place.node_name(self.location(operation)?, op, is_preparation))
    }

    pub fn define_results(&mut self, operation: &Operation, node: NodeId) {
        for index in 0..operation.result_types.len() as u32 {
            self.ports.insert(operation.first_result + index, Port::new(node, index));
        }
    }

    fn operation(&mut self, operation: &'m Operation, op: String) -> Result<()> {
        if operation.result_types.len() > limits::OUTPUTS_PER_NODE {
            let (name, most) = (quoted(&self.name(operation, &op)?), limits::OUTPUTS_PER_NODE);
            bail!("node {name} has more than {most} outputs, which is the limit; stack its arrays and export again");
        }
        let attributes = self.functions.attributes(operation)?;
        match op.as_str() {
            "stablehlo.call" => self.call(operation, &op, self.functions.text(&attributes, "callee")?),
            "stablehlo.constant" => self.constant(operation, &op, &attributes),
            "stablehlo.while" => self.repeat(operation, &op),
            "stablehlo.case" | "stablehlo.if" => self.branch(operation, &op),
            "stablehlo.custom_call" => {
                self.plain(operation, self.functions.text(&attributes, "call_target_name")?, &attributes)
            }
            "stablehlo.composite" => match self.functions.text(&attributes, "name")? {
                name if name.starts_with("chlo.") && ops::is_listed(name) => self.plain(operation, name, &attributes),
                _ => self.call(operation, &op, self.functions.text(&attributes, "decomposition")?),
            },
            "stablehlo.compare" => {
                let direction = self.comparison(&attributes)?;
                self.plain(operation, &[&op, ".", direction].concat(), &Vec::new())
            }
            _ => self.plain(operation, &op, &attributes),
        }
    }

    fn comparison(&mut self, attributes: &Attributes) -> Result<&'static str> {
        let direction = find(attributes, "comparison_direction").map(|id| self.functions.attribute(id)).transpose()?;
        let Some(Attribute::Int(number @ 0..6)) = direction else {
            return Err(malformed("a comparison has no direction"));
        };
        Ok(COMPARISONS[number as usize])
    }

    /// An operation that enters no function.
    fn plain(&mut self, operation: &'m Operation, op: &str, attributes: &Attributes<'m>) -> Result<()> {
        let rule = ops::find(op);
        if rule.role.enters_functions() || matches!(rule.role, Role::Placeholder | Role::Variable) {
            return Err(malformed(format_args!("a custom call is named {op}")));
        }
        let mut inputs = self.inputs(&operation.operands)?;
        if rule.role == Role::Elementwise {
            self.disown_fills(operation, &inputs)?;
        }
        let mut attrs = self.attrs(operation, attributes)?;
        match (op, &operation.operands[..]) {
            ("stablehlo.real_dynamic_slice", _) => attrs.extend(self.use_lengths(&mut inputs)),
            ("stablehlo.convolution" | "stablehlo.dynamic_conv", [_, _, ..]) => {
                attrs.extend(self.signs_of_transposition(self.location(operation)?, inputs[1]));
            }
            ("stablehlo.convert", [operand]) => {
                let known = self.functions.platform_values.get(operand).copied();
                self.functions.platform_values.extend(known.map(|value| (operation.first_result, value)));
            }
            _ => {}
        }
        let node = self.builder.add(&self.name(operation, op)?, op, &inputs, &attrs)?;
        self.define_results(operation, node);
        let flag = find(attributes, "has_side_effect").map(|id| self.functions.attribute(id)).transpose()?;
        if flag == Some(Attribute::Bool(true)) || operation.result_types.is_empty() {
            self.builder.effects.push(node);
        }
        Ok(())
    }

    fn attrs(&mut self, operation: &'m Operation, attributes: &Attributes<'m>) -> Result<AttrIds> {
        let mut attrs = AttrIds::from_slice(&[self.result_types(&operation.result_types)?]);
        for &(key, id) in attributes {
            let entries = if OPTIONS.contains(&key) { self.functions.entries(id)? } else { Vec::new() };
            for (key, id) in entries.into_iter().chain([(key, id)]) {
                attrs.extend(self.attr(key, id)?);
            }
        }
        if let Some(combiner) = self.functions.combiner(operation, attributes)? {
            attrs.extend(combiner.attrs().map(|(key, attr)| self.builder.body.add_attr(key, attr)));
        }
        Ok(attrs)
    }

    fn attr(&mut self, key: &'m str, id: AttributeId) -> Result<Option<u32>> {
        if let Some(&known) = self.known_attrs.get(&(key, id)) {
            return Ok(known);
        }
        let attr = self.functions.attr(key, id)?.map(|attr| self.builder.body.add_attr(key, attr));
        self.known_attrs.insert((key, id), attr);
        Ok(attr)
    }

    pub fn result_types(&mut self, types: &'m [TypeId]) -> Result<u32> {
        if let Some(&known) = self.known_results.get(types) {
            return Ok(known);
        }
        let facts = types.iter().map(|&id| self.functions.fact(id)).collect::<Result<_>>()?;
        let attr = self.builder.body.add_attr(keys::RESULTS, as_attr(holding(facts)));
        self.known_results.insert(types, attr);
        Ok(attr)
    }

    /// JAX writes a slice of known length at an unknown start as `start : start + length`.
    fn use_lengths(&mut self, inputs: &mut [Port]) -> Option<u32> {
        let [_, start, limit, _] = inputs else { return None };
        let body = &mut self.builder.body;
        let &[first, lengths] = body.edges.inputs(limit.node) else { return None };
        (first == *start && body.op(limit.node) == Some("stablehlo.add")).then(|| {
            *limit = lengths;
            body.add_attr(keys::HAS_LENGTHS, Attr::Bool(true))
        })
    }
}
