use egui::{Key, Modifiers, PointerButton, Theme};

use crate::driver::Driver;
use crate::recordings::record;
use crate::skewed::record_with_skew;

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

#[test]
fn a_part_of_the_ledger_leads_to_its_evidence() {
    let mut driver = Driver::with_sample("hybrid");
    let whole = driver.time("MPI calls");
    let [useful, waiting] = ["Useful work", "Waiting"].map(|it| driver.rect(&format!("{it} in the ledger")));
    assert!(useful.right() == waiting.left() && (1.4..1.6).contains(&(useful.width() / waiting.width())));
    assert!(driver.shows("Judged: ") && !driver.shows("Delay costs"));
    driver.click("Waiting 32%");
    assert!(driver.shows("Delay costs"));
    driver.click("Idle 19%");
    assert!(driver.shows("idled for") && driver.time("States").duration() < whole.duration() / 2);
}

#[test]
fn a_click_late_in_a_call_explains_its_wait_or_says_that_it_had_none() {
    // Both ranks are in the barrier's last microsecond. The first came early, and the second did not.
    for (height, answer) in
        [(0.25, "Rank 0 waited 1 ms"), (0.75, "Rank 1 did not wait: these 1 µs in MPI_Barrier are transfer")]
    {
        let (mut driver, folder) = (Driver::new(Theme::Light), tempfile::tempdir().unwrap());
        driver.open(&record(folder.path(), &["f"]));
        driver.press(Modifiers::NONE, Key::G);
        driver.type_and_enter("1.999ms to 2.001ms");
        driver.click_at(driver.point("MPI calls", 0.8, height), PointerButton::Primary);
        driver.click("Why did it wait?");
        assert!(driver.shows(answer), "{:?}", driver.texts("Rank"));
    }
}

#[test]
fn clocks_that_differ_are_corrected_in_a_small_trace_and_a_large_one_until_the_user_says_no() {
    for steps in [10, 170_000] {
        let (mut driver, folder) = (Driver::new(Theme::Light), tempfile::tempdir().unwrap());
        driver.open(&record_with_skew(folder.path(), steps));
        assert!(driver.shows("are corrected by up to 3 ms") && !driver.shows("The clocks disagree"), "{steps}");
        driver.click("Show recorded times");
        assert!(driver.shows("The clocks disagree") && !driver.shows("are corrected"), "{steps}");
    }
}
