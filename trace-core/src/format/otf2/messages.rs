//! Pairs sends with receives, which lie in the files of different locations.
//!
//! Both ends go to a bucket of the sender's, which overflows into a temporary file. So memory holds one bucket
//! for each worker, and not every message.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::events::Transfer;
use super::rows::Row;
use super::translate::amount;
use crate::model::{Counts, Message, ThreadGroups, Time};

/// How many ends a bucket keeps in memory.
const MOST_HELD: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Send,
    Receive,
    /// Takes back the thread's last send with the same request.
    Cancel,
}

/// What MPI matches messages by. Sender and receiver are tasks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
struct Envelope {
    sender: u32,
    receiver: u32,
    communicator: u32,
    tag: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct End {
    envelope: Envelope,
    logical: Time,
    physical: Time,
    bytes: i64,
    request: u64,
    thread: u32,
    cpu: u32,
    side: u64,
}

impl End {
    #[inline]
    pub fn new(side: Side, own: Row, partner_task: u32, transfer: Transfer, (logical, physical): (Time, Time)) -> Self {
        let Transfer { communicator, tag, bytes, request, .. } = transfer;
        let (sender, receiver) =
            if side == Side::Receive { (partner_task, own.task) } else { (own.task, partner_task) };
        let envelope = Envelope { sender, receiver, communicator, tag };
        let (bytes, side) = (amount(bytes), side as u64);
        Self { envelope, logical, physical, bytes, request, thread: own.thread, cpu: own.cpu, side }
    }

    pub fn cancelling(own: Row, request: u64) -> Self {
        Self::new(Side::Cancel, own, 0, Transfer { partner: 0, communicator: 0, tag: 0, bytes: 0, request }, (0, 0))
    }

    fn is(&self, side: Side) -> bool {
        self.side == side as u64
    }
}

/// The ends that found no partner.
#[derive(Clone, Copy, Default)]
pub struct Unpaired {
    pub sends: Counts,
    pub cancelled_sends: u64,
    pub receives: u64,
}

impl Unpaired {
    pub fn plus(self, other: Self) -> Self {
        Self {
            sends: self.sends.plus(other.sends),
            cancelled_sends: self.cancelled_sends + other.cancelled_sends,
            receives: self.receives + other.receives,
        }
    }
}

#[derive(Default)]
struct Bucket {
    held: Vec<End>,
    /// Where each earlier run of [`MOST_HELD`] ends starts in the temporary file.
    spilled: Vec<u64>,
    sends: Counts,
    has_only_sends: bool,
}

pub struct Ends {
    layout: ThreadGroups,
    buckets: Vec<Mutex<Bucket>>,
    overflow: Mutex<Option<File>>,
}

impl Ends {
    pub fn new(tasks: u32) -> Self {
        let layout = ThreadGroups::new(tasks);
        let bucket = |_| Mutex::new(Bucket { has_only_sends: true, ..Bucket::default() });
        Self { layout, buckets: (0..layout.count()).map(bucket).collect(), overflow: Mutex::new(None) }
    }

    pub fn buckets(&self) -> usize {
        self.buckets.len()
    }

    /// Each thread's ends must come in the order of its records.
    pub fn add(&self, ends: &[End]) -> io::Result<()> {
        let bucket_of = |end: &End| self.layout.group_of(end.envelope.sender) as usize;
        for run in ends.chunk_by(|one, other| bucket_of(one) == bucket_of(other)) {
            let mut bucket = self.buckets[bucket_of(&run[0])].lock();
            for end in run {
                if end.is(Side::Send) {
                    bucket.sends.add_send(end.bytes);
                } else {
                    bucket.has_only_sends = false;
                }
                bucket.held.push(*end);
                if bucket.held.len() == MOST_HELD {
                    self.spill(&mut bucket)?;
                }
            }
        }
        Ok(())
    }

    fn spill(&self, bucket: &mut Bucket) -> io::Result<()> {
        let mut overflow = self.overflow.lock();
        let file = match &mut *overflow {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        bucket.spilled.push(file.seek(SeekFrom::End(0))?);
        file.write_all(bytemuck::cast_slice(&bucket.held))?;
        bucket.held.clear();
        Ok(())
    }

    /// Empties a bucket into messages, in the order in which they were sent.
    pub fn pair(&self, bucket: usize) -> io::Result<(Vec<Message>, Unpaired)> {
        let bucket = std::mem::take(&mut *self.buckets[bucket].lock());
        if bucket.has_only_sends {
            return Ok((Vec::new(), Unpaired { sends: bucket.sends, ..Unpaired::default() }));
        }
        let mut ends = Vec::with_capacity(bucket.spilled.len() * MOST_HELD + bucket.held.len());
        ends.resize(bucket.spilled.len() * MOST_HELD, End::zeroed());
        if let Some(file) = &mut *self.overflow.lock() {
            for (&start, run) in bucket.spilled.iter().zip(ends.chunks_mut(MOST_HELD)) {
                file.seek(SeekFrom::Start(start))?;
                file.read_exact(bytemuck::cast_slice_mut(run))?;
            }
        }
        ends.extend(bucket.held);
        Ok(pair(ends))
    }
}

/// Messages with one envelope do not overtake each other: the nth that is sent meets the nth receive that is posted.
fn pair(mut ends: Vec<End>) -> (Vec<Message>, Unpaired) {
    let mut unpaired = remove_cancelled(&mut ends);
    ends.sort_by_key(|end| (end.envelope, end.side, end.logical, end.thread));
    let mut messages = Vec::new();
    for alike in ends.chunk_by(|one, other| one.envelope == other.envelope) {
        let (sends, receives) = alike.split_at(alike.partition_point(|end| end.is(Side::Send)));
        messages.extend(sends.iter().zip(receives).map(|(send, receive)| Message {
            sender: send.thread,
            receiver: receive.thread,
            logical_send: send.logical,
            physical_send: send.physical,
            logical_receive: receive.logical,
            physical_receive: receive.physical,
            bytes: send.bytes,
            tag: send.envelope.tag.into(),
            sender_cpu: send.cpu,
            receiver_cpu: receive.cpu,
            order: 0,
        }));
        sends.iter().skip(receives.len()).for_each(|send| unpaired.sends.add_send(send.bytes));
        unpaired.receives += receives.len().saturating_sub(sends.len()) as u64;
    }
    drop(ends);
    messages.sort_by_key(|message| message.physical_send);
    (messages, unpaired)
}

fn remove_cancelled(ends: &mut Vec<End>) -> Unpaired {
    let mut unpaired = Unpaired::default();
    let mut requests = FxHashSet::default();
    for end in ends.iter_mut().rev() {
        if end.is(Side::Cancel) {
            requests.insert((end.thread, end.request));
        } else if end.is(Side::Send) && !requests.is_empty() && requests.remove(&(end.thread, end.request)) {
            end.side = Side::Cancel as u64;
            unpaired.sends.add_send(end.bytes);
            unpaired.cancelled_sends += 1;
        }
    }
    ends.retain(|end| !end.is(Side::Cancel));
    unpaired
}
