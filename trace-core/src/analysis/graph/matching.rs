//! Finds the meetings of MPI. The calls that may belong together go to one process, which becomes their keeper.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::collectives::CollectiveCall;
use super::meetings::{Invitations, NewMeeting};
use super::{Attendee, Collectives, Execution, Mark, MeetingKind, Need, NeedKind, Op, OpKind, OpRef};
use crate::Result;
use crate::model::{Construct, FunctionId, Level, Outline, Role, partition_near};
use crate::platform::peers::{Own, Peers};
use crate::store::Store;

/// The call that completes a request is looked for among so many.
const MOST_SEARCHED: usize = 64;

/// One member's part in a collective.
#[derive(Serialize, Deserialize)]
struct Call {
    order: (u32, u32),
    rank: u32,
    member: Attendee,
    kind: MeetingKind,
    is_root: bool,
    sent_bytes: i64,
    received_bytes: i64,
}

impl Execution {
    /// A collective that lacks a member is left without a meeting.
    pub(super) fn add_collectives(&mut self, store: &Store) -> Result<()> {
        let (outline, peers) = (&*store.outline, &store.peers);
        let mut invitations = Invitations::new(peers);
        self.add_on_communicators(&Collectives::find(store)?, &mut invitations);
        self.add_by_occurrence(outline, OpKind::Init, MeetingKind::Init, &mut invitations);
        self.add_by_occurrence(outline, OpKind::Finalize, MeetingKind::Finalize, &mut invitations);
        self.add_by_overlap(outline, &mut invitations);
        self.send_invitations(invitations);
        self.link_completions(peers);
        Ok(())
    }

    fn add_on_communicators(&mut self, collectives: &Collectives, invitations: &mut Invitations) {
        let (peers, groups) = (invitations.peers, collectives.groups());
        let (mut hints, mut outbox) = (peers.for_threads(|_| 0), peers.outbox());
        let mut add = |execution: &mut Self, calls: &[Call]| {
            let group = calls.first().map(|call| &groups[call.order.0 as usize]);
            if let Some(group) = group.filter(|group| calls.len() == group.size as usize) {
                execution.add_meeting(meeting_of(calls, group.is_between_groups), invitations);
            }
        };
        for ((group, operations), number) in groups.iter().zip(collectives.whole_operations(peers)).zip(0..) {
            for (place, calls) in operations {
                let call = |(rank, task, call): (u32, u32, &CollectiveCall)| {
                    Some(Call {
                        order: (number, place),
                        rank,
                        kind: MeetingKind::of(call.role.exchange()?),
                        member: self.claim(call, &mut hints)?,
                        is_root: call.root == Some(task),
                        sent_bytes: call.sent_bytes,
                        received_bytes: call.received_bytes,
                    })
                };
                let calls: Vec<Call> = calls.into_iter().filter_map(call).collect();
                if group.is_spread {
                    calls.into_iter().for_each(|call| outbox.add((number + place) as usize % peers.count(), call));
                } else {
                    add(self, &calls);
                }
            }
        }
        let mut calls = peers.exchange(outbox);
        calls.sort_unstable_by_key(|call| (call.order, call.rank));
        calls.chunk_by(|one, next| one.order == next.order).for_each(|calls| add(self, calls));
    }

    /// The operation of a call. With a coarse clock, several of one function can be entered at one instant.
    fn claim(&mut self, call: &CollectiveCall, hints: &mut Own<usize>) -> Option<Attendee> {
        let (thread, own) = (call.thread, &mut self.threads[call.thread].ops);
        let first = partition_near(own, &mut hints[thread], |op| op.enter < call.range.start);
        let mut entered = own[first..].iter().take(MOST_SEARCHED).take_while(|op| op.enter == call.range.start);
        let place = first + entered.position(|op| op.call == call.call.0 as u16 && !op.has(Mark::Claimed))?;
        own[place].mark(Mark::Claimed);
        Some(Attendee { at: OpRef { thread, op: place as u32 }, op: own[place] })
    }

    fn add_by_occurrence(&mut self, outline: &Outline, of: OpKind, kind: MeetingKind, invitations: &mut Invitations) {
        let (hierarchy, peers) = (&outline.hierarchy, invitations.peers);
        let mut outbox = peers.outbox();
        for task in peers.tasks() {
            let of_thread = |thread: u32| {
                let ops = self.threads[thread].ops.iter().zip(0..).filter(|(op, _)| op.kind == of);
                ops.map(move |(&op, place)| Attendee { at: OpRef { thread, op: place }, op })
            };
            let application = hierarchy.parent(Level::Task, task);
            for (member, occurrence) in hierarchy.children(Level::Task, task).flat_map(of_thread).zip(0..) {
                let keeper = (kind as u32 + application + occurrence) as usize % peers.count();
                outbox.add(keeper, ((application, occurrence), member));
            }
        }
        let mut calls = peers.exchange(outbox);
        calls.sort_by_key(|call| call.0);
        for calls in calls.chunk_by(|one, next| one.0 == next.0) {
            self.add_meeting(NewMeeting::new(kind, calls.iter().map(|call| call.1).collect()), invitations);
        }
    }

    /// Where no communicator is recorded, the calls of one function that overlap in time are one meeting. So are those
    /// of `MPI_Sendrecv`, if the tracer records no message for any.
    fn add_by_overlap(&mut self, outline: &Outline, invitations: &mut Invitations) {
        let peers = invitations.peers;
        let is_linked_exchange = |(_, op): (OpRef, &Op)| op.kind == OpKind::SendReceive && op.has(Mark::HasPartner);
        let (lacks_exchanges, mut outbox) = (!peers.any(self.own_ops().any(is_linked_exchange)), peers.outbox());
        let is_joint = |(_, op): &(OpRef, &Op)| match op.kind {
            OpKind::Collective | OpKind::FileCollective => {
                matches!(outline.program.role(FunctionId(op.call.into())), Role::Joint(_))
            }
            kind => kind == OpKind::SendReceive && lacks_exchanges,
        };
        for (at, &op) in self.own_ops().filter(is_joint) {
            outbox.add(usize::from(op.call) % peers.count(), Attendee { at, op });
        }
        let mut calls = peers.exchange(outbox);
        calls.sort_by_key(|it| (it.op.call, it.op.enter));
        let mut rest = &calls[..];
        while let Some(&Attendee { op: first, .. }) = rest.first() {
            let (mut end, mut threads) = (first.leave, FxHashSet::default());
            let overlaps = |Attendee { at, op }: &&Attendee| {
                let joins = op.call == first.call && op.enter <= end && threads.insert(at.thread);
                end = end.max(op.leave);
                joins
            };
            let count = rest.iter().take_while(overlaps).count();
            let mut members = rest.split_off(..count).unwrap_or_default().to_vec();
            if count > 1 || first.kind != OpKind::SendReceive {
                members.iter_mut().for_each(|member| member.op.mark(Mark::Inferred));
                self.add_meeting(NewMeeting::new(MeetingKind::Uneven, members), invitations);
            }
        }
    }

    /// Gives the call that completes each non-blocking collective its need.
    fn link_completions(&mut self, peers: &Peers) {
        let posts = self.own_ops().filter(|(_, op)| op.kind == OpKind::PostCollective);
        let need = |(post, op): (OpRef, &Op)| {
            let (bytes, (op, is_inferred)) = (self.seat(op)?.0.bytes, self.completing(post)?);
            Some(Need { op, of: post, time: 0, bytes, kind: NeedKind::Collective, is_inferred })
        };
        let mut needs = Vec::new();
        for need in Vec::from_iter(posts.filter_map(need)) {
            let own = &mut self.threads[need.of.thread].needs;
            needs.push((need.of, own.len()));
            own.push(need);
        }
        self.await_at_completions(peers);
        for (post, place) in needs {
            let last = self.seat(self.op(post)).and_then(|(_, seat)| seat.last_awaited());
            self.threads[post.thread].needs[place].time = last.map_or(0, |last| last.0);
        }
    }

    /// Without a record of it, this is the first call that can have completed it, and counts as inferred.
    fn completing(&self, post: OpRef) -> Option<(u32, bool)> {
        let (own, completes) = (&self.threads[post.thread], |kind| matches!(kind, OpKind::Wait | OpKind::Test));
        if let Ok(place) = own.collective_completions.binary_search_by_key(&self.op(post).enter, |it| it.0) {
            return Some((own.op_ending(own.collective_completions[place].1, completes)?, false));
        }
        let (meeting, _) = self.seat(self.op(post))?;
        let needed = match meeting.kind {
            MeetingKind::Barrier | MeetingKind::AllToAll => meeting.last.0,
            MeetingKind::FromRoot => meeting.root_enter,
            MeetingKind::ToRoot if post == meeting.root => meeting.last.0,
            _ => self.op(post).enter,
        };
        let first = own.place_at(needed - 1).max(post.op as usize + 1);
        let has_failed = |place: usize| {
            let (op, next) = (&own.ops[place], own.ops.get(place + 1));
            op.kind.polls()
                && next.is_some_and(|it| it.kind.polls() && it.enter - op.leave <= Construct::MOST_POLLING_GAP)
        };
        let mut later = (first..own.ops.len()).filter(|&place| !has_failed(place)).take(MOST_SEARCHED);
        later.find(|&place| completes(own.ops[place].kind)).map(|place| (place as u32, true))
    }
}

/// `calls` are all of one operation's, by rank.
fn meeting_of(calls: &[Call], is_between_groups: bool) -> NewMeeting {
    let root = calls.iter().find(|call| call.is_root).map(|call| call.member.at);
    let lacks_root = root.is_none() && matches!(calls[0].kind, MeetingKind::FromRoot | MeetingKind::ToRoot);
    let kind = if lacks_root { MeetingKind::Uneven } else { calls[0].kind };
    let member = |call: &Call| {
        let Attendee { at, mut op } = call.member;
        let (is_root, sends, receives) = (Some(at) == root, call.sent_bytes > 0, call.received_bytes > 0);
        // EZTrace gives every member the same bytes, so the role goes first.
        let (gives, needs) = match kind {
            MeetingKind::Barrier => (true, true),
            MeetingKind::AllToAll => (sends, receives),
            MeetingKind::FromRoot => (is_root, !is_root && receives),
            MeetingKind::ToRoot => (!is_root && sends, is_root),
            _ => (false, false),
        };
        lacks_root.then(|| op.mark(Mark::Inferred));
        gives.then(|| op.mark(Mark::GivesData));
        (needs && !is_between_groups && !op.kind.posts()).then(|| op.mark(Mark::NeedsData));
        Attendee { at, op }
    };
    let bytes = calls.iter().map(|call| call.sent_bytes.max(call.received_bytes)).max().unwrap_or(0);
    NewMeeting { kind, members: calls.iter().map(member).collect(), root, bytes, order: calls[0].order }
}
