//! The records of a part, read and sorted one slice of time after another.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use super::entered::{Entered, Role};
use crate::format::paraver::write_fields;
use crate::model::{Event, EventType, Hierarchy, Labels, Level, Message, State, Time, TimeRange};
use crate::store::Store;
use crate::{Error, Result};

/// About how many records are in memory at a time.
pub const SLICE_RECORDS: u64 = 1 << 21;

struct Thread {
    /// Its new application, task and thread, from 1.
    place: [i64; 3],
    entered: Entered,
    /// Its last state before the part, if that lasts until the next one.
    endless_state: Option<State>,
}

pub struct Part<'a> {
    store: &'a Store,
    range: TimeRange,
    /// For each thread of the store, `None` if it is left out.
    threads: Vec<Option<Thread>>,
    /// For each group of the store with a kept thread, from its first to its last.
    runs: Vec<Range<u32>>,
}

impl<'a> Part<'a> {
    /// `kept` are in order, and become the threads of `hierarchy`.
    pub fn new(store: &'a Store, range: TimeRange, kept: &[u32], hierarchy: &Hierarchy) -> Self {
        let mut threads: Vec<Option<Thread>> = (0..store.outline.hierarchy.rows(Level::Thread)).map(|_| None).collect();
        for (&old, new) in kept.iter().zip(0..) {
            let path = hierarchy.path(Level::Thread, new);
            let place = std::array::from_fn(|depth| i64::from(path[depth]) + 1);
            threads[old as usize] = Some(Thread { place, entered: Entered::default(), endless_state: None });
        }
        let groups = kept.chunk_by(|&one, &next| store.groups.group_of(one) == store.groups.group_of(next));
        Self { store, range, threads, runs: groups.map(|group| group[0]..group[group.len() - 1] + 1).collect() }
    }

    /// Writes to `out`, which errors call `path`.
    pub fn write(mut self, slice_records: u64, out: &mut impl Write, path: &Path) -> Result<()> {
        let TimeRange { start, end } = self.range;
        for slice in slices(self.store, TimeRange::new(0, start), slice_records) {
            self.catch_up(slice)?;
        }
        // No later part could hold the records of the trace's very last instant.
        let past_end = if end >= self.store.outline.duration { end + 1 } else { end };
        let mut page =
            Page { labels: &self.store.outline.labels, range: self.range, lines: Vec::new(), fields: Vec::new() };
        for slice in slices(self.store, TimeRange::new(start, past_end), slice_records) {
            for run in self.runs.clone() {
                self.add_states(run.clone(), slice, &mut page)?;
                self.add_events(run.clone(), slice, &mut page)?;
                self.add_messages(run, slice, &mut page)?;
            }
            page.flush(out).map_err(Error::io(path))?;
        }
        for thread in self.threads.iter().flatten() {
            page.add_edge(thread.place, end, thread.entered.exits());
        }
        page.flush(out).map_err(Error::io(path))
    }

    /// Follows the threads through a slice before the part.
    fn catch_up(&mut self, slice: TimeRange) -> Result<()> {
        let outline = &self.store.outline;
        let role = |event_type| Role::of(event_type, &outline.labels);
        let types: Vec<EventType> =
            outline.event_types.iter().copied().filter(|&it| role(it) != Role::Amount).collect();
        for run in &self.runs {
            for (thread, events) in kept(&mut self.threads, run, self.store.events(run.clone(), &types, slice)?) {
                events.iter().for_each(|event| thread.entered.add(event, role(event.event_type)));
            }
            for (thread, states) in kept(&mut self.threads, run, self.store.states(run.clone(), slice)?) {
                if let Some(&last) = states.last().filter(|last| slice.contains(last.start)) {
                    thread.endless_state = (last.end < last.start).then_some(last);
                }
            }
        }
        Ok(())
    }

    fn add_states(&mut self, run: Range<u32>, slice: TimeRange, page: &mut Page) -> Result<()> {
        let start = self.range.start;
        // A state belongs to the slice in which it starts, once it is clipped.
        let belongs = |state: &State| slice.contains(state.start) || (slice.start == start && state.end > start);
        for (thread, states) in kept(&mut self.threads, &run, self.store.states(run.clone(), slice)?) {
            for state in thread.endless_state.take().into_iter().chain(states.into_iter().filter(belongs)) {
                page.add_state(thread.place, &state);
            }
        }
        Ok(())
    }

    fn add_events(&mut self, run: Range<u32>, slice: TimeRange, page: &mut Page) -> Result<()> {
        let outline = &self.store.outline;
        let rows = self.store.events(run.clone(), &outline.event_types, slice)?;
        for (thread, mut events) in kept(&mut self.threads, &run, rows) {
            if slice.start == self.range.start {
                thread.entered.settle_exits(&mut events, slice.start);
                page.add_edge(thread.place, slice.start, thread.entered.entries());
            }
            events.iter().for_each(|event| thread.entered.add(event, Role::of(event.event_type, &outline.labels)));
            page.add_events(thread.place, &events);
        }
        Ok(())
    }

    fn add_messages(&self, run: Range<u32>, slice: TimeRange, page: &mut Page) -> Result<()> {
        let place = |thread: u32| Some(self.threads.get(thread as usize)?.as_ref()?.place);
        self.store.for_each_send(run, slice, |message| {
            let (first, last) = message.extent();
            if slice.contains(message.logical_send)
                && first >= self.range.start
                && last <= self.range.end
                && let (Some(sender), Some(receiver)) = (place(message.sender), place(message.receiver))
            {
                page.add_message(sender, receiver, message);
            }
        })
    }
}

/// Pairs the kept threads of a run with their rows.
fn kept<'a, T>(
    threads: &'a mut [Option<Thread>],
    run: &Range<u32>,
    rows: Vec<T>,
) -> impl Iterator<Item = (&'a mut Thread, T)> + use<'a, T> {
    threads[run.start as usize..].iter_mut().zip(rows).filter_map(|(thread, row)| Some((thread.as_mut()?, row)))
}

/// Halves `range` until each piece holds about `most_records` or fewer.
fn slices(store: &Store, range: TimeRange, most_records: u64) -> Vec<TimeRange> {
    match range.duration() {
        0 => Vec::new(),
        length if length == 1 || store.estimate_records(range) <= most_records => vec![range],
        length => {
            let middle = range.start + length / 2;
            let halves = [TimeRange::new(range.start, middle), TimeRange::new(middle, range.end)];
            halves.into_iter().flat_map(|half| slices(store, half, most_records)).collect()
        }
    }
}

/// The lines of one slice, in the part's own time.
struct Page<'a> {
    labels: &'a Labels,
    range: TimeRange,
    /// Each line's time and kind, and where its fields are.
    lines: Vec<((Time, i64), Range<usize>)>,
    fields: Vec<i64>,
}

impl Page<'_> {
    fn time(&self, time: Time) -> Time {
        time.clamp(self.range.start, self.range.end) - self.range.start
    }

    fn add(&mut self, kind: i64, cpu: u32, place: [i64; 3], time: Time, rest: impl IntoIterator<Item = i64>) {
        let (first, time) = (self.fields.len(), self.time(time));
        self.fields.extend([kind, cpu.into()].into_iter().chain(place).chain([time]).chain(rest));
        self.lines.push(((time, kind), first..self.fields.len()));
    }

    fn add_state(&mut self, place: [i64; 3], state: &State) {
        // An end before the part is -1 or lies before its own start. Either way the state lasts until the next one.
        let end = if state.end < self.range.start { -1 } else { self.time(state.end) };
        self.add(1, state.cpu, place, state.start, [end, state.value]);
    }

    fn add_events(&mut self, place: [i64; 3], events: &[Event]) {
        let labels = self.labels;
        for line in events.chunk_by(|one, next| (one.time, one.cpu) == (next.time, next.cpu)) {
            let pairs = line.iter().flat_map(|event| [event.event_type.into(), labels.integer(event)]);
            self.add(2, line[0].cpu, place, line[0].time, pairs);
        }
    }

    /// Adds events as if they all happened at `time`.
    fn add_edge(&mut self, place: [i64; 3], time: Time, mut events: Vec<Event>) {
        events.iter_mut().for_each(|event| event.time = time);
        self.add_events(place, &events);
    }

    fn add_message(&mut self, sender: [i64; 3], receiver: [i64; 3], message: &Message) {
        let sent = [self.time(message.physical_send), message.receiver_cpu.into()];
        let received = [self.time(message.logical_receive), self.time(message.physical_receive)];
        let rest = sent.into_iter().chain(receiver).chain(received).chain([message.bytes, message.tag]);
        self.add(3, message.sender_cpu, sender, message.logical_send, rest);
    }

    /// Writes the lines by time; at one time states, then events, then messages, as Extrae does.
    fn flush(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.lines.sort_by_key(|(key, _)| *key);
        self.lines.drain(..).try_for_each(|(_, line)| write_fields(self.fields[line].iter().copied(), out))?;
        self.fields.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Progress, Trace};

    #[test]
    fn the_size_of_the_slices_does_not_change_the_result() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut prv = "#Paraver (01/01/2026 at 00:00):2000_ns:1(3):1:3(1:1,1:1,1:1),0\n".to_owned();
        for time in 0..1000 {
            let (task, other, later) = (random.u8(1..4), random.u8(1..4), time + random.u32(..90));
            prv += &match random.u8(..3) {
                0 => format!("1:1:1:{task}:1:{time}:{later}:1\n"),
                1 => format!("2:1:1:{task}:1:{time}:50000001:{}:60000019:{}\n", random.u8(..2), random.u8(..2)),
                _ => format!("3:1:1:{task}:1:{time}:{time}:1:1:{other}:1:{later}:{later}:8:0\n"),
            };
        }
        let folder = tempfile::tempdir().unwrap();
        let [source, path] = ["t.prv", "t.weft"].map(|name| folder.path().join(name));
        std::fs::write(&source, prv).unwrap();
        Trace::import(&source, &path, &Progress::default()).unwrap();
        let (store, range) =
            (crate::format::open_store(&std::fs::File::open(&path).unwrap(), &path).unwrap(), TimeRange::new(300, 800));
        let write = |slice_records| {
            let mut text = Vec::new();
            let part = Part::new(&store, range, &[0, 1, 2], &store.outline.hierarchy);
            part.write(slice_records, &mut text, &path).unwrap();
            String::from_utf8(text).unwrap()
        };
        assert!(slices(&store, range, 20).len() > 20);
        assert_eq!(write(20), write(SLICE_RECORDS));
    }
}
