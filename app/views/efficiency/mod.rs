//! The POP efficiencies of the time in sight, and how they change within it.

mod layout;
pub mod tree;

use egui::{RichText, Role, Sense, Ui, WidgetInfo};
use serde::{Deserialize, Serialize};
use trace_core::query::{
    Efficiency, EfficiencyCurveQuery, EfficiencyQuery, Scope, UsefulCounters, UsefulCountersQuery,
};

use super::common::asker::{Fetched, Reply};
use super::common::columns;
use super::common::figure::{Figure, MARGIN};
use super::common::preset::{Preset, Section, lacks_work};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::table::{Row, Table, Touch};
use super::common::view::{Pane, View};
use crate::command::Command;
use crate::drawing::{Drawing, palette, theme};
use crate::jobs::worker::Slot;
use crate::workspace::{Options, Place, Topic, ViewId};

/// How many stretches of time the curves have a point for.
const WINDOWS: u32 = 40;

/// Of the table in a figure.
const FACTORS_WIDTH: f32 = 250.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EfficiencyView;

impl Options for EfficiencyView {
    fn topic(&self) -> Topic {
        Topic::Efficiency
    }

    fn is_analysis(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct EfficiencyPane {
    whole: Slot<EfficiencyQuery>,
    windows: Slot<EfficiencyCurveQuery>,
    counters: Slot<UsefulCountersQuery>,
}

impl Pane for EfficiencyPane {}

impl EfficiencyPane {
    fn fetch(&mut self, sight: &Sight) -> Fetched<(Reply<EfficiencyQuery>, Reply<EfficiencyCurveQuery>)> {
        let scope = Scope::Within(sight.range());
        let whole = sight.asker.ask(&mut self.whole, EfficiencyQuery(scope));
        let windows = sight.asker.ask(&mut self.windows, EfficiencyCurveQuery { scope, windows: WINDOWS });
        Ok((whole?, windows?))
    }

    fn fetch_counters(&mut self, whole: &Efficiency, sight: &Sight) -> Fetched<Option<UsefulCounters>> {
        let reply = sight.asker.ask_extra(&mut self.counters, Some(UsefulCountersQuery(whole.range)))?;
        Ok(reply.filter(|it| it.query.0 == whole.range).and_then(|it| it.answer))
    }
}

impl View for EfficiencyView {
    const NAME: &'static str = "efficiency";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "efficiency",
        title: "Efficiency",
        about: "How much of the threads' time is useful, and whether the rest goes to imbalance or to communication",
        section: Section::Analyses,
        lacks: lacks_work,
        options: |_| Self.into(),
    }];
    type Pane = EfficiencyPane;

    fn show(&mut self, pane: &mut EfficiencyPane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let (whole, windows) = pane.fetch(&scene.sight(id))?;
        let counters = pane.fetch_counters(&whole.answer, &scene.sight(id))?;
        columns::show(ui, [1.0, 2.6], |ui, place| match place {
            0 => show_tree(ui, &whole.answer, counters, scene),
            _ => show_curves(ui, &windows.answer, scene),
        });
        Ok(())
    }

    /// A narrow figure has only the curves.
    fn figure(&self, pane: &mut EfficiencyPane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let (whole, windows) = pane.fetch(sight)?;
        if !figure.is_beside_table {
            figure.paragraph(&whole.answer.judged().sentence(), figure.colours.weak_text);
        }
        if !figure.is_beside_table && figure.body.width() > 2.0 * FACTORS_WIDTH {
            let (left, right) = figure.body.split_left_right_at_x(figure.body.left() + FACTORS_WIDTH);
            table(&whole.answer, pane.fetch_counters(&whole.answer, sight)?).draw(
                &mut figure.drawing,
                left,
                figure.colours,
            );
            figure.body = right.with_min_x(right.left() + MARGIN);
        }
        layout::draw(&mut figure.drawing, figure.body, &windows.answer, figure.colours);
        Ok("under 80% deserves attention".to_owned())
    }
}

fn table(efficiency: &Efficiency, counters: Option<UsefulCounters>) -> Table<'static> {
    let (factors, counters) = (tree::factors(efficiency), tree::counters(efficiency, counters));
    let count = factors.len() + counters.len();
    let row = move |place: usize| {
        let Some(factor) = factors.get(place) else {
            let (name, value, about) = &counters[place - factors.len()];
            return Row { about: format!("{about}.\nClick for its clusters"), ..Row::new(*name, [value.clone()]) };
        };
        Row {
            depth: factor.depth,
            share: factor.value.unwrap_or(0.0),
            swatch: factor.value.map(|_| theme::colour(palette::verdict(!factor.needs_attention()))),
            about: format!("{}.\nClick for a view that shows it", factor.about),
            ..Row::new(factor.name, [tree::percent(factor.value)])
        }
    };
    Table::list(&["Factor", "Value"], count, row)
}

fn show_tree(ui: &mut Ui, efficiency: &Efficiency, counters: Option<UsefulCounters>, scene: &mut Scene) {
    columns::title(
        ui,
        "Time in sight",
        "Each factor is the product of those beneath it. Under 80% deserves attention",
        |_| {},
    );
    ui.label(RichText::new(efficiency.judged().sentence()).size(11.0).weak());
    let factors = tree::factors(efficiency);
    if let Some(Touch::Click(place)) = table(efficiency, counters).show(ui, "factors") {
        let view = match factors.get(place).map_or("", |it| it.name) {
            "" => "clusters",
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
            layout::lines(window).into_iter().map(|(name, value)| format!("{name}: {}\n", tree::percent(value)));
        if response.on_hover_text_at_pointer(lines.collect::<String>() + "Click to zoom to it").clicked() {
            scene.commands.push(Command::Visit(Place { range: Some(window.range), ..Place::default() }));
        }
    }
    drawing.paint(ui.painter());
}
