//! Starts the window. `no_window.rs` takes the place of this file in a build without the feature `window`.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use crate::command::Command;
use crate::jobs::{Job, Waker};
use crate::shell::{self, HandOff};
use crate::workspace::Clocks;

pub struct Launcher {
    /// Set once the window is up.
    context: Arc<OnceLock<egui::Context>>,
    hand_offs: Receiver<Result<HandOff>>,
    _listener: Option<Job<()>>,
}

impl Launcher {
    /// Cube does not wait for the window, so make this first: a signal that nobody listens for ends the process.
    pub fn new(answers_cube: bool) -> Result<Self> {
        let (context, (sender, hand_offs)) = (Arc::new(OnceLock::<egui::Context>::new()), mpsc::channel());
        let window = Arc::clone(&context);
        let waker = Waker::new(move || window.get().into_iter().for_each(egui::Context::request_repaint));
        let listener = if answers_cube { listen_for_cube(waker, sender)? } else { None };
        Ok(Self { context, hand_offs, _listener: listener })
    }

    /// Opens the files in turn, and `then` carries out the commands. Returns when the window has closed, or with advice
    /// if there can be none.
    pub fn open(self, paths: &[PathBuf], clocks: Clocks, then: Vec<Command>) -> Result<(), String> {
        shell::run(|window, context| {
            self.context.get_or_init(|| context.clone());
            window.open_then(paths, clocks, then);
            window.listen_to(self.hand_offs);
        })
    }
}

/// Cube writes `~/paraload.sig`, and sends a signal to the `wxparaver` that it has started.
#[cfg(unix)]
fn listen_for_cube(waker: Waker, hand_offs: Sender<Result<HandOff>>) -> Result<Option<Job<()>>> {
    use anyhow::Context;
    use signal_hook::consts::{SIGUSR1, SIGUSR2};

    let mut signals = signal_hook::iterator::Signals::new([SIGUSR1, SIGUSR2])?;
    let read = |signal: i32| {
        let path = std::env::home_dir().context("there is no home folder")?.join("paraload.sig");
        let read = trace_core::text::read(&path, 1).map_err(anyhow::Error::from);
        read.and_then(|read| HandOff::parse(&read.text, signal == SIGUSR1)).with_context(|| path.display().to_string())
    };
    Ok(Some(Job::start(waker, move |control| {
        signals.forever().map_while(|signal| hand_offs.send(read(signal)).ok()).for_each(|()| control.wake());
        Ok(())
    })))
}

#[cfg(not(unix))]
fn listen_for_cube(_: Waker, _: Sender<Result<HandOff>>) -> Result<Option<Job<()>>> {
    Ok(None)
}
