//! Tasks and one-sided transfers, in records as their runtimes write them.

use trace_core::model::{Lanes, TimeRange};
use trace_core::query::*;

use crate::common::{HEADER, open};

const TWO_THREADS: &str = "#Paraver (01/01/2026 at 00:00):1000_ns:0:1:1(2:0)\n1:0:1:1:1:0:1000:1\n1:0:1:1:2:0:1000:1\n";

fn times(tasks: &Tasks) -> Vec<(u64, u64, Option<f64>)> {
    tasks.types.iter().map(|it| (it.runs, it.time_ns, it.mean_ready_ns)).collect()
}

#[test]
fn an_ompss_task_is_ready_when_its_last_dependency_ends() {
    let records = "2:0:1:1:1:0:9000000:1
3:0:1:1:1:10:10:0:1:1:2:40:40:0:0
3:0:1:1:1:20:20:0:1:1:1:350:350:0:0
2:0:1:1:2:50:9200011:1
2:0:1:1:2:300:9200011:0
3:0:1:1:2:310:310:0:1:1:1:350:350:0:1
2:0:1:1:1:360:9200011:2
2:0:1:1:1:500:9200011:0
";
    let trace = open(&format!("{TWO_THREADS}{records}"));
    let tasks = trace.ask(TasksQuery(TimeRange::ALL)).unwrap();
    assert_eq!(times(&tasks), [(1, 250, Some(40.0)), (1, 140, Some(50.0))]);
    let [Dependency { first, then, count: 1, .. }] = &tasks.dependencies[..] else { panic!("{tasks:?}") };
    assert_eq!([first, then], ["Task type 1", "Task type 2"]);
    let links = trace.ask(LinksQuery { thread: 1, range: TimeRange::new(50, 300) }).unwrap();
    assert_eq!(Vec::from_iter(links.iter().map(|it| (it.is_cause, it.other.range.start))), [(false, 360), (true, 10)]);
    // Its threads are in the state of work all the time.
    assert!(trace.ask(EfficiencyQuery(Scope::Within(TimeRange::ALL))).is_err());
}

#[test]
fn compss_tasks_are_paired_with_their_submissions_and_their_types_are_no_iterations() {
    let task = |number: i64| {
        let [submitted, start] = [10, 200].map(|step| number * step);
        format!(
            "2:0:1:1:1:{submitted}:8000001:4\n2:0:1:1:2:{start}:8000000:{number}\n2:0:1:1:2:{}:8000002:{number}\n2:0:1:1:2:{}:8000000:0\n",
            start + 1,
            start + 100 - number
        )
    };
    let trace = open(&format!("{TWO_THREADS}{}", [1, 2, 3].map(task).concat()));
    let tasks = trace.ask(TasksQuery(TimeRange::ALL)).unwrap();
    assert_eq!(times(&tasks), [(1, 99, Some(190.0)), (1, 98, Some(380.0)), (1, 97, Some(570.0))]);
    assert_eq!(trace.ask(IterationsQuery::new(TimeRange::ALL, IterationMetric::Duration, None)).unwrap().source, None);

    let cut = open(&format!("{TWO_THREADS}{}", [2, 3].map(task).concat()));
    assert!(cut.ask(TasksQuery(TimeRange::ALL)).unwrap().types.iter().all(|it| it.mean_ready_ns.is_none()));
}

#[test]
fn an_openmp_task_does_not_have_the_time_of_one_that_runs_within_it() {
    let records = "2:0:1:1:2:100:60000023:1
3:0:1:1:2:150:150:0:1:1:2:200:200:2:60000000
2:0:1:1:2:200:60000023:2
2:0:1:1:2:300:60000023:0
2:0:1:1:2:600:60000023:0
";
    let tasks = open(&format!("{TWO_THREADS}{records}")).ask(TasksQuery(TimeRange::ALL)).unwrap();
    assert_eq!((times(&tasks), tasks.has_dependencies), (vec![(1, 400, None), (1, 100, Some(50.0))], false));
}

#[test]
fn a_put_and_a_get_go_the_way_of_their_data_and_a_lock_is_no_transfer() {
    let records = "2:1:1:1:1:10:50000004:74:50001001:1\n2:1:1:1:1:20:50000004:0
2:1:1:1:1:100:50000004:65:50001000:512:50001001:1\n2:1:1:1:1:150:50000004:0:50001001:0
2:1:1:1:1:200:50000004:66:50001000:64:50001001:1\n2:1:1:1:1:250:50000004:0:50001001:0
";
    let (trace, range) = (open(&format!("{HEADER}{records}")), TimeRange::new(0, 1_000));
    let matrix = trace.ask(MatrixQuery::new(MatrixLayer::OneSided, range, 8)).unwrap();
    assert_eq!(Vec::from_iter(matrix.cells.iter().map(|it| it.bytes)), [0.0, 512.0, 64.0, 0.0]);
    let arrows = trace.ask(ArrowsQuery::new(range, Lanes::each(0..2), 0..2, 10)).unwrap().shown;
    assert_eq!(
        Vec::from_iter(arrows.iter().map(|it| (it.from_lane, it.to_lane, it.message.logical_send))),
        [(0, 1, 100), (1, 0, 200)]
    );
}
