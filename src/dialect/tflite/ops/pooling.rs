//! Pooling.

use super::prelude::*;
use crate::rules::pooling;

pub const POOL: Cost = flops("window × output elements; 1 per output for an activation", |n| {
    Ok(pooling::flops(&pool_window(n), n.out_size()) + activation_flops(n)?)
})
.of(Kind::Pooling);
const SQUARES_POOL: Cost = flops("2 × window × output elements; 1 per output for an activation", |n| {
    Ok(pooling::flops(&pool_window(n), n.out_size()) * 2 + activation_flops(n)?)
})
.of(Kind::Pooling);

pub const OPS: &[Op] = &[op("AVERAGE_POOL_2D MAX_POOL_2D", pool, POOL), op("L2_POOL_2D", pool, SQUARES_POOL)];

pub fn pool(n: &Args) -> Outcome<Shape> {
    Ok(image_shape(&pooling::pooled(&image(n, 0, 2)?, &pool_window(n), &sliding(n, 2))?))
}
