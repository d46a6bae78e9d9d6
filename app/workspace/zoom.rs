//! The part of a trace that is in sight, and the way back.

use std::ops::Range;

use trace_core::model::{Time, TimeRange};

/// Zooming stops at this many nanoseconds.
const LEAST_SPAN: Time = 10;

/// Steps of a gesture that come closer together than this are undone as one.
const GESTURE_PAUSE_S: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub time: TimeRange,
    /// The top and bottom edge, from 0 to 1 over all the lanes, so that views with different lanes can share it.
    pub rows: [f64; 2],
}

impl Viewport {
    pub const ALL_ROWS: [f64; 2] = [0.0, 1.0];

    pub fn whole(time: TimeRange) -> Self {
        Self { time, rows: Self::ALL_ROWS }
    }

    /// Which of `lanes` lanes are in sight.
    pub fn lanes(self, lanes: usize) -> Range<usize> {
        let count = (((self.rows[1] - self.rows[0]) * lanes as f64).round() as usize).max(1).min(lanes);
        let first = ((self.rows[0] * lanes as f64).round() as usize).min(lanes - count);
        first..first + count
    }

    pub fn with_lanes(self, shown: Range<usize>, lanes: usize) -> Self {
        Self { rows: [shown.start, shown.end].map(|lane| lane as f64 / lanes.max(1) as f64), ..self }
    }

    pub fn with_time(self, time: TimeRange) -> Self {
        Self { time, ..self }
    }

    /// Shows `factor` times as much time, keeping what is `anchor` of the way across where it is.
    pub fn zoomed(self, factor: f64, anchor: f64) -> Self {
        let old = self.time.duration();
        let scaled = old as f64 * factor;
        let span =
            (if factor > 1.0 { scaled.ceil() } else { scaled.floor() } as Time).clamp(LEAST_SPAN, TimeRange::ALL.end);
        let start = self.time.start + ((old - span) as f64 * anchor).round() as Time;
        self.with_time(TimeRange::new(start, start + span))
    }

    /// Moves by a share of the width.
    pub fn panned(self, share: f64) -> Self {
        let shift = (self.time.duration() as f64 * share.clamp(-1.0, 1.0)).round() as Time;
        self.with_time(TimeRange::new(self.time.start + shift, self.time.end + shift))
    }

    pub fn centred_on(self, time: Time) -> Self {
        let start = time - self.time.duration() / 2;
        self.with_time(TimeRange::new(start, start + self.time.duration()))
    }

    /// Shows `factor` times as many rows, keeping what is `anchor` of the way down where it is.
    pub fn rows_zoomed(self, factor: f64, anchor: f64, lanes: usize) -> Self {
        let old = self.rows[1] - self.rows[0];
        let height = (old * factor).clamp(1.0 / lanes.max(1) as f64, 1.0);
        let top = self.rows[0] + (old - height) * anchor;
        Self { rows: [top, top + height], ..self }
    }

    /// Moves by a share of the height.
    pub fn scrolled(self, share: f64) -> Self {
        let shift = (self.rows[1] - self.rows[0]) * share;
        Self { rows: self.rows.map(|edge| edge + shift), ..self }
    }

    /// Moved, and if need be shrunk, to lie within the run.
    pub fn within(self, run: TimeRange) -> Self {
        let span = self.time.duration().max(LEAST_SPAN).min(run.duration());
        let start = self.time.start.clamp(run.start, run.end - span);
        let height = (self.rows[1] - self.rows[0]).clamp(0.0, 1.0);
        let top = self.rows[0].clamp(0.0, 1.0 - height);
        Self { time: TimeRange::new(start, start + span), rows: [top, top + height] }
    }
}

/// A viewport with its history.
#[derive(Clone, Debug)]
pub struct Zoom {
    viewport: Viewport,
    undone: Vec<Viewport>,
    earlier: Vec<Viewport>,
    last_gesture_s: Option<f64>,
}

impl Zoom {
    pub fn new(viewport: Viewport) -> Self {
        Self { viewport, undone: Vec::new(), earlier: Vec::new(), last_gesture_s: None }
    }

    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// `gesture_s` is the time now, given if this is one step of a drag or a scroll, whose steps are undone as one.
    pub fn set(&mut self, viewport: Viewport, run: TimeRange, gesture_s: Option<f64>) {
        let viewport = viewport.within(run);
        if viewport == self.viewport {
            return;
        }
        if gesture_s.zip(self.last_gesture_s).is_none_or(|(now, last)| now - last > GESTURE_PAUSE_S) {
            self.earlier.push(self.viewport);
        }
        self.last_gesture_s = gesture_s;
        self.undone.clear();
        self.viewport = viewport;
    }

    pub fn undo(&mut self) {
        self.undone.extend(self.earlier.pop().map(|earlier| std::mem::replace(&mut self.viewport, earlier)));
        self.last_gesture_s = None;
    }

    pub fn redo(&mut self) {
        self.earlier.extend(self.undone.pop().map(|undone| std::mem::replace(&mut self.viewport, undone)));
        self.last_gesture_s = None;
    }

    /// For a trace that was reloaded and now lasts for `run`. A zoom that showed all of the `old` run shows all again.
    pub fn adapt(&mut self, old: TimeRange, run: TimeRange) {
        let time = if self.viewport.time == old { run } else { self.viewport.time };
        *self = Self::new(self.viewport.with_time(time).within(run));
    }
}
