//! Custom operators that are in wide use: the runtime's own, and MediaPipe's.

use super::convolution::{FILTERED, SPREAD, undone};
use super::nn::BILINEAR;
use super::pooling::{POOL, pool};
use super::prelude::*;
use crate::rules::convolution::transposed;
use crate::rules::layout::Image;
use crate::rules::selection::suppression_flops;

/// The loader gives each of these a function that holds the TensorFlow op which it stands for.
pub const TENSORFLOW_OPS: &str = "AudioSpectrogram Mfcc MaxPool3D AvgPool3D MaxPoolWithArgmax TensorListReserve
    TensorListFromTensor TensorListStack TensorListGetItem TensorListSetItem TensorListLength TensorListElementShape
    TensorListPushBack TensorListPopBack";

/// For each of a box's two axes: 3 for its centre, 4 for half its size, and 2 for its edges.
const BOX_DECODING: i32 = 18;

const DETECTION: Cost = flops("18 per anchor to decode it; 12 per overlap test, per class in regular NMS", detecting);
const MOVED_POINTS: Cost = flops("8 per point: two sums of products", |n| Ok(n.size(0) / n.trailing(0) * 8));
const FRAMING: Cost = flops("10 per point, to turn it and to bound it", |n| Ok(n.size(0) / n.trailing(0) * 10));
const UPSAMPLING: Cost =
    macs(SPREAD, |n| Ok(undone(n)?.macs(n.size(0)))).of(Kind::Convolution).plus(bias_and_activation::<2>);

pub const OPS: &[Op] = &[
    multi("TFLite_Detection_PostProcess", detections, DETECTION).slots(&[Data, Data, Fixed]),
    op(TENSORFLOW_OPS, unknown, FREE).role(Role::Call),
    op("Convolution2DTransposeBias", upsampled, UPSAMPLING).slots(FILTERED),
    multi("MaxPoolingWithArgmax2D", |n| Ok(vec![pool(n)?; 2]), POOL),
    op("MaxUnpooling2D", unpooled, FREE),
    op("Resampler", |n| Ok(shape![..n.inner::<1>(1)?.0, n.trailing(0)]), BILINEAR),
    op("DenseImageWarp", like::<0>, BILINEAR),
    op("TransformTensorBilinear", |n| Ok(recorded(n, 0)), BILINEAR),
    op("TransformLandmarks", like::<0>, MOVED_POINTS),
    op("Landmarks2TransformMatrix", |_| Ok(shape![1, 4, 4]), FRAMING),
    op("CIRCULAR_BUFFER", |n| Ok(recorded(n, 0)), FREE),
];

/// Boxes, classes and scores, padded to the most that may be found, and then how many were.
fn detections(n: &Args) -> Outcome<Vec<Shape>> {
    let [batch, anchors, _] = n.fixed(0)?;
    agree(batch, 1.into(), "the batch and the only one that it takes")?;
    agree(anchors, n.leading(2), "the numbers of boxes and of anchors")?;
    let most = Dim::from(n.int("max_detections")) * n.int("max_classes_per_detection");
    Ok(vec![shape![batch, most, 4], shape![batch, most], shape![batch, most], shape![batch]])
}

/// Fast suppression looks only at each box's best class.
fn detecting(n: &Args) -> Outcome<Count> {
    let [batch, anchors, _] = n.fixed(0)?;
    let (boxes, classes) = (Count::product(&[batch, anchors]), Dim::from(n.int("num_classes")));
    let choosing = if n.flag("use_regular_nms") {
        suppression_flops(boxes * classes, anchors, n.int_or("detections_per_class", 100).into())
    } else {
        boxes * (classes - 1).max(0) + suppression_flops(boxes, anchors, n.int("max_detections").into())
    };
    Ok(boxes * BOX_DECODING + choosing)
}

fn upsampled(n: &Args) -> Outcome<Shape> {
    Ok(image_shape(&transposed(&image(n, 0, 2)?, &undone(n)?, 1.into(), &sliding(n, 2), &[])?))
}

fn unpooled(n: &Args) -> Outcome<Shape> {
    let x = image(n, 0, 2)?;
    Ok(image_shape(&Image { spatial: sliding(n, 2).spread(&x.spatial, &pool_window(n), &[])?, ..x }))
}
