//! The bar that tells of a trace's source: its files have changed, the connection is lost, or the processes on its host
//! do not share some work.

use std::sync::Arc;
use std::time::Duration;

use egui::{Context, Label, Panel, RichText, Ui};
use parking_lot::Mutex;
use trace_core::SourceWatch;

use crate::command::{Action, Command};
use crate::jobs::Job;
use crate::views::widgets::action_button;

const WATCH_INTERVAL: Duration = Duration::from_secs(1);

enum Trouble {
    Changed,
    /// With the reason.
    Lost(String),
    /// With the host's sentence.
    Unshared(String),
}

pub struct SourceBar {
    trouble: Arc<Mutex<Option<Trouble>>>,
    _watcher: Job<()>,
}

impl SourceBar {
    /// A job polls, so that an idle window draws nothing. Change events would miss a cluster's file system.
    pub fn watching(source: SourceWatch, context: &Context) -> Self {
        let trouble = Arc::new(Mutex::new(None));
        let shown = Arc::clone(&trouble);
        let watcher = Job::start(context, move |control| {
            let mut told = 0;
            loop {
                if let Some(why) = source.lost_connection() {
                    *shown.lock() = Some(Trouble::Lost(why.to_owned()));
                    return Ok(());
                }
                let is_known = matches!(*shown.lock(), Some(Trouble::Changed));
                if !is_known && source.has_changed() {
                    *shown.lock() = Some(Trouble::Changed);
                    control.wake();
                }
                let is_free = shown.lock().is_none();
                if let Some(sentence) = source.unshared_work().into_iter().nth(told).filter(|_| is_free) {
                    *shown.lock() = Some(Trouble::Unshared(sentence));
                    told += 1;
                    control.wake();
                }
                // A browser does not see a file change.
                if trace_core::IN_BROWSER || !control.pause(WATCH_INTERVAL) {
                    return Ok(());
                }
            }
        });
        Self { trouble, _watcher: watcher }
    }

    pub fn show(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let mut shown = self.trouble.lock();
        let Some(trouble) = &*shown else { return };
        let (colour, mut is_read) = (ui.visuals().warn_fg_color, false);
        let contents = |ui: &mut Ui| match trouble {
            Trouble::Changed => {
                ui.colored_label(colour, "The trace has changed on disk.");
                action_button(ui, Action::Reload, None, commands);
            }
            Trouble::Lost(why) => {
                ui.colored_label(colour, "The connection is lost. Pictures and numbers no longer follow the zoom.");
                if ui.button("Reconnect").on_hover_text("Open the trace again, and keep the views").clicked() {
                    commands.push(Action::Reload.into());
                }
                ui.add(Label::new(RichText::new(why).weak()).truncate());
            }
            Trouble::Unshared(sentence) => {
                is_read = ui.button("Dismiss").clicked();
                let text = format!("On the host, {sentence}. The result is the same, but takes longer.");
                ui.add(Label::new(text).truncate());
            }
        };
        Panel::top("trouble").show(ui, |ui| ui.horizontal(contents));
        shown.take_if(|_| is_read);
    }
}
