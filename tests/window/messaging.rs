use egui::{Key, Modifiers, PointerButton, Theme};

use crate::driver::Driver;

#[test]
fn an_outlier_and_a_cell_lead_to_the_timeline_while_the_chart_stays() {
    let mut driver = Driver::new(Theme::Light);
    driver.harness.state_mut().open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/traces/pingpong.prv.gz").into());
    driver.settle();
    let whole = driver.time("MPI calls");
    driver.click("Message times");
    driver.click("Rank 1 to Rank 0: 870 kB, 178 µs");
    assert!(driver.time("MPI calls").contains(11_700_000) && driver.time("MPI calls").duration() < 600_000);
    assert!(driver.shows("1,800 messages, "));
    driver.click_at(driver.point("Message times", 0.2, 0.92), PointerButton::Primary);
    assert!(driver.time("MPI calls").duration() < 20_000);
    driver.press(Modifiers::NONE, Key::Escape);
    assert_eq!(driver.time("MPI calls"), whole);

    driver.click("Fits");
    assert!(driver.shows("1 B to 3.68 kB"));
    driver.click("Tiny by site");
    assert!(driver.shows("MPI_Send at pingpong.c:11: 240, 0"));
    driver.press(Modifiers::NONE, Key::G);
    driver.type_and_enter("8ms to 12ms");
    assert!(!driver.shows("1,800 messages, ") && driver.shows("No message in this range is tiny"));
}
