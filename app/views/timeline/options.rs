//! What a timeline shows, and how that is saved.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use trace_core::cfg::{Config, Style, TimelineConfig};
use trace_core::query::ValueExtent;
use trace_core::signal::Signal;

use crate::workspace::saved::is_default;
use crate::workspace::saved::number::Number;
use crate::workspace::saved::signal::StoredSignal;
use crate::workspace::{Options, Placement, Renumbering, Topic};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct TimelineView {
    pub signal: Signal,
    pub paint: Paint,
    pub arrows: bool,
    /// A flag at each event that the signal's filter passes.
    pub flags: bool,
    /// On a gradient, values are heights too.
    pub heights: bool,
    /// With every thread's stack: the threads that the user has folded or unfolded, against the rule.
    pub toggled: BTreeSet<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paint {
    Categories,
    /// Without a `scale`, the colours span the values of the whole run.
    Gradient {
        scale: Option<ValueExtent>,
        logarithmic: bool,
    },
}

impl TimelineView {
    pub fn new(signal: Signal, paint: Paint) -> Self {
        Self { signal, paint, arrows: false, flags: false, heights: false, toggled: BTreeSet::new() }
    }
}

impl Options for TimelineView {
    fn topic(&self) -> Topic {
        if self.signal == Signal::waits() { Topic::Waiting } else { Topic::Computation }
    }

    fn signal(&self) -> Option<&Signal> {
        Some(&self.signal)
    }

    fn has_colour_scale(&self) -> bool {
        self.paint != Paint::Categories
    }

    fn shows_names(&self) -> bool {
        self.paint == Paint::Categories
    }

    fn placement(&self) -> Placement {
        if self.shows_names() { Placement::TopTabs } else { Placement::Row }
    }

    fn renumber(&mut self, renumbering: &mut Renumbering) {
        renumbering.signal(&mut self.signal);
    }

    fn to_config(&self, title: &str) -> Result<Config, &'static str> {
        let mut timeline = TimelineConfig::new(title.to_owned(), self.signal.clone());
        (timeline.shows_messages, timeline.shows_events) = (self.arrows, self.flags);
        if let Paint::Gradient { scale, logarithmic } = self.paint {
            (timeline.scale, timeline.logarithmic) = (scale, logarithmic);
            timeline.style = if self.heights { Style::Line } else { Style::Gradient };
        }
        let mut config = Config::default();
        config.timelines.push(timeline);
        Ok(config)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    signal: StoredSignal,
    /// Without one, values are names.
    #[serde(default, skip_serializing_if = "is_default")]
    gradient: Option<SavedGradient>,
    #[serde(default, skip_serializing_if = "is_default")]
    arrows: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    flags: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    heights: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    toggled: BTreeSet<u32>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedGradient {
    #[serde(default, skip_serializing_if = "is_default")]
    scale: Option<[Number; 2]>,
    #[serde(default, skip_serializing_if = "is_default")]
    logarithmic: bool,
}

impl From<TimelineView> for Saved {
    fn from(TimelineView { signal, paint, arrows, flags, heights, toggled }: TimelineView) -> Self {
        let gradient = match paint {
            Paint::Categories => None,
            Paint::Gradient { scale, logarithmic } => {
                Some(SavedGradient { scale: scale.map(|it| [it.least, it.most].map(Number)), logarithmic })
            }
        };
        Self { signal: StoredSignal::of(&signal), gradient, arrows, flags, heights, toggled }
    }
}

impl From<Saved> for TimelineView {
    fn from(Saved { signal, gradient, arrows, flags, heights, toggled }: Saved) -> Self {
        let paint = gradient.map_or(Paint::Categories, |SavedGradient { scale, logarithmic }| Paint::Gradient {
            scale: scale.map(|[least, most]| ValueExtent { least: least.0, most: most.0 }),
            logarithmic,
        });
        Self { signal: signal.signal(), paint, arrows, flags, heights, toggled }
    }
}
