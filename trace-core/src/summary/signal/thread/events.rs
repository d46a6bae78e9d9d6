//! Functions of the events on either side of a step.

use super::mailbox::{End, Mailbox, Moment};
use super::{Job, Records};
use crate::Result;
use crate::model::{Event, EventType, Scale, Time, TimeRange};
use crate::platform::memory::Column;
use crate::summary::signal::{Filter, Steps, ThreadFunction};

/// The events that pass a job's filter, and the numbers that their values stand for.
pub struct Filtered {
    pub rows: Vec<Column<Event>>,
    /// The types whose values are not plain integers.
    scales: Vec<(EventType, Scale)>,
}

impl Filtered {
    pub fn read(job: &Job) -> Result<Self> {
        let (outline, filter) = (&job.store.outline, job.filter);
        let types = if filter.type_or_value && filter.tests_values() {
            outline.event_types.clone()
        } else {
            filter.types_in(outline)
        };
        let scales = types.iter().filter_map(|it| Some((*it, outline.labels.events.get(it)?.scale())));
        let scales = scales.filter(|(_, scale)| *scale != Scale::Times(1.0)).collect();
        let mut filtered = Self { rows: Vec::new(), scales };
        let mut rows = job.store.events(job.threads.clone(), &types, TimeRange::ALL)?;
        if filter.tests_values() {
            rows.iter_mut()
                .for_each(|row| row.retain(|event| filter.admits_event(event.event_type, filtered.value(event))));
        }
        filtered.rows = rows;
        Ok(filtered)
    }

    #[inline]
    fn value(&self, event: &Event) -> f64 {
        let scale = self.scales.binary_search_by_key(&event.event_type, |(event_type, _)| *event_type);
        // A signal has no value that is not a number.
        let finite = |place: usize| Some(self.scales[place].1.number(event.value)).filter(|it| it.is_finite());
        scale.map_or(event.value as f64, |place| finite(place).unwrap_or(0.0))
    }
}

pub fn evaluate(job: &Job) -> Result<Vec<Steps>> {
    let filtered = Filtered::read(job)?;
    let mailboxes = match job.call.function.records() {
        Records::EventsAndMessages => Mailbox::read(job.store, job.threads.clone(), job.filter, job.unit)?,
        _ => Vec::new(),
    };
    let row = |(place, events): (usize, &Column<Event>)| {
        let moments = mailboxes.get(place).map(Mailbox::moments).unwrap_or_default();
        let mut steps = Steps::with_capacity(events.len() + 1);
        let mut previous = 0.0;
        for step in 0..=events.len() {
            let (last, next) = (step.checked_sub(1).map(|before| &events[before]), events.get(step));
            previous = value(job, &filtered, &moments, last, next, previous).unwrap_or(0.0);
            steps.push(last.map_or(0, |event| event.time), previous);
        }
        steps.finish(job.end())
    };
    Ok(filtered.rows.iter().enumerate().map(row).collect())
}

/// The value between two events. It is `None` where a function needs one that is not there.
#[inline]
fn value(
    job: &Job,
    filtered: &Filtered,
    moments: &[Moment],
    last: Option<&Event>,
    next: Option<&Event>,
    previous: f64,
) -> Option<f64> {
    use ThreadFunction::*;
    let call = job.call;
    let last_value = || Some(filtered.value(last?));
    let rate = |event: &Event| {
        let duration = next?.time - last.map_or(0, |event| event.time);
        (duration > 0).then(|| filtered.value(event) * call.number(0) / job.unit.count(duration))
    };
    Some(match call.function {
        LastEventType => last?.event_type.into(),
        LastNonzeroEventValue => last_value().filter(|&value| value != 0.0).unwrap_or(previous),
        NextEventType => next?.event_type.into(),
        NextEventValue => filtered.value(next?),
        NextEventRate => rate(next?)?,
        LastEventRate => rate(last?)?,
        GivenEventValue => last_value().filter(|value| call.list(0).contains(value))?,
        InEventValue => f64::from(call.list(0).contains(&last_value()?)),
        NotInEventValue => f64::from(!call.list(0).contains(&last_value()?)),
        InEventRange => f64::from((call.number(0)..=call.number(1)).contains(&last_value()?)),
        TimeBetweenEvents => job.unit.count(next?.time - last?.time),
        EventBytes | EventSentBytes => bytes_between(job, moments, last?.time, next?.time),
        _ => last_value()?,
    })
}

/// A send at the first event belongs to the step, and so does a receive that completes at the second.
fn bytes_between(job: &Job, moments: &[Moment], start: Time, end: Time) -> f64 {
    let Filter { logical, physical, .. } = *job.filter;
    let counts = |moment: &&Moment| match (moment.end, job.call.function) {
        (End::RemoteSend | End::RemoteReceive, _) => false,
        (End::Send, _) if moment.time == start => moment.is_logical == logical,
        (End::Send, ThreadFunction::EventSentBytes) => moment.time < end,
        (End::Send, _) => moment.time < end && moment.is_logical == logical,
        (End::Receive, ThreadFunction::EventSentBytes) => false,
        (End::Receive, _) if moment.time == start => false,
        (End::Receive, _) if !logical => true,
        (End::Receive, _) => moment.completes() || (moment.time < end && !(moment.is_logical && physical)),
    };
    let within =
        moments[moments.partition_point(|moment| moment.time < start)..].iter().take_while(|moment| moment.time <= end);
    within.filter(|moment| moment.passes).filter(counts).map(|moment| moment.message.bytes as f64).sum::<f64>() + 0.0
}
