//! The views, tables and tool tabs that the screenshots leave out, each alone in a small window.

use std::path::Path;

use egui::{Key, Modifiers, Theme, vec2};

use crate::driver::Driver;
use crate::{comparing, cube, modelling};

impl Driver {
    pub fn shrink(&mut self, width: f32, height: f32) {
        self.harness.set_size(vec2(width, height));
        self.press(Modifiers::NONE, Key::F9);
    }

    fn snapshot_after(&mut self, clicks: &[&str], name: &str) {
        clicks.iter().for_each(|label| self.click(label));
        self.snapshot_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/window/snapshots/views"), name);
    }

    /// Closes the views that are open, and opens this one.
    fn show_only(&mut self, view: &str) {
        while !self.shows("No view is open") {
            self.press(Modifiers::COMMAND, Key::F4);
        }
        self.search(view);
    }
}

fn small_with_sample(name: &str) -> Driver {
    let mut driver = Driver::new(Theme::Light);
    driver.shrink(800.0, 420.0);
    driver.search(&format!("sample {name}"));
    driver
}

#[test]
fn timelines() {
    let mut driver = small_with_sample("halo_small");
    driver.search("330ms to 480ms");
    driver.show_only("Wait timeline");
    driver.snapshot_after(&[], "wait-timeline");
    driver.show_only("Functions");
    driver.choose_in_menu("Functions", "Event flags");
    driver.press(Modifiers::NONE, Key::Escape);
    driver.snapshot_after(&[], "functions-with-flags");
    driver.show_only("Useful duration");
    driver.choose_in_menu("Useful duration", "Values as heights");
    driver.press(Modifiers::NONE, Key::Escape);
    driver.snapshot_after(&["Log"], "logarithmic-heights");
}

#[test]
fn tables() {
    let mut driver = small_with_sample("matmul");
    driver.show_only("States");
    driver.choose_in_menu("States", "Histogram of this");
    driver.snapshot_after(&[], "histogram-table");
    driver.show_only("MPI profile");
    driver.snapshot_after(&["Time", "By call site", "Sort"], "profile-by-call-site");
    driver.show_only("Function summary");
    driver.snapshot_after(&[], "function-summary");
    driver.show_only("Communication matrix");
    driver.snapshot_after(&["Collectives", "Time"], "matrix-of-collectives");
}

#[test]
fn analyses() {
    let mut driver = small_with_sample("hybrid");
    driver.show_only("Findings");
    driver.snapshot_after(&[], "findings");
    driver.show_only("Wait states");
    driver.snapshot_after(&["Nodes"], "waits-by-node");
    driver.show_only("OpenMP regions");
    driver.snapshot_after(&["Serial time:"], "serial-profile");
}

#[test]
fn lists_of_messages() {
    let mut driver = Driver::new(Theme::Light);
    driver.shrink(800.0, 420.0);
    driver.open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/traces/pingpong.prv.gz"));
    driver.show_only("Message times");
    driver.snapshot_after(&["Fits"], "message-fits");
    driver.snapshot_after(&["Tiny by site"], "tiny-messages");
}

#[test]
fn differences_of_mpi_runs() {
    let mut driver = comparing::comparing("matmul", "matmul_fixed");
    driver.shrink(800.0, 600.0);
    driver.snapshot_after(&["Profile"], "difference-of-profiles");
    driver.snapshot_after(&["Efficiencies"], "difference-of-efficiencies");
    driver.snapshot_after(&["Messages"], "difference-of-messages");
}

#[test]
fn differences_of_openmp_runs() {
    let mut driver = comparing::comparing("loops_static", "loops_dynamic_100");
    driver.shrink(800.0, 600.0);
    driver.snapshot_after(&["Regions"], "difference-of-regions");
}

#[test]
fn scaling() {
    let mut driver = Driver::new(Theme::Dark);
    driver.shrink(1_200.0, 500.0);
    modelling::open_runs(&mut driver, &[2, 4, 8]);
    driver.snapshot_after(&["Analyse", "Scaling", "Models", "Effort", "Call paths"], "scaling-of-call-paths");
}

#[test]
fn filter() {
    let mut driver = modelling::with_filter_tab();
    driver.shrink(1_200.0, 560.0);
    driver.snapshot_after(&[], "filter");
}

#[test]
fn cube_in_percent() {
    let mut driver = Driver::new(Theme::Dark);
    driver.shrink(800.0, 420.0);
    let mut driver = cube::with_profile(driver);
    cube::choose_in_menu(&mut driver, "main: 52.2 s", "Expand all");
    driver.snapshot_after(&["Percent", "Largest first"], "cube-in-percent");
}
