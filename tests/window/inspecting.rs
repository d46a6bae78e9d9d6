use egui::{Key, Modifiers, PointerButton, Theme};

use crate::driver::Driver;

fn go_to(driver: &mut Driver, range: &str) {
    driver.press(Modifiers::NONE, Key::G);
    driver.type_and_enter(range);
}

#[test]
fn a_trace_opens_on_views_that_say_where_its_time_goes() {
    let mut driver = Driver::new(Theme::Dark);
    driver.click("matmul");
    assert!(driver.shows("MPI_Recv: 40.52%"));
    assert!(driver.shows("Rank 0, Outside MPI: 75.57%"));
}

#[test]
fn a_selected_call_shows_its_message_and_caller_and_leads_to_the_sender() {
    let mut driver = Driver::with_sample("matmul");
    driver.click_at(driver.point("MPI calls", 0.1, 2.5 / 16.0), PointerButton::Primary);
    assert!(
        driver.shows("Rank 2 (THREAD 1.3.1)")
            && driver.shows("Rank 0, 960 B, tag 1")
            && driver.shows("main, matmul.c:21")
    );
    driver.press(Modifiers::NONE, Key::OpenBracket);
    assert!(
        driver.shows("Rank 0 (THREAD 1.1.1)")
            && driver.shows("Rank 2, 960 B, tag 1")
            && driver.shows("main, matmul.c:16")
    );
    driver.press(Modifiers::NONE, Key::CloseBracket);
    assert!(driver.shows("Rank 2 (THREAD 1.3.1)"));
    driver.press(Modifiers::NONE, Key::Escape);
    assert!(!driver.shows("THREAD 1.3.1"));
}

#[test]
fn a_selected_collective_shows_its_communicator_root_and_bytes() {
    let mut driver = Driver::with_sample("matmul_fixed");
    assert!(driver.harness.state().in_sight("Communication matrix").is_some());
    driver.click_at(driver.point("MPI calls", 0.25, 8.5 / 16.0), PointerButton::Primary);
    assert!(driver.shows("number 1, 16 ranks") && driver.shows("Root") && driver.shows("131,072 B"));
}

#[test]
fn the_profile_follows_the_zoom_and_splits_by_call_site() {
    let mut driver = Driver::with_sample("matmul");
    driver.click("Calls");
    assert!(driver.shows("Rank 1, MPI_Recv: 128"));
    driver.click("By call site");
    assert!(driver.shows("Rank 1, MPI_Recv at matmul.c:21: 128") && !driver.shows("Rank 0, MPI_Recv at matmul.c:21"));
    go_to(&mut driver, "50ms to 100ms");
    assert!(driver.shows("Rank 1, MPI_Recv at matmul.c:21: 1") && !driver.shows("MPI_Barrier"));
}

#[test]
fn a_click_on_a_cell_or_a_legend_entry_highlights_it() {
    let mut driver = Driver::with_sample("matmul");
    driver.click("Rank 1, MPI_Ssend");
    assert!(driver.shows("Highlighting MPI_Ssend on Rank 1"));
    driver.click("MPI_Send: ");
    assert!(driver.shows("Highlighting MPI_Send  ") && driver.shows("highlight shows however brief"));
    driver.click("MPI_Send: ");
    assert!(!driver.shows("Highlighting"));

    driver.click_at(driver.point("Communication matrix", 3.5 / 16.0, 0.5 / 16.0), PointerButton::Primary);
    assert!(driver.shows("Highlighting from Rank 0, to Rank 3") && driver.shows("128 messages"));
}

#[test]
fn arrows_thin_out_until_there_is_room_for_all() {
    let mut driver = Driver::with_sample("halo_small");
    driver.click("States");
    assert!(driver.shows(" of 400 messages"));
    go_to(&mut driver, "340ms to 410ms");
    assert!(driver.shows(" messages ·") && !driver.shows(" of 400 messages"));
}

#[test]
fn threads_group_by_process() {
    let mut driver = Driver::with_sample("hybrid");
    driver.click("States");
    assert_eq!(driver.lanes("States"), 0..12);
    driver.click("Process");
    assert_eq!(driver.lanes("States"), 0..3);
}

#[test]
fn the_colour_scale_fits_what_is_in_sight() {
    let mut driver = Driver::with_sample("matmul");
    assert!(driver.shows("Colour scale from 222 µs to 238 ms"));
    go_to(&mut driver, "50ms to 100ms");
    driver.choose_in_menu("Useful duration", "Fit colour scale");
    assert!(driver.shows("Colour scale from 150 ms to 150 ms"));
}
