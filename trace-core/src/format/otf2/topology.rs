//! Cartesian topologies.

use std::iter::once;

use rustc_hash::FxHashMap;

use super::Context;
use crate::format::paraver::extrae::GRID_OF_ALL_THREADS;
use crate::format::paraver::projection::coordinate_type;
use crate::model::{Batch, Grid, Level, Outline, Pair};

/// Gives the outline the first grid that says something about the program, and each thread its coordinates as events.
pub fn add_grids(context: &Context, batch: &mut Batch, outline: &mut Outline) {
    let (definitions, tasks) = (&context.definitions, outline.hierarchy.rows(Level::Task) as usize);
    let Some(any_row) = context.rows.places.first().map(|place| place.row) else { return };
    let (mut types, mut chosen) = (FxHashMap::default(), None);
    for coordinates in &definitions.coordinates {
        let Some(topology) = definitions.topologies.get(&coordinates.topology) else { continue };
        let Some(row) = context.communicators.member(topology.communicator, coordinates.rank, any_row) else {
            continue;
        };
        let name = definitions.string(topology.name);
        let is_chosen =
            name != GRID_OF_ALL_THREADS && *chosen.get_or_insert(coordinates.topology) == coordinates.topology;
        for (place, (&value, dimension)) in coordinates.values.iter().zip(&topology.dimensions).enumerate() {
            let nth = types.len() as u32;
            let event_type = *types.entry((coordinates.topology, place)).or_insert_with(|| {
                let dimension = definitions.dimensions.get(dimension).map_or("", |&name| definitions.string(name));
                let dimension = if dimension.is_empty() { &place.to_string() } else { dimension };
                coordinate_type(&mut outline.labels, nth, dimension, name)
            });
            batch.add_events(row.thread, row.cpu, 0, once(Pair { event_type, value: value.into() }));
            if is_chosen {
                let Grid { coordinates } = outline.grid.get_or_insert_default();
                coordinates.resize_with(coordinates.len().max(place + 1), || vec![None; tasks]);
                coordinates[place][row.task as usize].get_or_insert(value);
            }
        }
    }
}
