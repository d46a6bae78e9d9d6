//! OpenMP: serial against parallel time, what each region and loop could gain, and how many threads work at once.

mod concurrency;
pub mod layout;
mod lines;
pub mod words;

use egui::{Align2, CursorIcon, FontId, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};
use trace_core::query::RegionsQuery;

use self::layout::Layout;
use self::lines::Line;
use super::{Scene, show_placeholder};
use crate::command::Command;
use crate::drawing::{Drawing, TEXT_SIZE};
use crate::jobs::worker::Slot;
use crate::views::widgets::TABLE_ROW_HEIGHT;
use crate::workspace::{AnalysisView, OpenMpView, ViewId, ViewKind};

#[derive(Default)]
pub struct OpenMpPane {
    regions: Slot<RegionsQuery>,
    /// In lines.
    scrolled: f32,
}

impl OpenMpPane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &OpenMpView, scene: &mut Scene) {
        let rect = ui.available_rect_before_wrap();
        let Some(regions) = self.regions.ask(scene.worker, RegionsQuery(scene.range_for_lists(id))) else {
            return show_placeholder(ui, rect, self.regions.error());
        };
        let layout = Layout::new(&regions.answer, view, rect.shrink2(vec2(8.0, 4.0)), scene.colours);
        let (mut drawing, first_line) = (Drawing::default(), self.scroll(ui, &layout));
        layout.draw(&mut drawing, first_line);
        drawing.paint(&ui.painter_at(rect));
        if let Some(why) = words::why_empty(&regions.answer) {
            area(ui, rect, "empty", Sense::hover(), Role::Label, why);
            return;
        }

        let mut edited = view.clone();
        for (place, (rect, about)) in layout.terms().enumerate() {
            area(ui, rect, ("term", place), Sense::hover(), Role::Label, about).on_hover_text(about);
        }
        for (place, (rect, text)) in layout.concurrency.columns().enumerate() {
            area(ui, rect, ("column", place), Sense::hover(), Role::Cell, &text).on_hover_text(text);
        }
        let [serial, parallel] = layout.serial_and_parallel();
        area(ui, parallel, "parallel", Sense::hover(), Role::Label, words::PARALLEL).on_hover_text(words::PARALLEL);
        let serial = area(ui, serial, "serial", Sense::click(), Role::Button, "Profile of the serial time");
        if serial.on_hover_text(format!("{}.\nClick for what the master does in it.", words::SERIAL)).clicked() {
            (edited.shows_serial_profile, self.scrolled) = (true, 0.0);
        }
        for (place, (rect, line)) in layout.placed_lines(first_line).enumerate() {
            listen_to_line(ui, place, [rect, layout.link_of(rect)], line, &mut edited, scene);
        }
        if edited != *view {
            scene.commands.push(Command::Edit(id, ViewKind::Analysis(AnalysisView::OpenMp(edited))));
        }
    }

    /// Follows the wheel and the scroll bar, and returns the first line in sight.
    fn scroll(&mut self, ui: &Ui, layout: &Layout) -> usize {
        let (body, count, in_sight) = (layout.body(), layout.lines.len(), layout.lines_in_sight());
        if ui.rect_contains_pointer(body) {
            self.scrolled -= ui.input(|input| input.smooth_scroll_delta.y) / TABLE_ROW_HEIGHT;
        }
        let bar = body.with_min_x(body.right() - 4.0).with_max_x(body.right() + 6.0);
        if let Some(at) = ui.interact(bar, ui.scope_id().with("scroll"), Sense::DRAG).interact_pointer_pos() {
            self.scrolled = (at.y - body.top()) / body.height().max(1.0) * count as f32 - in_sight as f32 / 2.0;
        }
        self.scrolled = self.scrolled.clamp(0.0, count.saturating_sub(in_sight) as f32);
        self.scrolled.round() as usize
    }
}

fn listen_to_line(
    ui: &Ui,
    place: usize,
    [rect, link]: [Rect; 2],
    line: Line,
    view: &mut OpenMpView,
    scene: &mut Scene,
) {
    let name = line.name();
    let spoken = format!("{name}: {}, {}", words::time(line.elapsed_ns()), line.remark());
    let response = area(ui, rect.with_max_x(link.left()), ("line", place), Sense::click(), Role::ListItem, &spoken);
    if response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, 0.0, scene.colours.accent.gamma_multiply(0.1));
    }
    let response = response.on_hover_ui(|ui| {
        ui.set_max_width(420.0);
        ui.strong(&name);
        ui.label(line.about());
    });
    if response.clicked() {
        line.click(view);
    }
    let Some(worst) = line.worst() else { return };
    let font = FontId::proportional(TEXT_SIZE);
    ui.painter().text(link.right_center(), Align2::RIGHT_CENTER, "Show", font, scene.colours.accent);
    let link = area(ui, link, ("link", place), Sense::click(), Role::Link, &format!("Show {name}"));
    let about = if line.cost().is_some() { "Zoom to its worst instance" } else { "Zoom to its longest stretch" };
    if link.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(about).clicked() {
        scene.commands.push(Command::Visit(words::place(scene.outline, worst)));
    }
}

/// Makes a part of the drawing a widget. `spoken` is what a screen reader says.
fn area(ui: &Ui, rect: Rect, salt: impl egui::AsIdSalt, sense: Sense, role: Role, spoken: &str) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(salt), sense);
    response.widget_info(|| WidgetInfo::labeled(role, true, spoken));
    response
}
