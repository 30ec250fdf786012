//! A model's config as a tree of layers.

pub mod argument;
pub mod json;
pub mod keras1;
pub mod wiring;

use foldhash::HashMap;
use serde_json::Value;

use super::signature::{self, Signature};
use crate::base::error::{Result, bail, quoted};
use json::items;
use wiring::Wiring;

pub struct Layer<'j> {
    /// The same wherever one layer occurs.
    pub id: usize,
    pub name: &'j str,
    pub class: &'j str,
    pub config: &'j Value,
    /// What holds the config, beside the layer's calls and the shape that it was built for.
    pub entry: &'j Value,
    /// False also inside a frozen model.
    pub is_trainable: bool,
    pub form: Form<'j>,
    /// A model's layers, or what a wrapper wraps.
    pub inner: Vec<Layer<'j>>,
}

pub enum Form<'j> {
    Input,
    BuiltIn(&'static Signature),
    /// A function of `keras.ops` or TensorFlow, applied to tensors outside any layer.
    Operation,
    /// A layer or a model whose work only its code knows.
    Custom,
    Sequential,
    Functional(Box<Wiring<'j>>),
    /// Holds the forward and the backward layer.
    Bidirectional,
    TimeDistributed,
    SpectralNormalization,
    /// Holds its cells, from the lowest.
    Recurrent,
}

const OPERATION_LAYERS: [&str; 5] =
    ["TFOpLambda", "SlicingOpLambda", "TensorFlowOpLayer", "InstanceMethod", "InstanceProperty"];

pub fn read(json: &Value) -> Result<Layer<'_>> {
    Reader::default().layer(json, true)
}

/// A model's layers. Until Keras 2.2 a sequential model's config was the list itself.
pub fn layer_entries(config: &Value) -> &[Value] {
    config.get("layers").unwrap_or(config).as_array().map_or(&[], Vec::as_slice)
}

#[derive(Default)]
struct Reader {
    layers: usize,
    shared: HashMap<u64, usize>,
}

impl Reader {
    fn layer<'j>(&mut self, entry: &'j Value, may_train: bool) -> Result<Layer<'j>> {
        let Some(class) = entry["class_name"].as_str() else {
            bail!("a layer of the config has no `class_name`; save the model again");
        };
        // A registered class has its package in front.
        let class = class.rsplit('>').next().unwrap_or(class);
        let config = &entry["config"];
        let name = entry["name"].as_str().or(config["name"].as_str()).unwrap_or(class);
        let is_trainable = may_train && config["trainable"] != false;
        let (form, inner) = form(class, entry);
        let mut inner: Vec<Layer> =
            inner.into_iter().map(|entry| self.layer(entry, is_trainable)).collect::<Result<_>>()?;
        if matches!(form, Some(Form::Bidirectional)) {
            // Each direction is a copy of the wrapped layer, with weights of its own.
            inner.iter_mut().for_each(|direction| direction.id = self.id(&Value::Null));
        }
        let form = match form {
            Some(form) => form,
            None => {
                let wiring = Wiring::read(config, &inner).map_err(|error| error.at(format!("model {}", quoted(name))));
                Form::Functional(Box::new(wiring?))
            }
        };
        Ok(Layer { id: self.id(entry), name, class, config, entry, is_trainable, form, inner })
    }

    fn id(&mut self, entry: &Value) -> usize {
        self.layers += 1;
        match entry["shared_object_id"].as_u64() {
            Some(object) => *self.shared.entry(object).or_insert(self.layers),
            None => self.layers,
        }
    }
}

/// A layer's form and the entries of the layers inside it. A functional model's form has to wait for those layers.
fn form<'j>(class: &str, entry: &'j Value) -> (Option<Form<'j>>, Vec<&'j Value>) {
    let config = &entry["config"];
    let layers = || layer_entries(config).iter().collect();
    let wrapped = &config["layer"];
    if config["input_layers"].is_array() || config["input_layers"].is_object() {
        return (None, layers());
    }
    let module = entry["module"].as_str();
    let (form, inner) = match class {
        _ if !module.is_none_or(is_keras_module) => (Form::Custom, Vec::new()),
        _ if is_operation(class, entry) => (Form::Operation, Vec::new()),
        "InputLayer" => (Form::Input, Vec::new()),
        "Sequential" | "Pipeline" => (Form::Sequential, layers()),
        "Bidirectional" if wrapped.is_object() => {
            let backward = config.get("backward_layer").filter(|layer| layer.is_object());
            (Form::Bidirectional, vec![wrapped, backward.unwrap_or(wrapped)])
        }
        "TimeDistributed" if wrapped.is_object() => (Form::TimeDistributed, vec![wrapped]),
        "SpectralNormalization" if wrapped.is_object() => (Form::SpectralNormalization, vec![wrapped]),
        "RNN" => match cells(&config["cell"]) {
            Some(cells) => (Form::Recurrent, cells),
            None => (Form::Custom, Vec::new()),
        },
        _ => (signature::find(class, config).map_or(Form::Custom, Form::BuiltIn), Vec::new()),
    };
    (Some(form), inner)
}

/// `None` if any cell is a custom one.
fn cells(cell: &Value) -> Option<Vec<&Value>> {
    let is_stack = cell["class_name"] == "StackedRNNCells";
    let cells = items(if is_stack { &cell["config"]["cells"] } else { cell });
    let is_built_in = |cell: &Value| {
        let class = cell["class_name"].as_str().unwrap_or_default();
        class.ends_with("Cell") && matches!(form(class, cell).0, Some(Form::BuiltIn(_)))
    };
    (!cells.is_empty() && cells.iter().all(is_built_in)).then(|| cells.iter().collect())
}

/// A class of another module is a custom one, even if it is named like a built-in layer.
fn is_keras_module(module: &str) -> bool {
    matches!(module.split('.').next(), Some("keras" | "tf_keras" | "keras_core" | "tensorflow"))
}

/// Keras 3's `.h5` files name no modules. There an operation is told by its config, which has a name and, unlike that
/// of any layer but a spatial dropout, no `trainable`.
fn is_operation(class: &str, entry: &Value) -> bool {
    let is_keras_3 = entry["inbound_nodes"][0]["kwargs"].is_object();
    let has = |key| entry["config"].get(key).is_some();
    match entry["module"].as_str() {
        _ if OPERATION_LAYERS.contains(&class) => true,
        Some(module) => module.contains(".ops"),
        None => is_keras_3 && has("name") && !has("trainable") && !has("layers") && !class.contains("Dropout"),
    }
}

impl Layer<'_> {
    pub fn is_model(&self) -> bool {
        matches!(self.form, Form::Sequential | Form::Functional(_))
    }

    /// A flag of the config that is on unless it says otherwise.
    pub fn has(&self, flag: &str) -> bool {
        self.config[flag] != false
    }
}

/// Keras's own way from a class's name to a name in a file: `Conv2DTranspose` is `conv2d_transpose`.
pub fn snake_case(class: &str) -> String {
    let letters: Vec<char> = class.chars().filter(|&letter| letter.is_alphanumeric() || letter == '_').collect();
    let mut name = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let starts_word = letters.get(at + 1).is_some_and(char::is_ascii_lowercase);
        if at > 0 && letter.is_ascii_uppercase() && (starts_word || letters[at - 1].is_ascii_lowercase()) {
            name.push('_');
        }
        name.extend(letter.to_lowercase());
    }
    name
}

#[cfg(test)]
mod tests {
    #[test]
    fn classes_get_the_names_that_keras_gives_them() {
        let classes = ["Conv2DTranspose", "PReLU", "SimpleRNN", "ConvLSTM2D", "LSTMCell", "GRU"];
        let names = ["conv2d_transpose", "p_re_lu", "simple_rnn", "conv_lstm2d", "lstm_cell", "gru"];
        assert_eq!(classes.map(super::snake_case), names);
    }
}
