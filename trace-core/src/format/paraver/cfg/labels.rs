//! Values and ranges as Paraver words them in its reports, which scripts match letter for letter.

use crate::model::{EventType, Outline};
use crate::summary::signal::DerivedFunction::{ControlledAverage, ControlledEnumerate};
use crate::summary::signal::{Meaning, Signal, TimeUnit};
use crate::summary::table::Bins;

pub struct BinLabels<'a> {
    outline: &'a Outline,
    bins: Bins,
    meaning: Meaning,
    /// The types whose labels name the values.
    event_types: Vec<EventType>,
    is_short: bool,
}

impl<'a> BinLabels<'a> {
    /// `unit` is that of the window, in which Paraver takes all its times to be.
    pub fn new(outline: &'a Outline, signal: &Signal, unit: TimeUnit, bins: Bins, is_short: bool) -> Self {
        // Paraver takes a derived window to mean what its first parent does.
        let origin = signal.origin(|signal| match signal {
            Signal::Derived { function, operands } if !matches!(function, ControlledEnumerate | ControlledAverage) => {
                Some(&operands[0].signal)
            }
            _ => None,
        });
        let meaning = match origin.own_meaning() {
            Meaning::Duration(_) => Meaning::Duration(unit),
            Meaning::Bandwidth(_) => Meaning::Bandwidth(unit),
            other => other,
        };
        let filter = signal.source().1;
        let mut event_types = if filter.event_types.values.is_empty() { Vec::new() } else { filter.types_in(outline) };
        if event_types.is_empty() {
            event_types.extend(outline.labels.events.keys());
        }
        Self { outline, bins, meaning, event_types, is_short }
    }

    pub fn label(&self, bin: u32) -> String {
        let start = self.bins.start(bin);
        if self.bins.are_single_values() {
            return self.value(start);
        }
        let end = start + self.bins.width;
        let (end, bracket) = if end >= self.bins.most { (self.bins.most, ']') } else { (end, ')') };
        format!("[{}..{}{bracket}", grouped(start, 2), grouped(end, 2))
    }

    fn value(&self, value: f64) -> String {
        let (labels, whole, number) = (&self.outline.labels, value as i64, grouped(value, 0));
        match self.meaning {
            Meaning::State => labels.states.get(&whole).cloned().unwrap_or_else(|| format!("Unknown state {number}")),
            Meaning::EventType => {
                labels.events.get(&(whole as EventType)).map_or_else(|| format!("type {number}"), |it| it.name.clone())
            }
            Meaning::EventValue => match self.event_types.iter().find_map(|&it| labels.value_table(it)?.get(&whole)) {
                Some(label) if self.is_short => without_brackets(label),
                Some(label) => label.clone(),
                None => format!("value {number}"),
            },
            Meaning::Row(level) => {
                match u32::try_from(whole - 1).ok().filter(|&row| row < self.outline.hierarchy.rows(level)) {
                    Some(row) => self.outline.paraver_row_name(level, row),
                    None => format!(
                        "Not valid {}: {}",
                        format!("{level:?}").to_lowercase(),
                        if whole == 0 { 65_536 } else { whole }
                    ),
                }
            }
            Meaning::Duration(unit) => {
                format!("{} {}", grouped(value, if unit == TimeUnit::Nanoseconds { 0 } else { 2 }), unit.symbol())
            }
            Meaning::Bytes => format!("{number} bytes"),
            Meaning::Bandwidth(unit) => {
                format!(
                    "{number} {}",
                    ["GB/sec", "MB/sec", "KB/sec", "bytes/sec", "bytes/min", "bytes/hour", "bytes/day"][unit as usize]
                )
            }
            Meaning::CallSite
            | Meaning::Function
            | Meaning::FunctionGroup
            | Meaning::DeviceWork
            | Meaning::Cluster
            | Meaning::Pattern
            | Meaning::Operation
            | Meaning::Number => number,
        }
    }
}

fn without_brackets(label: &str) -> String {
    let outside = label.split_once('[').and_then(|(before, rest)| Some(before.to_owned() + rest.rsplit_once(']')?.1));
    outside.unwrap_or_else(|| label.to_owned())
}

/// With commas between the thousands.
fn grouped(value: f64, decimals: usize) -> String {
    let mut text = format!("{value:.decimals$}");
    let digits = usize::from(text.starts_with('-'))..text.find('.').unwrap_or(text.len());
    for place in (digits.start + 1..digits.end).rev().skip(2).step_by(3) {
        text.insert(place, ',');
    }
    text
}
