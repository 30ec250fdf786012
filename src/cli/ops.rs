//! The op tables as a report.

use clap::Args;

use super::args::Target;
use super::deliver::deliver;
use super::verdict::Verdict;
use crate::base::error::{Result, bail, quoted};
use crate::dialect;
use crate::op::{Dialect, Op};
use crate::report::{Column, Report, Table, cells};

const REMARKS: [&str; 2] = [
    "Formulas give the FLOPs of one run on float tensors. A MAC is 2 FLOPs, whatever the type.",
    "An op that is not listed is unknown.",
];

#[derive(Args)]
pub struct OpsArgs {
    /// List only the ops whose names hold this text
    pub name: Option<String>,
    /// List only the ops of one model format, as the last column names it
    #[arg(long, value_name = "NAME")]
    pub dialect: Option<String>,
    #[command(flatten)]
    pub target: Target,
}

pub fn run(args: &OpsArgs) -> Result<Verdict> {
    let needle = args.name.as_deref().unwrap_or_default();
    let mut table = Table::new("ops", ["op", "family", "status", "formula", "dialect"].map(Column::text).to_vec());
    for dialect in chosen(args.dialect.as_deref())? {
        let mut listed: Vec<_> = dialect.catalog().all().collect();
        listed.retain(|(name, ..)| name.to_lowercase().contains(&needle.to_lowercase()));
        listed.sort_by_key(|(name, ..)| *name);
        for (name, family, op) in listed {
            let (status, formula) = described(op);
            table.push(cells![name, family, status, formula, dialect.name()]);
        }
    }
    if table.rows().next().is_none() {
        bail!(
            "no op's name holds {}; an op that is not listed is unknown, and --op-cost OP=FLOPS gives its cost",
            quoted(needle)
        );
    }
    let mut report = Report::new("ops");
    report.tables.push(table);
    report.remarks.extend(REMARKS.map(String::from));
    deliver(&report, &args.target, &[])?;
    Ok(Verdict::Passed)
}

fn chosen(name: Option<&str>) -> Result<Vec<&'static dyn Dialect>> {
    let mut dialects = dialect::ALL.to_vec();
    let Some(name) = name else { return Ok(dialects) };
    dialects.retain(|dialect| dialect.name().eq_ignore_ascii_case(name));
    if dialects.is_empty() {
        let names: Vec<&str> = dialect::ALL.iter().map(|dialect| dialect.name()).collect();
        bail!("--dialect: there is none named {}; give one of {}", quoted(name), names.join(", "));
    }
    Ok(dialects)
}

fn described(op: &Op) -> (&'static str, &'static str) {
    if op.role.enters_functions() {
        ("costed", "the nodes of its functions")
    } else if op.cost.is_hidden {
        ("unknown", "its work is hidden from the graph")
    } else {
        (if op.cost.is_free() { "free" } else { "costed" }, op.cost.text)
    }
}
