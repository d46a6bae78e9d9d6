//! `weft [TRACE…]`: opens the window or, where there can be none, says what to do instead.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser};
use eframe::wgpu::DeviceType;
use resvg::{tiny_skia, usvg};
use trace_core::Trace;
use trace_core::cube::is_cubex;
use trace_core::model::{Pattern, Time};

use super::report::Format;
use super::{info, profile, source};
use crate::command::Command;
use crate::drawing::units;
use crate::jobs::priority;
use crate::labs::{self, Lab};
use crate::shell::{Places, Window, report_or_trace};
use crate::system::hosts;
use crate::system::samples::{SAMPLES, Sample};
use crate::workspace::stored::{StoredWorkspace, is_workspace};
use crate::workspace::{Place, Preset, is_cfg};

const WITHOUT_A_WINDOW: &str = "\
These work without a window:
    weft profile TRACE
    weft render TRACE --view mpi-calls -o calls.png
    weft import TRACE -o run.weft      (one small file to copy to your own machine)";

#[derive(clap::Args)]
pub struct Arguments {
    /// Traces to open in the window: each a .prv, a .prv.gz, an .otf2, a .weft, or a folder that holds one, here or at HOST:PATH. A .cubex opens as a Cube profile. A .cfg opens its views on the trace before it. A .weftspace opens a saved workspace
    #[arg(value_name = "TRACE|CFG|WORKSPACE")]
    traces: Vec<PathBuf>,
    /// Open a trace that is built in
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(SAMPLES.iter().map(|it| PossibleValue::new(it.name).help(it.about))))]
    sample: Option<String>,
    /// Take a lab: one that `weft lab list` names, or a lab's folder
    #[arg(long, value_name = "NAME|DIR")]
    lab: Option<PathBuf>,
    #[command(flatten)]
    span: source::Span,
    /// Show only these ranks, such as 0-3,8
    #[arg(long, value_name = "LIST")]
    ranks: Option<String>,
    /// Bring this view to the front; can be given several times
    #[arg(long, value_name = "NAME", hide_possible_values = true, value_parser = PossibleValuesParser::new(Preset::all().map(|it| it.name)))]
    view: Vec<String>,
    /// Choose a kind of wait, such as late_sender. Without a time range, go to the worst of it
    #[arg(long, value_name = "NAME", hide_possible_values = true, value_parser = PossibleValuesParser::new(Pattern::ALL.iter().map(|it| it.name())))]
    pattern: Option<String>,
    /// Explain the wait that a row is in at a time, such as 3@1.5s. Rows count threads from 0
    #[arg(long, value_name = "ROW@TIME", value_parser = parse_wait)]
    explain: Option<(u32, Time)>,
    /// Correct the processes' clocks from collectives and messages first
    #[arg(long)]
    align_clocks: bool,
    /// Show the traces together, and what changed from the first to the second
    #[arg(long)]
    compare: bool,
}

fn parse_wait(text: &str) -> Result<(u32, Time), String> {
    let row_and_time = text.split_once('@').and_then(|(row, time)| Some((row.trim().parse().ok()?, time)));
    let (row, time) = row_and_time.ok_or("a wait is a row and a time, such as 3@1.5s")?;
    Ok((row, units::parse_time(time)?))
}

/// `answers_cube` is for a binary that is called `wxparaver`.
pub fn run(arguments: Arguments, answers_cube: bool) -> Result<()> {
    let context = Arc::new(OnceLock::new());
    #[cfg(unix)]
    let hand_offs = answers_cube.then(|| super::wxparaver::listen(Arc::clone(&context))).transpose()?;
    #[cfg(not(unix))]
    let hand_offs = answers_cube.then(|| std::sync::mpsc::channel().1);
    let place = Place {
        range: arguments.span.range()?,
        ranks: arguments.ranks,
        views: arguments.view.iter().filter_map(|name| Some(Preset::named(name)?.name)).collect(),
        pattern: arguments.pattern.as_deref().and_then(Pattern::named),
        call_path: Vec::new(),
        wait: arguments.explain,
    };
    let mut traces: Vec<PathBuf> = arguments.traces.into_iter().map(report_or_trace).collect();
    let lab = traces.extract_if(.., |path| labs::is_lab(path)).last();
    let lab = arguments.lab.or(lab).map(|name| Lab::find(&name)).transpose()?;
    if let Some(sample) = arguments.sample.as_deref().and_then(Sample::named) {
        traces.insert(0, sample.unpack(&Trace::cache_folder())?);
    }
    // Most likely a mistyped command, which a window would only hide.
    if let Some(missing) = traces.iter().find(|path| !hosts::may_exist(path)) {
        bail!("{}: there is no such file or command", missing.display());
    }
    traces.iter().filter(|path| is_workspace(path)).try_for_each(|path| StoredWorkspace::read(path).map(drop))?;
    let prepare = |window: &mut Window, own: &egui::Context| {
        context.get_or_init(|| own.clone());
        window.open_at(&traces, arguments.align_clocks, arguments.compare, place);
        lab.into_iter().for_each(|lab| window.start_lab(lab));
        hand_offs.into_iter().for_each(|hand_offs| window.listen_to(hand_offs));
    };
    let Err(advice) = open_window(prepare) else { return Ok(()) };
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

/// Opens the window on these runs, and then carries out `command`.
pub fn run_with(paths: &[PathBuf], command: Command) -> Result<()> {
    open_window(|window, _| window.open_then(paths, command))
        .map_err(|advice| anyhow::anyhow!("the window cannot open: {advice}"))
}

/// The error says what is missing and how to get it.
fn open_window(prepare: impl FnOnce(&mut Window, &egui::Context)) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("weft")
        .with_icon(icon().unwrap_or_default())
        .with_inner_size([1_500.0, 940.0])
        .with_min_inner_size([640.0, 420.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };

    // The window libraries panic when a system library is missing. Until the window is up, that is no fault of ours.
    let is_up = Arc::new(AtomicBool::new(false));
    let (usual_hook, reports_panics) = (panic::take_hook(), Arc::clone(&is_up));
    panic::set_hook(Box::new(move |panic| {
        if reports_panics.load(Relaxed) {
            usual_hook(panic);
        }
    }));
    let create: eframe::AppCreator = Box::new(|creation| {
        is_up.store(true, Relaxed);
        if creation.wgpu_render_state.as_ref().is_some_and(|it| it.adapter.get_info().device_type == DeviceType::Cpu) {
            priority::note_software_drawing(&creation.egui_ctx);
        }
        let mut window = Window::new(&creation.egui_ctx, Places::of_user());
        prepare(&mut window, &creation.egui_ctx);
        Ok(Box::new(window))
    });
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("Weft", options, create)));
    let was_up = is_up.swap(true, Relaxed);
    match outcome {
        Ok(Ok(())) => Ok(()),
        Err(panic) if was_up => panic::resume_unwind(panic),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(missing_library(cause.unwrap_or("no cause was given")))
        }
        Ok(Err(eframe::Error::Wgpu(cause))) => Err(format!(
            "no graphics driver works ({cause}).\nOn Debian or Ubuntu, install libvulkan1 and mesa-vulkan-drivers; they work without a GPU."
        )),
        // winit keeps its errors' kinds private, and starts their text with a place in its source.
        Ok(Err(cause)) if cause.to_string().contains(" librar") => {
            Err(missing_library(cause.to_string().rsplit(": ").next().unwrap_or_default()))
        }
        Ok(Err(_)) => {
            Err("there is no display.\nOn a cluster, log in with `ssh -X`, or open the trace on your own machine."
                .to_owned())
        }
    }
}

fn icon() -> Option<egui::IconData> {
    let svg = include_str!("../../assets/desktop/weft.svg");
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &usvg::Resolvers::default()).ok()?;
    let mut pixmap = tiny_skia::Pixmap::new(tree.size().width() as u32, tree.size().height() as u32)?;
    resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
    Some(egui::IconData { width: pixmap.width(), height: pixmap.height(), rgba: pixmap.take_demultiplied() })
}

fn missing_library(cause: &str) -> String {
    format!(
        "a library is missing ({cause}).\nOn Debian or Ubuntu, install libxkbcommon-x11-0, libxcursor1, libxi6 and libx11-xcb1."
    )
}
