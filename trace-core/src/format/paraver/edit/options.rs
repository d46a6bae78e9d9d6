//! The XML file that Paraver's Cut & Filter dialog saves. Defaults are those of a fresh Paraver.

use std::ops::RangeInclusive;
use std::path::Path;

use super::xml::Element;
use crate::platform::text::{self, excerpt, parse_value};
use crate::{Error, Result};

const MOST_MIB: u64 = 4;

#[derive(Default)]
pub struct CutterOptions {
    pub by_time: bool,
    /// In the trace's own unit.
    pub times: [i64; 2],
    pub percentages: [i64; 2],
    /// Counted from 1 in each application. None means all.
    pub tasks: Vec<RangeInclusive<i64>>,
    /// 0 means no limit.
    pub most_bytes: u64,
    pub original_time: bool,
    pub break_states: bool,
    pub remove_first_states: bool,
    pub remove_last_states: bool,
    pub keep_boundary_events: bool,
}

#[derive(Default)]
pub struct FilterOptions {
    pub discard_states: bool,
    pub discard_events: bool,
    pub discard_messages: bool,
    pub state_names: Vec<String>,
    pub shortest_state: i64,
    pub events: Vec<EventPattern>,
    /// Whether `events` are the ones to drop, and not the ones to keep.
    pub discard_listed_events: bool,
    pub smallest_message: i64,
}

pub struct EventPattern {
    pub types: RangeInclusive<i64>,
    /// None means all.
    pub values: Vec<i64>,
}

/// What is wrong, with its line.
type Parsed<T> = std::result::Result<T, String>;

pub struct OptionsFile<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> OptionsFile<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        Ok(Self { path, text: text::read(path, MOST_MIB).map_err(Error::io(path))?.text })
    }

    pub fn cutter(&self) -> Result<CutterOptions> {
        self.section("cutter", parse_cutter).map_err(|why| Error::bad_input(self.path, why))
    }

    pub fn filter(&self) -> Result<FilterOptions> {
        self.section("filter", parse_filter).map_err(|why| Error::bad_input(self.path, why))
    }

    fn section<T>(&self, name: &str, parse: fn(&Element) -> Parsed<T>) -> Parsed<T> {
        let root = &Element::parse(&self.text)?;
        if root.name != "config" {
            return Err(fault(root, "should be <config>"));
        }
        // The sections of tools that are not run have no effect.
        let sections = children(root, &["cutter", "filter", "software_counters"])?;
        let mut sections = sections.iter().filter(|section| section.name == name);
        match (sections.next(), sections.next()) {
            (Some(section), None) => parse(section),
            (_, Some(second)) => Err(fault(second, "is there twice")),
            (None, _) => Err(format!("there is no <{name}> section")),
        }
    }
}

fn parse_cutter(section: &Element) -> Parsed<CutterOptions> {
    let mut options =
        CutterOptions { percentages: [0, 100], original_time: true, break_states: true, ..Default::default() };
    for node in &section.children {
        match &*node.name {
            "by_time" => options.by_time = flag(node)?,
            "minimum_time" => options.times[0] = number(node)?,
            "maximum_time" => options.times[1] = number(node)?,
            "minimum_time_percentage" => options.percentages[0] = number(node)?,
            "maximum_time_percentage" => options.percentages[1] = number(node)?,
            "tasks" => options.tasks = items(&plain_text(node)?).map(|it| range(node, it)).collect::<Parsed<_>>()?,
            "max_trace_size" => options.most_bytes = number(node)?.cast_unsigned().saturating_mul(1_000_000),
            "original_time" => options.original_time = flag(node)?,
            "break_states" => options.break_states = flag(node)?,
            "remove_first_states" => options.remove_first_states = flag(node)?,
            "remove_last_states" => options.remove_last_states = flag(node)?,
            "keep_events" => options.keep_boundary_events = flag(node)?,
            _ => return Err(unsupported(node)),
        }
    }
    let [minimum, maximum] = if options.by_time { options.times } else { options.percentages };
    if minimum >= maximum {
        return Err(fault(section, &format!("has the minimum {minimum}, which is not below its maximum {maximum}")));
    }
    options.break_states &= !options.original_time;
    options.keep_boundary_events &= !options.break_states;
    Ok(options)
}

fn parse_filter(section: &Element) -> Parsed<FilterOptions> {
    let mut options = FilterOptions::default();
    for node in &section.children {
        match &*node.name {
            "discard_states" => options.discard_states = flag(node)?,
            "discard_events" => options.discard_events = flag(node)?,
            "discard_communications" => options.discard_messages = flag(node)?,
            "comms" if plain_text(node)?.is_empty() => {}
            "comms" => options.smallest_message = number(node)?,
            "states" => {
                check_attributes(node, |_, _| false)?;
                let names = own_text(node);
                options.state_names =
                    items(if names.is_empty() { "Running" } else { &names }).map(str::to_owned).collect();
                for time in children(node, &["min_state_time"])? {
                    options.shortest_state = number(time)?;
                }
            }
            "types" => {
                check_attributes(node, |name, value| name == "use" && ["discard", "keep"].contains(&value))?;
                options.discard_listed_events = node.attributes.iter().any(|(_, value)| value == "discard");
                for pattern in children(node, &["type"])? {
                    options.events.push(event_pattern(pattern)?);
                }
            }
            _ => return Err(unsupported(node)),
        }
    }
    Ok(options)
}

fn event_pattern(node: &Element) -> Parsed<EventPattern> {
    check_attributes(node, |name, value| (name, value) == ("min_time", "0"))?;
    let types = range(node, &own_text(node))?;
    let value = |node| parse_value(&plain_text(node)?).ok_or_else(|| fault(node, "should hold a whole number"));
    let values: Vec<i64> = children(node, &["value"])?.iter().map(value).collect::<Parsed<_>>()?;
    if types.start() != types.end() && !values.is_empty() {
        return Err(fault(node, "has values, which a range of types cannot have"));
    }
    Ok(EventPattern { types, values })
}

/// The elements in a node, which must all have one of the `known` names.
fn children<'a>(node: &'a Element, known: &[&str]) -> Parsed<&'a [Element]> {
    let unknown = node.children.iter().find(|child| !known.contains(&&*child.name));
    unknown.map_or(Ok(&node.children), |child| Err(unsupported(child)))
}

fn check_attributes(node: &Element, is_known: impl Fn(&str, &str) -> bool) -> Parsed<()> {
    match node.attributes.iter().find(|(name, value)| !is_known(name, value)) {
        Some((name, value)) => Err(fault(node, &format!("has {name}={}, which is not supported", excerpt(value)))),
        None => Ok(()),
    }
}

/// The text of a node, without that of the elements in it.
fn own_text(node: &Element) -> String {
    node.text.trim().to_owned()
}

/// The text of a node that may have nothing else.
fn plain_text(node: &Element) -> Parsed<String> {
    check_attributes(node, |_, _| false)?;
    children(node, &[])?;
    Ok(own_text(node))
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn number(node: &Element) -> Parsed<i64> {
    whole_number(node, &plain_text(node)?)
}

fn flag(node: &Element) -> Parsed<bool> {
    Ok(number(node)? != 0)
}

/// `7` or `7-9`
fn range(node: &Element, text: &str) -> Parsed<RangeInclusive<i64>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok(whole_number(node, first)?..=whole_number(node, last)?)
}

fn whole_number(node: &Element, text: &str) -> Parsed<i64> {
    let number = text.trim().parse().ok().filter(|&number| number >= 0);
    number.ok_or_else(|| fault(node, &format!("has {} where a whole number of 0 or more belongs", excerpt(text))))
}

fn unsupported(node: &Element) -> String {
    fault(node, "is not supported here")
}

fn fault(node: &Element, why: &str) -> String {
    format!("line {}: <{}> {why}", node.line, node.name)
}
