//! Turns a batch of records into the compressed blocks of one segment.

use rustc_hash::FxHashMap;

use super::blocks::{self, Side, StoredEvent};
use super::codec::ColumnWriter;
use super::layout::{BlockEntry, Series};
use crate::model::{Batch, Counts, Entry, EntryKind, EventType, GroupRecords, Message, Time};

/// Blocks whose offsets count from the start of `bytes`.
#[derive(Default)]
pub struct Segment {
    pub bytes: Vec<u8>,
    pub entries: Vec<BlockEntry>,
    pub counts: Counts,
}

pub fn encode(batch: &mut Batch) -> Segment {
    let mut encoder = Encoder { index: batch.index, ..Encoder::default() };
    for (records, group) in batch.groups.iter_mut().zip(0..) {
        encoder.group = group;
        encoder.states(records);
        encoder.events(records);
        encoder.messages(&mut records.sends, Series::Sends, Side::Sender);
        encoder.messages(&mut records.receives, Series::Receives, Side::Receiver);
        EntryKind::ALL.into_iter().zip(&mut records.entries).for_each(|(kind, entries)| encoder.entries(kind, entries));

        let counts = &mut encoder.segment.counts;
        counts.states += records.states.len() as u64;
        counts.events += records.pairs.len() as u64;
        records.sends.iter().for_each(|message| counts.add_message(message));
    }
    encoder.segment
}

#[derive(Default)]
struct Encoder {
    segment: Segment,
    index: u32,
    group: u32,
    columns: ColumnWriter,
    events_by_type: EventsByType,
    compressed: Vec<u8>,
}

impl Encoder {
    fn states(&mut self, records: &mut GroupRecords) {
        sort_by_thread(&mut records.states, |(thread, _)| *thread);
        let extents = records.states.iter().map(|(_, state)| (state.start.min(state.end), state.start.max(state.end)));
        if let Some(extent) = union(extents) {
            blocks::write_states(&mut self.columns, &records.states, extent.0);
            self.finish_block(Series::States, records.states.len(), extent);
        }
    }

    fn events(&mut self, records: &mut GroupRecords) {
        sort_by_thread(&mut records.stamps, |stamp| stamp.thread);
        let Some(extent) = union(records.stamps.iter().map(|stamp| (stamp.time, stamp.time))) else { return };
        blocks::write_stamps(&mut self.columns, &records.stamps, extent.0);
        self.finish_block(Series::Stamps, records.stamps.len(), extent);

        let mut by_type = std::mem::take(&mut self.events_by_type);
        for (stamp, index) in records.stamps.iter().zip(0..) {
            let pairs = &records.pairs[stamp.first_pair as usize..][..stamp.pair_count as usize];
            for (pair, place) in pairs.iter().zip(0..) {
                by_type.list_of(pair.event_type).push(StoredEvent { stamp: index, place, value: pair.value });
            }
        }
        for (event_type, events) in by_type.lists.iter_mut().filter(|(_, events)| !events.is_empty()) {
            blocks::write_events(&mut self.columns, events);
            self.finish_block(Series::Events(*event_type), events.len(), extent);
            events.clear();
        }
        self.events_by_type = by_type;
    }

    fn messages(&mut self, messages: &mut [Message], series: Series, side: Side) {
        sort_by_thread(messages, |message| side.threads(message).0);
        if let Some(extent) = union(messages.iter().map(Message::extent)) {
            blocks::write_messages(&mut self.columns, messages, side, extent.0);
            self.finish_block(series, messages.len(), extent);
        }
    }

    fn entries(&mut self, kind: EntryKind, entries: &mut [Entry]) {
        sort_by_thread(entries, |entry| entry.thread);
        if let Some(extent) = union(entries.iter().map(|entry| (entry.start, entry.end))) {
            blocks::write_entries(&mut self.columns, entries, extent.0);
            self.finish_block(Series::Entries(kind), entries.len(), extent);
        }
    }

    /// Compresses the columns written since the last block.
    fn finish_block(&mut self, series: Series, records: usize, (first, last): (Time, Time)) {
        let unpacked = &self.columns.bytes;
        let room = lz4_flex::block::get_maximum_output_size(unpacked.len());
        self.compressed.resize(room.max(self.compressed.len()), 0);
        let stored_bytes =
            lz4_flex::compress_into(unpacked, &mut self.compressed).expect("there is room for the worst case");
        let stored = &self.compressed[..stored_bytes];
        self.segment.entries.push(BlockEntry {
            series: series.id(),
            offset: self.segment.bytes.len() as u64,
            first,
            last,
            group: self.group,
            segment: self.index,
            records: records as u32,
            stored_bytes: stored_bytes as u32,
            unpacked_bytes: unpacked.len() as u32,
            checksum: crc32fast::hash(stored),
            reserved: 0,
        });
        self.segment.bytes.extend_from_slice(stored);
        self.columns.bytes.clear();
    }
}

/// A list of events for each type.
#[derive(Default)]
struct EventsByType {
    lists: Vec<(EventType, Vec<StoredEvent>)>,
    places: FxHashMap<EventType, u32>,
    /// By a hash of the type, the list that was found last. A trace has few types, so this nearly always hits.
    guesses: Vec<u32>,
}

impl EventsByType {
    const GUESS_BITS: u32 = 10;

    #[inline]
    fn list_of(&mut self, event_type: EventType) -> &mut Vec<StoredEvent> {
        let hash = (event_type.wrapping_mul(0x9e37_79b9) >> (32 - Self::GUESS_BITS)) as usize;
        let place = match self.guesses.get(hash) {
            Some(&guess) if self.lists[guess as usize].0 == event_type => guess,
            _ => self.look_up(event_type, hash),
        };
        &mut self.lists[place as usize].1
    }

    #[cold]
    fn look_up(&mut self, event_type: EventType, hash: usize) -> u32 {
        let place = *self.places.entry(event_type).or_insert_with(|| {
            self.lists.push((event_type, Vec::new()));
            self.lists.len() as u32 - 1
        });
        self.guesses.resize(1 << Self::GUESS_BITS, 0);
        self.guesses[hash] = place;
        place
    }
}

/// Sorts by counting, since a group has few threads, and keeps the order within each.
fn sort_by_thread<T: Copy>(records: &mut [T], thread: impl Fn(&T) -> u32) {
    if records.is_sorted_by_key(&thread) {
        return;
    }
    let (first, last) =
        records.iter().map(&thread).fold((u32::MAX, 0), |(first, last), it| (first.min(it), last.max(it)));
    let mut next_places = vec![0; (last - first) as usize + 2];
    records.iter().for_each(|record| next_places[(thread(record) - first) as usize + 1] += 1);
    (1..next_places.len()).for_each(|place| next_places[place] += next_places[place - 1]);
    let unsorted = records.to_vec();
    for record in unsorted {
        let place = &mut next_places[(thread(&record) - first) as usize];
        records[*place] = record;
        *place += 1;
    }
}

fn union(extents: impl Iterator<Item = (Time, Time)>) -> Option<(Time, Time)> {
    extents.reduce(|(first, last), (start, end)| (first.min(start), last.max(end)))
}
