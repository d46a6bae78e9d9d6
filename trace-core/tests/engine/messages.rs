//! Transfer times, protocol changes, outliers and tiny messages.

use crate::common::run::Run;
use fastrand::Rng;
use trace_core::Trace;
use trace_core::model::TimeRange;
use trace_core::query::*;

fn messages(trace: &Trace) -> Messages {
    trace.ask(MessagesQuery(TimeRange::ALL)).unwrap()
}

/// Twenty messages a size. Noise adds up to 8% to each, and one in twenty takes ten times as long.
fn benchmark(seed: u64, time: impl Fn(f64) -> f64) -> Messages {
    let (mut run, mut random) = (Run::new(2), Rng::with_seed(seed));
    for bytes in std::iter::successors(Some(1_u64), |it| Some(it + it / 2 + 1)).take_while(|&it| it < 4 << 20) {
        for round in 0..20 {
            let noise = if round == 7 { 10.0 } else { 1.0 + 0.08 * random.f64() };
            run.latency = (time(bytes as f64) * noise) as i64;
            run.work(round % 2, "f", random.i64(0..50_000)).synchronous_message(round % 2, 1 - round % 2, bytes);
        }
    }
    messages(&run.open())
}

#[test]
fn a_planted_change_is_found_with_the_line_on_each_side() {
    for seed in 0..8 {
        let limit = Rng::with_seed(seed).f64().mul_add(20_000.0, 2_000.0);
        let found =
            benchmark(seed, |bytes| if bytes <= limit { 1_000.0 + bytes / 2.0 } else { 20_000.0 + bytes / 4.0 });
        let [change] = found.protocol_changes[..] else { panic!("{seed}: {:?}", found.protocol_changes) };
        assert!((change.below_bytes as f64..change.bytes as f64).contains(&limit), "{seed}");
        for (fit, [latency, rate]) in found.times[0].fits.iter().zip([[1_000.0, 2e9], [20_000.0, 4e9]]) {
            assert!((fit.latency_ns / latency - 1.0).abs() < 0.12, "{seed}: {fit:?}");
            assert!((fit.bytes_per_second.unwrap() / rate - 1.0).abs() < 0.12, "{seed}: {fit:?}");
        }
        assert_eq!((found.times[0].fits.len(), found.outlier_count), (2, found.count / 20));
    }
}

#[test]
fn noise_and_bends_are_no_changes() {
    for seed in 0..6 {
        assert_eq!(benchmark(seed, |bytes| 2_000.0 + bytes / 8.0).protocol_changes, []);
        assert_eq!(benchmark(seed, |bytes| f64::max(2_000.0, bytes / 8.0)).protocol_changes, []);
    }
}

#[test]
fn a_late_partner_adds_nothing_to_the_transfer_time() {
    let mut run = Run::new(2);
    run.latency = 100;
    run.work(0, "f", 5_000).message(0, 1, 800).work(1, "f", 9_000).synchronous_message(0, 1, 800);
    let size = messages(&run.open()).times[0].sizes[0];
    assert_eq!((size.count, size.lower_quartile_ns, size.slowest_ns), (2, 100.0, 100));
}

#[test]
fn nodes_are_told_apart_and_a_wait_for_one_message_is_kept_out_of_another() {
    let trace = crate::common::open(
        "#Paraver (01/01/2026 at 00:00):1000_ns:2(2,1):1:3(1:1,1:1,1:2),0\n\
         2:0:1:1:1:0:50000001:6\n2:0:1:1:1:930:50000001:0\n\
         2:0:1:2:1:10:50000001:1\n2:0:1:2:1:20:50000001:0\n\
         2:0:1:3:1:900:50000001:1\n2:0:1:3:1:910:50000001:0\n\
         3:0:1:2:1:10:20:0:1:1:1:0:930:8:0\n3:0:1:3:1:900:910:0:1:1:1:0:930:16:0\n",
    );
    let found = messages(&trace);
    let times: Vec<_> =
        found.times.iter().map(|it| (it.locality, it.sizes[0].most_bytes, it.sizes[0].slowest_ns)).collect();
    assert_eq!(times, [(Locality::WithinNode, 8, 30), (Locality::BetweenNodes, 16, 30)]);
    // Two sends of 10 ns, and the 30 ns of the one MPI_Waitall that are not waiting.
    assert_eq!(found.tiny_sites[0].call_ns, 50.0);
}

#[test]
fn tiny_and_empty_messages_are_counted_by_site_and_pair_and_follow_the_range() {
    let mut run = Run::new(3);
    run.latency = 10;
    run.message(0, 1, 64).message(0, 1, 65).work(0, "f", 1_000).message(0, 2, 0).message(0, 2, 0);
    run.work(1, "f", 5_000).synchronous_message(1, 2, 0);
    let trace = run.open();
    let found = messages(&trace);
    let sites: Vec<_> = found.tiny_sites.iter().map(|it| (&*it.name, it.count, it.empty, it.thread)).collect();
    assert_eq!((sites, found.empty_count), (vec![("MPI_Send", 3, 2, 0), ("MPI_Ssend", 1, 1, 1)], 3));
    assert_eq!((found.tiny_sites[0].example.start, found.tiny_sites[1].call_ns), (1_000, 20.0));
    let pairs: Vec<_> = found.empty_pairs.iter().map(|it| (it.sender, it.receiver, it.count)).collect();
    assert_eq!(pairs, [(0, 2, 2), (1, 2, 1)]);
    assert_eq!(trace.ask(MessagesQuery(TimeRange::new(1, 2_000))).unwrap().count, 2);
}

#[test]
fn every_message_is_timed_or_counted_as_untimed() {
    let mut untimed = 0;
    for seed in 0..20 {
        let trace = Run::random(seed, |random| (random.i64(0..200), 0.0)).open();
        let found = messages(&trace);
        let in_cells: u64 = found.times.iter().flat_map(|it| &it.cells).map(|cell| cell.count).sum();
        assert_eq!(in_cells + found.untimed, trace.outline().counts.messages, "{seed}");
        untimed += found.untimed;
    }
    assert!(untimed > 0);
}
