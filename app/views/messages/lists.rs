//! The lists beside the chart.

use egui::Ui;
use serde::{Deserialize, Serialize};
use trace_core::model::{Level, Outline};
use trace_core::query::{EmptyPair, MessageFit, MessageTimes, Messages, SlowMessage, TinySite};

use super::words;
use crate::drawing::rows::rank_filter;
use crate::drawing::units;
use crate::views::common::list::{self, Line, Touch};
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

type Entry = (Line, Option<Place>);

/// Returns the place that the user clicks.
pub fn show(ui: &mut Ui, messages: &Messages, chosen: &mut MessageList, outline: &Outline) -> Option<Place> {
    let tabs = [
        (MessageList::Outliers, "Outliers", "Messages that take far longer than others of their size"),
        (MessageList::Fits, "Fits", "Latency and bandwidth, for each stretch of sizes between protocol changes"),
        (MessageList::TinySites, "Tiny by site", "The lines that send messages with little or no data"),
        (MessageList::EmptyPairs, "Empty by pair", "The ranks between which messages without data go"),
    ];
    list::title(ui, "", "", |ui| choice(ui, chosen, &tabs));
    let (entries, columns, none): (Vec<Entry>, _, _) = match chosen {
        MessageList::Outliers => (
            messages.outliers.iter().map(|it| outlier(it, &messages.outliers[0], outline)).collect(),
            "Size, and transfer time",
            "No message takes far longer than others of its size",
        ),
        MessageList::Fits => (
            messages.times.iter().flat_map(|times| times.fits.iter().map(move |it| fit(it, times))).collect(),
            "Latency, and bandwidth",
            "A fit needs several messages of each of three sizes",
        ),
        MessageList::TinySites => (
            messages.tiny_sites.iter().map(|it| site(it, messages.count, outline)).collect(),
            "Tiny messages, and the empty ones among them",
            "No message in this range is tiny or empty",
        ),
        MessageList::EmptyPairs => (
            messages.empty_pairs.iter().map(|it| pair(it, messages.empty_count, outline)).collect(),
            "Empty messages",
            "No message in this range is empty",
        ),
    };
    ui.horizontal_wrapped(|ui| {
        ui.add_space(5.0);
        ui.weak(if entries.is_empty() { none } else { columns })
    });
    let line = |place: usize| {
        let Line { name, values, share, about, .. } = &entries[place].0;
        Line { name: name.clone(), values: values.clone(), share: *share, about: about.clone(), ..Line::default() }
    };
    match list::show(ui, "messages", entries.len(), line)? {
        Touch::Click(place) | Touch::DoubleClick(place) => entries[place].1.clone(),
        Touch::Fold(_) => None,
    }
}

fn outlier(slow: &SlowMessage, worst: &SlowMessage, outline: &Outline) -> Entry {
    let (message, time) = (&slow.message, slow.message.transfer.duration() as f64);
    let line = Line {
        name: words::route(outline, Level::Thread, message.sender, message.receiver),
        values: vec![units::bytes(message.bytes as f64), units::duration(time)],
        share: time / worst.message.transfer.duration() as f64,
        about: format!("Its size usually takes {}.\nClick to zoom to it", units::duration(slow.usual_ns)),
        ..Line::default()
    };
    (line, Some(words::place_of(outline, message)))
}

fn fit(fit: &MessageFit, times: &MessageTimes) -> Entry {
    let line = Line {
        name: words::sizes(fit.least_bytes, fit.most_bytes),
        values: vec![units::duration(fit.latency_ns), words::bandwidth(fit)],
        about: format!(
            "{}. For these sizes, time is about latency + size / bandwidth. It is flat where size makes no clear \
             difference",
            times.locality.title()
        ),
        ..Line::default()
    };
    (line, None)
}

fn site(site: &TinySite, all: u64, outline: &Outline) -> Entry {
    let line = Line {
        name: site.name.clone(),
        values: vec![units::count(site.count), units::count(site.empty)],
        share: site.count as f64 / all as f64,
        about: format!(
            "Messages of up to {} B. Sending and receiving them takes {}, not counting waiting.\nClick to zoom to one",
            Messages::TINY_BYTES,
            units::duration(site.call_ns)
        ),
        ..Line::default()
    };
    let ranks = Some(rank_filter(outline, [site.thread]));
    (line, Some(Place { ranks, ..words::place_around(site.example) }))
}

fn pair(pair: &EmptyPair, all: u64, outline: &Outline) -> Entry {
    let line = Line {
        name: words::route(outline, Level::Task, pair.sender, pair.receiver),
        values: vec![units::count(pair.count)],
        share: pair.count as f64 / all as f64,
        about: "Click to zoom to the first".to_owned(),
        ..Line::default()
    };
    let threads = [pair.sender, pair.receiver].map(|task| outline.hierarchy.children(Level::Task, task).start);
    (line, Some(Place { ranks: Some(rank_filter(outline, threads)), ..words::place_around(pair.example) }))
}
