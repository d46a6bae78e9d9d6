//! Reads one file from start to end: what is around its events in turn, and the events in stretches side by side.

use std::io::{self, ErrorKind, Read};

use rayon::prelude::*;
use serde::Deserialize;

use super::events::{Ending, Events};
use super::json::{Fault, Scanned, Scanner, bare, integer, unescaped};
use crate::model::units;
use crate::{Error, Progress, Result};

/// A stretch fits the processor's cache.
pub const STRETCH_BYTES: usize = 1 << 20;

/// For one event, and for all that comes before or after the events.
const MOST_PENDING_BYTES: usize = 64 << 20;

/// What PyTorch's profiler writes around its events.
#[derive(Default)]
pub struct Header {
    pub base_ns: i64,
    pub host: String,
    pub distribution: Distribution,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Distribution {
    pub rank: Option<u32>,
    pub world_size: u32,
    pub pg_config: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Group {
    pub ranks: Vec<u32>,
}

impl Header {
    /// Reads members up to the bracket that opens the events. Returns whether there is one.
    fn read(&mut self, scanner: &mut Scanner, mut is_first: bool) -> Scanned<bool> {
        while let Some(key) = scanner.key(std::mem::take(&mut is_first))? {
            if key == b"traceEvents" {
                return scanner.takes(b'[');
            }
            let value = scanner.value()?;
            match key {
                b"baseTimeNanoseconds" => self.base_ns = integer(value).unwrap_or(0),
                b"host_name" => self.host = unescaped(bare(value)).into_owned(),
                b"distributedInfo" => self.distribution = serde_json::from_slice(value).unwrap_or_default(),
                _ => {}
            }
        }
        Ok(false)
    }
}

pub struct Stream<'a, R> {
    pub path: &'a std::path::Path,
    pub bytes: R,
    pub stretch_bytes: usize,
    pub progress: &'a Progress,
}

impl<R: Read + Send> Stream<'_, R> {
    /// Hands over the events in the order of the file. Returns what else it has, and what is wrong with it.
    pub fn read(mut self, mut take: impl FnMut(Events) + Send) -> Result<(Header, Vec<String>)> {
        let (mut header, mut carried, mut source) = (Header::default(), Vec::new(), Source::default());
        let (mut place, is_bare_array) = self.read_start(&mut header, &mut carried, &mut source)?;
        // `pending` has been read, and is not yet understood. It starts at `place` in the file.
        let (mut pending, mut is_closed, mut broken) = (Vec::new(), false, Vec::new());
        let mut stretches = self.read_round(&mut carried, &mut source)?;
        while !stretches.is_empty() {
            self.progress.check()?;
            let path = self.path;
            let understand = || {
                let guess = |bytes: &Vec<u8>| if is_closed { Events::default() } else { Events::read(bytes) };
                let guesses: Vec<Events> = stretches.par_iter().map(guess).collect();
                for (bytes, guess) in stretches.into_iter().zip(guesses) {
                    // A stretch was read as if it started between two events. That is known only now.
                    let (is_right, tried) = (pending.is_empty(), pending.len());
                    if is_right {
                        pending = bytes
                    } else {
                        pending.extend(bytes)
                    }
                    if is_closed || !is_right && pending.len().ilog2() == tried.ilog2() && tried > 4 * STRETCH_BYTES {
                        continue;
                    }
                    let events = if is_right { guess } else { Events::read(&pending) };
                    is_closed = accept(events, &mut pending, &mut place, &mut broken, &mut take);
                }
                let why = format!(
                    "the event at byte {place} does not end within the limit of {} MiB",
                    MOST_PENDING_BYTES >> 20
                );
                if pending.len() > MOST_PENDING_BYTES && !is_closed { Err(Error::bad_input(path, why)) } else { Ok(()) }
            };
            let (understood, next) = rayon::join(understand, || self.read_round(&mut carried, &mut source));
            stretches = understood.and(next)?;
            if pending.len() > MOST_PENDING_BYTES {
                break;
            }
        }
        is_closed = is_closed || accept(Events::read(&pending), &mut pending, &mut place, &mut broken, &mut take);
        if is_closed {
            _ = header.read(&mut Scanner::new(&pending), false);
        }
        let (name, mut warnings) = (self.path.file_name().unwrap_or_default().display(), Vec::new());
        warnings.extend(broken.first().map(|first| {
            format!(
                "{name}: {} left out, the first at byte {first}",
                units::counted(broken.len() as u64, "broken event")
            )
        }));
        // The format lets a bare array end without its bracket.
        if !is_closed && (!is_bare_array || !pending.is_empty() || source.damage.is_some()) {
            let why = source.damage.map_or(String::new(), |cause| format!(" ({cause})"));
            warnings.push(format!("{name}: the events break off at byte {place}{why}; those before are shown"));
        }
        Ok((header, warnings))
    }

    /// Leaves in `carried` what follows the bracket. Returns where that starts, and whether the file is only the array.
    fn read_start(&mut self, header: &mut Header, carried: &mut Vec<u8>, source: &mut Source) -> Result<(usize, bool)> {
        loop {
            self.fill(carried, carried.len().max(self.stretch_bytes), source)?;
            let mut scanner = Scanner::new(carried);
            let is_array = scanner.takes(b'[') == Ok(true);
            let found =
                if is_array { Ok(true) } else { scanner.expect(b'{').and_then(|()| header.read(&mut scanner, true)) };
            let (place, why) = (
                scanner.place,
                match found {
                    Ok(true) => {
                        let place = scanner.place;
                        carried.drain(..place);
                        return Ok((place, is_array));
                    }
                    Ok(false) => "it has no array \"traceEvents\"",
                    Err(Fault::Broken) => "this is no JSON",
                    Err(Fault::Unfinished) if source.is_over => "it ends before any event",
                    Err(Fault::Unfinished) if carried.len() > MOST_PENDING_BYTES => "no event comes within the limit",
                    Err(Fault::Unfinished) => continue,
                },
            );
            return Err(Error::bad_input(self.path, format!("this is no Chrome trace: at byte {place}, {why}")));
        }
    }

    /// A few stretches for each core, each cut where an event seems to end.
    fn read_round(&mut self, carried: &mut Vec<u8>, source: &mut Source) -> Result<Vec<Vec<u8>>> {
        let mut stretches = Vec::new();
        while stretches.len() < 4 * rayon::current_num_threads() && !(source.is_over && carried.is_empty()) {
            self.fill(carried, self.stretch_bytes, source)?;
            let follows_event = |&place: &usize| {
                carried[..place]
                    .trim_ascii_end()
                    .strip_suffix(b",")
                    .is_some_and(|it| it.trim_ascii_end().ends_with(b"}"))
            };
            let cut = memchr::memrchr_iter(b'{', carried).find(follows_event).filter(|_| !source.is_over);
            let rest = carried.split_off(cut.unwrap_or(carried.len()));
            stretches.push(std::mem::replace(carried, rest));
        }
        Ok(stretches)
    }

    fn fill(&mut self, buffer: &mut Vec<u8>, bytes: usize, source: &mut Source) -> Result<()> {
        if source.is_over {
            return Ok(());
        }
        buffer.reserve_exact(bytes);
        match self.bytes.by_ref().take(bytes as u64).read_to_end(buffer) {
            Ok(read) => source.is_over = read < bytes,
            Err(cause) if cause.raw_os_error().is_some() || cause.kind() == ErrorKind::FileTooLarge => {
                return Err(Error::io(self.path)(cause));
            }
            Err(cause) => *source = Source { is_over: true, damage: Some(cause) },
        }
        Ok(())
    }
}

#[derive(Default)]
struct Source {
    is_over: bool,
    /// Why a packed file could not be read to its end.
    damage: Option<io::Error>,
}

/// Takes the events that were read from `pending` out of it. Returns whether the array has ended.
fn accept(
    events: Events,
    pending: &mut Vec<u8>,
    place: &mut usize,
    broken: &mut Vec<usize>,
    take: &mut impl FnMut(Events),
) -> bool {
    let (used, is_closed) = match events.ending {
        Ending::Before(used) => (used, false),
        Ending::Closed(used) => (used, true),
        Ending::Empty => (pending.len(), false),
    };
    broken.extend(events.broken.iter().map(|own| *place + own));
    take(events);
    pending.drain(..used);
    *place += used;
    is_closed
}
