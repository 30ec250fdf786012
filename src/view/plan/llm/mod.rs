//! What it takes a decoder with a key-value cache to read a prompt and then generate tokens.

mod decoder;
mod run;
mod serving;

pub use decoder::Named;
pub use run::Reprofile;

use super::devices::Device;
use crate::base::error::{Result, bail};
use crate::profile::{Amount, Assumption, Profile};
use crate::report::{Cell, Column, Report, Table, Unit, cells};
use crate::view::shared::metric::Metric;
use decoder::{Axis, Decoder, Input, Use};
use run::{CacheBytes, Runner, Work};

const LEFT_OUT: &str = "Times and memory are estimates. They leave out sampling, kernel workspaces and launch overhead, \
                        and memory holds the cache as the graph does, with any copy that it makes.";

pub struct Request<'a> {
    pub prompt: u64,
    pub tokens: u64,
    pub named: Named<'a>,
    pub device: Option<Device>,
}

struct Generation {
    batch: u64,
    /// The last pass of the prefill, which takes this many tokens.
    prefill: Profile,
    prefill_tokens: u64,
    prefill_passes: u64,
    prefill_work: Work,
    first: Profile,
    last: Profile,
    decode_work: Work,
    cache: CacheBytes,
}

/// `open` is the model's profile with symbols for its open sizes.
pub fn report(open: &Profile, request: &Request, reprofile: Reprofile) -> Result<Report> {
    let settings = &open.about.settings;
    if open.about.inputs.is_empty() || settings.train.is_some() {
        bail!("llm needs the graph of a decoder, and takes no --train; name the model itself");
    }
    let decoder = Decoder::find(&open.about, &request.named).map_err(|error| error.at(&open.about.name))?;
    let runner = Runner { decoder: &decoder, settings, reprofile };
    let run = generate(&runner, request, decoder.fixed_batch().or(settings.batch).unwrap_or(1))?;
    let mut report = Report { subject: open.about.name.clone(), ..Report::new("llm") };
    add_facts(&mut report, request, &run);
    if let Some(device) = &request.device {
        serving::add_times(&mut report, device, request, &run);
        if let Some(memory) = device.memory {
            serving::add_fits(&mut report, memory.into(), &runner, request, &run);
        }
    }
    report.tables = vec![passes(request, &run), inputs(&decoder)];
    add_remarks(&mut report, &run);
    Ok(report)
}

/// A graph that takes only a fixed number of tokens reads the prompt in several passes.
fn generate(runner: &Runner, request: &Request, batch: u64) -> Result<Generation> {
    let &Request { prompt, tokens, .. } = request;
    let (prefill, prefill_tokens) = match (runner.pass(batch, prompt, 0), runner.decoder.fixed_tokens) {
        (Ok(whole), _) => (whole, prompt),
        (Err(_), Some(each @ 1..)) => (runner.pass(batch, each, (prompt - 1) / each * each)?, each),
        (Err(fault), _) => return Err(fault),
    };
    let prefill_passes = prompt.div_ceil(prefill_tokens);
    let prefill_work = runner.passes(batch, prefill_tokens, 0, prefill_passes - 1)? + Work::of(&prefill);
    let (first, last) = (runner.pass(batch, 1, prompt)?, runner.pass(batch, 1, prompt + tokens - 1)?);
    let decode_work = runner.passes(batch, 1, prompt, tokens)?;
    let cache = runner.cache_bytes(batch)?;
    Ok(Generation { batch, prefill, prefill_tokens, prefill_passes, prefill_work, first, last, decode_work, cache })
}

fn add_facts(report: &mut Report, request: &Request, run: &Generation) {
    let sums = run.last.sums();
    let per_token = Amount::new(run.cache.per_token);
    let of_sequence = per_token * Amount::from(request.prompt + request.tokens) + Amount::new(run.cache.fixed);
    let peaks = [&run.prefill, &run.last].map(|pass| pass.peak().unwrap_or(Amount::UNKNOWN));
    let peak = Amount::between(
        peaks[0].value().max(peaks[1].value()),
        peaks[0].at_most().zip(peaks[1].at_most()).map(|(a, b)| a.max(b)),
    );
    report.add_fact(Column::new("batch", "batch", Unit::Integer), run.batch);
    report.add_fact(Column::new("params", "parameters", Unit::Count), sums.params);
    report.add_fact(Column::new("weight_bytes", "weights", Unit::Bytes), sums.weight_bytes);
    report.add_fact(Column::new("cache_bytes_per_token", "cache per token", Unit::Bytes), per_token);
    report.add_fact(Column::new("cache_bytes", "cache at the end", Unit::Bytes), of_sequence * Amount::from(run.batch));
    report.add_fact(Column::new("peak_bytes", "peak memory", Unit::Bytes), peak);
    for (pass, work) in [("prefill", run.prefill_work), ("decode", run.decode_work)] {
        report.add_fact(Column::new(format!("{pass}_macs"), "", Unit::Count).data_only(), work.macs);
        report.add_fact(Column::new(format!("{pass}_float_ops"), "", Unit::Count).data_only(), work.float_ops);
    }
}

fn passes(request: &Request, run: &Generation) -> Table {
    let &Request { prompt, tokens, .. } = request;
    let integer = |key, heading| Column::new(key, heading, Unit::Integer);
    let columns = vec![
        Column::text("pass"),
        integer("cached_tokens", "cached"),
        integer("new_tokens", "new"),
        Metric::Macs.column(),
        Metric::FloatOps.column(),
        Column::new("peak_bytes", "peak memory", Unit::Bytes),
    ];
    let mut table = Table::new("passes", columns);
    let rows = [
        ("prefill", 0, prompt, run.prefill_work, &run.prefill),
        ("first step", prompt, 1, Work::of(&run.first), &run.first),
        ("last step", prompt + tokens - 1, 1, Work::of(&run.last), &run.last),
        ("all steps", prompt, tokens, run.decode_work, &run.last),
    ];
    for (name, cached, new, work, largest) in rows {
        table.push(cells![name, cached, new, work.macs, work.float_ops, largest.peak()]);
    }
    table
}

/// A row for each use and shape, since a cache has two inputs for every layer.
fn inputs(decoder: &Decoder) -> Table {
    let columns = vec![
        Column::new("name", "input", Unit::Text),
        Column::new("use", "taken for", Unit::Text),
        Column::text("shape"),
    ];
    let mut table = Table::new("inputs", columns);
    let mut inputs: Vec<&Input> = decoder.inputs.iter().collect();
    inputs.sort_by_key(|input| input.used_as);
    for alike in inputs.chunk_by(|a, b| a.used_as == Use::Cache && a.used_as == b.used_as && a.axes == b.axes) {
        let more = if alike.len() > 1 { format!(" and {} more", alike.len() - 1) } else { String::new() };
        let sizes: Vec<String> = alike[0].axes.iter().map(|&axis| in_words(axis)).collect();
        let shape = Cell::from(format!("[{}]", sizes.join(", ")));
        table.push(cells![format!("{}{more}", alike[0].name), <&str>::from(alike[0].used_as), shape]);
    }
    table
}

fn in_words(axis: Axis) -> String {
    match axis {
        Axis::Fixed(size) => size.to_string(),
        Axis::Batch => "batch".into(),
        Axis::New => "new".into(),
        Axis::Cached => "cached".into(),
        Axis::All => "cached + new".into(),
    }
}

fn add_remarks(report: &mut Report, run: &Generation) {
    if run.prefill_passes > 1 {
        let (passes, each) = (run.prefill_passes, run.prefill_tokens);
        report.remarks.push(format!("The graph takes {each} new at a time, so the prefill is {passes} passes."));
    }
    // The passes' sizes are ours, and no assumption of the user's.
    let is_news = |said: &Assumption| !matches!(said, Assumption::Pinned { .. } | Assumption::Batch(..));
    for remark in [&run.prefill, &run.last].into_iter().flat_map(|pass| pass.about.remarks(is_news)) {
        if !report.remarks.contains(&remark) {
            report.remarks.push(remark);
        }
    }
    report.remarks.push(LEFT_OUT.into());
}
