"""Arithmetic, layers, optimizers, signals, images and random numbers."""

from typing import Any

import tensorflow as tf
from op_graphs import Const, Fed, Node
from tensorflow.lite.experimental.microfrontend.python.ops import audio_microfrontend_op  # noqa: F401

from .notation import (
    IMAGE,
    POOLED,
    POOLED_3D,
    SHAPE,
    VOLUME,
    WINDOW,
    WINDOW_3D,
    X,
    f32,
    i32,
    i64,
    inferred,
    ran,
    varying,
)

# Arithmetic
ran("BesselI0 BesselI1 BesselJ0 BesselJ1 BesselK0 BesselK0e BesselK1 BesselK1e BesselY0 BesselY1", X, flops=6)
ran("Dawsn Expint FresnelCos FresnelSin Spence", X, flops=6)
ran("IgammaGradA", X, [3], flops=6)
ran("Mul", IMAGE, [1, 1, 3], renamed="Prelu", flops=288)
for name in ("GatherTree", "Addons>GatherTree"):
    # The result has the type and shape of the first input, the ids by step, example and beam.
    ran("Identity", Const([[[1, 2]], [[3, 4]]]), renamed=name, flops=0)
ran("_UnaryOpsComposition", X, op_names=["Relu", "Tanh"], flops=12)
inferred("AccumulateNV2", (X, X, X), shape=X, flops=12)
inferred("StochasticCastToInt", X, [1], [2], Tout=i32)
inferred("BoostedTreesBucketize", ([5], [5]), (Fed([1, 2, 3]), Fed([1])), flops=5 * 2 + 5 * 1)
inferred("BoostedTreesPredict", None, ([5, 1], [5, 1]), logits_dimension=3)
ran("IsotonicRegression", X)
inferred("TileGrad", [4, 9], Const([2, 3]), outputs=[X], flops=30)
inferred("ParallelConcat", ([1, 3], [1, 3]), shape=X)
ran("HostConst", dtype=i32, value=tf.make_tensor_proto([1, 2, 3]))
inferred("ImmutableConst PlaceholderV2 FakeParam InfeedDequeue CollectiveBcastRecv", shape=X)
varying("UniqueWithCountsV2", Fed([[1, 2], [1, 2], [3, 4]]), Const([0]))
varying("Unique UniqueWithCounts", Fed([1, 2, 3]))
varying("Where", Fed([[1, 1], [1, 1]]), T=tf.bool)
varying("DynamicPartition", [4, 3], Fed([0, 1, 1, 1]), num_partitions=2)
varying("DynamicPartition", [4, 3], Fed([2, 2, 2, 2]), num_partitions=3)
varying("ListDiff", Fed([1, 2, 3]), Fed([4]))
varying(
    "SparseSegmentSumGradV2 SparseSegmentMeanGradV2 SparseSegmentSqrtNGradV2",
    [2, 5],
    Fed([0, 3, 4]),
    Fed([0, 0, 1]),
    Const(9),
)

# Layers
ran("BatchNormWithGlobalNormalization", IMAGE, [3], [3], [3], [3], flops=2 * 288)
ran("BatchNormWithGlobalNormalizationGrad", IMAGE, [3], [3], [3], IMAGE)
inferred(
    "_FusedBatchNormEx",
    [2, 6, 6, 4],
    [4],
    [4],
    [4],
    [4],
    ([2, 6, 6, 4],),
    U=f32,
    activation_mode="Relu",
    is_training=False,
    flops=4 * 288,
)
inferred(
    "Conv2DBackpropInputV2 Conv2DBackpropFilterV2", IMAGE, [3, 3, 3, 5], [2, 4, 3, 5], **WINDOW, macs=2 * 4 * 3 * 5 * 27
)
ran("Conv3DBackpropInput Conv3DBackpropFilter", VOLUME, [1, 2, 3, 3, 5], [2, 2, 3, 4, 5], **WINDOW_3D, macs=240 * 18)
inferred("_FusedConv3D", VOLUME, [1, 2, 3, 3, 5], ([5],), **WINDOW_3D, fused_ops=["BiasAdd"], flops=240 * 37)
for name in ("", "FusedDepthwiseConv2dNative"):
    inferred(
        "_FusedDepthwiseConv2dNative",
        IMAGE,
        [3, 3, 3, 2],
        ([6],),
        **WINDOW,
        fused_ops=["BiasAdd", "Relu6"],
        renamed=name,
        flops=144 * 20,
    )
ran("MaxPool3DGradGrad", VOLUME, POOLED_3D, VOLUME, ksize=[1, 2, 2, 2, 1], **WINDOW_3D)
inferred("MaxPoolGradGradWithArgmax", IMAGE, IMAGE, POOLED, ksize=[1, 2, 2, 1], **WINDOW)
ran("FractionalAvgPoolGrad", Const([1, 4, 4, 1]), [1, 2, 2, 1], Fed([0, 2, 4]), Fed([0, 2, 4]))
ran("FractionalMaxPoolGrad", [1, 4, 4, 1], [1, 2, 2, 1], [1, 2, 2, 1], Fed([0, 2, 4]), Fed([0, 2, 4]))
inferred("CTCLossV2", [5, 2, 4], Fed([[0, 0], [1, 0]]), Fed([1, 2]), Fed([5, 5]))
inferred("TopK", [2, 9], k=3, flops=18 * 2)
inferred("ApproxTopK", [9, 2], k=3, reduction_dimension=0, flops=18 * 2)
inferred("TopKUnique TopKWithUnique KthOrderStatistic", [2, 9], k=3)
ran("NearestNeighbors", [5, 3], [4, 3], Const(2), macs=5 * 4 * 3)

# Two layers in both directions, over 5 steps of a batch of 3, from 7 inputs to 6 units
STATE, RESULT = [4, 3, 6], [5, 3, 12]
LSTM_MACS = 15 * 2 * 4 * 6 * ((7 + 6) + (12 + 6))
inferred("CudnnRNN CudnnRNNV2", [5, 3, 7], STATE, STATE, [999], direction="bidirectional", macs=LSTM_MACS)
inferred("CudnnRNNV3", [5, 3, 7], STATE, STATE, [999], [3], direction="bidirectional", macs=LSTM_MACS)
inferred("CudnnRNNV3", [5, 3, 7], [1, 3, 2], [1, 3, 6], [999], [3], num_proj=2, macs=15 * (4 * 6 * (7 + 2) + 6 * 2))
inferred(
    "CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3",
    [5, 3, 7],
    STATE,
    STATE,
    [999],
    direction="bidirectional",
    macs=2 * LSTM_MACS,
)
inferred(
    "CudnnRNNCanonicalToParams CudnnRNNCanonicalToParamsV2", [], [], [], ([6, 7], [6, 6]), ([6], [6]), outputs=[[90]]
)
inferred("CudnnRNNParamsToCanonical CudnnRNNParamsToCanonicalV2", [], [], [], [90])
inferred("CudnnRNNParamsSize")

# Optimizers, which here change 2 rows of 3
ROWS, TABLE, PICKS = [2, 3], [5, 3], [2]
for prefix, variable in [("", TABLE), ("Resource", Node("VarHandleOp", shape=TABLE))]:
    inferred(f"{prefix}SparseApplyAdagradDA", *[variable] * 3, ROWS, PICKS, flops=6 * 13)
    inferred(f"{prefix}SparseApplyAdagradV2", *[variable] * 2, [], [], ROWS, PICKS, flops=6 * 7)
    inferred(f"{prefix}SparseApplyCenteredRMSProp", *[variable] * 4, [], [], [], [], ROWS, PICKS, flops=6 * 16)
    inferred(f"{prefix}SparseApplyFtrlV2", *[variable] * 3, ROWS, PICKS, flops=6 * 19)
    inferred(f"{prefix}SparseApplyProximalAdagrad", *[variable] * 2, [], [], [], ROWS, PICKS, flops=6 * 15)
    inferred(f"{prefix}SparseApplyProximalGradientDescent", variable, [], [], [], ROWS, PICKS, flops=6 * 8)
    inferred(f"{prefix}ScatterDiv {prefix}ScatterMin", variable, PICKS, ROWS, flops=6)
    inferred(f"{prefix}ScatterNdMax {prefix}ScatterNdMin {prefix}ScatterNdSub", variable, [2, 1], ROWS, flops=6)
inferred("ResourceCountUpTo", Node("VarHandleOp", dtype=i64, shape=[]))
inferred("DestroyResourceOp DisableCopyOnRead MutexV2 MutexLock ConsumeMutexLock")

# Linear algebra and signals
ran("TridiagonalMatMul", [1, 4], [1, 4], [1, 4], [4, 3], flops=12 * 5)
ran("BandedTriangularSolve", [2, 4], [4, 3])
ran("CholeskyGrad", [2, 3, 3], [2, 3, 3])
ran("MatrixExponential", [2, 3, 3])
inferred("MatrixLogarithm", [2, 3, 3])
inferred("FFTND IFFTND", [3, 4, 8], Const([4, 8]), Const([1, 2]), outputs=[[3, 4, 8]], flops=3 * 5 * 32 * 5)
inferred("RFFTND", [3, 4, 8], Const([4, 8]), Const([-2, -1]), outputs=[[3, 4, 5]], flops=3 * 5 * 32 * 5 // 2)
inferred("IRFFTND", [3, 4, 5], Const([4, 8]), Const([1, 2]), outputs=[[3, 4, 8]])
ran("AudioMicrofrontend", [4000])
ran("AudioMicrofrontend", [4000], window_size=30, window_step=20, num_channels=8, left_context=1, frame_stride=5)

# Images
BOXES = Fed([[0, 0, 1, 1], [2, 2, 3, 3], [4, 4, 5, 5]])
ran("AdjustContrast", IMAGE)
ran("RandomCrop", [8, 6, 3], Const([4, 2]))
ran("DrawBoundingBoxes", IMAGE, [2, 1, 4])
ran("ScaleAndTranslateGrad", POOLED, IMAGE, [2], [2])
ran("SampleDistortedBoundingBox", Fed([8, 6, 3]), Fed([[[0, 0, 1, 1]]]))
ran("StatelessSampleDistortedBoundingBox", Fed([8, 6, 3]), Fed([[[0, 0, 1, 1]]]), [], [2])
ran("EncodeJpegVariableQuality", [8, 6, 3])
inferred("DecodeBmp DecodeJxl DecodeWebP", channels=3)
inferred("DecodeGif")
inferred(
    "GenerateBoundingBoxProposals",
    [2, 4, 4, 3],
    [2, 4, 4, 12],
    [2, 5],
    [4, 4, 12],
    [],
    Const(20),
    post_nms_topn=7,
    flops=2 * 20 * 7 * 12,
)
for most in (2, 9):
    varying("NonMaxSuppressionV3", BOXES, [3], Const(most), Fed(0.5), Fed(0))
    varying("NonMaxSuppressionV5", BOXES, [3], Const(most), Fed(0.5), Fed(0), Fed(0))

# Random numbers
SEED = [2]
ran("RandomPoisson RandomPoissonV2", SHAPE, [4])
ran("StatelessRandomBinomial StatelessRandomUniformFullInt StatelessRandomPoisson", SHAPE, SEED)
ran("StatelessParameterizedTruncatedNormal", SHAPE, SEED, [], [], Fed(0), Fed(2))
ran("StatelessRandomGammaV3 StatelessRandomUniformFullIntV2", SHAPE, [1], [2])
ran("StatelessShuffle", X, [1], [2])
ran("StatelessRandomGetAlg Timestamp DeviceIndex")
ran("StatelessRandomGetKeyCounterAlg", SEED)
ran("SobolSample", Const(3), Const(5), Const(0))
ran("RandomIndexShuffle", [5], [3], Fed(9))
inferred("StatefulUniform StatefulUniformInt StatefulUniformFullInt StatefulStandardNormalV2", None, [], SHAPE)
inferred("StatefulTruncatedNormal StatefulRandomBinomial", None, [], SHAPE)
inferred("RngSkip")
SAMPLER: dict[str, Any] = {"num_true": 2, "num_sampled": 4, "range_max": 4}
ran("AllCandidateSampler", [3, 2], num_true=2, num_sampled=4)
ran("ThreadUnsafeUnigramCandidateSampler", [3, 2], **SAMPLER)
ran("FixedUnigramCandidateSampler", [3, 2], **SAMPLER, unigrams=[1.0] * 4)
