//! The weights that a built-in layer makes for inputs of given shapes, for a config that comes without any.

use super::{Weight, built_in};
use crate::dialect::keras::config::Layer;
use crate::dialect::keras::config::json::{self, items};
use crate::dialect::keras::ops::{attention, default_points, dense, recurrent};
use crate::dialect::keras::signature::Signature;
use crate::graph::Declared;
use crate::rules::axes::{ANY, axis_of, shape};
use crate::rules::layout::{Image, Layout};
use crate::rules::window::Sliding;
use crate::size::Dim;
use crate::tensor::{DType, Dims, Fact, Shape};

/// A weight whose shape does not follow from the inputs' gets an unknown one.
pub fn weights(layer: &Layer, signature: &Signature, inputs: &[Shape]) -> Vec<Weight> {
    let policy = &layer.config["dtype"];
    let is_mixed = policy.as_str().or(policy["config"]["name"].as_str()).is_some_and(|name| name.starts_with("mixed"));
    let dtype = json::compute_dtype(policy).filter(|dtype| dtype.is_float() && !is_mixed).unwrap_or(DType::F32);
    let plan = |name| {
        let dtype = match (name, built_in::quantization(layer)) {
            ("count", _) => DType::I64,
            (_, "" | "float8") | ("bias", _) => dtype,
            (_, "int8") => DType::I8,
            _ => DType::PACKED_I4,
        };
        built_in::named(name, Fact::new(dtype, shape(layer, name, inputs).unwrap_or_default()))
    };
    let mut weights = built_in::expected(layer, signature).into_iter().map(plan).collect();
    built_in::adapt(layer, &mut weights);
    weights
}

/// What spectral normalization keeps of the kernel that it wraps.
pub fn singular_vector(wrapper: &Layer) -> Vec<Weight> {
    let size =
        |inner: &Layer| ["units", "filters", "output_dim"].into_iter().find_map(|key| inner.config[key].as_i64());
    let outputs = wrapper.inner.first().and_then(size).map_or(ANY, Dim::declared);
    vec![Weight::new("vector_u", Fact::new(DType::F32, shape![1, outputs]), Declared::NonTrainable)]
}

pub fn shape(layer: &Layer, weight: &str, inputs: &[Shape]) -> Option<Shape> {
    let plan = Plan { layer, inputs };
    let class = layer.class;
    let shape = match class {
        "Dense" | "TernaryDense" if weight == "kernel" => shape![plan.features(0), plan.size("units")],
        "Dense" | "TernaryDense" => shape![plan.size("units")],
        "EinsumDense" => plan.einsum(weight)?,
        "Embedding" | "ReversibleEmbedding" => match weight {
            "embeddings" => shape![plan.size("input_dim"), plan.size("output_dim")],
            _ => shape![plan.size("output_dim"), plan.size("input_dim")],
        },
        "MultiHeadAttention" | "GroupedQueryAttention" => plan.projection(weight)?,
        "AdditiveAttention" => shape![plan.features(1)],
        "LayerScale" => shape![plan.size("projection_dim")],
        "Attention" => Shape::SCALAR,
        "PReLU" => plan.slopes()?,
        "STFTSpectrogram" => {
            let frame = layer.config["frame_length"].as_i64()?;
            shape![frame, 1, plan.size_or("fft_length", default_points(frame).into()) / 2 + 1]
        }
        "Normalization" if weight == "count" => Shape::SCALAR,
        _ if class.contains("Normalization") => plan.per_axis()?,
        "LocallyConnected1D" | "LocallyConnected2D" => plan.unshared(weight)?,
        _ if class.contains("Conv") => plan.convolution(weight)?,
        _ if layer.config.get("units").is_some() => plan.recurrent(weight),
        _ => return None,
    };
    shape.is_numeric().then_some(shape)
}

struct Plan<'a> {
    layer: &'a Layer<'a>,
    inputs: &'a [Shape],
}

impl Plan<'_> {
    fn size(&self, key: &str) -> Dim {
        self.size_or(key, ANY)
    }

    fn size_or(&self, key: &str, default: Dim) -> Dim {
        self.layer.config[key].as_i64().map_or(default, Dim::declared)
    }

    fn list(&self, key: &str) -> Vec<i64> {
        items(&self.layer.config[key]).iter().map(|size| size.as_i64().unwrap_or(-1)).collect()
    }

    fn sizes(&self, key: &str) -> Dims {
        self.list(key).into_iter().map(Dim::declared).collect()
    }

    fn dims(&self) -> Option<&[Dim]> {
        self.inputs.first()?.dims()
    }

    /// The last size of an input, or of the last one if there are fewer.
    fn features(&self, input: usize) -> Dim {
        let shape = self.inputs.get(input).or(self.inputs.last());
        shape.and_then(|shape| shape.dims()?.last().copied()).unwrap_or(ANY)
    }

    fn image(&self) -> Option<Image> {
        let input = self.inputs.first()?;
        let is_channels_first = self.layer.config["data_format"] == "channels_first";
        let layout = if is_channels_first { Layout::channels_first } else { Layout::channels_last };
        layout(input.rank()?).ok()?.split(input).ok()
    }

    /// Each position has a filter and a bias of its own. The second implementation stores a masked dense matrix.
    fn unshared(&self, weight: &str) -> Option<Shape> {
        if self.size_or("implementation", 1.into()).is(2) || self.layer.config["padding"] != "valid" {
            return None;
        }
        let (x, window, filters) = (self.image()?, self.sizes("kernel_size"), self.size("filters"));
        let sliding = Sliding { strides: self.sizes("strides"), ..Sliding::default() };
        let positions = sliding.positions(&x.spatial, &window).ok()?;
        Some(match weight {
            "bias" => shape![..positions, filters],
            _ => shape![Dim::product(&positions), Dim::product(&window) * x.channels, filters],
        })
    }

    fn convolution(&self, weight: &str) -> Option<Shape> {
        let (class, window) = (self.layer.class, self.sizes("kernel_size"));
        let channels = match self.layer.config["data_format"] == "channels_first" {
            true => *self.dims()?.iter().rev().nth(window.len())?,
            false => self.features(0),
        };
        let (filters, multiplier) = (self.size("filters"), self.size_or("depth_multiplier", 1.into()));
        let is_depthwise = class.starts_with("Depthwise");
        let outputs = if class.contains("LSTM") { filters * 4 } else { filters };
        Some(match weight {
            "bias" if is_depthwise => shape![channels * multiplier],
            "bias" => shape![outputs],
            "recurrent_kernel" => shape![..window, filters, outputs],
            "pointwise_kernel" => shape![..Dims::from_elem(1.into(), window.len()), channels * multiplier, filters],
            _ if is_depthwise || weight == "depthwise_kernel" => shape![..window, channels, multiplier],
            _ if class.ends_with("Transpose") => shape![..window, filters, channels],
            _ => shape![..window, channels / self.size_or("groups", 1.into()), outputs],
        })
    }

    fn recurrent(&self, weight: &str) -> Shape {
        let (class, units) = (self.layer.class, self.size("units"));
        let gates = units * recurrent::cell(class).gates();
        match weight {
            "kernel" => shape![self.features(0), gates],
            "recurrent_kernel" => shape![units, gates],
            _ if class.starts_with("CuDNN") => shape![gates * 2],
            _ if self.layer.config["reset_after"] == true => shape![2, gates],
            _ => shape![gates],
        }
    }

    fn per_axis(&self) -> Option<Shape> {
        let dims = self.dims()?;
        self.list("axis").into_iter().map(|axis| Some(dims[axis_of(axis, dims.len()).ok()?])).collect()
    }

    fn slopes(&self) -> Option<Shape> {
        let shared = self.list("shared_axes");
        let size = |(axis, &size): (i64, &Dim)| if shared.contains(&axis) { 1.into() } else { size };
        Some((0..).zip(self.dims()?).skip(1).map(size).collect())
    }

    fn einsum(&self, weight: &str) -> Option<Shape> {
        let config = self.layer.config;
        let labels = dense::Labels::new(config["equation"].as_str()?, self.dims()?, &self.sizes("output_shape"))?;
        labels.shape(if weight == "bias" { config["bias_axes"].as_str()? } else { labels.kernel })
    }

    fn projection(&self, weight: &str) -> Option<Shape> {
        let heads = attention::Heads::new(|key| self.layer.config[key].as_i64().map(Dim::declared));
        let given = Some(self.sizes("output_shape")).filter(|sizes| !sizes.is_empty());
        let outputs = given.unwrap_or_else(|| Dims::from_slice(&[self.features(0)]));
        let (owner, own) = weight.split_once('/')?;
        let (inputs, outputs) = match owner {
            "query" => (shape![self.features(0)], shape![heads.queries, heads.key_size]),
            "gate" => (shape![self.features(0)], shape![heads.queries, heads.value_size]),
            "value" => (shape![self.features(1)], shape![heads.keys, heads.value_size]),
            "key" => (shape![self.features(2)], shape![heads.keys, heads.key_size]),
            _ => (shape![heads.queries, heads.value_size], outputs.into()),
        };
        Some(if own == "bias" { outputs } else { shape![..inputs.dims()?, ..outputs.dims()?] })
    }
}
