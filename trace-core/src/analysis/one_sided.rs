//! One-sided transfers, in the shape of messages.

use std::ops::Range;

use crate::Result;
use crate::model::{Key, Level, Message, Role, TimeRange, Wanted};
use crate::store::Store;

/// Visits those that `threads` make in `range`. Each goes the way of its data and lasts as long as its call, since a
/// trace does not say when the data arrives.
pub(super) fn for_each_transfer(
    store: &Store,
    threads: Range<u32>,
    range: TimeRange,
    mut visit: impl FnMut(&Message),
) -> Result<()> {
    let (outline, hierarchy) = (&*store.outline, &store.outline.hierarchy);
    if !outline.holds.one_sided {
        return Ok(());
    }
    store.for_each_log(threads, Wanted::CallSites, range, |thread, log| {
        let ranks =
            hierarchy.children(Level::Application, hierarchy.ancestor(Level::Thread, thread, Level::Application));
        for call in log.slices.iter().filter(|it| range.touches(it.range.start, it.range.end)) {
            let target = log.argument(call, Key::Target).and_then(|rank| ranks.clone().nth(rank.try_into().ok()?));
            let Some(target) = target.filter(|_| outline.program.role(call.function) == Role::OneSided) else {
                continue;
            };
            let (other, TimeRange { start, end }) = (hierarchy.children(Level::Task, target).start, call.range);
            for (key, sender, receiver) in [(Key::SentBytes, thread, other), (Key::ReceivedBytes, other, thread)] {
                let Some(bytes) = log.argument(call, key) else { continue };
                visit(&Message {
                    sender,
                    receiver,
                    logical_send: start,
                    physical_send: start,
                    logical_receive: end,
                    physical_receive: end,
                    bytes,
                    tag: 0,
                    sender_cpu: 0,
                    receiver_cpu: 0,
                    order: call.opened << 24 ^ u64::from(thread),
                });
            }
        }
    })
}
