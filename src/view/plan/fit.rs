//! The largest batch whose step fits in some memory.

use crate::base::error::{Result, bail};
use crate::base::units;
use crate::profile::settings::Optimizer;
use crate::profile::{Amount, Profile};
use crate::report::{Column, Report, Unit};

/// Profiles the model at a batch, with an optimizer in place of the settings' own if one is given.
pub type Reprofile<'a> = &'a dyn Fn(Option<u64>, Option<Optimizer>) -> Result<Profile>;

/// The optimizer of the training step that is sized beside an inference step.
const USUAL_OPTIMIZER: Optimizer = Optimizer::Adam;

struct Fit {
    batch: u64,
    /// At that batch, or at 1 if nothing fits.
    peak: u128,
    is_scaled: bool,
}

pub fn add_fit(report: &mut Report, profile: &Profile, limit: u128, reprofile: Reprofile) -> Result<()> {
    if profile.about.settings.phase.is_some() {
        bail!("--fit sizes a whole step, so it takes no --phase; for a training step, add --train adam");
    }
    let fit = fit(profile, limit, |batch| reprofile(Some(batch), None))?;
    let kind = kind_of_step(profile);
    report.add_fact(Column::new("fit_bytes", "memory to fit", Unit::Bytes), Amount::new(limit));
    report.add_fact(Column::new("fit_step", "kind of step", Unit::Text), kind.as_str());
    add_facts(report, &fit, "fit", "largest batch", &kind);
    if fit.is_scaled {
        let batch = profile.about.batch.unwrap_or(1);
        let remark = format!(
            "The graph only works at batch {batch}, so the largest batch scales its activations in proportion."
        );
        report.remarks.push(remark);
    }
    if !profile.is_training() {
        add_training(report, limit, reprofile);
    }
    Ok(())
}

/// A model that cannot be trained as it stands still has its inference answer.
fn add_training(report: &mut Report, limit: u128, reprofile: Reprofile) {
    let trained = |batch| reprofile(batch, Some(USUAL_OPTIMIZER));
    let kind = training_with(USUAL_OPTIMIZER);
    match trained(None).and_then(|profile| fit(&profile, limit, |batch| trained(Some(batch)))) {
        Ok(fit) => add_facts(report, &fit, "fit_training", &format!("largest batch for {kind}"), &kind),
        Err(fault) => report.notes.push(format!("no training step was sized: {fault}")),
    }
}

fn add_facts(report: &mut Report, fit: &Fit, key: &str, heading: &str, kind: &str) {
    report.add_fact(Column::new(format!("{key}_batch"), heading, Unit::Integer), fit.batch);
    let peak = (fit.batch > 0).then(|| Amount::new(fit.peak));
    report.add_fact(Column::new(format!("{key}_peak_bytes"), "its peak", Unit::Bytes), peak);
    if peak.is_none() {
        report.remarks.push(format!("For {kind}, even batch 1 needs {}.", units::bytes(fit.peak)));
    }
}

fn training_with(optimizer: Optimizer) -> String {
    format!("training with {}", optimizer.op())
}

pub fn kind_of_step(profile: &Profile) -> String {
    match profile.about.settings.train {
        Some(optimizer) => training_with(optimizer),
        None if profile.is_training() => "training, as the graph does it".into(),
        None => "inference".into(),
    }
}

/// A peak that the data has a say in is judged by its upper bound.
fn fit(profile: &Profile, limit: u128, at_batch: impl Fn(u64) -> Result<Profile>) -> Result<Fit> {
    let bound = |profile: &Profile| profile.peak().and_then(Amount::at_most);
    let (Some(batch), Some(peak)) = (profile.about.batch, bound(profile)) else {
        bail!("--fit needs a model with a batch dimension and a bounded peak; run without it to see what is unknown");
    };
    let peak_at = |batch| match bound(&at_batch(batch)?) {
        Some(peak) => Ok(peak),
        None => bail!("nothing bounds the peak at batch {batch}; run with --batch {batch} to see why"),
    };
    let is_scaled = peak_at(if batch == 1 { 2 } else { 1 }).is_err();
    let growing = profile.memory.iter().flat_map(|memory| &memory.live).filter(|live| live.grows_with_batch());
    let growing: u128 = growing.map(|live| live.bytes.at_most().unwrap_or(0)).sum();
    let scaled = |other: u64| Ok(peak - growing + growing.saturating_mul(other.into()) / u128::from(batch));
    let (batch, peak) = if is_scaled { largest_within(limit, scaled)? } else { largest_within(limit, peak_at)? };
    Ok(Fit { batch, peak, is_scaled })
}

/// The largest size whose peak is within the limit, and that peak; 0 with the peak at 1 if nothing fits.
pub fn largest_within(limit: u128, peak_at: impl Fn(u64) -> Result<u128>) -> Result<(u64, u128)> {
    const LARGEST: u64 = 1 << 40;
    const ROUNDS_OF_LINES: u32 = 8;
    let mut fits = Point { size: 1, peak: peak_at(1)? };
    if fits.peak > limit {
        return Ok((0, fits.peak));
    }
    let (mut other, mut too_large, mut round) = (None, LARGEST, 0);
    while fits.size + 1 < too_large {
        // The peak is nearly linear in the size, so a line through two points usually lands at once.
        // Where it does not, every second round doubles the size or halves the gap.
        let along_line = match other {
            None => Some(1),
            Some(other) if round < ROUNDS_OF_LINES || round % 2 == 0 => fits.distance_to(limit, other),
            Some(_) => None,
        };
        let halfway = fits.size.min((too_large - fits.size) / 2);
        let step = along_line.map_or(halfway, |step| step.min(LARGEST.into()) as u64);
        let size = (fits.size + step).clamp(fits.size + 1, too_large - 1);
        let tried = Point { size, peak: peak_at(size)? };
        if tried.peak <= limit {
            (other, fits) = (Some(fits), tried);
        } else {
            (other, too_large) = (Some(tried), size);
        }
        round += 1;
    }
    Ok((fits.size, fits.peak))
}

#[derive(Clone, Copy)]
struct Point {
    size: u64,
    peak: u128,
}

impl Point {
    /// How much larger the size is where the line through both points reaches the limit. `None` if it is flat.
    fn distance_to(self, limit: u128, other: Self) -> Option<u128> {
        let (run, rise) = (other.size.abs_diff(self.size), other.peak.abs_diff(self.peak));
        (limit - self.peak).saturating_mul(run.into()).checked_div(rise)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_search_finds_the_last_batch_under_a_bent_line() {
        let peak = |batch: u64| Ok(u128::from((1000 + batch).max(7 * batch)));
        assert_eq!(super::largest_within(10_000, peak), Ok((1428, 9996)));
        assert_eq!(super::largest_within(1000, peak), Ok((0, 1001)));
    }
}
