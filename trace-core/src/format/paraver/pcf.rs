//! The `.pcf`: names and colours, in sections that each start with a keyword on a line of its own.

use std::collections::BTreeMap;

use super::damage::Damage;
use crate::model::{EventLabels, EventType, FunctionGroup, FunctionLabels, Labels};
use crate::platform::text::{parse_value, split_word, tell_apart};

/// Starts a comment that Weft writes, with a function's value, group, line and file.
pub const FUNCTION_NOTE: &str = "#WEFT_FUNCTION";

#[derive(Clone, Copy, PartialEq)]
enum Section {
    States,
    Colours,
    EventTypes,
    Values,
    /// Settings of Paraver's own windows.
    Ignored,
}

pub fn parse(text: &str, labels: &mut Labels) -> Damage {
    let mut parser = Parser { labels, section: Section::Ignored, types: Vec::new() };
    let mut damage = Damage::default();
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if let Some(note) = line.strip_prefix(FUNCTION_NOTE) {
            parser.labels.functions.extend(parse_function(note));
        } else if !line.is_empty() && !line.starts_with('#') && parser.read_line(line).is_none() {
            damage.skip(number, "the line does not fit its section", line.as_bytes());
        }
    }
    damage
}

struct Parser<'a> {
    labels: &'a mut Labels,
    section: Section,
    /// The types of the current `EVENT_TYPE` block, which share its `VALUES` and `PRECISION`.
    types: Vec<EventType>,
}

impl Parser<'_> {
    fn read_line(&mut self, line: &str) -> Option<()> {
        let (first, rest) = split_word(line);
        if first.eq_ignore_ascii_case("PRECISION") {
            let decimals = rest.parse().ok()?;
            self.update_types(|labels| labels.decimals = decimals);
        } else if rest.is_empty() && first.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            self.start_section(first);
        } else {
            match self.section {
                Section::States => drop(self.labels.states.insert(parse_value(first)?, tell_apart(rest, first))),
                Section::Colours => drop(self.labels.colours.insert(parse_value(first)?, parse_colour(rest)?)),
                Section::Values => {
                    drop(self.labels.value_tables.last_mut()?.insert(parse_value(first)?, tell_apart(rest, first)))
                }
                Section::EventTypes => {
                    // The first number is the colour of the type's flags.
                    let (event_type, name) = split_word(rest);
                    let event_type = event_type.parse().ok()?;
                    self.labels
                        .events
                        .insert(event_type, EventLabels { name: tell_apart(name, event_type), ..Default::default() });
                    self.types.push(event_type);
                }
                Section::Ignored => {}
            }
        }
        Some(())
    }

    fn start_section(&mut self, keyword: &str) {
        self.section = match keyword.to_ascii_uppercase().as_str() {
            "STATES" => Section::States,
            "STATES_COLOR" => Section::Colours,
            "EVENT_TYPE" => Section::EventTypes,
            "VALUES" => Section::Values,
            _ => Section::Ignored,
        };
        if self.section == Section::Values {
            let table = self.labels.value_tables.len();
            self.labels.value_tables.push(BTreeMap::new());
            self.update_types(|labels| labels.value_table = Some(table));
        } else {
            self.types.clear();
        }
    }

    fn update_types(&mut self, update: impl Fn(&mut EventLabels)) {
        for event_type in &self.types {
            self.labels.events.entry(*event_type).and_modify(&update);
        }
    }
}

fn parse_function(note: &str) -> Option<(i64, FunctionLabels)> {
    let (value, rest) = split_word(note);
    let (group, rest) = split_word(rest);
    let (line, file) = split_word(rest);
    let group = FunctionGroup::ALL.into_iter().find(|it| it.name() == group)?;
    Some((parse_value(value)?, FunctionLabels { group, file: file.to_owned(), line: line.parse().ok()? }))
}

/// `{RED,GREEN,BLUE}`
fn parse_colour(text: &str) -> Option<[u8; 3]> {
    let (channels, _) = text.strip_prefix('{')?.split_once('}')?;
    let channels: Option<Vec<u8>> = channels.split(',').map(|channel| channel.trim().parse().ok()).collect();
    channels?.try_into().ok()
}
