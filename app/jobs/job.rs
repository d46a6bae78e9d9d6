//! Runs one piece of work on a thread of its own.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result};
use parking_lot::{Condvar, Mutex};
use trace_core::{IN_BROWSER, Progress};

use super::turns::{self, Urgency};

/// Makes the window draw a frame. The default wakes nobody.
#[derive(Clone, Default)]
pub struct Waker(Option<Arc<dyn Fn() + Send + Sync>>);

impl Waker {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(wake)))
    }

    pub fn wake(&self) {
        self.0.iter().for_each(|wake| wake());
    }
}

impl From<&egui::Context> for Waker {
    fn from(context: &egui::Context) -> Self {
        let context = context.clone();
        Self::new(move || context.request_repaint())
    }
}

/// A panic in the background, with its message.
#[derive(Debug)]
pub struct Fault(String);

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "this failed through a fault in Weft ({})", self.0)
    }
}

impl std::error::Error for Fault {}

pub(super) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Fault(message.unwrap_or("no cause was given").to_owned())
    })
}

/// What the work sees of its job.
pub struct Control {
    progress: Arc<Progress>,
    waker: Waker,
    is_cancelled: Mutex<bool>,
    on_cancel: Condvar,
}

impl Control {
    /// Hand this to `trace-core`, which stops when the job is cancelled.
    pub fn progress(&self) -> &Arc<Progress> {
        &self.progress
    }

    /// For work that has something to show before it ends.
    pub fn wake(&self) {
        self.waker.wake();
    }

    /// Waits, and returns whether to go on. Once the job is cancelled, it returns `false` at once.
    pub fn pause(&self, duration: Duration) -> bool {
        let mut is_cancelled = self.is_cancelled.lock();
        self.on_cancel.wait_while_for(&mut is_cancelled, |is_cancelled| !*is_cancelled, duration);
        !*is_cancelled
    }
}

/// Work in the background. It wakes the window when it ends, and a panic in it becomes a [`Fault`]. Dropping the job
/// cancels it without waiting.
#[must_use = "dropping a job cancels it"]
pub struct Job<T> {
    control: Arc<Control>,
    outcome: Mutex<Receiver<Result<T>>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(waker: impl Into<Waker>, work: impl FnOnce(&Control) -> Result<T> + Send + 'static) -> Self {
        Self::start_with(Arc::default(), waker, work)
    }

    /// For work whose progress is shown.
    pub fn start_with(
        progress: Arc<Progress>,
        waker: impl Into<Waker>,
        work: impl FnOnce(&Control) -> Result<T> + Send + 'static,
    ) -> Self {
        Self::begin(progress, waker, Duration::ZERO, work)
    }

    /// `delay` is for a browser, where the work cannot pause.
    fn begin(
        progress: Arc<Progress>,
        waker: impl Into<Waker>,
        delay: Duration,
        work: impl FnOnce(&Control) -> Result<T> + Send + 'static,
    ) -> Self {
        let (is_cancelled, on_cancel) = Default::default();
        let control = Arc::new(Control { progress, waker: waker.into(), is_cancelled, on_cancel });
        let (sender, outcome) = mpsc::channel();
        let (own_control, own_sender) = (Arc::clone(&control), sender.clone());
        let run = move || {
            // The outcome comes first, so that the frame that follows finds it.
            _ = own_sender.send(catch_panic(|| work(&own_control)).unwrap_or_else(|fault| Err(fault.into())));
            own_control.wake();
        };
        if IN_BROWSER {
            turns::add(Urgency::Job, delay, run);
        } else if let Err(cause) = thread::Builder::new().spawn(run) {
            // A login node may limit each user's threads.
            _ = sender.send(Err(anyhow::anyhow!("the system refuses another thread: {cause}")));
            control.wake();
        }
        Self { control, outcome: Mutex::new(outcome) }
    }
}

impl Job<bool> {
    /// Only ends after a while, which wakes the window.
    pub fn timer(waker: impl Into<Waker>, delay: Duration) -> Self {
        Self::begin(Arc::default(), waker, delay, move |control| Ok(IN_BROWSER || control.pause(delay)))
    }
}

impl<T> Job<T> {
    /// The outcome, if the work has ended. It is given only once.
    pub fn outcome(&self) -> Option<Result<T>> {
        self.outcome.lock().try_recv().ok()
    }

    /// The outcome of the job in `place`, if it has ended. The place is then empty.
    pub fn take_ended(place: &mut Option<Self>) -> Option<Result<T>> {
        place.as_ref()?.outcome().inspect(|_| *place = None)
    }

    /// Blocks until the work has ended.
    pub fn wait(self) -> Result<T> {
        let outcome = match IN_BROWSER {
            true => loop {
                match self.outcome() {
                    None if turns::take(Urgency::Job) => {}
                    outcome => break outcome,
                }
            },
            false => self.outcome.lock().recv().ok(),
        };
        outcome.context("the job's outcome has been taken")?
    }

    /// The work stops where it next looks at its [`Control`].
    pub fn cancel(&self) {
        self.control.progress.cancel();
        *self.control.is_cancelled.lock() = true;
        self.control.on_cancel.notify_all();
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// Does `work` on the calling thread, and meanwhile calls `tick` at each interval. This is for the command line, where
/// the work is in the foreground and only its progress bar is not.
pub fn with_ticks<T>(interval: Duration, mut tick: impl FnMut() + Send, work: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        // Without a thread to spare, the work is done all the same.
        _ = thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        });
        work()
    })
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Only a test that fails waits this long.
    pub const FOREVER: Duration = Duration::from_secs(120);

    /// The receiver gets a message for each time that the window is woken.
    pub fn counted_waker() -> (Waker, Receiver<()>) {
        let (sender, wakes) = mpsc::channel();
        (Waker::new(move || _ = sender.send(())), wakes)
    }

    #[test]
    fn the_outcome_is_there_when_the_window_is_woken() {
        let (waker, wakes) = counted_waker();
        let mut job = Some(Job::start(waker, |_| Ok(7)));
        wakes.recv_timeout(FOREVER).unwrap();
        assert_eq!(Job::take_ended(&mut job).unwrap().unwrap(), 7);
        assert!(job.is_none());
    }

    #[test]
    fn a_panic_wakes_the_window_with_an_error_that_holds_its_message() {
        let (waker, wakes) = counted_waker();
        let job = Job::<()>::start(waker, |_| panic!("row {} is missing", 3));
        wakes.recv_timeout(FOREVER).unwrap();
        let error = job.outcome().unwrap().unwrap_err();
        assert_eq!(error.to_string(), "this failed through a fault in Weft (row 3 is missing)");
    }

    #[test]
    fn dropping_a_job_ends_its_pause() {
        let (sender, went_on) = mpsc::channel();
        drop(Job::start(Waker::default(), move |control| Ok(sender.send(control.pause(FOREVER * 2))?)));
        assert_eq!(went_on.recv_timeout(FOREVER), Ok(false));
    }
}
