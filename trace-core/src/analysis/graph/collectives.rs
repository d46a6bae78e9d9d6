//! Matches the collective calls of different processes that belong to one operation.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::model::{Exchange, FunctionId, Key, Level, Outline, Role, Time, TimeRange, Wanted};
use crate::platform::memory::{Column, Weighed};
use crate::platform::peers::{Peers, Sendable, place_by_place};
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

/// A call's function and its end, which is all that it is matched by.
type Likeness = (FunctionId, Time);

/// The calls on one communicator.
pub(crate) struct Group {
    communicator: Option<i64>,
    pub size: u32,
    pub is_between_groups: bool,
    /// Those of this process.
    pub members: Members,
    /// Whether several processes have members.
    pub is_spread: bool,
    pub census: Census,
    /// Each rank, in order, with its place in `members`.
    by_rank: Vec<(u32, usize)>,
}

/// Of a communicator's tasks that make calls, on all processes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Census {
    pub tasks: u32,
    /// Those that the communicator lists.
    listed: u32,
    processes: u32,
    /// The fewest calls that one makes, and the first that does.
    fewest: (usize, u32),
    most: usize,
}

impl Census {
    fn plus(self, other: Self) -> Self {
        Self {
            tasks: self.tasks + other.tasks,
            listed: self.listed + other.listed,
            processes: self.processes + other.processes,
            fewest: self.fewest.min(other.fewest),
            most: self.most.max(other.most),
        }
    }
}

/// Every communicator of a trace, with this process's calls on it.
pub(crate) struct Collectives {
    groups: Vec<Group>,
}

/// An application, and a communicator's number in it.
type GroupKey = (u32, Option<i64>);

/// The calls of one task on one communicator.
type CallLists = BTreeMap<(GroupKey, u32), Column<CollectiveCall>>;

/// This process's part in one operation: each member's rank, task and call, by rank.
type Calls<'a> = Vec<(u32, u32, &'a CollectiveCall)>;

impl Collectives {
    pub fn find(store: &Store) -> Result<Self> {
        let (outline, peers) = (&*store.outline, &store.peers);
        let runs: Vec<CallLists> = store.own_runs().map(|threads| calls_of(store, threads)).collect::<Result<_>>()?;
        let mut by_communicator: BTreeMap<GroupKey, Members> = BTreeMap::new();
        for ((key, task), calls) in runs.into_iter().flatten() {
            let members = by_communicator.entry(key).or_default();
            match members.last_mut() {
                Some((last, earlier)) if *last == task => earlier.extend(calls),
                _ => members.push((task, calls)),
            }
        }
        let described: FxHashMap<_, _> =
            outline.communicators.iter().map(|it| ((it.application, Some(it.id)), it)).collect();
        let tasks_of = |key: &GroupKey| described.get(key).map_or(&[][..], |it| &it.tasks);
        let listed = |key: &GroupKey, members: &Members| -> Vec<(u32, usize)> {
            let place = |task: &u32| members.binary_search_by_key(task, |(task, _)| *task).ok();
            tasks_of(key).iter().zip(0..).filter_map(|(task, rank)| Some((rank, place(task)?))).collect()
        };
        let census = |(key, members): (&GroupKey, &Members)| {
            let counts = || members.iter().map(|(task, calls)| (calls.len(), *task));
            let (tasks, listed) = (members.len() as u32, listed(key, members).len() as u32);
            Some((*key, Census { tasks, listed, processes: 1, fewest: counts().min()?, most: counts().max()?.0 }))
        };
        let own: BTreeMap<GroupKey, Census> = by_communicator.iter().filter_map(census).collect();
        let group = |(key, census): (GroupKey, Census)| {
            let mut members = by_communicator.remove(&key).unwrap_or_default();
            members.iter_mut().for_each(|(_, calls)| calls.sort_by_key(|call| call.range.start));
            let by_rank = match census.listed == census.tasks {
                true => listed(&key, &members),
                false => members.iter().map(|(task, _)| *task).zip(0..).collect(),
            };
            let (size, is_spread) = (census.tasks.max(tasks_of(&key).len() as u32), census.processes > 1);
            let is_between_groups = described.get(&key).is_some_and(|it| it.is_between_groups);
            Group { communicator: key.1, size, is_between_groups, members, is_spread, census, by_rank }
        };
        let mut all = Self { groups: peers.merge(own, Census::plus).into_iter().map(group).collect() };
        let with_bytes = all.agree(peers, |_, it| it.members_with_bytes(), place_by_place(WithBytes::plus));
        for (group, with_bytes) in all.groups.iter_mut().zip(with_bytes) {
            group.find_roots_by_bytes(&with_bytes);
            group.count_bytes_alike(outline);
        }
        let roots = all.agree(peers, |_, it| it.roots(), |one, other| [one, other].concat());
        all.groups.iter_mut().zip(roots).for_each(|(group, roots)| group.tell_members_their_roots(&roots));
        Ok(all)
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// For each group, what each process says `of` its place and its members, joined. It is empty for one that has none here.
    pub fn agree<T: Sendable + Default>(
        &self,
        peers: &Peers,
        of: impl Fn(usize, &Group) -> T,
        join: impl Fn(T, T) -> T,
    ) -> Vec<T> {
        let groups = || self.groups.iter().map(|group| Some(group).filter(|it| !it.members.is_empty())).enumerate();
        let spread = groups().filter_map(|(place, group)| Some((place, of(place, group.filter(|it| it.is_spread)?))));
        let mut joined = peers.merge(BTreeMap::from_iter(spread), join);
        groups()
            .map(|(place, group)| {
                group.map(|it| joined.remove(&place).unwrap_or_else(|| of(place, it))).unwrap_or_default()
            })
            .collect()
    }

    /// For each group, the operations of which every member's call is recorded, each with its place.
    pub fn whole_operations(&self, peers: &Peers) -> impl Iterator<Item = impl Iterator<Item = (u32, Calls<'_>)>> {
        let models = self.agree(peers, |_, it| it.model(), |one, other| if one.is_empty() { other } else { one });
        let join = |one: Option<u32>, other: Option<u32>| Some(one?.min(other?));
        let firsts = self.agree(peers, |place, it| it.first_uses(&models[place]), place_by_place(join));
        self.groups.iter().zip(models).zip(firsts).map(|((group, model), firsts)| group.whole_operations(model, firsts))
    }

    /// The operation whose call `thread`, of `task`, enters at `start`. Only the first process gets its members.
    pub fn entered_at(&self, peers: &Peers, task: u32, thread: u32, start: Time) -> Option<Collective> {
        let find = |(number, group): (usize, &Group)| {
            let (_, calls) = &group.members[group.members.binary_search_by_key(&task, |(task, _)| *task).ok()?];
            let after = calls.partition_point(|call| call.range.start <= start);
            let place = (0..after)
                .rev()
                .take_while(|&place| calls[place].range.start == start)
                .find(|&it| calls[it].thread == thread)?;
            Some((number, place, calls[place].likeness(), calls[place].root))
        };
        let (number, place, call, root) =
            peers.from(peers.owner(thread), || self.groups.iter().enumerate().find_map(find))?;
        let group = &self.groups[number];
        let member = |(_, theirs): &(u32, Column<CollectiveCall>)| {
            let CollectiveCall { thread, range, sent_bytes, received_bytes, .. } =
                theirs[group.counterpart(place, call, theirs)?];
            Some(CollectiveMember { thread, range, sent_bytes, received_bytes })
        };
        let members = peers.collect(group.members.iter().filter_map(member).collect());
        Some(Collective { communicator: group.communicator, size: group.size, root, members })
    }
}

impl CollectiveCall {
    fn likeness(&self) -> Likeness {
        (self.call, self.range.end)
    }

    /// What only the root has: a gather's received bytes, or a scatter's sent ones.
    fn bytes_of_root(&self) -> Option<i64> {
        match self.role.exchange()? {
            Exchange::FromRoot => Some(self.sent_bytes),
            Exchange::ToRoot => Some(self.received_bytes),
            _ => None,
        }
    }
}

/// The members of one operation that have [the bytes of a root](CollectiveCall::bytes_of_root).
#[derive(Clone, Copy, Serialize, Deserialize)]
enum WithBytes {
    None,
    One(u32),
    Several,
}

impl WithBytes {
    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            _ => Self::Several,
        }
    }
}

impl Group {
    /// Whether all made equally many calls. If not, the trace was cut, and calls are matched by time.
    fn is_aligned(&self) -> bool {
        self.census.fewest.0 == self.census.most
    }

    /// Which of a member's calls belongs with another's `call`, which is at `place`: the one at the same place if that
    /// is known, since MPI orders a communicator's collectives, and else the nearest in time.
    fn counterpart(&self, place: usize, (function, end): Likeness, theirs: &[CollectiveCall]) -> Option<usize> {
        let by_time = || {
            let next = theirs.partition_point(|other| other.range.end < end);
            next.saturating_sub(2)..(next + 2).min(theirs.len())
        };
        let near = if self.is_aligned() { place..place + 1 } else { by_time() };
        near.filter(|&place| theirs[place].call == function).min_by_key(|&place| theirs[place].range.end.abs_diff(end))
    }

    /// The calls that stand for the operations: those of the member that makes the fewest, if all members make any.
    fn model(&self) -> Vec<Likeness> {
        let is_model = |task: u32| task == self.census.fewest.1 && self.census.tasks == self.size;
        self.members.iter().filter(|it| is_model(it.0)).flat_map(|it| &it.1).map(CollectiveCall::likeness).collect()
    }

    /// For each call of the model that has all its counterparts here: the first call that has any of those too.
    fn first_uses(&self, model: &[Likeness]) -> Vec<Option<u32>> {
        let mut firsts: Vec<Option<u32>> = (0..model.len() as u32).map(Some).collect();
        for (_, theirs) in &self.members {
            let mut uses = vec![u32::MAX; theirs.len()];
            for (place, (&call, first)) in model.iter().zip(&mut firsts).enumerate() {
                *first = self.counterpart(place, call, theirs).and_then(|own| {
                    uses[own] = uses[own].min(place as u32);
                    Some(uses[own].min((*first)?))
                });
            }
        }
        firsts
    }

    /// A call belongs to the first whole operation that it is a counterpart in.
    fn whole_operations(
        &self,
        model: Vec<Likeness>,
        firsts: Vec<Option<u32>>,
    ) -> impl Iterator<Item = (u32, Calls<'_>)> {
        let mut latest: FxHashMap<FunctionId, u32> = FxHashMap::default();
        model.into_iter().zip(firsts).zip(0..).filter_map(move |((call, first), place)| {
            latest.get(&call.0).is_none_or(|&latest| Some(latest) < first).then_some(first?)?;
            latest.insert(call.0, place);
            let member = |&(rank, member): &(u32, usize)| {
                let (task, theirs) = &self.members[member];
                Some((rank, *task, &theirs[self.counterpart(place as usize, call, theirs)?]))
            };
            Some((place, self.by_rank.iter().map(member).collect::<Option<_>>()?))
        })
    }

    fn members_with_bytes(&self) -> Vec<WithBytes> {
        let operations = if self.is_aligned() && self.census.tasks > 1 { self.census.most } else { 0 };
        let mut all = vec![WithBytes::None; operations];
        for (task, calls) in &self.members {
            let own = all.iter_mut().zip(calls).filter(|(_, call)| call.bytes_of_root() > Some(0));
            own.for_each(|(members, _)| *members = members.plus(WithBytes::One(*task)));
        }
        all
    }

    /// Extrae marks the rank whose number in the world is the root's, which is wrong on other communicators. If just
    /// one member gets a gather's data or gives a scatter's, that one is the root.
    fn find_roots_by_bytes(&mut self, with_bytes: &[WithBytes]) {
        for (task, calls) in &mut self.members {
            for (call, members) in calls.iter_mut().zip(with_bytes) {
                if let WithBytes::One(root) = *members {
                    call.root = (*task == root).then_some(root);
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

    /// The calls that say that they are a root's, each with its place and its task.
    fn roots(&self) -> Vec<(usize, Likeness, u32)> {
        let all_calls = self.members.iter().flat_map(|(_, calls)| calls.iter().enumerate());
        all_calls.filter_map(|(place, call)| Some((place, call.likeness(), call.root?))).collect()
    }

    fn tell_members_their_roots(&mut self, roots: &[(usize, Likeness, u32)]) {
        for member in 0..self.members.len() {
            for &(place, call, root) in roots {
                if let Some(own) = self.counterpart(place, call, &self.members[member].1) {
                    self.members[member].1[own].root.get_or_insert(root);
                }
            }
        }
    }
}

fn calls_of(store: &Store, threads: Range<u32>) -> Result<CallLists> {
    let (outline, mut lists) = (&*store.outline, CallLists::new());
    store.for_each_log(threads, Wanted::Collectives, TimeRange::ALL, |thread, log| {
        let task = outline.hierarchy.parent(Level::Thread, thread);
        let application = outline.hierarchy.parent(Level::Task, task);
        for slice in &log.slices {
            let (role, argument) = (outline.program.role(slice.function), |key| log.argument(slice, key));
            let has_root = matches!(role.exchange(), Some(Exchange::FromRoot | Exchange::ToRoot));
            lists.entry(((application, argument(Key::Communicator)), task)).or_default().push(CollectiveCall {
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
