use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Key, Modifiers, Theme};

use crate::driver::Driver;

const TRACE: &str = "#Paraver (1):1000_ns:0:1:1(2:1)\n1:0:1:1:1:0:1000:1\n";

fn with_file(name: &str, text: &str) -> (Driver, PathBuf) {
    let driver = Driver::new(Theme::Light);
    let path = driver.folder.path().join(name);
    fs::write(&path, text).unwrap();
    (driver, path)
}

fn open_by_path_box(driver: &mut Driver, path: &Path) {
    driver.press(Modifiers::COMMAND, Key::O);
    driver.type_and_enter(&format!("\"{}\" ", path.display()));
}

#[test]
fn the_welcome_screen_offers_samples_and_says_what_they_are() {
    let driver = Driver::new(Theme::Light);
    assert!(driver.shows("sleeping stands in for computing"));
}

#[test]
fn a_trace_opens_from_the_path_box_and_then_from_the_recent_list() {
    let (mut driver, path) = with_file("run 1.prv", TRACE);
    open_by_path_box(&mut driver, &path);
    assert_eq!(driver.time("States").end, 1_000);
    assert!(fs::read_to_string(driver.folder.path().join("settings.json")).unwrap().contains("run 1.prv"));
    driver.press(Modifiers::COMMAND, Key::W);
    assert_eq!(driver.harness.state().in_sight("States"), None);
    driver.click(&path.display().to_string());
    assert_eq!(driver.time("States").end, 1_000);
}

#[test]
fn a_dropped_trace_opens() {
    #[derive(Debug)]
    struct Dropped(PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &Path {
            &self.0
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            fs::read(&self.0).map_err(|error| error.to_string())
        }
    }
    let (mut driver, path) = with_file("t.prv", TRACE);
    driver.harness.input_mut().dropped_files.push(Arc::new(Dropped(path)));
    driver.settle();
    assert_eq!(driver.time("States").end, 1_000);
}

#[test]
fn a_changed_file_is_offered_for_reloading() {
    let (mut driver, path) = with_file("t.prv", TRACE);
    open_by_path_box(&mut driver, &path);
    assert!(!driver.shows("changed on disk"));
    fs::write(&path, format!("{TRACE}1:0:1:1:2:0:5000:1\nnonsense\n")).unwrap();
    driver.wait_until(|driver| driver.shows("changed on disk"));
    driver.click("Reload");
    assert_eq!(driver.time("States").end, 5_000);
    driver.click("1 warning");
    assert!(driver.shows("t.prv, line 4: the line is not a record") && !driver.shows("changed on disk"));
}

#[test]
fn what_is_no_trace_gets_a_message_and_an_empty_trace_a_window() {
    let (mut driver, path) = with_file("t.prv", "<html>");
    open_by_path_box(&mut driver, &path);
    assert!(driver.shows("t.prv: this is not a Paraver trace"));
    driver.click("Close");
    fs::write(&path, "#Paraver (1):0_ns:0:1:1(0:0)").unwrap();
    open_by_path_box(&mut driver, &path);
    assert!(driver.shows("a header and no records"));
}

#[test]
fn an_idle_window_asks_for_no_frames() {
    let mut driver = Driver::with_sample("waits");
    driver.harness.run_steps(40);
    assert_eq!(driver.harness.run(), 1);
}
