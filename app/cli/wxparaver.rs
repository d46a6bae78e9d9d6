//! Under the name `wxparaver`, the window listens for Cube: it writes `~/paraload.sig`, and sends a signal.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use std::{env, thread};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;
use trace_core::text;

use crate::shell::HandOff;

/// Cube does not wait for the window, so this must come first: an unheard signal would end the process.
pub fn listen(window: Arc<OnceLock<egui::Context>>) -> Result<Receiver<Result<HandOff>>> {
    let (mut signals, (sender, receiver)) = (Signals::new([SIGUSR1, SIGUSR2])?, mpsc::channel());
    let read = |signal: i32| {
        let path = env::home_dir().context("there is no home folder")?.join("paraload.sig");
        let read = text::read(&path, 1).map_err(anyhow::Error::from);
        read.and_then(|read| HandOff::parse(&read.text, signal == SIGUSR1)).with_context(|| path.display().to_string())
    };
    thread::spawn(move || {
        for _ in signals.forever().map_while(|signal| sender.send(read(signal)).ok()) {
            window.get().inspect(|context| context.request_repaint());
        }
    });
    Ok(receiver)
}
