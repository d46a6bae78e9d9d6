//! What one process has recorded of its hosts' calls and its streams' work.

use std::ops::Range;

use super::{WorkKind, collectives};
use crate::Result;
use crate::analysis::graph::{OpKind, OpRef};
use crate::model::{ConstructKind, FlowKind, FunctionId, Key, Outline, Role, Slice, StateKind, Time, TimeRange};
use crate::model::{TrackKind, TrackLog, Wanted};
use crate::store::Store;

pub struct HostCall {
    pub thread: u32,
    pub range: TimeRange,
    pub kind: OpKind,
    /// The number of the only stream that it waits for.
    pub stream: Option<i64>,
    pub collective: Option<collectives::Call>,
}

pub struct Work {
    pub range: TimeRange,
    pub function: Option<FunctionId>,
    pub kind: WorkKind,
    pub id: Option<i64>,
    /// The place of its launch among the process's calls.
    pub call: Option<usize>,
    pub is_inferred: bool,
    pub collective: Option<collectives::Call>,
}

pub struct Stream {
    pub thread: u32,
    /// In the order of their starts.
    pub work: Vec<Work>,
}

#[derive(Default)]
pub struct Process {
    /// Thread by thread, and then by time. None lies within another.
    pub calls: Vec<HostCall>,
    pub streams: Vec<Stream>,
    /// Each id of a launch, with the place of its call.
    pub ids: Vec<(i64, usize)>,
    /// Extrae's way to join them: a thread and a time in a launch, and a stream and a time in the work.
    pub records: Vec<[(u32, Time); 2]>,
}

impl Process {
    pub fn read(store: &Store, rows: Range<u32>) -> Result<Self> {
        let (outline, mut process) = (&*store.outline, Self::default());
        store.for_each_log(rows.clone(), Wanted::Everything, TimeRange::ALL, |thread, log| {
            match outline.track_kind(thread) {
                TrackKind::Thread => process.add_calls(outline, thread, log),
                TrackKind::Stream | TrackKind::Queue => {
                    process.streams.push(Stream { thread, work: work(outline, log) })
                }
                TrackKind::Annotations | TrackKind::Counters => {}
            }
        })?;
        if !outline.has_slices {
            // Extrae may record a copy only as a state.
            for stream in &mut process.streams {
                let states = store.states(stream.thread..stream.thread + 1, TimeRange::ALL)?.remove(0);
                let is_new = |start: &Time| stream.work.binary_search_by_key(start, |it| it.range.start).is_err();
                let copies =
                    states.iter().filter(|it| outline.state_kind(it.value) == StateKind::Copy && is_new(&it.start));
                let copies: Vec<Work> =
                    copies.map(|it| Work::copy(TimeRange::new(it.start, it.end.max(it.start)))).collect();
                stream.work.extend(copies);
            }
            store.for_each_send(rows.clone(), TimeRange::ALL, |it| {
                let is_launch = rows.contains(&it.receiver) && outline.track_kind(it.receiver) == TrackKind::Stream;
                process
                    .records
                    .extend(is_launch.then_some([(it.sender, it.logical_send), (it.receiver, it.physical_receive)]));
            })?;
        }
        process.streams.retain(|stream| !stream.work.is_empty());
        process.streams.iter_mut().for_each(|stream| stream.work.sort_by_key(|work| work.range.start));
        Ok(process)
    }

    fn add_calls(&mut self, outline: &Outline, thread: u32, log: &TrackLog) {
        for slice in &log.slices {
            let kind = match outline.program.role(slice.function) {
                Role::Launch => OpKind::Launch,
                Role::Copy => OpKind::Copy,
                Role::DeviceSync => OpKind::DeviceSync,
                Role::GroupCollective | Role::GroupMessage => OpKind::GroupCollective,
                _ => continue,
            };
            // A runtime's call may make one of its driver's.
            if !self.calls.last().is_some_and(|it| it.thread == thread && slice.range.start < it.range.end) {
                let (stream, collective) = (log.argument(slice, Key::Target), collective(outline, log, slice));
                self.calls.push(HostCall { thread, range: slice.range, kind, stream, collective });
            }
            self.ids.extend(log.argument(slice, Key::Starts(FlowKind::Launch)).map(|id| (id, self.calls.len() - 1)));
        }
    }
}

impl Work {
    fn copy(range: TimeRange) -> Self {
        Self { range, function: None, kind: WorkKind::Copy, id: None, call: None, is_inferred: false, collective: None }
    }
}

fn work(outline: &Outline, log: &TrackLog) -> Vec<Work> {
    let of_slice = |slice: &Slice| {
        let kind = match outline.program.role(slice.function) {
            Role::Idle | Role::DeviceSync | Role::Flush | Role::Tracer | Role::TracingOff => return None,
            Role::Copy | Role::Launch => WorkKind::Copy,
            Role::GroupCollective | Role::GroupMessage => WorkKind::Communication,
            Role::Synchronise => WorkKind::Other,
            _ => WorkKind::Compute,
        };
        let (id, collective) = (log.argument(slice, Key::Ends(FlowKind::Launch)), collective(outline, log, slice));
        Some(Work { function: Some(slice.function), kind, id, collective, ..Work::copy(slice.range) })
    };
    log.slices.iter().filter_map(of_slice).chain(log.ranges_of(ConstructKind::Copy).map(Work::copy)).collect()
}

/// Its operation is yet to be filled in.
fn collective(outline: &Outline, log: &TrackLog, slice: &Slice) -> Option<collectives::Call> {
    let function = match outline.program.role(slice.function) {
        Role::GroupCollective => Some(slice.function),
        Role::GroupMessage => None,
        _ => return None,
    };
    let [group, bytes] = [Key::Communicator, Key::SentBytes].map(|key| log.argument(slice, key).unwrap_or(0));
    Some(collectives::Call { at: OpRef { thread: 0, op: 0 }, function, group, bytes })
}
