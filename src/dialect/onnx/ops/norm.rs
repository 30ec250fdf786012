//! Normalisation and softmax.

use super::prelude::*;

pub const SCALED: &[Slot] = &[Data, Scale, Bias];
const BATCH_NORM: Cost = flops("2 per output element; 6 in training, with the mean and variance", |n| {
    let trains = if n.version >= 14 { n.flag("training_mode") } else { n.output_count() > 1 };
    Ok(n.out_size() * if trains { each::MEASURED_NORM } else { each::STORED_NORM })
})
.of_norm();
const RESPONSE_NORM: Cost =
    flops("(window + 4) per element", |n| Ok(n.size(0) * (Dim::from(n.int("size")) + each::LOCAL_RESPONSE_NORM)))
        .of(Kind::Norm);

const WITH_STATISTICS: &[Output] = &[out("Y"), out("statistic").typed(STASHED), out("statistic").typed(STASHED)];
const STASHED: Typing = AttributeOr("stash_type", DType::F32);

pub const OPS: &[Op] = &[
    multi("BatchNormalization", &[], batch_norm, BATCH_NORM)
        .slots(&[Data, Scale, Bias, Statistic, Statistic])
        .role(Role::Affine),
    op("GroupNormalization InstanceNormalization", like::<0>, MEASURED_NORM).slots(SCALED).role(Role::Affine),
    op("MeanVarianceNormalization", like::<0>, MEASURED_NORM),
    multi("LayerNormalization", WITH_STATISTICS, layer_norm, LAYER_NORM).slots(SCALED).role(Role::Affine),
    multi("RMSNormalization SimplifiedLayerNormalization", WITH_STATISTICS, layer_norm, RMS_NORM)
        .slots(SCALED)
        .role(Role::Affine),
    op("LpNormalization", like::<0>, L2_NORM),
    op("LRN", like::<0>, RESPONSE_NORM),
    op("LogSoftmax Softmax", like::<0>, SOFTMAX),
    op("Hardmax", like::<0>, EACH),
];

fn batch_norm(n: &Args) -> Outcome<Vec<Shape>> {
    if let (Some([_, channels, ..]), Some(&[own])) = (n.shape(0).dims(), n.shape(1).dims()) {
        agree(*channels, own, "the channels of the input and the scale")?;
    }
    n.listed([n.like(0), n.like(3), n.like(4), n.like(3), n.like(4)])
}

/// The statistics have size 1 on the axes that they are taken over.
fn layer_norm(n: &Args) -> Outcome<Vec<Shape>> {
    let dims = n.dims(0)?;
    let kept = axis_of(n.int_or("axis", -1), dims.len())?;
    let statistic: Shape = (0..dims.len()).map(|axis| if axis < kept { dims[axis] } else { 1.into() }).collect();
    n.listed([n.like(0), statistic.clone(), statistic])
}
