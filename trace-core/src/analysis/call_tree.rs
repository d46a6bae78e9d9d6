//! The time in each call path and in each function, over all threads.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::function_time::FunctionTime;
use crate::model::{Change, FunctionId, Hierarchy, Level, Time, TimeRange, Wanted};
use crate::store::Store;

/// Asks for the time of every MPI call and instrumented function in a range. The one with the most time of its
/// own comes first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionsQuery(pub TimeRange);

impl Answerable for FunctionsQuery {
    type Answer = Vec<FunctionTime>;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        Ok(call_tree(&cx.store, self.0, false)?.functions)
    }
}

/// Asks for the call paths in a range. Without instrumented functions, they are the recorded callers of the MPI
/// calls, and hold only the time in those.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallTreeQuery(pub TimeRange);

impl Answerable for CallTreeQuery {
    type Answer = CallTree;
    const COST: Cost = Cost::Table;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        call_tree(&cx.store, self.0, true)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallPath {
    /// 0 for a function that no other called.
    pub depth: u32,
    pub time: FunctionTime,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallTree {
    /// Each followed by those beneath it; among siblings, the one with the most time first.
    pub paths: Vec<CallPath>,
    /// As for [`FunctionsQuery`].
    pub functions: Vec<FunctionTime>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Sums {
    calls: u64,
    inclusive: u64,
    exclusive: u64,
    longest: u64,
}

impl Sums {
    fn add(&mut self, more: Self) {
        self.calls += more.calls;
        self.inclusive = self.inclusive.saturating_add(more.inclusive);
        self.exclusive = self.exclusive.saturating_add(more.exclusive);
        self.longest = self.longest.max(more.longest);
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Node {
    parent: Option<usize>,
    function: FunctionId,
    /// Whether the path has the function only at its end.
    is_outermost: bool,
}

/// Call paths, each after its parent.
#[derive(Default)]
struct Paths {
    nodes: Vec<Node>,
    places: FxHashMap<(Option<usize>, FunctionId), usize>,
}

impl Paths {
    fn place(&mut self, parent: Option<usize>, function: FunctionId, is_outermost: impl FnOnce() -> bool) -> usize {
        *self.places.entry((parent, function)).or_insert_with(|| {
            self.nodes.push(Node { parent, function, is_outermost: is_outermost() });
            self.nodes.len() - 1
        })
    }
}

/// Sums costs that come in the order of their threads.
#[derive(Clone, Default)]
struct Spread {
    total: Sums,
    /// The inclusive and the exclusive time of each thread that has any.
    threads: Vec<(u32, [u64; 2])>,
}

impl Spread {
    const MOST_RUNS_OF_THREADS: u32 = 32;

    fn add(&mut self, thread: u32, cost: Sums) {
        self.total.add(cost);
        match self.threads.last_mut() {
            Some((last, [inclusive, exclusive])) if *last == thread => {
                (*inclusive, *exclusive) =
                    (inclusive.saturating_add(cost.inclusive), exclusive.saturating_add(cost.exclusive))
            }
            _ => self.threads.push((thread, [cost.inclusive, cost.exclusive])),
        }
    }

    /// The least and the most that a process has, of the inclusive time (0) or of the exclusive (1).
    fn over_processes(&self, hierarchy: &Hierarchy, which: usize) -> [u64; 2] {
        let process = |thread: u32| hierarchy.parent(Level::Thread, thread);
        let by_process = self.threads.chunk_by(|one, next| process(one.0) == process(next.0));
        let sums = by_process.map(|own| own.iter().fold(0, |sum: u64, it| sum.saturating_add(it.1[which])));
        extremes(&sums.collect::<Vec<_>>(), hierarchy.rows(Level::Task))
    }

    fn over_threads(&self, threads: u32) -> Vec<[u64; 2]> {
        let (length, mut rest) = (threads.div_ceil(Self::MOST_RUNS_OF_THREADS).max(1), &self.threads[..]);
        let of_run = |first: u32| {
            let own = rest.split_off(..rest.partition_point(|it| it.0 < first + length)).unwrap_or_default();
            extremes(&Vec::from_iter(own.iter().map(|it| it.1[1])), length.min(threads - first))
        };
        (0..threads).step_by(length as usize).map(of_run).collect()
    }

    fn time(&self, store: &Store, function: FunctionId) -> FunctionTime {
        let outline = &store.outline;
        let [[least_ns, most_ns], [least_exclusive_ns, most_exclusive_ns]] =
            [0, 1].map(|which| self.over_processes(&outline.hierarchy, which));
        FunctionTime {
            name: outline.program.name(function),
            group: outline.program.group(function),
            value: function.value(),
            is_sampled: outline.program.is_sampled(function),
            calls: self.total.calls,
            inclusive_ns: self.total.inclusive,
            exclusive_ns: self.total.exclusive,
            least_ns,
            most_ns,
            least_exclusive_ns,
            most_exclusive_ns,
            exclusive_ns_by_thread: self.over_threads(outline.hierarchy.rows(Level::Thread)),
            longest_ns: self.total.longest,
        }
    }
}

/// The least and the most of `count` times, of which those that are not listed are 0.
fn extremes(listed: &[u64], count: u32) -> [u64; 2] {
    let least = listed.iter().min().filter(|_| listed.len() == count as usize);
    [least, listed.iter().max()].map(|it| it.copied().unwrap_or(0))
}

/// Only the first process gets anything.
pub(crate) fn call_tree(store: &Store, range: TimeRange, may_use_callers: bool) -> Result<CallTree> {
    let wanted = if may_use_callers { Wanted::CallPaths } else { Wanted::Calls };
    let runs = store.collect_runs(|threads| walk_run(store, wanted, threads, range))?;
    let mut paths = Paths::default();
    let mut by_path: Vec<Spread> = Vec::new();
    let mut by_function: FxHashMap<FunctionId, Spread> = FxHashMap::default();
    for (nodes, costs) in runs {
        let mut places: Vec<usize> = Vec::new();
        for node in &nodes {
            places.push(paths.place(node.parent.map(|parent| places[parent]), node.function, || node.is_outermost));
        }
        by_path.resize(paths.nodes.len(), Spread::default());
        for (thread, place, cost) in costs {
            let node = nodes[place];
            by_path[places[place]].add(thread, cost);
            by_function
                .entry(node.function)
                .or_default()
                .add(thread, Sums { inclusive: if node.is_outermost { cost.inclusive } else { 0 }, ..cost });
        }
    }
    let mut functions: Vec<FunctionTime> =
        by_function.iter().map(|(&function, spread)| spread.time(store, function)).collect();
    functions.sort_by(|one, other| other.exclusive_ns.cmp(&one.exclusive_ns).then_with(|| one.name.cmp(&other.name)));

    let mut children: FxHashMap<Option<usize>, Vec<usize>> = FxHashMap::default();
    let occurring = paths.nodes.iter().enumerate().filter(|(place, _)| !by_path[*place].threads.is_empty());
    occurring.for_each(|(place, node)| children.entry(node.parent).or_default().push(place));
    let mut below = |parent: Option<usize>, depth: u32| {
        let mut places = children.remove(&parent).unwrap_or_default();
        places.sort_by_key(|&place| Reverse(by_path[place].total.inclusive));
        places.into_iter().rev().map(move |place| (place, depth))
    };
    let (mut pending, mut listed): (Vec<_>, Vec<CallPath>) = (below(None, 0).collect(), Vec::new());
    while let Some((place, depth)) = pending.pop() {
        listed.push(CallPath { depth, time: by_path[place].time(store, paths.nodes[place].function) });
        pending.extend(below(Some(place), depth + 1));
    }
    Ok(CallTree { paths: listed, functions })
}

/// Each thread, and its cost on each path that it is on within the range.
type PathSums = Vec<(u32, usize, Sums)>;

fn walk_run(store: &Store, wanted: Wanted, threads: Range<u32>, range: TimeRange) -> Result<(Vec<Node>, PathSums)> {
    let (mut paths, mut costs) = (Paths::default(), PathSums::new());
    let mut on_path: Vec<Option<Sums>> = Vec::new();
    let mut touched: Vec<usize> = Vec::new();
    let mut open_calls: FxHashMap<FunctionId, u32> = FxHashMap::default();
    store.for_each_log(threads, wanted, range, |thread, log| {
        // Each frame's path, its start, the time of its callees so far, and whether it is a new call.
        let mut frames: Vec<(usize, Time, u64, bool)> = Vec::new();
        log.walk(|time, change| match change {
            Change::Enter(slice) | Change::Resume(slice) => {
                let function = slice.function;
                let open = open_calls.entry(function).or_default();
                let place = paths.place(frames.last().map(|frame| frame.0), function, || *open == 0);
                *open += 1;
                frames.push((place, time, 0, matches!(change, Change::Enter(_))));
            }
            Change::Leave => {
                let Some((place, start, in_callees, is_new)) = frames.pop() else { return };
                open_calls.entry(paths.nodes[place].function).and_modify(|open| *open -= 1);
                let inclusive = TimeRange::new(start, time).intersect(range).duration() as u64;
                frames.last_mut().into_iter().for_each(|caller| caller.2 += inclusive);
                if inclusive > 0 || range.contains(start) {
                    on_path.resize(paths.nodes.len(), None);
                    let cost = on_path[place].get_or_insert_with(|| {
                        touched.push(place);
                        Sums::default()
                    });
                    let exclusive = inclusive - in_callees;
                    cost.add(Sums { calls: is_new.into(), inclusive, exclusive, longest: inclusive });
                }
            }
        });
        costs.extend(touched.drain(..).filter_map(|place| Some((thread, place, on_path[place].take()?))));
    })?;
    Ok((paths.nodes, costs))
}
