//! The last pane: the worst waits of what the others have chosen, or those that Scalasca lists.

use egui::Ui;
use trace_core::model::{Level, Outline, Pattern, units};
use trace_core::query::{Metric, ScalascaInstance, ScalascaReport, WaitInstance};

use super::options::WaitsView;
use crate::command::Command;
use crate::drawing::{palette, theme};
use crate::views::common::columns;
use crate::views::common::scene::Scene;
use crate::views::common::table::{Row, Table, Touch};
use crate::views::common::widgets::choice;
use crate::workspace::Place;

/// Ends the tooltips of the other panes, whose lines lead here.
pub const DOUBLE_CLICK: &str = "Double-click to go to its worst wait";

pub fn show(
    ui: &mut Ui,
    worst: Option<&[WaitInstance]>,
    report: Option<&ScalascaReport>,
    view: &mut WaitsView,
    scene: &mut Scene,
) {
    let sources = [(false, "Weft", "As found here"), (true, "Scalasca", "As listed in trace.stat")];
    columns::title(ui, "Worst waits", "Click one to see it on the timelines, with its cause", |ui| {
        report.into_iter().for_each(|_| choice(ui, &mut view.lists_scalascas, &sources));
    });
    match (report.filter(|_| view.lists_scalascas), worst) {
        (Some(report), _) => show_scalascas(ui, report, view.metric, scene),
        (None, Some([])) if matches!(view.metric, Metric::Pattern(it) if it.is_completion()) => {
            ui.weak(" No thread causes a completion.");
        }
        (None, Some([])) => _ = ui.weak(" There are none in sight."),
        (None, Some(worst)) => show_ours(ui, worst, scene),
        (None, None) => {}
    }
}

fn swatch(pattern: Pattern) -> egui::Color32 {
    theme::colour(palette::of_name(pattern.title()))
}

fn name(wait: &WaitInstance, outline: &Outline) -> String {
    let call = wait.place.split(" at ").next().unwrap_or_default();
    let what = if wait.pattern == Pattern::OmpIdle { "idle".to_owned() } else { format!("in {call}") };
    format!("{} {what}", outline.row_name(Level::Thread, wait.thread))
}

/// `followed` is the wait whose trail the user is on.
pub fn table<'a>(worst: &'a [WaitInstance], followed: Option<&'a WaitInstance>, outline: &'a Outline) -> Table<'a> {
    let longest = worst.iter().map(|wait| wait.range.duration()).max().unwrap_or(1) as f64;
    let row = move |place: usize| {
        let wait = &worst[place];
        Row {
            share: wait.range.duration() as f64 / longest,
            swatch: Some(swatch(wait.pattern)),
            is_selected: followed == Some(wait),
            about: format!("At {}. {}", units::duration(wait.range.start as f64), wait.explanation(outline)),
            ..Row::new(name(wait, outline), [units::duration(wait.range.duration() as f64)])
        }
    };
    Table::list(&["Worst waits", "Time"], worst.len(), row)
}

fn show_ours(ui: &mut Ui, worst: &[WaitInstance], scene: &mut Scene) {
    let followed = scene.trail.and_then(|trail| trail.chain.first());
    if let Some(Touch::Click(place)) = table(worst, followed, scene.outline).show(ui, "worst") {
        scene.commands.push(Command::Visit(Place::of_wait(worst[place].thread, worst[place].range.start)));
    }
}

fn show_scalascas(ui: &mut Ui, report: &ScalascaReport, metric: Metric, scene: &mut Scene) {
    report.warnings.iter().take(3).for_each(|warning| drop(ui.colored_label(ui.visuals().warn_fg_color, warning)));
    let is_chosen = |pattern: Option<Pattern>| !matches!(metric, Metric::Pattern(chosen) if pattern != Some(chosen));
    let instances: Vec<_> = report.instances.iter().filter(|it| is_chosen(it.listed.pattern)).collect();
    if instances.is_empty() {
        return drop(ui.weak(" The report lists none."));
    }
    let row = |place: usize| {
        let (listed, is_found) = (&instances[place].listed, instances[place].found.is_some());
        let title = listed.pattern.map_or(listed.metric.as_str(), |pattern| pattern.title());
        let function = listed.function.as_ref().map_or(String::new(), |name| format!(" in {name}"));
        Row {
            swatch: listed.pattern.map(swatch),
            about: if is_found { "Click to go to it" } else { ScalascaInstance::NO_MATCH }.to_owned(),
            ..Row::new(
                format!("{}Rank {}, {title}{function}", if is_found { "" } else { "No match: " }, listed.rank),
                [units::duration(listed.duration_ns as f64)],
            )
        }
    };
    if let Some(Touch::Click(place)) = Table::list(&["Instance", "Time"], instances.len(), row).show(ui, "scalasca") {
        scene.commands.push(match instances[place].found {
            Some((thread, range)) => Command::Visit(Place::of_instance(instances[place].listed.pattern, thread, range)),
            None => Command::Tell("That instance is not in this trace", ScalascaInstance::NO_MATCH.to_owned()),
        });
    }
}
