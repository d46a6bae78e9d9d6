//! Reads the time, and waits.

use std::time::{Duration, Instant, SystemTime};

#[derive(Clone, Copy)]
pub struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn elapsed(self) -> Duration {
        self.0.elapsed()
    }
}

/// How long ago this was. A time in the future gives zero.
pub fn age_of(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_default()
}

/// Blocks the calling thread. A job uses `Control::pause`, which ends when the job is cancelled.
pub fn sleep(duration: Duration) {
    std::thread::sleep(duration);
}
