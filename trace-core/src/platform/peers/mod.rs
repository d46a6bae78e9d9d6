//! The processes that work on one trace together, as under `mpirun`.
//!
//! All of them run the same code, each on its own [rows](Peers::threads), and they meet in the methods of [`Peers`]. So
//! each must call the same ones in the same order, from the thread that the work started on. For a process that is
//! alone, those methods only hand back what they are given.
//!
//! A process that waits in vain, because another has failed or the work is cancelled, unwinds to [`catch`]. That spares
//! all the code in between a `Result` that one process alone never needs.

mod conversation;
mod mailroom;
mod own;
mod share;

use std::collections::BTreeMap;
use std::ops::{Add, Range};
use std::panic::{self, AssertUnwindSafe, Location};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::conversation::{Conversation, Turn};
pub use self::mailroom::{Exchanged, Post};
pub(crate) use self::mailroom::{Line, Mailroom};
pub(crate) use self::own::Own;
pub(crate) use self::share::Share;
use super::IN_BROWSER;
use super::progress::Stop;
use crate::model::Hierarchy;
use crate::{Error, Result};

/// What can go from one process to another.
pub(crate) trait Sendable: Serialize + DeserializeOwned + Send {}

impl<T: Serialize + DeserializeOwned + Send> Sendable for T {}

/// A handle for one piece of work, such as a query. The default is a process alone.
#[derive(Clone, Default)]
pub(crate) struct Peers {
    line: Option<Arc<Line>>,
    stop: Stop,
    threads: Share,
    tasks: Share,
}

/// What a process is to send, by the process that it goes to.
pub(crate) struct Outbox<T>(Vec<Vec<T>>);

impl<T> Outbox<T> {
    pub fn add(&mut self, process: usize, item: T) {
        self.0[process].push(item);
    }
}

struct Interrupted(Error);

/// Runs work in which the processes meet.
pub(crate) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| match cause.downcast::<Interrupted>() {
        Ok(interrupted) => Err(interrupted.0),
        Err(cause) => panic::resume_unwind(cause),
    })
}

fn or_unwind<T>(outcome: Result<T>) -> T {
    outcome.unwrap_or_else(|error| panic::resume_unwind(Box::new(Interrupted(error))))
}

/// Who there is, and who has which rows.
impl Peers {
    /// The one that the user talks to, and that gets the answers.
    pub const FIRST: usize = 0;

    pub fn on(line: Arc<Line>, stop: Stop) -> Self {
        Self { line: Some(line), stop, ..Self::default() }
    }

    /// The same processes, with the rows of a trace divided among them.
    pub fn sharing(&self, hierarchy: &Hierarchy) -> Self {
        let (tasks, threads) = Share::of_tasks_and_threads(hierarchy, self.count());
        Self { tasks, threads, ..self.clone() }
    }

    pub fn stopped_by(&self, stop: Stop) -> Self {
        Self { stop, ..self.clone() }
    }

    /// A browser has no other processes. The code for them then stays out of the download.
    #[inline]
    fn line(&self) -> Option<&Line> {
        self.line.as_deref().filter(|_| !IN_BROWSER)
    }

    #[inline]
    pub fn is_alone(&self) -> bool {
        self.line().is_none()
    }

    pub fn count(&self) -> usize {
        self.line().map_or(1, Line::processes)
    }

    /// This process's number, from 0.
    pub fn own(&self) -> usize {
        self.line().map_or(Self::FIRST, Line::own)
    }

    pub fn is_first(&self) -> bool {
        self.own() == Self::FIRST
    }

    /// This process's own. All threads of a task are on one process, and a later process has later ones.
    pub fn threads(&self) -> Range<u32> {
        self.threads.of(self.own())
    }

    /// How many there are on all processes.
    pub fn all_threads(&self) -> u32 {
        self.threads.rows()
    }

    pub fn tasks(&self) -> Range<u32> {
        self.tasks.of(self.own())
    }

    pub fn owner(&self, thread: u32) -> usize {
        self.threads.owner(thread)
    }

    pub fn owner_of_task(&self, task: u32) -> usize {
        self.tasks.owner(task)
    }

    /// Those of some threads, which are in order, that are this process's.
    pub fn own_among<'a, T>(&self, items: &'a [T], thread: impl Fn(&T) -> u32) -> &'a [T] {
        let Range { start, end } = self.threads();
        &items[items.partition_point(|it| thread(it) < start)..items.partition_point(|it| thread(it) < end)]
    }

    /// A value for each of this process's threads.
    pub fn for_threads<T>(&self, value: impl FnMut(u32) -> T) -> Own<T> {
        Own::new(self.threads().start, self.threads().map(value).collect())
    }

    pub fn note_unshared(&self, work: &'static str) {
        self.line().inspect(|line| line.mailroom.note_unshared(work));
    }

    pub fn outbox<T>(&self) -> Outbox<T> {
        Outbox((0..self.count()).map(|_| Vec::new()).collect())
    }
}

/// The ways to meet. Whatever comes from several processes is in their order, and so in the order of the rows.
impl Peers {
    #[track_caller]
    fn send<T: Serialize>(&self, line: &Line, letters: impl IntoIterator<Item = (usize, T)>) {
        let letters = letters.into_iter().map(|(to, value)| (to, or_unwind(encode(&value))));
        line.send(letters.collect(), Location::caller());
    }

    #[track_caller]
    fn receive<T: DeserializeOwned>(&self, line: &Line, from: usize) -> T {
        or_unwind(line.receive(from, Location::caller(), &self.stop).and_then(|bytes| decode(&bytes)))
    }

    /// The value that one process makes, on all.
    #[track_caller]
    pub fn from<T: Sendable>(&self, process: usize, make: impl FnOnce() -> T) -> T {
        let Some(line) = self.line() else { return make() };
        if process != self.own() {
            return self.receive(line, process);
        }
        let bytes = or_unwind(encode(&make()));
        // The maker reads its own letter too, so that a hash map has one order everywhere and all decide alike.
        let value = or_unwind(decode(&bytes));
        line.send_to_others(bytes, Location::caller());
        value
    }

    /// All values joined, on the first process only.
    #[track_caller]
    pub fn reduce_to_first<T: Sendable>(&self, mut value: T, mut join: impl FnMut(T, T) -> T) -> Option<T> {
        let Some(line) = self.line() else { return Some(value) };
        if !self.is_first() {
            self.send(line, [(Self::FIRST, value)]);
            return None;
        }
        for process in 1..self.count() {
            value = join(value, self.receive(line, process));
        }
        Some(value)
    }

    /// All values joined, on all processes.
    #[track_caller]
    pub fn reduce<T: Sendable>(&self, value: T, join: impl FnMut(T, T) -> T) -> T {
        if self.is_alone() {
            return value;
        }
        let joined = self.reduce_to_first(value, join);
        self.from(Self::FIRST, || joined).expect("the first process has joined them")
    }

    /// Like [`Self::reduce`], of the processes that have a value.
    #[track_caller]
    pub fn reduce_some<T: Sendable>(&self, value: Option<T>, join: impl Fn(T, T) -> T) -> Option<T> {
        self.reduce(value, |one, other| one.into_iter().chain(other).reduce(&join))
    }

    /// All items, on the first process only.
    #[track_caller]
    pub fn collect<T: Sendable>(&self, items: Vec<T>) -> Vec<T> {
        self.reduce_to_first(items, appended).unwrap_or_default()
    }

    /// All items, on all processes.
    #[track_caller]
    pub fn gather<T: Sendable>(&self, items: Vec<T>) -> Vec<T> {
        self.reduce(items, appended)
    }

    /// One map of all, in which the values of one key are joined, on all processes.
    #[track_caller]
    pub fn merge<K: Sendable + Ord, V: Sendable>(
        &self,
        map: BTreeMap<K, V>,
        join: impl Fn(V, V) -> V,
    ) -> BTreeMap<K, V> {
        self.reduce(map, |mut all, more| {
            for (key, more) in more {
                let value = match all.remove(&key) {
                    Some(earlier) => join(earlier, more),
                    None => more,
                };
                all.insert(key, value);
            }
            all
        })
    }

    #[track_caller]
    pub fn sum<T: Sendable + Add<Output = T>>(&self, value: T) -> T {
        self.reduce(value, T::add)
    }

    /// [Place by place](place_by_place).
    #[track_caller]
    pub fn sum_each<T: Sendable + Copy + Add<Output = T>>(&self, values: Vec<T>) -> Vec<T> {
        self.reduce(values, place_by_place(T::add))
    }

    #[track_caller]
    pub fn max<T: Sendable + Ord>(&self, value: T) -> T {
        self.reduce(value, T::max)
    }

    /// Of those that have one.
    #[track_caller]
    pub fn min<T: Sendable + Ord>(&self, value: Option<T>) -> Option<T> {
        self.reduce_some(value, T::min)
    }

    #[track_caller]
    pub fn any(&self, holds: bool) -> bool {
        self.max(holds)
    }

    #[track_caller]
    pub fn all(&self, holds: bool) -> bool {
        !self.any(!holds)
    }

    /// Nothing, unless every process has its value.
    #[track_caller]
    pub fn if_all_have<T>(&self, value: Option<T>) -> Option<T> {
        let have_all = self.all(value.is_some());
        value.filter(|_| have_all)
    }

    /// Sends each process its value, and returns the one from each.
    #[track_caller]
    fn swap<T: Sendable>(&self, values: Vec<T>) -> Vec<T> {
        let Some(line) = self.line() else { return values };
        let (mut own, others): (Vec<_>, Vec<_>) = values.into_iter().enumerate().partition(|it| it.0 == self.own());
        self.send(line, others);
        let mut received = Vec::with_capacity(self.count());
        for process in 0..self.count() {
            received.push(match own.pop_if(|it| it.0 == process) {
                Some((_, value)) => value,
                None => self.receive(line, process),
            });
        }
        received
    }

    /// Returns what is sent to this process.
    #[track_caller]
    pub fn exchange<T: Sendable>(&self, outbox: Outbox<T>) -> Vec<T> {
        self.swap(outbox.0).into_iter().reduce(appended).unwrap_or_default()
    }

    /// Hands each item to `take`, on the process that has its thread. That one's own come first.
    #[track_caller]
    pub fn deliver<T: Sendable>(&self, items: impl Iterator<Item = (u32, T)>, mut take: impl FnMut(u32, T)) {
        let (mut outbox, own) = (self.outbox(), self.threads());
        items.for_each(|(thread, item)| match own.contains(&thread) {
            true => take(thread, item),
            false => outbox.add(self.owner(thread), (thread, item)),
        });
        self.exchange(outbox).into_iter().for_each(|(thread, item)| take(thread, item));
    }

    /// Has each question answered by the process that it names. The answers are in the order of the questions.
    #[track_caller]
    pub fn ask<Q: Sendable, A: Sendable>(
        &self,
        questions: impl IntoIterator<Item = (usize, Q)>,
        answer: impl Fn(Q) -> A + Sync,
    ) -> Vec<A> {
        self.ask_with(questions, || (), |(), question| answer(question))
    }

    /// Like [`Self::ask`], with `tools` that serve for many answers.
    #[track_caller]
    pub fn ask_with<Q: Sendable, A: Sendable, Tools>(
        &self,
        questions: impl IntoIterator<Item = (usize, Q)>,
        tools: impl Fn() -> Tools + Sync,
        answer: impl Fn(&mut Tools, Q) -> A + Sync,
    ) -> Vec<A> {
        let (mut outbox, mut asked) = (self.outbox(), Vec::new());
        for (process, question) in questions {
            outbox.add(process, question);
            asked.push(process as u32);
        }
        let answer_all =
            |questions: Vec<Q>| -> Vec<A> { questions.into_par_iter().map_init(&tools, &answer).collect() };
        let answers = self.swap(outbox.0).into_iter().map(answer_all).collect();
        let mut answers: Vec<_> = self.swap(answers).into_iter().map(Vec::into_iter).collect();
        asked.into_iter().filter_map(|process| answers[process as usize].next()).collect()
    }

    /// Takes a lock once the first process has its own. Two queries that took theirs in different orders on two
    /// processes would wait for each other.
    #[track_caller]
    pub fn in_turn<Guard>(&self, lock: impl Fn() -> Guard) -> Guard {
        let mut guard = None;
        self.from(Self::FIRST, || guard = Some(lock()));
        guard.unwrap_or_else(lock)
    }

    /// [`rayon::join`] for work in which the processes meet. They must do so in one order, so they take it in turn.
    pub fn join<A: Send, B: Send>(&self, one: impl FnOnce() -> A + Send, other: impl FnOnce() -> B + Send) -> (A, B) {
        if self.is_alone() { rayon::join(one, other) } else { (one(), other()) }
    }

    /// Like [`Self::join`], for each of some items.
    pub fn map<T: Send, A: Send>(&self, items: impl IntoIterator<Item = T>, work: impl Fn(T) -> A + Sync) -> Vec<A> {
        let items = Vec::from_iter(items);
        if self.is_alone() { items.into_par_iter().map(&work).collect() } else { items.into_iter().map(work).collect() }
    }
}

/// Joins two lists that are equally long. An empty one counts as absent.
pub(crate) fn place_by_place<T>(join: impl Fn(T, T) -> T + Copy) -> impl Fn(Vec<T>, Vec<T>) -> Vec<T> + Copy {
    move |one, other| match (one.is_empty(), other.is_empty()) {
        (false, false) => one.into_iter().zip(other).map(|(one, other)| join(one, other)).collect(),
        (true, _) => other,
        (_, true) => one,
    }
}

fn appended<T>(mut items: Vec<T>, mut more: Vec<T>) -> Vec<T> {
    if items.is_empty() {
        return more;
    }
    items.append(&mut more);
    items
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_extend(value, Vec::with_capacity(128)).map_err(|cause| Error::Fault(cause.to_string()))
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|cause| Error::Fault(cause.to_string()))
}
