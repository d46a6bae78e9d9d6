use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use trace_core::model::{Level, Pattern, TimeRange};
use trace_core::query::{self, Effect, IterationMetric, MatrixLayer, Metric, Network, Summary};
use trace_core::signal::*;
use trace_core::{Progress, Trace};

use super::options::StoredOptions;
use super::*;
use crate::drawing::page::Page;
use crate::drawing::rows::Grouping;
use crate::views::export::{Setting, draw_figure};
use crate::views::matrix::MatrixMeasure;
use crate::views::messages::MessageList;
use crate::views::profile::Statistic;
use crate::views::timeline::{Paint, TimelineView};
use crate::views::waits::options::Processes;
use crate::views::{class_of, presets};
use crate::workspace::saved::signal::Condition;
use crate::workspace::*;

const VERSION_1: &str = include_str!("../../tests/workspaces/version-1.weftspace");

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/workspaces")
}

pub fn parse(bytes: impl AsRef<[u8]>) -> anyhow::Result<StoredWorkspace> {
    StoredWorkspace::parse(&trace_core::text::decode(bytes.as_ref()))
}

pub fn call_paths(trace: &Trace) -> query::Breakdown {
    trace.ask(query::BreakdownQuery::new(Metric::Time, trace.outline().range(), None)).unwrap()
}

pub fn names<'a>(trace: &'a Trace, call_paths: &'a query::Breakdown) -> Names<'a> {
    Names { outline: trace.outline(), call_paths: Some(call_paths) }
}

pub fn open(origin: &Origin, cache: &Path) -> Trace {
    Trace::open_cached_in(&origin.path(cache).unwrap(), cache, &Progress::default()).unwrap()
}

fn svg(trace: &Trace, workspace: &Workspace, id: ViewId) -> anyhow::Result<String> {
    let page = Page::of_size([700, 300]);
    draw_figure(trace, &Setting::of_view(workspace, id), page, &workspace.views[&id])?.to_svg(page.size)
}

fn refusal(text: &str) -> String {
    format!("{:#}", parse(text).unwrap_err())
}

fn edited(pointer: &str, value: Value) -> String {
    let mut workspace: Value = serde_json::from_str(VERSION_1).unwrap();
    *workspace.pointer_mut(pointer).unwrap() = value;
    serde_json::to_string_pretty(&workspace).unwrap()
}

/// The file stands for those that users have, and must never be changed.
#[test]
fn version_1_opens_whole() {
    let cache = tempfile::tempdir().unwrap();
    let stored = StoredWorkspace::read(&fixtures().join("version-1.weftspace")).unwrap();
    let (mut kinds, mut drawn) = (HashSet::new(), String::new());
    for entry in &stored.traces {
        let (trace, shown) = (open(&entry.origin, cache.path()), entry.shown.as_ref().unwrap());
        let names = Names { outline: trace.outline(), call_paths: None };
        let (mut workspace, misfits) = shown.to_workspace(names);
        assert_eq!((&StoredViews::of(&workspace, names), misfits), (shown, Vec::new()));
        workspace.notebook = entry.notebook();
        for (&id, view) in &workspace.views {
            kinds.insert(class_of(&view.options).name);
            drawn += &svg(&trace, &workspace, id).unwrap();
        }
    }
    assert_eq!(kinds.len(), 13);
    // Version 1 has call paths only by number, which must go on meaning the same.
    for text in ["Function: imbalanced._omp_fn.0, 3 times as fast", "highlighted: contended._omp_fn.0", "Hot spot"] {
        assert!(drawn.contains(text), "{text}");
    }
    let hybrid = open(&stored.traces[0].origin, cache.path());
    let names = Names { outline: hybrid.outline(), call_paths: None };
    let picked = stored.traces[0].shown.as_ref().unwrap().to_workspace(names).0.picked_function().unwrap();
    assert_eq!(Signal::functions().label(hybrid.outline(), picked).unwrap(), "contended._omp_fn.0");
    assert_eq!(stored.traces[0].notebook().text, "Größe \"x\"\nsecond line");
    assert_eq!((stored.front, stored.traces[1].clocks(), stored.traces[1].role), (1, Clocks::Corrected, Role::After));
    assert_eq!(stored.comparison.unwrap().link, Link { by: LinkBy::Call, function: "MPI_Init".into(), number: 1 });
}

#[test]
fn every_name_that_version_1_can_hold_is_still_known() {
    fn known<T: DeserializeOwned>(names: &Value) {
        serde_json::from_value::<Vec<T>>(names.clone()).unwrap().first().unwrap();
    }
    let names: Value = serde_json::from_slice(&fs::read(fixtures().join("names-1.json")).unwrap()).unwrap();
    macro_rules! all_known {
        ($($kind:ty),*) => { $(known::<$kind>(&names[stringify!($kind)]);)* };
    }
    all_known!(ThreadFunction, ComposeFunction, CombineFunction, DerivedFunction, Comparison, TimeUnit, Level, Pattern);
    all_known!(
        query::Statistic,
        Summary,
        MatrixLayer,
        Metric,
        IterationMetric,
        query::IterationSource,
        Network,
        Effect
    );
    all_known!(Statistic, MatrixMeasure, Processes, Grouping, Role, LinkBy, Condition);
    known::<MessageList>(&names["MessagesView"]);
}

#[test]
fn views_come_back_to_the_last_bit() {
    let cache = tempfile::tempdir().unwrap();
    let trace = open(&Origin::Sample("hybrid".into()), cache.path());
    let mut random = fastrand::Rng::with_seed(1);
    let mut values: Vec<f64> = (0..500).map(|_| f64::from_bits(random.u64(..))).filter(|it| !it.is_nan()).collect();
    values.extend([f64::INFINITY, f64::MAX, 0.1, 3e9_f64.next_up(), u64::MAX as f64]);
    let mut filter = Filter::of_event_types(Test::new(Comparison::Between, values.clone()));
    (filter.logical, filter.physical, filter.partner_level) = (false, true, Level::Node);
    let signal = Signal::thread(ThreadFunction::InEventValue.with(&[&values]), filter);
    let mut all: Vec<AnyOptions> = presets().map(|preset| preset.view(trace.outline()).options).collect();
    all.push(TimelineView::new(signal, Paint::Categories).into());
    for options in all.into_iter().map(StoredOptions) {
        let text = serde_json::to_string(&options).unwrap();
        assert_eq!(serde_json::from_str::<StoredOptions>(&text).unwrap(), options);
    }
}

#[test]
fn the_views_of_version_1_are_written_as_they_were() {
    let (file, stored): (Value, _) = (serde_json::from_str(VERSION_1).unwrap(), parse(VERSION_1).unwrap());
    let written = serde_json::to_value(&stored).unwrap();
    for trace in 0..2 {
        let [before, after] = [&file, &written].map(|all| all["traces"][trace]["shown"]["views"].as_array().unwrap());
        assert_eq!(before, after);
    }
}

#[test]
fn a_number_in_quotes_is_read_as_that_number() {
    let scale = |text: &str| {
        let signal = r#"{"thread": {"function": "Function"}}"#;
        let text = format!(r#"{{"timeline": {{"signal": {signal}, "gradient": {{"scale": {text}}}}}}}"#);
        serde_json::from_str::<StoredOptions>(&text).unwrap()
    };
    assert_eq!(scale(r#"["1", "3000000000.0000005"]"#), scale("[1, 3000000000.0000005]"));
    assert_ne!(scale("[1, 3000000000]"), scale("[1, 3000000000.0000005]"));
    assert_eq!(scale(r#"["NaN", "inf"]"#), scale(r#"["NaN", "inf"]"#));
}

#[test]
fn a_file_from_windows_opens_and_a_newer_one_is_refused_by_name() {
    let from_windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let [one, other] = [&from_windows, VERSION_1].map(|text| parse(text).unwrap());
    assert_eq!(one, other);
    assert_eq!(parse(one.to_text().unwrap()).unwrap(), one);
    assert!(refusal(r#"{"novelty": 1, "weft_workspace": 3}"#).contains("is of version 3"));
    assert!(refusal("{}").contains("no workspace"));
    assert_eq!(parse(from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).unwrap(), one);
    assert!(parse(b"{\n\"Gr\xf6\xdfe\"").unwrap_err().to_string().contains("line 2: this is not UTF-8"));
}

#[test]
fn damage_is_refused_with_its_place() {
    let (layout, shows) = ("/traces/1/shown/layout/column/0", "/traces/0/shown/views/0/shows");
    for (text, parts) in [
        (VERSION_1[..600].to_owned(), ["line ", "ends too early"]),
        (VERSION_1.replacen("\"title\"", "\"titel\"", 1), ["line ", "unknown field `titel`"]),
        (edited(shows, json!("pie")), ["line ", "unknown kind of view `pie`"]),
        (edited(shows, json!("curve")), ["line ", "`curve` lacks its options"]),
        (edited(shows, json!({"calls": {"tree": true}})), ["line ", "unknown field `tree`"]),
        (edited(shows, json!({"calls": {}, "waits": {}})), ["line ", "both `calls` and `waits`"]),
        (edited("/front", json!(2)), ["\"front\" is 2", "2 traces"]),
        (edited("/traces/0/bookmarks/0/time_ns", json!([9, 3])), ["line ", "from 9 to 3 ends before it starts"]),
        (edited("/traces/0/shown/zoom/rows", json!([0.5, 0.25])), ["line ", "from 0.5 to 0.25"]),
        (edited(&format!("{layout}/tabs/0/view"), json!(99)), ["traces[1].shown.layout.column[0].tabs[0]", "is 99"]),
        (edited(&format!("{layout}/tabs/1/view"), json!(0)), ["column[0].tabs[1]", "has a place already"]),
        (edited(&format!("{layout}/share"), json!(-1)), ["layout.column[0]", "share -1"]),
        (edited("/traces/0/origin", json!({"sample": "halo_small"})), ["traces[1]", "traces[0] already"]),
        (edited("/traces/0/origin", json!({"file": "itself.weftspace"})), ["traces[0]", "is a workspace"]),
    ] {
        let refusal = refusal(&text);
        assert!(parts.iter().all(|part| refusal.contains(part)), "{refusal}");
        assert!(refusal.matches("line ").count() <= 1, "{refusal}");
    }
}

#[test]
fn no_number_in_a_view_can_cause_a_panic() {
    fn numbers(value: &Value, pointer: String, found: &mut Vec<String>) {
        match value {
            Value::Number(_) => found.push(pointer),
            Value::Array(list) => (0..list.len()).for_each(|at| numbers(&list[at], format!("{pointer}/{at}"), found)),
            Value::Object(map) => map.iter().for_each(|(key, it)| numbers(it, format!("{pointer}/{key}"), found)),
            _ => {}
        }
    }
    let (cache, all): (_, Value) = (tempfile::tempdir().unwrap(), serde_json::from_str(VERSION_1).unwrap());
    let mut outcomes = HashSet::new();
    for (place, name) in ["hybrid", "halo_small"].into_iter().enumerate() {
        let (trace, mut pointers) = (open(&Origin::Sample(name.into()), cache.path()), Vec::new());
        let times = call_paths(&trace);
        numbers(&all["traces"][place], format!("/traces/{place}"), &mut pointers);
        for pointer in pointers.iter().filter(|pointer| !pointer.contains("/layout/")) {
            for number in [json!(-1), json!(0), json!(u32::MAX), json!(TimeRange::ALL.end), json!("NaN"), json!(1e300)]
            {
                let Ok(stored) = parse(edited(pointer, number)) else { continue };
                let entry = &stored.traces[place];
                let (mut workspace, _) = entry.shown.as_ref().unwrap().to_workspace(names(&trace, &times));
                workspace.notebook = entry.notebook();
                let view = pointer.split("/views/").nth(1).and_then(|rest| rest.split('/').next()?.parse().ok());
                outcomes.insert(svg(&trace, &workspace, ViewId(view.unwrap_or(0))).is_ok());
            }
        }
    }
    assert_eq!(outcomes.len(), 2, "some are drawn, and the engine refuses others");
}

#[test]
fn paths_start_from_the_workspace_and_move_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| trace_core::fs::canonicalize(folder.path()).unwrap().join(name));
    let traces = |root: &Path| ["notes/near/a.prv", "runs/b.prv"].map(|name| Origin::File(root.join(name)));
    fs::create_dir_all(old.join("notes")).unwrap();
    let stored = traces(&old).map(|origin| StoredTrace::new(origin, &Notebook::default()));
    StoredWorkspace::new(stored.into(), 0, None).write(&old.join("notes/w.weftspace")).unwrap();
    fs::rename(&old, &new).unwrap();
    let file = new.join("notes/w.weftspace");
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains(r#""near/a.prv""#) && text.contains(r#""../runs/b.prv""#), "{text}");
    let origins: Vec<Origin> = StoredWorkspace::read(&file).unwrap().traces.into_iter().map(|it| it.origin).collect();
    assert_eq!(origins, traces(&new));
    assert_eq!(Origin::of(Path::new("cluster:runs/a.prv"), &new), Origin::Remote("cluster:runs/a.prv".into()));
}
