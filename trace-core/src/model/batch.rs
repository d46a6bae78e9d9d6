//! Records on their way from a reader to the store.

use std::ops::Range;

use super::{Argument, Construct, Entry, EntryKind, EventType, Message, Slice, State, Time};

/// Where a reader delivers its records. It is called from several threads, and in any order.
pub(crate) type Sink<'a> = &'a (dyn Fn(&mut Batch) -> crate::Result<()> + Sync);

/// Runs of neighbouring threads that share the store's blocks, and that are evaluated together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ThreadGroups {
    threads: u32,
    shift: u32,
}

impl ThreadGroups {
    /// Enough groups to keep every core busy; more would give a 100,000-rank trace millions of tiny blocks.
    const MOST: u32 = 64;

    pub fn new(threads: u32) -> Self {
        Self { threads, shift: threads.div_ceil(Self::MOST).next_power_of_two().ilog2() }
    }

    pub fn count(self) -> u32 {
        self.threads.div_ceil(1 << self.shift)
    }

    pub fn group_of(self, thread: u32) -> u32 {
        thread >> self.shift
    }

    pub fn threads(self, group: u32) -> Range<u32> {
        group << self.shift..((group + 1) << self.shift).min(self.threads)
    }

    /// The groups that hold any of `threads`.
    pub fn covering(self, threads: &Range<u32>) -> Range<u32> {
        if threads.is_empty() { 0..0 } else { self.group_of(threads.start)..self.group_of(threads.end - 1) + 1 }
    }
}

/// The thread and time that one or more events share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stamp {
    pub time: Time,
    pub thread: u32,
    pub cpu: u32,
    /// Where its events are in [`GroupRecords::pairs`].
    pub first_pair: u32,
    pub pair_count: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub event_type: EventType,
    pub value: i64,
}

/// One group's records, in the order of the source.
#[derive(Debug, Default)]
pub(crate) struct GroupRecords {
    pub states: Vec<(u32, State)>,
    pub stamps: Vec<Stamp>,
    pub pairs: Vec<Pair>,
    pub sends: Vec<Message>,
    pub receives: Vec<Message>,
    /// By [`EntryKind`].
    pub entries: [Vec<Entry>; EntryKind::ALL.len()],
}

/// The records of one stretch of the source. Readers fill it, and the store turns it into a segment.
#[derive(Debug)]
pub(crate) struct Batch {
    layout: ThreadGroups,
    messages: u64,
    /// The stretch's place in the source, from 0.
    pub index: u32,
    pub groups: Vec<GroupRecords>,
}

impl Batch {
    pub fn new(layout: ThreadGroups) -> Self {
        let groups = (0..layout.count()).map(|_| GroupRecords::default()).collect();
        Self { layout, messages: 0, index: 0, groups }
    }

    /// Empties the batch for another stretch, and keeps its memory.
    pub fn restart(&mut self, index: u32) {
        /// Only buffers that were mostly used stay, or a source sorted by thread would grow every group's in turn.
        fn recycle<T>(buffer: &mut Vec<T>) {
            buffer.shrink_to(buffer.len() * 4);
            buffer.clear();
        }
        self.index = index;
        self.messages = 0;
        for group in &mut self.groups {
            recycle(&mut group.states);
            recycle(&mut group.stamps);
            recycle(&mut group.pairs);
            recycle(&mut group.sends);
            recycle(&mut group.receives);
            group.entries.iter_mut().for_each(recycle);
        }
    }

    /// How many raw records and slices it holds.
    pub fn records(&self) -> usize {
        self.groups
            .iter()
            .map(|group| group.states.len() + group.pairs.len() + group.sends.len() + group.entries[0].len())
            .sum()
    }

    fn group(&mut self, thread: u32) -> &mut GroupRecords {
        &mut self.groups[self.layout.group_of(thread) as usize]
    }

    #[inline]
    pub fn add_state(&mut self, thread: u32, state: State) {
        self.group(thread).states.push((thread, state));
    }

    #[inline]
    pub fn add_events(&mut self, thread: u32, cpu: u32, time: Time, pairs: impl Iterator<Item = Pair>) {
        let group = self.group(thread);
        let first_pair = group.pairs.len() as u32;
        group.pairs.extend(pairs);
        let pair_count = group.pairs.len() as u32 - first_pair;
        group.stamps.push(Stamp { time, thread, cpu, first_pair, pair_count });
    }

    #[inline]
    pub fn add_entry(&mut self, kind: EntryKind, entry: Entry) {
        self.group(entry.thread).entries[kind as usize].push(entry);
    }

    #[inline]
    pub fn add_slice(&mut self, thread: u32, slice: &Slice) {
        self.add_entry(EntryKind::Slices, Entry::of_slice(thread, slice));
    }

    pub fn add_argument(&mut self, thread: u32, argument: Argument) {
        self.add_entry(EntryKind::Arguments, Entry::of_argument(thread, argument));
    }

    pub fn add_construct(&mut self, thread: u32, construct: Construct) {
        self.add_entry(EntryKind::Constructs, Entry::of_construct(thread, construct));
    }

    /// Files the message under both of its threads, and sets its `order`.
    pub fn add_message(&mut self, mut message: Message) {
        message.order = u64::from(self.index) << 32 | self.messages;
        self.messages += 1;
        self.group(message.sender).sends.push(message);
        self.group(message.receiver).receives.push(message);
    }
}
