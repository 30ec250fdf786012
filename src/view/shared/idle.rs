//! Notes on patterns that match nothing.

use super::filter::{Filter, OWN_TYPES};
use super::options::View;
use super::patterns::Patterns;
use super::tree::{SCOPE_TYPE, Tree};
use crate::base::error::quoted;

pub fn idle_patterns(filter: &Filter) -> Vec<String> {
    let (options, profile) = (filter.options, filter.profile);
    let mut notes = Vec::new();
    let mut check = |option: &str, patterns: &Patterns, names: &[&str], what: &str| {
        for pattern in patterns.unmatched(names.iter().copied()).map(quoted) {
            notes.push(format!("--{option}: {pattern} matches no {what}; a pattern must match the whole of one"));
        }
    };
    if !options.account.is_anything() {
        check("account-type-regexes", &options.account, &all_types(filter), "type");
    }
    check("device-regexes", &options.device, &Vec::from_iter(profile.devices.iter()), "device");
    if options.filters_names() {
        let tree = Tree::build(filter).ok().filter(|_| options.view != View::Op);
        let names: Vec<&str> = match &tree {
            Some(tree) => tree.nodes.iter().map(|node| &*node.name).collect(),
            None => profile.ops.iter().collect(),
        };
        check("start-name-regexes", &options.start, &names, "accounted name");
        check("trim-name-regexes", &options.trim, &names, "accounted name");
        check("show-name-regexes", &options.show, &names, "accounted name");
        check("hide-name-regexes", &options.hide, &names, "accounted name");
    }
    notes
}

fn all_types<'a>(filter: &Filter<'a>) -> Vec<&'a str> {
    let profile = filter.profile;
    let mut types: Vec<&str> = profile.ids().flat_map(|id| filter.tags(id)).collect();
    types.extend(profile.ops.iter().chain(profile.devices.iter()));
    for (name, class) in OWN_TYPES {
        if profile.rows.iter().any(|row| row.weight_if(|own| own == class).is_some()) {
            types.push(name);
        }
    }
    types.push(SCOPE_TYPE);
    types
}
