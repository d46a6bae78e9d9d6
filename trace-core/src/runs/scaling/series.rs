//! Lines up the functions and the call paths of several runs by their names.

use rustc_hash::FxHashMap;

use crate::model::FunctionGroup;
use crate::runs::Run;

/// Deeper calls count towards their caller at this depth, or a recursion's names would grow with its square.
const MOST_DEPTH: usize = 64;

/// The time in no recorded function. In a trace of MPI calls alone, it is the computation.
const OUTSIDE: &str = "(outside functions)";

pub const PROGRAM: &str = "(program)";

pub struct Series {
    pub name: String,
    pub group: FunctionGroup,
    /// For each run, over all its threads. It is 0 in a run that lacks the function.
    pub totals_ns: Vec<f64>,
}

impl Series {
    fn empty(name: String, group: FunctionGroup, runs: usize) -> Self {
        Self { name, group, totals_ns: vec![0.0; runs] }
    }
}

/// Score-P names the root after the executable, which is often built anew for each size. If the roots' names differ,
/// returns copies of the runs in which they are one.
pub fn with_one_root(runs: &[(&Run, f64)]) -> Option<Vec<Run>> {
    let is_program = |run: &Run| match &run.calls.paths[..] {
        [root, next, ..] => root.group == FunctionGroup::Application && next.parent == Some(0),
        _ => false,
    };
    let is_everywhere = |name: &str| runs.iter().all(|(run, _)| run.calls.paths.iter().any(|path| path.name == name));
    let renamed = |(run, _): &(&Run, f64)| {
        let mut run = Run::clone(run);
        run.calls.paths[0].name = PROGRAM.to_owned();
        run
    };
    let roots_differ = runs.iter().all(|(run, _)| is_program(run) && !is_everywhere(&run.calls.paths[0].name));
    roots_differ.then(|| runs.iter().map(renamed).collect())
}

pub fn of_whole_run(runs: &[(&Run, f64)]) -> Series {
    let totals_ns = runs.iter().map(|(run, _)| run.calls.effort_ns()).collect();
    Series { name: "(whole run)".to_owned(), group: FunctionGroup::Application, totals_ns }
}

pub fn of_functions(runs: &[(&Run, f64)]) -> Vec<Series> {
    let mut by_name: FxHashMap<&str, Series> = FxHashMap::default();
    for (place, (run, _)) in runs.iter().enumerate() {
        for path in &run.calls.paths {
            let empty = || Series::empty(path.name.clone(), path.group, runs.len());
            by_name.entry(&path.name).or_insert_with(empty).totals_ns[place] += path.exclusive_ns;
        }
    }
    completed(by_name.into_values(), runs)
}

pub fn of_call_paths(runs: &[(&Run, f64)]) -> Vec<Series> {
    let mut all: Vec<Series> = Vec::new();
    let mut by_caller: FxHashMap<(Option<usize>, &str), usize> = FxHashMap::default();
    for (place, (run, _)) in runs.iter().enumerate() {
        // The series and the depth of each of this run's paths.
        let mut found: Vec<(usize, usize)> = Vec::with_capacity(run.calls.paths.len());
        for path in &run.calls.paths {
            let (series, depth) = match path.parent.map(|parent| found[parent]) {
                Some(deepest @ (_, MOST_DEPTH)) => deepest,
                caller => {
                    let series = by_caller.entry((caller.map(|it| it.0), &path.name)).or_insert_with(|| {
                        // `operator->` must not read as a call.
                        let own = path.name.replace("->", "- >");
                        let name = caller.map_or(own.clone(), |(caller, _)| format!("{}->{own}", all[caller].name));
                        all.push(Series::empty(name, path.group, runs.len()));
                        all.len() - 1
                    });
                    (*series, caller.map_or(1, |(_, depth)| depth + 1))
                }
            };
            all[series].totals_ns[place] += path.exclusive_ns;
            found.push((series, depth));
        }
    }
    completed(all.into_iter(), runs)
}

/// Adds the time outside functions, so that the series add up to the run, and drops those without any time.
fn completed(all: impl Iterator<Item = Series>, runs: &[(&Run, f64)]) -> Vec<Series> {
    let rest = |run: &Run| run.calls.effort_ns() - run.calls.paths.iter().map(|path| path.exclusive_ns).sum::<f64>();
    let totals_ns = runs.iter().map(|(run, _)| rest(run).max(0.0)).collect();
    let outside = Series { name: OUTSIDE.to_owned(), group: FunctionGroup::Application, totals_ns };
    all.chain([outside]).filter(|series| series.totals_ns.iter().any(|&total| total >= 1.0)).collect()
}
