//! A figure's size and format, and its file.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;
use trace_core::output::{Content, Inputs, Output};

use super::Drawing;

pub const SIDE_PIXELS: RangeInclusive<u32> = 200..=8_192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Svg,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Png, Self::Svg].into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Svg => "svg",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page {
    /// What the figure is laid out for.
    pub size: [u32; 2],
    /// Pixels for each unit of `size`. More make it sharper in print, and leave the text as large.
    pub scale: u32,
    pub is_dark: bool,
}

impl Page {
    pub fn of_size(size: [u32; 2]) -> Self {
        Self { size, scale: 1, is_dark: false }
    }

    /// An SVG is sharp at any size, so a larger scale would only make its file larger.
    pub fn for_format(self, format: Format) -> Self {
        if format == Format::Svg { Self { scale: 1, ..self } } else { self }
    }

    pub fn pixels(self) -> [u32; 2] {
        self.size.map(|side| side.saturating_mul(self.scale))
    }

    /// The error says why there can be no such image.
    pub fn check(self) -> Result<(), String> {
        let ([width, height], most) = (self.pixels(), *SIDE_PIXELS.end());
        let is_allowed = width.max(height) <= most;
        is_allowed.then_some(()).ok_or_else(|| format!("{width} × {height} pixels is more than {most} on a side"))
    }

    pub fn write(self, drawing: &Drawing, format: Format, path: &Path, inputs: &Inputs) -> Result<()> {
        let bytes = match format {
            Format::Png => drawing.to_png(self.size, self.scale)?,
            Format::Svg => drawing.to_svg(self.size)?.into_bytes(),
        };
        Ok(Output::write(path, Content::Other, inputs, bytes)?)
    }
}
