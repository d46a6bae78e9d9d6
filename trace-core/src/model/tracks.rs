//! The rows of [`Level::Thread`](super::Level::Thread) are tracks.

use serde::{Deserialize, Serialize};

/// In the order of a process's rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum TrackKind {
    #[default]
    Thread,
    /// A library's thread that only runs the collectives that others hand to it.
    Queue,
    /// A device's queue of kernels and copies.
    Stream,
    /// Its slices describe other work, and are none themselves.
    Annotations,
    /// It has only readings.
    Counters,
}

/// How a process knows one of its streams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct StreamId {
    pub device: u32,
    pub number: i64,
}

impl StreamId {
    /// From the first two numbers in a name such as Score-P's `CUDA[0:7]` or Extrae's `CUDA-D1.S2-node`.
    pub fn in_name(name: &str) -> Self {
        let mut numbers = name.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse::<u32>().ok());
        match (numbers.next(), numbers.next()) {
            (Some(device), Some(number)) => Self { device, number: number.into() },
            _ => Self::default(),
        }
    }
}
