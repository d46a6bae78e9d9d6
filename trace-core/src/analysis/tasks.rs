//! The tasks of OpenMP, OmpSs and COMPSs: how long they run, what they wait for, and how long they lie ready.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::slices::{Link, SliceAt};
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Change, FunctionId, Outline, Role, TaskLink, Time, TimeRange, TrackLog, Wanted};
use crate::platform::memory::{Cached, Column, Weighed};
use crate::platform::peers::Own;
use crate::store::Store;

/// Asks for the tasks that start in a range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TasksQuery(pub TimeRange);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tasks {
    /// The threads that run any.
    pub threads: u32,
    /// From the first one's start to the last one's end.
    pub span: TimeRange,
    /// Whether the trace records dependencies. Without them, a task counts as ready once it is created.
    pub has_dependencies: bool,
    /// The one with the most time first.
    pub types: Vec<TaskType>,
    /// The commonest first.
    pub dependencies: Vec<Dependency>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskType {
    pub name: String,
    /// In [`Signal::tasks`](crate::summary::signal::Signal::tasks).
    pub value: f64,
    /// A task that is set aside and taken up again counts each time.
    pub runs: u64,
    /// These two are without the tasks that its thread runs meanwhile.
    pub time_ns: u64,
    pub longest_ns: u64,
    /// From ready to running, over the tasks of which the trace says when they were ready.
    pub mean_ready_ns: Option<f64>,
    /// The longest such time, which ends where that task starts, on its thread.
    pub longest_ready: Option<(u32, TimeRange)>,
}

/// Tasks of one type that had to wait for the end of one of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dependency {
    pub first: String,
    pub then: String,
    pub count: u64,
    /// One of the later tasks.
    pub example: (u32, TimeRange),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Task {
    range: TimeRange,
    function: FunctionId,
    own_ns: Time,
}

/// A thread, and a place among its tasks.
type TaskRef = (u32, usize);

/// A link, with the tasks at its ends.
#[derive(Clone, Copy)]
struct Joint {
    link: TaskLink,
    to: TaskRef,
    /// The task that the link starts in or, for a dependency, the one that has just ended there. It may be another process's.
    from: Option<(TaskRef, Task)>,
}

/// This process's tasks.
struct TaskGraph {
    /// In the order of their starts.
    threads: Own<Column<Task>>,
    /// In the order of the tasks that they lead to.
    joints: Vec<Joint>,
}

impl Weighed for TaskGraph {
    fn bytes(&self) -> usize {
        self.threads.values().iter().map(Column::weight).sum::<usize>() + size_of_val(&self.joints[..])
    }
}

fn tasks_of(outline: &Outline, log: &TrackLog) -> Column<Task> {
    // For each open slice, the innermost task at or beneath it.
    let (mut tasks, mut stack, mut since) = (Column::<Task>::default(), Vec::<Option<usize>>::new(), 0);
    log.walk(|time, change| {
        let running = stack.last().copied().flatten();
        running.into_iter().for_each(|place| tasks[place].own_ns += time - since);
        since = time;
        match change {
            Change::Enter(slice) | Change::Resume(slice) if outline.program.role(slice.function) == Role::Task => {
                let is_it = |task: &Task| task.range == slice.range;
                let resumed = matches!(change, Change::Resume(_)).then(|| tasks.iter().rposition(is_it)).flatten();
                stack.push(resumed.or(Some(tasks.len())));
                tasks.extend(resumed.is_none().then_some(Task {
                    range: slice.range,
                    function: slice.function,
                    own_ns: 0,
                }));
            }
            Change::Enter(_) | Change::Resume(_) => stack.push(running),
            Change::Leave => _ = stack.pop(),
        }
    });
    tasks.settled()
}

impl TaskGraph {
    fn of(cx: &Cx) -> Result<Arc<Self>> {
        cx.engine.shared::<Cached<Self>>().get(cx.peers(), || Self::read(&cx.for_shared_work().store))
    }

    fn read(store: &Store) -> Result<Self> {
        let of_run = |run: Range<u32>| {
            let mut threads = Vec::new();
            store.for_each_log(run, Wanted::Calls, TimeRange::ALL, |_, log| {
                threads.push(tasks_of(&store.outline, log))
            })?;
            Ok(threads)
        };
        let threads = store.for_own_threads(of_run)?;
        let with_task = |link: TaskLink| {
            let own = &threads[link.to.0];
            let place = own.partition_point(|task| task.range.start < link.to.1);
            (place < own.len()).then_some(((link.to.0, place), link))
        };
        let mut links: Vec<(TaskRef, TaskLink)> = store.task_links()?.into_iter().filter_map(with_task).collect();
        links.sort_unstable_by_key(|(task, link)| (*task, Reverse(link.to.1), link.from));
        // A task's links all arrive as its thread turns to it. Earlier ones are of the thread's going back to other work.
        let latest =
            |own: &[(TaskRef, TaskLink)]| Vec::from_iter(own.iter().copied().filter(|it| it.1.to == own[0].1.to));
        let links: Vec<_> = links.chunk_by(|one, next| one.0 == next.0).flat_map(latest).collect();
        let questions = links.iter().map(|(_, link)| (store.peers.owner(link.from.0), (link.from, link.is_dependency)));
        let sources = store.peers.ask(questions, |((thread, time), is_dependency)| {
            let place = source(&threads[thread], time, is_dependency)?;
            Some(((thread, place), threads[thread][place]))
        });
        let joints = links.into_iter().zip(sources).map(|((to, link), from)| Joint { link, to, from }).collect();
        Ok(Self { threads, joints })
    }

    fn task(&self, (thread, place): TaskRef) -> &Task {
        &self.threads[thread][place]
    }
}

/// The place of the task [from](Joint::from) which a link leaves at `time`.
fn source(own: &[Task], time: Time, is_dependency: bool) -> Option<usize> {
    /// A task may run so many others before it goes on.
    const MOST_SEARCHED: usize = 64;
    let mut started = (0..own.partition_point(|task| task.range.start < time)).rev().take(MOST_SEARCHED);
    match is_dependency {
        true => started.filter(|&it| own[it].range.end <= time).max_by_key(|&it| own[it].range.end),
        false => started.find(|&it| time <= own[it].range.end),
    }
}

impl TaskType {
    fn plus(self, other: Self) -> Self {
        let longer = self
            .longest_ready
            .filter(|it| other.longest_ready.is_none_or(|other| it.1.duration() >= other.1.duration()));
        Self {
            runs: self.runs + other.runs,
            time_ns: self.time_ns.saturating_add(other.time_ns),
            longest_ns: self.longest_ns.max(other.longest_ns),
            longest_ready: longer.or(other.longest_ready),
            ..self
        }
    }
}

impl Answerable for TasksQuery {
    type Answer = Tasks;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let (graph, program) = (TaskGraph::of(cx)?, &cx.store.outline.program);
        let (mut types, mut threads, mut span) =
            (BTreeMap::<FunctionId, TaskType>::new(), BTreeSet::new(), None::<TimeRange>);
        for (thread, own) in graph.threads.iter() {
            for task in own.iter().filter(|task| self.0.contains(task.range.start)) {
                let it = types.entry(task.function).or_default();
                (it.runs, it.time_ns) = (it.runs + 1, it.time_ns.saturating_add(task.own_ns as u64));
                it.longest_ns = it.longest_ns.max(task.own_ns as u64);
                threads.insert(thread);
                span = Some(span.map_or(task.range, |span| span.union(task.range)));
            }
        }
        let mut ready: BTreeMap<FunctionId, (f64, f64)> = BTreeMap::new();
        let mut pairs: BTreeMap<[FunctionId; 2], (u64, (u32, TimeRange))> = BTreeMap::new();
        for joints in graph.joints.chunk_by(|one, next| one.to == next.to) {
            let (thread, task) = (joints[0].to.0, graph.task(joints[0].to));
            let Some(it) = types.get_mut(&task.function).filter(|_| self.0.contains(task.range.start)) else {
                continue;
            };
            let since = joints.iter().map(|it| it.link.from.1).max().unwrap_or(0);
            let waited = TimeRange::new(since.min(task.range.start), task.range.start);
            it.longest_ready =
                it.longest_ready.filter(|it| it.1.duration() >= waited.duration()).or(Some((thread, waited)));
            let (sum, count) = ready.entry(task.function).or_default();
            (*sum, *count) = (*sum + waited.duration() as f64, *count + 1.0);
            let firsts: FxHashMap<TaskRef, Task> =
                joints.iter().filter(|it| it.link.is_dependency).filter_map(|it| it.from).collect();
            for first in firsts.values() {
                pairs.entry([first.function, task.function]).or_insert((0, (thread, task.range))).0 += 1;
            }
        }
        let (peers, plus) = (cx.peers(), |one: (f64, f64), other: (f64, f64)| (one.0 + other.0, one.1 + other.1));
        let (types, ready) = (peers.merge(types, TaskType::plus), peers.merge(ready, plus));
        let pairs = peers.merge(pairs, |(count, example), more| (count + more.0, example));
        let named = |(function, it): (FunctionId, TaskType)| {
            let mean_ready_ns = ready.get(&function).map(|(sum, count)| sum / count);
            TaskType { name: program.name(function), value: function.value(), mean_ready_ns, ..it }
        };
        let dependency = |(functions, (count, example)): ([FunctionId; 2], _)| {
            let [first, then] = functions.map(|it| program.name(it));
            Dependency { first, then, count, example }
        };
        let mut tasks = Tasks {
            threads: peers.sum(threads.len() as u32),
            span: peers.reduce_some(span, TimeRange::union).unwrap_or_default(),
            has_dependencies: peers.any(graph.joints.iter().any(|it| it.link.is_dependency)),
            types: types.into_iter().map(named).collect(),
            dependencies: pairs.into_iter().map(dependency).collect(),
        };
        tasks.types.sort_by_key(|it| Reverse(it.time_ns));
        tasks.dependencies.sort_by_key(|it| Reverse(it.count));
        Ok(tasks)
    }
}

/// What the task that lasts for `range` on a thread follows from, and what follows from it.
pub(super) fn links_of_task(cx: &Cx, thread: u32, range: TimeRange) -> Result<Vec<Link>> {
    let (graph, program) = (TaskGraph::of(cx)?, &cx.store.outline.program);
    let is_it = |(at, task): (TaskRef, Task)| at.0 == thread && task.range == range;
    let slice =
        |(at, task): (TaskRef, Task)| SliceAt { thread: at.0, range: task.range, name: program.name(task.function) };
    let link = |&Joint { link, to, from }: &Joint| {
        let to = (to, *graph.task(to));
        let (time, other) = match (is_it(to), link.from) {
            (true, _) if link.is_dependency => (range.start, slice(from?)),
            (true, (thread, time)) => (
                range.start,
                SliceAt { thread, range: TimeRange::new(time, time + 1), name: "its creation".to_owned() },
            ),
            (false, (_, time)) if from.is_some_and(is_it) => (time, slice(to)),
            (false, _) => return None,
        };
        Some(Link { time, other, is_cause: is_it(to), is_launch: false, caller: None })
    };
    Ok(cx.peers().collect(graph.joints.iter().filter_map(link).collect()))
}
