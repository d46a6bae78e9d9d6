//! How long messages take against their size, with lists of the slow and the empty ones.

mod layout;
mod lists;
pub mod words;

use egui::{Rect, RichText, Sense, Ui, vec2};
use serde::{Deserialize, Serialize};
use trace_core::model::units;
use trace_core::query::{Messages, MessagesQuery};

use self::layout::Layout;
use super::common::asker::{Fetched, Reply};
use super::common::columns;
use super::common::figure::Figure;
use super::common::preset::{Preset, Section};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::view::View;
use super::common::widgets::{action_toggle, toolbar};
use crate::command::{Action, Command};
use crate::drawing::Drawing;
use crate::jobs::worker::Slot;
use crate::workspace::{Options, Place, Topic, ViewId};

pub use self::lists::MessageList;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MessagesView {
    list: MessageList,
}

impl Options for MessagesView {
    fn topic(&self) -> Topic {
        Topic::Messages
    }

    fn is_analysis(&self) -> bool {
        true
    }
}

fn fetch(slot: &mut Slot<MessagesQuery>, sight: &Sight) -> Fetched<Reply<MessagesQuery>> {
    sight.asker.ask(slot, MessagesQuery(sight.range()))
}

impl View for MessagesView {
    const NAME: &'static str = "messages";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "messages",
        title: "Message times",
        about: "How long messages take against their size, and which are slow or empty",
        section: Section::Analyses,
        lacks: |outline| (outline.counts.messages == 0).then_some("the trace has no point-to-point messages"),
        options: |_| Self { list: MessageList::Outliers }.into(),
    }];
    type Pane = Slot<MessagesQuery>;

    fn show(&mut self, slot: &mut Self::Pane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let (messages, mut clicked) = (&fetch(slot, &scene.sight(id))?.answer, None);
        columns::show(ui, [1.85, 1.0], |ui, place| {
            let own = if place == 0 {
                toolbar(ui, |ui| show_summary(ui, messages, scene));
                show_chart(ui, id, messages, scene)
            } else {
                lists::show(ui, messages, &mut self.list, scene.outline)
            };
            clicked = clicked.take().or(own);
        });
        scene.commands.extend(clicked.map(Command::Visit));
        Ok(())
    }

    fn figure(&self, slot: &mut Self::Pane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let messages = &fetch(slot, sight)?.answer;
        Layout::new(messages, figure.body).draw(&mut figure.drawing, sight.outline, figure.colours);
        Ok(words::summary(messages))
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
fn show_chart(ui: &mut Ui, id: ViewId, messages: &Messages, scene: &Scene) -> Option<Place> {
    let (layout, mut drawing) = (Layout::new(messages, ui.available_rect_before_wrap()), Drawing::default());
    layout.draw(&mut drawing, scene.outline, scene.colours);
    drawing.paint(ui.painter());
    let response = scene.plot(ui, id, layout.plot, Sense::CLICK);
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
