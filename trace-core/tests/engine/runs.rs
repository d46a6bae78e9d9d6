//! Scaling studies and filters, from made-up traces and profiles.

#[path = "cubex/calls.rs"]
mod calls;

use crate::cubex;

use std::collections::HashSet;

use crate::common::{Folder, HEADER, open};
use calls::{Call, SOLVER};
use trace_core::Progress;
use trace_core::cube::Profile;
use trace_core::model::TimeRange;
use trace_core::query::Scope;
use trace_core::query::UsefulCountersQuery;
use trace_core::runs::{Calls, Factor, Filter, FilterOptions, Measure, Run, Scaling, ScalingOptions, Verdict};

fn profile(ranks: usize, tree: &[Call]) -> Profile {
    let folder = Folder::with(&[]);
    calls::write(&folder.path("profile.cubex"), ranks, tree);
    Profile::open(&folder.path("profile.cubex"), &Progress::default()).unwrap()
}

/// `main` calls each function once, for its seconds.
fn flat(ranks: usize, functions: &[(&str, f64)]) -> Run {
    let below = functions.iter().map(|&(name, seconds)| (1, name, 1.0, seconds, seconds));
    Run::of_profile(&profile(ranks, &[(0, "main", 1.0, 0.0, 0.0)].into_iter().chain(below).collect::<Vec<_>>()))
        .unwrap()
}

fn over_ranks(runs: &[Run], set: impl FnOnce(&mut ScalingOptions)) -> Result<Scaling, String> {
    let mut options = ScalingOptions::default();
    set(&mut options);
    Scaling::of(&runs.iter().map(|run| (run, run.ranks().into())).collect::<Vec<_>>(), options)
        .map_err(|it| it.to_string())
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-6, "{found} is not {expected}");
}

#[test]
fn repeats_are_averaged_and_the_fastest_growth_takes_over() {
    let run = |(ranks, noise): (usize, f64)| {
        flat(ranks, &[("solve", 100.0 + noise), ("gather", 1.0 + 0.125 * (ranks * ranks) as f64)])
    };
    let runs = [(16, 0.0), (2, 9.0), (1, 0.0), (4, 0.0), (2, -9.0), (8, 0.0)].map(run);
    let scaling = over_ranks(&runs, |options| options.is_weak = true).unwrap();
    let [gather, solve] = &scaling.functions[..] else { panic!("{:?}", scaling.functions) };
    assert_eq!((&*gather.name, gather.model.exponent, gather.takes_over), ("gather", 2.0, true));
    assert_near(gather.projected_ns, 513e9);
    assert_near(gather.projected_share, 513.0 / 613.0);
    assert_eq!((solve.model.coefficient_ns, solve.takes_over), (0.0, false));
    assert_eq!(scaling.warnings, [""; 0]);
    let export = scaling.to_extra_p(&scaling.call_paths);
    assert!(export.starts_with("PARAMETER p\nPOINTS 1 2 4 8 16\nMETRIC time\n"), "{export}");
    assert!(export.contains("REGION main->solve\nDATA 100\nDATA 109 91\nDATA 100\n"), "{export}");
}

#[test]
fn strong_scaling_has_constant_effort() {
    let runs = [2, 4, 8, 16].map(|ranks| flat(ranks, &[("solve", 64.0 / ranks as f64), ("MPI_Bcast", 1.0)]));
    let scaling = over_ranks(&runs, |it| (it.measure, it.target) = (Some(Measure::Effort), Some(1_024.0))).unwrap();
    let shapes: Vec<_> = scaling.functions.iter().map(|it| (&*it.name, it.model.exponent)).collect();
    assert_eq!(shapes, [("MPI_Bcast", 1.0), ("solve", 0.0)]);
    let last = &scaling.points[3];
    assert_near(last.speed_up, 33.0 / 5.0);
    assert_near(last.efficiency[&Factor::ComputationScaling], 1.0);
    assert_near(last.efficiency[&Factor::Global], 0.8);
    assert!(!last.efficiency.contains_key(&Factor::Transfer));
    let [few, far] = &scaling.warnings[..] else { panic!("{:?}", scaling.warnings) };
    assert!(few.contains("only 4 values") && far.contains("64 times"));
    assert_eq!(over_ranks(&runs, |_| ()).unwrap().measure, Measure::Effort);
    assert!(
        over_ranks(&runs, |it| it.measure = Some(Measure::Time))
            .unwrap()
            .warnings
            .iter()
            .any(|it| it.contains("model effort"))
    );
}

#[test]
fn runs_that_are_no_series_are_refused_with_the_reason() {
    let refusal = |runs: &[Run]| over_ranks(runs, |_| ()).unwrap_err();
    let solver = |ranks| flat(ranks, &[("solve", 1.0)]);
    assert!(refusal(&[solver(2)]).contains("at least two"));
    assert!(refusal(&[solver(2), solver(2)]).contains("is 2 in every run"));
    assert!(refusal(&[solver(2), flat(4, &[("render", 1.0)])]).contains("not runs of one program"));
    assert!(refusal(&[solver(2), flat(4, &[("solve", 0.0)])]).contains("no time"));
    let [waiting, working] = ["MPI_Recv", "smooth"].map(|name| [("solve", 1.0), (name, 2.0)]);
    assert!(refusal(&[flat(2, &waiting), flat(4, &working)]).contains("instrumented differently"));
    let twice = solver(2);
    assert!(refusal(&[twice.clone(), twice, solver(4)]).contains("twice"));
    let grown = over_ranks(&[solver(2), flat(4, &[("solve", 1.0), ("balance", 1.0)])], |_| ()).unwrap();
    assert!(grown.warnings.iter().any(|it| it.contains("50% of its time")), "{:?}", grown.warnings);
}

#[test]
fn executables_of_different_names_line_up() {
    let run = |(ranks, root)| {
        Run::of_profile(&profile(ranks, &[(0, root, 1.0, 3.0, 0.0), (1, "MPI_Bcast", 1.0, 1.0, 0.0)])).unwrap()
    };
    let scaling = over_ranks(&[(4, "bt.B.4"), (9, "bt.B.9")].map(run), |_| ()).unwrap();
    let names: Vec<&str> = scaling.call_paths.iter().map(|it| &*it.name).collect();
    assert_eq!(names, ["(program)", "(program)->MPI_Bcast"]);
}

/// Two ranks compute from the start, and then spin in MPI until the end.
fn counted(useful_ns: u32, instructions: u32, cycles: u32) -> trace_core::Trace {
    let rank = |rank: u32| {
        format!(
            "1:0:1:{rank}:1:0:{useful_ns}:1\n1:0:1:{rank}:1:{useful_ns}:1000:15\n\
             2:0:1:{rank}:1:{useful_ns}:42000050:{instructions}:42000059:{cycles}\n\
             2:0:1:{rank}:1:1000:42000050:7777:42000059:9999\n"
        )
    };
    open(&format!("{HEADER}{}{}", rank(1), rank(2)))
}

#[test]
fn counters_of_useful_work_split_computation_scaling() {
    let traces = [counted(400, 1_000, 1_000), counted(800, 1_250, 1_600)];
    let counters = traces[0].ask(UsefulCountersQuery(TimeRange::ALL)).unwrap().unwrap();
    assert_eq!((counters.instructions, counters.cycles), (2_000.0, Some(2_000.0)));
    let [first, second] = traces.each_ref().map(|trace| Run::of_trace(trace, Scope::Within(TimeRange::ALL)).unwrap());
    let scaling = Scaling::of(&[(&first, 1.0), (&second, 2.0)], ScalingOptions::default()).unwrap();
    for (factor, expected) in [
        (Factor::Parallel, 0.8),
        (Factor::Global, 0.4),
        (Factor::ComputationScaling, 0.5),
        (Factor::InstructionScaling, 0.8),
        (Factor::IpcScaling, 1_250.0 / 1_600.0),
        (Factor::FrequencyScaling, 0.8),
    ] {
        assert_near(scaling.points[1].efficiency[&factor], expected);
    }
}

#[test]
fn a_filter_excludes_only_what_is_frequent_short_and_on_no_important_path() {
    let filter = Filter::of(&Calls::of_profile(&profile(4, &SOLVER)).unwrap(), FilterOptions::default());
    let verdict = |name: &str| filter.functions.iter().find(|it| it.name == name).unwrap().verdict;
    use Verdict::*;
    assert_eq!(
        ["report", "solve", "kernel", "rebuild", "ensure", "poll", "MPI_Test"].map(verdict),
        [Rare, NotShort, LargeTotal, LongVisit, LeadsToLarge, LeadsToParallel, NotFilterable]
    );
    assert_eq!(filter.without_filter.visits - filter.with_filter.visits, 4 * 6_200_000);
    assert_eq!(filter.without_filter.bytes_per_rank - filter.with_filter.bytes_per_rank, 24 * 6_200_000);
    assert_near(filter.without_filter.overhead_ns - filter.with_filter.overhead_ns, 200.0 * 6.2e6);
    let text = filter.to_score_p();
    let rules: Vec<&str> = text.lines().filter(|line| !line.starts_with('#')).map(str::trim).collect();
    assert_eq!(
        rules.join("|"),
        r"SCOREP_REGION_NAMES_BEGIN|EXCLUDE|cached|double&\ Grid::operator\[\](int)|lookup|norm_|EXCLUDE MANGLED|norm_|SCOREP_REGION_NAMES_END"
    );
}

#[test]
fn a_trace_knows_its_longest_visits() {
    let mut run = crate::common::run::Run::new(1);
    for visit in 0..2_000 {
        run.work(0, "steady", 50).work(0, "spiky", if visit == 7 { 9_000 } else { 40 }).work(0, "long", 20_000);
    }
    let options = FilterOptions { keep_single_ns: 9_000, ..FilterOptions::default() };
    let filter = Filter::of(&Calls::of_trace(&run.open(), TimeRange::ALL).unwrap(), options);
    assert_eq!(filter.excluded().map(|it| &*it.name).collect::<Vec<_>>(), ["steady"]);
}

#[test]
fn no_caller_of_a_long_visit_or_of_mpi_is_ever_excluded() {
    let mut excluded_in_all = 0;
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut tree: Vec<Call> = vec![(0, "main", 1.0, 100.0, 0.0)];
        for _ in 0..random.usize(..20) {
            let name = ["a", "b", "c", "d", "e", "f", "g", "MPI_Test"][random.usize(..8)];
            let depth = random.usize(1..=tree[tree.len() - 1].0 + 1);
            tree.push((depth, name, 1e5, 1e-3, if random.u8(..12) == 0 { 1.0 } else { 0.0 }));
        }
        let filter = Filter::of(&Calls::of_profile(&profile(2, &tree)).unwrap(), FilterOptions::default());
        let is_important = |name: &str| name == "MPI_Test" || tree.iter().any(|it| it.1 == name && it.4 > 0.0);
        let (mut stack, mut kept) = (Vec::new(), HashSet::from(["main"]));
        for &(depth, name, ..) in &tree {
            stack.truncate(depth);
            stack.push(name);
            kept.extend(stack.iter().filter(|_| is_important(name)));
        }
        assert!(
            filter.functions.iter().all(|it| (it.verdict != Verdict::Excluded) == kept.contains(&*it.name)),
            "{seed}"
        );
        excluded_in_all += filter.excluded().count();
    }
    assert!(excluded_in_all > 100);
}
