//! `weft report`: the findings and their pictures, on one page that needs no other file.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use egui::Pos2;
use trace_core::Trace;
use trace_core::model::{Level, TimeRange, units};
use trace_core::output::{Content, Output};
use trace_core::query::{Advice, FindingsQuery};

use super::bad_usage;
use super::source::{Analysed, gaps};
use crate::drawing::Drawing;
use crate::drawing::html::{self, escape};
use crate::drawing::page::Page;
use crate::drawing::rows::{RowOptions, trace_name};
use crate::drawing::theme::Colours;
use crate::views::efficiency::tree;
use crate::views::export::{Setting, draw_figure};
use crate::views::findings::{evidence, ledger};
use crate::views::preset_named;

const PICTURE_WIDTH: u32 = 960;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Analysed,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let output = &arguments.output;
    if !output.extension().is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm")) {
        return Err(bad_usage(format!("{}: the page's name must end in .html", output.display())));
    }
    let (trace, range) = arguments.source.open()?;
    let (outline, found) = (trace.outline(), trace.ask(FindingsQuery(arguments.source.scope(range)))?);
    let mut body = String::new();
    let rows = [(Level::Task, "process"), (Level::Thread, "thread")]
        .map(|(level, noun)| units::counted(outline.hierarchy.rows(level).into(), noun));
    let judged = &found.ledger.judged;
    writeln!(body, r#"<p class="note">{}, {}. {}</p>"#, rows[0], rows[1], judged.sentence())?;
    writeln!(body, r#"<p class="verdict">{}</p>"#, escape(found.verdict()))?;
    if found.efficiency.is_some() {
        let (mut bar, width) = (Drawing::default(), PICTURE_WIDTH);
        let (_, height) = ledger::draw(&mut bar, Pos2::ZERO, width as f32, &found.ledger, Colours::LIGHT);
        body += &html::image(&bar.to_svg([width, height.ceil() as u32])?, &ledger::in_words(&found.ledger));
    }
    if let Some(correction) = &outline.clock_correction {
        writeln!(body, r#"<p class="note">Note: {}.</p>"#, escape(correction.sentence()))?;
    }
    for warning in outline.warnings.iter().chain(&gaps(&trace, range)?) {
        writeln!(body, r#"<p class="warning">{}</p>"#, escape(warning))?;
    }
    body += &picture(&trace, &["mpi-calls", "states"], judged.range, None)?;
    for (finding, number) in found.findings.iter().zip(1..) {
        let (Advice { title, what, remedy }, place) =
            (Advice::on(outline, finding), evidence::of_finding(outline, finding));
        writeln!(body, "<h2>{number}. {} <small>{}</small></h2>", escape(title), escape(found.gain_in_words(finding)))?;
        writeln!(body, "<p>{}</p>\n<p><b>Try:</b> {}</p>", escape(what), escape(remedy))?;
        let around = evidence::surroundings(finding).intersect(outline.range());
        body += &picture(
            &trace,
            &place.views,
            Some(around).filter(|it| it.duration() > 0).unwrap_or(range),
            place.ranks.clone(),
        )?;
        writeln!(body, "<pre>{}</pre>", escape(arguments.source.link(&trace, &place)))?;
    }
    if let Some(efficiency) = &found.efficiency {
        body += "<h2>Efficiency</h2>\n<table>\n";
        for factor in tree::factors(efficiency) {
            let (indent, value) = (factor.depth * 20, tree::percent(factor.value));
            let class = if factor.needs_attention() { "number warning" } else { "number" };
            writeln!(
                body,
                r#"<tr><td style="padding-left:{indent}px">{}<td class="{class}">{value}<td class="note">{}"#,
                factor.name,
                escape(factor.about)
            )?;
        }
        body += "</table>\n";
        body += &picture(&trace, &["efficiency"], judged.range, None)?;
    }
    let name = trace_name(trace.path());
    Ok(Output::write(output, Content::Other, &trace.inputs(), html::page(&format!("Findings for {name}"), &body))?)
}

/// The first of these views that the trace has.
fn picture(trace: &Trace, views: &[&str], range: TimeRange, ranks: Option<String>) -> Result<String> {
    let mut presets = views.iter().filter_map(|name| preset_named(name));
    let Some(preset) = presets.find(|preset| (preset.lacks)(trace.outline()).is_none()) else {
        return Ok(String::new());
    };
    let size = [PICTURE_WIDTH, (trace.outline().hierarchy.rows(Level::Thread) * 16 + 150).clamp(260, 420)];
    let rows = RowOptions { filter: ranks.unwrap_or_default(), ..RowOptions::default() };
    let setting = Setting { rows, is_beside_table: true, ..Setting::of_range(range) };
    let drawing = draw_figure(trace, &setting, Page::of_size(size), &preset.view(trace.outline()))?;
    Ok(html::image(&drawing.to_svg(size)?, preset.about))
}
