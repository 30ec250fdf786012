//! The graphs in a TensorBoard event file, and the choice among them.

use std::sync::Arc;

use super::{graph_def, meta_graph, trace};
use crate::base::error::{Result, bail, listed, quoted};
use crate::dialect::format::Loaded;
use crate::dialect::keras;
use crate::dialect::tf::proto::schema::{
    event, graph_def as graph_fields, plugin_data, summary, summary_metadata, summary_value, tensor,
};
use crate::read::source::{Source, Sweeper};
use crate::read::wire::{self, Value};

/// The start of the plugin names under which `tf.summary.trace_export` writes.
const TRACE_PLUGIN: &[u8] = b"graph_run_metadata";
/// The plugin under which Keras's TensorBoard callback writes a model's JSON.
const KERAS_PLUGIN: &[u8] = b"graph_keras_model";
const FORMAT: &str = "TensorBoard event file";
/// Of a longer node the rest is a weight's values.
const COMPARED_NODE_BYTES: usize = 1024;

#[derive(Clone, Copy)]
enum Written<'a> {
    Graph(&'a [u8]),
    MetaGraph(&'a [u8]),
    Trace { tag: &'a str, run: &'a [u8] },
    Layers(&'a [u8]),
}

pub fn has_graph(file: &Source) -> bool {
    graphs(file).is_ok_and(|graphs| !graphs.is_empty())
}

/// The last graph written, or the last trace with the tag.
pub fn load(source: &Arc<Source>, tags: &[String]) -> Result<Loaded> {
    let all = graphs(source)?;
    let mut choices = Vec::new();
    let mut loaded = match choose(&all, tags, &mut choices)? {
        Written::Graph(message) => Loaded::graph(FORMAT, graph_def::read(source, message)?),
        Written::MetaGraph(message) => Loaded::graph(FORMAT, meta_graph::read(source, message)?),
        Written::Trace { run, .. } => Loaded::graph(FORMAT, trace::read(source, run, &mut choices)?),
        Written::Layers(json) => {
            choices.push("the event file holds Keras's list of layers and no graph, so a step is inference".into());
            keras::from_json(FORMAT, json)?
        }
    };
    loaded.choices.splice(..0, choices);
    Ok(Loaded { takes_tags: true, ..loaded })
}

fn choose<'a>(all: &[Written<'a>], tags: &[String], choices: &mut Vec<String>) -> Result<Written<'a>> {
    let Some(&last) = all.last() else {
        bail!(
            "this event file holds no graph. A trace has none of eager or jit-compiled code, and Keras's callback logs \
             none without write_graph; profile the saved model, or write a graph with tf.summary.graph()"
        );
    };
    let mut offered: Vec<&str> = all.iter().filter_map(Written::tag).collect();
    offered.sort_unstable();
    offered.dedup();
    if !tags.is_empty() {
        let wanted = tags.join(",");
        match all.iter().rfind(|written| written.tag() == Some(&wanted)) {
            Some(&tagged) => return Ok(tagged),
            None => bail!("--tags: no trace is named {}; the event file has {}", quoted(&wanted), listed(offered)),
        }
    }
    if all.len() > 1 {
        let mut choice = format!("the event file holds {} graphs, and the last is read", all.len());
        choice.extend(last.tag().map(|tag| format!(": {}", quoted(tag))));
        if offered.iter().any(|&tag| Some(tag) != last.tag()) {
            choice += &format!("; --tags picks one of {}", listed(offered));
        }
        choices.push(choice);
    }
    Ok(last)
}

impl<'a> Written<'a> {
    fn tag(&self) -> Option<&'a str> {
        if let Self::Trace { tag, .. } = self { Some(tag) } else { None }
    }
}

/// In the order written. A writer follows a graph with its MetaGraph, which lists the trainable variables and so
/// takes its place; and it often writes both again.
fn graphs(file: &Source) -> Result<Vec<Written<'_>>> {
    let (mut all, mut last_graph) = (Vec::new(), None);
    let (mut rest, mut sweeper) = (&file[..], Sweeper::new(file));
    // The last record may be cut short while training goes on.
    while let Some(record) = next_record(&mut rest) {
        for field in wire::fields(record) {
            match field? {
                (_, Value::Bytes([])) => {}
                (event::GRAPH_DEF, Value::Bytes(graph)) => {
                    let is_new = last_graph.replace(graph).is_none_or(|last| !is_same(last, graph));
                    all.extend(is_new.then_some(Written::Graph(graph)));
                }
                (event::META_GRAPH_DEF, Value::Bytes(message)) => {
                    all.pop_if(|last| last_graph.is_some() && last.tag().is_none());
                    all.push(Written::MetaGraph(message));
                }
                (event::SUMMARY, Value::Bytes(message)) => add_summaries(message, &mut all)?,
                _ => {}
            }
        }
        sweeper.passed(file.span_of(record).start);
    }
    // A graph tells more than the layers do, and they are written again at each call of `fit`.
    let is_layers = |written: &mut Written| matches!(written, Written::Layers(_));
    let layers = all.extract_if(.., is_layers).last();
    if all.is_empty() {
        all.extend(layers);
    }
    Ok(all)
}

/// A record is its length, a checksum, the data and another checksum.
fn next_record<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u64::from_le_bytes(*rest.split_off(..12)?.first_chunk()?);
    let record = wire::take(rest, length).ok()?;
    rest.split_off(..4).map(|_| record)
}

fn is_same(graph: &[u8], other: &[u8]) -> bool {
    graph.len() == other.len() && node_heads(graph).eq(node_heads(other))
}

fn node_heads(graph: &[u8]) -> impl Iterator<Item = &[u8]> {
    wire::repeated(graph, graph_fields::NODE).flatten().map(|node| &node[..node.len().min(COMPARED_NODE_BYTES)])
}

fn add_summaries<'a>(message: &'a [u8], all: &mut Vec<Written<'a>>) -> Result<()> {
    for value in wire::repeated(message, summary::VALUE) {
        let value = value?;
        let plugin = [summary_value::METADATA, summary_metadata::PLUGIN_DATA, plugin_data::PLUGIN_NAME];
        let plugin = wire::nested(value, &plugin)?;
        let content = || wire::nested(value, &[summary_value::TENSOR, tensor::STRING_VAL]);
        if plugin == KERAS_PLUGIN {
            all.push(Written::Layers(content()?));
        } else if plugin.starts_with(TRACE_PLUGIN) && !trace::functions(content()?)?.is_empty() {
            all.push(Written::Trace { tag: wire::utf8(wire::field(value, summary_value::TAG)?)?, run: content()? });
        }
    }
    Ok(())
}
