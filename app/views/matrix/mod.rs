//! Who sends to whom.

pub mod layout;

use std::sync::Arc;

use egui::{Rect, Response, Role, Sense, Ui, WidgetInfo};
use trace_core::query::{Matrix, MatrixLayer, MatrixQuery};

use self::layout::{Coloured, Layout};
use super::gestures::dragged_area;
use super::{Scene, show_placeholder};
use crate::command::Command;
use crate::drawing::Drawing;
use crate::drawing::rows::tasks_name;
use crate::drawing::units;
use crate::jobs::worker::{Answered, Slot};
use crate::views::widgets::{choice, describe, toolbar};
use crate::workspace::{MatrixMeasure, MatrixView, Pick, View, ViewId, ViewKind};

#[derive(Default)]
pub struct MatrixPane {
    matrix: Slot<MatrixQuery>,
    /// The latest answer, and its picture.
    coloured: Option<(Arc<Answered<MatrixQuery, Matrix>>, Coloured)>,
}

impl MatrixPane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &View, kind: &MatrixView, scene: &mut Scene) {
        let mut edited = kind.clone();
        toolbar(ui, |ui| options(ui, &mut edited));
        let rect = ui.available_rect_before_wrap();
        match self.matrix.ask(scene.worker, layout::query(kind, scene.viewport(id).time, rect)) {
            None => show_placeholder(ui, rect, self.matrix.error()),
            Some(answered) => {
                let scale = scene.scale(id, Coloured::extent(&answered.answer, kind.measure));
                self.coloured.take_if(|(old, coloured)| {
                    !Arc::ptr_eq(old, &answered) || coloured.measure != kind.measure || coloured.scale != scale
                });
                let colour =
                    || (Arc::clone(&answered), Coloured::on_scale(answered.answer.clone(), kind.measure, scale));
                let coloured = &self.coloured.get_or_insert_with(colour).1;
                let layout = Layout::new(coloured, rect);
                coloured.scale_text().iter().for_each(|text| describe(ui, rect.with_min_x(layout.grid.right()), text));
                let mut drawing = Drawing::default();
                layout.draw(&mut drawing, answered.query.layer, scene.outline, scene.colours);
                let response = ui.interact(layout.grid, ui.scope_id().with("grid"), Sense::CLICK | Sense::DRAG);
                response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{} plot", view.title)));
                zoom(ui, &response, &layout, &answered.answer, &mut edited, &mut drawing, scene);
                pick(response, &layout, &answered, &mut drawing, scene);
                drawing.paint(ui.painter());
            }
        }
        if edited != *kind {
            scene.commands.push(Command::Edit(id, ViewKind::Matrix(edited)));
        }
    }
}

fn options(ui: &mut Ui, view: &mut MatrixView) {
    let as_if = "Collective calls. The trace does not hold their messages, so data is shown as going straight from or to \
                 the root, or from each member evenly to the others";
    let layers = [
        (MatrixLayer::Messages, "Messages", "Point-to-point messages"),
        (MatrixLayer::Collectives, "Collectives", as_if),
    ];
    choice(ui, &mut view.layer, &layers);
    ui.separator();
    let measures = [
        (MatrixMeasure::Count, "Count", "How many"),
        (MatrixMeasure::Bytes, "Bytes", "How much data"),
        (MatrixMeasure::Time, "Time", "From send to arrival, summed; for collectives, the time in the calls"),
    ];
    choice(ui, &mut view.measure, &measures);
    if view.ranks.is_some() && ui.button("All ranks").clicked() {
        view.ranks = None;
    }
}

/// A drag zooms in on some ranks, and a right click goes back to all.
fn zoom(
    ui: &Ui,
    response: &Response,
    layout: &Layout,
    matrix: &Matrix,
    view: &mut MatrixView,
    drawing: &mut Drawing,
    scene: &Scene,
) {
    if let Some(((), area)) = dragged_area(ui, response, ()) {
        let (first, last) = (layout.cell_at(area.min), layout.cell_at(area.max));
        let chosen: Rect = layout.cell_rect(first).union(layout.cell_rect(last));
        drawing.frame(chosen, 2.0, scene.colours.accent);
        if response.drag_stopped() {
            let senders = matrix.senders_of(first.0).start..matrix.senders_of(last.0).end;
            view.ranks = Some([senders, matrix.receivers_of(first.1).start..matrix.receivers_of(last.1).end]);
        }
    } else if response.secondary_clicked() {
        view.ranks = None;
    }
}

fn pick(
    response: Response,
    layout: &Layout,
    answered: &Answered<MatrixQuery, Matrix>,
    drawing: &mut Drawing,
    scene: &mut Scene,
) {
    let (matrix, collective) = (&answered.answer, answered.query.layer == MatrixLayer::Collectives);
    if let Some(Pick::Traffic { senders, receivers, .. }) = &scene.workspace.pick
        && let Some(row) = (0..matrix.rows()).find(|&row| matrix.senders_of(row) == *senders)
        && let Some(column) = (0..matrix.columns()).find(|&column| matrix.receivers_of(column) == *receivers)
    {
        drawing.frame(layout.cell_rect((row, column)), 2.0, scene.colours.text);
    }
    let Some(pointer) = response.hover_pos().filter(|_| !response.dragged() && !matrix.cells.is_empty()) else {
        return;
    };
    let (row, column) = layout.cell_at(pointer);
    let (senders, receivers, cell) = (matrix.senders_of(row), matrix.receivers_of(column), matrix.cell(row, column));
    drawing.frame(layout.cell_rect((row, column)), 1.0, scene.colours.text);
    if response.clicked() {
        let pick = Pick::Traffic { senders: senders.clone(), receivers: receivers.clone(), collective };
        scene.commands.push(Command::Pick(Some(pick).filter(|_| cell.count > 0.0)));
    }
    response.on_hover_ui_at_pointer(|ui| {
        ui.strong(format!("From {}", tasks_name(scene.outline, &senders)));
        ui.strong(format!("To {}", tasks_name(scene.outline, &receivers)));
        let count = units::counted(cell.count.round() as u64, if collective { "transfer" } else { "message" });
        ui.label(format!("{count}, {}, {}", units::bytes(cell.bytes), units::duration(cell.time_ns)));
        ui.weak(layout::layer_text(answered.query.layer));
        ui.weak("Click to show on the timelines, drag to zoom");
    });
}
