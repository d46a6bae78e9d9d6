//! Summaries of ever longer runs of one row's steps.
//!
//! A node of the lowest level sums up 16 steps, and one of each higher level four nodes of the level below. Any
//! run of steps is then a few nodes of each level and at most 30 single steps. The runs go by step number, not
//! by time, so a pixel's edges need no rounding and a dense burst gets as much detail as it needs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::Time;
use crate::platform::memory::Column;
use crate::summary::signal::Steps;

pub const LEAF_STEPS: usize = 16;
pub const FAN_OUT: usize = 4;

/// A run with fewer steps is quicker to scan than to look up.
pub const WORTH_A_LOOKUP: usize = 64;

pub enum Piece {
    Steps(Range<usize>),
    Nodes { level: usize, nodes: Range<usize> },
}

/// Visits pieces that together hold each step of `steps` once, in a pyramid with `levels` levels.
#[inline]
pub fn cover(steps: Range<usize>, levels: usize, mut visit: impl FnMut(Piece)) {
    let mut nodes = steps.start.div_ceil(LEAF_STEPS)..steps.end / LEAF_STEPS;
    if levels == 0 || nodes.is_empty() {
        return visit(Piece::Steps(steps));
    }
    visit(Piece::Steps(steps.start..nodes.start * LEAF_STEPS));
    visit(Piece::Steps(nodes.end * LEAF_STEPS..steps.end));
    for level in 0..levels {
        let parents = nodes.start.div_ceil(FAN_OUT)..nodes.end / FAN_OUT;
        if level + 1 == levels || parents.is_empty() {
            return visit(Piece::Nodes { level, nodes });
        }
        visit(Piece::Nodes { level, nodes: nodes.start..parents.start * FAN_OUT });
        visit(Piece::Nodes { level, nodes: parents.end * FAN_OUT..nodes.end });
        nodes = parents;
    }
}

/// The number of nodes on each level of the pyramid over `steps` steps.
fn level_sizes(steps: usize) -> impl Iterator<Item = usize> {
    let leaves = (steps >= WORTH_A_LOOKUP).then_some(steps / LEAF_STEPS);
    std::iter::successors(leaves, |nodes| Some(nodes / FAN_OUT)).take_while(|&nodes| nodes > 0)
}

/// For each node, the sum on each plane that its steps add to. See [`Canvas`](super::canvas::Canvas) for planes.
#[derive(Default)]
pub struct SumLevel {
    /// When each node starts, and when the last ends.
    pub times: Column<Time>,
    starts: Column<u32>,
    planes: Column<u16>,
    sums: Column<f64>,
}

impl SumLevel {
    #[inline]
    pub fn entries(&self, nodes: Range<usize>) -> impl Iterator<Item = (u16, f64)> {
        let entries = self.starts[nodes.start] as usize..self.starts[nodes.end] as usize;
        self.planes[entries.clone()].iter().copied().zip(self.sums[entries].iter().copied())
    }

    pub fn weight(&self) -> usize {
        size_of::<Self>() + self.times.weight() + self.starts.weight() + self.planes.weight() + self.sums.weight()
    }
}

/// `amounts` gives what a run of steps adds to which of the `planes` planes.
pub fn sum_pyramid<A>(steps: &Steps, planes: usize, amounts: impl Fn(Range<usize>) -> A) -> Vec<SumLevel>
where
    A: Iterator<Item = (u16, f64)>,
{
    let mut levels: Vec<SumLevel> = Vec::new();
    for nodes in level_sizes(steps.len()) {
        let mut level = SumLevel { starts: [0].into(), ..SumLevel::default() };
        // Where each plane was last entered; it is in the current node if that is at or past the node's start.
        let mut entry_of_plane = vec![usize::MAX; planes];
        for node in 0..nodes {
            let start = level.planes.len();
            let add = |(plane, amount): (u16, f64)| {
                let entry = &mut entry_of_plane[usize::from(plane)];
                if (start..level.sums.len()).contains(entry) {
                    level.sums[*entry] += amount;
                } else {
                    *entry = level.planes.len();
                    level.planes.push(plane);
                    level.sums.push(amount);
                }
            };
            match levels.last() {
                None => amounts(node * LEAF_STEPS..(node + 1) * LEAF_STEPS).for_each(add),
                Some(below) => below.entries(node * FAN_OUT..(node + 1) * FAN_OUT).for_each(add),
            }
            level.starts.push(level.planes.len() as u32);
        }
        let (below, stride) = levels.last().map_or((&steps.times, LEAF_STEPS), |below| (&below.times, FAN_OUT));
        levels.push(SumLevel {
            times: Column::from_iter((0..=nodes).map(|node| below[node * stride])).settled(),
            starts: level.starts.settled(),
            planes: level.planes.settled(),
            sums: level.sums.settled(),
        });
    }
    levels
}

/// The range of the values that last some time. Zero is kept apart, since it means "nothing" on a gradient.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extremes {
    pub least: f64,
    pub most: f64,
    pub has_zero: bool,
}

impl Extremes {
    pub const NONE: Self = Self { least: f64::INFINITY, most: f64::NEG_INFINITY, has_zero: false };

    pub fn of_steps(steps: &Steps, run: Range<usize>) -> Self {
        let lasting = run.filter(|&step| steps.times[step] < steps.times[step + 1]).map(|step| steps.values[step]);
        let of_value = |value: f64| Self { least: value, most: value, has_zero: false };
        Self::union(
            lasting.map(|value| if value == 0.0 { Self { has_zero: true, ..Self::NONE } } else { of_value(value) }),
        )
    }

    pub fn union(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::NONE, |all, part| Self {
            least: if part.least < all.least { part.least } else { all.least },
            most: if part.most > all.most { part.most } else { all.most },
            has_zero: all.has_zero | part.has_zero,
        })
    }
}

pub fn extremes_pyramid(steps: &Steps) -> Vec<Column<Extremes>> {
    let mut levels: Vec<Column<Extremes>> = Vec::new();
    for nodes in level_sizes(steps.len()) {
        let node = |node: usize| match levels.last() {
            None => Extremes::of_steps(steps, node * LEAF_STEPS..(node + 1) * LEAF_STEPS),
            Some(below) => Extremes::union(below[node * FAN_OUT..][..FAN_OUT].iter().copied()),
        };
        levels.push(Column::from_iter((0..nodes).map(node)).settled());
    }
    levels
}
