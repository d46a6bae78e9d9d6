//! Where a process's first thread waits for work that it has handed to another: PyTorch's backward pass, or a collective
//! of Gloo's. No call shows that wait. It is a stretch in which the thread enters and leaves nothing, and that ends soon
//! after the work does.

use super::Linker;
use super::logs::{HostCall, Stream};
use crate::analysis::graph::{NeedKind, Op, OpKind, OpRef, Paths, Thread};
use crate::model::{Outline, Time, TimeRange, TrackKind};

/// Waking a thread takes up to about so long. A shorter stretch is no evidence of a wait.
const WAKING_NS: Time = 100_000;

pub struct HandOver {
    /// The first thread's.
    wait: TimeRange,
    helper: u32,
    work: Work,
}

enum Work {
    /// The place of a collective on a queue.
    Queued(usize),
    /// A thread is idle in the first range, and then busy until the time.
    Run(TimeRange, Time),
}

pub fn find(
    outline: &Outline,
    first: u32,
    threads: &[Thread],
    calls: &[HostCall],
    streams: &[Stream],
) -> Vec<HandOver> {
    let (main, mut found) = (&threads[0], Vec::new());
    if outline.track_kind(first) != TrackKind::Thread {
        return found;
    }
    let quiet_at = |time: Time| main.activity.step_around(time).intersect(main.life);
    for queue in streams.iter().filter(|it| outline.track_kind(it.thread) == TrackKind::Queue) {
        for (place, work) in queue.work.iter().enumerate() {
            let (end, launched) = (work.range.end, work.call.map_or(0, |call| calls[call].range.end));
            let wait = quiet_at(end).intersect(TimeRange::new(launched, Time::MAX));
            if wait.contains(end) && wait.end - end <= (end - wait.start).max(WAKING_NS) {
                found.push(HandOver { wait, helper: queue.thread, work: Work::Queued(place) });
            }
        }
    }
    let launches = |thread: u32| calls.binary_search_by_key(&thread, |call| call.thread).is_ok();
    // One that has operations already belongs to a team.
    for (own, helper) in
        threads.iter().zip(first..).skip(1).filter(|(own, helper)| own.ops.is_empty() && launches(*helper))
    {
        let mut busy =
            own.activity.steps(own.life).filter(|step| step.1 != Paths::NOTHING).map(|step| step.0).peekable();
        let mut idle_since = 0;
        while let Some(mut run) = busy.next() {
            let wait = quiet_at(run.start);
            while let Some(next) = busy.next_if(|next| next.start < wait.end) {
                run.end = next.end;
            }
            if run.end <= wait.end && wait.duration() >= WAKING_NS && 2 * run.duration() >= wait.duration() {
                found.push(HandOver { wait, helper, work: Work::Run(TimeRange::new(idle_since, run.start), run.end) });
            }
            idle_since = run.end;
        }
    }
    found
}

impl HandOver {
    /// Each with its thread.
    pub fn ops(&self, first: u32) -> impl Iterator<Item = (u32, Op)> {
        let own = match self.work {
            Work::Queued(_) => None,
            Work::Run(idle, end) => Some([Op::new(OpKind::Gap, idle.start, idle.end), Op::new(OpKind::Mark, end, end)]),
        };
        let wait = (first, Op::new(OpKind::AwaitHelper, self.wait.start, self.wait.end));
        own.into_iter().flatten().map(|op| (self.helper, op)).chain([wait])
    }

    pub fn link(&self, linker: &mut Linker) -> Option<()> {
        let wait = linker.find(linker.first, OpKind::AwaitHelper, self.wait.start)?;
        let end = match self.work {
            Work::Queued(place) => {
                let queue = linker.links.streams.iter().find(|it| it.thread == self.helper)?;
                OpRef { thread: self.helper, op: queue.work[place].after }
            }
            Work::Run(idle, end) => {
                linker.add_need(linker.find(self.helper, OpKind::Gap, idle.start)?, wait, NeedKind::Launch, true);
                linker.find(self.helper, OpKind::Mark, end)?
            }
        };
        linker.add_need(wait, end, NeedKind::Release, true);
        Some(())
    }
}
