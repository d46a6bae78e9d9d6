//! The legends of the timelines in sight, with each entry's share of the time.

use egui::{Align2, FontId, Painter, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use trace_core::model::{Outline, units};
use trace_core::query::Highlight;
use trace_core::signal::Signal;

use crate::command::Command;
use crate::drawing::theme;
use crate::views::Scene;
use crate::views::common::legend::Entry;
use crate::views::panes::Panes;
use crate::views::widgets::heading;
use crate::workspace::{Pick, ViewId, Workspace};

const ENTRY_HEIGHT: f32 = 19.0;

pub struct Section {
    pub title: String,
    /// In a comparison, the tab of its run.
    pub tab: Option<usize>,
    signal: Signal,
    entries: Vec<Entry>,
}

/// One for each different signal in sight.
pub fn sections(in_sight: &[ViewId], panes: &Panes, workspace: &Workspace, outline: &Outline) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    for (view, legend) in in_sight.iter().filter_map(|id| Some((workspace.views.get(id)?, panes.get(*id)?.legend()?))) {
        let signal = legend.categories.query.0.clone();
        if signal.unfolded_thread().is_none() && sections.iter().all(|other| other.signal != signal) {
            sections.push(Section { title: view.title.clone(), tab: None, signal, entries: legend.entries(outline) });
        }
    }
    sections
}

pub fn show(ui: &mut Ui, sections: &[Section], scene: &mut Scene) {
    if sections.is_empty() {
        heading(ui, "Legend");
        return drop(ui.weak("It lists what a timeline of calls, states or functions shows. None is in sight."));
    }
    // Each has a heading, and may have a line that offers the rest.
    let room = ((ui.available_height() / ENTRY_HEIGHT) as usize / sections.len()).saturating_sub(2).max(3);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for section in sections {
            heading(ui, &format!("{} · % of range", section.title));
            show_section(ui, section, room, scene);
        }
    });
}

/// Past `room` entries, the rest are folded away.
fn show_section(ui: &mut Ui, section: &Section, room: usize, scene: &mut Scene) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let unfolded = egui::Id::unique(("legend", &section.title));
    let (is_unfolded, beyond) =
        (ui.data(|data| data.get_temp(unfolded)).unwrap_or(false), section.entries.len().saturating_sub(room));
    for entry in section.entries.iter().take(if beyond > 1 && !is_unfolded { room } else { usize::MAX }) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ENTRY_HEIGHT), Sense::click());
        if !ui.is_rect_visible(rect) {
            continue;
        }
        let (name, share) = (&entry.category.name, units::percent(entry.share));
        let pick = entry.category.value.map(|value| Pick::Value {
            highlight: Highlight::new(section.signal.clone(), value, None),
            name: name.clone(),
        });
        let is_picked = pick.is_some() && pick == scene.workspace.pick;
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_picked, format!("{name}: {share}")));
        let (painter, font, text) = (ui.painter(), FontId::proportional(12.5), scene.colours.text);
        if is_picked || response.hovered() {
            painter.rect_filled(rect, 3.0, scene.colours.accent.gamma_multiply(if is_picked { 0.3 } else { 0.12 }));
        }
        let swatch = Rect::from_center_size(rect.left_center() + vec2(10.0, 0.0), vec2(12.0, 12.0));
        painter.rect(swatch, 2.0, theme::colour(entry.colour), (1.0, scene.colours.line), egui::StrokeKind::Outside);
        let number =
            painter.text(rect.right_center() - vec2(4.0, 0.0), Align2::RIGHT_CENTER, share, font.clone(), text);
        let at = rect.left_center() + vec2(22.0, 0.0);
        painter.text(at, Align2::LEFT_CENTER, fitted(painter, name, &font, number.left() - at.x - 8.0), font, text);
        if response.on_hover_text(format!("{name}\nClick to show it wherever it occurs, however briefly")).clicked() {
            scene.commands.extend(section.tab.map(Command::SwitchTo).into_iter().chain([Command::Pick(pick)]));
        }
    }
    if beyond > 1 && ui.link(if is_unfolded { "  Fewer".to_owned() } else { format!("  {beyond} more") }).clicked() {
        ui.data_mut(|data| data.insert_temp(unfolded, !is_unfolded));
    }
}

/// Capitals are wider than other letters, so the text is measured.
fn fitted(painter: &Painter, name: &str, font: &FontId, width: f32) -> String {
    let fits = |text: &String| {
        painter.layout_no_wrap(text.clone(), font.clone(), egui::Color32::PLACEHOLDER).size().x <= width
    };
    let most = name.chars().count().min((width / 5.0) as usize);
    (1..=most).rev().map(|room| units::without_middle(name, room)).find(fits).unwrap_or_default()
}
