//! A tree as weighted stacks: folded text for flame graphs, or a pprof profile.

use std::io::{self, Write};

use flate2::{Compression, write::GzEncoder};
use prost::Message;

use super::text::printable;
use crate::base::names::Names;
use crate::report::{Cell, Report, Table, Unit};
use proto::{Pprof, PprofFunction, PprofLine, PprofLocation, PprofSample, PprofValueType};

mod proto {
    include!(concat!(env!("OUT_DIR"), "/pprof.rs"));
}

/// The column that weighs the stacks: the one with share bars, or else the first with figures.
pub fn value_column(table: &Table) -> Option<usize> {
    let candidates =
        || table.columns.iter().enumerate().filter(|(_, column)| column.unit != Unit::Text && !column.is_unmeasured);
    candidates().find(|(_, column)| column.whole.is_some()).or_else(|| candidates().next()).map(|(at, _)| at)
}

/// Calls `emit` with the names above and at each row, and with what the row holds beyond the rows shown under it.
fn walk(report: &Report, mut emit: impl FnMut(&[&str], u128) -> io::Result<()>) -> io::Result<()> {
    let Some((table, at)) = report.main_table().and_then(|table| Some((table, value_column(table)?))) else {
        return Ok(());
    };
    let mut rests: Vec<u128> = table.rows().map(|row| row[at].amount().map_or(0, |amount| amount.value())).collect();
    let mut path: Vec<usize> = Vec::new();
    for index in 0..rests.len() {
        path.truncate(table.depth(index));
        if let Some(&parent) = path.last() {
            rests[parent] = rests[parent].saturating_sub(rests[index]);
        }
        path.push(index);
    }
    let mut names = Vec::new();
    for (index, row) in table.rows().enumerate() {
        names.truncate(table.depth(index));
        names.push(if let Cell::Text(name) = &row[0] { name.as_str() } else { "" });
        // The root is a frame only for what no shown row holds.
        if rests[index] > 0 {
            emit(&names[usize::from(index > 0)..], rests[index])?;
        }
    }
    Ok(())
}

pub fn folded(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    walk(report, |names, value| {
        let parents = [""].iter().chain(names);
        let short = |(name, parent): (&&str, &&str)| {
            printable(name.strip_prefix(parent).and_then(|rest| rest.strip_prefix('/')).unwrap_or(name))
                .replace(';', ":")
        };
        writeln!(out, "{} {value}", names.iter().zip(parents).map(short).collect::<Vec<_>>().join(";"))
    })
}

pub fn pprof(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (mut profile, mut strings) = (Pprof::default(), Names::default());
    strings.intern("");
    if let Some(column) = report.main_table().and_then(|table| Some(&table.columns[value_column(table)?])) {
        let unit = match column.unit {
            Unit::Bytes => "bytes",
            Unit::Micros => "microseconds",
            _ => "count",
        };
        profile
            .sample_type
            .push(PprofValueType { r#type: strings.intern(&column.key).into(), unit: strings.intern(unit).into() });
    }
    // A frame's string, function and location all share one number.
    walk(report, |names, value| {
        let value = i64::try_from(value)
            .map_err(|_| io::Error::other("a figure passes pprof's limit of 2^63; use --format folded"))?;
        profile.sample.push(PprofSample {
            location_id: names.iter().rev().map(|name| strings.intern(&printable(name)).into()).collect(),
            value: vec![value],
        });
        Ok(())
    })?;
    let ids = 1..strings.len() as u64;
    profile.function = ids.clone().map(|id| PprofFunction { id, name: id as i64 }).collect();
    profile.location = ids.map(|id| PprofLocation { id, line: vec![PprofLine { function_id: id }] }).collect();
    profile.string_table = strings.iter().map(str::to_owned).collect();
    let mut zipped = GzEncoder::new(out, Compression::fast());
    zipped.write_all(&profile.encode_to_vec())?;
    zipped.finish().map(drop)
}
