use fastrand::Rng;

use std::path::PathBuf;

use super::canvas::Canvas;
use super::*;
use crate::Progress;
use crate::context::{Answerable, Engine};
use crate::model::{Columns, Lanes, Time, TimeRange};
use crate::platform::peers::Peers;
use crate::summary::signal::{Signal, Steps};
use crate::testing::store_of;

/// Bursts of very short steps between long ones, as in real traces, and some that last no time.
fn random_rows(random: &mut Rng) -> (Vec<Steps>, Time) {
    let origin = if random.bool() { 0 } else { 95_000_000_000_000_000 };
    let mut rows = Vec::new();
    for _ in 0..random.usize(1..5) {
        let mut steps = Steps::starting_at_zero(0);
        let mut time = origin;
        for _ in 0..[0, 30, 5_000][random.usize(..3)] {
            steps.push(time, f64::from(random.i8(-2..6)));
            time += random.i64(0..if random.clone().u8(..200) == 0 { 300_000 } else { 6 });
        }
        rows.push(steps);
    }
    let end = rows.iter().filter_map(|steps| steps.times.last()).max().unwrap().max(&origin) + 1_000;
    (rows.into_iter().map(|steps| steps.finish(end)).collect(), origin)
}

/// Ranges from all the steps down to one nanosecond, halving each time.
fn zooms(random: &mut Rng, rows: &[Steps], origin: Time) -> Vec<TimeRange> {
    let end = *rows[0].times.last().unwrap();
    let mut at = |span: Time| {
        let step = random.choice(&random.clone().choice(rows).unwrap().times).unwrap();
        let start = (step - random.i64(0..span)).clamp(origin, end - span);
        TimeRange::new(start, start + span)
    };
    (0..63).map(|halvings| (end - origin) >> halvings).filter(|&span| span > 0).map(&mut at).collect()
}

/// Each step's value and the time that it has in `range`.
fn scan(rows: &[Steps], range: TimeRange) -> Vec<(f64, f64)> {
    let steps = rows.iter().flat_map(|row| (0..row.len()).map(|step| (row.values[step], row.range(step))));
    steps
        .map(|(value, step)| (value, step.intersect(range).duration() as f64))
        .filter(|(_, time)| *time > 0.0)
        .collect()
}

#[test]
fn level_of_detail_equals_a_naive_scan_at_every_zoom() {
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let (rows, origin) = random_rows(&mut random);
        let all: Vec<u32> = (0..rows.len() as u32).collect();
        let by_category =
            Indexed::of_rows(&Peers::default(), rows.clone(), Reading::Categories, |value| value.to_string());
        let by_amount = Indexed::of_rows(&Peers::default(), rows.clone(), Reading::Quantity, |value| value.to_string());
        for range in zooms(&mut random, &rows, origin) {
            let width = [1, 7, 60][random.usize(..3)];
            let columns = Columns::new(range, width).unwrap();
            let mut canvas = Canvas::new(&by_category, &columns);
            canvas.sum(&[0]);
            canvas.sum(&all);
            let query = CurveQuery::new(Signal::states(), range, Lanes::grouped([all.clone()]), width);
            let curve = curve::curve(&Peers::default(), &by_amount, TimeRange::ALL, &query).unwrap().remove(0);
            assert_eq!(
                (curve.columns[0].range.start, curve.columns.last().unwrap().range.end),
                (range.start, range.end)
            );

            for (place, column) in curve.columns.iter().enumerate() {
                let steps = scan(&rows, column.range);
                for (plane, category) in by_category.categories.iter().enumerate() {
                    let time: f64 = steps.iter().filter(|step| Some(step.0) == category.value).map(|step| step.1).sum();
                    assert_eq!(canvas.plane(plane).map_or(0.0, |times| times[place]), time, "seed {seed}, {range:?}");
                }
                let values = || steps.iter().map(|step| step.0);
                let time: f64 = steps.iter().map(|step| step.1).sum();
                let mean = steps.iter().map(|(value, time)| value * time).sum::<f64>() / time;
                let expected = (values().fold(f64::MAX, f64::min), mean, values().fold(f64::MIN, f64::max));
                assert_eq!((column.least, column.mean, column.most), expected, "seed {seed}, {range:?}");
            }
        }
    }
}

#[test]
fn values_past_the_commonest_share_a_category() {
    let mut steps = Steps::default();
    (0..2_000).for_each(|step| steps.push(step * step, step as f64));
    let indexed =
        Indexed::of_rows(&Peers::default(), vec![steps.finish(2_000 * 2_000)], Reading::Categories, |value| {
            value.to_string()
        });
    assert_eq!(indexed.categories[0].value, Some(976.0));
    assert_eq!(indexed.categories[1_024].value, None);
    let columns = Columns::new(TimeRange::new(0, 2_000 * 2_000), 1).unwrap();
    let mut canvas = Canvas::new(&indexed, &columns);
    canvas.sum(&[0]);
    assert_eq!(canvas.plane(1_024), Some(&[976.0 * 976.0][..]));
}

const RED: Rgb = [200, 0, 0];
const BLUE: Rgb = [0, 0, 200];

/// Two columns: state 1 throughout the first, and state 3 for `brief` of the second's 1,000 ns.
fn picture(brief: Time, height: u32, highlight: Option<Highlight>) -> Timeline {
    let switch = 2_000 - brief;
    let text = format!("#Paraver (1):2000_ns:0:1:1(1:1)\n1:0:1:1:1:0:{switch}:1\n1:0:1:1:1:{switch}:2000:3\n");
    let colours = Colouring::Categories(vec![[9; 3], RED, BLUE]);
    let mut query =
        TimelineQuery::new(Signal::states(), TimeRange::new(0, 2_000), Lanes::each([0]), [2, height], colours);
    query.highlight = highlight;
    query
        .run(&Engine::new(store_of(&text, 1 << 20), PathBuf::new()).context(&Peers::default(), &Progress::default()))
        .unwrap()
}

fn column(picture: &Timeline, column: usize) -> Vec<Rgb> {
    picture
        .pixels
        .iter()
        .skip(column)
        .step_by(2)
        .map(|pixel| pixel.to_le_bytes())
        .map(|[red, green, blue, _]| [red, green, blue])
        .collect()
}

#[test]
fn a_tall_lane_stacks_colours_by_their_share() {
    let picture = picture(375, 4, None);
    assert_eq!(picture.rule, PixelRule::Stacked);
    assert_eq!(column(&picture, 0), [RED; 4]);
    assert_eq!(column(&picture, 1), [BLUE, [100, 0, 100], RED, RED]);
    assert_eq!(picture.shares, [0.0, 0.8125, 0.1875]);
}

#[test]
fn a_low_lane_blends_colours_by_their_share() {
    let picture = picture(250, 2, None);
    assert_eq!(picture.rule, PixelRule::Blended);
    assert_eq!(column(&picture, 1), [[150, 0, 50]; 2]);
}

#[test]
fn a_highlighted_value_shows_however_brief_and_only_on_its_rows() {
    let lit = picture(1, 2, Some(Highlight::new(Signal::states(), 3.0, None)));
    assert_eq!(column(&lit, 1), [BLUE; 2]);
    assert_eq!(column(&lit, 0), [[245, 209, 209]; 2]);
    let elsewhere = picture(1, 2, Some(Highlight::new(Signal::states(), 3.0, Some(1..2))));
    assert_eq!(column(&elsewhere, 1), [[245, 209, 209]; 2]);
}

#[test]
fn rough_sums_put_at_most_a_quarter_of_a_column_on_the_wrong_plane() {
    let mut rough_columns = 0;
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let (rows, origin) = random_rows(&mut random);
        for reading in [Reading::Categories, Reading::Quantity] {
            let signal = Indexed::of_rows(&Peers::default(), rows.clone(), reading, |value| value.to_string());
            for range in zooms(&mut random, &rows, origin).into_iter().take(8) {
                let columns = Columns::new(range, [2, 7, 40][random.usize(..3)]).unwrap();
                let (mut exact, mut rough) = (Canvas::new(&signal, &columns), Canvas::new(&signal, &columns));
                exact.sum(&[0]);
                rough.sum_roughly(&[0]);
                // A quantity's second plane is no time, but a value of up to 7 from any other times a time.
                for (plane, exact) in exact.planes() {
                    let unit = if reading == Reading::Quantity && plane == 1 { 7.0 } else { 1.0 };
                    let rough = rough.plane(plane).unwrap();
                    for ((exact, rough), width) in exact.iter().zip(rough).zip(&columns.widths) {
                        assert!((exact - rough).abs() <= unit * width / 4.0, "seed {seed}, {range:?}");
                        rough_columns += usize::from(exact != rough);
                    }
                    assert!((exact.iter().sum::<f64>() - rough.iter().sum::<f64>()).abs() < 1e-3);
                }
            }
        }
    }
    assert!(rough_columns > 20, "the rough path was hardly taken");
}

#[test]
fn rows_that_are_blended_straight_into_pixels_equal_their_sums() {
    let colours: Vec<Rgb> = (0..8).map(|it| [it * 30, 255 - it * 17, it * it * 5]).collect();
    let colouring = Colouring::Categories(colours.clone());
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let (rows, origin) = random_rows(&mut random);
        let signal = Indexed::of_rows(&Peers::default(), rows.clone(), Reading::Categories, |value| value.to_string());
        // Columns are whole nanoseconds, so those of a very short range differ in width.
        for range in zooms(&mut random, &rows, origin).into_iter().filter(|it| it.duration() > 30_000) {
            let (columns, mut totals) = (Columns::new(range, 50).unwrap(), vec![0.0; signal.categories.len()]);
            let (mut fast, mut slow) = ([[0; 4]; 50], [[0; 4]; 50]);
            let mut blender = blend::Blender::new(range, 50, &colours, totals.len(), [250; 3]);
            let with_steps: Vec<_> = signal.rows.values().iter().map(|row| (row, row.steps.within(range))).collect();
            blender.blend(&with_steps, rows.len(), &mut fast);
            let (mut canvas, per_ns) =
                (Canvas::new(&signal, &columns), Vec::from_iter(columns.widths.iter().map(|it| it.recip())));
            canvas.sum(&Vec::from_iter(0..rows.len() as u32));
            paint::Painter::new(&colouring, [250; 3], &per_ns).blend(&canvas, rows.len(), &mut slow);
            let mut channels = fast.as_flattened().iter().zip(slow.as_flattened());
            assert!(channels.all(|(fast, slow)| fast.abs_diff(*slow) <= 1), "seed {seed}, {range:?}");
            signal.rows.values().iter().for_each(|row| row.add_totals(range, &mut totals));
            assert_eq!(blender.totals, totals);
        }
    }
}

#[test]
fn a_brief_step_in_an_empty_stretch_fills_its_column_but_keeps_its_share() {
    let text = "#Paraver (1):10000000000_ns:0:1:1(1:1)\n1:0:1:1:1:5020000000:5020010000:1\n";
    let engine = Engine::new(store_of(text, 1 << 20), PathBuf::new());
    for height in [1, 20] {
        let (range, colours) = (TimeRange::new(0, 10_000_000_000), Colouring::Categories(vec![[9; 3], RED]));
        let query = TimelineQuery::new(Signal::states(), range, Lanes::each([0]), [100, height], colours);
        let picture = query.run(&engine.context(&Peers::default(), &Progress::default())).unwrap();
        let red = picture.pixels.iter().enumerate().filter(|it| it.1.to_le_bytes()[..3] == RED);
        assert_eq!(Vec::from_iter(red.map(|it| it.0 % 100)), vec![50; height as usize]);
        assert_eq!(picture.shares[1], 1e-6);
    }
}
