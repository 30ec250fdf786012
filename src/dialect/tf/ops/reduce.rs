//! Reductions, scans and segment sums.

use super::prelude::*;
use crate::rules::reduction::Scan;

const SEGMENTS: Cost = EACH_INPUT;
const SPARSE_SEGMENTS: Cost = flops("1 per gathered element", |n| Ok(n.size(1) * Count::product(n.after(0, 1)?)));

pub const OPS: &[Op] = &[
    tensor("Sum", sum, REDUCTION),
    tensor("Prod", |n| combine(n, ScalarOp::Mul), REDUCTION),
    tensor("Max", |n| combine(n, ScalarOp::Max), REDUCTION),
    tensor("Min", |n| combine(n, ScalarOp::Min), REDUCTION),
    tensor("All", |n| combine(n, ScalarOp::And), FREE),
    tensor("Any", |n| combine(n, ScalarOp::Or), FREE),
    op("Mean", reduce, MEAN),
    op("EuclideanNorm", reduce, per_input!(2, 0)),
    op("ArgMax ArgMin", arg_extreme, REDUCTION).typed(AttributeOr("output_type", DType::I64)),
    op("L2Loss", scalar, per_input!(2, 0, "square and add")),
    op("Cumsum", like::<0>, EACH).fold(|n, _| scan(n, ScalarOp::Add)),
    op("Cumprod", like::<0>, EACH).fold(|n, _| scan(n, ScalarOp::Mul)),
    op("CumulativeLogsumexp", like::<0>, per_output!(3, "exp, add and log")),
    op("SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd", |n| segments(n, highest_id(n, 1)), SEGMENTS),
    op("SegmentSumV2 SegmentMaxV2 SegmentMinV2 SegmentProdV2", |n| segments(n, n.scalar(2)), SEGMENTS),
    op("UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd", unsorted_segments, SEGMENTS),
    op("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", |n| segments(n, highest_id(n, 2)), SPARSE_SEGMENTS)
        .slots(&[Table]),
    op(
        "SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments",
        |n| segments(n, n.scalar(3)),
        SPARSE_SEGMENTS,
    )
    .slots(&[Table]),
    op(
        "SparseSegmentSumGrad SparseSegmentMeanGrad SparseSegmentSqrtNGrad",
        |n| segments(n, n.scalar(3)),
        SPARSE_SEGMENTS,
    )
    .gradient(),
    multi(
        "SparseSegmentSumGradV2 SparseSegmentMeanGradV2 SparseSegmentSqrtNGradV2",
        &[out("output"), out("sorted_unique_indices").typed(AttributeOr("Tidx", DType::I32))],
        sparse_segment_gradient,
        SPARSE_SEGMENTS,
    )
    .gradient(),
    op("Bincount", |n| Ok(shape![n.scalar(1)]), SEGMENTS),
    op(
        "DenseBincount",
        |n| Ok(shape![..n.dims(0)?.split_last().map_or(&[][..], |split| split.1), n.scalar(1)]),
        SEGMENTS,
    ),
    op("HistogramFixedWidth", |n| Ok(shape![n.scalar(2)]), FREE).typed(AttributeOr("dtype", DType::I32)),
    multi(
        "IsotonicRegression",
        &[out("output").typed(AttributeOr("output_dtype", DType::F32)), out("segments").typed(INT32)],
        |n| Ok(vec![n.like(0); 2]),
        per_output!(3, "pool adjacent violators"),
    ),
];

pub fn reduce(n: &Args) -> Outcome<Shape> {
    n.reduction(1, |reduction| reduction.shape(n.dims(0)?))
}

fn combine(n: &Args, op: ScalarOp) -> Outcome<Fact> {
    n.reduction(1, |reduction| reduction.apply(n.tensor(0), op))
}

/// A count of a detector's boxes gets a symbol, so that padding to a fixed size can cancel it.
fn sum(n: &Args) -> Outcome<Fact> {
    let sum = combine(n, ScalarOp::Add)?;
    let is_count = sum.dtype.is_integer() && sum.shape == SCALAR && n.size(0).depends_on_data();
    Ok(if is_count { rules::generate::integer(sum.dtype, Dim::between(i32::MIN, ANY)) } else { sum })
}

fn scan(n: &Args, op: ScalarOp) -> Option<Values> {
    let scan = Scan { axis: n.scalar(1).get()?, is_exclusive: n.flag("exclusive"), is_reversed: n.flag("reverse") };
    scan.values(n.fact(0), op)
}

fn arg_extreme(n: &Args) -> Outcome<Shape> {
    let dims = n.dims(0)?;
    Ok(without_axis(dims, axis_of(n.known_scalar(1)?, dims.len())?))
}

/// How many segments the sorted ids of an input make.
fn highest_id(n: &Args, input: usize) -> Dim {
    let segments = n.vector(input).map_or(ANY, |ids| ids.last().map_or(0.into(), |&id| id + 1));
    if segments.is_unknown() { by_data() } else { segments }
}

fn segments(n: &Args, count: Dim) -> Outcome<Shape> {
    Ok(shape![count, ..n.after(0, 1)?])
}

pub fn unsorted_segments(n: &Args) -> Outcome<Shape> {
    Ok(shape![n.scalar(2), ..n.after(0, n.dims(1)?.len())?])
}

/// A row for each distinct index.
fn sparse_segment_gradient(n: &Args) -> Outcome<Vec<Shape>> {
    let rows = Dim::at_most(tighter(n.leading(1), n.scalar(3)));
    Ok(vec![segments(n, rows)?, shape![rows]])
}
