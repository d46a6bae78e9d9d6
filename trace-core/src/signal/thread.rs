//! The functions that turn one thread's records into steps.

use std::ops::Range;

use super::call_sites::CallSites;
use super::{EventFilter, Steps, ThreadFunction};
use crate::Result;
use crate::model::{Event, State, Time, TimeRange, extrae};
use crate::store::Store;

pub fn evaluate(
    store: &Store,
    function: &ThreadFunction,
    filter: &EventFilter,
    threads: Range<u32>,
) -> Result<Vec<Steps>> {
    let end = store.outline.range().end;
    let of_states = |value: &dyn Fn(&State) -> f64| {
        Ok(store
            .states(threads.clone(), TimeRange::ALL)?
            .into_iter()
            .map(|states| state_steps(&states, end, value))
            .collect())
    };
    match function {
        ThreadFunction::State => of_states(&|state| state.value as f64),
        ThreadFunction::Useful => of_states(&|state| f64::from(state.value == extrae::RUNNING)),
        ThreadFunction::StateDuration(wanted) => {
            of_states(&|state| if wanted.contains(&state.value) { (state.end - state.start) as f64 } else { 0.0 })
        }
        ThreadFunction::LastEventValue => {
            let scales: Vec<f64> = filter.types.iter().map(|&it| store.outline.labels.event_scale(it)).collect();
            let value = |event: &Event| {
                let scale =
                    filter.types.iter().position(|&it| it == event.event_type).map_or(1.0, |place| scales[place]);
                event.value as f64 * scale
            };
            let rows = store.events(threads, &filter.types, TimeRange::ALL)?;
            Ok(rows.into_iter().map(|events| event_steps(&events, end, value)).collect())
        }
        ThreadFunction::CallSite => {
            let sites = CallSites::new(&store.outline);
            let rows = store.events(threads, &sites.event_types(), TimeRange::ALL)?;
            Ok(rows.into_iter().map(|events| sites.steps(&events, end)).collect())
        }
    }
}

/// As in Paraver, the latest start or end decides: a state holds until another starts or any ends, and after
/// an end the value is 0 unless a state starts at that very time.
fn state_steps(states: &[State], end: Time, value: &dyn Fn(&State) -> f64) -> Steps {
    let mut edges: Vec<(Time, Option<&State>)> = Vec::with_capacity(states.len() * 2);
    for state in states {
        edges.push((state.start, Some(state)));
        if state.end >= 0 {
            edges.push((state.end, None));
        }
    }
    edges.sort_by_key(|(time, _)| *time);
    let mut steps = Steps::starting_at_zero(states.len() + 1);
    for instant in edges.chunk_by(|one, next| one.0 == next.0) {
        let last_start = instant.iter().rposition(|(_, starting)| starting.is_some());
        for (place, &(time, starting)) in instant.iter().enumerate() {
            match starting {
                Some(state) => steps.push(time, value(state)),
                None if last_start.is_some_and(|last| last > place) => {}
                None => steps.push(time, 0.0),
            }
        }
    }
    steps.finish(end)
}

fn event_steps(events: &[Event], end: Time, value: impl Fn(&Event) -> f64) -> Steps {
    let mut steps = Steps::starting_at_zero(events.len());
    steps.times.extend(events.iter().map(|event| event.time));
    steps.values.extend(events.iter().map(value));
    steps.finish(end)
}
