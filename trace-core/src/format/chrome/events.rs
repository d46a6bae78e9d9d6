//! Turns a stretch of the array of events into records. Stretches are read side by side, so each numbers its own texts.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::json::{Fault, Scanned, Scanner, bare, integer, nanoseconds};
use crate::format::capture::{Class, NO_ID, Span, Texts, step_in_name};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Whole,
    Begin,
    End,
    Instant,
    /// The span's id is the bits of its value.
    Reading,
    FlowStart,
    FlowStep,
    /// Whether it ends in the next slice, and not in the one around it.
    FlowEnd(bool),
    Metadata,
}

/// Which of a thread's tracks an event is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Own,
    Stream,
    DeviceNotes,
    /// In place of the thread, it has a category.
    Asynchronous,
    Notes,
}

impl Lane {
    pub const ALL: [Self; 5] = [Self::Own, Self::Stream, Self::DeviceNotes, Self::Asynchronous, Self::Notes];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    pub phase: Phase,
    pub track: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// The bytes from here on hold no whole event.
    Before(usize),
    /// The array is closed just before here.
    Closed(usize),
    #[default]
    Empty,
}

#[derive(Default)]
pub struct Events {
    pub records: Vec<Record>,
    /// Each is the byte of a lane, a process, a 0 and a thread.
    pub tracks: Texts,
    /// Each starts with the byte of its class, and still has its escapes.
    pub names: Texts,
    /// Each is an object.
    pub arguments: Texts,
    /// Where each broken event starts.
    pub broken: Vec<usize>,
    /// Whether any has a category of PyTorch's profiler.
    pub is_pytorch: bool,
    pub ending: Ending,
}

/// The members of one event, as they are written.
#[derive(Default)]
struct Event<'a> {
    phase: &'a [u8],
    category: &'a [u8],
    name: &'a [u8],
    process: &'a [u8],
    thread: &'a [u8],
    time: &'a [u8],
    duration: &'a [u8],
    id: &'a [u8],
    binding: &'a [u8],
    scope: &'a [u8],
    correlation: &'a [u8],
    step: &'a [u8],
}

impl Events {
    /// `bytes` start between two events.
    pub fn read(bytes: &[u8]) -> Self {
        let (mut events, mut scanner, mut scratch) = (Self::default(), Scanner::new(bytes), <[Vec<u8>; 2]>::default());
        events.ending = loop {
            match scanner.peek() {
                Err(_) => break Ending::Empty,
                Ok(b',') => scanner.place += 1,
                Ok(b']') => break Ending::Closed(scanner.place + 1),
                Ok(_) => {
                    let start = scanner.place;
                    match event(&mut scanner, &mut scratch[0]) {
                        Ok(event) => _ = events.add(&event, &mut scratch).ok_or_else(|| events.broken.push(start)),
                        Err(Fault::Broken) if let Some(next) = next_event(bytes, start + 1) => {
                            events.broken.push(start);
                            scanner.place = next;
                        }
                        Err(_) => break Ending::Before(start),
                    }
                }
            }
        };
        events
    }

    /// Fails if its times are no numbers.
    fn add(&mut self, event: &Event, [arguments, key]: &mut [Vec<u8>; 2]) -> Option<()> {
        let (mut class, mut lane, mut name) = (Class::Function, Lane::Own, event.name);
        let (mut id, mut thread) = (NO_ID, event.thread);
        let flow_id = || (FxBuildHasher.hash_one((event.category, event.id)) >> 1) as i64;
        let phase = match event.phase {
            b"X" => Phase::Whole,
            b"B" => Phase::Begin,
            b"E" => Phase::End,
            b"b" | b"e" | b"S" | b"F" => {
                (lane, thread, id) = (Lane::Asynchronous, event.category, flow_id());
                if matches!(event.phase, b"b" | b"S") { Phase::Begin } else { Phase::End }
            }
            // PyTorch marks where its profiler starts and stops, on tracks that stand for nothing.
            b"i" if event.scope == b"g" && matches!(event.process, b"" | b"Traces") => return Some(()),
            b"i" | b"I" | b"n" | b"R" => Phase::Instant,
            b"C" => Phase::Reading,
            // Many of these lack an end. Launches are joined by their correlation instead.
            b"s" | b"f" if event.category == b"ac2g" || (event.category, event.name) == (b"async", b"launch") => {
                return Some(());
            }
            b"s" | b"t" | b"f" => {
                (id, name) = (flow_id(), b"");
                match event.phase {
                    b"s" => Phase::FlowStart,
                    b"t" => Phase::FlowStep,
                    _ => Phase::FlowEnd(event.binding != b"e"),
                }
            }
            b"M" => Phase::Metadata,
            _ => return Some(()),
        };
        if phase == Phase::Whole || phase == Phase::Begin && lane == Lane::Own {
            let has_correlation = !event.correlation.is_empty();
            (class, lane) = match event.category {
                b"Trace" if name.starts_with(b"PyTorch Profiler") => return Some(()),
                b"cpu_op" | b"user_annotation" | b"python_function" | b"Operator" => {
                    self.is_pytorch = true;
                    (class, lane)
                }
                b"cuda_runtime" | b"cuda_driver" | b"Runtime" if has_correlation => (Class::DeviceCall, lane),
                b"kernel" | b"Kernel" if has_correlation => (Class::Kernel, Lane::Stream),
                b"gpu_memcpy" | b"gpu_memset" | b"Memcpy" | b"Memset" if has_correlation => {
                    (Class::DeviceCopy, Lane::Stream)
                }
                b"gpu_user_annotation" | b"cuda_sync" => (Class::DeviceNote, Lane::DeviceNotes),
                b"overhead" if event.process == b"-1" => (Class::Tracer, Lane::Notes),
                // Clang gives each of its sums a thread.
                b"" if name.starts_with(b"Total ") && memchr::memmem::find(arguments, b"\"avg ms\"").is_some() => {
                    thread = b"totals";
                    (class, Lane::Notes)
                }
                _ => (class, lane),
            };
            self.is_pytorch |= has_correlation && class != Class::Function;
            id = integer(event.correlation).unwrap_or(NO_ID);
            let step = step_in_name(name).or_else(|| Some((name, integer(event.step)?)));
            if let Some(step) = step.filter(|_| class == Class::Function || class == Class::DeviceNote) {
                name = step.0;
                (class, id) = if class == Class::Function { (Class::Step, step.1) } else { (class, NO_ID) };
            }
        }
        let start = if phase == Phase::Metadata { 0 } else { nanoseconds(event.time)? };
        let has_duration = phase == Phase::Whole && !event.duration.is_empty();
        let end = start + if has_duration { nanoseconds(event.duration)?.max(0) } else { 0 };
        let track = self.tracks.number(join(key, &[&[lane as u8], event.process, &[0], thread]));
        let mut push = |phase, name: &[&[u8]], arguments: &[u8], id| {
            let (name, arguments) = (self.names.number(join(key, name)), self.arguments.number(arguments));
            self.records.push(Record { phase, track, span: Span { start, end, name, arguments, id } });
        };
        let number = |value: &[u8]| Some(str::from_utf8(bare(value)).ok()?.parse::<f64>().ok()?.to_bits() as i64);
        match phase {
            Phase::Reading => for_each_member(arguments, |key, value| {
                let name: &[&[u8]] = if key == b"value" { &[&[0], name] } else { &[&[0], name, b" ", key] };
                number(value).into_iter().for_each(|bits| push(phase, name, b"", bits));
            }),
            Phase::Instant
                if name == b"[memory]"
                    && let Some(total) = member(arguments, b"Total Allocated").and_then(number) =>
            {
                let device = member(arguments, b"Device Id").filter(|&it| it != b"-1");
                let place: [&[u8]; 2] = device.map_or([b"the host", b""], |it| [b"device ", it]);
                push(Phase::Reading, &[&[0], b"Bytes allocated on ", place[0], place[1]], b"", total);
            }
            _ => push(phase, &[&[class as u8], name], arguments, id),
        }
        Some(())
    }
}

/// `arguments` gets those that are worth keeping, as an object.
#[inline]
fn event<'a>(scanner: &mut Scanner<'a>, arguments: &mut Vec<u8>) -> Scanned<Event<'a>> {
    let mut event = Event::default();
    arguments.clear();
    scanner.object(|key, scanner| {
        if key == b"args" && scanner.peek()? == b'{' {
            return scanner.object(|key, scanner| {
                let value = scanner.value()?;
                match key {
                    b"correlation" => event.correlation = value,
                    // These only count events or repeat their times, and would make each event's arguments its own.
                    b"External id" | b"external id" | b"external ts" | b"Ev Idx" | b"Sequence number" | b"cbid" => {}
                    b"Python id"
                    | b"Python parent id"
                    | b"Record function id"
                    | b"BeginNs"
                    | b"EndNs"
                    | b"DurationNs" => {}
                    _ => {
                        event.step = if key == b"step_num" { value } else { event.step };
                        let lead = if arguments.pop().is_none() { b"{\"" } else { b",\"" };
                        [lead, key, b"\":", value, b"}"].iter().for_each(|part| arguments.extend_from_slice(part));
                    }
                }
                Ok(())
            });
        }
        let value = bare(scanner.value()?);
        match key {
            b"ph" => event.phase = value,
            b"cat" => event.category = value,
            b"name" => event.name = value,
            b"pid" => event.process = value,
            b"tid" => event.thread = value,
            b"ts" => event.time = value,
            b"dur" => event.duration = value,
            b"id" | b"id2" => event.id = value,
            b"bp" => event.binding = value,
            b"s" => event.scope = value,
            _ => {}
        }
        Ok(())
    })?;
    Ok(event)
}

/// Where the first sound event from `from` on starts.
fn next_event(bytes: &[u8], from: usize) -> Option<usize> {
    /// Looking further at each brace would make a file of nothing but broken events take quadratic time.
    const MOST_BYTES: usize = 1 << 16;
    let mut scratch = Vec::new();
    memchr::memchr_iter(b'{', &bytes[from..]).map(|place| from + place).find(|&place| {
        let mut scanner = Scanner::new(&bytes[place..bytes.len().min(place + MOST_BYTES)]);
        event(&mut scanner, &mut scratch).is_ok_and(|event| !event.phase.is_empty())
    })
}

#[inline]
fn join<'a>(buffer: &'a mut Vec<u8>, parts: &[&[u8]]) -> &'a [u8] {
    buffer.clear();
    parts.iter().for_each(|part| buffer.extend_from_slice(part));
    buffer
}

pub fn for_each_member<'a>(object: &'a [u8], mut visit: impl FnMut(&'a [u8], &'a [u8])) {
    _ = Scanner::new(object).object(|key, scanner| scanner.value().map(|value| visit(key, value)));
}

fn member<'a>(object: &'a [u8], wanted: &[u8]) -> Option<&'a [u8]> {
    let mut found = None;
    for_each_member(object, |key, value| found = found.or((key == wanted).then_some(value)));
    found
}
