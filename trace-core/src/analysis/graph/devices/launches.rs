//! Finds the call that launched each piece of work.

use rustc_hash::FxHashMap;

use super::WorkKind;
use super::logs::{Process, Work};
use crate::analysis::graph::OpKind;

pub fn link(process: &mut Process) {
    let Process { calls, streams, ids, records } = process;
    let ids: FxHashMap<i64, usize> = ids.drain(..).collect();
    streams
        .iter_mut()
        .flat_map(|it| &mut it.work)
        .for_each(|work| work.call = work.id.and_then(|id| ids.get(&id).copied()));
    for &[(thread, sent), (stream, received)] in records.iter() {
        let call = calls.partition_point(|it| (it.thread, it.range.start) <= (thread, sent)).checked_sub(1);
        let stream = streams.binary_search_by_key(&stream, |it| it.thread).ok();
        let Some((call, stream)) =
            call.filter(|&it| calls[it].thread == thread && sent <= calls[it].range.end).zip(stream)
        else {
            continue;
        };
        // A record ends where a kernel starts, or where a copy ends.
        let work = &mut streams[stream].work;
        let started = work.partition_point(|it| it.range.start <= received);
        let near = work[started.saturating_sub(2)..started].iter_mut();
        near.filter(|it| it.call.is_none() && received <= it.range.end).take(1).for_each(|it| it.call = Some(call));
    }

    let mut launches: Vec<usize> =
        (0..calls.len()).filter(|&it| matches!(calls[it].kind, OpKind::Launch | OpKind::Copy)).collect();
    launches.sort_by_key(|&it| calls[it].range.start);
    let mut is_taken = vec![false; calls.len()];
    streams.iter().flat_map(|it| &it.work).filter_map(|work| work.call).for_each(|call| is_taken[call] = true);
    let mut rest: Vec<&mut Work> =
        streams.iter_mut().flat_map(|it| &mut it.work).filter(|it| it.call.is_none()).collect();
    rest.sort_by_key(|work| work.range.start);
    // If there is a call for each, they are in one order. Tracers may record only kernels, and no copies.
    for has_copies in [true, false] {
        let free =
            launches.iter().copied().filter(|&it| !is_taken[it] && (has_copies || calls[it].kind == OpKind::Launch));
        let mut own: Vec<_> =
            rest.iter_mut().filter(|it| it.call.is_none() && (has_copies || it.kind != WorkKind::Copy)).collect();
        if own.len() == free.clone().count()
            && own.iter().zip(free.clone()).all(|(work, it)| calls[it].range.start <= work.range.start)
        {
            own.iter_mut().zip(free).for_each(|(work, call)| work.call = Some(call));
        }
    }
    for work in rest {
        // The true launch cannot be later than the last before its start.
        let last = launches[..launches.partition_point(|&it| calls[it].range.start <= work.range.start)].last();
        (work.call, work.is_inferred) = (work.call.or(last.copied()), true);
    }
}
