use egui::{PointerButton, vec2};

use egui_kittest::kittest::Queryable;

use crate::driver::Driver;

const STACKS: &str = "Stacks and streams";

#[test]
fn two_clicks_lead_from_the_first_finding_to_the_stragglers_function() {
    let mut driver = Driver::with_sample("gpu_training");
    assert!(driver.shows("Rank 2 is a straggler"));
    driver.harness.get_all_by_label("Show").next().unwrap().click();
    driver.settle();
    assert!(driver.shows("because rank 2, stream 20 came last"));
    driver.click("Root cause");
    assert!(driver.texts("The root cause").iter().any(|it| it.contains("rank 2") && it.contains("load_batch")));
}

#[test]
fn a_stack_folds_and_a_kernel_is_found_by_its_argument_and_leads_to_its_launch() {
    let mut driver = Driver::with_sample("gpu_training");
    let unfolded = driver.lanes(STACKS).len();
    driver.click_at(driver.point(STACKS, 0.0, 0.01) - vec2(20.0, 0.0), PointerButton::Primary);
    assert_eq!((unfolded, driver.lanes(STACKS).len()), (24, 21));

    driver.search("nelems 25000000");
    assert!(driver.shows("24 calls"));
    driver.click("ncclDevKernel_AllReduce_Sum_f32_RING_LL: Collective name");
    driver.click("Launched in c10d::allreduce_");
    assert!(driver.time(STACKS).duration() < 100_000 && driver.shows("Launches ncclDevKernel"));
}
