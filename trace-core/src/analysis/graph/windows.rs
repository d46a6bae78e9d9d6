//! One-sided calls. Tracers do not say whom those wait for, so it is the last fitting call that is entered meanwhile.

use super::{Execution, NeedKind, Op, OpKind, OpRef};
use crate::model::{CLOCK_SLACK_NS, Epoch, FunctionId, Joint, Outline, Role};

impl Execution {
    pub(super) fn link_windows(&mut self, outline: &Outline) {
        let calls = self.all_ops().filter(|(_, op)| op.kind == OpKind::OneSided);
        let mut calls: Vec<(OpRef, Role)> =
            calls.map(|(at, op)| (at, outline.program.role(FunctionId(op.call.into())))).collect();
        calls.sort_by_key(|&(at, _)| self.op(at).enter);
        let [exposures, accesses, unlocks] = [Epoch::Expose, Epoch::Access, Epoch::Unlock]
            .map(|epoch| Vec::from_iter(calls.iter().filter(|it| it.1 == Role::Epoch(epoch)).map(|it| it.0)));
        let synchronises = |(_, op): (OpRef, &Op)| {
            let role = || outline.program.role(FunctionId(op.call.into()));
            matches!(op.kind, OpKind::OneSided | OpKind::Collective)
                && matches!(role(), Role::Epoch(_) | Role::Joint(Joint::Window))
        };
        self.lacks_window_calls = !calls.is_empty() && !self.all_ops().any(synchronises);
        for &(at, role) in &calls {
            let op = self.op(at);
            let last_of = |others: &[OpRef]| {
                let entered = &others[..others.partition_point(|&other| {
                    self.op(other).enter <= op.leave + CLOCK_SLACK_NS.min(op.range().duration() / 10)
                })];
                let mut during = entered.iter().rev().take_while(|&&other| self.op(other).enter > op.enter);
                during.find(|other| other.thread != at.thread).copied()
            };
            // A library may put the wait off until data moves. Such a call then ends soon after it is let go.
            let ends_soon = |other: &OpRef| op.leave - self.op(*other).enter < self.op(*other).enter - op.enter;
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
