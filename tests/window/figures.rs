use std::fs;

use egui::{Key, Modifiers, OutputCommand, PointerButton};
use egui_kittest::kittest::Queryable;
use resvg::tiny_skia::Pixmap;

use crate::driver::Driver;

fn save_to(driver: &mut Driver, name: &str) -> std::path::PathBuf {
    let path = driver.folder.path().join(name);
    driver.press(Modifiers::COMMAND, Key::A);
    driver.type_and_enter(&path.display().to_string());
    path
}

#[test]
fn a_figure_shows_what_is_in_sight_at_the_chosen_size() {
    let mut driver = Driver::with_sample("matmul");
    driver.search("200ms to 400ms");
    driver.search("MPI_Recv");
    driver.choose_in_menu("MPI calls", "Export figure");
    let svg = fs::read_to_string(save_to(&mut driver, "calls.svg")).unwrap();
    assert!(["highlighted: MPI_Recv", ">300 ms<", ">Rank 15<"].iter().all(|text| svg.contains(text)), "{svg}");

    let tab = driver.rects("MPI profile").pop().unwrap();
    driver.click_at(tab.center(), PointerButton::Secondary);
    for label in ["Export figure", "Slide", "PNG"] {
        driver.click(label);
    }
    driver.harness.get_by_role_and_label(egui::Role::TextInput, "Path").focus();
    driver.settle();
    let image = Pixmap::load_png(save_to(&mut driver, "profile").with_extension("png")).unwrap();
    assert_eq!((image.width(), image.height()), (2_560, 1_440));

    driver.press(Modifiers::COMMAND, Key::E);
    save_to(&mut driver, "no/such/folder.png");
    assert!(driver.shows("That did not work") && driver.shows("folder.png: "));
}

#[test]
fn a_figure_goes_to_the_clipboard() {
    let mut driver = Driver::with_sample("matmul");
    driver.click_at(driver.point("Communication matrix", 0.5, 0.5), PointerButton::Secondary);
    driver.harness.get_by_label_contains("Copy figure").click();
    let mut size = None;
    driver.wait_until(|driver| {
        let mut commands = driver.harness.output().platform_output.commands.iter();
        size = commands.find_map(|it| if let OutputCommand::CopyImage(image) = it { Some(image.size) } else { None });
        size.is_some()
    });
    assert_eq!(size, Some([2_000, 960]));
}
