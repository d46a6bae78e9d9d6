//! Reads the time, and waits.

use std::time::{Duration, SystemTime};

use web_time::Instant;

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

/// Now, like `2026-07-01T09:30:00Z`.
pub fn date() -> String {
    let since_1970 = web_time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + since_1970).to_string()
}

/// Blocks the calling thread. A job uses `Control::pause`, which ends when the job is cancelled.
pub fn sleep(duration: Duration) {
    std::thread::sleep(duration);
}
