//! Opens a trace or a profile in the background, with progress and a way out.

mod sketch;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, ProgressBar, Ui};
use trace_core::cube::is_cubex;
use trace_core::model::units;
use trace_core::remote::Address;
use trace_core::{Progress, Trace};

use super::places::Places;
use super::session::Session;
use crate::command::Command;
use crate::jobs::{Fault, Job};
use crate::stored::Recording;
use crate::system::hosts;
use crate::system::inputs::trace_or_profile;
use crate::views::runs::OpenedProfile;
use crate::workspace::Clocks;

/// The analysis of so many events takes about a tenth of a second. Waiting for it saves a jump of the times later.
const MOST_EVENTS_CHECKED_AT_ONCE: u64 = 1_000_000;

pub enum Opened {
    Trace(Trace, Recording),
    Profile(OpenedProfile),
}

pub struct Loading {
    pub path: PathBuf,
    /// Set while the trace is open, but its saved views name call paths, which only the analysis can number.
    pub analysed: Option<Box<(Session, Recording)>>,
    pub clocks: Clocks,
    progress: Arc<Progress>,
    job: Option<Job<Opened>>,
}

impl Loading {
    pub fn waiting(path: PathBuf) -> Self {
        Self {
            path: trace_or_profile(path),
            analysed: None,
            clocks: Clocks::default(),
            progress: Arc::new(Progress::sketching()),
            job: None,
        }
    }

    pub fn with_clocks(mut self, clocks: Clocks) -> Self {
        self.clocks = clocks;
        self
    }

    /// Starts the work if it has not started, and returns its outcome once it is done.
    pub fn poll(&mut self, context: &Context, places: &Places) -> Option<Result<Opened, String>> {
        let start = || {
            let (path, places, clocks) = (self.path.clone(), places.clone(), self.clocks);
            Job::start_with(Arc::clone(&self.progress), context, move |control| {
                Ok(open(&path, &places, clocks, control.progress())?)
            })
        };
        self.job.get_or_insert_with(start);
        // The errors of `trace-core` name the file.
        let describe = |error: anyhow::Error| match error.is::<Fault>() {
            true => format!("{}: {error}", self.path.display()),
            false => error.to_string(),
        };
        Some(Job::take_ended(&mut self.job)?.map_err(describe))
    }

    /// Whether the sketch has anything in it yet.
    pub fn has_sketch(&self) -> bool {
        self.progress.sketch().is_some_and(|sketch| sketch.cells.iter().any(|&cell| cell != [0.0; 2]))
    }

    pub fn show(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let (done, total) = self.progress.bytes();
        let sketch = self.progress.sketch().filter(|_| self.clocks != Clocks::Corrected);
        ui.vertical_centered(|ui| {
            ui.add_space(ui.available_height() * if sketch.is_some() { 0.03 } else { 0.35 });
            match self.progress.connecting() {
                Some(last_line) => self.show_connecting(ui, &last_line),
                None => self.show_reading(ui, done, total),
            }
            ui.add_space(8.0);
            if ui.button("Cancel").clicked() {
                commands.push(Command::CancelImport);
            }
            if let Some(sketch) = &sketch {
                sketch::show(ui, sketch);
            }
        });
        ui.ctx().request_repaint_after_secs(0.1);
    }

    fn show_connecting(&self, ui: &mut Ui, last_line: &str) {
        let address = Address::parse(&self.path);
        ui.heading(format!("Connecting to {}", address.as_ref().map_or("the host", Address::host)));
        ui.add_space(8.0);
        ui.label(last_line);
        ui.weak("If ssh needs a password, it asks in the terminal that Weft was started from.");
    }

    fn show_reading(&self, ui: &mut Ui, done: u64, total: u64) {
        if let Some((session, _)) = self.analysed.as_deref() {
            ui.heading(format!("Analysing {}", session.name()));
            ui.add_space(8.0);
            ui.add(ProgressBar::new(session.worker.analysis_progress()).desired_width(380.0).desired_height(8.0));
            return;
        }
        let verb = if self.clocks == Clocks::Corrected { "Aligning the clocks of" } else { "Reading" };
        ui.heading(format!("{verb} {}", self.path.file_name().unwrap_or_default().to_string_lossy()));
        ui.add_space(8.0);
        ui.add(ProgressBar::new(done as f32 / total.max(1) as f32).desired_width(380.0).desired_height(8.0));
        if self.clocks != Clocks::Corrected {
            ui.weak(format!("{} of {}", units::bytes(done as f64), units::bytes(total as f64)));
        }
    }
}

impl Drop for Loading {
    /// Waits for the import to stop, which takes one chunk, so that it leaves no partial file even on quitting.
    fn drop(&mut self) {
        if let Some(job) = self.job.take() {
            job.cancel();
            _ = job.wait();
        }
    }
}

fn open(path: &Path, places: &Places, clocks: Clocks, progress: &Progress) -> trace_core::Result<Opened> {
    if is_cubex(path) {
        return OpenedProfile::read(path, progress).map(Opened::Profile);
    }
    let trace = hosts::open_trace(path, &places.cache_folder, places.settings_file.as_deref(), progress)?;
    let recording = Recording::of(trace.outline());
    let is_small = trace.outline().counts.events <= MOST_EVENTS_CHECKED_AT_ONCE;
    let corrects = clocks == Clocks::Corrected || (clocks == Clocks::CorrectedOnceAnalysed && is_small);
    Ok(Opened::Trace(if corrects { trace.with_sound_clocks(progress)? } else { trace }, recording))
}
