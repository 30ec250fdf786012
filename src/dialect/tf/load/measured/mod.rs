//! RunMetadata, op logs, and the ProfileProto in which tfprof stores both.

mod phases;
mod steps;
mod stored;
mod values;

use std::path::Path;

pub use steps::add_step;
pub use stored::stored_profile;
use values::{Frames, unsigned};

use crate::base::error::{Result, bail};
use crate::dialect::tf::proto::{self, schema};
use crate::profile::{LoggedOp, OpLog};
use crate::read::source::Source;
use crate::read::{text, wire};

fn open<M: prost::Message + Default>(path: &Path, message: usize) -> Result<M> {
    let source = Source::open(path)?.decoded();
    if text::is_text(&source) {
        wire::decode(&text::transcode(&source, &proto::SCHEMA, message)?)
    } else {
        wire::decode(&source)
    }
}

pub fn op_log(path: &Path) -> Result<OpLog> {
    let proto::OpLog { log_entries, id_to_string } = open(path, schema::op_log::MESSAGE)?;
    if log_entries.is_empty() {
        bail!("it holds no entries; write the op log with tf.compat.v1.profiler.write_op_log()");
    }
    let (mut frames, mut log) = (Frames::new(&id_to_string), OpLog::new());
    for entry in log_entries {
        let trace = frames.trace(entry.code_def.as_ref());
        log.insert(entry.name, LoggedOp { float_ops: unsigned(entry.float_ops), types: entry.types, trace });
    }
    Ok(log)
}
