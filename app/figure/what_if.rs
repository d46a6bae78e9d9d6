//! What a replay changes, what it predicts, and its timeline.

use anyhow::Result;
use trace_core::model::TimeRange;
use trace_core::query::{BreakdownQuery, Effect, Metric, Network, PredictionQuery, WhatIf};

use super::{Figure, MARGIN};
use crate::drawing::units;
use crate::views::what_if::outcome;
use crate::workspace::{Paint, TimelineView};

/// With less room than this under the text, there is no timeline.
const LEAST_TIMELINE_HEIGHT: f32 = 90.0;

impl Figure<'_> {
    pub(super) fn what_if(&mut self, what_if: WhatIf) -> Result<String> {
        let run = self.outline.range();
        let predicted = |range| self.trace.ask(PredictionQuery { what_if, range });
        let end = predicted(run)?;
        let mut lines = vec![format!("Network: {}", network(what_if.network))];
        if let Some(change) = what_if.function {
            let times = self.trace.ask(BreakdownQuery::new(Metric::Time, run, None))?;
            let name = times.paths.iter().find(|it| it.path == change.path).map_or("unknown", |it| &it.name);
            lines.push(match change.effect {
                Effect::Faster(times) => format!("Function: {name}, {} times as fast", units::number(times)),
                _ => format!("Function: {name}, balanced"),
            });
        }
        lines.push(format!("Whole run: {}", outcome(run, end)));
        if self.range != run {
            lines.push(format!("This range: {}", outcome(self.range, predicted(self.range)?)));
        }
        lines.iter().for_each(|line| self.paragraph(line, self.colours.text));
        self.body.min.y += MARGIN;
        if self.body.height() > LEAST_TIMELINE_HEIGHT {
            // A time in the real run means nothing in the replay, so all of that is shown.
            self.range = run.union(TimeRange::new(0, end));
            self.setting.bookmarks.clear();
            self.timeline(&TimelineView::new(what_if.signal(), Paint::Categories))?;
        }
        Ok("a prediction, not measured".to_owned())
    }
}

fn network(network: Network) -> String {
    match network {
        Network::Model { latency_ns, bytes_per_second } => {
            format!("{} of latency, {}/s", units::duration(latency_ns), units::bytes(bytes_per_second))
        }
        Network::Ideal => "ideal".to_owned(),
        _ => "as recorded".to_owned(),
    }
}
