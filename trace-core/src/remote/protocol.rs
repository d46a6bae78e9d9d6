//! What the two ends say to each other.
//!
//! The server writes a line of greeting, and then both write [frames](super::frame). Each call has a number, which its
//! reply repeats, so replies come in any order. A trace is known by the number of the call that opened it.

use std::io::{self, BufRead, Read};

use serde::{Deserialize, Serialize};

use super::packed::{PackedRequest, PackedSketch, PackedTimeline};
use crate::Error;
use crate::model::Outline;
use crate::query::Answer;

/// Every version writes this and then its [`VERSION`], so that any two can name each other.
const GREETING: &str = "weft serves here, version ";

/// Raise the protocol's number with any change to a message, a query or an answer.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (protocol 3)");

/// What a login may print before the greeting.
const MOST_NOISE_BYTES: u64 = 1 << 20;

pub type Id = u64;

#[derive(Serialize, Deserialize)]
pub enum Call {
    Open {
        path: String,
        sketches: bool,
    },
    AlignClocks {
        trace: Id,
    },
    Ask {
        trace: Id,
        request: Box<PackedRequest>,
    },
    /// Stops an `Ask`, which then fails. This and the next have no reply.
    Stop {
        ask: Id,
        /// Whether what is kept for other queries is finished first.
        abandons: bool,
    },
    /// It also stops a trace that is still being opened.
    Close {
        trace: Id,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Any number of these come before `Opened`.
    Opening {
        bytes: (u64, u64),
        sketch: Option<PackedSketch>,
    },
    Opened {
        path: Option<String>,
        outline: Box<Outline>,
        store_bytes: u64,
    },
    /// Any number of these come after it.
    Status(Status),
    Answer(Box<Answer>),
    Timeline(PackedTimeline),
    Failed(Failure),
    /// A sentence about work that the server's processes do not share. It belongs to no call.
    Unshared(String),
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub analysis: (u64, u64),
    pub has_changed: bool,
}

/// An [`Error`], as far as callers tell one from another.
#[derive(Serialize, Deserialize)]
pub enum Failure {
    Cancelled,
    BadQuery(String),
    Other(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Cancelled => Self::Cancelled,
            Error::BadQuery(why) => Self::BadQuery(why),
            other => Self::Other(other.to_string()),
        }
    }
}

impl Failure {
    pub fn on(self, host: &str) -> Error {
        match self {
            Self::Cancelled => Error::Cancelled,
            Self::BadQuery(why) => Error::BadQuery(why),
            Self::Other(why) => Error::remote(host, why),
        }
    }
}

pub fn greeting() -> String {
    format!("{GREETING}{VERSION}\n")
}

/// The server's version, if it greets at all. The lines before that go to `on_noise`.
pub fn read_greeting(input: &mut impl BufRead, mut on_noise: impl FnMut(&[u8])) -> io::Result<Option<String>> {
    for line in input.take(MOST_NOISE_BYTES).split(b'\n') {
        let line = line?;
        match crate::platform::text::decode(&line).text.split_once(GREETING) {
            Some((_, version)) => return Ok(Some(version.chars().filter(|it| !it.is_control()).take(60).collect())),
            None => on_noise(&line),
        }
    }
    Ok(None)
}
