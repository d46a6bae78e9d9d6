use std::sync::mpsc;

use egui::{Key, Modifiers, PointerButton, Theme};
use trace_core::model::TimeRange;
use weft::shell::HandOff;

use crate::driver::Driver;

#[test]
fn three_clicks_lead_to_the_root_of_a_chain_of_late_senders() {
    let mut driver = Driver::with_sample("waits");
    let whole = driver.time("MPI calls");
    driver.click("Wait states");
    driver.click("Rank 3 in MPI_Recv");
    assert!(
        driver.shows("Rank 3 waited 100 ms in MPI_Recv at waits.c:61 because rank 2 sent late; rank 2 itself waited")
    );
    driver.click("Root cause");
    assert!(driver.shows("The root cause: rank 0 worked 100 ms longer, most of all in computation before MPI_Send"));
    driver.press(Modifiers::NONE, Key::B);
    assert!(driver.shows("Rank 1 waited 100 ms"));
    driver.press(Modifiers::NONE, Key::B);
    driver.press(Modifiers::NONE, Key::C);
    assert!(driver.shows("Rank 1 waited 100 ms") && driver.time("MPI calls").duration() < whole.duration() / 10);
    driver.press(Modifiers::NONE, Key::Escape);
    assert_eq!(driver.time("MPI calls"), whole);
}

#[test]
fn the_panes_are_linked_and_follow_the_zoom() {
    let mut driver = Driver::with_sample("waits");
    driver.click("Wait states");
    driver.click("Late sender:");
    driver.click("MPI_Waitall at waits.c:48");
    assert!(driver.shows("Rank 3: 129 ms") && driver.shows("Rank 1: 0 ns") && !driver.shows("in MPI_Recv"));
    driver.click("Rank 3 in MPI_Waitall");
    assert_eq!(driver.lanes("MPI calls").len(), 2);
    driver.click("Done");
    driver.press(Modifiers::NONE, Key::G);
    driver.type_and_enter("500ms to 637.651232ms");
    assert!(driver.shows("Late sender: 100 ms") && !driver.shows("Late receiver"));
}

#[test]
fn a_metric_is_mapped_over_the_grid_that_the_messages_suggest() {
    let mut driver = Driver::new(Theme::Dark);
    for label in ["halo_small", "Wait states", "Delay costs", "Grid", "Timeline"] {
        driver.click(label);
    }
    driver.press(Modifiers::NONE, Key::K);
    driver.press(Modifiers::NONE, Key::G);
    driver.type_and_enter("330ms to 480ms");
    assert!(driver.shows("from the messages") && driver.shows("Late sender: "));
    driver.click("Size of the grid");
    driver.type_and_enter("3");
    assert!(driver.shows("must hold 4 ranks"));
}

#[test]
fn a_selected_call_is_explained_and_its_link_leads_back_to_it() {
    let mut driver = Driver::with_sample("waits");
    driver.click_at(driver.point("MPI calls", 0.26, 0.37), PointerButton::Primary);
    driver.press(Modifiers::NONE, Key::C);
    assert!(driver.shows("Rank 1 waited 200 ms"));
    driver.click("View");
    driver.click("Copy link");
    let link = driver.texts("--explain").remove(0);
    assert!(link.contains("--ranks 0-1 --view mpi-calls") && link.ends_with("--explain 1@537.651232ms"), "{link}");
}

#[test]
fn a_hand_off_zooms() {
    let (mut driver, (cube, hand_offs)) = (Driver::with_sample("waits"), mpsc::channel());
    driver.harness.state_mut().listen_to(hand_offs);
    cube.send(HandOff::parse("unused.cfg\n500000000:700000000\n", false)).unwrap();
    driver.settle();
    assert_eq!(driver.time("MPI calls"), TimeRange::new(500_000_000, 700_000_000));
}
