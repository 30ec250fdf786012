//! A report to bytes. Nothing here computes a figure.

mod csv;
mod footer;
mod html;
mod json;
mod markdown;
mod stacks;
mod table;
mod text;
mod tree;

use std::io::{self, Write};

use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

pub use stacks::pprof;
pub use text::printable;

use crate::base::error::{Error, Result, bail};
use crate::base::limits;
use crate::report::{Layout, Report};

/// A way to write a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Format {
    /// tfprof's text
    Tree,
    /// Aligned columns with share bars
    Table,
    /// Exact integers, with the assumptions
    Json,
    /// Exact integers; the main table only
    Csv,
    /// GitHub-flavoured tables
    #[strum(to_string = "markdown", serialize = "md")]
    Markdown,
    /// One offline page with charts
    Html,
    /// A tree as stacks, for flame graphs
    Folded,
}

impl Report {
    /// The report as text.
    ///
    /// # Errors
    /// If the format is [`Format::Folded`] and the report is no tree.
    pub fn render(&self, format: Format) -> Result<String> {
        self.check(format)?;
        let mut bytes = Vec::new();
        self.write(format, false, &mut bytes).map_err(Error::new)?;
        String::from_utf8(bytes).map_err(Error::new)
    }

    pub(crate) fn default_format(&self) -> Format {
        if self.options.is_empty() { Format::Table } else { Format::Tree }
    }

    /// Whether the report can be written in this format.
    pub(crate) fn check(&self, format: Format) -> Result<()> {
        if format == Format::Folded { self.check_stacks() } else { Ok(()) }
    }

    pub(crate) fn check_stacks(&self) -> Result<()> {
        const NO_FIGURES: &str = "stacks need a numeric column that has data; choose one with --select";
        let Some(table) = self.main_table() else { bail!("{NO_FIGURES}") };
        let Layout::Tree(depths) = &table.layout else {
            bail!("stacks need a tree; use the params, flops, scope, graph or code view")
        };
        if depths.iter().map(|&depth| depth as usize).sum::<usize>() > limits::STACK_FRAMES {
            let limit = limits::STACK_FRAMES;
            bail!("the stacks would hold more than {limit} frames, which is the limit; lower --max-depth");
        }
        if stacks::value_column(table).is_none() {
            bail!("{NO_FIGURES}");
        }
        Ok(())
    }

    /// What a format has no place for, and so goes to standard error.
    pub(crate) fn asides(&self, format: Format) -> Vec<String> {
        if matches!(format, Format::Csv | Format::Folded) { footer::caveats(self) } else { Vec::new() }
    }

    pub(crate) fn write(&self, format: Format, is_terminal: bool, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Tree if !self.options.is_empty() => tree::write(self.as_tree.as_deref().unwrap_or(self), out),
            Format::Tree | Format::Table => table::write(self, is_terminal, out),
            Format::Json => json::write(self, out),
            Format::Csv => csv::write(self, out),
            Format::Markdown => markdown::write(self, out),
            Format::Html => html::write(self.as_page.as_deref().unwrap_or(self), out),
            Format::Folded => stacks::folded(self, out),
        }
    }
}
