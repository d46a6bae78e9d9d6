use std::fs;
use std::path::Path;

use eframe::App;
use egui::{Event, Key, Modifiers, Theme};

use crate::driver::{Driver, assert_part};
use crate::pictures;

fn copy_sample(name: &str, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for file in ["prv.gz", "pcf", "row"].map(|extension| format!("{name}.{extension}")) {
        fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/samples").join(&file), folder.join(file)).unwrap();
    }
}

fn opened(path: &Path) -> Driver {
    let mut driver = Driver::new(Theme::Light);
    driver.open(path);
    driver
}

fn save_as(driver: &mut Driver, path: &Path) {
    driver.search("Save workspace as");
    driver.press(Modifiers::COMMAND, Key::A);
    driver.type_and_enter(&path.display().to_string());
    driver.wait_until(|driver| !driver.shows("Saved "));
}

fn write_notes(driver: &mut Driver, text: &str) {
    driver.search("Write notes");
    driver.send([Event::Text(text.to_owned())]);
    driver.press(Modifiers::NONE, Key::Escape);
}

/// A window that has the same settings as `other`.
fn beside(other: &Path) -> Driver {
    Driver::with_settings_in(Theme::Light, Some(other))
}

fn autosaves(settings: &Path) -> Vec<String> {
    let files = fs::read_dir(settings.join("recovery")).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(|it| it.extension().is_some_and(|it| it == "weftspace")).flat_map(fs::read_to_string).collect()
}

/// Changes the views of `matmul`, and adds a bookmark and notes.
pub fn arrange_and_annotate(driver: &mut Driver) {
    driver.choose_in_menu("Useful duration", "Unlink");
    driver.drag(driver.point("MPI calls", 0.1, 0.1), driver.point("MPI calls", 0.8, 0.7), Modifiers::COMMAND);
    driver.drag(driver.point("MPI calls", 0.3, 0.5), driver.point("MPI calls", 0.5, 0.5), Modifiers::ALT);
    driver.press(Modifiers::COMMAND, Key::B);
    driver.type_and_enter("One worker at a time");
    write_notes(driver, "Rank 0 serves the others in turn.");
    for entry in ["Wait states", "Critical path", "MPI_Recv", "Instantaneous parallelism", "Close view"] {
        driver.search(entry);
    }
}

#[test]
fn a_workspace_comes_back_with_the_same_picture_after_it_has_moved() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
    copy_sample("matmul", &old.join("runs"));
    let mut driver = opened(&old.join("runs/matmul.prv.gz"));
    let whole = driver.time("MPI calls");
    arrange_and_annotate(&mut driver);
    save_as(&mut driver, &old.join("talk"));
    let (zoom, picture, widgets) = (driver.time("MPI calls"), driver.picture(), driver.widgets());
    assert_part(zoom, whole, [0.1, 0.8]);
    drop(driver);

    fs::rename(&old, &new).unwrap();
    let text = fs::read_to_string(new.join("talk.weftspace")).unwrap();
    assert!(text.contains("\"runs/matmul.prv.gz\"") && text.len() < 5_000, "{text}");
    let mut driver = opened(&new.join("talk.weftspace"));
    assert_eq!([driver.time("MPI calls"), driver.time("Useful duration")], [zoom, whole]);
    if let Some((before, after)) = picture.zip(driver.picture()) {
        assert!(!pictures::differ(&before, &after), "the picture has changed");
    }
    assert_eq!(driver.widgets(), widgets);
    driver.search("one worker");
    assert_part(driver.time("MPI calls"), zoom, [0.3, 0.5]);

    driver.press(Modifiers::COMMAND, Key::W);
    for label in ["File", "Recent", &new.join("talk.weftspace").display().to_string()] {
        driver.click(label);
    }
    driver.press(Modifiers::COMMAND, Key::S);
    assert_eq!(fs::read_to_string(new.join("talk.weftspace")).unwrap(), text);
}

#[test]
fn version_1_brings_back_its_comparison_and_shows_all_its_views() {
    let mut driver = opened(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/workspaces/version-1.weftspace"));
    assert_eq!((driver.rects("MPI calls plot").len(), driver.count("not lined up")), (2, 0));
    assert!(driver.shows("Call to line up") && !driver.shows("The workspace"));
    driver.click("Stop comparing");
    assert!(driver.shows("Highlighting from") && driver.shows("Useful duration (unlinked)"));
    for _ in 0..2 {
        (0..14).for_each(|_| driver.press(Modifiers::NONE, Key::V));
        driver.press(Modifiers::COMMAND, Key::PageDown);
    }
    driver.press(Modifiers::COMMAND, Key::PageUp);
    assert!(driver.shows("Go to 800 ms to 900 ms, rank 1-2"));
}

#[test]
fn a_missing_trace_keeps_its_notes_until_it_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let [runs, elsewhere, file] = ["runs", "elsewhere", "w.weftspace"].map(|name| folder.path().join(name));
    copy_sample("waits", &runs);
    let mut driver = Driver::with_sample("matmul");
    driver.open(&runs.join("waits.prv.gz"));
    write_notes(&mut driver, "Ten phases");
    // The run under the pointer would come to the front.
    driver.send([Event::PointerGone]);
    driver.search("Compare open traces");
    save_as(&mut driver, &file);
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains(r#"{"sample": "matmul"}"#), "{text}");

    fs::rename(&runs, &elsewhere).unwrap();
    let mut driver = opened(&file);
    assert!(driver.shows("The workspace lacks waits.prv.gz") && driver.shows("MPI calls plot"));
    driver.press(Modifiers::COMMAND, Key::S);
    assert_eq!(fs::read_to_string(&file).unwrap(), text.replace("  \"front\": 1,\n", ""));
    driver.click("Find it…");
    driver.type_and_enter(&elsewhere.join("waits.prv.gz").display().to_string());
    assert!(!driver.shows("The workspace lacks") && driver.shows("Stop comparing"));
    driver.press(Modifiers::COMMAND, Key::S);
    assert_eq!(fs::read_to_string(&file).unwrap(), text.replace("runs/", "elsewhere/"));
}

#[test]
fn a_trace_on_another_machine_waits_for_a_click_and_stays_in_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (file, trace) =
        (folder.path().join("w.weftspace"), r#"{"origin": {"remote": "a.invalid:b.prv"}, "notes": "c"}"#);
    fs::write(&file, format!(r#"{{"weft_workspace": 1, "traces": [{trace}]}}"#)).unwrap();
    let mut driver = opened(&file);
    assert!(driver.shows("b.prv on another machine") && !driver.shows("That did not work"));
    driver.press(Modifiers::COMMAND, Key::S);
    assert!(driver.shows("Saved ") && fs::read_to_string(&file).unwrap().contains(trace));
    driver.click("Forget it");
    assert!(!driver.shows("another machine"));
}

#[test]
fn a_damaged_workspace_is_refused_and_what_is_open_stays() {
    let mut driver = Driver::with_sample("matmul");
    let file = driver.folder.path().join("bad.weftspace");
    fs::write(&file, "{\"weft_workspace\": 1,\n \"traces\": [7]}").unwrap();
    driver.open(&file);
    assert!(driver.shows("bad.weftspace: line 2, column") && driver.shows("MPI calls plot"));
}

#[test]
fn each_crashed_window_is_offered_again_and_a_running_one_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (settings, offer) = (folder.path(), "did not close properly");
    let windows = [("matmul", "first window"), ("waits", "second window")].map(|(sample, notes)| {
        let mut driver = beside(settings);
        assert!(!driver.shows(offer));
        driver.click(sample);
        write_notes(&mut driver, notes);
        driver.wait_until(|_| autosaves(settings).iter().any(|text| text.contains(notes)));
        driver
    });
    // The harness drops a window without telling it to close, as a crash would.
    drop(windows);
    std::thread::sleep(std::time::Duration::from_millis(300));

    let [mut second, mut first] = [beside(settings), beside(settings)];
    assert!(second.shows("workspace with waits?") && first.shows("workspace with matmul?"));
    second.click("Restore");
    assert_eq!(second.texts("Notes on this trace"), ["second window"]);
    second.harness.state_mut().on_exit();
    first.click("Dismiss");
    first.harness.state_mut().on_exit();
    assert_eq!(autosaves(settings), [""; 0]);

    let mut next = beside(settings);
    assert!(!next.shows(offer));
    next.search("Reopen last workspace");
    assert_eq!(next.texts("Notes on this trace"), ["first window"]);
}
