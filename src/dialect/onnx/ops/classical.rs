//! Linear models, support vector machines, trees and their preprocessing.
//!
//! The loader passes what a model has learned as further inputs.

use super::prelude::*;
use crate::dialect::onnx::keys;

const LINEAR: Cost = macs("MACs = rows × coefficients; 1 per row and intercept", |n| Ok(stored(n, 1) * rows(n)?))
    .plus(|n| Ok(stored(n, 2) * rows(n)?));
const MACHINE: Cost = macs("MACs = rows × (coefficients + elements of the support vectors)", |n| {
    Ok((stored(n, 1) + stored(n, 2)) * rows(n)?)
});
const TREES: Cost = flops("per row and tree: the tests on its longest path, and 1", |n| {
    Ok(Count::from(Dim::from(n.int(keys::TREE_DEPTHS)) + n.int(keys::TREES)) * rows(n)?)
});

const CLASSIFIED: &[Output] = &[out("label").typed(By(label_type)), out("scores").typed(FLOAT32)];
const LEARNED: &[Slot] = &[Factor, Kernel, Bias];

pub const OPS: &[Op] = &[
    multi("LinearClassifier", CLASSIFIED, classify, LINEAR).slots(LEARNED),
    multi("SVMClassifier", CLASSIFIED, classify_by_pairs, MACHINE).slots(LEARNED),
    multi("TreeEnsembleClassifier", CLASSIFIED, classify, TREES),
    op("LinearRegressor", |n| by_row(n, n.int_or("targets", 1)), LINEAR).typed(FLOAT32).slots(LEARNED),
    op("SVMRegressor", |n| by_row(n, 1), MACHINE).typed(FLOAT32).slots(LEARNED),
    op("TreeEnsemble", regress, TREES),
    op("TreeEnsembleRegressor", regress, TREES).typed(FLOAT32),
    op("Scaler", like::<0>, STORED_NORM).typed(FLOAT32),
    op("Normalizer", like::<0>, L2_NORM).typed(FLOAT32),
    op("Binarizer Imputer", like::<0>, EACH),
    op("ArrayFeatureExtractor", extract, FREE).typed(FIRST).slots(&[Table, Fixed]).role(Role::Lookup),
    op("OneHotEncoder", |n| Ok(shape![..n.dims(0)?, listed(n, "cats")]), FREE).typed(FLOAT32),
    op("FeatureVectorizer", |n| by_row(n, sum_of(n.sizes("inputdimensions"))), FREE).typed(FLOAT32),
    op("DictVectorizer", vectorize, FREE).typed(FLOAT32),
    op("CastMap", cast_map, FREE).typed(FLOAT32),
    op("CategoryMapper", like::<0>, FREE).typed(By(category_type)),
    op("LabelEncoder", like::<0>, FREE).typed(By(encoded_type)),
    op("ZipMap", scalar, FREE).typed(VARIANT),
];

/// A vector is one row.
fn rows(n: &Args) -> Outcome<Dim> {
    Ok(if n.dims(0)?.len() > 1 { n.leading(0) } else { 1.into() })
}

fn by_row(n: &Args, columns: impl Into<Dim>) -> Outcome<Shape> {
    Ok(shape![rows(n)?, columns.into()])
}

fn stored(n: &Args, input: usize) -> Count {
    if n.has(input) { n.size(input) } else { Count::ZERO }
}

/// The length of a list that may be of strings or of integers.
fn listed(n: &Args, stem: &str) -> usize {
    let key = |kind| format!("{stem}_{kind}");
    n.texts(&key("strings")).len() + n.ints(&key("ints")).len() + n.ints(&key("int64s")).len()
}

fn label_type(n: &Args) -> DType {
    if n.texts("classlabels_strings").is_empty() { DType::I64 } else { DType::STRING }
}

fn regress(n: &Args) -> Outcome<Shape> {
    by_row(n, n.int_or("n_targets", 1))
}

fn classify(n: &Args) -> Outcome<Vec<Shape>> {
    Ok(vec![shape![rows(n)?], by_row(n, listed(n, "classlabels"))?])
}

/// Without probabilities, a machine of three classes or more scores each pair of them.
fn classify_by_pairs(n: &Args) -> Outcome<Vec<Shape>> {
    let classes = listed(n, "classlabels");
    let has_pairs = classes > 2 && n.has(2) && stored(n, 4) == Count::ZERO;
    Ok(vec![shape![rows(n)?], by_row(n, if has_pairs { classes * (classes - 1) / 2 } else { classes })?])
}

fn extract(n: &Args) -> Outcome<Shape> {
    let picked = elements_of(n.shape(1));
    Ok(match n.inner::<1>(0)?.0 {
        [] => shape![1, picked],
        outer => shape![..outer, picked],
    })
}

fn vectorize(n: &Args) -> Outcome<Shape> {
    Ok(shape![1, n.texts("string_vocabulary").len() + n.ints("int64_vocabulary").len()])
}

fn cast_map(n: &Args) -> Outcome<Shape> {
    Ok(shape![1, if n.text("map_form") == "SPARSE" { n.int_or("max_map", 1).into() } else { by_data() }])
}

fn category_type(n: &Args) -> DType {
    if n.fact(0).dtype == DType::STRING { DType::I64 } else { DType::STRING }
}

fn encoded_type(n: &Args) -> DType {
    let kinds = [("values_floats", DType::F32), ("values_int64s", DType::I64), ("values_strings", DType::STRING)];
    let listed = kinds.into_iter().find(|(key, _)| n.has_attr(key)).map(|(_, dtype)| dtype);
    listed.or(n.constant("values_tensor").map(|values| values.fact.dtype)).unwrap_or_else(|| category_type(n))
}
