#[path = "../../trace-core/tests/engine/cubex/calls.rs"]
mod calls;

use std::fs;

use egui::{Event, Key, Modifiers, PointerButton, Theme};
use egui_kittest::kittest::Queryable;

use crate::cube::cubex;
use crate::driver::Driver;

pub fn open_runs(driver: &mut Driver, ranks: &[u32]) {
    for ranks in ranks {
        driver
            .harness
            .state_mut()
            .open(format!("{}/tests/series/scaling_{ranks}.prv.gz", env!("CARGO_MANIFEST_DIR")).into());
    }
    driver.settle();
}

/// Types over what the focused field holds.
pub fn replace_text(driver: &mut Driver, text: &str) {
    driver.press(Modifiers::COMMAND, Key::A);
    driver.type_and_enter(text);
}

fn saved(driver: &mut Driver, button: &str, name: &str) -> String {
    let path = driver.folder.path().join(name);
    driver.click(button);
    replace_text(driver, &path.display().to_string());
    fs::read_to_string(path).unwrap()
}

#[test]
fn the_open_runs_are_modelled_and_projected() {
    let mut driver = Driver::new(Theme::Light);
    open_runs(&mut driver, &[2, 4, 8, 16, 32]);
    driver.click("Analyse");
    driver.click("Scaling");
    assert!(driver.shows("choose weak scaling"));
    driver.click("Weak");
    assert!(driver.shows("Transfer: 100.0%"));
    driver.click("Models");
    assert!(driver.shows("µs · p², good") && driver.count("takes over") == 1);
    driver.click("Target");
    replace_text(&mut driver, "512");
    assert!(driver.shows("Share at 512") && driver.shows("16 times the largest run"));

    assert!(saved(&mut driver, "Export for Extra-P…", "runs.txt").contains("POINTS 2 4 8 16 32\n"));
    driver.click("Use scaling_4");
    driver.click("Parameter of scaling_32");
    replace_text(&mut driver, "16");
    assert!(driver.shows("only 3 values"));
    assert!(saved(&mut driver, "Export for Extra-P…", "fewer.txt").contains("POINTS 2 8 16\n"));
}

#[test]
fn the_scaling_tab_says_why_it_is_empty_and_follows_what_is_open() {
    let mut driver = Driver::new(Theme::Dark);
    driver.press(Modifiers::NONE, Key::Slash);
    driver.type_and_enter("scaling");
    assert!(driver.shows("needs at least two runs"));
    open_runs(&mut driver, &[2, 4]);
    driver.click("Scaling");
    assert!(!driver.shows("only 2 values"));
    driver.click("Models");
    assert!(driver.shows("only 2 values"));
    driver.click_at(driver.rect("scaling_4.prv.gz").center(), PointerButton::Primary);
    driver.press(Modifiers::COMMAND, Key::W);
    driver.click("Scaling");
    assert!(driver.shows("needs at least two runs"));
    driver.press(Modifiers::COMMAND, Key::W);
    assert!(!driver.shows("Scaling") && driver.shows("scaling_2"));
}

pub fn with_filter_tab() -> Driver {
    let mut driver = Driver::new(Theme::Light);
    // A file of this name is known by its folder's.
    let path = driver.folder.path().join("solver/profile.cubex");
    fs::create_dir(path.parent().unwrap()).unwrap();
    calls::write(&path, 4, &calls::SOLVER);
    driver.harness.state_mut().open(path);
    driver.settle();
    driver.click("Analyse");
    driver.click("Score-P filter");
    driver
}

#[test]
fn a_slider_changes_the_filter_that_is_saved() {
    let mut driver = with_filter_tab();
    assert!(driver.shows("excludes 4 functions") && driver.shows("kept: large total time"));
    let slider = driver.harness.get_by_role_and_label(egui::Role::Slider, "A share of all time of").rect();
    driver.click_at(slider.right_center() - egui::vec2(2.0, 0.0), PointerButton::Primary);
    driver.send([Event::PointerGone]);
    assert!(driver.shows("excludes 5 functions"));
    assert!(saved(&mut driver, "Save the filter…", "solver.filter").contains("\n    kernel\n"));
}
