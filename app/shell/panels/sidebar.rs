//! The left panel: the views on offer, the choice of rows, and what the trace holds.

use egui::{Align, Button, CollapsingHeader, Frame, Layout, Margin, Panel, ScrollArea, TextEdit, Ui};
use trace_core::model::{Level, units};

use super::Hidden;
use crate::command::Command;
use crate::drawing::rows::Grouping;
use crate::views::common::preset::Section;
use crate::views::timeline::event_timeline;
use crate::views::widgets::{choice, heading};
use crate::views::{Scene, presets_in};
use crate::workspace::ViewId;

/// The sidebar lists this many event types. The search box finds the rest.
const MOST_EVENT_TYPES: usize = 200;

pub fn show(ui: &mut Ui, in_sight: &[ViewId], hidden: Hidden, scene: &mut Scene) {
    Panel::bottom("rows").frame(Frame::new().inner_margin(Margin { bottom: 6, ..Margin::ZERO })).show(ui, |ui| {
        heading(ui, "Rows");
        rows(ui, scene);
    });
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| views(ui, in_sight, hidden, scene));
        heading(ui, "Trace");
        let (hierarchy, counts) = (&scene.outline.hierarchy, scene.outline.counts);
        let rows = [(Level::Task, "process"), (Level::Thread, "thread")]
            .map(|(level, noun)| (hierarchy.rows(level).into(), noun));
        for (number, noun) in
            rows.into_iter().chain([(counts.states, "state"), (counts.events, "event"), (counts.messages, "message")])
        {
            ui.weak(units::counted(number, noun));
        }
    });
}

fn views(ui: &mut Ui, in_sight: &[ViewId], hidden: Hidden, scene: &mut Scene) {
    let (outline, open) = (scene.outline, &scene.workspace.views);
    let entry = |title: &str| {
        let is_shown = in_sight.iter().any(|id| open.get(id).is_some_and(|view| view.title == title));
        let text = egui::RichText::new(title);
        Button::selectable(false, if is_shown { text.color(scene.colours.accent) } else { text }).truncate()
    };
    let allowed = |section| presets_in(section).filter(|preset| hidden.allows(preset));
    for section in Section::ALL {
        heading(ui, section.title());
        for preset in allowed(section).filter(|preset| (preset.lacks)(outline).is_none()) {
            if ui.add(entry(preset.title)).on_hover_text(preset.about).clicked() {
                scene.commands.push(Command::Show(preset.view(outline)));
            }
        }
    }
    CollapsingHeader::new("Events").enabled(!outline.event_types.is_empty()).show(ui, |ui| {
        for &event_type in outline.event_types.iter().take(MOST_EVENT_TYPES) {
            let view = event_timeline(outline, event_type);
            if ui.add(entry(&view.title)).on_hover_text(format!("The values of event type {event_type}")).clicked() {
                scene.commands.push(Command::Show(view));
            }
        }
    });
    CollapsingHeader::new("Not in this trace").show(ui, |ui| {
        for preset in Section::ALL.into_iter().flat_map(allowed) {
            let Some(why) = (preset.lacks)(outline) else { continue };
            let about = format!("{}.\nNot available: {why}.", preset.about);
            ui.add_enabled(false, entry(preset.title)).on_disabled_hover_text(about);
        }
    });
}

fn rows(ui: &mut Ui, scene: &mut Scene) {
    let mut options = scene.workspace.rows.clone();
    let groupings = [
        (Grouping::Thread, "Thread", "A row for each thread"),
        (Grouping::Process, "Process", "A row for each process, which sums up its threads"),
        (Grouping::Node, "Node", "A row for each node, which sums up its threads"),
    ];
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        choice(ui, &mut options.grouping, &groupings);
    });
    ui.horizontal(|ui| {
        let label = ui.label("Filter");
        ui.add(TextEdit::singleline(&mut options.filter).hint_text("0-3, 8").desired_width(f32::INFINITY))
            .labelled_by(label.id)
            .on_hover_text("Ranks, or part of the name of a row or of its node");
    });
    if options != scene.workspace.rows {
        scene.commands.push(Command::SetRows(options));
    }
}
