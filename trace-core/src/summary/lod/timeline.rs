//! A signal as a picture, with lanes from top to bottom and time from left to right.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blend::Blender;
use super::canvas::{Canvas, LEAST_STEPS_FOR_NODES};
use super::indexed::IndexedRow;
use super::overview::Overview;
use super::paint::{Colouring, Painter, Pixel, Rgb};
use super::{Indexed, Reading, faint};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Columns, Lanes, MAX_PIXELS, TimeRange};
use crate::summary::signal::Signal;
use crate::{Error, Result};

/// Lanes at least this tall stack their colours. In lower ones a layer would be less than a pixel.
const STACK_FROM_PX: usize = 4;
const GAP_FROM_PX: usize = 7;

/// In a stack, anything gets a line of its own, unless that is more than this share of the lane.
const MOST_LIFT: f64 = 0.1;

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
        self.signal.level() == signal.level()
            && self.signal.unfolded_thread() == signal.unfolded_thread()
            && self.signal.is_of_all_stacks() == signal.is_of_all_stacks()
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

/// What one thread paints its bands with.
struct Tools<'a> {
    canvas: Canvas<'a>,
    painter: Painter<'a>,
    lit_canvas: Option<Canvas<'a>>,
    blender: Option<Blender>,
    /// Each category's time in the bands that the blender has not painted.
    totals: Vec<f64>,
}

/// What to light, resolved against the highlighted signal.
pub(super) struct Spotlight<'a> {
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
    let highlight = query.highlight.as_ref().filter(|it| it.applies_to(&query.signal));
    let is_whole = highlight.is_none() && Overview::suits(cx.store.outline.range(), query.range, query.size[0]);
    if let Some(overview) = is_whole.then(|| cx.overview(&query.signal, reading)).flatten() {
        return draw(&overview.blank, Some(&overview), None, query);
    }
    let signal = cx.signal_in(&query.signal, reading, query.range)?;
    let Some(highlight) = highlight else { return draw(&signal, None, None, query) };
    let lit = cx.signal_in(&highlight.signal, Reading::Categories, query.range)?;
    let category = lit.categories.iter().position(|category| category.value == Some(highlight.value));
    let solid = match (&query.colouring, category) {
        (Colouring::Categories(colours), Some(category)) if highlight.signal == query.signal => {
            colours.get(category).copied()
        }
        _ => None,
    };
    let rows = highlight.rows.clone().unwrap_or(0..u32::MAX);
    draw(&signal, None, Some(&Spotlight { signal: &lit, category, rows, solid }), query)
}

/// With an `overview`, the rows come from that.
pub(super) fn draw(
    signal: &Indexed,
    overview: Option<&Overview>,
    spotlight: Option<&Spotlight>,
    query: &TimelineQuery,
) -> Result<Timeline> {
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
    let new_tools = || Tools {
        canvas: Canvas::new(signal, &columns),
        painter: Painter::new(&query.colouring, query.background, &share_per_ns),
        lit_canvas: spotlight.map(|it| Canvas::new(it.signal, &columns)),
        blender: match &query.colouring {
            Colouring::Categories(colours) if rule == PixelRule::Blended && overview.is_none() => {
                Some(Blender::new(query.range, width, colours, signal.categories.len(), query.background))
            }
            _ => None,
        },
        totals: vec![0.0; signal.categories.len()],
    };
    let paint_band = |mut tools, band: Band| {
        let Tools { canvas, painter, lit_canvas, blender, totals } = &mut tools;
        let rows = lanes.rows(band.lanes);
        let gap = if lane_px >= GAP_FROM_PX && lanes.len() > 1 { width } else { 0 };
        let (lines, gap) = band.pixels.split_at_mut(band.pixels.len() - gap);
        gap.fill([red, green, blue, u8::MAX]);
        let in_range = || signal.select(rows).map(|row| (row, row.steps.within(query.range))).collect::<Vec<_>>();
        let with_steps = blender.as_mut().filter(|_| !rows.is_empty()).map(|blender| (blender, in_range()));
        let shows_faint = (1..=faint::MOST_ROWS).contains(&rows.len());
        let is_plain = |(row, steps): &(&IndexedRow, Range<usize>)| {
            steps.len() < LEAST_STEPS_FOR_NODES * width
                && !(shows_faint && faint::has_brief_step(row, steps.clone(), columns.widths[0] as i64, width))
        };
        match with_steps.filter(|(_, rows)| rows.iter().all(is_plain)) {
            Some((blender, with_steps)) => blender.blend(&with_steps, rows.len(), &mut lines[..width]),
            None => {
                match overview {
                    Some(overview) => overview.sum(canvas, rows),
                    None => canvas.sum_roughly(rows),
                }
                if shows_faint {
                    let one_line = if rule == PixelRule::Stacked { width as f64 / lines.len() as f64 } else { 0.0 };
                    faint::lift(canvas, signal, &columns.widths, rows.len(), one_line.min(MOST_LIFT));
                }
                signal.select(rows).for_each(|row| row.add_totals(query.range, totals));
                overview.iter().flat_map(|it| it.select(rows)).for_each(|row| add_each(totals, &row.totals));
                lines[..width].fill([red, green, blue, u8::MAX]);
                (!rows.is_empty()).then(|| painter.blend(canvas, rows.len(), &mut lines[..width]));
            }
        }
        // A column with one colour is the same stacked as blended, and most columns have one.
        (width..lines.len()).step_by(width).for_each(|start| lines.copy_within(..width, start));
        if rule == PixelRule::Stacked && !rows.is_empty() {
            painter.stack(canvas, rows.len(), lines);
        }
        if let Some((spotlight, lit_canvas)) = spotlight.zip(lit_canvas.as_mut()) {
            painter.highlight(&spotlight.lit_columns(lit_canvas, rows, width), spotlight.solid, lines);
        }
        tools
    };
    let bands = bands(lanes.len(), width, bytemuck::cast_slice_mut(&mut pixels));
    let least_share = bands.len().div_ceil(8 * rayon::current_num_threads());
    let totals_of = |tools: Tools| [tools.totals, tools.blender.map(|it| it.totals).unwrap_or_default()];
    let totals: Vec<_> =
        bands.into_par_iter().with_min_len(least_share).fold(new_tools, paint_band).map(totals_of).collect();

    let mut shares = vec![0.0; signal.categories.len()];
    let all_time = lanes.all_rows().len().max(1) as f64 * query.range.duration() as f64;
    totals.iter().flatten().for_each(|totals| add_each(&mut shares, totals));
    shares.iter_mut().for_each(|time| *time /= all_time);
    let bars = if lane_px >= BAR_HEIGHT_PX { bars(signal, overview, query) } else { Vec::new() };
    Ok(Timeline { size: [width as u32, height as u32], pixels, rule, bars, shares })
}

fn add_each(sums: &mut [f64], more: &[f64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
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
fn bars(signal: &Indexed, overview: Option<&Overview>, query: &TimelineQuery) -> Vec<Bar> {
    let narrowest = (i128::from(query.range.duration()) * i128::from(BAR_WIDTH_PX) / i128::from(query.size[0])).max(1);
    let of_lane = |lane: usize| {
        let &[row] = query.lanes.rows(lane..lane + 1) else { return None };
        if let Some(overview) = overview {
            let steps = &overview.select(query.lanes.rows(lane..lane + 1)).next()?.long_steps;
            let wide = steps.iter().filter(|it| i128::from(it.0.duration()) >= narrowest);
            return Some(
                wide.map(|&(range, value, category)| Bar { lane: lane as u32, range, value, category }).collect(),
            );
        }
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
