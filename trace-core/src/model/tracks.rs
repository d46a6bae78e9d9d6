//! The rows of [`Level::Thread`] are tracks. Most formats list theirs first, and some show them only as they go.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Batch, Hierarchy, Level, Outline};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TrackKind {
    #[default]
    Thread,
    /// A device's queue of kernels and copies.
    Stream,
    /// It has only readings.
    Counters,
}

/// A track as a reader meets it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NewTrack {
    /// Processes get their rows in the order of these numbers, and a process's tracks in the order of kind and number.
    pub process: i64,
    pub kind: TrackKind,
    pub number: i64,
    pub process_name: String,
    pub name: String,
}

/// Stands for a track until its row is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TrackId(pub u32);

/// The tracks that a reader has met so far. Its workers share it.
#[derive(Default)]
pub(crate) struct Discovery(Mutex<Discovered>);

#[derive(Default)]
struct Discovered {
    tracks: BTreeMap<NewTrack, TrackId>,
    batches: u32,
}

impl Discovery {
    /// An empty batch for one track's records, whose thread in it is 0. `None` is past the limit of rows. Such tracks
    /// are joined by flows, since a message names its partner by row.
    #[cfg_attr(not(test), expect(dead_code, reason = "Paraver and OTF2 list their tracks first"))]
    pub fn batch_for(&self, track: NewTrack) -> Option<Batch> {
        let mut discovered = self.0.lock();
        let next = TrackId(discovered.tracks.len() as u32);
        let id = Some(*discovered.tracks.entry(track).or_insert(next)).filter(|id| id.0 < Hierarchy::MAX_ROWS)?;
        discovered.batches += 1;
        Some(Batch::of_track(id, discovered.batches))
    }

    /// Gives the outline its rows, if any tracks were discovered, and returns the row of each.
    pub fn lay_out(self, outline: &mut Outline) -> Vec<u32> {
        let tracks: Vec<(NewTrack, TrackId)> = self.0.into_inner().tracks.into_iter().collect();
        let (mut rows, mut tasks) = (vec![0; tracks.len()], Vec::new());
        for process in tracks.chunk_by(|one, next| one.0.process == next.0.process) {
            outline.labels.rows.entry(Level::Task).or_default().push(process[0].0.process_name.clone());
            tasks.push((process.len() as u32, 0));
        }
        for ((track, id), row) in tracks.into_iter().zip(0..) {
            rows[id.0 as usize] = row;
            outline.set_track_kind(row, track.kind);
            outline.labels.rows.entry(Level::Thread).or_default().push(track.name);
        }
        if !tasks.is_empty() {
            outline.hierarchy.add_application(&tasks);
        }
        rows
    }
}
