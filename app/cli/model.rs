//! `weft model`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use egui::{Pos2, Rect, vec2};
use trace_core::Trace;
use trace_core::cube::is_cubex;
use trace_core::model::units;
use trace_core::output::{Content, Inputs, Output};
use trace_core::query::{Interest, Scope};
use trace_core::runs::{Measure, Modelled, Run, Scaling, ScalingOptions};

use super::clocks::{self, ClockFlags};
use super::render::{parse_size, write_image};
use super::report::{Format, Page};
use super::source::{self, Span};
use super::{bad_usage, launch};
use crate::command::Command;
use crate::drawing::Drawing;
use crate::drawing::theme::Colours;
use crate::system::inputs::trace_or_profile;
use crate::system::terminal;
use crate::views::runs::words;
use crate::views::scaling::{self, ScalingView, heat_map, plots, tracking};
use crate::workspace::{InSeries, Region};

#[derive(clap::Args)]
pub struct Arguments {
    /// Runs of one program, each a trace or a .cubex. Runs with the same parameter are repeats
    #[arg(value_name = "TRACE", required = true)]
    traces: Vec<PathBuf>,
    /// The parameter of each run, in their order, such as 1,2,4,8,16. By default it is the number of ranks
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_positive)]
    parameters: Vec<f64>,
    /// Project to this number of ranks, or value of the parameter. By default it is four times the largest
    #[arg(long, value_name = "P", value_parser = parse_positive)]
    at: Option<f64>,
    /// Model the time of all threads together, in core-seconds. This is the default if the runs scale strongly
    #[arg(long)]
    effort: bool,
    /// Model the time of the average thread. This is the default otherwise
    #[arg(long, conflicts_with = "effort")]
    time: bool,
    /// The problem grows with the threads: scale the speed-up and POP's factors by that
    #[arg(long)]
    weak: bool,
    /// List, draw and export call paths, not functions
    #[arg(long)]
    call_paths: bool,
    /// How many functions or call paths to list
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    /// Write the measurements in Extra-P's text format
    #[arg(long, value_name = "FILE")]
    extra_p: Option<PathBuf>,
    /// Draw a plot into a .png or an .svg
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Which plot to draw
    #[arg(long, default_value = "models", requires = "output")]
    plot: Plot,
    /// Its width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "900x520", value_parser = parse_size, requires = "output")]
    size: [u32; 2],
    /// Open the runs in the window, on the Scaling tab
    #[arg(long, conflicts_with_all = ["json", "output", "extra_p", "from", "to"])]
    window: bool,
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Plot {
    Models,
    SpeedUp,
    Efficiency,
}

fn parse_positive(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|&number: &f64| number > 0.0 && number.is_finite())
        .ok_or("it is no positive number")
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let paths: Vec<PathBuf> = arguments.traces.iter().cloned().map(trace_or_profile).collect();
    let given = &arguments.parameters;
    if !given.is_empty() && given.len() != paths.len() {
        return Err(bad_usage(format!("--parameters needs a value for each of the {} runs", paths.len())));
    }
    let measure = arguments.effort.then_some(Measure::Effort).or(arguments.time.then_some(Measure::Time));
    let options = ScalingOptions { measure, is_weak: arguments.weak, target: arguments.at };
    if arguments.window {
        let file = |path: &PathBuf| if is_cubex(path) { Ok(path.clone()) } else { Trace::locate(path) };
        let files = paths.iter().map(file).collect::<trace_core::Result<Vec<_>>>()?;
        let region = if arguments.iterations { Region::Iterations } else { Region::WholeRun };
        let in_series =
            (0..).map(|place| InSeries { parameter: given.get(place).copied(), is_left_out: false, region });
        let mut then: Vec<Command> =
            files.into_iter().zip(in_series).map(|(file, it)| Command::SetInSeries(file, it)).collect();
        let ScalingOptions { measure, is_weak, target } = options;
        let page =
            if target.is_some() || arguments.call_paths { scaling::Page::Models } else { scaling::Page::Efficiency };
        let view =
            ScalingView { page, measure, is_weak, target, shows_call_paths: arguments.call_paths, selected: None };
        then.push(Command::ShowTool(view.into()));
        return launch::run_with(&paths, then);
    }

    let inputs = paths.iter().fold(Inputs::default(), |inputs, path| inputs.with_trace(path));
    arguments.extra_p.iter().chain(&arguments.output).try_for_each(|path| inputs.check(path, Content::Other))?;
    // One at a time, so that memory does not grow with the series.
    let runs = paths.iter().map(|path| summarise(path, arguments)).collect::<Result<Vec<Run>>>()?;
    let parameter = |(place, run): (usize, &Run)| given.get(place).copied().unwrap_or(run.ranks().into());
    let series: Vec<(&Run, f64)> = runs.iter().zip(runs.iter().enumerate().map(parameter)).collect();
    let scaling = Scaling::of(&series, options)?;
    scaling.warnings.iter().for_each(terminal::warn);
    let ranked = if arguments.call_paths { &scaling.call_paths } else { &scaling.functions };
    if let Some(path) = &arguments.extra_p {
        Output::write(path, Content::Other, &inputs, scaling.to_extra_p(ranked))?;
    }
    if let Some(path) = &arguments.output {
        write_image(path, &inputs, arguments.size, |_| Ok(draw(arguments, &scaling, ranked)))?;
    }
    arguments.format.print_page(&scaling, page(arguments, &scaling, ranked))
}

fn summarise(path: &Path, arguments: &Arguments) -> Result<Run> {
    let interest = arguments.span.interest(arguments.iterations)?;
    if is_cubex(path) {
        if interest != Interest::WholeRun {
            return Err(bad_usage("a Cube profile has no time axis, so --from, --to and --iterations do not apply"));
        }
        return Ok(Run::of_profile(&source::open_profile(path)?)?);
    }
    let trace = clocks::analysed(arguments.span.open(path)?, arguments.clocks.choice())?;
    let run = match interest {
        Interest::Range(range) => Run::of_trace(&trace, Scope::Exactly(range)),
        _ => Run::of_interest(&trace, interest),
    };
    run.with_context(|| path.display().to_string())
}

fn draw(arguments: &Arguments, scaling: &Scaling, ranked: &[Modelled]) -> Drawing {
    let whole = Rect::from_min_size(Pos2::ZERO, vec2(arguments.size[0] as f32, arguments.size[1] as f32));
    let (mut drawing, rect, colours) = (Drawing::default(), whole.shrink(6.0), Colours::LIGHT);
    drawing.fill(whole, colours.canvas);
    let shown = ranked.iter().enumerate().take(arguments.top.min(plots::MOST_CURVES));
    match arguments.plot {
        Plot::Models => drop(plots::models(scaling, shown).draw(&mut drawing, rect, colours)),
        Plot::SpeedUp => drop(plots::speed_up(scaling).draw(&mut drawing, rect, colours)),
        Plot::Efficiency => drop(heat_map::draw(&mut drawing, rect, scaling, colours)),
    }
    drawing
}

fn page(arguments: &Arguments, scaling: &Scaling, ranked: &[Modelled]) -> Page {
    let largest = units::number(scaling.points.last().map_or(0.0, |point| point.parameter));
    let target = units::number(scaling.target);
    let header = [
        (if arguments.call_paths { "Call path" } else { "Function" }).to_owned(),
        "Model (log is base 2)".to_owned(),
        "Fit, error".to_owned(),
        format!("Share at {largest}"),
        format!("Share at {target}"),
        format!("At {target}"),
        String::new(),
    ];
    let line = |it: &Modelled| {
        [
            it.name.clone(),
            words::formula(&it.model, scaling.measure),
            words::fit(&it.fit),
            words::share(it.measured_share),
            words::share(it.projected_share),
            words::amount(scaling.measure)(it.projected_ns),
            words::trend(it).to_owned(),
        ]
    };
    let mut page = Page::default();
    page.table(heat_map::lines(scaling));
    if !scaling.clusters.is_empty() {
        page.table(tracking::table(scaling, None).lines());
        page.paragraph([tracking::verdict(scaling)]);
    }
    page.table([header].into_iter().chain(ranked.iter().take(arguments.top).chain([&scaling.whole_run]).map(line)));
    let total = words::amount(scaling.measure)(scaling.projected_total_ns);
    let judged = match arguments.span.range() {
        Ok(Some(_)) => "Each run is judged from --from to --to.",
        _ if arguments.iterations => "Each run is judged from its first iteration to its last.",
        _ => "Each trace is judged without its start-up and shut-down.",
    };
    page.paragraph([&format!("At {target}, all functions add up to {total}."), judged]);
    page
}
