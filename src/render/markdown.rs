//! GitHub-flavoured Markdown.

use std::io::{self, Write};

use super::footer;
use super::text::{display, indent, is_numeric, printable, shown_columns};
use crate::report::{Report, Table};

/// Text that Markdown shows as it is, with no emphasis, link, tag or cell break.
fn escaped(text: &str) -> String {
    let (text, mut plain) = (printable(text), String::with_capacity(text.len()));
    for (at, letter) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + letter.len_utf8()..]);
        let is_markup = match letter {
            // Within a word an underscore is no emphasis.
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => "\\`*[]|~#!$@".contains(letter),
        };
        match letter {
            '<' => plain.push_str("&lt;"),
            '>' => plain.push_str("&gt;"),
            '&' => plain.push_str("&amp;"),
            _ if is_markup => plain.extend(['\\', letter]),
            _ => plain.push(letter),
        }
    }
    plain
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if let Some(verdict) = &report.verdict {
        writeln!(out, "**{}**\n", escaped(verdict))?;
    }
    let mut gap = "";
    for (column, cell) in report.shown_facts() {
        writeln!(out, "- **{}**: {}", escaped(&column.heading), escaped(&display(cell, column)))?;
        gap = "\n";
    }
    for table in report.filled_tables() {
        write!(out, "{gap}")?;
        write_table(table, out)?;
        gap = "\n";
    }
    for line in footer::lines(report) {
        writeln!(out, "{}- {}", std::mem::take(&mut gap), escaped(&line))?;
    }
    Ok(())
}

fn write_table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let columns = shown_columns(table);
    let mut write_row = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
    write_row(columns.iter().map(|(_, column)| escaped(&column.heading)).collect())?;
    write_row(columns.iter().map(|(_, column)| if is_numeric(column) { "---:" } else { "---" }.into()).collect())?;
    for (index, row) in table.rows().enumerate() {
        let mut cells: Vec<String> = columns.iter().map(|&(at, column)| escaped(&display(&row[at], column))).collect();
        cells[0].insert_str(0, &indent(table.depth(index)).replace("  ", "&emsp;"));
        write_row(cells)?;
    }
    Ok(())
}
