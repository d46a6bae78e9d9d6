//! Pictures and lists of rows, in forms that compress well.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::model::{Lanes, Time};
use crate::query::{Request, Timeline};
use crate::{Progress, Sketch};

/// Each zoom lists every row in sight. As steps from one row to the next, 100,000 of them compress to almost nothing.
#[derive(Serialize, Deserialize)]
pub struct PackedRequest {
    /// Without its lanes.
    rest: Request,
    first_shown: usize,
    rows_per_lane: Vec<u32>,
    row_steps: Vec<u32>,
}

impl PackedRequest {
    pub fn new(mut request: Request) -> Self {
        let lanes = lanes_of(&mut request).map_or_else(|| Lanes::each([]), |it| std::mem::replace(it, Lanes::each([])));
        // Lanes that were sliced off the top still count, as empty ones.
        let above = std::iter::repeat_n(0, lanes.shown().start);
        let rows_per_lane = above.chain((0..lanes.len()).map(|lane| lanes.rows(lane..lane + 1).len() as u32)).collect();
        let steps = lanes.all_rows().iter().scan(0, |last, &row| Some(row.wrapping_sub(std::mem::replace(last, row))));
        Self { rest: request, first_shown: lanes.shown().start, rows_per_lane, row_steps: steps.collect() }
    }

    pub fn unpack(mut self) -> Request {
        let mut rows = self.row_steps.iter().scan(0_u32, |row, &step| {
            *row = row.wrapping_add(step);
            Some(*row)
        });
        let groups = self.rows_per_lane.iter().map(|&count| rows.by_ref().take(count as usize).collect::<Vec<u32>>());
        if let Some(lanes) = lanes_of(&mut self.rest) {
            *lanes = Lanes::grouped(groups).slice(self.first_shown..usize::MAX);
        }
        self.rest
    }
}

fn lanes_of(request: &mut Request) -> Option<&mut Lanes> {
    match request {
        Request::Arrows(query) => Some(&mut query.lanes),
        Request::Curve(query) => Some(&mut query.lanes),
        Request::Flags(query) => Some(&mut query.lanes),
        Request::Timeline(query) => Some(&mut query.lanes),
        Request::UsualExtent(query) => Some(&mut query.0.lanes),
        Request::ValueExtent(query) => Some(&mut query.lanes),
        _ => None,
    }
}

/// A lane is many equal lines, so a line that repeats the one above is left out.
#[derive(Serialize, Deserialize)]
pub struct PackedTimeline {
    /// Without its pixels.
    rest: Timeline,
    /// How many lines each of those in `rgb` stands for.
    repeats: Vec<u16>,
    rgb: ByteBuf,
}

impl PackedTimeline {
    /// A gigabyte, which is the largest picture that can be asked for.
    const MOST_PIXELS: u64 = 1 << 28;

    pub fn new(mut timeline: Timeline) -> Self {
        let pixels = std::mem::take(&mut timeline.pixels);
        let lines: Vec<&[u32]> = pixels.chunks(timeline.size[0].max(1) as usize).collect();
        let (mut repeats, mut rgb) = (Vec::new(), ByteBuf::new());
        for equal in lines.chunk_by(|one, other| one == other) {
            repeats.push(equal.len() as u16);
            equal[0].iter().for_each(|pixel| rgb.extend_from_slice(&pixel.to_le_bytes()[..3]));
        }
        Self { rest: timeline, repeats, rgb }
    }

    /// There is none if the pixels do not fill the picture.
    pub fn unpack(self) -> Option<Timeline> {
        let [width, height] = self.rest.size.map(u64::from);
        let fits = (1..=Self::MOST_PIXELS).contains(&(width * height))
            && self.repeats.iter().map(|&lines| u64::from(lines)).sum::<u64>() == height
            && self.rgb.len() as u64 == self.repeats.len() as u64 * width * 3;
        if !fits {
            return None;
        }
        let mut pixels = Vec::with_capacity((width * height) as usize);
        for (line, lines) in self.rgb.chunks(width as usize * 3).zip(self.repeats) {
            let opaque = |&[red, green, blue]: &[u8; 3]| u32::from_le_bytes([red, green, blue, u8::MAX]);
            let line: Vec<u32> = line.as_chunks().0.iter().map(opaque).collect();
            (0..lines).for_each(|_| pixels.extend_from_slice(&line));
        }
        Some(Timeline { pixels, ..self.rest })
    }
}

/// A sketch with a byte for each share.
#[derive(Serialize, Deserialize)]
pub struct PackedSketch {
    duration: Time,
    threads: u32,
    shares: ByteBuf,
}

impl PackedSketch {
    pub fn new(sketch: &Sketch) -> Self {
        let shares = sketch.cells.as_flattened().iter().map(|share| (share * 255.0).round() as u8);
        let threads = (sketch.cells.len() / sketch.columns) as u32 * sketch.threads_per_row;
        Self { duration: sketch.range.end, threads, shares: shares.collect::<Vec<u8>>().into() }
    }

    pub fn show_in(&self, progress: &Progress) {
        progress.replace_sketch(self.duration, self.threads, self.shares.iter().map(|&share| f32::from(share) / 255.0));
    }
}

#[test]
fn the_lanes_of_a_hundred_thousand_rows_take_a_few_kilobytes() {
    use crate::query::ValueExtentQuery;
    let lanes = Lanes::grouped([vec![7, 3]].into_iter().chain((0..100_000).map(|row| vec![row])).chain([vec![9, 2]]));
    let lanes = lanes.slice(5..usize::MAX);
    let query = ValueExtentQuery::new(crate::summary::signal::Signal::states(), Default::default(), lanes.clone());
    let packed = PackedRequest::new(query.into());
    assert!(super::frame::encode(&packed).unwrap().len() < 3_000);
    let back = lanes_of(&mut packed.unpack()).unwrap().clone();
    assert_eq!((back.shown(), back.lane_of_each_row(100_000)), (lanes.shown(), lanes.lane_of_each_row(100_000)));
}

#[test]
fn a_sketch_keeps_its_shape_and_its_shares() {
    let (there, here) = (Progress::sketching(), Progress::sketching());
    there.replace_sketch(9_600, 257, [0.0, 1.0, 0.2].into_iter().cycle());
    PackedSketch::new(&there.sketch().unwrap()).show_in(&here);
    assert_eq!(here.sketch().unwrap().cells[1], [0.2, 0.0]);
    assert_eq!(here.sketch(), there.sketch());
}

#[test]
fn pixels_that_do_not_fill_their_picture_are_refused() {
    let pixels = [1, 2, 1, 2, 3, 4].map(|red| 0xff00_0000 | red).to_vec();
    let rule = crate::query::PixelRule::Blended;
    let timeline = Timeline { size: [2, 3], pixels, rule, bars: Vec::new(), shares: Vec::new() };
    assert_eq!(PackedTimeline::new(timeline.clone()).unpack().as_ref(), Some(&timeline));
    for size in [[0, 3], [3, 3], [2, 4], [u32::MAX; 2]] {
        let mut packed = PackedTimeline::new(timeline.clone());
        packed.rest.size = size;
        assert_eq!(packed.unpack(), None);
    }
}
