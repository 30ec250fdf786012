//! tfprof's text, to the character.

use std::io::{self, Write};

use super::footer;
use super::text::{display, indent, marked, printable};
use crate::base::units::{micros, scaled};
use crate::profile::Amount;
use crate::report::{Cell, Column, Layout, Place, Report, Table, Unit};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "=========================Options=============================")?;
    report.options.iter().try_for_each(|(name, value)| writeln!(out, "-{name:<27}{}", printable(value)))?;
    writeln!(out, "\n==================Model Analysis Report======================")?;
    for table in &report.tables {
        let headings: Vec<&str> =
            table.columns.iter().map(|column| column.tfprof.heading).filter(|heading| !heading.is_empty()).collect();
        writeln!(out, "node name | {}", headings.join(" | "))?;
        let mut line = String::new();
        for (index, row) in table.rows().enumerate() {
            line.clear();
            push_row(&mut line, table, index, row);
            out.write_all(line.as_bytes())?;
        }
    }
    writeln!(out, "\n======================End of Report==========================")?;
    footer::lines(report).iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

fn push_row(line: &mut String, table: &Table, index: usize, row: &[Cell]) {
    let name = if let Cell::Text(name) = &row[0] { printable(name) } else { "".into() };
    let is_ranking = matches!(table.layout, Layout::Ranking);
    match is_ranking {
        true => line.push_str(&format!("{name:<25}")),
        false => line.extend([&*indent(table.depth(index)), &*name, " ("]),
    }
    let mut below = String::new();
    // Where in the line the last cell starts.
    let mut last_start = None;
    for (column, cell) in table.columns.iter().zip(row).skip(1) {
        match (column.tfprof.place, cell, last_start) {
            (_, Cell::Empty, _) => {}
            (Place::Below, Cell::Text(text), _) => below.push_str(text),
            (Place::Below, Cell::Texts(lines), _) => below = format!("\n{}\n\n", lines.join("\n")),
            (Place::Joined, _, Some(start)) => {
                line.push('|');
                push_cell(line, cell, column);
                if is_ranking {
                    let joined = line.split_off(start);
                    line.push_str(&format!("{joined:>10}"));
                }
            }
            _ => {
                line.push_str(if last_start.is_some() { ", " } else { "" });
                last_start = Some(line.len());
                push_cell(line, cell, column);
            }
        }
    }
    line.extend([if is_ranking { "\n" } else { ")\n" }, &below]);
}

fn push_cell(line: &mut String, cell: &Cell, column: &Column) {
    let short = |amount: Amount| {
        marked(amount, |value| match column.unit {
            Unit::Count => scaled(value, &["", "k", "m", "b"]),
            Unit::Bytes => scaled(value, &["B", "KB", "MB"]),
            Unit::Micros => micros(value),
            _ => value.to_string(),
        })
    };
    let suffix = column.tfprof.suffix;
    match cell {
        // Most cells of a full tree, and formatting them would be a fifth of its time.
        Cell::Rolled(Some(Amount::ZERO), Amount::ZERO) if column.unit == Unit::Count => line.extend(["0/0", suffix]),
        Cell::Rolled(own, total) => {
            line.extend([own.map(short).as_deref().unwrap_or("--"), "/", &short(*total), suffix]);
        }
        Cell::Ranked(amount, running, own) => {
            let ranked = format!("{}{suffix} ({running:.2}%, {own:.2}%)", short(*amount));
            line.push_str(&format!("{ranked:>30}"));
        }
        Cell::Amount(amount) => line.push_str(&short(*amount)),
        Cell::Texts(texts) => line.push_str(&printable(&texts.join("|"))),
        other => line.push_str(&printable(&display(other, column))),
    }
}
