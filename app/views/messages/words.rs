//! What the window and the command line both say about messages, and where they lead.

use trace_core::model::{Level, Outline, TimeRange, units};
use trace_core::query::{MessageFit, Messages, ProtocolChange, TimedMessage};

use crate::drawing::rows::rank_filter;
use crate::workspace::Place;

pub const TRANSFER_TIME: &str = "Transfer time runs from when both partners are ready until the message has arrived, \
                                 so it holds no waiting for a late partner";

pub fn summary(messages: &Messages) -> String {
    let counts = [
        (messages.protocol_changes.len() as u64, "protocol change"),
        (messages.outlier_count, "outlier"),
        (messages.empty_count, "empty message"),
    ];
    let found = counts.into_iter().filter(|(count, _)| *count > 0);
    let all = [(messages.count, "message")].into_iter().chain(found);
    all.map(|(count, noun)| units::counted(count, noun)).collect::<Vec<_>>().join(", ")
}

pub fn untimed(count: u64) -> String {
    format!("{} cannot be timed, because the processes' clocks disagree", units::counted(count, "message"))
}

/// Why there are no transfer times.
pub fn why_empty(messages: &Messages, outline: &Outline) -> String {
    match (messages.untimed, outline.counts.messages) {
        (0, 0) => "The trace has no point-to-point messages".to_owned(),
        (0, _) => "No message with a recorded receive is sent in this range".to_owned(),
        (count, _) => untimed(count),
    }
}

pub fn sizes(least: i64, most: i64) -> String {
    let [least, most] = [least, most].map(|bytes| units::bytes(bytes as f64));
    if least == most { least } else { format!("{least} to {most}") }
}

pub fn bandwidth(fit: &MessageFit) -> String {
    fit.bytes_per_second.map_or("flat".to_owned(), |rate| format!("{}/s", units::bytes(rate)))
}

pub fn change(change: &ProtocolChange) -> String {
    format!(
        "{}, time jumps from {} at {} to {} at {}: the protocol probably changes.",
        change.locality.title(),
        units::duration(change.below_ns),
        units::bytes(change.below_bytes as f64),
        units::duration(change.above_ns),
        units::bytes(change.bytes as f64),
    )
}

pub fn route(outline: &Outline, level: Level, sender: u32, receiver: u32) -> String {
    format!("{} to {}", outline.row_name(level, sender), outline.row_name(level, receiver))
}

/// A message's time with as much again on each side.
pub fn place_around(range: TimeRange) -> Place {
    let margin = range.duration().max(100);
    Place { range: Some(TimeRange::new((range.start - margin).max(0), range.end + margin)), ..Place::default() }
}

pub fn place_of(outline: &Outline, message: &TimedMessage) -> Place {
    Place { ranks: Some(rank_filter(outline, [message.sender, message.receiver])), ..place_around(message.transfer) }
}
