//! What the user asks to have counted.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

pub use super::choices::{Phase, Rules};
pub(crate) use super::method::{MemoryDetail, Method};
pub use super::plan::{Optimizer, Precision};
use crate::base::error::Unmatched;
use crate::size::Sizes;
use crate::tensor::DType;

/// What to profile. The default gives the cost of one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub(crate) batch: Option<u64>,
    /// `None` leaves a size open.
    pub(crate) inputs: BTreeMap<String, Vec<Option<u64>>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) sizes: Sizes,
    pub(crate) outputs: Vec<String>,
    pub(crate) signature: Option<String>,
    pub(crate) loop_trips: BTreeMap<String, u64>,
    pub(crate) op_costs: BTreeMap<String, u64>,
    pub(crate) rules: Rules,
    pub(crate) phase: Option<Phase>,
    pub(crate) train: Option<Optimizer>,
    pub(crate) trainable: Option<String>,
    pub(crate) precision: Option<Precision>,
    /// Those that the model was opened with. They are here only to be stored.
    pub(crate) tags: Vec<String>,
    #[serde(skip)]
    pub(crate) method: Method,
}

impl Settings {
    /// Sets the leading dimension of the inputs. It is 1 where the file leaves it open.
    pub fn batch(mut self, size: u64) -> Self {
        self.batch = Some(size);
        self
    }

    /// Pins the shape of a placeholder, a signature input or any other tensor.
    pub fn input(mut self, name: impl Into<String>, shape: impl Into<Vec<u64>>) -> Self {
        self.inputs.insert(name.into(), shape.into().into_iter().map(Some).collect());
        self
    }

    /// The same where `None` leaves a size open, even one that the file fixes.
    pub fn open_input(mut self, name: impl Into<String>, shape: impl Into<Vec<Option<u64>>>) -> Self {
        self.inputs.insert(name.into(), shape.into());
        self
    }

    /// Sets an open size wherever it occurs. [`crate::Formulas::sizes`] gives the names.
    pub fn size(mut self, name: impl Into<String>, size: u32) -> Self {
        self.sizes.insert(name.into(), size.into());
        self
    }

    /// Counts only what this node needs. May be repeated.
    pub fn output(mut self, node: impl Into<String>) -> Self {
        self.outputs.push(node.into());
        self
    }

    /// Picks one of a SavedModel's signatures.
    pub fn signature(mut self, name: impl Into<String>) -> Self {
        self.signature = Some(name.into());
        self
    }

    /// Gives the trip count of a loop, named by its While node or its frame's name scope.
    pub fn loop_trips(mut self, name: impl Into<String>, trips: u64) -> Self {
        self.loop_trips.insert(name.into(), trips);
        self
    }

    /// Gives the FLOPs of one run of an op type.
    pub fn op_cost(mut self, op: impl Into<String>, float_ops: u64) -> Self {
        self.op_costs.insert(op.into(), float_ops);
        self
    }

    /// Chooses how FLOPs are counted.
    pub fn rules(mut self, rules: Rules) -> Self {
        self.rules = rules;
        self
    }

    /// Counts one phase of a training step.
    pub fn phase(mut self, phase: Phase) -> Self {
        self.phase = Some(phase);
        self
    }

    /// Adds the backward pass and the update to a model that has none.
    pub fn train(mut self, optimizer: Optimizer) -> Self {
        self.train = Some(optimizer);
        self
    }

    /// Freezes every weight but those in whose name, or whose layer's, this regular expression is found.
    pub fn trainable(mut self, pattern: impl Into<String>) -> Self {
        self.trainable = Some(pattern.into());
        self
    }

    /// Counts the bytes of float tensors in other types than the file's.
    pub fn precision(mut self, precision: Precision) -> Self {
        self.precision = Some(precision);
        self
    }

    /// Also estimates memory, which [`crate::Profile::peak_bytes`] then gives.
    pub fn with_memory(self) -> Self {
        self.with_memory_detail(MemoryDetail::Peak)
    }
}

impl Settings {
    pub(crate) fn with_memory_detail(mut self, detail: MemoryDetail) -> Self {
        self.method.memory = detail;
        self
    }

    pub(crate) fn with_open_batch(mut self) -> Self {
        self.method.keeps_batch_open = true;
        self
    }

    /// Whether the work of this phase is asked for.
    pub(crate) fn counts(&self, phase: Phase) -> bool {
        self.phase.is_none_or(|asked| asked == phase)
    }

    /// The same with another batch, which the pinned inputs take on too.
    pub(crate) fn rebatched(&self, batch: u64) -> Self {
        let mut settings = self.clone().batch(batch);
        let elements =
            |shape: &&Vec<Option<u64>>| shape.iter().flatten().fold(1, |size, &dim| dim.saturating_mul(size));
        let old = self.inputs.values().max_by_key(elements).and_then(|shape| shape.first());
        let leading_sizes = settings.inputs.values_mut().filter_map(|shape| shape.first_mut());
        leading_sizes.filter(|size| Some(&**size) == old).for_each(|size| *size = Some(batch));
        settings
    }

    /// These settings, with a baseline's wherever they say nothing.
    pub(crate) fn or(self, baseline: &Self) -> Self {
        fn union<T: Clone>(own: BTreeMap<String, T>, other: &BTreeMap<String, T>) -> BTreeMap<String, T> {
            other.clone().into_iter().chain(own).collect()
        }
        let list = |own: Vec<String>, other: &Vec<String>| if own.is_empty() { other.clone() } else { own };
        Self {
            batch: self.batch.or(baseline.batch),
            inputs: union(self.inputs, &baseline.inputs),
            sizes: union(self.sizes, &baseline.sizes),
            outputs: list(self.outputs, &baseline.outputs),
            signature: self.signature.or_else(|| baseline.signature.clone()),
            loop_trips: union(self.loop_trips, &baseline.loop_trips),
            op_costs: union(self.op_costs, &baseline.op_costs),
            rules: if self.rules == Rules::Default { baseline.rules } else { self.rules },
            phase: self.phase.or(baseline.phase),
            train: self.train.or(baseline.train),
            trainable: self.trainable.or_else(|| baseline.trainable.clone()),
            precision: self.precision.or(baseline.precision),
            tags: list(self.tags, &baseline.tags),
            method: Method { copies_always: self.method.copies_always || baseline.method.copies_always, ..self.method },
        }
    }

    /// Drops the setting for something that the model lacks. False if there was none.
    pub(crate) fn forget(&mut self, unmatched: &Unmatched) -> bool {
        match unmatched {
            Unmatched::Tensor(name) => self.inputs.remove(name).is_some(),
            Unmatched::Size(name) => self.sizes.remove(name).is_some(),
            Unmatched::Op(name) => self.op_costs.remove(name).is_some(),
            Unmatched::Loop(name) => {
                let is_meant = |given: &String, _: &mut u64| given.trim_end_matches('/') == name.trim_end_matches('/');
                self.loop_trips.extract_if(.., is_meant).count() > 0
            }
        }
    }

    /// The type that an activation of the file takes under `--precision`.
    pub(crate) fn activation_dtype(&self, stored: DType) -> DType {
        self.precision.map_or(stored, |precision| precision.of_activation(stored))
    }

    /// Whether both count the same things, by whatever method.
    pub(crate) fn counts_as(&self, other: Self) -> bool {
        *self == Self { method: self.method, ..other }
    }

    /// Whether no setting changes what is counted.
    pub(crate) fn is_default(&self) -> bool {
        self.counts_as(Self::default())
    }
}

/// A pin's sizes as the command line takes them.
pub fn written_sizes(shape: &[Option<u64>], separator: &str) -> String {
    let sizes: Vec<String> = shape.iter().map(|size| size.map_or("?".into(), |size| size.to_string())).collect();
    sizes.join(separator)
}

/// As the options of a command line.
impl Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |names: &Vec<String>| (!names.is_empty()).then(|| names.join(","));
        let mut options = Vec::new();
        options.extend(self.batch.map(|batch| format!("--batch {batch}")));
        for (name, shape) in &self.inputs {
            options.push(format!("--input {name}={}", written_sizes(shape, ",")));
        }
        options.extend(self.sizes.iter().map(|(name, size)| format!("--size {name}={size}")));
        options.extend(list(&self.outputs).map(|nodes| format!("--outputs {nodes}")));
        options.extend(self.signature.as_ref().map(|name| format!("--signature {name}")));
        options.extend(list(&self.tags).map(|tags| format!("--tags {tags}")));
        options.extend(self.loop_trips.iter().map(|(name, trips)| format!("--loop-trips {name}={trips}")));
        options.extend(self.op_costs.iter().map(|(op, cost)| format!("--op-cost {op}={cost}")));
        options.extend((self.rules != Rules::Default).then(|| format!("--rules {}", <&str>::from(self.rules))));
        options.extend(self.phase.map(|phase| format!("--phase {}", phase.name())));
        options.extend(self.train.map(|optimizer| format!("--train {}", <&str>::from(optimizer))));
        options.extend(self.trainable.as_ref().map(|pattern| format!("--trainable {pattern}")));
        options.extend(self.precision.map(|precision| format!("--precision {}", <&str>::from(precision))));
        if options.is_empty() { f.write_str("no options") } else { f.write_str(&options.join(" ")) }
    }
}
