//! What a profile shows, and how that is saved.

use serde::{Deserialize, Serialize};
use trace_core::cfg::{Config, HistogramConfig};
use trace_core::model::TimeRange;
use trace_core::query::{self, Binning, HistogramQuery, HistogramSpec};
use trace_core::signal::Signal;

use crate::workspace::saved::is_default;
use crate::workspace::{Options, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProfileView {
    pub statistic: Statistic,
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_call_site: bool,
    /// The ranks with the most time in MPI come first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sorted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Statistic {
    Percentage,
    Time,
    Count,
    Mean,
}

impl ProfileView {
    pub fn calls_signal(self) -> Signal {
        if self.by_call_site { Signal::mpi_call_sites() } else { Signal::mpi_calls() }
    }
}

impl Options for ProfileView {
    fn topic(&self) -> Topic {
        Topic::Messages
    }

    fn to_config(&self, title: &str) -> Result<Config, &'static str> {
        let mut spec = HistogramSpec::new(self.calls_signal());
        spec.columns = Binning::NAMES;
        spec.statistic = match self.statistic {
            Statistic::Percentage => query::Statistic::PercentOfTime,
            Statistic::Time => query::Statistic::Time,
            Statistic::Count => query::Statistic::Bursts,
            Statistic::Mean => query::Statistic::AverageBurstTime,
        };
        let mut table = HistogramConfig::new(title.to_owned(), HistogramQuery::new(spec, TimeRange::ALL));
        table.arrangement.hide_empty = true;
        let mut config = Config::default();
        config.histograms.push(table);
        Ok(config)
    }
}
