//! An outline as the head of a `.prv`, a `.pcf` and a `.row`. Times are in nanoseconds.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::extrae::family;
use super::pcf::FUNCTION_NOTE;
use crate::model::{EventType, FunctionId, Labels, Level, Outline};

/// The first line and the communicators.
pub fn head(outline: &Outline, out: &mut dyn Write) -> io::Result<()> {
    let hierarchy = &outline.hierarchy;
    let nodes = hierarchy.rows(Level::Node);
    write!(out, "#Paraver ({}):{}_ns:{nodes}", outline.date, outline.duration)?;
    if nodes > 0 {
        write!(out, "({})", list((0..nodes).map(|node| hierarchy.children(Level::Node, node).len().to_string())))?;
    }
    write!(out, ":{}", hierarchy.rows(Level::Application))?;
    for application in 0..hierarchy.rows(Level::Application) {
        let tasks = hierarchy.children(Level::Application, application);
        let describe = |task| {
            let node = hierarchy.node_of_task(task).map_or(nodes.min(1), |node| node + 1);
            format!("{}:{node}", hierarchy.children(Level::Task, task).len())
        };
        write!(out, ":{}({})", tasks.len(), list(tasks.map(describe)))?;
    }
    writeln!(out, ",{}", outline.communicators.len())?;

    for communicator in &outline.communicators {
        let first_task = hierarchy.children(Level::Application, communicator.application).start;
        write!(out, "c:{}:{}:{}", communicator.application + 1, communicator.id, communicator.tasks.len())?;
        communicator.tasks.iter().try_for_each(|task| write!(out, ":{}", task.saturating_sub(first_task) + 1))?;
        writeln!(out)?;
    }
    Ok(())
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",")
}

/// Extrae's usual names are written where the trace has none, since Paraver does not know them.
pub fn pcf(outline: &Outline, out: &mut dyn Write) -> io::Result<()> {
    let labels = &outline.labels;
    writeln!(out, "DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\nSTATES")?;
    let mut states = numbered(&labels.usual.states);
    states.extend(labels.states.clone());
    write_names(&states, out)?;
    if !labels.colours.is_empty() {
        writeln!(out, "\nSTATES_COLOR")?;
        for (value, [red, green, blue]) in &labels.colours {
            writeln!(out, "{value} {{{red},{green},{blue}}}")?;
        }
    }

    let types: BTreeSet<EventType> = labels.events.keys().chain(&outline.event_types).copied().collect();
    let types: Vec<(EventType, &str)> = types.into_iter().filter_map(|it| Some((it, labels.event_type(it)?))).collect();
    let values_of = |event_type| labels.events.get(&event_type).map(|own| (own.value_table, own.decimals));
    // Levels of callers share one long table, which is written once for them all.
    let share_values = |one: EventType, next| labels.value_table(one).is_some() && values_of(one) == values_of(next);
    for block in types.chunk_by(|one, next| share_values(one.0, next.0)) {
        writeln!(out, "\nEVENT_TYPE")?;
        block.iter().try_for_each(|(event_type, name)| writeln!(out, "0 {event_type} {name}"))?;
        write_values(labels, block[0].0, out)?;
    }
    if outline.holds.whole_stacks {
        write_function_notes(outline, out)?;
    }
    Ok(())
}

/// A `.pcf` has no place for a function's group and source, so they go into comments, which Paraver skips.
fn write_function_notes(outline: &Outline, out: &mut dyn Write) -> io::Result<()> {
    let of_family = FunctionId::new(family::USER, 1)..FunctionId::new(family::USER + 1, 0);
    writeln!(out)?;
    for (id, function) in outline.program.functions.range(of_family) {
        let (line, file) = function.source.as_ref().map_or((0, ""), |source| (source.line, &source.file));
        writeln!(out, "{FUNCTION_NOTE} {} {} {line} {file}", id.number(), function.group.name())?;
    }
    Ok(())
}

fn write_values(labels: &Labels, event_type: EventType, out: &mut dyn Write) -> io::Result<()> {
    if let Some(own) = labels.events.get(&event_type).filter(|own| own.decimals > 0) {
        writeln!(out, "PRECISION {}", own.decimals)?;
    }
    let usual = numbered(labels.usual_values(event_type));
    let values = labels.value_table(event_type).unwrap_or(&usual);
    if !values.is_empty() {
        writeln!(out, "VALUES")?;
    }
    write_names(values, out)
}

fn numbered(names: &[String]) -> BTreeMap<i64, String> {
    (0..).zip(names.iter().cloned()).collect()
}

fn write_names(names: &BTreeMap<i64, String>, out: &mut dyn Write) -> io::Result<()> {
    names.iter().try_for_each(|(value, name)| writeln!(out, "{value} {name}"))
}

pub fn row(outline: &Outline, out: &mut dyn Write) -> io::Result<()> {
    for (&level, names) in &outline.labels.rows {
        let keyword = match level {
            Level::Workload => "WORKLOAD",
            Level::Application => "APPL",
            Level::Task => "TASK",
            Level::Thread => "THREAD",
            Level::System => "SYSTEM",
            Level::Node => "NODE",
            Level::Cpu => "CPU",
        };
        writeln!(out, "LEVEL {keyword} SIZE {}\n{}\n", names.len(), names.join("\n"))?;
    }
    Ok(())
}
