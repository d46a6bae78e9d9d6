//! Probes, and loops of tests. A loop with next to no work in it is one operation.

use super::{Mark, Need, NeedKind, OpKind, Thread, latest_cause};
use crate::model::{CLOCK_SLACK_NS, Construct, TimeRange};

/// Stretches the test that ends each loop over the failed ones, where the tracer has only counted those.
pub fn add_counted_loops(thread: &mut Thread, loops: impl Iterator<Item = TimeRange>) {
    let (mut overlays, mut free_from) = (Vec::new(), 0);
    for range in loops {
        let Some(place) = thread.op_entered_at(range.end, |op| op.kind.polls()).map(|it| it as usize) else { continue };
        let start = thread.ops[..place].last().map_or(0, |before| before.leave).max(range.start).max(free_from);
        if start < range.end {
            overlays.push((TimeRange::new(start, range.end), thread.activity.path_at(range.end)));
            (thread.ops[place].enter, free_from) = (start, range.end);
            thread.ops[place].mark(Mark::Loop);
        }
    }
    thread.activity.overlay(overlays.into_iter());
}

/// A probe has no record of its message. It waits for the one that the next receive takes.
pub fn link_probes(thread: &mut Thread) {
    let (mut probe, mut found) = (None, Vec::new());
    for (place, op, needs) in thread.ops_with_needs() {
        match op.kind {
            OpKind::Probe | OpKind::TestProbe => {
                probe = Some((place, latest_cause(op.range()).max(op.leave + CLOCK_SLACK_NS)))
            }
            // The program asks for the size, or posts the receive that a later call completes.
            OpKind::OtherMpi | OpKind::Post => {}
            _ => {
                let Some((op, latest)) = probe.take() else { continue };
                let sends = needs.iter().filter(|need| need.kind == NeedKind::Send && need.time <= latest);
                let last = sends.max_by_key(|need| need.time);
                found.extend(last.map(|send| Need { op, bytes: 0, kind: NeedKind::Probe, is_inferred: true, ..*send }));
            }
        }
    }
    if !found.is_empty() {
        thread.needs.extend(found);
        thread.sort_needs();
    }
}

/// The last test of a loop takes all of its time, and the others keep their places with none.
pub fn join_loops(thread: &mut Thread) {
    let (ops, mut first) = (&mut thread.ops, 0);
    while first < ops.len() {
        let (start, mut last) = (ops[first].enter, first);
        // The system may interrupt a loop, so a longer one may have longer gaps.
        while let [op, next, ..] = &ops[last..]
            && op.kind.polls()
            && next.kind.polls()
            && !op.has(Mark::HasPartner)
            && next.enter - op.leave <= Construct::MOST_POLLING_GAP.max((op.leave - start) / 10)
        {
            last += 1;
        }
        if last > first {
            ops[first..last].iter_mut().for_each(|op| (op.enter, op.leave) = (start, start));
            ops[last].enter = start;
            ops[last].mark(Mark::Loop);
        }
        first = last + 1;
    }
}
