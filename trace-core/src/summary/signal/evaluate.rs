//! Evaluates a signal, a run of rows at a time.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::thread::{Job, placements};
use super::{
    Call, CombineFunction, DerivedFunction, Operand, Signal, Steps, ThreadFunction, combine, compose, cpu, derived,
    stretches,
};
use crate::context::Cx;
use crate::model::{Level, Time, TimeRange};
use crate::platform::peers::{Own, Peers};
use crate::store::Store;
use crate::{Error, Result};

/// Gives the steps of this process's threads for the functions that [are analysed](ThreadFunction::is_analysed). Analyses build on
/// signals, so whoever opens a trace sets this.
#[derive(Default)]
pub(crate) struct AnalysedRows(pub OnceLock<Analyse>);

type Analyse = fn(&Cx, &Call<ThreadFunction>) -> Result<Vec<Steps>>;

pub(crate) struct Evaluator<'a> {
    store: Store,
    /// The parts of the signal that are not read from the store here.
    supplied: Vec<(&'a Signal, Own<Steps>)>,
}

impl<'a> Evaluator<'a> {
    /// This process's rows, in parallel.
    pub fn evaluate(cx: &Cx, signal: &'a Signal) -> Result<Vec<Steps>> {
        signal.parts().into_iter().try_for_each(check_levels)?;
        (!signal.is_within_tasks()).then(|| cx.peers().note_unshared("holds a view of nodes, CPUs or applications"));
        let mut evaluator = Self { store: cx.store.shared_with(&Peers::default()), supplied: Vec::new() };
        evaluator.supply(cx, signal, signal.is_within_tasks())?;
        if let Some((_, rows)) = evaluator.supplied.pop_if(|it| std::ptr::eq(it.0, signal)) {
            return Ok(rows.into_values());
        }
        let (peers, all) = (cx.peers(), 0..cx.store.outline.hierarchy.rows(signal.level()));
        match (signal.unfolded_thread(), signal.level()) {
            (Some(thread), _) if peers.threads().contains(&thread) => evaluator.rows(signal, thread..thread + 1),
            (Some(thread), _) if all.contains(&thread) => Ok(Vec::new()),
            (Some(thread), _) => Err(Error::BadQuery(format!("the trace has no thread {thread}"))),
            (None, Level::Thread) => evaluator.in_runs(signal, peers.threads()),
            (None, Level::Task) => evaluator.in_runs(signal, peers.tasks()),
            (None, _) => evaluator.in_runs(signal, if peers.is_first() { all } else { 0..0 }),
        }
    }

    /// All rows of a signal that [joins](Signal::joined_tasks) `tasks`, for this process's stretch of time. Outside it they are 0.
    pub fn evaluate_stretch(cx: &Cx, signal: &'a Signal, tasks: &'a Signal) -> Result<(TimeRange, Vec<Steps>)> {
        signal.parts().into_iter().try_for_each(check_levels)?;
        let mut evaluator = Self { store: cx.store.shared_with(&Peers::default()), supplied: Vec::new() };
        let (stretch, rows) = stretches::trade(cx.peers(), Self::evaluate(cx, tasks)?, evaluator.end());
        evaluator.supplied.push((tasks, Own::new(0, rows)));
        Ok((stretch, evaluator.in_runs(signal, 0..cx.store.outline.hierarchy.rows(signal.level()))?))
    }

    /// Fetches the parts that are analysed, or lie on other processes. That may wait, which a parallel job must not.
    fn supply(&mut self, cx: &Cx, part: &'a Signal, is_within_tasks: bool) -> Result<()> {
        let peers = cx.peers();
        let rows = match part {
            _ if part.is_within_tasks() != is_within_tasks && !peers.is_alone() => {
                let rows = Self::evaluate(cx, part)?;
                Own::new(0, if is_within_tasks { peers.from(Peers::FIRST, || rows) } else { peers.collect(rows) })
            }
            Signal::Thread { call, .. } if call.function.is_analysed() => {
                let analysed = cx.engine.shared::<AnalysedRows>();
                let rows = analysed.0.get().ok_or_else(|| Error::BadQuery("the trace has no analyses".to_owned()))?;
                Own::new(peers.threads().start, rows(cx, call)?)
            }
            _ => return part.inputs().into_iter().try_for_each(|input| self.supply(cx, input, is_within_tasks)),
        };
        self.supplied.push((part, rows));
        Ok(())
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
            _ if let Some((_, all)) = self.supplied.iter().find(|it| std::ptr::eq(it.0, signal)) => {
                Ok(rows.map(|row| all[row].clone()).collect())
            }
            Signal::Thread { call, filter, unit } => {
                Job { store: &self.store, call, filter, unit: *unit, threads: rows }.evaluate()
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
        let place_run = |run| placements(&self.store, input.source().1, run);
        let placed = self.store.own_runs().map(place_run).collect::<Result<Vec<_>>>()?.concat();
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
        let is_local = signal.parts().iter().all(|part| part.is_within_tasks());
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
