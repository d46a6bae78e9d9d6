//! What a curve shows, and how that is saved.

use serde::{Deserialize, Serialize};
use trace_core::cfg::{Config, Style, TimelineConfig};
use trace_core::signal::Signal;

use crate::workspace::saved::is_default;
use crate::workspace::{Options, Placement, Renumbering};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CurveView {
    #[serde(with = "crate::workspace::saved::signal")]
    pub signal: Signal,
    /// What the values count, such as `threads`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: String,
}

impl Options for CurveView {
    fn signal(&self) -> Option<&Signal> {
        Some(&self.signal)
    }

    fn placement(&self) -> Placement {
        Placement::LowRow
    }

    fn renumber(&mut self, renumbering: &mut Renumbering) {
        renumbering.signal(&mut self.signal);
    }

    fn to_config(&self, title: &str) -> Result<Config, &'static str> {
        let mut timeline = TimelineConfig::new(title.to_owned(), self.signal.clone());
        timeline.style = Style::Line;
        let mut config = Config::default();
        config.timelines.push(timeline);
        Ok(config)
    }
}
