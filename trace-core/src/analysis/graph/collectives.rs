//! Matches the collective calls of different processes that belong to one operation.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::model::{Exchange, FunctionId, Key, Level, Outline, Role, Time, TimeRange, Wanted};
use crate::platform::memory::{Column, Weighed};
use crate::store::Store;

/// One collective operation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
pub struct CollectiveMember {
    pub thread: u32,
    pub range: TimeRange,
    pub sent_bytes: i64,
    pub received_bytes: i64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CollectiveCall {
    pub range: TimeRange,
    pub thread: u32,
    pub role: Role,
    /// The root's task.
    pub root: Option<u32>,
    pub sent_bytes: i64,
    pub received_bytes: i64,
    pub call: FunctionId,
}

/// Each task that makes calls, in order, with its calls by time.
type Members = Vec<(u32, Column<CollectiveCall>)>;

/// The calls on one communicator.
pub(crate) struct Group {
    communicator: Option<i64>,
    size: u32,
    pub is_between_groups: bool,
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
            outline.communicators.iter().map(|it| ((it.application, Some(it.id)), it)).collect();
        let group = |(key, mut members): ((u32, Option<i64>), Members)| {
            members.iter_mut().for_each(|(_, calls)| calls.sort_by_key(|call| call.range.start));
            let (ranks, is_between_groups) =
                ranks.get(&key).map(|it| (&it.tasks[..], it.is_between_groups)).unwrap_or_default();
            let size = ranks.len().max(members.len()) as u32;
            let mut by_rank: Vec<usize> =
                ranks.iter().filter_map(|task| members.binary_search_by_key(task, |(task, _)| *task).ok()).collect();
            if by_rank.len() != members.len() {
                by_rank = (0..members.len()).collect();
            }
            let aligned = members.windows(2).all(|pair| pair[0].1.len() == pair[1].1.len());
            let mut group = Group { communicator: key.1, size, is_between_groups, members, aligned, by_rank };
            group.find_roots_by_bytes();
            group.count_bytes_alike(outline);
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

    /// Extrae marks the rank whose number in the world is the root's, which is wrong on other communicators. If just
    /// one member gets a gather's data or gives a scatter's, that one is the root.
    fn find_roots_by_bytes(&mut self) {
        let calls = self.members.first().filter(|_| self.aligned && self.members.len() > 1).map_or(0, |it| it.1.len());
        for place in 0..calls {
            let bytes: fn(&CollectiveCall) -> i64 = match self.members[0].1[place].role.exchange() {
                Some(Exchange::FromRoot) => |call| call.sent_bytes,
                Some(Exchange::ToRoot) => |call| call.received_bytes,
                _ => continue,
            };
            let mut with_bytes = self.members.iter().filter(|(_, calls)| bytes(&calls[place]) > 0).map(|it| it.0);
            if let (Some(root), None) = (with_bytes.next(), with_bytes.next()) {
                for (task, calls) in &mut self.members {
                    calls[place].root = (*task == root).then_some(root);
                }
            }
        }
    }

    /// Tracers count a collective's bytes differently. Afterwards they are those of the buffer where that is combined
    /// or copied, and those of the other ranks' blocks where each has its own.
    fn count_bytes_alike(&mut self, outline: &Outline) {
        let size = i64::from(self.size.max(1));
        let of_one = |bytes: i64| {
            if outline.vocabulary.bytes_count_partners && bytes % size == 0 { bytes / size } else { bytes }
        };
        for call in self.members.iter_mut().flat_map(|(_, calls)| calls) {
            let has_blocks = outline.program.functions.get(&call.call).is_some_and(|it| it.has_blocks);
            let (sent, received) = (call.sent_bytes, call.received_bytes);
            (call.sent_bytes, call.received_bytes) = match (call.role.exchange(), has_blocks) {
                (Some(Exchange::AllToAll), true) => {
                    let to_others = of_one(sent).saturating_mul(size - 1);
                    (to_others, if received > of_one(sent) { received - of_one(sent) } else { to_others })
                }
                (Some(Exchange::AllToAll), false) => (of_one(sent), of_one(received)),
                (Some(Exchange::FromRoot), false) => (of_one(sent), received),
                (Some(Exchange::ToRoot), false) => (sent, of_one(received)),
                _ => (sent, received),
            };
        }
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
    let by_time = || {
        let next = theirs.partition_point(|other| other.range.end < call.range.end);
        next.saturating_sub(2)..(next + 2).min(theirs.len())
    };
    let near = place.map_or_else(by_time, |place| place..place + 1);
    near.filter(|&place| theirs[place].call == call.call)
        .min_by_key(|&place| theirs[place].range.end.abs_diff(call.range.end))
}

fn calls_of(store: &Store, threads: Range<u32>) -> Result<CallLists> {
    let (outline, mut lists) = (&*store.outline, CallLists::new());
    store.for_each_log(threads, Wanted::Collectives, TimeRange::ALL, |thread, log| {
        let task = outline.hierarchy.parent(Level::Thread, thread);
        let application = outline.hierarchy.parent(Level::Task, task);
        for slice in &log.slices {
            let (role, argument) = (outline.program.role(slice.function), |key| log.argument(slice, key));
            let has_root = matches!(role.exchange(), Some(Exchange::FromRoot | Exchange::ToRoot));
            lists.entry((application, argument(Key::Communicator), task)).or_default().push(CollectiveCall {
                range: slice.range,
                thread,
                role,
                root: (has_root && argument(Key::IsRoot).is_some_and(|value| value != 0)).then_some(task),
                sent_bytes: argument(Key::SentBytes).unwrap_or(0),
                received_bytes: argument(Key::ReceivedBytes).unwrap_or(0),
                call: slice.function,
            });
        }
    })?;
    lists.values_mut().for_each(Column::settle);
    Ok(lists)
}

impl Weighed for Collectives {
    fn bytes(&self) -> usize {
        self.groups.iter().flat_map(|group| &group.members).map(|(_, calls)| calls.weight()).sum()
    }
}
