//! The two models' totals, and the line that sums a diff up.

use super::change::{Change, Status};
use super::part::Costs;
use crate::base::units;
use crate::profile::{Amount, Profile};
use crate::report::{Cell, Column, Table, Unit, cells};
use crate::view::compare::basis::unlikeness;
use crate::view::compare::subject::{METRICS, ratio};

/// One figure of both models.
pub struct Total {
    key: &'static str,
    heading: String,
    unit: Unit,
    sides: [Amount; 2],
}

/// Parameters, their bytes, and work.
pub fn of_size([old, new]: [Costs; 2]) -> Vec<Total> {
    let mut totals = Vec::new();
    for (at, metric) in METRICS.iter().enumerate() {
        let Column { heading, unit, .. } = metric.column();
        totals.push(Total { key: metric.key(), heading, unit, sides: [old.figures[at], new.figures[at]] });
    }
    totals
}

/// What is trained, and the peak of memory.
pub fn of_use([old, new]: [Costs; 2], profiles: [&Profile; 2]) -> Vec<Total> {
    let sides = [old.trainable, new.trainable];
    let mut totals = vec![Total { key: "trainable_params", heading: "trainable".into(), unit: Unit::Count, sides }];
    let peak = |sides| Total { key: "peak_bytes", heading: "peak memory".into(), unit: Unit::Bytes, sides };
    totals.extend(peaks(profiles).map(peak));
    totals
}

/// `None` unless both are of like steps.
fn peaks([old, new]: [&Profile; 2]) -> Option<[Amount; 2]> {
    // A stored report keeps no upper bound of its peak.
    let peak = |profile: &Profile| profile.peak().map(|peak| peak.exact_if(peak.is_exact()));
    unlikeness(old, new).is_none().then_some([peak(old)?, peak(new)?])
}

pub fn table(totals: &[Total]) -> Table {
    let columns = vec![
        Column::new("figure", "total", Unit::Text).of_keys(),
        Column::new("old", "old", Unit::Count),
        Column::new("new", "new", Unit::Count),
        Column::new("change", "change", Unit::Count),
        Column::new("ratio", "ratio", Unit::Ratio),
    ];
    let mut table = Table::new("totals", columns);
    for &Total { key, sides: [old, new], .. } in totals {
        table.push(cells![key, old, new, Cell::change(old, new), ratio(new, old)]);
    }
    table
}

/// Such as `FLOPs +12.5%, params +3.0%; 2 layers added.`
pub fn verdict(totals: &[Total], changes: &[Change], noun: &str) -> String {
    let (figures, counts) = (growths(totals).join(", "), counts(changes, noun).join(", "));
    let is_exact = totals.iter().flat_map(|total| total.sides).all(Amount::is_exact);
    match (figures.is_empty(), counts.is_empty()) {
        (true, true) if is_exact => "No change.".into(),
        (true, true) => "No change in what is known.".into(),
        (true, false) => format!("Same totals; {counts}."),
        (false, true) => format!("{figures}; no {noun} differs."),
        (false, false) => format!("{figures}; {counts}."),
    }
}

fn growths(totals: &[Total]) -> Vec<String> {
    let find = |key: &str| totals.iter().find(|total| total.key == key);
    let percent_of_params = find("params").and_then(Total::percent);
    // A figure that only follows the parameters is no news.
    let unless_like_params = |key| find(key).filter(|total| total.percent() != percent_of_params);
    let named = [
        find("float_ops"),
        find("params"),
        unless_like_params("trainable_params"),
        unless_like_params("weight_bytes"),
        find("peak_bytes"),
    ];
    named.into_iter().flatten().filter_map(Total::growth).collect()
}

/// Such as `2 layers added` and `1 removed`.
fn counts(changes: &[Change], noun: &str) -> Vec<String> {
    let mut counts = Vec::new();
    for status in [Status::Added, Status::Removed, Status::Changed] {
        let count: usize = changes.iter().filter(|change| change.status == status).map(|change| change.layers).sum();
        let noun = match count {
            0 => continue,
            _ if !counts.is_empty() => String::new(),
            1 => format!(" {noun}"),
            _ => format!(" {noun}s"),
        };
        counts.push(format!("{}{noun} {}", units::grouped(count as u128), <&str>::from(status)));
    }
    counts
}

impl Total {
    /// `None` unless both sides are exact, and the old is more than 0.
    fn percent(&self) -> Option<String> {
        let change = 100.0 * (ratio(self.sides[1], self.sides[0]).filter(|ratio| ratio.is_finite())? - 1.0);
        Some(match change.abs() < 0.05 && change != 0.0 {
            true => format!("{} by under 0.1%", if change > 0.0 { "up" } else { "down" }),
            false => format!("{change:+.1}%"),
        })
    }

    /// `None` if nothing changed.
    fn growth(&self) -> Option<String> {
        let [old, new] = self.sides;
        let in_full = if self.unit == Unit::Bytes { units::bytes } else { units::grouped };
        let change = match self.percent() {
            _ if old == new => return None,
            Some(percent) => percent,
            None if old.is_exact() && new.is_exact() => format!("+{}", in_full(new.value())),
            None => "not comparable".into(),
        };
        Some(format!("{} {change}", self.heading))
    }
}
