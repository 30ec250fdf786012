//! A report as plain data. Views fill it in, and every format can render it.

mod cell;
mod column;
mod table;

pub use cell::Cell;
pub(crate) use cell::cells;
pub use column::{Column, Place, Presence, Unit};
pub use table::{Chart, Layout, Roof, Summing, Table};

use crate::profile::stored::Bounds;
use crate::profile::{About, Formulas, Profile, Sums};

/// Figures and tables, ready to be rendered in any [`crate::Format`].
#[derive(Debug, Default)]
pub struct Report {
    pub(crate) kind: &'static str,
    /// The name of the model, or of the models, that it is about.
    pub(crate) subject: String,
    /// What it all comes to, in one line.
    pub(crate) verdict: Option<String>,
    /// tfprof's options, in its spelling.
    pub(crate) options: Vec<(&'static str, String)>,
    pub(crate) facts: Vec<(Column, Cell)>,
    pub(crate) tables: Vec<Table>,
    pub(crate) model: Option<(Sums, About)>,
    pub(crate) formulas: Option<Formulas>,
    pub(crate) bounds: Vec<Bounds>,
    /// The same report within tfprof's depth limit, for a caller who chooses the format later.
    pub(crate) as_tree: Option<Box<Report>>,
    /// The same report with all that a page has room for, for such a caller too.
    pub(crate) as_page: Option<Box<Report>>,
    /// Whether the tables show the totals already.
    pub(crate) shows_totals: bool,
    /// What a reader must know to trust the figures.
    pub(crate) remarks: Vec<String>,
    /// Advice for whoever ran the command.
    pub(crate) notes: Vec<String>,
}

impl Report {
    pub(crate) fn new(kind: &'static str) -> Self {
        Self { kind, ..Self::default() }
    }

    pub(crate) fn of(kind: &'static str, profile: &Profile) -> Self {
        let subject = profile.about.name.clone();
        Self { subject, model: Some((profile.sums(), profile.about.clone())), ..Self::new(kind) }
    }

    pub(crate) fn add_fact(&mut self, column: Column, cell: impl Into<Cell>) {
        self.facts.push((column, cell.into()));
    }

    /// The facts that people see.
    pub(crate) fn shown_facts(&self) -> impl Iterator<Item = &(Column, Cell)> {
        self.facts.iter().filter(|(column, cell)| column.presence != Presence::Data && !matches!(cell, Cell::Empty))
    }

    pub(crate) fn filled_tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| table.rows().len() > 0)
    }

    /// The table for formats that hold only one.
    pub(crate) fn main_table(&self) -> Option<&Table> {
        self.tables.iter().find(|table| table.is_main).or(self.tables.first())
    }

    /// Advice on options and missing data, which the command line prints to standard error.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
