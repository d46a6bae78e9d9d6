//! The built-in views against Paraver's recorded answers in the shared folder. They are not ours to copy.

use std::path::{Path, PathBuf};
use std::process::Command;

use trace_core::model::{Lanes, Level, TimeRange};
use trace_core::query::{CurveQuery, ProfileQuery};
use trace_core::signal::Signal;
use trace_core::{Progress, Trace};

const TRACES: [(&str, &str); 2] =
    [("halo_small", "recorded/halo_small.prv"), ("epoch_2proc", "public/epoch/epoch_2proc.prv.gz")];

/// Calls `check` with each trace and the cells of Paraver's answer for `cfg`.
fn for_each_answer(cfg: &str, check: impl Fn(&Trace, Vec<Vec<&str>>)) {
    let shared: PathBuf = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    assert!(shared.is_dir(), "there is no shared folder beside the repository");
    for (name, path) in TRACES {
        let archive = shared.join(format!("paraver/expected/{name}.tar.xz"));
        let answer = Command::new("tar").arg("-xOf").arg(archive).arg(format!("{cfg}.out")).output().unwrap().stdout;
        let answer = String::from_utf8(answer).unwrap();
        let lines: Vec<Vec<&str>> = answer.lines().map(|line| line.trim_end().split('\t').collect()).collect();
        assert!(lines.len() > 2, "no answer for {name}");
        let cache = tempfile::tempdir().unwrap();
        check(
            &Trace::open_cached_in(&shared.join("traces").join(path), cache.path(), &Progress::default()).unwrap(),
            lines,
        );
    }
}

/// Paraver prints two decimals of values that are `scale` times ours.
fn check_timeline(trace: &Trace, lines: &[Vec<&str>], signal: &Signal, scale: f64) {
    let mut covered = 0;
    for line in lines {
        let row = line[0].split('.').nth(1).map_or(0, |task| task.parse::<u32>().unwrap() - 1);
        let [start, duration, value] = [1, 2, 3].map(|place| line[place].parse::<f64>().unwrap());
        let range = TimeRange::new(start as i64, (start + duration) as i64).intersect(trace.outline().range());
        if range.duration() > 0 {
            let ours = trace.ask(CurveQuery::new(signal.clone(), range, Lanes::each([row]), 1)).unwrap()[0].columns[0];
            assert!(
                [ours.least, ours.most].iter().all(|ours| (ours * scale - value).abs() < 0.0051),
                "{line:?}: {ours:?}"
            );
            covered += range.duration();
        }
    }
    assert_eq!(covered, trace.outline().duration * i64::from(trace.outline().hierarchy.rows(signal.level())));
}

#[test]
#[ignore = "it needs the shared folder beside the repository, with which .ci/run runs it"]
fn parallelism_equals_paravers() {
    let cfg = "bsc/General/views/instantaneous_parallelism.cfg";
    for_each_answer(cfg, |trace, lines| check_timeline(trace, &lines, &Signal::parallelism(), 1.0));
}

#[test]
#[ignore = "it needs the shared folder beside the repository, with which .ci/run runs it"]
fn useful_duration_equals_paravers() {
    let cfg = "bsc/General/views/useful_duration.cfg";
    for_each_answer(cfg, |trace, lines| check_timeline(trace, &lines, &Signal::useful_duration(), 1e-3));
}

#[test]
#[ignore = "it needs the shared folder beside the repository, with which .ci/run runs it"]
fn the_mpi_profile_equals_paravers() {
    for_each_answer("bsc/mpi/analysis/mpi_stats.cfg", |trace, lines| {
        let outline = trace.outline();
        let profile = trace.ask(ProfileQuery::new(Signal::mpi_calls(), outline.range())).unwrap();
        // Paraver hides a call that never lasts any time.
        let lasts =
            |column: &u32| profile.rows.iter().flat_map(|row| &row.cells).any(|it| it.column == *column && it.time > 0);
        let columns: Vec<u32> = (0..profile.columns.len() as u32).filter(lasts).collect();
        assert_eq!(
            columns.iter().map(|&column| &profile.columns[column as usize].name).collect::<Vec<_>>(),
            lines[0][1..]
        );
        for (row, line) in profile.rows.iter().zip(&lines[1..]) {
            assert_eq!(line[0], outline.paraver_row_name(Level::Thread, row.task));
            for (theirs, &column) in line[1..].iter().zip(&columns) {
                let time = row.cells.iter().find(|cell| cell.column == column).map_or(0, |cell| cell.time);
                let ours = 100.0 * time as f64 / outline.duration as f64;
                assert!((ours - theirs.parse::<f64>().unwrap()).abs() < 1e-6, "{ours} is not {theirs} in {line:?}");
            }
        }
    });
}
