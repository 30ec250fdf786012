//! Joining tensors, and cutting one into parts.

use super::prelude::*;
use super::reshape::viewed;
use super::slice::{Walk, Walks, take};
use super::small::{Values, dropped, moved, tabulate};

/// Shapes joined along an axis, which may be unknown.
pub fn concatenated<'a>(parts: impl Iterator<Item = &'a Shape> + Clone, axis: Dim) -> Outcome<Shape> {
    let rank = parts.clone().find_map(Shape::rank).ok_or(Stop::Unknown)?;
    let Some(axis) = axis.get() else { return Ok(Shape::of_rank(rank)) };
    if rank == 0 {
        // Old graphs join scalars as vectors.
        return Ok(shape![parts.count()]);
    }
    let axis = axis_of(axis, rank)?;
    let (mut others, mut lengths) = (Shape::of_rank(rank), Dims::new());
    for part in parts {
        let dims = ranked(part, rank)?;
        lengths.push(dims[axis]);
        others = agree_shapes(&others, &with_size(&dims, axis, ANY))?;
    }
    Ok(with_size(dims_of(&others)?, axis, joined_length(&lengths)))
}

/// Lengths that the data decides, up to which their sum is kept as a formula in them.
const MOST_DATA_LENGTHS: usize = 8;

/// A detector joins the boxes of each of its classes. One symbol for them all keeps later formulas short.
fn joined_length(lengths: &[Dim]) -> Dim {
    let by_data = lengths.iter().filter(|length| length.depends_on_data()).count();
    if by_data <= MOST_DATA_LENGTHS || lengths.iter().any(|length| length.is_unknown()) {
        return sum_of(lengths.iter().copied());
    }
    let least = sum_of(lengths.iter().map(|length| length.lower().max(0).or(0.into())));
    Dim::between(least, sum_of(lengths.iter().map(|length| length.upper())))
}

pub fn concat(parts: &[&Fact], axis: Dim) -> Outcome<Fact> {
    let shape = concatenated(parts.iter().map(|part| &part.shape), axis)?;
    Ok(filled(Fact::new(dtype_of(parts), shape), |sizes| concat_values(parts, axis, sizes)))
}

fn concat_values(parts: &[&Fact], axis: Dim, sizes: &[usize]) -> Option<Values> {
    let axis = axis_of(axis.get()?, sizes.len()).ok()?;
    let parts: Vec<Option<Small>> = parts.iter().map(|part| Small::of(part)).collect();
    let mut rows = Vec::new();
    for part in &parts {
        let part = part.as_ref()?;
        rows.extend((0..part.sizes.get(axis).copied().unwrap_or(1)).map(|row| (part, row)));
    }
    tabulate(sizes, |index| {
        let &(part, row) = rows.get(index[axis])?;
        part.at(moved(index, axis, row))
    })
}

/// Joins tensors of one shape along a new axis.
pub fn stack(parts: &[&Fact], axis: i64) -> Outcome<Fact> {
    let common = parts.iter().try_fold(Shape::UNKNOWN, |common, part| agree_shapes(&common, &part.shape))?;
    let shape = with_axis(dims_of(&common)?, axis, parts.len().into())?;
    Ok(filled(Fact::new(dtype_of(parts), shape), |sizes| {
        let axis = axis_of(axis, sizes.len()).ok()?;
        tabulate(sizes, |index| Small::of(parts[index[axis]])?.at(dropped(index, axis)))
    }))
}

/// The type of a part with values, if there is one, since that of an unknown op's output is a guess.
fn dtype_of(parts: &[&Fact]) -> DType {
    let best = parts.iter().find(|part| part.values().is_some()).or(parts.first());
    best.map_or(DType::UNKNOWN, |part| part.dtype)
}

/// Parts of these lengths, of which one may be -1 for the rest.
pub fn split(x: &Fact, axis: Dim, lengths: &[Dim]) -> Outcome<Vec<Fact>> {
    cut(x, axis, lengths.len(), |size| {
        let given = sum_of(lengths.iter().copied().filter(|length| !length.is(-1)));
        if !lengths.iter().any(|length| length.is(-1)) {
            agree(size, given, "the size to split and the sum of its parts")?;
        }
        Ok(lengths.iter().map(|&length| if length.is(-1) { size - given } else { length }).collect())
    })
}

pub fn split_evenly(x: &Fact, axis: Dim, count: usize) -> Outcome<Vec<Fact>> {
    cut(x, axis, count, |size| Ok(vec![exact_quotient(size, count.into())?; count]))
}

/// Equal parts, of which the last is shorter if it must be.
pub fn split_into_chunks(x: &Fact, axis: Dim, count: usize) -> Outcome<Vec<Fact>> {
    cut(x, axis, count, |size| {
        let chunk = size.div_ceil(count);
        Ok((1..=count).map(|part| if part < count { chunk } else { size - chunk * (count - 1) }).collect())
    })
}

/// The `count` slices along an axis, without that axis.
pub fn unstack(x: &Fact, axis: i64, count: usize) -> Outcome<Vec<Fact>> {
    let mut rows = cut(x, axis.into(), count, |size| {
        agree(size, count.into(), "the size to unpack and the number of outputs")?;
        Ok(vec![Dim::from(1); count])
    })?;
    for row in &mut rows {
        if let Some(dims) = row.shape.dims() {
            *row = viewed(row, without_axis(dims, axis_of(axis, dims.len())?));
        }
    }
    Ok(rows)
}

/// `lengths` gives the length of each part from the size of the axis.
fn cut(x: &Fact, axis: Dim, count: usize, lengths: impl Fn(Dim) -> Outcome<Vec<Dim>>) -> Outcome<Vec<Fact>> {
    let (Some(dims), Some(axis)) = (x.shape.dims(), axis.get()) else {
        let shape = x.shape.rank().map_or(Shape::UNKNOWN, Shape::of_rank);
        return Ok(vec![Fact::new(x.dtype, shape); count]);
    };
    let axis = axis_of(axis, dims.len())?;
    let mut walks: Walks = dims.iter().copied().map(Walk::whole).collect();
    let (mut parts, mut start) = (Vec::with_capacity(count), Dim::from(0));
    for length in lengths(dims[axis])? {
        walks[axis] = Walk::run(start, length);
        parts.push(take(x, &walks));
        start = start + length;
    }
    Ok(parts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::*;

    #[test]
    fn splitting_undoes_concatenation() {
        let (left, right) = (ints([2, 1], [0, 3]), ints([2, 2], [1, 2, 4, 5]));
        let joined = concat(&[&left, &right], (-1).into()).unwrap();
        assert_eq!(joined, ints([2, 3], 0..6));
        assert!(is_refused(concat(&[&left, &right], 0.into())));
        assert_eq!(split(&joined, 1.into(), &numbers([1, -1])), Ok(vec![left, right]));
        assert!(is_refused(split(&joined, 1.into(), &dims([1, 1]))));
    }

    #[test]
    fn unstacking_undoes_stacking() {
        let (a, b) = (ints([2], [1, 2]), ints([2], [3, 4]));
        let stacked = stack(&[&a, &b], 1).unwrap();
        assert_eq!(stacked, ints([2, 2], [1, 3, 2, 4]));
        assert_eq!(unstack(&stacked, -1, 2), Ok(vec![a, b]));
        assert!(is_refused(unstack(&stacked, 0, 3)));
    }

    #[test]
    fn only_chunks_may_be_uneven() {
        assert!(is_refused(split_evenly(&floats([7]), 0.into(), 3)));
        assert_eq!(split_into_chunks(&floats([7]), 0.into(), 3), Ok(vec![floats([3]), floats([3]), floats([1])]));
    }

    #[test]
    fn one_unknown_part_leaves_the_other_values() {
        let unknown = Fact::new(DType::I64, sized([1]));
        let joined = concat(&[&unknown, &ints([1], [5])], 0.into()).unwrap();
        assert_eq!(joined.values(), Some(&[Scalar::Unknown, Scalar::Int(5)][..]));
    }
}
