//! Models and predictions in words.

use trace_core::model::units;
use trace_core::runs::{Filter, Fit, Measure, Model, Modelled, Prediction, Quality, Scaling};

/// What the parameter stands for.
pub fn parameter(scaling: &Scaling) -> &'static str {
    if scaling.is_over_ranks { "Ranks" } else { "Parameter" }
}

pub fn amount(measure: Measure) -> fn(f64) -> String {
    if measure == Measure::Effort { core_time } else { units::duration }
}

/// Like `12.3 core-s`.
fn core_time(ns: f64) -> String {
    units::duration(ns).replace(' ', " core-")
}

/// Like `30 ms + 12 ms · p`.
pub fn formula(model: &Model, measure: Measure) -> String {
    let amount = amount(measure);
    if model.coefficient_ns == 0.0 {
        return amount(model.constant_ns);
    }
    let sign = if model.coefficient_ns < 0.0 { '-' } else { '+' };
    format!("{} {sign} {} · {}", amount(model.constant_ns), amount(model.coefficient_ns.abs()), term(model))
}

/// Like `p^(3/2) log²(p)`.
fn term(model: &Model) -> String {
    let fraction = |below: u8| {
        let above = model.exponent * f64::from(below);
        ((above - above.round()).abs() < 1e-9).then_some((above.round() as u8, below))
    };
    let power = match (1..=4).find_map(fraction) {
        Some((0, _)) => String::new(),
        Some((1, 1)) => "p".to_owned(),
        Some((2, 1)) => "p²".to_owned(),
        Some((3, 1)) => "p³".to_owned(),
        Some((above, below)) => format!("p^({above}/{below})"),
        None => format!("p^{}", model.exponent),
    };
    let logarithm = ["", "log(p)", "log²(p)"].get(usize::from(model.log_exponent)).unwrap_or(&"");
    format!("{power} {logarithm}").trim().to_owned()
}

pub fn fit(fit: &Fit) -> String {
    format!("{}, {}", fit.quality.name(), share(fit.error))
}

/// A model that fits poorly is no ground for more than a "may".
pub fn trend(it: &Modelled) -> &'static str {
    match (it.takes_over, it.fit.quality) {
        (false, _) => "",
        (true, Quality::Poor) => "may take over",
        (true, _) => "takes over",
    }
}

/// To one decimal, since no prediction is finer.
pub fn share(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// A row for each predicted quantity: its name, without and with the filter, and what it means.
pub fn predictions(filter: &Filter) -> [[String; 4]; 4] {
    let row = |title: &str, value: fn(&Prediction) -> String, about: &str| {
        [title.to_owned(), value(&filter.without_filter), value(&filter.with_filter), about.to_owned()]
    };
    [
        row("Visits", |it| units::count(it.visits), "How many calls Score-P records, over all threads"),
        row("Trace size", |it| units::bytes(it.trace_bytes as f64), "The events of an OTF2 trace, without counters"),
        row(
            "For each rank",
            |it| units::bytes(it.bytes_per_rank as f64),
            "What the average rank must hold in memory (SCOREP_TOTAL_MEMORY) to avoid writing during the run",
        ),
        row(
            "Overhead",
            |it| format!("{} ({})", units::duration(it.overhead_ns), share(it.overhead_share)),
            "The time that the average thread spends on recording, and its share of this run's time",
        ),
    ]
}

/// A message of the engine's, standing alone.
pub fn sentence(message: &str) -> String {
    let starts_with_a_name = message.split(' ').next().is_some_and(|word| !word.chars().all(char::is_alphabetic));
    let mut letters = message.chars();
    let first = letters.next().map(|first| if starts_with_a_name { first } else { first.to_ascii_uppercase() });
    first.into_iter().chain(letters).chain(['.']).collect()
}

#[test]
fn a_formula_reads_as_on_paper() {
    let written = |(coefficient_ns, exponent, log_exponent)| {
        let mut model = Model::default();
        (model.constant_ns, model.coefficient_ns) = (3e7, coefficient_ns);
        (model.exponent, model.log_exponent) = (exponent, log_exponent);
        formula(&model, Measure::Time)
    };
    assert_eq!(
        [(0.0, 0.0, 0), (1e3, 0.0, 1), (-1e6, 2.0, 0), (5.0, 7.0 / 3.0, 2)].map(written),
        ["30 ms", "30 ms + 1 µs · log(p)", "30 ms - 1 ms · p²", "30 ms + 5 ns · p^(7/3) log²(p)"]
    );
}

/// The part of a run that its numbers are of.
pub fn region(run: &trace_core::runs::Run) -> String {
    let Some(region) = run.region() else { return "the whole profile".to_owned() };
    let [start, end] = [region.range.start, region.range.end].map(|time| units::duration(time as f64));
    let iterations = region.iterations.map(|count| format!(", {}", units::counted(count as u64, "iteration")));
    format!("{start} to {end}{}", iterations.unwrap_or_default())
}
