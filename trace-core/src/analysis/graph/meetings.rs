//! Operations of several threads that belong together: collectives, barriers, and the start and end of MPI.

use std::ops::Range;

use super::{Collectives, Execution, OpKind, OpRef};
use crate::Result;
use crate::model::{Exchange, Level, Role, Time};
use crate::store::Store;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MeetingKind {
    Barrier,
    AllToAll,
    /// An exchange in which a rank need not hear from every other.
    Uneven,
    FromRoot,
    ToRoot,
    Scan,
    Init,
    Finalize,
    Fork,
    TeamBarrier,
}

impl MeetingKind {
    /// That of a blocking collective whose members' dependencies are known.
    pub(super) fn of_call(role: Role) -> Option<Self> {
        let Role::Collective(exchange) = role else { return None };
        Some(match exchange {
            Exchange::Barrier => Self::Barrier,
            Exchange::AllToAll => Self::AllToAll,
            Exchange::Uneven => Self::Uneven,
            Exchange::FromRoot => Self::FromRoot,
            Exchange::ToRoot => Self::ToRoot,
            Exchange::Scan => Self::Scan,
            Exchange::Neighbours => return None,
        })
    }

    /// Whether no member gets past it before the one that they all wait for has come.
    pub fn synchronises(self) -> bool {
        matches!(self, Self::Barrier | Self::AllToAll | Self::Init | Self::Fork | Self::TeamBarrier)
    }
}

pub(crate) struct Meeting {
    pub kind: MeetingKind,
    pub(super) members: Range<usize>,
    /// The first member, if the kind has no root.
    pub root: OpRef,
    /// The most that a member sends or receives.
    pub bytes: i64,
}

impl Execution {
    pub(super) fn add_meeting(&mut self, kind: MeetingKind, members: &[OpRef], root: Option<OpRef>, bytes: i64) {
        let Some(root) = root.or(members.first().copied()) else { return };
        let number = self.meetings.len() as u32;
        if members.iter().all(|&member| self.op(member).meeting().is_none()) {
            members.iter().for_each(|at| self.threads[at.thread as usize].ops[at.op as usize].meeting = number);
            self.meetings.push(Meeting {
                kind,
                members: self.members.len()..self.members.len() + members.len(),
                root,
                bytes,
            });
            self.members.extend(members);
        }
    }

    /// A collective that lacks a member or its root is left without a meeting.
    pub(super) fn add_collectives(&mut self, store: &Store) -> Result<()> {
        let collectives = Collectives::find(store)?;
        for calls in collectives.groups().iter().flat_map(|group| group.whole_operations()) {
            let Some(kind) = MeetingKind::of_call(calls[0].1.role) else {
                continue;
            };
            let member = |thread: u32, enter: Time| {
                let op = self.threads[thread as usize]
                    .op_entered_at(enter, |op| op.call == calls[0].1.call.0 as u16 && op.meeting().is_none())?;
                Some(OpRef { thread, op })
            };
            let members: Option<Vec<OpRef>> = calls.iter().map(|(_, it)| member(it.thread, it.range.start)).collect();
            let root = calls.iter().position(|(task, call)| call.root == Some(*task));
            let lacks_root = root.is_none() && matches!(kind, MeetingKind::FromRoot | MeetingKind::ToRoot);
            if let Some(members) = members.filter(|_| !lacks_root) {
                let bytes = calls.iter().map(|(_, call)| call.sent_bytes.max(call.received_bytes)).max();
                self.add_meeting(kind, &members, root.map(|root| members[root]), bytes.unwrap_or(0));
            }
        }
        self.add_by_occurrence(store, OpKind::Init, MeetingKind::Init);
        self.add_by_occurrence(store, OpKind::Finalize, MeetingKind::Finalize);
        Ok(())
    }

    fn add_by_occurrence(&mut self, store: &Store, op_kind: OpKind, kind: MeetingKind) {
        let hierarchy = &store.outline.hierarchy;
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
            occurrences.iter().for_each(|members| self.add_meeting(kind, members, None, 0));
        }
    }
}
