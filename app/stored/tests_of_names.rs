//! Views that are saved on one recording, and opened on another.

#[path = "../../tests/recordings/mod.rs"]
mod recordings;

use trace_core::query::{Binning, Breakdown, Effect, FunctionChange, Highlight, HistogramSpec, WhatIf};
use trace_core::signal::*;
use trace_core::{Progress, Trace};

use super::tests::{call_paths, names};
use super::*;
use crate::views::histogram::HistogramView;
use crate::views::timeline::{Paint, TimelineView};
use crate::views::waits::WaitsView;
use crate::views::what_if::WhatIfView;
use crate::workspace::*;

const USER_FUNCTION: u32 = 60_000_019;

struct Run {
    trace: Trace,
    times: Breakdown,
    functions: &'static [&'static str],
    _folder: tempfile::TempDir,
}

impl Run {
    fn of(functions: &'static [&'static str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = recordings::record(folder.path(), functions);
        let trace = Trace::open_cached_in(&path, folder.path(), &Progress::default()).unwrap();
        Self { times: call_paths(&trace), trace, functions, _folder: folder }
    }

    /// A view for each place that can hold a function, and the highlight.
    fn workspace_on(&self, function: &str) -> Workspace {
        let event = self.functions.iter().position(|it| *it == function).unwrap() as f64 + 1.0;
        let value = 2_f64.powi(44) + event;
        assert_eq!(Signal::functions().label(self.trace.outline(), value).unwrap(), function);
        let place = self.times.paths.iter().position(|it| it.name == function).unwrap();
        let [own, barrier] = [place, place + 1].map(|place| self.times.paths[place].path);
        let (events, mut what_if) =
            (Signal::of_events(ThreadFunction::LastEventValue, USER_FUNCTION), WhatIf::default());
        what_if.function = Some(FunctionChange { path: own, effect: Effect::Faster(2.0) });
        let mut filter = events.source().1.clone();
        let given = Signal::thread(ThreadFunction::InEventValue.with(&[&[event]]), filter.clone());
        filter.event_values = Test::new(Comparison::Equal, [0.0, event]);
        let signals = [
            what_if.signal(),
            Signal::derived(DerivedFunction::Multiply, Signal::useful(), given),
            Signal::thread(ThreadFunction::LastEventValue, filter),
            Signal::functions().composed(ComposeFunction::IsEqual.with(&[&[value]])),
            events.composed(ComposeFunction::InOpenRange.with(&[&[event + 1.0], &[event]])),
        ];
        let mut histogram = HistogramView::new(HistogramSpec::new(Signal::states()), false);
        (histogram.spec.planes, histogram.plane_value) =
            (Some((Signal::functions(), Binning::NAMES)), Some(value + 0.5));
        let waits = WaitsView { path: Some(barrier), ..WaitsView::default() };
        let others: [AnyOptions; 3] = [histogram.into(), WhatIfView(what_if).into(), waits.into()];
        let timelines = signals.map(|signal| TimelineView::new(signal, Paint::Categories).into());
        let views = timelines.into_iter().chain(others).map(|options| ViewSetup::new("A view", options));
        let mut workspace = Workspace::of_views(views.collect(), None, self.trace.outline());
        let highlight = Highlight::new(Signal::functions(), value, None);
        workspace.pick = Some(Pick::Value { highlight, name: function.to_owned() });
        workspace
    }

    fn opened_on(&self, other: &Self, function: &str) -> (Workspace, Vec<String>) {
        let stored = StoredViews::of(&self.workspace_on(function), names(&self.trace, &self.times));
        let read: StoredViews = serde_json::from_str(&serde_json::to_string(&stored).unwrap()).unwrap();
        assert!(read.has_call_paths());
        read.to_workspace(names(&other.trace, &other.times))
    }
}

fn options(workspace: &Workspace) -> Vec<&AnyOptions> {
    workspace.views.values().map(|view| &view.options).collect()
}

#[test]
fn a_function_stays_the_same_in_a_new_recording() {
    let (old, new) = (Run::of(&["read", "solve", "io"]), Run::of(&["setup", "io", "read", "solve"]));
    let ((opened, dropped), expected) = (old.opened_on(&new, "solve"), new.workspace_on("solve"));
    for ((opened, expected), before) in
        options(&opened).iter().zip(options(&expected)).zip(options(&old.workspace_on("solve")))
    {
        assert_eq!(*opened, expected);
        assert_ne!(expected, before);
    }
    assert_eq!((opened.pick, dropped), (expected.pick, Vec::new()));
}

#[test]
fn a_function_that_is_gone_is_dropped_with_a_message() {
    let (old, new) = (Run::of(&["read", "solve"]), Run::of(&["read", "other"]));
    let (opened, dropped) = old.opened_on(&new, "solve");
    assert_eq!(dropped.len(), opened.views.len() + 1);
    assert!(dropped.iter().all(|line| line.starts_with("\"solve") && line.contains("dropped")), "{dropped:?}");
    assert_eq!((opened.named(names(&new.trace, &new.times)), &opened.pick), (Vec::new(), &None));
}

#[test]
fn the_highlight_of_version_1_is_found_by_its_words() {
    let new = Run::of(&["read", "solve"]);
    let highlight = r#"{"name": "solve", "signal": {"thread": {"function": "Function"}}, "value": 17592186044417}"#;
    let trace = format!(
        r#"{{"origin": {{"file": "a.prv"}}, "shown": {{"views": [], "highlight": {{"value": {highlight}}}}}}}"#
    );
    let stored = super::tests::parse(format!(r#"{{"weft_workspace": 1, "traces": [{trace}]}}"#)).unwrap();
    let (opened, _) = stored.traces[0].shown.as_ref().unwrap().to_workspace(names(&new.trace, &new.times));
    assert_eq!(opened.pick, new.workspace_on("solve").pick);
}

/// The labels of a real trace repeat, and its call sites are packed with their calls.
#[test]
fn every_value_that_a_trace_shows_is_found_by_its_name() {
    let cache = tempfile::tempdir().unwrap();
    let trace = super::tests::open(&Origin::Sample("hybrid".into()), cache.path());
    for signal in [Signal::functions(), Signal::mpi_call_sites(), Signal::mpi_calls()] {
        let shown = trace.ask(trace_core::query::CategoriesQuery(signal.clone())).unwrap();
        assert!(shown.len() > 3);
        for (name, value) in shown.iter().filter_map(|it| Some((&it.name, it.value.filter(|&it| it != 0.0)?))) {
            assert_eq!(signal.value_named(trace.outline(), name, 12_345.0), Some(value), "{name}");
        }
    }
}
