//! A stored `nodes --format json` report, read back as a baseline.

mod first_release;
mod schema;

use serde::Deserialize;

pub use schema::{Bounds, Header, Node, SCHEMA};

use crate::base::error::{Error, Result, bail, quoted};
use crate::profile::{Amount, Layers, Profile, Totals};

const REMEDY: &str = "store a report with `graphprof nodes MODEL --format json`";

/// What tells how to read the rest.
#[derive(Deserialize)]
struct Version {
    schema: u32,
    #[serde(default)]
    totals: serde_json::Value,
}

/// What the view adds to the header.
#[derive(Deserialize)]
struct Contents {
    peak_bytes: Option<Amount>,
    /// Of the peak.
    #[serde(default)]
    exact: bool,
    nodes: Vec<Node>,
    #[serde(default)]
    running_order: Vec<String>,
}

pub fn profile(bytes: &[u8]) -> Result<Profile> {
    let version: Version = parse(bytes)?;
    if version.schema != SCHEMA {
        bail!("the report has schema {}, which a newer graphprof wrote; upgrade to read it", version.schema);
    }
    let has_bounds = version.totals.get("macs_at_most").is_some();
    let (contents, mut header): (Contents, Header) = (parse(bytes)?, parse(bytes)?);
    let (totals, bounds) = (header.totals, std::mem::take(&mut header.bounds));

    let mut profile = Profile { about: header.into_about(), ..Profile::default() };
    profile.about.stored_peak = contents.peak_bytes.map(|peak| peak.exact_if(contents.exact));
    profile.about.is_first_release = contents.nodes.iter().all(|node| node.kind.is_none());
    add_nodes(&mut profile, &contents.nodes)?;
    for (position, name) in (0..).zip(&contents.running_order) {
        if let Some(id) = profile.names.find(name) {
            profile.rows[id as usize].position = Some(position);
        }
    }
    for node in bounds {
        if let Some(id) = profile.names.find(&node.name) {
            node.apply(&mut profile.rows[id as usize]);
        }
    }
    if !has_bounds {
        profile.about.settings.method.copies_always = true;
        first_release::recover(&mut profile, &contents.nodes);
    }
    let sums = profile.totals();
    if without_bounds(sums) != without_bounds(totals) || has_bounds && claims_more(sums, totals) {
        bail!("its nodes do not add up to its totals, so it was filtered or edited; {REMEDY}");
    }
    Ok(profile)
}

fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|error| {
        Error::new(format!(
            "this JSON is no model of Keras 1.0 or later or of TensorFlow.js, and not a report of nodes ({error}); \
             save the model again, or {REMEDY}"
        ))
    })
}

fn add_nodes(profile: &mut Profile, nodes: &[Node]) -> Result<()> {
    let mut layers = Layers::default();
    for node in nodes {
        if profile.add_row(&node.name, &node.op, &node.device, node.outputs(), node.row(&profile.about)).is_none() {
            bail!("two nodes are named {}; {REMEDY}", quoted(&node.name));
        }
        layers.push(&node.layer);
    }
    profile.layers = layers.into();
    Ok(())
}

fn without_bounds(totals: Totals) -> Totals {
    Totals { params_at_most: None, macs_at_most: None, float_ops_at_most: None, ..totals }
}

/// Hiding a node of unknown cost leaves the sums as they were, but would make them look exact.
fn claims_more(sums: Totals, stated: Totals) -> bool {
    let bounds = |totals: Totals| {
        [totals.params_at_most, totals.macs_at_most, totals.float_ops_at_most].map(|bound| bound.unwrap_or(u128::MAX))
    };
    bounds(sums).into_iter().zip(bounds(stated)).any(|(own, stated)| own < stated)
}
