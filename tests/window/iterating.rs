use egui::{Key, Modifiers, PointerButton, Theme};

use crate::driver::Driver;

#[test]
fn a_click_zooms_to_a_typical_or_an_odd_iteration_and_the_view_follows_other_zooms() {
    let mut driver = Driver::new(Theme::Dark);
    driver.click("halo_small");
    let whole = driver.time("MPI calls");
    driver.click("Iterations");
    driver.click("Odd: iteration 25");
    let odd = driver.time("MPI calls");
    driver.click("Cluster A");
    let typical = driver.time("MPI calls");
    assert!(odd.duration() > 2 * typical.duration() && driver.shows("25 iterations") && !driver.shows(" of 25"));
    driver.click_at(driver.point("Iterations", 0.98, 0.9), PointerButton::Primary);
    assert_eq!(driver.time("MPI calls"), odd);
    driver.press(Modifiers::NONE, Key::Escape);
    assert_eq!(driver.time("MPI calls"), whole);

    driver.click("Source of the iterations");
    driver.click("the period of the MPI calls");
    assert!(driver.shows("25 iterations") && !driver.shows("Odd: iteration 25"));
    driver.click("Metric");
    driver.click("MPI time");
    driver.hover(driver.point("Iterations", 0.5, 0.9));
    driver.wait_until(|driver| driver.shows("MPI time: "));
    driver.press(Modifiers::NONE, Key::G);
    driver.type_and_enter("330ms to 480ms");
    assert!(driver.shows(" of 25 iterations"));
}
