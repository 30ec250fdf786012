//! Layers that prepare pictures, sounds, words and categories.

use super::prelude::*;
use crate::rules::convolution::Filter;
use crate::rules::fourier;
use crate::rules::resize::Interpolation;
use crate::rules::selection::search_flops;

pub const INTERPOLATED: &str = "0 for nearest, 9 per output element if bilinear, 35 if bicubic";

pub const OPS: &[Op] = &[
    op("Rescaling", like::<0>, per_output!(2, "a scale and an offset")).typed(FLOAT_POLICY).role(Role::Elementwise),
    op("Resizing", resized, flops(INTERPOLATED, |n| interpolation_flops(n, n.text_or("interpolation", "bilinear"))))
        .typed(FLOAT_POLICY),
    op("CenterCrop RandomCrop", resized, FREE).typed(FLOAT_POLICY),
    op("AutoContrast Equalization Solarization ContrastLimitedAdaptiveHistogramEqualization", like::<0>, HIDDEN)
        .typed(FLOAT_POLICY),
    op("CategoryEncoding", |n| encoded(n, "multi_hot", size(n, "num_tokens")), FREE).typed(FLOAT_POLICY),
    op("Hashing HashedCrossing", |n| encoded(n, "int", size(n, "num_bins")), FREE).typed(ENCODED),
    op("StringLookup IntegerLookup", |n| encoded(n, "int", vocabulary(n)), FREE).typed(ENCODED),
    op("TextVectorization", vectorized, FREE).typed(ENCODED),
    op(
        "Discretization",
        |n| encoded(n, "int", bins(n)),
        flops("a binary search of the boundaries per input element", |n| {
            Ok(search_flops(n.size(0), (bins(n) - 1).into()))
        }),
    )
    .typed(ENCODED),
    op(
        "STFTSpectrogram",
        |n| Spectrogram::of(n).map(|spectrogram| spectrogram.shape),
        macs("MACs = frames × channels × bins × frame length, for each of its kernels; 4 per magnitude", |n| {
            Spectrogram::of(n).map(|spectrogram| spectrogram.macs)
        })
        .plus(|n| Ok(n.out_size() * if ["real", "imag", "stft"].contains(&n.text("mode")) { 0 } else { 4 })),
    )
    .typed(FLOAT_POLICY)
    .slots(&[Data, Kernel, Kernel]),
    op(
        "MelSpectrogram",
        |n| Ok(shape![..n.inner::<1>(0)?.0, size(n, "num_mel_bins"), mel_frames(n)]),
        macs("MACs = output elements × frequency bins; a real FFT per frame", |n| {
            Ok(n.out_size() * fourier::bins(size(n, "fft_length")))
        })
        .plus(|n| {
            Ok(fourier::real_flops(Count::product(n.inner::<1>(0)?.0) * mel_frames(n), size(n, "fft_length").into()))
        }),
    )
    .typed(FLOAT_POLICY),
];

const ENCODED: Typing = By(|n| match n.text_or("output_mode", "int") {
    _ if n.flag("invert") && n.op == "StringLookup" => DType::STRING,
    "int" => DType::I64,
    _ => DType::F32,
});

pub fn interpolation_flops(n: &Args, method: &str) -> Outcome<Count> {
    let interpolation = match method {
        "nearest" => Interpolation::Nearest,
        "bilinear" => Interpolation::Linear,
        "bicubic" => Interpolation::Cubic,
        _ => return Err(Stop::Unknown),
    };
    Ok(interpolation.flops(n.out_size(), 2))
}

/// A picture may come without a batch.
pub fn with_picture_size(n: &Args, [height, width]: [Dim; 2]) -> Outcome<Shape> {
    let dims = n.shape(0).dims().map_or_else(|| Dims::from_elem(ANY, 4), Dims::from_slice);
    let (batch, [first, _, last]) = split_inner(&dims)?;
    Ok(if is_channels_first(n) { shape![..batch, first, height, width] } else { shape![..batch, height, width, last] })
}

fn resized(n: &Args) -> Outcome<Shape> {
    with_picture_size(n, [size(n, "height"), size(n, "width")])
}

fn bins(n: &Args) -> Dim {
    if n.has_attr("bin_boundaries") { size(n, "bin_boundaries") + 1 } else { Dim::declared(n.int_or("num_bins", -1)) }
}

fn vocabulary(n: &Args) -> Dim {
    let key = if n.flag("pad_to_max_tokens") { "max_tokens" } else { "vocabulary_size" };
    Dim::declared(n.int_or(key, -1))
}

fn encoded(n: &Args, default: &'static str, depth: Dim) -> Outcome<Shape> {
    let dims = n.dims(0)?;
    let outer = &dims[..dims.len().saturating_sub(1)];
    Ok(match n.text_or("output_mode", default) {
        "int" => n.like(0),
        "one_hot" if dims.len() < 2 || !n.trailing(0).is(1) => shape![..dims, depth],
        _ => shape![..outer, depth],
    })
}

/// Without a fixed length, the longest text decides it.
fn vectorized(n: &Args) -> Outcome<Shape> {
    let width = match n.text_or("output_mode", "int") {
        "int" => Dim::declared(n.int_or("output_sequence_length", -1)),
        _ => vocabulary(n),
    };
    Ok(shape![n.leading(0), width])
}

/// The sound is padded by half a transform on both sides.
fn mel_frames(n: &Args) -> Dim {
    let points = size(n, "fft_length");
    fourier::frames(n.trailing(0) + points / 2 * 2, points, size(n, "sequence_stride"))
}

/// The least power of two that holds a frame.
pub fn default_points(frame: i64) -> i64 {
    (frame.clamp(1, i32::MAX.into()) as u64).next_power_of_two() as i64
}

struct Spectrogram {
    shape: Shape,
    macs: Count,
}

impl Spectrogram {
    fn of(n: &Args) -> Outcome<Self> {
        let is_channels_first = is_channels_first(n);
        let [batch, second, third] = n.fixed(0)?;
        let (samples, channels) = if is_channels_first { (third, second) } else { (second, third) };
        let length = n.int("frame_length");
        let bins = fourier::bins(n.int_or("fft_length", default_points(length)).into());
        let filter = Filter::depthwise(&[length.into()], bins);
        let sliding =
            Sliding { strides: Dims::from_slice(&[n.int_or("frame_step", length / 2).into()]), ..sliding(n)? };
        let frames = sliding.positions(&[samples], &filter.window)?[0];
        let kernels = if ["real", "imag"].contains(&n.text("mode")) { 1 } else { 2 };
        let features = if n.text("mode") == "stft" { bins * 2 } else { bins };
        let shape = match (n.flag("expand_dims"), is_channels_first) {
            (true, true) => shape![batch, channels, frames, features],
            (true, false) => shape![batch, frames, features, channels],
            (false, true) => shape![batch, features * channels, frames],
            (false, false) => shape![batch, frames, features * channels],
        };
        Ok(Self { shape, macs: filter.macs(Count::product(&[batch, channels, frames, bins])) * kernels })
    }
}
