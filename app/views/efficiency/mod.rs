//! The POP efficiencies of the time in sight, and how they change within it.

pub mod layout;
pub mod tree;

use egui::{Role, Sense, Ui, WidgetInfo};
use trace_core::query::{Efficiency, EfficiencyCurveQuery, EfficiencyQuery};

use super::list::{self, Line, Touch};
use super::{Scene, show_placeholder};
use crate::command::Command;
use crate::drawing::Drawing;
use crate::drawing::{palette, theme, units};
use crate::jobs::worker::Slot;
use crate::workspace::{Place, ViewId};

#[derive(Default)]
pub struct EfficiencyPane {
    whole: Slot<EfficiencyQuery>,
    windows: Slot<EfficiencyCurveQuery>,
}

impl EfficiencyPane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, scene: &mut Scene) {
        let range = scene.range_for_lists(id);
        let whole = self.whole.ask(scene.worker, EfficiencyQuery::new(range));
        let windows = self.windows.ask(scene.worker, EfficiencyCurveQuery { range, windows: layout::WINDOWS });
        let Some((whole, windows)) = whole.zip(windows) else {
            return show_placeholder(ui, ui.max_rect(), self.whole.error());
        };
        list::columns(ui, [1.0, 2.6], |ui, place| match place {
            0 => show_tree(ui, &whole.answer, scene),
            _ => show_curves(ui, &windows.answer, scene),
        });
    }
}

fn show_tree(ui: &mut Ui, efficiency: &Efficiency, scene: &mut Scene) {
    list::title(
        ui,
        "Time in sight",
        "Each factor is the product of those beneath it. Under 80% deserves attention",
        |_| {},
    );
    let factors = tree::factors(efficiency);
    let line = |place: usize| {
        let factor = &factors[place];
        Line {
            depth: factor.depth,
            name: factor.name.to_owned(),
            values: vec![units::percent(factor.value)],
            share: factor.value,
            swatch: Some(theme::colour(palette::verdict(!factor.needs_attention()))),
            about: format!("{}.\nClick for a view that shows it", factor.about),
            ..Line::default()
        }
    };
    if let Some(Touch::Click(place)) = list::show(ui, "factors", factors.len(), line) {
        let view = match factors[place].name {
            "Load balance" => "useful-duration",
            "Communication" | "Serialisation" | "MPI efficiency" => "waits",
            "Transfer" => "what-if",
            "OpenMP efficiency" => "openmp",
            _ => "parallelism",
        };
        scene.commands.push(Command::Visit(Place { views: vec![view], ..Place::default() }));
    }
}

fn show_curves(ui: &mut Ui, windows: &[Efficiency], scene: &mut Scene) {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Efficiency plot"));
    let mut drawing = Drawing::default();
    let time = layout::draw(&mut drawing, rect, windows, scene.colours);
    let pointed = time
        .zip(response.hover_pos())
        .and_then(|(time, at)| Some((time, windows.iter().find(|it| it.range.contains(time.time_at(at.x)))?)));
    if let Some((time, window)) = pointed {
        drawing.fill(
            egui::Rect::from_x_y_ranges(time.span_of(window.range), rect.y_range()),
            scene.colours.accent.gamma_multiply(0.12),
        );
        let lines =
            layout::lines(window).into_iter().map(|(name, value)| format!("{name}: {}\n", units::percent(value)));
        if response.on_hover_text_at_pointer(lines.collect::<String>() + "Click to zoom to it").clicked() {
            scene.commands.push(Command::Visit(Place { range: Some(window.range), ..Place::default() }));
        }
    }
    drawing.paint(ui.painter());
}
