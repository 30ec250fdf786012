//! Optionals, in which a branch hands its inner results to its gradient.

use super::pipeline::declared;
use super::prelude::*;

pub const OPS: &[Op] = &[
    facts("OptionalFromValue", optional, FREE).role(Role::Alias),
    facts("OptionalNone", |_| Ok(smallvec![Fact::handle(DType::VARIANT, Content::Absent)]), FREE),
    facts("OptionalGetValue", optional_value, FREE).role(Role::Take),
    op("OptionalHasValue", scalar, FREE).typed(BOOL),
];

fn optional(n: &Args) -> Outcome<Facts> {
    let held = n.inputs.iter().map(|input| input.contained()).collect();
    Ok(smallvec![Fact::handle(DType::VARIANT, Content::Holds(held))])
}

fn optional_value(n: &Args) -> Outcome<Facts> {
    let (held, mut values) = (n.fact(0).held(), declared(n, "output_types", "output_shapes"));
    if held.len() == values.len() {
        for (value, held) in values.iter_mut().zip(held) {
            *value = Fact { shape: held.shape.refined(&value.shape), ..held.clone() };
        }
    }
    Ok(values)
}
