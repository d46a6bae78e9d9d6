//! The whole window, in the pictures of `screenshots/`, which the README and the manual show.

use std::path::Path;

use egui::{Event, Key, Modifiers, PointerButton, Theme, vec2};

use crate::driver::Driver;
use crate::{comparing, cube, functions, labs, modelling, workspaces};

impl Driver {
    fn screenshot(&mut self, name: &str) {
        self.snapshot_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("screenshots"), name);
    }
}

fn after_clicks(theme: Theme, labels: &[&str]) -> Driver {
    let mut driver = Driver::new(theme);
    labels.iter().for_each(|label| driver.click(label));
    driver
}

#[test]
fn welcome_and_a_collective() {
    let mut driver = Driver::new(Theme::Light);
    driver.screenshot("welcome");
    driver.click("matmul_fixed");
    driver.click_at(driver.point("MPI calls", 0.25, 8.5 / 16.0), PointerButton::Primary);
    driver.screenshot("collective");
}

#[test]
fn first_views_and_a_histogram() {
    let mut driver = after_clicks(Theme::Dark, &["matmul"]);
    driver.screenshot("matmul");
    driver.click("Histogram of bursts");
    let [from, to] = [0.5, 0.7].map(|x| driver.point("Histogram of bursts", x, 0.5));
    driver.drag(from, to, Modifiers::NONE);
    driver.screenshot("histogram");
}

#[test]
fn highlight() {
    after_clicks(Theme::Light, &["matmul", "MPI_Send: "]).screenshot("highlight");
}

#[test]
fn messages() {
    let mut driver = after_clicks(Theme::Light, &["halo_small", "States"]);
    driver.search("340ms to 410ms");
    driver.screenshot("messages");
}

#[test]
fn hybrid() {
    after_clicks(Theme::Light, &["hybrid", "States"]).screenshot("hybrid");
}

#[test]
fn unlinked() {
    let mut driver = Driver::with_sample("matmul");
    driver.choose_in_menu("Useful duration", "Unlink");
    for (view, range) in [("MPI calls", "195 ms to 389 ms"), ("Useful duration", "150 ms to 300.5 ms")] {
        driver.hover(driver.point(view, 0.5, 0.5));
        driver.send([Event::Paste(range.to_owned())]);
    }
    driver.screenshot("unlinked");
}

#[test]
fn editor() {
    let mut driver = Driver::with_sample("matmul");
    driver.click_at(driver.point("Useful duration", 0.2, 0.1), PointerButton::Secondary);
    driver.hover(driver.rect("Combine").center());
    driver.click("with Instantaneous parallelism");
    driver.screenshot("editor");
}

#[test]
fn projector() {
    let mut driver = Driver::with_sample("matmul");
    (0..3).for_each(|_| driver.press(Modifiers::COMMAND, Key::Plus));
    ["Call tree", "Function summary", "Wait states"].into_iter().for_each(|view| driver.search(view));
    driver.screenshot("projector");
}

#[test]
fn figure() {
    let mut driver = Driver::with_sample("matmul");
    driver.search("200ms to 400ms");
    driver.search("MPI_Recv");
    driver.choose_in_menu("MPI calls", "Export figure");
    // The box suggests a path in the current folder.
    driver.press(Modifiers::COMMAND, Key::A);
    driver.send([Event::Text("paper/matmul_mpi_calls.png".to_owned())]);
    driver.screenshot("figure");
}

#[test]
fn workspace() {
    let mut driver = Driver::with_sample("matmul");
    workspaces::arrange_and_annotate(&mut driver);
    driver.screenshot("workspace");
}

#[test]
fn call_stack() {
    let mut driver = functions::with_multigrid();
    driver.click("Function summary");
    driver.click("Tree");
    driver.click_at(driver.rect("Row names").lerp_inside(vec2(0.5, 0.4)), PointerButton::Primary);
    driver.click_at(driver.point("Call stack of Rank 1", 0.1, 0.0) + vec2(0.0, 55.0), PointerButton::Primary);
    driver.screenshot("call-stack");
}

#[test]
fn findings() {
    after_clicks(Theme::Light, &["regions", "Efficiency"]).screenshot("findings");
}

#[test]
fn what_if() {
    let choices = ["As recorded", "Function to change", "computation before MPI_Gather", "Faster"];
    after_clicks(Theme::Light, &[&["matmul_fixed", "What if"], &choices[..]].concat()).screenshot("what-if");
}

#[test]
fn root_cause() {
    after_clicks(Theme::Light, &["waits", "Wait states", "Rank 3 in MPI_Recv", "Root cause"]).screenshot("root-cause");
}

#[test]
fn waits() {
    let mut driver = after_clicks(Theme::Dark, &["halo_small", "Wait states", "Delay costs", "Grid", "Timeline"]);
    driver.press(Modifiers::NONE, Key::K);
    driver.search("330ms to 480ms");
    driver.screenshot("waits");
}

#[test]
fn openmp() {
    after_clicks(Theme::Light, &["loops_static", "OpenMP regions", "loop 2:"]).screenshot("openmp");
}

#[test]
fn messages_by_size() {
    let mut driver = Driver::new(Theme::Light);
    driver.open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/traces/pingpong.prv.gz"));
    driver.click("Message times");
    driver.click("Rank 1 to Rank 0: 870 kB, 178 µs");
    driver.screenshot("messages-by-size");
}

#[test]
fn iterations() {
    after_clicks(Theme::Dark, &["halo_small", "Iterations", "Cluster A"]).screenshot("iterations");
}

#[test]
fn comparison() {
    comparing::comparing("matmul", "matmul_fixed").screenshot("comparison");
}

#[test]
fn scaling() {
    let mut driver = Driver::new(Theme::Light);
    modelling::open_runs(&mut driver, &[2, 4, 8, 16, 32]);
    ["Analyse", "Scaling", "Weak"].into_iter().for_each(|label| driver.click(label));
    driver.screenshot("pop-table");
    ["Models", "Target"].into_iter().for_each(|label| driver.click(label));
    modelling::replace_text(&mut driver, "512");
    driver.screenshot("model");
}

#[test]
fn clusters() {
    let mut driver = crate::auditing::with_trace("phases.prv.gz");
    ["Clusters", "Cluster 2"].into_iter().for_each(|label| driver.click(label));
    driver.screenshot("clusters");
}

#[test]
fn words() {
    let mut driver = Driver::with_sample("waits");
    ["Wait states", "Explain the words of waiting"].into_iter().for_each(|label| driver.click(label));
    driver.screenshot("words");
}

#[test]
fn cube_profile() {
    let mut driver = cube::with_profile(Driver::new(Theme::Light));
    cube::choose_in_menu(&mut driver, "main: 52.2 s", "Expand all");
    ["relax: 25 s", "Expand MPI Rank 7", "Expand Time", "Expand MPI"].into_iter().for_each(|label| driver.click(label));
    driver.screenshot("cube");
}

#[test]
fn lab() {
    labs::at_a_wrong_answer().screenshot("lab");
}

#[test]
fn gpu() {
    let mut driver = after_clicks(Theme::Light, &["gpu_training"]);
    driver.search("50ms to 108ms");
    driver.screenshot("gpu");
}
