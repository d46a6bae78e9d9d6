use egui::{Key, Modifiers};

use crate::driver::{Driver, assert_part};

pub fn comparing(before: &str, after: &str) -> Driver {
    let mut driver = Driver::with_sample(before);
    for label in ["File", "Samples", after, "Analyse", "Compare open traces"] {
        driver.click(label);
    }
    driver
}

/// What a view shows in the run under this plot, which then leads.
fn time_in(driver: &mut Driver, view: &str, run: usize) -> trace_core::model::TimeRange {
    driver.hover(driver.rects(&format!("{view} plot"))[run].center());
    driver.time(view)
}

#[test]
fn two_runs_share_their_views_and_their_zoom_by_time_share_or_call() {
    let mut driver = comparing("matmul", "matmul_fixed");
    assert!(driver.shows("Faster, -5") && driver.shows("Late sender: -"));
    let whole = time_in(&mut driver, "MPI calls", 0);
    assert_eq!(time_in(&mut driver, "MPI calls", 1), whole);
    driver.click("Share");
    let own = time_in(&mut driver, "MPI calls", 1);
    let plot = driver.rects("MPI calls plot")[1];
    driver.drag(plot.lerp_inside([0.5, 0.5]), plot.lerp_inside([0.75, 0.5]), Modifiers::NONE);
    assert_part(time_in(&mut driver, "MPI calls", 1), own, [0.5, 0.75]);
    assert_part(time_in(&mut driver, "MPI calls", 0), whole, [0.5, 0.75]);

    for label in ["Call", "Call to line up", "MPI_Barrier", "Useful duration"] {
        driver.click(label);
    }
    let [first, second] = [0, 1].map(|run| time_in(&mut driver, "Useful duration", run));
    assert!(first.duration() == second.duration() && first.start > second.start, "{first:?} {second:?}");
    driver.press(Modifiers::NONE, Key::Home);
    assert_eq!(driver.labels("Colour scale from"), ["Colour scale from 222 µs to 238 ms"]);
    driver.click("Stop comparing");
    assert_eq!(driver.time("MPI calls"), own);
}

#[test]
fn matrices_and_histograms_share_their_scales() {
    let mut driver = comparing("matmul", "halo_small");
    for view in ["Communication matrix", "Histogram of bursts"] {
        driver.search(view);
        let scales = driver.labels("Cells coloured from");
        assert!(scales.len() == 2 && scales[0] == scales[1], "{view}: {scales:?}");
    }
}

#[test]
fn the_tables_of_a_difference_name_the_loop_that_changed() {
    let mut driver = comparing("loops_static", "loops_dynamic_1");
    driver.click("Regions");
    let middle = driver.labels("loop 2:").remove(0);
    assert!(middle.contains(", -1.") && middle.contains(", +2."), "{middle}");
    driver.click("Neither");
    assert!(driver.shows("needs a run before and a run after"));
}
