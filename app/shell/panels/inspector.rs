//! The right panel: the legends of the timelines in sight, and the findings, the notes or the details of the selection.

use egui::{Button, Panel, ScrollArea, Ui};
use trace_core::query::{DetailsQuery, SourceLine};

use super::Hidden;
use super::legends::{self, Section};
use super::notes::NotesPane;
use crate::views::findings::FindingsPane;
use crate::views::{Scene, details, glossary};
use crate::workspace::Topic;

const LEAST_LEGEND_HEIGHT: f32 = 130.0;

#[derive(Default)]
pub struct Inspector {
    findings: FindingsPane,
    pub notes: NotesPane,
    /// A new selection takes the place of the findings, until the user goes back to them. This is the selection that
    /// the user went back from.
    dismissed: Option<DetailsQuery>,
}

impl Inspector {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        legends: &[Section],
        hidden: Hidden,
        scene: &mut Scene,
        show_source: impl FnOnce(&mut Ui, &SourceLine),
    ) {
        let height = ui.available_height();
        let details = Panel::bottom("details").resizable(true).default_size(height * 0.6);
        details.max_size((height - LEAST_LEGEND_HEIGHT).max(height * 0.5)).frame(egui::Frame::new()).show(ui, |ui| {
            let selected = scene.selected.clone();
            let mut shows_selection = selected.as_ref().is_some_and(|it| self.dismissed.as_ref() != Some(&it.query));
            shows_selection &= !std::mem::take(&mut self.notes.comes_to_front);
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                let tabs = [
                    (false, "Diagnosis", "The findings for the time in sight"),
                    (true, "Notes", "Your notes and bookmarks"),
                ];
                for (of_notes, label, about) in tabs {
                    let tab = ui.selectable_label(!shows_selection && self.notes.is_open == of_notes, label);
                    if tab.on_hover_text(about).clicked() {
                        (shows_selection, self.notes.is_open) = (false, of_notes);
                    }
                }
                let tab = ui.add_enabled(selected.is_some(), Button::selectable(shows_selection, "Selection"));
                shows_selection |= tab.on_disabled_hover_text("Click a timeline to see what its records say").clicked();
                glossary::button(ui, Topic::Diagnosis, scene.commands);
            });
            self.dismissed = selected.as_ref().filter(|_| !shows_selection).map(|it| it.query.clone());
            let Some(selected) = selected.filter(|_| shows_selection) else {
                ui.take_available_height();
                if self.notes.is_open {
                    return self.notes.show(ui, scene);
                }
                if hidden.findings {
                    return drop(ui.weak("The lab keeps the findings for a later step."));
                }
                return self.findings.show(ui, None, scene);
            };
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                details::show_full(ui, &selected, scene.links, scene.outline, scene.commands);
                match &selected.answer.source {
                    Some(_) if hidden.source => drop(ui.weak("The lab keeps the source for a later step.")),
                    Some(place) => show_source(ui, place),
                    None => {}
                }
            });
        });
        legends::show(ui, legends, scene);
    }
}
