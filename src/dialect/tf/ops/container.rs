//! TensorLists, TensorArrays, stacks and optionals: what loops and branches keep tensors in.

use super::prelude::*;
use crate::rules::generate::integers;
use crate::tensor::List;

pub const OPS: &[Op] = &[
    facts("EmptyTensorList", |n| list(List::new(0.into(), n.spelled_partly(0))), FREE),
    facts("TensorListReserve", |n| list(List::new(n.scalar(1), n.spelled_partly(0))), FREE),
    facts(
        "TensorListFromTensor",
        |n| list(List::new(n.leading(0), n.spelled_partly(1)).with_element(&row(n, 0))),
        FREE,
    )
    .role(Role::Alias),
    facts("TensorListScatter TensorListScatterV2", scatter, FREE).role(Role::Alias),
    facts(
        "TensorListSplit",
        |n| list(List::new(n.leading(2), n.spelled_partly(1)).with_element(&piece(n, 0, 2))),
        FREE,
    )
    .role(Role::Alias),
    facts(
        "TensorListScatterIntoExistingList",
        |n| list(grown(&contents(n), rows_needed(n, 2)).with_element(&row(n, 1))),
        FREE,
    )
    .role(Role::Put(1)),
    facts("TensorListSetItem", set_item, FREE).role(Role::Put(2)),
    facts(
        "TensorListPushBack",
        |n| list(contents(n).with_length(contents(n).length + 1).with_element(n.fact(1))),
        FREE,
    )
    .role(Role::Put(1)),
    facts("TensorListPopBack", pop_back, FREE).outputs(&[out("output_handle"), out("tensor")]).role(Role::Take),
    facts("TensorListResize", |n| list(contents(n).with_length(n.scalar(1))), FREE).role(Role::Alias),
    facts("TensorListGetItem", |n| Ok(smallvec![element(n, n.spelled_partly(2))]), FREE).role(Role::Take),
    op("TensorListStack", stack, FREE).typed(Attribute("element_dtype")),
    op("TensorListGather", |n| stacked(n.leading(1), element(n, n.spelled_partly(2))), FREE)
        .typed(Attribute("element_dtype")),
    multi(
        "TensorListConcat",
        &[out("tensor").typed(Attribute("element_dtype")), out("lengths").typed(INT64)],
        |n| joined(n, n.shape_attr("element_shape")),
        FREE,
    ),
    multi(
        "TensorListConcatV2",
        &[out("tensor").typed(Attribute("element_dtype")), out("lengths").typed(INT64)],
        |n| joined(n, n.spelled_partly(1)),
        FREE,
    ),
    op("TensorListLength TensorArraySizeV3 TensorArraySizeV2", scalar, FREE)
        .typed(INT32)
        .fold(|n, _| Some(smallvec![contents(n).length.into()]))
        .role(Role::ShapeOnly),
    facts("TensorListElementShape", element_shape, FREE).role(Role::ShapeOnly),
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
    facts("OptionalFromValue", optional, FREE).role(Role::Alias),
    facts("OptionalNone", |_| Ok(smallvec![Fact::handle(DType::VARIANT, Content::Absent)]), FREE),
    facts("OptionalGetValue", optional_value, FREE).role(Role::Take),
    op("OptionalHasValue", scalar, FREE).typed(BOOL),
    op("TensorListConcatLists TensorListPushBackBatch", like::<0>, FREE).typed(VARIANT),
    facts(
        "TensorArrayGradWithShape",
        |n| Ok(smallvec![create(n, List::new(contents(n).length, Shape::UNKNOWN)), FLOW]),
        FREE,
    )
    .outputs(&[out("grad_handle"), out("flow_out")]),
];

/// The scalar that orders the ops on a TensorArray.
const FLOW: Fact = Fact { dtype: DType::F32, shape: SCALAR, content: Content::Unknown };

fn list(list: List) -> Outcome<Facts> {
    Ok(smallvec![Fact::list(list)])
}

/// The list that input 0 is, or that it is a handle to.
fn contents(n: &Args) -> List {
    let known = match &n.fact(0).content {
        Content::List(list) => Some(List::clone(list)),
        Content::Store(key) => n.stores.and_then(|(stores, _)| stores.borrow().get(key).cloned()),
        _ => None,
    };
    known.unwrap_or(List::new(ANY, Shape::UNKNOWN))
}

fn element(n: &Args, hint: Shape) -> Fact {
    let dtype =
        ["element_dtype", "elem_type"].into_iter().find_map(|key| n.attrs.dtype(key)).unwrap_or_else(|| n.dtype());
    let element = contents(n).element(dtype);
    Fact { shape: element.shape.refined(&hint), ..element }
}

fn row(n: &Args, input: usize) -> Fact {
    Fact::new(n.fact(input).dtype, n.after(input, 1).map_or(Shape::UNKNOWN, Shape::from))
}

/// One of the parts that an input is split into.
fn piece(n: &Args, input: usize, lengths_input: usize) -> Fact {
    let length = n.vector(lengths_input).ok().and_then(|lengths| lengths.into_iter().reduce(Dim::widened));
    Fact::new(n.fact(input).dtype, n.shape(input).with_leading(length.unwrap_or(ANY)))
}

fn rows_needed(n: &Args, indices_input: usize) -> Dim {
    n.vector(indices_input).map_or(ANY, |indices| indices.into_iter().fold(Dim::from(-1), Dim::max) + 1)
}

fn grown(list: &List, needed: Dim) -> List {
    list.with_length(list.length.max(needed))
}

fn scatter(n: &Args) -> Outcome<Facts> {
    let (asked, needed) = (if n.last() > 2 { n.scalar(3) } else { Dim::from(-1) }, rows_needed(n, 1));
    list(List::new(if asked.is(-1) { needed } else { asked }, n.spelled_partly(2)).with_element(&row(n, 0)))
}

/// Values are dropped, because the elements not yet written read as zeros.
fn set_item(n: &Args) -> Outcome<Facts> {
    let written = contents(n).with_element(&n.fact(2).without_values());
    list(if n.flag("resize_if_index_out_of_bounds") { grown(&written, n.scalar(1) + 1) } else { written })
}

fn pop_back(n: &Args) -> Outcome<Facts> {
    Ok(smallvec![Fact::list(contents(n).with_length((contents(n).length - 1).max(0))), element(n, n.spelled_partly(1))])
}

fn stacked(length: Dim, element: Fact) -> Outcome<Shape> {
    Ok(shape![length, ..element.shape.dims().ok_or(Stop::Unknown)?])
}

fn stack(n: &Args) -> Outcome<Shape> {
    stacked(contents(n).length.or(Dim::declared(n.int_or("num_elements", -1))), element(n, n.spelled_partly(1)))
}

fn joined(n: &Args, hint: Shape) -> Outcome<Vec<Shape>> {
    let (length, element) = (contents(n).length, element(n, hint).shape);
    Ok(vec![element.with_leading(element.leading().unwrap_or(ANY) * length), shape![length]])
}

fn element_shape(n: &Args) -> Outcome<Facts> {
    let dtype = n.attrs.dtype("shape_type").unwrap_or(DType::I32);
    Ok(smallvec![integers(dtype, element(n, Shape::UNKNOWN).shape.dims().ok_or(Stop::Unknown)?)])
}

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

fn optional(n: &Args) -> Outcome<Facts> {
    Ok(smallvec![Fact::handle(
        DType::VARIANT,
        Content::Holds(n.inputs.iter().map(|input| input.contained()).collect())
    )])
}

fn optional_value(n: &Args) -> Outcome<Facts> {
    let declared = super::pipeline::declared(n, "output_types", "output_shapes");
    let held = n.fact(0).held();
    let refined = |(held, declared): (&Fact, Fact)| Fact { shape: held.shape.refined(&declared.shape), ..held.clone() };
    Ok(if held.len() == declared.len() { held.iter().zip(declared).map(refined).collect() } else { declared })
}
