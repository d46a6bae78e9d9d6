//! Collects one file's records by thread, and then decides which processes and tracks those are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::events::{Events, Lane, Phase, Record, for_each_member};
use super::json::{bare, unescaped};
use super::stream::Header;
use crate::format::capture::{Capture, Class, Moment, NO_ID, Process, Span, Texts, TrackKey, argument, push_argument};
use crate::model::{FlowKind, Key, StreamId, Time, TrackKind, units};
use crate::platform::memory::Column;

/// The asynchronous slices of one category get up to so many rows.
const MOST_ASYNCHRONOUS_ROWS: usize = 32;

/// Above a file's own ids are the bits that tell it from a rank's other files.
const ID_BITS: u32 = 44;

#[derive(Default)]
struct Thread {
    spans: Column<Span>,
    others: Column<(Phase, Span)>,
}

pub struct Threads<'a> {
    capture: &'a mut Capture,
    keys: Texts,
    threads: Vec<Thread>,
    is_pytorch: bool,
}

/// A thread with all that is known about it.
struct Named {
    lane: Lane,
    pid: String,
    tid: String,
    spans: Column<Span>,
    moments: Column<(Time, Moment)>,
}

impl<'a> Threads<'a> {
    pub fn new(capture: &'a mut Capture) -> Self {
        Self { capture, keys: Texts::default(), threads: Vec::new(), is_pytorch: false }
    }

    pub fn add(&mut self, events: Events) {
        let capture = &mut *self.capture;
        let tracks: Vec<u32> = events.tracks.iter().map(|key| self.keys.number(key)).collect();
        let names: Vec<u32> =
            events.names.iter().map(Class::split).map(|(class, name)| capture.name(class, &unescaped(name))).collect();
        let arguments = events.arguments.iter().map(|object| {
            let mut text = String::new();
            for_each_member(object, |key, value| push_argument(&mut text, &unescaped(key), &shown(value)));
            capture.arguments(&text)
        });
        let arguments: Vec<u32> = arguments.collect();
        self.threads.resize_with(self.keys.iter().len(), Thread::default);
        self.is_pytorch |= events.is_pytorch;
        for Record { phase, track, span } in events.records {
            let span = Span { name: names[span.name as usize], arguments: arguments[span.arguments as usize], ..span };
            let thread = &mut self.threads[tracks[track as usize] as usize];
            if phase == Phase::Whole { thread.spans.push(span) } else { thread.others.push((phase, span)) }
        }
    }

    /// `file` counts from 0.
    pub fn finish(self, header: Header, file: usize, file_name: &str) {
        let (capture, mut names) = (self.capture, Names::default());
        let times = self.threads.iter().flat_map(|it| it.spans.iter().chain(it.others.iter().map(|it| &it.1)));
        let last = times.map(|span| span.end).max().unwrap_or(0);
        let mut threads = Vec::new();
        for (key, thread) in self.keys.iter().zip(self.threads).skip(1) {
            let mut parts = key[1..].splitn(2, |&it| it == 0).map(|it| unescaped(it).into_owned());
            let (lane, pid, tid) =
                (Lane::ALL[usize::from(key[0])], parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
            thread
                .others
                .iter()
                .filter(|it| it.0 == Phase::Metadata)
                .for_each(|it| names.add(capture, &pid, &tid, &it.1));
            let (spans, moments) = thread.paired(last);
            threads.push(Named { lane, pid, tid, spans, moments });
        }
        threads.retain(|it| !it.spans.is_empty() || !it.moments.is_empty());
        threads.sort_by_cached_key(|it| (number_in(&it.pid), it.pid.clone(), it.spans.is_empty()));
        let is_rocprof = threads
            .iter()
            .any(|it| names.of_process(&it.pid).starts_with("CPU H") && names.of_process(&it.pid).ends_with(" API"));
        if is_rocprof {
            threads.iter_mut().for_each(|thread| classify_for_rocprof(capture, thread, &names));
        }
        let distribution = header.distribution;
        capture.world_size = capture.world_size.max(distribution.world_size);
        capture.groups.extend(distribution.pg_config.into_iter().map(|group| group.ranks));
        let main = main_thread(capture, &threads);
        let streams = threads.iter().filter(|it| it.lane == Lane::Stream);
        let devices: Vec<String> = streams.map(|it| it.pid.clone()).collect();
        let (mut processes, mut untimed) = (FxHashMap::<String, (usize, Option<usize>)>::default(), 0);
        for (place, mut thread) in threads.into_iter().enumerate() {
            // In these, a `pid` may be a device, and a file is one process.
            let is_one = self.is_pytorch || is_rocprof;
            let (process, first_track) =
                processes.entry(if is_one { String::new() } else { thread.pid.clone() }).or_insert_with(|| {
                    let name = if is_one { file_name.to_owned() } else { names.of_process(&thread.pid) };
                    (
                        capture.process(Process {
                            rank: distribution.rank,
                            name,
                            host: header.host.clone(),
                            ..Process::default()
                        }),
                        None,
                    )
                });
            // Kineto gives a kernel whose times it has lost the time 0.
            let before = thread.spans.len();
            thread.spans.retain(|span| thread.lane != Lane::Stream || span.start != 0 || last < 1 << 40);
            untimed += before - thread.spans.len();
            thread.move_to_run(capture, header.base_ns, file, *process);
            let mut key = thread.key(capture, &names, &devices, *process);
            if Some(place) == main && is_one {
                (key.id.number, key.name) = (i64::MIN, "host".to_owned());
            }
            let rows = if thread.lane == Lane::Asynchronous { into_rows(thread.spans) } else { vec![thread.spans] };
            for (spans, row) in rows.into_iter().zip(0..) {
                // Counters and instants need no row of their own.
                let own = || {
                    capture.track(TrackKey {
                        id: StreamId { number: key.id.number.saturating_add(row), ..key.id },
                        ..key.clone()
                    })
                };
                let track = first_track.filter(|_| spans.is_empty()).unwrap_or_else(own);
                first_track.get_or_insert(track);
                let track = &mut capture.tracks[track];
                track.moments.extend(std::mem::take(&mut thread.moments));
                if track.spans.is_empty() { track.spans = spans } else { track.spans.extend(spans) }
            }
        }
        let warning = || format!("{file_name}: {} without a time left out", units::counted(untimed as u64, "kernel"));
        capture.warnings.extend((untimed > 0).then(warning));
    }
}

/// A string without its quotes and escapes, and anything else without its line breaks.
fn shown(value: &[u8]) -> String {
    let text = unescaped(bare(value));
    if value.starts_with(b"\"") { text.into_owned() } else { Vec::from_iter(text.split_whitespace()).join(" ") }
}

/// The number that a text such as `7` or `stream 7` ends in.
fn number_in(text: &str) -> i64 {
    text.rsplit(' ').next().and_then(|it| it.parse().ok()).unwrap_or(i64::MAX)
}

/// The one that has the steps, or else the process's own number, or else the most slices.
fn main_thread(capture: &Capture, threads: &[Named]) -> Option<usize> {
    let has_steps =
        |it: &Named| it.spans.iter().any(|span| Class::split(capture.names.get(span.name)).0 == Class::Step);
    let own = threads.iter().enumerate().filter(|(_, it)| it.lane == Lane::Own && !it.spans.is_empty());
    own.max_by_key(|(_, it)| (has_steps(it), it.pid == it.tid, it.spans.len())).map(|it| it.0)
}

/// rocprof has a process for the calls, one for the copies and one for each device.
fn classify_for_rocprof(capture: &mut Capture, thread: &mut Named, names: &Names) {
    let (lane, class) = match &*names.of_process(&thread.pid) {
        "COPY" => (Lane::Stream, Class::DeviceCopy),
        name if name.starts_with("GPU") => (Lane::Stream, Class::Kernel),
        name if name.ends_with(" API") => (Lane::Own, Class::DeviceCall),
        _ => return,
    };
    thread.lane = lane;
    if lane == Lane::Stream {
        // Its copies do not say which device they are for.
        (thread.tid, thread.pid) = (
            if class == Class::Kernel { format!("{} {}", thread.pid, thread.tid) } else { "copies".to_owned() },
            "0".to_owned(),
        );
    }
    for span in thread.spans.iter_mut() {
        let name = String::from_utf8_lossy(Class::split(capture.names.get(span.name)).1).into_owned();
        span.name = capture.name(class, &name);
    }
}

#[derive(Default)]
struct Names {
    processes: BTreeMap<String, String>,
    threads: BTreeMap<(String, String), String>,
}

impl Names {
    fn add(&mut self, capture: &Capture, pid: &str, tid: &str, span: &Span) {
        let name = argument(capture.arguments_text(span.arguments), "name").map(str::trim).filter(|it| !it.is_empty());
        match (Class::split(capture.names.get(span.name)).1, name) {
            (b"process_name", Some(name)) => _ = self.processes.insert(pid.to_owned(), name.to_owned()),
            (b"thread_name", Some(name)) => _ = self.threads.insert((pid.to_owned(), tid.to_owned()), name.to_owned()),
            _ => {}
        }
    }

    fn of_process(&self, pid: &str) -> String {
        self.processes.get(pid).cloned().unwrap_or_else(|| format!("Process {pid}").trim_end().to_owned())
    }
}

impl Thread {
    /// Makes slices of the beginnings and ends. One that is never ended lasts until `last`.
    fn paired(mut self, last: Time) -> (Column<Span>, Column<(Time, Moment)>) {
        self.others.sort_by_key(|it| it.1.start);
        let (mut open, mut moments) = (FxHashMap::<i64, Vec<Span>>::default(), Column::default());
        let has_ids = self.others.iter().any(|it| it.0 == Phase::End && it.1.id != NO_ID);
        let stack_of = |span: &Span| if has_ids { span.id } else { NO_ID };
        for &(phase, span) in self.others.iter() {
            let end = |begun: Span| Span {
                end: span.start,
                arguments: if begun.arguments == 0 { span.arguments } else { begun.arguments },
                ..begun
            };
            match phase {
                Phase::Begin => open.entry(stack_of(&span)).or_default().push(span),
                Phase::End => self.spans.extend(open.get_mut(&stack_of(&span)).and_then(Vec::pop).map(end)),
                _ => {}
            }
        }
        self.spans.extend(open.into_values().flatten().map(|span| Span { end: last, ..span }));
        let binds_ahead = self.others.iter().any(|it| it.0 == Phase::FlowEnd(true));
        let mut starts: Column<Time> = self.spans.iter().filter(|_| binds_ahead).map(|span| span.start).collect();
        starts.sort_unstable();
        for &(phase, span) in self.others.iter() {
            let [from, to] =
                [Key::Starts, Key::Ends].map(|key| (span.start, Moment::Argument(key(FlowKind::Other), span.id)));
            match phase {
                Phase::Instant => moments.push((span.start, Moment::Instant(span.name, span.arguments))),
                Phase::Reading => {
                    moments.push((span.start, Moment::Reading(span.name, f64::from_bits(span.id as u64))))
                }
                // A flow has no slice to hold on to on such a thread.
                _ if self.spans.is_empty() => {}
                Phase::FlowStart => moments.push(from),
                Phase::FlowStep => moments.extend([to, from]),
                Phase::FlowEnd(false) => moments.push(to),
                Phase::FlowEnd(true) => {
                    moments.extend(starts.get(starts.partition_point(|&it| it < to.0)).map(|&it| (it, to.1)))
                }
                _ => {}
            }
        }
        (self.spans, moments)
    }
}

impl Named {
    /// From the file's times and ids to the run's.
    fn move_to_run(&mut self, capture: &mut Capture, base: Time, file: usize, process: usize) {
        self.moments.iter_mut().for_each(|moment| moment.0 = moment.0.saturating_add(base));
        for span in self.spans.iter_mut() {
            (span.start, span.end) = (span.start.saturating_add(base), span.end.saturating_add(base));
            if span.id != NO_ID && Class::split(capture.names.get(span.name)).0 != Class::Step {
                span.id ^= (file as i64) << ID_BITS;
            }
            if self.lane == Lane::DeviceNotes && span.id != NO_ID {
                let text = capture.arguments_text(span.arguments);
                let stream = argument(text, "wait_on_stream").or(Some(&*self.tid)).map(number_in);
                capture.processes[process].awaited_streams.extend(stream.filter(|&it| it >= 0).map(|it| (span.id, it)));
            }
        }
    }

    fn key(&self, capture: &Capture, names: &Names, devices: &[String], process: usize) -> TrackKey {
        let (number, given) = (number_in(&self.tid), names.threads.get(&(self.pid.clone(), self.tid.clone())));
        let has_several_devices = devices.iter().any(|it| *it != devices[0]);
        let device = if has_several_devices { format!("GPU {} ", self.pid) } else { String::new() };
        let stream =
            if number == i64::MAX { format!("{device}{}", self.tid) } else { format!("{device}stream {number}") };
        let is_gloo = |span: &Span| Class::split(capture.names.get(span.name)).1.starts_with(b"gloo:");
        let outermost = self.spans.iter().min_by_key(|span| (span.start, Reverse(span.end)));
        let (kind, name) = match self.lane {
            Lane::Stream => (TrackKind::Stream, stream),
            Lane::DeviceNotes if number < 0 => (TrackKind::Annotations, format!("{device}synchronisation")),
            Lane::DeviceNotes => (TrackKind::Annotations, stream + " ranges"),
            Lane::Asynchronous => {
                (TrackKind::Annotations, format!("{} (asynchronous)", self.tid).trim_start().to_owned())
            }
            Lane::Notes if self.tid == "totals" => (TrackKind::Annotations, "totals".to_owned()),
            Lane::Notes => (TrackKind::Annotations, "profiler".to_owned()),
            Lane::Own if outermost.is_some_and(is_gloo) => (TrackKind::Queue, format!("Gloo thread {}", self.tid)),
            Lane::Own => (
                TrackKind::Thread,
                given
                    .filter(|it| !it.starts_with(&format!("thread {} (", self.tid)))
                    .cloned()
                    .unwrap_or_else(|| format!("thread {}", self.tid).trim_end().to_owned()),
            ),
        };
        let device = if kind == TrackKind::Stream { number_in(&self.pid).try_into().unwrap_or(0) } else { 0 };
        let number = if self.lane == Lane::Asynchronous { 0 } else { number };
        TrackKey { process, kind, id: StreamId { device, number }, name }
    }
}

/// Slices of one id nest, and any others that overlap get rows of their own.
fn into_rows(mut spans: Column<Span>) -> Vec<Column<Span>> {
    spans.sort_by_key(|span| (span.start, Reverse(span.end)));
    let (mut rows, mut busy): (Vec<Column<Span>>, Vec<Span>) = Default::default();
    for span in spans {
        let within = busy.iter().position(|it| it.id == span.id && span.end <= it.end);
        let row = within
            .or(busy.iter().position(|it| it.end <= span.start))
            .unwrap_or(busy.len().min(MOST_ASYNCHRONOUS_ROWS - 1));
        rows.resize_with(rows.len().max(row + 1), Column::default);
        busy.resize(rows.len(), span);
        busy[row] = if within.is_some() { busy[row] } else { span };
        rows[row].push(Span { id: NO_ID, ..span });
    }
    rows
}
