//! The user's own work: it comes back, no other window erases it, and nobody else can read it.

use std::fs;
use std::path::{Path, PathBuf};

use eframe::App;
use egui::{Event, Key, Modifiers, Theme};
use serde_json::Value;

use crate::driver::Driver;
use crate::recordings::record;

const MPI_LAB: &str = "An unknown MPI program";

/// A window of the user whose files are in `home`.
fn window(home: &Path) -> Driver {
    Driver::with_settings_in(Theme::Light, Some(home))
}

fn window_on(home: &Path, path: &Path) -> Driver {
    let mut driver = window(home);
    driver.open(path);
    driver
}

fn quit(mut driver: Driver) {
    driver.harness.state_mut().on_exit();
}

/// It is of the time in sight, which is another each time.
fn bookmark(driver: &mut Driver, name: &str) {
    driver.drag(driver.point("MPI calls", 0.1, 0.5), driver.point("MPI calls", 0.9, 0.5), Modifiers::NONE);
    driver.press(Modifiers::COMMAND, Key::B);
    driver.type_and_enter(name);
}

fn bookmarks(driver: &Driver) -> Vec<String> {
    let mut names = driver.texts("Name of the bookmark");
    names.sort();
    names
}

fn save_as(driver: &mut Driver, path: &Path) {
    driver.search("Save workspace as");
    driver.press(Modifiers::COMMAND, Key::A);
    driver.type_and_enter(&path.display().to_string());
}

fn json(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// Saves, and returns the names of the first trace's bookmarks in the file.
fn save(driver: &mut Driver, file: &Path) -> Vec<String> {
    driver.press(Modifiers::COMMAND, Key::S);
    let saved = json(file)["traces"][0]["bookmarks"].as_array().cloned().unwrap_or_default();
    let mut names: Vec<String> = saved.iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect();
    names.sort();
    names
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { [files_in(&path), vec![path]].concat() } else { vec![path] }).collect()
}

fn folders<const COUNT: usize>(top: &tempfile::TempDir, names: [&str; COUNT]) -> [PathBuf; COUNT] {
    names.map(|name| top.path().join(name)).map(|folder| fs::create_dir(&folder).map(|()| folder).unwrap())
}

#[test]
fn a_bookmark_comes_back_with_its_trace_wherever_that_is() {
    let top = tempfile::tempdir().unwrap();
    let [home, runs] = folders(&top, ["home", "runs"]);
    let trace = record(&runs, &["read", "solve"]);
    let mut first = window_on(&home, &trace);
    bookmark(&mut first, "slow");
    quit(first);
    let mut other = window(&home);
    other.click("matmul");
    assert!(!other.shows("Go to "));
    bookmark(&mut other, "on a sample");
    // It has no chance to write anything more, as after a kill.
    std::mem::forget(other);
    assert_eq!(files_in(&runs).len(), 2, "something lies beside the trace");

    let moved = top.path().join("moved");
    fs::rename(&runs, &moved).unwrap();
    let mut again = window_on(&home, &moved);
    assert_eq!(bookmarks(&again), ["slow"]);
    again.search("Reload");
    assert_eq!(bookmarks(&again), ["slow"]);
    quit(again);
    assert_eq!(bookmarks(&window_on(&home, &record(&moved, &["recorded", "anew"]))), ["slow"]);
    let mut sample = window(&home);
    sample.click("matmul");
    assert_eq!(bookmarks(&sample), ["on a sample"]);
}

#[test]
fn two_windows_on_one_trace_keep_each_others_bookmarks_and_removals() {
    let top = tempfile::tempdir().unwrap();
    let [home, runs] = folders(&top, ["home", "runs"]);
    let trace = record(&runs, &["solve"]);
    let [mut one, mut other] = [window_on(&home, &trace), window_on(&home, &trace)];
    bookmark(&mut one, "one");
    other.send([Event::WindowFocused(true)]);
    other.search("Write notes");
    other.send([Event::Text("Rank 1 is slow".into())]);
    other.click("Remove the bookmark");
    bookmark(&mut one, "two");
    assert_eq!(bookmarks(&one), ["two"]);
    [one, other].into_iter().for_each(quit);
    let mut next = window(&home);
    next.search("Reopen last workspace");
    assert_eq!(
        (bookmarks(&next), next.texts("Notes on this trace")),
        (vec!["two".into()], vec!["Rank 1 is slow".into()])
    );
}

#[test]
fn two_windows_on_one_workspace_merge_their_saves() {
    for is_one_user in [true, false] {
        let top = tempfile::tempdir().unwrap();
        let [home, other_home, runs] = folders(&top, ["home", "other", "runs"]);
        let (file, mut one) = (runs.join("w.weftspace"), window_on(&home, &record(&runs, &["solve"])));
        bookmark(&mut one, "old");
        save_as(&mut one, &file);
        assert_eq!(json(&home.join("settings.json"))["recent"][0], file.to_str().unwrap());
        let mut other = window_on(if is_one_user { &home } else { &other_home }, &file);
        one.click("Remove the bookmark");
        bookmark(&mut one, "one");
        bookmark(&mut other, "other");
        assert!(save(&mut one, &file).contains(&"one".into()));
        assert_eq!(save(&mut other, &file), ["one", "other"]);
        assert_eq!(save(&mut one, &file), ["one", "other"]);

        other.harness.state_mut().open_sample("waits");
        other.settle();
        bookmark(&mut other, "in another trace");
        save(&mut other, &file);
        save(&mut one, &file);
        assert_eq!(json(&file)["traces"][1]["bookmarks"][0]["name"], "in another trace");
    }
}

#[test]
fn two_windows_on_one_lab_keep_each_others_answers() {
    let home = tempfile::tempdir().unwrap();
    let [mut one, mut other] = [(); 2].map(|()| window(home.path()));
    [&mut one, &mut other].into_iter().for_each(|driver| driver.click(MPI_LAB));
    one.press(Modifiers::NONE, Key::F6);
    one.type_and_enter("973 ms");
    other.click("Skip");
    other.click("Skip");
    one.click("Next");
    let mut later = window(home.path());
    later.click(MPI_LAB);
    for driver in [one, other, later] {
        assert!(driver.shows("Step 1, The timeline: right") && driver.shows("parallelism: skipped"));
    }
}

#[test]
fn two_windows_keep_each_others_settings_and_recent_files() {
    let top = tempfile::tempdir().unwrap();
    let [home, first, second] = folders(&top, ["home", "first", "second"]);
    let [mut one, mut other] = [window(&home), window(&home)];
    let traces = [second, first].map(|folder| record(&folder, &["solve"]));
    one.open(&traces[1]);
    one.press(Modifiers::COMMAND, Key::Plus);
    other.open(&traces[0]);
    let settings = json(&home.join("settings.json"));
    assert_eq!((&settings["recent"], &settings["text_steps"]), (&serde_json::json!(traces), &1.into()));
}

#[test]
fn a_what_if_keeps_its_function_through_a_new_recording() {
    let top = tempfile::tempdir().unwrap();
    let [home, runs] = folders(&top, ["home", "runs"]);
    let (file, mut driver) = (runs.join("w.weftspace"), window_on(&home, &record(&runs, &["read", "solve"])));
    driver.search("What if");
    driver.click("Function to change");
    driver.click("solve");
    save_as(&mut driver, &file);
    record(&runs, &["solve", "read"]);
    driver.press(Modifiers::NONE, Key::F5);
    for driver in [driver, window_on(&home, &file)] {
        assert_eq!(driver.texts("Function to change"), ["solve"]);
    }
    record(&runs, &["read", "other"]);
    let driver = window_on(&home, &file);
    assert!(driver.shows("\"solve\" is not in this recording"));
    assert_eq!(driver.texts("Function to change"), ["All as recorded"]);
}

#[test]
fn notes_that_cannot_be_read_are_reported_and_not_written_over() {
    let top = tempfile::tempdir().unwrap();
    let [home, runs] = folders(&top, ["home", "runs"]);
    let trace = record(&runs, &["solve"]);
    bookmark(&mut window_on(&home, &trace), "slow");
    let has_notes = |file: &PathBuf| fs::read_to_string(file).is_ok_and(|text| text.contains("slow"));
    let file = files_in(&home.join("notes")).into_iter().find(has_notes).unwrap();
    fs::write(&file, r#"{"version": 2}"#).unwrap();
    let mut driver = window_on(&home, &trace);
    assert!(driver.shows("a newer Weft wrote it"));
    driver.click("Close");
    bookmark(&mut driver, "more");
    assert!(!driver.shows("Notes cannot be kept"));
    quit(driver);
    assert_eq!(fs::read_to_string(&file).unwrap(), r#"{"version": 2}"#);
    assert!(json(&home.join("last.weftspace")).to_string().contains("more"));
}

#[test]
fn what_the_release_stored_opens_whole() {
    let (home, released) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released"));
    for name in ["settings.json", "lab-an-unknown-mpi-program-e7b33818.json"] {
        fs::copy(released.join(name), home.path().join(name)).unwrap();
    }
    let mut driver = window(home.path());
    assert!(driver.shows("halo_small.weft"));
    driver.click(MPI_LAB);
    assert!(driver.shows("Right: 973 ms"));

    let (old, new) = (released.join("every-view.weftspace"), home.path().join("new.weftspace"));
    let mut driver = window_on(home.path(), &old);
    assert!(driver.shows("Stop comparing") && !driver.shows("The workspace"));
    save_as(&mut driver, &new);
    let (old, mut new) = (json(&old), json(&new));
    let names = new["traces"][0]["shown"]["names"].to_string();
    assert!(names.contains("imbalanced._omp_fn.0") && names.contains("contended._omp_fn.0"), "{names}");
    for place in 0..2 {
        let trace = &mut new["traces"][place];
        trace["shown"].as_object_mut().unwrap().remove("names");
        trace["origin"] = old["traces"][place]["origin"].clone();
    }
    assert_eq!(new["traces"], old["traces"]);
}

#[cfg(unix)]
#[test]
fn only_their_owner_can_read_the_files_that_the_window_keeps() {
    use std::os::unix::fs::PermissionsExt;
    let top = tempfile::tempdir().unwrap();
    let home = top.path().join("new/weft");
    let mut driver = window(&home);
    driver.click(MPI_LAB);
    driver.click("Skip");
    bookmark(&mut driver, "secret");
    driver.open(&record(driver.folder.path(), &["solve"]));
    let mut closed = window(&home);
    closed.click("waits");
    quit(closed);
    let kinds = ["settings.json", "last.weftspace", "lab-", "notes/places/", "recovery/"];
    let is_there = |kind: &&str| files_in(&home).iter().any(|file| file.to_string_lossy().contains(kind));
    driver.wait_until(|_| kinds.iter().all(is_there));
    // The window may be replacing one at this moment.
    for (metadata, path) in files_in(top.path()).iter().filter_map(|path| Some((path.metadata().ok()?, path))) {
        assert_eq!(metadata.permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn huge_settings_and_progress_are_put_aside_unread() {
    let home = tempfile::tempdir().unwrap();
    let files = ["settings.json", "lab-an-unknown-mpi-program-e7b33818.json"].map(|name| home.path().join(name));
    files.iter().for_each(|file| fs::File::create(file).unwrap().set_len(40 << 20).unwrap());
    let mut driver = window(home.path());
    driver.press(Modifiers::COMMAND, Key::Plus);
    driver.click(MPI_LAB);
    assert!(driver.shows("32 MiB"));
    assert!(files.iter().all(|file| file.with_added_extension("unread").metadata().unwrap().len() == 40 << 20));
}
