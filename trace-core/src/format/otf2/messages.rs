//! Pairs sends with receives, which lie in the files of different locations.
//!
//! Both ends go to a bucket of the sender's, which overflows into a temporary file. So memory holds one bucket
//! for each worker, and not every message.

use std::collections::VecDeque;
use std::io::{self, Read, Seek, SeekFrom, Write};

use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::events::{Transfer, amount};
use super::rows::Row;
use crate::model::{Counts, Message, ThreadGroups, Time};
use crate::platform::files::File;
use crate::platform::peers::{Peers, Share};
use crate::platform::scratch;
use crate::{Error, Result};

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
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Envelope {
    pub sender: u32,
    pub receiver: u32,
    pub communicator: u32,
    pub tag: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct End {
    pub envelope: Envelope,
    pub logical: Time,
    physical: Time,
    pub bytes: i64,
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

    /// The message of this send, which `receiver` gets in `receiving`: from the posting to the completion.
    pub fn message_to(&self, (receiver, receiver_cpu): (u32, u32), receiving: (Time, Time)) -> Message {
        Message {
            sender: self.thread,
            receiver,
            logical_send: self.logical,
            physical_send: self.physical,
            logical_receive: receiving.0,
            physical_receive: receiving.1,
            bytes: self.bytes,
            tag: self.envelope.tag.into(),
            sender_cpu: self.cpu,
            receiver_cpu,
            order: 0,
        }
    }

    fn is(&self, side: Side) -> bool {
        self.side == side as u64
    }
}

/// The ends that found no partner.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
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
    /// The task whose bucket an end goes to.
    owner: fn(&Envelope) -> u32,
    buckets: Vec<Mutex<Bucket>>,
    overflow: Mutex<Option<File>>,
}

impl Ends {
    pub fn new(tasks: u32, owner: fn(&Envelope) -> u32) -> Self {
        let layout = ThreadGroups::new(tasks);
        let bucket = |_| Mutex::new(Bucket { has_only_sends: true, ..Bucket::default() });
        Self { layout, owner, buckets: (0..layout.count()).map(bucket).collect(), overflow: Mutex::new(None) }
    }

    pub fn bucket_of(&self, task: u32) -> u32 {
        self.layout.group_of(task)
    }

    /// Which process has which buckets.
    pub fn share(&self, peers: &Peers) -> Share {
        Share::even(self.layout.count(), peers.count())
    }

    /// Afterwards each process has all ends of its own buckets, and no others.
    pub fn send_to_owners(&self, peers: &Peers) -> Result<()> {
        let share = self.share(peers);
        for turn in (0..share.of(Peers::FIRST).len()).filter(|_| !peers.is_alone()) {
            let mut outbox = peers.outbox();
            for process in (0..peers.count()).filter(|&it| it != peers.own()) {
                let ends = share.of(process).nth(turn).map(|bucket| self.take(bucket)).transpose()?.unwrap_or_default();
                outbox.add(process, ByteBuf::from(bytemuck::cast_slice(&ends)));
            }
            peers.exchange(outbox).iter().try_for_each(|ends| self.add(&bytemuck::pod_collect_to_vec(ends)))?;
        }
        Ok(())
    }

    /// Each thread's ends must come in the order of its records.
    pub fn add(&self, ends: &[End]) -> Result<()> {
        let bucket_of = |end: &End| self.bucket_of((self.owner)(&end.envelope)) as usize;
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
                    self.spill(&mut bucket).map_err(overflow_error)?;
                }
            }
        }
        Ok(())
    }

    fn spill(&self, bucket: &mut Bucket) -> io::Result<()> {
        let mut overflow = self.overflow.lock();
        let file = match &mut *overflow {
            Some(file) => file,
            none => none.insert(scratch::file()?),
        };
        bucket.spilled.push(file.seek(SeekFrom::End(0))?);
        file.write_all(bytemuck::cast_slice(&bucket.held))?;
        bucket.held.clear();
        Ok(())
    }

    /// Empties a bucket into messages, and delivers them in the order in which they were sent.
    /// The sends without a receive go to `left_over` if there is one, and are counted otherwise.
    pub fn pair(
        &self,
        bucket: u32,
        left_over: Option<&Self>,
        deliver: impl FnMut(Message) -> Result<()>,
    ) -> Result<Unpaired> {
        let bucket = std::mem::take(&mut *self.buckets[bucket as usize].lock());
        if bucket.has_only_sends && left_over.is_none() {
            return Ok(Unpaired { sends: bucket.sends, ..Unpaired::default() });
        }
        pair(&mut self.load(bucket).map_err(overflow_error)?, left_over, deliver)
    }

    pub fn take(&self, bucket: u32) -> Result<Vec<End>> {
        let bucket = std::mem::take(&mut *self.buckets[bucket as usize].lock());
        self.load(bucket).map_err(overflow_error)
    }

    fn load(&self, bucket: Bucket) -> io::Result<Vec<End>> {
        let mut ends = Vec::with_capacity(bucket.spilled.len() * MOST_HELD + bucket.held.len());
        ends.resize(bucket.spilled.len() * MOST_HELD, End::zeroed());
        if let Some(file) = &mut *self.overflow.lock() {
            for (&start, run) in bucket.spilled.iter().zip(ends.chunks_mut(MOST_HELD)) {
                file.seek(SeekFrom::Start(start))?;
                file.read_exact(bytemuck::cast_slice_mut(run))?;
            }
        }
        ends.extend(bucket.held);
        Ok(ends)
    }
}

fn overflow_error(cause: io::Error) -> Error {
    Error::io(&scratch::folder())(cause)
}

/// Messages with one envelope do not overtake each other: the nth that is sent meets the nth receive that is posted.
fn pair(
    ends: &mut [End],
    left_over: Option<&Ends>,
    mut deliver: impl FnMut(Message) -> Result<()>,
) -> Result<Unpaired> {
    let mut unpaired = mark_cancelled(ends);
    let by_posting = |end: &&End| (end.logical, end.thread);
    let mut receives: FxHashMap<Envelope, VecDeque<&End>> = FxHashMap::default();
    for receive in ends.iter().filter(|end| end.is(Side::Receive)) {
        receives.entry(receive.envelope).or_default().push_back(receive);
    }
    receives.values_mut().for_each(|alike| alike.make_contiguous().sort_by_key(by_posting));
    let mut sends: Vec<&End> = ends.iter().filter(|end| end.is(Side::Send)).collect();
    sends.sort_by_key(by_posting);

    for send in sends {
        let Some(receive) = receives.get_mut(&send.envelope).and_then(VecDeque::pop_front) else {
            match left_over {
                Some(sends) => sends.add(&[*send])?,
                None => unpaired.sends.add_send(send.bytes),
            }
            continue;
        };
        deliver(send.message_to((receive.thread, receive.cpu), (receive.logical, receive.physical)))?;
    }
    unpaired.receives = receives.values().map(|left| left.len() as u64).sum();
    Ok(unpaired)
}

/// Leaves the ends that are taken back on the side `Cancel`.
fn mark_cancelled(ends: &mut [End]) -> Unpaired {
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
    unpaired
}
