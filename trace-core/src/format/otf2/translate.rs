//! Hands one location's events to the writer of its track.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Context;
use super::damage::{Damage, Flaw};
use super::events::{CANCELLED, Collective, Event, NO_REQUEST, Readings, Transfer, amount};
use super::inference::{Clues, Witness};
use super::messages::{End, Side};
use super::records::UNDEFINED;
use super::rows::{Place, Row};
use super::types;
use crate::format::paraver::projection::Callee;
use crate::format::track_writer::{BadExit, Entered, TrackPlace, TrackWriter};
use crate::model::{Batch, Counts, EventType, FlowKind, Key, Lock, Pair, Role, Time};

/// How many parents of a calling context are followed, so that a cycle ends.
const MOST_CONTEXT_FRAMES: usize = 4096;

/// The root that the root of a collective between two groups names.
const ROOT_IS_SELF: u32 = UNDEFINED - 1;

/// `MPI_PROC_NULL` and `MPI_ANY_SOURCE` are -1 and -2, in one order or the other.
const FIRST_NO_RANK: u32 = -2_i32 as u32;
const ANY_TAG: u32 = -1_i32 as u32;

/// The one-sided operation whose data comes from its target.
const GET: u8 = 47;

/// The records that complete a one-sided operation, blocking or not.
const ONE_SIDED_COMPLETIONS: [u8; 2] = [49, 50];

/// What a worker has learnt besides records.
#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    /// The calls, and the sends that have no partner to look for.
    pub counts: Counts,
    pub damage: Damage,
    /// The strings that are values of each parameter.
    pub parameter_strings: FxHashSet<(EventType, u32)>,
    /// They stay on the process that has found them.
    #[serde(skip)]
    pub clues: Vec<Clues>,
}

pub struct Translator<'a> {
    context: &'a Context,
    row: Row,
    pub track: TrackWriter<'a>,
    pub findings: &'a mut Findings,
    pub ends: &'a mut Vec<End>,
    pub witness: Witness,
    /// The call that started each open request.
    posted: FxHashMap<u64, (Time, Option<Entered>)>,
    /// The last reading of each member of each metric.
    readings: FxHashMap<(u32, usize), i64>,
    path: Vec<Callee>,
    /// Whether the stack comes from samples, whose calls nothing leaves.
    pub is_sampled: bool,
}

impl<'a> Translator<'a> {
    pub fn new(
        context: &'a Context,
        batch: &'a mut Batch,
        Place { row, kind, is_master, .. }: Place,
        findings: &'a mut Findings,
        ends: &'a mut Vec<End>,
    ) -> Self {
        let track = TrackWriter::new(batch, TrackPlace { thread: row.thread, cpu: row.cpu, kind, is_master });
        let (posted, readings) = Default::default();
        Self {
            context,
            row,
            track,
            findings,
            ends,
            witness: Witness::new(row),
            posted,
            readings,
            path: Vec::new(),
            is_sampled: false,
        }
    }

    /// Takes an event at the track's time. An error has been mended already.
    #[inline(always)]
    pub fn take(&mut self, event: Event) -> Result<(), Flaw> {
        let (track, regions) = (&mut self.track, &self.context.regions);
        match event {
            Event::Enter(region) => {
                self.findings.counts.calls += 1;
                let function = regions.get(region);
                let callee = function.unwrap_or(regions.undefined);
                let is_outermost = || callee.role == Role::Parallel && track.is_master() && track.depth() <= 1;
                track.enter(regions.initial_task.filter(|_| is_outermost()).unwrap_or(callee));
                function.ok_or(Flaw::UndefinedRegion)?;
            }
            Event::Leave(region) => {
                let (call, left) = (track.mpi_call, track.leave(regions.get(region).unwrap_or(regions.undefined)));
                if let Some(call) = call.filter(|_| track.mpi_call.is_none()) {
                    self.witness.leave(call, track.now);
                }
                match left {
                    Err(BadExit::NotOpen) => return Err(Flaw::LeaveWithoutEnter),
                    Err(BadExit::NotInnermost) if regions.whole_life != Some(region) => {
                        return Err(Flaw::LeaveOutOfOrder);
                    }
                    _ => {}
                }
            }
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
                self.track.unwind_to(self.track.depth().saturating_sub(1));
                moved?;
            }
            // EZTrace records calls as they were made: to `MPI_PROC_NULL`, from any source, or with any tag.
            Event::Send(transfer) | Event::Receive(transfer) if transfer.partner >= FIRST_NO_RANK => {}
            Event::Receive(transfer) if transfer.tag == ANY_TAG => {}
            Event::Send(transfer) => {
                if transfer.request != NO_REQUEST {
                    track.start_send(transfer.request as i64);
                }
                self.transfer(Side::Send, transfer)?;
            }
            Event::SendComplete(request) => track.complete_send(request as i64),
            Event::Receive(transfer) => {
                self.witness.receive(transfer.request != NO_REQUEST);
                self.transfer(Side::Receive, transfer)?;
            }
            Event::Post(request) => {
                track.argument(Key::Starts(FlowKind::Request), request as i64);
                self.witness.post(track.mpi_call);
                self.posted.insert(request, self.call());
            }
            Event::Cancel(request) => {
                track.events([(types::MARK, CANCELLED.into())]);
                if self.posted.remove(&request).is_none() {
                    self.ends.push(End::cancelling(self.row, request));
                }
            }
            Event::Collective(collective) => self.collective(collective),
            Event::OneSided(kind, window, rank, bytes) => {
                let communicator = self.context.definitions.windows.get(&window).filter(|_| track.mpi_call.is_some());
                let target = communicator.and_then(|&it| self.context.communicators.member(it, rank, self.row));
                let way = if kind == GET { Key::ReceivedBytes } else { Key::SentBytes };
                track.set_copying(true);
                let arguments = [(Key::Target, target.map_or(rank, |it| it.task).into()), (way, amount(bytes))];
                track.arguments_and_events(Some((types::MARK, kind.into())), Role::OneSided, &arguments);
            }
            Event::Fork => track.fork(),
            Event::Join => track.join(),
            Event::WorkBegin => track.set_working(true),
            Event::WorkEnd => track.set_working(false),
            Event::AcquireLock(lock) => track.acquire_lock(Lock::Numbered(lock)),
            Event::ReleaseLock(lock) => track.release_lock(Lock::Numbered(lock)),
            Event::TaskCreate(task) => {
                track.argument(Key::Starts(FlowKind::Task), task.value());
                track.events([(types::TASK_CREATED, task.value())]);
            }
            Event::TaskSwitch(task) => {
                track.switch_to((task.team, task.value()));
                track.events([(types::TASK_RUNNING, task.value())]);
            }
            Event::TaskComplete(task) => {
                track.complete((task.team, task.value()));
                track.events([(types::TASK_COMPLETED, task.value())]);
            }
            Event::Metric(metric, readings) => self.metric(metric, readings)?,
            Event::NumberParameter(parameter, value) => self.parameter(self.context.parameter(parameter)?, value),
            Event::StringParameter(parameter, string) => {
                let event_type = self.context.parameter(parameter)?;
                self.findings.parameter_strings.insert((event_type, string));
                self.parameter(event_type, types::value_of_id(string));
            }
            Event::IoBegin(handle, mode) => {
                track
                    .events([(types::IO_OPERATION, i64::from(mode) + 1), (types::IO_FILE, types::value_of_id(handle))]);
            }
            Event::IoEnd(bytes) => track.events([(types::IO_OPERATION, 0), (types::IO_BYTES, amount(bytes))]),
            Event::Flush(end) => track.flush_until(self.context.clock.time(end).unwrap_or(0)),
            Event::Measurement(is_on) => track.set_measuring(is_on),
            Event::Program(begins) => track.mark_program(begins),
            Event::Mark(kind) => {
                ONE_SIDED_COMPLETIONS.contains(&kind).then(|| track.set_copying(false));
                track.events([(types::MARK, kind.into())]);
            }
            Event::Skipped => {}
        }
        Ok(())
    }

    fn parameter(&mut self, event_type: EventType, value: i64) {
        self.track.arguments_and_events(None, Role::Compute, &[(Key::Named(event_type), value)]);
    }

    /// The open MPI call and its start. A record outside any stands for a call of its own.
    #[inline]
    fn call(&self) -> (Time, Option<Entered>) {
        (self.track.mpi_call.map_or(self.track.now, |call| call.start), self.track.mpi_call)
    }

    /// The call that started a request which ends now.
    fn starting_call(&mut self, request: u64) -> (Time, Option<Entered>) {
        if request == NO_REQUEST {
            return self.call();
        }
        self.track.argument(Key::Ends(FlowKind::Request), request as i64);
        self.posted.remove(&request).unwrap_or_else(|| self.call())
    }

    #[inline]
    fn transfer(&mut self, side: Side, transfer: Transfer) -> Result<(), Flaw> {
        let (start, _) = if side == Side::Send { self.call() } else { self.starting_call(transfer.request) };
        let Some(partner) = self.context.communicators.member(transfer.communicator, transfer.partner, self.row) else {
            if side == Side::Send {
                self.findings.counts.add_send(amount(transfer.bytes));
            }
            return Err(Flaw::UnknownPartner);
        };
        self.ends.push(End::new(side, self.row, partner.task, transfer, (start, self.track.now)));
        Ok(())
    }

    fn collective(&mut self, collective: Collective) {
        let (_, Some(call)) = self.starting_call(collective.request) else { return };
        let (own, communicators) = (self.row, &self.context.communicators);
        if communicators.has_ranks(collective.communicator, self.context.tasks) {
            self.witness.meet_all(call.role, self.track.now);
        }
        let root = communicators.member(collective.communicator, collective.root, own);
        let is_root = collective.root == ROOT_IS_SELF
            || collective.root != UNDEFINED && root.is_some_and(|it| it.task == own.task);
        let arguments = [
            Some((Key::SentBytes, amount(collective.sent))),
            Some((Key::ReceivedBytes, amount(collective.received))),
            is_root.then_some((Key::IsRoot, 1)),
            communicators.number(collective.communicator, own.task).map(|it| (Key::Communicator, it)),
        ];
        self.track.describe_collective(call, &arguments.into_iter().flatten().collect::<Vec<_>>());
    }

    fn metric(&mut self, id: u32, readings: Readings) -> Result<(), Flaw> {
        let metric = self.context.metrics.get(&id).ok_or(Flaw::UndefinedMetric)?;
        let row = metric.row.unwrap_or(self.row);
        let pairs = metric.counters.iter().zip(readings).enumerate().filter_map(|(place, (counter, bits))| {
            let counter = (*counter)?;
            let value = counter.stored(bits, |value| self.readings.insert((id, place), value));
            Some(Pair { event_type: counter.event_type, value })
        });
        self.track.batch.add_events(row.thread, row.cpu, self.track.now, pairs);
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
        self.track.move_to(&self.path, new);
        outcome
    }
}

fn new_frames(unwind_distance: u32) -> usize {
    if unwind_distance == UNDEFINED { 0 } else { unwind_distance.saturating_sub(1) as usize }
}
