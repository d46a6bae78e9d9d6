//! A signal as a picture, with lanes from top to bottom and time from left to right.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::canvas::Canvas;
use super::paint::{Colouring, Painter, Pixel, Rgb};
use super::{Indexed, Reading};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Columns, Lanes, MAX_PIXELS, TimeRange};
use crate::summary::signal::Signal;
use crate::{Error, Result};

/// Lanes at least this tall stack their colours. In lower ones a layer would be less than a pixel.
const STACK_FROM_PX: usize = 4;
const GAP_FROM_PX: usize = 7;

/// Bars are reported where a few letters could fit.
const BAR_HEIGHT_PX: usize = 11;
const BAR_WIDTH_PX: i64 = 28;

/// Asks for a picture of a signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimelineQuery {
    pub signal: Signal,
    pub range: TimeRange,
    pub lanes: Lanes,
    /// Width and height in pixels.
    pub size: [u32; 2],
    pub colouring: Colouring,
    pub background: Rgb,
    pub highlight: Option<Highlight>,
}

impl Answerable for TimelineQuery {
    type Answer = Timeline;
    const COST: Cost = Cost::Picture;

    fn needs_analysis(&self) -> bool {
        self.signal.is_analysed() || self.highlight.as_ref().is_some_and(|it| it.signal.is_analysed())
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        timeline(cx, self)
    }
}

impl TimelineQuery {
    pub fn new(signal: Signal, range: TimeRange, lanes: Lanes, size: [u32; 2], colouring: Colouring) -> Self {
        Self { signal, range, lanes, size, colouring, background: [u8::MAX; 3], highlight: None }
    }
}

/// The times at which a signal has a value, however briefly. The rest of the picture is dimmed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Highlight {
    pub signal: Signal,
    pub value: f64,
    /// Only on these rows; on all, if `None`.
    pub rows: Option<Range<u32>>,
}

impl Highlight {
    pub fn new(signal: Signal, value: f64, rows: Option<Range<u32>>) -> Self {
        Self { signal, value, rows }
    }

    /// Whether its rows are those of `signal`.
    pub fn applies_to(&self, signal: &Signal) -> bool {
        self.signal.level() == signal.level() && self.signal.unfolded_thread() == signal.unfolded_thread()
    }
}

/// How a pixel shows the several things that happen in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PixelRule {
    /// A lane's height is divided among them by their share of the time.
    Stacked,
    /// Their colours are mixed by their share of the time.
    Blended,
}

/// A step that is wide enough to write in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub lane: u32,
    pub range: TimeRange,
    pub value: f64,
    /// Its place among the signal's categories; `None` on a gradient.
    pub category: Option<u16>,
}

/// The picture. Lane `i` of `n` starts `i / n` of the way down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// Narrower than asked if the range has fewer nanoseconds than that.
    pub size: [u32; 2],
    /// Line by line from the top. The bytes of each, from the lowest, are red, green, blue and 255.
    pub pixels: Vec<u32>,
    pub rule: PixelRule,
    pub bars: Vec<Bar>,
    /// For each category, its share of the lanes' time in the range, from 0 to 1. Empty on a gradient.
    pub shares: Vec<f64>,
}

/// Lanes that are painted as one, and the lines that they get.
struct Band<'a> {
    lanes: Range<usize>,
    pixels: &'a mut [Pixel],
}

/// What to light, resolved against the highlighted signal.
struct Spotlight<'a> {
    signal: &'a Indexed,
    category: Option<usize>,
    rows: Range<u32>,
    /// The category's colour, if the picture is of the same signal.
    solid: Option<Rgb>,
}

fn timeline(cx: &Cx, query: &TimelineQuery) -> Result<Timeline> {
    let reading = match query.colouring {
        Colouring::Categories(_) => Reading::Categories,
        Colouring::Gradient(_) | Colouring::Heights(_) => Reading::Quantity,
    };
    let signal = cx.signal(&query.signal, reading)?;
    let Some(highlight) = query.highlight.as_ref().filter(|it| it.applies_to(&query.signal)) else {
        return draw(&signal, None, query);
    };
    let lit = cx.signal(&highlight.signal, Reading::Categories)?;
    let category = lit.categories.iter().position(|category| category.value == Some(highlight.value));
    let solid = match (&query.colouring, category) {
        (Colouring::Categories(colours), Some(category)) if highlight.signal == query.signal => {
            colours.get(category).copied()
        }
        _ => None,
    };
    let rows = highlight.rows.clone().unwrap_or(0..u32::MAX);
    draw(&signal, Some(&Spotlight { signal: &lit, category, rows, solid }), query)
}

fn draw(signal: &Indexed, spotlight: Option<&Spotlight>, query: &TimelineQuery) -> Result<Timeline> {
    let columns = Columns::new(query.range, query.size[0])?;
    if !(1..=MAX_PIXELS).contains(&query.size[1]) {
        return Err(Error::BadQuery(format!("a picture must be 1 to {MAX_PIXELS} pixels high")));
    }
    let (width, height, lanes) = (columns.len(), query.size[1] as usize, &query.lanes);
    let lane_px = height / lanes.len().max(1);
    let rule = if lane_px >= STACK_FROM_PX { PixelRule::Stacked } else { PixelRule::Blended };
    let share_per_ns: Vec<f64> = columns.widths.iter().map(|width| width.recip()).collect();
    let [red, green, blue] = query.background;

    let mut pixels = vec![0_u32; width * height];
    let tools = || {
        let painter = Painter::new(&query.colouring, query.background, &share_per_ns);
        (Canvas::new(signal, &columns), painter, spotlight.map(|it| Canvas::new(it.signal, &columns)))
    };
    let paint_band = |(canvas, painter, lit_canvas): &mut (Canvas, Painter, Option<Canvas>), band: Band| {
        band.pixels.fill([red, green, blue, u8::MAX]);
        let rows = lanes.rows(band.lanes);
        let gap = if lane_px >= GAP_FROM_PX && lanes.len() > 1 { width } else { 0 };
        let lines = band.pixels.split_at_mut(band.pixels.len() - gap).0;
        canvas.sum(rows);
        match rule {
            _ if rows.is_empty() => {}
            PixelRule::Stacked => painter.stack(canvas, rows.len(), lines),
            PixelRule::Blended => {
                painter.blend(canvas, rows.len(), &mut lines[..width]);
                (width..lines.len()).step_by(width).for_each(|start| lines.copy_within(..width, start));
            }
        }
        if let Some((spotlight, lit_canvas)) = spotlight.zip(lit_canvas.as_mut()) {
            painter.highlight(&spotlight.lit_columns(lit_canvas, rows, width), spotlight.solid, lines);
        }
        let totals = canvas.planes().filter(|_| signal.reading == Reading::Categories);
        totals.map(|(category, times)| (category, total(times))).collect::<Vec<_>>()
    };
    let totals: Vec<_> = bands(lanes.len(), width, bytemuck::cast_slice_mut(&mut pixels))
        .into_par_iter()
        .map_init(tools, paint_band)
        .collect();

    let mut shares = vec![0.0; signal.categories.len()];
    let all_time = lanes.all_rows().len() as f64 * query.range.duration() as f64;
    totals.into_iter().flatten().for_each(|(category, time)| shares[category] += time / all_time);
    let bars = if lane_px >= BAR_HEIGHT_PX { bars(signal, query) } else { Vec::new() };
    Ok(Timeline { size: [width as u32, height as u32], pixels, rule, bars, shares })
}

/// Eight sums side by side, so that each addition need not wait for the last.
fn total(times: &[f64]) -> f64 {
    let (eights, rest) = times.as_chunks::<8>();
    let sums = eights.iter().fold([0.0; 8], |sums, eight| std::array::from_fn(|place| sums[place] + eight[place]));
    sums.iter().chain(rest).sum()
}

/// A band for each lane or, if lanes outnumber lines, for each line.
fn bands(lanes: usize, width: usize, mut pixels: &mut [Pixel]) -> Vec<Band<'_>> {
    let height = pixels.len() / width;
    let count = lanes.clamp(1, height);
    let part = |whole: usize, band: usize| whole * band / count..whole * (band + 1) / count;
    let band = |band: usize| {
        Some(Band { lanes: part(lanes, band), pixels: pixels.split_off_mut(..part(height, band).len() * width)? })
    };
    (0..count).filter_map(band).collect()
}

impl Spotlight<'_> {
    fn lit_columns(&self, canvas: &mut Canvas, rows: &[u32], width: usize) -> Vec<bool> {
        let rows: Vec<u32> = rows.iter().copied().filter(|row| self.rows.contains(row)).collect();
        canvas.sum(&rows);
        let times = self.category.and_then(|category| canvas.plane(category));
        times.map_or_else(|| vec![false; width], |times| times.iter().map(|&time| time > 0.0).collect())
    }
}

/// Probes at intervals of the narrowest bar, so it finds every bar without visiting the steps between them.
fn bars(signal: &Indexed, query: &TimelineQuery) -> Vec<Bar> {
    let narrowest = (i128::from(query.range.duration()) * i128::from(BAR_WIDTH_PX) / i128::from(query.size[0])).max(1);
    let of_lane = |lane: usize| {
        let &[row] = query.lanes.rows(lane..lane + 1) else { return None };
        let (row, mut bars) = (signal.rows.get(row as usize)?, Vec::new());
        let mut time = i128::from(query.range.start);
        while time < query.range.end.into() {
            let step = row.steps.at(time as i64);
            let range = row.steps.range(step).intersect(query.range);
            if i128::from(range.duration()) >= narrowest {
                let category = row.categories.get(step).copied();
                bars.push(Bar { lane: lane as u32, range, value: row.steps.values[step], category });
            }
            time = if i128::from(range.end) > time + narrowest { range.end.into() } else { time + narrowest };
        }
        bars.dedup();
        Some(bars)
    };
    (0..query.lanes.len()).into_par_iter().filter_map(of_lane).flatten_iter().collect()
}
