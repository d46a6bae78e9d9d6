//! OTF2 archives, as Score-P, TAU, EZTrace and lo2s write them. `docs/otf2.md` describes how they are translated.

mod archive;
mod clock;
mod communicators;
mod damage;
mod definitions;
mod events;
mod inference;
mod local;
mod messages;
mod metrics;
mod records;
mod regions;
mod rows;
#[cfg(test)]
mod tests;
mod topology;
mod translate;
mod types;
mod worker;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::archive::Archive;
use self::clock::{Clock, NANOSECONDS_PER_SECOND};
use self::communicators::Communicators;
use self::damage::{Damage, Flaw};
use self::definitions::Definitions;
use self::events::Event;
use self::inference::{Clues, Inference};
use self::local::LocalDefinitions;
use self::messages::Unpaired;
use self::metrics::Metric;
use self::records::{Fault, Holds, RecordFile};
use self::regions::Regions;
use self::rows::Rows;
use self::translate::Findings;
use self::worker::Work;
use super::output::Content;
use super::{Format, Import};
use crate::model::{EventType, Hierarchy, Labels, Level, Outline};
use crate::platform::input::{InputPath, Packing, has_ending};
use crate::platform::text;
use crate::{Error, Result};

/// Each worker holds a chunk of up to 16 MiB and a batch.
const MOST_WORKERS: usize = 16;

/// Communicators can share one list of members in the archive, but each has its own in the outline.
const MOST_COMMUNICATOR_MEMBERS: usize = 1 << 26;

#[derive(Debug)]
pub struct Otf2;

impl Format for Otf2 {
    fn ending(&self) -> &'static str {
        ".otf2"
    }

    fn recognises(&self, head: &[u8]) -> bool {
        archive::is_anchor(head)
    }

    fn read(&self, anchor: &InputPath, import: &Import) -> Result<Outline> {
        if Packing::strip_suffix(anchor.path()) != anchor.path() {
            return Err(Error::bad_input(
                anchor.path(),
                "the archive's files are compressed one by one; unpack them first",
            ));
        }
        read(anchor, import)
    }

    fn other_files(&self, anchor: &InputPath) -> Vec<InputPath> {
        archive::files_beside(anchor)
    }

    fn main_file_of(&self, file: &InputPath, head: &[u8]) -> Option<Result<InputPath>> {
        (archive::is_record_file(head) || has_ending(file.path(), &[".evt"])).then(|| archive::anchor_of(file))
    }

    fn endings_of_remains(&self) -> &'static [&'static str] {
        &[".evt"]
    }

    fn guards(&self, file: &InputPath, head: &[u8]) -> Option<(Option<Content>, &'static str)> {
        let is_own = archive::is_record_file(head) || (file.is_file() && has_ending(file.path(), &[".evt"]));
        is_own.then_some((None, "a file of an OTF2 archive"))
    }
}

/// Delivers every record. The outline counts only what the store does not: calls, and unpaired sends.
fn read(anchor: &InputPath, import: &Import) -> Result<Outline> {
    let &Import { progress, peers, .. } = import;
    let mut outline = Outline { format: "otf2".to_owned(), source_unit_ns: 1, ..Outline::default() };
    let context = Context::new(Archive::open(anchor)?, &mut outline)?;
    let size = (outline.hierarchy.rows(Level::Thread), outline.hierarchy.rows(Level::Task));
    let declared = context.definitions.clock;
    let end = context.clock.time(declared.global_offset.saturating_add(declared.length));
    progress.start_sketch(end.unwrap_or(0), size.0);
    let work = Work::new(&context, size, import);

    if peers.is_first() {
        let mut batch = work.new_batch();
        topology::add_grids(&context, &mut batch, &mut outline);
        work.deliver(&mut batch)?;
    }

    let workers = || (0..rayon::current_num_threads().min(MOST_WORKERS)).into_par_iter();
    let mut findings: Vec<Findings> = workers().map(|_| work.read_locations()).collect::<Result<_>>()?;
    let clues: Vec<Clues> = findings.iter_mut().flat_map(|found| std::mem::take(&mut found.clues)).collect();
    let lacks_receives = peers.any(clues.iter().any(Clues::has_open_receives));
    work.ends.send_to_owners(peers)?;
    let paired: Vec<_> = workers().map(|_| work.pair_messages(lacks_receives)).collect::<Result<_>>()?;
    let (mut unpaired, mut inferred) = (paired.into_iter().fold(Unpaired::default(), Unpaired::plus), 0);
    if lacks_receives {
        work.lone_sends.send_to_owners(peers)?;
        let inference = Inference::new(context.tasks, clues, peers);
        for (more, left) in workers().map(|_| work.infer_messages(&inference)).collect::<Result<Vec<_>>>()? {
            (inferred, unpaired) = (inferred + more, unpaired.plus(left));
        }
    }
    outline.inferred_messages = peers.sum(inferred);
    let (unpaired, findings) = (peers.reduce(unpaired, Unpaired::plus), peers.collect(findings));

    context.name_parameters(&findings, &mut outline.labels);
    let mut damage = Damage::default();
    for found in findings {
        outline.counts = outline.counts.plus(found.counts);
        damage.absorb(found.damage);
    }
    outline.counts = outline.counts.plus(unpaired.sends);
    let archive = &context.archive;
    outline.warnings.extend(damage.warnings(|location| archive.name_of(&archive.events(location))));
    outline.warnings.extend(unpaired_warnings(&anchor.name(), unpaired));
    Ok(outline)
}

/// The definitions, in the form in which events look them up.
struct Context {
    archive: Archive,
    definitions: Definitions,
    clock: Clock,
    rows: Rows,
    tasks: u32,
    regions: Regions,
    communicators: Communicators,
    metrics: FxHashMap<u32, Metric>,
    parameters: FxHashMap<u32, EventType>,
}

impl Context {
    /// Fills in the outline's rows, names and communicators.
    fn new(archive: Archive, outline: &mut Outline) -> Result<Self> {
        let definitions = read_definitions(&archive, &mut outline.warnings)?;
        let clock = Clock::new(definitions.clock, first_event(&archive, &definitions));
        if clock.origin() != definitions.clock.global_offset {
            let name = archive.name_of(&archive.global_definitions());
            let side = if clock.origin() < definitions.clock.global_offset { "after" } else { "long before" };
            let first = "the first event that has a time";
            outline.warnings.push(format!("{name}: the global offset is {side} {first}; time counts from that event"));
        }
        outline.other_origins = Vec::from_iter(clock.signed_time(definitions.clock.global_offset));
        let rows = Rows::new(&definitions, outline);
        types::name_fixed_types(&definitions, &mut outline.labels);
        let parameter_types = (0..types::MOST_IN_A_RUN).map(|place| types::FIRST_PARAMETER + place);
        Ok(Self {
            tasks: outline.hierarchy.rows(Level::Task),
            regions: Regions::new(&definitions, outline),
            communicators: Communicators::new(&definitions, &rows, outline),
            metrics: metrics::metrics(&definitions, &rows, &mut outline.labels),
            parameters: definitions.parameters.keys().copied().zip(parameter_types).collect(),
            archive,
            definitions,
            clock,
            rows,
        })
    }

    fn parameter(&self, id: u32) -> std::result::Result<EventType, Flaw> {
        self.parameters.get(&id).copied().ok_or(Flaw::UndefinedMetric)
    }

    fn name_parameters(&self, findings: &[Findings], labels: &mut Labels) {
        let mut values: BTreeMap<EventType, BTreeMap<i64, String>> = BTreeMap::new();
        for &(event_type, string) in findings.iter().flat_map(|found| &found.parameter_strings) {
            let name = self.definitions.string(string).to_owned();
            values.entry(event_type).or_default().insert(types::value_of_id(string), name);
        }
        for (&id, &name) in &self.definitions.parameters {
            let Ok(event_type) = self.parameter(id) else { continue };
            let values = values.remove(&event_type).unwrap_or_default();
            labels.name_types([(event_type, self.definitions.string(name))], values);
        }
    }
}

fn read_definitions(archive: &Archive, warnings: &mut Vec<String>) -> Result<Definitions> {
    let file = archive.global_definitions();
    let (path, name) = (file.path(), archive.name_of(&file));
    let mut definitions = Definitions::default();
    match definitions.read(archive) {
        Ok(()) => {}
        Err(Fault::Io(cause)) => return Err(Error::io(path)(cause)),
        Err(fault) if definitions.locations.is_empty() => return Err(Error::bad_input(path, fault.to_string())),
        Err(fault) => warnings.push(format!("{name}: {fault}; the later definitions are lost")),
    }
    warnings.extend((!definitions.undecoded.is_empty()).then(|| text::not_utf8(&name)));
    let locations = definitions.locations.len();
    if !(1..=Hierarchy::MAX_ROWS as usize).contains(&locations) {
        let why = format!("the archive has {locations} locations, and it must have 1 to {}", Hierarchy::MAX_ROWS);
        return Err(Error::bad_input(path, why));
    }
    let groups = definitions.communicators.values().flatten().filter_map(|group| definitions.rank_groups.get(group));
    let members: usize = groups.filter_map(|group| group.members.as_ref()).map(Vec::len).sum();
    if members > MOST_COMMUNICATOR_MEMBERS {
        let why = format!("its communicators have {members} members, and the limit is {MOST_COMMUNICATOR_MEMBERS}");
        return Err(Error::bad_input(path, why));
    }
    if definitions.clock.ticks_per_second == 0 {
        definitions.clock.ticks_per_second = NANOSECONDS_PER_SECOND;
        warnings.push(format!("{name}: the timer has no resolution; its ticks are taken for nanoseconds"));
    }
    Ok(definitions)
}

/// The ticks of the archive's earliest event.
fn first_event(archive: &Archive, definitions: &Definitions) -> Option<u64> {
    let first_of = |(&location, _)| {
        let ticks = match RecordFile::first_ticks(&archive.events(location))? {
            0 => first_after_untimed(archive, location, definitions.clock.length).unwrap_or(Some(0))?,
            ticks => ticks,
        };
        let mut local = LocalDefinitions::default();
        // A fault is reported when the location's events are read.
        let _ = local.read(archive, location);
        Some(local.global_ticks(ticks))
    };
    definitions.locations.par_iter().filter_map(first_of).min()
}

/// A tracer stamps a kernel 0 if it gets no time for it. If a location starts with such calls, and then has nothing for
/// half of the trace's `length`, this is what it goes on with, if anything.
fn first_after_untimed(archive: &Archive, location: u64, length: u64) -> Option<Option<u64>> {
    let mut file = RecordFile::open(&archive.events(location), Holds::Events, archive.event_chunk_bytes).ok()?;
    let (local, mut depth, mut calls) = (LocalDefinitions::default(), 0_i64, 0);
    let next = loop {
        let Some(record) = file.next_record().ok()? else { break None };
        match Event::decode(record.kind, record.fields, &local)? {
            _ if record.ticks > 0 => break Some(record.ticks),
            Event::Enter(_) => (depth, calls) = (depth + 1, calls + 1),
            Event::Leave(_) => depth -= 1,
            _ => {}
        }
    };
    (calls > 0 && depth == 0 && next.is_none_or(|ticks| ticks > length / 2)).then_some(next)
}

fn unpaired_warnings(anchor_name: &str, unpaired: Unpaired) -> impl Iterator<Item = String> {
    let sends = (unpaired.sends.messages - unpaired.cancelled_sends, "sends", "receive", "counted but not drawn");
    let receives = (unpaired.receives, "receives", "send", "skipped");
    [sends, receives].into_iter().filter(|&(count, ..)| count > 0).map(move |(count, ends, partner, fate)| {
        format!("{anchor_name}: no {partner} is recorded for {count} of the {ends}; they are {fate}")
    })
}
