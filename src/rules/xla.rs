//! XLA's general forms of windows, padding and gathering, which StableHLO has and TensorFlow Lite borrows.

use super::convolution::{self, Filter};
use super::layout::{Image, Layout};
use super::prelude::*;
use super::window::{Sliding, dilated};

/// Sizes with `rate - 1` holes between their elements. An axis without a rate stays as it is.
pub fn spaced(sizes: &[Dim], rates: &[Dim]) -> Dims {
    let spaced = |(axis, &size): (usize, &Dim)| rates.get(axis).map_or(size, |&rate| dilated(size, rate).max(0));
    sizes.iter().enumerate().map(spaced).collect()
}

pub struct Convolution {
    pub input: Layout,
    pub filter: Layout,
    pub output: Layout,
    pub sliding: Sliding,
    /// Holes in the input make it a transposed convolution.
    pub input_dilations: Dims,
    pub batch_groups: Dim,
    pub signs: Signs,
}

/// What the graph around a convolution shows. With neither holes nor strides, its own settings do not tell a
/// transposed one from a forward one with wide margins.
#[derive(Default)]
pub struct Signs {
    pub is_in_transposed_layer: bool,
    /// As for the gradient of the input.
    pub has_reversed_kernel: bool,
}

impl Convolution {
    pub fn shape(&self, x: &Shape, filter: &Shape) -> Outcome<Shape> {
        let x = self.input.split(x)?;
        let (batch, spatial) = (exact_quotient(x.batch, self.batch_groups)?, spaced(&x.spatial, &self.input_dilations));
        let filter = Filter::laid_out(&self.filter, filter)?;
        Ok(self.output.join(&convolution::forward(&Image { batch, spatial, ..x }, &filter, &self.sliding)?))
    }

    /// A transposed or gradient convolution has the MACs of its forward one, so taps on holes do not count.
    pub fn macs(&self, x: &Shape, filter: &Shape) -> Outcome<Count> {
        let (sizes, mut y) = (self.input.split(x)?.spatial, self.output.split(&self.shape(x, filter)?)?);
        let mut filter = Filter::laid_out(&self.filter, filter)?;
        // A filter's gradient sums over the batch, so it reads the first axis as channels. Its window is the forward
        // convolution's output, and its output is that one's window.
        let (places, taps, steps) = match self.input.has_channels_outermost() {
            true => (&mut filter.window, &y.spatial, [&self.sliding.dilations, &self.sliding.strides]),
            false => (&mut y.spatial, &filter.window, [&self.sliding.strides, &self.sliding.dilations]),
        };
        let entry = |list: &Dims, axis: usize| list.get(axis).copied().unwrap_or(1.into());
        for (axis, places) in places.iter_mut().enumerate() {
            let [stride, dilation] = steps.map(|list| entry(list, axis));
            let (spacing, span) = (entry(&self.input_dilations, axis), dilated(taps[axis], dilation));
            let is_transposed = match spacing == stride {
                true => self.seems_transposed(*places - sizes[axis], span),
                false => stride.is_surely_at_most(spacing),
            };
            if is_transposed {
                *places = sizes[axis];
            }
        }
        Ok(filter.macs(y.elements()))
    }

    /// For an axis whose holes and strides tell nothing, and which the convolution lengthens by `growth`.
    fn seems_transposed(&self, growth: Dim, span: Dim) -> bool {
        let Signs { is_in_transposed_layer, has_reversed_kernel } = self.signs;
        if is_in_transposed_layer {
            return !has_reversed_kernel;
        }
        // A filter is stored with its outputs first or last. An input's gradient reads it with the channels swapped.
        let is_swapped = !self.input.has_channels_outermost() && !self.filter.has_batch_at_an_end();
        let grows_by_window = growth.is_less(1) == Some(false) && growth.is_less(span) == Some(true);
        is_swapped && (has_reversed_kernel || grows_by_window)
    }
}

pub struct Gather<'a> {
    /// The axes of the result that run within a slice.
    pub offset_axes: &'a [i64],
    /// The axes of a slice that the result lacks.
    pub dropped_axes: &'a [i64],
    /// The axis of the indices that holds coordinates. It may equal their rank.
    pub coordinate_axis: i64,
    pub slice: &'a [Dim],
}

impl Gather<'_> {
    pub fn shape(&self, indices: &[Dim]) -> Outcome<Shape> {
        let mut dims = without_axes(indices, &[axis_of(self.coordinate_axis, indices.len() + 1)?]);
        let within = without_axes(self.slice, &axes_of(self.dropped_axes, self.slice.len())?);
        if within.len() != self.offset_axes.len() {
            contradiction!("a slice keeps {} axes, and the result has {} for it", within.len(), self.offset_axes.len());
        }
        for (&axis, size) in self.offset_axes.iter().zip(within) {
            dims.insert(axis_of(axis, dims.len() + 1)?, size);
        }
        Ok(dims.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::*;
    use crate::rules::window::Padding;

    #[test]
    fn a_convolution_over_holes_costs_what_a_transposed_one_does() {
        let layout = || Layout::channels_last(3).unwrap();
        let doubling = Convolution {
            input: layout(),
            filter: layout(),
            output: layout(),
            sliding: Sliding { padding: Padding::from_pairs(&dims([2, 1])), ..Sliding::default() },
            input_dilations: dims([2]),
            batch_groups: 1.into(),
            signs: Signs::default(),
        };
        let (x, filter) = (sized([2, 10, 4]), sized([8, 3, 4]));
        assert_eq!(doubling.shape(&x, &filter), Ok(sized([2, 20, 8])));
        assert_eq!(doubling.macs(&x, &filter), Ok(count(2 * 10 * 4 * 3 * 8)));
    }

    /// Along one axis, with the filter's outputs on the axis given.
    fn padded([batch, channels]: [i64; 2], outputs: i64, margins: [i64; 2]) -> Convolution {
        Convolution {
            input: Layout::new(batch, &[1], channels).unwrap(),
            filter: Layout::new(outputs, &[0], 3 - outputs).unwrap(),
            output: Layout::channels_last(3).unwrap(),
            sliding: Sliding { padding: Padding::from_pairs(&dims(margins)), ..Sliding::default() },
            input_dilations: dims([1]),
            batch_groups: 1.into(),
            signs: Signs::default(),
        }
    }

    #[test]
    fn gradients_cost_what_the_forward_convolution_does() {
        // The input of an unpadded convolution from 10 positions to 8.
        let of_input = padded([0, 2], 1, [2, 2]);
        assert_eq!(of_input.macs(&sized([2, 8, 5]), &sized([3, 4, 5])), Ok(count(2 * 8 * 3 * 4 * 5)));
        // The filter of a transposed one from 10 positions to 20.
        let of_filter = Convolution { input_dilations: dims([2]), ..padded([2, 0], 2, [2, 1]) };
        assert_eq!(of_filter.macs(&sized([2, 10, 4]), &sized([20, 2, 5])), Ok(count(2 * 10 * 3 * 4 * 5)));
    }

    #[test]
    fn wide_margins_are_no_transposition() {
        for (margin, positions) in [(2, 10), (4, 14)] {
            let forward = padded([0, 2], 2, [margin; 2]);
            assert_eq!(forward.macs(&sized([1, 8, 2]), &sized([3, 2, 4])), Ok(count(positions * 3 * 2 * 4)));
        }
    }

    #[test]
    fn gathered_slices_lie_on_the_offset_axes() {
        let columns = Gather { offset_axes: &[0], dropped_axes: &[1], coordinate_axis: 2, slice: &dims([64, 1]) };
        assert_eq!(columns.shape(&dims([3, 7, 1])), Ok(sized([64, 3, 7])));
        assert_eq!(columns.shape(&dims([3, 7])), Ok(sized([64, 3, 7])));
    }
}
