//! Turns a batch of records into the compressed blocks of one segment.

use rustc_hash::FxHashMap;

use super::blocks::{self, Side, StoredEvent};
use super::codec::ColumnWriter;
use super::layout::{BlockEntry, Track};
use crate::model::{Batch, Counts, EventType, GroupRecords, Message, Time};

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
        encoder.messages(&mut records.sends, Track::Sends, Side::Sender);
        encoder.messages(&mut records.receives, Track::Receives, Side::Receiver);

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
    events_by_type: FxHashMap<EventType, Vec<StoredEvent>>,
    compressed: Vec<u8>,
}

impl Encoder {
    fn states(&mut self, records: &mut GroupRecords) {
        records.states.sort_by_key(|(thread, _)| *thread);
        let extents = records.states.iter().map(|(_, state)| (state.start.min(state.end), state.start.max(state.end)));
        if let Some(extent) = union(extents) {
            blocks::write_states(&mut self.columns, &records.states, extent.0);
            self.finish_block(Track::States, records.states.len(), extent);
        }
    }

    fn events(&mut self, records: &mut GroupRecords) {
        records.stamps.sort_by_key(|stamp| stamp.thread);
        let Some(extent) = union(records.stamps.iter().map(|stamp| (stamp.time, stamp.time))) else { return };
        blocks::write_stamps(&mut self.columns, &records.stamps, extent.0);
        self.finish_block(Track::Stamps, records.stamps.len(), extent);

        let mut by_type = std::mem::take(&mut self.events_by_type);
        for (stamp, index) in records.stamps.iter().zip(0..) {
            let pairs = &records.pairs[stamp.first_pair as usize..][..stamp.pair_count as usize];
            for (pair, place) in pairs.iter().zip(0..) {
                by_type.entry(pair.event_type).or_default().push(StoredEvent {
                    stamp: index,
                    place,
                    value: pair.value,
                });
            }
        }
        by_type.retain(|_, events| !events.is_empty());
        for (&event_type, events) in &mut by_type {
            blocks::write_events(&mut self.columns, events);
            self.finish_block(Track::Events(event_type), events.len(), extent);
            events.clear();
        }
        self.events_by_type = by_type;
    }

    fn messages(&mut self, messages: &mut [Message], track: Track, side: Side) {
        messages.sort_by_key(|message| side.threads(message).0);
        if let Some(extent) = union(messages.iter().map(Message::extent)) {
            blocks::write_messages(&mut self.columns, messages, side, extent.0);
            self.finish_block(track, messages.len(), extent);
        }
    }

    /// Compresses the columns written since the last block.
    fn finish_block(&mut self, track: Track, records: usize, (first, last): (Time, Time)) {
        let unpacked = &self.columns.bytes;
        let room = lz4_flex::block::get_maximum_output_size(unpacked.len());
        self.compressed.resize(room.max(self.compressed.len()), 0);
        let stored_bytes =
            lz4_flex::compress_into(unpacked, &mut self.compressed).expect("there is room for the worst case");
        let stored = &self.compressed[..stored_bytes];
        self.segment.entries.push(BlockEntry {
            track: track.id(),
            offset: self.segment.bytes.len() as u64,
            first,
            last,
            group: self.group,
            segment: self.index,
            records: records as u32,
            stored_bytes: stored_bytes as u32,
            unpacked_bytes: unpacked.len() as u32,
            checksum: crc32fast::hash(stored),
        });
        self.segment.bytes.extend_from_slice(stored);
        self.columns.bytes.clear();
    }
}

fn union(extents: impl Iterator<Item = (Time, Time)>) -> Option<(Time, Time)> {
    extents.reduce(|(first, last), (start, end)| (first.min(start), last.max(end)))
}
