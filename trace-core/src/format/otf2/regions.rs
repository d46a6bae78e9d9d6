//! What each region is: its group and its role.

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, Region, paradigm};
use crate::format::paraver::projection::{Callee, FunctionTable};
use crate::format::{calls, devices};
use crate::model::{Exchange, Function, FunctionGroup, Outline, Role, SourceLine};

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
    pub const TASK: u8 = 20;
    pub const TASK_UNTIED: u8 = 34;
    pub const FILE_IO_METADATA: u8 = 38;
}

const EZTRACES_TEAM_FUNCTION: &str = "OpenMP implicit task";

pub struct Regions {
    by_id: FxHashMap<u32, Callee>,
    /// Stands in for the regions that events use and nothing defines.
    pub undefined: Callee,
    /// EZTrace's `Working`, which ends whatever is still open.
    pub whole_life: Option<u32>,
    /// With EZTrace's OMPT module, a master's outermost implicit task is no region but the whole program, and is never left.
    pub initial_task: Option<Callee>,
}

impl Regions {
    /// Gives the outline its functions. Regions that are alike in all but their ids are one.
    pub fn new(definitions: &Definitions, outline: &mut Outline) -> Self {
        let (mut table, mut alike, mut by_id) = (FunctionTable::default(), FxHashMap::default(), FxHashMap::default());
        let named =
            |name: &str| definitions.regions.iter().find(|it| definitions.string(it.1.name) == name).map(|it| *it.0);
        let is_eztrace = named(calls::EZTRACES_LAST_FUNCTION).is_some();
        let whole_life = named("Working").filter(|_| is_eztrace);
        let has_initial_task = is_eztrace && named(EZTRACES_TEAM_FUNCTION).is_some();
        for (&id, region) in &definitions.regions {
            let (name, file) = (definitions.string(region.name), definitions.string(region.file));
            let callee = alike.entry((name, file, region.line, region.role, region.paradigm)).or_insert_with(|| {
                let (group, role) = of_eztrace(name).filter(|_| is_eztrace).unwrap_or_else(|| classify(name, region));
                let source = (!file.is_empty()).then(|| SourceLine { file: file.to_owned(), line: region.line });
                let shown = calls::call_name(name).filter(|_| group == FunctionGroup::Mpi).unwrap_or(name);
                let name = if name.is_empty() {
                    format!("Region {id}")
                } else if group == FunctionGroup::Gpu {
                    devices::demangled(shown)
                } else {
                    shown.to_owned()
                };
                let is_whole_life = is_eztrace && name == "Working";
                let function = Function { name, group, role, source, is_whole_life, ..Function::default() };
                // Only Score-P marks MPI's regions as such, so the name decides, unless the compiler saw the function.
                let is_sure = region.paradigm == paradigm::MPI || function.name.starts_with("MPI");
                let call = (region.paradigm != paradigm::COMPILER).then(|| table.define_mpi_call(&function, is_sure));
                call.flatten().unwrap_or_else(|| table.define(function))
            });
            by_id.insert(id, *callee);
        }
        let undefined = table.define(Function { name: "Undefined region".to_owned(), ..Function::default() });
        let initial_task =
            Function { name: "OpenMP initial task".to_owned(), is_whole_life: true, ..Function::default() };
        let initial_task = has_initial_task.then(|| table.define(initial_task));
        table.finish(outline);
        Self { by_id, undefined, whole_life, initial_task }
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<Callee> {
        self.by_id.get(&id).copied()
    }
}

/// EZTrace gives its regions no roles.
fn of_eztrace(name: &str) -> Option<(FunctionGroup, Role)> {
    match name {
        // In its OMPT module, only the master enters the parallel region, and then each thread an implicit task.
        "OpenMP parallel" => Some((FunctionGroup::OpenMp, Role::Compute)),
        EZTRACES_TEAM_FUNCTION => Some((FunctionGroup::OpenMp, Role::Parallel)),
        _ if calls::is_file_call(name) => Some((FunctionGroup::Io, Role::Io)),
        _ => None,
    }
}

fn classify(name: &str, region: &Region) -> (FunctionGroup, Role) {
    let lower = name.to_ascii_lowercase();
    let has_threading_name = ["!$omp ", "openmp ", "pthread_"].iter().any(|it| lower.starts_with(it));
    match (region.paradigm, region.role) {
        (model, role) if paradigm::is_threading(model) || has_threading_name => {
            (FunctionGroup::OpenMp, in_threading(&lower, role))
        }
        (_, role::FILE_IO | role::FILE_IO_METADATA) => (FunctionGroup::Io, Role::Io),
        (model, role) if paradigm::is_accelerator(model) => (FunctionGroup::Gpu, in_accelerator(name, role)),
        (model, role) if paradigm::is_one_sided(model) => (FunctionGroup::Mpi, in_one_sided_library(role)),
        _ if name == "TRACE BUFFER FLUSH" => (FunctionGroup::Tracing, Role::Flush),
        _ if name == "MEASUREMENT OFF" => (FunctionGroup::Tracing, Role::TracingOff),
        _ if name == calls::EZTRACES_LAST_FUNCTION => (FunctionGroup::Tracing, Role::Tracer),
        // Score-P's artificial region for the whole program is the application's time.
        (paradigm::MEASUREMENT_SYSTEM, role) if role != role::ARTIFICIAL => (FunctionGroup::Tracing, Role::Tracer),
        _ => (FunctionGroup::Application, Role::Compute),
    }
}

fn in_threading(name: &str, role: u8) -> Role {
    // What follows `@` is a file's name.
    let construct = name.split('@').next().unwrap_or_default().trim_end();
    let ends_with = |words: &[&str]| words.iter().any(|word| construct.ends_with(word));
    match role {
        // With OMPT, a task group has the role of a barrier, though only one thread is in it.
        _ if ends_with(&["taskgroup"]) => Role::TaskWait,
        role::BARRIER | role::IMPLICIT_BARRIER => Role::TeamBarrier,
        role::CRITICAL => Role::Lock,
        role::PARALLEL => Role::Parallel,
        role::TASK | role::TASK_UNTIED if !construct.contains("implicit") => Role::Task,
        role::TASK_WAIT => Role::TaskWait,
        role::THREAD_WAIT => Role::Join,
        role::ATOMIC | role::ORDERED => Role::Synchronise,
        role::TASK_CREATE | role::THREAD_CREATE => Role::Spawn,
        _ if ends_with(&["barrier", "barrier_wait"]) => Role::TeamBarrier,
        _ if ends_with(&["_set_lock", "_set_nest_lock"]) => Role::Lock,
        _ if ends_with(&["mutex_lock"]) => Role::Mutex,
        _ if ends_with(&["cond_wait", "cond_timedwait"]) => Role::Condition,
        _ if ends_with(&["pthread_join"]) => Role::Join,
        _ if ends_with(&["_wait", "_timedwait", "_join"]) => Role::Synchronise,
        _ if ends_with(&[" parallel"]) => Role::Parallel,
        role::WRAPPER => Role::Runtime,
        _ => Role::Compute,
    }
}

fn in_accelerator(name: &str, role: u8) -> Role {
    match role {
        role::ARTIFICIAL if name.to_ascii_lowercase().contains("idle") => Role::Idle,
        _ if role == role::WRAPPER || devices::is_call(name) => devices::role_of_call(name),
        role::DATA_TRANSFER => Role::Copy,
        // The roles do not tell a kernel from a runtime's own work, but on a stream either counts as a kernel.
        _ => Some(devices::role_of_kernel(name)).filter(|&it| it != Role::Compute).unwrap_or(Role::Runtime),
    }
}

fn in_one_sided_library(role: u8) -> Role {
    match role {
        role::BARRIER => Role::Collective(Exchange::Barrier),
        role::FIRST_COLLECTIVE..=role::LAST_COLLECTIVE => Role::Collective(Exchange::Uneven),
        _ => Role::OneSided,
    }
}
