//! Queries of every kind, and whether two traces answer them alike. The tests of the binary use this too.

use std::collections::BTreeSet;
use std::thread;

use serde_json::Value;
use trace_core::model::{Lanes, Level, TimeRange};
use trace_core::query::*;
use trace_core::signal::{CombineFunction, DerivedFunction, Filter, Signal};
use trace_core::{Progress, Trace};

fn colours() -> Colouring {
    Colouring::Categories((0..60).map(|it| [it * 4, 200 - it, 9]).collect())
}

pub fn picture(trace: &Trace) -> TimelineQuery {
    let lanes = Lanes::each(0..trace.outline().hierarchy.rows(Level::Thread));
    TimelineQuery::new(Signal::states(), trace.outline().range(), lanes, [300, 200], colours())
}

/// Some of each kind but `SavePart`, which writes a file.
pub fn requests(trace: &Trace) -> Vec<Request> {
    let whole = trace.outline().range();
    let part = TimeRange::new(whole.end / 3, whole.end / 3 * 2 + 1);
    let mut all = [whole, part].map(|range| [of_signals(trace, range), of_analyses(trace, range)].concat()).concat();
    all.extend(of_moments(trace));
    all.extend([
        ClockViolationsQuery.into(),
        InstanceQuery { value: 1.0, which: Which::Longest }.into(),
        InstanceQuery { value: f64::NAN, which: Which::Nth(0) }.into(),
        InterestQuery(Interest::Iterations).into(),
        ScalascaQuery.into(),
        SliceSearchQuery("e".to_owned()).into(),
        TopologyQuery.into(),
    ]);
    // serde lists the kinds when it meets one that it does not know.
    let listing = serde_json::from_str::<Request>("\"?\"").unwrap_err().to_string();
    let kinds: BTreeSet<String> = listing.split('`').skip(3).step_by(2).map(str::to_owned).collect();
    let kind = |request: &Request| format!("{request:?}").split('(').next().unwrap().to_owned();
    assert_eq!(kinds, all.iter().map(kind).chain(["SavePart".into()]).collect());
    all
}

fn of_signals(trace: &Trace, range: TimeRange) -> Vec<Request> {
    let threads = trace.outline().hierarchy.rows(Level::Thread);
    let (each, calls, amounts) = (Lanes::each(0..threads), Signal::mpi_calls(), Signal::useful_duration());
    // Each of these lanes has rows from all over the trace.
    let mixed = Lanes::grouped((0..3).map(|lane| (0..threads).rev().filter(move |row| row % 3 == lane)));
    let gradient = Gradient { colours: vec![[0; 3], [255; 3]], low: 0.0, high: 1e7, logarithmic: false };
    let by_task = Signal::useful().combined(Level::Task, CombineFunction::Add);
    let amounts_by_task = amounts.clone().combined(Level::Task, CombineFunction::Add);
    let by_cpu = Signal::useful().combined(Level::Cpu, CombineFunction::ActiveThread);
    let relative = Signal::derived(DerivedFunction::Divide, Signal::useful(), Signal::parallelism());
    let timeline = |signal: &Signal, lanes: &Lanes, height, colouring| {
        TimelineQuery::new(signal.clone(), range, lanes.clone(), [97, height], colouring)
    };
    let highlight = Some(Highlight::new(Signal::states(), 1.0, Some(1..threads)));
    let histogram = |spec: HistogramSpec| Request::from(HistogramQuery::new(spec, range));
    let of_messages =
        |signal: &Signal| HistogramSpec { statistic: Statistic::BytesSent, ..HistogramSpec::new(signal.clone()) };
    let planes = Some((Signal::parallelism(), Binning::NAMES));
    let mut all = vec![
        TimelineQuery { range, ..picture(trace) }.into(),
        TimelineQuery { highlight, ..timeline(&calls, &mixed, 40, colours()) }.into(),
        timeline(&Signal::states(), &each, 1, colours()).into(),
        timeline(&Signal::states(), &mixed, 5, colours()).into(),
        timeline(&amounts, &each.slice(1..9), 77, Colouring::Heights(gradient.clone())).into(),
        timeline(&amounts, &mixed, 0, Colouring::Gradient(gradient)).into(),
        CurveQuery::new(relative.clone(), range, mixed.clone(), 30).into(),
        FlagsQuery::new(Filter::default(), range, mixed.clone(), 100).into(),
        histogram(HistogramSpec::new(amounts.clone())),
        histogram(HistogramSpec {
            data: Signal::parallelism(),
            statistic: Statistic::Integral,
            ..HistogramSpec::new(by_task.clone())
        }),
        histogram(HistogramSpec { planes: planes.clone(), ..HistogramSpec::new(calls.clone()) }),
        histogram(HistogramSpec { planes, ..of_messages(&by_task) }),
        histogram(of_messages(&by_cpu)),
        ProfileQuery::new(calls.clone(), range).into(),
        UsualExtentQuery(ValueExtentQuery::new(amounts.clone(), range, each.clone())).into(),
        ValueExtentQuery::new(amounts, range, each.clone()).into(),
    ];
    let of_all = |function| amounts_by_task.clone().combined(Level::Application, function);
    for signal in [
        Signal::parallelism(),
        of_all(CombineFunction::LastChanged),
        of_all(CombineFunction::Minimum).combined(Level::Workload, CombineFunction::Maximum),
    ] {
        all.push(CurveQuery::new(signal.clone(), range, Lanes::each([0]), 30).into());
        all.push(ValueExtentQuery::new(signal, range, Lanes::each([0])).into());
    }
    let others = [Signal::call_stack(threads - 1), Signal::waits(), Signal::clusters(), WhatIf::IDEAL_NETWORK.signal()];
    for signal in [by_task, by_cpu, relative, Signal::call_stacks()].into_iter().chain(others) {
        all.push(timeline(&signal, &each.slice(0..12), 150, colours()).into());
        all.extend([
            CategoriesQuery(signal.clone()).into(),
            RowCountQuery(signal.clone()).into(),
            UsedRowsQuery(signal).into(),
        ]);
    }
    all
}

fn of_analyses(trace: &Trace, range: TimeRange) -> Vec<Request> {
    let (lanes, scope) = (Lanes::each(0..trace.outline().hierarchy.rows(Level::Thread)), Scope::Within(range));
    let mut all = vec![
        AccountQuery(range).into(),
        ArrowsQuery::new(range, lanes, 0..4, 50).into(),
        CallTreeQuery(range).into(),
        ClustersQuery(scope).into(),
        CountsQuery(range).into(),
        CriticalPathQuery::new(range, 300).into(),
        CriticalPathQuery::new(range, 3).into(),
        DevicesQuery(scope).into(),
        EfficiencyQuery(Scope::Exactly(range)).into(),
        EfficiencyCurveQuery { scope, windows: 7 }.into(),
        FindingsQuery(scope).into(),
        FlushesQuery(range).into(),
        FunctionsQuery(range).into(),
        MessagesQuery(range).into(),
        RegionsQuery(range).into(),
        TasksQuery(range).into(),
        UsefulCountersQuery(range).into(),
        WaitSummaryQuery(range).into(),
    ];
    for metric in [Metric::Time, Metric::Measurement, Metric::Propagating, Metric::Cost, Metric::CriticalImbalance] {
        all.push(BreakdownQuery::new(metric, range, None).into());
        all.push(WorstWaitsQuery::new(metric, range, 9).into());
    }
    let metrics = [IterationMetric::Useful, IterationMetric::Bytes, IterationMetric::Wait(Metric::Cost)];
    all.extend(metrics.map(|metric| IterationsQuery::new(range, metric, None).into()));
    let layers = [MatrixLayer::Messages, MatrixLayer::Collectives, MatrixLayer::OneSided];
    all.extend(layers.into_iter().flat_map(|layer| [2, 64].map(|cells| MatrixQuery::new(layer, range, cells).into())));
    let network = Network::Model { latency_ns: 900.0, bytes_per_second: 1e8 };
    let changes =
        [(3, Effect::Faster(2.0)), (4, Effect::Balanced)].map(|(path, effect)| FunctionChange { path, effect });
    let what_ifs = changes.map(|it| WhatIf { function: Some(it), ..WhatIf::default() });
    all.extend(
        what_ifs
            .into_iter()
            .chain([WhatIf { network, function: None }])
            .map(|what_if| PredictionQuery { what_if, range }.into()),
    );
    all
}

/// About the worst waits, and about a thread that the trace lacks.
fn of_moments(trace: &Trace) -> Vec<Request> {
    let whole = trace.outline().range();
    let waits = trace.ask(WorstWaitsQuery::new(Metric::Waiting, whole, 6)).unwrap();
    let moments = waits.iter().map(|wait| (wait.thread, wait.range)).chain([(1, whole), (u32::MAX - 1, whole)]);
    let about = |(thread, range): (u32, TimeRange)| {
        let time = range.start.midpoint(range.end);
        [
            ChainQuery { thread, time }.into(),
            DetailsQuery::new(Signal::mpi_calls(), thread, time).into(),
            DetailsQuery::new(Signal::functions(), thread, time).into(),
            LinksQuery { thread, range }.into(),
            MomentQuery { thread, time }.into(),
        ]
    };
    moments.flat_map(about).collect()
}

/// Several at once, as a window asks. An error comes as its text.
pub fn answers(trace: &Trace, requests: &[Request]) -> Vec<Value> {
    let answer = |request: &Request| match trace.answer(request, &Progress::default()) {
        Ok(answer) => serde_json::to_value(answer).unwrap(),
        Err(error) => error.to_string().into(),
    };
    thread::scope(|scope| {
        let parts = requests.chunks(requests.len().div_ceil(4));
        let asked = Vec::from_iter(parts.map(|part| scope.spawn(move || Vec::from_iter(part.iter().map(answer)))));
        asked.into_iter().flat_map(|part| part.join().unwrap()).collect()
    })
}

/// The answers of a trace, to set others against.
pub struct Expected {
    outline: Value,
    requests: Vec<Request>,
    answers: Vec<Value>,
}

impl Expected {
    pub fn of(trace: &Trace) -> Self {
        let requests = requests(trace);
        Self { outline: serde_json::to_value(trace.outline()).unwrap(), answers: answers(trace, &requests), requests }
    }

    #[track_caller]
    pub fn assert_of(&self, trace: &Trace, context: &str) {
        let outline = difference(&self.outline, &serde_json::to_value(trace.outline()).unwrap(), "outline");
        let answers = self.requests.iter().zip(&self.answers).zip(answers(trace, &self.requests));
        let differences = answers.filter_map(|((request, right), answer)| {
            difference(right, &answer, "").map(|it| format!("{it:.400}\n    of {:.300}", format!("{request:?}")))
        });
        let all = Vec::from_iter(outline.into_iter().chain(differences));
        assert!(all.is_empty(), "{context}: {} answers differ:\n{}", all.len(), all[..all.len().min(4)].join("\n"));
    }
}

/// Sums in another order round differently. That may move a fraction by a millionth, a sum of costs by a nanosecond or
/// two, and a pixel's colour by one step. Anything else must be equal.
fn difference(right: &Value, other: &Value, path: &str) -> Option<String> {
    let is_alike = match (right, other) {
        (Value::Array(right), Value::Array(other)) if right.len() == other.len() => {
            let mut pairs = right.iter().zip(other).enumerate().filter(|(_, (right, other))| right != other);
            return pairs.find_map(|(place, (right, other))| difference(right, other, &format!("{path}[{place}]")));
        }
        (Value::Object(right), Value::Object(other)) if right.keys().eq(other.keys()) => {
            return right.iter().find_map(|(key, right)| difference(right, &other[key], &format!("{path}.{key}")));
        }
        (Value::Number(right), Value::Number(other)) if path.contains(".pixels[") => {
            let [right, other] = [right, other].map(|pixel| pixel.as_u64().unwrap().to_le_bytes());
            right.iter().zip(other).all(|(right, other)| right.abs_diff(other) <= 1)
        }
        (Value::Number(right), Value::Number(other)) if right.is_f64() => {
            let [right, other] = [right, other].map(|it| it.as_f64().unwrap());
            (right - other).abs() <= 1e-6 * right.abs().max(1e-3)
        }
        (Value::Number(right), Value::Number(other)) if ["cost_ns", "gain_ns"].iter().any(|it| path.ends_with(it)) => {
            right.as_u64().unwrap().abs_diff(other.as_u64().unwrap()) <= 2
        }
        _ => right == other,
    };
    (!is_alike).then(|| format!("{path} is {other}, and not {right}"))
}
