//! One thread's call stack, and the function events and states that follow from it.

use std::iter::once;

use rustc_hash::FxHashMap;

use super::damage::Flaw;
use super::definitions::LocationKind;
use super::events::Task;
use super::regions::{Function, Kind};
use super::rows::{Place, Row};
use crate::model::extrae::{self, RUNNING, lock, state};
use crate::model::{Batch, EventType, Pair, State, Time};

/// How many frames a leave searches for its enter.
const MOST_SEARCHED: usize = 1024;

#[derive(Clone, Copy)]
struct Frame {
    function: Function,
    /// The type of the event that entered it.
    track: EventType,
    state: i64,
}

#[derive(Clone, Copy)]
pub struct MpiCall {
    pub event_type: EventType,
    pub start: Time,
}

/// A time in which the thread's state outside further regions is known: a fork, or its part in a team.
#[derive(Clone, Copy)]
struct Phase {
    depth: usize,
    state: i64,
}

pub struct Timeline<'a> {
    pub batch: &'a mut Batch,
    pub row: Row,
    kind: LocationKind,
    /// The time of the last record.
    pub now: Time,
    stack: Vec<Frame>,
    pub mpi_call: Option<MpiCall>,
    /// How many have been entered.
    pub mpi_calls: i64,
    open_barriers: u32,
    awaits_lock: bool,
    phases: Vec<Phase>,
    /// The tasks that have frames on the stack, and the depth at which each starts.
    tasks: Vec<(Task, usize)>,
    suspended: FxHashMap<Task, Vec<Function>>,
    is_measuring: bool,
    /// The state outside every region and phase. As in Extrae's traces, no state is stored for idling.
    resting_state: i64,
    state: i64,
    state_start: Time,
}

impl<'a> Timeline<'a> {
    pub fn new(batch: &'a mut Batch, place: Place) -> Self {
        Self {
            batch,
            row: place.row,
            kind: place.kind,
            now: 0,
            stack: Vec::new(),
            mpi_call: None,
            mpi_calls: 0,
            open_barriers: 0,
            awaits_lock: false,
            phases: Vec::new(),
            tasks: Vec::new(),
            suspended: FxHashMap::default(),
            is_measuring: true,
            resting_state: if place.is_master { RUNNING } else { state::IDLE },
            state: if place.kind == LocationKind::Thread { state::NOT_CREATED } else { state::IDLE },
            state_start: 0,
        }
    }

    pub fn depth(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    pub fn event(&mut self, event_type: EventType, value: i64) {
        self.batch.add_events(self.row.thread, self.row.cpu, self.now, once(Pair { event_type, value }));
    }

    pub fn events_at(&mut self, time: Time, pairs: impl IntoIterator<Item = (EventType, i64)>) {
        let pairs = pairs.into_iter().map(|(event_type, value)| Pair { event_type, value });
        self.batch.add_events(self.row.thread, self.row.cpu, time, pairs);
    }

    #[inline]
    pub fn enter(&mut self, function: Function) {
        let mut state = i64::from(function.state);
        let (mut track, mut value) = (extrae::USER_FUNCTION, i64::from(function.number));
        if let (Some(_), Some(caller)) = (self.mpi_call, self.stack.last()) {
            state = caller.state;
        } else if let Kind::MpiCall(event_type, call) = function.kind {
            (track, value) = (event_type, call.into());
            self.mpi_calls += 1;
            self.mpi_call = Some(MpiCall { event_type, start: self.now });
        } else if self.kind == LocationKind::Stream && state == state::OTHERS {
            state = RUNNING;
        }
        if function.kind == Kind::Parallel {
            track = extrae::OPENMP_FUNCTION;
        }
        self.stack.push(Frame { function, track, state });
        self.event(track, value);
        if function.kind == Kind::Barrier {
            self.open_barriers += 1;
            if self.open_barriers == 1 {
                self.event(extrae::OPENMP_BARRIER, 1);
            }
        } else if function.kind == Kind::Lock {
            self.set_lock(lock::REQUESTED);
        }
    }

    /// Leaves the innermost call of a function, and with it every call above.
    #[inline]
    pub fn leave(&mut self, function: Function) -> Result<(), Flaw> {
        let mut frames = self.stack.iter().rev().take(MOST_SEARCHED);
        let above = frames.position(|it| it.function.number == function.number).ok_or(Flaw::LeaveWithoutEnter)?;
        self.unwind_to(self.stack.len() - above - 1);
        if above == 0 { Ok(()) } else { Err(Flaw::LeaveOutOfOrder) }
    }

    #[inline]
    pub fn unwind_to(&mut self, depth: usize) {
        while self.stack.len() > depth {
            let Some(frame) = self.stack.pop() else { return };
            if frame.function.kind == Kind::Barrier {
                self.open_barriers -= 1;
                if self.open_barriers == 0 {
                    self.event(extrae::OPENMP_BARRIER, 0);
                }
            } else if frame.function.kind == Kind::Lock && self.awaits_lock {
                self.set_lock(lock::FREE);
            }
            if extrae::MPI_CALLS.contains(&frame.track) {
                self.mpi_call = None;
            }
            self.event(frame.track, 0);
        }
    }

    /// Makes `path`, outermost first, the stack. Its last `new` calls are entered even if they seem to be open.
    pub fn move_to(&mut self, path: &[Function], new: usize) {
        let shared = self.stack.iter().zip(path).take_while(|(frame, it)| frame.function.number == it.number).count();
        let kept = shared.min(path.len().saturating_sub(new));
        self.unwind_to(kept);
        path[kept..].iter().for_each(|&function| self.enter(function));
    }

    pub fn set_lock(&mut self, value: i64) {
        self.awaits_lock = value == lock::REQUESTED;
        self.event(extrae::OPENMP_LOCK, value);
    }

    pub fn begin_phase(&mut self, state: i64) {
        self.phases.push(Phase { depth: self.stack.len(), state });
    }

    pub fn end_phase(&mut self) {
        self.phases.pop();
    }

    /// A task runs on top of the one that it interrupts. Going back to that one sets the later tasks' calls aside.
    pub fn switch_to(&mut self, task: Task) {
        let staying = match self.tasks.iter().rev().take(MOST_SEARCHED).position(|(it, _)| *it == task) {
            Some(above) => self.tasks.len() - above,
            None if task.number == 0 => {
                self.tasks.iter().rposition(|(it, _)| it.team != task.team).map_or(0, |it| it + 1)
            }
            None => {
                self.tasks.push((task, self.stack.len()));
                return self.suspended.remove(&task).into_iter().flatten().for_each(|function| self.enter(function));
            }
        };
        for (task, depth) in self.tasks.split_off(staying).into_iter().rev() {
            if depth < self.stack.len() {
                self.suspended.insert(task, self.stack[depth..].iter().map(|frame| frame.function).collect());
                self.unwind_to(depth);
            }
        }
    }

    pub fn complete(&mut self, task: Task) {
        self.tasks.pop_if(|(running, _)| *running == task);
        self.suspended.remove(&task);
    }

    pub fn set_measuring(&mut self, is_measuring: bool) {
        self.is_measuring = is_measuring;
        self.event(extrae::TRACING, is_measuring.into());
    }

    /// The record that filled the buffer follows with the time of the flush's start, so `now` stays.
    pub fn flush_until(&mut self, end: Time) {
        let (state, end) = (self.state, end.max(self.now));
        self.event(extrae::FLUSH, 1);
        self.events_at(end, [(extrae::FLUSH, 0)]);
        self.change_state(state::IO, self.now);
        self.change_state(state, end);
    }

    /// Brings the state up to date, after a record.
    #[inline]
    pub fn settle(&mut self) {
        let state = match (self.phases.last(), self.stack.last()) {
            _ if !self.is_measuring => state::TRACING_DISABLED,
            (Some(phase), _) if phase.depth >= self.stack.len() => phase.state,
            (_, Some(frame)) => frame.state,
            (_, None) => self.resting_state,
        };
        if state != self.state {
            self.change_state(state, self.now);
        }
    }

    #[inline]
    fn change_state(&mut self, state: i64, time: Time) {
        if time > self.state_start {
            if self.state != state::IDLE && self.kind != LocationKind::Metrics {
                let ended = State { start: self.state_start, end: time, value: self.state, cpu: self.row.cpu };
                self.batch.add_state(self.row.thread, ended);
            }
            self.state_start = time;
        }
        self.state = state;
    }

    /// Ends every call and the last state.
    pub fn finish(&mut self) {
        self.unwind_to(0);
        self.change_state(state::IDLE, self.now);
    }
}
