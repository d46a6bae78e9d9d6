//! What can be asked of a trace. Queries and answers are plain data, so they can cross threads and machines.

mod engine;

use serde::{Deserialize, Serialize};

pub(crate) use self::engine::Engine;
pub use crate::analysis::{
    Arrow, Arrows, ArrowsQuery, Call, CallPath, CallTree, CallTreeQuery, Collective, CollectiveMember, CountsQuery,
    Details, DetailsQuery, EventDetail, FunctionTime, FunctionsQuery, Instance, InstanceQuery, SourceLine, Which,
};
pub use crate::edit::SavePartQuery;
pub use crate::lod::{
    Bar, CategoriesQuery, Category, Colouring, Curve, CurveColumn, CurveQuery, Flag, FlagsQuery, Gradient, Highlight,
    PixelRule, Rgb, RowCountQuery, Timeline, TimelineQuery, ValueExtent, ValueExtentQuery,
};
use crate::model::Counts;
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
    Arrows: ArrowsQuery => Arrows,
    CallTree: CallTreeQuery => CallTree,
    Categories: CategoriesQuery => Vec<Category>,
    Counts: CountsQuery => Counts,
    Curve: CurveQuery => Vec<Curve>,
    Details: DetailsQuery => Details,
    Flags: FlagsQuery => Vec<Flag>,
    Functions: FunctionsQuery => Vec<FunctionTime>,
    Histogram: HistogramQuery => Histogram,
    Instance: InstanceQuery => Option<Instance>,
    Matrix: MatrixQuery => Matrix,
    Profile: ProfileQuery => Profile,
    RowCount: RowCountQuery => u32,
    SavePart: SavePartQuery => (),
    Timeline: TimelineQuery => Timeline,
    ValueExtent: ValueExtentQuery => Option<ValueExtent>,
}
