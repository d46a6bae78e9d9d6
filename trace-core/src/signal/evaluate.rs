//! Evaluates a signal, a run of rows at a time.

use std::ops::Range;

use rayon::prelude::*;

use super::combine::merge_all;
use super::{Combine, Signal, Steps, thread};
use crate::model::Level;
use crate::store::Store;
use crate::{Error, Result};

pub(crate) struct Evaluator<'a> {
    pub store: &'a Store,
}

impl Evaluator<'_> {
    /// Evaluates every row, in parallel, and keeps only what `digest` makes of each.
    pub fn map_rows<T: Send>(&self, signal: &Signal, digest: impl Fn(Steps) -> T + Sync) -> Result<Vec<T>> {
        let rows = 0..self.store.outline.hierarchy.rows(signal.level());
        let digest_run = |run| Ok(self.rows(signal, run)?.into_iter().map(&digest).collect());
        let runs: Vec<Vec<T>> =
            self.runs(signal.level(), rows).into_par_iter().map(digest_run).collect::<Result<_>>()?;
        Ok(runs.into_iter().flatten().collect())
    }

    fn rows(&self, signal: &Signal, rows: Range<u32>) -> Result<Vec<Steps>> {
        match signal {
            Signal::Thread { function, filter } => thread::evaluate(self.store, function, filter, rows),
            Signal::Combine { level, function, input } => self.combine(*level, *function, input, rows),
        }
    }

    fn combine(&self, level: Level, function: Combine, input: &Signal, rows: Range<u32>) -> Result<Vec<Steps>> {
        if level.below() != Some(input.level()) {
            return Err(Error::BadQuery(format!("{level:?} rows cannot be made from {:?} rows", input.level())));
        }
        let hierarchy = &self.store.outline.hierarchy;
        let children = hierarchy.children(level, rows.start).start..hierarchy.children(level, rows.end - 1).end;
        let runs: Vec<Vec<Steps>> = self
            .runs(input.level(), children)
            .into_par_iter()
            .map(|run| self.rows(input, run))
            .collect::<Result<_>>()?;
        let mut children = runs.into_iter().flatten();
        let join = match function {
            Combine::Add => |left: f64, right: f64| left + right,
        };
        let nothing = || Steps::constant(0.0, self.store.outline.range().end);
        let combine = |row| merge_all(children.by_ref().take(hierarchy.children(level, row).len()).collect(), join);
        Ok(rows.map(combine).map(|steps| steps.unwrap_or_else(nothing)).collect())
    }

    /// Cuts `rows` where their first threads pass into another group of the store.
    fn runs(&self, level: Level, rows: Range<u32>) -> Vec<Range<u32>> {
        let group = |row: u32| match level {
            Level::Thread => self.store.groups.group_of(row),
            Level::Task => self.store.groups.group_of(self.store.outline.hierarchy.children(level, row).start),
            _ => row,
        };
        let mut runs: Vec<Range<u32>> = Vec::new();
        for row in rows {
            match runs.last_mut() {
                Some(run) if group(run.start) == group(row) => run.end = row + 1,
                _ => runs.push(row..row + 1),
            }
        }
        runs
    }
}
