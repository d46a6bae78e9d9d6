//! The numbers that Extrae gives to states, events and MPI calls. The raw records of every format use them.

use std::ops::RangeInclusive;

use crate::format::calls;
use crate::model::{EventType, Family, Function, FunctionGroup, Key, Role, StateKind};

/// The state of a thread that does useful work.
pub const RUNNING: i64 = 1;

/// The other states that a reader gives.
pub mod state {
    pub const IDLE: i64 = 0;
    pub const NOT_CREATED: i64 = 2;
    pub const WAITING_FOR_MESSAGE: i64 = 3;
    pub const BLOCKING_SEND: i64 = 4;
    pub const SYNCHRONISATION: i64 = 5;
    pub const TEST: i64 = 6;
    pub const FORK_JOIN: i64 = 7;
    pub const WAIT: i64 = 8;
    pub const IMMEDIATE_SEND: i64 = 10;
    pub const IMMEDIATE_RECEIVE: i64 = 11;
    pub const IO: i64 = 12;
    pub const GROUP_COMMUNICATION: i64 = 13;
    pub const TRACING_DISABLED: i64 = 14;
    pub const OTHERS: i64 = 15;
    pub const SEND_RECEIVE: i64 = 16;
    pub const MEMORY_TRANSFER: i64 = 17;
    pub const REMOTE_MEMORY: i64 = 20;
}

// These three are 1 while it lasts, and then 0.
pub const APPLICATION: EventType = 40_000_001;
pub const FLUSH: EventType = 40_000_003;
pub const TRACING: EventType = 40_000_012;

/// A hardware counter's type is one of these plus its number, and its value is its growth since the last reading.
const FIRST_PRESET_COUNTER: EventType = 42_000_000;
pub const FIRST_NATIVE_COUNTER: EventType = 42_001_000;
pub const COUNTERS: RangeInclusive<EventType> = FIRST_PRESET_COUNTER..=42_999_999;

/// The value of one of these names the MPI call that a thread enters; 0 leaves it.
pub const MPI_CALLS: RangeInclusive<EventType> = 50_000_001..=50_000_005;
pub const MPI_POINT_TO_POINT: EventType = 50_000_001;
pub const MPI_COLLECTIVE: EventType = 50_000_002;
pub const MPI_OTHER: EventType = 50_000_003;
pub const MPI_ONE_SIDED: EventType = 50_000_004;
pub const MPI_IO: EventType = 50_000_005;

pub const ONE_SIDED_BYTES: EventType = 50_001_000;
pub const ONE_SIDED_TARGET: EventType = 50_001_001;

/// Failed tests and probes, which are not recorded one by one. An even type is 0 at the first of them, and their count
/// at the one that succeeds. The next type then has their time.
pub const FAILED_TESTS: RangeInclusive<EventType> = 50_000_300..=50_000_307;

// These four come with the entry to a collective.
pub const COLLECTIVE_SENT_BYTES: EventType = 50_100_001;
pub const COLLECTIVE_RECEIVED_BYTES: EventType = 50_100_002;
pub const COLLECTIVE_IS_ROOT: EventType = 50_100_003;
pub const COLLECTIVE_COMMUNICATOR: EventType = 50_100_004;

/// [`PARALLEL_REGION`] from a fork to its join.
pub const OPENMP_PARALLEL: EventType = 60_000_001;
pub const PARALLEL_REGION: i64 = 3;
pub const OPENMP_BARRIER: EventType = 60_000_005;
pub const OPENMP_LOCK: EventType = 60_000_006;
pub const OPENMP_UNNAMED_LOCK: EventType = 60_000_007;
/// 1 while a thread asks the runtime for a loop's next chunk.
pub const OPENMP_NEXT_CHUNK: EventType = 60_000_011;
/// The barrier that ends a loop. Its value is 2 if that does not wait, but may be 1 then too: the state tells.
pub const OPENMP_JOIN: EventType = 60_000_016;
pub const OPENMP_TASK_WAIT: EventType = 60_000_022;
/// 1 while a thread waits at the end of a task group.
pub const OPENMP_TASK_GROUP_END: EventType = 60_000_026;
pub const OPENMP_LOCK_NAME: EventType = 60_000_032;

/// The values of [`OPENMP_LOCK`] and [`OPENMP_UNNAMED_LOCK`].
pub mod lock {
    pub const FREE: i64 = 0;
    pub const REQUESTED: i64 = 3;
    pub const RELEASING: i64 = 5;
    pub const HELD: i64 = 6;
}

pub const OPENMP_FUNCTION: EventType = 60_000_018;
pub const USER_FUNCTION: EventType = 60_000_019;
pub const OPENMP_TASK_FUNCTION: EventType = 60_000_023;
pub const OPENMP_FUNCTION_LINE: EventType = 60_000_118;
pub const USER_FUNCTION_LINE: EventType = 60_000_119;

/// The value names the call that a thread enters; 0 leaves it.
pub const PTHREAD_CALL: EventType = 61_000_000;

pub mod pthread {
    pub const JOIN: i64 = 3;
    pub const WRITE_LOCK: i64 = 5;
    pub const READ_LOCK: i64 = 6;
    pub const READ_WRITE_UNLOCK: i64 = 7;
    pub const MUTEX_LOCK: i64 = 8;
    pub const MUTEX_UNLOCK: i64 = 9;
    pub const CONDITION_WAIT: i64 = 12;
    pub const BARRIER_WAIT: i64 = 13;
}

/// The types of CUDA's calls, kernels and copies start here, and HIP's half a million further. Which is which has
/// changed from version to version.
pub const DEVICE_TYPES: [EventType; 2] = [63_000_000, 63_500_000];

/// The functions on the stack at an MPI call, innermost first, and the lines that they are at.
pub const CALLERS: RangeInclusive<EventType> = 70_000_001..=70_000_099;
pub const CALLER_LINES: RangeInclusive<EventType> = 80_000_001..=80_000_099;

// Extrae has no numbers for these three.
/// The number of the step that starts, or 0 at its end.
pub const STEP: EventType = 91_000_010;
/// A non-blocking send is complete. The value says how many MPI calls ago it was started.
pub const SEND_COMPLETED: EventType = 91_000_008;
/// A thread's place along one dimension of a grid. Each type is named `Coordinate DIMENSION in GRID`.
pub const COORDINATES: RangeInclusive<EventType> = 94_000_000..=94_999_999;

/// Score-P's grid of all processes and threads, which says nothing about the program.
pub const GRID_OF_ALL_THREADS: &str = "Process x Thread";

pub const COLLECTIVE_ARGUMENTS: [(EventType, Key); 4] = [
    (COLLECTIVE_SENT_BYTES, Key::SentBytes),
    (COLLECTIVE_RECEIVED_BYTES, Key::ReceivedBytes),
    (COLLECTIVE_IS_ROOT, Key::IsRoot),
    (COLLECTIVE_COMMUNICATOR, Key::Communicator),
];

/// The event type of each family of functions that are entered and left. The first stands for all of [`MPI_CALLS`].
/// Workspaces and exports hold ids that follow from this order.
pub const FAMILIES: [EventType; 4] = [MPI_POINT_TO_POINT, USER_FUNCTION, OPENMP_FUNCTION, OPENMP_TASK_FUNCTION];

/// Places in [`FAMILIES`].
pub mod family {
    pub const USER: usize = 1;
    pub const OPENMP: usize = 2;
    pub const TASK: usize = 3;
    /// These two come after the callers.
    pub const DEVICE_CALL: usize = 103;
    pub const KERNEL: usize = 104;
}

/// The type of every family: those, and then each level of callers.
pub fn families() -> impl Iterator<Item = EventType> {
    FAMILIES.into_iter().chain(CALLERS)
}

pub fn function_families() -> Vec<Family> {
    let family = |event_type: EventType| {
        let (name, group, role) = match event_type {
            MPI_POINT_TO_POINT => (Some("MPI call"), FunctionGroup::Mpi, Role::Runtime),
            OPENMP_FUNCTION => (type_name(event_type), FunctionGroup::OpenMp, Role::Parallel),
            OPENMP_TASK_FUNCTION => (type_name(event_type), FunctionGroup::OpenMp, Role::Task),
            _ => (type_name(event_type), FunctionGroup::Application, Role::Compute),
        };
        let unlisted = Function { name: name.unwrap_or("Caller").to_owned(), group, role, ..Function::default() };
        Family { unlisted, is_sampled: CALLERS.contains(&event_type) }
    };
    let of_device = |name: &str, role| {
        let unlisted = Function { name: name.to_owned(), group: FunctionGroup::Gpu, role, ..Function::default() };
        Family { unlisted, is_sampled: false }
    };
    families().map(family).chain([of_device("GPU call", Role::Runtime), of_device("Kernel", Role::Compute)]).collect()
}

pub fn mpi_function(name: &str) -> Function {
    let (role, has_blocks) = (calls::role(name), calls::has_blocks(name));
    Function { name: name.to_owned(), group: FunctionGroup::Mpi, role, has_blocks, ..Function::default() }
}

pub fn state_kind(value: i64) -> StateKind {
    match value {
        RUNNING => StateKind::Work,
        state::IDLE => StateKind::Idle,
        state::NOT_CREATED => StateKind::NotCreated,
        state::SYNCHRONISATION => StateKind::Synchronisation,
        state::FORK_JOIN => StateKind::Scheduling,
        state::IO => StateKind::Io,
        state::TRACING_DISABLED => StateKind::TracingOff,
        state::MEMORY_TRANSFER => StateKind::Copy,
        _ => StateKind::Other,
    }
}

pub fn type_name(event_type: EventType) -> Option<&'static str> {
    TYPE_NAMES.iter().find(|(known, _)| *known == event_type).map(|(_, name)| *name)
}

/// The type of a counter such as `PAPI_TOT_INS`.
pub fn preset_counter(name: &str) -> Option<EventType> {
    let name = name.strip_prefix("PAPI_")?;
    PAPI_PRESETS.iter().position(|&it| it == name).map(|preset| FIRST_PRESET_COUNTER + preset as u32)
}

pub const TYPE_NAMES: [(EventType, &str); 12] = [
    (MPI_POINT_TO_POINT, "MPI Point-to-point"),
    (MPI_COLLECTIVE, "MPI Collective Comm"),
    (MPI_OTHER, "MPI Other"),
    (MPI_ONE_SIDED, "MPI One-sided"),
    (MPI_IO, "MPI I/O"),
    (COLLECTIVE_SENT_BYTES, "Bytes sent in collective"),
    (COLLECTIVE_RECEIVED_BYTES, "Bytes received in collective"),
    (COLLECTIVE_IS_ROOT, "Root of collective"),
    (COLLECTIVE_COMMUNICATOR, "Communicator of collective"),
    (OPENMP_FUNCTION, "OpenMP parallel function"),
    (USER_FUNCTION, "User function"),
    (OPENMP_TASK_FUNCTION, "OpenMP task function"),
];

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

/// The value and the usual spelling of an MPI call, whatever the case of `name`.
pub fn mpi_call_named(name: &str) -> Option<(u16, &'static str)> {
    (0..).zip(MPI_CALL_NAMES.iter().copied()).find(|(_, known)| known.eq_ignore_ascii_case(name))
}

#[rustfmt::skip]
pub const STATE_NAMES: &[&str] = &[
    "Idle", "Running", "Not created", "Waiting a message", "Blocking Send", "Synchronization", "Test/Probe",
    "Scheduling and Fork/Join", "Wait/WaitAll", "Blocked", "Immediate Send", "Immediate Receive", "I/O",
    "Group Communication", "Tracing Disabled", "Others", "Send Receive", "Memory transfer", "Profiling",
    "On-line analysis", "Remote memory access", "Atomic memory operation", "Memory ordering operation",
    "Distributed locking", "Overhead", "One-sided op", "Startup latency", "Waiting links", "Data copy", "RTT",
    "Allocating memory", "Freeing memory", "Configuring accelerator", "Stream Registration",
];

/// Indexed by the event's value, as of Extrae 5.
#[rustfmt::skip]
pub const MPI_CALL_NAMES: &[&str] = &[
    "Outside MPI", "MPI_Send", "MPI_Recv", "MPI_Isend", "MPI_Irecv", "MPI_Wait", "MPI_Waitall", "MPI_Bcast",
    "MPI_Barrier", "MPI_Reduce", "MPI_Allreduce", "MPI_Alltoall", "MPI_Alltoallv", "MPI_Gather", "MPI_Gatherv",
    "MPI_Scatter", "MPI_Scatterv", "MPI_Allgather", "MPI_Allgatherv", "MPI_Comm_rank", "MPI_Comm_size",
    "MPI_Comm_create", "MPI_Comm_dup", "MPI_Comm_split", "MPI_Comm_group", "MPI_Comm_free", "MPI_Comm_remote_group",
    "MPI_Comm_remote_size", "MPI_Comm_test_inter", "MPI_Comm_compare", "MPI_Scan", "MPI_Init", "MPI_Finalize",
    "MPI_Bsend", "MPI_Ssend", "MPI_Rsend", "MPI_Ibsend", "MPI_Issend", "MPI_Irsend", "MPI_Test", "MPI_Cancel",
    "MPI_Sendrecv", "MPI_Sendrecv_replace", "MPI_Cart_create", "MPI_Cart_shift", "MPI_Cart_coords", "MPI_Cart_get",
    "MPI_Cart_map", "MPI_Cart_rank", "MPI_Cart_sub", "MPI_Cartdim_get", "MPI_Dims_create", "MPI_Graph_get",
    "MPI_Graph_map", "MPI_Graph_create", "MPI_Graph_neighbors", "MPI_Graphdims_get", "MPI_Graph_neighbors_count",
    "MPI_Topo_test", "MPI_Waitany", "MPI_Waitsome", "MPI_Probe", "MPI_Iprobe", "MPI_Win_create", "MPI_Win_free",
    "MPI_Put", "MPI_Get", "MPI_Accumulate", "MPI_Win_fence", "MPI_Win_complete", "MPI_Win_start", "MPI_Win_post",
    "MPI_Win_wait", "MPI_Win_test", "MPI_Win_lock", "MPI_Win_unlock", "MPI_Pack", "MPI_Unpack", "MPI_Op_create",
    "MPI_Op_free", "MPI_Reduce_scatter", "MPI_Attr_delete", "MPI_Attr_get", "MPI_Attr_put", "MPI_Group_difference",
    "MPI_Group_excl", "MPI_Group_free", "MPI_Group_incl", "MPI_Group_intersection", "MPI_Group_rank",
    "MPI_Group_range_excl", "MPI_Group_range_incl", "MPI_Group_size", "MPI_Group_translate_ranks", "MPI_Group_union",
    "MPI_Group_compare", "MPI_Intercomm_create", "MPI_Intercomm_merge", "MPI_Keyval_free", "MPI_Keyval_create",
    "MPI_Abort", "MPI_Error_class", "MPI_Errhandler_create", "MPI_Errhandler_free", "MPI_Errhandler_get",
    "MPI_Error_string", "MPI_Errhandler_set", "MPI_Get_processor_name", "MPI_Initialized", "MPI_Wtick", "MPI_Wtime",
    "MPI_Address", "MPI_Bsend_init", "MPI_Buffer_attach", "MPI_Buffer_detach", "MPI_Request_free", "MPI_Recv_init",
    "MPI_Send_init", "MPI_Get_count", "MPI_Get_elements", "MPI_Pack_size", "MPI_Rsend_init", "MPI_Ssend_init",
    "MPI_Start", "MPI_Startall", "MPI_Testall", "MPI_Testany", "MPI_Test_cancelled", "MPI_Testsome",
    "MPI_Type_commit", "MPI_Type_contiguous", "MPI_Type_extent", "MPI_Type_free", "MPI_Type_hindexed",
    "MPI_Type_hvector", "MPI_Type_indexed", "MPI_Type_lb", "MPI_Type_size", "MPI_Type_struct", "MPI_Type_ub",
    "MPI_Type_vector", "MPI_File_open", "MPI_File_close", "MPI_File_read", "MPI_File_read_all", "MPI_File_write",
    "MPI_File_write_all", "MPI_File_read_at", "MPI_File_read_at_all", "MPI_File_write_at", "MPI_File_write_at_all",
    "MPI_Comm_spawn", "MPI_Comm_spawn_multiple", "MPI_Request_get_status", "MPI_Ireduce", "MPI_Iallreduce",
    "MPI_Ibarrier", "MPI_Ibcast", "MPI_Ialltoall", "MPI_Ialltoallv", "MPI_Iallgather", "MPI_Iallgatherv",
    "MPI_Igather", "MPI_Igatherv", "MPI_Iscatter", "MPI_Iscatterv", "MPI_Ireduce_scatter", "MPI_Iscan",
    "MPI_Reduce_scatter_block", "MPI_Ireduce_scatter_block", "MPI_Alltoallw", "MPI_Ialltoallw", "MPI_Get_accumulate",
    "MPI_Dist_graph_create", "MPI_Neighbor_allgather", "MPI_Ineighbor_allgather", "MPI_Neighbor_allgatherv",
    "MPI_Ineighbor_allgatherv", "MPI_Neighbor_alltoall", "MPI_Ineighbor_alltoall", "MPI_Neighbor_alltoallv",
    "MPI_Ineighbor_alltoallv", "MPI_Neighbor_alltoallw", "MPI_Ineighbor_alltoallw", "MPI_Fetch_and_op",
    "MPI_Compare_and_swap", "MPI_Win_flush", "MPI_Win_flush_all", "MPI_Win_flush_local", "MPI_Win_flush_local_all",
    "MPI_Mprobe", "MPI_Improbe", "MPI_Mrecv", "MPI_Imrecv", "MPI_Comm_split_type", "MPI_File_write_all_begin",
    "MPI_File_write_all_end", "MPI_File_read_all_begin", "MPI_File_read_all_end", "MPI_File_write_at_all_begin",
    "MPI_File_write_at_all_end", "MPI_File_read_at_all_begin", "MPI_File_read_at_all_end", "MPI_File_read_ordered",
    "MPI_File_read_ordered_begin", "MPI_File_read_ordered_end", "MPI_File_read_shared", "MPI_File_write_ordered",
    "MPI_File_write_ordered_begin", "MPI_File_write_ordered_end", "MPI_File_write_shared", "MPI_Comm_dup_with_info",
    "MPI_Dist_graph_create_adjacent", "MPI_Comm_create_group", "MPI_Exscan", "MPI_Iexscan",
];
