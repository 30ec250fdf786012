//! Aligned columns for a terminal.

use std::io::{self, Write};

use comfy_table::{
    Attribute, CellAlignment, Color, ColumnConstraint, ContentArrangement, LineStyle, TableStyle, Width,
};

use super::footer;
use super::text::{display, display_with, indent, is_numeric, printable, share, shown_columns};
use crate::base::units;
use crate::report::{Cell, Column, Report, Table, Unit};

const BAR_WIDTH: usize = 8;
const NARROWEST_TEXT: u16 = 12;
const ROOMY_TEXT: usize = 48;
/// Marks where a name may wrap. Wrapping at the slash itself would drop it.
const BREAK: char = '\u{200b}';
/// comfy-table takes several microseconds a cell to wrap and align, so a longer table is only padded.
const LONGEST_FITTED: usize = 1_000;

pub fn write(report: &Report, is_terminal: bool, out: &mut dyn Write) -> io::Result<()> {
    if let Some(verdict) = &report.verdict {
        writeln!(out, "{}\n", printable(verdict))?;
    }
    let width = report.shown_facts().map(|(column, _)| column.heading.chars().count()).max().unwrap_or(0);
    let mut gap = "";
    for (column, cell) in report.shown_facts() {
        writeln!(out, "{:width$}  {}", column.heading, printable(&display(cell, column)))?;
        gap = "\n";
    }
    for table in report.filled_tables() {
        write!(out, "{gap}")?;
        write_table(table, is_terminal, out)?;
        gap = "\n";
    }
    for line in footer::lines(report) {
        writeln!(out, "{}{}", std::mem::take(&mut gap), printable(&line))?;
    }
    Ok(())
}

fn write_table(table: &Table, is_terminal: bool, out: &mut dyn Write) -> io::Result<()> {
    let grid = Grid::new(table);
    if table.rows().len() > LONGEST_FITTED {
        return grid.write_padded(out);
    }
    let mut fitted = grid.fitted(is_terminal);
    if is_cramped(&fitted) {
        fitted = Grid { is_brief: true, ..grid }.fitted(is_terminal);
    }
    writeln!(out, "{}", fitted.trim_fmt().replace(BREAK, ""))
}

/// Whether the figures leave the names too little of the terminal.
fn is_cramped(table: &comfy_table::Table) -> bool {
    let widths = table.column_max_content_widths().into_iter().map(usize::from);
    let needed: usize = widths.map(|width| width.min(ROOMY_TEXT) + 2).sum();
    table.width().is_some_and(|width| needed > usize::from(width) + 2)
}

/// The texts of a table, headings first, with a column for each share bar.
struct Grid<'a> {
    table: &'a Table,
    columns: Vec<GridColumn<'a>>,
    /// Whether counts are rounded, to save room.
    is_brief: bool,
}

struct GridColumn<'a> {
    /// The place of its cell in a row.
    at: usize,
    column: &'a Column,
    /// Whether it shows the cell's share in place of the cell.
    is_bar: bool,
}

impl GridColumn<'_> {
    fn heading(&self) -> String {
        if self.is_bar { "share".into() } else { printable(&self.column.heading).into_owned() }
    }

    fn is_right_aligned(&self) -> bool {
        is_numeric(self.column) && !self.is_bar
    }

    fn colour(&self, row: &[Cell]) -> Option<Color> {
        match row[self.at] {
            _ if self.is_bar => Some(Color::Cyan),
            Cell::Change(1.., true) => Some(Color::Red),
            Cell::Change(..=-1, true) => Some(Color::Green),
            _ => None,
        }
    }
}

impl<'a> Grid<'a> {
    /// Without the columns that are blank in every row.
    fn new(table: &'a Table) -> Self {
        let mut columns = Vec::new();
        for (at, column) in shown_columns(table) {
            if table.rows().any(|row| !is_blank(&row[at])) {
                columns.push(GridColumn { at, column, is_bar: false });
                columns.extend(column.whole.map(|_| GridColumn { at, column, is_bar: true }));
            }
        }
        Self { table, columns, is_brief: false }
    }

    fn headings(&self) -> impl Iterator<Item = String> {
        self.columns.iter().map(GridColumn::heading)
    }

    fn texts(&self, index: usize, row: &'a [Cell]) -> impl Iterator<Item = String> {
        self.columns.iter().map(move |&GridColumn { at, column, is_bar }| match at {
            _ if is_bar => share(&row[at], column).map(bar).unwrap_or_default(),
            0 => [indent(self.table.depth(index)), printable(&display(&row[0], column))].concat(),
            _ if self.is_brief && column.unit == Unit::Count => {
                printable(&display_with(&row[at], column, units::rounded)).into_owned()
            }
            _ => printable(&display(&row[at], column)).into_owned(),
        })
    }

    /// Wrapped to the terminal's width, and coloured.
    fn fitted(&self, is_terminal: bool) -> comfy_table::Table {
        let mut fitted = comfy_table::Table::new();
        fitted.load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')));
        fitted.set_content_arrangement(ContentArrangement::Dynamic);
        if !is_terminal {
            fitted.force_no_tty();
        }
        let is_coloured = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let heading = |text: String| {
            if is_coloured { comfy_table::Cell::new(text).add_attribute(Attribute::Bold) } else { text.into() }
        };
        fitted.set_header(self.headings().map(heading));
        for (index, row) in self.table.rows().enumerate() {
            let cell = |(text, column): (String, &GridColumn)| {
                let text = if is_terminal { text.replace('/', &format!("/{BREAK}")) } else { text };
                match column.colour(row).filter(|_| is_coloured) {
                    Some(colour) => comfy_table::Cell::new(text).fg(colour),
                    None => text.into(),
                }
            };
            fitted.add_row(self.texts(index, row).zip(&self.columns).map(cell));
        }
        self.lay_out_columns(&mut fitted);
        fitted
    }

    fn lay_out_columns(&self, fitted: &mut comfy_table::Table) {
        let widths = fitted.column_max_content_widths();
        for (at, (laid_out, own)) in fitted.column_iter_mut().zip(&self.columns).enumerate() {
            laid_out.set_padding((0, if at + 1 < self.columns.len() { 2 } else { 0 }));
            // A number must never be wrapped.
            let may_wrap = !is_numeric(own.column) && widths[at] > NARROWEST_TEXT;
            let narrowest = ColumnConstraint::LowerBoundary(Width::Fixed(NARROWEST_TEXT + 2));
            laid_out.set_constraint(if may_wrap { narrowest } else { ColumnConstraint::ContentWidth });
            let alignment = if own.is_right_aligned() { CellAlignment::Right } else { CellAlignment::Left };
            laid_out.set_cell_alignment(alignment);
            if at == 0 {
                laid_out.set_delimiter(BREAK);
            }
        }
    }

    fn write_padded(&self, out: &mut dyn Write) -> io::Result<()> {
        let widths = self.padded_widths();
        let mut line = String::new();
        let mut write = |texts: &mut dyn Iterator<Item = String>| {
            line.clear();
            for ((text, column), width) in texts.zip(&self.columns).zip(&widths) {
                let padding = " ".repeat(width.saturating_sub(text.chars().count()));
                line.extend(if column.is_right_aligned() { [&padding, &text, "  "] } else { [&text, &padding, "  "] });
            }
            writeln!(out, "{}", line.trim_end())
        };
        write(&mut self.headings())?;
        self.table.rows().enumerate().try_for_each(|(index, row)| write(&mut self.texts(index, row)))
    }

    fn padded_widths(&self) -> Vec<usize> {
        // One long name must not widen every row.
        const WIDEST: usize = 100;
        let mut widths: Vec<usize> = self.headings().map(|heading| heading.chars().count()).collect();
        for (index, row) in self.table.rows().enumerate() {
            for (width, text) in widths.iter_mut().zip(self.texts(index, row)) {
                *width = text.chars().count().min(WIDEST).max(*width);
            }
        }
        widths
    }
}

fn is_blank(cell: &Cell) -> bool {
    matches!(cell, Cell::Empty) || matches!(cell, Cell::Text(text) if text.is_empty())
}

fn bar(share: f64) -> String {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (share.clamp(0.0, 1.0) * (8 * BAR_WIDTH) as f64).round() as usize;
    format!("{:5.1}% {}{}", 100.0 * share, "█".repeat(eighths / 8), EIGHTHS[eighths % 8])
}
