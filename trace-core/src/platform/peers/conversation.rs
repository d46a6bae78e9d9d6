//! Work that goes back and forth between the processes, in an order that only the trace decides.
//!
//! Each process does what it can, sends what others need, and waits for mail. To see when all of them wait, each idle
//! one reports to the first how many letters it has sent to whom, and taken. Once those balance for every process, no
//! letter is under way and none can come. This is Mattern's vector counting.

use std::panic::Location;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Line, Outbox, Peers, Sendable, decode, encode, or_unwind};

/// A process reports only after so long without mail, or each letter would cause a report.
const QUIET: Duration = Duration::from_micros(300);

/// Cycles come in crowds. So for this many letters after one, a process reports at once.
const WARY_LETTERS: u32 = 8;

/// What comes of [waiting](Conversation::next).
pub(crate) enum Turn<T, K> {
    Mail(Vec<T>),
    /// All wait for each other, and this is the least of what they are stuck at. Every process is told.
    Stuck(K),
    Done,
}

#[derive(Serialize, Deserialize)]
enum Letter<T, K> {
    Mail(Vec<T>),
    Report(Vec<i64>, Option<K>),
    Stuck(K),
    Done,
}

/// Every process begins it, and waits for its turns until it is [done](Turn::Done).
pub(crate) struct Conversation<'a, T, K> {
    peers: &'a Peers,
    topic: u32,
    file: &'static str,
    outbox: Outbox<T>,
    /// The processes for which the outbox has something.
    addressees: Vec<usize>,
    /// Since its last report: the letters that it has sent to each process, less those that it has taken itself.
    balance: Vec<i64>,
    wary_for: u32,
    /// On the first process: the sum of all reports, and what each process is stuck at.
    total: Vec<i64>,
    stuck: Vec<Option<K>>,
}

impl<'a, T: Sendable, K: Sendable + Ord + Copy> Conversation<'a, T, K> {
    #[track_caller]
    pub fn begin(peers: &'a Peers) -> Self {
        // The beginning counts as a letter to each, so that all must report.
        let mut balance = vec![0; peers.count()];
        balance[peers.own()] = -1;
        Self {
            peers,
            topic: peers.line().map_or(0, Line::new_topic),
            file: Location::caller().file(),
            outbox: peers.outbox(),
            addressees: Vec::new(),
            balance,
            wary_for: 0,
            total: vec![1; peers.count()],
            stuck: vec![None; peers.count()],
        }
    }

    /// For another process. It goes with the next [news](Self::send_news), or once this process waits.
    pub fn add(&mut self, process: usize, item: T) {
        self.addressees.extend(self.outbox.0[process].is_empty().then_some(process));
        self.outbox.add(process, item);
    }

    /// Lets the others go on while this process still has work.
    pub fn send_news(&mut self) {
        let Some(line) = self.peers.line() else { return };
        while let Some(process) = self.addressees.pop() {
            let letter = Letter::Mail(std::mem::take(&mut self.outbox.0[process]));
            self.balance[process] += 1;
            self.send(line, process, &letter);
        }
    }

    /// For a process that can do no more. `stuck_at` gives nothing if that is because it has finished.
    pub fn next(&mut self, mut stuck_at: impl FnMut() -> Option<K>) -> Turn<T, K> {
        let Some(line) = self.peers.line() else { return stuck_at().map_or(Turn::Done, Turn::Stuck) };
        self.send_news();
        let (own, mut quiet) = (self.peers.own(), Some(if self.wary_for > 0 { Duration::ZERO } else { QUIET }));
        loop {
            let (from, letter) = match or_unwind(line.receive_from_any(self.topic, quiet, &self.peers.stop)) {
                Some((from, bytes)) => (from, or_unwind(decode(&bytes))),
                None => {
                    quiet = None;
                    let report = Letter::Report(self.balance.iter_mut().map(std::mem::take).collect(), stuck_at());
                    if own != Peers::FIRST {
                        self.send(line, Peers::FIRST, &report);
                        continue;
                    }
                    (own, report)
                }
            };
            let letter = match letter {
                Letter::Report(balance, stuck) if let Some(verdict) = self.count(line, from, &balance, stuck) => {
                    verdict
                }
                other => other,
            };
            let (turn, wary_for) = match letter {
                Letter::Report(..) => continue,
                Letter::Mail(items) => (Turn::Mail(items), self.wary_for.saturating_sub(1)),
                Letter::Stuck(least) => (Turn::Stuck(least), WARY_LETTERS),
                Letter::Done => (Turn::Done, 0),
            };
            (self.balance[own], self.wary_for) = (self.balance[own] - 1, wary_for);
            return turn;
        }
    }

    fn send(&self, line: &Line, process: usize, letter: &Letter<T, K>) {
        line.send_on_topic(process, or_unwind(encode(letter)), self.topic, self.file);
    }

    /// Takes a report. If all now wait, it tells the others what follows, and returns that.
    fn count(&mut self, line: &Line, from: usize, balance: &[i64], stuck: Option<K>) -> Option<Letter<T, K>> {
        self.total.iter_mut().zip(balance).for_each(|(total, more)| *total += more);
        self.stuck[from] = stuck;
        self.total.iter().all(|&letters| letters == 0).then_some(())?;
        let verdict = self.stuck.iter().flatten().min().map_or(Letter::Done, |&least| Letter::Stuck(least));
        (1..self.peers.count()).for_each(|process| self.send(line, process, &verdict));
        self.total.fill(1);
        Some(verdict)
    }
}
