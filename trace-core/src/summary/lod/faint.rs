//! Keeps brief things in sight. Painted by its share of the time, a kernel of 10 µs in ten idle seconds leaves no pixel.

use std::ops::Range;

use super::canvas::Canvas;
use super::indexed::{IndexedRow, NONZERO_TIME};
use super::{Indexed, Reading};
use crate::model::Time;

/// Something that has so many empty columns on each side, and is no wider, is alone.
const ALONE_COLUMNS: usize = 2;

/// Rows that share a line with more than so many are only seen as a mean.
pub const MOST_ROWS: usize = 8;

/// The category of the value 0, which stands for nothing.
fn empty_category(signal: &Indexed) -> Option<usize> {
    signal.categories.iter().position(|category| category.value == Some(0.0))
}

/// Whether a step of less than a column follows an empty stretch, in a row that has few steps.
pub fn has_brief_step(row: &IndexedRow, steps: Range<usize>, column: Time, width: usize) -> bool {
    let lasts = |step: usize| row.steps.range(step).duration();
    let is_empty_stretch = |step: usize| row.steps.values[step] == 0.0 && lasts(step) / ALONE_COLUMNS as Time >= column;
    steps.len() <= width / 8 && steps.skip(1).any(|step| lasts(step) < column && is_empty_stretch(step - 1))
}

/// Makes whatever is alone fill its column, and anything else at least the share `least` of it. `widths` are the
/// columns' nanoseconds.
pub fn lift(canvas: &mut Canvas, signal: &Indexed, widths: &[f64], rows: usize, least: f64) {
    let empty = empty_category(signal).filter(|&plane| canvas.plane(plane).is_some());
    let mut filled = vec![0.0; widths.len()];
    let is_filling = |plane: usize| match signal.reading {
        Reading::Categories => empty.is_some_and(|empty| empty != plane),
        _ => plane == usize::from(NONZERO_TIME),
    };
    for (_, times) in canvas.planes().filter(|(plane, _)| is_filling(*plane)) {
        filled.iter_mut().zip(times).for_each(|(sum, time)| *sum += time);
    }
    let is_empty = |columns: Range<usize>| filled[columns].iter().all(|&time| time <= 0.0);
    let (mut start, mut lifts) = (0, Vec::new());
    for run in filled.chunk_by(|one, next| (*one > 0.0) == (*next > 0.0)) {
        let columns = start..start + run.len();
        start = columns.end;
        let is_alone = run.len() <= ALONE_COLUMNS
            && is_empty(columns.start.saturating_sub(ALONE_COLUMNS)..columns.start)
            && is_empty(columns.end..filled.len().min(columns.end + ALONE_COLUMNS));
        let fullest = is_alone.then(|| columns.clone().max_by(|&a, &b| filled[a].total_cmp(&filled[b]))).flatten();
        for column in columns.filter(|_| run[0] > 0.0) {
            let whole = widths[column] * rows as f64;
            let wanted = if Some(column) == fullest { whole } else { whole * least };
            lifts.extend((filled[column] < wanted).then_some((column, wanted / filled[column], whole - wanted)));
        }
    }
    canvas.change_planes(|plane, sums| {
        for &(column, factor, rest) in &lifts {
            sums[column] = if Some(plane) == empty { rest } else { sums[column] * factor };
        }
    });
}
