//! Sets each wait against what its cause did since the two threads were level.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::charges::{before, whole_delay};
use super::{ThreadWaits, Wait};
use crate::analysis::graph::{Execution, PathId, Paths, Tally};
use crate::model::{Time, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::{Own, Peers};

/// For so many causes, a thread remembers where among their waits it last looked.
const HINTS: usize = 64;

/// What happened on a wait's cause in its interval.
#[derive(Clone, Default)]
pub struct Blame {
    pub cause: u32,
    /// The places of its own waits.
    pub waits: Range<u32>,
    /// How much longer it worked, and how long it waited.
    pub whole: f64,
    pub in_flushes: f32,
    /// The share of `whole` that this wait is, up to 1.
    pub rate: f32,
}

/// What a cause on another process says of an interval, as Scalasca's send their time profiles.
#[derive(Serialize, Deserialize)]
struct Account {
    work: Vec<(PathId, Time)>,
    waits: (Range<u32>, Time),
}

/// A cause, and the start and the end of an interval.
type Question = (u32, Time, Time);

fn question(cause: u32, wait: &Wait) -> Question {
    (cause, wait.interval.start, wait.interval.end)
}

/// Also gives each wait its delay, its short-term rate and its indirect share.
pub fn blame(execution: &Execution, peers: &Peers, found: &mut Own<ThreadWaits>) -> Own<Column<Blame>> {
    let (waited_before, new_tally) =
        (found.par_map(|_, own| running_sums(&own.waits)), || Tally::new(&execution.paths));
    // The places of a thread's waits in an interval, and their time.
    let waits_in = |thread: u32, interval: TimeRange, hint: &mut usize| {
        let (places, sums) = (found[thread].places_in(interval, hint), &waited_before[thread]);
        (places.start as u32..places.end as u32, sums[places.end] - sums[places.start])
    };
    let questions = far_questions(peers, found);
    let answer = |tally: &mut Tally, (cause, start, end): Question| {
        let (interval, mut work) = (TimeRange::new(start, end), Vec::new());
        execution.threads[cause].activity.add_work(interval, 1, tally);
        tally.drain(|path, time| work.push((path, time)));
        Account { work, waits: waits_in(cause, interval, &mut 0) }
    };
    let accounts = peers.ask_with(questions.iter().map(|&it| (peers.owner(it.0), it)), new_tally, answer);
    let of_thread = |tally: &mut Tally, (thread, own): (u32, &ThreadWaits)| {
        let (mut hints, mut far_delays) = ([0; HINTS], Column::default());
        let of_wait = |wait: &Wait| {
            let Some(cause) = wait.cause else { return Default::default() };
            let ([delay, in_flushes], (waits, waited)) = if found.holds(cause) {
                let waits = waits_in(cause, wait.interval, &mut hints[cause as usize % HINTS]);
                (whole_delay(execution, thread, wait, tally), waits)
            } else {
                let (account, mut sums) =
                    (&accounts[questions.partition_point(|&it| it < question(cause, wait))], [0; 2]);
                account.work.iter().for_each(|&(path, time)| tally.add(path, time));
                execution.threads[thread].activity.add_work(before(wait), -1, tally);
                tally.drain(|path, time| {
                    far_delays.push((wait.range.start, path, time));
                    sums = [sums[0] + time, sums[1] + if path == Paths::FLUSH { time } else { 0 }];
                });
                (sums, account.waits.clone())
            };
            let whole = (delay + waited) as f64;
            let rate = if whole > 0.0 { (wait.range.duration() as f64 / whole).min(1.0) as f32 } else { 0.0 };
            (Blame { cause, waits, whole, in_flushes: in_flushes as f32, rate }, delay)
        };
        let blames: Column<(Blame, Time)> = own.waits.iter().map(of_wait).collect();
        (blames.settled(), far_delays.settled())
    };
    let all: Vec<_> = found.par_iter().map_init(new_tally, of_thread).collect();
    let blames = found.values_mut().par_iter_mut().zip(all).map(|(own, (blames, far_delays))| {
        let note = |(wait, (blame, delay)): (&mut Wait, (Blame, Time))| {
            let indirect = f64::from(blame.rate) * (blame.whole - delay as f64) / wait.range.duration() as f64;
            let own_rate = if wait.pattern.is_unused_stream() { 0.0 } else { blame.rate };
            (wait.rates[0], wait.delay, wait.indirect) = (own_rate, delay as f32, indirect.min(1.0) as f32);
            blame
        };
        own.far_delays = far_delays;
        Column::from_iter(own.waits.iter_mut().zip(blames).map(note)).settled()
    });
    Own::new(peers.threads().start, blames.collect())
}

/// In order. All who wait in one collective mostly have the same one.
fn far_questions(peers: &Peers, found: &Own<ThreadWaits>) -> Column<Question> {
    let waits = found.values().iter().filter(|_| !peers.is_alone()).flat_map(|own| &own.waits);
    let far = waits.filter_map(|wait| Some(question(wait.cause.filter(|&it| !found.holds(it))?, wait)));
    let mut questions: Column<Question> = far.collect();
    questions.sort_unstable();
    questions.dedup();
    questions
}

fn running_sums(waits: &[Wait]) -> Column<Time> {
    let sums = waits.iter().scan(0, |sum, wait| {
        *sum += wait.range.duration();
        Some(*sum)
    });
    [0].into_iter().chain(sums).collect()
}
