//! What can be asked of a trace. Queries and answers are plain data, so they can cross threads and machines.

mod engine;

use serde::{Deserialize, Serialize};

pub(crate) use self::engine::Engine;
pub use crate::analysis::iterations::{
    Iteration, IterationCluster, IterationMap, IterationMetric, IterationSource, Iterations, IterationsQuery,
};
pub use crate::analysis::messages::{
    EmptyPair, Locality, MessageCell, MessageFit, MessageSize, MessageTimes, Messages, MessagesQuery, ProtocolChange,
    SlowMessage, TimedMessage, TinySite,
};
pub use crate::analysis::regions::{LockCost, RegionCost, Regions, RegionsQuery, Serial, SerialPath, Stretch};
pub use crate::analysis::waits::{
    Breakdown, BreakdownQuery, Cause, ChainQuery, CriticalPathQuery, Delay, Metric, PathSegment, PathValue, Unanalysed,
    WaitInstance, WaitSummary, WaitSummaryQuery, WaitTotal, WorstWaitsQuery,
};
pub use crate::analysis::{Account, AccountQuery, Part};
pub use crate::analysis::{
    Arrow, Arrows, ArrowsQuery, Call, CallPath, CallTree, CallTreeQuery, CountsQuery, Details, DetailsQuery,
    EventDetail, Flush, FlushesQuery, FunctionsQuery, Instance, InstanceQuery, ScalascaInstance, ScalascaQuery,
    ScalascaReport, SourceLine, Topology, TopologyQuery, UsefulCounters, UsefulCountersQuery, Which,
};
pub use crate::analysis::{
    Effect, Efficiency, EfficiencyCurveQuery, EfficiencyQuery, Factors, Finding, Findings, FindingsQuery,
    FunctionChange, Network, PredictionQuery, Problem, Replacement, Spread, WhatIf,
};
pub use crate::edit::SavePartQuery;
pub use crate::execution::{Collective, CollectiveMember};
pub use crate::lod::{
    Bar, CategoriesQuery, Category, Colouring, Curve, CurveColumn, CurveQuery, Flag, FlagsQuery, Gradient, Highlight,
    PixelRule, Rgb, RowCountQuery, Timeline, TimelineQuery, ValueExtent, ValueExtentQuery,
};
pub use crate::model::function_time::FunctionTime;
use crate::model::{Counts, Time};
pub use crate::table::{
    Arrangement, Binning, Bins, Cell, Histogram, HistogramQuery, HistogramSpec, Matrix, MatrixCell, MatrixLayer,
    MatrixQuery, Plane, Profile, ProfileCell, ProfileQuery, ProfileRow, Statistic, Summary, Totals,
};

/// A query, and the type of its answer.
pub trait Query: Into<Request> {
    type Answer;

    /// The answer, if it is to this kind of query.
    fn unpack(answer: Answer) -> Option<Self::Answer>;
}

impl Request {
    /// Whether it may keep every core busy for long. Give such a request a `rayon` pool of its own, or pictures wait for it.
    pub fn is_analysis(&self) -> bool {
        use Request::*;
        let is_picture = matches!(self, Timeline(_) | Curve(_) | Categories(_) | RowCount(_) | ValueExtent(_));
        let is_overlay = matches!(self, Arrows(_) | CriticalPath(_) | Flags(_) | Flushes(_));
        let is_table = matches!(self, CallTree(_) | Histogram(_) | Matrix(_) | Profile(_));
        !(is_picture || is_overlay || is_table || matches!(self, Details(_) | Instance(_) | SavePart(_)))
    }
}

macro_rules! queries {
    ($($name:ident: $query:ty => $answer:ty,)*) => {
        /// Any query.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Request {
            $($name($query),)*
        }

        /// The answer to the [`Request`] of the same name.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Answer {
            $($name($answer),)*
        }

        $(
            impl From<$query> for Request {
                fn from(query: $query) -> Self {
                    Self::$name(query)
                }
            }

            impl Query for $query {
                type Answer = $answer;

                fn unpack(answer: Answer) -> Option<$answer> {
                    if let Answer::$name(answer) = answer { Some(answer) } else { None }
                }
            }
        )*
    };
}

queries! {
    Account: AccountQuery => Account,
    Arrows: ArrowsQuery => Arrows,
    Breakdown: BreakdownQuery => Breakdown,
    CallTree: CallTreeQuery => CallTree,
    Categories: CategoriesQuery => Vec<Category>,
    Chain: ChainQuery => Vec<WaitInstance>,
    Counts: CountsQuery => Counts,
    CriticalPath: CriticalPathQuery => Vec<PathSegment>,
    Curve: CurveQuery => Vec<Curve>,
    Details: DetailsQuery => Details,
    Efficiency: EfficiencyQuery => Efficiency,
    EfficiencyCurve: EfficiencyCurveQuery => Vec<Efficiency>,
    Findings: FindingsQuery => Findings,
    Flags: FlagsQuery => Vec<Flag>,
    Flushes: FlushesQuery => Vec<Flush>,
    Functions: FunctionsQuery => Vec<FunctionTime>,
    Histogram: HistogramQuery => Histogram,
    Instance: InstanceQuery => Option<Instance>,
    Iterations: IterationsQuery => Iterations,
    Matrix: MatrixQuery => Matrix,
    Messages: MessagesQuery => Messages,
    Prediction: PredictionQuery => Time,
    Profile: ProfileQuery => Profile,
    Regions: RegionsQuery => Regions,
    RowCount: RowCountQuery => u32,
    SavePart: SavePartQuery => (),
    Scalasca: ScalascaQuery => Option<ScalascaReport>,
    Timeline: TimelineQuery => Timeline,
    Topology: TopologyQuery => Option<Topology>,
    UsefulCounters: UsefulCountersQuery => Option<UsefulCounters>,
    ValueExtent: ValueExtentQuery => Option<ValueExtent>,
    WaitSummary: WaitSummaryQuery => WaitSummary,
    WorstWaits: WorstWaitsQuery => Vec<WaitInstance>,
}
