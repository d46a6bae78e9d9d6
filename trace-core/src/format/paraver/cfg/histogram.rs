//! One table of a `.cfg`, which Paraver calls an analyzer.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::syntax::{self, Parsed};
use super::window::Window;
use super::{HistogramConfig, Style};
use crate::model::Outline;
use crate::platform::text::excerpt;
use crate::summary::table::{Binning, HistogramQuery, HistogramSpec, Statistic, Summary};

/// The values of its keys, each with its line.
#[derive(Default)]
pub struct HistogramDraft<'a> {
    values: BTreeMap<&'a str, (&'a str, usize)>,
}

/// The line, if it is known, and the cause.
pub type Failure = (Option<usize>, String);

impl<'a> HistogramDraft<'a> {
    pub fn read(&mut self, key: &'a str, value: &'a str, line: usize) {
        self.values.insert(key.trim_start_matches("Analyzer2D.").trim_end_matches(':'), (value, line));
    }

    fn get<T>(&self, key: &str, parse: impl FnOnce(&'a str) -> Parsed<T>) -> Result<Option<T>, Failure> {
        self.values.get(key).map(|&(value, line)| parse(value).map_err(|why| (Some(line), why))).transpose()
    }

    fn number<T: FromStr>(&self, key: &str, default: T) -> Result<T, Failure> {
        Ok(self.get(key, syntax::number)?.unwrap_or(default))
    }

    fn switch(&self, key: &str, default: bool) -> Result<bool, Failure> {
        Ok(self.get(key, syntax::boolean)?.unwrap_or(default))
    }

    pub fn finish(&self, windows: &[Window], outline: &Outline) -> Result<HistogramConfig, Failure> {
        let window = |key: &str| {
            self.get(key, |value| {
                let id: usize = syntax::number(value)?;
                id.checked_sub(1).and_then(|place| windows.get(place)).ok_or_else(|| format!("there is no window {id}"))
            })
        };
        let control = window("ControlWindow")?.ok_or((None, "it has no Analyzer2D.ControlWindow".to_owned()))?;
        let data = window("DataWindow")?.unwrap_or(control);
        let statistic = self.get("Statistic", |name| {
            Statistic::ALL
                .iter()
                .copied()
                .find(|it| it.name().eq_ignore_ascii_case(name))
                .ok_or_else(|| format!("there is no statistic {}", excerpt(name)))
        })?;
        let planes =
            window("3D_ControlWindow")?.map(|window| Ok((window.config.signal.clone(), self.plane_binning(window)?)));
        let spec = HistogramSpec {
            control: control.config.signal.clone(),
            columns: self.column_binning(control)?,
            data: data.config.signal.clone(),
            statistic: statistic.unwrap_or(Statistic::Time),
            unit: control.config.unit,
            integral_unit: data.config.unit,
            planes: planes.transpose()?,
        };
        spec.check_levels().map_err(|why| (None, why))?;
        let follows_window = self.get("AnalysisLimits", |limits| Ok(limits == "Allwindow"))? == Some(true);
        let mut query = HistogramQuery::new(spec, if follows_window { control.config.range } else { outline.range() });
        let own_rows =
            self.get("Objects", |list| (list != "All").then(|| syntax::numbers(&list.replace(',', " "))).transpose())?;
        let all_rows = outline.hierarchy.rows(control.config.signal.level()) as usize;
        query.rows = own_rows.unwrap_or(Some(control.rows.clone()).filter(|rows| rows.len() < all_rows));

        let mut config = HistogramConfig::new(
            self.get("Name", |name| Ok(name.to_owned()))?.unwrap_or("Histogram".to_owned()),
            query,
        );
        let criterion = self
            .get("SortCriteria", |name| Ok(Summary::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name))))?;
        let sorts = self.switch("SortCols", false)?;
        config.arrangement.sort_by = criterion.unwrap_or(Some(Summary::Average)).filter(|_| sorts);
        config.arrangement.reversed = self.switch("SortReverse", false)?;
        config.arrangement.hide_empty = self.switch("HideCols", false)?;
        config.arrangement.transposed = self.get("HorizVert", |way| Ok(way == "Vertical"))? == Some(true);
        config.is_dense = self.switch("Zoom", true)?;
        config.plane_value = self.get("3D_FixedValue", syntax::number)?;
        config.has_short_labels = self.switch("ShortHeaderLabels", true)?;
        Ok(config)
    }

    fn column_binning(&self, control: &Window) -> Result<Binning, Failure> {
        let (least, most, width) =
            (self.number("Minimum", 0.0)?, self.number("Maximum", 1.0)?, self.number("Delta", 1.0)?);
        let keeps_width = self.switch("UseFixedDelta", false)? || self.switch("UseCustomDelta", false)?;
        Ok(match self.get("NumColumns", syntax::number)? {
            _ if self.switch("ComputeYScale", true)? => Binning::Fitted {
                as_names: control.config.style == Style::Names,
                with_zero: self.switch("ComputeYScaleZero", false)?,
                width: keeps_width.then_some(width),
            },
            Some(count) if !keeps_width => Binning::Counted { least, most, count },
            _ => Binning::Fixed { least, most, width },
        })
    }

    fn plane_binning(&self, window: &Window) -> Result<Binning, Failure> {
        if self.switch("Analyzer3D.ComputeYScale", true)? {
            return Ok(Binning::Fitted {
                as_names: window.config.style == Style::Names,
                with_zero: false,
                width: None,
            });
        }
        Ok(Binning::Fixed {
            least: self.number("3D_Minimum", 0.0)?,
            most: self.number("3D_Maximum", 1.0)?,
            width: self.number("3D_Delta", 1.0)?,
        })
    }
}
