//! Answers queries away from the UI thread, which never touches the store.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use trace_core::query::{Cost, Query};
use trace_core::{Error, Progress, Trace};

use crate::jobs::{heap, priority};

/// Two for pictures and for analyses, so that one that takes long does not hold up the other views.
const THREADS: [Cost; 6] = [Cost::Picture, Cost::Picture, Cost::Table, Cost::Analysis, Cost::Analysis, Cost::File];

/// A job that takes longer has evaluated or analysed something, and freed much. A zoom soon needs its memory again.
const LONG_JOB: Duration = Duration::from_millis(200);

struct Job {
    /// The address of the slot's mailbox.
    slot: usize,
    urgency: Cost,
    run: Box<dyn FnOnce(&Trace) + Send>,
}

#[derive(Default)]
struct Queue {
    waiting: Vec<Job>,
    /// A slot has one job running at most, so that its answers arrive in order.
    running: Vec<usize>,
    closed: bool,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

/// The threads that work on one trace. They end when it is dropped.
pub struct Worker {
    trace: Arc<Trace>,
    shared: Arc<Shared>,
    progress: Arc<Progress>,
}

impl Worker {
    /// `wake` is called after each answer.
    pub fn start(trace: Trace, wake: impl Fn() + Clone + Send + 'static) -> Self {
        let (shared, trace) = (Arc::new(Shared::default()), Arc::new(trace));
        for urgency in THREADS {
            let (shared, trace, wake) = (Arc::clone(&shared), Arc::clone(&trace), wake.clone());
            thread::spawn(move || {
                priority::give_way_to_frames();
                let mut pool = None;
                while let Some(job) = shared.next_job(urgency) {
                    let started = Instant::now();
                    let own = priority::analysis_pool;
                    match (urgency == Cost::Analysis).then(|| pool.get_or_insert_with(own).as_ref()).flatten() {
                        Some(pool) => pool.install(|| (job.run)(&trace)),
                        None => (job.run)(&trace),
                    }
                    shared.queue.lock().running.retain(|&slot| slot != job.slot);
                    shared.changed.notify_all();
                    wake();
                    if started.elapsed() > LONG_JOB {
                        heap::give_back_freed_pages();
                    }
                }
            });
        }
        Self { trace, shared, progress: Arc::default() }
    }

    /// For work on a thread of its own.
    pub fn trace(&self) -> &Arc<Trace> {
        &self.trace
    }

    /// How much of the wait analysis is done, from 0 to 1.
    pub fn analysis_progress(&self) -> f32 {
        let (done, all) = self.trace.analysis_progress().bytes();
        done as f32 / all.max(1) as f32
    }

    pub fn is_busy(&self) -> bool {
        let queue = self.shared.queue.lock();
        !queue.waiting.is_empty() || !queue.running.is_empty()
    }

    /// A job takes the place of its slot's older one, if that has not started.
    fn submit(&self, job: Job) {
        let mut queue = self.shared.queue.lock();
        match queue.waiting.iter_mut().find(|older| older.slot == job.slot) {
            Some(older) => *older = job,
            None => queue.waiting.push(job),
        }
        self.shared.changed.notify_all();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.progress.cancel();
        self.shared.queue.lock().closed = true;
        self.shared.changed.notify_all();
    }
}

impl Shared {
    fn next_job(&self, urgency: Cost) -> Option<Job> {
        let mut queue = self.queue.lock();
        while !queue.closed {
            let ready = |job: &Job| job.urgency == urgency && !queue.running.contains(&job.slot);
            if let Some(place) = queue.waiting.iter().position(ready) {
                let job = queue.waiting.remove(place);
                queue.running.push(job.slot);
                return Some(job);
            }
            self.changed.wait(&mut queue);
        }
        None
    }
}

/// An answer, with the query that it answers.
pub struct Answered<Q, T> {
    pub query: Q,
    pub answer: T,
}

type Outcome<Q, T> = Result<Arc<Answered<Q, T>>, String>;

/// A view's line to the worker for one kind of query. The worker also turns the answer into a `T`.
pub struct Slot<Q: Query, T = <Q as Query>::Answer> {
    asked: Option<Q>,
    mailbox: Arc<Mutex<Option<Outcome<Q, T>>>>,
}

impl<Q: Query, T> Default for Slot<Q, T> {
    fn default() -> Self {
        Self { asked: None, mailbox: Arc::default() }
    }
}

impl<Q, T> Slot<Q, T>
where
    Q: Query + Clone + PartialEq + Send + Sync + 'static,
    T: From<Q::Answer> + Send + Sync + 'static,
{
    /// Asks, unless that was the last thing asked, and returns the latest answer, which may be to an older query.
    pub fn ask(&mut self, worker: &Worker, query: Q) -> Option<Arc<Answered<Q, T>>> {
        if self.asked.as_ref() != Some(&query) {
            self.asked = Some(query.clone());
            let (urgency, progress) = (worker.trace.cost(&query.clone().into()), Arc::clone(&worker.progress));
            let mailbox = Arc::clone(&self.mailbox);
            let run = move |trace: &Trace| {
                let outcome = trace
                    .ask_with(query.clone(), &progress)
                    .map(|answer| Arc::new(Answered { query, answer: answer.into() }));
                let mut mailbox = mailbox.lock();
                // Without a connection, the last picture is the best there is.
                if !matches!((&outcome, &*mailbox), (Err(Error::Disconnected { .. }), Some(Ok(_)))) {
                    *mailbox = Some(outcome.map_err(|error| error.to_string()));
                }
            };
            worker.submit(Job { slot: Arc::as_ptr(&self.mailbox).addr(), urgency, run: Box::new(run) });
        }
        self.latest()
    }

    /// Like [`Self::ask`], but waits until nothing else is asked, so that it does not slow a zoom down.
    pub fn ask_when_idle(&mut self, worker: &Worker, query: Q) -> Option<Arc<Answered<Q, T>>> {
        if worker.is_busy() { self.latest() } else { self.ask(worker, query) }
    }

    /// Like [`Self::ask`], but returns only an answer to this very query.
    pub fn ask_exactly(&mut self, worker: &Worker, query: Q) -> Option<Arc<Answered<Q, T>>> {
        self.ask(worker, query).filter(|answered| self.asked.as_ref() == Some(&answered.query))
    }

    pub fn latest(&self) -> Option<Arc<Answered<Q, T>>> {
        self.mailbox.lock().as_ref()?.as_ref().ok().cloned()
    }

    /// Why the latest query failed, if it did.
    pub fn error(&self) -> Option<String> {
        self.mailbox.lock().as_ref()?.as_ref().err().cloned()
    }
}
