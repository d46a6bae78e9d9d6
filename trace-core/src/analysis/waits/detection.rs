//! Finds each wait, its pattern and the thread that causes it.

use rayon::prelude::*;

use super::{Completion, ThreadWaits, Wait};
use crate::analysis::graph::{Execution, Mark, Meeting, MeetingKind, Need, NeedKind, Op, OpKind, OpRef, Thread};
use crate::model::{Level, Outline, Pattern, Time, TimeRange};
use crate::platform::memory::Column;

/// How many late senders a receive can show to have been in the wrong order. Scalasca looks back as far.
const WRONG_ORDER_REACH: usize = 100;

/// A time, and the thread that comes then.
type Arrival = (Time, u32);

/// What the members of a meeting need to know of each other.
struct Attendance {
    last: Arrival,
    /// Of those that give data.
    last_giver: Option<Arrival>,
    first_leave: Time,
    /// When a member left although one whose data it needs had not come.
    violation: Option<Time>,
    /// In a scan, each member's thread with the last arrival of the ranks before it, by thread.
    lower: Vec<(u32, Arrival)>,
}

impl Attendance {
    fn of(execution: &Execution, meeting: &Meeting) -> Self {
        let mut it =
            Self { last: (-1, 0), last_giver: None, first_leave: Time::MAX, violation: None, lower: Vec::new() };
        let mut first_in_need = Time::MAX;
        for &member in execution.members(meeting) {
            let op = execution.op(member);
            it.lower.extend((meeting.kind == MeetingKind::Scan).then_some((member.thread, it.last)));
            it.last = it.last.max((op.enter, member.thread));
            it.last_giver = it.last_giver.max(op.has(Mark::GivesData).then_some((op.enter, member.thread)));
            it.first_leave = it.first_leave.min(op.leave);
            first_in_need = if op.has(Mark::NeedsData) { first_in_need.min(op.leave) } else { first_in_need };
        }
        it.lower.sort_unstable();
        it.violation = it.last_giver.filter(|last| first_in_need < last.0).map(|_| first_in_need);
        it
    }
}

/// Each thread's waits, and the times of the clock violations.
pub fn find(outline: &Outline, execution: &Execution) -> (Vec<ThreadWaits>, Column<Time>) {
    let attendances: Vec<Attendance> = execution.meetings.par_iter().map(|it| Attendance::of(execution, it)).collect();
    let search = |(number, thread): (usize, &Thread)| {
        let hierarchy = &outline.hierarchy;
        let master = hierarchy.children(Level::Task, hierarchy.parent(Level::Thread, number as u32)).start;
        let (found, in_order) = Default::default();
        let mut search = Search { execution, thread, found, in_order, late_senders: 0 };
        let mut violations = Column::default();
        for (place, op, needs) in thread.ops_with_needs() {
            let sends = needs.iter().filter(|need| need.kind == NeedKind::Send);
            violations.extend(sends.filter(|send| send.time > op.leave).map(|_| op.leave));
            match (op.kind, op.meeting()) {
                (OpKind::PostCollective, _) => {}
                (_, Some(meeting)) => {
                    let at = OpRef { thread: number as u32, op: place };
                    search.in_meeting(at, needs, &execution.meetings[meeting], &attendances[meeting]);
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
    let (found, violations): (Vec<_>, Vec<Column<Time>>) = execution.threads.par_iter().enumerate().map(search).unzip();
    let in_meetings = attendances.iter().filter_map(|it| it.violation);
    let mut violations: Column<Time> = violations.into_iter().flatten().chain(in_meetings).collect();
    violations.sort_unstable();
    (found, violations)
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
            let of = if kind == NeedKind::Collective { self.execution.last_awaited(need.of, op.range()) } else { None };
            self.add(pattern, op, need.time, (need.time, of.unwrap_or(need.of).thread), need.is_inferred)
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

    fn in_meeting(&mut self, at: OpRef, needs: &[Need], meeting: &Meeting, attendance: &Attendance) {
        let execution = self.execution;
        let arrival = |member: OpRef| (execution.op(member).enter, member.thread);
        let (op, last) = (execution.op(at), attendance.last);
        // First what Scalasca finds, and then whatever else the call was seen to wait for.
        let (usual, rest) = match meeting.kind {
            MeetingKind::Barrier => (Some((Pattern::WaitAtBarrier, last)), None),
            MeetingKind::AllToAll => (Some((Pattern::WaitAtNxn, last)), None),
            MeetingKind::Finalize => (Some((Pattern::WaitAtFinalize, last)), None),
            MeetingKind::Fork => (Some((Pattern::OmpIdle, arrival(meeting.root))), None),
            MeetingKind::TeamBarrier if needs.is_empty() => (Some((Pattern::OmpBarrier, last)), None),
            MeetingKind::TeamBarrier => {
                self.between_tasks(op, needs);
                (None, Some(Pattern::TaskWait))
            }
            MeetingKind::FromRoot => {
                (Some((Pattern::LateBroadcast, arrival(meeting.root))), Some(Pattern::WaitAtCollective))
            }
            MeetingKind::ToRoot if at == meeting.root => {
                (Some((Pattern::EarlyReduce, attendance.last_giver.unwrap_or(last))), Some(Pattern::WaitAtCollective))
            }
            MeetingKind::Scan => {
                let place = attendance.lower.partition_point(|(thread, _)| *thread < at.thread);
                (Some((Pattern::EarlyScan, attendance.lower[place].1)), None)
            }
            MeetingKind::Uneven if op.kind == OpKind::SendReceive => (None, Some(Pattern::LateSender)),
            MeetingKind::ToRoot | MeetingKind::Uneven => (None, Some(Pattern::WaitAtCollective)),
            MeetingKind::Group => (None, Some(Pattern::GpuCollective)),
            MeetingKind::Init => (None, None),
        };
        if let Some((pattern, cause)) = usual {
            self.add(pattern, op, cause.0, cause, false);
        }
        if let Some(pattern) = rest
            && let Some(cause) = execution.last_awaited(at, op.range()).map(arrival)
        {
            self.add(pattern, op, cause.0, cause, op.has(Mark::Inferred));
        }
        let pattern = match meeting.kind {
            MeetingKind::Barrier => Pattern::BarrierCompletion,
            MeetingKind::AllToAll => Pattern::NxnCompletion,
            _ => return,
        };
        let range = TimeRange::new(attendance.first_leave.max(last.0), op.leave);
        if range.duration() > 0 {
            self.found.completions.push(Completion { range, path: self.thread.activity.path_at(op.enter), pattern });
        }
    }
}

fn last(needs: &[Need], kind: NeedKind) -> Option<&Need> {
    needs.iter().filter(|need| need.kind == kind).max_by_key(|need| (need.time, need.of.thread))
}
