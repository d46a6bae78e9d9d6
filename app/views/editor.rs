//! What the view editor holds.

use egui::Ui;

use super::class_of;
use super::common::signal_editor::SignalEditor;
use super::common::widgets::{choice, heading};
use super::curve::CurveView;
use super::timeline::{Paint, TimelineView};
use crate::workspace::AnyOptions;

/// A timeline and a curve are two looks of a signal, which the editor turns into each other.
pub fn edit_options(ui: &mut Ui, options: &mut AnyOptions, editor: &SignalEditor) {
    let gradient = Paint::Gradient { scale: None, logarithmic: false };
    let (timeline, look) = match (options.get::<TimelineView>(), options.get::<CurveView>()) {
        (Some(view), _) if view.paint == Paint::Categories => (view.clone(), Look::Names),
        (Some(view), _) => (view.clone(), if view.heights { Look::Heights } else { Look::Gradient }),
        (_, Some(view)) => (TimelineView::new(view.signal.clone(), gradient), Look::Curve),
        _ => return (class_of(options).edit)(options, ui, editor),
    };
    if let Some(edited) = edit_look_and_signal(ui, timeline, look, editor) {
        *options = edited;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Look {
    Names,
    Gradient,
    Heights,
    Curve,
}

/// Returns the new options, if the user has changed something.
fn edit_look_and_signal(ui: &mut Ui, old: TimelineView, old_look: Look, editor: &SignalEditor) -> Option<AnyOptions> {
    let (mut signal, mut look) = (old.signal.clone(), old_look);
    let looks = [
        (Look::Names, "Names", "A colour for each value"),
        (Look::Gradient, "Gradient", "Colours from low to high"),
        (Look::Heights, "Heights", "A curve within each row, as for a counter"),
        (Look::Curve, "Curve", "The first eight rows as lines on one axis"),
    ];
    ui.horizontal(|ui| choice(ui, &mut look, &looks));
    heading(ui, "Expression");
    editor.show(ui, &mut signal);
    if (look, &signal) == (old_look, &old.signal) {
        return None;
    }
    // The old scale is of other values, so it goes.
    let logarithmic = matches!(old.paint, Paint::Gradient { logarithmic: true, .. });
    let paint = if look == Look::Names { Paint::Categories } else { Paint::Gradient { scale: None, logarithmic } };
    Some(match look {
        Look::Curve => CurveView { signal, unit: String::new() }.into(),
        _ => TimelineView { signal, paint, heights: look == Look::Heights, ..old }.into(),
    })
}
