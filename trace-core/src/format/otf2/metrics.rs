//! The event type and the row of each metric, and its readings as integers.

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, MetricMember, Scope};
use super::rows::{Row, Rows};
use super::types::{FIRST_METRIC, MOST_IN_A_RUN};
use crate::model::{EventLabels, EventType, Labels, extrae};

/// How many decimals of a floating-point metric are kept.
const FLOAT_DECIMALS: u32 = 6;

/// PAPI's preset counters, in the order of their numbers.
#[rustfmt::skip]
const PAPI_PRESETS: &[&str] = &[
    "L1_DCM", "L1_ICM", "L2_DCM", "L2_ICM", "L3_DCM", "L3_ICM", "L1_TCM", "L2_TCM", "L3_TCM", "CA_SNP",
    "CA_SHR", "CA_CLN", "CA_INV", "CA_ITV", "L3_LDM", "L3_STM", "BRU_IDL", "FXU_IDL", "FPU_IDL", "LSU_IDL",
    "TLB_DM", "TLB_IM", "TLB_TL", "L1_LDM", "L1_STM", "L2_LDM", "L2_STM", "BTAC_M", "PRF_DM", "L3_DCH",
    "TLB_SD", "CSR_FAL", "CSR_SUC", "CSR_TOT", "MEM_SCY", "MEM_RCY", "MEM_WCY", "STL_ICY", "FUL_ICY", "STL_CCY",
    "FUL_CCY", "HW_INT", "BR_UCN", "BR_CN", "BR_TKN", "BR_NTK", "BR_MSP", "BR_PRC", "FMA_INS", "TOT_IIS",
    "TOT_INS", "INT_INS", "FP_INS", "LD_INS", "SR_INS", "BR_INS", "VEC_INS", "RES_STL", "FP_STAL", "TOT_CYC",
    "LST_INS", "SYC_INS", "L1_DCH", "L2_DCH", "L1_DCA", "L2_DCA", "L3_DCA", "L1_DCR", "L2_DCR", "L3_DCR",
    "L1_DCW", "L2_DCW", "L3_DCW", "L1_ICH", "L2_ICH", "L3_ICH", "L1_ICA", "L2_ICA", "L3_ICA", "L1_ICR",
    "L2_ICR", "L3_ICR", "L1_ICW", "L2_ICW", "L3_ICW", "L1_TCH", "L2_TCH", "L3_TCH", "L1_TCA", "L2_TCA",
    "L3_TCA", "L1_TCR", "L2_TCR", "L3_TCR", "L1_TCW", "L2_TCW", "L3_TCW", "FML_INS", "FAD_INS", "FDV_INS",
    "FSQ_INS", "FNV_INS", "FP_OPS", "SP_OPS", "DP_OPS", "VEC_SP", "VEC_DP", "REF_CYC",
];

#[derive(Clone, Copy)]
pub struct Counter {
    pub event_type: EventType,
    /// Whether the model wants the growth since the previous reading, as Extrae gives hardware counters.
    pub is_difference: bool,
    is_float: bool,
    /// From a reading to the stored integer.
    factor: f64,
}

impl Counter {
    pub fn value(self, bits: u64) -> i64 {
        match self.is_float {
            true => (f64::from_bits(bits) * self.factor).round() as i64,
            false if self.factor == 1.0 => bits as i64,
            false => (bits as i64 as f64 * self.factor).round() as i64,
        }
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
        let preset = name.strip_prefix("PAPI_").and_then(|name| PAPI_PRESETS.iter().position(|&it| it == name));
        let is_hardware = member.is_papi || preset.is_some();

        let exponent = member.exponent.clamp(-64, 64) as i32;
        let decimals = match (member.is_float, member.base) {
            _ if is_hardware && exponent == 0 => 0,
            (false, _) if exponent >= 0 => 0,
            (false, 10) => exponent.unsigned_abs().min(18),
            _ => FLOAT_DECIMALS,
        };
        let factor = match member.base {
            10 => 10_f64.powi(exponent + decimals as i32),
            _ => 2_f64.powi(exponent) * 10_f64.powi(decimals as i32),
        };

        let mut label = if matches!(unit, "" | "#") { name.to_owned() } else { format!("{name} [{unit}]") };
        if copy > 1 {
            label = format!("{label} ({copy})");
        }
        let next = Some(self.by_name.len() as u32).filter(|&next| next < MOST_IN_A_RUN / 2)?;
        let event_type = *self.by_name.entry((label.clone(), decimals)).or_insert(match preset {
            Some(preset) if copy == 1 => extrae::FIRST_PRESET_COUNTER + preset as u32,
            _ if is_hardware && member.is_accumulated => extrae::FIRST_NATIVE_COUNTER + next,
            _ => FIRST_METRIC + next,
        });
        self.labels.events.insert(event_type, EventLabels { name: label, decimals, value_table: None });
        let is_difference = is_hardware && member.is_accumulated;
        Some(Counter { event_type, is_difference, is_float: member.is_float, factor })
    }
}
