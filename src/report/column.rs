//! What a column holds, and where it is shown.

use crate::profile::Amount;

#[derive(Clone, Debug, Default)]
pub struct Column {
    /// Its name in JSON and CSV, which leave out a column that has none.
    pub key: String,
    pub heading: String,
    pub unit: Unit,
    /// What share bars are measured against.
    pub whole: Option<u128>,
    pub presence: Presence,
    /// The key of a column that a page marks this one's figures against, as more or less.
    pub against: Option<String>,
    /// Whether its cells are keys, such as `float_ops`, which a page puts in words.
    pub holds_keys: bool,
    /// Whether a figure between two bounds shows both.
    pub shows_ranges: bool,
    /// No data was given for it. tfprof's layout shows zeros; every other format leaves it empty.
    pub is_unmeasured: bool,
    /// How the column looks in tfprof's layout.
    pub tfprof: Tfprof,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Presence {
    #[default]
    Everywhere,
    /// Also on a page, which has more room than a terminal.
    Pages,
    /// Only in JSON and CSV.
    Data,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tfprof {
    /// Empty for a column that the legend leaves out.
    pub heading: &'static str,
    pub suffix: &'static str,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Place {
    #[default]
    Cell,
    /// After a `|`, in the cell before.
    Joined,
    /// On lines of its own, after the row.
    Below,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    #[default]
    Text,
    /// Shown in full.
    Integer,
    /// Shortened to k, m or b in tfprof's layout.
    Count,
    Bytes,
    Micros,
    Seconds,
    Real,
    Ratio,
    /// A fraction, shown as a percentage.
    Share,
    FlopRate,
    ByteRate,
}

impl Column {
    pub fn new(key: impl Into<String>, heading: impl Into<String>, unit: Unit) -> Self {
        Self { key: key.into(), heading: heading.into(), unit, ..Self::default() }
    }

    pub fn text(key: &str) -> Self {
        Self::new(key, key.replace('_', " "), Unit::Text)
    }

    pub fn with_bar(self, whole: Amount) -> Self {
        Self { whole: Some(whole.value()), ..self }
    }

    pub fn of_keys(self) -> Self {
        Self { holds_keys: true, ..self }
    }

    pub fn for_pages(self) -> Self {
        Self { presence: Presence::Pages, ..self }
    }

    pub fn data_only(self) -> Self {
        Self { presence: Presence::Data, ..self }
    }
}
