//! Values that are amounts, as colours and as text.

use trace_core::model::units;
use trace_core::query::{Gradient, ValueExtent};
use trace_core::signal::{Meaning, Signal};

use crate::drawing::palette;

pub fn gradient(extent: Option<ValueExtent>, logarithmic: bool) -> Gradient {
    let ValueExtent { least, most } = extent.unwrap_or(ValueExtent { least: 0.0, most: 1.0 });
    Gradient { colours: palette::gradient(), low: least, high: most, logarithmic }
}

/// A value of a signal that is an amount, with its unit.
pub fn amount(signal: &Signal, value: f64) -> String {
    match signal.meaning() {
        Meaning::Duration(unit) => units::duration(value * unit.nanoseconds()),
        Meaning::Bytes => units::bytes(value),
        Meaning::Bandwidth(unit) => format!("{}/s", units::bytes(value * 1e9 / unit.nanoseconds())),
        _ => units::number(value),
    }
}
