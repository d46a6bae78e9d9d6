//! The bar that says when a trace has changed on disk or its connection is lost, and offers to open it again.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use egui::{Context, Label, Panel, RichText, Ui};
use parking_lot::Mutex;
use trace_core::SourceWatch;

use crate::command::{Action, Command};
use crate::views::widgets::action_button;

const WATCH_INTERVAL: Duration = Duration::from_secs(1);

enum Trouble {
    Changed,
    /// With the reason.
    Lost(String),
}

pub struct TroubleBar(Arc<Mutex<Option<Trouble>>>);

impl TroubleBar {
    /// Polls on a thread, so that an idle window draws nothing. Change events would miss a cluster's file system.
    pub fn watching(source: SourceWatch, context: Context) -> Self {
        let bar = Self(Arc::default());
        let shown = Arc::downgrade(&bar.0);
        thread::spawn(move || {
            let tell = |trouble| {
                shown.upgrade().inspect(|shown| *shown.lock() = Some(trouble));
                context.request_repaint();
            };
            let mut has_changed = false;
            while shown.strong_count() > 0 {
                if let Some(why) = source.lost_connection() {
                    return tell(Trouble::Lost(why.to_owned()));
                }
                if !has_changed && source.has_changed() {
                    has_changed = true;
                    tell(Trouble::Changed);
                }
                thread::sleep(WATCH_INTERVAL);
            }
        });
        bar
    }

    pub fn show(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let Some(trouble) = &*self.0.lock() else { return };
        let colour = ui.visuals().warn_fg_color;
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
        };
        Panel::top("trouble").show(ui, |ui| ui.horizontal(contents));
    }
}
