//! The tree of metrics that Scalasca's `square` shows, made from the flat list that Score-P and Scalasca store.
//!
//! Time is divided by what each call path's own function is, and each stored kind of waiting goes under the calls in
//! which it occurs. The unique names are Scalasca's.

use std::ops::Range;

use super::model::Origin;
use super::{CallPath, Metric, Region, SystemKind, SystemNode, Tree, group_of};
use crate::format::calls;
use crate::model::{Epoch, Exchange, FunctionGroup, Joint, Role};

pub const TIME: &str = "time";
pub const COMPUTATION: &str = "comp";
pub const OPENMP: &str = "omp_time";
pub const IDLE_THREADS: &str = "omp_idle_threads";
/// Scalasca books it on parallel regions, whose other time is computation.
pub const TEAM_MANAGEMENT: &str = "omp_management";

/// The depth, the name, the title and the meaning of each part of the time, and the stored metrics beneath it.
#[rustfmt::skip]
const PARTS: &[(usize, &str, &str, &str, &str)] = &[
    (0, TIME, "Time", "The time of all threads, also while they idle", ""),
    (1, "execution", "Execution", "The time in the program and its libraries", ""),
    (2, COMPUTATION, "Computation", "The time in the program's own code", ""),
    (2, "mpi", "MPI", "The time in MPI calls", ""),
    (3, "mpi_management", "Management", "Setting MPI and its objects up, and taking them down", ""),
    (4, "mpi_init_exit", "Init/Finalize", "Starting and ending MPI", "mpi_init_completion mpi_finalize_wait"),
    (4, "mpi_mgmt_comm", "Communicator", "Making and freeing communicators", ""),
    (4, "mpi_mgmt_file", "File", "Opening, setting up and closing files", ""),
    (4, "mpi_mgmt_win", "Window", "Making and freeing windows", "mpi_rma_wait_at_create mpi_rma_wait_at_free"),
    (3, "mpi_synchronization", "Synchronization", "Calls that only synchronise", ""),
    (4, "mpi_sync_collective", "Collective", "Barriers", "mpi_barrier_wait mpi_barrier_completion"),
    (4, "mpi_rma_synchronization", "One-sided", "Opening and closing accesses to windows", ""),
    (5, "mpi_rma_sync_active", "Active target", "Fences, and post, start, complete and wait", "mpi_rma_sync_late_post mpi_rma_early_wait mpi_rma_wait_at_fence"),
    (5, "mpi_rma_sync_passive", "Passive target", "Locks and flushes", "mpi_rma_sync_lock_competition mpi_rma_sync_wait_for_progress"),
    (3, "mpi_communication", "Communication", "Calls that move data", ""),
    (4, "mpi_point2point", "Point-to-point", "Sends and receives, with the calls that complete them", "mpi_latesender mpi_latereceiver"),
    (4, "mpi_collective", "Collective", "Collectives that move data", "mpi_earlyreduce mpi_earlyscan mpi_latebroadcast mpi_wait_nxn mpi_nxn_completion"),
    (4, "mpi_rma_communication", "One-sided", "Puts, gets and accumulates", "mpi_rma_comm_late_post mpi_rma_comm_lock_competition mpi_rma_comm_wait_for_progress"),
    (3, "mpi_io", "File I/O", "Reading and writing files through MPI", ""),
    (2, OPENMP, "OpenMP", "The time in OpenMP's runtime", TEAM_MANAGEMENT),
    (3, "omp_synchronization", "Synchronization", "Barriers, locks and other waits", ""),
    (4, "omp_barrier", "Barrier", "Barriers", ""),
    (5, "omp_ebarrier", "Explicit", "Barriers that the program asks for", "omp_ebarrier_wait"),
    (5, "omp_ibarrier", "Implicit", "Barriers at the ends of regions and loops", "omp_ibarrier_wait"),
    (4, "omp_critical", "Critical", "Entering critical and atomic sections", "omp_lock_contention_critical"),
    (4, "omp_lock_api", "Lock API", "Calls on locks", "omp_lock_contention_api"),
    (4, "omp_ordered", "Ordered", "Waiting for a turn in an ordered section", ""),
    (4, "omp_taskwait", "Task wait", "Waiting for tasks", ""),
    (3, "omp_flush", "Flush", "Flush directives", ""),
    (2, "pthread_time", "POSIX threads", "The time in calls of POSIX threads", ""),
    (3, "pthread_lock_api", "Mutex", "Calls on mutexes", "pthread_lock_contention_mutex_lock"),
    (3, "pthread_conditional", "Condition", "Calls on conditions", "pthread_lock_contention_conditional"),
    (2, "gpu_time", "GPU", "Kernels, and the calls of a GPU's runtime", ""),
    (2, "io_time", "File I/O", "Reading and writing files", ""),
    (1, "overhead", "Overhead", "The tracer's own work", ""),
    (1, IDLE_THREADS, "Idle threads", "The time in which a process's other threads have no parallel region to work in", ""),
];

/// Stored metrics that add up, by how their names start.
#[rustfmt::skip]
const SUMS: &[(&str, &str, &str)] = &[
    ("syncs", "MPI synchronizations", "syncs_"),
    ("comms", "MPI communications", "comms_"),
    ("bytes", "Bytes transferred", "bytes_sent bytes_rcvd bytes_received bytes_cout bytes_cin bytes_put bytes_get"),
    ("delay", "Delay costs", "delay_"),
];

/// The place of a part of the time among all, and the places of those beneath it.
pub fn parts_of(name: &str) -> Range<usize> {
    let first = PARTS.iter().position(|it| it.1 == name).unwrap_or(0);
    first..first + 1 + PARTS[first + 1..].iter().take_while(|it| it.0 > PARTS[first].0).count()
}

/// The part that the time in a function itself belongs to.
pub fn part_of(region: &Region) -> usize {
    let name = region.name.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let construct = name.split('@').next().unwrap_or_default().trim().trim_start_matches("!$omp ");
    let part = match group_of(region) {
        FunctionGroup::Mpi if calls::call_name(&region.name).is_none() => {
            if region.paradigm == "shmem" {
                "execution"
            } else {
                COMPUTATION
            }
        }
        FunctionGroup::Mpi => match calls::role(&region.name) {
            Role::Init | Role::Finalize => "mpi_init_exit",
            Role::Collective(Exchange::Barrier) | Role::PostCollective(Exchange::Barrier) => "mpi_sync_collective",
            Role::Collective(_) | Role::PostCollective(_) => "mpi_collective",
            Role::Io | Role::Joint(Joint::File) if has(&["read", "write"]) => "mpi_io",
            Role::Io | Role::Joint(Joint::File) => "mpi_mgmt_file",
            Role::Epoch(Epoch::Lock | Epoch::Unlock) => "mpi_rma_sync_passive",
            Role::OneSided if has(&["win_flush", "win_sync"]) => "mpi_rma_sync_passive",
            Role::Epoch(_) => "mpi_rma_sync_active",
            Role::OneSided | Role::Joint(Joint::Window) if has(&["win_fence", "win_test"]) => "mpi_rma_sync_active",
            Role::OneSided | Role::Joint(Joint::Window) if has(&["win_"]) => "mpi_mgmt_win",
            Role::OneSided => "mpi_rma_communication",
            Role::Joint(_) => "mpi_mgmt_comm",
            Role::Runtime if has(&["comm_", "cart_", "graph_"]) => "mpi_mgmt_comm",
            Role::Runtime => "mpi",
            _ => "mpi_point2point",
        },
        FunctionGroup::OpenMp if name.starts_with("pthread_") => match () {
            () if has(&["mutex"]) => "pthread_lock_api",
            () if has(&["cond"]) => "pthread_conditional",
            () => "pthread_time",
        },
        FunctionGroup::OpenMp => match construct {
            "barrier" => "omp_ebarrier",
            "implicit barrier" | "ibarrier" => "omp_ibarrier",
            "critical" | "atomic" => "omp_critical",
            "ordered" => "omp_ordered",
            "taskwait" => "omp_taskwait",
            "flush" => "omp_flush",
            _ if construct.starts_with("omp_") && construct.ends_with("_lock") => "omp_lock_api",
            _ => COMPUTATION,
        },
        FunctionGroup::Gpu => "gpu_time",
        FunctionGroup::Io => "io_time",
        FunctionGroup::Tracing if name.starts_with("trace buffer flush") => "overhead",
        FunctionGroup::Tracing | FunctionGroup::Application => COMPUTATION,
    };
    parts_of(part).start
}

/// Each OpenMP process's first location, and its other threads' locations.
pub fn teams(system: &Tree<SystemNode>) -> Vec<(usize, Vec<usize>)> {
    let location = |node: usize| if let SystemKind::Location(place) = system[node].kind { Some(place) } else { None };
    let is_worker = |node: &usize| {
        let name = system[*node].name.to_ascii_lowercase();
        name.starts_with("omp thread") || name.starts_with("thread ")
    };
    let team = |process: usize| {
        let mut threads = system.children(process);
        Some((location(threads.next()?)?, threads.filter(is_worker).filter_map(location).collect::<Vec<_>>()))
    };
    let processes = (0..system.len()).filter(|&node| system[node].kind == SystemKind::Process);
    processes.filter_map(team).filter(|(_, workers)| !workers.is_empty()).collect()
}

pub fn opens_team(region: &Region) -> bool {
    region.name.starts_with("!$omp parallel")
}

/// `None` if the file has its own hierarchy of the time, or is not of Score-P or Scalasca.
pub fn arranged(stored: &Tree<Metric>, calls: &Tree<CallPath>, system: &Tree<SystemNode>) -> Option<Tree<Metric>> {
    let root_named = |name: &str| stored.roots().find(|&root| stored[root].name == name);
    let time = root_named(TIME).filter(|&it| stored.subtree(it).len() == 1 && stored[it].not_computed().is_none())?;
    root_named("visits")?;
    let mut is_used = vec![false; PARTS.len()];
    calls.iter().for_each(|call| is_used[part_of(&call.region)] = true);
    is_used[parts_of(IDLE_THREADS).start] = calls.iter().any(|it| opens_team(&it.region)) && !teams(system).is_empty();
    is_used[parts_of(OPENMP).start] |= root_named(TEAM_MANAGEMENT).is_some();
    let (mut tree, mut is_placed) = (Tree::default(), vec![false; stored.len()]);
    is_placed[time] = true;
    let derived = |name: &str, title: &str, about: &str, unit: &str, origin| Metric {
        name: name.to_owned(),
        title: title.to_owned(),
        description: about.to_owned(),
        unit: unit.to_owned(),
        origin,
        ..Metric::default()
    };
    for &(depth, name, title, about, beneath) in PARTS.iter().filter(|it| is_used[parts_of(it.1)].contains(&true)) {
        tree.enter_at(depth, derived(name, title, about, &stored[time].unit, Origin::PartOfTime));
        // A file that is half arranged may have the part itself.
        root_named(name).into_iter().for_each(|root| is_placed[root] = true);
        for root in beneath.split_whitespace().filter_map(root_named) {
            tree.graft(depth + 1, stored, root);
            is_placed[root] = true;
        }
    }
    for root in stored.roots() {
        let is_among =
            |starts: &str, root: usize| starts.split_whitespace().any(|it| stored[root].name.starts_with(it));
        match SUMS.iter().find(|it| is_among(it.2, root)) {
            _ if is_placed[root] => {}
            None => tree.graft(0, stored, root),
            Some(&(name, title, starts)) => {
                tree.enter_at(
                    0,
                    derived(name, title, "The sum of the metrics beneath it", &stored[root].unit, Origin::Sum),
                );
                for part in stored.roots().filter(|&it| is_among(starts, it)) {
                    tree.graft(1, stored, part);
                    is_placed[part] = true;
                }
            }
        }
    }
    tree.leave_to(0);
    Some(tree)
}
