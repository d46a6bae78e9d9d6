//! OpenMP: serial against parallel time, what each region and loop could gain, and how many threads work at once.

mod concurrency;
mod layout;
mod lines;
mod options;
pub mod words;

use egui::{Align2, CursorIcon, FontId, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};
use trace_core::query::RegionsQuery;

use self::layout::Layout;
use self::lines::Line;
use super::common::asker::{Fetched, Reply};
use super::common::figure::Figure;
use super::common::preset::{Preset, Section};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::table::ROW_HEIGHT;
use super::common::view::{Pane, View};
use crate::command::Command;
use crate::drawing::{Drawing, TEXT_SIZE};
use crate::jobs::worker::Slot;
use crate::workspace::ViewId;

pub use self::options::OpenMpView;

#[derive(Default)]
pub struct OpenMpPane {
    regions: Slot<RegionsQuery>,
    /// In lines.
    scrolled: f32,
}

impl Pane for OpenMpPane {}

impl View for OpenMpView {
    const NAME: &'static str = "openmp";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "openmp",
        title: "OpenMP regions",
        about: "Serial against parallel time, and what each region and loop could gain",
        section: Section::Analyses,
        lacks: |outline| (!outline.has_openmp()).then_some("the trace has no OpenMP regions"),
        options: |_| Self::default().into(),
    }];
    type Pane = OpenMpPane;

    fn show(&mut self, pane: &mut OpenMpPane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let (regions, rect, shown) = (pane.fetch(&scene.sight(id))?, ui.available_rect_before_wrap(), self.clone());
        let layout = Layout::new(&regions.answer, &shown, rect.shrink2(vec2(8.0, 4.0)), scene.colours);
        let (mut drawing, first_line) = (Drawing::default(), pane.scroll(ui, &layout));
        layout.draw(&mut drawing, first_line);
        drawing.paint(&ui.painter_at(rect));
        if let Some(why) = words::why_empty(&regions.answer) {
            area(ui, rect, "empty", Sense::hover(), Role::Label, why);
            return Ok(());
        }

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
            (self.shows_serial_profile, pane.scrolled) = (true, 0.0);
        }
        for (place, (rect, line)) in layout.placed_lines(first_line).enumerate() {
            listen_to_line(ui, place, [rect, layout.link_of(rect)], line, self, scene);
        }
        Ok(())
    }

    fn figure(&self, pane: &mut OpenMpPane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let regions = pane.fetch(sight)?;
        let layout = Layout::new(&regions.answer, self, figure.body, figure.colours);
        layout.draw(&mut figure.drawing, 0);
        Ok(layout.remark())
    }
}

impl OpenMpPane {
    fn fetch(&mut self, sight: &Sight) -> Fetched<Reply<RegionsQuery>> {
        sight.asker.ask(&mut self.regions, RegionsQuery(sight.range()))
    }

    /// Follows the wheel and the scroll bar, and returns the first line in sight.
    fn scroll(&mut self, ui: &Ui, layout: &Layout) -> usize {
        let (body, count, in_sight) = (layout.body(), layout.lines.len(), layout.lines_in_sight());
        if ui.rect_contains_pointer(body) {
            self.scrolled -= ui.input(|input| input.smooth_scroll_delta.y) / ROW_HEIGHT;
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
