use std::fs;
use std::path::{Path, PathBuf};

use egui::{Key, Modifiers, PointerButton, Theme};

use crate::driver::Driver;

/// Types over the name that the box suggests.
fn save_as(driver: &mut Driver, name: &str) -> PathBuf {
    let path = driver.folder.path().join(name);
    driver.press(Modifiers::COMMAND, Key::A);
    driver.type_and_enter(&path.display().to_string());
    path
}

#[test]
fn a_saved_view_loads_again() {
    let mut driver = Driver::with_sample("matmul");
    driver.choose_in_menu("Useful duration", "Save view…");
    let path = save_as(&mut driver, "mine.cfg");
    assert!(fs::read_to_string(&path).unwrap().contains("{thread, State Record Dur.}"));
    driver.press(Modifiers::COMMAND, Key::L);
    driver.type_and_enter(&path.display().to_string());
    assert_eq!(driver.time("Useful duration 2"), driver.time("MPI calls"));
    assert_eq!(driver.count("Colour scale from 222 µs to 238 ms"), 2);
}

#[test]
fn a_configuration_for_other_events_is_refused_with_their_types() {
    let mut driver = Driver::with_sample("waits");
    let path = driver.folder.path().join("ipc.cfg");
    fs::write(&path, "window_name IPC\nwindow_selected_functions { 1, { {evt_type, =} } }\nwindow_filter_module evt_type 1 42000050\n").unwrap();
    driver.harness.state_mut().open(path);
    driver.settle();
    assert!(driver.shows("ipc.cfg: the trace has none of the events that it shows (types 42000050)"));
}

#[test]
fn the_gallery_offers_only_what_the_trace_can_show() {
    let mut driver = Driver::with_sample("halo_small");
    assert!(!driver.shows("IPC"));
    driver.click("User functions");
    assert!(driver.shows("interior: ") && driver.shows("boundary: "));
}

#[test]
fn the_editor_changes_a_view_at_once_and_two_views_combine() {
    let mut driver = Driver::with_sample("matmul");
    driver.click_at(driver.point("Useful duration", 0.2, 0.1), PointerButton::Secondary);
    driver.hover(driver.rect("Combine").center());
    driver.click("with Instantaneous parallelism");
    assert!(driver.count("Colour scale from") == 2 && driver.shows("View editor"));
    driver.click("Derived function");
    driver.click("different");
    assert!(driver.shows("Colour scale from 1 to 1"));
}

#[test]
fn cells_of_a_histogram_open_a_timeline_of_just_their_values() {
    let mut driver = Driver::new(Theme::Dark);
    driver.click("matmul");
    driver.click("Histogram of bursts");
    driver.drag(
        driver.point("Histogram of bursts", 0.5, 0.5),
        driver.point("Histogram of bursts", 0.7, 0.5),
        Modifiers::NONE,
    );
    assert!(driver.shows("Colour scale from 150 ms to 150 ms"));
}

#[test]
fn a_table_is_exported_with_its_labels_as_text() {
    let mut driver = Driver::new(Theme::Light);
    let path = driver.folder.path().join("t.prv");
    fs::write(&path, "#Paraver (1):100_ns:0:1:1(1:1)\n1:0:1:1:1:0:30:1\n1:0:1:1:1:30:100:5\n").unwrap();
    fs::write(path.with_extension("pcf"), "STATES\n1 =1+1\n5 a, \"b\"\n").unwrap();
    driver.harness.state_mut().open(path);
    driver.settle();
    driver.choose_in_menu("States", "Histogram of this");
    assert!(driver.shows("Rank 0, =1+1: 30 ns"));
    driver.click("More");
    driver.click("Export as CSV…");
    let csv = fs::read_to_string(save_as(&mut driver, "table.csv")).unwrap();
    assert!(csv.starts_with("Time (ns),'=1+1,\"a, \"\"b\"\"\"\nRank 0,30,70\nTotal,30,70\n"), "{csv}");
}

#[test]
fn the_visible_part_is_saved_as_a_trace() {
    let mut driver = Driver::with_sample("matmul");
    driver.press(Modifiers::NONE, Key::Slash);
    driver.type_and_enter("0-3");
    driver.press(Modifiers::NONE, Key::G);
    driver.type_and_enter("100ms to 300ms");
    driver.click("File");
    driver.click("Save visible part…");
    let path = save_as(&mut driver, "part.prv");
    driver.click("Close");
    driver.harness.state_mut().open(path);
    driver.settle();
    assert_eq!((driver.time("MPI calls").end, driver.lanes("MPI calls")), (200_000_000, 0..4));
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// One file has a function that Paraver has dropped, and refuses too.
#[test]
#[ignore = "it needs the shared folder beside the repository, with which .ci/run runs it"]
fn every_shared_configuration_opens_or_is_refused_for_a_known_cause() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    assert!(shared.is_dir(), "there is no shared folder beside the repository");
    let mut driver = Driver::new(Theme::Light);
    let (mut opened, mut unexpected) = (0, Vec::new());
    for batch in files_under(&shared.join("paraver/cfgs")).chunks(8) {
        driver.harness.state_mut().open(shared.join("traces/public/epoch/epoch_2proc.prv.gz"));
        batch.iter().for_each(|cfg| driver.harness.state_mut().open(cfg.clone()));
        driver.settle();
        let messages = driver.texts(".cfg: ");
        let refusals: Vec<&String> = messages
            .iter()
            .filter(|it| !it.contains("has no events of types") && !it.contains("the table is left out"))
            .collect();
        opened += batch.len() - refusals.len();
        unexpected.extend(
            refusals
                .into_iter()
                .filter(|it| !it.contains("has none of the events") && !it.contains("Event BandWidth"))
                .cloned(),
        );
        driver.press(Modifiers::NONE, Key::Escape);
        driver.press(Modifiers::COMMAND, Key::W);
    }
    assert!(opened > 250, "{opened}");
    assert_eq!(unexpected, [""; 0]);
}
