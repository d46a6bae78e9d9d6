//! `weft [TRACE…]`: opens the window or, where there can be none, says what to do instead.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser};
use trace_core::Trace;
use trace_core::cube::is_cubex;
use trace_core::model::{Pattern, Time};

use super::clocks::ClockFlags;
use super::report::Format;
use super::{info, profile, source, window};
use crate::command::{Action, Command, FileTask, LabCommand};
use crate::labs::{self, Lab};
use crate::stored::{StoredWorkspace, is_workspace};
use crate::system::hosts;
use crate::system::inputs::{trace_help, trace_or_profile};
use crate::system::samples::{SAMPLES, Sample};
use crate::views::paraver::is_cfg;
use crate::views::{preset_named, presets};
use crate::workspace::{Clocks, Place};

const WITHOUT_A_WINDOW: &str = "\
These work without a window:
    weft profile TRACE
    weft render TRACE --view mpi-calls -o calls.png
    weft import TRACE -o run.weft      (one small file to copy to your own machine)";

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "TRACE|CFG|WORKSPACE", help = traces_help())]
    traces: Vec<PathBuf>,
    /// Open a trace that is built in
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(SAMPLES.iter().map(|it| PossibleValue::new(it.name).help(it.about))))]
    sample: Option<String>,
    /// Take a lab: one that `weft lab list` names, or a lab's folder or .zip
    #[arg(long, value_name = "NAME|DIR")]
    lab: Option<PathBuf>,
    #[command(flatten)]
    span: source::Span,
    /// Show only these ranks, such as 0-3,8
    #[arg(long, value_name = "LIST")]
    ranks: Option<String>,
    /// Bring this view to the front; can be given several times
    #[arg(long, value_name = "NAME", hide_possible_values = true, value_parser = PossibleValuesParser::new(presets().map(|it| it.name)))]
    view: Vec<String>,
    /// Choose a kind of wait, such as late_sender. Without a time range, go to the worst of it
    #[arg(long, value_name = "NAME", hide_possible_values = true, value_parser = PossibleValuesParser::new(Pattern::ALL.iter().map(|it| it.name())))]
    pattern: Option<String>,
    /// Explain the wait that a row is in at a time, such as 3@1.5s. Rows count threads from 0
    #[arg(long, value_name = "ROW@TIME", value_parser = Place::parse_wait)]
    explain: Option<(u32, Time)>,
    #[command(flatten)]
    clocks: ClockFlags,
    /// Show the traces together, and what changed from the first to the second
    #[arg(long)]
    compare: bool,
}

fn traces_help() -> String {
    format!(
        "What to open in the window. {}, here or at HOST:PATH. A .cubex opens as a Cube profile. A .cfg opens its views \
         on the trace before it. A .weftspace opens a saved workspace",
        trace_help()
    )
}

/// `answers_cube` is for a binary that is called `wxparaver`.
pub fn run(arguments: Arguments, answers_cube: bool) -> Result<()> {
    let launcher = window::Launcher::new(answers_cube)?;
    let place = Place {
        range: arguments.span.range()?,
        ranks: arguments.ranks,
        views: arguments.view.iter().filter_map(|name| Some(preset_named(name)?.name)).collect(),
        pattern: arguments.pattern.as_deref().and_then(Pattern::named),
        wait: arguments.explain,
        ..Place::default()
    };
    let mut traces: Vec<PathBuf> = arguments.traces.into_iter().map(trace_or_profile).collect();
    let lab = traces.extract_if(.., |path| labs::is_lab(path)).last();
    let lab = arguments.lab.or(lab);
    // A lab's faults belong in the terminal, and no window opens for them.
    lab.as_deref().map(|lab| Lab::find(lab, &Trace::cache_folder())).transpose()?;
    if let Some(sample) = arguments.sample.as_deref().and_then(Sample::named) {
        traces.insert(0, sample.unpack(&Trace::cache_folder())?);
    }
    // Most likely a mistyped command, which a window would only hide.
    if let Some(missing) = traces.iter().find(|path| !hosts::may_exist(path)) {
        bail!("{}: there is no such file or command", missing.display());
    }
    traces.iter().filter(|path| is_workspace(path)).try_for_each(|path| StoredWorkspace::read(path).map(drop))?;
    let mut then: Vec<Command> = arguments.compare.then_some(Action::Compare.into()).into_iter().collect();
    then.push(Command::Arrive(place));
    then.extend(lab.map(|lab| LabCommand::Run(FileTask::OpenFolder, lab).into()));
    let Err(advice) = launcher.open(&traces, arguments.clocks.choice(), then) else { return Ok(()) };
    for path in traces.iter().filter(|path| !is_cfg(path) && !is_workspace(path)) {
        if is_cubex(path) {
            profile::print_cube(path, &Format::default())?;
            continue;
        }
        let trace = source::open(path)?;
        info::print(&trace, trace.outline().range(), &Format::default())?;
    }
    bail!("the window cannot open: {advice}\n{WITHOUT_A_WINDOW}")
}

/// Opens the window on these runs, and `then` carries out the commands.
pub fn run_with(paths: &[PathBuf], then: Vec<Command>) -> Result<()> {
    let opened = window::Launcher::new(false)?.open(paths, Clocks::default(), then);
    opened.map_err(|advice| anyhow::anyhow!("the window cannot open: {advice}"))
}
