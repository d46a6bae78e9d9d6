//! Paraver's configuration files, which describe views, and the reports that its batch tool makes from them.

mod filter;
mod histogram;
mod labels;
mod load;
mod report;
mod save;
mod syntax;
mod window;

use std::path::Path;

pub use self::report::ReportOptions;
pub(crate) use self::report::write_report;
use super::extrae;
use crate::format::output::{Content, Inputs, Output};
use crate::model::{Outline, TimeRange};
use crate::platform::text;
use crate::summary::lod::ValueExtent;
use crate::summary::signal::{Signal, TimeUnit};
use crate::summary::table::{Arrangement, HistogramQuery};
use crate::{Error, Result};

/// A window that chooses among 100,000 tasks takes 4 MiB.
const MOST_MIB: u64 = 64;

/// The views of one `.cfg`, fitted to one trace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    pub description: String,
    /// Also those that only serve as parts of others.
    pub timelines: Vec<TimelineConfig>,
    pub histograms: Vec<HistogramConfig>,
    /// What the views ask for and the trace lacks, a sentence each.
    pub warnings: Vec<String>,
}

/// How a timeline shows its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// A colour for each value.
    #[default]
    Names,
    Gradient,
    /// As heights within each row.
    Line,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TimelineConfig {
    pub name: String,
    pub signal: Signal,
    /// The unit in which reports give its times.
    pub unit: TimeUnit,
    pub range: TimeRange,
    pub style: Style,
    /// The values that the colours span; `None` to fit them to the trace.
    pub scale: Option<ValueExtent>,
    pub logarithmic: bool,
    pub shows_messages: bool,
    pub shows_events: bool,
    /// Whether it is meant to be seen.
    pub is_open: bool,
}

impl TimelineConfig {
    /// An open view of the whole run.
    pub fn new(name: String, signal: Signal) -> Self {
        Self {
            name,
            unit: signal.source().2,
            signal,
            range: TimeRange::ALL,
            style: Style::Names,
            scale: None,
            logarithmic: false,
            shows_messages: false,
            shows_events: false,
            is_open: true,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct HistogramConfig {
    pub name: String,
    pub query: HistogramQuery,
    pub arrangement: Arrangement,
    /// Show colours without numbers, so that all cells fit.
    pub is_dense: bool,
    /// A value in the plane that is shown.
    pub plane_value: Option<f64>,
    /// Leave out what labels have in square brackets.
    pub has_short_labels: bool,
}

impl HistogramConfig {
    pub fn new(name: String, query: HistogramQuery) -> Self {
        Self {
            name,
            query,
            arrangement: Arrangement::default(),
            is_dense: false,
            plane_value: None,
            has_short_labels: true,
        }
    }
}

impl Signal {
    /// The MPI call that each thread is in, and 0 outside MPI. It is Paraver's own view of them, so it can be saved as a `.cfg`.
    pub fn mpi_calls() -> Self {
        Self::latest_among(*extrae::MPI_CALLS.start(), *extrae::MPI_CALLS.end())
    }
}

impl Config {
    /// Fails with [`Error::NothingToShow`] if the trace has none of the events or rows that the file asks for.
    pub fn load(path: &Path, outline: &Outline) -> Result<Self> {
        load::parse(&text::read(path, MOST_MIB).map_err(Error::io(path))?.text, path, outline)
    }

    /// Writes the views as a file that Paraver loads. They span the whole of any trace.
    pub fn save(&self, path: &Path) -> Result<()> {
        let text = save::to_text(self).map_err(|why| Error::bad_input(path, why))?;
        Output::write(path, Content::Config, &Inputs::default(), text)
    }
}
