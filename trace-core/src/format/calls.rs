//! What each MPI call and OpenMP construct does, by its name. Every reader uses this one table.

use crate::model::{Epoch, Exchange, Joint, Posted, Role, SendMode};

pub const EZTRACES_LAST_FUNCTION: &str = "EZTrace finalize";

/// The name without what TAU and Fortran add to it, if it has the form of an MPI call's.
pub fn call_name(function: &str) -> Option<&str> {
    let name = function.trim_end_matches(['(', ')', ' ', '_']);
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let (prefix, _) = name.split_once('_')?;
    (is_word && (prefix.eq_ignore_ascii_case("MPI") || prefix == "MPIX")).then_some(name)
}

/// Like `allreduce`. MPI 4 has a twin of most calls for large counts, whose name ends in `_c`.
fn bare_name(call: &str) -> String {
    let call = call_name(call.trim()).unwrap_or_default().to_ascii_lowercase();
    let name = call.split_once('_').map_or("", |(_, name)| name);
    name.strip_suffix("_c").unwrap_or(name).to_owned()
}

pub fn role(call: &str) -> Role {
    let name = &*bare_name(call);
    match name {
        "init" | "init_thread" => Role::Init,
        "finalize" => Role::Finalize,
        "send" | "bsend" | "rsend" => Role::Send(SendMode::Standard),
        "ssend" => Role::Send(SendMode::Synchronous),
        "recv" | "mrecv" => Role::Receive,
        "sendrecv" | "sendrecv_replace" => Role::SendReceive,
        "isend" | "ibsend" | "issend" | "irsend" => Role::Post(Posted::Send),
        "irecv" | "imrecv" => Role::Post(Posted::Receive),
        "isendrecv" | "isendrecv_replace" => Role::Post(Posted::SendAndReceive),
        "start" => Role::Post(Posted::OnePersistent),
        "startall" => Role::Post(Posted::ManyPersistent),
        "wait" | "waitall" | "waitany" | "waitsome" => Role::Wait,
        "test" | "testall" | "testany" | "testsome" => Role::Test,
        "probe" | "mprobe" => Role::Probe,
        "iprobe" | "improbe" => Role::TestProbe,
        "comm_create"
        | "comm_create_group"
        | "comm_dup"
        | "comm_dup_with_info"
        | "comm_split"
        | "comm_split_type"
        | "cart_create"
        | "cart_sub"
        | "graph_create"
        | "dist_graph_create"
        | "dist_graph_create_adjacent"
        | "intercomm_create"
        | "intercomm_merge" => Role::Joint(Joint::Communicator),
        "win_create" | "win_create_dynamic" | "win_allocate" | "win_allocate_shared" | "win_fence" | "win_free" => {
            Role::Joint(Joint::Window)
        }
        "file_open" | "file_close" | "file_set_view" | "file_set_size" | "file_preallocate" | "file_sync"
        | "file_read_all" | "file_read_at_all" | "file_read_ordered" | "file_write_all" | "file_write_at_all"
        | "file_write_ordered" => Role::Joint(Joint::File),
        "win_post" => Role::Epoch(Epoch::Expose),
        // Extrae swaps the labels of these two, so nothing may tell them apart.
        "win_start" | "win_complete" => Role::Epoch(Epoch::Access),
        "win_wait" => Role::Epoch(Epoch::EndExposure),
        "win_lock" | "win_lock_all" => Role::Epoch(Epoch::Lock),
        "win_unlock" | "win_unlock_all" => Role::Epoch(Epoch::Unlock),
        "put" | "get" | "accumulate" | "get_accumulate" | "fetch_and_op" | "compare_and_swap" | "rput" | "rget"
        | "raccumulate" | "rget_accumulate" => Role::OneSided,
        _ if name.starts_with("win_") => Role::OneSided,
        _ if name.starts_with("file_") => Role::Io,
        _ if let Some(exchange) = exchange(name) => Role::Collective(exchange),
        _ if let Some(exchange) = name.strip_prefix('i').and_then(exchange) => Role::PostCollective(exchange),
        _ => Role::Runtime,
    }
}

fn exchange(name: &str) -> Option<Exchange> {
    Some(match name {
        "barrier" => Exchange::Barrier,
        "allreduce" | "allgather" | "allgatherv" | "alltoall" | "reduce_scatter" | "reduce_scatter_block" => {
            Exchange::AllToAll
        }
        "alltoallv" | "alltoallw" => Exchange::Uneven,
        "bcast" | "scatter" | "scatterv" => Exchange::FromRoot,
        "reduce" | "gather" | "gatherv" => Exchange::ToRoot,
        "scan" | "exscan" => Exchange::Scan,
        _ if name.starts_with("neighbor_") => Exchange::Neighbours,
        _ => return None,
    })
}

/// See [`Function::has_blocks`](crate::model::Function::has_blocks).
pub fn has_blocks(call: &str) -> bool {
    let name = bare_name(call);
    ["alltoall", "gather", "scatter"].iter().any(|it| name.contains(it)) && !name.contains("reduce")
}

/// Whether it is a one-sided call whose data comes from its target.
pub fn only_fetches(call: &str) -> bool {
    matches!(&*bare_name(call), "get" | "rget")
}

/// Whether it is one of the calls of POSIX and C that open, read or write a file.
pub fn is_file_call(name: &str) -> bool {
    let calls = "open openat creat close read write pread pwrite readv writev preadv pwritev lseek fsync fdatasync sync \
                 fopen fclose fread fwrite fseek fflush fgets fputs";
    calls.split_whitespace().any(|call| call == name.trim_end_matches("64"))
}

/// Whether an OpenMP function is a construct that shares work out, like `!$omp for @solve.c:12`.
pub fn shares_work(name: &str) -> bool {
    let is_sharing = |word: &str| ["for", "do", "loop", "sections", "single", "workshare"].contains(&word);
    name.split('@').next().is_some_and(|construct| construct.split([' ', '/']).any(is_sharing))
}

#[test]
fn a_call_has_one_role_however_it_is_spelt() {
    let spellings = ["MPI_Allreduce", "MPI_Allreduce_c", "mpi_allreduce_", "MPI_ALLREDUCE", "MPI_Allreduce() "];
    assert_eq!(spellings.map(role), [Role::Collective(Exchange::AllToAll); 5]);
    let others = ["MPI_Ibcast_c", "MPI_Init", "MPI_Initialized", "allreduce"].map(role);
    assert_eq!(others, [Role::PostCollective(Exchange::FromRoot), Role::Init, Role::Runtime, Role::Runtime]);
}
