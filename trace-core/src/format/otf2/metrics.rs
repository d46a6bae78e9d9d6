//! The event type and the row of each metric, and its readings.

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, MetricMember, MetricMode, Scope};
use super::rows::{Row, Rows};
use super::types::{FIRST_METRIC, MOST_IN_A_RUN};
use crate::format::paraver::projection::counter_type;
use crate::model::{EventLabels, EventType, Labels};

/// How many decimals of a floating-point metric are kept where only integers can be written.
const FLOAT_DECIMALS: u32 = 6;

#[derive(Clone, Copy)]
pub struct Counter {
    pub event_type: EventType,
    /// The mode of a hardware counter, which is stored as its growth since the previous reading, as in Extrae's traces.
    /// Any other metric is stored as it is, like a level.
    mode: MetricMode,
    /// Whether readings are doubles, and whether the stored values are.
    is_float: bool,
    is_double: bool,
    /// From a reading to the stored value.
    factor: f64,
}

impl Counter {
    /// What to store for a reading. `remember` keeps its value, and returns that of the reading before.
    pub fn stored(self, bits: u64, remember: impl FnOnce(i64) -> Option<i64>) -> i64 {
        let value = self.value(bits);
        match self.mode {
            MetricMode::SinceStart => self.growth(remember(value).unwrap_or(value), value),
            MetricMode::UntilNext => remember(value).unwrap_or(0),
            MetricMode::SinceLast | MetricMode::Level => value,
        }
    }

    /// A double stays one, and the result is its bits.
    fn value(self, bits: u64) -> i64 {
        let number = if self.is_float { f64::from_bits(bits) } else { bits as i64 as f64 } * self.factor;
        match self.is_double {
            true => number.to_bits() as i64,
            false if self.factor == 1.0 && !self.is_float => bits as i64,
            false => number.round() as i64,
        }
    }

    /// From one [`Self::value`] to a later one.
    fn growth(self, from: i64, to: i64) -> i64 {
        let double = |bits: i64| f64::from_bits(bits as u64);
        if self.is_double { (double(to) - double(from)).to_bits() as i64 } else { to.wrapping_sub(from) }
    }
}

pub struct Metric {
    /// The first row of what it describes, or `None` for the location that records it.
    pub row: Option<Row>,
    /// For each value of a record, unless its member is not defined.
    pub counters: Vec<Option<Counter>>,
}

/// The metrics by their ids. Adds their names to `labels`.
pub fn metrics(definitions: &Definitions, rows: &Rows, labels: &mut Labels) -> FxHashMap<u32, Metric> {
    let classes = definitions.metric_classes.iter().map(|(&id, members)| (id, members, None));
    let instances = definitions.metric_instances.iter().filter_map(|(&id, instance)| {
        let row = rows.first_in(instance.scope).or_else(|| rows.first_in(Scope::Location(instance.recorder)));
        Some((id, definitions.metric_classes.get(&instance.class)?, row))
    });
    let mut types = Types { definitions, labels, by_name: FxHashMap::default(), on_row: FxHashMap::default() };
    let metric = |(id, members, row): (u32, &Vec<u32>, Option<Row>)| {
        let counter = |member| types.counter(definitions.metric_members.get(member)?, row);
        (id, Metric { row, counters: members.iter().map(counter).collect() })
    };
    classes.chain(instances).map(metric).collect()
}

/// Gives out event types. Metrics of one name share theirs, except on one row, where they would mix.
struct Types<'a> {
    definitions: &'a Definitions,
    labels: &'a mut Labels,
    by_name: FxHashMap<(String, u32), EventType>,
    on_row: FxHashMap<(&'a str, u32), u32>,
}

impl Types<'_> {
    fn counter(&mut self, member: &MetricMember, row: Option<Row>) -> Option<Counter> {
        let (name, unit) = (self.definitions.string(member.name), self.definitions.string(member.unit));
        let copy = row.map_or(1, |row| *self.on_row.entry((name, row.thread)).and_modify(|it| *it += 1).or_insert(1));
        let is_hardware = member.is_papi || counter_type(name, None).is_some();

        let exponent = member.exponent.clamp(-64, 64) as i32;
        let decimals = match (member.is_float, member.base) {
            _ if is_hardware && exponent == 0 => 0,
            (false, _) if exponent >= 0 => 0,
            (false, 10) => exponent.unsigned_abs().min(18),
            _ => FLOAT_DECIMALS,
        };
        let shift = if member.is_float { 0 } else { decimals as i32 };
        let factor = match member.base {
            10 => 10_f64.powi(exponent + shift),
            _ => 2_f64.powi(exponent) * 10_f64.powi(shift),
        };

        let mut label = if matches!(unit, "" | "#") { name.to_owned() } else { format!("{name} [{unit}]") };
        if copy > 1 {
            label = format!("{label} ({copy})");
        }
        let next = Some(self.by_name.len() as u32).filter(|&next| next < MOST_IN_A_RUN / 2)?;
        let mode = if is_hardware { member.mode } else { MetricMode::Level };
        let known = counter_type(if copy == 1 { name } else { "" }, (mode != MetricMode::Level).then_some(next));
        let event_type = *self.by_name.entry((label.clone(), decimals)).or_insert(known.unwrap_or(FIRST_METRIC + next));
        // Members that share a type are stored alike, as the first of them is.
        let labels = EventLabels { name: label, decimals, is_double: member.is_float, value_table: None };
        let is_double = self.labels.events.entry(event_type).or_insert(labels).is_double;
        let factor = if is_double == member.is_float {
            factor
        } else {
            factor * 10_f64.powi(if is_double { -shift } else { decimals as i32 })
        };
        Some(Counter { event_type, mode, is_float: member.is_float, is_double, factor })
    }
}
