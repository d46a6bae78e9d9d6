//! The view editor. It changes the view itself, which is thus its live preview.

mod fields;
mod filter;
mod signal;

use egui::{CollapsingHeader, Context, DragValue, Id, ScrollArea, Ui};
use trace_core::query::{Binning, HistogramSpec};
use trace_core::signal::Signal;

use self::signal::SignalEditor;
use super::session::Session;
use crate::command::{Action, Command};
use crate::views::widgets::{choice, heading, named};
use crate::workspace::{CurveView, Paint, TimelineView, ViewId, ViewKind};

#[derive(Clone, Copy, PartialEq)]
enum Look {
    Names,
    Gradient,
    Heights,
    Curve,
}

/// Returns whether it stays open.
pub fn show(context: &Context, id: ViewId, session: &Session, commands: &mut Vec<Command>) -> bool {
    let Some(view) = session.workspace.views.get(&id) else { return false };
    let others =
        session.workspace.views.values().filter_map(|view| Some((view.title.as_str(), view.kind.signal()?))).collect();
    let editor = SignalEditor { outline: &session.outline, others };
    let (mut kind, mut title, mut is_open) = (view.kind.clone(), view.title.clone(), true);
    // In a field or a menu, Escape only leaves that.
    let is_engaged = context.memory(|memory| memory.focused().is_some()) || egui::Popup::is_any_open(context);
    let was_engaged =
        context.data_mut(|data| std::mem::replace(data.get_temp_mut_or(Id::unique("editing"), false), is_engaged));
    let escapes =
        !was_engaged && commands.extract_if(.., |it| matches!(it, Command::Act(Action::Deselect, _))).count() > 0;
    let corner = context.content_rect().right_top() + egui::vec2(-440.0, 70.0);
    egui::Window::new("View editor")
        .id(Id::unique("editor"))
        .open(&mut is_open)
        .default_pos(corner)
        .default_size([410.0, 520.0])
        .show(context, |ui| {
            ui.horizontal(|ui| {
                let label = ui.label("Title");
                ui.text_edit_singleline(&mut title).labelled_by(label.id);
            });
            ScrollArea::both().auto_shrink([false, true]).show(ui, |ui| match &mut kind {
                ViewKind::Histogram(view) => histogram(ui, &mut view.spec, &editor),
                ViewKind::Timeline(_) | ViewKind::Curve(_) => in_time(ui, &mut kind, &editor),
                ViewKind::Profile(_) | ViewKind::Matrix(_) | ViewKind::Calls(_) | ViewKind::Analysis(_) => {
                    drop(ui.weak("This view has all its options along its top."))
                }
            });
        });
    commands.extend((title != view.title).then_some(Command::Rename(id, title)));
    commands.extend((kind != view.kind).then_some(Command::Edit(id, kind)));
    is_open && !escapes
}

fn in_time(ui: &mut Ui, kind: &mut ViewKind, editor: &SignalEditor) {
    let Some(old_signal) = kind.signal() else { return };
    let (mut signal, gradient) = (old_signal.clone(), Paint::Gradient { scale: None, logarithmic: false });
    let (mut timeline, mut look) = match &*kind {
        ViewKind::Timeline(view) if view.paint == Paint::Categories => (view.clone(), Look::Names),
        ViewKind::Timeline(view) => (view.clone(), if view.heights { Look::Heights } else { Look::Gradient }),
        _ => (TimelineView::new(signal.clone(), gradient), Look::Curve),
    };
    let old_look = look;
    let looks = [
        (Look::Names, "Names", "A colour for each value"),
        (Look::Gradient, "Gradient", "Colours from low to high"),
        (Look::Heights, "Heights", "A curve within each row, as for a counter"),
        (Look::Curve, "Curve", "The first eight rows as lines on one axis"),
    ];
    ui.horizontal(|ui| choice(ui, &mut look, &looks));
    heading(ui, "Expression");
    editor.show(ui, &mut signal);
    if (look, &signal) != (old_look, old_signal) {
        // The old scale is of other values.
        let logarithmic = matches!(timeline.paint, Paint::Gradient { logarithmic: true, .. });
        timeline.paint =
            if look == Look::Names { Paint::Categories } else { Paint::Gradient { scale: None, logarithmic } };
        *kind = match look {
            Look::Curve => ViewKind::Curve(CurveView { signal, unit: String::new() }),
            _ => ViewKind::Timeline(TimelineView { signal, heights: look == Look::Heights, ..timeline }),
        };
    }
}

fn histogram(ui: &mut Ui, spec: &mut HistogramSpec, editor: &SignalEditor) {
    let was_own_data = spec.data == spec.control;
    CollapsingHeader::new("Columns").default_open(true).show(ui, |ui| {
        binning(ui, &mut spec.columns);
        editor.show(ui, &mut spec.control);
    });
    if was_own_data {
        spec.data = spec.control.clone();
    }
    CollapsingHeader::new("Data that the statistic is of").show(ui, |ui| editor.show(ui, &mut spec.data));
    let mut has_planes = spec.planes.is_some();
    if ui.checkbox(&mut has_planes, "Split into planes by a third view").changed() {
        spec.planes = has_planes.then(|| (Signal::states(), Binning::NAMES));
    }
    if let Some((signal, planes)) = &mut spec.planes {
        ui.indent("planes", |ui| {
            binning(ui, planes);
            editor.show(ui, signal);
        });
    }
}

fn binning(ui: &mut Ui, binning: &mut Binning) {
    ui.horizontal(|ui| {
        let is_fixed = !matches!(binning, Binning::Fitted { .. });
        let is_names = matches!(binning, Binning::Fitted { as_names: true, .. });
        let options = [
            (!is_fixed && !is_names, "Fitted ranges", Binning::AMOUNTS),
            (is_names, "Each value", Binning::NAMES),
            (is_fixed, "Fixed ranges", Binning::Counted { least: 0.0, most: 100.0, count: 100 }),
        ];
        for (is_on, label, new) in options {
            if ui.selectable_label(is_on, label).clicked() && !is_on {
                *binning = new;
            }
        }
    });
    ui.horizontal(|ui| {
        let (least, most, last) = match binning {
            Binning::Fixed { least, most, width } => {
                (least, most, DragValue::new(width).range(1e-9..=f64::MAX).prefix("step "))
            }
            Binning::Counted { least, most, count } => {
                (least, most, DragValue::new(count).range(1..=10_000).suffix(" parts"))
            }
            _ => return,
        };
        for (field, name) in [
            (DragValue::new(least).prefix("from "), "From"),
            (DragValue::new(most).prefix("to "), "To"),
            (last, "Division"),
        ] {
            named(ui.add(field), name);
        }
    });
}
