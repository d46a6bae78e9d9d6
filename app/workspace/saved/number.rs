//! Numbers that JSON may lack, and pairs of them that must be in order.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use trace_core::model::{Time, TimeRange};

/// Every whole number up to here is an `f64`.
const MOST_WHOLE: f64 = (1_u64 << 53) as f64;

/// A whole number is written without a point, and infinity and NaN in quotes. Version 1 put other numbers in quotes
/// too, so any number is read that way.
#[derive(Clone, Copy, Debug)]
pub struct Number(pub f64);

impl Number {
    pub fn all(values: &[f64]) -> Vec<Self> {
        values.iter().copied().map(Self).collect()
    }

    pub fn values(numbers: &[Self]) -> Vec<f64> {
        numbers.iter().map(|number| number.0).collect()
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 && self.0.abs() <= MOST_WHOLE {
            serializer.serialize_i64(self.0 as i64)
        } else if self.0.is_finite() {
            serializer.serialize_f64(self.0)
        } else {
            serializer.serialize_str(&format!("{:?}", self.0))
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a number")]
        enum Written {
            Plain(f64),
            Quoted(String),
        }

        match Written::deserialize(deserializer)? {
            Written::Plain(value) => Ok(Self(value)),
            Written::Quoted(text) => {
                text.parse().map(Self).map_err(|_| de::Error::invalid_value(de::Unexpected::Str(&text), &"a number"))
            }
        }
    }
}

/// A start and an end in nanoseconds. They can be negative, for a run that is lined up with another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[Time; 2]", into = "[Time; 2]")]
pub struct Span(pub TimeRange);

impl TryFrom<[Time; 2]> for Span {
    type Error = String;

    fn try_from([start, end]: [Time; 2]) -> Result<Self, String> {
        if end < start {
            Err(format!("the time from {start} to {end} ends before it starts"))
        } else if start <= -TimeRange::ALL.end || end > TimeRange::ALL.end {
            Err(format!("the time from {start} to {end} is beyond what a trace can hold"))
        } else {
            Ok(Self(TimeRange::new(start, end)))
        }
    }
}

impl From<Span> for [Time; 2] {
    fn from(Span(range): Span) -> Self {
        [range.start, range.end]
    }
}

/// The first row, and the one after the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[u32; 2]", into = "[u32; 2]")]
pub struct Rows(pub Range<u32>);

impl TryFrom<[u32; 2]> for Rows {
    type Error = String;

    fn try_from([start, end]: [u32; 2]) -> Result<Self, String> {
        (start < end).then_some(Self(start..end)).ok_or_else(|| format!("there are no rows from {start} up to {end}"))
    }
}

impl From<Rows> for [u32; 2] {
    fn from(Rows(rows): Rows) -> Self {
        [rows.start, rows.end]
    }
}
