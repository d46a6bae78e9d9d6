//! Sorts the letters that come in by the work that they belong to, since several queries run at once.
//!
//! MPI's own collectives would need a communicator for each query, and a process could not leave one when its query is
//! cancelled. So everything travels as single letters:
//!
//! ```text
//! contents | the line's number: u64 | its topic: u32
//! ```
//!
//! The topic is the line of source that sends it, so processes that are out of step notice. A conversation has a topic
//! of its own, and so has a failure.

use std::collections::{BTreeMap, VecDeque};
use std::panic::Location;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{decode, encode};
use crate::platform::files::SendablePath;
use crate::platform::progress::Stop;
use crate::{Error, Result};

const FAILURE: u32 = 0;
const FIRST_CONVERSATION: u32 = 1 << 20;

/// An analysis trades small letters many thousand times a second, and a nap costs as much as fifty of them.
const BUSY_POLLS: u32 = 64;
const AWAKE_FOR: Duration = Duration::from_millis(2);
const NAPS: (Duration, Duration) = (Duration::from_micros(100), Duration::from_millis(2));

/// Carries letters between processes, which are numbered from 0. Those from one process to another keep their order.
pub trait Post: Send + Sync {
    fn own(&self) -> usize;

    fn processes(&self) -> usize;

    /// Sends each letter to its process. It calls `meanwhile` again and again for as long as that takes.
    fn send(&self, letters: &[(usize, &[u8])], meanwhile: &mut dyn FnMut());

    /// A letter and its sender, if one has come.
    fn receive(&self) -> Option<(usize, Vec<u8>)>;
}

/// What has been sent.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Exchanged {
    pub messages: u64,
    pub bytes: u64,
}

pub(crate) struct Mailroom {
    post: Box<dyn Post>,
    sorted: Mutex<Sorted>,
    /// By the source file that sends it.
    sent: Mutex<FxHashMap<&'static str, Exchanged>>,
    tell_user: fn(&str),
    /// The sentences about work that is not shared, in the order in which they were told.
    unshared: Mutex<Vec<String>>,
}

#[derive(Default)]
struct Sorted {
    /// By line.
    letters: FxHashMap<u64, Inbox>,
    open: FxHashSet<u64>,
    /// A letter can come before its line is opened here. One for an earlier line that is not open comes too late.
    unopened: u64,
}

struct Letter {
    sender: usize,
    topic: u32,
    contents: Vec<u8>,
}

/// In the order in which they came.
type Inbox = VecDeque<Letter>;

/// An [`Error`], as far as callers tell one from another.
#[derive(Serialize, Deserialize)]
enum Failure {
    Cancelled,
    BadQuery(String),
    DamagedStore(SendablePath),
    Other { process: usize, why: String },
}

impl Mailroom {
    pub fn new(post: Box<dyn Post>, tell_user: fn(&str)) -> Arc<Self> {
        Arc::new(Self { post, sorted: Mutex::default(), sent: Mutex::default(), tell_user, unshared: Mutex::default() })
    }

    /// Says, once, that the job's other processes are of no help with some work.
    pub fn note_unshared(&self, work: &'static str) {
        let sentence = format!("only one of the {} processes {work}", self.post.processes());
        let mut told = self.unshared.lock();
        if !told.contains(&sentence) {
            (self.tell_user)(&sentence);
            told.push(sentence);
        }
    }

    pub fn unshared(&self) -> Vec<String> {
        self.unshared.lock().clone()
    }

    /// All processes open the same lines in the same order, which gives them their numbers.
    pub fn open_line(self: &Arc<Self>) -> Arc<Line> {
        let mut sorted = self.sorted.lock();
        let number = sorted.unopened;
        sorted.unopened += 1;
        sorted.open.insert(number);
        Arc::new(Line { mailroom: Arc::clone(self), number, topics: FIRST_CONVERSATION.into() })
    }

    pub fn sent(&self) -> BTreeMap<String, Exchanged> {
        self.sent.lock().iter().map(|(file, sent)| ((*file).to_owned(), *sent)).collect()
    }

    /// Tells whether there was a letter to sort.
    fn sort_one(&self, sorted: &mut Sorted) -> bool {
        let Some((sender, mut contents)) = self.post.receive() else { return false };
        let Some((rest, &topic)) = contents.split_last_chunk() else { return true };
        let Some((rest, &line)) = rest.split_last_chunk() else { return true };
        let (line, topic) = (u64::from_le_bytes(line), u32::from_le_bytes(topic));
        contents.truncate(rest.len());
        if line >= sorted.unopened || sorted.open.contains(&line) {
            sorted.letters.entry(line).or_default().push_back(Letter { sender, topic, contents });
        }
        true
    }
}

/// What the processes say to each other about one piece of work.
pub(crate) struct Line {
    pub mailroom: Arc<Mailroom>,
    pub number: u64,
    topics: AtomicU32,
}

impl Line {
    pub fn own(&self) -> usize {
        self.mailroom.post.own()
    }

    pub fn processes(&self) -> usize {
        self.mailroom.post.processes()
    }

    pub fn send(&self, mut letters: Vec<(usize, Vec<u8>)>, place: &'static Location) {
        letters.iter_mut().for_each(|(_, contents)| self.address(contents, place.line()));
        self.post(&Vec::from_iter(letters.iter().map(|(to, letter)| (*to, &letter[..]))), place.file());
    }

    pub fn send_to_others(&self, contents: Vec<u8>, place: &'static Location) {
        self.post_to_others(contents, place.line(), place.file());
    }

    pub fn new_topic(&self) -> u32 {
        self.topics.fetch_add(1, Relaxed)
    }

    pub fn send_on_topic(&self, to: usize, mut contents: Vec<u8>, topic: u32, file: &'static str) {
        self.address(&mut contents, topic);
        self.post(&[(to, &contents)], file);
    }

    /// Tells the others, who would wait for this process for ever.
    pub fn fail(&self, error: &Error) {
        let failure = match error {
            Error::Cancelled => Failure::Cancelled,
            Error::BadQuery(why) => Failure::BadQuery(why.clone()),
            Error::DamagedStore { path, .. } => Failure::DamagedStore(path.into()),
            Error::OfProcess { process, why, .. } => Failure::Other { process: *process, why: why.clone() },
            other => Failure::Other { process: self.own(), why: other.to_string() },
        };
        self.post_to_others(encode(&failure).unwrap_or_default(), FAILURE, file!());
    }

    fn address(&self, contents: &mut Vec<u8>, topic: u32) {
        contents.extend(self.number.to_le_bytes());
        contents.extend(topic.to_le_bytes());
    }

    fn post_to_others(&self, mut contents: Vec<u8>, topic: u32, file: &'static str) {
        self.address(&mut contents, topic);
        let others = (0..self.processes()).filter(|&process| process != self.own());
        self.post(&Vec::from_iter(others.map(|process| (process, &contents[..]))), file);
    }

    fn post(&self, letters: &[(usize, &[u8])], file: &'static str) {
        let (mailroom, mut patience) = (&*self.mailroom, Patience::default());
        // Two processes that only sent large letters to each other would both wait.
        mailroom.post.send(letters, &mut || {
            let was_busy = mailroom.sort_one(&mut mailroom.sorted.lock());
            if !was_busy {
                patience.wait();
            }
        });
        let mut sent = mailroom.sent.lock();
        let sent = sent.entry(file).or_default();
        sent.messages += letters.len() as u64;
        sent.bytes += letters.iter().map(|(_, letter)| letter.len() as u64).sum::<u64>();
    }

    /// The first that has come of those that are `wanted`.
    fn take(&self, wanted: impl Fn(&Letter) -> bool) -> Option<Letter> {
        let mut sorted = self.mailroom.sorted.lock();
        loop {
            let inbox = sorted.letters.get_mut(&self.number);
            let letter = inbox.and_then(|inbox| inbox.remove(inbox.iter().position(&wanted)?));
            if letter.is_some() || !self.mailroom.sort_one(&mut sorted) {
                return letter;
            }
        }
    }

    /// There is none only if it does not come `within` a time.
    fn wait_for(
        &self,
        wanted: impl Fn(&Letter) -> bool,
        within: Option<Duration>,
        stop: &Stop,
    ) -> Result<Option<Letter>> {
        let mut patience = Patience::default();
        loop {
            stop.check()?;
            match self.take(&wanted) {
                Some(Letter { topic: FAILURE, contents, .. }) => return Err(self.error(decode(&contents)?)),
                None if within.is_none_or(|time| patience.waited() < time) => patience.wait(),
                letter => return Ok(letter),
            }
        }
    }

    /// The next letter from a process, which must have sent it from the same `place` in the code.
    pub fn receive(&self, from: usize, place: &'static Location, stop: &Stop) -> Result<Vec<u8>> {
        let letter = self.wait_for(|it| it.sender == from, None, stop)?.filter(|it| it.topic == place.line());
        Ok(letter.ok_or_else(|| Error::Fault(format!("the processes are out of step at {place}")))?.contents)
    }

    /// The next letter on a topic with its sender, if one comes `within` a time.
    pub fn receive_from_any(
        &self,
        topic: u32,
        within: Option<Duration>,
        stop: &Stop,
    ) -> Result<Option<(usize, Vec<u8>)>> {
        let letter = self.wait_for(|it| it.topic == topic || it.topic == FAILURE, within, stop)?;
        Ok(letter.map(|it| (it.sender, it.contents)))
    }

    /// For a letter that may take hours to come. It leaves the core to the work meanwhile.
    pub fn receive_at_leisure(&self, from: usize) -> Vec<u8> {
        let since = Instant::now();
        loop {
            match self.take(|it| it.sender == from) {
                Some(letter) => return letter.contents,
                None => nap(since),
            }
        }
    }

    /// Keeps taking letters in, so that no sender waits for this process.
    pub fn sort_until(&self, is_done: impl Fn() -> bool) {
        let since = Instant::now();
        while !is_done() {
            let was_busy = self.mailroom.sort_one(&mut self.mailroom.sorted.lock());
            (!was_busy).then(|| nap(since));
        }
    }

    fn error(&self, failure: Failure) -> Error {
        match failure {
            Failure::Cancelled => Error::Cancelled,
            Failure::BadQuery(why) => Error::BadQuery(why),
            Failure::DamagedStore(path) => {
                Error::DamagedStore { path: PathBuf::from(&path), why: "as another process found" }
            }
            Failure::Other { process, why } => Error::OfProcess { process, processes: self.processes(), why },
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        let mut sorted = self.mailroom.sorted.lock();
        sorted.open.remove(&self.number);
        sorted.letters.remove(&self.number);
    }
}

#[derive(Default)]
struct Patience {
    polls: u32,
    since: Option<Instant>,
}

impl Patience {
    fn waited(&self) -> Duration {
        self.since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn wait(&mut self) {
        self.polls = self.polls.saturating_add(1);
        if self.polls > BUSY_POLLS {
            let since = *self.since.get_or_insert_with(Instant::now);
            if since.elapsed() < AWAKE_FOR { thread::yield_now() } else { nap(since) }
        }
    }
}

/// It adds a small share to the time that has been waited.
fn nap(since: Instant) {
    thread::sleep((since.elapsed() / 32).clamp(NAPS.0, NAPS.1));
}
