//! The problems of programs that hand their work to GPUs, or their collectives to NCCL or Gloo.

use std::cmp::max_by_key;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::most_blamed;
use super::{Candidate, Evidence, Finding, Problem};
use crate::analysis::devices::DeviceWork;
use crate::analysis::graph::{Launched, OpKind, OpRef, PathId, WorkKind};
use crate::analysis::ledger::{Heading, NOTABLE_SHARE, Piece};
use crate::analysis::replay::Change;
use crate::model::{Level, Pattern, Time, TimeRange, TrackKind};
use crate::platform::peers::{Share, place_by_place};

/// Launching takes a host about so long, so shorter work cannot keep a device busy.
const TINY_NS: Time = 10_000;
const LEAST_FLOOD: usize = 200;

pub fn candidates(evidence: &Evidence) -> Vec<Candidate> {
    let devices = &DeviceWork::own(evidence.outline, evidence.analysis);
    let rules: [&(dyn Fn() -> Option<Candidate> + Sync); 7] = [
        &|| straggler(evidence),
        &|| starved(evidence, devices),
        &|| synchronisation(evidence),
        &|| exposed(evidence, WorkKind::Communication),
        &|| exposed(evidence, WorkKind::Copy),
        &|| flood(evidence, devices, WorkKind::Compute),
        &|| flood(evidence, devices, WorkKind::Copy),
    ];
    evidence.peers.map(rules, |rule| rule()).into_iter().flatten().collect()
}

fn is_own_work(piece: &Piece) -> bool {
    matches!(piece.heading, Heading::Useful | Heading::Overhead | Heading::Io)
}

/// Of each process's longest stretch. Of equals, it is the last.
fn longest_of_all(evidence: &Evidence, own: Option<(u32, TimeRange)>) -> Option<(u32, TimeRange)> {
    evidence.peers.reduce_some(own, |one, other| max_by_key(one, other, |it| it.1.duration()))
}

/// The few ranks that the others wait for take no longer in any function than the others' mean.
fn straggler(evidence: &Evidence) -> Option<Candidate> {
    let (analysis, range, task_of) = (evidence.analysis, evidence.range, &evidence.task_of);
    let mut caused = vec![(0.0, None); evidence.tasks as usize];
    for (thread, own) in analysis.threads.iter() {
        for wait in own.within(range) {
            let Some(task) = wait.cause.map(|it| task_of[it as usize]).filter(|&it| it != task_of[thread as usize])
            else {
                continue;
            };
            let ((total, worst), part) = (&mut caused[task as usize], wait.range.intersect(range));
            (*total, *worst) =
                (*total + wait.time_in(range), (*worst).max(Some((part.duration(), thread, part.start))));
        }
    }
    let join = |one: (f64, _), other: (f64, _)| (one.0 + other.0, Option::max(one.1, other.1));
    let caused = evidence.peers.reduce(caused, place_by_place(join));
    let late = Some(most_blamed((0..).zip(caused.iter().map(|it| it.0))))
        .filter(|it| (1..=evidence.tasks as usize / 2).contains(&it.len()))?;
    // Each late rank's time on each path, and then the mean of the others.
    let paths = &analysis.execution.paths;
    let mut times = vec![vec![0.0; paths.len()]; late.len() + 1];
    let place_of = |thread: u32| late.iter().position(|&it| it == task_of[thread as usize]);
    for thread in analysis.threads.rows() {
        let (own, weight) =
            place_of(thread).map_or((late.len(), 1.0 / f64::from(evidence.tasks - late.len() as u32)), |it| (it, 1.0));
        analysis.for_each_piece(thread, &evidence.ledger.judged.parts, |piece| {
            times[own][piece.path as usize] += f64::from(is_own_work(&piece)) * weight * piece.range.duration() as f64;
        });
    }
    let times = Vec::from_iter(times.into_iter().map(|own| evidence.peers.sum_each(own)));
    let surplus = |own: usize, path: PathId| (times[own][path as usize] - times[late.len()][path as usize]).max(0.0);
    let change = evidence.saving(|thread, piece| {
        place_of(thread)
            .filter(|_| is_own_work(piece))
            .map_or(0.0, |own| surplus(own, piece.path) / times[own][piece.path as usize])
    });
    let place = evidence.largest(
        (0..paths.len() as PathId).filter(|_| evidence.peers.is_first()).map(|path| (path, surplus(0, path))),
    )?;
    let waited = late.iter().map(|&it| caused[it as usize].0).sum::<f64>();
    (waited / f64::from(evidence.tasks) >= NOTABLE_SHARE * range.duration() as f64).then_some(())?;
    let (length, thread, start) = caused[late[0] as usize].1?;
    let share = waited / caused.iter().map(|it| it.0).sum::<f64>();
    let finding = Finding::new(Problem::Straggler { share }, place, TimeRange::new(start, start + length));
    Some(evidence.candidate(Finding { tasks: late.clone(), wait: Some((thread, start)), ..finding }, change))
}

/// For a change in which a launch takes no time: its work then need not wait for the call to get that far.
pub fn start_with_launch(evidence: &Evidence, stream: u32, work: &Launched, change: &mut Change) {
    let execution = &evidence.analysis.execution;
    let gap = execution.op(OpRef { thread: stream, op: work.gap }).range();
    let during = work.launch.map_or(0, |launch| execution.op(launch).range().intersect(gap).duration());
    change.threads[stream].save(2 * work.gap + 1, during as f64);
}

/// What a host does while its device has nothing takes no time.
fn starved(evidence: &Evidence, devices: &[DeviceWork]) -> Option<Candidate> {
    let (analysis, mut change, mut times) = (evidence.analysis, Change::nothing(evidence.analysis), Vec::new());
    let (mut longest, mut by_task) = (None::<(u32, TimeRange)>, FxHashMap::<u32, f64>::default());
    let mut seen: FxHashSet<(u32, Time)> = FxHashSet::default();
    for device in devices {
        for (gap, stream, next) in device.gaps(evidence.range) {
            let Some(launch) = next.launch else { continue };
            let unfed = TimeRange::new(gap.start, analysis.execution.op(launch).leave.min(gap.end));
            if unfed.duration() == 0 {
                continue;
            }
            longest = longest.into_iter().chain([(stream, unfed)]).max_by_key(|it| it.1.duration());
            start_with_launch(evidence, stream, next, &mut change);
            // The thread that launches may itself have waited for the process's first.
            let first = evidence.outline.hierarchy.children(Level::Task, device.task).start;
            for thread in [launch.thread, first] {
                analysis.for_each_piece(thread, &[unfed], |piece| {
                    if is_own_work(&piece) && seen.insert((thread, piece.range.end)) {
                        change.threads[thread].save(piece.slot, piece.range.duration() as f64);
                        *by_task.entry(device.task).or_default() += piece.range.duration() as f64;
                        times.push((piece.path, piece.range.duration() as f64));
                    }
                });
            }
        }
    }
    let (stream, example) = longest_of_all(evidence, longest)?;
    let (place, tasks) = (evidence.largest(times)?, evidence.few_with_most(by_task));
    let finding =
        Finding { tasks, wait: Some((stream, example.start)), ..Finding::new(Problem::StarvedDevice, place, example) };
    Some(evidence.candidate(finding, change.settled()))
}

/// The host goes on past each synchronisation that more launches follow. One before an MPI call may be needed for that.
fn synchronisation(evidence: &Evidence) -> Option<Candidate> {
    let (analysis, range) = (evidence.analysis, evidence.range);
    let (mut change, mut count, mut waits) = (Change::nothing(analysis), 0, Vec::new());
    for &thread in analysis.own_threads() {
        let own = &analysis.execution.threads[thread];
        let mut launches_next = false;
        for (op, place) in own.ops.iter().zip(0..own.ops.len() as u32).rev() {
            if op.kind == OpKind::DeviceSync && launches_next && range.contains(op.enter) {
                change.threads[thread].free(place);
                count += 1;
                waits.extend(analysis.threads[thread].within(op.range()).iter().map(|wait| (thread, wait)));
            }
            launches_next = if op.kind == OpKind::DeviceSync { launches_next } else { op.kind == OpKind::Launch };
        }
    }
    let synchronising = waits.iter().filter(|it| it.1.pattern == Pattern::DeviceSync).map(|it| (it.0, it.1.range));
    let (thread, worst) = longest_of_all(evidence, synchronising.max_by_key(|it| it.1.duration()))?;
    let paths = &analysis.execution.paths;
    let place =
        evidence.largest(waits.iter().map(|(_, it)| (paths.parent(it.path).unwrap_or(it.path), it.time_in(range))))?;
    let finding = Finding::new(Problem::DeviceSynchronisation { count: evidence.peers.sum(count) }, place, worst);
    Some(evidence.candidate(Finding { wait: Some((thread, worst.start)), ..finding }, change.settled()))
}

/// Collectives or copies take no time, once all that they need has come.
fn exposed(evidence: &Evidence, kind: WorkKind) -> Option<Candidate> {
    let execution = &evidence.analysis.execution;
    let all = execution.streams.iter().flat_map(|it| it.work.iter().map(|work| (it.thread, work)));
    let own: Vec<(u32, &Launched)> =
        all.filter(|it| it.1.kind == kind && evidence.range.contains(it.1.range.start)).collect();
    let (_, longest) =
        longest_of_all(evidence, own.iter().map(|it| (it.0, it.1.range)).max_by_key(|it| it.1.duration()))?;
    let change = evidence.saving(|thread, piece| {
        let is_meant = match evidence.op_of(thread, piece) {
            Some(op) => kind == WorkKind::Communication && op.kind == OpKind::GroupCollective,
            None => kind == WorkKind::Copy && evidence.outline.track_kind(thread) == TrackKind::Stream,
        };
        f64::from(is_meant && matches!(piece.heading, Heading::Transfer | Heading::Unexplained))
    });
    let problem = Problem::Exposed { is_copying: kind == WorkKind::Copy };
    Some(evidence.candidate(
        Finding::new(problem, commonest(evidence, &own, |it| it.range.duration()), evidence.around(longest)),
        change,
    ))
}

/// Tiny work costs nothing to launch and to start.
fn flood(evidence: &Evidence, devices: &[DeviceWork], kind: WorkKind) -> Option<Candidate> {
    let (execution, mut change) = (&evidence.analysis.execution, Change::nothing(evidence.analysis));
    let all = devices.iter().flat_map(|device| device.within(evidence.range)).map(|(_, thread, work)| (thread, work));
    let tiny: Vec<(u32, &Launched)> = all.filter(|it| it.1.kind == kind && it.1.range.duration() < TINY_NS).collect();
    let (peers, counts) = (evidence.peers, Share::of_counts(evidence.peers.gather(vec![tiny.len() as u32])));
    (counts.rows() as usize >= LEAST_FLOOD * peers.sum(devices.len()).max(1)).then_some(())?;
    let mut launches = FxHashSet::default();
    for &(thread, work) in &tiny {
        change.threads[thread].save(2 * work.gap + 1, TINY_NS as f64);
        if let Some(launch) = work.launch.filter(|it| launches.insert((it.thread, it.op))) {
            change.threads[launch.thread].save(2 * launch.op + 1, execution.op(launch).range().duration() as f64);
        }
    }
    let middle = counts.rows() / 2;
    let middle =
        peers.from(counts.owner(middle), || tiny[(middle - counts.of(peers.own()).start) as usize].1.range.start);
    let example = TimeRange::new(middle - 30 * TINY_NS, middle + 30 * TINY_NS).intersect(evidence.range);
    let problem = Problem::TinyLaunches { count: counts.rows().into(), is_copying: kind == WorkKind::Copy };
    Some(evidence.candidate(Finding::new(problem, commonest(evidence, &tiny, |_| 1), example), change.settled()))
}

fn commonest(evidence: &Evidence, work: &[(u32, &Launched)], weight: impl Fn(&Launched) -> Time) -> String {
    let mut sums = BTreeMap::new();
    work.iter().for_each(|it| *sums.entry(it.1.function).or_insert(0) += weight(it.1));
    let sums = evidence.peers.merge(sums, |one: Time, other| one + other);
    let function = sums.into_iter().max_by_key(|&(function, sum)| (sum, function)).and_then(|it| it.0);
    function.map_or(String::new(), |it| evidence.outline.program.name(it))
}
