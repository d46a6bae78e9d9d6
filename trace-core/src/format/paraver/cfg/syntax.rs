//! The values that follow a key, and Paraver's words for levels and units.

use std::str::FromStr;

use crate::model::Level;
use crate::platform::text::excerpt;
use crate::summary::signal::{Function, TimeUnit};

/// An error is the cause, without the place.
pub type Parsed<T> = Result<T, String>;

pub const LEVELS: [(Level, &str); 7] = [
    (Level::Workload, "workload"),
    (Level::Application, "appl"),
    (Level::Task, "task"),
    (Level::Thread, "thread"),
    (Level::System, "system"),
    (Level::Node, "node"),
    (Level::Cpu, "cpu"),
];

pub fn level(word: &str) -> Parsed<Level> {
    let word = if word == "ptask" { "appl" } else { word };
    LEVELS
        .iter()
        .find(|(_, name)| *name == word)
        .map(|(level, _)| *level)
        .ok_or_else(|| format!("{} is no level", excerpt(word)))
}

pub fn level_name(level: Level) -> &'static str {
    LEVELS[level as usize].1
}

/// The variants have the names that Paraver writes.
pub fn unit_name(unit: TimeUnit) -> String {
    format!("{unit:?}")
}

pub fn unit(word: &str) -> Parsed<TimeUnit> {
    TimeUnit::ALL
        .into_iter()
        .find(|&unit| unit_name(unit).eq_ignore_ascii_case(word))
        .ok_or_else(|| format!("{} is no unit of time", excerpt(word)))
}

pub fn function<F: Function>(name: &str) -> Parsed<F> {
    F::named(name).ok_or_else(|| format!("there is no function {} for this place", excerpt(name)))
}

pub fn number<T: FromStr>(word: &str) -> Parsed<T> {
    word.trim().parse().map_err(|_| format!("{} is not a number that fits here", excerpt(word)))
}

pub fn numbers<T: FromStr>(text: &str) -> Parsed<Vec<T>> {
    text.split_whitespace().map(number).collect()
}

pub fn boolean(word: &str) -> Parsed<bool> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "enabled" => Ok(true),
        "false" | "disabled" => Ok(false),
        _ => Err(format!("{} is neither true nor false", excerpt(word))),
    }
}

/// `COUNT VALUE…`
pub fn counted_numbers(text: &str) -> Parsed<Vec<f64>> {
    let values: Vec<f64> = numbers(text)?;
    let (count, rest) = values.split_first().ok_or("a count is missing")?;
    Ok(rest
        .get(..*count as usize)
        .ok_or_else(|| format!("{count} values are promised and {} given", rest.len()))?
        .to_vec())
}

/// `{ HEAD, { ITEM, … } }`: the numbers of the head, and what is within the inner braces.
pub fn braced(text: &str) -> Parsed<(Vec<usize>, &str)> {
    let parts = text.trim().strip_prefix('{').and_then(|rest| rest.split_once('{'));
    let (head, rest) = parts.ok_or("the braces of the list are missing")?;
    let inner = (0..2).try_fold(rest, |rest, _| rest.trim_end().strip_suffix('}')).ok_or("the list is not closed")?;
    Ok((numbers(&head.replace(',', " "))?, inner.trim()))
}

/// `{ COUNT, { {PLACE, NAME}, … } }`
pub fn pairs(text: &str) -> Parsed<Vec<(&str, &str)>> {
    let (head, inner) = braced(text)?;
    let pair = |item| {
        let (place, name) = str::split_once(item, '}')
            .and_then(|(item, _)| item.split_once(','))
            .ok_or("an entry is not like {place, name}")?;
        Ok((place.trim(), name.trim()))
    };
    inner.split('{').skip(1).take(head.first().copied().unwrap_or(0)).map(pair).collect()
}
