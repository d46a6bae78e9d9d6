//! The worst instances that Scalasca lists in `trace.stat`, for the selected metric.

use egui::{RichText, Ui};
use trace_core::model::units;
use trace_core::query::Severity;

use crate::views::common::table::{Column, Row, Table, Touch};
use crate::views::common::widgets::toolbar;
use crate::views::runs::OpenedProfile;

/// Returns the place among all instances of the one that is clicked.
pub fn show(ui: &mut Ui, opened: &OpenedProfile, metric: usize, has_trace: bool) -> Option<usize> {
    let metrics = opened.profile.metrics();
    let title = |it: &Severity| {
        metrics.subtree(metric).find(|&own| metrics[own].name == it.metric).map(|own| &metrics[own].title)
    };
    let mut listed: Vec<_> =
        opened.instances.iter().enumerate().filter_map(|(place, it)| Some((place, it, title(it)?))).collect();
    listed.sort_by_key(|it| std::cmp::Reverse(it.1.duration_ns));
    toolbar(ui, |ui| {
        ui.label(RichText::new("Worst instances").strong());
        ui.add_space(6.0);
        ui.weak(format!("{} of {} in trace.stat", listed.len(), metrics[metric].title));
    });
    let columns = [
        Column::left("Function", 420.0, "").shrinking(),
        Column::right("Rank", 44.0, ""),
        Column::right("At", 74.0, "When the call was entered"),
        Column::right("Severity", 66.0, "For a collective, summed over the ranks"),
    ];
    let row = |place: usize| {
        let (_, it, title) = listed[place];
        let [at, length] = [units::time_at_scale(it.enter_ns, it.duration_ns), units::duration(it.duration_ns as f64)];
        let about = if has_trace { "Click to see it on the timeline" } else { "There is no trace beside this file" };
        let row = Row::new(title, [it.function.clone().unwrap_or_default(), it.rank.to_string(), at, length]);
        Row { share: it.duration_ns as f64 / listed[0].1.duration_ns as f64, about: about.to_owned(), ..row }
    };
    let touch =
        Table::new(Column::left("Pattern", 200.0, "").shrinking(), columns, listed.len(), row).show(ui, "instances");
    touch.and_then(Touch::clicked_row).filter(|_| has_trace).map(|row| listed[row].0)
}
