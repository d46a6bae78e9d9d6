//! The clusters of bursts from run to run: which stops scaling, and why.

use trace_core::model::units;
use trace_core::runs::{Factor, Scaling, TrackedCluster, TrackedPoint};

use crate::drawing::chart::{Chart, Series};
use crate::drawing::palette::curve_colour;
use crate::drawing::theme;
use crate::views::clusters::table::places_in_words;
use crate::views::common::table::{Column, Ink, Row, Table};
use crate::views::runs::words;

/// By its clusters in the last run.
fn name(it: &TrackedCluster) -> String {
    let numbers: Vec<String> =
        it.points.last().into_iter().flat_map(|point| &point.clusters).map(u8::to_string).collect();
    match &numbers[..] {
        [] => "Small bursts".to_owned(),
        [one] => format!("Cluster {one}"),
        _ => format!("Clusters {}", numbers.join(", ")),
    }
}

fn reason(limit: Factor) -> &'static str {
    match limit {
        Factor::InstructionScaling => "more instructions",
        Factor::IpcScaling => "lower IPC",
        Factor::FrequencyScaling => "slower clock",
        _ => "more time",
    }
}

fn ends(it: &TrackedCluster) -> [&TrackedPoint; 2] {
    [&it.points[0], &it.points[it.points.len() - 1]]
}

/// Names the part that loses the most time.
pub fn verdict(scaling: &Scaling) -> String {
    let loss = |it: &TrackedCluster| ends(it)[1].share * (1.0 - ends(it)[1].computation_scaling.unwrap_or(1.0));
    let limited = scaling.clusters.iter().filter_map(|it| Some((it, it.limit?)));
    match limited.max_by(|one, other| loss(one.0).total_cmp(&loss(other.0))) {
        _ if scaling.clusters.is_empty() => {
            "Clusters are followed only if every run is a trace that says when its threads compute.".to_owned()
        }
        None => {
            let followed = scaling.clusters.iter().map(|it| ends(it)[1]).filter(|it| it.computation_scaling.is_some());
            match followed.map(|it| it.share).reduce(|sum, share| sum + share) {
                None => "No cluster of the last run is at the same place in the code as one of the first.".to_owned(),
                Some(share) => format!(
                    "The clusters that can be followed have {} of the last run's useful time. Each scales by 80% or more.",
                    words::share(share)
                ),
            }
        }
        Some((it, limit)) => {
            let (scales, share) =
                (words::share(ends(it)[1].computation_scaling.unwrap_or(1.0)), words::share(ends(it)[1].share));
            let (name, reason) = (name(it), reason(limit));
            format!(
                "The largest loss is in {name} of the last run, with {share} of its useful time. That scales by {scales}, through {reason}."
            )
        }
    }
}

pub fn table(scaling: &Scaling, selected: Option<usize>) -> Table<'_> {
    let last = units::number(scaling.points.last().map_or(0.0, |point| point.parameter));
    let factor = |title: &str, factor: Factor| Column::right(title, 76.0, factor.about()).shrinking_to(60.0);
    let columns = [
        Column::right(format!("Share at {last}"), 84.0, "Of the useful time"),
        factor("Scaling", Factor::ComputationScaling),
        factor("Instr.", Factor::InstructionScaling),
        factor("IPC", Factor::IpcScaling),
        factor("Clock", Factor::FrequencyScaling),
        Column::right("IPC, first to last", 110.0, ""),
        Column::left("Stops scaling by", 120.0, "Under 80%: what changes most"),
        Column::left("Place in the code", 420.0, "Clusters are followed by their places").shrinking_to(60.0),
    ];
    Table::new(Column::left("In the last run", 130.0, ""), columns, scaling.clusters.len(), move |place| {
        let it = &scaling.clusters[place];
        let [first, last] = ends(it);
        let factors = [last.computation_scaling, last.instruction_scaling, last.ipc_scaling, last.frequency_scaling];
        let factors =
            factors.map(|it| (it.map(words::share).unwrap_or_default(), Ink::marked_if(it.is_some_and(|it| it < 0.8))));
        let rest = [
            (
                first.ipc.zip(last.ipc).map(|(first, last)| format!("{first:.2} to {last:.2}")).unwrap_or_default(),
                Ink::Plain,
            ),
            (it.limit.map_or("", reason).to_owned(), Ink::Marked),
            (places_in_words(it.places.iter()), Ink::Plain),
        ];
        Row {
            swatch: Some(theme::colour(curve_colour(place))),
            share: last.share,
            is_selected: selected == Some(place),
            about: it.places[..it.places.len().min(8)].join("\n"),
            ..Row::new(name(it), [(words::share(last.share), Ink::Plain)].into_iter().chain(factors).chain(rest))
        }
    })
}

/// Computation scaling and, with counters, instruction scaling and the IPC, of the selected part or of the largest.
pub fn charts(scaling: &Scaling, selected: Option<usize>) -> Vec<Chart> {
    let shown = selected.map_or(0..scaling.clusters.len().min(super::plots::MOST_CURVES), |place| place..place + 1);
    let chart = |title: &str, value: fn(&TrackedPoint) -> Option<f64>, format_y: fn(f64) -> String| {
        let series = |place: usize| {
            let points = scaling.points.iter().zip(&scaling.clusters[place].points);
            let dots: Vec<[f64; 2]> = points.filter_map(|(point, own)| Some([point.parameter, value(own)?])).collect();
            Series {
                label: name(&scaling.clusters[place]),
                colour: curve_colour(place),
                solid: dots.clone(),
                dots,
                dashed: Vec::new(),
            }
        };
        Chart {
            x_title: format!("{} (p)", words::parameter(scaling)),
            y_title: title.to_owned(),
            x_ticks: scaling.points.iter().map(|point| point.parameter).collect(),
            projected_from: None,
            format_y,
            series: shown.clone().map(series).collect(),
        }
    };
    let all = [
        chart(Factor::ComputationScaling.title(), |it| it.computation_scaling, units::whole_percent),
        chart(Factor::InstructionScaling.title(), |it| it.instruction_scaling, units::whole_percent),
        chart("IPC", |it| it.ipc, units::number),
    ];
    all.into_iter().filter(|chart| chart.series.iter().any(|it| !it.dots.is_empty())).collect()
}
