use egui::{Event, Key, Modifiers, MouseWheelUnit, TouchPhase, vec2};
use trace_core::model::TimeRange;

use crate::driver::{Driver, assert_part};

const CALLS: &str = "MPI calls";
const DURATION: &str = "Useful duration";
const CURVE: &str = "Instantaneous parallelism";

fn matmul() -> (Driver, TimeRange) {
    let driver = Driver::with_sample("matmul");
    let whole = driver.time(CALLS);
    (driver, whole)
}

fn drag_across(driver: &mut Driver, view: &str, [from, to]: [f32; 2], modifiers: Modifiers) {
    driver.drag(driver.point(view, from, 0.5), driver.point(view, to, 0.5), modifiers);
}

#[test]
fn a_drag_zooms_every_linked_view_and_can_be_undone() {
    let (mut driver, whole) = matmul();
    assert_eq!(whole, TimeRange::new(0, 973_043_377));
    drag_across(&mut driver, CURVE, [0.75, 0.25], Modifiers::NONE);
    assert_part(driver.time(CALLS), whole, [0.25, 0.75]);
    drag_across(&mut driver, CALLS, [0.6, 0.4], Modifiers::SHIFT);
    assert_part(driver.time(DURATION), whole, [0.35, 0.85]);

    driver.press(Modifiers::COMMAND, Key::U);
    assert_part(driver.time(CALLS), whole, [0.25, 0.75]);
    driver.choose_in_menu(CALLS, "Undo zoom");
    assert_eq!(driver.time(CALLS), whole);
    driver.press(Modifiers::COMMAND, Key::R);
    assert_part(driver.time(CALLS), whole, [0.25, 0.75]);
    driver.choose_in_menu(CALLS, "Fit time");
    assert_eq!(driver.time(CALLS), whole);
}

#[test]
fn a_ctrl_drag_zooms_rows_too_and_they_scroll_filter_and_group() {
    let (mut driver, whole) = matmul();
    driver.drag(driver.point(CALLS, 0.1, 0.27), driver.point(CALLS, 0.3, 0.48), Modifiers::COMMAND);
    assert_part(driver.time(CALLS), whole, [0.1, 0.3]);
    assert_eq!(driver.lanes(DURATION), 4..8);
    driver.press(Modifiers::NONE, Key::PageDown);
    assert_eq!(driver.lanes(CALLS), 8..12);
    driver.press(Modifiers::NONE, Key::Slash);
    driver.type_and_enter("rank 0-2, 9");
    assert_eq!(driver.lanes(CALLS), 0..4);
    driver.click("Node");
    assert_eq!(driver.lanes(CALLS), 0..1);
}

#[test]
fn the_wheel_and_the_keys_zoom_at_the_pointer() {
    let (mut driver, whole) = matmul();
    let under_pointer =
        |range: TimeRange| (range.start as f64 + range.duration() as f64 * 0.8) / whole.duration() as f64;
    driver.hover(driver.point(CALLS, 0.8, 0.5));
    let wheel = |delta| Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta,
        phase: TouchPhase::Move,
        source: egui::MouseWheelSource::Trackpad,
        modifiers: Modifiers::NONE,
    };
    let mut span = whole.duration();
    for event in [
        wheel(vec2(0.0, 120.0)),
        Event::Zoom(1.5),
        Event::Key { key: Key::W, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE },
    ] {
        driver.send([event]);
        let range = driver.time(CALLS);
        assert!(range.duration() < span * 4 / 5 && (under_pointer(range) - 0.8).abs() < 0.002, "{range:?}");
        span = range.duration();
    }
    let before = driver.time(CALLS);
    driver.press(Modifiers::NONE, Key::A);
    assert_part(driver.time(CALLS), before, [-0.15, 0.85]);
}

#[test]
fn a_time_range_is_pasted_between_unlinked_views() {
    let (mut driver, whole) = matmul();
    driver.choose_in_menu(DURATION, "Unlink");
    drag_across(&mut driver, DURATION, [0.2, 0.4], Modifiers::NONE);
    let copied = driver.time(DURATION);
    assert_part(copied, whole, [0.2, 0.4]);
    assert_eq!(driver.time(CALLS), whole);

    driver.send([Event::Copy]);
    driver.choose_in_menu(CALLS, "Paste time");
    assert_eq!(driver.time(CALLS), copied);

    driver.hover(driver.point(DURATION, 0.5, 0.5));
    driver.send([Event::Paste("150 ms to 300.5 ms".to_owned())]);
    assert_eq!((driver.time(CALLS), driver.time(DURATION)), (copied, TimeRange::new(150_000_000, 300_500_000)));
    driver.choose_in_menu(DURATION, "Link");
    assert_eq!(driver.time(DURATION), copied);
}

#[test]
fn a_clone_is_a_view_of_its_own() {
    let (mut driver, whole) = matmul();
    driver.choose_in_menu(CALLS, "Clone");
    driver.choose_in_menu("MPI calls 2", "Unlink");
    drag_across(&mut driver, "MPI calls 2", [0.5, 0.6], Modifiers::NONE);
    assert_part(driver.time("MPI calls 2"), whole, [0.5, 0.6]);
    assert_eq!(driver.time(CALLS), whole);
}

#[test]
fn the_overview_frame_is_drawn_and_dragged() {
    let (mut driver, whole) = matmul();
    let strip = driver.rect("Overview");
    let at = |x: f32| strip.lerp_inside(vec2(x, 0.5));
    driver.drag(at(0.1), at(0.3), Modifiers::NONE);
    assert_part(driver.time(CALLS), whole, [0.1, 0.3]);
    driver.drag(at(0.2), at(0.7), Modifiers::NONE);
    assert_part(driver.time(CALLS), whole, [0.6, 0.8]);
}

#[test]
fn going_to_a_time_and_fitting_a_measured_interval() {
    let (mut driver, _) = matmul();
    driver.press(Modifiers::NONE, Key::G);
    driver.type_and_enter("100ms to 0.3s");
    let shown = driver.time(CALLS);
    assert_eq!(shown, TimeRange::new(100_000_000, 300_000_000));
    drag_across(&mut driver, CALLS, [0.25, 0.75], Modifiers::ALT);
    assert!(driver.shows("Measured 100") || driver.shows("Measured 99.9"));
    assert_eq!(driver.time(CALLS), shown);
    driver.press(Modifiers::NONE, Key::F);
    assert_part(driver.time(CALLS), shown, [0.2, 0.8]);
}
