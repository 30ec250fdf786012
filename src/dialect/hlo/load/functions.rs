//! A module's functions. Each is lowered to a body when another first calls it.

use foldhash::HashMap;

use super::names::Place;
use super::nodes::Lowering;
use super::version;
use crate::base::error::{Error, Result, bail, listed, quoted};
use crate::base::limits;
use crate::graph::Nested;
use crate::read::mlir::{Attribute, AttributeId, Module, Operation, Region, Value};
use crate::tensor::Fact;

/// What JAX calls the argument that picks a platform.
const PLATFORM_INDEX: &str = "_platform_index";

pub type Attributes<'m> = Vec<(&'m str, AttributeId)>;

pub struct Functions<'m> {
    pub module: &'m Module<'m>,
    /// The index of the one platform whose branches count.
    pub platform: i64,
    /// The values that follow from the platform alone.
    pub platform_values: HashMap<Value, i64>,
    /// The constants that are one integer.
    pub integers: HashMap<Value, i64>,
    /// The arrays of floats that repeat one value. JAX merges those that are equal, as all biases are before
    /// training, so each use gets a node of its own.
    pub fills: HashMap<Value, Fact>,
    definitions: HashMap<&'m str, &'m Operation>,
    /// Each with how deep its own calls nest; `None` while it is being lowered.
    lowered: HashMap<&'m str, Option<(Nested, usize)>>,
    depth: usize,
    deepest: usize,
    work: usize,
}

pub fn malformed(what: impl std::fmt::Display) -> Error {
    Error::new(format!("the StableHLO module is damaged ({what}); export the model again"))
}

fn too_long(name: &str) -> Error {
    let (name, most) = (quoted(name), limits::MODULE_NAME);
    Error::new(format!("the name {name} is longer than {most} bytes, which is the limit; rename it and export again"))
}

pub fn find(attributes: &[(&str, AttributeId)], key: &str) -> Option<AttributeId> {
    attributes.iter().find(|attribute| attribute.0 == key).map(|attribute| attribute.1)
}

impl<'m> Functions<'m> {
    /// `None` if the module has no function in VHLO.
    pub fn new(module: &'m Module<'m>, platform: usize) -> Result<Option<Self>> {
        let mut all = Self {
            module,
            platform: platform as i64,
            platform_values: HashMap::default(),
            integers: HashMap::default(),
            fills: HashMap::default(),
            definitions: HashMap::default(),
            lowered: HashMap::default(),
            depth: 0,
            deepest: 0,
            work: 0,
        };
        let regions = module.top.operations.iter().flat_map(|top| &top.regions);
        for operation in regions.flat_map(|region| &region.operations) {
            if all.op_name(operation)? == "stablehlo.func" {
                let attributes = all.attributes(operation)?;
                all.definitions.insert(all.text(&attributes, "sym_name")?, operation);
            }
        }
        Ok((!all.definitions.is_empty()).then_some(all))
    }

    /// Any part of a file may be referred to any number of times, so its size does not bound the work.
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.work += steps;
        if self.work > limits::MODULE_STEPS {
            let most = limits::MODULE_STEPS;
            bail!(past limit "reading the StableHLO module needs more than {most} steps");
        }
        Ok(())
    }

    /// Does something one call or region further in.
    pub fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let result = work(self);
        self.ascend();
        result
    }

    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        self.reach(self.depth)
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    fn reach(&mut self, depth: usize) -> Result<()> {
        if depth > limits::CALL_DEPTH {
            bail!(
                "calls and regions nest more than {} deep, which is the limit; nest fewer jitted functions",
                limits::CALL_DEPTH
            );
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }

    /// An operation's name as StableHLO's text has it, whatever its version.
    pub fn op_name(&self, operation: &Operation) -> Result<String> {
        let (dialect, name) = self.module.name(operation)?;
        if dialect.len() + name.len() > limits::MODULE_NAME {
            return Err(too_long(name));
        }
        Ok(match (dialect, name.rsplit_once("_v")) {
            ("vhlo", Some((stem, version))) if version::is_known_op(stem, version) => ["stablehlo.", stem].concat(),
            _ => [dialect, ".", name].concat(),
        })
    }

    pub fn attributes(&mut self, operation: &Operation) -> Result<Attributes<'m>> {
        let attributes = self.module.attributes(operation)?;
        self.spend(1 + attributes.len())?;
        Ok(attributes)
    }

    pub fn attribute(&mut self, id: AttributeId) -> Result<Attribute<'m>> {
        let attribute = self.module.attribute(id)?;
        match &attribute {
            Attribute::Array(items) => self.spend(items.len())?,
            Attribute::Dictionary(pairs) => self.spend(pairs.len())?,
            _ => {}
        }
        Ok(attribute)
    }

    pub fn entries(&mut self, id: AttributeId) -> Result<Attributes<'m>> {
        let entries = self.module.entries(id)?;
        self.spend(entries.len())?;
        Ok(entries)
    }

    /// Empty if there is no such attribute or it is no array.
    pub fn array(&mut self, attributes: &Attributes, key: &str) -> Result<Vec<AttributeId>> {
        match find(attributes, key).map(|id| self.attribute(id)).transpose()? {
            Some(Attribute::Array(items)) => Ok(items),
            _ => Ok(Vec::new()),
        }
    }

    pub fn text(&self, attributes: &Attributes, key: &str) -> Result<&'m str> {
        let id = find(attributes, key).ok_or_else(|| malformed(format_args!("attribute `{key}` is missing")))?;
        match self.module.text(id)? {
            "" => Err(malformed(format_args!("attribute `{key}` is no name"))),
            name if name.len() > limits::MODULE_NAME => Err(too_long(name)),
            name => Ok(name),
        }
    }

    /// The function that a caller outside the module enters.
    pub fn entry_name(&self) -> Result<&'m str> {
        let mut names: Vec<&str> = self.definitions.keys().copied().collect();
        names.sort_unstable();
        match names[..] {
            [only] => Ok(only),
            _ if names.contains(&"main") => Ok("main"),
            _ => bail!("the module does not say what runs; name one of its functions `main`: {}", listed(names)),
        }
    }

    pub fn region(&self, name: &str) -> Result<&'m Region> {
        let region = self.definitions.get(name).and_then(|function| function.regions.first());
        region.ok_or_else(|| malformed(format_args!("it has no function {}", quoted(name))))
    }

    /// Whether a function's first argument picks the platform.
    pub fn takes_platform(&mut self, name: &str) -> Result<bool> {
        let Some(&function) = self.definitions.get(name) else { return Ok(false) };
        let attributes = self.attributes(function)?;
        let Some(&first) = self.array(&attributes, "arg_attrs")?.first() else { return Ok(false) };
        let constant = find(&self.entries(first)?, "jax.global_constant");
        Ok(constant.map(|id| self.module.text(id)).transpose()? == Some(PLATFORM_INDEX))
    }

    pub fn lower(&mut self, name: &'m str) -> Result<Nested> {
        match self.lowered.insert(name, None) {
            Some(Some((function, height))) => {
                self.reach(self.depth + height)?;
                self.lowered.insert(name, Some((function.clone(), height)));
                return Ok(function);
            }
            Some(None) => return Err(malformed(format_args!("function {} calls itself", quoted(name)))),
            None => {}
        }
        let region = self.region(name)?;
        if self.takes_platform(name)? {
            self.platform_values.insert(region.first_value, self.platform);
        }
        let deepest_before = std::mem::replace(&mut self.deepest, self.depth);
        let function = Nested::ready(Lowering::region(self, region, &[], Place::function(name), false)?);
        self.lowered.insert(name, Some((function.clone(), self.deepest - self.depth)));
        self.reach(deepest_before)?;
        Ok(function)
    }
}
