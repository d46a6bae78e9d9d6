//! A job of several processes, played by threads.

use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use trace_core::query::ClockViolationsQuery;
use trace_core::{Helpers, Post, Progress, Result, Trace};

use super::every_query::Expected;

type Letter = (usize, Vec<u8>);

struct Pipes {
    own: usize,
    inbox: Mutex<Receiver<Letter>>,
    outboxes: Vec<Sender<Letter>>,
}

impl Post for Pipes {
    fn own(&self) -> usize {
        self.own
    }

    fn processes(&self) -> usize {
        self.outboxes.len()
    }

    fn send(&self, letters: &[(usize, &[u8])], _: &mut dyn FnMut()) {
        letters.iter().for_each(|(to, letter)| self.outboxes[*to].send((self.own, letter.to_vec())).unwrap());
    }

    fn receive(&self) -> Option<Letter> {
        self.inbox.lock().unwrap().try_recv().ok()
    }
}

pub struct Job {
    helpers: Helpers,
    threads: Vec<JoinHandle<()>>,
}

impl Job {
    pub fn new(processes: usize) -> Self {
        let (outboxes, inboxes): (Vec<_>, Vec<_>) = (0..processes).map(|_| mpsc::channel()).unzip();
        let pipes = |(own, inbox)| Pipes { own, inbox: Mutex::new(inbox), outboxes: outboxes.clone() };
        let mut all = inboxes.into_iter().enumerate().map(pipes);
        let helpers = Helpers::new(all.next().unwrap(), |_| {});
        Self { helpers, threads: all.map(|pipes| thread::spawn(|| trace_core::help(pipes))).collect() }
    }

    pub fn open(&self, path: &Path, cache: &Path) -> Result<Trace> {
        Trace::open_with_helpers(path, cache, Some(&self.helpers), &Progress::default())
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.helpers.dismiss();
        self.threads.drain(..).for_each(|thread| thread.join().unwrap());
    }
}

/// Each job imports the trace itself, and answers as one process does. So it does with corrected clocks.
#[track_caller]
pub fn assert_jobs_answer_alike(path: &Path, sizes: &[usize]) {
    let (caches, progress) = (tempfile::tempdir().unwrap(), &Progress::default());
    let alone = Trace::open_cached_in(path, &caches.path().join("1"), progress).unwrap();
    let is_skewed = alone.ask(ClockViolationsQuery).unwrap() > 0;
    let aligned = is_skewed.then(|| Expected::of(&alone.with_aligned_clocks(progress).unwrap()));
    let expected = Expected::of(&alone);
    for &processes in sizes {
        let (job, context) = (Job::new(processes), format!("{} on {processes}", path.display()));
        let trace = job.open(path, &caches.path().join(processes.to_string())).unwrap();
        expected.assert_of(&trace, &context);
        if let Some(aligned) = &aligned {
            aligned.assert_of(&trace.with_aligned_clocks(progress).unwrap(), &format!("{context}, corrected"));
        }
    }
}
