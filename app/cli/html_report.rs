//! `weft report`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use trace_core::output::{Content, Inputs, Output};
use trace_core::query::Scope;

use super::bad_usage;
use super::clocks::{self, ClockFlags};
use super::source::{self, Span};
use crate::views::report::{self, Reported};
use crate::views::runs::{OpenRun, Source};
use crate::views::scaling::ScalingView;

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace, or the runs of a series. The one with the most threads is then looked at closely
    #[arg(value_name = "TRACE", required = true)]
    traces: Vec<PathBuf>,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// Judge each run from its first iteration to its last
    #[arg(long, conflicts_with_all = ["from", "to"])]
    iterations: bool,
    #[command(flatten)]
    span: Span,
    #[command(flatten)]
    clocks: ClockFlags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (output, range) = (&arguments.output, arguments.span.range()?);
    if !output.extension().is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm")) {
        return Err(bad_usage(format!("{}: the page's name must end in .html", output.display())));
    }
    let interest = arguments.span.interest(arguments.iterations)?;
    let open = |path: &PathBuf| {
        let trace = clocks::analysed(arguments.span.open(path)?, arguments.clocks.choice())?;
        Ok(OpenRun { interest, ..OpenRun::alone(Source::Trace(Arc::new(trace))) })
    };
    let runs = arguments.traces.iter().map(open).collect::<Result<Vec<OpenRun>>>()?;
    let page = match (&runs[..], &runs[0].source) {
        ([_], Source::Trace(trace)) => {
            let region = source::region_of(trace, interest)?;
            let scope = if range.is_some() { Scope::Exactly(region) } else { Scope::Within(region) };
            let clocks = arguments.clocks.choice().for_again(trace.outline());
            report::of_trace(&Reported { trace, scope, path: &arguments.traces[0], clocks })?
        }
        _ => report::of_series(&runs, &ScalingView::default())?,
    };
    let inputs = runs.iter().fold(Inputs::default(), |inputs, run| inputs.with_trace(run.source.path()));
    Ok(Output::write(output, Content::Other, &inputs, page)?)
}
