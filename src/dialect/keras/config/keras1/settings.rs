//! Keras 2's names for Keras 1's classes and settings.

use serde_json::{Map, Value};

type Config = Map<String, Value>;

/// The same in every class that has them.
const RENAMED: [(&str, &str); 11] = [
    ("nb_filter", "filters"),
    ("filter_length", "kernel_size"),
    ("subsample", "strides"),
    ("subsample_length", "strides"),
    ("atrous_rate", "dilation_rate"),
    ("pool_length", "pool_size"),
    ("stride", "strides"),
    ("length", "size"),
    ("border_mode", "padding"),
    ("bias", "use_bias"),
    ("input_dtype", "dtype"),
];
const WINDOWS: [&[&str]; 2] = [&["nb_row", "nb_col"], &["kernel_dim1", "kernel_dim2", "kernel_dim3"]];
const SIDES: [&str; 4] = ["top_pad", "bottom_pad", "left_pad", "right_pad"];

/// `ordering` is that of the model's other layers.
pub fn rename(entry: &mut Value, ordering: Option<&str>) {
    let Some(class) = entry["class_name"].as_str().filter(|_| is_keras_1(entry)).map(String::from) else { return };
    let Some(config) = entry["config"].as_object_mut() else { return };
    let class = new_class(&class, config).unwrap_or(&class);
    for (old, new) in RENAMED {
        copy(config, old, new);
    }
    match class {
        "Dense" | "SimpleRNN" | "GRU" | "LSTM" => copy(config, "output_dim", "units"),
        "Concatenate" => copy(config, "concat_axis", "axis"),
        "Dot" => {
            copy(config, "dot_axes", "axes");
            config.insert("normalize".into(), (config.get("mode") == Some(&"cos".into())).into());
        }
        "ZeroPadding1D" | "ZeroPadding2D" => list_sides(config, class),
        _ => {}
    }
    join_window(config);
    if config.get("dim_ordering").and_then(Value::as_str).or(ordering) == Some("th") && !class.ends_with("1D") {
        config.entry("data_format").or_insert("channels_first".into());
    }
    entry["class_name"] = class.into();
}

/// Later versions write a `module` or a `dtype`, but for a few layers of 2.0 that have none of the old settings.
fn is_keras_1(entry: &Value) -> bool {
    entry.get("module").is_none() && entry["config"].get("dtype").is_none()
}

fn new_class(class: &str, config: &Config) -> Option<&'static str> {
    Some(match class {
        "Convolution1D" | "AtrousConvolution1D" => "Conv1D",
        "Convolution2D" | "AtrousConvolution2D" => "Conv2D",
        "Convolution3D" => "Conv3D",
        "Deconvolution2D" => "Conv2DTranspose",
        "SeparableConvolution2D" => "SeparableConv2D",
        "TimeDistributedDense" => "Dense",
        "Merge" if config.get("mode_type").is_none_or(|kind| kind == "raw") => merging(config.get("mode")?.as_str()?)?,
        _ => return None,
    })
}

fn merging(mode: &str) -> Option<&'static str> {
    Some(match mode {
        "sum" => "Add",
        "mul" => "Multiply",
        "ave" => "Average",
        "max" => "Maximum",
        "concat" => "Concatenate",
        "dot" | "cos" => "Dot",
        _ => return None,
    })
}

fn copy(config: &mut Config, old: &str, new: &str) {
    if let Some(value) = config.get(old).cloned() {
        config.entry(new).or_insert(value);
    }
}

fn join_window(config: &mut Config) {
    for keys in WINDOWS {
        let sizes: Option<Vec<Value>> = keys.iter().map(|&key| config.get(key).cloned()).collect();
        if let Some(sizes) = sizes {
            config.insert("kernel_size".into(), sizes.into());
        }
    }
}

/// The margins may be a dict, which leaves out those of 0.
fn list_sides(config: &mut Config, class: &str) {
    let Some(Value::Object(margins)) = config.get("padding") else { return };
    let sides = if class.ends_with("1D") { &SIDES[2..] } else { &SIDES };
    let listed: Vec<Value> = sides.iter().map(|&side| margins.get(side).cloned().unwrap_or(0.into())).collect();
    config.insert("padding".into(), listed.into());
}
