//! Times all that the UI thread does before the GPU takes over: input, layout and tessellation.

use std::time::Duration;

use anyhow::{Result, bail};
use egui::{Context, Event, Modifiers, MouseWheelSource, MouseWheelUnit, Pos2, RawInput, Rect, TouchPhase, pos2, vec2};
use serde::Serialize;

use super::{Arguments, SIZE, line, percentiles};
use crate::command::Action;
use crate::jobs::clock::{self, Stopwatch};
use crate::shell::{Places, Window};
use crate::workspace::Clocks;

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: usize = 600;

/// The wheel turns one way for so many frames, which zooms some 500 times, and then back.
const FRAMES_INWARD: usize = 100;
const POINTS_PER_FRAME: f32 = 14.0;

#[derive(Serialize)]
struct Report {
    /// There is none if the trace is cached, or read at once.
    first_sketch_ms: Option<f64>,
    all_views_ms: f64,
    frame_p50_ms: f64,
    frame_p95_ms: f64,
    frame_max_ms: f64,
    frames: usize,
}

struct Screen {
    context: Context,
    window: Window,
    started: Stopwatch,
}

impl Screen {
    /// Returns the milliseconds of work, after waiting out the rest of a frame at 60 Hz.
    fn frame(&mut self, events: Vec<Event>) -> f64 {
        let began = Stopwatch::start();
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, SIZE.map(|side| side as f32).into()));
        let input = RawInput { screen_rect, time: Some(self.age_ms() / 1e3), events, ..RawInput::default() };
        let mut output = self.context.run_ui(input, |ui| self.window.show(ui));
        output.textures_delta.clear();
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        let work = began.elapsed();
        clock::sleep(FRAME.saturating_sub(work));
        work.as_secs_f64() * 1e3
    }

    fn age_ms(&self) -> f64 {
        self.started.elapsed().as_secs_f64() * 1e3
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (context, started) = (Context::default(), Stopwatch::start());
    let mut window = Window::new(&context, Places { settings_file: None, notes_folder: None, ..Places::of_user() });
    // Of the six views that an MPI trace opens with, one is behind a tab. With a clone, six are in sight.
    window.open_then(std::slice::from_ref(&arguments.source.trace), Clocks::Recorded, vec![Action::CloneView.into()]);
    let mut screen = Screen { context, window, started };
    let (mut first_sketch_ms, mut quiet_frames) = (None, 0);
    // An answer can lead a view to ask again in the next frame.
    while quiet_frames < 3 {
        screen.frame(Vec::new());
        first_sketch_ms = first_sketch_ms.or(screen.window.shows_sketch().then(|| screen.age_ms()));
        quiet_frames = if screen.window.is_busy() { 0 } else { quiet_frames + 1 };
    }
    let all_views_ms = screen.age_ms();
    if !screen.window.shows_trace() {
        // This gives the cause, which the window has put in a dialog.
        arguments.source.open()?;
        bail!("{}: the window shows no trace", arguments.source.trace.display());
    }
    let [frame_p50_ms, frame_p95_ms, frame_max_ms] =
        percentiles((0..FRAMES).map(|frame| screen.frame(gesture(frame))).collect());
    let report = Report { first_sketch_ms, all_views_ms, frame_p50_ms, frame_p95_ms, frame_max_ms, frames: FRAMES };
    let table = [
        line("All views", all_views_ms),
        line("Frame, median", frame_p50_ms),
        line("Frame, 95th percentile", frame_p95_ms),
        line("Frame, slowest", frame_max_ms),
    ];
    arguments.format.print(&report, first_sketch_ms.map(|ms| line("First sketch", ms)).into_iter().chain(table))
}

/// The pointer crosses the top timeline while the wheel turns.
fn gesture(frame: usize) -> Vec<Event> {
    let turn = if (frame / FRAMES_INWARD).is_multiple_of(2) { POINTS_PER_FRAME } else { -POINTS_PER_FRAME };
    let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
    vec![
        Event::PointerMoved(pos2(600.0 + frame as f32, 200.0)),
        Event::MouseWheel { unit, delta: vec2(0.0, turn), phase, source: MouseWheelSource::Trackpad, modifiers },
    ]
}
