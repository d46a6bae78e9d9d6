//! Finds each wait, its pattern and the thread that causes it.

use rayon::prelude::*;

use super::{Completion, ThreadWaits, Wait};
use crate::analysis::graph::{
    Arrival, Execution, Mark, Meeting, MeetingKind, Need, NeedKind, Op, OpKind, OpRef, Seat, Thread,
};
use crate::model::{Level, Outline, Pattern, Time, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::Own;

/// How many late senders a receive can show to have been in the wrong order. Scalasca looks back as far.
const WRONG_ORDER_REACH: usize = 100;

/// Each thread's waits, and the times of the clock violations.
pub fn find(outline: &Outline, execution: &Execution) -> (Own<ThreadWaits>, Column<Time>) {
    let search = |(number, thread): (u32, &Thread)| {
        let hierarchy = &outline.hierarchy;
        let master = hierarchy.children(Level::Task, hierarchy.parent(Level::Thread, number)).start;
        let (found, in_order) = Default::default();
        let mut search = Search { execution, thread, found, in_order, late_senders: 0 };
        let mut violations = Column::default();
        for (place, op, needs) in thread.ops_with_needs() {
            let sends = needs.iter().filter(|need| need.kind == NeedKind::Send);
            violations.extend(sends.filter(|send| send.time > op.leave).map(|_| op.leave));
            match (op.kind, execution.seat(op)) {
                (OpKind::PostCollective, _) => {}
                (_, Some((meeting, seat))) => {
                    search.in_meeting(OpRef { thread: number, op: place }, needs, meeting, seat)
                }
                (OpKind::Idle, _) => _ = search.add(Pattern::OmpIdle, op, op.leave, (op.leave, master), false),
                (OpKind::Lock, _) => search.for_lock(Pattern::OmpLock, op, needs),
                (OpKind::Mutex, _) => search.for_lock(Pattern::ThreadLock, op, needs),
                (OpKind::Signal, _) => search.for_lock(Pattern::ThreadWait, op, needs),
                (OpKind::JoinThread, _) => _ = search.until(Pattern::ThreadWait, op, needs, NeedKind::Release),
                (OpKind::TaskWait, _) => _ = search.until(Pattern::TaskWait, op, needs, NeedKind::Release),
                (OpKind::OneSided, _) => _ = search.until(Pattern::OneSided, op, needs, NeedKind::Release),
                (OpKind::Launch | OpKind::Copy | OpKind::DeviceSync, _) => {
                    _ = search.until(Pattern::DeviceSync, op, needs, NeedKind::Release)
                }
                (OpKind::AwaitHelper, _) => _ = search.until(Pattern::WaitForHelper, op, needs, NeedKind::Release),
                (OpKind::Gap, _) => {
                    search.until(Pattern::WaitForLaunch, op, needs, NeedKind::Launch);
                    search.until(Pattern::WaitForStream, op, needs, NeedKind::Release);
                }
                (OpKind::Barrier | OpKind::Join, _) => search.between_tasks(op, needs),
                _ => search.for_messages(op, needs),
            }
        }
        search.found.waits.settle();
        search.found.completions.settle();
        (search.found, violations)
    };
    let (found, violations): (Vec<_>, Vec<Column<Time>>) = execution.threads.par_iter().map(search).unzip();
    let in_meetings = execution.rolls.iter().filter_map(|roll| execution.violation(roll));
    let mut violations: Column<Time> = violations.into_iter().flatten().chain(in_meetings).collect();
    violations.sort_unstable();
    (Own::new(execution.threads.rows().start, found), violations)
}

struct Search<'a> {
    execution: &'a Execution,
    thread: &'a Thread,
    found: ThreadWaits,
    /// The late senders that are not yet known to be in the wrong order: each one's number, and its place.
    in_order: Vec<(usize, usize)>,
    late_senders: usize,
}

impl Search<'_> {
    /// A wait until `end`, from the operation's entry or the end of its earlier wait. It never outlasts the operation.
    fn add(&mut self, pattern: Pattern, op: &Op, end: Time, (came, cause): Arrival, is_inferred: bool) -> bool {
        let start = self.found.waits.last().map_or(op.enter, |earlier| earlier.range.end.max(op.enter));
        let (range, came) = (TimeRange::new(start, end.min(op.leave)), came.min(op.leave));
        self.found.waits.extend((range.duration() > 0).then(|| Wait {
            range,
            interval: TimeRange::new(came, came),
            cause: (came > start).then_some(cause),
            path: self.thread.activity.path_at(op.enter),
            pattern,
            is_in_wrong_order: false,
            is_inferred,
            rates: [0.0; 2],
            delay: 0.0,
            indirect: 0.0,
            propagating: 0.0,
            from_flushes: 0.0,
        }));
        range.duration() > 0
    }

    /// A wait for the last need of a kind.
    fn until(&mut self, pattern: Pattern, op: &Op, needs: &[Need], kind: NeedKind) -> bool {
        last(needs, kind).is_some_and(|need| {
            let seat =
                (kind == NeedKind::Collective).then(|| self.execution.seat(self.execution.op(need.of))).flatten();
            let cause = seat.and_then(|(_, seat)| seat.last_awaited()).map_or(need.of.thread, |last| last.1);
            self.add(pattern, op, need.time, (need.time, cause), need.is_inferred)
        })
    }

    fn for_lock(&mut self, pattern: Pattern, op: &Op, needs: &[Need]) {
        let release = last(needs, NeedKind::Release).map_or((op.enter, 0), |need| (need.time, need.of.thread));
        self.add(pattern, op, op.leave, release, false);
    }

    /// Once the whole team is in a barrier, what is left to wait for is tasks.
    fn between_tasks(&mut self, op: &Op, needs: &[Need]) {
        self.until(Pattern::OmpBarrier, op, needs, NeedKind::Arrival);
    }

    fn for_messages(&mut self, op: &Op, needs: &[Need]) {
        if let Some(earliest) = needs.iter().filter(|need| need.kind == NeedKind::Send).map(|send| send.time).min() {
            // Waits end in order, so those for a later send than this one are the last.
            let waits = &mut self.found.waits;
            while let Some((number, place)) = self.in_order.pop_if(|(_, place)| waits[*place].range.end > earliest) {
                waits[place].is_in_wrong_order = self.late_senders - number < WRONG_ORDER_REACH;
            }
        }
        if op.kind.polls() || op.kind == OpKind::Probe {
            let awaited = needs.iter().filter(|need| need.kind != NeedKind::Progress).max_by_key(|need| need.time);
            awaited.into_iter().for_each(|need| _ = self.until(Pattern::WaitAtProbe, op, needs, need.kind));
        } else if self.until(Pattern::LateSender, op, needs, NeedKind::Send) {
            self.late_senders += 1;
            self.in_order.push((self.late_senders, self.found.waits.len() - 1));
        } else {
            self.until(Pattern::LateReceiver, op, needs, NeedKind::Post);
        }
        self.until(Pattern::WaitAtNonblocking, op, needs, NeedKind::Collective);
        // Scalasca counts no late receiver in a call that has a late sender, but the call waits for it all the same.
        self.until(Pattern::WaitForProgress, op, needs, NeedKind::Post);
        self.until(Pattern::WaitForProgress, op, needs, NeedKind::Progress);
    }

    fn in_meeting(&mut self, at: OpRef, needs: &[Need], meeting: &Meeting, seat: &Seat) {
        let (op, last, root) = (self.execution.op(at), meeting.last, (meeting.root_enter, meeting.root.thread));
        // First what Scalasca finds, and then whatever else the call was seen to wait for.
        let (usual, rest) = match meeting.kind {
            MeetingKind::Barrier => (Some((Pattern::WaitAtBarrier, last)), None),
            MeetingKind::AllToAll => (Some((Pattern::WaitAtNxn, last)), None),
            MeetingKind::Finalize => (Some((Pattern::WaitAtFinalize, last)), None),
            MeetingKind::Fork => (Some((Pattern::OmpIdle, root)), None),
            MeetingKind::TeamBarrier if needs.is_empty() => (Some((Pattern::OmpBarrier, last)), None),
            MeetingKind::TeamBarrier => {
                self.between_tasks(op, needs);
                (None, Some(Pattern::TaskWait))
            }
            MeetingKind::FromRoot => (Some((Pattern::LateBroadcast, root)), Some(Pattern::WaitAtCollective)),
            MeetingKind::ToRoot if at == meeting.root => {
                (Some((Pattern::EarlyReduce, meeting.last_giver.unwrap_or(last))), Some(Pattern::WaitAtCollective))
            }
            MeetingKind::Scan => (Some((Pattern::EarlyScan, seat.last)), None),
            MeetingKind::Uneven if op.kind == OpKind::SendReceive => (None, Some(Pattern::LateSender)),
            MeetingKind::ToRoot | MeetingKind::Uneven => (None, Some(Pattern::WaitAtCollective)),
            MeetingKind::Group => (None, Some(Pattern::GpuCollective)),
            MeetingKind::Init => (None, None),
        };
        if let Some((pattern, cause)) = usual {
            self.add(pattern, op, cause.0, cause, false);
        }
        if let Some(pattern) = rest
            && let Some(cause) = seat.last_awaited()
        {
            self.add(pattern, op, cause.0, cause, op.has(Mark::Inferred));
        }
        let pattern = match meeting.kind {
            MeetingKind::Barrier => Pattern::BarrierCompletion,
            MeetingKind::AllToAll => Pattern::NxnCompletion,
            _ => return,
        };
        let range = TimeRange::new(meeting.first_leave.max(last.0), op.leave);
        if range.duration() > 0 {
            self.found.completions.push(Completion { range, path: self.thread.activity.path_at(op.enter), pattern });
        }
    }
}

fn last(needs: &[Need], kind: NeedKind) -> Option<&Need> {
    needs.iter().filter(|need| need.kind == kind).max_by_key(|need| (need.time, need.of.thread))
}
