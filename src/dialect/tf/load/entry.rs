//! TensorFlow's entry among the formats: each kind of file to its reader.

use std::path::Path;
use std::sync::Arc;

use super::detect::{Container, Kind, detect};
use super::{checkpoint, event, find, graph_def, measured, meta_graph, opencv, tfjs};
use crate::base::error::{Result, bail};
use crate::dialect::format::{Format, Loaded, Request};
use crate::dialect::tf::proto::SCHEMA;
use crate::read::source::Source;
use crate::read::text;

pub const FORMAT: Format = Format {
    kinds: "TensorFlow's GraphDef, MetaGraph, SavedModel, event, checkpoint, model.json and tfprof files",
    recognises: |bytes| detect(bytes).is_some(),
    load,
    find: find::in_folder,
    resolve: find::resolve,
    named_files: |bytes| if detect(bytes) == Some(Kind::Tfjs) { tfjs::shards(bytes) } else { Vec::new() },
};

fn load(request: &Request) -> Result<Loaded> {
    let (source, tags) = (&request.source, request.tags);
    match detect(source) {
        Some(Kind::Binary(container)) => binary(source, container, request),
        Some(Kind::Text(container)) => text(source, container, request),
        Some(Kind::OtherText) | None => text(source, Container::GraphDef, request),
        Some(Kind::Events) => event::load(source, tags),
        Some(Kind::Tfjs) => tfjs::load(source, request.path),
        Some(Kind::Checkpoint) => {
            let profile = checkpoint::profile(source, request.path.unwrap_or(Path::new("")))?;
            Ok(Loaded::stored("checkpoint", profile))
        }
        Some(Kind::CheckpointList) => {
            bail!("this file only lists checkpoints, and the latest is not beside it; name one, or its .meta file")
        }
        Some(Kind::TfprofProfile) => Ok(Loaded::stored("tfprof profile", measured::stored_profile(source)?)),
    }
}

fn binary(source: &Arc<Source>, container: Container, request: &Request) -> Result<Loaded> {
    let graph = match container {
        Container::GraphDef => graph_def::read(source, source)?,
        Container::MetaGraph => meta_graph::read(source, source)?,
        Container::SavedModel => meta_graph::read_saved_model(source, request.path, request.tags)?,
    };
    Ok(Loaded { takes_tags: container == Container::SavedModel, ..Loaded::graph(container.name(), graph) })
}

fn text(source: &Source, container: Container, request: &Request) -> Result<Loaded> {
    let wire = Arc::new(Source::from(text::transcode(source, &SCHEMA, container.message())?));
    match binary(&wire, container, request) {
        Ok(loaded) => Ok(Loaded { format: format!("text {}", loaded.format), ..loaded }),
        Err(error) if container == Container::GraphDef => Err(opencv::refusal(&wire).unwrap_or(error)),
        Err(error) => Err(error),
    }
}
