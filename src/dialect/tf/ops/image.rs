//! Resizing, cropping, colour, box suppression and image codecs.

use super::prelude::*;
use crate::rules::resize::Interpolation;
use crate::rules::selection::{suppression_flops, survivors};

const BILINEAR: Cost =
    flops("9 per output element: three linear interpolations", |n| interpolated(n, Interpolation::Linear));
const BICUBIC: Cost =
    flops("35 per output element: five sums of four products", |n| interpolated(n, Interpolation::Cubic));
const AREA: Cost = flops("2 per input element + 2 per output element", |n| Ok((n.size(0) + n.out_size()) * 2));
const SAMPLED: Cost = flops("9 per output element if bilinear, else 0", |n| {
    let is_nearest = n.text("method") == "nearest" || n.text("interpolation") == "NEAREST";
    interpolated(n, if is_nearest { Interpolation::Nearest } else { Interpolation::Linear })
});
const SUPPRESSION: Cost = flops("12 per overlap test, each box against each box that may be kept", |n| {
    Ok(suppression_flops(n.size(1), n.leading(1), n.scalar(2)))
});
const COMBINED_SUPPRESSION: Cost =
    flops("12 per overlap test, per class", |n| Ok(suppression_flops(n.size(1), n.fixed::<3>(1)?[1], n.scalar(2))));

const PROPOSALS: Cost = flops("12 per overlap test, among the best boxes of each image", |n| {
    let best = n.scalar(5).min(Dim::product(n.after(0, 1)?));
    Ok(suppression_flops(Count::from(best) * n.leading(0), best, most_proposals(n)))
});

pub const OPS: &[Op] = &[
    op("ResizeNearestNeighbor", resize, FREE),
    op("ExtractGlimpse ExtractGlimpseV2", resize, FREE),
    op("ResizeBilinear", resize, BILINEAR).typed(FLOAT32),
    op("ResizeBicubic", resize, BICUBIC).typed(FLOAT32),
    op("ResizeArea ScaleAndTranslate", resize, AREA).typed(FLOAT32),
    op("ResizeNearestNeighborGrad", resize, EACH_INPUT).gradient(),
    op("ResizeBilinearGrad", like::<1>, per_input!(8, 0, "four products, added up")).gradient(),
    op("ResizeBicubicGrad", like::<1>, per_input!(32, 0, "sixteen products, added up")).gradient(),
    op("ScaleAndTranslateGrad", like::<1>, AREA).gradient(),
    op("CropAndResize", |n| Ok(shape![n.leading(1), ..n.vector_of(3, 2)?, n.fixed::<4>(0)?[3]]), SAMPLED)
        .typed(FLOAT32),
    op("CropAndResizeGradImage", spelled::<3>, per_input!(8, 0, "four products, added up")).gradient(),
    op("CropAndResizeGradBoxes", like::<2>, per_input!(20, 0, "two slopes and four sums")).typed(FLOAT32).gradient(),
    op("ImageProjectiveTransformV2 ImageProjectiveTransformV3", |n| resize_to(n, 2), SAMPLED),
    op("RGBToHSV HSVToRGB", like::<0>, per_output!(4)),
    op("AdjustContrastv2", like::<0>, per_output!(4, "mean, subtract, scale and add")),
    op("AdjustHue AdjustSaturation", like::<0>, per_output!(9, "to HSV, adjust, and back")),
    op("DrawBoundingBoxes DrawBoundingBoxesV2", like::<0>, FREE),
    multi(
        "SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 StatelessSampleDistortedBoundingBox",
        &[out("begin"), out("size"), out("bboxes").typed(FLOAT32)],
        |_| Ok(vec![shape![3], shape![3], shape![1, 1, 4]]),
        FREE,
    ),
    op("NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3", kept, SUPPRESSION).typed(INT32),
    op("NonMaxSuppressionWithOverlaps", kept, EACH_INPUT).typed(INT32),
    tensors("NonMaxSuppressionV4", |n| Ok(kept_and_counted(n, 1)), SUPPRESSION)
        .outputs(&[out("selected_indices"), out("valid_outputs")])
        .typed(INT32),
    tensors("NonMaxSuppressionV5", |n| Ok(kept_and_counted(n, 2)), SUPPRESSION).outputs(&[
        out("selected_indices").typed(INT32),
        out("selected_scores"),
        out("valid_outputs").typed(INT32),
    ]),
    multi(
        "CombinedNonMaxSuppression",
        &[out("nmsed_boxes"), out("nmsed_scores"), out("nmsed_classes"), out("valid_detections").typed(INT32)],
        combined,
        COMBINED_SUPPRESSION,
    ),
    op("DecodeJpeg DecodePng DecodeBmp DecodeJxl", |n| Ok(shape![ANY, ANY, decoded_channels(n)]), FREE)
        .typed(AttributeOr("dtype", DType::U8))
        .role(Role::Decode),
    op("DecodeAndCropJpeg", |n| Ok(shape![..n.vector_of(1, 4)?[2..], decoded_channels(n)]), FREE)
        .typed(UINT8)
        .role(Role::Decode),
    op("DecodeImage", decode_any, FREE).typed(AttributeOr("dtype", DType::U8)).role(Role::Decode),
    op("DecodeGif", |_| Ok(shape![ANY, ANY, ANY, 3]), FREE).typed(UINT8).role(Role::Decode),
    op("ExtractJpegShape", |_| Ok(shape![3]), FREE).typed(AttributeOr("output_type", DType::I32)).role(Role::Decode),
    op("EncodeJpeg EncodeJpegVariableQuality", scalar, FREE).typed(STRING),
    op("EncodePng", |n| Ok(n.inner::<3>(0)?.0.into()), FREE).typed(STRING),
    op("DecodeWebP", |n| Ok(shape![ANY, ANY, ANY, decoded_channels(n)]), FREE)
        .typed(AttributeOr("dtype", DType::U8))
        .role(Role::Decode),
    op("AdjustContrast", like::<0>, per_output!(6, "mean, subtract, scale, add and clamp")).typed(FLOAT32),
    op("RandomCrop", |n| Ok(shape![..n.vector_of(1, 2)?, n.trailing(0)]), FREE),
    multi("GenerateBoundingBoxProposals", &[out("rois"), out("roi_probabilities")], proposals, PROPOSALS),
];

fn interpolated(n: &Args, kind: Interpolation) -> Outcome<Count> {
    Ok(kind.flops(n.out_size(), 2))
}

pub fn resize(n: &Args) -> Outcome<Shape> {
    resize_to(n, 1)
}

fn resize_to(n: &Args, size_input: usize) -> Outcome<Shape> {
    let [batch, _, _, channels] = n.fixed(0)?;
    Ok(shape![batch, ..n.vector_of(size_input, 2)?, channels])
}

fn kept(n: &Args) -> Outcome<Shape> {
    Ok(shape![survivors(n.leading(1), n.scalar(2))])
}

/// Some vectors with an entry per box that is kept, perhaps padded, and then how many are.
fn kept_and_counted(n: &Args, vectors: usize) -> Vec<Fact> {
    let valid = survivors(n.leading(1), n.scalar(2));
    let length = if n.flag("pad_to_max_output_size") { n.scalar(2) } else { valid };
    let mut outputs = vec![Fact::new(DType::I32, shape![length]); vectors];
    outputs.push(rules::generate::integer(DType::I32, valid));
    outputs
}

fn combined(n: &Args) -> Outcome<Vec<Shape>> {
    let [batch, _, classes] = n.fixed(1)?;
    let kept = if n.flag("pad_per_class") { n.scalar(3).min(n.scalar(2) * classes) } else { n.scalar(3) };
    Ok(vec![shape![batch, kept, 4], shape![batch, kept], shape![batch, kept], shape![batch]])
}

fn decoded_channels(n: &Args) -> Dim {
    match n.int_or("channels", 0) {
        0 => ANY,
        channels => channels.into(),
    }
}

fn decode_any(n: &Args) -> Outcome<Shape> {
    if n.flag_or("expand_animations", true) { Err(Stop::Unknown) } else { Ok(shape![ANY, ANY, decoded_channels(n)]) }
}

fn most_proposals(n: &Args) -> Dim {
    n.int_or("post_nms_topn", 300).into()
}

fn proposals(n: &Args) -> Outcome<Vec<Shape>> {
    Ok(vec![shape![n.leading(0), most_proposals(n), 4], shape![n.leading(0), most_proposals(n)]])
}
