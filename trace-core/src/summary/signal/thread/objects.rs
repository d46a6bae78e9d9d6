//! Functions of who a thread is and where it runs.

use std::ops::Range;

use super::Job;
use super::events::Filtered;
use crate::Result;
use crate::model::{Level, Time, TimeRange};
use crate::store::Store;
use crate::summary::signal::{Filter, Steps, ThreadFunction, TimeUnit};

pub fn evaluate(job: &Job) -> Result<Vec<Steps>> {
    use ThreadFunction::*;
    let hierarchy = &job.store.outline.hierarchy;
    let function = job.call.function;
    let level = match function {
        ApplicationId | InApplicationId => Level::Application,
        TaskId | InTaskId => Level::Task,
        NodeId | InNodeId => Level::Node,
        CpuId | InCpuId => Level::Cpu,
        _ => Level::Thread,
    };
    let row = |(records, thread): (Vec<(Time, u32)>, u32)| {
        let value = |cpu: u32| {
            let number = hierarchy
                .row_of_record(level, thread, cpu)
                .map_or(0.0, |row| f64::from(row + u32::from(function != InNodeId)));
            if job.call.parameters.is_empty() || job.call.list(0).contains(&number) { number } else { 0.0 }
        };
        let mut steps = Steps::with_capacity(records.len() + 1);
        steps.push(0, if job.call.parameters.is_empty() { value(0) } else { 0.0 });
        records.into_iter().for_each(|(time, cpu)| steps.push(time, value(cpu)));
        steps.finish(job.end())
    };
    Ok(records(job)?.into_iter().zip(job.threads.clone()).map(row).collect())
}

/// For each of `threads`, when it comes to which CPU, going by its states and the events that pass `filter`.
pub fn placements(store: &Store, filter: &Filter, threads: Range<u32>) -> Result<Vec<Vec<(Time, u32)>>> {
    let mut rows =
        records(&Job { store, call: &ThreadFunction::CpuId.into(), filter, unit: TimeUnit::default(), threads })?;
    for row in &mut rows {
        row.dedup_by_key(|(_, cpu)| *cpu);
        row.shrink_to_fit();
    }
    Ok(rows)
}

/// The time and CPU of each end of a state, each event, and each start of a state; in that order at one time.
fn records(job: &Job) -> Result<Vec<Vec<(Time, u32)>>> {
    let states = job.store.states(job.threads.clone(), TimeRange::ALL)?;
    let rows = states.iter().zip(Filtered::read(job)?.rows).map(|(states, events)| {
        let ends = states.iter().filter(|state| state.end >= 0).map(|state| (state.end, state.cpu));
        let starts = states.iter().map(|state| (state.start, state.cpu));
        let mut records: Vec<_> =
            ends.chain(events.iter().map(|event| (event.time, event.cpu))).chain(starts).collect();
        records.sort_by_key(|(time, _)| *time);
        records
    });
    Ok(rows.collect())
}
