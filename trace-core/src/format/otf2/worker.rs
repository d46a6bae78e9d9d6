//! Reads locations, one after another, into batches.

use std::io::ErrorKind;
use std::iter::repeat_with;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use super::Context;
use super::damage::Flaw;
use super::events::Event;
use super::inference::Inference;
use super::local::LocalDefinitions;
use super::messages::{End, Ends, Unpaired};
use super::records::{Fault, Holds, MALFORMED, RecordFile};
use super::rows::Place;
use super::translate::{Findings, Translator};
use crate::format::Import;
use crate::model::Sink;
use crate::model::{Argument, Batch, Key, Message, ThreadGroups};
use crate::{Progress, Result};

/// A batch is delivered once it has this many records. It is small enough to be compressed from the processor's cache.
const BATCH_RECORDS: usize = 1 << 17;
const BATCH_MESSAGES: usize = 1 << 15;

/// How many events are read between looks at the size of the batch.
const EVENTS_PER_STRETCH: usize = 256;

const MOST_CALL_DEPTH: usize = 1 << 20;

/// The batches of messages are numbered by their bucket, so that their order depends neither on the workers nor on
/// the processes. They come after those of the locations.
const FIRST_PAIRED_BATCH: u32 = 2 << 30;
const FIRST_INFERRED_BATCH: u32 = 3 << 30;
const BUCKET_BATCHES: u32 = 1 << 24;

/// What one process's workers share. The process reads the locations of the tasks in its buckets.
pub struct Work<'a> {
    context: &'a Context,
    sink: Sink<'a>,
    progress: &'a Progress,
    layout: ThreadGroups,
    places: Vec<Place>,
    buckets: Range<u32>,
    pub ends: Ends,
    /// The sends whose receives are to be inferred.
    pub lone_sends: Ends,
    next_place: AtomicUsize,
    next_bucket: AtomicU32,
    next_lone_bucket: AtomicU32,
    next_batch: AtomicU32,
    processes: u32,
}

impl<'a> Work<'a> {
    pub fn new(context: &'a Context, (threads, tasks): (u32, u32), import: &Import<'a>) -> Self {
        let &Import { sink, progress, peers } = import;
        let (ends, lone_sends) = (Ends::new(tasks, |it| it.sender), Ends::new(tasks, |it| it.receiver));
        let buckets = ends.share(peers).of(peers.own());
        let is_own = |place: &&Place| buckets.contains(&ends.bucket_of(place.row.task));
        let places: Vec<Place> = context.rows.places.iter().filter(is_own).copied().collect();
        progress.start(places.iter().map(|place| context.archive.events(place.location).size().unwrap_or(0)).sum());
        Self {
            context,
            sink,
            progress,
            layout: ThreadGroups::new(threads),
            places,
            ends,
            lone_sends,
            next_place: 0.into(),
            next_bucket: buckets.start.into(),
            next_lone_bucket: buckets.start.into(),
            buckets,
            // The first process has the first batch, with the grids.
            next_batch: (peers.own() as u32).into(),
            processes: peers.count() as u32,
        }
    }

    /// Batches are numbered as they start, so those of one location are in the order of time.
    pub fn new_batch(&self) -> Batch {
        let mut batch = Batch::new(self.layout);
        batch.index = self.next_batch.fetch_add(self.processes, Relaxed);
        batch
    }

    pub fn deliver(&self, batch: &mut Batch) -> Result<()> {
        self.deliver_and_restart(batch, self.next_batch.fetch_add(self.processes, Relaxed))
    }

    fn deliver_and_restart(&self, batch: &mut Batch, index: u32) -> Result<()> {
        self.progress.check()?;
        (self.sink)(batch)?;
        batch.restart(index);
        Ok(())
    }

    /// Reads locations until none is left.
    pub fn read_locations(&self) -> Result<Findings> {
        let (mut batch, mut findings, mut ends) = (self.new_batch(), Findings::default(), Vec::new());
        while let Some(&place) = self.places.get(self.next_place.fetch_add(1, Relaxed)) {
            let read = self.read_location(place, &mut batch, &mut findings, &mut ends);
            read.inspect_err(|_| self.next_place.store(self.places.len(), Relaxed))?;
        }
        self.deliver(&mut batch)?;
        Ok(findings)
    }

    fn read_location(
        &self,
        place: Place,
        batch: &mut Batch,
        findings: &mut Findings,
        ends: &mut Vec<End>,
    ) -> Result<()> {
        let (archive, location) = (&self.context.archive, place.location);
        let mut local = LocalDefinitions::default();
        if let Err(fault) = local.read(archive, location) {
            let name = archive.name_of(&archive.local_definitions(location));
            findings.damage.lose(location, &name, &fault, "the location's names and times may be wrong");
        }
        let path = archive.events(location);
        let is_empty = self.context.definitions.locations.get(&location).is_some_and(|it| it.events == 0);
        let mut file = match RecordFile::open(&path, Holds::Events, archive.event_chunk_bytes) {
            Ok(file) => file,
            Err(Fault::Io(cause)) if cause.kind() == ErrorKind::NotFound && is_empty => return Ok(()),
            Err(fault) => {
                findings.damage.lose(location, &archive.name_of(&path), &fault, "the location has no events");
                return Ok(());
            }
        };

        let mut translator = Translator::new(self.context, batch, place, findings, ends);
        let mut reported_bytes = 0;
        let outcome = loop {
            let stretch = self.read_stretch(&mut file, &local, location, &mut translator);
            self.ends.add(translator.ends)?;
            translator.ends.clear();
            let is_full = translator.track.batch.records() >= BATCH_RECORDS;
            if is_full {
                self.deliver(translator.track.batch)?;
            }
            let goes_on = matches!(stretch, Ok(true));
            if is_full || !goes_on {
                self.progress.advance(file.position() - std::mem::replace(&mut reported_bytes, file.position()));
            }
            if !goes_on {
                break stretch;
            }
        };
        let damage = &mut translator.findings.damage;
        match outcome {
            Err(fault) => {
                damage.lose(location, &archive.name_of(&path), &fault, "the location's later events are lost")
            }
            Ok(_) if translator.is_sampled => {}
            Ok(_) => {
                (0..translator.track.depth()).for_each(|_| damage.note(Flaw::NeverLeft, location, file.position()))
            }
        }
        translator.track.finish();
        translator.findings.clues.push(translator.witness.finish());
        self.progress.check()
    }

    /// Reads some events, and tells whether more follow.
    fn read_stretch(
        &self,
        file: &mut RecordFile,
        local: &LocalDefinitions,
        location: u64,
        translator: &mut Translator,
    ) -> std::result::Result<bool, Fault> {
        for _ in 0..EVENTS_PER_STRETCH {
            let Some(record) = file.next_record()? else { return Ok(false) };
            let Some(time) = self.context.clock.time(local.global_ticks(record.ticks)) else {
                return Err(file.fault("a time is past the limit of 73 years"));
            };
            let Some(event) = Event::decode(record.kind, record.fields, local) else {
                return Err(file.fault(MALFORMED));
            };
            let is_early = time < translator.track.now;
            translator.track.now = translator.track.now.max(time);
            if let Err(flaw) = translator.take(event) {
                translator.findings.damage.note(flaw, location, file.position());
            }
            if is_early {
                translator.findings.damage.note(Flaw::TimeRunsBackwards, location, file.position());
            }
            translator.track.settle();
        }
        if translator.track.depth() > MOST_CALL_DEPTH {
            return Err(file.fault("calls are nested past the limit of 1,048,576"));
        }
        Ok(true)
    }

    /// Pairs the ends of messages until none is left, once every location is read.
    /// If it `keeps_sends`, those without a receive are left to [`Self::infer_messages`], and are not counted.
    pub fn pair_messages(&self, keeps_sends: bool) -> Result<Unpaired> {
        let mut unpaired = Unpaired::default();
        self.for_each_bucket(&self.next_bucket, FIRST_PAIRED_BATCH, |bucket, batch| {
            let (left_over, mut messages) = (keeps_sends.then_some(&self.lone_sends), 0);
            let more = self.ends.pair(bucket, left_over, |message| self.add_message(batch, message, &mut messages))?;
            unpaired = unpaired.plus(more);
            Ok(())
        })?;
        Ok(unpaired)
    }

    /// Infers receives until no bucket is left. Returns how many of the sends got one, and counts the others.
    pub fn infer_messages(&self, inference: &Inference) -> Result<(u64, Unpaired)> {
        let (mut inferred, mut unpaired) = (0, Unpaired::default());
        self.for_each_bucket(&self.next_lone_bucket, FIRST_INFERRED_BATCH, |bucket, batch| {
            let mut messages = 0;
            inference.infer(&self.lone_sends.take(bucket)?, &mut unpaired.sends, |message, slice| {
                let time = message.physical_receive;
                batch.add_argument(message.receiver, Argument { slice, time, key: Key::Inferred, value: 1 });
                self.add_message(batch, message, &mut messages)
            })?;
            inferred += messages as u64;
            Ok(())
        })?;
        Ok((inferred, unpaired))
    }

    fn for_each_bucket(
        &self,
        next: &AtomicU32,
        first_batch: u32,
        mut fill: impl FnMut(u32, &mut Batch) -> Result<()>,
    ) -> Result<()> {
        let mut batch = Batch::new(self.layout);
        for bucket in repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|it| self.buckets.contains(it)) {
            batch.index = first_batch + bucket * BUCKET_BATCHES;
            fill(bucket, &mut batch)?;
            self.deliver_and_restart(&mut batch, 0)?;
        }
        Ok(())
    }

    fn add_message(&self, batch: &mut Batch, message: Message, messages: &mut usize) -> Result<()> {
        batch.add_message(message);
        *messages += 1;
        if messages.is_multiple_of(BATCH_MESSAGES) { self.deliver_and_restart(batch, batch.index + 1) } else { Ok(()) }
    }
}
