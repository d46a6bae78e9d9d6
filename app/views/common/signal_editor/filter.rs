//! The events and messages that a thread function sees.

use egui::{CollapsingHeader, ScrollArea, Ui};
use trace_core::model::Outline;
use trace_core::signal::{Comparison, Filter, Records, Test};

use super::fields::{menu, numbers};

pub fn show(ui: &mut Ui, filter: &mut Filter, records: Records, outline: &Outline) {
    if !matches!(records, Records::States | Records::Messages) {
        test(ui, "Event types", &mut filter.event_types, |ui, test| choose_types(ui, test, outline));
        test(ui, "Event values", &mut filter.event_values, |_, _| {});
        if filter.types_in(outline).is_empty() {
            ui.colored_label(ui.visuals().warn_fg_color, "The trace has no events of these types.");
        }
    }
    if matches!(records, Records::Messages | Records::EventsAndMessages) {
        CollapsingHeader::new("Messages").show(ui, |ui| messages(ui, filter));
    }
}

fn messages(ui: &mut Ui, filter: &mut Filter) {
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut filter.logical, "Logical").on_hover_text("When the program sends and receives");
        ui.checkbox(&mut filter.physical, "Physical").on_hover_text("When the data leaves and arrives");
        ui.checkbox(&mut filter.within_nodes, "Within nodes");
        ui.checkbox(&mut filter.between_nodes, "Between nodes");
    });
    let tests = [
        ("Senders, from 1", &mut filter.senders),
        ("Receivers, from 1", &mut filter.receivers),
        ("Tags", &mut filter.tags),
        ("Bytes", &mut filter.sizes),
        ("Bandwidths", &mut filter.bandwidths),
    ];
    tests.into_iter().for_each(|(name, of_messages)| test(ui, name, of_messages, |_, _| {}));
}

fn test(ui: &mut Ui, name: &str, test: &mut Test, more: impl FnOnce(&mut Ui, &mut Test)) {
    ui.push_id(name, |ui| {
        ui.horizontal(|ui| {
            ui.weak(name);
            menu(
                ui,
                &format!("Test of {name}"),
                &mut test.comparison,
                Comparison::ALL.map(|it| (it, it.name().to_owned(), "")),
            );
            if !matches!(test.comparison, Comparison::All | Comparison::None) {
                numbers(ui, name, &mut test.values, 130.0);
            }
            more(ui, test);
        });
    });
}

fn choose_types(ui: &mut Ui, test: &mut Test, outline: &Outline) {
    ui.menu_button("Choose", |ui| {
        ScrollArea::vertical().max_height(400.0).show_rows(ui, 18.0, outline.event_types.len(), |ui, places| {
            for &event_type in &outline.event_types[places] {
                if ui
                    .button(format!("{event_type}  {}", outline.labels.event_type(event_type).unwrap_or_default()))
                    .clicked()
                {
                    *test = Test::new(Comparison::Equal, [event_type]);
                }
            }
        });
    });
}
