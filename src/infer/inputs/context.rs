//! What holds for every inference of one profile, whatever its sizes.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::main_body::MainBody;
use super::pins::Pins;
use crate::base::edges::{NodeId, NodeSet, Port};
use crate::base::error::{Error, Result, Unmatched, listed, quoted};
use crate::infer::selection::Selection;
use crate::op::{Program, Role};
use crate::profile::settings::Settings;
use crate::tensor::{Fact, Shape};

/// Shapes seen in a real run, by node name and output.
pub type Observed<'a> = HashMap<&'a str, &'a BTreeMap<u32, Shape>>;

pub struct Context<'g> {
    pub program: Program<'g>,
    pub main: MainBody<'g>,
    pub selection: Selection<'g>,
    pub pins: Pins,
    /// Empty once the user has set a size, since the run had others.
    pub observed: Observed<'g>,
    captured: OnceCell<HashMap<NodeId, Fact>>,
}

impl<'g> Context<'g> {
    pub fn new(program: Program<'g>, settings: &Settings, mut observed: Observed<'g>) -> Result<Self> {
        let selection = Selection::new(program.graph, settings)?;
        let main = MainBody::new(program);
        let pins = Pins::new(main.body, &selection, settings)?;
        if settings.batch.is_some() || !settings.sizes.is_empty() {
            observed.clear();
        }
        Ok(Self { program, main, selection, pins, observed, captured: OnceCell::new() })
    }

    /// The main body's nodes that data is fed to.
    pub fn input_nodes(&self) -> impl Iterator<Item = NodeId> {
        let main = &self.main;
        // Keras loads weights through placeholders, which are no inputs.
        let mut is_fed = NodeSet::new(main.body.len());
        for reader in main.body.edges.nodes().filter(|&node| main.op(node).role != Role::Assign) {
            main.body.edges.inputs(reader).iter().for_each(|port| is_fed.set(port.node, true));
        }
        let is_input = move |&node: &NodeId| {
            matches!(main.op(node).role, Role::Placeholder | Role::Feed)
                && self.selection.needs(node)
                && is_fed.has(node)
        };
        main.body.edges.nodes().filter(is_input).chain(self.selection.inputs.iter().map(|input| input.1.node))
    }

    pub fn input_name(&self, port: Port) -> &'g str {
        self.selection.input_key(port).unwrap_or(self.main.body.name(port.node))
    }

    pub fn captured_variable(&self, handle: NodeId) -> Option<&Fact> {
        self.captured.get_or_init(|| self.main.dialect.captured_variables(self.program)).get(&handle)
    }

    pub fn check_pins_used(&self) -> Result<()> {
        let Some(unused) = self.pins.first_unused() else { return Ok(()) };
        let mut inputs: Vec<&str> = self.input_nodes().map(|node| self.input_name(Port::new(node, 0))).collect();
        inputs.sort_unstable();
        inputs.dedup();
        let message = format!("--input: no tensor is named {}; the inputs are {}", quoted(unused), listed(inputs));
        Err(Error::new(message).lacking(Unmatched::Tensor(unused.to_owned())))
    }
}
