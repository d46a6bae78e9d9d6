//! Functions of the slices that a thread is in.

use super::Job;
use crate::Result;
use crate::model::{Change, FunctionId, Role, Time, TimeRange, TrackLog, Wanted};
use crate::summary::signal::{Signal, Steps, ThreadFunction};

/// A flame chart has no rows for frames deeper than this.
const MOST_DEPTHS: usize = 128;

pub fn evaluate(job: &Job) -> Result<Vec<Steps>> {
    let (function, program, end) = (job.call.function, &job.store.outline.program, job.end());
    let wanted = if function == ThreadFunction::CallSite { Wanted::CallSites } else { Wanted::CallPaths };
    let mut rows = Vec::with_capacity(job.threads.len());
    job.store.for_each_log(job.threads.clone(), wanted, TimeRange::ALL, |_, log| match function {
        ThreadFunction::CallSite => rows.push(call_sites(log, end)),
        ThreadFunction::CallStack => rows.extend(depths(log, end)),
        ThreadFunction::CallStacks => {
            rows.push(innermost(log, end, |it| Some(it.value())));
            rows.extend(first_depths(log, end));
        }
        ThreadFunction::FunctionGroup => {
            rows.push(innermost(log, end, |it| Some(f64::from(program.group(it) as u8 + 1))))
        }
        ThreadFunction::Task => {
            rows.push(innermost(log, end, |it| (program.role(it) == Role::Task).then(|| it.value())))
        }
        _ => rows.push(innermost(log, end, |it| Some(it.value()))),
    })?;
    Ok(rows)
}

/// The MPI call with the line that made it, and 0 outside any.
fn call_sites(log: &TrackLog, end: Time) -> Steps {
    let mut steps = Steps::starting_at_zero(2 * log.slices.len());
    for call in &log.slices {
        steps.push(call.range.start, log.site_of(call).0 as f64);
        steps.push(call.range.end, 0.0);
    }
    steps.finish(end)
}

/// The `value` of the innermost function that has one, and 0 outside any.
fn innermost(log: &TrackLog, end: Time, value: impl Fn(FunctionId) -> Option<f64>) -> Steps {
    let (mut steps, mut values) = (Steps::starting_at_zero(2 * log.slices.len()), Vec::new());
    log.walk(|time, change| {
        match change {
            Change::Enter(slice) | Change::Resume(slice) => {
                values.push(value(slice.function).or(values.last().copied()).unwrap_or(0.0))
            }
            Change::Leave => drop(values.pop()),
        }
        steps.push(time, values.last().copied().unwrap_or(0.0));
    });
    steps.finish(end)
}

/// For each depth, from the outermost, the function that is there.
fn depths(log: &TrackLog, end: Time) -> impl Iterator<Item = Steps> {
    let (mut rows, mut depth) = (vec![Steps::starting_at_zero(0)], 0);
    log.walk(|time, change| {
        let (row, value) = match change {
            Change::Enter(slice) | Change::Resume(slice) => (depth, slice.function.value()),
            Change::Leave => (depth - 1, 0.0),
        };
        depth = if matches!(change, Change::Leave) { row } else { row + 1 };
        if row < MOST_DEPTHS {
            rows.resize_with(rows.len().max(row + 1), || Steps::starting_at_zero(0));
            rows[row].push(time, value);
        }
    });
    rows.into_iter().map(move |steps| steps.finish(end))
}

/// Like [`depths`], in as many rows as [`Signal::call_stacks`] has. The last shows the innermost of all that are deeper.
fn first_depths(log: &TrackLog, end: Time) -> impl Iterator<Item = Steps> {
    let (mut rows, mut stack) = (vec![Steps::starting_at_zero(0); Signal::ROWS_OF_A_STACK as usize - 1], Vec::new());
    log.walk(|time, change| {
        let before = stack.len();
        match change {
            Change::Enter(slice) | Change::Resume(slice) => stack.push(slice.function.value()),
            Change::Leave => drop(stack.pop()),
        }
        let row = (before.max(stack.len()) - 1).min(rows.len() - 1);
        rows[row].push(time, stack.last().copied().filter(|_| stack.len() > row).unwrap_or(0.0));
    });
    rows.into_iter().map(move |steps| steps.finish(end))
}
