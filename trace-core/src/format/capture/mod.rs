//! What a profiler has captured: whole slices, in any order, on tracks that show up on the way. A reader collects them
//! here, and [`Capture::write`] then sorts them, lines the ranks' clocks up and delivers them.

mod clocks;
mod functions;
mod joining;
mod texts;
mod write;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use self::functions::{Class, step_in_name};
pub use self::texts::{Texts, argument, push_argument};
use crate::model::{Key, Message, StreamId, Time, TrackKind};
use crate::platform::memory::Column;
use crate::platform::peers::Peers;

/// Arguments are kept once for each different text, up to so many bytes in all.
const MOST_ARGUMENT_BYTES: usize = 32 << 20;

/// The [`Span::id`] of a span that has none.
pub const NO_ID: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub start: Time,
    pub end: Time,
    /// In [`Capture::names`].
    pub name: u32,
    /// In [`Capture::arguments`]. 0 is none.
    pub arguments: u32,
    /// What joins a launch to its work within a process, or a step's number.
    pub id: i64,
}

/// What happens on a track at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Moment {
    /// Its name and its arguments.
    Instant(u32, u32),
    /// A counter's name and its value.
    Reading(u32, f64),
    /// It belongs to the innermost slice.
    Argument(Key, i64),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TrackKey {
    /// Its place in [`Capture::processes`].
    pub process: usize,
    pub kind: TrackKind,
    /// For a track that is no stream, its number only orders it.
    pub id: StreamId,
    /// Like `stream 7`.
    pub name: String,
}

#[derive(Default)]
pub struct Track {
    pub key: TrackKey,
    pub spans: Column<Span>,
    pub moments: Column<(Time, Moment)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Process {
    pub rank: Option<u32>,
    /// For one without a rank.
    pub name: String,
    /// The computer that it ran on, or empty.
    pub host: String,
    /// The stream that each call which waits for just one names, by the call's id.
    pub awaited_streams: FxHashMap<i64, i64>,
    /// Which of the peers has the spans and the moments of its tracks.
    pub keeper: usize,
}

/// All times are on one clock, with any origin.
#[derive(Default)]
pub struct Capture {
    pub processes: Vec<Process>,
    pub tracks: Vec<Track>,
    places: FxHashMap<TrackKey, usize>,
    /// Each starts with the byte of its [`Class`].
    pub names: Texts,
    arguments: Texts,
    has_lost_arguments: bool,
    /// The ranks of each group that runs collectives.
    pub groups: Vec<Vec<u32>>,
    /// The number of each MPI communicator whose members are not known.
    pub unknown_communicators: Vec<i64>,
    /// How many ranks the run had.
    pub world_size: u32,
    /// Their threads are places in `tracks`.
    pub messages: Vec<Message>,
    pub warnings: Vec<String>,
}

impl Capture {
    /// The place of a process. Those of one rank are one.
    pub fn process(&mut self, process: Process) -> usize {
        let known = process.rank.and_then(|rank| self.processes.iter().position(|it| it.rank == Some(rank)));
        known.unwrap_or_else(|| {
            self.processes.push(process);
            self.processes.len() - 1
        })
    }

    /// The place of a track.
    pub fn track(&mut self, key: TrackKey) -> usize {
        *self.places.entry(key).or_insert_with_key(|key| {
            self.tracks.push(Track { key: key.clone(), ..Track::default() });
            self.tracks.len() - 1
        })
    }

    /// Those of this peer, each with its place.
    fn own_tracks(&self, peers: &Peers) -> impl Iterator<Item = (usize, &Track)> + Clone {
        let own = peers.own();
        self.tracks.iter().enumerate().filter(move |(_, track)| self.processes[track.key.process].keeper == own)
    }

    pub fn name(&mut self, class: Class, name: &str) -> u32 {
        self.names.number(&[&[class as u8], name.as_bytes()].concat())
    }

    /// `text` is made by [`push_argument`].
    pub fn arguments(&mut self, text: &str) -> u32 {
        let is_full = self.arguments.bytes() + text.len() > MOST_ARGUMENT_BYTES;
        let number =
            if is_full { self.arguments.find(text.as_bytes()) } else { Some(self.arguments.number(text.as_bytes())) };
        self.has_lost_arguments |= number.is_none();
        number.unwrap_or(0)
    }

    pub fn arguments_text(&self, number: u32) -> &str {
        str::from_utf8(self.arguments.get(number)).unwrap_or_default()
    }
}
