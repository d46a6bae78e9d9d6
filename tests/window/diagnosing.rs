use egui::{Key, Modifiers};

use crate::driver::Driver;

#[test]
fn the_window_opens_with_findings_that_lead_to_their_evidence_and_back() {
    let mut driver = Driver::with_sample("matmul_fixed");
    let whole = driver.time("MPI calls");
    assert_eq!(driver.count("A serial phase on rank 0"), 2);
    driver.click("Show");
    assert!(driver.shows("waited 60") && driver.time("MPI calls").duration() < whole.duration() / 3);
    assert_eq!(driver.count("A serial phase on rank 0"), 2, "the list holds still");
    driver.press(Modifiers::NONE, Key::Escape);
    assert_eq!(driver.time("MPI calls"), whole);
}

#[test]
fn the_findings_follow_the_zoom() {
    let mut driver = Driver::with_sample("regions");
    assert!(driver.shows("Lock contention in contended") && driver.shows("Serial code"));
    driver.click("Efficiency");
    driver.press(Modifiers::NONE, Key::G);
    driver.type_and_enter("210ms to 240ms");
    assert!(driver.shows("This run is healthy") && driver.shows("Parallel efficiency: 100.00%"));
}

#[test]
fn a_prediction_is_shown_under_the_real_timeline() {
    let mut driver = Driver::with_sample("matmul_fixed");
    let whole = driver.time("MPI calls");
    driver.click("What if");
    let [real, predicted] = ["MPI calls", "Prediction, not measured"].map(|view| driver.rect(&format!("{view} plot")));
    assert!((0.0..40.0).contains(&(predicted.top() - real.bottom())));
    driver.click("As recorded");
    assert!(driver.shows("(+0.0%)"));
    driver.click("Function to change");
    driver.click("computation before MPI_Gather");
    driver.click("Faster");
    assert!(driver.shows("353 ms in place of 465 ms"), "{:?}", driver.texts("in place of"));
    driver.click("Another");
    driver.click("Latency");
    driver.type_and_enter("100000");
    assert!(driver.time("MPI calls").end > whole.end, "the zoom holds the longer prediction");
}
