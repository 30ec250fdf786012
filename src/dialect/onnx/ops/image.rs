//! Decoding, cropping and rearranging an image's pixels.

use super::prelude::*;
use crate::rules::blocks;
use crate::rules::layout::{Image, Layout};

pub const OPS: &[Op] = &[
    op("DepthToSpace", |n| blocked(n, blocks::depth_to_space), FREE).role(Role::Move),
    op("SpaceToDepth", |n| blocked(n, blocks::space_to_depth), FREE).role(Role::Move),
    op("Col2Im", columns_to_image, EACH_INPUT),
    op("Crop", cropped, FREE),
    op("ImageDecoder", decoded, FREE).typed(UINT8),
];

fn blocked(n: &Args, rule: fn(&Image, Dim) -> Outcome<Image>) -> Outcome<Shape> {
    let layout = Layout::channels_first(4)?;
    Ok(layout.join(&rule(&layout.split(n.shape(0))?, n.int("blocksize").into())?))
}

fn columns_to_image(n: &Args) -> Outcome<Shape> {
    let [batch, rows, _] = n.fixed(0)?;
    Ok(shape![batch, exact_quotient(rows, Dim::product(&n.vector(2)?))?, ..n.vector(1)?])
}

fn cropped(n: &Args) -> Outcome<Shape> {
    let [batch, channels, height, width] = n.fixed(0)?;
    match (&n.sizes("scale")[..], &n.sizes("border")[..]) {
        (size @ [_, _], _) => Ok(shape![batch, channels, ..size]),
        (_, &[left, top, right, bottom]) => Ok(shape![batch, channels, height - top - bottom, width - left - right]),
        _ => contradiction!("attribute `border` must have four values"),
    }
}

fn decoded(n: &Args) -> Outcome<Shape> {
    Ok(shape![by_data(), by_data(), if n.text("pixel_format") == "Grayscale" { 1 } else { 3 }])
}
