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

#[test]
fn a_file_is_replaced_and_the_editor_closed_without_the_pointer() {
    let mut driver = Driver::with_sample("matmul");
    let file = driver.folder.path().join("old.weftspace");
    std::fs::write(&file, "old").unwrap();
    driver.press(Modifiers::COMMAND, Key::S);
    driver.press(Modifiers::COMMAND, Key::A);
    driver.type_and_enter(&file.display().to_string());
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "old");
    [Key::Tab, Key::Enter].into_iter().for_each(|key| driver.press(Modifiers::NONE, key));
    assert!(std::fs::read_to_string(&file).unwrap().contains("matmul"));

    driver.press(Modifiers::NONE, Key::E);
    assert!(driver.shows("View editor"));
    driver.press(Modifiers::NONE, Key::Escape);
    assert!(!driver.shows("View editor"));
}

#[test]
fn a_view_that_comes_to_the_front_has_its_tab_in_sight() {
    let mut driver = Driver::with_sample("matmul");
    (0..3).for_each(|_| driver.press(Modifiers::COMMAND, Key::Plus));
    ["Call tree", "Function summary", "Wait states"].into_iter().for_each(|view| driver.search(view));
    let tab = driver.rects("Wait states").into_iter().max_by_key(|it| it.left() as i32).unwrap();
    let plot = driver.rect("MPI calls plot");
    assert!(tab.left() > plot.left() - 120.0 && tab.right() < plot.right() + 10.0, "{tab:?} {plot:?}");
}
