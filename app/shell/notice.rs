//! Says for a moment that something has worked, which needs no click.

use std::time::Duration;

use egui::{Align2, Area, Context, Frame, Id, Order};

use crate::jobs::Job;

const SHOWN_FOR: Duration = Duration::from_secs(4);

#[derive(Default)]
pub struct Notice {
    /// The text, and a timer that ends when it is to go. The window stays idle until then.
    shown: Option<(String, Job<bool>)>,
}

impl Notice {
    pub fn say(&mut self, context: &Context, text: String) {
        self.shown = Some((text, Job::timer(context, SHOWN_FOR)));
        context.request_repaint();
    }

    pub fn show(&mut self, context: &Context) {
        self.shown.take_if(|(_, timer)| timer.outcome().is_some());
        if let Some((text, _)) = &self.shown {
            let area = Area::new(Id::unique("notice")).order(Order::Tooltip).interactable(false);
            area.anchor(Align2::CENTER_BOTTOM, [0.0, -32.0]).show(context, |ui| {
                ui.set_max_width(context.content_rect().width() * 0.8);
                Frame::popup(ui.style()).show(ui, |ui| ui.label(text));
            });
        }
    }
}
