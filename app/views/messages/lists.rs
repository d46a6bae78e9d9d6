//! The lists beside the chart.

use egui::Ui;
use serde::{Deserialize, Serialize};
use trace_core::model::{Level, Outline, units};
use trace_core::query::{EmptyPair, MessageFit, MessageTimes, Messages, SlowMessage, TinySite};

use super::words;
use crate::drawing::rows::rank_filter;
use crate::views::common::columns;
use crate::views::common::table::{Row, Table};
use crate::views::common::widgets::choice;
use crate::workspace::Place;

/// What is listed beside the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MessageList {
    Outliers,
    Fits,
    TinySites,
    EmptyPairs,
}

/// A row, and where a click on it leads.
type Entry<'a> = (Row<'a>, Option<Place>);

/// Returns the place that the user clicks.
pub fn show(ui: &mut Ui, messages: &Messages, chosen: &mut MessageList, outline: &Outline) -> Option<Place> {
    let tabs = [
        (MessageList::Outliers, "Outliers", "Messages that take far longer than others of their size"),
        (MessageList::Fits, "Fits", "Latency and bandwidth, for each stretch of sizes between protocol changes"),
        (MessageList::TinySites, "Tiny by site", "The lines that send messages with little or no data"),
        (MessageList::EmptyPairs, "Empty by pair", "The ranks between which messages without data go"),
    ];
    columns::title(ui, "", "", |ui| choice(ui, chosen, &tabs));
    let fits: Vec<_> = messages.times.iter().flat_map(|times| times.fits.iter().map(move |it| (it, times))).collect();
    let (count, titles, about, none): (_, &[&str], _, _) = match chosen {
        MessageList::Outliers => (
            messages.outliers.len(),
            &["Message", "Size", "Time"],
            "Size, and transfer time",
            "No message takes far longer than others of its size",
        ),
        MessageList::Fits => (
            fits.len(),
            &["Sizes", "Latency", "Bandwidth"],
            "Latency, and bandwidth",
            "A fit needs several messages of each of three sizes",
        ),
        MessageList::TinySites => (
            messages.tiny_sites.len(),
            &["Site", "Tiny", "Empty"],
            "Tiny messages, and the empty ones among them",
            "No message in this range is tiny or empty",
        ),
        MessageList::EmptyPairs => {
            (messages.empty_pairs.len(), &["Pair", "Empty"], "Empty messages", "No message in this range is empty")
        }
    };
    ui.horizontal_wrapped(|ui| {
        ui.add_space(5.0);
        ui.weak(if count == 0 { none } else { about })
    });
    let entry = |place: usize| match chosen {
        MessageList::Outliers => outlier(&messages.outliers[place], &messages.outliers[0], outline),
        MessageList::Fits => fit(fits[place].0, fits[place].1),
        MessageList::TinySites => site(&messages.tiny_sites[place], messages.count, outline),
        MessageList::EmptyPairs => pair(&messages.empty_pairs[place], messages.empty_count, outline),
    };
    let touch = Table::list(titles, count, |place| entry(place).0).show(ui, "messages")?;
    entry(touch.clicked_row()?).1
}

fn outlier<'a>(slow: &SlowMessage, worst: &SlowMessage, outline: &Outline) -> Entry<'a> {
    let (message, time) = (&slow.message, slow.message.transfer.duration() as f64);
    let row = Row {
        share: time / worst.message.transfer.duration() as f64,
        about: format!("Its size usually takes {}.\nClick to zoom to it", units::duration(slow.usual_ns)),
        ..Row::new(
            words::route(outline, Level::Thread, message.sender, message.receiver),
            [units::bytes(message.bytes as f64), units::duration(time)],
        )
    };
    (row, Some(words::place_of(outline, message)))
}

fn fit<'a>(fit: &MessageFit, times: &MessageTimes) -> Entry<'a> {
    let row = Row {
        about: format!(
            "{}. For these sizes, time is about latency + size / bandwidth. It is flat where size makes no clear \
             difference",
            times.locality.title()
        ),
        ..Row::new(
            words::sizes(fit.least_bytes, fit.most_bytes),
            [units::duration(fit.latency_ns), words::bandwidth(fit)],
        )
    };
    (row, None)
}

fn site<'a>(site: &TinySite, all: u64, outline: &Outline) -> Entry<'a> {
    let row = Row {
        share: site.count as f64 / all as f64,
        about: format!(
            "Messages of up to {} B. Sending and receiving them takes {}, not counting waiting.\nClick to zoom to one",
            Messages::TINY_BYTES,
            units::duration(site.call_ns)
        ),
        ..Row::new(&site.name, [units::count(site.count), units::count(site.empty)])
    };
    let ranks = Some(rank_filter(outline, [site.thread]));
    (row, Some(Place { ranks, ..words::place_around(site.example) }))
}

fn pair<'a>(pair: &EmptyPair, all: u64, outline: &Outline) -> Entry<'a> {
    let row = Row {
        share: pair.count as f64 / all as f64,
        about: "Click to zoom to the first".to_owned(),
        ..Row::new(words::route(outline, Level::Task, pair.sender, pair.receiver), [units::count(pair.count)])
    };
    let threads = [pair.sender, pair.receiver].map(|task| outline.hierarchy.children(Level::Task, task).start);
    (row, Some(Place { ranks: Some(rank_filter(outline, threads)), ..words::place_around(pair.example) }))
}
