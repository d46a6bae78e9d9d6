//! Single slices: what one is joined to, and those that a text finds.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::graph::{Launched, OpRef};
use super::tasks::links_of_task;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Argument, FlowKind, FunctionId, Key, Level, Slice, Time, TimeRange, TrackLog, Wanted};
use crate::platform::peers::place_by_place;

const MOST_LISTED: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SliceAt {
    pub thread: u32,
    pub range: TimeRange,
    pub name: String,
}

/// Asks what a stretch of one track is joined to: a kernel to its launch, an operator to the kernels that it launches,
/// and any slice to the other ends of its flows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinksQuery {
    pub thread: u32,
    pub range: TimeRange,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// When it leaves or reaches the track that was asked about.
    pub time: Time,
    pub other: SliceAt,
    /// Whether the other comes first.
    pub is_cause: bool,
    pub is_launch: bool,
    /// Of a launch: the function that makes it.
    pub caller: Option<String>,
}

impl Answerable for LinksQuery {
    type Answer = Vec<Link>;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let outline = &cx.store.outline;
        let mut links = if outline.hands_work_over() { self.launches(cx)? } else { Vec::new() };
        if outline.may_hide_waits && self.thread < outline.hierarchy.rows(Level::Thread) {
            links.extend(self.flows(cx)?);
        }
        if outline.holds.tasks {
            links.extend(links_of_task(cx, self.thread, self.range)?);
        }
        links.truncate(MOST_LISTED);
        Ok(links)
    }
}

impl LinksQuery {
    fn launches(&self, cx: &Cx) -> Result<Vec<Link>> {
        let (outline, execution) = (&cx.store.outline, &cx.waits()?.execution);
        let all = execution
            .streams
            .iter()
            .flat_map(|it| it.work.iter().filter_map(|work| Some((it.thread, work, work.launch?))));
        let link = |(stream, work, launch): (u32, &Launched, OpRef)| {
            let call = execution.op(launch).range();
            let is_cause = stream == self.thread && work.range.intersect(self.range).duration() > 0;
            (is_cause || launch.thread == self.thread && self.range.contains(call.start)).then_some(())?;
            let (path, name) =
                (execution.threads[launch.thread].activity.path_at(call.start), |it| execution.paths.name(outline, it));
            let other = match is_cause {
                true => SliceAt { thread: launch.thread, range: call, name: name(path) },
                false => SliceAt {
                    thread: stream,
                    range: work.range,
                    name: work.function.map_or("Copy".to_owned(), |it| outline.program.name(it)),
                },
            };
            let (time, caller) =
                (if is_cause { work.range.start } else { call.start }, execution.paths.parent(path).map(name));
            Some(Link { time, other, is_cause, is_launch: true, caller })
        };
        Ok(cx.peers().collect(all.filter_map(link).take(MOST_LISTED).collect()))
    }

    fn flows(&self, cx: &Cx) -> Result<Vec<Link>> {
        let (store, mut own) = (&cx.store, Vec::new());
        let ends = |log: &TrackLog, slice: &Slice| {
            let end = |it: &Argument| match it.key {
                Key::Starts(FlowKind::Other) => Some((it.value, it.time, true)),
                Key::Ends(FlowKind::Other) => Some((it.value, it.time, false)),
                _ => None,
            };
            Vec::from_iter(log.arguments_of(slice).iter().filter_map(end))
        };
        store.for_each_log(self.thread..self.thread + 1, Wanted::Everything, self.range, |_, log| {
            let mut around =
                log.slices.iter().filter(|it| it.range.start <= self.range.start && self.range.end <= it.range.end);
            own.extend(around.next_back().into_iter().flat_map(|slice| ends(log, slice)));
        })?;
        let process = |thread| store.outline.hierarchy.parent(Level::Thread, thread);
        // Each rank numbers its flows by itself, and ids are used again, so the nearest end is the one that is meant.
        let mut nearest: Vec<Option<((bool, u64), Link)>> = vec![None; own.len()];
        for run in store.own_runs().filter(|_| !own.is_empty()).collect::<Vec<_>>() {
            store.for_each_log(run, Wanted::Everything, TimeRange::ALL, |thread, log| {
                for (slice, (id, time, is_start)) in
                    log.slices.iter().flat_map(|it| ends(log, it).into_iter().map(move |end| (it, end)))
                {
                    for (mine, best) in own
                        .iter()
                        .zip(&mut nearest)
                        .filter(|(it, _)| it.0 == id && it.2 != is_start && (thread, time) != (self.thread, it.1))
                    {
                        let distance = (process(thread) != process(self.thread), time.abs_diff(mine.1));
                        if (time <= mine.1) == is_start && best.as_ref().is_none_or(|it| distance < it.0) {
                            let other = SliceAt {
                                thread,
                                range: slice.range,
                                name: store.outline.program.name(slice.function),
                            };
                            *best = Some((
                                distance,
                                Link { time: mine.1, other, is_cause: is_start, is_launch: false, caller: None },
                            ));
                        }
                    }
                }
            })?;
        }
        let nearer = |one: Option<((bool, u64), Link)>, other| one.into_iter().chain(other).min_by_key(|it| it.0);
        let nearest = store.peers.reduce(nearest, place_by_place(nearer));
        Ok(nearest.into_iter().flatten().map(|it| it.1).collect())
    }
}

/// Asks for the slices that have every word of a text in their name or their arguments, in any case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SliceSearchQuery(pub String);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FoundSlices {
    pub count: u64,
    /// The longest, each with its arguments in one line.
    pub slices: Vec<(SliceAt, String)>,
}

impl Answerable for SliceSearchQuery {
    type Answer = FoundSlices;
    const COST: Cost = Cost::Table;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let (store, program) = (&cx.store, &cx.store.outline.program);
        let matches = |word: &str| {
            let has = |text: &str| text.to_lowercase().contains(word);
            let names: FxHashSet<FunctionId> =
                program.functions.iter().filter(|it| has(&it.1.name)).map(|it| *it.0).collect();
            (names, Vec::from_iter(program.arguments.iter().map(|it| has(it))))
        };
        let words: Vec<_> = self.0.to_lowercase().split_whitespace().map(matches).collect();
        if words.is_empty() || words.iter().any(|(names, texts)| names.is_empty() && !texts.contains(&true)) {
            return Ok(FoundSlices::default());
        }
        let keep_longest = |found: &mut Vec<(u32, TimeRange, FunctionId, i64)>| {
            found.sort_by_key(|it| (Reverse(it.1.duration()), it.0, it.1.start));
            found.truncate(MOST_LISTED);
        };
        let of_run = |run| {
            let (mut found, mut count) = (Vec::new(), 0);
            store.for_each_log(run, Wanted::Everything, TimeRange::ALL, |thread, log| {
                for slice in &log.slices {
                    let text = log.argument(slice, Key::Text).unwrap_or(0);
                    if words.iter().all(|(names, texts)| {
                        names.contains(&slice.function) || texts.get(text as usize) == Some(&true)
                    }) {
                        count += 1;
                        found.push((thread, slice.range, slice.function, text));
                        (found.len() > 16 * MOST_LISTED).then(|| keep_longest(&mut found));
                    }
                }
            })?;
            Ok((found, count))
        };
        let (found, counts): (Vec<_>, Vec<u64>) = store.collect_runs(of_run)?.into_iter().unzip();
        let mut found = found.concat();
        keep_longest(&mut found);
        let describe = |(thread, range, function, text): (u32, TimeRange, FunctionId, i64)| {
            let arguments = Vec::from_iter(program.arguments(text).map(|(key, value)| format!("{key}: {value}")));
            (SliceAt { thread, range, name: program.name(function) }, arguments.join(", "))
        };
        Ok(FoundSlices { count: counts.iter().sum(), slices: found.into_iter().map(describe).collect() })
    }
}
