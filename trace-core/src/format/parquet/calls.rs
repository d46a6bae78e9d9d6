//! A row for each call of an MPI function or an instrumented one. They add up to what `analysis::call_tree` gives.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::file::Field::{self, Flag, Integer, Text};
use super::file::TableFile;
use super::{Owner, times};
use crate::Result;
use crate::model::{Change, FunctionId, Time, TimeRange, Wanted};
use crate::store::Store;

pub const FIELDS: &[Field] = &[
    Integer("rank"),
    Integer("thread"),
    Text("thread_name"),
    Integer("start_ns"),
    Integer("end_ns"),
    Integer("duration_ns"),
    Integer("exclusive_ns"),
    Integer("function"),
    Text("function_name"),
    Text("function_group"),
    Integer("depth"),
    Flag("is_recursive"),
    Flag("is_resumed"),
];

struct Frame {
    function: FunctionId,
    start: Time,
    in_callees: Time,
    is_resumed: bool,
}

pub fn add(store: &Store, threads: Range<u32>, range: TimeRange, file: &mut TableFile) -> Result<()> {
    let (program, owners) = (&store.outline.program, Owner::each(&store.outline, threads.clone()));
    let mut names: FxHashMap<FunctionId, (String, &str)> = FxHashMap::default();
    let mut open_calls: FxHashMap<FunctionId, u32> = FxHashMap::default();
    let mut frames: Vec<Frame> = Vec::new();
    store.for_each_log(threads.clone(), Wanted::Calls, range, |thread, log| {
        let owner = &owners[(thread - threads.start) as usize];
        log.walk(|time, change| match change {
            Change::Enter(slice) | Change::Resume(slice) => {
                let function = slice.function;
                *open_calls.entry(function).or_default() += 1;
                let is_resumed = matches!(change, Change::Resume(_));
                frames.push(Frame { function, start: time, in_callees: 0, is_resumed });
            }
            Change::Leave => {
                let Some(Frame { function, start, in_callees, is_resumed }) = frames.pop() else { return };
                let still_open = *open_calls.entry(function).and_modify(|open| *open -= 1).or_default();
                let during = TimeRange::new(start, time).intersect(range);
                frames.last_mut().into_iter().for_each(|caller| caller.in_callees += during.duration());
                if during.duration() > 0 || range.contains(start) {
                    let (name, group) = names
                        .entry(function)
                        .or_insert_with(|| (program.name(function), program.group(function).name()));
                    file.push(owner.row(times(during)).chain([
                        (during.duration() - in_callees).into(),
                        (function.value() as i64).into(),
                        name.as_str().into(),
                        (*group).into(),
                        (frames.len() as i64).into(),
                        (still_open > 0).into(),
                        is_resumed.into(),
                    ]));
                }
            }
        });
    })
}
