//! What entering a region means in the model: which event, and which state.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, Region, paradigm};
use super::mpi;
use super::types::name_types;
use crate::model::extrae::{self, RUNNING, state};
use crate::model::{EventType, FunctionGroup, FunctionLabels, Labels};

/// The values of MPI calls that Extrae does not know.
const FIRST_OWN_CALL: u16 = 1000;

/// The roles of regions that matter here, by OTF2's numbers.
mod role {
    pub const WRAPPER: u8 = 2;
    pub const PARALLEL: u8 = 5;
    pub const CRITICAL: u8 = 12;
    pub const ATOMIC: u8 = 14;
    pub const BARRIER: u8 = 15;
    pub const IMPLICIT_BARRIER: u8 = 16;
    pub const ORDERED: u8 = 18;
    pub const TASK_CREATE: u8 = 21;
    pub const TASK_WAIT: u8 = 22;
    pub const FIRST_COLLECTIVE: u8 = 23;
    pub const LAST_COLLECTIVE: u8 = 26;
    pub const FILE_IO: u8 = 27;
    pub const DATA_TRANSFER: u8 = 30;
    pub const ARTIFICIAL: u8 = 31;
    pub const THREAD_CREATE: u8 = 32;
    pub const THREAD_WAIT: u8 = 33;
    pub const FILE_IO_METADATA: u8 = 38;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Parallel,
    Barrier,
    /// Waits for a lock.
    Lock,
    MpiCall(EventType, u16),
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// From 1. Regions that are alike in all but their ids share it.
    pub number: u32,
    pub kind: Kind,
    pub state: u8,
}

pub struct Regions {
    by_id: FxHashMap<u32, Function>,
    /// Stands in for the regions that events use and nothing defines.
    pub undefined: Function,
}

impl Regions {
    /// Adds the names, groups and source lines of the functions to `labels`.
    pub fn new(definitions: &Definitions, labels: &mut Labels) -> Self {
        let mut names = BTreeMap::from([(0, "End".to_owned())]);
        let mut calls = Calls::default();
        let mut alike = FxHashMap::default();
        let mut by_id = FxHashMap::default();
        for (&id, region) in &definitions.regions {
            let (name, file) = (definitions.string(region.name), definitions.string(region.file));
            let function = alike.entry((name, file, region.line, region.role, region.paradigm)).or_insert_with(|| {
                let (group, kind, state) = calls.classify(name, region).unwrap_or_else(|| classify(name, region));
                let number = names.len() as u32;
                let shown = mpi::call_name(name).filter(|_| group == FunctionGroup::Mpi).unwrap_or(name);
                names.insert(number.into(), if name.is_empty() { format!("Region {id}") } else { shown.to_owned() });
                let source = FunctionLabels { group, file: file.to_owned(), line: region.line };
                labels.functions.insert(number.into(), source);
                Function { number, kind, state: state as u8 }
            });
            by_id.insert(id, *function);
        }
        let undefined = Function { number: names.len() as u32, kind: Kind::Plain, state: RUNNING as u8 };
        names.insert(undefined.number.into(), "Undefined region".to_owned());
        labels.functions.insert(undefined.number.into(), FunctionLabels::default());

        let named = |event_type| (event_type, extrae::type_name(event_type).unwrap_or_default());
        name_types(labels, [extrae::OPENMP_FUNCTION, extrae::USER_FUNCTION].map(named), names);
        for (event_type, names) in calls.names {
            name_types(labels, [named(event_type)], names);
        }
        Self { by_id, undefined }
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<Function> {
        self.by_id.get(&id).copied()
    }
}

/// The MPI calls that the archive defines.
#[derive(Default)]
struct Calls<'a> {
    own_values: FxHashMap<&'a str, u16>,
    names: BTreeMap<EventType, BTreeMap<i64, String>>,
}

impl<'a> Calls<'a> {
    /// Goes by the name, because only Score-P marks MPI's regions as such.
    fn classify(&mut self, name: &'a str, region: &Region) -> Option<(FunctionGroup, Kind, i64)> {
        let name = mpi::call_name(name).filter(|_| region.paradigm != paradigm::COMPILER)?;
        let (event_type, state) = mpi::type_and_state(name);
        let (value, name) = match extrae::mpi_call_named(name) {
            Some(known) => known,
            None if region.paradigm == paradigm::MPI || name.starts_with("MPI") => {
                let next = u16::try_from(self.own_values.len()).ok()?.checked_add(FIRST_OWN_CALL)?;
                (*self.own_values.entry(name).or_insert(next), name)
            }
            None => return None,
        };
        let outside = || BTreeMap::from([(0, "Outside MPI".to_owned())]);
        self.names.entry(event_type).or_insert_with(outside).insert(value.into(), name.to_owned());
        Some((FunctionGroup::Mpi, Kind::MpiCall(event_type, value), state))
    }
}

fn classify(name: &str, region: &Region) -> (FunctionGroup, Kind, i64) {
    let lower = name.to_ascii_lowercase();
    if paradigm::is_threading(region.paradigm)
        || ["!$omp ", "openmp ", "pthread_"].iter().any(|it| lower.starts_with(it))
    {
        let (kind, state) = in_threading(&lower, region.role);
        return (FunctionGroup::OpenMp, kind, state);
    }
    let (group, state) = match (region.paradigm, region.role) {
        (_, role::FILE_IO | role::FILE_IO_METADATA) => (FunctionGroup::Io, state::IO),
        (model, role) if paradigm::is_accelerator(model) => (FunctionGroup::Gpu, in_accelerator(&lower, role)),
        (model, role) if paradigm::is_one_sided(model) => (FunctionGroup::Mpi, in_one_sided_library(role)),
        _ if name == "TRACE BUFFER FLUSH" => (FunctionGroup::Tracing, state::IO),
        _ if name == "MEASUREMENT OFF" => (FunctionGroup::Tracing, state::TRACING_DISABLED),
        _ if name == "EZTrace finalize" => (FunctionGroup::Tracing, state::OTHERS),
        // Score-P's artificial region for the whole program is the application's time.
        (paradigm::MEASUREMENT_SYSTEM, role) if role != role::ARTIFICIAL => (FunctionGroup::Tracing, state::OTHERS),
        _ => (FunctionGroup::Application, RUNNING),
    };
    (group, Kind::Plain, state)
}

fn in_threading(name: &str, role: u8) -> (Kind, i64) {
    // What follows `@` is a file's name.
    let construct = name.split('@').next().unwrap_or_default().trim_end();
    let ends_with = |words: &[&str]| words.iter().any(|word| construct.ends_with(word));
    match role {
        role::BARRIER | role::IMPLICIT_BARRIER => (Kind::Barrier, state::SYNCHRONISATION),
        role::CRITICAL => (Kind::Lock, state::SYNCHRONISATION),
        role::PARALLEL => (Kind::Parallel, RUNNING),
        role::ATOMIC | role::ORDERED | role::TASK_WAIT | role::THREAD_WAIT => (Kind::Plain, state::SYNCHRONISATION),
        role::TASK_CREATE | role::THREAD_CREATE => (Kind::Plain, state::FORK_JOIN),
        _ if ends_with(&["barrier", "barrier_wait"]) => (Kind::Barrier, state::SYNCHRONISATION),
        _ if ends_with(&["_set_lock", "_set_nest_lock", "mutex_lock"]) => (Kind::Lock, state::SYNCHRONISATION),
        _ if ends_with(&["_wait", "_timedwait", "_join"]) => (Kind::Plain, state::SYNCHRONISATION),
        _ if ends_with(&[" parallel"]) => (Kind::Parallel, RUNNING),
        role::WRAPPER => (Kind::Plain, state::OTHERS),
        _ => (Kind::Plain, RUNNING),
    }
}

/// The state of a host in an accelerator's library. On a stream, whatever is `OTHERS` here is a kernel.
fn in_accelerator(name: &str, role: u8) -> i64 {
    match role {
        role::ARTIFICIAL if name.contains("idle") => state::IDLE,
        role::DATA_TRANSFER => state::MEMORY_TRANSFER,
        _ if name.contains("memcpy") => state::MEMORY_TRANSFER,
        _ if name.contains("synchronize") => state::SYNCHRONISATION,
        _ => state::OTHERS,
    }
}

fn in_one_sided_library(role: u8) -> i64 {
    match role {
        role::BARRIER => state::SYNCHRONISATION,
        role::FIRST_COLLECTIVE..=role::LAST_COLLECTIVE => state::GROUP_COMMUNICATION,
        _ => state::REMOTE_MEMORY,
    }
}
