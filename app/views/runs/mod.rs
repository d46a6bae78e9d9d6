//! What the views of whole runs share. Such a view, a tool, has no time axis. It works on one or several of the open
//! traces and Cube profiles, and has a tab or a panel of its own.

mod profile;
mod region;
mod source;
pub mod words;

use std::cell::Cell;
use std::sync::Arc;

use anyhow::Result;
use egui::Ui;
use trace_core::fs;

use super::common::asker::{Fetched, NoAnswer};
use super::common::view::Subject;
use crate::command::{Command, Export};
use crate::jobs::{Latest, Waker};

pub use self::profile::{MetricTotals, OpenedProfile};
pub use self::region::{USUAL_REGIONS, choose_region};
pub use self::source::{Identity, OpenRun, Source};

/// The subject of a tool.
pub struct Runs;

impl Subject for Runs {
    type Scene<'a> = RunsScene<'a>;
    type Sight<'a> = RunsSight<'a>;
}

pub struct RunsScene<'a> {
    pub sight: RunsSight<'a>,
    pub commands: &'a mut Vec<Command>,
}

/// The runs that a tool is of, and the way to work on them.
pub struct RunsSight<'a> {
    /// In the order of their tabs.
    pub runs: &'a [OpenRun<'a>],
    /// There is none for a figure, which waits for its answers.
    waker: Option<Waker>,
    is_busy: Cell<bool>,
}

impl<'a> RunsSight<'a> {
    pub fn in_window(runs: &'a [OpenRun<'a>], waker: impl Into<Waker>) -> Self {
        Self { waker: Some(waker.into()), ..Self::for_figure(runs) }
    }

    pub fn for_figure(runs: &'a [OpenRun<'a>]) -> Self {
        Self { runs, waker: None, is_busy: Cell::new(false) }
    }

    /// Does `work` if the question is new. In the window that is a job, and an older answer does until it ends.
    pub fn work<Q: PartialEq, T: Send + 'static>(
        &self,
        latest: &mut Latest<Q, T>,
        question: Q,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Fetched<Arc<T>> {
        match &self.waker {
            Some(waker) => _ = latest.ask(waker.clone(), question, work),
            None => latest.answer_now(question, work),
        }
        self.is_busy.update(|is_busy| is_busy || latest.is_busy());
        latest.latest().ok_or(NoAnswer::Pending)?.map_err(|why| NoAnswer::of(Some(why)))
    }

    /// Whether a job that [`Self::work`] has been asked about is still running.
    pub fn is_busy(&self) -> bool {
        self.is_busy.get()
    }
}

pub fn failure(why: &str) -> NoAnswer {
    NoAnswer::of(Some(why.to_owned()))
}

/// Asks for a file's name, and suggests one in the current folder.
pub fn save_as(export: Export, stem: &str) -> Command {
    let path = fs::current_dir().unwrap_or_default().join(stem).with_extension(export.extension());
    Command::SaveAs(export, path.display().to_string())
}

/// Fills a tab that has nothing to show, with the reason.
pub fn explain(ui: &mut Ui, reason: &str) {
    ui.vertical_centered(|ui| {
        ui.add_space(ui.available_height() * 0.4);
        ui.set_max_width(520.0_f32.min(ui.available_width()));
        ui.label(reason);
    });
}
