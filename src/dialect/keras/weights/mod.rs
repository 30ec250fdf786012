//! Which stored arrays are each layer's weights, and what each of them is.

mod built_in;
mod custom;
mod distribute;
mod keras1;
pub mod planned;
mod shares;
mod store;

use std::collections::BTreeSet;

use foldhash::HashMap;

pub use distribute::bind;
pub use store::Store;

use crate::graph::Declared;
use crate::profile::{Profile, Reason, Row, Tensor};
use crate::tensor::Fact;
use store::Stored;

#[derive(Clone)]
pub struct Weight {
    /// Within its layer.
    pub name: String,
    /// With the logical shape.
    pub fact: Fact,
    /// As in a layer that is not frozen.
    pub class: Declared,
    /// Only for a packed weight.
    pub stored_bytes: Option<u128>,
}

#[derive(Default)]
pub struct Weights {
    /// By the layer's id. A model's own are those that none of its layers could be given.
    pub of_layer: HashMap<usize, Vec<Weight>>,
    /// The layers that occur a second time, each with the id that it first had.
    pub repeats: HashMap<usize, usize>,
    pub optimizer: Vec<Weight>,
    /// Names under which an `.h5` file stores weights more than once. It does not say if those are one layer's.
    pub namesakes: BTreeSet<String>,
}

impl Weight {
    pub fn new(name: impl Into<String>, fact: Fact, class: Declared) -> Self {
        Self { name: name.into(), fact, class, stored_bytes: None }
    }
}

fn optimizer_state(arrays: Vec<Stored>) -> Vec<Weight> {
    let state = |stored: Stored| {
        let name = stored.path().replace("vars/", "");
        let name = if name.starts_with("optimizer") { name } else { format!("optimizer/{name}") };
        Weight::new(name, stored.fact, Declared::Optimizer)
    };
    arrays.into_iter().map(state).collect()
}

/// Weights without a config: parameters, and no costs.
pub fn profile(store: Store) -> Profile {
    let mut profile = Profile::default();
    for weight in custom::describe(store.weights).into_iter().chain(optimizer_state(store.optimizer)) {
        let reason = match weight.class {
            Declared::NonTrainable => Reason::NormStatistic,
            _ if !weight.fact.dtype.can_be_weight() => Reason::NotNumeric,
            Declared::Optimizer if weight.fact.shape.rank() == Some(0) => Reason::Setting,
            Declared::Optimizer => Reason::ListedOptimizer,
            Declared::NoWeight | Declared::Local => Reason::Auxiliary,
            _ => Reason::Presumed,
        };
        let tensor = Tensor::from(&weight.fact);
        let held = crate::profile::Weight::new(reason.class(), tensor.clone(), reason);
        if profile.names.find(&weight.name).is_none() {
            let row = Row { weight: Some(Box::new(held)), ..Row::default() };
            profile.add_row(&weight.name, "Variable", "", vec![tensor], row);
        }
    }
    profile.dialects.push(&super::Keras);
    (profile.about.lacks_macs, profile.about.lacks_float_ops) = (true, true);
    let caveat = "a file of weights has no layers and does not say which were frozen, so all count as trainable \
                  but a norm's statistics";
    profile.about.assumptions.push(caveat.into());
    profile
}
