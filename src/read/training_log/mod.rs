//! Step rates from training logs, split into the runs that a log holds.

mod bar;
mod keras;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::error::{Result, bail};
use crate::profile::training::{RateUnit, Readings, Run, Setup};
use crate::read::source::Source;

const FORMS: &str = "
  INFO:tensorflow:global_step/sec: 9.01
  INFO:tensorflow:global step 10: loss = 4.2 (1.096 sec/step)
  391/391 [==============================] - 12s 31ms/step - loss: 0.52
  Epoch[0] Batch [50] Speed: 136.63 samples/sec";

/// Tokens are found anywhere, since a pasted log may have lost its line breaks or gained junk around each line.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    const NUMBER: &str = r"[0-9]+(?:[.,][0-9]+)*(?:e[-+]?[0-9]+)?";
    let patterns = [
        bar::FRAME,
        r"Train on [0-9]+ samples",
        r"Downloading data from",
        &format!(r"global_step/sec[:=][ \t]*{NUMBER}"),
        &format!(r"{NUMBER}[ \t]?(?:samples/sec|sec/step|sec/batch|[muµ]?s/step)"),
        r"[Ss]tep(?: = |[ :=] ?)[0-9]+[ ,:]",
        r"Epoch ?\[?[0-9]+(?:\][ \t]Batch \[[0-9]+|/[0-9])",
        r#"batch[-_ ]size['"]? ?[=: ] ?[0-9]+"#,
        r"Start training with \[[a-z0-9(), ]*\]",
        r"commit:? [0-9a-f]{7,40}(?: \([[:print:]&&[^()]]{1,60}(?:\([[:word:] ]*\))?\))?",
        r"name: (?:NVIDIA |Tesla |GeForce |AMD |A100-)[[:word:] -]+:?",
    ];
    Regex::new(&patterns.join("|")).expect("the pattern is fixed")
});

/// Pasting a log drops the escape that a colour starts with, or spells it out. Bare, only Keras's own colours count.
static COLOUR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:[\x1b\x{fffd}␛]|\^\[|\\u001b)\[[0-9;]*m|\[(?:0|1|32|37)m").expect("the pattern is fixed")
});

pub fn read(path: &Path) -> Result<Vec<Run>> {
    parse(&encoding_rs::UTF_8.decode(&Source::open(path)?).0)
}

pub fn parse(log: &str) -> Result<Vec<Run>> {
    // A browser copies some spaces as no-break ones.
    let log = COLOUR.replace_all(log, "").replace('\u{a0}', " ");
    let mut reader = Reader::default();
    for token in TOKEN.find_iter(&log) {
        if reader.take(token.as_str()).is_none() {
            let line = log[..token.start()].matches('\n').count() + 1;
            bail!(
                "line {line}: cannot tell what number {:?} holds; write rates with a decimal point and no grouping",
                token.as_str()
            );
        }
    }
    reader.end_run();
    let runs = if reader.runs.is_empty() { reader.loose_runs } else { reader.runs };
    if runs.is_empty() {
        bail!("it holds no step rates. These are the forms that graphprof reads:{FORMS}");
    }
    Ok(runs)
}

/// How far training has come: a step, or an epoch and a batch.
type Position = (u64, u64);

#[derive(Default)]
struct Reader {
    runs: Vec<Run>,
    setup: Setup,
    label: Option<String>,
    position: Option<Position>,
    bars: keras::Bars,
    /// What the bars show that lie in no epoch. It counts only in a log that has nothing better.
    loose_runs: Vec<Run>,
    rates: BTreeMap<RateUnit, Vec<(Option<Position>, f64)>>,
}

fn integers(token: &str) -> impl Iterator<Item = u64> {
    token.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

/// The start of the hash, and any remark after it.
fn commit_label(commit: &str) -> String {
    let commit = commit.trim_start_matches([':', ' ']);
    let (hash, remark) = commit.split_at(commit.find(' ').unwrap_or(commit.len()));
    [&hash[..hash.len().min(10)], remark].concat()
}

impl Reader {
    /// `None` if the token's number is unreadable.
    fn take(&mut self, token: &str) -> Option<()> {
        let mut numbers = integers(token);
        if let Some(frame) = bar::Frame::parse(token) {
            self.bars.draw(frame);
        } else if token.starts_with("Train on") {
            self.bars.announce_samples(numbers.next()?);
        } else if token.starts_with("Downloading") {
            self.bars.announce_download();
        } else if let Some(rate) = token.strip_prefix("global_step/sec") {
            self.step_rate(rate[1..].trim().parse().ok()?);
        } else if let Some(rate) = token.strip_suffix("samples/sec") {
            self.add(RateUnit::SamplesPerSecond, rate.trim().parse().ok()?);
        } else if let Some((time, _)) = token.split_once('/').filter(|(_, per)| matches!(*per, "step" | "batch")) {
            self.add(RateUnit::SecondsPerStep, bar::Rounded::parse(time)?.seconds);
        } else if token.starts_with("Start training") {
            self.end_run();
            self.setup.devices = Some(numbers.count() as u64).filter(|&count| count > 0);
        } else if let Some(commit) = token.strip_prefix("commit") {
            self.end_run();
            self.label = Some(commit_label(commit));
        } else if let Some(name) = token.strip_prefix("name: ") {
            // The next field's key may follow without a comma.
            let name = if name.ends_with(':') { name.rsplit_once(' ').map_or(name, |split| split.0) } else { name };
            self.setup.device_name = Some(name.trim().to_owned());
        } else if token.starts_with("batch") {
            self.set_batch(numbers.next().filter(|&batch| batch > 0));
        } else if token.starts_with("Epoch") && token.contains('/') {
            self.reach((numbers.next()?, 0));
            self.bars.begin_epoch();
        } else {
            let first = numbers.next()?;
            self.reach((first, numbers.next().filter(|_| token.contains("Batch")).unwrap_or(0)));
        }
        Some(())
    }

    fn set_batch(&mut self, batch: Option<u64>) {
        if self.setup.batch.is_some() && batch != self.setup.batch {
            self.end_run();
        }
        self.setup.batch = batch;
    }

    fn reach(&mut self, position: Position) {
        if self.position.is_some_and(|last| position < last) {
            self.end_run();
        }
        self.position = Some(position);
    }

    fn step_rate(&mut self, rate: f64) {
        // A supervisor reports 0 until its first step, so a 0 after real rates is a restart.
        if rate == 0.0 && self.rates.contains_key(&RateUnit::StepsPerSecond) && self.position.is_none() {
            self.end_run();
        }
        self.add(RateUnit::StepsPerSecond, rate);
    }

    fn add(&mut self, unit: RateUnit, rate: f64) {
        if rate > 0.0 && rate.is_finite() {
            let (sample, rates) = ((self.position, rate), self.rates.entry(unit).or_default());
            if self.position.is_none() || rates.last() != Some(&sample) {
                rates.push(sample);
            }
        }
    }

    fn end_run(&mut self) {
        self.position = None;
        let logged = std::mem::take(&mut self.rates).pop_first();
        let (readings, is_loose) = match (self.bars.take_run(), logged) {
            (Some(shown), _) if shown.is_training => (shown.readings, false),
            (_, Some((unit, samples))) => {
                let rates = samples.into_iter().map(|sample| sample.1).collect();
                (Readings { unit, rates, include_validation: false }, false)
            }
            (Some(shown), None) => (shown.readings, true),
            (None, None) => return,
        };
        let run = Run { label: self.label.take(), readings, setup: self.setup.clone() };
        if is_loose { self.loose_runs.push(run) } else { self.runs.push(run) }
    }
}
