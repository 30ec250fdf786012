//! The ways into a model. Their subgraphs make up the main body.

use indexmap::IndexMap;

use super::model::Entry;
use super::nodes::{NodeWriter, Target};
use super::{Loader, in_subgraph};
use crate::base::error::Result;
use crate::dialect::tflite::INPUT;
use crate::graph::Signature;

impl<'a> Loader<'a> {
    pub(super) fn add_signatures(&mut self, main: &mut Target) -> Result<Vec<Signature>> {
        let mut signatures = Vec::new();
        for (index, entries) in self.entries_by_subgraph()? {
            let subgraph = self.subgraph(index)?;
            let mut writer = NodeWriter::new(self, main, subgraph);
            let operators = in_subgraph(index, writer.write(INPUT))?;
            for entry in entries {
                let inputs = in_subgraph(index, keyed(&mut writer, &entry.inputs, &subgraph.inputs))?;
                let outputs = in_subgraph(index, keyed(&mut writer, &entry.outputs, &subgraph.outputs))?;
                let effects = operators.clone().collect();
                signatures.push(Signature { name: entry.name.into(), inputs, outputs, effects });
            }
        }
        Ok(signatures)
    }

    /// Without signatures, the first subgraph runs.
    fn entries_by_subgraph(&self) -> Result<IndexMap<usize, Vec<Entry<'a>>>> {
        let mut entries = self.model.signatures()?;
        if entries.is_empty() {
            entries.push(Entry { name: "", subgraph: 0, inputs: Vec::new(), outputs: Vec::new() });
        }
        // The usual signature goes first, and so keeps the names that others repeat.
        entries.sort_by_key(|entry| entry.name != "serving_default");
        let mut by_subgraph = IndexMap::<usize, Vec<Entry>>::new();
        for entry in entries {
            by_subgraph.entry(entry.subgraph).or_default().push(entry);
        }
        Ok(by_subgraph)
    }
}

/// Each key with its tensor's name. Where a signature gives no keys, the tensors' own names serve.
fn keyed(writer: &mut NodeWriter, keys: &[(&str, usize)], tensors: &[usize]) -> Result<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    for &(key, index) in keys {
        pairs.push((key.into(), writer.tensor_name(index)?));
    }
    for &index in tensors.iter().filter(|_| keys.is_empty()) {
        let name = writer.tensor_name(index)?;
        pairs.push((name.clone(), name));
    }
    Ok(pairs)
}
