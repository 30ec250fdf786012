//! Costs as formulas in the sizes that the model leaves open.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::iter::Sum;
use std::ops::Mul;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{About, Amount, Profile, Unknown};
use crate::base::edges::NodeId;
use crate::base::error::Result;
use crate::size::{Count, Guard, Sizes, Symbol};

/// A figure in terms of open sizes. It is exact, or lies between two formulas where the data has a say.
///
/// It prints for people: `batch × (18,432 length² + 84,934,656 length + 589,824)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Formula {
    least: Count,
    /// Unknown where nothing bounds the figure.
    most: Count,
}

impl Formula {
    pub(crate) const UNKNOWN: Self = Self { least: Count::ZERO, most: Count::UNKNOWN };

    /// From the least that one count can be to the most that another can.
    pub(crate) fn between(least: Count, most: Count) -> Self {
        let least = least.lower();
        Self { least: if least.is_unknown() { Count::ZERO } else { least }, most: most.upper() }
    }

    pub(crate) fn exact(self) -> Option<Count> {
        (self.least == self.most).then_some(self.least)
    }

    /// The figure, or else the bound that says most of it.
    pub(crate) fn best(self) -> Count {
        if self.most.is_unknown() { self.least } else { self.most }
    }

    pub(crate) fn is_too_large(self) -> bool {
        self.most.is_too_large()
    }

    /// The exact figure as a Python integer expression; `None` if there are only bounds.
    pub fn expression(self) -> Option<String> {
        self.exact()?.python()
    }

    /// The figure or its lower bound, likewise.
    pub fn at_least(self) -> Option<String> {
        self.least.python()
    }

    /// The figure or its upper bound, likewise; `None` if nothing bounds it.
    pub fn at_most(self) -> Option<String> {
        self.most.python()
    }
}

impl From<Count> for Formula {
    fn from(count: Count) -> Self {
        Self::between(count, count)
    }
}

impl From<Amount> for Formula {
    fn from(amount: Amount) -> Self {
        Self { least: amount.value().into(), most: amount.at_most().map_or(Count::UNKNOWN, Count::from) }
    }
}

impl Mul for Formula {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::between(self.least * other.least, self.most * other.most)
    }
}

impl Sum for Formula {
    fn sum<I: Iterator<Item = Self>>(formulas: I) -> Self {
        let (least, most): (Vec<Count>, Vec<Count>) = formulas.map(|formula| (formula.least, formula.most)).unzip();
        Self::between(least.into_iter().sum(), most.into_iter().sum())
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let least = self.least.readable().filter(|_| self.least != Count::ZERO);
        match (least, self.most.readable()) {
            (_, Some(exact)) if self.exact().is_some() => f.write_str(&exact),
            (Some(least), Some(most)) => write!(f, "{least} to {most}"),
            (None, Some(most)) => write!(f, "≤{most}"),
            (Some(least), None) => write!(f, "≥{least}"),
            (None, None) => f.write_str("?"),
        }
    }
}

/// The figures of one row, as [`super::Row`] has them in numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowFormulas {
    pub macs: Formula,
    pub float_ops: Formula,
    pub activation_bytes: Formula,
}

/// What one step costs, in terms of the open sizes.
#[derive(Clone, Debug)]
pub struct Formulas {
    /// Multiply-accumulates.
    pub macs: Formula,
    /// FLOPs.
    pub float_ops: Formula,
    /// The bytes of the tensors that the nodes make, each node counted once.
    pub activation_bytes: Formula,
    pub(crate) guards: Vec<Guard>,
    sizes: Vec<&'static str>,
}

impl Formulas {
    /// The names of the open sizes, which [`crate::Settings::size`] takes.
    pub fn sizes(&self) -> &[&str] {
        &self.sizes
    }

    /// Comparisons in Python, such as `length <= 512`. The formulas are exact wherever all of them hold.
    pub fn guards(&self) -> Vec<String> {
        self.guards.iter().map(Guard::to_string).collect()
    }

    /// One of these formulas at some sizes. `None` if it is not exact, a size is missing, or a guard fails.
    pub fn evaluate(&self, formula: Formula, sizes: &[(&str, u32)]) -> Option<u128> {
        let sizes: Sizes = sizes.iter().map(|&(name, size)| (name.to_owned(), size.into())).collect();
        let holds = self.guards.iter().all(|guard| guard.holds(&sizes) == Some(true));
        formula.exact().filter(|_| holds)?.evaluate(&sizes)?.try_into().ok()
    }
}

impl Serialize for Formulas {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        let named = [("macs", self.macs), ("float_ops", self.float_ops), ("activation_bytes", self.activation_bytes)];
        for (key, formula) in named {
            map.serialize_entry(key, &formula.expression())?;
            map.serialize_entry(&format!("{key}_at_least"), &formula.at_least())?;
            map.serialize_entry(&format!("{key}_at_most"), &formula.at_most())?;
        }
        map.end()
    }
}

impl About {
    /// Open inputs leave no gap in formulas, unless a rule could not follow their symbols.
    pub fn allow_open_inputs(&mut self) {
        if !self.loses_symbols {
            self.causes.retain(|gap| !matches!(gap.unknown, Unknown::OpenInputs(_)));
        }
    }
}

impl Profile {
    /// Whether some size is open, so that the costs are formulas.
    pub(crate) fn has_formulas(&self) -> bool {
        !self.formulas.is_empty()
    }

    /// An error if the costs can be given neither as numbers nor as formulas.
    pub(crate) fn require_costs_or_formulas(&self) -> Result<()> {
        if self.has_formulas() { Ok(()) } else { self.require_costs() }
    }

    /// Whether all is exact: in numbers, or in formulas if those were asked for.
    pub(crate) fn is_complete_as_asked(&self) -> bool {
        if !self.has_formulas() || !self.about.settings.method.keeps_batch_open {
            return self.sums().is_complete;
        }
        let mut about = self.about.clone();
        about.allow_open_inputs();
        about.causes.is_empty()
    }

    pub(crate) fn formulas_of(&self, rows: &[NodeId]) -> Formulas {
        let rows: Vec<RowFormulas> = rows.iter().map(|&id| self.row_formulas(id)).collect();
        Formulas {
            macs: rows.iter().map(|row| row.macs).sum(),
            float_ops: rows.iter().map(|row| row.float_ops).sum(),
            activation_bytes: rows.iter().map(|row| row.activation_bytes).sum(),
            guards: Vec::new(),
            sizes: Vec::new(),
        }
    }

    pub(crate) fn total_formulas(&self) -> Formulas {
        let totals = self.formulas_of(&self.ids().collect::<Vec<_>>());
        Formulas { guards: self.about.guards.clone(), sizes: self.open_sizes(), ..totals }
    }

    /// The names of the symbols in the inputs' shapes.
    pub(crate) fn open_sizes(&self) -> Vec<&'static str> {
        let sizes = self.about.inputs.values().flat_map(|input| input.shape.dims().unwrap_or_default());
        let names: BTreeSet<&str> = sizes.flat_map(|size| size.symbols()).map(Symbol::name).collect();
        names.into_iter().collect()
    }

    fn row_formulas(&self, id: NodeId) -> RowFormulas {
        let row = self.row(id);
        self.formulas.get(id as usize).copied().unwrap_or_else(|| RowFormulas {
            macs: if self.about.lacks_macs { Formula::UNKNOWN } else { row.macs.into() },
            float_ops: row.float_ops.into(),
            activation_bytes: row.activation_bytes.into(),
        })
    }
}
