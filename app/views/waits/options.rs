//! What is chosen in the wait states, and how that is saved.

use serde::{Deserialize, Serialize};
use trace_core::query::Metric;

use crate::workspace::saved::is_default;
use crate::workspace::{Numbering, Options, Renumbering, Topic};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WaitsView {
    pub metric: Metric,
    /// A call path's number.
    #[serde(rename = "call_path", default, skip_serializing_if = "is_default")]
    pub path: Option<u32>,
    #[serde(rename = "process", default, skip_serializing_if = "is_default")]
    pub task: Option<u32>,
    pub processes: Processes,
    /// A grid as the user typed it, like `4x4`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grid: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lists_scalascas: bool,
}

impl Default for WaitsView {
    fn default() -> Self {
        let (metric, processes) = (Metric::Waiting, Processes::List);
        Self { metric, path: None, task: None, processes, grid: String::new(), lists_scalascas: false }
    }
}

/// How a metric is shown over the processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Processes {
    List,
    Grid,
    Nodes,
}

impl Options for WaitsView {
    fn topic(&self) -> Topic {
        Topic::Waiting
    }

    fn is_analysis(&self) -> bool {
        true
    }

    fn turns_on_hatching(&self) -> bool {
        true
    }

    fn renumber(&mut self, renumbering: &mut Renumbering) {
        self.path = self.path.and_then(|path| renumbering.path(&Numbering::CallPath, path));
    }

    fn drop_absent_processes(&mut self, count: u32) -> bool {
        self.task.take_if(|task| *task >= count).is_some()
    }
}
