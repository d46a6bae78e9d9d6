//! Cartesian topologies. Each dimension is an event type, and a thread's coordinate is its one event.

use std::collections::BTreeMap;
use std::iter::once;

use rustc_hash::FxHashMap;

use super::Context;
use super::types::{FIRST_COORDINATE, MOST_IN_A_RUN, name_types};
use crate::model::{Batch, Labels, Pair};

pub fn add_coordinates(context: &Context, batch: &mut Batch, labels: &mut Labels) {
    let definitions = &context.definitions;
    let Some(any_row) = context.rows.places.first().map(|place| place.row) else { return };
    let mut types = FxHashMap::default();
    for coordinates in &definitions.coordinates {
        let Some(topology) = definitions.topologies.get(&coordinates.topology) else { continue };
        let Some(row) = context.communicators.member(topology.communicator, coordinates.rank, any_row) else {
            continue;
        };
        for (place, (&value, dimension)) in coordinates.values.iter().zip(&topology.dimensions).enumerate() {
            let next = FIRST_COORDINATE + (types.len() as u32).min(MOST_IN_A_RUN - 1);
            let event_type = *types.entry((coordinates.topology, place)).or_insert_with(|| {
                let dimension = definitions.dimensions.get(dimension).map_or("", |&name| definitions.string(name));
                let dimension = if dimension.is_empty() { &place.to_string() } else { dimension };
                let name = format!("Coordinate {dimension} in {}", definitions.string(topology.name));
                name_types(labels, [(next, name.as_str())], BTreeMap::new());
                next
            });
            batch.add_events(row.thread, row.cpu, 0, once(Pair { event_type, value: value.into() }));
        }
    }
}
