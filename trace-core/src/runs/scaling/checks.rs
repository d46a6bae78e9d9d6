//! Why runs are no series, and why a model may mislead.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::model::LEAST_POINTS_FOR_A_TERM;
use super::series::PROGRAM;
use super::{Factor, Measure, Modelled, Quality, Scaling, ScalingOptions};
use crate::model::FunctionGroup;
use crate::runs::Run;

/// Extra-P asks for as many.
const ENOUGH_POINTS: usize = 5;

/// A projection is far from this many times the largest run.
const FAR: f64 = 8.0;

/// A function with this share of the time is worth a warning.
const NOTABLE_SHARE: f64 = 0.1;

/// Any term stays finite over these.
const PARAMETERS: std::ops::RangeInclusive<f64> = 1e-9..=1e15;

/// Why some runs cannot be compared, in a sentence that names them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Incomparable(String);

/// The shortest ends of the paths that tell them apart, since every Score-P run is a `profile.cubex`.
pub fn distinct_names(paths: &[&Path]) -> Vec<String> {
    let name = |path: &&Path| {
        let parts: Vec<_> = path.iter().collect();
        let mut ends = (0..parts.len()).rev().map(|start| parts[start..].iter().collect::<PathBuf>());
        let end = ends.find(|end| paths.iter().all(|other| other == path || !other.ends_with(end)));
        end.as_deref().unwrap_or(path).display().to_string()
    };
    paths.iter().map(name).collect()
}

/// `runs` are in the order of their parameters.
pub fn refuse(runs: &[(&Run, f64)], names: &[String], options: ScalingOptions) -> Result<(), Incomparable> {
    let refusal = |why: String| Err(Incomparable(why));
    let [(first, least), .., (_, largest)] = runs else {
        return refusal("scaling needs at least two runs of one program, and a model needs five".to_owned());
    };
    if let Some(target) = options.target.filter(|target| !PARAMETERS.contains(target)) {
        return refusal(format!("the target must be a positive number up to 1e15, not {target}"));
    }
    let functions: Vec<_> = runs.iter().map(|(run, _)| own_functions(run)).collect();
    for (place, ((run, parameter), name)) in runs.iter().zip(names).enumerate() {
        if !PARAMETERS.contains(parameter) {
            return refusal(format!("{name}: the parameter must be a positive number up to 1e15, not {parameter}"));
        }
        if run.calls.runtime_ns <= 1.0 {
            return refusal(format!("{name} holds no time to compare"));
        }
        if runs[..place].iter().any(|(earlier, _)| earlier.path == run.path) {
            return refusal(format!("{name} is given twice; a repeat is another run"));
        }
        let own = &functions[place];
        let is_foreign = |other: &FxHashSet<&str>| !own.is_empty() && !other.is_empty() && own.is_disjoint(other);
        if let Some(other) = functions[..place].iter().position(is_foreign) {
            let other = &names[other];
            return refusal(format!(
                "{other} and {name} share none of their own functions, so they are not runs of one program"
            ));
        }
    }
    let shares = foreign_shares(runs);
    let mut pairs = (0..runs.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    if let Some((one, other)) = pairs.find(|&(one, other)| shares[one][other].min(shares[other][one]) > 0.5) {
        return refusal(format!(
            "{} and {} each spend most of their time in functions that the other lacks, so they are different \
             programs, or instrumented differently",
            names[one], names[other]
        ));
    }
    if least == largest {
        let differ_in_threads = runs.iter().any(|(run, _)| run.threads() != first.threads());
        let example = if differ_in_threads { "its number of threads" } else { "its problem size" };
        return refusal(format!(
            "the parameter is {least} in every run, so nothing scales; add runs on other numbers of ranks, or give \
             each run a parameter, such as {example}"
        ));
    }
    Ok(())
}

/// Those that tell one program from another.
fn own_functions(run: &Run) -> FxHashSet<&str> {
    const IN_ANY_PROGRAM: [&str; 8] =
        [PROGRAM, "PARALLEL", "main", "??", "MAIN__", "_start", "Unresolved", "_NOT_Found"];
    let own = run.calls.paths.iter().filter(|path| path.group == FunctionGroup::Application);
    own.map(|path| path.name.as_str()).filter(|name| !IN_ANY_PROGRAM.contains(name)).collect()
}

pub fn model_warnings(scaling: &Scaling) -> Vec<String> {
    let all = [
        too_few_points(scaling),
        too_far(scaling),
        listed(scaling, |it| it.fit.quality == Quality::Poor)
            .map(|names| format!("no model fits {names} well, so do not rely on the projection")),
        listed(scaling, |it| it.model.formula_at(scaling.target) < 0.0)
            .map(|names| format!("the model of {names} falls below zero before the target, and counts as zero there")),
    ];
    all.into_iter().flatten().collect()
}

pub fn series_warnings(scaling: &Scaling, runs: &[(&Run, f64)], names: &[String]) -> Vec<String> {
    let all = [
        unlike_regions(runs, names),
        wrong_kind(scaling),
        runs.iter().zip(names).find(|((run, _), _)| run.format != runs[0].0.format).map(|(_, name)| {
            format!(
                "{} and {name} are of different formats, whose tools measure and disturb a run differently",
                names[0]
            )
        }),
        unlike_functions(runs, names),
    ];
    all.into_iter().flatten().collect()
}

fn unlike_regions(runs: &[(&Run, f64)], names: &[String]) -> Option<String> {
    let mut counts = runs.iter().zip(names).filter_map(|((run, _), name)| Some((name, run.region?.iterations?)));
    let (first, count) = counts.next()?;
    let (other, differing) = counts.find(|it| it.1 != count)?;
    Some(format!(
        "{first} has {count} iterations and {other} has {differing}, so their regions may hold different work"
    ))
}

fn too_few_points(scaling: &Scaling) -> Option<String> {
    let count = scaling.points.len();
    let outcome =
        if count < LEAST_POINTS_FOR_A_TERM { "every model is only the mean" } else { "noise can decide a model" };
    (count < ENOUGH_POINTS)
        .then(|| format!("with only {count} values of the parameter, {outcome}; measure at least {ENOUGH_POINTS}"))
}

fn too_far(scaling: &Scaling) -> Option<String> {
    let reach = scaling.target / scaling.points.last()?.parameter;
    (reach > FAR).then(|| {
        format!("the target is {reach:.0} times the largest run; no model knows of effects that begin on the way")
    })
}

/// Whether the measurements look more like the other kind of scaling, judged halfway between the two on a log scale.
fn wrong_kind(scaling: &Scaling) -> Option<String> {
    let last = scaling.points.last().filter(|last| last.ideal_speed_up > 1.0)?;
    let halfway = last.ideal_speed_up.sqrt();
    if scaling.measure == Measure::Time && last.runtime_ns * halfway < scaling.points[0].runtime_ns {
        return Some("the run time falls as in strong scaling, which no model can follow far; model effort".to_owned());
    }
    let computation = last.efficiency.get(&Factor::ComputationScaling).filter(|_| !scaling.is_weak)?;
    (computation * halfway < 1.0)
        .then(|| "the computation grows with the threads; if the problem does too, choose weak scaling".to_owned())
}

fn listed(scaling: &Scaling, has_fault: impl Fn(&Modelled) -> bool) -> Option<String> {
    let notable = scaling.functions.iter().filter(|it| it.measured_share.max(it.projected_share) >= NOTABLE_SHARE);
    let names: Vec<&str> = notable.filter(|it| has_fault(it)).map(|it| it.name.as_str()).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// Names the first run that spends notable time in functions that another lacks.
fn unlike_functions(runs: &[(&Run, f64)], names: &[String]) -> Option<String> {
    foreign_shares(runs).into_iter().zip(names).find_map(|(shares, name)| {
        let (share, other) = shares.into_iter().zip(names).find(|(share, _)| *share >= NOTABLE_SHARE)?;
        let percent = share * 100.0;
        Some(format!(
            "{name} spends {percent:.0}% of its time in functions that {other} lacks; they count as zero there"
        ))
    })
}

/// For each run, the share of its time in functions that each of the runs lacks.
fn foreign_shares(runs: &[(&Run, f64)]) -> Vec<Vec<f64>> {
    let known: Vec<FxHashSet<&str>> =
        runs.iter().map(|(run, _)| run.calls.paths.iter().map(|path| path.name.as_str()).collect()).collect();
    let share = |run: &Run, known: &FxHashSet<&str>| {
        let foreign = run.calls.paths.iter().filter(|path| !known.contains(path.name.as_str()));
        foreign.map(|path| path.exclusive_ns).sum::<f64>() / run.calls.effort_ns()
    };
    runs.iter().map(|(run, _)| known.iter().map(|known| share(run, known)).collect()).collect()
}
