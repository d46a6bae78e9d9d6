//! `weft render`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::bad_usage;
use super::figure::Figure;
use super::source::{Source, choose_view};
use crate::drawing::Drawing;
use crate::rows::RowOptions;

const SIDE_PIXELS: std::ops::RangeInclusive<u32> = 200..=8_192;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// A .cfg, or a name such as mpi-calls, states, useful-duration, parallelism, matrix or ipc
    #[arg(long, value_name = "NAME|CFG")]
    view: String,
    /// Show only these ranks, such as 0-3,8
    #[arg(long, value_name = "LIST")]
    ranks: Option<String>,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = parse_size)]
    size: [u32; 2],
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
    let Arguments { source, view, ranks, size, output } = arguments;
    write_image(output, *size, |size| {
        let (trace, range) = source.open()?;
        let rows = RowOptions { filter: ranks.clone().unwrap_or_default(), ..RowOptions::default() };
        Figure::new(&trace, range, size).with_rows(rows).draw(&choose_view(view, &trace)?)
    })
}

/// The name is checked first, since drawing may take a while.
pub fn write_image(output: &Path, size: [u32; 2], draw: impl FnOnce([u32; 2]) -> Result<Drawing>) -> Result<()> {
    let extension = output.extension().unwrap_or_default().to_ascii_lowercase();
    if extension != "png" && extension != "svg" {
        return Err(bad_usage(format!("{}: the image's name must end in .png or .svg", output.display())));
    }
    let drawing = draw(size)?;
    let bytes = if extension == "svg" { drawing.to_svg(size)?.into_bytes() } else { drawing.to_png(size)? };
    fs::write(output, bytes).with_context(|| output.display().to_string())
}
