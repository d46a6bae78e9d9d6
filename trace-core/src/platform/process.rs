//! A running program such as `ssh`, and what it has said.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::text;

const MOST_LINES: usize = 8;
const MOST_LINE_BYTES: u64 = 1_000;

pub struct Process {
    child: Mutex<Child>,
    /// Its last lines of text.
    said: Mutex<VecDeque<String>>,
    has_said_all: AtomicBool,
}

impl Process {
    /// `ssh` asks for passwords on the terminal itself, so all three streams can be ours.
    pub fn start(program: &str, arguments: &[String]) -> io::Result<(Arc<Self>, ChildStdin, ChildStdout)> {
        let mut child = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("it has no pipes"));
        };
        let process = Arc::new(Self { child: Mutex::new(child), said: Mutex::default(), has_said_all: false.into() });
        let listener = Arc::clone(&process);
        thread::spawn(move || {
            let (mut errors, mut line) = (BufReader::new(errors), Vec::new());
            while errors.by_ref().take(MOST_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|bytes| bytes > 0) {
                listener.note(&std::mem::take(&mut line));
            }
            listener.has_said_all.store(true, Relaxed);
        });
        Ok((process, input, output))
    }

    pub fn note(&self, line: &[u8]) {
        let text = text::one_line(&text::decode(&line[..line.len().min(MOST_LINE_BYTES as usize)]).text);
        let mut said = self.said.lock();
        said.extend(Some(text.trim().to_owned()).filter(|text| !text.is_empty()));
        if said.len() > MOST_LINES {
            said.pop_front();
        }
    }

    pub fn last_line(&self) -> Option<String> {
        self.said.lock().back().cloned()
    }

    pub fn take_lines(&self) -> Vec<String> {
        self.said.lock().drain(..).collect()
    }

    /// Gives it `patience` to end by itself, and then kills it. Returns its exit status.
    pub fn end(&self, patience: Duration) -> Option<i32> {
        // A shared connection of `ssh` may keep the stream of errors open for hours.
        let is_over = || self.has_said_all.load(Relaxed) && !matches!(self.child.lock().try_wait(), Ok(None));
        let started = Instant::now();
        while !is_over() && started.elapsed() < patience {
            thread::sleep(Duration::from_millis(10));
        }
        let mut child = self.child.lock();
        child.kill().and_then(|()| child.wait()).ok()?.code()
    }
}
