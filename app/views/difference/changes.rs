//! A difference in words and tables.

use trace_core::model::units;
use trace_core::query::Part;
use trace_core::runs::{Change, Difference, Outcome, RegionChange, Sample};

pub fn verdict(difference: &Difference) -> String {
    let [before, after] =
        [difference.judged_ns.before, difference.judged_ns.after].map(|it| sample(it, units::duration));
    let change = units::change(difference.growth());
    let judgement = match difference.outcome {
        Outcome::Faster => format!("Faster, {change}"),
        Outcome::Slower => format!("Slower, {change}"),
        Outcome::Noise => format!("The change of {change} is noise, within the spread of the repeats"),
        _ => format!("The change of {change} may be noise: it is under 5%, and there are no repeats"),
    };
    let [one, other] = difference.processes;
    let sizes = if one == other {
        String::new()
    } else {
        format!(" The runs have {one} and {other} processes, so times are for the mean thread.")
    };
    format!("{judgement}. Without start-up and trace flushes, {before} became {after}.{sizes}")
}

/// With half its spread, if there are repeats that differ.
pub fn sample(sample: Option<Sample>, format: fn(f64) -> String) -> String {
    match sample {
        None => "none".to_owned(),
        Some(it) if it.most > it.least => format!("{} ± {}", format(it.mean), format((it.most - it.least) / 2.0)),
        Some(it) => format(it.mean),
    }
}

pub fn signed(amount: f64, format: fn(f64) -> String) -> String {
    format!("{}{}", if amount < 0.0 { "-" } else { "+" }, format(amount.abs()))
}

pub fn amount(change: &Change, format: fn(f64) -> String) -> String {
    format!("{}{}", signed(change.amount(), format), if change.is_within_spread() { " (noise)" } else { "" })
}

pub fn part_name(part: &Part) -> &str {
    match part {
        Part::Computation(name) => name.as_deref().unwrap_or("Computation in no named function"),
        Part::Waiting(pattern) => pattern.title(),
        Part::Transfer => "Transfer",
        Part::OpenMpOverhead => "OpenMP overhead",
        Part::StartUp => "Start-up (not judged)",
        Part::Flushes => "Trace flushes (not judged)",
        Part::GpuOverhead => "GPU calls",
        Part::MpiOverhead => "MPI overhead",
        Part::Io => "I/O",
        Part::Unexplained => "Unexplained",
        Part::Unused => "Threads not running",
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    Parts,
    Functions,
    Efficiencies,
    Regions,
}

impl Table {
    /// The first is the headings. A loop's name is indented.
    pub fn rows(self, difference: &Difference) -> Vec<Vec<String>> {
        let row = |name: &str, change: &Change, format: fn(f64) -> String| {
            vec![name.to_owned(), sample(change.before, format), sample(change.after, format), amount(change, format)]
        };
        let factors = ["Parallel efficiency", "  Load balance", "  Communication", "  Serialisation", "  Transfer"];
        let (title, rows): (&str, Vec<Vec<String>>) = match self {
            Self::Parts => {
                let parts = difference.parts.iter().map(|(part, change)| row(part_name(part), change, units::duration));
                (
                    "Time of the mean thread",
                    parts.chain([row("Run time", &difference.runtime_ns, units::duration)]).collect(),
                )
            }
            Self::Functions => {
                ("Function", difference.functions.iter().map(|(name, it)| row(name, it, units::duration)).collect())
            }
            Self::Efficiencies => {
                let known =
                    factors.iter().zip(&difference.efficiencies).filter(|(_, it)| it.before.or(it.after).is_some());
                ("Factor", known.map(|(name, change)| row(name, change, units::percent)).collect())
            }
            Self::Regions => {
                let line = |indent: &str, it: &RegionChange| {
                    let losses =
                        [&it.imbalance_ns, &it.lock_ns, &it.overhead_ns].map(|loss| amount(loss, units::duration));
                    [row(&format!("{indent}{}", it.name), &it.elapsed_ns, units::duration), losses.to_vec()].concat()
                };
                let with_loops = |region: &RegionChange| {
                    let loops = region.loops.iter().filter(|_| region.loops.len() > 1).map(|it| line("  ", it));
                    [line("", region)].into_iter().chain(loops).collect::<Vec<_>>()
                };
                ("Region or loop", difference.regions.iter().flat_map(with_loops).collect())
            }
        };
        let headings = [title, "Before", "After", "Change", "Imbalance", "Locks", "Overhead"];
        let headings = headings[..if self == Self::Regions { 7 } else { 4 }].iter().map(|it| it.to_string()).collect();
        [headings].into_iter().chain(rows).collect()
    }
}
