//! What the figures of several models rest on, each thing said once.

use indexmap::IndexMap;

use super::subject::Subject;
use crate::base::error::{Result, bail, quoted};
use crate::profile::Assumption;
use crate::report::Report;
use crate::view::shared::idle::idle_patterns;

/// Adds the subjects' causes, those of their assumptions that `is_news`, and the patterns that match in none.
pub fn add_remarks(report: &mut Report, subjects: &[Subject], is_news: fn(&Assumption) -> bool) -> Result<()> {
    check_rules(subjects)?;
    let mut said = IndexMap::<String, Vec<&str>>::new();
    for subject in subjects {
        for remark in subject.profile().about.remarks(is_news) {
            said.entry(remark).or_default().push(subject.label);
        }
    }
    for (remark, labels) in said {
        let is_shared = labels.len() == subjects.len();
        report.remarks.push(if is_shared { remark } else { format!("{}: {remark}", labels.join(", ")) });
    }
    let notes: Vec<Vec<String>> = subjects.iter().map(|subject| idle_patterns(&subject.filter)).collect();
    let is_shared = |note: &&String| notes.iter().all(|others| others.contains(note));
    report.notes.extend(notes.iter().take(1).flatten().filter(is_shared).cloned());
    Ok(())
}

fn check_rules(subjects: &[Subject]) -> Result<()> {
    let rules = |subject: &Subject| subject.profile().about.rules;
    if let Some(pair) = subjects.windows(2).find(|pair| rules(&pair[0]) != rules(&pair[1])) {
        bail!(
            "{} and {} count FLOPs by different rules; use the --rules that the stored one was made with",
            quoted(pair[0].label),
            quoted(pair[1].label)
        );
    }
    Ok(())
}
