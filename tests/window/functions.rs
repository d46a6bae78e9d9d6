use egui::{Key, Modifiers, PointerButton, Theme, vec2};

use crate::driver::Driver;

#[test]
fn a_row_unfolds_into_its_call_stack() {
    let mut driver = Driver::new(Theme::Dark);
    driver.click("halo_small");
    driver.click("Call tree");
    driver.press(Modifiers::NONE, Key::G);
    driver.type_and_enter("340ms to 400ms");
    driver.click_at(driver.rect("Row names").lerp_inside(vec2(0.5, 0.4)), PointerButton::Primary);
    let stack = driver.rect("Call stack of Rank 1 plot");
    driver.click_at(stack.center_top() + vec2(0.0, 10.0), PointerButton::Primary);
    assert!(driver.shows("Rank 1 (THREAD 1.2.1)") && driver.shows("halo.c:"));
    driver.screenshot("call-stack");
}

#[test]
fn a_function_is_found_by_name_and_its_calls_are_stepped_through() {
    let mut driver = Driver::with_sample("matmul");
    let source: String = (1..40).map(|line| format!("statement_{line}();\n")).collect();
    std::fs::write(driver.folder.path().join("cache/samples/matmul.c"), source).unwrap();
    driver.click("Function summary");
    driver.click("Find a function");
    driver.type_and_enter("ssend");
    assert!(driver.shows("MPI_Ssend, Visits: 120") && !driver.shows("Function MPI_Recv"));
    driver.click("Function MPI_Ssend");
    driver.click("Longest");
    assert!(driver.shows("Rank 1 (THREAD 1.2.1)") && driver.shows("23 statement_23();"));
    let longest = driver.time("Call stack of Rank 1");
    driver.press(Modifiers::NONE, Key::N);
    assert!(driver.shows("Rank 2 (THREAD 1.3.1)") && driver.harness.state().in_sight("Call stack of Rank 1").is_none());
    driver.press(Modifiers::NONE, Key::P);
    assert_eq!(driver.time("Call stack of Rank 1"), longest);
}

#[test]
fn a_path_of_the_call_tree_folds() {
    let mut driver = Driver::with_sample("matmul");
    driver.click("Call tree");
    assert!(driver.shows("Function MPI_Recv"));
    driver.click("Fold main");
    assert!(driver.shows("Function main") && !driver.shows("Function MPI_Recv"));
}
