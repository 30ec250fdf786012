//! Sequential and functional models.

use super::{Builder, Outputs, Site};
use crate::base::edges::Port;
use crate::base::error::{Result, bail};
use crate::dialect::keras::config::Form;
use crate::dialect::keras::config::argument::{Argument, Arguments, Reference};
use crate::dialect::keras::config::wiring::Wiring;

impl Builder {
    pub(super) fn sequential(&mut self, site: Site) -> Result<Outputs> {
        let mut outputs = Outputs::Listed(site.tensors.to_vec());
        for layer in &site.layer.inner {
            let tensors = outputs.into_ports();
            let inner = Site { layer, path: "", arguments: &Arguments::default(), earlier: &[], tensors: &tensors };
            outputs = self.call_inner(site, inner)?;
        }
        self.keep_loose(site)?;
        Ok(outputs)
    }

    pub(super) fn functional(&mut self, site: Site, wiring: &Wiring) -> Result<Outputs> {
        let mut made = vec![Outputs::Listed(Vec::new()); wiring.calls.len()];
        let inputs = wiring.inputs.tensors();
        for (input, port) in inputs.iter().zip(given(site, &inputs)?) {
            made[input.call] = Outputs::Listed(vec![port]);
        }
        for &place in &wiring.order {
            let call = &wiring.calls[place];
            let layer = &site.layer.inner[call.layer];
            if matches!(layer.form, Form::Input) {
                continue;
            }
            let inner = Site { layer, path: "", arguments: &call.arguments, earlier: &made, tensors: &[] };
            for reference in call.arguments.tensors() {
                if let Some(fact) = &reference.recorded {
                    self.draft.record(inner.port(reference)?, fact);
                }
            }
            let positional = call.arguments.positional.iter().flat_map(Argument::tensors);
            let positional: Vec<Port> = positional.map(|reference| inner.port(reference)).collect::<Result<_>>()?;
            made[place] = self.call_inner(site, Site { tensors: &positional, ..inner })?;
        }
        self.keep_loose(site)?;
        let outputs = wiring.outputs.tensors().into_iter().map(|output| made[output.call].get(output.output));
        Ok(Outputs::Listed(outputs.collect::<Result<_>>()?))
    }
}

/// The tensors that a model is called with, in the order of its inputs. A dict may give them by their names.
fn given(site: Site, inputs: &[&Reference]) -> Result<Vec<Port>> {
    if let Some(Argument::Map(members)) = site.arguments.positional.first() {
        let named = |input: &&Reference| match members.iter().find(|(key, _)| *key == input.layer)? {
            (_, Argument::Tensor(reference)) => site.port(reference).ok(),
            _ => None,
        };
        if let Some(ports) = inputs.iter().map(named).collect() {
            return Ok(ports);
        }
    }
    let ports = site.all_tensors()?;
    if ports.len() < inputs.len() {
        bail!("it is given {} of its {} inputs; save the model again", ports.len(), inputs.len());
    }
    Ok(ports)
}
