//! The lines that show a tree, with repeated blocks once.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Figures, LayerId, LayerTree, ROOT};
use crate::base::edges::NodeId;
use crate::profile::Amount;
use crate::view::shared::metric::Metric;

/// In a model without blocks, a run of up to this many layers can repeat.
const LONGEST_PERIOD: usize = 32;

/// Which lines a tree gets.
pub struct Outline<'a> {
    pub tree: &'a LayerTree<'a>,
    /// By layer.
    pub figures: &'a [Figures],
    pub is_shown: &'a dyn Fn(LayerId) -> bool,
    pub levels: Option<u64>,
    /// What siblings are sorted by, in place of the running order.
    pub order: Option<Metric>,
    pub folds_repeats: bool,
}

/// One layer, the same layer in each of some repeated blocks, or a run of such blocks.
pub struct Line {
    pub layers: Vec<LayerId>,
    /// The model has depth 0.
    pub depth: usize,
    /// How many times what it shows occurs.
    pub times: usize,
    /// The last layer of the run that it heads.
    pub through: Option<LayerId>,
    /// Whether each repeat of its run is several layers.
    pub is_sequence: bool,
}

impl Line {
    pub fn label(&self, tree: &LayerTree) -> String {
        let name = |id: LayerId| tree.layers[id].name();
        let first = self.layers[0];
        match self.through {
            _ if first == ROOT => "whole model".into(),
            Some(last) => format!("{} … {} ×{}", name(first), name(last), self.times),
            None if self.times > 1 => format!("{} ×{}", name(first), self.times),
            None => name(first).into(),
        }
    }

    pub fn figures(&self, by_layer: &[Figures]) -> Figures {
        self.layers.iter().map(|&id| by_layer[id]).sum()
    }

    pub fn rows<'t>(&'t self, tree: &'t LayerTree) -> impl Iterator<Item = NodeId> {
        self.layers.iter().flat_map(|&id| tree.rows(id)).copied()
    }
}

impl Outline<'_> {
    /// The model's line comes first.
    pub fn lines(&self) -> Vec<Line> {
        let shapes = if self.folds_repeats { self.structures() } else { self.tree.ids().collect() };
        let mut lines = Vec::new();
        self.add(
            Line { layers: vec![ROOT], depth: 0, times: 1, through: None, is_sequence: false },
            &shapes,
            &mut lines,
        );
        lines
    }

    fn children(&self, id: LayerId) -> Vec<LayerId> {
        let mut children: Vec<LayerId> = self.tree.children(id).filter(|&child| (self.is_shown)(child)).collect();
        if let Some(metric) = self.order {
            children.sort_by_key(|&child| std::cmp::Reverse(self.figures[child].get(metric).map(Amount::value)));
        }
        children
    }

    /// By layer, a number that is equal for those that look alike. Small costs may differ, as when the first block
    /// makes a mask for all.
    fn structures(&self) -> Vec<usize> {
        let (tree, mut known) = (self.tree, HashMap::default());
        let mut structures = vec![0; tree.layers.len()];
        for id in tree.ids().rev() {
            let Figures { params, trainable_params, weight_bytes, macs, .. } = self.figures[id];
            let figures =
                [params, trainable_params, weight_bytes, macs].map(|amount| (amount.value(), amount.at_most()));
            let children: Vec<usize> = self.children(id).into_iter().map(|child| structures[child]).collect();
            let output = tree.output(id).and_then(|output| output.shape.dims());
            let next = known.len();
            structures[id] = *known.entry((tree.layers[id].kind, figures, output, children)).or_insert(next);
        }
        structures
    }

    fn add(&self, line: Line, structures: &[usize], lines: &mut Vec<Line>) {
        let is_deepest = self.levels.is_some_and(|levels| self.tree.layers[line.layers[0]].depth as u64 >= levels);
        // The children of each of the line's layers, which are alike place by place.
        let families: Vec<Vec<LayerId>> = line.layers.iter().map(|&id| self.children(id)).collect();
        let depth = line.depth + 1;
        lines.push(line);
        if is_deepest {
            return;
        }
        let (mut at, likenesses) = (0, self.likenesses(&families[0], structures));
        while at < families[0].len() {
            let (period, repeats) = self.repeat(families[0][at], &likenesses[at..]);
            let end = at + period * repeats;
            let from = |start: usize, step: usize| -> Vec<LayerId> {
                families.iter().flat_map(|family| family[start..end].iter().step_by(step)).copied().collect()
            };
            let (times, through) = (families.len() * repeats, (repeats > 1).then(|| families[0][end - 1]));
            let head = Line { layers: from(at, 1), depth, times, through, is_sequence: period > 1 };
            if period == 1 {
                self.add(head, structures, lines);
            } else {
                lines.push(head);
                for start in at..at + period {
                    let part = Line {
                        layers: from(start, period),
                        depth: depth + 1,
                        times,
                        through: None,
                        is_sequence: false,
                    };
                    self.add(part, structures, lines);
                }
            }
            at = end;
        }
    }

    /// For each of these layers, a number that is equal for those that repeat one another.
    fn likenesses(&self, layers: &[LayerId], structures: &[usize]) -> Vec<usize> {
        let mut known = HashMap::default();
        let likeness = |&id: &LayerId| {
            let (next, stem): (_, SmallVec<[&str; 2]>) = (known.len(), words(self.tree.layers[id].name()).collect());
            *known.entry((structures[id], stem)).or_insert(next)
        };
        layers.iter().map(likeness).collect()
    }

    /// The length of the run that repeats furthest from the layer `first` on, and how often it occurs.
    fn repeat(&self, first: LayerId, likenesses: &[usize]) -> (usize, usize) {
        let mut best = (1, 1);
        for period in 1..=LONGEST_PERIOD.min(likenesses.len() / 2) {
            let alike = likenesses.iter().zip(&likenesses[period..]).take_while(|(a, b)| a == b);
            let repeats = 1 + alike.count() / period;
            let saved =
                |(period, repeats): (usize, usize)| period * (repeats - 1) - usize::from(period > 1 && repeats > 1);
            let is_mere_pair = (period, repeats) == (1, 2) && self.tree.is_leaf(first);
            if saved((period, repeats)) > saved(best) && !is_mere_pair {
                best = (period, repeats);
            }
        }
        best
    }
}

/// As `dense` and `dense_1` do, or `block2b` and `block2c`. `query` and `key` may look alike, but are no repeats.
pub fn differ_by_index(a: &str, b: &str) -> bool {
    words(a).eq(words(b))
}

/// A name without its indices.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let is_numbered = name.contains(|letter: char| letter.is_ascii_digit());
    name.split(|letter: char| !letter.is_alphabetic()).filter(move |word| word.len() > usize::from(is_numbered))
}
