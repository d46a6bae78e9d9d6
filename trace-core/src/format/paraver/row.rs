//! The `.row`: for each level, a line `LEVEL name SIZE count` and then a name for each row.

use super::damage::Damage;
use crate::model::{Hierarchy, Labels, Level};
use crate::platform::text::tell_apart;

pub fn parse(text: &str, labels: &mut Labels) -> Damage {
    let mut damage = Damage::default();
    let mut level = None;
    for (line, number) in text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty()) {
        let upper = line.to_ascii_uppercase();
        if let ["LEVEL", name, "SIZE", _] = upper.split_whitespace().take(5).collect::<Vec<_>>()[..] {
            level = parse_level(name);
            if level.is_none() {
                damage.skip(number, "the level is unknown", line.as_bytes());
            }
        } else if let Some(level) = level {
            match labels.rows.entry(level).or_default() {
                names if names.len() < Hierarchy::MAX_ROWS as usize => names.push(tell_apart(line, names.len() + 1)),
                _ => damage.skip(number, "the level has more names than the limit of rows", line.as_bytes()),
            }
        } else if !line.starts_with('#') {
            damage.skip(number, "the name belongs to no level", line.as_bytes());
        }
    }
    damage
}

fn parse_level(name: &str) -> Option<Level> {
    Some(match name {
        "WORKLOAD" => Level::Workload,
        "APPL" | "APPLICATION" => Level::Application,
        "TASK" => Level::Task,
        "THREAD" => Level::Thread,
        "SYSTEM" => Level::System,
        "NODE" => Level::Node,
        "CPU" => Level::Cpu,
        _ => return None,
    })
}
