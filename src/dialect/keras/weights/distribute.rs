//! Hands each stored array down the tree of layers to the one that owns it.

use foldhash::HashMap;

use super::shares::{Shares, by_class, by_name, by_order, deal, direction};
use super::store::{Store, Stored};
use super::{Weight, Weights, built_in, custom, optimizer_state};
use crate::dialect::keras::config::{Form, Layer};
use crate::graph::Declared;

pub fn bind(model: &Layer, store: Store) -> Weights {
    let weights = Weights { optimizer: optimizer_state(store.optimizer), ..Weights::default() };
    let mut binder = Binder { is_by_path: store.is_by_path, orders: store.orders, weights, owners: HashMap::default() };
    binder.bind(model, store.weights);
    binder.weights
}

struct Binder<'j> {
    is_by_path: bool,
    orders: HashMap<String, Vec<String>>,
    weights: Weights,
    /// The ids of the layers that were given weights, by name and class.
    owners: HashMap<(&'j str, &'j str), usize>,
}

impl<'j> Binder<'j> {
    fn bind(&mut self, layer: &Layer<'j>, arrays: Vec<Stored>) {
        let (shares, own) = self.share(layer, arrays);
        let is_model = layer.is_model();
        for (inner, share) in layer.inner.iter().zip(shares) {
            let first = self.owners.get(&(inner.name, inner.class));
            if is_model && !self.is_by_path && !share.is_empty() && first.is_some_and(|&first| first != inner.id) {
                self.weights.namesakes.insert(inner.name.into());
            }
            self.bind(inner, share);
        }
        let key = (layer.name, layer.class);
        if own.is_empty() {
            // A layer that two models share is stored with the first.
            let first = self.owners.get(&key).filter(|&&first| self.is_by_path && first != layer.id);
            self.weights.repeats.extend(first.map(|&first| (layer.id, first)));
            return;
        }
        self.owners.entry(key).or_insert(layer.id);
        self.weights.of_layer.entry(layer.id).or_insert_with(|| describe(layer, own));
    }

    fn share(&self, layer: &Layer, arrays: Vec<Stored>) -> Shares {
        let is_by_path = self.is_by_path;
        let under = |attribute: &'static str| {
            move |stored: &Stored| match is_by_path {
                true => (stored.parts().next() == Some(attribute)).then_some((0, 1)),
                false => Some((0, 0)),
            }
        };
        let is_repeat = |inner: &Layer| self.owners.contains_key(&(inner.name, inner.class));
        match layer.form {
            Form::Sequential | Form::Functional(_) if is_by_path => by_class(layer, arrays, is_repeat),
            Form::Sequential | Form::Functional(_) => {
                match self.orders.get(layer.name).and_then(|scopes| by_order(layer, scopes)) {
                    Some(places) => deal(layer, arrays, |stored| Some((*places.get(stored.parts().next()?)?, 1))),
                    None => by_name(layer, arrays),
                }
            }
            Form::Bidirectional => deal(layer, arrays, |stored| direction(layer, stored, is_by_path)),
            Form::TimeDistributed => deal(layer, arrays, under("layer")),
            Form::SpectralNormalization => {
                let is_vector = |stored: &Stored| ["vector_u", "sn_u"].contains(&stored.leaf());
                deal(layer, arrays, |stored| under("layer")(stored).filter(|_| !is_vector(stored)))
            }
            Form::Recurrent if layer.inner.len() == 1 => deal(layer, arrays, under("cell")),
            Form::Recurrent if is_by_path => by_class(layer, arrays, |_| false),
            Form::Recurrent => by_name(layer, arrays),
            _ => (Vec::new(), arrays),
        }
    }
}

fn describe(layer: &Layer, arrays: Vec<Stored>) -> Vec<Weight> {
    let all_as = |class| arrays.iter().map(move |stored| Weight::new(custom::name(stored), stored.fact.clone(), class));
    match layer.form {
        Form::BuiltIn(signature) => built_in::describe(layer, signature, arrays),
        // Keras 3 stores the wrapped kernel here a second time.
        Form::SpectralNormalization => {
            let is_row = |weight: &Weight| matches!(weight.fact.shape.dims(), Some([rows, _]) if rows.is(1));
            all_as(Declared::NonTrainable).rfind(is_row).into_iter().collect()
        }
        Form::Recurrent if arrays.iter().all(|stored| stored.number().is_some()) => all_as(Declared::Local).collect(),
        _ => custom::describe(arrays),
    }
}
