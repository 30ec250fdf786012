//! The one roll-up: totals up a tree, then the rows to show, in order.

use std::cmp::Reverse;

use super::filter::Filter;
use super::metric::Metric;
use super::options::View;
use super::tree::{Node, Tree};
use crate::base::names::natural_order;
use crate::profile::Amount;

pub struct Arranged {
    /// The shown nodes in preorder, each with its depth below the root.
    pub shown: Vec<(u32, u32)>,
    /// For each metric in use: the total of each node.
    totals: Vec<(Metric, Vec<Amount>)>,
    /// The root's totals before `account_displayed_op_only` took hidden rows out.
    pub accounted: Vec<(Metric, Amount)>,
}

impl Arranged {
    pub fn total(&self, metric: Metric, node: usize) -> Amount {
        self.totals.iter().find(|totals| totals.0 == metric).map_or(Amount::ZERO, |totals| totals.1[node])
    }
}

/// A node's own figure. An accounted scope counts as a definition, as in tfprof.
pub fn own(filter: &Filter, node: &Node, metric: Metric) -> Amount {
    match metric {
        _ if !node.is_accounted => Amount::ZERO,
        Metric::Nodes if filter.options.view != View::Code => Amount::ONE,
        _ => filter.meter.sum(metric, &node.rows),
    }
}

fn roll_up(tree: &Tree, filter: &Filter, is_counted: impl Fn(usize) -> bool) -> Vec<(Metric, Vec<Amount>)> {
    let totals = |metric| {
        let mut totals = vec![Amount::ZERO; tree.nodes.len()];
        for (index, node) in tree.nodes.iter().enumerate().skip(1).rev() {
            let total = totals[index] + if is_counted(index) { own(filter, node, metric) } else { Amount::ZERO };
            totals[index] = total;
            totals[node.parent as usize] += total;
        }
        (metric, totals)
    };
    filter.options.metrics().into_iter().map(totals).collect()
}

/// By node: its depth, with the root at 1, or `None` outside the start patterns and below a trim.
pub fn depths(tree: &Tree, filter: &Filter) -> Vec<Option<u64>> {
    #[derive(Clone, Copy)]
    enum Below {
        Searching,
        Depth(u64),
        Cut,
    }
    let (options, mut depths) = (filter.options, vec![Some(1)]);
    let mut below = vec![if options.trim.matches(&tree.nodes[0].name) { Below::Cut } else { Below::Searching }];
    for node in &tree.nodes[1..] {
        let above = below[node.parent as usize];
        let depth = match above {
            Below::Searching => options.start.matches(&node.name).then_some(2),
            Below::Depth(depth) => Some(depth),
            Below::Cut => None,
        };
        let is_trimmed = depth.is_some() && options.trim.matches(&node.name);
        below.push(if is_trimmed { Below::Cut } else { depth.map_or(above, |depth| Below::Depth(depth + 1)) });
        depths.push(depth.filter(|_| !(is_trimmed && options.view == View::Code)));
    }
    depths
}

pub fn arrange(tree: &Tree, filter: &Filter) -> Arranged {
    let (options, depths) = (filter.options, depths(tree, filter));
    let totals = roll_up(tree, filter, |_| true);
    let accounted = totals.iter().map(|(metric, totals)| (*metric, totals[0])).collect();
    let mut arranged = Arranged { shown: Vec::new(), totals, accounted };
    let is_named =
        |index: usize| depths[index].is_some() && filter.is_named(&tree.nodes[index].name, &tree.nodes[index].rows);
    let recounts = options.displayed_only && options.view != View::Code;
    let is_shown: Vec<bool> = match options.rollup {
        Some(levels) => {
            if recounts {
                arranged.totals = roll_up(tree, filter, is_named);
            }
            let figures: Vec<Metric> = options.columns().iter().filter_map(|column| column.metric()).collect();
            let is_filled = |index| {
                figures.is_empty() || figures.iter().any(|&metric| arranged.total(metric, index) != Amount::ZERO)
            };
            let is_large = |index| filter.reaches_minimums(|metric| Some(arranged.total(metric, index)));
            let is_listed =
                |index: usize| depths[index].is_some_and(|depth| depth - 1 <= levels) && (recounts || is_named(index));
            (0..depths.len()).map(|index| is_listed(index) && is_filled(index) && is_large(index)).collect()
        }
        None => {
            let is_listed = |index: usize| {
                depths[index].is_some_and(|depth| depth <= options.max_depth)
                    && (tree.nodes[index].is_accounted || !options.is_preset())
            };
            let is_large = |index: usize| {
                filter.reaches_minimums(|metric| match metric {
                    Metric::Runs if options.view == View::Code => None,
                    Metric::Variables | Metric::FloatOps | Metric::Runs if options.view != View::Code => {
                        Some(own(filter, &tree.nodes[index], metric))
                    }
                    _ => Some(arranged.total(metric, index)),
                })
            };
            let is_shown: Vec<bool> =
                (0..depths.len()).map(|index| is_listed(index) && is_large(index) && is_named(index)).collect();
            if recounts {
                arranged.totals = roll_up(tree, filter, |index| is_shown[index]);
            }
            is_shown
        }
    };
    arranged.shown = preorder(tree, filter, &arranged, &is_shown);
    arranged
}

/// The shown rows beneath each node, as linked lists. The root is no one's child, so 0 ends a list.
struct Children {
    first: Vec<u32>,
    next: Vec<u32>,
}

impl Children {
    /// A row that is not shown passes its shown descendants to its parent.
    fn new(tree: &Tree, is_shown: &[bool]) -> Self {
        let [mut holder, mut first, mut next] = [(); 3].map(|()| vec![0; tree.nodes.len()]);
        for (index, node) in tree.nodes.iter().enumerate().skip(1) {
            let parent = holder[node.parent as usize];
            holder[index] = if is_shown[index] { index as u32 } else { parent };
            if is_shown[index] {
                next[index] = std::mem::replace(&mut first[parent as usize], index as u32);
            }
        }
        Self { first, next }
    }

    fn of(&self, node: u32) -> impl Iterator<Item = u32> {
        let linked = |link: u32| (link != 0).then_some(link);
        std::iter::successors(linked(self.first[node as usize]), move |&child| linked(self.next[child as usize]))
    }
}

/// Siblings go by the figure to order by, the largest first, and then by name.
fn preorder(tree: &Tree, filter: &Filter, arranged: &Arranged, is_shown: &[bool]) -> Vec<(u32, u32)> {
    let (children, order) = (Children::new(tree, is_shown), filter.options.order_metric());
    let figure = |index: usize| match order {
        None => Amount::ZERO,
        Some(Metric::Nodes) => own(filter, &tree.nodes[index], Metric::Nodes),
        Some(metric) => arranged.total(metric, index),
    };
    let keyed = |child: u32| (Reverse(figure(child as usize).value()), &*tree.nodes[child as usize].name, child);
    let by_name = if filter.options.sorts_naturally { natural_order } else { str::cmp };
    let (mut shown, mut pending, mut siblings) = (Vec::new(), vec![(0, 0)], Vec::new());
    while let Some((node, depth)) = pending.pop() {
        shown.push((node, depth));
        siblings.extend(children.of(node).map(keyed));
        siblings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| by_name(a.1, b.1)).then(a.2.cmp(&b.2)));
        pending.extend(siblings.drain(..).rev().map(|(_, _, child)| (child, depth + 1)));
    }
    shown
}
