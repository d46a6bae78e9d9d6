//! Reads each thread's bursts, with their counters and their places in the code.

use std::ops::Range;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Basis, Burst, Bursts, Place};
use crate::Result;
use crate::model::{Change, ConstructKind, Event, FunctionId, Outline, Role, State, StateKind, Time, TimeRange};
use crate::model::{TrackKind, TrackLog, Wanted};
use crate::platform::memory::Column;
use crate::platform::peers::Own;
use crate::store::Store;
use crate::summary::signal::{NO_CLUSTER, state_spans};

/// A reading counts as at a burst's end if it is off by at most one part in so many of the burst.
const READING_SLACK: Time = 50;

type Places = IndexSet<Place, FxBuildHasher>;

/// What a run of threads has.
#[derive(Default)]
struct Part {
    threads: Vec<Column<Burst>>,
    places: Places,
    init_end: Option<Time>,
    finalize_start: Option<Time>,
}

pub fn read(store: &Store) -> Result<Bursts> {
    let peers = &store.peers;
    let mut parts: Vec<Part> = store.own_runs().map(|run| read_run(store, run)).collect::<Result<_>>()?;
    let own: Places = parts.iter().flat_map(|part| part.places.iter().copied()).collect();
    let mut places = Places::from_iter(peers.gather(Vec::from_iter(own)));
    for part in &mut parts {
        let new: Vec<u32> = part.places.iter().map(|&place| places.insert_full(place).0 as u32).collect();
        part.threads.iter_mut().flatten().for_each(|burst| burst.place = new[burst.place as usize]);
    }
    let whole = store.outline.range();
    let start = peers.max(parts.iter().filter_map(|it| it.init_end).max()).unwrap_or(0);
    let end = peers.max(parts.iter().filter_map(|it| it.finalize_start).max()).unwrap_or(whole.end);
    Ok(Bursts {
        threads: Own::new(peers.threads().start, parts.into_iter().flat_map(|part| part.threads).collect()),
        places: places.into_iter().collect(),
        proper: if start < end { TimeRange::new(start, end) } else { whole },
        basis: Basis::default(),
    })
}

fn read_run(store: &Store, run: Range<u32>) -> Result<Part> {
    let (outline, mut part) = (&*store.outline, Part::default());
    let states = store.states(run.clone(), TimeRange::ALL)?;
    store.for_each_log(run.clone(), Wanted::Everything, TimeRange::ALL, |thread, log| {
        let is_thread = outline.track_kind(thread) == TrackKind::Thread;
        let mut bursts = work(outline, if is_thread { &states[(thread - run.start) as usize] } else { &[] }, log);
        find_places(outline, log, &mut bursts, &mut part.places);
        part.threads.push(bursts.settled());
        let mut calls = log.slices.iter().filter(|it| it.function.is_mpi_call());
        // A program may ask whether MPI is up before it starts it.
        let init = calls.clone().take(100).find(|it| outline.program.role(it.function) == Role::Init);
        let finalize = calls.by_ref().rev().take(100).find(|it| outline.program.role(it.function) == Role::Finalize);
        part.init_end = part.init_end.max(init.map(|it| it.range.end));
        part.finalize_start = part.finalize_start.max(finalize.map(|it| it.range.start));
    })?;
    let fields: [fn(&mut Burst) -> &mut f32; 2] = [|it| &mut it.instructions, |it| &mut it.cycles];
    for (counter, field) in [outline.vocabulary.instructions, outline.vocabulary.cycles].into_iter().zip(fields) {
        let Some(counter) = counter else { continue };
        for (bursts, readings) in part.threads.iter_mut().zip(store.events(run.clone(), &[counter], TimeRange::ALL)?) {
            count(outline, &readings, bursts, field);
        }
    }
    Ok(part)
}

/// Extrae calls it work when a thread only tests again and again.
fn work(outline: &Outline, states: &[State], log: &TrackLog) -> Column<Burst> {
    let polling: Vec<TimeRange> = log.ranges_of(ConstructKind::Polling).collect();
    let spans = state_spans(states, outline.duration);
    let ranges = spans
        .iter()
        .filter(|it| outline.state_kind(it.value) == StateKind::Work)
        .map(|it| TimeRange::new(it.start, it.end));
    let is_work = |range: &TimeRange| {
        let polled = range.reaching(&polling, |it| *it).iter().map(|it| it.intersect(*range).duration());
        2 * polled.sum::<Time>() < range.duration()
    };
    ranges
        .filter(is_work)
        .map(|range| Burst { range, instructions: 0.0, cycles: 0.0, place: 0, cluster: NO_CLUSTER })
        .collect()
}

/// A reading tells of the time since the one before it.
fn count(outline: &Outline, readings: &[Event], bursts: &mut [Burst], field: fn(&mut Burst) -> &mut f32) {
    let mut first = 0;
    for burst in bursts {
        let (TimeRange { start, end }, slack) = (burst.range, burst.range.duration() / READING_SLACK);
        first += readings[first..].iter().take_while(|it| it.time <= start).count();
        let own = &readings[first..][..readings[first..].iter().take_while(|it| it.time <= end).count()];
        let starts_with_one = readings[..first].last().is_none_or(|it| start - it.time <= slack);
        if starts_with_one && own.last().is_some_and(|it| end - it.time <= slack) {
            *field(burst) = own.iter().map(|it| outline.labels.number(it).max(0.0)).sum::<f64>() as f32;
        }
    }
}

fn find_places(outline: &Outline, log: &TrackLog, bursts: &mut [Burst], places: &mut Places) {
    let program = &outline.program;
    let is_telling = |it: &FunctionId| !it.is_mpi_call() && !program.is_sampled(*it) && !program.is_whole_life(*it);
    // The times in which each function is the innermost.
    let (mut steps, mut stack, mut since) = (Column::<(TimeRange, FunctionId)>::default(), Vec::new(), 0);
    log.walk(|time, change| {
        steps.extend(
            stack.last().copied().flatten().filter(|_| time > since).map(|it| (TimeRange::new(since, time), it)),
        );
        since = time;
        match change {
            Change::Enter(slice) | Change::Resume(slice) => stack.push(Some(slice.function).filter(is_telling)),
            Change::Leave => _ = stack.pop(),
        }
    });
    let (mut calls, mut times) =
        (log.slices.iter().filter(|it| it.function.is_mpi_call()).peekable(), FxHashMap::default());
    for place in 0..bursts.len() {
        let (range, next_start) =
            (bursts[place].range, bursts.get(place + 1).map_or(Time::MAX, |next| next.range.start));
        for (step, function) in range.reaching(&steps, |it| it.0) {
            *times.entry(*function).or_insert(0) += step.intersect(range).duration();
        }
        let function = times.drain().max_by_key(|&(function, time)| (time, function)).map(|it| it.0);
        while calls.next_if(|call| call.range.start < range.end).is_some() {}
        let next_call = calls.peek().filter(|call| call.range.start <= next_start).map(|call| log.site_of(call));
        bursts[place].place = places.insert_full(Place { function, next_call }).0 as u32;
    }
}
