use egui::{Key, Modifiers, Theme};

use crate::driver::Driver;

#[test]
fn a_region_unfolds_into_loops_that_lead_to_the_timeline() {
    let mut driver = Driver::with_sample("loops_static");
    driver.click("OpenMP regions");
    assert_eq!(driver.count(", Imbalance"), 2, "the region and its middle loop");
    driver.click("loop 2:");
    assert!(driver.shows("of loop 2 of solve"));
    let whole = driver.time("States");
    driver.click("Show loop 2");
    assert!(driver.time("States").duration() < whole.duration() / 8);
    assert!(driver.shows("main:"), "the list does not change under the click");
}

#[test]
fn serial_time_opens_the_masters_profile_and_follows_the_zoom() {
    let mut driver = Driver::new(Theme::Dark);
    driver.click("hybrid");
    driver.click("OpenMP regions");
    assert!(driver.shows("Lock: unnamed critical section") && !driver.shows("computation before balanced"));
    driver.click("Serial time:");
    driver.click("Show computation before balanced");
    assert_eq!(driver.lanes("States").len(), 4);
    driver.press(Modifiers::NONE, Key::G);
    driver.type_and_enter("1ms to 2ms");
    assert!(driver.shows("Serial time: ") && !driver.shows("contended"));
}
