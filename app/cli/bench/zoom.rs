//! Times the pictures of one timeline.

use anyhow::Result;
use serde::Serialize;
use trace_core::model::{Lanes, TimeRange};
use trace_core::query::TimelineQuery;

use super::{Arguments, SIZE, line, percentiles};
use crate::cli::bad_usage;
use crate::cli::source::choose_view;
use crate::drawing::theme::Colours;
use crate::jobs::clock::Stopwatch;
use crate::views::common::legend::Painted;
use crate::views::common::sight::Sight;
use crate::views::export::{Setting, with_sight};
use crate::views::timeline::{Slots, TimelineView};

const ZOOMS: usize = 100;

/// The deepest zoom shows this much time, which is about one nanosecond for each pixel.
const LEAST_SPAN_NS: f64 = 2_000.0;

#[derive(Serialize)]
struct Report {
    /// From opening the trace, so it includes the import unless the trace is cached.
    first_picture_ms: f64,
    zoom_p50_ms: f64,
    zoom_p95_ms: f64,
    zoom_max_ms: f64,
    pictures: usize,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let started = Stopwatch::start();
    let (trace, whole) = arguments.source.open()?;
    let outline = trace.outline();
    let usual = if outline.has_mpi_calls() { "mpi-calls" } else { "states" };
    let chosen = choose_view(arguments.view.as_deref().unwrap_or(usual), &trace)?;
    let Some(view) = chosen.options.get::<TimelineView>() else {
        return Err(bad_usage("only a timeline can be timed"));
    };
    let lanes = Lanes::each(0..outline.hierarchy.rows(view.signal.level()));
    let fetch_key = |sight: &mut Sight| Slots::default().fetch_key(view, &lanes, sight);
    let colouring = with_sight(&trace, &Setting::of_range(whole), Colours::LIGHT, fetch_key)?.colouring;
    let milliseconds_to_draw = |range: TimeRange, since: Stopwatch| -> Result<f64> {
        let query = TimelineQuery::new(view.signal.clone(), range, lanes.clone(), SIZE, colouring.clone());
        std::hint::black_box(Painted::from(trace.ask(query)?));
        Ok(since.elapsed().as_secs_f64() * 1e3)
    };
    let first_picture_ms = milliseconds_to_draw(whole, started)?;
    let times: Vec<f64> = ranges(whole)
        .into_iter()
        .map(|range| milliseconds_to_draw(range, Stopwatch::start()))
        .collect::<Result<_>>()?;
    let pictures = times.len();
    let [zoom_p50_ms, zoom_p95_ms, zoom_max_ms] = percentiles(times);
    let table = [
        line("First picture", first_picture_ms),
        line("Zoom, median", zoom_p50_ms),
        line("Zoom, 95th percentile", zoom_p95_ms),
        line("Zoom, slowest", zoom_max_ms),
    ];
    arguments.format.print(&Report { first_picture_ms, zoom_p50_ms, zoom_p95_ms, zoom_max_ms, pictures }, table)
}

/// Zooms spread evenly over the logarithm of the span, in a seeded order and at seeded places, each followed by a pan.
fn ranges(whole: TimeRange) -> Vec<TimeRange> {
    let mut random = fastrand::Rng::with_seed(1);
    let deepest = (LEAST_SPAN_NS / whole.duration() as f64).min(1.0);
    let span = |step: usize| {
        ((whole.duration() as f64 * deepest.powf(step as f64 / (ZOOMS - 1) as f64)) as i64).clamp(1, whole.duration())
    };
    let mut spans: Vec<i64> = (0..ZOOMS).map(span).collect();
    random.shuffle(&mut spans);
    let zoom_and_pan = |span: i64| {
        let start = random.i64(whole.start..=whole.end - span);
        let panned = (start + random.i64(-span / 2..=span / 2)).clamp(whole.start, whole.end - span);
        [start, panned].map(|start| TimeRange::new(start, start + span))
    };
    spans.into_iter().flat_map(zoom_and_pan).collect()
}
