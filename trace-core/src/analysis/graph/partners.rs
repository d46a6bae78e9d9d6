//! Asks about the other end of each message, which may lie on another process.

use std::ops::Range;

use rayon::prelude::*;

use crate::Result;
use crate::platform::peers::Sendable;
use crate::store::Store;

/// Answers the questions of one run of threads.
pub(crate) struct Partners<'a, Answer, A> {
    own: Range<u32>,
    answer: &'a Answer,
    /// The other processes' answers, in the order in which they are asked for.
    fetched: std::vec::IntoIter<A>,
}

impl<'a, Answer, A: Sendable> Partners<'a, Answer, A> {
    /// One for each of the store's [own runs](Store::own_runs). `rehearse` gives the questions that a run is going to
    /// ask of other processes' threads, in the same order, so that they travel in one letter.
    #[track_caller]
    pub fn fetch<Q: Sendable>(
        store: &Store,
        answer: &'a Answer,
        rehearse: impl Fn(Range<u32>, &mut Vec<(u32, Q)>) -> Result<()> + Sync,
    ) -> Result<Vec<Self>>
    where
        Answer: Fn(u32, Q) -> A + Sync,
    {
        let peers = &store.peers;
        let of_run = |run| {
            let mut questions = Vec::new();
            (!peers.is_alone()).then(|| rehearse(run, &mut questions)).transpose()?;
            Ok(questions)
        };
        let runs: Vec<Vec<(u32, Q)>> = store.own_runs().map(of_run).collect::<Result<_>>()?;
        let counts: Vec<usize> = runs.iter().map(Vec::len).collect();
        let questions = runs.into_iter().flatten().map(|it| (peers.owner(it.0), it));
        let mut answers = peers.ask(questions, |(thread, question)| answer(thread, question)).into_iter();
        let mut fetched = |count: usize| Vec::from_iter(answers.by_ref().take(count)).into_iter();
        Ok(counts.into_iter().map(|count| Self { own: peers.threads(), answer, fetched: fetched(count) }).collect())
    }

    #[inline]
    pub fn ask<Q>(&mut self, thread: u32, question: Q) -> A
    where
        Answer: Fn(u32, Q) -> A,
    {
        match self.own.contains(&thread) {
            true => (self.answer)(thread, question),
            false => self.fetched.next().expect("each question has been rehearsed"),
        }
    }
}
