//! Functions of the state that a thread is in.

use super::Job;
use crate::Result;
use crate::model::{State, StateKind, Time, TimeRange, TrackKind};
use crate::platform::memory::Column;
use crate::summary::signal::{Steps, ThreadFunction};

/// Where a state starts or, without one, where a gap does.
pub type Edge<'a> = (Time, Option<&'a State>);

/// The most useful kind of work has the highest value, so that the largest over a device's streams stands for it.
pub fn device_work(job: &Job) -> Result<Vec<Steps>> {
    let outline = &job.store.outline;
    let row = |(states, thread): (Column<State>, u32)| {
        let mut steps = Steps::starting_at_zero(0);
        for (time, state) in edges(&states).iter().filter(|_| outline.track_kind(thread) == TrackKind::Stream) {
            let value = match state.map(|it| outline.state_kind(it.value)) {
                Some(StateKind::Work) => 3.0,
                Some(StateKind::Other) => 2.0,
                Some(StateKind::Copy) => 1.0,
                _ => 0.0,
            };
            steps.push(*time, value);
        }
        steps.finish(job.end())
    };
    Ok(job.store.states(job.threads.clone(), TimeRange::ALL)?.into_iter().zip(job.threads.clone()).map(row).collect())
}

pub fn evaluate(job: &Job) -> Result<Vec<Steps>> {
    let listed = |state: i64| job.call.list(0).contains(&(state as f64));
    let is_work = |state: i64| job.store.outline.state_kind(state) == StateKind::Work;
    let row = |states: Column<State>| {
        let edges = edges(&states);
        let mut steps = Steps::starting_at_zero(edges.len());
        for (place, &(time, record)) in edges.iter().enumerate() {
            let state = record.map_or(0, |record| record.value);
            let value = match job.call.function {
                ThreadFunction::Useful => f64::from(is_work(state)),
                ThreadFunction::UsefulDuration if !is_work(state) => 0.0,
                ThreadFunction::UsefulDuration => {
                    job.unit.count(edges.get(place + 1).map_or(job.end(), |next| next.0) - time)
                }
                ThreadFunction::StateSign => f64::from(state != 0),
                ThreadFunction::InState => f64::from(listed(state)),
                ThreadFunction::NotInState => f64::from(!listed(state)),
                ThreadFunction::GivenState | ThreadFunction::StateDuration if !listed(state) => 0.0,
                ThreadFunction::StateDuration => {
                    let next_start =
                        || edges[place + 1..].iter().find(|(_, record)| record.is_some()).map(|edge| edge.0);
                    // For the gap after a thread's last state, Paraver gives the time at which it starts.
                    let last_end = if record.is_some() { job.end() } else { 2 * time };
                    job.unit.count(
                        record.map(|record| record.end).filter(|&end| end >= 0).or_else(next_start).unwrap_or(last_end)
                            - time,
                    )
                }
                _ => state as f64,
            };
            steps.push(time, value);
        }
        steps.finish(job.end())
    };
    Ok(job.store.states(job.threads.clone(), TimeRange::ALL)?.into_iter().map(row).collect())
}

/// The time that each of a thread's states holds, as the states view shows it: in order, apart, and never backwards.
/// `states` are all of the thread's, since one that ends before it begins can cut short any earlier one.
pub fn spans(states: &[State], trace_end: Time) -> Column<State> {
    let edges = edges(states);
    let ends = edges.iter().skip(1).map(|edge| edge.0).chain([trace_end]);
    let spans = edges.iter().zip(ends).filter_map(|(&(start, state), end)| Some(State { start, end, ..*state? }));
    spans.filter(|span| span.end > span.start).collect()
}

/// The latest start or end decides: a state holds until another starts or any ends, and after an end there is a
/// gap unless a state starts at that very time.
fn edges(states: &[State]) -> Column<Edge<'_>> {
    let mut edges: Column<Edge> = Column::with_capacity(states.len() + 1);
    for (place, state) in states.iter().enumerate() {
        edges.push((state.start, Some(state)));
        if state.end >= 0 && states.get(place + 1).is_none_or(|next| next.start != state.end) {
            edges.push((state.end, None));
        }
    }
    if !edges.is_sorted_by_key(|(time, _)| *time) {
        edges.sort_by_key(|(time, _)| *time);
        edges.reverse();
        edges.dedup_by(|earlier, later| earlier.1.is_none() && earlier.0 == later.0 && later.1.is_some());
        edges.reverse();
    }
    edges
}
