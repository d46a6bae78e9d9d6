//! Finds the calls at the two ends of each message.

use std::ops::Range;

use super::{Need, NeedKind, OpKind, OpRef, Thread};
use crate::model::{Message, Time, TimeRange};
use crate::platform::memory::Column;
use crate::store::Store;
use crate::{Progress, Result};

/// A standard send of this size is taken to wait for its receive, as in BSC's simulator Dimemas.
pub const EAGER_LIMIT_BYTES: i64 = 32 << 10;

/// What each of a run of threads needs, and how many of the messages to them have both ends in a call.
pub fn needs(
    store: &Store,
    threads: &[Thread],
    run: Range<u32>,
    progress: &Progress,
) -> Result<(Vec<Column<Need>>, u64)> {
    let mut needs = vec![Column::default(); run.len()];
    store.for_each_receive(run.clone(), TimeRange::ALL, |message| {
        needs[(message.receiver - run.start) as usize].extend(need_of_receiver(threads, message));
    })?;
    let linked = needs.iter().map(|own| own.len() as u64).sum();
    store.for_each_send(run.clone(), TimeRange::ALL, |message| {
        needs[(message.sender - run.start) as usize].extend(need_of_sender(threads, message));
    })?;
    needs.iter_mut().for_each(Column::settle);
    progress.advance(run.len() as u64);
    Ok((needs, linked))
}

/// The places of the calls at a message's ends.
impl Thread {
    pub fn op_sending(&self, message: &Message) -> Option<u32> {
        starting_op(self, message.logical_send, sends)
    }

    pub fn op_posting(&self, message: &Message) -> Option<u32> {
        let posts = |kind: OpKind| kind.posts() || matches!(kind, OpKind::Receive | OpKind::SendReceive);
        starting_op(self, message.logical_receive, posts)
    }

    pub fn op_receiving(&self, message: &Message) -> Option<u32> {
        ending_op(self, message.physical_receive, |kind| kind.waits_for_messages() || kind == OpKind::Test)
    }
}

fn need_of_receiver(threads: &[Thread], message: &Message) -> Option<Need> {
    let (sender, receiver) = (&threads[message.sender as usize], &threads[message.receiver as usize]);
    let (op, send) = (receiver.op_receiving(message)?, sender.op_sending(message)?);
    let of = OpRef { thread: message.sender, op: send };
    Some(Need { op, of, time: sender.ops[send as usize].enter, bytes: message.bytes, kind: NeedKind::Send })
}

/// Only a send that was seen to wait, or is bound to, needs its receive. Extrae does not record which call
/// completes a non-blocking send, so those need nothing.
fn need_of_sender(threads: &[Thread], message: &Message) -> Option<Need> {
    let (sender, receiver) = (&threads[message.sender as usize], &threads[message.receiver as usize]);
    let op = match sender.send_completions.binary_search_by_key(&message.logical_send, |(start, _)| *start) {
        Ok(place) => ending_op(sender, sender.send_completions[place].1, |kind| kind == OpKind::Wait)?,
        Err(_) => starting_op(sender, message.logical_send, sends)?,
    };
    let completing = Some(sender.ops[op as usize]).filter(|op| !op.kind.posts())?;
    let post = receiver.op_posting(message)?;
    let time = receiver.ops[post as usize].enter;
    let is_bound = completing.kind == OpKind::SynchronousSend || message.bytes >= EAGER_LIMIT_BYTES;
    let of = OpRef { thread: message.receiver, op: post };
    let need = Need { op, of, time, bytes: message.bytes, kind: NeedKind::Post };
    (if is_bound { time <= completing.leave } else { completing.enter < time && time < completing.leave })
        .then_some(need)
}

fn sends(kind: OpKind) -> bool {
    kind.posts() || matches!(kind, OpKind::Send | OpKind::SynchronousSend | OpKind::SendReceive)
}

/// Where one call ends as the next starts, a start belongs to the later one.
fn starting_op(thread: &Thread, time: Time, fits: impl Fn(OpKind) -> bool) -> Option<u32> {
    thread.ops_touching(time).rfind(|&place| fits(thread.ops[place].kind)).map(|place| place as u32)
}

fn ending_op(thread: &Thread, time: Time, fits: impl Fn(OpKind) -> bool) -> Option<u32> {
    thread.ops_touching(time).find(|&place| fits(thread.ops[place].kind)).map(|place| place as u32)
}
