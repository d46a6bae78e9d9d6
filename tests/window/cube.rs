#[path = "../../trace-core/tests/engine/cubex/mod.rs"]
pub mod cubex;

use std::path::{Path, PathBuf};

use egui::{Key, Modifiers, PointerButton, Theme};

use crate::driver::Driver;

/// A made-up heat solver on eight ranks of two threads: each call path's depth, region and seconds on a thread.
const CALLS: [(usize, &str, f64); 13] = [
    (0, "main", 0.01),
    (1, "MPI_Init", 0.12),
    (1, "read_grid", 0.2),
    (2, "MPI_Bcast", 0.05),
    (1, "solve", 0.02),
    (2, "exchange_halo", 0.04),
    (3, "MPI_Isend", 0.01),
    (3, "MPI_Waitall", 0.1),
    (2, "relax", 2.0),
    (2, "residual", 0.3),
    (3, "MPI_Allreduce", 0.15),
    (1, "write_grid", 0.25),
    (1, "MPI_Finalize", 0.01),
];
const WAITALL: u32 = 7;
const RELAX: u32 = 8;

/// Higher ranks have more to relax, and the lower ones wait for them.
fn write_profile(folder: &Path) -> PathBuf {
    let waiting = |thread: u32| f64::from(7 - thread / 2) * 0.125;
    let seconds = |path: u32, thread: u32| match path {
        WAITALL => CALLS[path as usize].2 + waiting(thread),
        RELAX => CALLS[path as usize].2 - waiting(thread),
        _ => CALLS[path as usize].2,
    };
    let timed = |id, name, title, parts: &str| cubex::metric(id, [name, title, "EXCLUSIVE", "DOUBLE", "sec"], parts);
    let metrics = [
        timed(0, "time", "Time", &timed(1, "mpi", "MPI", &timed(2, "late", "Late Sender", ""))),
        cubex::metric(3, ["visits", "Visits", "EXCLUSIVE", "DOUBLE", "occ"], ""),
        cubex::metric(4, ["sent", "Bytes sent", "EXCLUSIVE", "DOUBLE", "bytes"], ""),
        cubex::metric(5, ["rate", "Time per visit", "POSTDERIVED", "DOUBLE", "sec"], ""),
    ];
    let all: Vec<u32> = (0..13).collect();
    let mpi: Vec<u32> = (0..13).filter(|&path| CALLS[path as usize].1.starts_with("MPI_")).collect();
    let values = |id, paths: &[u32], value: &dyn Fn(u32, u32) -> f64| {
        cubex::values(id, paths, paths.iter().flat_map(|&path| (0..16).map(move |thread| value(path, thread))))
    };
    let members = [
        values(0, &all, &seconds),
        values(1, &mpi, &seconds),
        values(2, &[WAITALL], &|_, thread| waiting(thread)),
        values(3, &all, &|path, _| if (5..11).contains(&path) { 500.0 } else { 1.0 }),
        values(4, &[6], &|_, _| 4e6),
    ];
    let anchor = cubex::anchor(&metrics.concat(), &CALLS.map(|(depth, name, _)| (depth, name)), 8, 2);
    let path = folder.join("heat.cubex");
    std::fs::write(&path, cubex::tar(&[&[anchor], members.as_flattened()].concat())).unwrap();
    path
}

fn open(driver: &mut Driver, path: &Path) {
    driver.press(Modifiers::COMMAND, Key::O);
    driver.type_and_enter(&path.display().to_string());
}

pub fn with_profile(mut driver: Driver) -> Driver {
    let path = write_profile(driver.folder.path());
    open(&mut driver, &path);
    driver
}

pub fn choose_in_menu(driver: &mut Driver, row: &str, entry: &str) {
    driver.click_at(driver.rect(row).center(), PointerButton::Secondary);
    driver.click(entry);
}

#[test]
fn each_tree_divides_up_what_is_selected_to_its_left() {
    let mut driver = with_profile(Driver::new(Theme::Light));
    assert!(driver.shows("Time: 52.2 s") && driver.shows("main: 52.2 s") && driver.shows("MPI Rank 0: 6.52 s"));
    choose_in_menu(&mut driver, "main: 52.2 s", "Expand all");
    assert!(driver.shows("main: 160 ms"));
    driver.click("relax: 25 s");
    assert!(driver.shows("MPI Rank 0: 2.25 s") && driver.shows("heat.c, lines 81 to 89"));
    driver.click("Expand MPI Rank 7");
    assert!(driver.shows("Thread 1: 2 s"));
    driver.click("Expand Time");
    driver.click("Expand MPI");
    assert!(driver.shows("Time: 38.1 s") && !driver.shows("MPI_Waitall"));
    driver.click("Zeros");
    assert!(driver.shows("MPI_Waitall: 0 s"));

    driver.click("Late Sender: 7 s");
    driver.click("Collapse main");
    choose_in_menu(&mut driver, "main: 7 s", "Find the largest");
    driver.click("Percent");
    assert!(driver.shows("Late Sender: 13.42%") && driver.shows("MPI_Waitall: 100.00%"));
    assert!(driver.shows("MPI Rank 0: 25.00%"));
}

#[test]
fn a_derived_metric_says_that_it_is_not_computed() {
    let mut driver = with_profile(Driver::new(Theme::Dark));
    driver.click("Time per visit: not computed");
    assert!(driver.shows("derived by a CubePL formula") && !driver.shows("main: "));
}

#[test]
fn a_profile_is_a_tab_beside_the_traces() {
    let mut driver = with_profile(Driver::with_sample("matmul"));
    assert_eq!(driver.harness.state().in_sight("States"), None);
    driver.click("matmul.prv");
    assert!(!driver.shows("Call paths"));
    driver.click("heat.cubex");
    driver.press(Modifiers::NONE, Key::F5);
    assert!(driver.shows("Call paths") && driver.count("heat.cubex") == 1);
    driver.press(Modifiers::COMMAND, Key::W);
    assert!(!driver.shows("heat.cubex") && driver.harness.state().in_sight("States").is_some());
}

#[test]
fn only_the_rows_in_sight_are_made() {
    let mut driver = Driver::new(Theme::Light);
    let calls: Vec<_> = (0..20_000).map(|path| (usize::from(path > 0), "step")).collect();
    let time = cubex::metric(0, ["time", "Time", "EXCLUSIVE", "DOUBLE", "sec"], "");
    let mut members = vec![cubex::anchor(&time, &calls, 8_192, 1)];
    members.extend(cubex::values(0, &[19_999], (0..8_192).map(|rank| f64::from(rank == 8_000))));
    let path = driver.folder.path().join("wide.cubex");
    std::fs::write(&path, cubex::tar(&members)).unwrap();
    open(&mut driver, &path);
    choose_in_menu(&mut driver, "step: 1 s", "Find the largest");
    driver.click("Largest first");
    assert!(driver.shows("MPI Rank 8000: 1 s") && driver.count("step: ") + driver.count("MPI Rank") < 100);
}

#[test]
fn the_command_line_prints_a_profile_s_functions() {
    let folder = tempfile::tempdir().unwrap();
    let path = write_profile(folder.path());
    let run = |before: &[&str]| {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_weft"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.args(before).arg(&path).output().unwrap()
    };
    let report: serde_json::Value = serde_json::from_slice(&run(&["profile", "--json"]).stdout).unwrap();
    let seconds = 25_000_000_000_u64;
    let relax = serde_json::json!({"name": "relax", "calls": 8_000, "inclusive_ns": seconds, "exclusive_ns": seconds});
    assert!(relax.as_object().unwrap().iter().all(|(key, value)| report["functions"][0][key] == *value), "{report}");
    assert_eq!(run(&[]).stdout, run(&["profile"]).stdout);
    assert_eq!(run(&["profile", "--to", "1s"]).status.code(), Some(2));
}
