//! Paraver's tables: histograms and profiles of any signal, in two or three dimensions.

pub mod heat_map;
pub mod sheet;
mod table;

use std::sync::Arc;

use egui::{ComboBox, Rect, Role, Sense, Ui, WidgetInfo};
use trace_core::query::{Binning, HistogramQuery, Statistic, Summary, ValueExtent};

use self::heat_map::HeatMap;
use self::sheet::{Sheet, bin_name};
use super::gestures::dragged_area;
use super::{Scaled, Scene, show_placeholder};
use crate::command::{Action, Command};
use crate::drawing::Drawing;
use crate::jobs::worker::Slot;
use crate::views::widgets::{action_button, describe, named, toolbar};
use crate::workspace::{HistogramView, Paint, TimelineView, View, ViewId, ViewKind};

const SHARED_COLUMNS: u32 = 200;
const HOW_TO_SELECT: &str = "Click to open a timeline of just these values; Shift+click to extend";

#[derive(Default)]
pub struct HistogramPane {
    histogram: Slot<HistogramQuery>,
    /// With the columns that it would have outside a comparison.
    fitted: Slot<HistogramQuery>,
    pub sheet: Option<Sheet>,
    heat_map: Option<HeatMap>,
    /// The shown column that a selection extends from.
    anchor: Option<usize>,
}

impl HistogramPane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &View, kind: &HistogramView, scene: &mut Scene) {
        let mut query = HistogramQuery::new(kind.spec.clone(), scene.viewport(id).time);
        query.spec.columns = self.shared_columns(id, &query, scene).unwrap_or(kind.spec.columns);
        let answered = self.histogram.ask(scene.worker, query);
        if self
            .sheet
            .as_ref()
            .zip(answered.as_ref())
            .is_none_or(|(sheet, new)| !Arc::ptr_eq(&sheet.answered, new) || sheet.view != *kind)
        {
            (self.sheet, self.heat_map) = (answered.map(|answered| Sheet::new(answered, kind)), None);
        }
        let mut edited = kind.clone();
        toolbar(ui, |ui| options(ui, id, &mut edited, self.sheet.as_ref(), scene));
        if edited != *kind {
            scene.commands.push(Command::Edit(id, ViewKind::Histogram(edited)));
        }
        let rect = ui.available_rect_before_wrap();
        let Some(sheet) = &self.sheet else { return show_placeholder(ui, rect, self.histogram.error()) };
        let chosen = if kind.is_dense || sheet.size()[0] > table::MOST_COLUMNS {
            let scale = scene.scale(id, sheet.extent);
            self.heat_map.take_if(|map| map.rect != rect || map.scale != scale);
            let map = self.heat_map.get_or_insert_with(|| HeatMap::new(sheet, rect, scale));
            if let Some(ValueExtent { least, most }) = scale {
                let text = format!("Cells coloured from {} to {}", sheet.format(least), sheet.format(most));
                describe(ui, rect.with_min_x(map.grid.right()), &text);
            }
            show_heat_map(ui, map, sheet, &view.title, scene)
        } else {
            table::show(ui, sheet, scene.outline, scene.colours).map(|cell| [cell, cell])
        };
        if let Some([from, to]) = chosen.map(|cells| cells.map(|cell| sheet.oriented(cell)[0])) {
            let from = self.anchor.filter(|_| ui.input(|input| input.modifiers.shift)).unwrap_or(from);
            self.anchor = Some(from);
            if let Some(signal) = sheet.signal_of(from.min(to)..=from.max(to)) {
                let are_names = sheet.answered.answer.columns.are_single_values();
                let paint =
                    if are_names { Paint::Categories } else { Paint::Gradient { scale: None, logarithmic: false } };
                scene.commands.push(Command::Put(View::new(
                    &format!("Chosen in {}", view.title),
                    ViewKind::Timeline(TimelineView::new(signal, paint)),
                )));
            }
        }
    }

    /// In a comparison, columns that are fitted to amounts span those of all runs.
    fn shared_columns(&mut self, id: ViewId, query: &HistogramQuery, scene: &mut Scene) -> Option<Binning> {
        let Binning::Fitted { as_names: false, width, .. } = query.spec.columns else { return None };
        let scales = scene.scales.as_mut().filter(|_| !query.spec.statistic.is_of_messages())?;
        let own = self.fitted.ask(scene.worker, query.clone())?;
        let (bins, has_cells) = (own.answer.columns, !own.answer.planes.is_empty());
        let extent = has_cells.then_some(ValueExtent { least: bins.start(0), most: bins.most });
        let ValueExtent { least, most } =
            scales.share((id, Scaled::Columns), extent).filter(|it| it.least < it.most)?;
        Some(width.map_or(Binning::Counted { least, most, count: SHARED_COLUMNS }, |width| Binning::Fixed {
            least,
            most,
            width,
        }))
    }
}

/// Returns the corners of the cells that were clicked or dragged over.
fn show_heat_map(ui: &Ui, map: &HeatMap, sheet: &Sheet, title: &str, scene: &Scene) -> Option<[[usize; 2]; 2]> {
    let mut drawing = Drawing::default();
    map.draw(&mut drawing, sheet, scene.outline, scene.colours);
    let response = ui.interact(map.grid, ui.scope_id().with("grid"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{title} plot")));
    let mut chosen = None;
    if let Some(((), area)) = dragged_area(ui, &response, ()) {
        let [along, _] = sheet.oriented([true, false]);
        let band = if along {
            Rect::from_x_y_ranges(area.x_range(), map.grid.y_range())
        } else {
            Rect::from_x_y_ranges(map.grid.x_range(), area.y_range())
        };
        drawing.fill(band.intersect(map.grid), scene.colours.accent.gamma_multiply(0.25));
        chosen = response.drag_stopped().then(|| [area.min, area.max].map(|corner| map.cell_at(corner)));
    } else if let Some(cell) =
        response.hover_pos().filter(|_| !sheet.size().contains(&0)).map(|pointer| map.cell_at(pointer))
    {
        chosen = response.clicked().then_some([cell, cell]);
        response.on_hover_ui_at_pointer(|ui| {
            ui.strong(format!(
                "{}, {}",
                sheet.heading(scene.outline, 1, cell[1]),
                sheet.heading(scene.outline, 0, cell[0])
            ));
            ui.label(sheet.value(cell).map_or("Nothing".to_owned(), |value| {
                format!("{}: {}", sheet.spec().statistic.name(), sheet.format(value))
            }));
            ui.weak("Drag to open a timeline of just these values");
        });
    }
    drawing.paint(ui.painter());
    chosen
}

fn options(ui: &mut Ui, id: ViewId, view: &mut HistogramView, sheet: Option<&Sheet>, scene: &mut Scene) {
    let statistics =
        ComboBox::from_id_salt("statistic").selected_text(view.spec.statistic.name()).height(420.0).show_ui(ui, |ui| {
            for &statistic in Statistic::ALL {
                ui.selectable_value(&mut view.spec.statistic, statistic, statistic.name())
                    .on_hover_text(statistic.about());
            }
        });
    named(statistics.response, "Statistic").on_hover_text(view.spec.statistic.about());
    if let Some(sheet) = sheet
        && let Some(((signal, _), bins)) = sheet.spec().planes.as_ref().zip(sheet.answered.answer.plane_bins)
    {
        let name = |bin: u32| bin_name(scene.outline, signal, bins, bin);
        let planes = ComboBox::from_id_salt("plane").selected_text(name(sheet.plane.bin)).show_ui(ui, |ui| {
            let chosen = sheet
                .answered
                .answer
                .planes
                .iter()
                .take(1_000)
                .filter(|plane| ui.selectable_label(plane.bin == sheet.plane.bin, name(plane.bin)).clicked());
            // The middle, which no rounding moves into another plane.
            view.plane_value = chosen
                .last()
                .map(|plane| (bins.start(plane.bin) + bins.width / 2.0).min(bins.most))
                .or(view.plane_value);
        });
        named(planes.response, "Plane");
    }
    ui.toggle_value(&mut view.is_dense, "Heat map").on_hover_text("Colours without numbers, so that all cells fit");
    ui.menu_button("Arrange", |ui| {
        let arrangement = &mut view.arrangement;
        ui.checkbox(&mut arrangement.hide_empty, "Hide empty columns");
        ui.checkbox(&mut arrangement.transposed, "Transpose");
        ui.checkbox(&mut arrangement.reversed, "Reverse");
        ui.separator();
        ui.radio_value(&mut arrangement.sort_by, None, "Sort by value");
        Summary::ALL.into_iter().for_each(|summary| {
            drop(ui.radio_value(&mut arrangement.sort_by, Some(summary), format!("Sort by {}", summary.name())))
        });
    });
    ui.menu_button("More", |ui| {
        for action in [Action::EditView, Action::ExportCsv, Action::SaveView, Action::CloneView] {
            action_button(ui, action, Some(id), scene.commands);
        }
    });
}
