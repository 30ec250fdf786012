"""ONNX models for the corners of the specification, and for the ops of other domains. See onnx_models.py."""

from onnx_models import Case

CASES = [
    Case(
        "corners",
        """g (float[1,2,5] x, float[2,3,1] w_short, float[2,3,4] w_long, float16[2,4] half, float16[4] w_scale,
              double[3,2] rows, int32[3] ids) => (float[] y) {
            y = ConvTranspose <auto_pad="SAME_UPPER", strides=[3]> (x, w_short)
            whole = ConvTranspose <auto_pad="SAME_LOWER", strides=[3]> (x, w_long)
            start = Constant <value_float=0.0> ()
            limit = Constant <value_float=0.6> ()
            step = Constant <value_float=0.2> ()
            steps = Range (start, limit, step)
            normed, mean, deviation = LayerNormalization (half, w_scale)
            hashes = com.microsoft.MurmurHash3 (ids)
            value = ai.onnx.ml.TreeEnsembleRegressor <n_targets=1, nodes_treeids=[0], nodes_nodeids=[0],
                nodes_featureids=[0], nodes_modes=["LEAF"], nodes_values=[0.0], nodes_truenodeids=[0],
                nodes_falsenodeids=[0], target_treeids=[0], target_nodeids=[0], target_ids=[0],
                target_weights=[1.0]> (rows)
        }""",
        macs=10 * 3 * (1 + 4),
        params=6 + 24 + 4 + 1,
    ),
    Case("opset7", "g (float[2,3] x) => (float[] y) { y, mask = Dropout (x) }", macs=0, opset=7),
    Case(
        "unread",
        """g (float[2,3] x, float[3,3] w_matrix) => (float[] y) {
            y, second = local.Both (x, w_matrix)
            third, fourth = local.Both (x, w_matrix)
        }
        <domain: "local", opset_import: ["" : 21]>
        Both (a, b) => (c, d) { c = MatMul (a, b) d = MatMul (c, b) }""",
        macs=4 * 18,
    ),
    Case(
        "caches",
        """g (float[1,1,32] q, float[1,1,16] k, uint8[1,1,5,8] packed, float[1,1,4,16] window, float[1] k_scale)
            => (float[] y) {
            before = Constant <value=int32[1] {5}> ()
            total = Constant <value=int32 {6}> ()
            y, keys, values = com.microsoft.GroupQueryAttention <num_heads=2, kv_num_heads=1, kv_cache_bit_width=4,
                k_quant_type="PER_TENSOR", v_quant_type="PER_TENSOR">
                (q, k, k, packed, packed, before, total, "", "", "", "", "", k_scale, k_scale)
            z, last_keys, last_values = com.microsoft.GroupQueryAttention <num_heads=2, kv_num_heads=1,
                sliding_window_cache=1, local_window_size=4> (q, k, k, window, window, before, total)
        }""",
        macs=2 * 32 * (6 + 4),
    ),
    Case(
        "stateful",
        """g (float[2,6,5] x, float[6,1,4] w_filter, float[2,5,12] wide, float[1,2,4,4] image, float[2,3,3,3] w_up)
            => (float[] y) {
            a, state = com.microsoft.CausalConvWithState <dilation=2> (x, w_filter)
            b = Transpose <perm=[0,2,1]> (a)
            c, last = com.microsoft.CausalConvWithState <channels_last=1> (b, w_filter)
            y, memory = com.microsoft.LinearAttention <q_num_heads=2, kv_num_heads=4, update_rule="linear">
                (c, wide, wide)
            pads = Constant <value_ints=[1,0,1,2]> ()
            up = com.microsoft.ConvTransposeWithDynamicPads <strides=[2,2]> (image, w_up, pads)
        }""",
        macs=2 * 60 * 4 + 2 * 5 * 3 * 3 * (4 + 4) + 32 * 27,
    ),
    Case(
        "few-bits",
        """g (float[1,8,8,2] x, float[18,4] w_first, float[4,3] w_last, float[4] k_scales, float[4,3] k_thresholds,
              float k_one) => (float[] y) {
            a = qonnx.custom_op.general.Im2Col <kernel_size=[3,3], stride=[1,1], pad_amount=[1,1,1,1]> (x)
            first = onnx.brevitas.Quant (w_first, k_scales, k_one, k_one)
            b = MatMul (a, first)
            c = finn.custom_op.general.MultiThreshold <data_layout="NHWC"> (b, k_thresholds)
            d = qonnx.custom_op.general.MaxPoolNHWC <kernel_shape=[2,2], strides=[2,2], pads=[0,0,0,0]> (c)
            e = qonnx.custom_op.general.QuantAvgPool2d <kernel=2, stride=2, data_layout="NHWC"> (d)
            last = onnx.brevitas.BipolarQuant (w_last, k_one)
            y = qonnx.custom_op.general.XnorPopcountMatMul (e, last)
        }""",
        macs=64 * 18 * 4 + 4 * 4 * 3,
        runs=False,
    ),
    Case(
        "padded-boxes",
        """g (float[2,20,4] boxes, float[2,20,6] gates, float[4,3] w_head) => (float[] y) {
            scores = com.microsoft.SwiGLU (gates)
            count, kept, best, classes = TRT.EfficientNMS_TRT <max_output_boxes=5> (boxes, scores)
            y = MatMul (kept, w_head)
        }""",
        macs=2 * 5 * 4 * 3,
        runs=False,
    ),
    Case(
        "tokenizer",
        "g (string[1] text) => (int64[length] ids) { ids = ai.onnx.contrib.BertTokenizer (text) }",
        macs=0,
        runs=False,
    ),
    Case(
        "simplified",
        """g (float[1,4] x, float[5] "k_/Constant_2_output_0", float[4,5] w_matrix, float[5] w_bias) => (float[] y) {
            a = MatMul (x, w_matrix)
            b = Add (a, w_bias)
            y = MatMul (b, "k_/Constant_2_output_0")
        }""",
        macs=20 + 5,
        producer="onnx.quantize",
    ),
    Case(
        "box-decoding",
        """g (float[6,2] x, float[6,1] "k_/Constant_output_0", float[6,2] "k_onnx::Add_7") => (float[] y) {
            a = Mul (x, "k_/Constant_output_0")
            b = Add (a, "k_onnx::Add_7")
            size = Constant <value_floats=[640.0,480.0]> ()
            y = Div (b, size)
        }""",
        macs=0,
    ),
]
