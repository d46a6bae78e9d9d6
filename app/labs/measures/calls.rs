//! Measures from the MPI profile, and from the same table of other functions.

use anyhow::{Context, Result, ensure};
use trace_core::query::{FunctionsQuery, InstanceQuery, ProfileQuery, Which};
use trace_core::signal::Signal;

use super::{Scope, Spot, Value, leaders};

#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub time_ns: f64,
    pub count: f64,
    pub share: f64,
}

struct Column {
    name: String,
    /// It is the time outside every call.
    is_outside: bool,
    sum: Sum,
}

fn columns(scope: &Scope, signal: Signal) -> Result<Vec<Column>> {
    let (tasks, profile) =
        (scope.tasks(scope.arguments.rank)?, scope.trace.ask(ProfileQuery::new(signal, scope.range))?);
    let cells = || profile.rows.iter().filter(|row| tasks.contains(&row.task)).flat_map(|row| &row.cells);
    let all_ns: f64 = cells().map(|cell| cell.time as f64).sum();
    let mut sums = vec![Sum::default(); profile.columns.len()];
    for cell in cells() {
        let sum = &mut sums[cell.column as usize];
        sum.time_ns += cell.time as f64;
        sum.count += cell.count as f64;
        sum.share = sum.time_ns / all_ns.max(1.0);
    }
    let columns = profile.columns.into_iter().zip(sums);
    Ok(columns.map(|(it, sum)| Column { is_outside: it.value == Some(0.0), name: it.name, sum }).collect())
}

fn mpi_columns(scope: &Scope) -> Result<Vec<Column>> {
    ensure!(scope.trace.outline().has_mpi_calls(), "the trace has no MPI calls");
    columns(scope, Signal::mpi_calls())
}

/// Of one function, of all `MPI`, or of what is `outside` it.
pub fn sum(scope: &Scope) -> Result<Sum> {
    let subject = scope.arguments.subject.to_lowercase();
    let named = |columns: Vec<Column>| columns.into_iter().map(|column| (column.name, column.sum));
    match subject.as_str() {
        "mpi" | "outside" => {
            let wanted = mpi_columns(scope)?.into_iter().filter(|column| column.is_outside == (subject == "outside"));
            Ok(wanted.fold(Sum::default(), |all, Column { sum, .. }| Sum {
                time_ns: all.time_ns + sum.time_ns,
                count: all.count + sum.count,
                share: all.share + sum.share,
            }))
        }
        _ if subject.starts_with("mpi_") => scope.subject_among("call", named(mpi_columns(scope)?)),
        _ => scope.subject_among("function", named(columns(scope, Signal::functions())?)),
    }
}

pub fn top_call(scope: &Scope) -> Result<Value> {
    let calls = mpi_columns(scope)?.into_iter().filter(|column| !column.is_outside);
    leaders("MPI call", calls.map(|column| (column.name, column.sum.time_ns))).map(Value::Names)
}

pub fn longest_call(scope: &Scope) -> Result<Value> {
    ensure!(scope.range == scope.trace.outline().range(), "it is of the whole run, and cannot have a range");
    let functions = scope.trace.ask(FunctionsQuery(scope.range))?;
    let value = scope.subject_among("function", functions.into_iter().map(|it| (it.name, it.value)))?;
    let call = scope.trace.ask(InstanceQuery { value, which: Which::Longest })?.context("it is never called")?;
    Ok(Value::Spots(vec![Spot { threads: call.thread..call.thread + 1, range: call.range }]))
}
