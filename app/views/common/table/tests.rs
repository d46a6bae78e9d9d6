use egui::{Event, Modifiers, MouseWheelUnit, TouchPhase, Vec2, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::{Column, ROW_HEIGHT, Row, Table, Touch};

const COLUMN_WIDTH: f32 = 80.0;

/// Its state is the last thing that the user did.
fn window(table: impl Fn() -> Table<'static> + 'static) -> Harness<'static, Option<Touch>> {
    let show = move |ui: &mut egui::Ui, touch: &mut Option<Touch>| *touch = table().show(ui, "table").or(*touch);
    Harness::builder().with_size([500.0, 300.0]).with_max_steps(100).build_ui_state(show, None)
}

fn scroll(window: &mut Harness<Option<Touch>>, by: Vec2) {
    window.event(Event::PointerMoved(pos2(250.0, 150.0)));
    let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
    window.event(Event::MouseWheel { unit, delta: -by, phase, modifiers, source: egui::MouseWheelSource::Unknown });
    window.run();
}

fn click(window: &mut Harness<Option<Touch>>, label: &str) -> Option<Touch> {
    window.get_by_label(label).click();
    window.run();
    window.state_mut().take()
}

#[test]
fn a_large_sheet_scrolls_under_its_names_and_headings() {
    let mut window = window(|| {
        let columns = (0..500).map(|column| Column::right(format!("c{column}"), COLUMN_WIDTH, ""));
        let row = |row: usize| Row::on_demand(format!("r{row}"), move |column| (row * column).to_string().into());
        let total = Some(Row::on_demand("All", |_| "sum".to_owned().into()));
        Table { is_sheet: true, total, ..Table::new(Column::right("", 90.0, ""), columns, 100_000, row) }
    });
    let (name, heading) = (window.get_by_label("r2").rect(), window.get_by_label("Column c2").rect());
    scroll(&mut window, vec2(100.0 * COLUMN_WIDTH, 0.0));
    scroll(&mut window, vec2(0.0, 1_000.0 * ROW_HEIGHT));
    let [scrolled_name, scrolled_heading, cell] =
        ["r1002", "Column c102", "r1002, c102: 102204"].map(|label| window.get_by_label(label).rect());
    assert!(scrolled_name.min.distance(name.min) < 1.5 && scrolled_heading.min.distance(heading.min) < 1.5);
    assert_eq!((cell.x_range(), cell.y_range()), (scrolled_heading.x_range(), scrolled_name.y_range()));
    assert!(window.query_all_by_label_contains(": ").count() < 150, "only the cells in sight are made");

    assert_eq!(click(&mut window, "r1002, c102: 102204"), Some(Touch::Cell { row: Some(1_002), column: 102 }));
    assert_eq!(click(&mut window, "All, c103: sum"), Some(Touch::Cell { row: None, column: 103 }));
    assert_eq!(click(&mut window, "Column c101"), Some(Touch::Cell { row: None, column: 101 }));
}

#[test]
fn a_row_deep_in_a_tree_is_revealed_and_folds() {
    let mut window = window(|| {
        let row = |row: usize| Row {
            depth: row as u32,
            is_open: Some(true),
            ..Row::new(format!("r{row}"), ["1".to_owned()])
        };
        let names = Column::left("", 200.0 * super::INDENT + 160.0, "");
        Table { reveals: Some(150), names, ..Table::list(&["", ""], 200, row) }
    });
    assert!(window.query_by_label("r0: 1").is_none());
    assert_eq!(click(&mut window, "Collapse r150"), Some(Touch::Fold(150)));
    assert_eq!(click(&mut window, "r147: 1").and_then(Touch::clicked_row), Some(147));
}
