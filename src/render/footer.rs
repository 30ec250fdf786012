//! The lines under a report: the model's exact totals, and what they rest on.

use super::text::marked;
use crate::base::units::grouped;
use crate::profile::{Amount, Assumption, Gap, Sums};
use crate::report::Report;

const MOST_CAUSES: usize = 10;

pub fn totals(report: &Report) -> Vec<String> {
    let Some((totals, about)) = report.model.as_ref().filter(|_| !report.shows_totals) else { return Vec::new() };
    let weights = |count| marked(count, grouped);
    let mut params = format!("params: {} ({} trainable)", weights(totals.params), weights(totals.trainable_params));
    if totals.optimizer_state != Amount::ZERO {
        params.push_str(&format!(", and {} of optimizer state", weights(totals.optimizer_state)));
    }
    let work = |name: &str, total: Option<Amount>| {
        let amount = total.filter(|_| about.refusal.is_none()).unwrap_or(Amount::UNKNOWN);
        match about.batch.filter(|&batch| batch > 1) {
            _ if amount.known().is_none() => format!("{name} unknown"),
            Some(batch) => format!(
                "{name} {} ({} per example, at batch {batch})",
                marked(amount, grouped),
                marked(amount.divided(batch.into()), grouped)
            ),
            None => format!("{name} {}", marked(amount, grouped)),
        }
    };
    vec![params, work("FLOPs: ", totals.float_ops), work("MACs:  ", totals.macs)]
}

pub fn caveats(report: &Report) -> Vec<String> {
    let mut lines = report.remarks.clone();
    let Some((sums, about)) = &report.model else { return lines };
    lines.extend(about.assumptions.iter().map(Assumption::remark));
    for Gap { unknown, nodes } in about.causes.iter().take(MOST_CAUSES) {
        let plural = if *nodes == 1 { "" } else { "s" };
        lines.push(format!("incomplete: {unknown} ({nodes} node{plural}); settle it with {}", unknown.remedy()));
    }
    if about.causes.len() > MOST_CAUSES {
        let more = about.causes.len() - MOST_CAUSES;
        lines.push(format!("incomplete: {more} more causes; --format json lists them all"));
    }
    lines.extend(upper_bounds(sums).filter(|_| about.refusal.is_none()));
    lines
}

/// What budgets judge, for the totals that are shown as lower bounds.
fn upper_bounds(sums: &Sums) -> Option<String> {
    let bound = |(name, total): (&str, Option<Amount>)| {
        let most = total.filter(|total| !total.is_exact())?.at_most()?;
        Some(format!("{} {name}", grouped(most)))
    };
    let totals = [("params", Some(sums.params)), ("MACs", sums.macs), ("FLOPs", sums.float_ops)];
    let bounds: Vec<String> = totals.into_iter().filter_map(bound).collect();
    (!bounds.is_empty()).then(|| format!("at most: {}", bounds.join(", ")))
}

pub fn lines(report: &Report) -> Vec<String> {
    [totals(report), caveats(report)].concat()
}
