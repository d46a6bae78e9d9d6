//! What each kind of view shows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use trace_core::query::{
    self, Binning, Effect, FunctionChange, HistogramSpec, IterationMetric, IterationSource, MatrixLayer, Metric,
    Network, Summary, ValueExtent, WhatIf,
};

use super::is_default;
use super::number::{Number, Rows};
use super::signal::{StoredSignal, Unit};
use crate::workspace::{
    AnalysisView, CallsView, CurveView, HistogramView, IterationsView, MatrixMeasure, MatrixView, MessagesView,
    OpenMpView, Paint, Processes, ProfileView, Statistic, TimelineView, ViewKind, WaitsView,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum StoredKind {
    Timeline {
        signal: StoredSignal,
        /// Without one, values are names.
        #[serde(default, skip_serializing_if = "is_default")]
        gradient: Option<Gradient>,
        #[serde(default, skip_serializing_if = "is_default")]
        arrows: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        flags: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        heights: bool,
    },
    Curve {
        signal: StoredSignal,
        #[serde(default, skip_serializing_if = "is_default")]
        unit: String,
    },
    Profile {
        statistic: Statistic,
        #[serde(default, skip_serializing_if = "is_default")]
        by_call_site: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        sorted: bool,
    },
    Matrix {
        layer: MatrixLayer,
        measure: MatrixMeasure,
        #[serde(default, skip_serializing_if = "is_default")]
        ranks: Option<[Rows; 2]>,
    },
    Histogram(Box<StoredHistogram>),
    Calls {
        #[serde(default, skip_serializing_if = "is_default")]
        as_tree: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        filter: String,
    },
    Waits {
        metric: Metric,
        #[serde(default, skip_serializing_if = "is_default")]
        call_path: Option<u32>,
        #[serde(default, skip_serializing_if = "is_default")]
        process: Option<u32>,
        processes: Processes,
        #[serde(default, skip_serializing_if = "is_default")]
        grid: String,
        #[serde(default, skip_serializing_if = "is_default")]
        lists_scalascas: bool,
    },
    Findings,
    Efficiency,
    WhatIf {
        network: Network,
        /// A call path, and what happens to it.
        #[serde(default, skip_serializing_if = "is_default")]
        function: Option<(u32, Effect)>,
    },
    #[serde(rename = "openmp")]
    OpenMp {
        #[serde(default, skip_serializing_if = "is_default")]
        chosen: Option<(String, Option<String>)>,
        #[serde(default, skip_serializing_if = "is_default")]
        unfolded: BTreeMap<String, bool>,
        #[serde(default, skip_serializing_if = "is_default")]
        serial_profile: bool,
    },
    Messages {
        list: MessagesView,
    },
    Iterations {
        metric: IterationMetric,
        #[serde(default, skip_serializing_if = "is_default")]
        source: Option<IterationSource>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gradient {
    #[serde(default, skip_serializing_if = "is_default")]
    scale: Option<[Number; 2]>,
    #[serde(default, skip_serializing_if = "is_default")]
    logarithmic: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredHistogram {
    control: StoredSignal,
    columns: Bins,
    /// Without one, it is the control.
    #[serde(default, skip_serializing_if = "is_default")]
    data: Option<StoredSignal>,
    statistic: query::Statistic,
    #[serde(default, skip_serializing_if = "is_default")]
    unit: Unit,
    #[serde(default, skip_serializing_if = "is_default")]
    integral_unit: Unit,
    #[serde(default, skip_serializing_if = "is_default")]
    planes: Option<(StoredSignal, Bins)>,
    #[serde(default, skip_serializing_if = "is_default")]
    plane: Option<Number>,
    #[serde(default, skip_serializing_if = "is_default")]
    heat_map: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    hide_empty: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    sort_by: Option<Summary>,
    #[serde(default, skip_serializing_if = "is_default")]
    reversed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    transposed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Bins {
    Fixed {
        least: Number,
        most: Number,
        width: Number,
    },
    Counted {
        least: Number,
        most: Number,
        count: u32,
    },
    Fitted {
        #[serde(default, skip_serializing_if = "is_default")]
        as_names: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        with_zero: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        width: Option<Number>,
    },
}

impl StoredKind {
    pub fn of(kind: &ViewKind) -> Self {
        match kind.clone() {
            ViewKind::Timeline(TimelineView { signal, paint, arrows, flags, heights }) => {
                let gradient = match paint {
                    Paint::Categories => None,
                    Paint::Gradient { scale, logarithmic } => {
                        Some(Gradient { scale: scale.map(|it| [it.least, it.most].map(Number)), logarithmic })
                    }
                };
                Self::Timeline { signal: StoredSignal::of(&signal), gradient, arrows, flags, heights }
            }
            ViewKind::Curve(CurveView { signal, unit }) => Self::Curve { signal: StoredSignal::of(&signal), unit },
            ViewKind::Profile(ProfileView { statistic, by_call_site, sorted }) => {
                Self::Profile { statistic, by_call_site, sorted }
            }
            ViewKind::Matrix(MatrixView { layer, measure, ranks }) => {
                Self::Matrix { layer, measure, ranks: ranks.map(|ranks| ranks.map(Rows)) }
            }
            ViewKind::Histogram(view) => Self::Histogram(Box::new(StoredHistogram::of(&view))),
            ViewKind::Calls(CallsView { as_tree, filter }) => Self::Calls { as_tree, filter },
            ViewKind::Analysis(view) => Self::of_analysis(view),
        }
    }

    fn of_analysis(view: AnalysisView) -> Self {
        match view {
            AnalysisView::Waits(WaitsView { metric, path, task, processes, grid, lists_scalascas }) => {
                Self::Waits { metric, call_path: path, process: task, processes, grid, lists_scalascas }
            }
            AnalysisView::Findings => Self::Findings,
            AnalysisView::Efficiency => Self::Efficiency,
            AnalysisView::WhatIf(WhatIf { network, function, .. }) => {
                Self::WhatIf { network, function: function.map(|change| (change.path, change.effect)) }
            }
            AnalysisView::OpenMp(OpenMpView { chosen, unfolded, shows_serial_profile }) => {
                Self::OpenMp { chosen, unfolded, serial_profile: shows_serial_profile }
            }
            AnalysisView::Messages(list) => Self::Messages { list },
            AnalysisView::Iterations(IterationsView { metric, source }) => Self::Iterations { metric, source },
        }
    }

    pub fn kind(&self) -> ViewKind {
        let analysis = ViewKind::Analysis;
        match self.clone() {
            Self::Timeline { signal, gradient, arrows, flags, heights } => {
                let paint = gradient.map_or(Paint::Categories, |Gradient { scale, logarithmic }| Paint::Gradient {
                    scale: scale.map(|[least, most]| ValueExtent { least: least.0, most: most.0 }),
                    logarithmic,
                });
                ViewKind::Timeline(TimelineView { signal: signal.signal(), paint, arrows, flags, heights })
            }
            Self::Curve { signal, unit } => ViewKind::Curve(CurveView { signal: signal.signal(), unit }),
            Self::Profile { statistic, by_call_site, sorted } => {
                ViewKind::Profile(ProfileView { statistic, by_call_site, sorted })
            }
            Self::Matrix { layer, measure, ranks } => {
                ViewKind::Matrix(MatrixView { layer, measure, ranks: ranks.map(|ranks| ranks.map(|it| it.0)) })
            }
            Self::Histogram(histogram) => ViewKind::Histogram(histogram.view()),
            Self::Calls { as_tree, filter } => ViewKind::Calls(CallsView { as_tree, filter }),
            Self::Waits { metric, call_path: path, process: task, processes, grid, lists_scalascas } => {
                analysis(AnalysisView::Waits(WaitsView { metric, path, task, processes, grid, lists_scalascas }))
            }
            Self::Findings => analysis(AnalysisView::Findings),
            Self::Efficiency => analysis(AnalysisView::Efficiency),
            Self::WhatIf { network, function } => {
                let mut what_if = WhatIf::IDEAL_NETWORK;
                what_if.network = network;
                what_if.function = function.map(|(path, effect)| FunctionChange { path, effect });
                analysis(AnalysisView::WhatIf(what_if))
            }
            Self::OpenMp { chosen, unfolded, serial_profile: shows_serial_profile } => {
                analysis(AnalysisView::OpenMp(OpenMpView { chosen, unfolded, shows_serial_profile }))
            }
            Self::Messages { list } => analysis(AnalysisView::Messages(list)),
            Self::Iterations { metric, source } => {
                analysis(AnalysisView::Iterations(IterationsView { metric, source }))
            }
        }
    }
}

impl StoredHistogram {
    fn of(HistogramView { spec, arrangement, is_dense, plane_value }: &HistogramView) -> Self {
        Self {
            control: StoredSignal::of(&spec.control),
            columns: Bins::of(spec.columns),
            data: (spec.data != spec.control).then(|| StoredSignal::of(&spec.data)),
            statistic: spec.statistic,
            unit: Unit(spec.unit),
            integral_unit: Unit(spec.integral_unit),
            planes: spec.planes.as_ref().map(|(signal, binning)| (StoredSignal::of(signal), Bins::of(*binning))),
            plane: plane_value.map(Number),
            heat_map: *is_dense,
            hide_empty: arrangement.hide_empty,
            sort_by: arrangement.sort_by,
            reversed: arrangement.reversed,
            transposed: arrangement.transposed,
        }
    }

    fn view(&self) -> HistogramView {
        let mut spec = HistogramSpec::new(self.control.signal());
        spec.data = self.data.as_ref().unwrap_or(&self.control).signal();
        (spec.columns, spec.statistic) = (self.columns.binning(), self.statistic);
        (spec.unit, spec.integral_unit) = (self.unit.0, self.integral_unit.0);
        spec.planes = self.planes.as_ref().map(|(signal, bins)| (signal.signal(), bins.binning()));
        let mut view = HistogramView::new(spec, self.heat_map);
        view.plane_value = self.plane.map(|value| value.0);
        (view.arrangement.hide_empty, view.arrangement.sort_by) = (self.hide_empty, self.sort_by);
        (view.arrangement.reversed, view.arrangement.transposed) = (self.reversed, self.transposed);
        view
    }
}

impl Bins {
    fn of(binning: Binning) -> Self {
        match binning {
            Binning::Fixed { least, most, width } => {
                Self::Fixed { least: Number(least), most: Number(most), width: Number(width) }
            }
            Binning::Counted { least, most, count } => {
                Self::Counted { least: Number(least), most: Number(most), count }
            }
            Binning::Fitted { as_names, with_zero, width } => {
                Self::Fitted { as_names, with_zero, width: width.map(Number) }
            }
        }
    }

    fn binning(self) -> Binning {
        match self {
            Self::Fixed { least, most, width } => Binning::Fixed { least: least.0, most: most.0, width: width.0 },
            Self::Counted { least, most, count } => Binning::Counted { least: least.0, most: most.0, count },
            Self::Fitted { as_names, with_zero, width } => {
                Binning::Fitted { as_names, with_zero, width: width.map(|width| width.0) }
            }
        }
    }
}
