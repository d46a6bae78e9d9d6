//! Paraver's configurations and functions. The expected reports are what `paramedir` 4.11 writes for the same files.

use std::fs;

use crate::common::Folder;
use trace_core::cfg::{Config, HistogramConfig, ReportOptions, TimelineConfig};
use trace_core::model::{Level, TimeRange};
use trace_core::query::{Binning, HistogramQuery, HistogramSpec, Statistic};
use trace_core::signal::*;
use trace_core::{Error, Trace};

const PRV: &str = "#Paraver (01/01/2026 at 00:00):100_ns:1(2):1:2(1:1,1:1),0\n\
    1:1:1:1:1:0:40:1\n1:2:1:2:1:0:20:1\n2:1:1:1:1:10:7:3\n2:1:1:1:1:20:7:5\n1:2:1:2:1:20:60:3\n\
    3:1:1:1:1:25:28:2:1:2:1:20:60:64:9\n2:1:1:1:1:30:7:0\n1:1:1:1:1:40:100:4\n2:1:1:1:1:50:7:0\n1:2:1:2:1:60:100:1\n";
const PCF: &str = "STATES\n1 Running\n3 Waiting\n4 Sending\n\nEVENT_TYPE\n0 7 Phase\nVALUES\n3 outer [a.c]\n5 inner\n";

struct Bench {
    folder: Folder,
    trace: Trace,
}

impl Bench {
    fn new() -> Self {
        let folder = Folder::with(&[("t.prv", PRV.as_bytes()), ("t.pcf", PCF.as_bytes())]);
        Self { trace: folder.open("t.prv"), folder }
    }

    fn load(&self, text: impl AsRef<[u8]>) -> trace_core::Result<Config> {
        fs::write(self.folder.path("v.cfg"), text).unwrap();
        Config::load(&self.folder.path("v.cfg"), self.trace.outline())
    }

    fn report(&self, config: &Config) -> String {
        let options = ReportOptions { trace_units: true, ..ReportOptions::default() };
        fs::read_to_string(
            self.trace.write_report(config, options, &self.folder.path("out.csv"), &self.trace.inputs()).unwrap(),
        )
        .unwrap()
    }

    /// The steps of one row, each as `START=VALUE`.
    fn steps(&self, signal: Signal, row: &str) -> String {
        let mut config = Config::default();
        config.timelines.push(TimelineConfig::new("view".to_owned(), signal));
        let report = self.report(&config);
        let lines = report
            .lines()
            .map(|line| line.split('\t').collect::<Vec<_>>())
            .filter(|cells| cells[0] == row && cells[2] != "0");
        lines.map(|cells| format!("{}={}", cells[1], cells[3].parse::<f64>().unwrap())).collect::<Vec<_>>().join(" ")
    }
}

fn phases(function: ThreadFunction) -> Signal {
    Signal::of_events(function, 7)
}

fn window(function: &str, more: &str) -> String {
    format!(
        "window_name A view\nwindow_type single\nwindow_units Nanoseconds\n\
         window_selected_functions {{ 2, {{ {{thread, {function}}}, {{evt_type, =}} }} }}\n{more}\n"
    )
}

#[test]
fn thread_functions() {
    let bench = Bench::new();
    let messages = |function: ThreadFunction| Signal::thread(function, Filter::default());
    let cases = [
        (phases(ThreadFunction::NextEventValue), "1.1.1", "0=3 10=5 20=0 30=0 50=0"),
        (phases(ThreadFunction::TimeBetweenEvents), "1.1.1", "0=0 10=10 20=10 30=20 50=0"),
        (phases(ThreadFunction::LastEventRate), "1.1.1", "0=0 10=0.3 20=0.5 30=0 50=0"),
        (phases(ThreadFunction::EventBytes), "1.1.1", "0=0 10=0 20=64 30=0 50=0"),
        (messages(ThreadFunction::ReceiveBytesInTransit), "1.2.1", "0=0 20=0 25=64 60=0"),
        (messages(ThreadFunction::SendBandwidth), "1.1.1", "0=0 20=0 25=1.83 60=0"),
        (messages(ThreadFunction::LastTag), "1.2.1", "0=0 60=9"),
        (messages(ThreadFunction::SendPartner), "1.1.1", "0=0 25=2"),
        (Signal::thread(ThreadFunction::StateDuration.with(&[&[3.0]]), Filter::default()), "1.2.1", "0=0 20=40 60=0"),
    ];
    for (signal, row, expected) in cases {
        assert_eq!(bench.steps(signal.clone(), row), expected, "{:?}", signal.source().0);
    }
}

#[test]
fn compose_level_and_derived_functions() {
    let bench = Bench::new();
    let values = || phases(ThreadFunction::LastEventValue);
    let by_task = |signal: Signal| signal.combined(Level::Task, CombineFunction::Add);
    let cases = [
        (values().composed(ComposeFunction::Stacked), "1.1.1", "0=0 10=3 20=5 30=3 50=0"),
        (
            values()
                .composed(ComposeFunction::Sign)
                .composed(ComposeFunction::JoinBursts)
                .composed(ComposeFunction::BurstTime),
            "1.1.1",
            "0=10 10=20 30=70",
        ),
        (values().composed(ComposeFunction::Timer.with(&[&[14.0]])), "1.1.1", "0=0 10=3 20=5 24=0 30=0 50=0"),
        (
            by_task(Signal::states()).combined(Level::Application, CombineFunction::Average),
            "1",
            "0=1 20=2 40=3.5 60=2.5",
        ),
        (
            Signal::states()
                .combined(Level::Cpu, CombineFunction::ActiveThread)
                .combined(Level::Node, CombineFunction::Maximum),
            "0",
            "0=1 20=3 40=4 60=4",
        ),
        (
            Signal::derived(DerivedFunction::Divide, Signal::useful(), Signal::parallelism()),
            "1.1.1",
            "0=0.5 20=1 40=0 60=0",
        ),
        (Signal::derived(DerivedFunction::ControlledAdd, values(), Signal::states()), "1.1.1", "0=8 40=0"),
        (
            Signal::derived(
                DerivedFunction::Add,
                Operand { signal: values(), factor: 2.0, shift: 1 },
                Signal::useful(),
            ),
            "1.1.1",
            "0=7 10=11 20=1 30=1 40=0 50=0",
        ),
    ];
    for (place, (signal, row, expected)) in cases.into_iter().enumerate() {
        assert_eq!(bench.steps(signal, row), expected, "case {place}");
    }
}

#[test]
fn a_table_in_three_dimensions_is_reported_as_paraver_does() {
    let bench = Bench::new();
    let windows = window("State As Is", "window_filter_module evt_type 1 7")
        + &window("Last Evt Val", "window_filter_module evt_type 1 7");
    let table = "< NEW ANALYZER2D >\nAnalyzer2D.ControlWindow: 1\nAnalyzer2D.Statistic: Time\nAnalyzer2D.HideCols: True\n\
                 Analyzer2D.AnalysisLimits: Alltrace\nAnalyzer2D.3D_ControlWindow: 2\n";
    let plane = |name: &str| {
        let totals = ["Total", "Average", "Maximum", "Minimum"].map(|total| format!("{total}\t10.00\t\n")).concat();
        format!(
            "{name}\n\tRunning\t\nTHREAD 1.1.1\t10.00\t\nTHREAD 1.2.1\t0.00\t\n\n{totals}StDev\t0.00\t\nAvg/Max\t1.00\t\n\n"
        )
    };
    assert_eq!(bench.report(&bench.load(windows + table).unwrap()), plane("outer ") + &plane("inner"));
}

#[test]
fn statistics_of_bursts_and_of_messages() {
    let bench = Bench::new();
    let first_cell = |statistic: Statistic| {
        let mut spec = HistogramSpec::new(Signal::states());
        (spec.columns, spec.data, spec.statistic) = (Binning::NAMES, phases(ThreadFunction::LastEventValue), statistic);
        bench.trace.ask(HistogramQuery::new(spec, TimeRange::ALL)).unwrap().planes[0].cells[0].value
    };
    use Statistic::*;
    let statistics = [
        Time,
        PercentOfTime,
        Bursts,
        Integral,
        Average,
        NonzeroAverage,
        Maximum,
        AveragePerNonzeroBurst,
        Sends,
        BytesSent,
        Receives,
    ];
    assert_eq!(statistics.map(first_cell), [40.0, 40.0, 4.0, 80.0, 2.0, 4.0, 5.0, 4.0, 1.0, 64.0, 0.0]);
}

#[test]
fn a_label_overrules_the_number_of_an_event_type() {
    let bench = Bench::new();
    for label in ["Phase", "Ph*e"] {
        let config = bench.load(window(
            "Last Evt Val",
            &format!("window_filter_module evt_type 1 99\nwindow_filter_module evt_type_label 1 \"{label}\""),
        ));
        assert_eq!(config.unwrap().timelines[0].signal, phases(ThreadFunction::LastEventValue));
    }
}

#[test]
fn what_is_wrong_or_missing_is_named() {
    let bench = Bench::new();
    let refusal = |text: String| bench.load(text).unwrap_err().to_string();
    assert!(
        refusal(window("Guess", ""))
            .ends_with("v.cfg: line 4: window_selected_functions: there is no function \"Guess\" for this place")
    );
    assert!(
        refusal(window("Useful", "window_filter_module evt_type 2 7"))
            .contains("line 5: window_filter_module: 2 values are promised and 1 given")
    );
    assert!(
        refusal("window_name D\nwindow_type composed\nwindow_operation add\nwindow_identifiers 1 1\n".into())
            .contains("there is no window 1 before it")
    );
    assert!(refusal("hello".into()).contains("it describes no window"));

    let lacking = bench.load(window("Last Evt Val", "window_filter_module evt_type 2 8 9")).unwrap_err();
    assert!(matches!(lacking, Error::NothingToShow { .. }) && lacking.to_string().contains("types 8, 9"));
    let partly = bench
        .load(window(
            "Last Evt Val",
            "window_filter_module evt_type 2 7 9\n< NEW ANALYZER2D >\nAnalyzer2D.ControlWindow: 4",
        ))
        .unwrap();
    assert!(
        partly.warnings[0].ends_with("line 7: there is no window 4; the table is left out")
            && partly.warnings[1].ends_with("types 9")
    );
}

#[test]
fn a_view_that_names_no_event_type_lacks_none() {
    let bench = Bench::new();
    let config = bench.load("window_name W\nwindow_type single\n").unwrap();
    assert!(config.warnings.is_empty());
    assert_eq!(bench.steps(config.timelines[0].signal.clone(), "1.1.1"), "0=1 40=4");
}

#[test]
fn windows_that_double_one_another_are_refused_quickly() {
    let double = |id: usize| {
        format!("window_name D\nwindow_type composed\nwindow_operation add\nwindow_identifiers {id} {id}\n")
    };
    let text = window("Useful", "window_filter_module evt_type 1 7") + &(1..80).map(double).collect::<String>();
    assert!(Bench::new().load(text).unwrap_err().to_string().contains("more than 500 functions"));
}

#[test]
fn a_configuration_is_the_same_however_it_was_saved() {
    let bench = Bench::new();
    let text = window("Last Evt Val", "window_filter_module evt_type 1 7\nwindow_level task");
    let clean = bench.load(&text).unwrap();
    assert_eq!(
        bench
            .load(format!("\u{feff}{}", text.replace('\n', " \r\n").replace("window_level ", "window_level\t")))
            .unwrap(),
        clean
    );
    assert_eq!(
        bench.load(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(),
        clean
    );
}

fn random_signal(random: &mut fastrand::Rng, depth: u32) -> Signal {
    fn call<F: Function>(random: &mut fastrand::Rng, fits: impl Fn(F) -> bool) -> Call<F> {
        let functions: Vec<F> = F::ALL.iter().copied().filter(|&function| fits(function)).collect();
        let mut call: Call<F> = random.choice(functions).unwrap().into();
        call.parameters.iter_mut().for_each(|list| *list = vec![random.u8(1..5).into(), random.u8(1..5).into()]);
        call
    }
    let unit = TimeUnit::ALL[random.usize(..2)];
    if depth == 0 {
        let mut filter = Filter::default();
        (filter.physical, filter.senders) = (random.bool(), Test::new(Comparison::Equal, [random.u8(1..3)]));
        return Signal::Thread { call: call(random, ThreadFunction::is_paravers), filter: Box::new(filter), unit };
    }
    let input = random_signal(random, depth - 1);
    match (random.u8(..6), input.level().above()) {
        (0, Some(level)) => input.combined(level, call(random, |it: CombineFunction| !it.is_for_cpus())),
        (1, _) if input.level() == Level::Thread => {
            let second = Operand { signal: random_signal(random, depth / 2), factor: 0.5, shift: random.i32(-1..2) };
            Signal::derived(call(random, |_| true).function, input, second)
        }
        _ => Signal::Compose { call: call(random, |_| true), unit, input: Box::new(input) },
    }
}

#[test]
fn any_view_that_is_saved_loads_with_the_same_values() {
    let (bench, mut random) = (Bench::new(), fastrand::Rng::with_seed(4));
    for round in 0..400 {
        let (signal, mut config) = (random_signal(&mut random, round % 8), Config::default());
        if round % 3 == 0 {
            let mut spec = HistogramSpec::new(signal.composed(ComposeFunction::ArcTangent));
            spec.statistic = *random.choice(Statistic::ALL).unwrap();
            config.histograms.push(HistogramConfig::new("table".to_owned(), HistogramQuery::new(spec, TimeRange::ALL)));
        } else {
            config.timelines.push(TimelineConfig::new("two\nlines".to_owned(), signal));
        }
        config.save(&bench.folder.path("saved.cfg")).unwrap();
        let loaded = Config::load(&bench.folder.path("saved.cfg"), bench.trace.outline()).unwrap();
        assert_eq!(bench.report(&loaded), bench.report(&config), "round {round}");
    }
}
