//! Operations of several threads that belong together: collectives, barriers, and the start and end of MPI.
//!
//! One process keeps a meeting's [`Roll`], with a copy of every member's operation, and answers what only all of them
//! can tell. Each process with a member gets the [`Meeting`], and a [`Seat`] for each of its members.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Execution, Mark, NeedKind, Op, OpRef, latest_cause};
use crate::model::{Exchange, Time, TimeRange};
use crate::platform::peers::{Outbox, Peers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    pub(super) fn of(exchange: Exchange) -> Self {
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

/// A time, and the thread that comes then.
pub(crate) type Arrival = (Time, u32);

/// A copy of an operation, which may be another process's.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Attendee {
    pub at: OpRef,
    pub op: Op,
}

impl Attendee {
    fn arrival(&self) -> Arrival {
        (self.op.enter, self.at.thread)
    }
}

pub(crate) struct Roll {
    pub kind: MeetingKind,
    members: Range<usize>,
    /// Its place among the members. It is any, if the kind has no root.
    pub root: u32,
    /// Of a collective of MPI: its communicator's place among all, and its own place on that.
    pub order: (u32, u32),
}

/// What the members need to know of each other.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Meeting {
    pub kind: MeetingKind,
    pub size: u32,
    pub root: OpRef,
    pub root_enter: Time,
    /// The most that a member sends or receives.
    pub bytes: i64,
    pub last: Arrival,
    /// Of those that give data.
    pub last_giver: Option<Arrival>,
    pub first_leave: Time,
    /// The process that has the roll, and the roll's place there.
    pub(super) keeper: u32,
    pub(super) roll: u32,
}

/// One member's part in a meeting.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Seat {
    meeting: u32,
    /// Among the members on the roll.
    pub(super) place: u32,
    pub(super) awaited: Awaited,
    /// The last to come of those. Without any, its time is -1.
    pub last: Arrival,
}

/// Whom a member of a meeting depends on.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Awaited {
    Nobody,
    Root,
    /// So many of the first [members](Execution::members), and at least one.
    First(u32),
}

const NO_ARRIVAL: Arrival = (-1, 0);

impl Seat {
    pub fn last_awaited(&self) -> Option<Arrival> {
        (self.awaited != Awaited::Nobody).then_some(self.last)
    }
}

/// A meeting that is about to be added.
pub(super) struct NewMeeting {
    pub kind: MeetingKind,
    /// A scan's are in the order of their ranks.
    pub members: Vec<Attendee>,
    /// Without one, the first member stands for it.
    pub root: Option<OpRef>,
    pub bytes: i64,
    pub order: (u32, u32),
}

impl NewMeeting {
    pub fn new(kind: MeetingKind, members: Vec<Attendee>) -> Self {
        Self { kind, members, root: None, bytes: 0, order: (0, 0) }
    }
}

/// A member, the marks that its operation gets, and its seat.
type Invitation = (OpRef, u8, Seat);

/// The seats of other processes' members, until they are [sent](Execution::send_invitations).
pub(super) struct Invitations<'a> {
    pub peers: &'a Peers,
    outbox: Outbox<(Meeting, Vec<Invitation>)>,
}

impl<'a> Invitations<'a> {
    pub fn new(peers: &'a Peers) -> Self {
        Self { peers, outbox: peers.outbox() }
    }
}

impl Execution {
    /// In the order in which they came, but for a scan's, which are in the order of their ranks.
    pub fn members(&self, roll: &Roll) -> &[Attendee] {
        &self.attendees[roll.members.clone()]
    }

    /// A call that completes non-blocking collectives has none, and a [need](NeedKind::Collective) for each of them.
    pub fn seat(&self, op: &Op) -> Option<(&Meeting, &Seat)> {
        let seat = &self.seats[op.seat()?];
        Some((&self.meetings[seat.meeting as usize], seat))
    }

    pub(super) fn attendee(&self, at: OpRef) -> Attendee {
        Attendee { at, op: *self.op(at) }
    }

    /// Whether no member got past it before the one that they all wait for had come.
    pub fn synchronises(&self, roll: &Roll) -> bool {
        let ops = || self.members(roll).iter().map(|member| &member.op);
        match roll.kind {
            MeetingKind::FromRoot | MeetingKind::ToRoot | MeetingKind::Scan | MeetingKind::Finalize => false,
            _ if self.members(roll)[roll.root as usize].op.kind.posts() => false,
            MeetingKind::Uneven => ops().map(|op| op.enter).max() <= ops().map(|op| op.leave).min(),
            _ => true,
        }
    }

    /// When a member left although one whose data it needs had not come.
    pub fn violation(&self, roll: &Roll) -> Option<Time> {
        let marked = |mark| self.members(roll).iter().map(|member| &member.op).filter(move |op| op.has(mark));
        let first_in_need = marked(Mark::NeedsData).map(|op| op.leave).min()?;
        marked(Mark::GivesData).any(|op| first_in_need < op.enter).then_some(first_in_need)
    }

    /// For a member that is in its meeting, or in the call that completes it, `during` some time. Nobody depends on one
    /// that came [well after](latest_cause) it had left. A scan's members do not ask.
    fn awaited(&self, roll: &Roll, place: u32, during: TimeRange) -> (Awaited, Arrival) {
        let members = self.members(roll);
        let (root, nobody) = (&members[roll.root as usize], (Awaited::Nobody, NO_ARRIVAL));
        let first = |count: usize| members[..count].last().map(|last| (Awaited::First(count as u32), last.arrival()));
        let has_come = |it: &Attendee| it.op.enter <= latest_cause(during);
        // Mostly all have, and a search among many members is slow.
        let came = || {
            first(if members.last().is_none_or(has_come) { members.len() } else { members.partition_point(has_come) })
        };
        // MPI may route data through any rank, but only a wait shows that it did.
        let if_waited = |since: Time| came().filter(|(_, last)| last.0 > since);
        let awaited = match roll.kind {
            MeetingKind::Fork => Some((Awaited::Root, root.arrival())),
            MeetingKind::TeamBarrier => first(members.len()),
            MeetingKind::FromRoot if !has_come(root) => None,
            MeetingKind::FromRoot => {
                if_waited(during.start.max(root.op.enter)).or(Some((Awaited::Root, root.arrival())))
            }
            MeetingKind::ToRoot if place != roll.root => if_waited(during.start),
            _ => came(),
        };
        awaited.unwrap_or(nobody)
    }

    /// This process becomes its keeper.
    pub(super) fn add_meeting(&mut self, new: NewMeeting, invitations: &mut Invitations) {
        let NewMeeting { kind, mut members, root, bytes, order } = new;
        let Some(root) = root.or(members.first().map(|first| first.at)) else { return };
        if kind != MeetingKind::Scan {
            members.sort_by_key(Attendee::arrival);
        }
        let (first, root_place) = (self.attendees.len(), members.iter().position(|it| it.at == root).unwrap_or(0));
        let roll = Roll { kind, members: first..first + members.len(), root: root_place as u32, order };
        let meeting = Meeting {
            kind,
            size: members.len() as u32,
            root,
            root_enter: members[root_place].op.enter,
            bytes,
            last: members.iter().map(Attendee::arrival).fold(NO_ARRIVAL, Arrival::max),
            last_giver: members.iter().filter(|it| it.op.has(Mark::GivesData)).map(Attendee::arrival).max(),
            first_leave: members.iter().map(|it| it.op.leave).fold(Time::MAX, Time::min),
            keeper: invitations.peers.own() as u32,
            roll: self.rolls.len() as u32,
        };
        self.attendees.extend_from_slice(&members);
        let (seats, mut others, mut lower) = (self.seats.len(), Vec::new(), NO_ARRIVAL);
        for (member, place) in members.iter().zip(0..) {
            let (awaited, last) = match kind {
                MeetingKind::Scan => (if place == 0 { Awaited::Nobody } else { Awaited::First(place) }, lower),
                _ => self.awaited(&roll, place, member.op.range()),
            };
            lower = lower.max(member.arrival());
            let seat = (member.at, member.op.marks, Seat { meeting: 0, place, awaited, last });
            if self.threads.holds(member.at.thread) { self.take_seat(seat) } else { others.push(seat) }
        }
        self.meetings.extend((self.seats.len() > seats).then_some(meeting));
        self.rolls.push(roll);
        let owner = |seat: &Invitation| invitations.peers.owner(seat.0.thread);
        others.sort_unstable_by_key(|seat| seat.0);
        for seats in others.chunk_by(|one, next| owner(one) == owner(next)) {
            invitations.outbox.add(owner(&seats[0]), (meeting, seats.to_vec()));
        }
    }

    /// In the meeting that is added next.
    fn take_seat(&mut self, (at, marks, seat): Invitation) {
        self.threads[at.thread].ops[at.op as usize].join(self.seats.len() as u32, marks);
        self.seats.push(Seat { meeting: self.meetings.len() as u32, ..seat });
    }

    pub(super) fn send_invitations(&mut self, Invitations { peers, outbox }: Invitations) {
        for (meeting, seats) in peers.exchange(outbox) {
            seats.into_iter().for_each(|seat| self.take_seat(seat));
            self.meetings.push(meeting);
        }
    }

    /// Whom a non-blocking collective waits for depends on when it is completed, which its keeper has yet to be told.
    pub(super) fn await_at_completions(&mut self, peers: &Peers) {
        let (mut seats, mut questions) = (Vec::new(), Vec::new());
        for own in self.threads.values() {
            for need in own.needs.iter().filter(|need| need.kind == NeedKind::Collective) {
                let post = self.op(need.of);
                if let Some((meeting, seat)) = self.seat(post).filter(|it| it.0.kind != MeetingKind::Scan) {
                    seats.extend(post.seat());
                    let during = own.ops[need.op as usize].range();
                    questions.push((meeting.keeper as usize, (meeting.roll, seat.place, during)));
                }
            }
        }
        let answer =
            |(roll, place, during): (u32, u32, TimeRange)| self.awaited(&self.rolls[roll as usize], place, during);
        for (seat, answer) in seats.into_iter().zip(peers.ask(questions, answer)) {
            let seat = &mut self.seats[seat];
            (seat.awaited, seat.last) = answer;
        }
    }
}
