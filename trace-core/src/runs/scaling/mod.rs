//! How a series of runs scales: speed-up, POP's factors, and a model for each function and call path.

mod checks;
mod extra_p;
mod model;
mod points;
mod series;
mod tracking;

use serde::{Deserialize, Serialize};

pub use self::checks::{Incomparable, distinct_names};
use self::model::Fitter;
pub use self::model::{Fit, Model, Quality};
pub use self::points::{Factor, Point};
use self::series::Series;
pub use self::tracking::{TrackedCluster, TrackedPoint};
use super::Run;
use crate::model::FunctionGroup;

/// Without a target, the projection goes this many times past the largest run.
const USUAL_REACH: f64 = 4.0;

/// What gains this share of the whole on the way to the target takes over.
const TAKE_OVER_GAIN: f64 = 0.1;

/// Runs scale strongly if the largest takes less than this share of the smallest's time. Noise alone seldom does that.
const STRONG_SHARE: f64 = 0.8;

/// What is modelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The mean over the threads.
    #[default]
    Time,
    /// The sum over the threads, which is constant if strong scaling is perfect.
    Effort,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScalingOptions {
    /// By default it is effort if the runs scale strongly, and time otherwise.
    pub measure: Option<Measure>,
    /// Whether the problem grows with the threads, so that the ideal is a constant run time.
    pub is_weak: bool,
    /// The value of the parameter to project to. By default it is four times the largest.
    pub target: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    pub measure: Measure,
    pub is_weak: bool,
    pub target: f64,
    /// Whether every run's parameter is its number of ranks.
    pub is_over_ranks: bool,
    /// One for each value of the parameter, from the least, which is the reference.
    pub points: Vec<Point>,
    /// One model of the run time itself. It cannot follow parts that grow at different rates, as their sum can.
    pub whole_run: Modelled,
    /// The sum of the functions' projections.
    pub projected_total_ns: f64,
    /// Each with its own time, without its callees'. The largest at the target comes first.
    pub functions: Vec<Modelled>,
    /// Likewise. A name is like `main->solve`.
    pub call_paths: Vec<Modelled>,
    /// The one with the most time in the last run first.
    pub clusters: Vec<TrackedCluster>,
    pub warnings: Vec<String>,
    /// How many of the warnings, from the first, doubt the series itself and not just its models.
    #[serde(skip)]
    series_warnings: usize,
}

/// A function or a call path: what was measured, its model, and what that predicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Modelled {
    pub name: String,
    pub group: FunctionGroup,
    /// For each point, the value in each of its runs.
    pub measured_ns: Vec<Vec<f64>>,
    #[serde(flatten)]
    pub model: Model,
    pub fit: Fit,
    pub projected_ns: f64,
    /// Its part of all functions' time, as measured at the last point.
    pub measured_share: f64,
    pub projected_share: f64,
    /// Whether it gains a tenth of the whole by the target, or becomes the largest there.
    pub takes_over: bool,
}

impl Scaling {
    /// The warnings that matter also where no model is shown.
    pub fn series_warnings(&self) -> &[String] {
        &self.warnings[..self.series_warnings]
    }

    /// Each run comes with its value of the parameter, usually [`Run::ranks`]. Runs with equal values are repeats.
    pub fn of(runs: &[(&Run, f64)], options: ScalingOptions) -> Result<Self, Incomparable> {
        let mut runs = runs.to_vec();
        let renamed = series::with_one_root(&runs);
        runs.iter_mut().zip(renamed.iter().flatten()).for_each(|(run, renamed)| run.0 = renamed);
        runs.sort_by(|one, other| one.1.total_cmp(&other.1));
        let names = distinct_names(&runs.iter().map(|(run, _)| run.path()).collect::<Vec<_>>());
        checks::refuse(&runs, &names, options)?;
        let points = points::points(&runs, &names, options.is_weak);
        let parameters: Vec<f64> = points.iter().map(|point| point.parameter).collect();
        let largest = parameters[parameters.len() - 1];
        let (fitter, target) = (Fitter::new(&parameters), options.target.unwrap_or(largest * USUAL_REACH));
        // A model of terms that grow cannot follow a time that falls, and would project it to 0.
        let [first, last] = [&points[0], &points[points.len() - 1]];
        let scales_strongly =
            !options.is_weak && last.threads > first.threads && last.runtime_ns < STRONG_SHARE * first.runtime_ns;
        let measure = options.measure.unwrap_or(if scales_strongly { Measure::Effort } else { Measure::Time });

        let modelled = |series: Series| {
            let in_measure = |(total, (run, _)): (f64, &(&Run, f64))| match measure {
                Measure::Time => total / f64::from(run.threads()),
                Measure::Effort => total,
            };
            let mut values = series.totals_ns.into_iter().zip(&runs).map(in_measure);
            let measured_ns: Vec<Vec<f64>> =
                points.iter().map(|point| values.by_ref().take(point.runs.len()).collect()).collect();
            let (model, fit) = fitter.fit(&measured_ns.iter().map(|repeats| mean(repeats)).collect::<Vec<_>>());
            Modelled {
                name: series.name,
                group: series.group,
                measured_ns,
                model,
                fit,
                projected_ns: model.at(target),
                measured_share: 1.0,
                projected_share: 1.0,
                takes_over: false,
            }
        };
        let [functions, call_paths] = [series::of_functions(&runs), series::of_call_paths(&runs)]
            .map(|series| ranked(series.into_iter().map(modelled).collect(), target > largest));
        let mut scaling = Self {
            measure,
            is_weak: options.is_weak,
            target,
            is_over_ranks: runs.iter().all(|(run, parameter)| f64::from(run.ranks()) == *parameter),
            whole_run: modelled(series::of_whole_run(&runs)),
            projected_total_ns: functions.iter().map(|it| it.projected_ns).sum(),
            points,
            functions,
            call_paths,
            clusters: tracking::track(&runs, options.is_weak),
            warnings: Vec::new(),
            series_warnings: 0,
        };
        scaling.warnings = checks::series_warnings(&scaling, &runs, &names);
        scaling.series_warnings = scaling.warnings.len();
        scaling.warnings.extend(checks::model_warnings(&scaling));
        Ok(scaling)
    }
}

impl Modelled {
    fn last_measured_ns(&self) -> f64 {
        self.measured_ns.last().map_or(0.0, |repeats| mean(repeats))
    }
}

fn ranked(mut all: Vec<Modelled>, looks_ahead: bool) -> Vec<Modelled> {
    all.sort_by(|one, other| other.projected_ns.total_cmp(&one.projected_ns).then_with(|| one.name.cmp(&other.name)));
    let measured: f64 = all.iter().map(Modelled::last_measured_ns).sum();
    let most_measured = all.iter().map(Modelled::last_measured_ns).fold(0.0, f64::max);
    let projected: f64 = all.iter().map(|it| it.projected_ns).sum();
    for (place, it) in all.iter_mut().enumerate() {
        it.measured_share = it.last_measured_ns() / measured.max(f64::MIN_POSITIVE);
        it.projected_share = it.projected_ns / projected.max(f64::MIN_POSITIVE);
        let gain = it.projected_share - it.measured_share;
        let becomes_largest = place == 0 && it.last_measured_ns() < most_measured;
        // A share also grows when the rest shrinks, which is not this function's doing.
        let grows = it.model.coefficient_ns > 0.0;
        it.takes_over = looks_ahead && grows && (gain >= TAKE_OVER_GAIN || becomes_largest);
    }
    all
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
