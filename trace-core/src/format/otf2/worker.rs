//! Reads locations, one after another, into batches.

use std::io::ErrorKind;
use std::iter::repeat_with;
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
use crate::model::Sink;
use crate::model::{Argument, Batch, Key, ThreadGroups};
use crate::{Progress, Result};

/// A batch is delivered once it has this many records. It is small enough to be compressed from the processor's cache.
const BATCH_RECORDS: usize = 1 << 17;
const BATCH_MESSAGES: usize = 1 << 15;

/// How many events are read between looks at the size of the batch.
const EVENTS_PER_STRETCH: usize = 256;

const MOST_CALL_DEPTH: usize = 1 << 20;

/// What the workers share.
pub struct Work<'a> {
    context: &'a Context,
    sink: Sink<'a>,
    progress: &'a Progress,
    layout: ThreadGroups,
    ends: Ends,
    /// The sends whose receives are to be inferred.
    lone_sends: Ends,
    next_place: AtomicUsize,
    next_bucket: AtomicUsize,
    next_lone_bucket: AtomicUsize,
    next_batch: AtomicU32,
}

impl<'a> Work<'a> {
    pub fn new(context: &'a Context, (threads, tasks): (u32, u32), sink: Sink<'a>, progress: &'a Progress) -> Self {
        let size = |place: &Place| context.archive.events(place.location).size().unwrap_or(0);
        progress.start(context.rows.places.iter().map(size).sum());
        let (next_place, next_bucket, next_lone_bucket, next_batch) = Default::default();
        let (ends, lone_sends) = (Ends::new(tasks, |it| it.sender), Ends::new(tasks, |it| it.receiver));
        let layout = ThreadGroups::new(threads);
        Self {
            context,
            sink,
            progress,
            layout,
            ends,
            lone_sends,
            next_place,
            next_bucket,
            next_lone_bucket,
            next_batch,
        }
    }

    /// Batches are numbered as they start, so those of one location are in the order of time.
    pub fn new_batch(&self) -> Batch {
        let mut batch = Batch::new(self.layout);
        batch.index = self.next_batch.fetch_add(1, Relaxed);
        batch
    }

    pub fn deliver(&self, batch: &mut Batch) -> Result<()> {
        self.progress.check()?;
        (self.sink)(batch)?;
        batch.restart(self.next_batch.fetch_add(1, Relaxed));
        Ok(())
    }

    /// Reads locations until none is left.
    pub fn read_locations(&self) -> Result<Findings> {
        let places = &self.context.rows.places;
        let (mut batch, mut findings, mut ends) = (self.new_batch(), Findings::default(), Vec::new());
        while let Some(&place) = places.get(self.next_place.fetch_add(1, Relaxed)) {
            let read = self.read_location(place, &mut batch, &mut findings, &mut ends);
            read.inspect_err(|_| self.next_place.store(places.len(), Relaxed))?;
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
        let (mut batch, mut unpaired) = (self.new_batch(), Unpaired::default());
        let (buckets, mut messages) = (repeat_with(|| self.next_bucket.fetch_add(1, Relaxed)), 0);
        for bucket in buckets.take_while(|&bucket| bucket < self.ends.buckets()) {
            unpaired = unpaired.plus(self.ends.pair(bucket, keeps_sends.then_some(&self.lone_sends), |message| {
                batch.add_message(message);
                messages += 1;
                if messages % BATCH_MESSAGES == 0 { self.deliver(&mut batch) } else { Ok(()) }
            })?);
        }
        self.deliver(&mut batch)?;
        Ok(unpaired)
    }

    /// Infers receives until no bucket is left. Returns how many of the sends got one, and counts the others.
    pub fn infer_messages(&self, inference: &Inference) -> Result<(u64, Unpaired)> {
        let (mut batch, mut inferred, mut unpaired) = (self.new_batch(), 0, Unpaired::default());
        let buckets = repeat_with(|| self.next_lone_bucket.fetch_add(1, Relaxed));
        for bucket in buckets.take_while(|&bucket| bucket < self.lone_sends.buckets()) {
            inference.infer(&self.lone_sends.take(bucket)?, &mut unpaired.sends, |message, slice| {
                let time = message.physical_receive;
                batch.add_argument(message.receiver, Argument { slice, time, key: Key::Inferred, value: 1 });
                batch.add_message(message);
                inferred += 1;
                if inferred % BATCH_MESSAGES == 0 { self.deliver(&mut batch) } else { Ok(()) }
            })?;
        }
        self.deliver(&mut batch)?;
        Ok((inferred as u64, unpaired))
    }
}
