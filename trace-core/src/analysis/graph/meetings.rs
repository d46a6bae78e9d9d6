//! Operations of several threads that belong together: collectives, barriers, and the start and end of MPI.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::collectives::CollectiveCall;
use super::{Collectives, Execution, Mark, Need, NeedKind, OpKind, OpRef, latest_cause};
use crate::Result;
use crate::model::{Construct, Exchange, FunctionId, Level, Outline, Role, TimeRange, partition_near};
use crate::store::Store;

/// The call that completes a request is looked for among so many.
const MOST_SEARCHED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MeetingKind {
    Barrier,
    AllToAll,
    /// One in which a rank need not hear from every other.
    Uneven,
    FromRoot,
    ToRoot,
    Scan,
    Init,
    Finalize,
    Fork,
    TeamBarrier,
    /// One of NCCL, RCCL or Gloo.
    Group,
}

impl MeetingKind {
    fn of(exchange: Exchange) -> Self {
        match exchange {
            Exchange::Barrier => Self::Barrier,
            Exchange::AllToAll => Self::AllToAll,
            Exchange::Uneven | Exchange::Neighbours => Self::Uneven,
            Exchange::FromRoot => Self::FromRoot,
            Exchange::ToRoot => Self::ToRoot,
            Exchange::Scan => Self::Scan,
        }
    }
}

pub(crate) struct Meeting {
    pub kind: MeetingKind,
    members: Range<usize>,
    /// Any member, if the kind has no root.
    pub root: OpRef,
    /// The most that a member sends or receives.
    pub bytes: i64,
}

/// Whom a member of a meeting depends on.
#[derive(Clone, Copy)]
pub(crate) enum Awaited {
    Nobody,
    Root,
    /// So many of the first [members](Execution::members).
    First(usize),
}

impl Execution {
    /// In the order in which they came, but for a scan's, which are in the order of their ranks.
    pub fn members(&self, meeting: &Meeting) -> &[OpRef] {
        &self.members[meeting.members.clone()]
    }

    /// For a member that is in its meeting, or in the call that completes it, `during` some time. Nobody depends on one
    /// that came [well after](latest_cause) it had left.
    pub fn awaited(&self, meeting: &Meeting, member: OpRef, during: TimeRange) -> Awaited {
        let (members, root) = (self.members(meeting), self.op(meeting.root).enter);
        let has_come = |&it: &OpRef| self.op(it).enter <= latest_cause(during);
        // Mostly all have, and a search among many members is slow.
        let came =
            || if members.last().is_none_or(has_come) { members.len() } else { members.partition_point(has_come) };
        // MPI may route data through any rank, but only a wait shows that it did.
        let if_waited = |since, or: Awaited| match came().checked_sub(1) {
            Some(last) if self.op(members[last]).enter > since => Awaited::First(last + 1),
            _ => or,
        };
        match meeting.kind {
            MeetingKind::Fork => Awaited::Root,
            MeetingKind::TeamBarrier => Awaited::First(members.len()),
            MeetingKind::Scan => Awaited::First(members.iter().take_while(|&&it| it != member).count()),
            MeetingKind::FromRoot if root > latest_cause(during) => Awaited::Nobody,
            MeetingKind::FromRoot => if_waited(during.start.max(root), Awaited::Root),
            MeetingKind::ToRoot if member != meeting.root => if_waited(during.start, Awaited::Nobody),
            _ => Awaited::First(came()),
        }
    }

    /// The last to come of those that a member [depends on](Self::awaited).
    pub fn last_awaited(&self, member: OpRef, during: TimeRange) -> Option<OpRef> {
        let meeting = &self.meetings[self.op(member).meeting()?];
        match self.awaited(meeting, member, during) {
            Awaited::Nobody => None,
            Awaited::Root => Some(meeting.root),
            Awaited::First(count) if meeting.kind == MeetingKind::Scan => {
                self.members(meeting)[..count].iter().copied().max_by_key(|&it| self.op(it).enter)
            }
            Awaited::First(count) => self.members(meeting)[..count].last().copied(),
        }
    }

    /// Whether no member got past it before the one that they all wait for had come.
    pub fn synchronises(&self, meeting: &Meeting) -> bool {
        let ops = || self.members(meeting).iter().map(|&member| self.op(member));
        match meeting.kind {
            MeetingKind::FromRoot | MeetingKind::ToRoot | MeetingKind::Scan | MeetingKind::Finalize => false,
            _ if self.op(meeting.root).kind.posts() => false,
            MeetingKind::Uneven => ops().map(|op| op.enter).max() <= ops().map(|op| op.leave).min(),
            _ => true,
        }
    }

    /// Without a `root`, the first member stands for it.
    pub(super) fn add_meeting(&mut self, kind: MeetingKind, mut members: Vec<OpRef>, root: Option<OpRef>, bytes: i64) {
        let Some(root) = root.or(members.first().copied()) else { return };
        if members.iter().any(|&member| self.op(member).meeting().is_some()) {
            return;
        }
        if kind != MeetingKind::Scan {
            members.sort_by_key(|&member| (self.op(member).enter, member.thread));
        }
        let (number, first) = (self.meetings.len() as u32, self.members.len());
        members.iter().for_each(|&member| self.op_mut(member).join(number));
        self.meetings.push(Meeting { kind, members: first..first + members.len(), root, bytes });
        self.members.extend(members);
    }

    /// A collective that lacks a member is left without a meeting.
    pub(super) fn add_collectives(&mut self, store: &Store) -> Result<()> {
        let mut hints = vec![0; self.threads.len()];
        for group in Collectives::find(store)?.groups() {
            group
                .whole_operations()
                .for_each(|calls| _ = self.add_collective(&calls, group.is_between_groups, &mut hints));
        }
        self.add_by_occurrence(&store.outline, OpKind::Init, MeetingKind::Init);
        self.add_by_occurrence(&store.outline, OpKind::Finalize, MeetingKind::Finalize);
        self.add_by_overlap(&store.outline);
        self.link_completions();
        Ok(())
    }

    fn add_collective(
        &mut self,
        calls: &[(u32, &CollectiveCall)],
        is_between_groups: bool,
        hints: &mut [usize],
    ) -> Option<()> {
        let mut kind = MeetingKind::of(calls[0].1.role.exchange()?);
        let member = |(_, call): &(u32, &CollectiveCall)| {
            let own = &self.threads[call.thread as usize];
            let first = partition_near(&own.ops, &mut hints[call.thread as usize], |op| op.enter < call.range.start);
            let mut entered = own.ops[first..].iter().take(MOST_SEARCHED).take_while(|op| op.enter == call.range.start);
            let skipped = entered.position(|op| op.call == call.call.0 as u16 && op.meeting().is_none())?;
            Some(OpRef { thread: call.thread, op: (first + skipped) as u32 })
        };
        let members: Vec<OpRef> = calls.iter().map(member).collect::<Option<_>>()?;
        let root = calls.iter().position(|(task, call)| call.root == Some(*task)).map(|place| members[place]);
        if root.is_none() && matches!(kind, MeetingKind::FromRoot | MeetingKind::ToRoot) {
            kind = MeetingKind::Uneven;
            members.iter().for_each(|&member| self.op_mut(member).mark(Mark::Inferred));
        }
        for (&member, (_, call)) in members.iter().zip(calls) {
            let (is_root, sends, receives) = (Some(member) == root, call.sent_bytes > 0, call.received_bytes > 0);
            // EZTrace gives every member the same bytes, so the role goes first.
            let (gives, needs) = match kind {
                MeetingKind::Barrier => (true, true),
                MeetingKind::AllToAll => (sends, receives),
                MeetingKind::FromRoot => (is_root, !is_root && receives),
                MeetingKind::ToRoot => (!is_root && sends, is_root),
                _ => (false, false),
            };
            let op = self.op_mut(member);
            gives.then(|| op.mark(Mark::GivesData));
            (needs && !is_between_groups && !op.kind.posts()).then(|| op.mark(Mark::NeedsData));
        }
        let bytes = calls.iter().map(|(_, call)| call.sent_bytes.max(call.received_bytes)).max();
        self.add_meeting(kind, members, root, bytes.unwrap_or(0));
        Some(())
    }

    fn add_by_occurrence(&mut self, outline: &Outline, op_kind: OpKind, kind: MeetingKind) {
        let hierarchy = &outline.hierarchy;
        for application in 0..hierarchy.rows(Level::Application) {
            let mut occurrences: Vec<Vec<OpRef>> = Vec::new();
            for task in hierarchy.children(Level::Application, application) {
                let of_thread = |thread: u32| {
                    let ops = self.threads[thread as usize].ops.iter().zip(0..);
                    ops.filter(|(op, _)| op.kind == op_kind).map(move |(_, op)| OpRef { thread, op })
                };
                for (occurrence, member) in hierarchy.children(Level::Task, task).flat_map(of_thread).enumerate() {
                    occurrences.resize_with(occurrences.len().max(occurrence + 1), Vec::new);
                    occurrences[occurrence].push(member);
                }
            }
            occurrences.into_iter().for_each(|members| self.add_meeting(kind, members, None, 0));
        }
    }

    /// Where no communicator is recorded, the calls of one function that overlap in time are one meeting. So are those
    /// of `MPI_Sendrecv`, if the tracer records no message for any.
    fn add_by_overlap(&mut self, outline: &Outline) {
        let exchanges = || self.all_ops().filter(|(_, op)| op.kind == OpKind::SendReceive);
        let lacks_exchanges = !exchanges().any(|(_, op)| op.has(Mark::HasPartner));
        let is_joint = |(_, op): &(OpRef, &super::Op)| match op.kind {
            OpKind::Collective | OpKind::FileCollective if op.meeting().is_none() => {
                matches!(outline.program.role(FunctionId(op.call.into())), Role::Joint(_))
            }
            kind => kind == OpKind::SendReceive && lacks_exchanges,
        };
        let mut calls: Vec<OpRef> = self.all_ops().filter(is_joint).map(|(at, _)| at).collect();
        calls.sort_by_key(|&at| (self.op(at).call, self.op(at).enter));
        let mut rest = &calls[..];
        while let Some(&first) = rest.first() {
            let (call, mut end, mut threads) = (self.op(first).call, self.op(first).leave, FxHashSet::default());
            let overlaps = |&&at: &&OpRef| {
                let op = self.op(at);
                let joins = op.call == call && op.enter <= end && threads.insert(at.thread);
                end = end.max(op.leave);
                joins
            };
            let count = rest.iter().take_while(overlaps).count();
            let members = rest.split_off(..count).unwrap_or_default();
            if count > 1 || self.op(first).kind != OpKind::SendReceive {
                members.iter().for_each(|&member| self.op_mut(member).mark(Mark::Inferred));
                self.add_meeting(MeetingKind::Uneven, members.to_vec(), None, 0);
            }
        }
    }

    /// Gives the call that completes each non-blocking collective its need.
    fn link_completions(&mut self) {
        let is_post = |(_, op): &(OpRef, &super::Op)| op.kind == OpKind::PostCollective && op.meeting().is_some();
        let posts: Vec<OpRef> = self.all_ops().filter(is_post).map(|(at, _)| at).collect();
        for post in posts {
            let Some((op, is_inferred)) = self.completing(post) else { continue };
            let during = self.op(OpRef { op, ..post }).range();
            let time = self.last_awaited(post, during).map_or(0, |last| self.op(last).enter);
            let bytes = self.op(post).meeting().map_or(0, |meeting| self.meetings[meeting].bytes);
            let need = Need { op, of: post, time, bytes, kind: NeedKind::Collective, is_inferred };
            self.threads[post.thread as usize].needs.push(need);
        }
    }

    /// Without a record of it, this is the first call that can have completed it, and counts as inferred.
    fn completing(&self, post: OpRef) -> Option<(u32, bool)> {
        let (own, completes) =
            (&self.threads[post.thread as usize], |kind| matches!(kind, OpKind::Wait | OpKind::Test));
        if let Ok(place) = own.collective_completions.binary_search_by_key(&self.op(post).enter, |it| it.0) {
            return Some((own.op_ending(own.collective_completions[place].1, completes)?, false));
        }
        let meeting = &self.meetings[self.op(post).meeting()?];
        let needed = match meeting.kind {
            MeetingKind::Barrier | MeetingKind::AllToAll => *self.members(meeting).last()?,
            MeetingKind::FromRoot => meeting.root,
            MeetingKind::ToRoot if post == meeting.root => *self.members(meeting).last()?,
            _ => post,
        };
        let first = own.place_at(self.op(needed).enter - 1).max(post.op as usize + 1);
        let has_failed = |place: usize| {
            let (op, next) = (&own.ops[place], own.ops.get(place + 1));
            op.kind.polls()
                && next.is_some_and(|it| it.kind.polls() && it.enter - op.leave <= Construct::MOST_POLLING_GAP)
        };
        let mut later = (first..own.ops.len()).filter(|&place| !has_failed(place)).take(MOST_SEARCHED);
        later.find(|&place| completes(own.ops[place].kind)).map(|place| (place as u32, true))
    }
}
