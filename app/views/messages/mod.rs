//! How long messages take against their size, with lists of the slow and the empty ones.

pub mod layout;
mod lists;
pub mod words;

use egui::{Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2};
use trace_core::query::{Messages, MessagesQuery};

use self::layout::Layout;
use super::{Scene, list, show_placeholder};
use crate::command::{Action, Command};
use crate::drawing::Drawing;
use crate::drawing::units;
use crate::jobs::worker::Slot;
use crate::views::widgets::{action_toggle, toolbar};
use crate::workspace::{AnalysisView, MessagesView, Place, View, ViewId, ViewKind};

#[derive(Default)]
pub struct MessagesPane {
    messages: Slot<MessagesQuery>,
}

impl MessagesPane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &View, kind: MessagesView, scene: &mut Scene) {
        let Some(answered) = self.messages.ask(scene.worker, MessagesQuery(scene.range_for_lists(id))) else {
            return show_placeholder(ui, ui.available_rect_before_wrap(), self.messages.error());
        };
        let (messages, mut edited, mut clicked) = (&answered.answer, kind, None);
        list::columns(ui, [1.85, 1.0], |ui, place| {
            let own = if place == 0 {
                toolbar(ui, |ui| show_summary(ui, messages, scene));
                show_chart(ui, &view.title, messages, scene)
            } else {
                lists::show(ui, messages, &mut edited, scene.outline)
            };
            clicked = clicked.take().or(own);
        });
        scene.commands.extend(clicked.map(Command::Visit));
        if edited != kind {
            scene.commands.push(Command::Edit(id, ViewKind::Analysis(AnalysisView::Messages(edited))));
        }
    }
}

fn show_summary(ui: &mut Ui, messages: &Messages, scene: &mut Scene) {
    ui.label(words::summary(messages)).on_hover_ui(|ui| {
        ui.label(format!("{}.", words::TRANSFER_TIME));
        ui.label(
            "At a protocol change, MPI starts to send in another way: for example, it asks the receiver first \
                 instead of sending at once.",
        );
        messages.protocol_changes.iter().for_each(|change| _ = ui.label(words::change(change)));
    });
    if messages.untimed > 0 {
        let text = RichText::new(format!("{} not timed", units::count(messages.untimed)));
        ui.label(text.color(ui.visuals().warn_fg_color)).on_hover_text(words::untimed(messages.untimed));
    }
    if messages.untimed > 0 || scene.outline.clock_correction.is_some() {
        action_toggle(ui, Action::AlignClocks, scene.outline.clock_correction.is_some(), scene.commands);
    }
}

/// Returns the place that the user clicks.
fn show_chart(ui: &mut Ui, title: &str, messages: &Messages, scene: &Scene) -> Option<Place> {
    let (layout, mut drawing) = (Layout::new(messages, ui.available_rect_before_wrap()), Drawing::default());
    layout.draw(&mut drawing, scene.outline, scene.colours);
    drawing.paint(ui.painter());
    let response = ui.interact(layout.plot, ui.scope_id().with("plot"), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{title} plot")));
    let (times, cell, at) = layout.cell_near(response.hover_pos()?)?;
    let mut ring = Drawing::default();
    ring.frame(Rect::from_center_size(at, vec2(10.0, 10.0)), 1.5, scene.colours.text);
    ring.paint(ui.painter());
    let response = response.on_hover_ui_at_pointer(|ui| {
        let size = &times.sizes[cell.size];
        let [low, median, high] = [size.lower_quartile_ns, size.median_ns, size.upper_quartile_ns].map(units::duration);
        let sizes = words::sizes(size.least_bytes, size.most_bytes);
        ui.strong(format!(
            "{} of {sizes}, about {}",
            units::counted(cell.count, "message"),
            units::duration(cell.mean_ns)
        ));
        ui.label(format!("Of all {} of this size, the middle half take {low} to {high}", units::count(size.count)));
        ui.label(format!("Half take up to {median}, the median"));
        ui.weak(words::TRANSFER_TIME);
        ui.weak("Click to zoom to one");
    });
    response.clicked().then(|| words::place_of(scene.outline, &cell.slowest))
}
