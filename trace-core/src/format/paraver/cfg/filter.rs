//! The keys of a window that choose its events and messages.

use super::syntax::{self, Parsed};
use crate::model::{EventType, Labels};
use crate::platform::text::{excerpt, split_word};
use crate::summary::signal::{Comparison, Filter, Test};

/// Each test of a filter, by Paraver's name for it.
pub fn tests(filter: &mut Filter) -> [(&'static str, &mut Test); 7] {
    [
        ("from_obj", &mut filter.senders),
        ("to_obj", &mut filter.receivers),
        ("tag_msg", &mut filter.tags),
        ("size_msg", &mut filter.sizes),
        ("bw_msg", &mut filter.bandwidths),
        ("evt_type", &mut filter.event_types),
        ("evt_value", &mut filter.event_values),
    ]
}

/// Each switch of a filter: its key, and the value that the key has when the switch is on.
pub fn switches(filter: &mut Filter) -> [(&'static str, bool, &mut bool); 7] {
    [
        ("window_logical_filtered", true, &mut filter.logical),
        ("window_physical_filtered", true, &mut filter.physical),
        ("window_intracomms_enabled", true, &mut filter.within_nodes),
        ("window_intercomms_enabled", true, &mut filter.between_nodes),
        ("window_comm_fromto", false, &mut filter.sender_suffices),
        ("window_comm_tagsize", false, &mut filter.tag_suffices),
        ("window_comm_typeval", false, &mut filter.type_or_value),
    ]
}

#[derive(Default)]
pub struct FilterDraft {
    filter: Filter,
    type_labels: Vec<String>,
    value_labels: Vec<String>,
}

impl FilterDraft {
    /// Does nothing for a key that is not a filter's.
    pub fn read(&mut self, key: &str, value: &str) -> Parsed<()> {
        if let Some((_, when_on, switch)) = switches(&mut self.filter).into_iter().find(|(name, ..)| *name == key) {
            *switch = syntax::boolean(value)? == when_on;
        } else if key == "window_filter_module" {
            let (name, list) = split_word(value);
            let quoted = || list.split('"').skip(1).step_by(2).map(str::to_owned);
            match (name, tests(&mut self.filter).into_iter().find(|(test, _)| *test == name)) {
                (_, Some((_, test))) => test.values.extend(syntax::counted_numbers(list)?),
                ("evt_type_label", _) => self.type_labels.extend(quoted()),
                ("evt_value_label", _) => self.value_labels.extend(quoted()),
                _ => return Err(format!("there is no filter {}", excerpt(name))),
            }
        }
        Ok(())
    }

    /// Returns whether `place` names a test.
    pub fn set_comparison(&mut self, place: &str, name: &str) -> Parsed<bool> {
        let Some((_, test)) = tests(&mut self.filter).into_iter().find(|(test, _)| *test == place) else {
            return Ok(false);
        };
        let comparison = Comparison::ALL.into_iter().find(|comparison| comparison.name() == name);
        test.comparison = comparison.ok_or_else(|| format!("there is no comparison {}", excerpt(name)))?;
        Ok(true)
    }

    /// Tracers number some events differently from run to run, so a label that the trace knows overrules its number.
    pub fn finish(&self, labels: &Labels) -> Parsed<Filter> {
        let mut filter = self.filter.clone();
        resolve(&mut filter.event_types, &self.type_labels, |label| {
            types_labelled(labels, label).map(f64::from).collect()
        })?;
        resolve(&mut filter.event_values, &self.value_labels, |label| {
            let mut values: Vec<i64> = labels
                .value_tables
                .iter()
                .flatten()
                .filter(|(_, name)| *name == label)
                .map(|(value, _)| *value)
                .collect();
            values.sort_unstable();
            values.dedup();
            values.into_iter().map(|value| value as f64).collect()
        })?;
        Ok(filter)
    }
}

fn resolve(test: &mut Test, labels: &[String], look_up: impl Fn(&str) -> Vec<f64>) -> Parsed<()> {
    if labels.is_empty() {
        return Ok(());
    }
    if labels.len() != test.values.len() {
        return Err(format!("its filter has {} numbers and {} labels for them", test.values.len(), labels.len()));
    }
    let numbers = |(label, &number): (&String, &f64)| {
        Some(look_up(label))
            .filter(|found| !found.is_empty() && !matches!(label.as_str(), "" | "Unknown"))
            .unwrap_or(vec![number])
    };
    test.values = labels.iter().zip(&test.values).flat_map(numbers).collect();
    Ok(())
}

/// With a `*`, which stands for any text, all that match; without, the last type with that label.
fn types_labelled<'a>(labels: &'a Labels, pattern: &'a str) -> impl Iterator<Item = EventType> + 'a {
    let matching: Vec<EventType> =
        labels.events.iter().filter(|(_, event)| matches(pattern, &event.name)).map(|(number, _)| *number).collect();
    let skipped = if pattern.contains('*') { 0 } else { matching.len().saturating_sub(1) };
    matching.into_iter().skip(skipped)
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
