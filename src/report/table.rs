//! Rows of cells, with how they are laid out and charted.

use super::{Cell, Column};

#[derive(Debug, Default)]
pub struct Table {
    /// Its key in JSON.
    pub key: &'static str,
    pub columns: Vec<Column>,
    /// Row after row.
    pub cells: Vec<Cell>,
    pub layout: Layout,
    pub chart: Option<Chart>,
    pub summing: Summing,
    pub is_main: bool,
}

/// How a page adds up the rows that a search finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Summing {
    /// The rows are not the parts of one whole.
    #[default]
    Never,
    /// Each row with all beneath it.
    Rows,
    /// Each row's own figure, since what lies beneath it is no part of it.
    Own,
}

#[derive(Debug, Default)]
pub enum Layout {
    #[default]
    Plain,
    /// Rows in preorder, with the depth of each.
    Tree(Vec<u32>),
    /// tfprof's op view.
    Ranking,
}

/// The first column labels the marks; the others are named by key.
#[derive(Debug, serde::Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Chart {
    /// A chart for each column.
    Bars {
        values: Vec<String>,
    },
    /// One chart with a bar for each column in each row.
    Groups {
        values: Vec<String>,
    },
    Lines {
        x: String,
        values: Vec<String>,
    },
    Roofline {
        roofs: Vec<Roof>,
        bandwidth: f64,
    },
}

/// A device's peak rate in a type that the model computes in.
#[derive(Debug, serde::Serialize)]
pub struct Roof {
    pub dtype: &'static str,
    pub peak: f64,
}

impl Table {
    /// A table whose rows are the parts of one whole.
    pub fn of_parts(key: &'static str, columns: Vec<Column>) -> Self {
        Self { summing: Summing::Rows, ..Self::new(key, columns) }
    }

    pub fn new(key: &'static str, columns: Vec<Column>) -> Self {
        Self { key, columns, ..Self::default() }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        self.cells.extend(row);
        debug_assert!(self.cells.len().is_multiple_of(self.columns.len()));
    }

    pub fn rows(&self) -> std::slice::Chunks<'_, Cell> {
        self.cells.chunks(self.columns.len())
    }

    pub fn depth(&self, row: usize) -> usize {
        if let Layout::Tree(depths) = &self.layout { depths[row] as usize } else { 0 }
    }
}
