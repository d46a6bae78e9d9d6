//! Chooses among the candidates, so that no time is won twice.

use super::{Candidate, Evidence, Finding, Problem};
use crate::Result;
use crate::analysis::replay::Change;

/// Removing a symptom wins all that removing its cause does, and a little more, because no fix is perfect. So it goes
/// first only if the cause wins less than this share of it. Gains are held to the same 20% in `docs/findings.md`.
pub const NEARLY_ALL: f64 = 0.8;

/// Takes one after another, and keeps each that still wins something once those before it are mended. Returns those,
/// and then the others with what is left of their gains.
pub fn rank(evidence: &Evidence, mut candidates: Vec<Candidate>) -> Result<(Vec<Finding>, Vec<Finding>)> {
    let weight = |Candidate { finding, .. }: &Candidate| match finding.problem {
        // Most other problems leave a device idle too, and it gets what they do not explain.
        Problem::StarvedDevice => 0.0,
        Problem::Straggler { .. } => f64::MAX,
        Problem::Overhead if evidence.outline.has_devices() => 1.0,
        ref problem if problem.is_symptom() => finding.gain_ns as f64 * NEARLY_ALL,
        // These explain a part of the transfer, which then gets only the rest, if they explain half of it.
        Problem::Master { .. } | Problem::HandMadeCollective { .. } | Problem::TinyMessages { .. } => {
            finding.gain_ns as f64 * 2.0 * NEARLY_ALL
        }
        _ => finding.gain_ns as f64,
    };
    candidates.sort_by(|one, other| weight(other).total_cmp(&weight(one)));
    let (mut kept, mut lesser, mut mended): (Vec<Finding>, Vec<Finding>, Option<(Change, f64)>) = Default::default();
    for Candidate { finding, change } in candidates {
        evidence.cx.store.check_wanted()?;
        let alone = finding.gain_ns as f64;
        let (gain, with_it) = match (change.filter(|_| evidence.is_worth_telling(alone)), &mended) {
            (Some(change), Some((before, won))) => {
                let both = change.and(before);
                let won_by_both = evidence.gain(&both);
                (alone.min(won_by_both - won), Some((both, won_by_both)))
            }
            (change, _) => (alone, change.map(|change| (change, alone))),
        };
        let finding = Finding { gain_ns: gain as u64, ..finding };
        if evidence.is_worth_telling(gain) {
            mended = with_it.or(mended);
            kept.push(finding);
        } else {
            lesser.push(finding);
        }
    }
    Ok((kept, lesser))
}

impl Problem {
    /// Whether it says where time is lost, more than why.
    pub(super) fn is_symptom(&self) -> bool {
        matches!(self, Self::LatePartner { .. } | Self::Transfer { .. } | Self::Overhead)
    }
}
