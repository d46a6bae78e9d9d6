//! Views from Paraver's configurations. The way back is each view's `Options::to_config`.

use std::path::Path;

use trace_core::cfg::{Config, HistogramConfig, Style, TimelineConfig};
use trace_core::model::Level;
use trace_core::query::Binning;

use super::curve::CurveView;
use super::histogram::HistogramView;
use super::timeline::{Paint, TimelineView};
use crate::workspace::{AnyOptions, ViewSetup};

pub fn is_cfg(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cfg"))
}

/// The views that a configuration opens. They follow the shared zoom and show all rows.
pub fn views_of_config(config: &Config) -> Vec<ViewSetup> {
    let timelines = config.timelines.iter().filter(|timeline| timeline.is_open).map(of_timeline);
    timelines.chain(config.histograms.iter().map(of_histogram)).collect()
}

fn of_timeline(config: &TimelineConfig) -> ViewSetup {
    let signal = config.signal.clone();
    let has_few_rows = !matches!(signal.level(), Level::Task | Level::Thread | Level::Node | Level::Cpu);
    let options: AnyOptions = if config.style == Style::Line && has_few_rows {
        CurveView { signal, unit: String::new() }.into()
    } else {
        let gradient = Paint::Gradient { scale: config.scale, logarithmic: config.logarithmic };
        let paint = if config.style == Style::Names { Paint::Categories } else { gradient };
        let (arrows, flags, heights) = (config.shows_messages, config.shows_events, config.style == Style::Line);
        TimelineView { arrows, flags, heights, ..TimelineView::new(signal, paint) }.into()
    };
    ViewSetup::new(&config.name, options)
}

fn of_histogram(config: &HistogramConfig) -> ViewSetup {
    let spec = config.query.spec.clone();
    // Paraver's dense mode hides the names of the columns, which is no way to open a profile.
    let has_names = matches!(spec.columns, Binning::Fixed { width: 1.0, .. } | Binning::Fitted { as_names: true, .. });
    let is_dense = config.is_dense && !has_names;
    let view = HistogramView { spec, arrangement: config.arrangement, is_dense, plane_value: config.plane_value };
    ViewSetup::new(&config.name, view)
}
