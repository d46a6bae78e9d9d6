//! Extrae's CUDA and HIP: the host's calls, the kernels, and which threads are streams.

use std::sync::Arc;

use crate::Result;
use crate::format::devices;
use crate::format::paraver::extrae::{self, DEVICE_TYPES, family};
use crate::model::{EventType, Function, FunctionId, Level, Outline, StateKind, StreamId, TimeRange, TrackKind};
use crate::store::Store;

/// The calls' names without `cuda` or `hip`, for a trace that has no labels.
const USUAL_CALLS: [(i64, &str); 15] = [
    (1, "Launch"),
    (2, "ConfigureCall"),
    (3, "Memcpy"),
    (4, "DeviceSynchronize"),
    (5, "StreamSynchronize"),
    (6, "StreamCreate"),
    (7, "MemcpyAsync"),
    (8, "DeviceReset"),
    (10, "StreamDestroy"),
    (11, "Malloc"),
    (13, "Free"),
    (34, "Memset"),
    (36, "EventRecord"),
    (37, "EventSynchronize"),
    (38, "StreamWaitEvent"),
];

/// The event types of the calls and of the kernels, each with its family.
pub fn types(outline: &Outline) -> Vec<(EventType, usize)> {
    let first_among = |places: &[u32], fits: &dyn Fn(EventType) -> bool| {
        let mut types = DEVICE_TYPES.iter().flat_map(|first| places.iter().map(move |place| first + place));
        types.find(|&it| outline.has_events(it) && fits(it))
    };
    // A kernel and its line of source swapped their numbers in 2025.
    let is_no_line = |it| !outline.labels.event_type(it).is_some_and(|name| name.to_lowercase().contains("line"));
    let (calls, kernels) = (first_among(&[0, 1], &|_| true), first_among(&[6, 7, 19], &is_no_line));
    calls.map(|it| (it, family::DEVICE_CALL)).into_iter().chain(kernels.map(|it| (it, family::KERNEL))).collect()
}

pub fn functions(outline: &Outline) -> Vec<(FunctionId, Function)> {
    let (families, mut functions) = (extrae::function_families(), Vec::new());
    for (event_type, family) in types(outline) {
        let prefix = if event_type < DEVICE_TYPES[1] { "cuda" } else { "hip" };
        let usual =
            USUAL_CALLS.iter().filter(|_| family == family::DEVICE_CALL).map(|it| (it.0, format!("{prefix}{}", it.1)));
        let own = outline
            .labels
            .value_table(event_type)
            .into_iter()
            .flatten()
            .map(|(&value, name)| (value, devices::demangled(name)));
        for (value, name) in usual.chain(own) {
            let role =
                if family == family::KERNEL { devices::role_of_kernel(&name) } else { devices::role_of_call(&name) };
            functions
                .push((FunctionId::new(family, value), Function { name, role, ..families[family].unlisted.clone() }));
        }
    }
    functions
}

/// A `.prv` lists streams as threads. They are the further threads that have a stream's name, run kernels, or only copy.
pub fn with_streams(mut store: Store) -> Result<Store> {
    let (outline, types) = (Arc::clone(&store.outline), types(&store.outline));
    if outline.has_slices || types.is_empty() {
        return Ok(store);
    }
    let of_family = |family| Vec::from_iter(types.iter().filter(|it| it.1 == family).map(|it| it.0));
    let mut streams = Vec::new();
    for run in (0..store.groups.count()).map(|group| store.groups.threads(group)) {
        let [kernels, calls] =
            [family::KERNEL, family::DEVICE_CALL].map(|it| store.events(run.clone(), &of_family(it), TimeRange::ALL));
        for (((kernels, calls), states), row) in
            kernels?.iter().zip(calls?).zip(store.states(run.clone(), TimeRange::ALL)?).zip(run)
        {
            let name =
                outline.labels.row(Level::Thread, row).filter(|it| it.starts_with("CUDA") || it.starts_with("HIP"));
            let only_copies =
                calls.is_empty() && states.iter().any(|it| outline.state_kind(it.value) == StateKind::Copy);
            if !outline.hierarchy.is_first_of_task(row) && (name.is_some() || !kernels.is_empty() || only_copies) {
                streams.push((row, StreamId::in_name(name.unwrap_or_default())));
            }
        }
    }
    drop(outline);
    let outline = Arc::make_mut(&mut store.outline);
    streams.iter().for_each(|it| outline.set_track_kind(it.0, TrackKind::Stream));
    outline.streams.extend(streams);
    Ok(store)
}
