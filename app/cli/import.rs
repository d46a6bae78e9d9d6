//! `weft import`

use std::path::PathBuf;

use anyhow::Result;
use trace_core::Trace;

use super::report::Format;
use super::{info, source};
use crate::system::inputs;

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
    info::print(&trace, trace.outline().range(), &arguments.format)
}
