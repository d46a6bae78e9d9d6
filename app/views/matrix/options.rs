//! What a matrix shows, and how that is saved.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use trace_core::cfg::{Config, HistogramConfig};
use trace_core::model::{Level, TimeRange};
use trace_core::query::{HistogramQuery, HistogramSpec, MatrixLayer, Statistic};
use trace_core::signal::{CombineFunction, Signal};

use crate::workspace::saved::is_default;
use crate::workspace::saved::number::Rows;
use crate::workspace::{Options, Placement, Topic};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct MatrixView {
    pub layer: MatrixLayer,
    pub measure: MatrixMeasure,
    /// The senders and receivers that are zoomed in on.
    pub ranks: Option<[Range<u32>; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MatrixMeasure {
    Count,
    Bytes,
    Time,
}

impl Options for MatrixView {
    fn topic(&self) -> Topic {
        Topic::Messages
    }

    /// In a zoomed matrix, a right click goes back to all ranks.
    fn takes_right_clicks(&self) -> bool {
        self.ranks.is_some()
    }

    fn placement(&self) -> Placement {
        Placement::BesideTables
    }

    fn drop_absent_processes(&mut self, count: u32) -> bool {
        self.ranks.take_if(|ranks| ranks.iter().any(|it| it.end > count)).is_some()
    }

    fn to_config(&self, title: &str) -> Result<Config, &'static str> {
        let mut spec = HistogramSpec::new(Signal::states().combined(Level::Task, CombineFunction::Add));
        spec.statistic = match (self.layer, self.measure) {
            (MatrixLayer::Messages, MatrixMeasure::Count) => Statistic::Sends,
            (MatrixLayer::Messages, MatrixMeasure::Bytes) => Statistic::BytesSent,
            _ => return Err("Paraver's matrix shows only the count and bytes of messages"),
        };
        let table = HistogramConfig::new(title.to_owned(), HistogramQuery::new(spec, TimeRange::ALL));
        let mut config = Config::default();
        config.histograms.push(table);
        Ok(config)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    layer: MatrixLayer,
    measure: MatrixMeasure,
    #[serde(default, skip_serializing_if = "is_default")]
    ranks: Option<[Rows; 2]>,
}

impl From<MatrixView> for Saved {
    fn from(MatrixView { layer, measure, ranks }: MatrixView) -> Self {
        Self { layer, measure, ranks: ranks.map(|ranks| ranks.map(Rows)) }
    }
}

impl From<Saved> for MatrixView {
    fn from(Saved { layer, measure, ranks }: Saved) -> Self {
        Self { layer, measure, ranks: ranks.map(|ranks| ranks.map(|rows| rows.0)) }
    }
}
