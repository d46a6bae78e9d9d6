//! What changed from some runs to others, and whether that is more than noise.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::query::{Account, Part, RegionCost};
use crate::{Error, Result};

/// Without repeats, a change below this share may be noise.
const LIKELY_NOISE: f64 = 0.05;

/// A value over the repeats of one side. A run that lacks it counts as 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub mean: f64,
    pub least: f64,
    pub most: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// `None` if no run of that side has the thing at all.
    pub before: Option<Sample>,
    pub after: Option<Sample>,
}

impl Change {
    fn of<R>([before, after]: [&[R]; 2], value: impl Fn(&R) -> Option<f64>) -> Self {
        let sample = |runs: &[R]| {
            let values: Vec<Option<f64>> = runs.iter().map(&value).collect();
            let all = || values.iter().map(|value| value.unwrap_or(0.0));
            let (least, most) = (all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max));
            values.iter().any(Option::is_some).then(|| Sample {
                mean: all().sum::<f64>() / runs.len() as f64,
                least,
                most,
            })
        };
        Self { before: sample(before), after: sample(after) }
    }

    /// Before and after.
    pub fn means(&self) -> [f64; 2] {
        [self.before, self.after].map(|sample| sample.map_or(0.0, |it| it.mean))
    }

    pub fn amount(&self) -> f64 {
        self.means()[1] - self.means()[0]
    }

    /// Whether the repeats of either side differ among themselves by as much as the two sides do.
    pub fn is_within_spread(&self) -> bool {
        [self.before, self.after]
            .iter()
            .flatten()
            .any(|it| it.most > it.least && self.amount().abs() <= it.most - it.least)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Faster,
    Slower,
    /// Within the spread of the repeats.
    Noise,
    /// Under 5%, and there are no repeats to tell.
    PossiblyNoise,
}

/// One OpenMP region, or one of its loops. Times are for each process that runs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionChange {
    pub name: String,
    pub elapsed_ns: Change,
    /// Without the waiting that locks cause, which is theirs.
    pub imbalance_ns: Change,
    pub lock_ns: Change,
    pub overhead_ns: Change,
    pub loops: Vec<RegionChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// How many runs each side has.
    pub runs: [usize; 2],
    pub processes: [u32; 2],
    pub runtime_ns: Change,
    /// The run time without start-up and flushes, on which the outcome rests.
    pub judged_ns: Change,
    pub outcome: Outcome,
    /// Their amounts add up to the run time's. The judged ones come first, and among those the largest change.
    pub parts: Vec<(Part, Change)>,
    /// Each function's exclusive nanoseconds for each thread, the largest change first.
    pub functions: Vec<(String, Change)>,
    /// Parallel, load balance, communication, serialisation and transfer.
    pub efficiencies: [Change; 5],
    pub regions: Vec<RegionChange>,
}

impl Difference {
    /// Each side is the repeats of one experiment. The error says why they cannot be compared.
    pub fn between(before: &[&Account], after: &[&Account]) -> Result<Self> {
        let sides = [before, after];
        check(sides)?;
        let [parts_before, parts_after]: [Vec<BTreeMap<&Part, f64>>; 2] = sides
            .map(|runs| runs.iter().map(|run| run.parts.iter().map(|(part, time)| (part, *time)).collect()).collect());
        let part = |wanted: &Part| Change::of([&parts_before, &parts_after], |parts| parts.get(wanted).copied());
        let kinds: BTreeSet<&Part> = before.iter().chain(after).flat_map(|run| &run.parts).map(|it| &it.0).collect();
        let mut parts: Vec<(Part, Change)> = kinds.into_iter().map(|kind| (kind.clone(), part(kind))).collect();
        parts.sort_by(|one, other| other.0.is_judged().cmp(&one.0.is_judged()).then(by_size(&one.1, &other.1)));
        let judged_ns =
            Change::of(sides, |run| Some(run.parts.iter().filter(|it| it.0.is_judged()).map(|it| it.1).sum()));
        let has_repeats = before.len().max(after.len()) > 1;
        let outcome = match judged_ns.amount() {
            amount if has_repeats && (judged_ns.is_within_spread() || amount == 0.0) => Outcome::Noise,
            amount if !has_repeats && amount.abs() < LIKELY_NOISE * judged_ns.means()[0] => Outcome::PossiblyNoise,
            ..0.0 => Outcome::Faster,
            _ => Outcome::Slower,
        };
        let factor = |place: usize| {
            Change::of(sides, |run| {
                let it = run.efficiency.as_ref()?;
                [Some(it.parallel), Some(it.load_balance), Some(it.communication), it.serialisation, it.transfer][place]
            })
        };
        Ok(Self {
            runs: sides.map(<[_]>::len),
            processes: sides.map(|runs| runs[0].processes),
            runtime_ns: Change::of(sides, |run| Some(run.duration_ns as f64)),
            judged_ns,
            outcome,
            parts,
            functions: functions(sides),
            efficiencies: std::array::from_fn(factor),
            regions: regions(sides.map(|runs| runs.iter().map(|run| &run.regions.regions[..]).collect())),
        })
    }

    /// By what share the judged time grew.
    pub fn growth(&self) -> f64 {
        self.judged_ns.amount() / self.judged_ns.means()[0].max(1.0)
    }
}

fn by_size(one: &Change, other: &Change) -> std::cmp::Ordering {
    other.amount().abs().total_cmp(&one.amount().abs())
}

fn check(sides: [&[&Account]; 2]) -> Result<()> {
    let why = match sides {
        [[], _] | [_, []] => "a difference needs a run before and a run after".to_owned(),
        _ if let Some([one, other]) =
            sides.iter().flat_map(|runs| runs.array_windows()).find(|[one, other]| one.threads != other.threads) =>
        {
            format!(
                "the repeats of one side must be of the same size, but one has {} threads and another {}",
                one.threads, other.threads
            )
        }
        [[before, ..], [after, ..]] if before.functions.is_empty() != after.functions.is_empty() => {
            "only one of the runs has MPI calls, OpenMP regions or functions, so their times have no parts in common"
                .to_owned()
        }
        [[before, ..], [after, ..]] if !before.functions.is_empty() && !have_a_function_in_common(before, after) => {
            "the runs have no function or MPI call in common, so they seem to be of different programs".to_owned()
        }
        _ => return Ok(()),
    };
    Err(Error::BadQuery(format!("the runs cannot be compared: {why}")))
}

fn have_a_function_in_common(one: &Account, other: &Account) -> bool {
    let names: BTreeSet<&str> = one.functions.iter().map(|function| function.name.as_str()).collect();
    other.functions.iter().any(|function| names.contains(function.name.as_str()))
}

fn functions(sides: [&[&Account]; 2]) -> Vec<(String, Change)> {
    let by_name = |run: &&Account| {
        let mut times: BTreeMap<String, f64> = BTreeMap::new();
        for function in &run.functions {
            *times.entry(function.name.clone()).or_default() += function.exclusive_ns as f64 / f64::from(run.threads);
        }
        times
    };
    let [before, after] = sides.map(|runs| runs.iter().map(by_name).collect::<Vec<_>>());
    let names: BTreeSet<&String> = before.iter().chain(&after).flat_map(BTreeMap::keys).collect();
    let change = |name: &String| (name.clone(), Change::of([&before, &after], |times| times.get(name).copied()));
    let mut changes: Vec<(String, Change)> = names.into_iter().map(change).collect();
    changes.sort_by(|one, other| by_size(&one.1, &other.1));
    changes
}

/// Of the regions or loops of each run on each side, matched by name.
fn regions(sides: [Vec<&[RegionCost]>; 2]) -> Vec<RegionChange> {
    let [before, after]: [Vec<BTreeMap<&str, &RegionCost>>; 2] = sides
        .each_ref()
        .map(|runs| runs.iter().map(|run| run.iter().map(|it| (it.name.as_str(), it)).collect()).collect());
    let mut seen = BTreeSet::new();
    let names =
        sides.iter().flatten().flat_map(|run| run.iter().map(|it| it.name.as_str())).filter(|&name| seen.insert(name));
    let change = |name: &str| {
        let of = |time: fn(&RegionCost) -> u64| {
            Change::of([&before, &after], |run| {
                run.get(name).map(|it| time(it) as f64 / f64::from(it.processes.max(1)))
            })
        };
        RegionChange {
            name: name.to_owned(),
            elapsed_ns: of(|it| it.elapsed_ns),
            imbalance_ns: of(RegionCost::due_to_imbalance_ns),
            lock_ns: of(RegionCost::due_to_locks_ns),
            overhead_ns: of(|it| it.overhead_ns),
            loops: regions(
                [&before, &after]
                    .map(|runs| runs.iter().map(|run| run.get(name).map_or(&[][..], |it| &it.loops)).collect()),
            ),
        }
    };
    names.map(change).collect()
}
