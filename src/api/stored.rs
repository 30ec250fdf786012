//! Settings on figures that were worked out before. They can be narrowed to a phase, but not worked out anew.

use std::collections::BTreeMap;

use crate::base::error::{Error, Result, Unmatched, bail, quoted};
use crate::profile::settings::{Phase, Rules, Settings};
use crate::profile::{Amount, Assumption, OpLog, Profile};
use crate::tensor::Shape;

/// The stored profile as the settings ask for it, or an error if they would change its figures.
pub fn honour(stored: &Profile, asked: &Settings, log: &OpLog) -> Result<Profile> {
    let mut profile = stored.clone();
    if stored.about.lacks_float_ops {
        if asked.train.is_some() || asked.trainable.is_some() || asked.precision.is_some() {
            bail!(
                "--train, --trainable and --precision need a graph, and this holds only weights; name the model itself"
            );
        }
        // Weights alone are the same under any other settings.
        profile.about.rules = asked.rules;
        return Ok(profile);
    }
    check(stored, asked)?;
    // tfprof's own profiles hold the FLOPs of their op log already.
    if !stored.about.lacks_macs && log.values().any(|logged| logged.float_ops > 0) {
        return Err(refusal(stored, "--op-log"));
    }
    if let Some(phase) = asked.phase.filter(|_| stored.about.settings.phase.is_none()) {
        narrow(&mut profile, phase);
    }
    Ok(profile)
}

/// Whether a tensor, a node or a scope goes by this name.
pub fn has_name(stored: &Profile, name: &str) -> bool {
    let node = name.split(':').next().unwrap_or(name).trim_end_matches('/');
    let is_meant = |known: &str| known.strip_prefix(node).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    stored.about.inputs.contains_key(name)
        || stored.about.settings.inputs.contains_key(name)
        || stored.names.iter().any(is_meant)
}

pub fn refusal(stored: &Profile, option: &str) -> Error {
    Error::new(format!(
        "its stored figures were counted with {}, and {option} needs the graph; name the model, or store them again",
        stored.about.settings
    ))
}

fn check(stored: &Profile, asked: &Settings) -> Result<()> {
    let Settings {
        batch,
        inputs,
        sizes,
        outputs,
        signature,
        loop_trips,
        op_costs,
        rules,
        phase,
        train,
        trainable,
        precision,
        tags: _,
        method: _,
    } = asked;
    let (about, made) = (&stored.about, &stored.about.settings);
    let sorted = |names: &Vec<String>| names.iter().cloned().collect::<std::collections::BTreeSet<_>>();
    let conflicts = [
        ("--batch", batch.is_some() && *batch != about.batch),
        ("--outputs", !outputs.is_empty() && sorted(outputs) != sorted(&made.outputs)),
        ("--size", new_entries(sizes, &made.sizes).next().is_some()),
        ("--train", train.is_some() && *train != made.train),
        ("--trainable", trainable.is_some() && *trainable != made.trainable),
        ("--precision", precision.is_some() && *precision != made.precision),
        ("--signature", signature.is_some() && *signature != about.signature),
        ("--rules", *rules != Rules::Default && *rules != about.rules),
        ("--phase", phase.is_some() && made.phase.is_some() && *phase != made.phase),
    ];
    if let Some((option, _)) = conflicts.iter().find(|conflict| conflict.1) {
        return Err(refusal(stored, option));
    }
    for (name, sizes) in new_entries(inputs, &made.inputs) {
        let shape =
            Shape::declared(sizes.iter().map(|&size| size.map_or(-1, |size| size.try_into().unwrap_or(i64::MAX))));
        if about.inputs.get(name).is_none_or(|input| input.shape != shape) {
            return fault(stored, "--input", name, has_name(stored, name), Unmatched::Tensor);
        }
    }
    if let Some((name, _)) = new_entries(loop_trips, &made.loop_trips).next() {
        return fault(stored, "--loop-trips", name, has_name(stored, name), Unmatched::Loop);
    }
    match new_entries(op_costs, &made.op_costs).next() {
        Some((op, _)) => fault(stored, "--op-cost", op, stored.ops.find(op).is_some(), Unmatched::Op),
        None => Ok(()),
    }
}

fn new_entries<'a, T: PartialEq>(
    asked: &'a BTreeMap<String, T>,
    made: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = (&'a String, &'a T)> {
    asked.iter().filter(|(name, value)| made.get(*name) != Some(value))
}

fn fault(stored: &Profile, option: &str, name: &str, exists: bool, kind: fn(String) -> Unmatched) -> Result<()> {
    if exists {
        return Err(refusal(stored, &format!("{option} for {}", quoted(name))));
    }
    bail!(lacking kind(name.to_owned()), "{option}: nothing in it is named {}; drop the option", quoted(name))
}

fn narrow(profile: &mut Profile, phase: Phase) {
    for row in profile.rows.iter_mut().filter(|row| row.phase != phase) {
        (row.runs, row.macs, row.float_ops) = (Amount::ZERO, Amount::ZERO, Amount::ZERO);
    }
    profile.about.settings.phase = Some(phase);
    profile.about.assumptions.push(Assumption::Phase(phase));
}
