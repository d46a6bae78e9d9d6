//! A signal as a picture, with lanes from top to bottom and time from left to right.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::band::{Part, Scene, Spotlight};
use super::overview::Overview;
use super::paint::{Colouring, Pixel, Rgb};
use super::{Indexed, Reading};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Columns, Lanes, MAX_PIXELS, TimeRange};
use crate::platform::peers::Peers;
use crate::summary::signal::Signal;
use crate::{Error, Result};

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

fn timeline(cx: &Cx, query: &TimelineQuery) -> Result<Timeline> {
    let reading = match query.colouring {
        Colouring::Categories(_) => Reading::Categories,
        Colouring::Gradient(_) | Colouring::Heights(_) => Reading::Quantity,
    };
    let highlight = query.highlight.as_ref().filter(|it| it.applies_to(&query.signal));
    let is_whole = highlight.is_none() && Overview::suits(cx.store.outline.range(), query.range, query.size[0]);
    if let Some(overview) = is_whole.then(|| cx.overview(&query.signal, reading)).flatten() {
        return draw(cx.peers(), &overview.blank, Some(&overview), None, query);
    }
    let signal = cx.signal_in(&query.signal, reading, query.range)?;
    let Some(highlight) = highlight else { return draw(cx.peers(), &signal, None, None, query) };
    let lit = cx.signal_in(&highlight.signal, Reading::Categories, query.range)?;
    let category = lit.categories.iter().position(|category| category.value == Some(highlight.value));
    let solid = match (&query.colouring, category) {
        (Colouring::Categories(colours), Some(category)) if highlight.signal == query.signal => {
            colours.get(category).copied()
        }
        _ => None,
    };
    let rows = highlight.rows.clone().unwrap_or(0..u32::MAX);
    draw(cx.peers(), &signal, None, Some(&Spotlight { signal: &lit, category, rows, solid }), query)
}

/// With an `overview`, the rows come from that. Each band is painted by the process that has its first row.
pub(super) fn draw(
    peers: &Peers,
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
    let share_per_ns = &Vec::from_iter(columns.widths.iter().map(|width| width.recip()));
    let scene = Scene { signal, overview, spotlight, query, columns: &columns, share_per_ns };
    let mut pixels = vec![0_u32; width * height];
    let bands = bands(lanes, width, bytemuck::cast_slice_mut(&mut pixels));
    let painter_of = |band: &Band| band.rows.first().map_or(Peers::FIRST, |&row| signal.share.owner(row));
    let (mut own, mut others): (Vec<Band>, Vec<Band>) = bands.into_iter().partition(|it| painter_of(it) == peers.own());

    let (mut totals, mut outbox) = (vec![0.0; signal.categories.len()], peers.outbox());
    let has_own_rows = |band: &&Band| band.rows.iter().any(|row| signal.share.of(peers.own()).contains(row));
    let shared = Vec::from_iter(others.iter().filter(has_own_rows));
    let parts =
        scene.with_tools(shared, &mut totals, |tools, band| (painter_of(band), band.number, tools.part(band.rows)));
    parts.into_iter().for_each(|(painter, number, part)| outbox.add(painter, (number, part)));
    let mut parts: FxHashMap<usize, Vec<Part>> = FxHashMap::default();
    peers.exchange(outbox).into_iter().for_each(|(number, part)| parts.entry(number).or_default().push(part));
    scene.with_tools(own.iter_mut().collect(), &mut totals, |tools, band| {
        tools.paint(band.rows, parts.get(&band.number).map_or(&[], Vec::as_slice), band.pixels)
    });
    let painted =
        own.iter().filter(|_| !peers.is_first()).map(|it| (it.number, ByteBuf::from(it.pixels.as_flattened())));
    for (number, bytes) in peers.collect(painted.collect()) {
        let place = others.partition_point(|band| band.number < number);
        others[place].pixels.as_flattened_mut().copy_from_slice(&bytes);
    }

    let all_time = lanes.all_rows().len().max(1) as f64 * query.range.duration() as f64;
    let shares = peers.sum_each(totals).into_iter().map(|time| time / all_time).collect();
    let mut bars =
        peers.collect(if scene.lane_px() >= BAR_HEIGHT_PX { bars(signal, overview, query) } else { Vec::new() });
    bars.sort_by_key(|bar| bar.lane);
    Ok(Timeline { size: [width as u32, height as u32], pixels, rule: scene.rule(), bars, shares })
}

/// Lanes that are painted as one, and the lines that they get.
struct Band<'a> {
    /// From the top.
    number: usize,
    rows: &'a [u32],
    pixels: &'a mut [Pixel],
}

/// A band for each lane or, if lanes outnumber lines, for each line.
fn bands<'a>(lanes: &'a Lanes, width: usize, mut pixels: &'a mut [Pixel]) -> Vec<Band<'a>> {
    let height = pixels.len() / width;
    let count = lanes.len().clamp(1, height);
    let part = |whole: usize, band: usize| whole * band / count..whole * (band + 1) / count;
    let band = |number: usize| {
        let pixels = pixels.split_off_mut(..part(height, number).len() * width)?;
        Some(Band { number, rows: lanes.rows(part(lanes.len(), number)), pixels })
    };
    (0..count).filter_map(band).collect()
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
        let (row, mut bars) = (signal.rows.get(row)?, Vec::new());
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
