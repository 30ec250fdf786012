//! TensorArrays and stacks: lists that ops change in place, through a handle.

use super::lists::{contents, element, grown, joined, piece, row, rows_needed, stacked};
use super::prelude::*;
use crate::tensor::List;

pub const OPS: &[Op] = &[
    facts("TensorArrayV3", |n| Ok(smallvec![array(n), FLOW]), FREE).outputs(&[out("handle"), out("flow")]),
    facts("TensorArrayV2", |n| Ok(smallvec![array(n)]), FREE),
    // The gradients have the shapes of the elements, so one store serves both arrays.
    facts("TensorArrayGradV3", |n| Ok(smallvec![n.fact(0).clone(), FLOW]), FREE)
        .outputs(&[out("grad_handle"), out("flow_out")]),
    facts("TensorArrayGradV2", forward, FREE),
    facts("TensorArrayWriteV3 TensorArrayWriteV2", |n| write(n, n.scalar(1) + 1, &n.fact(2).without_values()), FREE)
        .role(Role::Put(2)),
    facts("TensorArrayScatterV3 TensorArrayScatterV2", |n| write(n, rows_needed(n, 1), &row(n, 2)), FREE)
        .role(Role::Put(2)),
    facts("TensorArraySplitV3 TensorArraySplitV2", |n| write(n, n.leading(2), &piece(n, 1, 2)), FREE)
        .role(Role::Put(1)),
    facts(
        "TensorArrayReadV3 TensorArrayReadV2 StackPop StackPopV2",
        |n| Ok(smallvec![element(n, Shape::UNKNOWN)]),
        FREE,
    )
    .role(Role::Take),
    op(
        "TensorArrayGatherV3 TensorArrayGatherV2",
        |n| stacked(n.leading(1), element(n, n.shape_attr("element_shape"))),
        FREE,
    ),
    multi(
        "TensorArrayConcatV3 TensorArrayConcatV2",
        &[out("value"), out("lengths").typed(INT64)],
        |n| joined(n, Shape::UNKNOWN),
        FREE,
    ),
    facts("TensorArrayCloseV3 TensorArrayCloseV2 StackClose StackCloseV2", nothing, FREE),
    facts("Stack StackV2", |n| Ok(smallvec![create(n, List::new(ANY, Shape::UNKNOWN))]), FREE),
    facts("StackPush StackPushV2", |n| write(n, ANY, n.fact(1)).and(Ok(smallvec![n.fact(1).clone()])), FREE)
        .role(Role::Put(1)),
    facts(
        "TensorArrayGradWithShape",
        |n| Ok(smallvec![create(n, List::new(contents(n).length, Shape::UNKNOWN)), FLOW]),
        FREE,
    )
    .outputs(&[out("grad_handle"), out("flow_out")]),
];

/// The scalar that orders the ops on a TensorArray.
const FLOW: Fact = Fact { dtype: DType::F32, shape: SCALAR, content: Content::Unknown };

fn create(n: &Args, list: List) -> Fact {
    let content = n.stores.map_or(Content::Unknown, |(stores, key)| {
        stores.borrow_mut().insert(key, list);
        Content::Store(key)
    });
    Fact { dtype: DType::RESOURCE, shape: shape![2], content }
}

fn array(n: &Args) -> Fact {
    let list = List::new(n.scalar(0), n.shape_attr("element_shape"));
    create(n, List { grows: n.flag("dynamic_size"), ..list })
}

fn write(n: &Args, rows_needed: Dim, element: &Fact) -> Outcome<Facts> {
    if let (Content::Store(key), Some((stores, _))) = (&n.fact(0).content, n.stores) {
        let written = contents(n).with_element(element);
        stores.borrow_mut().insert(*key, if written.grows { grown(&written, rows_needed) } else { written });
    }
    Ok(smallvec![FLOW])
}
