//! What a page's script is given: every cell as text, and its figure for sums, order and charts.

use serde::Serialize;

use super::words;
use crate::profile::Amount;
use crate::render::footer;
use crate::render::text::{display, is_numeric, printable, share};
use crate::report::{Cell, Chart, Column, Layout, Presence, Report, Summing, Table, Unit};

/// JavaScript's numbers are exact up to here.
const LARGEST_NUMBER: u128 = 1 << 53;

#[derive(Serialize)]
pub struct Page<'a> {
    subject: String,
    title: String,
    verdict: Option<String>,
    facts: Vec<(String, String)>,
    tables: Vec<PageTable<'a>>,
    notes: Vec<String>,
    maker: &'static str,
}

#[derive(Serialize)]
struct PageTable<'a> {
    key: &'a str,
    title: String,
    columns: Vec<PageColumn<'a>>,
    depths: Option<&'a [u32]>,
    summing: Summing,
    chart: Option<&'a Chart>,
}

#[derive(Default, Serialize)]
struct PageColumn<'a> {
    key: &'a str,
    heading: String,
    unit: Unit,
    shown: bool,
    adds_up: bool,
    is_change: bool,
    /// What its bars are measured against.
    whole: Option<f64>,
    /// The place of the column that it is set against.
    against: Option<usize>,
    texts: Vec<String>,
    figures: Option<Vec<Option<Figure>>>,
    /// Without the rows beneath, where a sum takes none of those.
    own: Option<Vec<Option<Figure>>>,
    /// The rows whose figure is a bound, or unknown.
    inexact: Vec<usize>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Figure {
    Integer(i64),
    Digits(String),
    Real(f64),
}

impl Figure {
    fn of(cell: &Cell) -> Option<Self> {
        match *cell {
            Cell::Real(value) => Some(Self::Real(value)),
            Cell::Change(change, is_exact) if change.unsigned_abs() <= LARGEST_NUMBER => {
                is_exact.then_some(Self::Integer(change as i64))
            }
            Cell::Change(change, is_exact) => is_exact.then(|| Self::Digits(change.to_string())),
            _ => Self::of_amount(cell.amount()?),
        }
    }

    fn of_amount(amount: Amount) -> Option<Self> {
        let value = amount.known()?;
        Some(if value <= LARGEST_NUMBER { Self::Integer(value as i64) } else { Self::Digits(value.to_string()) })
    }

    fn own(cell: &Cell) -> Option<Self> {
        if let Cell::Rolled(own, _) = cell { Self::of_amount((*own)?) } else { Self::of(cell) }
    }
}

impl<'a> Page<'a> {
    pub fn of(report: &'a Report) -> Self {
        let fact = |(column, cell): &(Column, Cell)| (plain(&column.heading), plain(&display(cell, column)));
        let totals = footer::totals(report);
        let totals = totals.iter().filter_map(|line| line.split_once(':'));
        let totals = totals.map(|(name, figure)| (name.to_owned(), figure.trim_start().to_owned()));
        Self {
            subject: plain(&report.subject),
            title: words::report_title(report),
            verdict: report.verdict.as_deref().map(plain),
            facts: report.shown_facts().map(fact).chain(totals).collect(),
            tables: report.filled_tables().map(|table| PageTable::of(report, table)).collect(),
            notes: footer::caveats(report).iter().chain(&report.notes).map(|line| plain(line)).collect(),
            maker: concat!("Made by graphprof ", env!("CARGO_PKG_VERSION"), "."),
        }
    }
}

impl<'a> PageTable<'a> {
    fn of(report: &Report, table: &'a Table) -> Self {
        let mut columns = Vec::new();
        for (at, column) in table.columns.iter().enumerate() {
            // A chart may draw a column that the table leaves out.
            if column.presence != Presence::Data || table.chart.is_some() {
                columns.push(PageColumn::of(table, at));
            }
            if column.presence != Presence::Data && column.whole.is_some() {
                columns.push(PageColumn::of_shares(table, at));
            }
        }
        let keys: Vec<&str> = columns.iter().map(|column| column.key).collect();
        for column in &table.columns {
            let place = |key: &str| keys.iter().position(|known| *known == key);
            if let (Some(at), Some(other)) = (place(&column.key), &column.against) {
                columns[at].against = place(other);
            }
        }
        let depths = if let Layout::Tree(depths) = &table.layout { Some(&depths[..]) } else { None };
        // tfprof has a name of its own for the root.
        if depths.is_some() && !report.options.is_empty() {
            columns[0].texts[0] = "whole model".into();
        }
        let title = words::table_title(report, table);
        Self { key: table.key, title, columns, depths, summing: table.summing, chart: table.chart.as_ref() }
    }
}

impl<'a> PageColumn<'a> {
    fn of(table: &'a Table, at: usize) -> Self {
        let column = &table.columns[at];
        let cells = || table.rows().map(|row| &row[at]);
        let text = |cell| match display(cell, column) {
            key if column.holds_keys => words::of_key(&key),
            text => plain(&text),
        };
        let has_figures = is_numeric(column) && !column.is_unmeasured;
        let is_additive = matches!(column.unit, Unit::Count | Unit::Bytes | Unit::Micros | Unit::Seconds);
        let is_inexact = |(row, cell): (usize, &Cell)| (has_figures && !cell.is_exact()).then_some(row);
        Self {
            key: &column.key,
            heading: plain(&column.heading),
            unit: column.unit,
            shown: column.presence != Presence::Data,
            adds_up: has_figures && is_additive && table.summing != Summing::Never,
            is_change: cells().any(|cell| matches!(cell, Cell::Change(..))),
            whole: column.whole.filter(|&whole| whole > 0).map(|whole| whole as f64),
            against: None,
            texts: cells().map(text).collect(),
            figures: has_figures.then(|| cells().map(Figure::of).collect()),
            own: (has_figures && table.summing == Summing::Own).then(|| cells().map(Figure::own).collect()),
            inexact: cells().enumerate().filter_map(is_inexact).collect(),
        }
    }

    /// The percentages beside a column's bars.
    fn of_shares(table: &Table, at: usize) -> Self {
        let heading = Column::new("", "share", Unit::Share);
        let shares: Vec<Cell> = table.rows().map(|row| share(&row[at], &table.columns[at]).into()).collect();
        Self {
            unit: heading.unit,
            shown: true,
            texts: shares.iter().map(|share| display(share, &heading).into_owned()).collect(),
            figures: Some(shares.iter().map(Figure::of).collect()),
            heading: heading.heading,
            ..Self::default()
        }
    }
}

fn plain(text: &str) -> String {
    printable(text).into_owned()
}
