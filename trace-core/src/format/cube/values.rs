//! One metric's values, with or without callees, whichever way the file stores them.

use std::sync::Arc;

use super::anchor::Anchor;
use super::data::Rows;
use super::{Aggregation, CallPath, SystemKind, Tree};

/// Whether a node's value includes the nodes below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Inclusive,
    Exclusive,
}

/// A metric, in its own unit. A call path is a place in [`Profile::call_tree`](super::Profile::call_tree), and one
/// past its end panics.
pub struct Values {
    anchor: Arc<Anchor>,
    whole: Rows,
    /// The metrics that are subtracted.
    parts: Vec<Rows>,
    /// For each call path, over all locations.
    totals: Vec<Totals>,
}

#[derive(Clone, Copy)]
struct Totals {
    inclusive: f64,
    exclusive: f64,
}

impl Values {
    pub(super) fn new(anchor: Arc<Anchor>, whole: Rows, parts: Vec<Rows>) -> Self {
        let mut totals = whole.totals(&anchor.calls);
        for part in &parts {
            for (total, part) in totals.iter_mut().zip(part.totals(&anchor.calls)) {
                total.inclusive = difference(total.inclusive, part.inclusive);
                total.exclusive = difference(total.exclusive, part.exclusive);
            }
        }
        Self { anchor, whole, parts, totals }
    }

    /// Over all call paths and locations.
    pub fn total(&self) -> f64 {
        self.whole.aggregation.of(self.anchor.calls.roots().map(|root| self.totals[root].inclusive))
    }

    /// Over all locations.
    pub fn of_call_path(&self, call_path: usize, scope: Scope) -> f64 {
        match scope {
            Scope::Inclusive => self.totals[call_path].inclusive,
            Scope::Exclusive => self.totals[call_path].exclusive,
        }
    }

    /// A value for each of [`Profile::locations`](super::Profile::locations).
    pub fn by_location(&self, call_path: usize, scope: Scope) -> Vec<f64> {
        let mut values = self.whole.by_location(&self.anchor, call_path, scope);
        for part in &self.parts {
            join_into(&mut values, &part.by_location(&self.anchor, call_path, scope), difference);
        }
        values
    }

    /// Visits call paths with a sign and an amount for each location. For a metric that is summed, these add up to the
    /// inclusive values. It takes one walk of the tree, as [`Self::by_location`] may for each path.
    pub(super) fn visit_inclusive(&self, mut visit: impl FnMut(usize, f64, &[f64])) {
        let calls = &self.anchor.calls;
        for (sign, rows) in self.parts.iter().map(|part| (-1.0, part)).chain([(1.0, &self.whole)]) {
            match rows.scope {
                Scope::Inclusive => (0..calls.len()).for_each(|path| visit(path, sign, &rows.by_call_path[path])),
                Scope::Exclusive => calls
                    .roots()
                    .for_each(|root| _ = rows.with_callees(calls, root, |path, row| visit(path, sign, row))),
            }
        }
    }

    /// The exclusive values of some call paths together.
    pub fn of_function(&self, call_paths: &[usize]) -> f64 {
        self.whole.aggregation.of(call_paths.iter().map(|&path| self.totals[path].exclusive))
    }

    /// A value for each node of [`Profile::system`](super::Profile::system), over the locations below it and some call paths.
    pub fn by_system_node(&self, call_paths: &[usize], scope: Scope) -> Vec<f64> {
        let join = |mut all: Vec<f64>, more: Vec<f64>| {
            join_into(&mut all, &more, |left, right| self.whole.aggregation.join(left, right));
            all
        };
        let by_location = call_paths.iter().map(|&path| self.by_location(path, scope)).reduce(join).unwrap_or_default();
        let system = &self.anchor.system;
        let mut values = vec![0.0; system.len()];
        for node in (0..system.len()).rev() {
            values[node] = match system[node].kind {
                SystemKind::Location(location) => by_location.get(location).copied().unwrap_or(0.0),
                _ => self.whole.aggregation.of(system.children(node).map(|child| values[child])),
            };
        }
        values
    }
}

/// A row without values stands for zeros, so that call paths where a metric does not occur cost nothing.
impl Rows {
    fn by_location(&self, anchor: &Anchor, call_path: usize, scope: Scope) -> Vec<f64> {
        let mut values = match (self.scope, scope) {
            (Scope::Exclusive, Scope::Inclusive) => self.with_callees(&anchor.calls, call_path, |_, _| ()),
            (Scope::Inclusive, Scope::Exclusive) => self.without_callees(&anchor.calls, call_path),
            _ => self.by_call_path[call_path].to_vec(),
        };
        values.resize(anchor.locations.len(), 0.0);
        values
    }

    fn totals(&self, calls: &Tree<CallPath>) -> Vec<Totals> {
        let total = |row: &[f64]| self.aggregation.of(row.iter().copied());
        let stored = self.by_call_path.iter().map(|row| total(row));
        let mut totals: Vec<_> = stored.map(|total| Totals { inclusive: total, exclusive: total }).collect();
        match self.scope {
            Scope::Inclusive => {
                (0..calls.len()).for_each(|path| totals[path].exclusive = total(&self.without_callees(calls, path)))
            }
            Scope::Exclusive => calls.roots().for_each(|root| {
                self.with_callees(calls, root, |path, row| totals[path].inclusive = total(row));
            }),
        }
        totals
    }

    /// Returns the inclusive row of `top`, and on the way shows `visit` that of each call path in its subtree.
    fn with_callees(&self, calls: &Tree<CallPath>, top: usize, mut visit: impl FnMut(usize, &[f64])) -> Vec<f64> {
        // The call paths whose caller is still to come, with their rows.
        let mut waiting: Vec<(usize, Vec<f64>)> = Vec::new();
        for path in calls.subtree(top).rev() {
            let mut row = self.by_call_path[path].to_vec();
            while let Some((_, callee)) = waiting.pop_if(|(callee, _)| calls.parent(*callee) == Some(path)) {
                if row.is_empty() {
                    row = callee;
                } else {
                    join_into(&mut row, &callee, |left, right| self.aggregation.join(left, right));
                }
            }
            visit(path, &row);
            // Zeros everywhere mean that nothing was measured, and must not become the caller's minimum.
            if row.iter().any(|&value| value != 0.0) {
                waiting.push((path, row));
            }
        }
        waiting.pop().map(|(_, row)| row).unwrap_or_default()
    }

    /// Nothing can be taken out of a minimum or a maximum.
    pub(super) fn without_callees(&self, calls: &Tree<CallPath>, path: usize) -> Vec<f64> {
        let mut row = self.by_call_path[path].to_vec();
        let mut callees = calls.children(path).map(|callee| &self.by_call_path[callee]).filter(|row| !row.is_empty());
        if let Some(first) = callees.next().filter(|_| self.aggregation == Aggregation::Sum) {
            let mut sum = first.to_vec();
            callees.for_each(|callee| join_into(&mut sum, callee, |left, right| left + right));
            row.resize(sum.len(), 0.0);
            // Counters are read a little apart in time, so callees can count more than their caller.
            let rest = |whole, part| if self.is_unsigned && part > whole { 0.0 } else { difference(whole, part) };
            join_into(&mut row, &sum, rest);
        }
        row
    }
}

fn join_into(values: &mut [f64], others: &[f64], join: impl Fn(f64, f64) -> f64) {
    values.iter_mut().zip(others).for_each(|(value, &other)| *value = join(*value, other));
}

/// What only rounding leaves is 0.
fn difference(whole: f64, part: f64) -> f64 {
    if (whole - part).abs() < whole.abs() * 16.0 * f64::EPSILON { 0.0 } else { whole - part }
}
