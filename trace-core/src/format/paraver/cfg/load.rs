//! Reads a `.cfg`: lines of a key and its value, in which `window_name` starts a window and `< NEW ANALYZER2D >` a table.

use std::collections::BTreeSet;
use std::path::Path;

use super::Config;
use super::histogram::HistogramDraft;
use super::window::{Window, WindowDraft};
use crate::model::Outline;
use crate::platform::text::{excerpt, split_word};
use crate::summary::signal::{Comparison, Signal};
use crate::{Error, Result};

/// Of windows and tables together. Real files have up to a few dozen.
const MOST_VIEWS: usize = 1000;

pub fn parse(text: &str, path: &Path, outline: &Outline) -> Result<Config> {
    let at_line = |line: usize, why: String| Error::bad_input(path, format!("line {line}: {why}"));
    let mut config = Config::default();
    let mut drafts: Vec<(usize, WindowDraft)> = Vec::new();
    let mut tables: Vec<(usize, HistogramDraft)> = Vec::new();
    let mut in_description = false;
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        let (key, value) = split_word(line);
        match (key, drafts.last_mut(), tables.last_mut()) {
            ("ConfigFile.BeginDescription" | "begin_description", ..) => in_description = true,
            ("ConfigFile.EndDescription" | "end_description", ..) => in_description = false,
            ("window_name", ..) => {
                in_description = false;
                drafts.push((number, WindowDraft::new(value, outline)));
            }
            _ if in_description => config.description += &format!("{line}\n"),
            ("<", ..) if value.contains("NEW ANALYZER2D") => tables.push((number, HistogramDraft::default())),
            (_, _, Some((_, table))) if key.starts_with("Analyzer") => table.read(key, value, number),
            (_, Some((_, draft)), _) => {
                draft.read(key, value, outline).map_err(|why| at_line(number, format!("{key}: {why}")))?
            }
            _ if key.starts_with("window_") => {
                return Err(at_line(number, format!("{} comes before any window_name", excerpt(key))));
            }
            _ => {}
        }
        if drafts.len() + tables.len() > MOST_VIEWS {
            return Err(at_line(number, format!("there are more windows and tables than the limit of {MOST_VIEWS}")));
        }
    }
    if drafts.is_empty() {
        return Err(Error::bad_input(path, "this is not a Paraver configuration: it describes no window"));
    }
    config.description = config.description.trim().to_owned();

    let mut windows: Vec<Window> = Vec::new();
    for (line, draft) in &drafts {
        let window = draft.finish(&windows, outline);
        windows
            .push(window.map_err(|why| {
                at_line(*line, format!("the window {} cannot be shown: {why}", excerpt(&draft.name)))
            })?);
    }
    for (start, table) in &tables {
        // As in Paraver, the windows of a faulty table still open.
        match table.finish(&windows, outline) {
            Ok(histogram) => config.histograms.push(histogram),
            Err((line, why)) => {
                config.warnings.push(format!("{}; the table is left out", at_line(line.unwrap_or(*start), why)))
            }
        }
    }
    let nothing = |why: String| Error::NothingToShow { path: path.to_owned(), why };
    let (found_some, missing) = survey_event_types(&windows, outline);
    if !found_some && !missing.is_empty() && !drafts.iter().any(|(_, draft)| draft.chooses_types) {
        return Err(nothing(format!("the trace has none of the events that it shows (types {missing})")));
    }
    if let Some(window) = windows.iter().find(|window| window.rows.is_empty()) {
        return Err(nothing(format!("the window {} selects none of the trace's rows", excerpt(&window.config.name))));
    }
    if !missing.is_empty() {
        config.warnings.push(format!("{}: the trace has no events of types {missing}", path.display()));
    }
    config.timelines = windows.into_iter().map(|window| window.config).collect();
    if let Some(last) = config.timelines.last_mut().filter(|_| config.histograms.is_empty()) {
        last.is_open = true;
    }
    Ok(config)
}

/// Whether the trace has any of the event types that the windows name, and a list of those that it lacks.
fn survey_event_types(windows: &[Window], outline: &Outline) -> (bool, String) {
    let (mut found_some, mut missing) = (false, BTreeSet::new());
    for part in windows.iter().flat_map(|window| window.config.signal.parts()) {
        let Signal::Thread { filter, .. } = part else { continue };
        let test = &filter.event_types;
        if let (Comparison::Between, [first, last, ..]) = (test.comparison, &test.values[..]) {
            let has_some = !filter.types_in(outline).is_empty();
            found_some |= has_some;
            missing.extend((!has_some).then(|| format!("{first} to {last}")));
        } else {
            let (present, absent): (Vec<f64>, Vec<f64>) =
                test.values.iter().partition(|&&it| outline.has_events(it as u32));
            found_some |= !present.is_empty();
            missing.extend(absent.iter().filter(|_| test.comparison == Comparison::Equal).map(f64::to_string));
        }
    }
    (found_some, Vec::from_iter(missing).join(", "))
}
