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
}

/// A multigrid cycle on four ranks, which halves its work at each level.
fn write_multigrid(path: &std::path::Path) {
    fn call(records: &mut String, rank: u32, now: &mut i64, function: u32, body: impl FnOnce(&mut String, &mut i64)) {
        let event_type = if function == 10 { 50_000_002 } else { 60_000_019 };
        *records += &format!("2:0:1:{rank}:1:{now}:{event_type}:{function}\n");
        body(records, now);
        *records += &format!("2:0:1:{rank}:1:{now}:{event_type}:0\n");
    }
    fn cycle(records: &mut String, rank: u32, now: &mut i64, work: i64) {
        call(records, rank, now, 2, |records, now| {
            call(records, rank, now, 3, |_, now| *now += work + work * i64::from(rank) / 8);
            (work > 2_000_000).then(|| cycle(records, rank, now, work / 2));
            call(records, rank, now, 4, |_, now| *now += work / 2);
        });
    }
    let mut records = "#Paraver (01/01/2026 at 00:00):1_ns:0:1:4(1:0,1:0,1:0,1:0)\n".to_owned();
    for rank in 1..=4 {
        call(&mut records, rank, &mut 0, 1, |records, now| {
            for step in 1..=2 {
                cycle(records, rank, now, 16_000_000);
                call(records, rank, now, 10, |_, now| *now = step * 62_000_000);
            }
        });
    }
    std::fs::write(path, records).unwrap();
    let names = "EVENT_TYPE\n0 60000019 User function\nVALUES\n1 main\n2 v_cycle\n3 smooth\n4 prolong\n";
    std::fs::write(path.with_extension("pcf"), names).unwrap();
}

pub fn with_multigrid() -> Driver {
    let mut driver = Driver::new(Theme::Dark);
    let path = driver.folder.path().join("multigrid.prv");
    write_multigrid(&path);
    driver.harness.state_mut().open(path);
    driver.settle();
    driver
}

#[test]
fn a_recursive_function_makes_a_flame_chart_and_counts_its_time_once() {
    let mut driver = with_multigrid();
    driver.click("Function summary");
    assert!(driver.shows("v_cycle, Visits: 32") && driver.shows("v_cycle, Inclusive: 435 ms"));
    driver.click("Tree");
    driver.click_at(driver.rect("Row names").lerp_inside(vec2(0.5, 0.4)), PointerButton::Primary);
    driver.click_at(driver.point("Call stack of Rank 1", 0.1, 0.0) + vec2(0.0, 55.0), PointerButton::Primary);
    assert!(driver.shows("20 ms"));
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
    driver.click("Collapse main");
    assert!(driver.shows("Function main") && !driver.shows("Function MPI_Recv"));
}
