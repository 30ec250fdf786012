//! JSON with exact integers. `docs/json.md` describes it.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::profile::Amount;
use crate::profile::stored::{Header, SCHEMA};
use crate::report::{Cell, Column, Layout, Report, Table};

/// One value of a row, as JSON and CSV hold it.
#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Datum<'a> {
    Cell(&'a Cell),
    Figure(Option<u128>),
    Flag(bool),
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty | Self::Change(_, false) => serializer.serialize_none(),
            Self::Text(text) => text.serialize(serializer),
            Self::Texts(texts) => texts.serialize(serializer),
            Self::Shape(shape) => shape.serialize(serializer),
            Self::Shapes(shapes) => shapes.serialize(serializer),
            Self::Amount(amount) | Self::Rolled(_, amount) | Self::Ranked(amount, ..) => {
                amount.known().serialize(serializer)
            }
            Self::Formula(formula) => formula.expression().serialize(serializer),
            Self::Change(change, _) => change.serialize(serializer),
            Self::Real(value) => value.serialize(serializer),
        }
    }
}

/// A table as keys and values. A tree's rows get a depth and both figures of each column.
/// Every row says if it is exact.
pub struct Records<'a> {
    table: &'a Table,
    pub keys: Vec<String>,
}

impl<'a> Records<'a> {
    pub fn new(table: &'a Table) -> Self {
        let is_rolled = |at: usize| table.rows().next().is_some_and(|row| matches!(row[at], Cell::Rolled(..)));
        let mut keys = Vec::new();
        for (at, column) in table.columns.iter().enumerate().filter(|(_, column)| !column.key.is_empty()) {
            keys.push(column.key.clone());
            keys.extend(is_rolled(at).then(|| format!("total_{}", column.key)));
        }
        keys.extend(matches!(table.layout, Layout::Tree(_)).then(|| "depth".to_owned()));
        keys.push("exact".to_owned());
        Self { table, keys }
    }

    pub fn values(&self, index: usize, row: &'a [Cell]) -> impl Iterator<Item = Datum<'a>> {
        let data = |(column, cell): (&Column, &'a Cell)| {
            let figure = |amount: Option<Amount>| {
                Some(Datum::Figure(amount.and_then(Amount::known).filter(|_| !column.is_unmeasured)))
            };
            match cell {
                _ if column.key.is_empty() => [None, None],
                Cell::Rolled(own, total) => [figure(*own), figure(Some(*total))],
                _ if column.is_unmeasured => [figure(None), None],
                _ => [Some(Datum::Cell(cell)), None],
            }
        };
        let depth =
            matches!(self.table.layout, Layout::Tree(_)).then(|| Datum::Figure(Some(self.table.depth(index) as u128)));
        self.table
            .columns
            .iter()
            .zip(row)
            .flat_map(data)
            .flatten()
            .chain(depth)
            .chain([Datum::Flag(row.iter().all(Cell::is_exact))])
    }
}

struct Record<'a>(&'a Records<'a>, usize, &'a [Cell]);

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.keys.iter().zip(self.0.values(self.1, self.2)))
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let records = Records::new(self);
        serializer.collect_seq(self.rows().enumerate().map(|(index, row)| Record(&records, index, row)))
    }
}

#[derive(serde::Serialize)]
struct Document<'a> {
    schema: u32,
    report: &'a str,
    #[serde(flatten)]
    header: Option<Header>,
    #[serde(flatten)]
    contents: Contents<'a>,
}

impl<'a> Document<'a> {
    fn of(report: &'a Report) -> Self {
        let header = report.model.clone().map(|(sums, about)| Header::new(sums, about, report.bounds.clone()));
        Self { schema: SCHEMA, report: report.kind, header, contents: Contents(report) }
    }
}

struct Contents<'a>(&'a Report);

impl Serialize for Contents<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (report, mut map) = (self.0, serializer.serialize_map(None)?);
        if let Some(formulas) = &report.formulas {
            map.serialize_entry("formulas", formulas)?;
            map.serialize_entry("guards", &formulas.guards())?;
        }
        for (column, cell) in report.facts.iter().filter(|(column, _)| !column.key.is_empty()) {
            map.serialize_entry(&column.key, cell)?;
        }
        if !report.facts.is_empty() {
            map.serialize_entry("exact", &report.facts.iter().all(|fact| fact.1.is_exact()))?;
        }
        report.verdict.iter().try_for_each(|verdict| map.serialize_entry("verdict", verdict))?;
        map.serialize_entry("remarks", &report.remarks)?;
        report.tables.iter().try_for_each(|table| map.serialize_entry(table.key, table))?;
        map.end()
    }
}

/// Compact, with a line for each top-level key and each row, so that a stored report diffs well.
#[derive(Default)]
struct RowPerLine {
    depth: usize,
}

impl serde_json::ser::Formatter for RowPerLine {
    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(b"}")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(match (first, self.depth) {
            (true, _) => b"",
            (false, 1) => b",\n ",
            (false, _) => b",",
        })
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(match (first, self.depth) {
            (true, 1) => b"\n  ",
            (false, 1) => b",\n  ",
            (true, _) => b"",
            (false, _) => b",",
        })
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // serde writes in small pieces, which a concrete buffer takes much faster than a trait object.
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    Document::of(report).serialize(&mut serde_json::Serializer::with_formatter(&mut out, RowPerLine::default()))?;
    writeln!(out)?;
    out.flush()
}
