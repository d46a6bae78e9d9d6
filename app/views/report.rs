//! An audit as one page that needs no other file: structure, region, efficiencies, clusters and findings.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use egui::Pos2;
use trace_core::Trace;
use trace_core::model::{Level, TimeRange, units};
use trace_core::query::{
    Advice, ClustersQuery, Findings, FindingsQuery, IterationMetric, IterationsQuery, Scope, TasksQuery,
    UsefulCountersQuery, WaitSummaryQuery,
};
use trace_core::runs::{Run, Scaling, distinct_names};

use super::common::table::Table;
use super::efficiency::tree;
use super::export::{Setting, draw_figure};
use super::findings::{evidence, ledger};
use super::runs::{OpenRun, words};
use super::scaling::{self, ScalingView};
use super::{clusters, iterations, preset_named, tasks};
use crate::drawing::Drawing;
use crate::drawing::html::{self, escape};
use crate::drawing::page::Page;
use crate::drawing::rows::{RowOptions, trace_name};
use crate::drawing::theme::Colours;
use crate::workspace::{Bookmark, Clocks};

const PICTURE_WIDTH: u32 = 960;

pub struct Reported<'a> {
    pub trace: &'a Trace,
    pub scope: Scope,
    /// These two are for the commands that open the window on each finding.
    pub path: &'a Path,
    pub clocks: Clocks,
}

/// What may make an analysis of the range wrong, a sentence each.
pub fn gaps(trace: &Trace, range: TimeRange) -> Result<Vec<String>> {
    let summary = trace.ask(WaitSummaryQuery(range))?;
    let is_violated = summary.clock_violations > 0 && trace.outline().clock_correction.is_none();
    Ok(is_violated.then(|| summary.violations_in_words()).into_iter().chain(summary.gaps_in_words()).collect())
}

/// It waits for each answer, so it is not for the UI thread.
pub fn of_trace(run: &Reported) -> Result<String> {
    let found = run.trace.ask(FindingsQuery(run.scope))?;
    let body = [
        run.verdict(&found)?,
        run.structure(&found)?,
        run.efficiency(&found)?,
        run.computation(&found)?,
        run.findings(&found)?,
    ];
    Ok(html::page(&format!("Findings for {}", trace_name(run.trace.path())), &body.concat()))
}

/// The series as `view` has it, and then the run with the most threads on its own.
pub fn of_series(open: &[OpenRun], view: &ScalingView) -> Result<String> {
    let open: Vec<&OpenRun> = open.iter().filter(|run| !run.in_series.is_left_out).collect();
    let runs = open.iter().map(|run| run.source.run(run.interest)).collect::<Result<Vec<Run>>>()?;
    let mut series: Vec<(&Run, f64)> = runs
        .iter()
        .zip(&open)
        .map(|(run, open)| (run, open.in_series.parameter.unwrap_or(run.ranks().into())))
        .collect();
    series.sort_by(|one, other| one.1.total_cmp(&other.1));
    let scaling = Scaling::of(&series, view.options())?;
    let mut body = format!("<h2>Runs and their regions</h2>\n{}", html::table(regions(&series)));
    body += "<h2>POP table</h2>\n";
    body += &drawn([PICTURE_WIDTH, 440], "POP's table", |drawing, rect| {
        scaling::efficiency_figure(drawing, rect, &scaling, Colours::LIGHT)
    })?;
    body += &html::table(scaling::heat_map::lines(&scaling));
    for warning in scaling.series_warnings() {
        writeln!(body, r#"<p class="note">{}</p>"#, escape(words::sentence(warning)))?;
    }
    if !scaling.clusters.is_empty() {
        writeln!(body, "<h2>Clusters from run to run</h2>\n<p>{}</p>", escape(scaling::tracking::verdict(&scaling)))?;
        body += &html::table(scaling::tracking::table(&scaling, None).lines());
    }
    let traces = open
        .iter()
        .zip(&runs)
        .filter_map(|(open, run)| Some((open.source.trace()?, run.region()?.range, run.threads())));
    if let Some((trace, range, _)) = traces.max_by_key(|it| it.2) {
        let clocks = Clocks::default().for_again(trace.outline());
        let run = Reported { trace, scope: Scope::Within(range), path: trace.path(), clocks };
        let found = trace.ask(FindingsQuery(run.scope))?;
        writeln!(body, "<h1>The largest run: {}</h1>", escape(trace_name(trace.path())))?;
        body +=
            &[run.verdict(&found)?, run.structure(&found)?, run.computation(&found)?, run.findings(&found)?].concat();
    }
    Ok(html::page(&format!("Audit of {}", units::counted(runs.len() as u64, "run")), &body))
}

fn regions(series: &[(&Run, f64)]) -> Vec<Vec<String>> {
    let names = distinct_names(&series.iter().map(|it| it.0.path()).collect::<Vec<_>>());
    let line = |((run, _), name): (&(&Run, f64), String)| {
        vec![name, units::count(run.ranks().into()), units::count(run.threads().into()), words::region(run)]
    };
    [["Run", "Ranks", "Threads", "Region"].map(str::to_owned).into()]
        .into_iter()
        .chain(series.iter().zip(names).map(line))
        .collect()
}

fn drawn(size: [u32; 2], about: &str, draw: impl FnOnce(&mut Drawing, egui::Rect)) -> Result<String> {
    let mut drawing = Drawing::default();
    draw(&mut drawing, egui::Rect::from_min_size(Pos2::ZERO, size.map(|side| side as f32).into()));
    Ok(html::image(&drawing.to_svg(size)?, about))
}

fn section(title: &str, sentence: &str, table: &Table) -> String {
    format!("<h2>{title}</h2>\n<p>{}</p>\n{}", escape(sentence), html::table(table.lines()))
}

/// The whole run, as an image for a page.
pub fn timeline_of(trace: &Trace) -> Result<String> {
    let range = trace.outline().range();
    let run = Reported { trace, scope: Scope::Within(range), path: trace.path(), clocks: Clocks::default() };
    run.picture(&["tasks", "stacks", "mpi-calls", "states", "functions"], Setting::of_range(range))
}

impl Reported<'_> {
    fn verdict(&self, found: &Findings) -> Result<String> {
        let (outline, mut body) = (self.trace.outline(), String::new());
        let (Scope::Within(range) | Scope::Exactly(range)) = self.scope;
        let rows = [(Level::Task, "process"), (Level::Thread, "thread")]
            .map(|(level, noun)| units::counted(outline.hierarchy.rows(level).into(), noun));
        writeln!(body, r#"<p class="note">{}, {}. {}</p>"#, rows[0], rows[1], found.ledger.judged.sentence())?;
        writeln!(body, r#"<p class="verdict">{}</p>"#, escape(found.verdict()))?;
        if found.efficiency.is_some() {
            let mut bar = Drawing::default();
            let (_, height) = ledger::draw(&mut bar, Pos2::ZERO, PICTURE_WIDTH as f32, &found.ledger, Colours::LIGHT);
            body += &html::image(&bar.to_svg([PICTURE_WIDTH, height.ceil() as u32])?, &ledger::in_words(&found.ledger));
        }
        if let Some(correction) = &outline.clock_correction {
            writeln!(body, r#"<p class="note">Note: {}.</p>"#, escape(correction.sentence()))?;
        }
        for warning in outline.warnings.iter().chain(&gaps(self.trace, range)?) {
            writeln!(body, r#"<p class="warning">{}</p>"#, escape(warning))?;
        }
        Ok(body)
    }

    fn structure(&self, found: &Findings) -> Result<String> {
        let (outline, judged) = (self.trace.outline(), found.ledger.judged.range);
        let found = self.trace.ask(IterationsQuery::new(judged, IterationMetric::Duration, None))?;
        let sentence = if found.iterations.is_empty() {
            iterations::words::why_empty(&found, outline)
        } else {
            iterations::words::summary(&found, outline)
        };
        let region = Bookmark { name: "Judged".to_owned(), range: judged, ..Bookmark::default() };
        let whole = Setting {
            bookmarks: Vec::from_iter((judged != outline.range()).then_some(region)),
            ..Setting::of_range(outline.range())
        };
        let pictures = self.picture(&["tasks", "stacks", "useful-duration"], whole)?
            + &self.picture(&["mpi-calls", "states"], Setting::of_range(judged))?;
        Ok(format!("<h2>Structure</h2>\n<p>{}</p>\n{pictures}", escape(sentence)))
    }

    fn efficiency(&self, found: &Findings) -> Result<String> {
        let Some(efficiency) = &found.efficiency else { return Ok(String::new()) };
        let mut body = "<h2>Efficiency</h2>\n<table>\n".to_owned();
        for factor in tree::factors(efficiency) {
            let (indent, value) = (factor.depth * 20, tree::percent(factor.value));
            let class = if factor.needs_attention() { "number warning" } else { "number" };
            let (name, about) = (factor.name, escape(factor.about));
            writeln!(
                body,
                r#"<tr><td style="padding-left:{indent}px">{name}<td class="{class}">{value}<td class="note">{about}"#
            )?;
        }
        for (name, value, about) in tree::counters(efficiency, self.trace.ask(UsefulCountersQuery(efficiency.range))?) {
            writeln!(body, r#"<tr><td>{name}<td class="number">{value}<td class="note">{}"#, escape(about))?;
        }
        Ok(body + "</table>\n" + &self.picture(&["efficiency"], Setting::of_range(efficiency.range))?)
    }

    fn computation(&self, found: &Findings) -> Result<String> {
        let (outline, judged, mut body) = (self.trace.outline(), found.ledger.judged.range, String::new());
        if outline.lacks_bursts().is_none() {
            let found = self.trace.ask(ClustersQuery(self.scope))?;
            body += &section("Clusters", &clusters::table::summary(&found), &clusters::table::of(&found, |_| false));
            for view in ["clusters", "cluster-timeline"].into_iter().filter(|_| !found.dots.is_empty()) {
                body += &self.picture(&[view], Setting::of_range(judged))?;
            }
        }
        if outline.holds.tasks {
            let found = self.trace.ask(TasksQuery(judged))?;
            body += &section("Tasks", &tasks::summary(&found), &tasks::types(&found));
        }
        Ok(body)
    }

    fn findings(&self, found: &Findings) -> Result<String> {
        let (outline, mut body) = (self.trace.outline(), String::new());
        if found.findings.is_empty() {
            body += "<h2>Findings</h2>\n<p>Weft finds no problem that costs enough time to be listed.</p>\n";
        }
        for (finding, number) in found.findings.iter().zip(1..) {
            let (Advice { title, what, remedy }, place) =
                (Advice::on(outline, finding), evidence::of_finding(outline, finding));
            writeln!(
                body,
                "<h2>{number}. {} <small>{}</small></h2>",
                escape(title),
                escape(found.gain_in_words(finding))
            )?;
            writeln!(body, "<p>{}</p>\n<p><b>Try:</b> {}</p>", escape(what), escape(remedy))?;
            let around =
                Some(evidence::surroundings(finding).intersect(outline.range())).filter(|it| it.duration() > 0);
            let rows = RowOptions { filter: place.ranks.clone().unwrap_or_default(), ..RowOptions::default() };
            body += &self
                .picture(&place.views, Setting { rows, ..Setting::of_range(around.unwrap_or(outline.range())) })?;
            writeln!(body, "<pre>{}</pre>", escape(place.command_line(self.path, self.clocks)))?;
        }
        Ok(body)
    }

    /// The first of these views that the trace has. Only a trace with GPUs is shown by its stacks.
    fn picture(&self, views: &[&str], setting: Setting) -> Result<String> {
        let outline = self.trace.outline();
        let mut presets = views
            .iter()
            .filter(|&&name| name != "stacks" || outline.hands_work_over())
            .filter_map(|name| preset_named(name));
        let Some(preset) = presets.find(|preset| (preset.lacks)(outline).is_none()) else { return Ok(String::new()) };
        let size = [PICTURE_WIDTH, (outline.hierarchy.rows(Level::Thread) * 16 + 150).clamp(260, 420)];
        let setting = Setting { is_beside_table: true, ..setting };
        let drawing =
            draw_figure(self.trace, &setting, Page::of_size(size), &preset.view(outline)).context(preset.title)?;
        Ok(html::image(&drawing.to_svg(size)?, preset.about))
    }
}
