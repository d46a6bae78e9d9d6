//! Where the tables and the plots of each page go.

use egui::{Rect, Role, Sense, Ui, UiBuilder, WidgetInfo};
use trace_core::model::units;
use trace_core::runs::{Factor, Scaling};

use super::{heat_map, plots, tracking};
use crate::drawing::Drawing;
use crate::drawing::chart::Chart;
use crate::drawing::theme::Colours;
use crate::views::common::table::{Table, Touch};
use crate::views::common::widgets::toolbar;
use crate::views::runs::words;

pub const PLOT_ALONE: &str = "Click a row of the list to plot it alone, and again to go back";

/// How near the pointer must be to a dot to read it.
const REACH: f32 = 12.0;
const LEAST_WIDTH_OF_A_PLOT: f32 = 300.0;

/// The places of POP's table and, if there is room, of the speed-up.
fn split_for_table(rect: Rect, scaling: &Scaling) -> (Rect, Option<Rect>) {
    let (table, beside) = rect.split_left_right_at_x(rect.left() + heat_map::width(scaling).max(rect.width() * 0.58));
    if beside.width() >= LEAST_WIDTH_OF_A_PLOT { (table, Some(beside)) } else { (rect, None) }
}

pub fn efficiency_figure(drawing: &mut Drawing, rect: Rect, scaling: &Scaling, colours: Colours) {
    let (table, beside) = split_for_table(rect, scaling);
    heat_map::draw(drawing, table, scaling, colours);
    beside.into_iter().for_each(|rect| _ = plots::speed_up(scaling).draw(drawing, rect, colours));
}

pub fn side_by_side(charts: Vec<Chart>, rect: Rect) -> impl Iterator<Item = (Chart, Rect)> {
    let width = rect.width() / charts.len() as f32;
    let left = move |place: u8| rect.left() + width * f32::from(place);
    charts.into_iter().zip((0..).map(move |place| rect.with_min_x(left(place)).with_max_x(left(place + 1))))
}

/// Returns the row that is clicked, and the room below the list.
pub fn show_list(ui: &mut Ui, table: &Table, salt: &str) -> (Option<usize>, Rect) {
    let (list, below) = ui.available_rect_before_wrap().split_top_bottom_at_fraction(0.4);
    ui.painter().hline(list.x_range(), below.top(), (1.0, Colours::of(ui.visuals()).line));
    let touch = table.show(&mut ui.new_child(UiBuilder::new().max_rect(list.shrink(2.0))), salt);
    (touch.and_then(Touch::clicked_row), below)
}

pub fn show_clusters(ui: &mut Ui, scaling: &Scaling, selected: &mut Option<usize>) {
    toolbar(ui, |ui| _ = ui.label(tracking::verdict(scaling)));
    selected.take_if(|place| *place >= scaling.clusters.len());
    let (clicked, below) = show_list(ui, &tracking::table(scaling, *selected), "clusters");
    *selected = if clicked == *selected { None } else { clicked.or(*selected) };
    for (chart, rect) in side_by_side(tracking::charts(scaling, *selected), below) {
        show_chart(ui, rect, &chart, &chart.y_title, PLOT_ALONE);
    }
}

pub fn show_chart(ui: &Ui, rect: Rect, chart: &Chart, title: &str, about: &str) {
    let mut drawing = Drawing::default();
    let dots = chart.draw(&mut drawing, rect, Colours::of(ui.visuals()));
    drawing.paint(&ui.painter_at(rect));
    let response = ui.interact(rect, ui.scope_id().with(title), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("{title} plot")));
    let Some(pointer) = response.hover_pos() else { return };
    let near = dots.into_iter().filter(|dot| dot.0.distance(pointer) < REACH);
    response.on_hover_text_at_pointer(match near.min_by_key(|dot| dot.0.distance_sq(pointer) as u32) {
        Some((_, series, [x, y])) => {
            format!("{}: {} at p = {}", chart.series[series].label, (chart.format_y)(y), units::number(x))
        }
        None => about.to_owned(),
    });
}

pub fn show_efficiency(ui: &Ui, scaling: &Scaling) {
    let (rect, beside) = split_for_table(ui.available_rect_before_wrap(), scaling);
    let about = "How many times faster than the first run. Ideally, twice the threads give twice the speed";
    beside.into_iter().for_each(|rect| show_chart(ui, rect, &plots::speed_up(scaling), "Speed-up", about));
    let mut drawing = Drawing::default();
    let rows = heat_map::draw(&mut drawing, rect, scaling, Colours::of(ui.visuals()));
    drawing.paint(&ui.painter_at(rect));
    let spoken = |factor: Factor| {
        let values = scaling.points.iter().map(|it| it.efficiency.get(&factor).map(|&value| words::share(value)));
        let values: Vec<String> = values.map(|value| value.unwrap_or("not known".to_owned())).collect();
        format!("{}: {}", factor.title(), values.join(", "))
    };
    for (row, factor) in rows {
        let response = ui.interact(row, ui.scope_id().with(factor.title()), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::ListItem, true, spoken(factor)));
        response.on_hover_text_at_pointer(format!(
            "{}. Under 80% deserves attention.\n{}",
            factor.about(),
            spoken(factor)
        ));
    }
}
