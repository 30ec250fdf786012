//! The nodes that hold weights.

use super::draft::Node;
use super::{Builder, Site, attributes, beneath};
use crate::base::edges::Port;
use crate::base::error::Result;
use crate::dialect::keras::config::Form;
use crate::dialect::keras::weights::{Weight, planned};
use crate::graph::{Declaration, Declared};
use crate::tensor::{DType, Fact, Shape};

impl Builder {
    /// A layer's weights by name. `inputs` matter only where the file has no weights.
    pub(super) fn variables(&mut self, site: Site, inputs: &[Option<Port>]) -> Result<Vec<(String, Port)>> {
        let own = site.layer.id;
        let id = self.weights.as_ref().and_then(|weights| weights.repeats.get(&own)).copied().unwrap_or(own);
        if let Some(known) = self.variables.get(&id) {
            return Ok(known.clone());
        }
        let weights = match &mut self.weights {
            Some(weights) => weights.of_layer.remove(&id).unwrap_or_default(),
            None => self.planned(site, inputs),
        };
        let mut made = Vec::new();
        for mut weight in weights {
            if weight.class == Declared::Trainable && !site.layer.is_trainable {
                weight.class = Declared::NonTrainable;
            }
            made.push((weight.name.clone(), self.variable(site.path, weight)?));
        }
        self.variables.insert(id, made.clone());
        Ok(made)
    }

    fn planned(&self, site: Site, inputs: &[Option<Port>]) -> Vec<Weight> {
        let shapes: Vec<Shape> = inputs.iter().flatten().map(|&port| self.draft.shape(port)).collect();
        let unknown = |name, class| vec![Weight::new(name, Fact::new(DType::F32, Shape::UNKNOWN), class)];
        match site.layer.form {
            Form::BuiltIn(signature) => planned::weights(site.layer, signature, &shapes),
            Form::Custom if site.layer.class != "Lambda" => unknown("weights", Declared::Trainable),
            Form::SpectralNormalization => planned::singular_vector(site.layer),
            _ => Vec::new(),
        }
    }

    /// Keeps the weights of a model or a wrapper itself among the parameters.
    pub(super) fn keep_loose(&mut self, site: Site) -> Result<()> {
        let is_first_call = !self.variables.contains_key(&site.layer.id);
        let own = self.variables(site, &[])?;
        self.loose.extend(own.iter().filter(|_| is_first_call).map(|(_, port)| port.node));
        Ok(())
    }

    pub(super) fn optimizer_state(&mut self) -> Result<()> {
        let state = self.weights.as_mut().map(|weights| std::mem::take(&mut weights.optimizer));
        for weight in state.unwrap_or_default() {
            let port = self.variable("", weight)?;
            self.draft.nodes[port.node as usize].layer = "optimizer".into();
            self.loose.push(port.node);
        }
        Ok(())
    }

    fn variable(&mut self, path: &str, weight: Weight) -> Result<Port> {
        let Weight { name, fact, class, stored_bytes } = weight;
        let name = beneath(path, &name);
        let layer =
            if path.is_empty() { name.rsplit_once('/').map_or(&*name, |(scope, _)| scope) } else { path }.into();
        let attrs = attributes::of_source(fact);
        let declaration = Some(Declaration { class: Some(class), stored_bytes, ..Declaration::default() });
        self.draft.add(Node { name, layer, op: "Variable".into(), attrs, declaration, ..Node::default() })
    }
}
