//! Matches the collective calls of different processes that belong to one operation.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::memory::{Column, Weighed};
use crate::model::{Event, Level, Outline, Time, TimeRange, extrae};
use crate::store::Store;

/// One collective operation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Collective {
    /// The trace's number for the communicator, if it was recorded.
    pub communicator: Option<i64>,
    /// How many processes the communicator has.
    pub size: u32,
    /// The root's process.
    pub root: Option<u32>,
    pub members: Vec<CollectiveMember>,
}

/// One thread's part in a collective operation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CollectiveMember {
    pub thread: u32,
    pub range: TimeRange,
    pub sent_bytes: i64,
    pub received_bytes: i64,
}

/// Which way a collective's data goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    FromRoot,
    ToRoot,
    AllToAll,
}

impl Flow {
    fn of_call(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let name = name.trim_start_matches("mpi_");
        match name.strip_prefix('i').unwrap_or(name) {
            "bcast" | "scatter" | "scatterv" => Self::FromRoot,
            "reduce" | "gather" | "gatherv" => Self::ToRoot,
            _ => Self::AllToAll,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CollectiveCall {
    pub range: TimeRange,
    pub thread: u32,
    pub flow: Flow,
    /// The root's task.
    pub root: Option<u32>,
    pub sent_bytes: i64,
    pub received_bytes: i64,
    pub call: i64,
}

/// Each task that makes calls, in order, with its calls by time.
type Members = Vec<(u32, Column<CollectiveCall>)>;

/// The calls on one communicator.
pub(crate) struct Group {
    communicator: Option<i64>,
    size: u32,
    pub members: Members,
    /// Whether all made equally many. If not, the trace was cut, and calls are matched by time.
    aligned: bool,
    /// The places in `members`, in the order of the communicator's ranks.
    by_rank: Vec<usize>,
}

/// Every collective call of a trace.
pub(crate) struct Collectives {
    groups: Vec<Group>,
}

/// The calls of one task on one communicator, by application, communicator and task.
type CallLists = BTreeMap<(u32, Option<i64>, u32), Column<CollectiveCall>>;

impl Collectives {
    pub fn find(store: &Store) -> Result<Self> {
        let outline = &*store.outline;
        let runs: Vec<CallLists> =
            store.thread_runs().map(|threads| calls_of(store, threads)).collect::<Result<_>>()?;
        let mut by_communicator: BTreeMap<(u32, Option<i64>), Members> = BTreeMap::new();
        for ((application, communicator, task), calls) in runs.into_iter().flatten() {
            let members = by_communicator.entry((application, communicator)).or_default();
            match members.last_mut() {
                Some((last, earlier)) if *last == task => earlier.extend(calls),
                _ => members.push((task, calls)),
            }
        }
        let ranks: FxHashMap<_, _> =
            outline.communicators.iter().map(|it| ((it.application, Some(it.id)), &it.tasks[..])).collect();
        let group = |(key, mut members): ((u32, Option<i64>), Members)| {
            members.iter_mut().for_each(|(_, calls)| calls.sort_by_key(|call| call.range.start));
            let ranks = ranks.get(&key).copied().unwrap_or_default();
            let size = ranks.len().max(members.len()) as u32;
            let mut by_rank: Vec<usize> =
                ranks.iter().filter_map(|task| members.binary_search_by_key(task, |(task, _)| *task).ok()).collect();
            if by_rank.len() != members.len() {
                by_rank = (0..members.len()).collect();
            }
            let aligned = members.windows(2).all(|pair| pair[0].1.len() == pair[1].1.len());
            let mut group = Group { communicator: key.1, size, members, aligned, by_rank };
            group.tell_members_their_roots();
            group
        };
        Ok(Self { groups: by_communicator.into_iter().map(group).collect() })
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The operation whose call `thread`, of `task`, enters at `start`.
    pub fn entered_at(&self, task: u32, thread: u32, start: Time) -> Option<Collective> {
        self.groups.iter().find_map(|group| {
            let (_, calls) = &group.members[group.members.binary_search_by_key(&task, |(task, _)| *task).ok()?];
            let after = calls.partition_point(|call| call.range.start <= start);
            let place = (0..after)
                .rev()
                .take_while(|&place| calls[place].range.start == start)
                .find(|&it| calls[it].thread == thread)?;
            let member = |(_, theirs): &(u32, Column<CollectiveCall>)| {
                let CollectiveCall { thread, range, sent_bytes, received_bytes, .. } =
                    theirs[counterpart(&calls[place], group.aligned.then_some(place), theirs)?];
                Some(CollectiveMember { thread, range, sent_bytes, received_bytes })
            };
            let members = group.members.iter().filter_map(member).collect();
            Some(Collective { communicator: group.communicator, size: group.size, root: calls[place].root, members })
        })
    }
}

impl Group {
    /// The operations of which every member's call is recorded: each member's task and call, by rank.
    pub fn whole_operations(&self) -> impl Iterator<Item = Vec<(u32, &CollectiveCall)>> {
        let is_whole = self.members.len() == self.size as usize;
        let fewest = self.members.iter().map(|(_, calls)| calls).min_by_key(|calls| calls.len()).filter(|_| is_whole);
        fewest.into_iter().flatten().enumerate().filter_map(|(place, call)| {
            let member = |&member: &usize| {
                let (task, theirs) = &self.members[member];
                Some((*task, &theirs[counterpart(call, self.aligned.then_some(place), theirs)?]))
            };
            self.by_rank.iter().map(member).collect()
        })
    }

    /// Only the root's own call says that it is the root.
    fn tell_members_their_roots(&mut self) {
        let all_calls = self.members.iter().flat_map(|(_, calls)| calls.iter().copied().enumerate());
        let roots: Column<(usize, CollectiveCall)> = all_calls.filter(|(_, call)| call.root.is_some()).collect();
        for (place, root) in roots {
            for (_, calls) in &mut self.members {
                if let Some(theirs) = counterpart(&root, self.aligned.then_some(place), calls) {
                    calls[theirs].root.get_or_insert(root.root.unwrap_or_default());
                }
            }
        }
    }
}

/// Which of another member's calls belongs with `call`: the one at the same place if that is known, since MPI
/// orders a communicator's collectives, and else the nearest in time.
fn counterpart(call: &CollectiveCall, place: Option<usize>, theirs: &[CollectiveCall]) -> Option<usize> {
    let next = theirs.partition_point(|other| other.range.end < call.range.end);
    let near = place.map_or(next.saturating_sub(2)..(next + 2).min(theirs.len()), |place| place..place + 1);
    near.filter(|&place| theirs[place].call == call.call)
        .min_by_key(|&place| theirs[place].range.end.abs_diff(call.range.end))
}

fn calls_of(store: &Store, threads: Range<u32>) -> Result<CallLists> {
    let types = [
        extrae::MPI_COLLECTIVE,
        extrae::COLLECTIVE_SENT_BYTES,
        extrae::COLLECTIVE_RECEIVED_BYTES,
        extrae::COLLECTIVE_IS_ROOT,
        extrae::COLLECTIVE_COMMUNICATOR,
    ];
    let mut lists = CallLists::new();
    let mut flows = FxHashMap::default();
    for (events, thread) in store.events(threads.clone(), &types, TimeRange::ALL)?.iter().zip(threads) {
        add_thread(&store.outline, thread, events, &mut flows, &mut lists);
    }
    lists.values_mut().for_each(Column::settle);
    Ok(lists)
}

fn add_thread(
    outline: &Outline,
    thread: u32,
    events: &[Event],
    flows: &mut FxHashMap<i64, Flow>,
    lists: &mut CallLists,
) {
    let task = outline.hierarchy.parent(Level::Thread, thread);
    let application = outline.hierarchy.parent(Level::Task, task);
    let is_edge = |event: &Event| event.event_type == extrae::MPI_COLLECTIVE;
    for (place, entry) in events.iter().enumerate().filter(|(_, event)| is_edge(event) && event.value != 0) {
        let later = &events[place + 1..];
        let end = later.iter().find(|event| is_edge(event)).map_or(outline.duration, |exit| exit.time);
        // Writers put a call's arguments before its entry, after it, or with its exit.
        let before = events[..place].iter().rev().take_while(|event| event.time == entry.time && !is_edge(event));
        let after = later.iter().take_while(|event| event.time <= end && !(is_edge(event) && event.value != 0));
        let argument =
            |event_type| after.clone().chain(before.clone()).find(|it| it.event_type == event_type).map(|it| it.value);
        let flow = || Flow::of_call(outline.labels.mpi_call(entry.value).unwrap_or_default());
        let flow = *flows.entry(entry.value).or_insert_with(flow);
        let is_root = flow != Flow::AllToAll && argument(extrae::COLLECTIVE_IS_ROOT).is_some_and(|value| value != 0);
        lists.entry((application, argument(extrae::COLLECTIVE_COMMUNICATOR), task)).or_default().push(CollectiveCall {
            range: TimeRange::new(entry.time, end),
            thread,
            flow,
            root: is_root.then_some(task),
            sent_bytes: argument(extrae::COLLECTIVE_SENT_BYTES).unwrap_or(0),
            received_bytes: argument(extrae::COLLECTIVE_RECEIVED_BYTES).unwrap_or(0),
            call: entry.value,
        });
    }
}

impl Weighed for Collectives {
    fn bytes(&self) -> usize {
        self.groups.iter().flat_map(|group| &group.members).map(|(_, calls)| calls.weight()).sum()
    }
}
