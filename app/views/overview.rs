//! The whole run, stacked by activity, with the shared zoom as a frame; and below it the shared ruler.

use egui::emath::GuiRounding;
use egui::{Align2, CursorIcon, Rangef, Rect, Role, Sense, Ui, WidgetInfo, vec2};
use trace_core::model::{Lanes, TimeRange, units};
use trace_core::query::{CategoriesQuery, Colouring, TimelineQuery};
use trace_core::signal::Signal;

use super::common::gestures::{dragged_area, show_ruler};
use super::common::legend::Painted;
use super::common::scene::{Scene, pixel_size};
use super::common::swatches::Swatches;
use crate::command::Command;
use crate::drawing::axes::{RULER_HEIGHT, TimeAxis, plot_area};
use crate::drawing::{Drawing, theme};
use crate::jobs::worker::Slot;

const STRIP_HEIGHT: f32 = 32.0;

/// How near the pointer must be to the frame's edge to take hold of it.
const GRIP: f32 = 5.0;

#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Start,
    End,
    Frame,
    /// A drag outside the frame draws a new one.
    Outside,
}

#[derive(Default)]
pub struct Overview {
    all_threads: Option<Lanes>,
    categories: Slot<CategoriesQuery>,
    swatches: Swatches,
    picture: Slot<TimelineQuery, Painted>,
}

impl Overview {
    pub const HEIGHT: f32 = STRIP_HEIGHT + RULER_HEIGHT + 6.0;

    /// `margin` is what the views below lose on their right to a scroll bar.
    pub fn show(&mut self, ui: &mut Ui, margin: f32, scene: &mut Scene) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width() - margin, Self::HEIGHT), Sense::hover());
        let (strip, ruler) =
            plot_area(rect).with_min_y(rect.top() + 4.0).split_top_bottom_at_y(rect.bottom() - RULER_HEIGHT - 2.0);
        let strip = strip.round_to_pixels(ui.pixels_per_point());
        let whole = TimeAxis { range: scene.outline.range(), x: strip.x_range() };
        let shown = scene.workspace.zoom.viewport().time;
        scene.ruler_x = whole.x;

        let mut drawing = Drawing::default();
        drawing.text(strip.left_center() - vec2(6.0, 7.0), Align2::RIGHT_CENTER, "Whole run", scene.colours.text);
        let duration = units::duration(scene.outline.duration as f64);
        drawing.text(strip.left_center() - vec2(6.0, -7.0), Align2::RIGHT_CENTER, duration, scene.colours.weak_text);
        self.draw_activity(&mut drawing, strip, pixel_size(ui, strip), scene);
        let frame = Rect::from_x_y_ranges(whole.span_of(shown), strip.y_range());
        for outside in [strip.with_max_x(frame.left()), strip.with_min_x(frame.right())] {
            drawing.fill(outside, scene.colours.panel.gamma_multiply(0.6));
        }
        drawing.frame(frame, 2.0, scene.colours.accent);
        drawing.paint(ui.painter());

        move_frame(ui, strip, whole, scene);
        show_ruler(ui, ruler.with_min_y(ruler.top() + 2.0), TimeAxis { range: shown, ..whole }, scene);
    }

    fn draw_activity(&mut self, drawing: &mut Drawing, strip: Rect, size: [u32; 2], scene: &mut Scene) {
        let signal = match scene.outline {
            outline if outline.has_devices() => Signal::device_activity(),
            outline if outline.holds.work_between_tasks => Signal::tasks(),
            outline if outline.has_mpi_calls() => Signal::mpi_calls(),
            _ => Signal::states(),
        };
        let Some(categories) = self.categories.ask(scene.worker, CategoriesQuery(signal.clone())) else { return };
        let Ok(colours) = self.swatches.fetch(&signal, &categories.answer, &scene.sight(None)).map(<[_]>::to_vec)
        else {
            return;
        };
        let lanes = self
            .all_threads
            .get_or_insert_with(|| Lanes::grouped(std::iter::once(0..scene.outline.hierarchy.rows(signal.level()))));
        let colouring = Colouring::Categories(colours);
        let mut query = TimelineQuery::new(signal, scene.outline.range(), lanes.clone(), size, colouring);
        query.background = theme::rgb(scene.colours.canvas);
        if let Some(painted) = self.picture.ask(scene.worker, query) {
            drawing.picture(strip, &painted.answer.picture);
        }
    }
}

fn move_frame(ui: &Ui, strip: Rect, whole: TimeAxis, scene: &mut Scene) {
    let viewport = scene.workspace.zoom.viewport();
    let frame: Rangef = whole.span_of(viewport.time);
    let hold_at = |x: f32| match x {
        _ if viewport.time == whole.range || !frame.expand(GRIP).contains(x) => Hold::Outside,
        _ if frame.span() > 4.0 * GRIP && x < frame.min + GRIP => Hold::Start,
        _ if frame.span() > 4.0 * GRIP && x > frame.max - GRIP => Hold::End,
        _ => Hold::Frame,
    };
    let response = ui.interact(strip, ui.scope_id().with("overview"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Overview"));
    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    ui.ctx().set_cursor_icon(match hold_at(pointer.x) {
        Hold::Start | Hold::End => CursorIcon::ResizeHorizontal,
        Hold::Frame => CursorIcon::Grab,
        Hold::Outside => CursorIcon::Crosshair,
    });
    let (time, old) = (whole.time_at(pointer.x), viewport.time);
    let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
    let to = match dragged_area(ui, &response, (hold_at(origin.x), old.start - whole.time_at(origin.x))) {
        Some(((Hold::Start, _), _)) => viewport.with_time(TimeRange::new(time.min(old.end), old.end)),
        Some(((Hold::End, _), _)) => viewport.with_time(TimeRange::new(old.start, time.max(old.start))),
        Some(((Hold::Frame, grip), _)) => viewport.with_time(TimeRange::new(time + grip, time + grip + old.duration())),
        Some((_, area)) => viewport.with_time(TimeRange::new(whole.time_at(area.left()), whole.time_at(area.right()))),
        None if response.clicked() => viewport.centred_on(time),
        None => {
            return drop(
                response.on_hover_text("What share of the threads does what. Drag the frame, or draw a new one"),
            );
        }
    };
    scene.commands.push(Command::Zoom { view: None, to, gesture: true });
}
