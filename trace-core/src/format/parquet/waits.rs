//! A row for each wait state.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::file::Field::{self, Flag, Integer, Text};
use super::file::TableFile;
use super::{Owner, times};
use crate::analysis::waits::Analysis;
use crate::model::{Level, Outline, TimeRange};

pub const FIELDS: &[Field] = &[
    Integer("rank"),
    Integer("thread"),
    Text("thread_name"),
    Integer("start_ns"),
    Integer("end_ns"),
    Integer("duration_ns"),
    Text("pattern"),
    Flag("is_wrong_order"),
    Text("place"),
    Integer("cause_rank"),
    Integer("cause_thread"),
    Integer("indirect_ns"),
    Integer("measurement_ns"),
    Flag("is_inferred"),
];

pub fn add(outline: &Outline, analysis: &Analysis, threads: Range<u32>, range: TimeRange, file: &mut TableFile) {
    let mut places = FxHashMap::default();
    for owner in Owner::each(outline, threads) {
        for wait in analysis.threads[owner.thread].within(range) {
            let place = places.entry(wait.path).or_insert_with(|| analysis.execution.paths.name(outline, wait.path));
            let part = |share: f32| (f64::from(share) * wait.time_in(range)).round() as i64;
            file.push(owner.row(times(wait.range.intersect(range))).chain([
                wait.pattern.name().into(),
                wait.is_in_wrong_order.into(),
                place.as_str().into(),
                wait.cause.map(|thread| outline.hierarchy.parent(Level::Thread, thread)).into(),
                wait.cause.into(),
                part(wait.indirect).into(),
                part(wait.from_flushes).into(),
                wait.is_inferred.into(),
            ]));
        }
    }
}
