//! Whole models, with the sizes that they leave open and with more left open.

use super::{Draw, fixtures};
use crate::api::Model;
use crate::profile::settings::Settings;
use crate::profile::{Amount, Formula, OpLog, Profile, RunData};
use crate::size::{Dim, Sizes};

const DRAWS: usize = 4;
/// The op fixtures have more, each for a single node.
const MOST_INPUTS: usize = 8;
/// The fixtures of limits have more, and drawn sizes would pass the limit on elements.
const MOST_AXES: usize = 8;

fn profile(model: &Model, settings: &Settings) -> Option<Profile> {
    model.profile_with(settings, &RunData::default(), &OpLog::default()).ok()
}

/// Settings that give each input's sizes anew.
fn with_inputs(known: &Profile, size: impl Fn(Dim) -> Option<u64>) -> Settings {
    let mut settings = Settings::default();
    for (name, input) in &known.about.inputs {
        settings
            .inputs
            .extend(input.shape.dims().map(|dims| (name.clone(), dims.iter().copied().map(&size).collect())));
    }
    settings
}

fn agrees(formula: Formula, actual: Option<Amount>, sizes: &Sizes) -> bool {
    let Some(actual) = actual else { return false };
    let at = |text: Option<String>| Dim::parse(&text?, &mut |name| sizes[name].into())?.get().map(|size| size as u128);
    match formula.exact() {
        Some(_) => actual.is_exact() && at(formula.expression()) == Some(actual.value()),
        None => {
            let is_low_enough = actual.at_most().is_none_or(|most| at(formula.at_least()) <= Some(most));
            is_low_enough && at(formula.at_most()).is_none_or(|most| most >= actual.value())
        }
    }
}

/// How many points were compared, or what differs.
fn compare(model: &Model, settings: Settings, draw: &mut Draw) -> Result<usize, String> {
    let settings = settings.with_open_batch();
    let Some(open) = profile(model, &settings).filter(Profile::has_formulas) else { return Ok(0) };
    let formulas = open.total_formulas();
    let usual = |name: &str| if name == "batch" { 2 } else { 16 };
    let usual: Sizes = open.open_sizes().into_iter().map(|name| (name.to_owned(), usual(name))).collect();
    let points: Vec<Sizes> = (0..DRAWS).filter_map(|_| draw.sizes(&usual, &formulas.guards)).collect();
    for sizes in &points {
        let settings = with_inputs(&open, |size| size.evaluate(sizes)?.try_into().ok());
        let actual = model.profile(&settings).map_err(|error| format!("at {sizes:?}: {error}"))?.sums();
        if !agrees(formulas.macs, actual.macs, sizes) || !agrees(formulas.float_ops, actual.float_ops, sizes) {
            return Err(format!("at {sizes:?}: {} and {} are not {actual:?}", formulas.macs, formulas.float_ops));
        }
    }
    Ok(points.len())
}

#[test]
fn every_formula_equals_the_profile_at_drawn_sizes() {
    let (mut draw, mut compared, mut faults) = (Draw::seeded(), 0, Vec::new());
    for (path, model) in fixtures() {
        let Some(plain) = profile(&model, &Settings::default()) else { continue };
        let inputs = &plain.about.inputs;
        if inputs.len() > MOST_INPUTS || inputs.values().any(|input| input.shape.rank() > Some(MOST_AXES)) {
            continue;
        }
        for settings in [Settings::default(), with_inputs(&plain, |_| None)] {
            match compare(&model, settings.clone(), &mut draw) {
                Ok(points) => compared += points,
                Err(fault) => faults.push(format!("{} with {settings}: {fault}", path.display())),
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(compared > 200, "only {compared} comparisons");
}
