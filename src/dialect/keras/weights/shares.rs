//! Tells which of a model's or a wrapper's inner layers a stored array belongs to.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::store::Stored;
use crate::base::names::without_number;
use crate::dialect::keras::config::{Form, Layer, snake_case};

/// For each inner layer its arrays, and then those that are none's.
pub type Shares = (Vec<Vec<Stored>>, Vec<Stored>);

/// The attributes under which versions and classes keep a list of layers.
const LISTS: [&str; 5] = ["layers", "_layers", "cells", "_pipeline_layers", "_layer_checkpoint_dependencies"];

/// `owner` gives the inner layer that an array belongs to, and how many parts of its path lead there.
pub fn deal(layer: &Layer, arrays: Vec<Stored>, owner: impl Fn(&Stored) -> Option<(usize, usize)>) -> Shares {
    let mut shares: Vec<Vec<Stored>> = layer.inner.iter().map(|_| Vec::new()).collect();
    let mut rest = Vec::new();
    for stored in arrays {
        match owner(&stored) {
            Some((inner, parts)) => shares[inner].push(stored.descend(parts)),
            None => rest.push(stored),
        }
    }
    (shares, rest)
}

/// The name that an array's layer has in a list, and how many parts of the path lead there.
fn listed(stored: &Stored) -> Option<(&str, usize)> {
    let list = stored.parts().position(|part| part != "cell")?;
    let mut parts = stored.parts().skip(list);
    parts.next().filter(|name| LISTS.contains(name))?;
    Some((parts.next()?, list + 2))
}

/// Layers go by their class and a number, as in `layers/dense_2`. Keras 2.13 counts in twos, and later versions of
/// Keras 2 give no number to a layer that was stored with another model, for which `is_repeat` holds.
pub fn by_class(model: &Layer, arrays: Vec<Stored>, is_repeat: impl Fn(&Layer) -> bool) -> Shares {
    let mut classes: HashMap<String, Vec<usize>> = HashMap::default();
    for (at, layer) in model.inner.iter().enumerate().filter(|(_, layer)| !matches!(layer.form, Form::Operation)) {
        classes.entry(snake_case(layer.class)).or_default().push(at);
    }
    let mut groups: HashMap<&str, BTreeMap<usize, &str>> = HashMap::default();
    for (name, _) in arrays.iter().filter_map(listed) {
        let numbered = name.rsplit_once('_').and_then(|(class, number)| Some((class, number.parse().ok()?)));
        let (class, number) = numbered.filter(|_| !classes.contains_key(name)).unwrap_or((name, 0));
        groups.entry(class).or_default().insert(number, name);
    }
    let mut places: HashMap<String, usize> = HashMap::default();
    for (class, names) in groups {
        let Some(all) = classes.get(class) else { continue };
        let new: Vec<usize> = all.iter().copied().filter(|&at| !is_repeat(&model.inner[at])).collect();
        match [all, &new].into_iter().find(|layers| layers.len() == names.len()) {
            Some(layers) => places.extend(names.values().map(|&name| name.into()).zip(layers.iter().copied())),
            None => places.extend(names.iter().filter_map(|(&number, &name)| Some((name.into(), *all.get(number)?)))),
        }
    }
    deal(model, arrays, |stored| listed(stored).and_then(|(name, parts)| Some((*places.get(name)?, parts))))
}

/// For a nested model whose layers were renamed after they had made their weights, or whose scopes TensorFlow numbered
/// anew: the layer of each scope. `None` if the names agree, or the order does not tell.
pub fn by_order<'s>(model: &Layer, scopes: &'s [String]) -> Option<HashMap<&'s str, usize>> {
    let has_weights = |layer: &Layer| match layer.form {
        Form::BuiltIn(signature) => !super::built_in::expected(layer, signature).is_empty(),
        Form::Custom => layer.class != "Lambda",
        _ => !layer.inner.is_empty(),
    };
    let mut owners: Vec<usize> = (0..model.inner.len()).filter(|&at| has_weights(&model.inner[at])).collect();
    let names: foldhash::HashSet<&str> = owners.iter().map(|&at| model.inner[at].name).collect();
    if owners.len() != scopes.len() || scopes.iter().all(|scope| names.contains(&**scope)) {
        return None;
    }
    // The trainable weights come first.
    owners.sort_by_key(|&at| !model.inner[at].has("trainable"));
    Some(scopes.iter().map(String::as_str).zip(owners).collect())
}

/// A part of the path is the layer's name. TensorFlow adds a number to it where its graph had the name already.
pub fn by_name(model: &Layer, arrays: Vec<Stored>) -> Shares {
    let mut places = HashMap::default();
    for (at, layer) in model.inner.iter().enumerate() {
        places.insert(layer.name, at);
    }
    let mut inside = HashMap::default();
    for (at, layer) in model.inner.iter().enumerate() {
        note_inner_names(layer, at, &mut inside);
    }
    deal(model, arrays, |stored| {
        // Keras 1 has no scopes, and puts the layer's name in the array's own.
        let owner = match (stored.owner(), super::keras1::split_name(stored)) {
            ("", Some((layer, _))) => layer.trim_start_matches("forward_").trim_start_matches("backward_"),
            (owner, _) => owner,
        };
        let exact = || runs(owner).find_map(|(name, parts)| Some((*places.get(name)?, parts)));
        let nested = || runs(owner).find_map(|(name, _)| Some((*inside.get(name)?, 0)));
        let numbered = || runs(owner).find_map(|(name, parts)| Some((*places.get(without_number(name))?, parts)));
        exact().or_else(nested).or_else(numbered)
    })
}

fn note_inner_names<'j>(layer: &Layer<'j>, place: usize, names: &mut HashMap<&'j str, usize>) {
    for inner in &layer.inner {
        names.entry(inner.name).or_insert(place);
        note_inner_names(inner, place, names);
    }
}

/// The runs of parts in a path that could be a layer's name, which may have slashes of its own, each with the number of
/// parts up to its end. The earliest come first, and of those the longest.
fn runs(path: &str) -> impl Iterator<Item = (&str, usize)> {
    const MOST_PARTS: usize = 8;
    let ends: Vec<usize> = path.match_indices('/').map(|(at, _)| at).chain([path.len()]).collect();
    let spans = (0..ends.len()).flat_map(|first| (first..first + MOST_PARTS).rev().map(move |last| (first, last)));
    spans.filter_map(move |(first, last)| {
        let start = first.checked_sub(1).map_or(0, |before| ends[before] + 1);
        Some((&path[start..*ends.get(last)?], last + 1))
    })
}

pub fn direction(layer: &Layer, stored: &Stored, is_by_path: bool) -> Option<(usize, usize)> {
    let of_part = |(at, part): (usize, &str)| {
        let direction = ["forward_", "backward_"].iter().position(|prefix| part.starts_with(prefix));
        let named = || layer.inner.iter().position(|inner| !is_by_path && inner.name == part);
        Some((direction.or_else(named)?, at + 1))
    };
    stored.parts().enumerate().filter(|(_, part)| *part != layer.name).find_map(of_part)
}
