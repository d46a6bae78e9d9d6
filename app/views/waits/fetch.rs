//! The queries behind the wait states, for the window and for figures.

use trace_core::model::{Level, Outline, TimeRange};
use trace_core::query::{BreakdownQuery, TopologyQuery, WaitSummaryQuery, WorstWaitsQuery};

use super::options::{Processes, WaitsView};
use crate::jobs::worker::Slot;
use crate::views::common::asker::{Fetched, Reply};
use crate::views::common::sight::Sight;

const MOST_LISTED: usize = 50;

#[derive(Default)]
pub struct Slots {
    summary: Slot<WaitSummaryQuery>,
    breakdown: Slot<BreakdownQuery>,
    worst: Slot<WorstWaitsQuery>,
    topology: Slot<TopologyQuery>,
}

pub struct Answers {
    pub summary: Reply<WaitSummaryQuery>,
    pub breakdown: Reply<BreakdownQuery>,
    pub worst: Option<Reply<WorstWaitsQuery>>,
    /// Only while the processes are shown as a grid.
    pub topology: Option<Reply<TopologyQuery>>,
}

impl Slots {
    pub fn fetch(&mut self, view: &WaitsView, sight: &Sight) -> Fetched<Answers> {
        let (range, asker) = (sight.range(), sight.asker);
        let summary = asker.ask(&mut self.summary, WaitSummaryQuery(range));
        let breakdown = asker.ask(&mut self.breakdown, BreakdownQuery::new(view.metric, range, view.path));
        Ok(Answers {
            summary: summary?,
            breakdown: breakdown?,
            worst: asker.ask_extra(&mut self.worst, Some(worst_query(view, range, MOST_LISTED, sight.outline)))?,
            topology: asker
                .ask_extra(&mut self.topology, (view.processes == Processes::Grid).then_some(TopologyQuery))?,
        })
    }
}

pub fn worst_query(view: &WaitsView, range: TimeRange, most: usize, outline: &Outline) -> WorstWaitsQuery {
    let mut query = WorstWaitsQuery::new(view.metric, range, most);
    query.path = view.path;
    query.threads = view.task.map(|task| vec![outline.hierarchy.children(Level::Task, task)]);
    query
}
