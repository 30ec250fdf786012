//! Ops on text.

use super::prelude::*;

pub const OPS: &[Op] = &[
    op("RegexFullMatch", like::<0>, FREE).typed(BOOL),
    op("StringConcat", broadcast::<2>, FREE),
    op("StringNormalizer", without_stop_words, FREE),
    multi("StringSplit", &[out("Y"), out("Z").typed(INT64)], split, FREE),
    op("TfIdfVectorizer", count_grams, FREE).typed(FLOAT32),
];

fn without_stop_words(n: &Args) -> Outcome<Shape> {
    let (outer, [words]) = n.inner(0)?;
    Ok(shape![..outer, if n.texts("stopwords").is_empty() { words } else { Dim::between(1, words) }])
}

fn split(n: &Args) -> Outcome<Vec<Shape>> {
    Ok(vec![shape![..n.dims(0)?, by_data()], n.like(0)])
}

fn count_grams(n: &Args) -> Outcome<Shape> {
    let last = n.ints("ngram_indexes").iter().copied().max().unwrap_or(-1);
    Ok(shape![..n.inner::<1>(0)?.0, Dim::from(last) + 1])
}
