use egui::{Key, Modifiers, Theme};

use crate::driver::Driver;

#[test]
fn views_and_tabs_are_reached_without_the_pointer() {
    let mut driver = Driver::new(Theme::Light);
    driver.search("sample waits");
    driver.search("sample matmul");
    let matmul = driver.time("MPI calls");
    driver.press(Modifiers::COMMAND, Key::PageDown);
    assert_ne!(driver.time("MPI calls"), matmul);
    driver.press(Modifiers::COMMAND, Key::PageUp);
    assert_eq!(driver.time("MPI calls"), matmul);

    driver.press(Modifiers::NONE, Key::V);
    assert!(driver.shows("States plot") && !driver.shows("MPI calls plot"));
    driver.press(Modifiers::NONE, Key::F);
    assert!(driver.shows("to have an interval"));
    (0..6).for_each(|_| driver.press(Modifiers::COMMAND, Key::F4));
    assert!(driver.shows("No view is open"));
}

#[test]
fn the_size_of_text_and_the_theme_are_remembered() {
    let mut driver = Driver::new(Theme::Light);
    (0..2).for_each(|_| driver.press(Modifiers::COMMAND, Key::Plus));
    driver.search("Dark theme");
    let mut next = Driver::with_settings_in(Theme::Light, Some(driver.folder.path()));
    assert_eq!([&driver, &next].map(|it| it.harness.ctx.zoom_factor()), [1.25; 2]);
    assert!(std::fs::read_to_string(driver.folder.path().join("settings.json")).unwrap().contains("Dark"));
    next.press(Modifiers::COMMAND, Key::Num0);
    assert_eq!(next.harness.ctx.zoom_factor(), 1.0);
}

#[test]
fn tabs_that_do_not_fit_are_in_a_menu() {
    let mut driver = Driver::new(Theme::Light);
    let samples = "matmul matmul_fixed halo_small waits hybrid regions loops_static loops_dynamic_100 loops_dynamic_1";
    samples.split(' ').for_each(|name| driver.search(&format!("sample {name}")));
    let (last, search) = (driver.rect("loops_dynamic_1.prv.gz"), driver.labels("Search…").remove(0));
    assert!(last.right() < driver.rect(&search).left() && !driver.shows("matmul.prv.gz"));
    let more = driver.labels(" more").remove(0);
    driver.click(&more);
    driver.click("matmul.prv.gz");
    assert!(driver.shows("16 processes") && driver.shows("matmul.prv.gz"));
}
