//! Finds each wait, its pattern and the thread that causes it.

use rayon::prelude::*;

use super::{Completion, ThreadWaits, Wait};
use crate::analysis::graph::{Execution, Meeting, MeetingKind, Need, NeedKind, Op, OpKind, OpRef, Thread};
use crate::model::{Level, Outline, Pattern, Time, TimeRange};
use crate::platform::memory::Column;

/// How many late senders a receive can show to have been in the wrong order.
const WRONG_ORDER_REACH: usize = 100;

/// A time, and the thread that comes then.
type Arrival = (Time, u32);

/// What the members of a meeting need to know of each other.
struct Attendance {
    last: Arrival,
    first_leave: Time,
    root_enter: Time,
    /// The first entry but the root's.
    first_other: Time,
    /// In a scan, each member's thread with the last arrival of the ranks before it, by thread.
    lower: Vec<(u32, Arrival)>,
}

impl Attendance {
    fn of(execution: &Execution, meeting: &Meeting) -> Self {
        let root_enter = execution.op(meeting.root).enter;
        let mut it =
            Self { last: (-1, 0), first_leave: Time::MAX, root_enter, first_other: Time::MAX, lower: Vec::new() };
        for &member in execution.members(meeting) {
            let op = execution.op(member);
            it.lower.extend((meeting.kind == MeetingKind::Scan).then_some((member.thread, it.last)));
            it.last = it.last.max((op.enter, member.thread));
            it.first_leave = it.first_leave.min(op.leave);
            it.first_other = if member == meeting.root { it.first_other } else { it.first_other.min(op.enter) };
        }
        it.lower.sort_unstable();
        it
    }

    /// When a member left although one that it needs had not come.
    fn violation(&self, kind: MeetingKind) -> Option<Time> {
        let needed = match kind {
            MeetingKind::Barrier | MeetingKind::AllToAll => self.last.0,
            MeetingKind::FromRoot => self.root_enter,
            _ => return None,
        };
        (self.first_leave < needed).then_some(self.first_leave)
    }
}

/// Each thread's waits, and the times of the clock violations.
pub fn find(outline: &Outline, execution: &Execution) -> (Vec<ThreadWaits>, Column<Time>) {
    let attendances: Vec<Attendance> = execution.meetings.par_iter().map(|it| Attendance::of(execution, it)).collect();
    let search = |(number, thread): (usize, &Thread)| {
        let hierarchy = &outline.hierarchy;
        let master = hierarchy.children(Level::Task, hierarchy.parent(Level::Thread, number as u32)).start;
        let mut search = Search { thread, found: ThreadWaits::default(), in_order: Vec::new(), late_senders: 0 };
        let mut violations = Column::default();
        for (place, op, needs) in thread.ops_with_needs() {
            let sends = needs.iter().filter(|need| need.kind == NeedKind::Send);
            violations.extend(sends.filter(|send| send.time > op.leave).map(|_| op.leave));
            match op.meeting() {
                Some(meeting) => {
                    let at = OpRef { thread: number as u32, op: place };
                    search.in_meeting(at, op, &execution.meetings[meeting], &attendances[meeting]);
                }
                None if op.kind == OpKind::Idle => _ = search.add(Pattern::OmpIdle, op, op.leave, (op.leave, master)),
                None if op.kind == OpKind::Lock => search.for_lock(op, needs),
                None => search.for_messages(op, needs),
            }
        }
        search.found.waits.settle();
        search.found.completions.settle();
        (search.found, violations)
    };
    let (found, violations): (Vec<_>, Vec<Column<Time>>) = execution.threads.par_iter().enumerate().map(search).unzip();
    let in_meetings =
        attendances.iter().zip(&execution.meetings).filter_map(|(it, meeting)| it.violation(meeting.kind));
    let mut violations: Column<Time> = violations.into_iter().flatten().chain(in_meetings).collect();
    violations.sort_unstable();
    (found, violations)
}

struct Search<'a> {
    thread: &'a Thread,
    found: ThreadWaits,
    /// The late senders that are not yet known to be in the wrong order: each one's number, and its place.
    in_order: Vec<(usize, usize)>,
    late_senders: usize,
}

impl Search<'_> {
    /// A wait from the operation's entry until `end`, if that is later. It never outlasts the operation.
    fn add(&mut self, pattern: Pattern, op: &Op, end: Time, (came, cause): Arrival) -> bool {
        let range = TimeRange::new(op.enter, end.min(op.leave));
        let came = came.min(op.leave);
        self.found.waits.extend((range.duration() > 0).then(|| Wait {
            range,
            interval: TimeRange::new(came, came),
            cause: (came > op.enter).then_some(cause),
            path: self.thread.activity.path_at(op.enter),
            pattern,
            is_in_wrong_order: false,
            rates: [0.0; 2],
            delay: 0.0,
            indirect: 0.0,
            propagating: 0.0,
            from_flushes: 0.0,
        }));
        range.duration() > 0
    }

    fn for_lock(&mut self, op: &Op, needs: &[Need]) {
        self.add(Pattern::OmpLock, op, op.leave, last(needs, NeedKind::Release).unwrap_or((op.enter, 0)));
    }

    fn for_messages(&mut self, op: &Op, needs: &[Need]) {
        if let Some(earliest) = needs.iter().filter(|need| need.kind == NeedKind::Send).map(|send| send.time).min() {
            // Waits end in order, so those for a later send than this one are the last.
            let waits = &mut self.found.waits;
            while let Some((number, place)) = self.in_order.pop_if(|(_, place)| waits[*place].range.end > earliest) {
                waits[place].is_in_wrong_order = self.late_senders - number < WRONG_ORDER_REACH;
            }
        }
        let send = last(needs, NeedKind::Send).filter(|_| op.kind.waits_for_messages());
        if send.is_some_and(|send| self.add(Pattern::LateSender, op, send.0, send)) {
            self.late_senders += 1;
            self.in_order.push((self.late_senders, self.found.waits.len() - 1));
        } else if let Some(post) = last(needs, NeedKind::Post) {
            self.add(Pattern::LateReceiver, op, post.0, post);
        }
    }

    fn in_meeting(&mut self, at: OpRef, op: &Op, meeting: &Meeting, attendance: &Attendance) {
        let (last, root) = (attendance.last, (attendance.root_enter, meeting.root.thread));
        let (pattern, cause, completion) = match meeting.kind {
            MeetingKind::Barrier => (Pattern::WaitAtBarrier, last, Some(Pattern::BarrierCompletion)),
            MeetingKind::AllToAll => (Pattern::WaitAtNxn, last, Some(Pattern::NxnCompletion)),
            MeetingKind::Finalize => (Pattern::WaitAtFinalize, last, None),
            MeetingKind::TeamBarrier => (Pattern::OmpBarrier, last, None),
            MeetingKind::FromRoot => (Pattern::LateBroadcast, root, None),
            MeetingKind::Fork => (Pattern::OmpIdle, root, None),
            MeetingKind::ToRoot if at == meeting.root && attendance.first_other != Time::MAX => {
                self.add(Pattern::EarlyReduce, op, attendance.first_other, last);
                return;
            }
            MeetingKind::Scan => {
                let place = attendance.lower.partition_point(|(thread, _)| *thread < at.thread);
                (Pattern::EarlyScan, attendance.lower[place].1, None)
            }
            MeetingKind::ToRoot | MeetingKind::Uneven | MeetingKind::Init => return,
        };
        self.add(pattern, op, cause.0, cause);
        let range = TimeRange::new(attendance.first_leave.max(last.0), op.leave);
        if let Some(pattern) = completion.filter(|_| range.duration() > 0) {
            self.found.completions.push(Completion { range, path: self.thread.activity.path_at(op.enter), pattern });
        }
    }
}

fn last(needs: &[Need], kind: NeedKind) -> Option<Arrival> {
    needs.iter().filter(|need| need.kind == kind).map(|need| (need.time, need.of.thread)).max()
}
