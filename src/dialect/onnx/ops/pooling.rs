//! Pooling.

use super::convolution::{layout, sliding};
use super::prelude::*;
use crate::rules::layout::{Image, Layout};
use crate::rules::pooling;

pub const POOL: Cost =
    flops("window × output elements", |n| Ok(pooling::flops(&n.sizes("kernel_shape"), n.out_size()))).of(Kind::Pooling);

pub const OPS: &[Op] = &[
    op("AveragePool LpPool", pool, POOL),
    multi("MaxPool", &[out("Y"), out("Indices").typed(INT64)], |n| n.listed(vec![pool(n)?; 2]), POOL),
    op("GlobalAveragePool GlobalLpPool GlobalMaxPool", global_pool, EACH_INPUT.of(Kind::Pooling)),
    op("MaxUnpool", unpool, FREE),
];

pub const RUNTIME: &[Op] = &[op("NhwcMaxPool MaxpoolWithMask", pool, POOL)];

fn windowed(n: &Args) -> Outcome<(Layout, Image, Dims)> {
    n.require("kernel_shape");
    let window = n.sizes("kernel_shape");
    let layout = layout(n, window.len() + 2)?;
    let x = layout.split(n.shape(0))?;
    Ok((layout, x, window))
}

pub fn pool(n: &Args) -> Outcome<Shape> {
    let (layout, x, window) = windowed(n)?;
    Ok(layout.join(&pooling::pooled(&x, &window, &sliding(n)?)?))
}

pub fn global_pool(n: &Args) -> Outcome<Shape> {
    let layout = layout(n, n.dims(0)?.len())?;
    Ok(layout.join(&pooling::global(&layout.split(n.shape(0))?)))
}

fn unpool(n: &Args) -> Outcome<Shape> {
    let (layout, x, window) = windowed(n)?;
    if n.has(2) {
        return Ok(n.vector_of(2, layout.rank())?.into());
    }
    Ok(layout.join(&Image { spatial: sliding(n)?.spread(&x.spatial, &window, &[])?, ..x }))
}
