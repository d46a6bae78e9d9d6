//! The client's end: sends calls from any thread, and hands each reply to the one that waits for it.

// In a browser there are no processes, so their pipes have nothing to close.
#![cfg_attr(target_arch = "wasm32", allow(clippy::drop_non_drop))]

use std::collections::HashMap;
use std::io::{BufReader, ErrorKind, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::protocol::{self, Call, Id, Reply};
use super::{Address, Ssh, frame, remedy};
use crate::platform::process::Process;
use crate::platform::threads;
use crate::{Error, Progress, Result};

/// How often a thread that waits looks whether it is cancelled.
const POLL: Duration = Duration::from_millis(50);

/// For `ssh` to say its last words once its output has ended.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// For the server to clear up once its input has ended.
const FAREWELL: Duration = Duration::from_secs(10);

/// Dropping it closes the server's input, which ends the server.
pub struct Connection {
    host: String,
    frames: Sender<Vec<u8>>,
    next_id: AtomicU64,
    inbox: Arc<Inbox>,
}

#[derive(Default)]
struct Inbox {
    waiting: Mutex<HashMap<Id, Sender<Reply>>>,
    watches: Mutex<HashMap<Id, Weak<RemoteWatch>>>,
    /// Why the connection ended.
    lost: Arc<OnceLock<String>>,
    unshared: Arc<Mutex<Vec<String>>>,
}

/// What the server last said of a trace. It does not keep the connection open.
#[derive(Debug)]
pub(crate) struct RemoteWatch {
    pub analysis: Progress,
    has_changed: AtomicBool,
    lost: Arc<OnceLock<String>>,
    unshared: Arc<Mutex<Vec<String>>>,
}

impl RemoteWatch {
    pub fn has_changed(&self) -> bool {
        self.has_changed.load(Relaxed)
    }

    pub fn lost_connection(&self) -> Option<&str> {
        self.lost.get().map(String::as_str)
    }

    pub fn unshared_work(&self) -> Vec<String> {
        self.unshared.lock().clone()
    }
}

/// A call whose replies are awaited.
pub struct Pending<'a> {
    pub id: Id,
    connection: &'a Connection,
    replies: Receiver<Reply>,
}

impl Connection {
    /// There is no time limit: a password may be being typed, or a job may stand in a queue.
    pub fn open(address: &Address, ssh: &Ssh, tell_user: fn(&str), progress: &Progress) -> Result<Self> {
        let failure = |why| Error::remote(address.host(), why);
        let (program, arguments) = ssh.program_and_arguments(address).map_err(failure)?;
        let started = Process::start(program, &arguments);
        let (process, input, output) = started.map_err(|cause| failure(remedy::no_ssh(ssh, &cause)))?;
        let (version, output) = await_greeting(&process, output, progress)?;
        if version.as_deref() != Some(protocol::VERSION) {
            drop(input);
            let status = process.end(LAST_WORDS);
            return Err(failure(match version {
                Some(version) => remedy::other_version(&version),
                None => remedy::no_greeting(address, ssh, status, &process.take_lines()),
            }));
        }
        // The login's banner would explain nothing later.
        process.take_lines();
        let (inbox, (frames, unsent)) = (Arc::new(Inbox::default()), mpsc::channel());
        let (receiver, ender) = (Arc::clone(&inbox), Arc::clone(&process));
        let listening = threads::spawn(move || receiver.receive(output, &process, tell_user));
        listening
            .and_then(|_| threads::spawn(move || send(unsent, input, &ender)))
            .map_err(|it| failure(it.to_string()))?;
        Ok(Self { host: address.host().to_owned(), frames, next_id: AtomicU64::new(1), inbox })
    }

    pub fn call(&self, call: &Call) -> Result<Pending<'_>> {
        let (id, (sender, replies)) = (self.next_id.fetch_add(1, Relaxed), mpsc::channel());
        self.inbox.waiting.lock().insert(id, sender);
        let pending = Pending { id, connection: self, replies };
        self.send(id, call)?;
        Ok(pending)
    }

    /// For a call without a reply. On a lost connection there is no one left to tell.
    pub fn tell(&self, call: &Call) {
        let _ = self.send(0, call);
    }

    fn send(&self, id: Id, call: &Call) -> Result<()> {
        if self.inbox.lost.get().is_some() {
            return Err(self.lost());
        }
        let frame = frame::encode(&(id, call)).map_err(|cause| Error::remote(&self.host, cause.to_string()))?;
        self.frames.send(frame).map_err(|_| self.lost())
    }

    pub fn watch(&self, trace: Id) -> Arc<RemoteWatch> {
        let (lost, unshared) = (Arc::clone(&self.inbox.lost), Arc::clone(&self.inbox.unshared));
        let watch = Arc::new(RemoteWatch { analysis: Progress::default(), has_changed: false.into(), lost, unshared });
        self.inbox.watches.lock().insert(trace, Arc::downgrade(&watch));
        watch
    }

    fn lost(&self) -> Error {
        Error::Disconnected { host: self.host.clone(), why: self.inbox.lost.get().cloned().unwrap_or_default() }
    }
}

impl Pending<'_> {
    /// The next reply, or none if that takes more than a moment.
    pub fn poll(&self) -> Result<Option<Reply>> {
        match self.replies.recv_timeout(POLL) {
            Ok(Reply::Failed(failure)) => Err(failure.on(&self.connection.host)),
            Ok(reply) => Ok(Some(reply)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(self.connection.lost()),
        }
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.connection.inbox.waiting.lock().remove(&self.id);
    }
}

impl Inbox {
    fn receive(&self, mut output: BufReader<ChildStdout>, process: &Process, tell_user: fn(&str)) {
        let why = loop {
            match frame::read(&mut output) {
                Ok(Some((_, Reply::Unshared(sentence)))) => {
                    tell_user(&sentence);
                    self.unshared.lock().push(sentence);
                }
                Ok(Some((id, reply))) => self.deliver(id, reply),
                Err(cause) if cause.kind() == ErrorKind::InvalidData => {
                    process.end(Duration::ZERO);
                    break format!("{cause}; does something else print to the output of `weft serve`?");
                }
                Ok(None) | Err(_) => {
                    process.end(LAST_WORDS);
                    let mut said = process.take_lines();
                    // The server's notes are about earlier work, and `mpirun` puts its words between rules.
                    said.retain(|line| !line.starts_with("note: ") && line.contains(char::is_alphanumeric));
                    break if said.is_empty() { "ssh ended without a word".to_owned() } else { said.join(" ") };
                }
            }
        };
        // In this order, a call is either refused or woken.
        self.lost.get_or_init(|| why);
        self.waiting.lock().clear();
    }

    /// A reply that no one waits for is to a call that was given up.
    fn deliver(&self, id: Id, reply: Reply) {
        if let Reply::Status(status) = reply {
            if let Some(watch) = self.watches.lock().get(&id).and_then(Weak::upgrade) {
                watch.analysis.set_bytes(status.analysis);
                watch.has_changed.store(status.has_changed, Relaxed);
            }
        } else if let Some(waiting) = self.waiting.lock().get(&id) {
            let _ = waiting.send(reply);
        }
    }
}

fn await_greeting(
    process: &Arc<Process>,
    output: ChildStdout,
    progress: &Progress,
) -> Result<(Option<String>, BufReader<ChildStdout>)> {
    let ((sender, greeted), listener) = (mpsc::channel(), Arc::clone(process));
    // Without the thread, its end of the channel is gone, which reads as no greeting.
    let _ = threads::spawn(move || {
        let mut output = BufReader::new(output);
        let version = protocol::read_greeting(&mut output, |line| listener.note(line)).ok().flatten();
        let _ = sender.send((version, output));
    });
    while progress.check().is_ok() {
        progress.set_connecting(Some(process.last_line().unwrap_or_default()));
        match greeted.recv_timeout(POLL) {
            Ok(greeting) => {
                progress.set_connecting(None);
                return Ok(greeting);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    process.end(Duration::ZERO);
    Err(Error::Cancelled)
}

/// On a thread of its own, so that a stalled network blocks no caller.
fn send(frames: Receiver<Vec<u8>>, mut input: ChildStdin, process: &Process) {
    let _ = frames.iter().try_for_each(|frame| input.write_all(&frame));
    drop(input);
    process.end(FAREWELL);
    // Callers learn of the end from the receiving thread, which knows the reason.
    frames.iter().for_each(drop);
}
