//! What the words in the window mean, each with a small picture.

mod sketch;
mod terms;

use egui::{Label, Rect, RichText, ScrollArea, Sense, TextEdit, TextStyle, Ui, vec2};
use trace_core::query::Heading;

use self::terms::Term;
use crate::command::Command;
use crate::drawing::Drawing;
use crate::drawing::theme::Colours;
use crate::views::common::widgets::{heading, named};
use crate::workspace::Topic;

/// The button that leads to a topic's words.
pub fn button(ui: &mut Ui, topic: Topic, commands: &mut Vec<Command>) {
    let about = format!("Explain the words of {}", topic.title().to_lowercase());
    let button = named(ui.small_button("?"), &about).on_hover_text(about);
    commands.extend(button.clicked().then_some(Command::Explain(topic)));
}

/// All words, or those that hold `search`. Those of `first` come first.
pub fn show(ui: &mut Ui, first: Topic, search: &mut String) {
    ui.horizontal(|ui| {
        ui.heading("Words");
        let find = named(ui.add(TextEdit::singleline(search).hint_text("Find a word")), "Find a word");
        ui.memory(|memory| memory.focused().is_none()).then(|| find.request_focus());
        ui.button("Close").clicked().then(|| ui.close());
    });
    ui.horizontal_wrapped(|ui| {
        ui.weak("In the pictures, time runs to the right, and the frame marks what is meant.");
        ui.end_row();
        for kind in Heading::ALL {
            let (_, swatch) = ui.allocate_space(vec2(10.0, ui.text_style_height(&TextStyle::Body)));
            ui.painter().rect_filled(
                Rect::from_center_size(swatch.center(), vec2(10.0, 10.0)),
                2.0,
                sketch::colour_of(kind),
            );
            ui.weak(kind.title());
        }
    });
    let (height, search) = (ui.ctx().content_rect().height() - 170.0, search.trim().to_lowercase());
    let area = ScrollArea::vertical().id_salt((first.title(), &search)).max_height(height).min_scrolled_height(height);
    area.auto_shrink(false).show(ui, |ui| {
        for topic in [first].into_iter().chain(Topic::ALL.into_iter().filter(|&it| it != first)) {
            let mut terms = terms::of(topic);
            terms.retain(|term| term.title.to_lowercase().contains(&search));
            (!terms.is_empty()).then(|| heading(ui, topic.title()));
            terms.iter().for_each(|term| show_term(ui, term));
        }
    });
}

fn show_term(ui: &mut Ui, term: &Term) {
    ui.horizontal_top(|ui| {
        let (rect, _) = ui.allocate_exact_size(term.sketch.size(), Sense::hover());
        let mut drawing = Drawing::default();
        term.sketch.draw(&mut drawing, rect, Colours::of(ui.visuals()));
        drawing.paint(ui.painter());
        ui.add_space(8.0);
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.label(RichText::new(term.title).size(15.0).strong());
            ui.add(Label::new(term.text).wrap());
        });
    });
    ui.add_space(6.0);
}
