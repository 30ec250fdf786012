//! Sends a report to its destination.

use std::path::{Path, PathBuf};

use super::args::Target;
use super::output::{Destination, is_terminal, report_to_stdout, say, to_file};
use crate::base::error::{Result, bail};
use crate::profile::Profile;
use crate::read::folder::with_suffix;
use crate::render::{self, Format};
use crate::report::Report;
use crate::view::Options;
use crate::view::tfprof::timeline;

impl Target {
    /// The format asked for, by option or by the output file's extension.
    pub fn format(&self) -> Option<Format> {
        match &self.output {
            Destination::File(path) => self.format.or_else(|| path.extension()?.to_str()?.parse().ok()),
            _ => self.format,
        }
    }
}

pub fn deliver(report: &Report, target: &Target, inputs: &[PathBuf]) -> Result<()> {
    let mut format = target.format().unwrap_or(report.default_format());
    report.check(format)?;
    match &target.output {
        Destination::Stdout => report_to_stdout(inputs, |out| report.write(format, is_terminal(), out))?,
        Destination::File(path) => to_file(path, inputs, |out| report.write(format, false, out))?,
        Destination::Pprof(path) => {
            report.check_stacks()?;
            to_file(path, inputs, |out| render::pprof(report, out))?;
            format = Format::Folded;
        }
        Destination::Timeline(_) => {
            bail!("a timeline is of one model's run data; use `graphprof graph MODEL --run-meta FILE`")
        }
        Destination::Nowhere => {}
    }
    report.asides(format).iter().chain(&report.notes).for_each(|note| say("note", note));
    Ok(())
}

/// Writes `PREFIX_STEP` for the step asked for, or for each one.
pub fn write_timelines(profile: &Profile, options: Options, prefix: &Path, inputs: &[PathBuf]) -> Result<()> {
    let steps = options.step.map_or_else(|| profile.measured.steps.clone(), |step| vec![step]);
    if steps.is_empty() {
        bail!("a timeline needs run data; supply a RunMetadata file with --run-meta");
    }
    for step in steps {
        let trace = timeline::trace(profile, &Options { step: Some(step), ..options.clone() })?;
        let path = with_suffix(prefix, &format!("_{step}"));
        to_file(&path, inputs, |out| Ok(serde_json::to_writer(out, &trace)?))?;
        say("note", &format!("wrote {}; chrome://tracing and Perfetto open it", path.display()));
    }
    Ok(())
}
