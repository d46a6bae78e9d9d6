//! The first pane: which problem.

use egui::{Align, Layout, RichText, Ui};
use trace_core::model::{Pattern, units};
use trace_core::query::{Metric, ScalascaReport, WaitSummary};

use super::instances::DOUBLE_CLICK;
use super::options::WaitsView;
use crate::drawing::{palette, theme};
use crate::views::common::columns;
use crate::views::common::table::{Row, Table, Touch};

/// Each metric with its depth. Patterns that neither analysis found are left out, and the largest come first.
pub fn listed(summary: &WaitSummary, report: Option<&ScalascaReport>, chosen: Metric) -> Vec<(u32, Metric)> {
    let is_reported = |pattern: Pattern| report.and_then(|it| it.patterns.get(&pattern)).is_some_and(|&time| time > 0);
    let occurs = |&(_, metric): &(u32, Metric)| match metric {
        _ if metric == chosen || summary.value(metric) > 0 => true,
        Metric::Pattern(pattern) => is_reported(pattern),
        _ => metric != Metric::Measurement,
    };
    let mut patterns: Vec<Pattern> = Pattern::ALL.iter().copied().filter(|pattern| pattern.adds_up()).collect();
    patterns.sort_by_key(|&pattern| std::cmp::Reverse(summary.value(Metric::Pattern(pattern))));
    let with_parts = |pattern: Pattern| {
        let part = (pattern == Pattern::LateSender).then_some((2, Metric::Pattern(Pattern::LateSenderWrongOrder)));
        [(1, Metric::Pattern(pattern))].into_iter().chain(part)
    };
    let others = [
        (0, Metric::Cost),
        (1, Metric::ShortTermCost),
        (1, Metric::LongTermCost),
        (0, Metric::CriticalPath),
        (1, Metric::CriticalImbalance),
        (0, Metric::Direct),
        (0, Metric::Indirect),
        (0, Metric::Propagating),
        (0, Metric::Terminal),
        (0, Metric::Measurement),
        (0, Metric::Pattern(Pattern::BarrierCompletion)),
        (0, Metric::Pattern(Pattern::NxnCompletion)),
        (0, Metric::Time),
    ];
    [(0, Metric::Waiting)]
        .into_iter()
        .chain(patterns.into_iter().flat_map(with_parts))
        .chain(others)
        .filter(occurs)
        .collect()
}

pub fn table<'a>(
    metrics: &'a [(u32, Metric)],
    summary: &'a WaitSummary,
    report: Option<&'a ScalascaReport>,
    chosen: Metric,
) -> Table<'a> {
    let row = move |place: usize| {
        let (depth, metric) = metrics[place];
        let (value, (name, about)) = (summary.value(metric) as f64, metric.words());
        let pattern = if let Metric::Pattern(pattern) = metric { Some(pattern) } else { None };
        let theirs = report.map(|report| {
            pattern.and_then(|it| report.patterns.get(&it)).map_or(String::new(), |&time| units::duration(time as f64))
        });
        let share = value / summary.time_ns.max(1) as f64;
        let count = pattern
            .and_then(|it| summary.patterns.get(&it))
            .map(|it| format!(", in {}", units::counted(it.count, "wait")));
        Row {
            depth,
            share: value / summary.waiting.total_ns.max(1) as f64,
            swatch: pattern.map(|pattern| theme::colour(palette::of_name(pattern.title()))),
            is_selected: metric == chosen,
            about: format!(
                "{about}.\n{} of all time{}.\n{DOUBLE_CLICK}",
                units::percent(share),
                count.unwrap_or_default()
            ),
            ..Row::new(name, [units::duration(value)].into_iter().chain(theirs))
        }
    };
    let titles: &[&str] = if report.is_some() { &["Problem", "Weft", "Scalasca"] } else { &["Problem", "Time"] };
    Table::list(titles, metrics.len(), row)
}

/// Returns whether the user asks for the worst wait of the choice.
pub fn show(
    ui: &mut Ui,
    summary: &WaitSummary,
    report: Option<&ScalascaReport>,
    is_whole_run: bool,
    view: &mut WaitsView,
) -> bool {
    columns::title(ui, "Problem", "Summed over all threads, for the time in sight", |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let note = if is_whole_run { "Weft      Scalasca  " } else { "Weft      Scalasca, whole run  " };
            report.map(|it| ui.label(RichText::new(note).size(11.0).weak()).on_hover_text(it.files.join(" and ")))
        });
    });
    let metrics = listed(summary, report, view.metric);
    let touch = table(&metrics, summary, report, view.metric).show(ui, "problems");
    if let Some(Touch::Click(place) | Touch::DoubleClick(place)) = touch
        && metrics[place].1 != view.metric
    {
        (view.metric, view.path, view.task) = (metrics[place].1, None, None);
    }
    matches!(touch, Some(Touch::DoubleClick(_)))
}
