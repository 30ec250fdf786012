//! The main table as CSV, with exact integers.

use std::borrow::Cow;
use std::io::{self, Write};

use super::json::{Datum, Records};
use super::text::{display, printable};
use crate::report::{Cell, Column, Report};

/// A spreadsheet would run text that starts like a formula.
fn inert(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}").into() } else { text }
}

fn field(datum: Datum) -> String {
    match datum {
        Datum::Figure(figure) => figure.map(|figure| figure.to_string()).unwrap_or_default(),
        Datum::Flag(flag) => flag.to_string(),
        Datum::Cell(Cell::Change(change, true)) => change.to_string(),
        Datum::Cell(Cell::Change(..)) => String::new(),
        Datum::Cell(Cell::Formula(formula)) => inert(&formula.expression().unwrap_or_default()).into_owned(),
        Datum::Cell(Cell::Real(value)) => value.to_string(),
        Datum::Cell(cell) => cell.amount().map_or_else(
            || inert(&display(cell, &Column::default())).into_owned(),
            |amount| field(Datum::Figure(amount.known())),
        ),
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let Some(table) = report.main_table() else { return Ok(()) };
    let (records, mut writer) = (Records::new(table), csv::Writer::from_writer(out));
    // The library's own conversion would hide a closed pipe.
    let unwrapped = |error: csv::Error| {
        if let csv::ErrorKind::Io(error) = error.kind() { error.kind().into() } else { io::Error::from(error) }
    };
    writer.write_record(records.keys.iter().map(|key| inert(key).into_owned())).map_err(unwrapped)?;
    for (index, row) in table.rows().enumerate() {
        writer.write_record(records.values(index, row).map(field)).map_err(unwrapped)?;
    }
    writer.flush()
}
