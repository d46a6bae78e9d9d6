//! The built-in views.

use trace_core::model::Outline;
use trace_core::query::MatrixLayer;
use trace_core::signal::Signal;

use super::{CurveView, MatrixMeasure, MatrixView, Paint, ProfileView, Statistic, TimelineView, View, ViewKind};

pub struct Preset {
    /// What `weft render --view` calls it.
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    /// Why it would show nothing on a trace, if so.
    pub lacks: fn(&Outline) -> Option<&'static str>,
    kind: fn(&Outline) -> ViewKind,
}

impl Preset {
    pub fn named(name: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.name == name)
    }

    pub fn view(&self, outline: &Outline) -> View {
        View { title: self.title.to_owned(), kind: (self.kind)(outline), own_zoom: None }
    }
}

fn lacks_states(outline: &Outline) -> Option<&'static str> {
    (outline.counts.states == 0).then_some("the trace has no states")
}

fn lacks_mpi_calls(outline: &Outline) -> Option<&'static str> {
    (!outline.has_mpi_calls()).then_some("the trace has no MPI calls")
}

pub static PRESETS: [Preset; 6] = [
    Preset {
        name: "mpi-calls",
        title: "MPI calls",
        about: "Which MPI call each rank is in",
        lacks: lacks_mpi_calls,
        kind: |_| {
            ViewKind::Timeline(TimelineView { signal: Signal::mpi_calls(), paint: Paint::Categories, arrows: false })
        },
    },
    Preset {
        name: "states",
        title: "States",
        about: "Whether each thread computes, waits or communicates, with an arrow for each message",
        lacks: lacks_states,
        kind: |_| ViewKind::Timeline(TimelineView { signal: Signal::states(), paint: Paint::Categories, arrows: true }),
    },
    Preset {
        name: "useful-duration",
        title: "Useful duration",
        about: "How long each burst of computation lasts. Ranks that differ in colour have unequal work",
        lacks: lacks_states,
        kind: |_| {
            let paint = Paint::Gradient { scale: None, logarithmic: false };
            ViewKind::Timeline(TimelineView { signal: Signal::useful_duration(), paint, arrows: false })
        },
    },
    Preset {
        name: "parallelism",
        title: "Instantaneous parallelism",
        about: "How many threads compute at each moment. Where it dips, the others wait",
        lacks: lacks_states,
        kind: |_| ViewKind::Curve(CurveView { signal: Signal::parallelism(), unit: "threads".to_owned() }),
    },
    Preset {
        name: "profile",
        title: "MPI profile",
        about: "The time that each rank spends in each MPI call, within the zoom",
        lacks: lacks_mpi_calls,
        kind: |_| {
            ViewKind::Profile(ProfileView { statistic: Statistic::Percentage, by_call_site: false, sorted: false })
        },
    },
    Preset {
        name: "matrix",
        title: "Communication matrix",
        about: "Who sends to whom, within the zoom",
        lacks: |outline| {
            (outline.counts.messages == 0 && !outline.has_collectives())
                .then_some("the trace has no messages or collectives")
        },
        kind: |outline| {
            let only_collectives = outline.counts.messages == 0 && outline.has_collectives();
            let layer = if only_collectives { MatrixLayer::Collectives } else { MatrixLayer::Messages };
            ViewKind::Matrix(MatrixView { layer, measure: MatrixMeasure::Bytes, ranks: None })
        },
    },
];

impl View {
    /// The values of one event type: as names if they have labels, else as amounts.
    pub fn of_event_type(outline: &Outline, event_type: u32) -> Self {
        let labels = &outline.labels;
        let title = labels.event_type(event_type).map_or_else(|| format!("Event {event_type}"), str::to_owned);
        let paint = if labels.names_values(event_type) {
            Paint::Categories
        } else {
            Paint::Gradient { scale: None, logarithmic: false }
        };
        let kind = ViewKind::Timeline(TimelineView { signal: Signal::event_values(event_type), paint, arrows: false });
        Self { title, kind, own_zoom: None }
    }
}
