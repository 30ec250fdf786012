//! What the reports of 0.1.0 record in place of bounds, settings and layers. Their sentences can no longer change.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::Node;
use crate::base::edges::NodeId;
use crate::profile::settings::{Phase, Settings};
use crate::profile::{Amount, Layers, Profile};

static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let sentences = [
        r"batch (?<batch>[0-9]+), by --batch(?:, .*)?",
        r"`(?<tensor>.*)` is \[(?<sizes>[0-9,]*)\], by --input",
        r"loop `(?<loop>.*)` makes (?<trips>[0-9]+) trips, by --loop-trips",
        r"op `(?<op>.*)` costs (?<cost>[0-9]+) FLOPs a run, by --op-cost",
        r"only the (?<phase>[a-z]+) phase counts",
        r"only what these outputs need: `(?<outputs>.*)`(?<more> and [0-9]+ more)?",
    ];
    Regex::new(&format!("^(?:{})$", sentences.join("|"))).expect("the pattern is fixed")
});

/// `nodes` are those that the profile's rows were made of.
pub fn recover(profile: &mut Profile, nodes: &[Node]) {
    for (row, node) in profile.rows.iter_mut().zip(nodes) {
        for figure in [&mut row.runs, &mut row.macs, &mut row.float_ops] {
            *figure = figure.exact_if(node.exact || *figure == Amount::ZERO);
        }
    }
    let about = &mut profile.about;
    let outputs: Vec<String> = about.outputs.keys().cloned().collect();
    for sentence in &about.assumptions {
        read_setting(&sentence.to_string(), &outputs, &mut about.settings);
    }
    // Whether it was asked for is not recorded, but the default needs no asking.
    about.settings.signature = about.signature.clone().filter(|name| name != "serving_default");
}

fn read_setting(sentence: &str, all_outputs: &[String], settings: &mut Settings) {
    let Some(found) = SETTING.captures(sentence) else { return };
    let text = |group| found.name(group).map(|part| part.as_str());
    let name = |group| text(group).map(unescaped);
    let number = |group| text(group)?.parse::<u64>().ok();
    let sizes = text("sizes").map(|sizes| sizes.split(',').filter_map(|size| size.parse().ok()).map(Some).collect());
    let phase = text("phase").and_then(|phase| Phase::deserialize(StrDeserializer::<Error>::new(phase)).ok());
    settings.batch = settings.batch.or(number("batch"));
    settings.phase = settings.phase.or(phase);
    settings.inputs.extend(name("tensor").zip(sizes));
    settings.loop_trips.extend(name("loop").zip(number("trips")));
    settings.op_costs.extend(name("op").zip(number("cost")));
    match (text("outputs"), text("more")) {
        (Some(listed), None) => settings.outputs = listed.split("`, `").map(unescaped).collect(),
        (Some(_), Some(_)) => settings.outputs = all_outputs.to_vec(),
        (None, _) => {}
    }
}

fn unescaped(name: &str) -> String {
    name.replace("\\'", "'").replace("\\\"", "\"").replace("\\\\", "\\")
}

impl Profile {
    /// A report of the first release has neither kinds nor a running order, and named some layers otherwise.
    /// It takes those from a profile that it is compared with, node by node.
    pub(crate) fn agree_on_layers(profiles: &mut [Self]) {
        let Some(guide) = profiles.iter().position(|profile| !profile.about.is_first_release) else { return };
        for at in 0..profiles.len() {
            if let Ok([profile, guide]) = profiles.get_disjoint_mut([at, guide])
                && profile.about.is_first_release
            {
                profile.follow_layers_of(guide);
            }
        }
    }

    fn follow_layers_of(&mut self, other: &Self) {
        let namesake = |id| other.names.find(self.name(id)).filter(|&twin| other.op(twin) == self.op(id));
        let twins: Vec<Option<NodeId>> = self.ids().map(namesake).collect();
        let mut kinds = vec![None; self.ops.len()];
        for id in other.ids().filter(|&id| other.row(id).position.is_some()) {
            if let Some(op) = self.ops.find(other.op(id)) {
                let (known, kind) = (&mut kinds[op as usize], other.row(id).kind);
                *known = Some(known.unwrap_or(kind).min(kind));
            }
        }
        let mut layers = Layers::default();
        for (id, twin) in self.ids().zip(&twins) {
            layers.push(twin.map_or_else(|| self.layers().name(id), |twin| other.layers().name(twin)));
        }
        self.layers = layers.into();
        for (row, twin) in self.rows.iter_mut().zip(twins) {
            (row.kind, row.position) = match twin {
                Some(twin) => (other.row(twin).kind, other.row(twin).position),
                None => (kinds[row.op as usize].unwrap_or_default(), None),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(sentence: &str) -> String {
        let mut settings = Settings::default();
        read_setting(sentence, &["all".into()], &mut settings);
        settings.to_string()
    }

    #[test]
    fn only_what_the_user_gave_is_a_setting() {
        assert_eq!(read("batch 64, by --batch"), "--batch 64");
        assert_eq!(read("batch 64, by --batch, in place of the file's 8"), "--batch 64");
        assert_eq!(read("batch 1, where the file leaves it open; --batch sets it"), "no options");
        assert_eq!(read("batch 8, as in the pinned input"), "no options");
        assert_eq!(read(r"`it\'s:1` is [], by --input"), "--input it's:1=");
        assert_eq!(read("only what these outputs need: `a`, `b` and 3 more"), "--outputs all");
    }
}
