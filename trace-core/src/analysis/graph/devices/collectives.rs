//! Matches the collectives of NCCL, RCCL and Gloo across ranks.
//!
//! Their order alone will not do: ranks start to record at different times, and many traces name no group. But no member
//! leaves before all have come, so the first call to end has its partners among those that are under way then.

use std::collections::{BTreeMap, VecDeque};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::analysis::graph::meetings::{Invitations, NewMeeting};
use crate::analysis::graph::{Attendee, Execution, Mark, MeetingKind, Op, OpRef};
use crate::model::{FunctionId, Outline, Time};
use crate::platform::peers::Peers;

/// How far the clocks of two devices may be apart.
const SLACK_NS: Time = 10_000;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Call {
    pub at: OpRef,
    /// A send or a receive has none, since its partner is in the other.
    pub function: Option<FunctionId>,
    /// 0 if it is not known.
    pub group: i64,
    pub bytes: i64,
}

impl Execution {
    pub(super) fn add_group_collectives(&mut self, outline: &Outline, peers: &Peers, calls: Vec<Call>) {
        let (mut outbox, mut invitations) = (peers.outbox(), Invitations::new(peers));
        for call in calls {
            let keeper = FxBuildHasher.hash_one((call.function, call.group)) % peers.count() as u64;
            outbox.add(keeper as usize, (call, *self.op(call.at)));
        }
        let mut calls: Vec<(Call, Op)> = peers.exchange(outbox);
        let task_of = outline.hierarchy.task_of_each_thread();
        let mut groups_of: BTreeMap<u32, Vec<&[u32]>> = BTreeMap::new();
        for group in outline.communicators.iter().filter(|it| !calls.is_empty() && it.tasks.len() > 1) {
            group.tasks.iter().for_each(|&task| groups_of.entry(task).or_default().push(&group.tasks));
        }
        calls.sort_by_key(|(call, op)| (call.function, call.group, op.enter));
        for alike in calls.chunk_by(|(one, _), (next, _)| (one.function, one.group) == (next.function, next.group)) {
            let (alike, ops): (Vec<Call>, Vec<Op>) = alike.iter().copied().unzip();
            let mut by_end: Vec<usize> = (0..alike.len()).collect();
            by_end.sort_by_key(|&it| ops[it].leave);
            // For each task, its calls that have started and have no meeting yet.
            let (mut under_way, mut started) = (BTreeMap::<u32, VecDeque<usize>>::new(), 0);
            for first in by_end {
                let (range, task) = (|it: usize| ops[it].range(), |it: usize| task_of[alike[it].at.thread as usize]);
                let end = range(first).end;
                while started < alike.len() && range(started).start <= end + SLACK_NS {
                    under_way.entry(task(started)).or_default().push_back(started);
                    started += 1;
                }
                if !under_way.get(&task(first)).is_some_and(|own| own.contains(&first)) {
                    continue;
                }
                let of_task = |other: &u32| {
                    if *other == task(first) { Some(first) } else { under_way.get(other).map(|own| own[0]) }
                };
                let whole = groups_of
                    .get(&task(first))
                    .into_iter()
                    .flatten()
                    .filter(|group| group.iter().all(|it| under_way.contains_key(it)));
                let all = || under_way.keys().filter_map(of_task);
                let members: Vec<usize> = match whole.max_by_key(|group| group.len()) {
                    _ if alike[first].function.is_none() => all()
                        .filter(|&it| it != first)
                        .min_by_key(|&it| range(it).end)
                        .into_iter()
                        .chain([first])
                        .collect(),
                    Some(group) => group.iter().filter_map(of_task).collect(),
                    // One that goes on for much longer waits for another group.
                    None => all()
                        .filter(|&it| {
                            range(it).end - end <= range(first).duration().max(end - range(it).start) + 10 * SLACK_NS
                        })
                        .collect(),
                };
                for &member in &members {
                    let own = under_way.entry(task(member)).or_default();
                    own.retain(|&it| it != member);
                    own.is_empty().then(|| under_way.remove(&task(member)));
                }
                if members.len() > 1 {
                    let member = |&it: &usize| {
                        let mut op = ops[it];
                        (alike[it].group == 0).then(|| op.mark(Mark::Inferred));
                        Attendee { at: alike[it].at, op }
                    };
                    let bytes = members.iter().map(|&it| alike[it].bytes).max().unwrap_or(0);
                    let new = NewMeeting::new(MeetingKind::Group, members.iter().map(member).collect());
                    self.add_meeting(NewMeeting { bytes, ..new }, &mut invitations);
                }
            }
        }
        self.send_invitations(invitations);
    }
}
