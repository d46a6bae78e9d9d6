//! One-sided calls. Tracers do not say whom those wait for, so it is the last fitting call that is entered meanwhile.

use super::{Attendee, Execution, NeedKind, Op, OpKind, OpRef};
use crate::model::{CLOCK_SLACK_NS, Epoch, FunctionId, Joint, Outline, Role};
use crate::platform::peers::Peers;

impl Execution {
    /// Every process gets all calls that open or close an epoch.
    pub(super) fn link_windows(&mut self, outline: &Outline, peers: &Peers) {
        let calls = self.own_ops().filter(|(_, op)| op.kind == OpKind::OneSided);
        let calls: Vec<(Attendee, Role)> =
            calls.map(|(at, &op)| (Attendee { at, op }, outline.program.role(FunctionId(op.call.into())))).collect();
        let [exposures, accesses, unlocks] = [Epoch::Expose, Epoch::Access, Epoch::Unlock].map(|epoch| {
            let mut all = peers.gather(calls.iter().filter(|it| it.1 == Role::Epoch(epoch)).map(|it| it.0).collect());
            all.sort_by_key(|it| it.op.enter);
            all
        });
        let synchronises = |(_, op): (OpRef, &Op)| {
            let role = || outline.program.role(FunctionId(op.call.into()));
            matches!(op.kind, OpKind::OneSided | OpKind::Collective)
                && matches!(role(), Role::Epoch(_) | Role::Joint(Joint::Window))
        };
        self.lacks_window_calls = peers.any(!calls.is_empty()) && !peers.any(self.own_ops().any(synchronises));
        for &(Attendee { at, op }, role) in &calls {
            let last_of = |others: &[Attendee]| {
                let latest = op.leave + CLOCK_SLACK_NS.min(op.range().duration() / 10);
                let entered = &others[..others.partition_point(|other| other.op.enter <= latest)];
                let mut during = entered.iter().rev().take_while(|other| other.op.enter > op.enter);
                during.find(|other| other.at.thread != at.thread).copied()
            };
            // A library may put the wait off until data moves. Such a call then ends soon after it is let go.
            let ends_soon = |other: &Attendee| op.leave - other.op.enter < other.op.enter - op.enter;
            let awaited = match role {
                Role::Epoch(Epoch::Expose) => None,
                Role::Epoch(Epoch::Access) => last_of(&exposures),
                Role::Epoch(Epoch::EndExposure) => last_of(&accesses),
                Role::Epoch(Epoch::Lock) => last_of(&unlocks),
                _ => last_of(&unlocks).or_else(|| last_of(&exposures)).filter(ends_soon),
            };
            if let Some(of) = awaited {
                self.add_need(at, of, NeedKind::Release, true);
            }
        }
    }
}
