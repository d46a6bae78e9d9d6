//! The ids, event types and labels that another format's functions and counters get.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::format::calls;
use crate::format::paraver::extrae::{self, family};
use crate::model::{EventType, Function, FunctionGroup, FunctionId, Joint, Labels, Outline, Posted, Role};

/// The numbers of MPI calls that Extrae does not know start here.
const FIRST_OWN_CALL: u16 = 1000;

/// A function as a [`TrackWriter`](crate::format::TrackWriter) enters it.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    /// From 1. No other has it.
    pub number: u32,
    /// That of the first function of its name, since views count those as one.
    first_of_name: u32,
    pub role: Role,
    /// Its number as an MPI call, if it is one.
    pub mpi_call: Option<u16>,
}

impl Callee {
    /// Its id, and the event that enters it. An MPI call that MPI makes itself counts as a plain function.
    #[inline]
    pub fn entered(self, is_within_mpi: bool) -> (FunctionId, (EventType, i64)) {
        let number = i64::from(self.number);
        match self.mpi_call.filter(|_| !is_within_mpi).map(i64::from) {
            Some(call) => (FunctionId::new(FunctionId::MPI_CALLS, call), (mpi_type(self.role), call)),
            None if self.role == Role::Parallel => {
                (FunctionId::new(family::OPENMP, number), (extrae::OPENMP_FUNCTION, number))
            }
            None => (FunctionId::new(family::USER, self.first_of_name.into()), (extrae::USER_FUNCTION, number)),
        }
    }
}

#[inline]
fn mpi_type(role: Role) -> EventType {
    match role {
        Role::Post(Posted::OnePersistent | Posted::ManyPersistent) => extrae::MPI_OTHER,
        Role::Send(_) | Role::Receive | Role::SendReceive | Role::Post(_) => extrae::MPI_POINT_TO_POINT,
        Role::Wait | Role::Test | Role::Probe | Role::TestProbe => extrae::MPI_POINT_TO_POINT,
        Role::Collective(_) | Role::PostCollective(_) => extrae::MPI_COLLECTIVE,
        Role::OneSided | Role::Epoch(_) | Role::Joint(Joint::Window) => extrae::MPI_ONE_SIDED,
        Role::Io | Role::Joint(Joint::File) => extrae::MPI_IO,
        _ => extrae::MPI_OTHER,
    }
}

/// The functions that a reader has defined.
#[derive(Default)]
pub struct FunctionTable {
    functions: Vec<Function>,
    first_of_name: FxHashMap<String, u32>,
    own_calls: FxHashMap<String, u16>,
    mpi_calls: BTreeMap<u16, Function>,
}

impl FunctionTable {
    pub fn define(&mut self, function: Function) -> Callee {
        let number = self.functions.len() as u32 + 1;
        let first_of_name = *self.first_of_name.entry(function.name.clone()).or_insert(number);
        let shares_work = function.group == FunctionGroup::OpenMp && calls::shares_work(&function.name);
        let role = function.role;
        self.functions.push(Function { shares_work, ..function });
        Callee { number, first_of_name, role, mpi_call: None }
    }

    /// Like [`Self::define`] for a function whose name has the [form](calls::call_name) of an MPI call's. If that is no
    /// well-known call, it counts as one only if the reader `is_sure`.
    pub fn define_mpi_call(&mut self, function: &Function, is_sure: bool) -> Option<Callee> {
        let name = calls::call_name(&function.name)?;
        let (call, usual_name) = extrae::mpi_call_named(name).or_else(|| {
            let next = u16::try_from(self.own_calls.len()).ok()?.checked_add(FIRST_OWN_CALL).filter(|_| is_sure)?;
            Some((*self.own_calls.entry(name.to_owned()).or_insert(next), name))
        })?;
        self.mpi_calls.insert(call, extrae::mpi_function(usual_name));
        let callee = self.define(Function { source: function.source.clone(), ..extrae::mpi_function(name) });
        Some(Callee { mpi_call: Some(call), ..callee })
    }

    /// Gives the outline its functions, and the labels of their events.
    pub fn finish(self, outline: &mut Outline) {
        let (labels, program) = (&mut outline.labels, &mut outline.program);
        let named = |event_type| (event_type, extrae::type_name(event_type).unwrap_or_default());
        let names = (1..).zip(self.functions.iter().map(|function| function.name.clone()));
        let types = [extrae::OPENMP_FUNCTION, extrae::USER_FUNCTION].map(named);
        labels.name_types(types, [(0, "End".to_owned())].into_iter().chain(names).collect());

        let mut calls_by_type: BTreeMap<EventType, BTreeMap<i64, String>> = BTreeMap::new();
        for (call, function) in self.mpi_calls {
            let outside = || BTreeMap::from([(0, "Outside MPI".to_owned())]);
            calls_by_type
                .entry(mpi_type(function.role))
                .or_insert_with(outside)
                .insert(call.into(), function.name.clone());
            program.functions.insert(FunctionId::new(FunctionId::MPI_CALLS, call.into()), function);
        }
        calls_by_type.into_iter().for_each(|(event_type, names)| labels.name_types([named(event_type)], names));

        program.families = extrae::function_families();
        for (number, function) in (1..).zip(self.functions) {
            let ids = [number, self.first_of_name[&function.name].into()].map(|it| FunctionId::new(family::USER, it));
            program.counted_as.extend((ids[0] != ids[1]).then_some((ids[0], ids[1])));
            if function.role == Role::Parallel {
                program.functions.insert(FunctionId::new(family::OPENMP, number), function.clone());
            }
            program.functions.insert(FunctionId::new(family::USER, number), function);
        }
        outline.has_slices = true;
    }
}

/// Names the events that a [`Projection`](super::Projection) writes besides those of functions.
pub fn name_event_types(labels: &mut Labels) {
    type Values = &'static [(i64, &'static str)];
    let begin_end = &[(0, "End"), (1, "Begin")];
    let types: [(EventType, &str, Values); 9] = [
        (extrae::APPLICATION, "Application", begin_end),
        (extrae::FLUSH, "Flushing Traces", begin_end),
        (extrae::TRACING, "Tracing", &[(0, "Disabled"), (1, "Enabled")]),
        (extrae::ONE_SIDED_BYTES, "Bytes in one-sided operation", &[]),
        (extrae::ONE_SIDED_TARGET, "Target rank of one-sided operation", &[]),
        (extrae::OPENMP_PARALLEL, "Parallel (OMP)", &[(0, "close"), (3, "REGION (open)")]),
        (extrae::OPENMP_BARRIER, "OpenMP barrier", begin_end),
        (extrae::OPENMP_LOCK, "Lock", &[(0, "Unlocked status"), (3, "Lock"), (5, "Unlock"), (6, "Locked status")]),
        (extrae::SEND_COMPLETED, "MPI calls since the completed send", &[]),
    ];
    for (event_type, name, values) in types {
        labels.name_types([(event_type, name)], values.iter().map(|&(value, name)| (value, name.to_owned())).collect());
    }
}

/// The type that Paraver's configurations know a hardware counter by: a preset's own, or else the nth native one.
pub fn counter_type(name: &str, nth_native: Option<u32>) -> Option<EventType> {
    extrae::preset_counter(name).or(nth_native.map(|nth| extrae::FIRST_NATIVE_COUNTER + nth))
}

/// Names and returns the type for the nth dimension among all grids. A thread's coordinate is its one event of that.
pub fn coordinate_type(labels: &mut Labels, nth: u32, dimension: &str, grid: &str) -> EventType {
    let event_type = extrae::COORDINATES.start().saturating_add(nth).min(*extrae::COORDINATES.end());
    labels.name_types([(event_type, format!("Coordinate {dimension} in {grid}").as_str())], BTreeMap::new());
    event_type
}
