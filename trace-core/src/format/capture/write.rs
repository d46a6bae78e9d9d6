//! Gives a capture its rows, and delivers each track's records in order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::functions::{Class, Functions};
use super::{Capture, MOST_ARGUMENT_BYTES, Moment, NO_ID, Process, Span, Track, clocks};
use crate::format::Import;
use crate::format::paraver::extrae;
use crate::format::paraver::projection::name_event_types;
use crate::format::track_writer::{TrackPlace, TrackWriter};
use crate::model::{Batch, Communicator, EventLabels, EventType, FlowKind, Hierarchy, Key, Level, MAX_TIME, Message};
use crate::model::{Outline, Role, ThreadGroups, Time, TimeRange, TrackKind, units};
use crate::platform::peers::{Peers, place_by_place};
use crate::{Error, Result};

/// The value of the first is an instant's name, and that of the second its arguments.
const INSTANT: EventType = 91_000_011;
const INSTANT_ARGUMENTS: EventType = 91_000_012;

/// A counter's type is this plus the number of its name.
const FIRST_COUNTER: EventType = 92_000_000;
const MOST_NAMES: usize = 1_000_000;

const SEGMENT_RECORDS: usize = 200_000;

/// A slice that overlaps more than so many others, without lying within them, ends with the first of those.
const MOST_CROSSED: usize = 256;

/// The groups' numbers as communicators, which leave room for MPI's.
const FIRST_GROUP: i64 = 1_000_000;

impl Capture {
    /// `path` is for errors.
    pub fn write(mut self, format: &str, path: &Path, import: &Import) -> Result<Outline> {
        if self.tracks.len() > Hierarchy::MAX_ROWS as usize || self.names.iter().len() > MOST_NAMES {
            let [tracks, names] = [Hierarchy::MAX_ROWS.into(), MOST_NAMES as u64].map(units::count);
            return Err(Error::bad_input(path, format!("it is past the limit of {tracks} tracks or {names} names")));
        }
        if self.tracks.is_empty() {
            return Err(Error::bad_input(
                path,
                self.warnings.pop().unwrap_or("it has no events with a time".to_owned()),
            ));
        }
        let (peers, processes) = (import.peers, &self.processes);
        self.tracks.par_iter_mut().for_each(|track| {
            if processes[track.key.process].keeper != peers.own() {
                track.moments = Default::default();
            }
            track.spans.par_sort_unstable_by_key(|span| (span.start, Reverse(span.end), span.name, span.id));
            track.moments.sort_by_key(|moment| moment.0);
        });
        let mut outline = Outline { format: format.to_owned(), source_unit_ns: 1, ..Outline::default() };
        let functions = Functions::of(&self, peers);
        let shifts = self.shifts(&functions, peers, &mut outline);
        let rows = self.lay_out(&mut outline);
        self.describe(peers, &mut outline);

        let (layout, segments) = (ThreadGroups::new(rows.len() as u32), AtomicU32::new(peers.own() as u32));
        let next_segment = || segments.fetch_add(peers.count() as u32, Relaxed);
        let deliver = |batch: &mut Batch| {
            import.progress.check()?;
            (import.sink)(batch).map(|()| batch.restart(next_segment()))
        };
        let new_batch = || {
            let mut batch = Batch::new(layout);
            batch.restart(next_segment());
            batch
        };
        let mut batch = new_batch();
        for message in self.messages.iter().filter(|_| peers.is_first()) {
            let ends = [message.sender, message.receiver].map(|it| it as usize);
            let [from, to] =
                ends.map(|it| shifts[self.tracks[it].key.process]).map(|shift| move |time| shifted(time, shift));
            batch.add_message(Message {
                sender: rows[ends[0]],
                receiver: rows[ends[1]],
                logical_send: from(message.logical_send),
                physical_send: from(message.physical_send),
                logical_receive: to(message.logical_receive),
                physical_receive: to(message.physical_receive),
                ..*message
            });
        }
        deliver(&mut batch)?;
        let of_track = |(track, &thread): (Track, &u32)| {
            let (kind, mut batch) = (track.key.kind, new_batch());
            let is_master = kind == TrackKind::Thread && outline.hierarchy.is_first_of_task(thread);
            let mut walk = Walk {
                writer: TrackWriter::new(&mut batch, TrackPlace { thread, cpu: 0, kind, is_master }),
                functions: &functions,
                process: &self.processes[track.key.process],
                shift: shifts[track.key.process],
                kind,
                open: BinaryHeap::new(),
                ends_steps: true,
                cut: 0,
            };
            walk.run(&track, &deliver).map(|()| walk.cut)
        };
        let own =
            self.tracks.into_par_iter().zip(&rows).filter(|it| self.processes[it.0.key.process].keeper == peers.own());
        let cut: u64 = peers.sum(own.map(of_track).sum::<Result<_>>()?);
        let warning =
            || format!("{} overlap over {MOST_CROSSED} others, and are cut short", units::counted(cut, "slice"));
        outline.warnings.extend((cut > 0).then(warning));
        functions.table.finish(&mut outline);
        Ok(outline)
    }

    /// What takes each process's times to the trace's, which start at 0.
    fn shifts(&self, functions: &Functions, peers: &Peers, outline: &mut Outline) -> Vec<Time> {
        let offsets = clocks::offsets(self, functions, peers);
        if let Some(largest) = offsets.iter().map(|it| it.saturating_abs()).max().filter(|&it| it > 0) {
            let largest = units::duration(largest as f64);
            outline
                .warnings
                .push(format!("the ranks' clocks differ by up to {largest}, and were lined up by their collectives"));
        }
        let mut extents: Vec<Option<TimeRange>> = vec![None; offsets.len()];
        for track in &self.tracks {
            let (process, moments) = (track.key.process, track.moments.iter().map(|it| TimeRange::new(it.0, it.0)));
            let own =
                track.spans.iter().map(|it| TimeRange::new(it.start, it.end)).chain(moments).reduce(TimeRange::union);
            let own = own.map(|it| {
                TimeRange::new(it.start.saturating_add(offsets[process]), it.end.saturating_add(offsets[process]))
            });
            extents[process] = extents[process].into_iter().chain(own).reduce(TimeRange::union);
        }
        let extents = peers.reduce(extents, place_by_place(Option::or));
        let whole = extents.iter().flatten().copied().reduce(TimeRange::union).unwrap_or_default();
        // Each rank starts and stops its profiler by itself, and what the others do meanwhile cannot be explained.
        let ranks = extents.iter().zip(&self.processes).filter_map(|(extent, it)| extent.filter(|_| it.rank.is_some()));
        match ranks.reduce(TimeRange::intersect).filter(|&common| common != whole) {
            Some(common) if common.duration() == 0 => {
                outline.warnings.push("the ranks were not recorded at the same time".to_owned())
            }
            common => {
                outline.cut = common.map(|it| {
                    TimeRange::new(
                        shifted(it.start, whole.start.saturating_neg()),
                        shifted(it.end, whole.start.saturating_neg()),
                    )
                })
            }
        }
        offsets.iter().map(|offset| offset.saturating_sub(whole.start)).collect()
    }

    /// Returns each track's row.
    fn lay_out(&self, outline: &mut Outline) -> Vec<u32> {
        let key = |&track: &usize| &self.tracks[track].key;
        let mut order: Vec<usize> = (0..self.tracks.len()).collect();
        order.sort_by_key(|it| (self.processes[key(it).process].rank.unwrap_or(u32::MAX), key(it)));
        let processes: Vec<&[usize]> = order.chunk_by(|one, next| key(one).process == key(next).process).collect();
        outline.hierarchy.add_application(&Vec::from_iter(processes.iter().map(|own| (own.len() as u32, 0))));
        let (mut rows, mut next_row, mut task_of_rank) = (vec![0; order.len()], 0.., BTreeMap::new());
        for (own, task) in processes.iter().zip(0..) {
            let process = &self.processes[key(&own[0]).process];
            let name = process.rank.map_or(process.name.clone(), |rank| format!("Rank {rank}"));
            task_of_rank.extend(process.rank.map(|rank| (rank, task)));
            for (track, row) in own.iter().zip(&mut next_row) {
                let key = key(track);
                rows[*track] = row;
                outline.set_track_kind(row, key.kind);
                outline.streams.extend((key.kind == TrackKind::Stream).then_some((row, key.id)));
                outline.labels.rows.entry(Level::Thread).or_default().push(match () {
                    () if processes.len() == 1 && !key.name.is_empty() => capitalised(&key.name),
                    () if *track == own[0] && key.kind == TrackKind::Thread => name.clone(),
                    () => format!("{name}, {}", key.name),
                });
            }
            outline.labels.rows.entry(Level::Task).or_default().push(name);
        }
        let groups =
            self.groups.iter().map(|ranks| ranks.iter().filter_map(|it| task_of_rank.get(it).copied()).collect());
        let unknown = self.unknown_communicators.iter().map(|&id| (id, (0..processes.len() as u32).collect()));
        let communicator = |(id, tasks)| Communicator { application: 0, id, tasks, is_between_groups: false };
        outline.communicators = (FIRST_GROUP..).zip(groups).chain(unknown).map(communicator).collect();
        if (1..self.world_size as usize).contains(&task_of_rank.len()) {
            let (present, all) = (task_of_rank.len(), self.world_size);
            outline.warnings.push(format!(
                "this is {present} of the run's {all} ranks, so waiting for the others counts as communication; open the folder that has them all"
            ));
        }
        rows
    }

    fn describe(&mut self, peers: &Peers, outline: &mut Outline) {
        let labels = &mut outline.labels;
        name_event_types(labels);
        labels.name_types([(extrae::STEP, "Step")], BTreeMap::new());
        let name = |number: u32| String::from_utf8_lossy(Class::split(self.names.get(number)).1).into_owned();
        let (mut instants, mut arguments) = (BTreeMap::new(), BTreeMap::new());
        let mut seen = FxHashSet::default();
        let is_new = |moment: &Moment| match *moment {
            Moment::Instant(own, more) => seen.insert((own, Some(more))),
            Moment::Reading(own, _) => seen.insert((own, None)),
            Moment::Argument(..) => false,
        };
        let moments = self.tracks.iter().flat_map(|track| &track.moments).map(|it| it.1).filter(is_new);
        for moment in peers.collect(moments.collect()) {
            match moment {
                Moment::Instant(own, more) => {
                    instants.entry(own.into()).or_insert_with(|| name(own));
                    arguments.entry(more.into()).or_insert_with(|| {
                        self.arguments_text(more).trim_end().replace('\t', ": ").replace('\n', ", ")
                    });
                }
                Moment::Reading(own, _) => {
                    let new = || EventLabels { name: name(own), decimals: 3, is_double: true, value_table: None };
                    labels.events.entry(FIRST_COUNTER + own).or_insert_with(new);
                }
                Moment::Argument(..) => {}
            }
        }
        labels.name_types([(INSTANT, "Instant")], instants);
        labels.name_types([(INSTANT_ARGUMENTS, "Arguments of the instant")], arguments);
        outline.program.arguments = self.arguments.iter().map(|it| String::from_utf8_lossy(it).into_owned()).collect();
        outline.counts.calls = peers.sum(self.tracks.iter().map(|track| track.spans.len() as u64).sum());
        outline.may_hide_waits = true;
        let limit = MOST_ARGUMENT_BYTES >> 20;
        self.warnings.extend(
            self.has_lost_arguments
                .then(|| format!("the different arguments fill more than {limit} MiB, and the rest are left out")),
        );
        outline.warnings.splice(..0, self.warnings.drain(..));
    }
}

fn shifted(time: Time, shift: Time) -> Time {
    time.saturating_add(shift).clamp(0, MAX_TIME)
}

fn capitalised(name: &str) -> String {
    let is_ours = ["stream ", "thread ", "host"].iter().any(|word| name.starts_with(word));
    if is_ours { name[..1].to_uppercase() + &name[1..] } else { name.to_owned() }
}

/// Goes through one track in the order of time.
struct Walk<'a> {
    writer: TrackWriter<'a>,
    functions: &'a Functions,
    process: &'a Process,
    shift: Time,
    kind: TrackKind,
    /// The first to end is on top, and among those the innermost. Each has whether it is a step.
    open: BinaryHeap<(Reverse<Time>, u64, bool)>,
    /// A 0 ends a step, unless steps count from 0.
    ends_steps: bool,
    cut: u64,
}

impl Walk<'_> {
    fn run(&mut self, track: &Track, deliver: &impl Fn(&mut Batch) -> Result<()>) -> Result<()> {
        let mut moments = track.moments.iter().peekable();
        for (span, place) in track.spans.iter().map(Some).chain([None]).zip(0_usize..) {
            while let Some(&(time, moment)) = moments.next_if(|it| span.is_none_or(|span| it.0 < span.start)) {
                self.take(shifted(time, self.shift), moment);
                if moments.len().is_multiple_of(SEGMENT_RECORDS) {
                    deliver(self.writer.batch)?;
                }
            }
            span.into_iter().for_each(|span| self.enter(span));
            if place % 1_024 == 1_023 && self.writer.batch.records() >= SEGMENT_RECORDS {
                deliver(self.writer.batch)?;
            }
        }
        self.leave_until(Time::MAX);
        self.writer.finish();
        deliver(self.writer.batch)
    }

    fn leave_until(&mut self, time: Time) {
        while let Some((Reverse(end), opened, is_step)) = self.open.peek().copied().filter(|it| it.0.0 <= time) {
            self.open.pop();
            self.writer.now = end;
            self.writer.leave_alone(opened);
            (is_step && self.ends_steps).then(|| self.writer.events([(extrae::STEP, 0)]));
            self.writer.settle();
        }
    }

    fn enter(&mut self, span: &Span) {
        let [start, mut end] = [span.start, span.end].map(|time| shifted(time, self.shift));
        self.leave_until(start);
        if let Some(&(Reverse(first), ..)) =
            self.open.peek().filter(|it| self.open.len() > MOST_CROSSED && it.0.0 < end)
        {
            (end, self.cut) = (first, self.cut + 1);
        }
        let ((class, callee), writer) = (self.functions.get(span), &mut self.writer);
        writer.now = start;
        let slice = writer.enter(callee);
        writer.settle();
        let mut add = |key, value| writer.argument_of(slice, key, value);
        (span.arguments != 0).then(|| add(Key::Text, span.arguments.into()));
        match (callee.role, self.kind) {
            _ if span.id == NO_ID => {}
            (_, TrackKind::Stream) => add(Key::Ends(FlowKind::Launch), span.id),
            (Role::Launch | Role::Copy, _) => add(Key::Starts(FlowKind::Launch), span.id),
            (Role::DeviceSync, _) => {
                self.process.awaited_streams.get(&span.id).into_iter().for_each(|&it| add(Key::Target, it))
            }
            _ => {}
        }
        if callee.role == Role::GroupCollective {
            let (group, bytes) = self.functions.collectives[&(span.name, span.arguments)];
            add(Key::Communicator, group);
            add(Key::SentBytes, bytes);
        }
        let is_step = class == Class::Step && self.kind == TrackKind::Thread;
        self.ends_steps &= !(is_step && span.id == 0);
        is_step.then(|| writer.events([(extrae::STEP, span.id)]));
        self.open.push((Reverse(end), slice.opened, is_step));
    }

    fn take(&mut self, time: Time, moment: Moment) {
        // A slice still holds what happens just as it ends.
        self.leave_until(time - 1);
        self.writer.now = time;
        match moment {
            Moment::Instant(name, 0) => self.writer.events([(INSTANT, name.into())]),
            Moment::Instant(name, more) => {
                self.writer.events([(INSTANT, name.into()), (INSTANT_ARGUMENTS, more.into())])
            }
            Moment::Reading(name, value) => self.writer.events([(FIRST_COUNTER + name, value.to_bits() as i64)]),
            Moment::Argument(key, value) => self.writer.argument(key, value),
        }
    }
}
