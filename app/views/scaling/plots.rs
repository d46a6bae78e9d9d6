//! The charts of a scaling study.

use trace_core::model::units;
use trace_core::runs::{Measure, Modelled, Scaling};

use crate::drawing::chart::{Chart, Series};
use crate::drawing::palette::curve_colour;
use crate::drawing::{LETTER_WIDTH, shortened};
use crate::views::runs::words;

/// More curves than this cannot be told apart.
pub const MOST_CURVES: usize = 5;

const CURVE_STEPS: u32 = 48;
const LEGEND_LETTERS: f32 = 28.0;

/// The measurements, the model and its projection for each of `shown`, which come with their places in the ranking.
pub fn models<'a>(scaling: &Scaling, shown: impl Iterator<Item = (usize, &'a Modelled)>) -> Chart {
    let measured: Vec<f64> = scaling.points.iter().map(|point| point.parameter).collect();
    let (least, largest) = (measured.first().unwrap_or(&1.0), measured.last().unwrap_or(&1.0));
    let nearest = scaling.target.clamp(*least, *largest);
    let series = |(place, it): (usize, &Modelled)| {
        let curve = |from: f64, to: f64| {
            let steps = (0..=CURVE_STEPS).map(|step| from * (to / from).powf(f64::from(step) / f64::from(CURVE_STEPS)));
            steps.map(|parameter| [parameter, it.model.at(parameter)]).collect()
        };
        let repeats = measured.iter().zip(&it.measured_ns);
        Series {
            label: legend_name(&it.name),
            colour: curve_colour(place),
            dots: repeats.flat_map(|(&parameter, values)| values.iter().map(move |&ns| [parameter, ns])).collect(),
            solid: curve(*least, *largest),
            dashed: if nearest == scaling.target { Vec::new() } else { curve(nearest, scaling.target) },
        }
    };
    let mut x_ticks = [&measured[..], &[scaling.target]].concat();
    x_ticks.sort_by(f64::total_cmp);
    let quantity = if scaling.measure == Measure::Effort { "Effort of all threads" } else { "Time of a thread" };
    Chart {
        x_title: format!("{} (p)", words::parameter(scaling)),
        y_title: format!("{quantity}: dots measured, lines modelled"),
        x_ticks,
        projected_from: (scaling.target > *largest).then_some(*largest),
        format_y: words::amount(scaling.measure),
        series: shown.map(series).collect(),
    }
}

/// Call paths differ at their ends.
fn legend_name(name: &str) -> String {
    let calls: Vec<&str> = name.rsplitn(3, "->").collect();
    let name = if let [own, caller, _] = calls[..] { format!("…{caller}->{own}") } else { name.to_owned() };
    shortened(&name, LEGEND_LETTERS * LETTER_WIDTH * calls.len().min(2) as f32).unwrap_or_default()
}

pub fn speed_up(scaling: &Scaling) -> Chart {
    let measured: Vec<[f64; 2]> = scaling.points.iter().map(|it| [it.parameter, it.speed_up]).collect();
    let ideal = scaling.points.iter().map(|it| [it.parameter, it.ideal_speed_up]).collect();
    let (kind, first) = (if scaling.is_weak { "Scaled speed-up" } else { "Speed-up" }, scaling.points.first());
    Chart {
        x_title: format!("{} (p)", words::parameter(scaling)),
        y_title: format!("{kind} over p = {}", units::number(first.map_or(1.0, |it| it.parameter))),
        x_ticks: scaling.points.iter().map(|point| point.parameter).collect(),
        projected_from: None,
        format_y: |factor| format!("{}×", units::number(factor)),
        series: vec![
            Series {
                label: "Measured".to_owned(),
                colour: curve_colour(0),
                dots: measured.clone(),
                solid: measured,
                dashed: Vec::new(),
            },
            Series { label: "Ideal".to_owned(), colour: [130, 137, 150], dashed: ideal, ..Series::default() },
        ],
    }
}
