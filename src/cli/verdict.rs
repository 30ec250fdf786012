//! Judges a run against its budgets and `--strict`.

use super::args::Output;
use super::output::say;
use crate::base::error::{Result, bail};
use crate::view::compare::basis::Per;
use crate::view::compare::budget::{Budget, Judged};

pub enum Verdict {
    Passed,
    Failed,
}

pub fn refuse_relative(output: &Output) -> Result<()> {
    if output.fail_over.iter().any(Budget::is_relative) {
        bail!(
            "a budget for growth needs a baseline; use `graphprof diff OLD NEW`, or give a plain limit such as float_ops=5G"
        );
    }
    Ok(())
}

/// Holds each model against the plain limits.
pub fn judge_each(output: &Output, models: &[Judged], per: Per) -> Verdict {
    let failures = |&model| output.fail_over.iter().filter_map(move |budget| budget.failure(model, per));
    judge(output, models, models.iter().flat_map(failures))
}

/// Tells of the budgets' failures, and of `--strict`'s.
pub fn judge(output: &Output, models: &[Judged], failures: impl Iterator<Item = String>) -> Verdict {
    let mut failures: Vec<String> = failures.collect();
    if output.strict && !models.iter().all(|model| model.profile.is_complete_as_asked()) {
        failures.push("the count is incomplete, and --strict is set".into());
    }
    failures.iter().for_each(|failure| say("failed", failure));
    if failures.is_empty() { Verdict::Passed } else { Verdict::Failed }
}
