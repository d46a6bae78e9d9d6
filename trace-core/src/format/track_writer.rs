//! Writes one track for a reader that meets entries and exits in order. It follows the call stack, and adds slices,
//! arguments and constructs to a batch, along with their [projection](super::paraver::projection) for Paraver's functions.

use rustc_hash::FxHashMap;

use super::paraver::projection::{Callee, Doing, Edge, Projection};
use crate::model::{Argument, Batch, ConstructKind, EventType, FlowKind, FunctionId, Key, Lock, OpenRegions, Role};
use crate::model::{Construct, Slice, Time, TimeRange, TrackKind};

/// How many frames an exit searches for its entry.
const MOST_SEARCHED: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub struct TrackPlace {
    pub thread: u32,
    /// From 1.
    pub cpu: u32,
    pub kind: TrackKind,
    /// Whether it is its process's first thread, which computes even outside every function.
    pub is_master: bool,
}

/// A slice that has been entered. Arguments can be added to it at any time.
#[derive(Clone, Copy)]
pub struct Entered {
    pub start: Time,
    pub role: Role,
    pub opened: u64,
}

#[derive(Clone, Copy)]
struct Frame {
    callee: Callee,
    entered: Entered,
    function: FunctionId,
    /// The event that enters it.
    event: (EventType, i64),
    /// Inside an MPI call, that call's.
    role_of_state: Role,
}

/// Why an exit does not fit the stack.
pub enum BadExit {
    NotOpen,
    /// The calls above it have been left with it.
    NotInnermost,
}

/// A task by its team and its id. The id 0 is the task that a thread has by being in the team.
pub type Task = (u32, i64);

pub struct TrackWriter<'a> {
    pub batch: &'a mut Batch,
    /// The time of the last record.
    pub now: Time,
    place: TrackPlace,
    projection: Projection,
    stack: Vec<Frame>,
    /// How many slices have been entered or left.
    edges: u64,
    /// From the first entry or construct to the last.
    life: Option<TimeRange>,
    pub mpi_call: Option<Entered>,
    /// How many have been entered.
    mpi_calls: i64,
    /// The number of the call that started each open send.
    sending: FxHashMap<i64, i64>,
    regions: OpenRegions,
    /// How many barriers are open, and since when.
    barriers: (u32, Time),
    lock_requested: Option<Time>,
    copying_since: Option<Time>,
    /// What the thread does outside further functions, and from which depth: a fork, or its part in a team.
    phases: Vec<(usize, Doing)>,
    /// The tasks that have frames on the stack, and the depth at which each starts.
    tasks: Vec<(Task, usize)>,
    suspended: FxHashMap<Task, Vec<Callee>>,
    is_measuring: bool,
    doing: Doing,
}

impl<'a> TrackWriter<'a> {
    pub fn new(batch: &'a mut Batch, place: TrackPlace) -> Self {
        Self {
            batch,
            now: 0,
            place,
            projection: Projection::new(place.thread, place.cpu, place.kind),
            stack: Vec::new(),
            edges: 0,
            life: None,
            mpi_call: None,
            mpi_calls: 0,
            sending: FxHashMap::default(),
            regions: OpenRegions::default(),
            barriers: (0, 0),
            lock_requested: None,
            copying_since: None,
            phases: Vec::new(),
            tasks: Vec::new(),
            suspended: FxHashMap::default(),
            is_measuring: true,
            doing: if place.kind == TrackKind::Thread { Doing::NotCreated } else { Doing::In(Role::Idle) },
        }
    }

    pub fn is_master(&self) -> bool {
        self.place.is_master
    }

    pub fn depth(&self) -> usize {
        self.stack.len()
    }

    /// Raw events of the format's own types, at one instant.
    pub fn events(&mut self, pairs: impl IntoIterator<Item = (EventType, i64)>) {
        self.projection.events(self.batch, self.now, pairs);
    }

    #[inline]
    fn live_until(&mut self, time: Time) {
        let life = self.life.get_or_insert(TimeRange::new(self.now, time));
        life.end = life.end.max(time);
    }

    fn edge(&mut self, edge: Edge) {
        self.live_until(self.now);
        self.projection.edge(self.batch, self.now, edge);
    }

    fn add(&mut self, constructs: impl IntoIterator<Item = Construct>) {
        constructs.into_iter().for_each(|construct| self.batch.add_construct(self.place.thread, construct));
    }

    fn add_until_now(&mut self, kind: ConstructKind, start: Time) {
        self.add([self.regions.construct(kind, start, self.now)]);
    }

    #[inline]
    pub fn enter(&mut self, callee: Callee) -> Entered {
        let (function, event) = callee.entered(self.mpi_call.is_some());
        let role_of_state = self.mpi_call.and(self.stack.last()).map_or(callee.role, |caller| caller.role_of_state);
        self.edges += 1;
        let entered = Entered { start: self.now, role: callee.role, opened: self.edges };
        self.stack.push(Frame { callee, entered, function, event, role_of_state });
        self.live_until(self.now);
        self.projection.event(self.batch, self.now, event);
        match callee.role {
            _ if function.is_mpi_call() => (self.mpi_call, self.mpi_calls) = (Some(entered), self.mpi_calls + 1),
            Role::Parallel => self.regions.enter_team(self.now, function, self.place.is_master),
            Role::TeamBarrier if self.barriers.0 > 0 => self.barriers.0 += 1,
            Role::TeamBarrier => {
                self.barriers = (1, self.now);
                self.edge(Edge::Barrier(true));
            }
            Role::Lock | Role::Mutex => {
                self.lock_requested = Some(self.now);
                self.edge(Edge::LockRequested);
            }
            _ => {}
        }
        entered
    }

    /// Leaves the innermost call of a function, and with it every call above. On a stream, those go on: kernels overlap.
    #[inline]
    pub fn leave(&mut self, callee: Callee) -> Result<(), BadExit> {
        let mut frames = self.stack.iter().rev().take(MOST_SEARCHED);
        // EZTrace leaves the program's last function while it is in one of its own.
        let Some(above) = frames.position(|it| it.callee.number == callee.number) else {
            return if callee.role == Role::Tracer { Ok(()) } else { Err(BadExit::NotOpen) };
        };
        let place = self.stack.len() - above - 1;
        if self.place.kind == TrackKind::Stream {
            self.leave_alone(self.stack[place].entered.opened);
            return Ok(());
        }
        let is_in_order = self.stack[place + 1..].iter().all(|frame| frame.callee.role == Role::Tracer);
        self.unwind_to(place);
        if is_in_order { Ok(()) } else { Err(BadExit::NotInnermost) }
    }

    /// Leaves one slice, by its [`Entered::opened`], and none above it.
    #[inline]
    pub fn leave_alone(&mut self, opened: u64) {
        let Some(place) = self.stack.iter().rposition(|frame| frame.entered.opened == opened) else { return };
        // Paraver's events can only nest, so those above are left and entered again.
        let above = self.stack.split_off(place + 1);
        above.iter().rev().for_each(|frame| self.projection.event(self.batch, self.now, (frame.event.0, 0)));
        self.unwind_to(place);
        above.iter().for_each(|frame| self.projection.event(self.batch, self.now, frame.event));
        self.stack.extend(above);
    }

    #[inline]
    pub fn unwind_to(&mut self, depth: usize) {
        while self.stack.len() > depth {
            let Some(Frame { callee, entered, function, event, .. }) = self.stack.pop() else { return };
            match callee.role {
                _ if function.is_mpi_call() => self.mpi_call = None,
                Role::Parallel => {
                    let ended = self.regions.leave_team(self.now);
                    self.add(ended);
                }
                Role::TeamBarrier => self.leave_barrier(),
                // Some tracers record only the wait for a lock, and not which it is or that it is held.
                Role::Lock | Role::Mutex if let Some(requested) = self.lock_requested.take() => {
                    self.add_until_now(taking(callee.role, Lock::Numbered(0)), requested);
                    self.edge(Edge::LockFree);
                }
                Role::Task => self.add_until_now(ConstructKind::Task, entered.start),
                Role::TaskWait => self.add_until_now(ConstructKind::TaskWait, entered.start),
                Role::Join => self.add_until_now(ConstructKind::JoinThread, entered.start),
                _ => {}
            }
            self.edges += 1;
            let range = TimeRange::new(entered.start, self.now);
            self.batch.add_slice(self.place.thread, &Slice::new(function, range, [entered.opened, self.edges]));
            self.live_until(self.now);
            self.projection.event(self.batch, self.now, (event.0, 0));
        }
    }

    fn leave_barrier(&mut self) {
        self.barriers.0 -= 1;
        if self.barriers.0 == 0 {
            self.add_until_now(ConstructKind::Barrier, self.barriers.1);
            self.edge(Edge::Barrier(false));
        }
    }

    /// Makes `path`, outermost first, the stack. Its last `new` calls are entered even if they seem to be open.
    pub fn move_to(&mut self, path: &[Callee], new: usize) {
        let shared = self.stack.iter().zip(path).take_while(|(frame, it)| frame.callee.number == it.number).count();
        let kept = shared.min(path.len().saturating_sub(new));
        self.unwind_to(kept);
        path[kept..].iter().for_each(|&callee| _ = self.enter(callee));
    }

    /// Gives the open MPI call an argument or, outside any, the innermost slice.
    pub fn argument(&mut self, key: Key, value: i64) {
        if let Some(slice) = self.mpi_call.or(self.stack.last().map(|frame| frame.entered)) {
            self.argument_of(slice, key, value);
        }
    }

    pub fn argument_of(&mut self, slice: Entered, key: Key, value: i64) {
        self.batch.add_argument(self.place.thread, Argument { slice: slice.opened, time: self.now, key, value });
    }

    /// Like [`Self::argument`], for arguments that Paraver's functions see as events too, after `own` events.
    pub fn arguments_and_events(&mut self, own: Option<(EventType, i64)>, role: Role, arguments: &[(Key, i64)]) {
        arguments.iter().for_each(|&(key, value)| self.argument(key, value));
        self.events(own.into_iter().chain(arguments.iter().filter_map(|it| Projection::argument(role, it.0, it.1))));
    }

    /// The arguments of a collective, which may be known only when it is complete. Extrae has them at its entry.
    pub fn describe_collective(&mut self, call: Entered, arguments: &[(Key, i64)]) {
        arguments.iter().for_each(|&(key, value)| self.argument_of(call, key, value));
        if call.role.exchange().is_some() {
            let events = arguments.iter().filter_map(|&(key, value)| Projection::argument(call.role, key, value));
            self.projection.events(self.batch, call.start, events);
        }
    }

    pub fn start_send(&mut self, request: i64) {
        self.sending.insert(request, self.mpi_calls);
        self.argument(Key::Starts(FlowKind::SendRequest), request);
    }

    pub fn complete_send(&mut self, request: i64) {
        let started = self.sending.remove(&request).unwrap_or(self.mpi_calls);
        self.argument(Key::Ends(FlowKind::SendRequest), request);
        self.edge(Edge::SendCompleted(self.mpi_calls - started));
    }

    pub fn fork(&mut self) {
        self.regions.fork(self.now);
        self.edge(Edge::Fork(true));
        self.phases.push((self.stack.len(), Doing::Forking));
    }

    pub fn join(&mut self) {
        let fork = self.regions.join(self.now);
        self.add(fork);
        self.edge(Edge::Fork(false));
        self.phases.pop();
    }

    /// The thread begins or ends its life, or its part in a team.
    pub fn set_working(&mut self, is_working: bool) {
        if is_working { self.phases.push((self.stack.len(), Doing::In(Role::Compute))) } else { _ = self.phases.pop() }
    }

    pub fn acquire_lock(&mut self, lock: Lock) {
        let role = self.stack.last().map_or(Role::Lock, |frame| frame.callee.role);
        if let Some(requested) = self.lock_requested.take() {
            self.add_until_now(taking(role, lock), requested);
        }
        self.edge(Edge::LockHeld);
    }

    pub fn release_lock(&mut self, lock: Lock) {
        let wants_it_back = self.stack.last().is_some_and(|frame| frame.callee.role == Role::Condition);
        self.lock_requested = wants_it_back.then_some(self.now);
        self.add_until_now(ConstructKind::ReleaseLock(lock), self.now);
        self.edge(Edge::LockReleasing);
        self.edge(Edge::LockFree);
    }

    /// A task runs on top of the one that it interrupts. Going back to that one sets the later tasks' calls aside.
    pub fn switch_to(&mut self, task: Task) {
        let staying = match self.tasks.iter().rev().take(MOST_SEARCHED).position(|(it, _)| *it == task) {
            Some(above) => self.tasks.len() - above,
            None if task.1 == 0 => self.tasks.iter().rposition(|(it, _)| it.0 != task.0).map_or(0, |it| it + 1),
            None => {
                self.tasks.push((task, self.stack.len()));
                match self.suspended.remove(&task) {
                    Some(callees) => callees.into_iter().for_each(|callee| _ = self.enter(callee)),
                    None => self.argument(Key::Ends(FlowKind::Task), task.1),
                }
                return;
            }
        };
        for (task, depth) in self.tasks.split_off(staying).into_iter().rev() {
            if depth < self.stack.len() {
                self.suspended.insert(task, self.stack[depth..].iter().map(|frame| frame.callee).collect());
                self.unwind_to(depth);
            }
        }
    }

    pub fn complete(&mut self, task: Task) {
        self.tasks.pop_if(|(running, _)| *running == task);
        self.suspended.remove(&task);
    }

    /// Score-P records a copy on a stream as a one-sided operation, from its start to its completion.
    pub fn set_copying(&mut self, is_copying: bool) {
        let since = std::mem::replace(&mut self.copying_since, is_copying.then_some(self.now));
        if let Some(since) = since.filter(|_| !is_copying && self.place.kind == TrackKind::Stream) {
            self.live_until(self.now);
            self.add_until_now(ConstructKind::Copy, since);
        }
    }

    pub fn mark_program(&mut self, begins: bool) {
        self.edge(Edge::Program(begins));
    }

    pub fn set_measuring(&mut self, is_measuring: bool) {
        self.is_measuring = is_measuring;
        self.projection.edge(self.batch, self.now, Edge::Measurement(is_measuring));
    }

    /// The record that filled the buffer follows with the time of the flush's start, so `now` stays.
    pub fn flush_until(&mut self, end: Time) {
        let end = end.max(self.now);
        self.add([self.regions.construct(ConstructKind::Flush, self.now, end)]);
        self.edge(Edge::Flush(true));
        self.projection.edge(self.batch, end, Edge::Flush(false));
        self.live_until(end);
        self.projection.interrupt(self.batch, TimeRange::new(self.now, end), Role::Flush);
    }

    /// Brings the state up to date, after a record.
    #[inline]
    pub fn settle(&mut self) {
        let doing = match (self.phases.last(), self.stack.last()) {
            _ if !self.is_measuring => Doing::In(Role::TracingOff),
            (Some(&(depth, doing)), _) if depth >= self.stack.len() => doing,
            (_, None) if self.copying_since.is_some() && self.place.kind == TrackKind::Stream => Doing::In(Role::Copy),
            (_, Some(frame)) => Doing::In(frame.role_of_state),
            (_, None) => Doing::In(if self.place.is_master { Role::Compute } else { Role::Idle }),
        };
        if std::mem::replace(&mut self.doing, doing) != doing {
            self.projection.set_state(self.batch, self.now, doing);
        }
    }

    /// Ends every call, construct and state.
    pub fn finish(&mut self) {
        self.unwind_to(0);
        if let Some(life) = self.life {
            let open = self.regions.finish(life.end);
            self.add(open);
            self.add([self.regions.construct(ConstructKind::Life, life.start, life.end)]);
        }
        self.projection.set_state(self.batch, self.now, Doing::In(Role::Idle));
    }
}

/// The construct in which a function of this role gets a lock.
fn taking(role: Role, lock: Lock) -> ConstructKind {
    match role {
        Role::Mutex => ConstructKind::TakeMutex(lock),
        Role::Condition => ConstructKind::AwaitSignal(lock),
        _ => ConstructKind::TakeLock(lock),
    }
}
