//! Opens a trace or a profile on a thread of its own, with progress and a way out.

mod sketch;

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use egui::{Context, ProgressBar, Ui};
use trace_core::cube::{cubex_in, is_cubex};
use trace_core::remote::Address;
use trace_core::{Progress, Trace};

use super::Places;
use super::cube::OpenedProfile;
use super::session::Session;
use crate::command::Command;
use crate::drawing::units;
use crate::jobs::priority::look_again_in;
use crate::system::hosts;
use crate::workspace::stored::Recording;

pub enum Opened {
    Trace(Trace, Recording),
    Profile(OpenedProfile),
}

pub struct Loading {
    pub path: PathBuf,
    /// The trace is open, and the views that it is to get wait for the analysis.
    pub analysed: Option<Box<(Session, Recording)>>,
    aligns_clocks: bool,
    progress: Arc<Progress>,
    thread: Option<JoinHandle<trace_core::Result<Opened>>>,
}

impl Loading {
    pub fn waiting(path: PathBuf) -> Self {
        Self {
            path: report_or_trace(path),
            analysed: None,
            aligns_clocks: false,
            progress: Arc::new(Progress::sketching()),
            thread: None,
        }
    }

    pub fn aligning_clocks(mut self, aligns: bool) -> Self {
        self.aligns_clocks = aligns;
        self
    }

    /// Starts the work if it has not started, and returns its outcome once it is done.
    pub fn poll(&mut self, context: &Context, places: &Places) -> Option<Result<Opened, String>> {
        self.thread.get_or_insert_with(|| {
            let (path, progress) = (self.path.clone(), Arc::clone(&self.progress));
            let (cache_folder, settings_file) = (places.cache_folder.clone(), places.settings_file.clone());
            let (aligns_clocks, context) = (self.aligns_clocks, context.clone());
            let open = move || {
                if is_cubex(&path) {
                    OpenedProfile::read(&path, &progress).map(Opened::Profile)
                } else {
                    let trace = hosts::open_trace(&path, &cache_folder, settings_file.as_deref(), &progress)?;
                    let recording = Recording::of(trace.outline());
                    Ok(Opened::Trace(
                        if aligns_clocks { trace.with_aligned_clocks(&progress)? } else { trace },
                        recording,
                    ))
                }
            };
            thread::spawn(move || {
                let outcome = open();
                context.request_repaint();
                outcome
            })
        });
        Some(match self.thread.take_if(|thread| thread.is_finished())?.join() {
            Ok(outcome) => outcome.map_err(|error| error.to_string()),
            Err(_) => Err(format!("{}: reading it failed through a fault in Weft", self.path.display())),
        })
    }

    /// Whether the sketch has anything in it yet.
    pub fn has_sketch(&self) -> bool {
        self.progress.sketch().is_some_and(|sketch| sketch.cells.iter().any(|&cell| cell != [0.0; 2]))
    }

    pub fn show(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let (done, total) = self.progress.bytes();
        let sketch = self.progress.sketch().filter(|_| !self.aligns_clocks);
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
        let may_end_at_once = total == 0 && self.progress.connecting().is_none();
        look_again_in(ui.ctx(), if may_end_at_once { 10 } else { 100 });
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
        let verb = if self.aligns_clocks { "Aligning the clocks of" } else { "Reading" };
        ui.heading(format!("{verb} {}", self.path.file_name().unwrap_or_default().to_string_lossy()));
        ui.add_space(8.0);
        ui.add(ProgressBar::new(done as f32 / total.max(1) as f32).desired_width(380.0).desired_height(8.0));
        if !self.aligns_clocks {
            ui.weak(format!("{} of {}", units::bytes(done as f64), units::bytes(total as f64)));
        }
    }
}

impl Drop for Loading {
    /// Waits for the import to stop, which takes one chunk, so that it leaves no partial file even on quitting.
    fn drop(&mut self) {
        self.progress.cancel();
        drop(self.thread.take().map(JoinHandle::join));
    }
}

/// An experiment's folder without its trace stands for its report.
pub fn report_or_trace(path: PathBuf) -> PathBuf {
    cubex_in(&path).filter(|_| Trace::locate(&path).is_err()).unwrap_or(path)
}
