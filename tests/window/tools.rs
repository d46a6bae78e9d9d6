//! Each tool is saved in a workspace and exported as a figure, and `weft render` draws the same figure from the file.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use egui::{Event, Key, Modifiers, PointerButton, Theme};
use egui_kittest::kittest::Queryable;

use crate::driver::Driver;
use crate::modelling::{open_runs, replace_text, with_filter_tab};
use crate::{comparing, cube};

/// Returns the file, and a new window that has opened it.
fn saved_and_reopened(driver: &mut Driver) -> (PathBuf, Driver) {
    let file = driver.folder.path().join("tools.weftspace");
    driver.search("Save workspace as");
    replace_text(driver, &file.display().to_string());
    let mut other = Driver::new(Theme::Light);
    other.open(&file);
    (file, other)
}

/// Finishes the dialog that exports a figure.
fn exported(driver: &mut Driver) -> String {
    let file = driver.folder.path().join("window.svg");
    replace_text(driver, &file.display().to_string());
    fs::read_to_string(file).unwrap()
}

/// At the size that the window's figures start with.
fn render(workspace: &Path, view: &str, more: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_weft"));
    command.env("WEFT_CACHE_DIR", workspace.with_file_name("cache")).arg("render").arg(workspace);
    command.args(["--view", view, "--size", "1000x480", "-o"]).arg(workspace.with_extension("svg"));
    command.args(more).output().unwrap()
}

#[track_caller]
fn assert_rendered_alike(workspace: &Path, view: &str, svg: &str, texts: &[&str]) {
    let output = render(workspace, view, &[]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(fs::read_to_string(workspace.with_extension("svg")).unwrap(), svg);
    texts.iter().for_each(|text| assert!(svg.contains(text), "{text} is not in {svg}"));
}

#[track_caller]
fn assert_refused(output: Output, status: i32, why: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && said.contains(why), "{:?}: {said}", output.status);
}

#[test]
fn the_scaling_tab_keeps_its_options_and_its_series() {
    let mut driver = Driver::new(Theme::Light);
    open_runs(&mut driver, &[2, 4, 8, 16, 32]);
    for label in ["Analyse", "Scaling", "Models", "Weak", "Use scaling_4", "Target"] {
        driver.click(label);
    }
    replace_text(&mut driver, "512");
    driver.click("Parameter of scaling_32");
    replace_text(&mut driver, "16");
    let (file, mut other) = saved_and_reopened(&mut driver);
    assert!(other.shows("Share at 512") && other.shows("only 3 values"));

    other.press(Modifiers::COMMAND, Key::E);
    let texts = ["Weak scaling of 4 runs, projected to 512", "only 3 values", "partition"];
    assert_rendered_alike(&file, "Scaling", &exported(&mut other), &texts);
    assert_refused(render(&file, "Scaling", &["--to", "1ms"]), 2, "whole runs");
    assert_refused(render(&file, "Filter", &[]), 2, "\"Scaling\"");

    // A model of fewer runs than were saved would be another model.
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("scaling_8.prv", "gone.prv")).unwrap();
    assert_refused(render(&file, "Scaling", &[]), 1, "gone.prv");
}

#[test]
fn the_filter_tab_keeps_its_thresholds_and_its_run() {
    let mut driver = with_filter_tab();
    let slider = driver.harness.get_by_role_and_label(egui::Role::Slider, "A share of all time of").rect();
    driver.click_at(slider.right_center() - egui::vec2(2.0, 0.0), PointerButton::Primary);
    driver.send([Event::PointerGone]);
    // The tab of a trace comes before that of the profile.
    open_runs(&mut driver, &[2]);
    let (file, mut other) = saved_and_reopened(&mut driver);
    other.search("Previous tab");
    assert!(other.shows("excludes 5 functions"));
    other.press(Modifiers::COMMAND, Key::E);
    let texts = ["Filter · solver/profile.cubex", "The filter excludes 5 functions.", ">kernel<"];
    assert_rendered_alike(&file, "Filter", &exported(&mut other), &texts);
}

#[test]
fn a_cube_profile_keeps_what_is_expanded_and_selected() {
    let mut driver = cube::with_profile(Driver::new(Theme::Light));
    for label in ["Expand Time", "Expand MPI", "Late Sender: 7 s"] {
        driver.click(label);
    }
    cube::choose_in_menu(&mut driver, "main: 7 s", "Find the largest");
    driver.click("Percent");
    let (file, mut other) = saved_and_reopened(&mut driver);
    let shows_choice = |driver: &Driver| driver.shows("MPI_Waitall: 100.00%") && driver.shows("MPI Rank 0: 25.00%");
    assert!(shows_choice(&other));
    other.press(Modifiers::NONE, Key::F5);
    assert!(shows_choice(&other));
    other.press(Modifiers::COMMAND, Key::E);
    let texts = ["Call paths: Late Sender", "Processes: MPI_Waitall", ">13.42%<"];
    assert_rendered_alike(&file, "Cube profile", &exported(&mut other), &texts);

    // In a new recording, a row may be gone.
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("exchange_halo", "swap_halo")).unwrap();
    other.open(&file);
    assert!(other.shows("Late Sender: 13.42%") && other.shows("exchange_halo: 100.00%"));
}

#[test]
fn the_difference_keeps_what_it_shows() {
    let mut driver = comparing::comparing("matmul", "matmul_fixed");
    driver.click("Efficiencies");
    let (file, mut other) = saved_and_reopened(&mut driver);
    let row = other.harness.get_by_label_contains("Load balance: ").rect();
    other.click_at(row.center(), PointerButton::Secondary);
    other.click("Export figure");
    let texts = ["Difference · matmul.prv.gz to matmul_fixed.prv.gz", "Faster, -5", ">Load balance<"];
    assert_rendered_alike(&file, "Difference", &exported(&mut other), &texts);
}

#[test]
fn a_tool_that_does_not_fit_is_refused_with_its_place_in_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("typed.weftspace");
    for (origin, tool, why) in [
        (r#""sample": "matmul""#, r#""shows": {"cube": {}}"#, "tools[0].shows: `cube` cannot be here"),
        (r#""sample": "matmul""#, r#""shows": {"filter": {}}, "trace": 1"#, "tools[0].trace is 1"),
        (r#""sample": "matmul""#, r#""shows": {"scaling": {"target": 0}}"#, "must be above 0"),
        (r#""remote": "cluster.invalid:a.prv""#, r#""shows": {"scaling": {}}"#, "does not start ssh"),
    ] {
        let text = format!(r#"{{"weft_workspace": 2, "traces": [{{"origin": {{{origin}}}}}], "tools": [{{{tool}}}]}}"#);
        fs::write(&file, text).unwrap();
        assert_refused(render(&file, "Scaling", &[]), 1, why);
    }
}
