//! `paramedir --cutter`: keeps a stretch of time, and can move it to start at 0.

mod open_events;
mod selection;

use std::io::{self, Write};
use std::path::Path;

use self::selection::Selection;
use super::options::CutterOptions;
use super::output::{Writer, between};
use crate::format::paraver::{Files, Head, LineKind, Lines};
use crate::{Error, Progress, Result};

/// Writes to `out`, which errors call `path`.
pub fn cut(input: &Files, options: &CutterOptions, out: &mut Writer, path: &Path) -> Result<()> {
    let progress = Progress::default();
    let (head, lines) = Lines::open(input, &progress)?;
    let share = |percent: i64| (head.duration / 100).saturating_mul(percent);
    let [start, end] = if options.by_time { options.times } else { options.percentages.map(share) };
    let mut selection = Selection::new(options, start, end, &head.labels);
    // Paraver reads this comment to show the times of the whole run. Its first field is a date, which is left
    // at zero so that the same cut gives the same file.
    let name = input.records.name().replace([':', '\n'], " ");
    let note = |offset: i64| format!("#00000000000000:CUTTER:ORIGINAL:\"{name}\":{offset}:{start}:{end}\n");

    if options.original_time {
        let head = head_text(&head, head.duration, &note(0)).map_err(Error::io(path))?;
        return select(&head, lines, &mut selection, options.most_bytes, out, path);
    }
    // The first time is known only after the last record, so the records wait in a file.
    let draft = head_text(&head, end - start, "").map_err(Error::io(path))?;
    let waiting = between(input, path, |out| select(&draft, lines, &mut selection, options.most_bytes, out, path))?;
    let (first, last) = selection.extent().unwrap_or((start, start));
    let head = head_text(&head, last.saturating_sub(first), &note(first));
    head.and_then(|head| out.write_all(&head)).map_err(Error::io(path))?;
    shift(&waiting, first, out, path)
}

fn head_text(head: &Head, duration: i64, note: &str) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    head.write(duration, &mut text)?;
    text.extend(note.as_bytes());
    Ok(text)
}

fn select(
    head: &[u8],
    mut lines: Lines,
    selection: &mut Selection,
    most_bytes: u64,
    out: &mut Writer,
    path: &Path,
) -> Result<()> {
    out.write_all(head).map_err(Error::io(path))?;
    let mut bytes = head.len() as u64;
    let mut text = Vec::new();
    while let Some(mut line) = lines.next_line()? {
        if selection.keeps(&mut line) {
            text.clear();
            line.write(&mut text).and_then(|()| out.write_all(&text)).map_err(Error::io(path))?;
            bytes += text.len() as u64;
        }
        if selection.is_over() || (1..=bytes).contains(&most_bytes) {
            break;
        }
    }
    selection.close_events(out).map_err(Error::io(path))
}

fn shift(input: &Files, offset: i64, out: &mut Writer, path: &Path) -> Result<()> {
    let progress = Progress::default();
    let (_, mut lines) = Lines::open(input, &progress)?;
    while let Some(line) = lines.next_line()? {
        let times: &[usize] = match line.kind {
            LineKind::State => &[5, 6],
            LineKind::Events => &[5],
            LineKind::Message => &[5, 6, 11, 12],
            LineKind::Note => &[],
        };
        for &place in times {
            // A state without an end has -1.
            if line.fields[place] >= 0 {
                line.fields[place] = line.fields[place].saturating_sub(offset).max(0);
            }
        }
        line.write(out).map_err(Error::io(path))?;
    }
    Ok(())
}
