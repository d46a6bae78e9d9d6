//! Who sends to whom.

mod layout;
mod options;

use std::sync::Arc;

use egui::{Rect, Response, Sense, Ui};
use trace_core::model::units;
use trace_core::query::{Matrix, MatrixLayer, MatrixQuery};

use self::layout::{Coloured, Layout};
use super::common::asker::{Fetched, Reply};
use super::common::figure::Figure;
use super::common::gestures::dragged_area;
use super::common::preset::{Preset, Section};
use super::common::scales::Scaled;
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::view::{Pane, View};
use super::common::widgets::{choice, describe, toolbar};
use crate::command::Command;
use crate::drawing::Drawing;
use crate::drawing::rows::tasks_name;
use crate::jobs::worker::{Answered, Slot};
use crate::workspace::{Pick, ViewId};

pub use self::options::{MatrixMeasure, MatrixView};

#[derive(Default)]
pub struct MatrixPane {
    matrix: Slot<MatrixQuery>,
    /// The latest answer, and its picture.
    coloured: Option<(Reply<MatrixQuery>, Coloured)>,
}

impl Pane for MatrixPane {}

impl MatrixView {
    /// With as many cells as `rect` has room for.
    fn fetch<'a>(
        &self,
        pane: &'a mut MatrixPane,
        rect: Rect,
        sight: &mut Sight,
    ) -> Fetched<&'a (Reply<MatrixQuery>, Coloured)> {
        let reply = sight.asker.ask(&mut pane.matrix, layout::query(self, sight.range(), rect))?;
        let scale = sight.scale(Scaled::Values, Coloured::extent(&reply.answer, self.measure));
        pane.coloured.take_if(|(old, coloured)| {
            !Arc::ptr_eq(old, &reply) || coloured.measure != self.measure || coloured.scale != scale
        });
        let colour = || (Arc::clone(&reply), Coloured::new(reply.answer.clone(), self.measure, scale));
        Ok(pane.coloured.get_or_insert_with(colour))
    }
}

impl View for MatrixView {
    const NAME: &'static str = "matrix";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "matrix",
        title: "Communication matrix",
        about: "Who sends to whom, within the zoom",
        section: Section::Main,
        lacks: |outline| {
            (!outline.has_transfers() && !outline.has_collectives())
                .then_some("the trace has no messages or collectives")
        },
        options: |outline| {
            let layer = match outline.counts.messages {
                0 if outline.holds.one_sided => MatrixLayer::OneSided,
                0 if outline.has_collectives() => MatrixLayer::Collectives,
                _ => MatrixLayer::Messages,
            };
            Self { layer, measure: MatrixMeasure::Bytes, ranks: None }.into()
        },
    }];
    type Pane = MatrixPane;

    fn show(&mut self, pane: &mut MatrixPane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        toolbar(ui, |ui| show_options(ui, self, scene.outline.holds.one_sided));
        let rect = ui.available_rect_before_wrap();
        let (reply, coloured) = self.fetch(pane, rect, &mut scene.sight(id))?;
        let layout = Layout::new(coloured, rect);
        coloured.scale_text().iter().for_each(|text| describe(ui, rect.with_min_x(layout.grid.right()), text));
        let mut drawing = Drawing::default();
        layout.draw(&mut drawing, reply.query.layer, scene.outline, scene.colours);
        let response = scene.plot(ui, id, layout.grid, Sense::CLICK | Sense::DRAG);
        zoom(ui, &response, &layout, &reply.answer, self, &mut drawing, scene);
        pick(response, &layout, reply, &mut drawing, scene);
        drawing.paint(ui.painter());
        Ok(())
    }

    fn figure(&self, pane: &mut MatrixPane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let (_, coloured) = self.fetch(pane, figure.body, sight)?;
        Layout::new(coloured, figure.body).draw(&mut figure.drawing, self.layer, sight.outline, figure.colours);
        let measure = match self.measure {
            MatrixMeasure::Count => "count",
            MatrixMeasure::Bytes => "bytes",
            MatrixMeasure::Time => "time",
        };
        Ok(format!("{}: {measure}", layout::layer_text(self.layer)))
    }
}

fn show_options(ui: &mut Ui, view: &mut MatrixView, has_one_sided: bool) {
    let as_if = "Collective calls. The trace does not hold their messages, so data is shown as going straight from or to \
                 the root, or from each member evenly to the others";
    let layers = [
        (MatrixLayer::Messages, "Messages", "Point-to-point messages"),
        (MatrixLayer::Collectives, "Collectives", as_if),
        (MatrixLayer::OneSided, "One-sided", "Puts, gets and accumulates, from where the data is to where it goes"),
    ];
    choice(ui, &mut view.layer, &layers[..2 + usize::from(has_one_sided)]);
    ui.separator();
    let measures = [
        (MatrixMeasure::Count, "Count", "How many"),
        (MatrixMeasure::Bytes, "Bytes", "How much data"),
        (MatrixMeasure::Time, "Time", "From send to arrival, summed; for the other layers, the time in the calls"),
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
        let count = units::counted(
            cell.count.round() as u64,
            if answered.query.layer == MatrixLayer::Messages { "message" } else { "transfer" },
        );
        ui.label(format!("{count}, {}, {}", units::bytes(cell.bytes), units::duration(cell.time_ns)));
        ui.weak(layout::layer_text(answered.query.layer));
        ui.weak("Click to show on the timelines, drag to zoom");
    });
}
