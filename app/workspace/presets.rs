//! The views that a trace opens with.

use trace_core::model::Outline;
use trace_core::query::MatrixLayer;
use trace_core::signal::{Comparison, Filter, Signal, Test, ThreadFunction, TimeUnit};

use super::{
    ANALYSES, CurveView, GALLERY, MatrixMeasure, MatrixView, Paint, ProfileView, Statistic, TimelineView, View,
    ViewKind,
};

/// Each of these events counts what happened since the last, so it says most as a rate.
const HARDWARE_COUNTERS: std::ops::Range<u32> = 42_000_000..43_000_000;

pub struct Preset {
    /// What `weft render --view` calls it.
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    /// Why it would show nothing on a trace, if so.
    pub lacks: fn(&Outline) -> Option<&'static str>,
    pub(super) kind: fn(&Outline) -> ViewKind,
}

impl Preset {
    /// These, the analyses and the gallery's.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        PRESETS.iter().chain(ANALYSES).chain(&GALLERY)
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|preset| preset.name == name)
    }

    pub fn view(&self, outline: &Outline) -> View {
        View::new(self.title, (self.kind)(outline))
    }
}

pub(super) fn lacks_states(outline: &Outline) -> Option<&'static str> {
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
        kind: |_| ViewKind::Timeline(TimelineView::new(Signal::mpi_calls(), Paint::Categories)),
    },
    Preset {
        name: "states",
        title: "States",
        about: "Whether each thread computes, waits or communicates, with an arrow for each message",
        lacks: lacks_states,
        kind: |_| {
            ViewKind::Timeline(TimelineView { arrows: true, ..TimelineView::new(Signal::states(), Paint::Categories) })
        },
    },
    Preset {
        name: "useful-duration",
        title: "Useful duration",
        about: "How long each burst of computation lasts. Ranks that differ in colour have unequal work",
        lacks: lacks_states,
        kind: |_| {
            let paint = Paint::Gradient { scale: None, logarithmic: false };
            ViewKind::Timeline(TimelineView::new(Signal::useful_duration(), paint))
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
        let (title, signal) = if HARDWARE_COUNTERS.contains(&event_type) {
            let filter = Box::new(Filter::of_event_types(Test::new(Comparison::Equal, [event_type])));
            (
                format!("{title}, per second"),
                Signal::Thread { call: ThreadFunction::NextEventRate.into(), filter, unit: TimeUnit::Seconds },
            )
        } else {
            (title, Signal::of_events(ThreadFunction::LastEventValue, event_type))
        };
        let view = TimelineView::new(signal, paint);
        Self::new(&title, ViewKind::Timeline(TimelineView { heights: true, ..view }))
    }
}
