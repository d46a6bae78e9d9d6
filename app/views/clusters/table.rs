//! The clusters as a table.

use trace_core::model::units;
use trace_core::query::{Basis, Cluster, Clusters};
use trace_core::signal::cluster_name;

use crate::drawing::{palette, theme};
use crate::views::common::table::{Column, Row, Table};

/// The clusters, and then the rest.
pub fn all(found: &Clusters) -> impl Iterator<Item = &Cluster> {
    found.clusters.iter().chain(&found.rest)
}

pub fn summary(found: &Clusters) -> String {
    let count = units::counted(found.clusters.len() as u64, "cluster");
    match found.basis {
        _ if all(found).next().is_none() => "No thread computes in this range.".to_owned(),
        Basis::Counters => format!("{count}, by instructions and IPC."),
        Basis::Duration => format!("{count}, by duration, since the bursts have no counters."),
    }
}

/// The first place, and how many follow.
pub fn places_in_words<'a>(mut places: impl ExactSizeIterator<Item = &'a String>) -> String {
    let first = places.next().map_or(String::new(), |it| units::short_name(it));
    if places.len() == 0 { first } else { format!("{first}, and {} more", places.len()) }
}

pub fn of<'a>(found: &'a Clusters, is_picked: impl Fn(&Cluster) -> bool) -> Table<'a> {
    let has_counters = all(found).any(|it| it.ipc.is_some());
    let numbers = [
        ("Share", 50.0, "Of the useful time"),
        ("Bursts", 54.0, ""),
        ("Duration", 62.0, "Of its mean burst"),
        ("Balance", 56.0, "The mean thread's time in it, over that of the thread with the most"),
        ("Instr.", 54.0, "The instructions of its mean burst"),
        ("IPC", 38.0, "Instructions for each cycle"),
        ("GHz", 38.0, "Cycles for each nanosecond"),
    ];
    let count = if has_counters { numbers.len() } else { 4 };
    let columns = numbers[..count].iter().map(|&(title, width, about)| Column::right(title, width, about));
    let place = Column::left("Place in the code", 480.0, "The function that it is in, and the MPI call that follows")
        .shrinking_to(60.0);
    let picked = all(found).position(is_picked);
    let clusters: Vec<&Cluster> = all(found).collect();
    Table::new(Column::left("Cluster", 90.0, ""), columns.chain([place]), clusters.len(), move |place| {
        let (it, two_decimals) = (clusters[place], |value: f64| format!("{value:.2}"));
        let cells = [
            Some(format!("{:.1}%", it.share * 100.0)),
            Some(units::count(it.bursts)),
            Some(units::duration(it.duration_ns)),
            Some(units::whole_percent(it.balance)),
            it.instructions.map(units::large_count),
            it.ipc.map(two_decimals),
            it.frequency_ghz.map(two_decimals),
        ];
        let cells = cells.into_iter().take(count).map(Option::unwrap_or_default);
        let places: Vec<String> =
            it.places.iter().take(8).map(|(name, share)| format!("{}: {name}", units::whole_percent(*share))).collect();
        Row {
            swatch: Some(theme::colour(palette::cluster(it.number))),
            share: it.share,
            is_selected: picked == Some(place),
            about: places.join("\n"),
            ..Row::new(cluster_name(it.number), cells.chain([places_in_words(it.places.iter().map(|it| &it.0))]))
        }
    })
}
