//! `weft import`

use std::path::PathBuf;

use anyhow::Result;
use trace_core::Trace;

use super::report::Format;
use super::{info, source};
use crate::drawing::page::Page;
use crate::system::inputs;
use crate::views::export::{Setting, draw_figure};
use crate::views::opening::workspace_for;
use crate::views::timeline::TimelineView;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = inputs::trace_help())]
    trace: PathBuf,
    /// Write one portable file, which opens without the source, instead of filling the cache
    #[arg(short, long, value_name = "FILE.weft")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let trace = match &arguments.output {
        Some(output) => source::with_progress(|progress| Trace::import(&arguments.trace, output, progress))?,
        None => source::open(&arguments.trace)?,
    };
    if arguments.output.is_none() && trace.keeps_signals() {
        // Drawing the timeline that the window opens with leaves its summary beside the store.
        let (workspace, whole) = (workspace_for(trace.outline()), Setting::of_range(trace.outline().range()));
        let first = workspace.views.values().find(|view| view.options.get::<TimelineView>().is_some());
        first.map(|view| draw_figure(&trace, &whole, Page::of_size([640, 360]), view)).transpose()?;
    }
    info::print(&trace, trace.outline().range(), &arguments.format)
}
