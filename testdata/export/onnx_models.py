"""Small ONNX models in the standard's text syntax, with their MACs worked out by arithmetic.

An input named `w_…` becomes a stored weight, and one named `k_…` a stored tensor that is no parameter.
"""

from dataclasses import dataclass, field


@dataclass
class Case:
    name: str
    text: str
    macs: int
    opset: int = 21
    producer: str = "pytorch"
    inputs: dict[str, list[int]] = field(default_factory=dict)
    # Where the stored weights are packed, or lie in attributes.
    params: int | None = None
    # False if the data decides a size, or onnxruntime has no kernel for the CPU.
    runs: bool = True


CASES = [
    Case(
        "convolutions",
        """g (float[batch,4,height,width] x, float[6,2,3,3] w_conv, float[6] w_bias, float[6] w_scale, float[6] w_shift,
              float[6] w_mean, float[6] w_variance, float[6,1,2,2] w_up, float[5,3] w_out) => (float[] y) {
            a = Conv <group=2, strides=[2,1], dilations=[1,2], pads=[1,0,0,2]> (x, w_conv, w_bias)
            b = BatchNormalization (a, w_scale, w_shift, w_mean, w_variance)
            c = MaxPool <kernel_shape=[2,3], strides=[2,2], ceil_mode=1> (b)
            d = ConvTranspose <group=3, strides=[2,2], output_padding=[1,0]> (c, w_up)
            scales = Constant <value_floats=[1.0,1.0,1.5,0.5]> ()
            e = Resize <mode="linear"> (d, "", scales)
            f = AveragePool <kernel_shape=[3,3], strides=[2,2], auto_pad="SAME_UPPER"> (e)
            h = GlobalAveragePool (f)
            i = Flatten (h)
            y = Gemm <transB=1> (i, w_out)
        }""",
        macs=2 * (6 * 5 * 10 * 18 + 6 * 3 * 5 * 4 + 15),
        inputs={"x": [2, 4, 11, 12]},
    ),
    Case(
        "shapes",
        """g (float[batch,length,12] x, float[3,4] w_matrix, float[1] k_scale, float[4,1] w_head, float[1] w_bias)
            => (float[] y, float[] p, float[] q) {
            outer = Shape <end=2> (x)
            heads = Constant <value_ints=[-1,3]> ()
            target = Concat <axis=0> (outer, heads)
            a = Reshape (x, target)
            last = Constant <value_ints=[-1]> ()
            first = Constant <value_ints=[-9223372036854775807]> ()
            axis = Constant <value_ints=[1]> ()
            step = Constant <value_ints=[-2]> ()
            b = Slice (a, last, first, axis, step)
            c = MatMul (b, w_matrix)
            d = Mul (c, k_scale)
            e = MatMul (d, w_head)
            y = Add (e, w_bias)
            kept = Constant <value_ints=[0,-1]> ()
            f = Reshape (d, kept)
            pads = Constant <value_ints=[1,2]> ()
            h = Pad (f, pads, "", axis)
            p, q = Split <axis=1, num_outputs=2> (h)
        }""",
        macs=2 * 4 * 4 * (12 + 4),
        inputs={"x": [2, 7, 12]},
    ),
    Case(
        "scalars",
        """g (float[2,3] x, float "w_block.alpha", float "k_block.eps") => (float[] y) {
            a = Mul (x, "w_block.alpha")
            y = Add (a, "k_block.eps")
        }""",
        macs=0,
    ),
    Case(
        "opset9",
        """g (float[1,2,6,6] x) => (float[] y) {
            a = Slice <starts=[1], ends=[100], axes=[2]> (x)
            b = Pad <pads=[0,0,1,0,0,0,1,2]> (a)
            scales = Constant <value=float[4] {1,1,2,2}> ()
            c = Upsample (b, scales)
            d, indices = TopK <k=3> (c)
            e = ReduceSum <axes=[1], keepdims=0> (d)
            y = Unsqueeze <axes=[0,4]> (e)
        }""",
        macs=0,
        opset=9,
    ),
    Case(
        "recurrent",
        """g (float[length,batch,5] x, float[2,12,5] w_in, float[2,12,3] w_state, float[2,24] w_bias,
              float[1,12,3] w_gru_in, float[1,12,4] w_gru_state, float[1,3,4] k_start) => (float[] y) {
            "", h = LSTM <hidden_size=3, direction="bidirectional"> (x, w_in, w_state, w_bias)
            y = GRU <hidden_size=4> (h, w_gru_in, w_gru_state, "", "", k_start)
        }""",
        macs=7 * 3 * 2 * 12 * (5 + 3) + 2 * 3 * 12 * (3 + 4),
        inputs={"x": [7, 3, 5]},
    ),
    Case(
        "quantized",
        """g (float[3,32] x, uint8[8,2,8] w_packed, float[16] k_scales, int8[8,4] w_matrix, float[4] k_columns,
              int8[4,2] w_last, float[2] k_last) => (float[] y) {
            a = com.microsoft.MatMulNBits <K=32, N=8, bits=4, block_size=16> (x, w_packed, k_scales)
            b, scale, zero = DynamicQuantizeLinear (a)
            c = MatMulInteger (b, w_matrix, zero)
            d = Cast <to=1> (c)
            both = Mul (scale, k_columns)
            e = Mul (d, both)
            last = DequantizeLinear (w_last, k_last)
            y = MatMul (e, last)
        }""",
        macs=3 * (32 * 8 + 8 * 4 + 4 * 2),
        params=32 * 8 + 8 * 4 + 4 * 2,
    ),
    Case(
        "attention",
        """g (float[2,5,16] x, float[16,48] w_qkv, float[48] w_bias, float[16] w_scale, float[2,7,16] memory,
              float[2,7,8] shared) => (float[] y) {
            a = com.microsoft.Attention <num_heads=2> (x, w_qkv, w_bias)
            b, "", "", sum = com.microsoft.SkipSimplifiedLayerNormalization (a, x, w_scale)
            c = com.microsoft.MultiHeadAttention <num_heads=2> (b, memory, memory)
            y = Attention <q_num_heads=2, kv_num_heads=1> (c, shared, shared)
        }""",
        macs=2 * 5 * 16 * (48 + 2 * 5 + 2 * 7 + 2 * 7),
        opset=23,
    ),
    Case(
        "experts",
        """g (float[5,16] x, float[5,4] routes, uint8[4,32,8] w_up, float[4,32] k_up, uint8[4,16,16] w_down,
              float[4,16] k_down) => (float[] y) {
            y = com.microsoft.QMoE <k=2> (x, routes, w_up, k_up, "", w_down, k_down)
        }""",
        macs=5 * 2 * 2 * 16 * 32,
        params=4 * 2 * 16 * 32,
        runs=False,
    ),
    Case(
        "rotary",
        """g (float[1,1,6] positions, float[4] k_frequencies) => (float[] y) {
            axes = Constant <value_ints=[0,2]> ()
            column = Unsqueeze (k_frequencies, axes)
            angles = MatMul (column, positions)
            both = Concat <axis=1> (angles, angles)
            y = Cos (both)
        }""",
        macs=4 * 6,
    ),
    Case(
        "tables",
        """g (float[1,6,4] x, uint8[4,4] w_matrix, float[6,4] w_positions, float[3,4] w_coarse, float[6,2] w_left,
              float[2,4] w_right, uint8[6,4] k_causal, float[4,2] w_last) => (float[] y) {
            a, scale, zero = DynamicQuantizeLinear (x)
            b = MatMulInteger (a, w_matrix, zero)
            c = Cast <to=1> (b)
            d = Add (c, w_positions)
            scales = Constant <value_floats=[2.0,1.0]> ()
            fine = Resize (w_coarse, "", scales)
            e = Add (d, fine)
            product = MatMul (w_left, w_right)
            f = Add (e, product)
            anchors = Constant <value_floats=[1.0,2.0,3.0,4.0]> ()
            h = Mul (f, anchors)
            allowed = Cast <to=9> (k_causal)
            i = Where (allowed, h, x)
            y = MatMul (i, w_last)
        }""",
        macs=6 * 4 * (4 + 2 + 2),
    ),
    Case(
        "growing-loop",
        """g (float[1,4] x, float[4,4] w_step) => (float[] cache, float[] rows) {
            limit = Constant <value_int=100> ()
            start = Constant <value=bool {1}> ()
            cache, rows = Loop (limit, start, x) <body = b (int64 i, bool go, float[] old)
                => (bool more, float[] new, float[] row) {
                all = MatMul (old, w_step)
                axis = Constant <value_ints=[0]> ()
                row = ReduceSum (all, axis)
                new = Concat <axis=0> (old, row)
                four = Constant <value_int=4> ()
                more = Less (i, four)
            }>
        }""",
        macs=(1 + 2 + 3 + 4 + 5) * 16,
    ),
    Case(
        "scan",
        """g (float[batch,length,3] x, float[batch,4] state, float[3,4] w_in) => (float[] last, float[] all) {
            last, all = Scan (state, x) <num_scan_inputs=1, scan_input_axes=[1], scan_output_axes=[1],
                body = b (float[] old, float[] row) => (float[] new, float[] out) {
                product = MatMul (row, w_in)
                new = Add (old, product)
                out = Relu (new)
            }>
        }""",
        macs=2 * 9 * 12,
        inputs={"x": [2, 9, 3], "state": [2, 4]},
    ),
    Case(
        "sequences",
        """g (float[5,3] x, float[3,2] w_matrix) => (float[] y, float[] z) {
            rows = SplitToSequence (x)
            count = SequenceLength (rows)
            start = Constant <value=bool {1}> ()
            empty = SequenceEmpty ()
            filled = Loop (count, start, empty) <body = b (int64 i, bool go, seq(float[]) old)
                => (bool more, seq(float[]) new) {
                row = SequenceAt (rows, i)
                product = MatMul (row, w_matrix)
                new = SequenceInsert (old, product)
                more = Identity (go)
            }>
            y = ConcatFromSequence <axis=0> (filled)
            unlike = SequenceConstruct (x, y)
            z = ConcatFromSequence <axis=1> (unlike)
        }""",
        macs=5 * 6,
    ),
    Case(
        "functions",
        """g (float[1,2,8,8] x, float[2,2,1,1] w_filter) => (float[] y) {
            a = local.Conv <steps=[2,2]> (x, w_filter)
            y = local.Conv (a, w_filter)
        }
        <domain: "local", opset_import: ["" : 21]>
        Conv <steps: ints = [1,4]> (data, filter, bias) => (out) {
            out = Conv <strides: ints = @steps> (data, filter, bias)
        }""",
        macs=4 * (4 * 4 + 4 * 1),
    ),
    Case(
        "classical",
        """g (float[batch,2] x) => (int64[] label, float[] value) {
            a = ai.onnx.ml.Scaler <offset=[0.0,1.0], scale=[2.0,3.0]> (x)
            label, scores = ai.onnx.ml.LinearClassifier <classlabels_ints=[0,1,2], intercepts=[0.0,0.0,0.0],
                coefficients=[1.0,2.0,3.0,4.0,5.0,6.0]> (a)
            value = ai.onnx.ml.TreeEnsembleRegressor <n_targets=1, nodes_treeids=[0,0,0,0,0], nodes_nodeids=[0,1,2,3,4],
                nodes_modes=["BRANCH_LEQ","LEAF","BRANCH_LEQ","LEAF","LEAF"], nodes_featureids=[0,0,1,0,0],
                nodes_values=[0.5,0.0,0.5,0.0,0.0], nodes_truenodeids=[1,0,3,0,0], nodes_falsenodeids=[2,0,4,0,0],
                target_treeids=[0,0,0], target_nodeids=[1,3,4], target_ids=[0,0,0], target_weights=[1.0,2.0,3.0]> (a)
        }""",
        macs=5 * 6,
        inputs={"x": [5, 2]},
        params=4 + 9 + 2 + 3,
    ),
]

# These have tests of their own.
OTHERS = {
    "merged": """g (float[batch_size,sequence_length,4] inputs_embeds, float[batch_size,1,past_length,4] past_key,
            float[batch_size,"past_length + 1"] attention_mask, bool[1] use_cache_branch, float[4,4] w_key,
            float[4,8] w_first) => (float[] y, float[] mask) {
        mask = Relu (attention_mask)
        y = If (use_cache_branch) <
            then_branch = a () => (float[] with) { with = MatMul (past_key, w_key) },
            else_branch = b () => (float[] without) { without = MatMul (inputs_embeds, w_first) }>
    }""",
    "detector": """g (float[1,20,4] boxes, float[1,3,20] scores, float[3,8] w_head) => (float[] y) {
        most = Constant <value_ints=[5]> ()
        kept = NonMaxSuppression (boxes, scores, most)
        rows = Cast <to=1> (kept)
        y = MatMul (rows, w_head)
    }""",
    "unknown": """g (float[batch,4] x, float[4,6] w_own, float[6,2] w_head) => (float[] y) <float[batch,6] a> {
        a = local.Mystery (x, w_own)
        y = MatMul (a, w_head)
    }""",
    "fillers": "g (float[unk__1,3,None,None] x, float[2,3,1,1] w_filter) => (float[] y) { y = Conv (x, w_filter) }",
    "contradiction": "g (float[2,5] x, float[4,3] w_matrix) => (float[] y) { y = MatMul (x, w_matrix) }",
    "cycle": "g (float[2] x) => (float[] y) { a = Add (x, y) y = Relu (a) }",
    "dangling": "g (float[2] x) => (float[] y) { y = Add (x, lost) }",
    "recursion": """g (float[2] x) => (float[] y) { y = local.Again (x) }
        <domain: "local", opset_import: ["local" : 1]> Again (a) => (b) { b = local.Again (a) }""",
}
