//! An MPI call and the line that made it, packed into one value.

use rustc_hash::FxHashMap;

use crate::model::{Event, EventType, Outline, Time, extrae};
use crate::signal::Steps;

/// Extrae numbers its calls below 256.
const CALL_BITS: u32 = 16;

pub fn pack(call: i64, site: i64) -> i64 {
    site << CALL_BITS | unpack(call).0
}

/// The call, and the caller-line value or 0.
pub fn unpack(value: i64) -> (i64, i64) {
    (value & ((1 << CALL_BITS) - 1), value >> CALL_BITS)
}

pub struct CallSites {
    site_type: Option<EventType>,
    /// Extrae gives one line a new value for each address that it has in some process.
    first_with_same_label: FxHashMap<i64, i64>,
}

impl CallSites {
    pub fn new(outline: &Outline) -> Self {
        let site_type = outline.call_site_type();
        let mut first_with_label = FxHashMap::default();
        let mut first_with_same_label = FxHashMap::default();
        if let Some(site_type) = site_type {
            for &site in outline.labels.value_table(site_type).into_iter().flat_map(|table| table.keys()) {
                let label = outline.labels.source_line(site_type, site);
                first_with_same_label.insert(site, *first_with_label.entry(label).or_insert(site));
            }
        }
        Self { site_type, first_with_same_label }
    }

    pub fn event_types(&self) -> Vec<EventType> {
        extrae::MPI_CALLS.chain(self.site_type).collect()
    }

    /// A call's site is the caller line that has the same time as its entry.
    pub fn steps(&self, events: &[Event], end: Time) -> Steps {
        let mut steps = Steps::starting_at_zero(events.len());
        for instant in events.chunk_by(|one, next| one.time == next.time) {
            let site = instant.iter().rfind(|event| Some(event.event_type) == self.site_type).map(|event| event.value);
            let site = site.map_or(0, |site| self.first_with_same_label.get(&site).copied().unwrap_or(site));
            for call in instant.iter().filter(|event| extrae::MPI_CALLS.contains(&event.event_type)) {
                let value = if call.value == 0 { 0 } else { pack(call.value, site) };
                steps.push(call.time, value as f64);
            }
        }
        steps.finish(end)
    }
}
