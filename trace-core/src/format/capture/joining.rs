//! Joins the captures of several peers, each of which has read some of a run's files.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Capture, Moment, Process, Texts, Track, TrackKey};
use crate::platform::peers::Peers;

/// All of a capture but what happens on its tracks.
#[derive(Serialize, Deserialize)]
struct Tables {
    processes: Vec<Process>,
    tracks: Vec<TrackKey>,
    names: Vec<ByteBuf>,
    arguments: Vec<ByteBuf>,
    has_lost_arguments: bool,
    groups: Vec<Vec<u32>>,
    world_size: u32,
    warnings: Vec<String>,
}

/// Where one capture's things are in the joined one.
struct Places {
    tracks: Vec<usize>,
    names: Vec<u32>,
    arguments: Vec<u32>,
}

impl Capture {
    /// Afterwards each peer has the tables that one would have after reading all files, and each process's records are
    /// with the first peer that has read any. Also returns where this peer's tracks are now.
    pub fn joined(self, peers: &Peers) -> (Self, Vec<usize>) {
        if peers.is_alone() {
            let places = (0..self.tracks.len()).collect();
            return (self, places);
        }
        let Self { processes, tracks, names, arguments, has_lost_arguments, groups, world_size, warnings, .. } = self;
        let listed = |texts: Texts| texts.iter().map(ByteBuf::from).collect();
        let own = Tables {
            processes: processes.into_iter().map(|it| Process { keeper: peers.own(), ..it }).collect(),
            tracks: tracks.iter().map(|track| track.key.clone()).collect(),
            names: listed(names),
            arguments: listed(arguments),
            has_lost_arguments,
            groups,
            world_size,
            warnings,
        };
        let (mut joined, mut outbox) = (Self::default(), peers.outbox());
        let mut places: Vec<Places> = peers.gather(vec![own]).into_iter().map(|tables| joined.add(tables)).collect();
        let places = places.swap_remove(peers.own());
        for (mut track, &place) in tracks.into_iter().zip(&places.tracks) {
            places.renumber(&mut track);
            outbox.add(joined.processes[joined.tracks[place].key.process].keeper, (place, track.spans, track.moments));
        }
        for (place, spans, moments) in peers.exchange(outbox) {
            let track = &mut joined.tracks[place];
            if track.spans.is_empty() {
                track.spans = spans
            } else {
                track.spans.extend(spans)
            }
            track.moments.extend(moments);
        }
        (joined, places.tracks)
    }

    fn add(&mut self, tables: Tables) -> Places {
        let mut processes = Vec::new();
        for mut process in tables.processes {
            let (awaited, place) = (std::mem::take(&mut process.awaited_streams), self.process(process));
            self.processes[place].awaited_streams.extend(awaited);
            processes.push(place);
        }
        self.has_lost_arguments |= tables.has_lost_arguments;
        self.groups.extend(tables.groups);
        self.world_size = self.world_size.max(tables.world_size);
        self.warnings.extend(tables.warnings);
        let tracks = tables.tracks.into_iter().map(|key| TrackKey { process: processes[key.process], ..key });
        Places {
            tracks: tracks.map(|key| self.track(key)).collect(),
            names: tables.names.iter().map(|name| self.names.number(name)).collect(),
            arguments: tables.arguments.iter().map(|it| self.arguments(&String::from_utf8_lossy(it))).collect(),
        }
    }
}

impl Places {
    fn renumber(&self, track: &mut Track) {
        let (name, arguments) = (|it: u32| self.names[it as usize], |it: u32| self.arguments[it as usize]);
        track.spans.iter_mut().for_each(|it| (it.name, it.arguments) = (name(it.name), arguments(it.arguments)));
        for (_, moment) in &mut track.moments {
            *moment = match *moment {
                Moment::Instant(own, more) => Moment::Instant(name(own), arguments(more)),
                Moment::Reading(own, value) => Moment::Reading(name(own), value),
                Moment::Argument(..) => *moment,
            };
        }
    }
}
