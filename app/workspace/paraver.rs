//! Views from Paraver's configurations, and back.

use std::path::Path;

use trace_core::cfg::{Config, HistogramConfig, Style, TimelineConfig};
use trace_core::model::{Level, TimeRange};
use trace_core::query::{Binning, HistogramQuery, HistogramSpec, MatrixLayer, Statistic};
use trace_core::signal::Signal;

use super::{CurveView, HistogramView, MatrixMeasure, Paint, TimelineView, View, ViewKind};

pub fn is_cfg(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cfg"))
}

impl View {
    /// The views that a configuration opens. They follow the shared zoom and show all rows.
    pub fn all_of(config: &Config) -> Vec<Self> {
        let timelines = config.timelines.iter().filter(|timeline| timeline.is_open).map(Self::of_timeline);
        timelines.chain(config.histograms.iter().map(Self::of_histogram)).collect()
    }

    fn of_timeline(config: &TimelineConfig) -> Self {
        let signal = config.signal.clone();
        let has_few_rows = !matches!(signal.level(), Level::Task | Level::Thread | Level::Node | Level::Cpu);
        let kind = if config.style == Style::Line && has_few_rows {
            ViewKind::Curve(CurveView { signal, unit: String::new() })
        } else {
            let gradient = Paint::Gradient { scale: config.scale, logarithmic: config.logarithmic };
            let paint = if config.style == Style::Names { Paint::Categories } else { gradient };
            let (arrows, flags, heights) = (config.shows_messages, config.shows_events, config.style == Style::Line);
            ViewKind::Timeline(TimelineView { signal, paint, arrows, flags, heights })
        };
        Self::new(&config.name, kind)
    }

    fn of_histogram(config: &HistogramConfig) -> Self {
        let spec = config.query.spec.clone();
        // Paraver's dense mode hides the names of the columns, which is no way to open a profile.
        let has_names =
            matches!(spec.columns, Binning::Fixed { width: 1.0, .. } | Binning::Fitted { as_names: true, .. });
        let is_dense = config.is_dense && !has_names;
        let view = HistogramView { spec, arrangement: config.arrangement, is_dense, plane_value: config.plane_value };
        Self::new(&config.name, ViewKind::Histogram(view))
    }

    /// The error says why Paraver has no such view.
    pub fn to_config(&self) -> Result<Config, &'static str> {
        let timeline = |signal: &Signal| TimelineConfig::new(self.title.clone(), signal.clone());
        let table =
            |spec: HistogramSpec| HistogramConfig::new(self.title.clone(), HistogramQuery::new(spec, TimeRange::ALL));
        let mut config = Config::default();
        match &self.kind {
            ViewKind::Timeline(view) => {
                let mut timeline = timeline(&view.signal);
                (timeline.shows_messages, timeline.shows_events) = (view.arrows, view.flags);
                if let Paint::Gradient { scale, logarithmic } = view.paint {
                    (timeline.scale, timeline.logarithmic) = (scale, logarithmic);
                    timeline.style = if view.heights { Style::Line } else { Style::Gradient };
                }
                config.timelines.push(timeline);
            }
            ViewKind::Curve(view) => {
                let mut timeline = timeline(&view.signal);
                timeline.style = Style::Line;
                config.timelines.push(timeline);
            }
            ViewKind::Histogram(view) => {
                let mut table = table(view.spec.clone());
                (table.arrangement, table.is_dense, table.plane_value) =
                    (view.arrangement, view.is_dense, view.plane_value);
                config.histograms.push(table);
            }
            ViewKind::Profile(view) => {
                let mut spec = HistogramSpec::new(view.signal());
                spec.columns = Binning::NAMES;
                spec.statistic =
                    [Statistic::PercentOfTime, Statistic::Time, Statistic::Bursts, Statistic::AverageBurstTime]
                        [view.statistic as usize];
                let mut table = table(spec);
                table.arrangement.hide_empty = true;
                config.histograms.push(table);
            }
            ViewKind::Analysis(_) => return Err("Paraver has no such analysis"),
            ViewKind::Calls(_) => return Err("Paraver has no call tree"),
            ViewKind::Matrix(view) => {
                let mut spec = HistogramSpec::new(
                    Signal::states().combined(Level::Task, trace_core::signal::CombineFunction::Add),
                );
                spec.statistic = match (view.layer, view.measure) {
                    (MatrixLayer::Messages, MatrixMeasure::Count) => Statistic::Sends,
                    (MatrixLayer::Messages, MatrixMeasure::Bytes) => Statistic::BytesSent,
                    _ => return Err("Paraver's matrix shows only the count and bytes of messages"),
                };
                config.histograms.push(table(spec));
            }
        }
        Ok(config)
    }
}
