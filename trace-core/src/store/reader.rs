//! Opens a store, and gives back the records of a run of threads.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::blocks::{self, Side, StoredEvent};
use super::codec::ColumnReader;
use super::file::StoreFile;
use super::index::{self, MAX_EXPANSION};
use super::layout::{BlockEntry, Series};
use super::{Describe, Interpreter};
use crate::model::{Entry, EntryKind, Event, EventType, Level, Message, Outline, State, ThreadGroups, TimeRange};
use crate::platform::files::File;
use crate::platform::memory::Column;
use crate::platform::peers::{Own, Peers, Sendable};
use crate::platform::progress::Stop;
use crate::{Error, Result};

/// Blocks are verified in runs of about this size.
const RUN_BYTES: u64 = 1 << 18;

/// A handle, which is cheap to clone.
#[derive(Clone)]
pub struct Store {
    file: Arc<StoreFile>,
    directory: Arc<Vec<BlockEntry>>,
    stop: Stop,
    /// Any process can read any thread, and each works on its own.
    pub peers: Peers,
    pub fingerprint: String,
    /// It changes with any byte of the store.
    pub checksum: u64,
    pub outline: Arc<Outline>,
    pub groups: ThreadGroups,
    pub(super) interpreter: Arc<dyn Interpreter>,
}

impl Store {
    /// Errors call the file `path`.
    pub fn new(file: &File, path: &Path, describe: Describe) -> Result<Self> {
        let file = StoreFile::new(file, path)?;
        let (directory, mut contents, checksum) = index::read(&file)?;
        Ok(Self {
            file: Arc::new(file),
            directory: Arc::new(directory),
            stop: Stop::default(),
            peers: Peers::default().sharing(&contents.outline.hierarchy),
            interpreter: describe(&mut contents.outline).into(),
            fingerprint: contents.fingerprint,
            checksum,
            groups: ThreadGroups::new(contents.outline.hierarchy.rows(Level::Thread)),
            outline: Arc::new(contents.outline),
        })
    }

    /// A handle through which reading fails once `stop` says so.
    pub fn stopped_by(&self, stop: Stop) -> Self {
        Self { peers: self.peers.stopped_by(stop.clone()), stop, ..self.clone() }
    }

    /// A handle for work that `peers` share.
    pub fn shared_with(&self, peers: &Peers) -> Self {
        Self { peers: peers.sharing(&self.outline.hierarchy), ..self.clone() }
    }

    /// For long work between two reads.
    pub fn check_wanted(&self) -> Result<()> {
        self.stop.check()
    }

    pub fn size_bytes(&self) -> u64 {
        self.file.bytes
    }

    /// Checks every block's checksum.
    pub fn verify(&self) -> Result<()> {
        let mut entries: Vec<(u64, u32, u32)> =
            self.directory.iter().map(|entry| (entry.offset, entry.stored_bytes, entry.checksum)).collect();
        entries.par_sort_unstable();
        entries.par_chunk_by(|one, next| one.0 / RUN_BYTES == next.0 / RUN_BYTES).try_for_each(|run| {
            let start = run[0].0;
            let end = run.iter().map(|&(offset, bytes, _)| offset + u64::from(bytes)).fold(start, u64::max);
            let stored = self.read(start, end - start)?;
            run.iter().try_for_each(|&(offset, bytes, checksum)| {
                self.check_sum(&stored[(offset - start) as usize..][..bytes as usize], checksum)
            })
        })
    }

    /// This process's threads, in a run for each group. Reading by these decodes no block twice.
    pub fn own_runs(&self) -> impl IndexedParallelIterator<Item = Range<u32>> {
        let own = self.peers.threads();
        self.groups.covering(&own).into_par_iter().map(move |group| {
            let threads = self.groups.threads(group);
            threads.start.max(own.start)..threads.end.min(own.end)
        })
    }

    /// `read` gives a value for each thread of a run.
    pub fn for_own_threads<T: Send>(&self, read: impl Fn(Range<u32>) -> Result<Vec<T>> + Sync) -> Result<Own<T>> {
        let runs: Vec<Vec<T>> = self.own_runs().map(&read).collect::<Result<_>>()?;
        let mut values = Vec::with_capacity(self.peers.threads().len());
        runs.into_iter().for_each(|run| values.extend(run));
        Ok(Own::new(self.peers.threads().start, values))
    }

    /// What `read` makes of each run of all threads, in order, on the first process only.
    #[track_caller]
    pub fn collect_runs<T: Sendable>(&self, read: impl Fn(Range<u32>) -> Result<T> + Sync) -> Result<Vec<T>> {
        Ok(self.peers.collect(self.own_runs().map(&read).collect::<Result<_>>()?))
    }

    /// The same, on all processes.
    #[track_caller]
    pub fn gather_runs<T: Sendable>(&self, read: impl Fn(Range<u32>) -> Result<T> + Sync) -> Result<Vec<T>> {
        Ok(self.peers.gather(self.own_runs().map(&read).collect::<Result<_>>()?))
    }

    /// About how many records lie in `during`, taking each block's to be spread evenly over its time.
    pub fn estimate_records(&self, during: TimeRange) -> u64 {
        let share = |entry: &BlockEntry| {
            let block = TimeRange::new(entry.first, entry.last.saturating_add(1));
            f64::from(entry.records) * block.intersect(during).duration() as f64 / block.duration().max(1) as f64
        };
        self.directory.iter().map(share).sum::<f64>() as u64
    }

    /// For each of `threads`, the states that touch `during`, by start and then in the source's order.
    pub fn states(&self, threads: Range<u32>, during: TimeRange) -> Result<Vec<Column<State>>> {
        let mut rows = self.rows_with_room(&[Series::States], &threads, during);
        for entry in self.blocks(Series::States, &threads, during) {
            for (thread, state) in self.decode(entry, |input| blocks::read_states(input, entry.first))? {
                self.check_times(state.start, state.end.max(0))?;
                if threads.contains(&thread) && during.touches(state.start, state.end.max(state.start)) {
                    rows[(thread - threads.start) as usize].push(state);
                }
            }
        }
        sort_each(&mut rows, |state| state.start);
        Ok(rows)
    }

    /// For each of `threads`, the events of `types` in `during`, by time and then in the source's order.
    pub fn events(&self, threads: Range<u32>, types: &[EventType], during: TimeRange) -> Result<Vec<Column<Event>>> {
        let all_series: Vec<Series> = types.iter().map(|&event_type| Series::Events(event_type)).collect();
        let mut rows = self.rows_with_room(&all_series, &threads, during);
        let mut stored: Vec<(StoredEvent, EventType)> = Vec::new();
        let of_type =
            |&event_type| self.blocks(Series::Events(event_type), &threads, during).map(move |it| (it, event_type));
        let mut all: Vec<(&BlockEntry, EventType)> = types.iter().flat_map(of_type).collect();
        all.sort_by_key(|(entry, _)| (entry.group, entry.segment));
        for stamps in self.blocks(Series::Stamps, &threads, during) {
            stored.clear();
            let key = |it: &(&BlockEntry, EventType)| (it.0.group, it.0.segment).cmp(&(stamps.group, stamps.segment));
            for &(entry, event_type) in
                all[all.partition_point(|it| key(it).is_lt())..].iter().take_while(|it| key(it).is_eq())
            {
                stored.extend(self.decode(entry, blocks::read_events)?.map(|event| (event, event_type)));
            }
            if stored.is_empty() {
                continue;
            }
            stored.sort_by_key(|(event, _)| u64::from(event.stamp) << 32 | u64::from(event.place));
            let stamps = self.decode(stamps, |input| blocks::read_stamps(input, stamps.first))?;
            for &(StoredEvent { stamp, value, .. }, event_type) in &stored {
                let stamp = stamp as usize;
                let time = *stamps.times.get(stamp).ok_or_else(|| self.damaged("an event has no time"))?;
                self.check_times(time, time)?;
                let thread = stamps.threads[stamp] as u32;
                if threads.contains(&thread) && during.contains(time) {
                    let event = Event { time, value, event_type, cpu: stamps.cpus[stamp] as u32 };
                    rows[(thread - threads.start) as usize].push(event);
                }
            }
        }
        sort_each(&mut rows, |event| event.time);
        Ok(rows)
    }

    /// For each of `threads`, the entries of a kind that touch `during`, in the order in which they were written.
    pub(super) fn entries(
        &self,
        kind: EntryKind,
        threads: Range<u32>,
        during: TimeRange,
    ) -> Result<Vec<Column<Entry>>> {
        let mut rows = self.rows_with_room(&[Series::Entries(kind)], &threads, during);
        for block in self.blocks(Series::Entries(kind), &threads, during) {
            for entry in self.decode(block, |input| blocks::read_entries(input, block.first))? {
                self.check_times(entry.start.min(entry.end.saturating_sub(entry.start)), entry.end)?;
                if threads.contains(&entry.thread) && during.touches(entry.start, entry.end) {
                    rows[(entry.thread - threads.start) as usize].push(entry);
                }
            }
        }
        Ok(rows)
    }

    /// Visits the messages that `threads` send and that touch `during`; each thread's come in the source's order.
    pub fn for_each_send(&self, threads: Range<u32>, during: TimeRange, visit: impl FnMut(&Message)) -> Result<()> {
        self.for_each_message(Series::Sends, Side::Sender, threads, during, visit)
    }

    /// Like [`Self::for_each_send`], for the messages that `threads` receive.
    pub fn for_each_receive(&self, threads: Range<u32>, during: TimeRange, visit: impl FnMut(&Message)) -> Result<()> {
        self.for_each_message(Series::Receives, Side::Receiver, threads, during, visit)
    }

    fn for_each_message(
        &self,
        series: Series,
        side: Side,
        threads: Range<u32>,
        during: TimeRange,
        mut visit: impl FnMut(&Message),
    ) -> Result<()> {
        let all_threads = self.outline.hierarchy.rows(Level::Thread);
        for entry in self.blocks(series, &threads, during) {
            for message in
                &self.decode(entry, |input| blocks::read_messages(input, side, entry.first, entry.segment))?
            {
                let (own, other) = side.threads(message);
                let (first, last) = message.extent();
                self.check_times(first, last)?;
                if other >= all_threads {
                    return Err(self.damaged("a message has no partner"));
                }
                if threads.contains(&own) && during.touches(first, last) {
                    visit(message);
                }
            }
        }
        Ok(())
    }

    fn blocks(
        &self,
        series: Series,
        threads: &Range<u32>,
        during: TimeRange,
    ) -> impl Iterator<Item = &BlockEntry> + use<'_> {
        let groups = self.groups.covering(threads);
        let place = |group: u32| self.directory.partition_point(|entry| entry.key() < (series.id(), group, 0));
        let entries =
            self.directory[place(groups.start)..].iter().take_while(move |it| it.key() < (series.id(), groups.end, 0));
        entries.filter(move |entry| during.touches(entry.first, entry.last))
    }

    /// An empty list for each thread, with room for a little more than an even share of the all_series' records.
    fn rows_with_room<T>(&self, all_series: &[Series], threads: &Range<u32>, during: TimeRange) -> Vec<Column<T>> {
        let blocks = all_series.iter().flat_map(|&series| self.blocks(series, threads, during));
        // Only a block of constant columns has more records than this, and a false count must reserve nothing.
        let likely = |entry: &BlockEntry| (entry.records as usize).min(entry.stored_bytes as usize * MAX_EXPANSION);
        let records: usize = blocks.map(likely).sum();
        let sharers: usize = self.groups.covering(threads).map(|group| self.groups.threads(group).len()).sum();
        threads.clone().map(|_| Column::with_capacity(records.div_ceil(sharers) * 9 / 8)).collect()
    }

    fn read(&self, offset: u64, count: u64) -> Result<Vec<u8>> {
        self.check_wanted()?;
        self.file.read(offset, count)?.ok_or_else(|| self.damaged("it was cut short while it was open"))
    }

    fn check_sum(&self, stored: &[u8], checksum: u32) -> Result<()> {
        if crc32fast::hash(stored) == checksum { Ok(()) } else { Err(self.damaged("a block fails its checksum")) }
    }

    fn decode<T>(&self, entry: &BlockEntry, read: impl FnOnce(&mut ColumnReader) -> Option<T>) -> Result<T> {
        let stored = self.read(entry.offset, entry.stored_bytes.into())?;
        self.check_sum(&stored, entry.checksum)?;
        let unpacked = lz4_flex::decompress(&stored, entry.unpacked_bytes as usize).ok();
        let records = unpacked.and_then(|bytes| read(&mut ColumnReader::new(&bytes, entry.records as usize)));
        records.ok_or_else(|| self.damaged("a block does not decode"))
    }

    /// Everything that reads records relies on their lying within the trace.
    #[inline]
    fn check_times(&self, first: i64, last: i64) -> Result<()> {
        if first >= 0 && first.max(last) <= self.outline.duration {
            Ok(())
        } else {
            Err(self.damaged("a time is out of range"))
        }
    }

    #[cold]
    fn damaged(&self, why: &'static str) -> Error {
        self.file.damaged(why)
    }
}

/// A stable sort asks for half the row's memory again, even if the row is in order.
fn sort_each<T>(rows: &mut [Column<T>], time: impl Fn(&T) -> i64) {
    rows.iter_mut().filter(|row| !row.is_sorted_by_key(&time)).for_each(|row| row.sort_by_key(&time));
}
