//! Threads of their own, for what waits on another machine. Computing runs on `rayon`.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

pub type Thread = thread::JoinHandle<()>;

pub fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<Thread> {
    thread::Builder::new().spawn(work)
}

pub fn sleep(time: Duration) {
    thread::sleep(time);
}

/// Runs `work`, and meanwhile `tick` at intervals, with a count from 1. The last tick comes after the work.
pub fn with_ticks<T>(interval: Duration, tick: impl Fn(u64) + Send, work: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            for count in 1.. {
                let is_over = finished.recv_timeout(interval) != Err(RecvTimeoutError::Timeout);
                tick(count);
                if is_over {
                    break;
                }
            }
        });
        work()
    })
}

/// In the shared pool, short jobs would queue behind this work's long ones.
pub fn in_own_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
