//! What a histogram shows, and how that is saved.

use serde::{Deserialize, Serialize};
use trace_core::cfg::{Config, HistogramConfig};
use trace_core::model::TimeRange;
use trace_core::query::{Arrangement, Binning, HistogramQuery, HistogramSpec, Statistic, Summary};

use crate::workspace::saved::is_default;
use crate::workspace::saved::number::Number;
use crate::workspace::saved::signal::{StoredSignal, Unit};
use crate::workspace::{Options, Renumbering};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct HistogramView {
    pub spec: HistogramSpec,
    pub arrangement: Arrangement,
    /// Colours without numbers.
    pub is_dense: bool,
    /// A value in the plane that is shown.
    pub plane_value: Option<f64>,
}

impl HistogramView {
    pub fn new(spec: HistogramSpec, is_dense: bool) -> Self {
        let arrangement = Arrangement { hide_empty: !is_dense, ..Arrangement::default() };
        Self { spec, arrangement, is_dense, plane_value: None }
    }
}

impl Options for HistogramView {
    fn needs_wait_analysis(&self) -> bool {
        self.spec.control.is_analysed()
    }

    fn renumber(&mut self, renumbering: &mut Renumbering) {
        renumbering.signal(&mut self.spec.control);
        renumbering.signal(&mut self.spec.data);
        if let Some((planes, _)) = &mut self.spec.planes {
            renumbering.signal(planes);
            if let Some(value) = self.plane_value.filter(|_| planes.numbering().is_some()) {
                // The value lies somewhere within its plane, whose start is the function's number.
                self.plane_value = renumbering.value(planes, value.floor()).map(|new| new + (value - value.floor()));
            }
        }
    }

    fn to_config(&self, title: &str) -> Result<Config, &'static str> {
        let spec = self.spec.clone();
        let mut table = HistogramConfig::new(title.to_owned(), HistogramQuery::new(spec, TimeRange::ALL));
        (table.arrangement, table.is_dense, table.plane_value) = (self.arrangement, self.is_dense, self.plane_value);
        let mut config = Config::default();
        config.histograms.push(table);
        Ok(config)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    control: StoredSignal,
    columns: SavedBins,
    /// Without one, it is the control.
    #[serde(default, skip_serializing_if = "is_default")]
    data: Option<StoredSignal>,
    statistic: Statistic,
    #[serde(default, skip_serializing_if = "is_default")]
    unit: Unit,
    #[serde(default, skip_serializing_if = "is_default")]
    integral_unit: Unit,
    #[serde(default, skip_serializing_if = "is_default")]
    planes: Option<(StoredSignal, SavedBins)>,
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

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum SavedBins {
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

impl From<HistogramView> for Saved {
    fn from(HistogramView { spec, arrangement, is_dense, plane_value }: HistogramView) -> Self {
        Self {
            control: StoredSignal::of(&spec.control),
            columns: SavedBins::of(spec.columns),
            data: (spec.data != spec.control).then(|| StoredSignal::of(&spec.data)),
            statistic: spec.statistic,
            unit: Unit(spec.unit),
            integral_unit: Unit(spec.integral_unit),
            planes: spec.planes.as_ref().map(|(signal, binning)| (StoredSignal::of(signal), SavedBins::of(*binning))),
            plane: plane_value.map(Number),
            heat_map: is_dense,
            hide_empty: arrangement.hide_empty,
            sort_by: arrangement.sort_by,
            reversed: arrangement.reversed,
            transposed: arrangement.transposed,
        }
    }
}

impl From<Saved> for HistogramView {
    fn from(saved: Saved) -> Self {
        let mut spec = HistogramSpec::new(saved.control.signal());
        spec.data = saved.data.as_ref().unwrap_or(&saved.control).signal();
        (spec.columns, spec.statistic) = (saved.columns.binning(), saved.statistic);
        (spec.unit, spec.integral_unit) = (saved.unit.0, saved.integral_unit.0);
        spec.planes = saved.planes.as_ref().map(|(signal, bins)| (signal.signal(), bins.binning()));
        let mut view = Self::new(spec, saved.heat_map);
        view.plane_value = saved.plane.map(|value| value.0);
        (view.arrangement.hide_empty, view.arrangement.sort_by) = (saved.hide_empty, saved.sort_by);
        (view.arrangement.reversed, view.arrangement.transposed) = (saved.reversed, saved.transposed);
        view
    }
}

impl SavedBins {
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
