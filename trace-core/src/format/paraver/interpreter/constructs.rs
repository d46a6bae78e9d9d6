//! A thread's life, its flushes, and its constructs of OpenMP and pthreads, from events.

use crate::format::paraver::extrae::{self, family, lock, pthread};
use crate::model::{Code, Construct, ConstructKind, Event, EventType, FunctionId, Lock, OpenRegions, Outline};
use crate::model::{TimeRange, TrackLog};

pub const TYPES: [EventType; 14] = [
    extrae::APPLICATION,
    extrae::FLUSH,
    extrae::OPENMP_PARALLEL,
    extrae::OPENMP_FUNCTION,
    extrae::OPENMP_FUNCTION_LINE,
    extrae::OPENMP_BARRIER,
    extrae::OPENMP_JOIN,
    extrae::OPENMP_LOCK,
    extrae::OPENMP_UNNAMED_LOCK,
    extrae::OPENMP_LOCK_NAME,
    extrae::OPENMP_TASK_FUNCTION,
    extrae::OPENMP_TASK_WAIT,
    extrae::OPENMP_TASK_GROUP_END,
    extrae::PTHREAD_CALL,
];

pub fn read(outline: &Outline, thread: u32, events: &[Event], log: &mut TrackLog) {
    let marks: Vec<Event> = events.iter().filter(|event| TYPES.contains(&event.event_type)).copied().collect();
    // A trace that was cut has lost the events that start and end its threads.
    let is_marked = |starts: bool| {
        let is_mark = |event: &Event| event.event_type == extrae::APPLICATION && (event.value != 0) == starts;
        outline.holds.whole_stacks || marks.iter().any(is_mark)
    };
    let first = events.first().filter(|_| is_marked(true)).map_or(0, |event| event.time);
    let last = events.last().filter(|_| is_marked(false)).map_or(outline.duration, |event| event.time);
    log.constructs.push(Construct { range: TimeRange::new(first, last), kind: ConstructKind::Life, depth: 0 });
    read_flushes(&marks, log);
    read_regions(outline, outline.hierarchy.is_first_of_task(thread), &marks, &mut log.constructs);
    read_locks(outline, &marks, &mut log.constructs);
    read_tasks_and_pthreads(&marks, &mut log.constructs);
}

/// Each is entered by a value, and left by a 0 of the same type.
fn read_tasks_and_pthreads(marks: &[Event], found: &mut Vec<Construct>) {
    let types =
        [extrae::OPENMP_TASK_FUNCTION, extrae::OPENMP_TASK_WAIT, extrae::OPENMP_TASK_GROUP_END, extrae::PTHREAD_CALL];
    let mut open: [Vec<&Event>; 4] = Default::default();
    // Extrae does not say which mutex it is.
    let mutex = Lock::At(0);
    for mark in marks {
        let Some(place) = types.iter().position(|&it| it == mark.event_type) else { continue };
        if mark.value != 0 {
            open[place].push(mark);
            continue;
        }
        let Some(entry) = open[place].pop() else { continue };
        let mut add = |kind, start, end| found.push(Construct { range: TimeRange::new(start, end), kind, depth: 0 });
        let kind = match (mark.event_type, entry.value) {
            (extrae::OPENMP_TASK_FUNCTION, _) => ConstructKind::Task,
            (extrae::OPENMP_TASK_WAIT | extrae::OPENMP_TASK_GROUP_END, _) => ConstructKind::TaskWait,
            (_, pthread::JOIN) => ConstructKind::JoinThread,
            (_, pthread::BARRIER_WAIT) => ConstructKind::Barrier,
            (_, pthread::MUTEX_LOCK | pthread::READ_LOCK | pthread::WRITE_LOCK) => ConstructKind::TakeMutex(mutex),
            (_, pthread::MUTEX_UNLOCK | pthread::READ_WRITE_UNLOCK) => ConstructKind::ReleaseLock(mutex),
            (_, pthread::CONDITION_WAIT) => {
                add(ConstructKind::ReleaseLock(mutex), entry.time, entry.time);
                ConstructKind::AwaitSignal(mutex)
            }
            _ => continue,
        };
        add(kind, entry.time, mark.time);
    }
}

pub fn read_flushes(events: &[Event], log: &mut TrackLog) {
    let edges: Vec<&Event> = events.iter().filter(|event| event.event_type == extrae::FLUSH).collect();
    for [start, end] in edges.array_windows().filter(|[start, end]| start.value != 0 && end.value == 0) {
        log.constructs.push(Construct {
            range: TimeRange::new(start.time, end.time),
            kind: ConstructKind::Flush,
            depth: 0,
        });
    }
}

fn read_regions(outline: &Outline, is_master: bool, marks: &[Event], found: &mut Vec<Construct>) {
    let (mut regions, mut barrier) = (OpenRegions::default(), None);
    // Extrae names a region's function again at each loop, so entries and exits do not pair up. Each exit ends every
    // entry so far or, if there is none, gives the latest another end.
    let (mut entered, mut latest): (Vec<Construct>, Option<Construct>) = (Vec::new(), None);
    for (place, &Event { time, value, event_type, .. }) in marks.iter().enumerate() {
        let function = FunctionId::new(family::OPENMP, value);
        match (event_type, value) {
            (extrae::OPENMP_PARALLEL, 0) => found.extend(regions.join(time)),
            (extrae::OPENMP_PARALLEL, _) => regions.fork(time),
            (extrae::OPENMP_FUNCTION, 0) if outline.holds.whole_stacks => found.extend(regions.leave_team(time)),
            (extrae::OPENMP_FUNCTION, _) if outline.holds.whole_stacks => regions.enter_team(time, function, is_master),
            (extrae::OPENMP_FUNCTION, 0) => {
                let ended = if entered.is_empty() { Vec::from_iter(latest) } else { std::mem::take(&mut entered) };
                latest = ended.first().copied();
                found.extend(ended.iter().map(|it| Construct { range: TimeRange::new(it.range.start, time), ..*it }));
            }
            (extrae::OPENMP_FUNCTION, _) => {
                let mut instant = marks[place..].iter().take_while(|mark| mark.time == time);
                let line =
                    instant.find(|mark| mark.event_type == extrae::OPENMP_FUNCTION_LINE).map_or(0, |it| it.value);
                let kind = ConstructKind::Team { code: Code { function, line }, has_last_barrier: false };
                entered.push(regions.construct(kind, time, Construct::OPEN));
            }
            (extrae::OPENMP_BARRIER | extrae::OPENMP_JOIN, _) => {
                // A join with the value 2 does not wait.
                let start = std::mem::replace(&mut barrier, (value == 1).then_some(time)).filter(|_| value == 0);
                found.extend(start.map(|start| regions.construct(ConstructKind::Barrier, start, time)));
            }
            _ => {}
        }
    }
    found.extend(entered.into_iter().chain(regions.finish(Construct::OPEN)));
}

fn read_locks(outline: &Outline, marks: &[Event], found: &mut Vec<Construct>) {
    let mut last: Option<&Event> = None;
    // The address comes with one of an operation's two marks. A release without one is of the lock taken last.
    let (mut address, mut held): (Option<i64>, Vec<i64>) = (None, Vec::new());
    for instant in marks.chunk_by(|one, next| one.time == next.time) {
        let named = instant.iter().find(|mark| mark.event_type == extrae::OPENMP_LOCK_NAME && mark.value != 0);
        address = named.map(|mark| mark.value).or(address);
        let is_lock = |mark: &&Event| matches!(mark.event_type, extrae::OPENMP_LOCK | extrae::OPENMP_UNNAMED_LOCK);
        for mark in instant.iter().filter(is_lock) {
            let Some(before) = last.replace(mark) else { continue };
            let takes = match (before.value, mark.value) {
                // Some tracers record only the wait, and not that the lock is held.
                (lock::REQUESTED, lock::HELD | lock::FREE) => true,
                (lock::RELEASING, lock::FREE) => false,
                _ => continue,
            };
            let lock = if mark.event_type == extrae::OPENMP_UNNAMED_LOCK {
                Lock::UnnamedCritical
            } else {
                let innermost = if takes { None } else { held.pop() };
                let address = address.take().or(innermost).unwrap_or(0);
                held.extend((mark.value == lock::HELD).then_some(address));
                if address == 0 && outline.holds.whole_stacks { Lock::Numbered(0) } else { Lock::At(address) }
            };
            let kind = if takes { ConstructKind::TakeLock(lock) } else { ConstructKind::ReleaseLock(lock) };
            found.push(Construct { range: TimeRange::new(before.time, mark.time), kind, depth: 0 });
        }
    }
}
