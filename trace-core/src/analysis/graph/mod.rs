//! A run as its threads lived it: the operations in which they can wait, what each operation depends on, and the
//! call path that each thread is on in between. Wait states, replays and clock correction all start from this.
//!
//! Each process holds its own threads. What those need of others' is a time and a place, which is fetched when they are linked.

mod activity;
mod border;
mod by_path;
mod collectives;
mod devices;
mod matching;
mod meetings;
mod messages;
mod ops;
mod partners;
mod paths;
mod polling;
mod regions;
mod sweep;
mod teams;
mod threads;
mod windows;

use std::ops::Range;

use indexmap::IndexSet;
use rayon::prelude::*;

pub(crate) use self::activity::{Activity, Tally};
use self::border::Border;
pub use self::collectives::{Collective, CollectiveMember};
pub(crate) use self::collectives::{Collectives, Group};
pub use self::devices::WorkKind;
pub(crate) use self::devices::{Launched, Stream};
use self::meetings::Invitations;
pub(crate) use self::meetings::{Arrival, Attendee, Meeting, MeetingKind, Roll, Seat};
pub(crate) use self::messages::EAGER_LIMIT_BYTES;
use self::ops::latest_cause;
pub(crate) use self::ops::{Mark, Need, NeedKind, Op, OpKind, OpRef};
pub(crate) use self::partners::Partners;
pub(crate) use self::paths::{Frame, PathId, Paths};
pub(crate) use self::regions::{LockTime, Member, Region};
pub(crate) use self::sweep::{Holding, Ready, sweep};
use crate::model::{Code, Time, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::{Own, Peers};
use crate::store::Store;
use crate::{Progress, Result};

#[derive(Default)]
pub(crate) struct Thread {
    pub ops: Column<Op>,
    /// In the order of their operations.
    pub needs: Column<Need>,
    pub activity: Activity,
    /// From its start to its end, where the trace records those.
    pub life: TimeRange,
    pub last_event: Time,
    pub flushes: Vec<TimeRange>,
    // Where the trace records them, and until the operations are linked: when the call that starts each non-blocking
    // send or collective is entered, and when that is complete.
    send_completions: Column<(Time, Time)>,
    collective_completions: Column<(Time, Time)>,
}

impl Thread {
    /// Each operation with its place and its needs.
    pub fn ops_with_needs(&self) -> impl Iterator<Item = (u32, &Op, &[Need])> {
        let mut rest = &self.needs[..];
        self.ops.iter().zip(0..).map(move |(op, place)| {
            let own = rest.iter().take_while(|need| need.op == place).count();
            (place, op, rest.split_off(..own).unwrap_or_default())
        })
    }

    /// The operations that reach into `range`.
    pub fn ops_within(&self, range: TimeRange) -> &[Op] {
        range.reaching(&self.ops, Op::range)
    }

    /// The place of the first operation that is not over at `time`.
    pub fn place_at(&self, time: Time) -> usize {
        self.ops.partition_point(|op| op.leave <= time)
    }

    /// The operations that last from `time` or earlier to `time` or later.
    fn ops_touching(&self, time: Time) -> Range<usize> {
        /// Calls without duration can pile up at one instant in a trace with a coarse clock.
        const MOST: usize = 64;
        let first = self.ops.partition_point(|op| op.leave < time);
        first..first + self.ops[first..].iter().take(MOST).take_while(|op| op.enter <= time).count()
    }

    /// The operation of a fitting kind that is entered at `time`.
    fn op_entered_at(&self, time: Time, fits: impl Fn(&Op) -> bool) -> Option<u32> {
        let mut places = self.ops_touching(time);
        places.find(|&place| self.ops[place].enter == time && fits(&self.ops[place])).map(|place| place as u32)
    }

    /// Where one call ends as the next starts, an end belongs to the earlier one.
    fn op_ending(&self, time: Time, fits: impl Fn(OpKind) -> bool) -> Option<u32> {
        self.ops_touching(time).find(|&place| fits(self.ops[place].kind)).map(|place| place as u32)
    }

    /// Puts the needs in order, and marks their operations as having partners.
    fn sort_needs(&mut self) {
        self.needs.sort_by_key(|need| need.op);
        self.needs.iter().for_each(|need| self.ops[need.op as usize].mark(Mark::HasPartner));
    }
}

pub(crate) struct Execution {
    pub threads: Own<Thread>,
    /// Those that these threads are in.
    meetings: Column<Meeting>,
    seats: Column<Seat>,
    /// Those that this process keeps.
    pub rolls: Column<Roll>,
    attendees: Column<Attendee>,
    border: Border,
    /// Task by task, and then by time.
    pub regions: Vec<Region>,
    /// Of all processes' regions, in the order in which they first occur there.
    pub region_codes: Vec<Code>,
    /// Those that do any work, and the queues, in the order of their rows.
    pub streams: Vec<Stream>,
    pub paths: Paths,
    /// Of all processes, the records of messages that are accounted for: both ends lie in a call, or it is no MPI message.
    pub linked_messages: u64,
    /// Whether it has one-sided transfers, but none of the fences and locks that MPI needs around them. EZTrace leaves
    /// those out, so waiting in them looks like work.
    pub lacks_window_calls: bool,
}

impl Execution {
    /// The steps that [`Self::read`] adds to `progress` for each thread.
    pub const STEPS: u64 = 3;

    pub fn read(store: &Store, progress: &Progress) -> Result<Self> {
        let (outline, peers) = (&*store.outline, &store.peers);
        let (mut threads, constructs, paths) = threads::read(store, progress)?;
        let teams = teams::add_ops(outline, peers, threads.values_mut(), constructs);
        let devices = devices::add_ops(store, threads.values_mut())?;
        let (meetings, seats, rolls, attendees, border, regions, region_codes, streams) = Default::default();
        let mut execution = Self {
            threads,
            meetings,
            seats,
            rolls,
            attendees,
            border,
            regions,
            region_codes,
            streams,
            paths,
            linked_messages: 0,
            lacks_window_calls: false,
        };
        execution.add_messages(store, progress)?;
        execution.add_collectives(store)?;
        execution.link_devices(outline, peers, devices);
        execution.link_windows(outline, peers);
        execution.link_teams(peers, teams);
        execution.threads.values_mut().par_iter_mut().for_each(|thread| {
            thread.sort_needs();
            polling::link_probes(thread);
            polling::join_loops(thread);
            (thread.send_completions, thread.collective_completions) = Default::default();
            thread.ops.settle();
            thread.needs.settle();
        });
        // A call that has become a loop of tests starts earlier.
        execution.await_at_completions(peers);
        execution.border = Border::of(&execution, peers);
        execution.seats.settle();
        execution.attendees.settle();
        Ok(execution)
    }

    fn link_teams(&mut self, peers: &Peers, teams: Vec<teams::Team>) {
        let known_paths = self.paths.len();
        // A team is on one process, so none of these has to be sent.
        let mut invitations = Invitations::new(peers);
        teams.into_iter().for_each(|team| team.link(self, &mut invitations));
        if peers.any(self.paths.len() > known_paths) && !peers.is_alone() {
            let united = self.paths.unite(peers);
            let threads = self.threads.values_mut().par_iter_mut();
            threads.flat_map_iter(|it| it.activity.paths_mut()).for_each(|path| *path = united[*path as usize]);
        }
        let codes: IndexSet<Code> = self.regions.iter().map(|region| region.code).collect();
        let codes: IndexSet<Code> = peers.gather(Vec::from_iter(codes)).into_iter().collect();
        self.region_codes = Vec::from_iter(codes);
    }

    pub fn weight(&self) -> usize {
        let of_thread = |it: &Thread| size_of::<Thread>() + it.ops.weight() + it.needs.weight() + it.activity.weight();
        self.threads.values().iter().map(of_thread).sum::<usize>()
            + [self.meetings.weight(), self.seats.weight(), self.rolls.weight(), self.attendees.weight()]
                .iter()
                .sum::<usize>()
            + self.border.weight()
            + self.streams.iter().map(|it| it.work.weight()).sum::<usize>()
    }

    /// One of this process's.
    pub fn op(&self, at: OpRef) -> &Op {
        &self.threads[at.thread].ops[at.op as usize]
    }

    /// Thread by thread.
    fn own_ops(&self) -> impl Iterator<Item = (OpRef, &Op)> {
        let threads = self.threads.iter();
        threads.flat_map(|(thread, own)| own.ops.iter().zip(0..).map(move |(it, op)| (OpRef { thread, op }, it)))
    }

    /// `at` cannot end before `of` has been entered.
    fn add_need(&mut self, at: OpRef, of: Attendee, kind: NeedKind, is_inferred: bool) {
        let need = Need { op: at.op, of: of.at, time: of.op.enter, bytes: 0, kind, is_inferred };
        self.threads[at.thread].needs.push(need);
    }
}
