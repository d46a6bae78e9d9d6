//! `weft diff`

use std::path::PathBuf;

use anyhow::{Context, Result};
use egui::{Pos2, Rect, vec2};
use serde::Serialize;
use trace_core::Trace;
use trace_core::model::{Level, TimeRange, units};
use trace_core::output::Inputs;
use trace_core::query::{Account, AccountQuery, Matrix, MatrixLayer};
use trace_core::runs::{Difference, Outcome};

use super::clocks::{self, ClockFlags};
use super::render::write_image;
use super::report::{Format, Page};
use super::source::{self, Span};
use crate::drawing::Drawing;
use crate::drawing::theme::Colours;
use crate::views::difference::changes::{Table, verdict};
use crate::views::difference::matrix_change::{self, MatrixChange};
use crate::views::difference::waterfall;

const MOST_ROWS: usize = 16;

#[derive(clap::Args)]
pub struct Arguments {
    before: PathBuf,
    after: PathBuf,
    /// A repeat of the run before; can be given several times
    #[arg(long = "before", value_name = "TRACE")]
    more_before: Vec<PathBuf>,
    /// A repeat of the run after; can be given several times
    #[arg(long = "after", value_name = "TRACE")]
    more_after: Vec<PathBuf>,
    /// Exit with 3 if the run grew by more than this, such as 5%, and by more than the spread of the repeats
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    fail_above: Option<f64>,
    /// Also draw the waterfall, as a .png or an .svg
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Take each run from its first iteration to its last
    #[arg(long, conflicts_with_all = ["from", "to"])]
    iterations: bool,
    #[command(flatten)]
    span: Span,
    #[command(flatten)]
    clocks: ClockFlags,
    #[command(flatten)]
    format: Format,
}

/// Without the sign, 0.05 could be meant as a share.
fn parse_percent(text: &str) -> Result<f64, String> {
    let percent = text.trim().strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
    percent.filter(|it| it.is_finite()).map(|it| it / 100.0).ok_or("give a percentage with its sign, such as 5%".into())
}

/// The run grew by more than `--fail-above`.
#[derive(Debug)]
pub struct Regression(f64);

impl std::fmt::Display for Regression {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "the run changed by {}, which is above the limit", units::change(self.0))
    }
}

impl std::error::Error for Regression {}

#[derive(Serialize)]
struct Report<'a> {
    runtime_change_ns: i64,
    verdict: String,
    #[serde(flatten)]
    difference: &'a Difference,
    messages: MatrixChange,
    collectives: MatrixChange,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let interest = arguments.span.interest(arguments.iterations)?;
    let range = |trace: &Trace| {
        if arguments.iterations {
            source::region_of(trace, interest)
        } else {
            Ok(arguments.span.range()?.unwrap_or(TimeRange::ALL))
        }
    };
    let open = |first: &PathBuf, more: &[PathBuf]| {
        let analysed = |path: &PathBuf| clocks::analysed(arguments.span.open(path)?, arguments.clocks.choice());
        [first].into_iter().chain(more).map(analysed).collect::<Result<Vec<Trace>>>()
    };
    let sides = [open(&arguments.before, &arguments.more_before)?, open(&arguments.after, &arguments.more_after)?];
    let accounts: [Vec<Account>; 2] = ask_all(&sides, |trace| Ok(trace.ask(AccountQuery(range(trace)?))?))?;
    let names = || format!("{} and {}", arguments.before.display(), arguments.after.display());
    let difference = Difference::between(&each(&accounts[0]), &each(&accounts[1])).with_context(names)?;
    let ranks = sides.iter().flatten().map(|trace| trace.outline().hierarchy.rows(Level::Task)).max().unwrap_or(0);
    let matrix = |layer: MatrixLayer| -> Result<MatrixChange> {
        let matrices: [Vec<Matrix>; 2] =
            ask_all(&sides, |trace| Ok(trace.ask(matrix_change::query(layer, ranks, range(trace)?))?))?;
        Ok(MatrixChange::new(&each(&matrices[0]), &each(&matrices[1])))
    };
    let report = Report {
        runtime_change_ns: difference.runtime_ns.amount().round() as i64,
        verdict: verdict(&difference),
        difference: &difference,
        messages: matrix(MatrixLayer::Messages)?,
        collectives: matrix(MatrixLayer::Collectives)?,
    };
    if let Some(output) = &arguments.output {
        let inputs = sides.iter().flatten().fold(Inputs::default(), |inputs, trace| inputs.with_trace(trace.path()));
        write_image(output, &inputs, [1_000, 420], |[width, height]| {
            let (page, mut drawing) =
                (Rect::from_min_size(Pos2::ZERO, vec2(width as f32, height as f32)), Drawing::default());
            drawing.fill(page, Colours::LIGHT.canvas);
            waterfall::draw(&mut drawing, page.shrink(8.0), &difference, Colours::LIGHT);
            Ok(drawing)
        })?;
    }
    arguments.format.print_page(&report, page(&report))?;
    match arguments.fail_above {
        Some(limit) if difference.growth() > limit && difference.outcome != Outcome::Noise => {
            Err(Regression(difference.growth()).into())
        }
        _ => Ok(()),
    }
}

fn each<T>(items: &[T]) -> Vec<&T> {
    items.iter().collect()
}

fn ask_all<T>([before, after]: &[Vec<Trace>; 2], ask: impl Fn(&Trace) -> Result<T>) -> Result<[Vec<T>; 2]> {
    Ok([before.iter().map(&ask).collect::<Result<_, _>>()?, after.iter().map(&ask).collect::<Result<_, _>>()?])
}

fn page(report: &Report) -> Page {
    let mut page = Page::default();
    page.paragraph([&report.verdict]);
    for table in [Table::Parts, Table::Functions, Table::Efficiencies, Table::Regions] {
        let mut rows = table.rows(report.difference);
        // The parts must add up, so none of them is left out.
        rows.truncate(if table == Table::Functions { MOST_ROWS } else { usize::MAX });
        (rows.len() > 1).then(|| page.table(rows));
    }
    page.paragraph([
        format!("Messages: {}", report.messages.summary()),
        format!("Collectives: {}", report.collectives.summary()),
    ]);
    page
}
