//! Paraver's tables: histograms and profiles of any signal, in two or three dimensions.

mod editor;
mod heat_map;
mod options;
mod sheet;
mod table;

use std::sync::Arc;

use egui::{ComboBox, Rect, Sense, Ui};
use trace_core::model::Outline;
use trace_core::query::{Binning, HistogramQuery, HistogramSpec, Statistic, Summary, ValueExtent};
use trace_core::signal::Signal;

use self::heat_map::HeatMap;
use self::sheet::{Sheet, bin_name};
use super::common::asker::Fetched;
use super::common::figure::Figure;
use super::common::gestures::dragged_area;
use super::common::preset::{Preset, Section, lacks_work};
use super::common::scales::Scaled;
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::signal_editor::SignalEditor;
use super::common::view::{Pane, View};
use super::common::widgets::{action_button, describe, named, toolbar};
use super::timeline::{Paint, TimelineView};
use crate::command::{Action, Command};
use crate::drawing::Drawing;
use crate::jobs::worker::Slot;
use crate::workspace::{ViewId, ViewSetup};

pub use self::options::HistogramView;

/// How many columns the runs of a comparison share.
const SHARED_COLUMNS: u32 = 200;

/// In a figure, no column of numbers is narrower.
const LEAST_COLUMN_WIDTH: f32 = 45.0;

#[derive(Default)]
pub struct HistogramPane {
    histogram: Slot<HistogramQuery>,
    /// In a comparison, the histogram with this run's own columns, from which the shared ones are worked out.
    fitted: Slot<HistogramQuery>,
    sheet: Option<Arc<Sheet>>,
    heat_map: Option<HeatMap>,
    /// The column that was clicked last, from which a Shift+click extends the selection.
    anchor: Option<usize>,
}

impl Pane for HistogramPane {
    fn to_csv(&self, outline: &Outline) -> Option<anyhow::Result<Vec<u8>>> {
        Some(self.sheet.as_ref()?.to_csv(outline))
    }
}

impl HistogramPane {
    fn fetch(&mut self, view: &HistogramView, sight: &mut Sight) -> Fetched<Arc<Sheet>> {
        let mut query = HistogramQuery::new(view.spec.clone(), sight.range());
        query.spec.columns = self.shared_columns(&query, sight).unwrap_or(view.spec.columns);
        let reply = sight.asker.ask(&mut self.histogram, query);
        let is_current =
            |sheet: &Sheet| reply.as_ref().is_ok_and(|new| Arc::ptr_eq(&sheet.answered, new)) && sheet.view == *view;
        if self.sheet.take_if(|sheet| !is_current(sheet)).is_some() {
            self.heat_map = None;
        }
        let reply = reply?;
        Ok(Arc::clone(self.sheet.get_or_insert_with(|| Arc::new(Sheet::new(reply, view)))))
    }

    /// In a comparison, columns that are fitted to amounts span those of all runs.
    fn shared_columns(&mut self, query: &HistogramQuery, sight: &mut Sight) -> Option<Binning> {
        let Binning::Fitted { as_names: false, width, .. } = query.spec.columns else { return None };
        if sight.scales.is_none() || query.spec.statistic.is_of_messages() {
            return None;
        }
        let own = sight.asker.ask(&mut self.fitted, query.clone()).ok()?;
        let (bins, has_cells) = (own.answer.columns, !own.answer.planes.is_empty());
        let extent = has_cells.then_some(ValueExtent { least: bins.start(0), most: bins.most });
        let ValueExtent { least, most } = sight.scale(Scaled::Columns, extent).filter(|it| it.least < it.most)?;
        Some(match width {
            Some(width) => Binning::Fixed { least, most, width },
            None => Binning::Counted { least, most, count: SHARED_COLUMNS },
        })
    }
}

impl View for HistogramView {
    const NAME: &'static str = "histogram";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "duration-histogram",
        title: "Histogram of bursts",
        about: "How each rank's computing time divides among short and long bursts. A straight column is a balanced phase",
        section: Section::Gallery,
        lacks: lacks_work,
        options: |_| Self::new(HistogramSpec::new(Signal::useful_duration()), true).into(),
    }];
    type Pane = HistogramPane;

    fn show(&mut self, pane: &mut HistogramPane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let sheet = pane.fetch(self, &mut scene.sight(id));
        toolbar(ui, |ui| show_options(ui, id, self, sheet.as_deref().ok(), scene));
        let (sheet, rect) = (sheet?, ui.available_rect_before_wrap());
        let chosen = if self.is_dense || sheet.size()[0] > table::MOST_COLUMNS {
            let scale = scene.sight(id).scale(Scaled::Values, sheet.extent);
            pane.heat_map.take_if(|map| map.rect != rect || map.scale != scale);
            let map = pane.heat_map.get_or_insert_with(|| HeatMap::new(&sheet, rect, scale));
            if let Some(ValueExtent { least, most }) = scale {
                let text = format!("Cells coloured from {} to {}", sheet.format(least), sheet.format(most));
                describe(ui, rect.with_min_x(map.grid.right()), &text);
            }
            show_heat_map(ui, id, map, &sheet, scene)
        } else {
            table::show(ui, &sheet, scene.outline).map(|cell| [cell, cell])
        };
        if let Some([from, to]) = chosen.map(|cells| cells.map(|cell| sheet.oriented(cell)[0])) {
            let from = pane.anchor.filter(|_| ui.input(|input| input.modifiers.shift)).unwrap_or(from);
            pane.anchor = Some(from);
            if let Some(signal) = sheet.signal_of(from.min(to)..=from.max(to)) {
                let are_names = sheet.answered.answer.columns.are_single_values();
                let paint =
                    if are_names { Paint::Categories } else { Paint::Gradient { scale: None, logarithmic: false } };
                let title = format!("Chosen in {}", scene.title(id));
                scene.commands.push(Command::Put(ViewSetup::new(&title, TimelineView::new(signal, paint))));
            }
        }
        Ok(())
    }

    /// Numbers give way to colours when there is no room for all their columns.
    fn figure(&self, pane: &mut HistogramPane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let sheet = pane.fetch(self, sight)?;
        if self.is_dense || sheet.size()[0] as f32 * LEAST_COLUMN_WIDTH > figure.body.width() {
            HeatMap::new(&sheet, figure.body, sheet.extent).draw(
                &mut figure.drawing,
                &sheet,
                sight.outline,
                figure.colours,
            );
            return Ok(format!("colour: {}", self.spec.statistic.name()));
        }
        let mut table = table::of(&sheet, sight.outline);
        table.columns.iter_mut().for_each(|column| column.heading = column.title.replacen(" to ", " to\n", 1));
        table.draw(&mut figure.drawing, figure.body, figure.colours);
        Ok(self.spec.statistic.name().to_owned())
    }

    fn edit(&mut self, ui: &mut Ui, signals: &SignalEditor) {
        editor::show(ui, &mut self.spec, signals);
    }
}

/// Returns the corners of the cells that were clicked or dragged over.
fn show_heat_map(ui: &Ui, id: ViewId, map: &HeatMap, sheet: &Sheet, scene: &Scene) -> Option<[[usize; 2]; 2]> {
    let mut drawing = Drawing::default();
    map.draw(&mut drawing, sheet, scene.outline, scene.colours);
    let response = scene.plot(ui, id, map.grid, Sense::CLICK | Sense::DRAG);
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

fn show_options(ui: &mut Ui, id: ViewId, view: &mut HistogramView, sheet: Option<&Sheet>, scene: &mut Scene) {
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
