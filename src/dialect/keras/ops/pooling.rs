//! Pooling.

use super::prelude::*;
use crate::rules::pooling;

pub const OPS: &[Op] = &[
    op(
        "MaxPooling1D MaxPooling2D MaxPooling3D AveragePooling1D AveragePooling2D AveragePooling3D",
        pooled,
        flops("window × output elements", |n| Ok(pooling::flops(&pool(n), n.out_size()))).of(Kind::Pooling),
    )
    .typed(POLICY),
    op("GlobalAveragePooling1D GlobalAveragePooling2D GlobalAveragePooling3D", global, MEAN.of(Kind::Pooling))
        .typed(POLICY),
    op("GlobalMaxPooling1D GlobalMaxPooling2D GlobalMaxPooling3D", global, REDUCTION.of(Kind::Pooling)).typed(POLICY),
    op("AdaptiveAveragePooling1D AdaptiveAveragePooling2D AdaptiveAveragePooling3D", adaptive, MEAN.of(Kind::Pooling))
        .typed(POLICY),
    op("AdaptiveMaxPooling1D AdaptiveMaxPooling2D AdaptiveMaxPooling3D", adaptive, REDUCTION.of(Kind::Pooling))
        .typed(POLICY),
];

fn pool(n: &Args) -> Dims {
    per_axis(n, "pool_size", spatial_axes(n))
}

fn pooled(n: &Args) -> Outcome<Shape> {
    let mut sliding = sliding(n)?;
    if sliding.strides.is_empty() {
        sliding.strides = pool(n);
    }
    Ok(layout(n)?.join(&pooling::pooled(&image(n)?, &pool(n), &sliding)?))
}

fn global(n: &Args) -> Outcome<Shape> {
    let x = image(n)?;
    Ok(if n.flag("keepdims") { layout(n)?.join(&pooling::global(&x)) } else { shape![x.batch, x.channels] })
}

fn adaptive(n: &Args) -> Outcome<Shape> {
    with_spatial(n, |sizes| Ok(per_axis(n, "output_size", sizes.len())))
}
