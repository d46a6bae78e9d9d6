//! Answers queries away from the UI thread, which never touches the store.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rayon::ThreadPoolBuilder;
use trace_core::query::{Cost, Query};
use trace_core::{Error, IN_BROWSER, Progress, Trace};

use super::clock::Stopwatch;
use super::job::catch_panic;
use super::turns::{self, Urgency};
use super::{Job, Waker, heap};

/// Each cost has threads of its own, so that none waits behind a slower one. Pictures and analyses have two, so that
/// one that takes long does not hold up the other views.
const THREADS: [Cost; 6] = [Cost::Picture, Cost::Picture, Cost::Table, Cost::Analysis, Cost::Analysis, Cost::File];

/// A query that takes longer has evaluated or analysed something, and freed much memory, which goes back to the system.
/// After a shorter one, such as a zoom, the memory is soon needed again.
const LONG_QUERY: Duration = Duration::from_millis(200);

/// The handle through which a query that has been asked is stopped.
struct Ticket {
    /// The address of the slot's mailbox.
    slot: usize,
    cost: Cost,
    progress: Progress,
    is_stopped: AtomicBool,
}

impl Ticket {
    /// Its slot has asked something newer. A picture is finished all the same: a drag asks anew in each frame, and
    /// would otherwise get no picture until it ends.
    fn supersede(&self) {
        if matches!(self.cost, Cost::Table | Cost::Analysis) {
            self.is_stopped.store(true, SeqCst);
            self.progress.abandon();
        }
    }

    /// Nobody will look at the answer. A file that the user asked for is written all the same.
    fn cancel(&self) {
        if self.cost != Cost::File {
            self.is_stopped.store(true, SeqCst);
            self.progress.cancel();
        }
    }
}

type Run = Box<dyn FnOnce(&Trace, &Ticket) + Send>;

#[derive(Default)]
struct Queue {
    waiting: Vec<(Arc<Ticket>, Run)>,
    /// A slot has one query running at most, so that its answers arrive in order.
    running: Vec<Arc<Ticket>>,
    closed: bool,
}

impl Queue {
    fn tickets(&self) -> impl Iterator<Item = &Arc<Ticket>> {
        self.waiting.iter().map(|(ticket, _)| ticket).chain(&self.running)
    }

    fn start_next(&mut self, cost: Cost) -> Option<(Arc<Ticket>, Run)> {
        let is_ready = |it: &Ticket| it.cost == cost && self.running.iter().all(|other| other.slot != it.slot);
        let (ticket, run) = self.waiting.remove(self.waiting.iter().position(|(ticket, _)| is_ready(ticket))?);
        self.running.push(Arc::clone(&ticket));
        Some((ticket, run))
    }
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

/// The threads that work on one trace. Dropping it cancels their queries, and ends them.
pub struct Worker {
    trace: Arc<Trace>,
    shared: Arc<Shared>,
    waker: Waker,
    _threads: Vec<Job<()>>,
}

impl Worker {
    /// The window is woken after each answer.
    pub fn start(trace: Trace, waker: impl Into<Waker>) -> Self {
        let (shared, trace, waker) = (Arc::new(Shared::default()), Arc::new(trace), waker.into());
        let start_thread = |cost| {
            let (shared, trace) = (Arc::clone(&shared), Arc::clone(&trace));
            Job::start(waker.clone(), move |control| {
                shared.answer_queries(cost, &trace, || control.wake());
                Ok(())
            })
        };
        let threads = if IN_BROWSER { Vec::new() } else { THREADS.map(start_thread).into() };
        Self { _threads: threads, trace, shared, waker }
    }

    /// For a [`Job`] that asks the trace directly.
    pub fn trace(&self) -> &Arc<Trace> {
        &self.trace
    }

    /// Whether the wait analysis is running, whichever query or job has started it.
    pub fn is_analysing(&self) -> bool {
        self.trace.analysis_progress().is_running()
    }

    /// How much of the wait analysis is done, from 0 to 1.
    pub fn analysis_progress(&self) -> f32 {
        let (done, all) = self.trace.analysis_progress().bytes();
        done as f32 / all.max(1) as f32
    }

    pub fn is_busy(&self) -> bool {
        self.shared.queue.lock().tickets().next().is_some()
    }

    /// A query takes the place of its slot's older one, if that has not started.
    fn submit(&self, ticket: Arc<Ticket>, run: Run) {
        IN_BROWSER.then(|| self.take_turn(ticket.cost));
        let mut queue = self.shared.queue.lock();
        match queue.waiting.iter_mut().find(|(older, _)| older.slot == ticket.slot) {
            Some(older) => *older = (ticket, run),
            None => queue.waiting.push((ticket, run)),
        }
        self.shared.changed.notify_all();
    }

    /// Has one query of this cost answered between two frames.
    fn take_turn(&self, cost: Cost) {
        let urgency = match cost {
            Cost::Picture => Urgency::Picture,
            Cost::Table => Urgency::Table,
            Cost::File => Urgency::Job,
            Cost::Analysis => Urgency::Analysis,
        };
        let (shared, trace, waker) = (Arc::clone(&self.shared), Arc::clone(&self.trace), self.waker.clone());
        turns::add(urgency, Duration::ZERO, move || {
            let Some((ticket, run)) = shared.queue.lock().start_next(cost) else { return };
            (!ticket.is_stopped.load(SeqCst)).then(|| run(&trace, &ticket));
            shared.queue.lock().running.clear();
            waker.wake();
        });
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let mut queue = self.shared.queue.lock();
        queue.tickets().for_each(|ticket| ticket.cancel());
        queue.closed = true;
        self.shared.changed.notify_all();
    }
}

impl Shared {
    /// Returns once the worker is dropped.
    fn answer_queries(&self, cost: Cost, trace: &Trace, wake: impl Fn()) {
        let mut pool = None;
        while let Some((ticket, run)) = self.next_query(cost) {
            let stopwatch = Stopwatch::start();
            // In the shared pool, a picture would queue behind the long jobs of an analysis.
            let own_pool =
                (cost == Cost::Analysis).then(|| &*pool.get_or_insert_with(|| ThreadPoolBuilder::new().build().ok()));
            match own_pool.and_then(Option::as_ref) {
                _ if ticket.is_stopped.load(SeqCst) => {}
                Some(pool) => pool.install(|| run(trace, &ticket)),
                None => run(trace, &ticket),
            }
            self.queue.lock().running.retain(|other| !Arc::ptr_eq(other, &ticket));
            self.changed.notify_all();
            wake();
            if stopwatch.elapsed() > LONG_QUERY {
                heap::give_back_freed_pages();
            }
        }
    }

    fn next_query(&self, cost: Cost) -> Option<(Arc<Ticket>, Run)> {
        let mut queue = self.queue.lock();
        loop {
            if let Some(next) = queue.start_next(cost) {
                return Some(next);
            }
            if queue.closed {
                return None;
            }
            self.changed.wait(&mut queue);
        }
    }
}

/// An answer, with the query that it answers.
pub struct Answered<Q, T> {
    pub query: Q,
    pub answer: T,
}

type Outcome<Q, T> = Result<Arc<Answered<Q, T>>, String>;

/// A view's line to the worker for one kind of query. The worker also turns the answer into a `T`. Dropping the slot
/// cancels what it has asked.
pub struct Slot<Q: Query, T = <Q as Query>::Answer> {
    asked: Option<Q>,
    /// Of the queries that are waiting or running.
    tickets: Vec<Weak<Ticket>>,
    mailbox: Arc<Mutex<Option<Outcome<Q, T>>>>,
}

impl<Q: Query, T> Default for Slot<Q, T> {
    fn default() -> Self {
        Self { asked: None, tickets: Vec::new(), mailbox: Arc::default() }
    }
}

impl<Q: Query, T> Drop for Slot<Q, T> {
    fn drop(&mut self) {
        self.tickets.iter().filter_map(Weak::upgrade).for_each(|ticket| ticket.cancel());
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
            self.tickets.retain(|older| older.upgrade().inspect(|older| older.supersede()).is_some());
            let ticket = Arc::new(Ticket {
                slot: self.address(),
                cost: worker.trace.cost(&query.clone().into()),
                progress: Progress::default(),
                is_stopped: AtomicBool::new(false),
            });
            self.tickets.push(Arc::downgrade(&ticket));
            let mailbox = Arc::clone(&self.mailbox);
            let run = move |trace: &Trace, ticket: &Ticket| {
                let outcome = catch_panic(|| {
                    let answer = trace.ask_with(query.clone(), &ticket.progress)?.into();
                    Ok(Arc::new(Answered { query, answer }))
                });
                let mut mailbox = mailbox.lock();
                match outcome {
                    Ok(Err(_)) if ticket.is_stopped.load(SeqCst) => {}
                    // Without a connection, the last picture is the best there is.
                    Ok(Err(Error::Disconnected { .. })) if matches!(*mailbox, Some(Ok(_))) => {}
                    Ok(outcome) => *mailbox = Some(outcome.map_err(|error| error.to_string())),
                    Err(fault) => *mailbox = Some(Err(fault.to_string())),
                }
            };
            worker.submit(ticket, Box::new(run));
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

    /// Blocks until the last query that was asked has been answered, or has failed.
    pub fn wait(&self, worker: &Worker) {
        let is_open = |queue: &mut Queue| queue.tickets().any(|ticket| ticket.slot == self.address());
        while IN_BROWSER && is_open(&mut worker.shared.queue.lock()) && turns::take(Urgency::Analysis) {}
        worker.shared.changed.wait_while(&mut worker.shared.queue.lock(), is_open);
    }

    pub fn latest(&self) -> Option<Arc<Answered<Q, T>>> {
        self.mailbox.lock().as_ref()?.as_ref().ok().cloned()
    }

    /// Why the latest query failed, if it did.
    pub fn error(&self) -> Option<String> {
        self.mailbox.lock().as_ref()?.as_ref().err().cloned()
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.mailbox).addr()
    }
}
