//! Turns one location's events into the records of the model.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::damage::{Damage, Flaw};
use super::events::{CANCELLED, Collective, Event, NO_REQUEST, Readings, Transfer, amount};
use super::messages::{End, Side};
use super::records::UNDEFINED;
use super::regions::Function;
use super::timeline::{MpiCall, Timeline};
use super::types;
use crate::model::extrae::{self, RUNNING, lock, state};
use crate::model::{Counts, EventType, Pair};

/// How many parents of a calling context are followed, so that a cycle ends.
const MOST_CONTEXT_FRAMES: usize = 4096;

/// The root that the root of a collective between two groups names.
const ROOT_IS_SELF: u32 = UNDEFINED - 1;

/// What a worker has learnt besides records.
#[derive(Default)]
pub struct Findings {
    /// The calls, and the sends that have no partner to look for.
    pub counts: Counts,
    pub damage: Damage,
    /// The strings that are values of each parameter.
    pub parameter_strings: FxHashSet<(EventType, u32)>,
}

pub struct Translator<'a> {
    context: &'a Context,
    pub timeline: Timeline<'a>,
    pub findings: &'a mut Findings,
    pub ends: &'a mut Vec<End>,
    /// The call that started each open request.
    posted: FxHashMap<u64, MpiCall>,
    /// The number of the call that started each open send.
    sending: FxHashMap<u64, i64>,
    /// The last reading of each member of each metric.
    readings: FxHashMap<(u32, usize), i64>,
    path: Vec<Function>,
    /// Whether the stack comes from samples, whose calls nothing leaves.
    pub is_sampled: bool,
}

impl<'a> Translator<'a> {
    pub fn new(
        context: &'a Context,
        timeline: Timeline<'a>,
        findings: &'a mut Findings,
        ends: &'a mut Vec<End>,
    ) -> Self {
        let (posted, sending, readings) = Default::default();
        Self { context, timeline, findings, ends, posted, sending, readings, path: Vec::new(), is_sampled: false }
    }

    /// Takes an event at the timeline's time. An error has been mended already.
    #[inline(always)]
    pub fn take(&mut self, event: Event) -> Result<(), Flaw> {
        let (timeline, regions) = (&mut self.timeline, &self.context.regions);
        match event {
            Event::Enter(region) => {
                self.findings.counts.calls += 1;
                let function = regions.get(region);
                timeline.enter(function.unwrap_or(regions.undefined));
                function.ok_or(Flaw::UndefinedRegion)?;
            }
            Event::Leave(region) => timeline.leave(regions.get(region).unwrap_or(regions.undefined))?,
            Event::ContextEnter(context, distance) => {
                self.findings.counts.calls += 1;
                self.move_to(context, new_frames(distance).max(1))?;
            }
            Event::ContextSample(context, distance) => {
                self.is_sampled = true;
                self.move_to(context, new_frames(distance))?;
            }
            Event::ContextLeave(context) => {
                let moved = self.move_to(context, 0);
                self.timeline.unwind_to(self.timeline.depth().saturating_sub(1));
                moved?;
            }
            Event::Send(transfer) => {
                if transfer.request != NO_REQUEST {
                    self.sending.insert(transfer.request, timeline.mpi_calls);
                }
                self.transfer(Side::Send, transfer)?;
            }
            Event::SendComplete(request) => {
                let started = self.sending.remove(&request).unwrap_or(timeline.mpi_calls);
                timeline.event(extrae::SEND_COMPLETED, timeline.mpi_calls - started);
            }
            Event::Receive(transfer) => self.transfer(Side::Receive, transfer)?,
            Event::Post(request) => _ = self.posted.insert(request, self.call()),
            Event::Cancel(request) => {
                timeline.event(types::MARK, CANCELLED.into());
                if self.posted.remove(&request).is_none() {
                    self.ends.push(End::cancelling(timeline.row, request));
                }
            }
            Event::Collective(collective) => self.collective(collective),
            Event::OneSided(kind, target, bytes) => {
                let (target, bytes) =
                    ((extrae::ONE_SIDED_TARGET, target.into()), (extrae::ONE_SIDED_BYTES, amount(bytes)));
                timeline.events_at(timeline.now, [(types::MARK, kind.into()), target, bytes]);
            }
            Event::Fork => {
                timeline.event(extrae::OPENMP_PARALLEL, extrae::PARALLEL_REGION);
                timeline.begin_phase(state::FORK_JOIN);
            }
            Event::Join => {
                timeline.event(extrae::OPENMP_PARALLEL, 0);
                timeline.end_phase();
            }
            Event::WorkBegin => timeline.begin_phase(RUNNING),
            Event::WorkEnd => timeline.end_phase(),
            Event::AcquireLock => timeline.set_lock(lock::HELD),
            Event::ReleaseLock => [lock::RELEASING, lock::FREE].into_iter().for_each(|it| timeline.set_lock(it)),
            Event::TaskCreate(task) => timeline.event(types::TASK_CREATED, task.value()),
            Event::TaskSwitch(task) => {
                timeline.switch_to(task);
                timeline.event(types::TASK_RUNNING, task.value());
            }
            Event::TaskComplete(task) => {
                timeline.complete(task);
                timeline.event(types::TASK_COMPLETED, task.value());
            }
            Event::Metric(metric, readings) => self.metric(metric, readings)?,
            Event::NumberParameter(parameter, value) => timeline.event(self.context.parameter(parameter)?, value),
            Event::StringParameter(parameter, string) => {
                let event_type = self.context.parameter(parameter)?;
                self.findings.parameter_strings.insert((event_type, string));
                timeline.event(event_type, types::value_of_id(string));
            }
            Event::IoBegin(handle, mode) => {
                let file = (types::IO_FILE, types::value_of_id(handle));
                timeline.events_at(timeline.now, [(types::IO_OPERATION, i64::from(mode) + 1), file]);
            }
            Event::IoEnd(bytes) => {
                timeline.events_at(timeline.now, [(types::IO_OPERATION, 0), (types::IO_BYTES, amount(bytes))]);
            }
            Event::Flush(end) => timeline.flush_until(self.context.clock.time(end).unwrap_or(0)),
            Event::Measurement(is_on) => timeline.set_measuring(is_on),
            Event::Program(begins) => timeline.event(extrae::APPLICATION, begins.into()),
            Event::Mark(kind) => timeline.event(types::MARK, kind.into()),
            Event::Skipped => {}
        }
        Ok(())
    }

    /// The open MPI call. A record outside any stands for a call of its own.
    #[inline]
    fn call(&self) -> MpiCall {
        self.timeline.mpi_call.unwrap_or(MpiCall { event_type: extrae::MPI_OTHER, start: self.timeline.now })
    }

    /// The call that started a request which ends now.
    fn starting_call(&mut self, request: u64) -> MpiCall {
        let posted = if request == NO_REQUEST { None } else { self.posted.remove(&request) };
        posted.unwrap_or_else(|| self.call())
    }

    #[inline]
    fn transfer(&mut self, side: Side, transfer: Transfer) -> Result<(), Flaw> {
        let call = if side == Side::Send { self.call() } else { self.starting_call(transfer.request) };
        let own = self.timeline.row;
        let Some(partner) = self.context.communicators.member(transfer.communicator, transfer.partner, own) else {
            if side == Side::Send {
                self.findings.counts.add_send(amount(transfer.bytes));
            }
            return Err(Flaw::UnknownPartner);
        };
        self.ends.push(End::new(side, own, partner.task, transfer, (call.start, self.timeline.now)));
        Ok(())
    }

    /// The archive gives a collective's arguments at its end, and the model wants them at its entry.
    fn collective(&mut self, collective: Collective) {
        let call = self.starting_call(collective.request);
        if call.event_type != extrae::MPI_COLLECTIVE {
            return;
        }
        let (own, communicators) = (self.timeline.row, &self.context.communicators);
        let root = communicators.member(collective.communicator, collective.root, own);
        let is_root = collective.root == ROOT_IS_SELF
            || collective.root != UNDEFINED && root.is_some_and(|it| it.task == own.task);
        let arguments = [
            Some((extrae::COLLECTIVE_SENT_BYTES, amount(collective.sent))),
            Some((extrae::COLLECTIVE_RECEIVED_BYTES, amount(collective.received))),
            is_root.then_some((extrae::COLLECTIVE_IS_ROOT, 1)),
            communicators.number(collective.communicator, own.task).map(|it| (extrae::COLLECTIVE_COMMUNICATOR, it)),
        ];
        self.timeline.events_at(call.start, arguments.into_iter().flatten());
    }

    fn metric(&mut self, id: u32, readings: Readings) -> Result<(), Flaw> {
        let metric = self.context.metrics.get(&id).ok_or(Flaw::UndefinedMetric)?;
        let row = metric.row.unwrap_or(self.timeline.row);
        let pairs = metric.counters.iter().zip(readings).enumerate().filter_map(|(place, (counter, bits))| {
            let counter = (*counter)?;
            let mut value = counter.value(bits);
            if counter.is_difference {
                value = value.wrapping_sub(self.readings.insert((id, place), value).unwrap_or(value));
            }
            Some(Pair { event_type: counter.event_type, value })
        });
        self.timeline.batch.add_events(row.thread, row.cpu, self.timeline.now, pairs);
        Ok(())
    }

    fn move_to(&mut self, mut id: u32, new: usize) -> Result<(), Flaw> {
        let regions = &self.context.regions;
        let mut outcome = Ok(());
        self.path.clear();
        while id != UNDEFINED && self.path.len() < MOST_CONTEXT_FRAMES {
            let context = self.context.definitions.calling_contexts.get(&id);
            self.path.push(context.and_then(|context| regions.get(context.region)).unwrap_or_else(|| {
                outcome = Err(Flaw::UndefinedRegion);
                regions.undefined
            }));
            id = context.map_or(UNDEFINED, |context| context.parent);
        }
        self.path.reverse();
        self.timeline.move_to(&self.path, new);
        outcome
    }
}

fn new_frames(unwind_distance: u32) -> usize {
    if unwind_distance == UNDEFINED { 0 } else { unwind_distance.saturating_sub(1) as usize }
}
