//! What is highlighted.

use std::ops::Range;

use trace_core::query::Highlight;
use trace_core::signal::{Meaning, Signal};

/// What a click on a cell or a legend entry brings out on the timelines.
#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    Value {
        highlight: Highlight,
        name: String,
    },
    /// What some processes send to others.
    Traffic {
        senders: Range<u32>,
        receivers: Range<u32>,
        collective: bool,
    },
}

impl Pick {
    /// What it brings out on a timeline of `signal`.
    pub fn highlight_on(&self, signal: &Signal) -> Option<Highlight> {
        let Self::Value { highlight, .. } = self else { return None };
        let mut highlight = highlight.clone();
        // All signals of functions number them alike, so a function is highlighted on each, call stacks included.
        if highlight.signal.meaning() == Meaning::Function && signal.meaning() == Meaning::Function {
            highlight.signal = signal.clone();
        }
        highlight.applies_to(signal).then_some(highlight)
    }

    /// The senders and receivers whose messages it brings out.
    pub fn messages_between(&self) -> Option<(Range<u32>, Range<u32>)> {
        match self {
            Self::Traffic { senders, receivers, collective: false } => Some((senders.clone(), receivers.clone())),
            _ => None,
        }
    }
}
