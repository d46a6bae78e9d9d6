//! In a browser there are no threads, so jobs and queries take turns between the frames.

use std::cell::RefCell;
use std::time::Duration;

use super::clock::Stopwatch;

/// A turn cannot be interrupted, so those that may take long come last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Picture,
    Table,
    /// The user has asked for it, as for a file.
    Job,
    /// It waits until the user has paused.
    Analysis,
}

struct Turn {
    urgency: Urgency,
    since: Stopwatch,
    delay: Duration,
    work: Box<dyn FnOnce()>,
}

thread_local! {
    static WAITING: RefCell<Vec<Turn>> = RefCell::default();
}

pub(super) fn add(urgency: Urgency, delay: Duration, work: impl FnOnce() + 'static) {
    WAITING.with_borrow_mut(|all| all.push(Turn { urgency, since: Stopwatch::start(), delay, work: Box::new(work) }));
}

/// Runs the most urgent turn that is due, if it is at least as urgent as `least`. Returns whether there was one.
pub fn take(least: Urgency) -> bool {
    let turn = WAITING.with_borrow_mut(|all| {
        let is_due = |&place: &usize| all[place].urgency <= least && all[place].since.elapsed() >= all[place].delay;
        (0..all.len()).filter(is_due).min_by_key(|&place| all[place].urgency).map(|place| all.remove(place))
    });
    turn.map(|turn| (turn.work)()).is_some()
}

/// How long it is until a turn is due, if any waits.
pub fn next_due() -> Option<Duration> {
    WAITING.with_borrow(|all| all.iter().map(|turn| turn.delay.saturating_sub(turn.since.elapsed())).min())
}

#[test]
fn turns_go_by_urgency_and_then_in_order() {
    let (done, order) = std::sync::mpsc::channel();
    let turns = [
        (Urgency::Analysis, 0),
        (Urgency::Table, 0),
        (Urgency::Picture, 999),
        (Urgency::Table, 0),
        (Urgency::Picture, 0),
    ];
    for (place, (urgency, seconds)) in turns.into_iter().enumerate() {
        let done = done.clone();
        add(urgency, Duration::from_secs(seconds), move || done.send(place).unwrap());
    }
    while take(Urgency::Job) {}
    assert_eq!(Vec::from_iter(order.try_iter()), [4, 1, 3]);
    assert!(take(Urgency::Analysis) && !take(Urgency::Analysis) && next_due() > Some(Duration::from_secs(1)));
}
