//! Applies a line of an op table to a node: its outputs, their types, and its cost.

use smallvec::smallvec;

use super::args::Args;
use super::product::{Operands, Products};
use super::slot::Slot;
use super::table::{Facts, Inference, Op};
use super::typing::Typing;
use crate::base::limits;
use crate::graph::Attrs;
use crate::rules::small::{Values, filled};
use crate::rules::{Stop, broadcast};
use crate::size::Count;
use crate::tensor::{DType, Fact, Shape};

impl Op {
    /// The index of the first tensor of the named output.
    pub fn output_offset(&self, name: &str, attrs: Attrs) -> Option<u32> {
        if self.outputs.is_empty() {
            return Some(0);
        }
        let before = &self.outputs[..self.outputs.iter().position(|output| output.name == name)?];
        Some(before.iter().fold(0, |offset, output| offset.saturating_add(output.len(attrs))))
    }

    /// The MACs and all the FLOPs of one run.
    pub fn count(&self, args: &Args) -> Result<(Count, Count), String> {
        self.cost.count(args, || {
            let has_float_output = args.outputs.iter().any(|output| output.dtype.is_float());
            has_float_output || matches!(self.working_dtype(args), dtype if dtype.is_float() || dtype == DType::UNKNOWN)
        })
    }

    /// The products of one run.
    pub fn products(&self, args: &Args) -> Result<Products, String> {
        self.cost.products(args, || {
            let in_slot = |wanted: fn(Slot) -> bool| (0..args.inputs.len()).filter(move |&at| wanted(self.slot(at)));
            let kernels: Operands = in_slot(|slot| slot == Slot::Kernel).collect();
            match kernels == Operands::default() {
                true => [Operands::one(0), (1..args.inputs.len()).collect()],
                false => [in_slot(|slot| matches!(slot, Slot::Data | Slot::Factor)).collect(), kernels],
            }
        })
    }

    /// The facts of a node's outputs, or why it could never run.
    pub fn infer(&self, args: &Args) -> Result<Facts, String> {
        let shaped = |(index, shape)| Fact::new(self.output_dtype(args, index), shape);
        let retyped = |(index, fact)| self.retyped(args, index, fact);
        let outcome = match self.inference {
            Inference::Shape(rule) => rule(args).map(|shape| smallvec![self.folded(args, shaped((0, shape)))]),
            Inference::Shapes(rule) => rule(args).map(|shapes| shapes.into_iter().enumerate().map(shaped).collect()),
            Inference::Tensor(rule) => rule(args).map(|fact| smallvec![retyped((0, fact))]),
            Inference::Tensors(rule) => rule(args).map(|facts| facts.into_iter().enumerate().map(retyped).collect()),
            Inference::Facts(rule) => rule(args),
        };
        let outcome = match (self.completion, outcome) {
            (Some(complete), Ok(facts)) => complete(args, facts),
            (Some(complete), Err(Stop::Unknown)) => complete(args, Facts::new()),
            (_, outcome) => outcome,
        };
        match args.checked(outcome) {
            Ok(facts) => Ok(facts),
            Err(Stop::Contradiction(message)) => Err(message),
            Err(Stop::Unknown) => {
                let listed: usize = self.outputs.iter().map(|output| output.len(args.attrs) as usize).sum();
                let count = listed.min(limits::OUTPUTS_PER_NODE).max(args.wanted).max(1);
                Ok((0..count).map(|index| shaped((index, Shape::UNKNOWN))).collect())
            }
        }
    }

    fn folded(&self, args: &Args, fact: Fact) -> Fact {
        match (self.fold, self.scalar) {
            (Some(fold), _) => filled(fact, |sizes| fold(args, sizes)),
            (None, Some(op)) => filled(fact, |sizes| broadcast::values(op, args.inputs, sizes)),
            (None, None) => fact,
        }
    }

    fn retyped(&self, args: &Args, index: usize, fact: Fact) -> Fact {
        match self.stated_dtype(args, index) {
            Some(dtype) if dtype != fact.dtype => {
                filled(Fact::new(dtype, fact.shape.clone()), |_| fact.values().map(Values::from_slice))
            }
            _ => fact,
        }
    }

    fn working_dtype(&self, args: &Args) -> DType {
        self.computes_in.and_then(|typing| typing.resolve(args)).unwrap_or_else(|| args.operand_dtype())
    }

    fn output_dtype(&self, args: &Args, index: usize) -> DType {
        self.stated_dtype(args, index).unwrap_or_else(|| args.operand_dtype())
    }

    fn stated_dtype(&self, args: &Args, index: usize) -> Option<DType> {
        let own = self.output_typing(args.attrs, index).or(self.dtype);
        own.and_then(|typing| typing.resolve(args)).or_else(|| self.computes_in?.resolve(args))
    }

    fn output_typing(&self, attrs: Attrs, mut index: usize) -> Option<Typing> {
        for output in self.outputs {
            match index.checked_sub(output.len(attrs) as usize) {
                Some(later) => index = later,
                None => return output.typing(attrs, index),
            }
        }
        None
    }
}
