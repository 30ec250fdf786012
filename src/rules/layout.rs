//! Where an image keeps its batch, its channels and its spatial axes.

use super::prelude::*;

/// An image of any number of spatial axes, whatever their order in memory.
#[derive(Clone, PartialEq, Debug)]
pub struct Image {
    pub batch: Dim,
    pub spatial: Dims,
    pub channels: Dim,
}

impl Image {
    pub fn elements(&self) -> Count {
        Count::product(&self.spatial) * self.batch * self.channels
    }
}

#[derive(Clone, PartialEq, Debug)]
pub struct Layout {
    batch: usize,
    spatial: Axes,
    channels: usize,
}

impl Layout {
    /// Any order of the axes, each of which must be named once.
    pub fn new(batch: i64, spatial: &[i64], channels: i64) -> Outcome<Self> {
        let rank = spatial.len() + 2;
        let layout =
            Self { batch: axis_of(batch, rank)?, spatial: axes_of(spatial, rank)?, channels: axis_of(channels, rank)? };
        let is_named = |axis| axis == layout.batch || axis == layout.channels || layout.spatial.contains(&axis);
        if !(0..rank).all(is_named) {
            contradiction!("the axes {batch}, {spatial:?} and {channels} repeat one");
        }
        Ok(layout)
    }

    /// NHWC and its kin.
    pub fn channels_last(rank: usize) -> Outcome<Self> {
        check_rank(rank)?;
        Ok(Self { batch: 0, spatial: (1..rank - 1).collect(), channels: rank - 1 })
    }

    /// NCHW and its kin.
    pub fn channels_first(rank: usize) -> Outcome<Self> {
        check_rank(rank)?;
        Ok(Self { batch: 0, spatial: (2..rank).collect(), channels: 1 })
    }

    pub fn rank(&self) -> usize {
        self.spatial.len() + 2
    }

    pub fn has_channels_outermost(&self) -> bool {
        self.channels == 0
    }

    pub fn has_batch_at_an_end(&self) -> bool {
        self.batch == 0 || self.batch == self.rank() - 1
    }

    pub fn split(&self, shape: &Shape) -> Outcome<Image> {
        let dims = ranked(shape, self.rank())?;
        let spatial = self.spatial.iter().map(|&axis| dims[axis]).collect();
        Ok(Image { batch: dims[self.batch], spatial, channels: dims[self.channels] })
    }

    pub fn join(&self, image: &Image) -> Shape {
        let mut dims = Dims::from_elem(ANY, self.rank());
        (dims[self.batch], dims[self.channels]) = (image.batch, image.channels);
        for (&axis, &size) in self.spatial.iter().zip(&image.spatial) {
            dims[axis] = size;
        }
        dims.into()
    }
}

fn check_rank(rank: usize) -> Outcome<()> {
    if rank < 2 {
        contradiction!("the input must have rank 2 or more");
    }
    Ok(())
}

#[cfg(test)]
pub(super) fn image<const AXES: usize>(batch: i64, spatial: [i64; AXES], channels: i64) -> Image {
    Image { batch: batch.into(), spatial: super::testing::dims(spatial), channels: channels.into() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::*;

    #[test]
    fn one_image_in_three_layouts() {
        let photo = Layout::channels_last(4).unwrap().split(&sized([8, 48, 64, 3])).unwrap();
        assert_eq!(photo, image(8, [48, 64], 3));
        assert_eq!(Layout::channels_first(4).unwrap().join(&photo), sized([8, 3, 48, 64]));
        assert_eq!(Layout::new(3, &[2, 0], 1).unwrap().join(&photo), sized([64, 3, 48, 8]));
    }

    #[test]
    fn a_layout_names_each_axis_once() {
        assert!(is_refused(Layout::new(0, &[1, 1], 3)) && is_refused(Layout::channels_last(1)));
        assert!(is_refused(Layout::channels_last(4).unwrap().split(&sized([8, 48, 3]))));
    }
}
