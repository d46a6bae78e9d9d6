//! `weft render`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use trace_core::Trace;
use trace_core::model::Level;
use trace_core::output::Inputs;
use trace_core::query::{BreakdownQuery, Metric};

use super::bad_usage;
use super::clocks::{self, ClockFlags};
use super::render_tool::SavedTool;
use super::source::{self, Source, choose_view};
use crate::drawing::Drawing;
use crate::drawing::page::{Format, Page, SIDE_PIXELS};
use crate::stored::{Origin, StoredViews, StoredWorkspace, is_workspace};
use crate::system::terminal;
use crate::views::export::{Setting, draw_figure};
use crate::views::opening::workspace_for;
use crate::views::preset_named;
use crate::views::timeline::call_stack_timeline;
use crate::workspace::{Clocks, Names, ViewSetup, Viewport};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// A .cfg, or a name such as mpi-calls, states, useful-duration, parallelism, matrix, profile, waits or call-stack:ROW. With a workspace in place of the trace, the title of one of its views, or Scaling, Filter, Difference or "Cube profile"
    #[arg(long, value_name = "NAME|CFG")]
    view: String,
    /// With a workspace, draw its view on this trace, here or at HOST:PATH, in place of the one that it names
    #[arg(long = "trace", value_name = "TRACE")]
    other_trace: Option<PathBuf>,
    /// Show only these ranks, such as 0-3,8
    #[arg(long, value_name = "LIST")]
    ranks: Option<String>,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = parse_size)]
    size: [u32; 2],
    /// Pixels of a PNG for each unit of the size: more are sharper, with text that looks as large
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=4))]
    scale: u32,
    /// Light on dark
    #[arg(long)]
    dark: bool,
    /// Stripe the parts of calls in which a thread only waits
    #[arg(long)]
    hatch_waits: bool,
    /// Draw the critical path on a timeline
    #[arg(long)]
    critical_path: bool,
    #[command(flatten)]
    clocks: ClockFlags,
    /// A .png or an .svg
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| SIDE_PIXELS.contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| {
        format!("a size is like 1600x900, each side from {} to {}", SIDE_PIXELS.start(), SIDE_PIXELS.end())
    })
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { source, view, output, .. } = arguments;
    let page = Page { size: arguments.size, scale: arguments.scale, is_dark: arguments.dark };
    let format = format_of(output)?;
    let page = page.for_format(format);
    page.check().map_err(bad_usage)?;
    let stored = is_workspace(&source.trace).then(|| StoredWorkspace::read(&source.trace)).transpose()?;
    let (trace, saved_clocks) = match &stored {
        Some(stored) if let Some(tool) = tool_titled(stored, view) => {
            if source.has_range() || arguments.ranks.is_some() {
                let why = "is of whole runs, so --from, --to and --ranks do not apply";
                return Err(bad_usage(format!("{} {why}", tool.kind().title)));
            }
            let (drawing, inputs) = tool.draw(arguments.other_trace.as_deref(), page)?;
            return page.write(&drawing, format, output, &inputs.with_file(&source.trace));
        }
        Some(stored) => trace_of_workspace(source, stored, arguments.other_trace.as_deref())?,
        None if arguments.other_trace.is_some() => return Err(bad_usage("--trace goes with a workspace")),
        None => (source.open()?.0, Clocks::default()),
    };
    let choice = Some(arguments.clocks.choice()).filter(|&it| it != Clocks::default()).unwrap_or(saved_clocks);
    let draw = |trace: &Trace| draw(arguments, stored.as_ref(), trace, page);
    // A figure that takes no analysis shows the recorded times. One that does is drawn again if the clocks differ.
    let first = (choice != Clocks::Corrected).then(|| draw(&trace)).transpose()?;
    let corrected = if first.is_none() || trace.is_analysed() { clocks::corrected(&trace, choice)? } else { None };
    let drawing = match (first, corrected) {
        (Some(drawing), None) => drawing,
        (_, corrected) => draw(corrected.as_ref().unwrap_or(&trace))?,
    };
    page.write(&drawing, format, output, &trace.inputs().with_file(&source.trace).with_file(Path::new(view)))
}

fn draw(arguments: &Arguments, stored: Option<&StoredWorkspace>, trace: &Trace, page: Page) -> Result<Drawing> {
    let Arguments { source, view, .. } = arguments;
    let (view, mut setting) = match stored {
        Some(stored) => view_of_workspace(source, stored, trace, view)?,
        None => (
            call_stack(view, trace).unwrap_or_else(|| choose_view(view, trace))?,
            Setting::of_range(source.range_in(trace)?),
        ),
    };
    if let Some(ranks) = &arguments.ranks {
        (setting.rows.filter, setting.viewport.rows) = (ranks.clone(), Viewport::ALL_ROWS);
    }
    setting.hatches_waits |= arguments.hatch_waits;
    setting.shows_critical_path |= arguments.critical_path;
    draw_figure(trace, &setting, page, &view)
}

/// The view, if the name is like `call-stack:3`.
fn call_stack(name: &str, trace: &Trace) -> Option<Result<ViewSetup>> {
    let (row, threads) = (name.strip_prefix("call-stack:")?, trace.outline().hierarchy.rows(Level::Thread));
    let view =
        row.parse().ok().filter(|&thread| thread < threads).map(|thread| call_stack_timeline(trace.outline(), thread));
    Some(view.ok_or_else(|| bad_usage(format!("{name}: the trace has {threads} rows, which count from 0"))))
}

/// A view of the trace in front comes first, since the user may have given it any title.
fn tool_titled<'a>(stored: &'a StoredWorkspace, title: &str) -> Option<SavedTool<'a>> {
    let own = stored.traces.get(stored.front).and_then(|front| front.shown.as_ref());
    let shown = stored.comparison.as_ref().map_or(own, |comparison| comparison.shown.as_ref());
    let is_it = |tool: &SavedTool| [tool.kind().title, tool.kind().class.name].contains(&title);
    SavedTool::all_in(stored).into_iter().find(is_it).filter(|_| shown.is_none_or(|it| !it.has_view_titled(title)))
}

/// The trace that is in front in a workspace, and what was chosen for its clocks.
fn trace_of_workspace(
    source: &Source,
    stored: &StoredWorkspace,
    other_trace: Option<&Path>,
) -> Result<(Trace, Clocks)> {
    let file = source.trace.display();
    let Some(front) = stored.traces.get(stored.front) else {
        bail!("{file}: the workspace has no trace");
    };
    let trace = match (other_trace, &front.origin) {
        (Some(trace), _) => source::open(trace)?,
        (None, Origin::Remote(address)) => bail!(
            "{file}: its trace is on another machine, and a workspace alone does not start ssh.\n\
             If you trust that host, name the trace yourself: add --trace {}",
            trace_core::text::shell_word(address)
        ),
        (None, origin) => source::open(&origin.path(&Trace::cache_folder())?)?,
    };
    Ok((trace, front.clocks()))
}

/// A view of that trace, as the window would show it.
fn view_of_workspace(
    source: &Source,
    stored: &StoredWorkspace,
    trace: &Trace,
    name: &str,
) -> Result<(ViewSetup, Setting)> {
    let (file, front) = (source.trace.display(), &stored.traces[stored.front]);
    let shown = stored.comparison.as_ref().map_or(&front.shown, |comparison| &comparison.shown);
    let times = || trace.ask(BreakdownQuery::new(Metric::Time, trace.outline().range(), None));
    let call_paths = shown.as_ref().is_some_and(StoredViews::has_call_paths).then(times).transpose()?;
    let (mut workspace, misfits) = match shown {
        Some(shown) => shown.to_workspace(Names { outline: trace.outline(), call_paths: call_paths.as_ref() }),
        None => (workspace_for(trace.outline()), Vec::new()),
    };
    misfits.iter().for_each(|misfit| terminal::warn(format!("{file}: {misfit}")));
    workspace.notebook = front.notebook();
    let id = workspace.titled(name).or_else(|| workspace.titled(preset_named(name)?.title));
    let Some((&id, view)) = id.and_then(|id| workspace.views.get_key_value(&id)) else {
        let tools = SavedTool::all_in(stored).into_iter().map(|tool| tool.kind().title);
        let titles = workspace.views.values().map(|view| view.title.as_str()).chain(tools.map(|title| title as &str));
        let titles: Vec<String> = titles.map(|title| format!("{title:?}")).collect();
        return Err(bad_usage(format!("{file}: there is no view {name:?}, only {}", titles.join(", "))));
    };
    let mut setting = Setting::of_view(&workspace, id);
    if let Some(wanted) = source.span.range()? {
        setting.viewport.time = wanted.intersect(trace.outline().range().union(workspace.horizon));
        if setting.viewport.time.duration() == 0 {
            bail!("{}: the trace ends before --from", trace.path().display());
        }
    }
    Ok((view.clone(), setting))
}

fn format_of(output: &Path) -> Result<Format> {
    Format::of(output)
        .ok_or_else(|| bad_usage(format!("{}: the image's name must end in .png or .svg", output.display())))
}

/// The name is checked first, since drawing may take a while.
pub fn write_image(
    output: &Path,
    inputs: &Inputs,
    size: [u32; 2],
    draw: impl FnOnce([u32; 2]) -> Result<Drawing>,
) -> Result<()> {
    let format = format_of(output)?;
    Page::of_size(size).write(&draw(size)?, format, output, inputs)
}
