//! Reordering, repeating and padding a tensor.

use super::prelude::*;
use super::small::{Index, picked};

/// Axis `k` of the result is axis `order[k]` of `x`. Entries of the order may be unknown.
pub fn transpose(x: &Fact, order: &[Dim]) -> Outcome<Fact> {
    let dims = ranked(&x.shape, order.len())?;
    let mut sources = smallvec::SmallVec::<[Option<usize>; 6]>::new();
    for axis in order {
        sources.push(axis.get().map(|axis| axis_of(axis, dims.len())).transpose()?);
    }
    let shape = sources.iter().map(|source| source.map_or(ANY, |axis| dims[axis])).collect();
    Ok(picked(x, shape, |x, index| {
        let coordinate = |axis| Some(index[sources.iter().position(|&source| source == Some(axis))?]);
        x.at((0..index.len()).map(coordinate).collect::<Option<Index>>()?)
    }))
}

pub fn reverse(x: &Fact, axes: &[i64]) -> Outcome<Fact> {
    let axes = axes_of(axes, dims_of(&x.shape)?.len())?;
    Ok(picked(x, x.shape.clone(), |x, index| {
        let mirrored = |axis: usize| if axes.contains(&axis) { x.sizes[axis] - 1 - index[axis] } else { index[axis] };
        x.at((0..index.len()).map(mirrored))
    }))
}

pub fn tile(x: &Fact, repeats: &[Dim]) -> Outcome<Fact> {
    let dims = ranked(&x.shape, repeats.len())?;
    let shape = dims.iter().zip(repeats).map(|(&size, &times)| size * times).collect();
    Ok(picked(x, shape, |x, index| x.at(index.iter().zip(&x.sizes).map(|(at, size)| at % size))))
}

/// What is added before and after one axis. A negative amount crops.
pub type Margins = [Dim; 2];

/// From the amounts before and after the first axis, then the second, and so on.
pub fn margins_from_pairs(amounts: &[Dim]) -> Vec<Margins> {
    amounts.as_chunks().0.to_vec()
}

/// From the amounts before all the axes, then those after them.
pub fn margins_from_halves(amounts: &[Dim]) -> Vec<Margins> {
    let (before, after) = amounts.split_at(amounts.len() / 2);
    before.iter().zip(after).map(|(&before, &after)| [before, after]).collect()
}

pub fn padded(dims: &[Dim], margins: &[Margins]) -> Outcome<Dims> {
    with_margins(dims, margins, 1)
}

pub fn cropped(dims: &[Dim], margins: &[Margins]) -> Outcome<Dims> {
    with_margins(dims, margins, -1)
}

fn with_margins(dims: &[Dim], margins: &[Margins], sign: i64) -> Outcome<Dims> {
    if dims.len() != margins.len() {
        contradiction!("{} axes have {} pairs of margins", dims.len(), margins.len());
    }
    Ok(dims.iter().zip(margins).map(|(&size, &[before, after])| size + (before + after) * sign).collect())
}

/// `filler` is unknown where the margins reflect or repeat `x`.
pub fn pad(x: &Fact, margins: &[Margins], filler: Scalar) -> Outcome<Fact> {
    let shape = padded(&ranked(&x.shape, margins.len())?, margins)?.into();
    Ok(picked(x, shape, |x, index| {
        let source = |(&at, [before, _]): (&usize, &Margins)| Some(at.wrapping_sub(before.get()? as usize));
        x.at(index.iter().zip(margins).map(source).collect::<Option<Index>>()?).or(Some(filler))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::*;

    #[test]
    fn axes_change_places() {
        assert_eq!(transpose(&floats([2, 3, 4]), &dims([2, 0, 1])), Ok(floats([4, 2, 3])));
        assert_eq!(transpose(&ints([2, 3], 0..6), &dims([1, 0])), Ok(ints([3, 2], [0, 3, 1, 4, 2, 5])));
        assert!(is_refused(transpose(&floats([2, 3]), &dims([0]))));
    }

    #[test]
    fn elements_are_mirrored_and_repeated() {
        assert_eq!(reverse(&ints([2, 2], 0..4), &[-1]), Ok(ints([2, 2], [1, 0, 3, 2])));
        assert_eq!(tile(&ints([1, 2], [7, 8]), &dims([2, 2])), Ok(ints([2, 4], [7, 8, 7, 8, 7, 8, 7, 8])));
    }

    #[test]
    fn a_negative_margin_crops() {
        let margins = margins_from_pairs(&numbers([-1, 2]));
        assert_eq!(pad(&ints([3], [1, 2, 3]), &margins, Scalar::Int(9)), Ok(ints([4], [2, 3, 9, 9])));
        assert_eq!(cropped(&dims([10, 10]), &margins_from_halves(&dims([1, 2, 3, 4]))), Ok(dims([6, 4])));
    }
}
