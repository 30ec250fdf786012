//! Norms, resizing and spectra.

use super::prelude::*;
use crate::rules::layout::Image;
use crate::rules::resize::Interpolation;
use crate::rules::{flops as each, fourier};

const RESPONSE_NORM: Cost = flops("(window + 4) per element", |n| {
    Ok(n.out_size() * (Dim::from(n.int_or("radius", 0)) * 2 + 1 + each::LOCAL_RESPONSE_NORM))
})
.of(Kind::Norm);
pub const BILINEAR: Cost =
    flops("9 per output element: three linear interpolations", |n| Ok(Interpolation::Linear.flops(n.out_size(), 2)));
const SPECTRUM: Cost = flops("2.5 N log2 N per transform of N points", |n| {
    Ok(fourier::real_flops(Count::product(n.inner::<2>(0)?.0), Count::product(&n.vector_of(1, 2)?)))
});
pub const OPS: &[Op] = &[
    op("SOFTMAX LOG_SOFTMAX", like::<0>, SOFTMAX),
    op("L2_NORMALIZATION", like::<0>, L2_NORM),
    op("LOCAL_RESPONSE_NORMALIZATION", like::<0>, RESPONSE_NORM),
    op("RESIZE_NEAREST_NEIGHBOR", resize, FREE),
    op("RESIZE_BILINEAR", resize, BILINEAR),
    op("RFFT2D", spectrum, SPECTRUM),
];

fn resize(n: &Args) -> Outcome<Shape> {
    Ok(image_shape(&Image { spatial: n.vector_of(1, 2)?, ..image(n, 0, 2)? }))
}

fn spectrum(n: &Args) -> Outcome<Shape> {
    let lengths = n.vector_of(1, 2)?;
    Ok(shape![..n.inner::<2>(0)?.0, lengths[0], fourier::bins(lengths[1])])
}
