//! Layers that run other layers.

use super::draft::Attributes;
use super::{Builder, Outputs, Site, attributes, beneath};
use crate::base::error::{Error, Result};
use crate::dialect::keras::config::argument::Arguments;
use crate::dialect::keras::config::json::items;
use crate::dialect::keras::config::{Form, Layer};
use crate::dialect::keras::ops;
use crate::graph::Attr;

impl Builder {
    pub(super) fn bidirectional(&mut self, site: Site) -> Result<Outputs> {
        let (mut sequences, mut states) = (Vec::new(), Vec::new());
        for (layer, direction) in site.layer.inner.iter().zip(["forward_", "backward_"]) {
            let name = format!("{direction}{}", layer.name.trim_start_matches(direction));
            let outputs = self.call(Site { layer, path: &beneath(site.path, &name), ..site })?;
            sequences.push(outputs.first()?);
            for state in 1..=returned_states(layer) {
                states.push(outputs.get(state)?);
            }
        }
        // Null leaves the two apart.
        if site.layer.config.get("merge_mode").is_none_or(|mode| !mode.is_null()) {
            let inputs = sequences.into_iter().map(Some).collect();
            sequences =
                vec![self.draft.add(site.node("Bidirectional", inputs, attributes::of_config(site.layer.config)))?];
        }
        self.keep_loose(site)?;
        Ok(Outputs::Listed([sequences, states].concat()))
    }

    /// The steps go through the inner layer as one larger batch.
    pub(super) fn time_distributed(&mut self, site: Site) -> Result<Outputs> {
        let (layer, mut folded) = (&site.layer.inner[0], Vec::new());
        let tensors = if site.tensors.is_empty() { site.all_tensors()? } else { site.tensors.to_vec() };
        for &tensor in &tensors {
            folded.push(self.draft.add(site.part(
                "steps",
                ops::STEPS_TO_BATCH,
                vec![Some(tensor)],
                Attributes::new(),
            ))?);
        }
        let inner = Site { layer, path: "", arguments: &Arguments::default(), earlier: &[], tensors: &folded };
        let results = self.call_inner(site, inner)?.into_ports();
        let mut outputs = Vec::new();
        for result in results {
            let inputs = vec![Some(result), tensors.first().copied()];
            outputs.push(self.draft.add(site.node("TimeDistributed", inputs, Attributes::new()))?);
        }
        self.keep_loose(site)?;
        Ok(Outputs::Listed(outputs))
    }

    /// The kernel is normalized only in training.
    pub(super) fn spectral_normalization(&mut self, site: Site) -> Result<Outputs> {
        self.keep_loose(site)?;
        self.call_inner(site, Site { layer: &site.layer.inner[0], ..site })
    }

    /// A stack of cells does the work of one recurrent layer for each.
    pub(super) fn recurrent(&mut self, site: Site) -> Result<Outputs> {
        let cells = &site.layer.inner;
        let (mut tensors, mut states) = (site.all_tensors()?, Vec::new());
        for (at, layer) in cells.iter().enumerate() {
            let Form::BuiltIn(signature) = layer.form else { continue };
            let mut settings = attributes::of_config(site.layer.config);
            let is_sequence = at + 1 < cells.len() || site.layer.config["return_sequences"] == true;
            settings.push(("return_sequences".into(), Attr::Bool(is_sequence)));
            let path = if cells.len() == 1 { site.path.into() } else { beneath(site.path, layer.name) };
            let inner = Site { layer, path: &path, arguments: &Arguments::default(), earlier: &[], tensors: &tensors };
            let outputs = self.built_in(inner, signature, settings)?;
            if site.layer.config["return_state"] == true {
                for state in 1..=ops::recurrent::states(layer.class) {
                    states.push(outputs.get(state)?);
                }
            }
            *tensors.first_mut().ok_or_else(|| Error::new("it has no input; save the model again"))? =
                outputs.first()?;
        }
        self.keep_loose(site)?;
        Ok(Outputs::Listed([&tensors[..1], &states].concat()))
    }
}

fn returned_states(layer: &Layer) -> usize {
    match layer.form {
        _ if layer.config["return_state"] != true => 0,
        Form::Recurrent => layer.inner.iter().map(|cell| ops::recurrent::states(cell.class)).sum(),
        Form::Custom => items(&layer.config["cell"]).len().max(ops::recurrent::states(layer.class)),
        _ => ops::recurrent::states(layer.class),
    }
}
