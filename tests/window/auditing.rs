use std::fs;
use std::path::Path;

use egui::{Event, Key, Modifiers, PointerButton, Theme};

use crate::driver::Driver;
use crate::modelling::{open_runs, replace_text};

pub fn with_trace(name: &str) -> Driver {
    let mut driver = Driver::new(Theme::Dark);
    driver.open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/traces").join(name));
    driver
}

#[test]
fn a_cluster_and_an_outline_are_highlighted_on_the_timeline() {
    let mut driver = with_trace("phases.prv.gz");
    driver.click("Clusters");
    assert!(driver.shows("3 clusters, by instructions and IPC"));
    driver.click("Cluster 2: 30.0%");
    assert!(driver.shows("Highlighting Cluster 2") && driver.shows("Cluster timeline plot"));

    let corners = [[0.1, 0.1], [0.9, 0.1], [0.9, 0.7], [0.1, 0.7]].map(|[x, y]| driver.point("Clusters", x, y));
    let button = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    driver.send([Event::PointerMoved(corners[0]), button(corners[0], true)]);
    corners.into_iter().for_each(|corner| driver.hover(corner));
    driver.send([button(corners[3], false)]);
    assert!(driver.shows("Highlighting the bursts within the outline"));
}

#[test]
fn a_trace_of_tasks_opens_on_them_and_a_task_leads_to_its_creation() {
    let mut driver = with_trace("tasks.prv");
    assert!(
        driver.shows("100 tasks on 1 thread")
            && driver.shows("Created to running")
            && !driver.shows("Communication matrix plot")
    );
    driver.click_at(driver.point("Tasks", 0.505, 0.75), PointerButton::Primary);
    assert!(driver.shows("Follows from its creation") && driver.shows("997 µs") && driver.shows("No task"));
}

#[test]
fn a_series_is_judged_by_its_regions_and_becomes_a_report() {
    let mut driver = Driver::new(Theme::Light);
    open_runs(&mut driver, &[2, 4, 8]);
    driver.search("scaling");
    let whole = driver.labels("Parallel efficiency: ");
    driver.click_at(driver.rects("scaling_8.prv.gz")[0].center(), PointerButton::Primary);
    driver.drag(driver.point("MPI calls", 0.8, 0.5), driver.point("MPI calls", 0.9, 0.5), Modifiers::NONE);
    driver.click("Scaling");
    assert_eq!(driver.labels("Parallel efficiency: "), whole);
    driver.click("Zoom");
    assert_ne!(driver.labels("Parallel efficiency: "), whole);

    let path = driver.folder.path().join("audit.html");
    driver.click("Export report…");
    replace_text(&mut driver, &path.display().to_string());
    let page = fs::read_to_string(path).unwrap();
    for part in [
        "their regions",
        "POP table",
        "Clusters from run to run",
        "largest run: scaling_8",
        "<h2>Structure",
        "<h2>Clusters<",
    ] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn one_view_takes_all_the_room_and_gives_it_back() {
    let mut driver = Driver::with_sample("matmul");
    let usual = driver.rect("Useful duration plot");
    driver.hover(usual.center());
    driver.press(Modifiers::NONE, Key::Z);
    assert!(driver.rect("Useful duration plot").height() > 4.0 * usual.height() && !driver.shows("MPI calls plot"));
    driver.press(Modifiers::NONE, Key::Z);
    assert_eq!(driver.rect("Useful duration plot"), usual);
}

#[test]
fn the_end_of_a_colour_scale_is_typed() {
    let mut driver = Driver::with_sample("matmul");
    driver.click("Colour scale from");
    driver.click("Highest value");
    replace_text(&mut driver, "2s");
    assert!(driver.labels("Colour scale from")[0].ends_with(" to 2 s"));
}

#[test]
fn the_usual_text_size_brings_the_panels_back() {
    let mut driver = Driver::with_sample("matmul");
    let usual = driver.rect("MPI calls plot");
    (0..4).for_each(|_| driver.press(Modifiers::COMMAND, Key::Plus));
    driver.press(Modifiers::NONE, Key::F9);
    driver.press(Modifiers::COMMAND, Key::Num0);
    assert_eq!(driver.rect("MPI calls plot"), usual);
}

#[test]
fn a_crowded_dock_scrolls_to_the_view_that_is_opened() {
    let mut driver = Driver::with_sample("matmul");
    driver.shrink(1_366.0, 560.0);
    for view in ["Wait timeline", "Iterations", "Functions", "Communication matrix"] {
        driver.search(view);
    }
    assert!(driver.rect("Communication matrix plot").bottom() < 540.0);
    driver.search("States");
    assert!(driver.rect("States plot").top() > 80.0);
}

#[test]
fn the_words_of_a_view_are_one_click_away() {
    let mut driver = Driver::with_sample("waits");
    driver.click("Wait states");
    driver.click("Explain the words of waiting");
    assert!(driver.rect("A rank calls a receive before its partner has sent the message, and waits. Look at what the sender did in the meantime.").top() < 300.0);
    driver.send([Event::Text("seriali".to_owned())]);
    assert!(driver.shows("It is low when threads take turns") && !driver.shows("A rank calls a receive"));
}
