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

pub fn arrange(tree: &Tree, filter: &Filter) -> Arranged {
    let totals = roll_up(tree, filter, |_| true);
    let accounted = totals.iter().map(|(metric, totals)| (*metric, totals[0])).collect();
    let mut arranged = Arranged { shown: Vec::new(), totals, accounted };
    let choice = Choice { tree, filter, depths: depths(tree, filter) };
    let is_shown = match filter.options.rollup {
        Some(levels) => choice.rolled_up(levels, &mut arranged),
        None => choice.as_tfprof_does(&mut arranged),
    };
    arranged.shown = preorder(tree, filter, &arranged, &is_shown);
    arranged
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

/// What a node hands down to its children.
#[derive(Clone, Copy)]
enum Below {
    /// No start pattern has matched yet.
    Searching,
    Depth(u64),
    Trimmed,
}

/// By node: its depth, with the root at 1, or `None` outside the start patterns and below a trim.
pub fn depths(tree: &Tree, filter: &Filter) -> Vec<Option<u64>> {
    let options = filter.options;
    let mut depths = vec![Some(1)];
    let mut below = vec![if options.trim.matches(&tree.nodes[0].name) { Below::Trimmed } else { Below::Searching }];
    for node in &tree.nodes[1..] {
        let inherited = below[node.parent as usize];
        let depth = match inherited {
            Below::Searching => options.start.matches(&node.name).then_some(2),
            Below::Depth(depth) => Some(depth),
            Below::Trimmed => None,
        };
        let is_trimmed = depth.is_some() && options.trim.matches(&node.name);
        below.push(match depth {
            None => inherited,
            Some(_) if is_trimmed => Below::Trimmed,
            Some(depth) => Below::Depth(depth + 1),
        });
        // The code view drops the trimmed frame too.
        depths.push(if is_trimmed && options.view == View::Code { None } else { depth });
    }
    depths
}

/// Decides for each node whether it is shown, and takes hidden ones out of the totals if the options say so.
struct Choice<'a> {
    tree: &'a Tree<'a>,
    filter: &'a Filter<'a>,
    depths: Vec<Option<u64>>,
}

impl Choice<'_> {
    /// `--rollup`: rows are judged by their totals, which keep what lies below the last level.
    fn rolled_up(&self, levels: u64, arranged: &mut Arranged) -> Vec<bool> {
        let recounts = self.recounts();
        if recounts {
            arranged.totals = roll_up(self.tree, self.filter, |index| self.is_named(index));
        }
        let figures: Vec<Metric> = self.filter.options.columns().iter().filter_map(|column| column.metric()).collect();
        let is_shown = |index: usize| {
            let total = |metric| arranged.total(metric, index);
            self.depths[index].is_some_and(|depth| depth - 1 <= levels)
                && (recounts || self.is_named(index))
                && (figures.is_empty() || figures.iter().any(|&metric| total(metric) != Amount::ZERO))
                && self.filter.reaches_minimums(|metric| Some(total(metric)))
        };
        (0..self.depths.len()).map(is_shown).collect()
    }

    fn as_tfprof_does(&self, arranged: &mut Arranged) -> Vec<bool> {
        let options = self.filter.options;
        let is_shown = |index: usize| {
            self.depths[index].is_some_and(|depth| depth <= options.max_depth)
                && (self.tree.nodes[index].is_accounted || !options.is_preset())
                && self.filter.reaches_minimums(|metric| self.held_to_minimum(arranged, metric, index))
                && self.is_named(index)
        };
        let is_shown: Vec<bool> = (0..self.depths.len()).map(is_shown).collect();
        if self.recounts() {
            arranged.totals = roll_up(self.tree, self.filter, |index| is_shown[index]);
        }
        is_shown
    }

    /// tfprof holds some minimums against a row's own figure, and the others against its total.
    fn held_to_minimum(&self, arranged: &Arranged, metric: Metric, index: usize) -> Option<Amount> {
        match (self.filter.options.view, metric) {
            (View::Code, Metric::Runs) => None,
            (View::Code, _) => Some(arranged.total(metric, index)),
            (_, Metric::Variables | Metric::FloatOps | Metric::Runs) => {
                Some(own(self.filter, &self.tree.nodes[index], metric))
            }
            _ => Some(arranged.total(metric, index)),
        }
    }

    fn recounts(&self) -> bool {
        self.filter.options.displayed_only && self.filter.options.view != View::Code
    }

    fn is_named(&self, index: usize) -> bool {
        let node = &self.tree.nodes[index];
        self.depths[index].is_some() && self.filter.is_named(&node.name, &node.rows)
    }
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
