use fastrand::Rng;

use crate::model::{Event, Message, State, TimeRange};
use crate::testing::{EVENT_TYPES, RandomTrace, store_of};

fn sorted_where<T: Copy>(rows: &[Vec<T>], time: impl Fn(&T) -> i64, keep: impl Fn(&T) -> bool) -> Vec<Vec<T>> {
    let row = |row: &Vec<T>| {
        let mut row: Vec<T> = row.iter().copied().filter(&keep).collect();
        row.sort_by_key(&time);
        row
    };
    rows.iter().map(row).collect()
}

/// The store numbers messages in its own way, so only the order of the numbers can be compared.
fn in_source_order(mut messages: Vec<Message>) -> Vec<Message> {
    messages.sort_by_key(|message| message.order);
    messages.into_iter().map(|message| Message { order: 0, ..message }).collect()
}

fn check_every_record_comes_back(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let trace = RandomTrace::new(seed);
    let store = store_of(&trace.text, [200, 5_000, 1 << 20][random.usize(..3)]);
    let counts = store.outline.counts;
    assert!(store.outline.warnings.iter().all(|it| it.contains("a state ends before it begins")));
    assert_eq!(counts.states, trace.states.concat().len() as u64);
    assert_eq!(counts.events, trace.events.concat().len() as u64);
    assert_eq!(counts.messages, trace.messages.len() as u64);
    assert_eq!(counts.message_bytes, trace.messages.iter().map(|message| message.bytes as u64).sum::<u64>());

    let threads = trace.states.len();
    let some_time = random.choice(trace.events.concat()).map_or(0, |event| event.time);
    let first = random.usize(..threads);
    let whole = (0..threads, TimeRange::ALL, &EVENT_TYPES[..]);
    let part = (first..random.usize(first..=threads), TimeRange::new(some_time, some_time + 3_000), &EVENT_TYPES[1..3]);
    for (rows, during, types) in [whole, part] {
        let threads = rows.start as u32..rows.end as u32;
        let in_range = |it: &State| it.start < during.end && it.end.max(it.start) >= during.start;
        let states = sorted_where(&trace.states[rows.clone()], |it| it.start, in_range);
        assert_eq!(store.states(threads.clone(), during).unwrap(), states, "seed {seed}");

        let wanted = |it: &Event| types.contains(&it.event_type) && during.contains(it.time);
        let events = sorted_where(&trace.events[rows], |it| it.time, wanted);
        assert_eq!(store.events(threads.clone(), types, during).unwrap(), events, "seed {seed}");

        let expected = |thread: fn(&Message) -> u32| {
            let wanted = |it: &Message| threads.contains(&thread(it)) && during.touches(it.extent().0, it.extent().1);
            in_source_order(trace.messages.iter().copied().filter(wanted).collect())
        };
        let (mut sends, mut receives) = (Vec::new(), Vec::new());
        store.for_each_send(threads.clone(), during, |message| sends.push(*message)).unwrap();
        store.for_each_receive(threads.clone(), during, |message| receives.push(*message)).unwrap();
        assert_eq!(in_source_order(sends), expected(|it| it.sender), "seed {seed}");
        assert_eq!(in_source_order(receives), expected(|it| it.receiver), "seed {seed}");
    }
}

#[test]
fn the_store_gives_back_every_record_on_one_thread_and_on_many() {
    for threads in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (0..60).for_each(check_every_record_comes_back));
    }
}

#[test]
fn a_warning_has_the_same_line_however_the_file_is_cut_into_chunks() {
    let mut lines: Vec<String> = (0..300).map(|time| format!("1:1:1:1:1:{time}:{}:1", time + 1)).collect();
    lines[198] = "1:1:1:9:1:0:5:1".into();
    lines[250] = "1:1:1:8:1:0:5:1".into();
    let text = format!("#Paraver (01/01/26 at 00:00):300_ns:0:1:1(1:1)\n{}\n", lines.join("\n"));
    for chunk_bytes in [1, 100, 1 << 20] {
        let store = store_of(&text, chunk_bytes);
        assert_eq!(store.outline.counts.states, 298);
        let warning = "test.prv, line 200: the record names a thread that the header lacks (\"1:1:1:9:1:0:5:1\"); \
                       2 such records skipped";
        assert_eq!(store.outline.warnings, [warning]);
    }
}
