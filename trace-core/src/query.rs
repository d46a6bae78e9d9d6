//! What can be asked of a trace. Queries and answers are plain data, so they can cross threads and machines.

use serde::{Deserialize, Serialize};

use crate::Result;
pub use crate::analysis::graph::{Collective, CollectiveMember, WorkKind};
pub use crate::analysis::iterations::{
    Iteration, IterationCluster, IterationMap, IterationMetric, IterationSource, Iterations, IterationsQuery,
};
pub use crate::analysis::ledger::{Entry, Heading, Judged, Ledger, LeftOut, Moment, MomentQuery, Omission, Scope};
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
    Advice, Effect, Efficiency, EfficiencyCurveQuery, EfficiencyQuery, Factors, Finding, Findings, FindingsQuery,
    FunctionChange, Network, PredictionQuery, Problem, Replacement, Spread, WhatIf,
};
pub use crate::analysis::{
    Arrow, Arrows, ArrowsQuery, Call, CallPath, CallTree, CallTreeQuery, ClockViolationsQuery, CountsQuery, Details,
    DetailsQuery, EventDetail, Flush, FlushesQuery, FunctionsQuery, Instance, InstanceQuery, ScalascaInstance,
    ScalascaReport, Topology, TopologyQuery, UsefulCounters, UsefulCountersQuery, Which,
};
pub use crate::analysis::{Basis, BurstSums, Cluster, Clusters, ClustersQuery, Dot};
pub use crate::analysis::{Dependency, TaskType, Tasks, TasksQuery};
pub use crate::analysis::{Device, DeviceFactors, Devices, DevicesQuery, Gap, Idleness, Kernel};
pub use crate::analysis::{FoundSlices, Link, LinksQuery, SliceAt, SliceSearchQuery};
pub use crate::analysis::{Interest, InterestQuery, RegionOfInterest};
pub use crate::analysis::{Matrix, MatrixCell, MatrixLayer, MatrixQuery, Severity};
pub use crate::context::Cost;
use crate::context::{Answerable, Cx};
pub use crate::format::cube::ScalascaQuery;
pub use crate::format::paraver::edit::SavePartQuery;
pub use crate::model::SourceLine;
use crate::model::TimeRange;
pub use crate::model::function_time::FunctionTime;
pub use crate::summary::lod::{
    Bar, CategoriesQuery, Category, Colouring, Curve, CurveColumn, CurveQuery, Flag, FlagsQuery, Gradient, Highlight,
    PixelRule, Rgb, RowCountQuery, Timeline, TimelineQuery, UsedRowsQuery, UsualExtentQuery, ValueExtent,
    ValueExtentQuery,
};
pub use crate::summary::table::{
    Arrangement, Binning, Bins, Cell, Histogram, HistogramQuery, HistogramSpec, Plane, Profile, ProfileCell,
    ProfileQuery, ProfileRow, Statistic, Summary, Totals,
};

/// A query, and the type of its answer.
pub trait Query: Into<Request> {
    type Answer;

    /// The answer, if it is to this kind of query.
    fn unpack(answer: Answer) -> Option<Self::Answer>;
}

macro_rules! queries {
    ($($name:ident: $query:ty,)*) => {
        /// Any query.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Request {
            $($name($query),)*
        }

        /// The answer to the [`Request`] of the same name.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Answer {
            $($name(<$query as Answerable>::Answer),)*
        }

        impl Request {
            pub(crate) fn cost(&self, has_analysis: bool) -> Cost {
                match self {
                    $(Self::$name(query) if !has_analysis && query.needs_analysis() => Cost::Analysis,)*
                    $(Self::$name(_) => <$query>::COST,)*
                }
            }

            pub(crate) fn is_kept(&self, whole: TimeRange) -> bool {
                match self {
                    $(Self::$name(query) => query.is_kept(whole),)*
                }
            }

            pub(crate) fn run(&self, cx: &Cx) -> Result<Answer> {
                match self {
                    $(Self::$name(query) => query.run(cx).map(Answer::$name),)*
                }
            }
        }

        $(
            impl From<$query> for Request {
                fn from(query: $query) -> Self {
                    Self::$name(query)
                }
            }

            impl Query for $query {
                type Answer = <$query as Answerable>::Answer;

                fn unpack(answer: Answer) -> Option<<Self as Query>::Answer> {
                    if let Answer::$name(answer) = answer { Some(answer) } else { None }
                }
            }
        )*
    };
}

queries! {
    Account: AccountQuery,
    Arrows: ArrowsQuery,
    Breakdown: BreakdownQuery,
    CallTree: CallTreeQuery,
    Categories: CategoriesQuery,
    Chain: ChainQuery,
    ClockViolations: ClockViolationsQuery,
    Clusters: ClustersQuery,
    Counts: CountsQuery,
    CriticalPath: CriticalPathQuery,
    Curve: CurveQuery,
    Details: DetailsQuery,
    Devices: DevicesQuery,
    Efficiency: EfficiencyQuery,
    EfficiencyCurve: EfficiencyCurveQuery,
    Findings: FindingsQuery,
    Flags: FlagsQuery,
    Flushes: FlushesQuery,
    Functions: FunctionsQuery,
    Histogram: HistogramQuery,
    Instance: InstanceQuery,
    Interest: InterestQuery,
    Iterations: IterationsQuery,
    Links: LinksQuery,
    Matrix: MatrixQuery,
    Messages: MessagesQuery,
    Moment: MomentQuery,
    Prediction: PredictionQuery,
    Profile: ProfileQuery,
    Regions: RegionsQuery,
    RowCount: RowCountQuery,
    SavePart: SavePartQuery,
    Scalasca: ScalascaQuery,
    SliceSearch: SliceSearchQuery,
    Tasks: TasksQuery,
    Timeline: TimelineQuery,
    Topology: TopologyQuery,
    UsedRows: UsedRowsQuery,
    UsefulCounters: UsefulCountersQuery,
    UsualExtent: UsualExtentQuery,
    ValueExtent: ValueExtentQuery,
    WaitSummary: WaitSummaryQuery,
    WorstWaits: WorstWaitsQuery,
}
