//! TensorLists, in which loops keep a tensor for each trip.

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
    op("TensorListConcatLists TensorListPushBackBatch", like::<0>, FREE).typed(VARIANT),
];

fn list(list: List) -> Outcome<Facts> {
    Ok(smallvec![Fact::list(list)])
}

/// The list that input 0 is, or that it is a handle to.
pub fn contents(n: &Args) -> List {
    let known = match &n.fact(0).content {
        Content::List(list) => Some(List::clone(list)),
        Content::Store(key) => n.stores.and_then(|(stores, _)| stores.borrow().get(key).cloned()),
        _ => None,
    };
    known.unwrap_or(List::new(ANY, Shape::UNKNOWN))
}

pub fn element(n: &Args, hint: Shape) -> Fact {
    let dtype =
        ["element_dtype", "elem_type"].into_iter().find_map(|key| n.attrs.dtype(key)).unwrap_or_else(|| n.dtype());
    let element = contents(n).element(dtype);
    Fact { shape: element.shape.refined(&hint), ..element }
}

pub fn row(n: &Args, input: usize) -> Fact {
    Fact::new(n.fact(input).dtype, n.after(input, 1).map_or(Shape::UNKNOWN, Shape::from))
}

/// One of the parts that an input is split into.
pub fn piece(n: &Args, input: usize, lengths_input: usize) -> Fact {
    let length = n.vector(lengths_input).ok().and_then(|lengths| lengths.into_iter().reduce(Dim::widened));
    Fact::new(n.fact(input).dtype, n.shape(input).with_leading(length.unwrap_or(ANY)))
}

pub fn rows_needed(n: &Args, indices_input: usize) -> Dim {
    n.vector(indices_input).map_or(ANY, |indices| indices.into_iter().fold(Dim::from(-1), Dim::max) + 1)
}

pub fn grown(list: &List, needed: Dim) -> List {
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

pub fn stacked(length: Dim, element: Fact) -> Outcome<Shape> {
    Ok(shape![length, ..element.shape.dims().ok_or(Stop::Unknown)?])
}

fn stack(n: &Args) -> Outcome<Shape> {
    stacked(contents(n).length.or(Dim::declared(n.int_or("num_elements", -1))), element(n, n.spelled_partly(1)))
}

pub fn joined(n: &Args, hint: Shape) -> Outcome<Vec<Shape>> {
    let (length, element) = (contents(n).length, element(n, hint).shape);
    Ok(vec![element.with_leading(element.leading().unwrap_or(ANY) * length), shape![length]])
}

fn element_shape(n: &Args) -> Outcome<Facts> {
    let dtype = n.attrs.dtype("shape_type").unwrap_or(DType::I32);
    Ok(smallvec![integers(dtype, element(n, Shape::UNKNOWN).shape.dims().ok_or(Stop::Unknown)?)])
}
