//! From the ticks of the archive's timer to nanoseconds since the start of the trace.

use super::definitions::ClockProperties;
use crate::model::{MAX_TIME, Time};

pub const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;

#[derive(Clone, Copy)]
pub struct Clock {
    origin: u64,
    /// The nanoseconds in a tick, and the rest in units of 2⁻⁶⁴, since a division for each event would show.
    whole: u64,
    fraction: u64,
}

impl Clock {
    /// Time counts from the global offset, unless that is after the first event or would leave more than a tenth
    /// of the timeline empty. `ticks_per_second` must not be 0.
    pub fn new(properties: ClockProperties, first_event: Option<u64>) -> Self {
        let ClockProperties { ticks_per_second, global_offset, length } = properties;
        let is_far = |first: &u64| first.checked_sub(global_offset).is_none_or(|gap| gap > length / 10);
        let rest = u128::from(NANOSECONDS_PER_SECOND % ticks_per_second) << 64;
        Self {
            origin: first_event.filter(is_far).unwrap_or(global_offset),
            whole: NANOSECONDS_PER_SECOND / ticks_per_second,
            fraction: rest.div_ceil(ticks_per_second.into()) as u64,
        }
    }

    /// The ticks at time 0.
    pub fn origin(self) -> u64 {
        self.origin
    }

    /// Like [`Self::time`], for ticks that may lie before time 0.
    pub fn signed_time(self, ticks: u64) -> Option<Time> {
        let distance = Self { origin: 0, ..self }.time(ticks.abs_diff(self.origin))?;
        Some(if ticks < self.origin { -distance } else { distance })
    }

    /// `None` if it is past what the model holds.
    #[inline]
    pub fn time(self, ticks: u64) -> Option<Time> {
        let ticks = u128::from(ticks.saturating_sub(self.origin));
        let time = ticks * u128::from(self.whole) + ((ticks * u128::from(self.fraction)) >> 64);
        (time <= MAX_TIME as u128).then_some(time as Time)
    }
}
