//! The right panel: the legends of the timelines in sight, and the findings, the notes or the details of the selection.

use egui::{Align2, Button, FontId, Panel, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use trace_core::model::units;
use trace_core::query::{Category, DetailsQuery, Highlight, SourceLine};

use super::Hidden;
use super::notes::NotesPane;
use crate::command::Command;
use crate::drawing::{shortened, theme};
use crate::views::common::legend::Legend;
use crate::views::findings::FindingsPane;
use crate::views::panes::Panes;
use crate::views::widgets::heading;
use crate::views::{Scene, details};
use crate::workspace::{Pick, ViewId};

const ENTRY_HEIGHT: f32 = 19.0;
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
        in_sight: &[ViewId],
        panes: &Panes,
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
        show_legends(ui, in_sight, panes, scene);
    }
}

fn show_legends(ui: &mut Ui, in_sight: &[ViewId], panes: &Panes, scene: &mut Scene) {
    let lines = (ui.available_height() / ENTRY_HEIGHT) as usize;
    let mut legends: Vec<(ViewId, Legend)> = Vec::new();
    for (id, legend) in in_sight.iter().filter_map(|id| Some((*id, panes.get(*id)?.legend()?))) {
        let signal = &legend.categories.query.0;
        if signal.unfolded_thread().is_none() && legends.iter().all(|(_, other)| other.categories.query.0 != *signal) {
            legends.push((id, legend));
        }
    }
    if legends.is_empty() {
        heading(ui, "Legend");
        return drop(ui.weak("It lists what a timeline of calls, states or functions shows. None is in sight."));
    }
    // Each has a heading, and may have a line that offers the rest.
    let room = (lines / legends.len()).saturating_sub(2).max(3);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for (id, legend) in &legends {
            let title = scene.workspace.views.get(id).map_or("", |view| &view.title);
            heading(ui, &format!("{title} · % of range"));
            show_legend(ui, *id, legend, room, scene);
        }
    });
}

/// Past `room` entries, the rest are folded away.
fn show_legend(ui: &mut Ui, view: ViewId, legend: &Legend, room: usize, scene: &mut Scene) {
    let shares = legend.painted.answer.shares.iter().copied();
    let mut entries: Vec<(&Category, f64)> =
        legend.categories.answer.iter().zip(shares).filter(|(_, share)| *share > 0.0).collect();
    entries.sort_by(|one, other| other.1.total_cmp(&one.1));
    ui.spacing_mut().item_spacing.y = 0.0;
    let unfolded = egui::Id::unique(("legend", view));
    let (is_unfolded, beyond) =
        (ui.data(|data| data.get_temp(unfolded)).unwrap_or(false), entries.len().saturating_sub(room));
    if beyond > 1 && !is_unfolded {
        entries.truncate(room);
    }
    for (category, share) in entries {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ENTRY_HEIGHT), Sense::click());
        if !ui.is_rect_visible(rect) {
            continue;
        }
        let pick = category.value.map(|value| Pick::Value {
            highlight: Highlight::new(legend.categories.query.0.clone(), value, None),
            name: category.name.clone(),
        });
        let is_picked = pick.is_some() && pick == scene.workspace.pick;
        response.widget_info(|| {
            WidgetInfo::selected(Role::Button, true, is_picked, format!("{}: {}", category.name, units::percent(share)))
        });
        let (painter, font, text) = (ui.painter(), FontId::proportional(12.5), scene.colours.text);
        if is_picked || response.hovered() {
            painter.rect_filled(rect, 3.0, scene.colours.accent.gamma_multiply(if is_picked { 0.3 } else { 0.12 }));
        }
        let swatch = Rect::from_center_size(rect.left_center() + vec2(10.0, 0.0), vec2(12.0, 12.0));
        painter.rect(
            swatch,
            2.0,
            theme::colour(scene.palette.colour(category)),
            (1.0, scene.colours.line),
            egui::StrokeKind::Outside,
        );
        let name = shortened(&category.name, rect.width() - 70.0).unwrap_or_default();
        painter.text(rect.left_center() + vec2(22.0, 0.0), Align2::LEFT_CENTER, name, font.clone(), text);
        painter.text(rect.right_center() - vec2(4.0, 0.0), Align2::RIGHT_CENTER, units::percent(share), font, text);
        if response
            .on_hover_text(format!("{}\nClick to show it wherever it occurs, however briefly", category.name))
            .clicked()
        {
            scene.commands.push(Command::Pick(pick));
        }
    }
    if beyond > 1 && ui.link(if is_unfolded { "  Fewer".to_owned() } else { format!("  {beyond} more") }).clicked() {
        ui.data_mut(|data| data.insert_temp(unfolded, !is_unfolded));
    }
}
