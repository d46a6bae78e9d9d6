//! The files that `paramedir` writes: tab-separated, with a tab after every cell of a table.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::labels::BinLabels;
use super::{Config, HistogramConfig, TimelineConfig};
use crate::context::Cx;
use crate::format::output::{Content, Inputs, Output};
use crate::model::{Level, Outline};
use crate::platform::text::table_cell;
use crate::summary::lod::Reading;
use crate::summary::signal::Steps;
use crate::summary::table;
use crate::summary::table::{Histogram, Plane, Summary};
use crate::{Error, Result};

/// The flags of `paramedir`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReportOptions {
    /// `-m`: a file for each row of a timeline.
    pub many_files: bool,
    /// `-tu`: a timeline's times in the trace's unit, not the view's.
    pub trace_units: bool,
    /// `-e`
    pub hide_empty_columns: bool,
    /// `-p`
    pub only_selected_plane: bool,
    /// `-npr`: ten decimals in tables, not two.
    pub full_precision: bool,
}

/// Reports on the last table or, without one, the last timeline. Returns the file, or what the files' names start with.
pub(crate) fn write_report(
    cx: &Cx,
    config: &Config,
    options: ReportOptions,
    output: &Path,
    inputs: &Inputs,
) -> Result<PathBuf> {
    let outline = &*cx.store.outline;
    if let Some(table) = config.histograms.last() {
        let histogram = table::histogram(cx, &table.query)?;
        write_file(output, inputs, |out| {
            TableReport { outline, config: table, histogram: &histogram, options }.write(out)
        })?;
        return Ok(output.to_owned());
    }
    let timeline =
        config.timelines.last().ok_or_else(|| Error::BadQuery("the configuration has no view".to_owned()))?;
    let with_suffix = |path: &Path, suffix: &str| {
        PathBuf::from([path.as_os_str(), suffix.as_ref()].join("".as_ref() as &std::ffi::OsStr))
    };
    let output = with_suffix(output, if output.to_string_lossy().contains(".csv") { "" } else { ".csv" });
    let indexed = cx.steps(&timeline.signal, Reading::Steps)?;
    let mut rows = indexed.rows.values().iter().map(|row| &row.steps).zip(0_u32..);
    let write_row =
        |out: &mut dyn Write, label: &str, steps: &Steps| write_steps(out, label, steps, timeline, outline, options);
    if options.many_files {
        rows.try_for_each(|(steps, row)| {
            write_file(&with_suffix(&output, &format!("_{:05}", row + 1)), inputs, |out| write_row(out, "", steps))
        })?;
    } else {
        write_file(&output, inputs, |out| {
            rows.try_for_each(|(steps, row)| {
                write_row(out, &(row_number(outline, timeline.signal.level(), row) + "\t"), steps)
            })
        })?;
    }
    Ok(output)
}

fn write_file(path: &Path, inputs: &Inputs, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = Output::create(path, Content::Other, inputs)?;
    write(&mut out).map_err(Error::io(path))?;
    out.finish()
}

/// Paraver numbers nodes from 0 here, and gives each CPU the number of the one before it.
fn row_number(outline: &Outline, level: Level, row: u32) -> String {
    let dotted = |row: u32| {
        outline.hierarchy.path(level, row).iter().map(|place| (place + 1).to_string()).collect::<Vec<_>>().join(".")
    };
    match level {
        Level::Workload | Level::System => String::new(),
        Level::Node => row.to_string(),
        Level::Cpu => row.checked_sub(1).map_or("0".to_owned(), dotted),
        _ => dotted(row),
    }
}

/// The steps from the one at the range's start to the one at its end, whole.
fn write_steps(
    out: &mut dyn Write,
    label: &str,
    steps: &Steps,
    timeline: &TimelineConfig,
    outline: &Outline,
    options: ReportOptions,
) -> io::Result<()> {
    let first = steps.at(timeline.range.start);
    for step in first..=steps.at(timeline.range.end.min(outline.duration) - 1).max(first) {
        let (range, value) = (steps.range(step), steps.values[step]);
        if options.trace_units {
            writeln!(
                out,
                "{label}{}\t{}\t{value:.2}",
                range.start / outline.source_unit_ns,
                range.duration() / outline.source_unit_ns
            )?;
        } else {
            writeln!(
                out,
                "{label}{:.2}\t{:.2}\t{value:.2}",
                timeline.unit.count(range.start),
                timeline.unit.count(range.duration())
            )?;
        }
    }
    Ok(())
}

struct TableReport<'a> {
    outline: &'a Outline,
    config: &'a HistogramConfig,
    histogram: &'a Histogram,
    options: ReportOptions,
}

impl TableReport<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (config, histogram) = (self.config, self.histogram);
        let signal_and_bins =
            config.query.spec.planes.as_ref().zip(histogram.plane_bins).filter(|(_, bins)| bins.count > 1);
        let labels = signal_and_bins.map(|((signal, _), bins)| {
            BinLabels::new(self.outline, signal, signal.source().2, bins, config.has_short_labels)
        });
        let selected = histogram.plane_at(config.plane_value).map(|plane| plane.bin);
        if histogram.planes.is_empty() && histogram.plane_bins.is_none() {
            self.write_plane(out, &Plane::default())?;
        }
        for plane in
            histogram.planes.iter().filter(|plane| !self.options.only_selected_plane || Some(plane.bin) == selected)
        {
            labels.iter().try_for_each(|labels| writeln!(out, "{}", table_cell(&labels.label(plane.bin))))?;
            self.write_plane(out, plane)?;
        }
        Ok(())
    }

    fn write_plane(&self, out: &mut dyn Write, plane: &Plane) -> io::Result<()> {
        let (spec, histogram) = (&self.config.query.spec, self.histogram);
        let mut arrangement = self.config.arrangement;
        arrangement.hide_empty |= self.options.hide_empty_columns;
        let column_totals = plane.column_totals();
        let row_label = |row: u32| self.outline.paraver_row_name(spec.control.level(), row);
        let labels =
            BinLabels::new(self.outline, &spec.control, spec.unit, histogram.columns, self.config.has_short_labels);
        let column = |column: u32| {
            (column, if spec.statistic.is_of_messages() { row_label(column) } else { labels.label(column) })
        };
        let columns: Vec<(u32, String)> =
            arrangement.columns(histogram.columns.count, &column_totals).into_iter().map(column).collect();
        let rows: Vec<(u32, String)> = (0..).zip(histogram.rows.iter().map(|&row| row_label(row))).collect();

        let (down, across, totals) =
            if arrangement.transposed { (columns, rows, plane.row_totals()) } else { (rows, columns, column_totals) };
        write!(out, "\t")?;
        across.iter().try_for_each(|(_, label)| write!(out, "{}\t", table_cell(label)))?;
        writeln!(out)?;
        for (line, label) in &down {
            let cell =
                |place: u32| if arrangement.transposed { plane.value(place, *line) } else { plane.value(*line, place) };
            self.write_line(out, label, across.iter().map(|(place, _)| cell(*place).unwrap_or(0.0)))?;
        }
        writeln!(out)?;
        for summary in Summary::ALL {
            self.write_line(out, summary.name(), across.iter().map(|(place, _)| totals.get(*place, summary)))?;
        }
        writeln!(out)
    }

    fn write_line(&self, out: &mut dyn Write, label: &str, values: impl Iterator<Item = f64>) -> io::Result<()> {
        let decimals = if self.options.full_precision { 10 } else { 2 };
        write!(out, "{}\t", table_cell(label))?;
        for value in values {
            if value.is_nan() { write!(out, "-nan\t")? } else { write!(out, "{value:.decimals$}\t")? }
        }
        writeln!(out)
    }
}
