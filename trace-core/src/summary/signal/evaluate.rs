//! Evaluates a signal, a run of rows at a time.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::thread::{Job, placements};
use super::{
    Call, CombineFunction, DerivedFunction, Operand, Signal, Steps, ThreadFunction, combine, compose, cpu, derived,
};
use crate::context::Cx;
use crate::model::{Level, Time};
use crate::store::Store;
use crate::{Error, Result};

/// Gives every thread's steps for the functions that [are analysed](ThreadFunction::is_analysed). Analyses build on
/// signals, so whoever opens a trace sets this.
#[derive(Default)]
pub(crate) struct AnalysedRows(pub OnceLock<Analyse>);

type Analyse = fn(&Cx, &Call<ThreadFunction>) -> Result<Vec<Steps>>;

pub(crate) struct Evaluator<'a> {
    store: &'a Store,
    supplied: Vec<(&'a Call<ThreadFunction>, Vec<Steps>)>,
}

impl<'a> Evaluator<'a> {
    /// Every row, in parallel. Analysed rows come first, since they may wait for a lock, which a parallel job must not.
    pub fn evaluate(cx: &'a Cx, signal: &'a Signal) -> Result<Vec<Steps>> {
        let (store, analysed, mut supplied) = (&cx.store, cx.engine.shared::<AnalysedRows>(), Vec::new());
        for part in signal.parts() {
            check_levels(part)?;
            if let Signal::Thread { call, .. } = part
                && call.function.is_analysed()
            {
                let rows = analysed.0.get().ok_or_else(|| Error::BadQuery("the trace has no analyses".to_owned()))?;
                supplied.push((call, rows(cx, call)?));
            }
        }
        match (signal, supplied.pop()) {
            (Signal::Thread { .. }, Some((_, rows))) => Ok(rows),
            (_, last) => Self { store, supplied: supplied.into_iter().chain(last).collect() }.all_rows(signal),
        }
    }

    fn all_rows(&self, signal: &Signal) -> Result<Vec<Steps>> {
        let rows = 0..self.store.outline.hierarchy.rows(signal.level());
        match signal.unfolded_thread() {
            Some(thread) if rows.contains(&thread) => self.rows(signal, thread..thread + 1),
            Some(thread) => Err(Error::BadQuery(format!("the trace has no thread {thread}"))),
            None => self.in_runs(signal, rows),
        }
    }

    fn in_runs(&self, signal: &Signal, rows: Range<u32>) -> Result<Vec<Steps>> {
        let runs = self.runs(signal, rows);
        if let [run] = &runs[..] {
            return self.rows(signal, run.clone());
        }
        let settled = |run| {
            let mut rows = self.rows(signal, run)?;
            rows.iter_mut().for_each(Steps::settle);
            Ok(rows)
        };
        let runs: Vec<Vec<Steps>> = runs.into_par_iter().map(settled).collect::<Result<_>>()?;
        Ok(runs.into_iter().flatten().collect())
    }

    fn rows(&self, signal: &Signal, rows: Range<u32>) -> Result<Vec<Steps>> {
        match signal {
            Signal::Thread { call, .. } if let Some((_, all)) = self.supplied.iter().find(|it| it.0 == call) => {
                Ok(all[rows.start as usize..rows.end as usize].to_vec())
            }
            Signal::Thread { call, filter, unit } => {
                Job { store: self.store, call, filter, unit: *unit, threads: rows }.evaluate()
            }
            Signal::Compose { call, unit, input } => {
                Ok(self.rows(input, rows)?.into_iter().map(|steps| compose::apply(call, *unit, steps)).collect())
            }
            Signal::Combine { call, level: Level::Cpu, input } => self.cpus(call, input, rows),
            Signal::Combine { call, level, input } => self.combine(call, *level, input, rows),
            Signal::Derived { function, operands } => self.derive(*function, operands, signal.level(), rows),
        }
    }

    fn combine(
        &self,
        call: &Call<CombineFunction>,
        level: Level,
        input: &Signal,
        rows: Range<u32>,
    ) -> Result<Vec<Steps>> {
        let hierarchy = &self.store.outline.hierarchy;
        let children = hierarchy.children(level, rows.start).start..hierarchy.children(level, rows.end - 1).end;
        let mut children = self.in_runs(input, children)?.into_iter();
        let row = |row| {
            combine::apply(call, children.by_ref().take(hierarchy.children(level, row).len()).collect(), self.end())
        };
        Ok(rows.map(row).collect())
    }

    fn cpus(&self, call: &Call<CombineFunction>, input: &Signal, rows: Range<u32>) -> Result<Vec<Steps>> {
        let hierarchy = &self.store.outline.hierarchy;
        let threads = self.in_runs(input, 0..hierarchy.rows(Level::Thread))?;
        let place_run = |run| placements(self.store, input.source().1, run);
        let placed = self.store.thread_runs().map(place_run).collect::<Result<Vec<_>>>()?.concat();
        Ok(cpu::rows(call, &threads, &placed, rows.end, self.end()).split_off(rows.start as usize))
    }

    /// An operand of a coarser level lends each of its rows to all the rows within it.
    fn derive(
        &self,
        function: DerivedFunction,
        operands: &[Operand; 2],
        level: Level,
        rows: Range<u32>,
    ) -> Result<Vec<Steps>> {
        let hierarchy = &self.store.outline.hierarchy;
        let side = |operand: &Operand| {
            let ancestor = |row: u32| hierarchy.ancestor(level, row, operand.signal.level());
            let first = ancestor(rows.start);
            let mut steps = self.in_runs(&operand.signal, first..ancestor(rows.end - 1) + 1)?;
            steps.iter_mut().for_each(|steps| derived::prepare(operand, steps));
            Ok((steps, rows.clone().map(|row| (ancestor(row) - first) as usize).collect::<Vec<_>>()))
        };
        let ((firsts, first_places), (seconds, second_places)) = (side(&operands[0])?, side(&operands[1])?);
        let places = first_places.into_par_iter().zip(second_places);
        Ok(places.map(|(first, second)| derived::apply(function, &firsts[first], &seconds[second])).collect())
    }

    /// Cuts `rows` where their first threads pass into another group of the store. A signal with a part that
    /// needs the threads of many groups is not cut, or that part would be evaluated for each.
    fn runs(&self, signal: &Signal, rows: Range<u32>) -> Vec<Range<u32>> {
        let level = signal.level();
        let is_local = signal.parts().iter().all(|part| matches!(part.level(), Level::Thread | Level::Task));
        let group = |row: u32| match level {
            _ if !is_local => 0,
            Level::Task => self.store.groups.group_of(self.store.outline.hierarchy.children(level, row).start),
            _ => self.store.groups.group_of(row),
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

    fn end(&self) -> Time {
        self.store.outline.range().end
    }
}

fn check_levels(signal: &Signal) -> Result<()> {
    let why = match signal {
        _ if signal.parts()[1..].iter().any(|part| part.is_unfolded()) => {
            "a call stack cannot be part of another view".to_owned()
        }
        Signal::Combine { level, input, .. } if level.below() != Some(input.level()) => {
            format!("{level:?} rows cannot be made from {:?} rows", input.level())
        }
        Signal::Derived { operands, .. }
            if !operands.iter().all(|operand| operand.signal.level().holds(signal.level())) =>
        {
            "a view of processes cannot be combined with a view of hardware".to_owned()
        }
        _ => return Ok(()),
    };
    Err(Error::BadQuery(why))
}
