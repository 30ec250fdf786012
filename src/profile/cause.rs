//! Why a count is not exact, and the option that settles it.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::base::error::{listed, quoted};
use crate::size::{Dim, Symbol};
use crate::tensor::Shape;

/// Open inputs up to which each is named, and `--input` is offered.
const MOST_INPUTS: usize = 4;

/// One reason why a count is not exact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cause {
    /// What is unknown.
    pub cause: String,
    /// How many nodes' costs depend on it.
    pub nodes: usize,
    /// The command-line option that settles it.
    pub remedy: String,
}

/// Something unknown, with how many nodes' figures depend on it. It is worded as a [`Cause`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Cause", into = "Cause")]
pub struct Gap {
    pub unknown: Unknown,
    pub nodes: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unknown {
    /// Each input that has an open size.
    OpenInputs(Vec<(String, Shape)>),
    VariableShapes(Vec<String>),
    OpCost(String),
    Trips {
        of_loop: String,
        at_most: Option<u64>,
    },
    Shape {
        tensor: String,
        shape: Shape,
        why: Why,
    },
    /// As a loader or a stored report words it.
    Worded {
        cause: String,
        remedy: String,
    },
}

/// Why a tensor's shape is unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Why {
    UnknownOp,
    Varies,
    Data,
}

impl Gap {
    /// As a line under a report on several profiles, whose numbers of nodes differ.
    pub fn remark(&self) -> String {
        format!("incomplete: {}; settle it with {}", self.unknown, self.unknown.remedy())
    }
}

impl Unknown {
    pub fn remedy(&self) -> String {
        match self {
            Self::OpenInputs(inputs) => match size_option(inputs) {
                Some(by_size) if inputs.len() > MOST_INPUTS => by_size,
                _ => input_options(inputs),
            },
            Self::VariableShapes(_) => {
                "--input VARIABLE=N,N,… for each, or a SavedModel, or a graph written by as_graph_def(add_shapes=True)"
                    .into()
            }
            Self::OpCost(op) => format!("--op-cost {}=FLOPS", op.escape_debug()),
            Self::Trips { of_loop, .. } => format!("--loop-trips {}=N", of_loop.escape_debug()),
            Self::Shape { tensor, shape, .. } => input_option(tensor, shape),
            Self::Worded { remedy, .. } => remedy.clone(),
        }
    }

    /// With `--size` too, where every open size has a name.
    pub fn remedies(&self) -> String {
        match self {
            Self::OpenInputs(inputs) if inputs.len() <= MOST_INPUTS => {
                size_option(inputs).map_or_else(|| self.remedy(), |by_size| format!("{by_size} or {}", self.remedy()))
            }
            _ => self.remedy(),
        }
    }
}

/// `--size past=N,tokens=N`, if that settles every input.
fn size_option(inputs: &[(String, Shape)]) -> Option<String> {
    let sizes = inputs.iter().flat_map(|input| input.1.dims().unwrap_or_default());
    let names: BTreeSet<&str> = sizes.flat_map(|size| size.symbols()).map(Symbol::name).collect();
    let named: Vec<String> = names.iter().map(|name| format!("{name}=N")).collect();
    (!named.is_empty() && inputs.iter().all(|input| input.1.is_known())).then(|| format!("--size {}", named.join(",")))
}

fn input_options(inputs: &[(String, Shape)]) -> String {
    inputs.iter().map(|(name, shape)| input_option(name, shape)).collect::<Vec<_>>().join(" ")
}

/// `--input NAME=1,N,N,3`, with the sizes that are known filled in.
fn input_option(name: &str, shape: &Shape) -> String {
    let size = |size: &Dim| size.get().map_or("N".into(), |size| size.to_string());
    let sizes = shape.dims().map_or("N,N,…".into(), |dims| dims.iter().map(size).collect::<Vec<String>>().join(","));
    format!("--input {}={sizes}", name.escape_debug())
}

impl Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OpenInputs(inputs) => {
                let shown = inputs.iter().take(MOST_INPUTS);
                let mut shapes: Vec<_> = shown.map(|(name, shape)| format!("{} {shape}", quoted(name))).collect();
                shapes.extend((inputs.len() > MOST_INPUTS).then(|| format!("and {} more", inputs.len() - MOST_INPUTS)));
                write!(f, "the cost depends on sizes that the file leaves open: {}", shapes.join(", "))
            }
            Self::VariableShapes(names) => write!(f, "the file gives no shape for the variables {}", listed(names)),
            Self::OpCost(op) => write!(f, "the cost of op {} is unknown", quoted(op)),
            Self::Trips { of_loop, at_most } => {
                let bound = at_most.map_or(", so its body counts once".into(), |most| format!(" (at most {most})"));
                write!(f, "the trip count of loop {} depends on the data{bound}", quoted(of_loop))
            }
            Self::Shape { tensor, shape, why } => {
                let sizes = shape.rank().map(|_| format!(" {shape}")).unwrap_or_default();
                write!(f, "the shape{sizes} of {} {why}", quoted(tensor))
            }
            Self::Worded { cause, .. } => f.write_str(cause),
        }
    }
}

impl Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnknownOp => "comes from an op that is unknown",
            Self::Varies => "changes between trips or branches",
            Self::Data => "depends on the data",
        })
    }
}

impl From<Gap> for Cause {
    fn from(gap: Gap) -> Self {
        Self { cause: gap.unknown.to_string(), nodes: gap.nodes, remedy: gap.unknown.remedy() }
    }
}

impl From<Cause> for Gap {
    fn from(Cause { cause, nodes, remedy }: Cause) -> Self {
        Self { unknown: Unknown::Worded { cause, remedy }, nodes }
    }
}
