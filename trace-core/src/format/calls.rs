//! What each MPI call and OpenMP construct does, by its name. Every reader uses this one table.

use crate::model::{Exchange, Posted, Role, SendMode};

/// The name without what TAU and Fortran add to it, if it has the form of an MPI call's.
pub fn call_name(function: &str) -> Option<&str> {
    let name = function.trim_end_matches(['(', ')', ' ', '_']);
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let (prefix, _) = name.split_once('_')?;
    (is_word && (prefix.eq_ignore_ascii_case("MPI") || prefix == "MPIX")).then_some(name)
}

pub fn role(call: &str) -> Role {
    let call = call_name(call.trim()).unwrap_or_default().to_ascii_lowercase();
    let name = call.split_once('_').map_or("", |(_, name)| name);
    // MPI 4 has a twin of most calls for large counts.
    let name = name.strip_suffix("_c").unwrap_or(name);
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
        "probe" | "iprobe" | "mprobe" | "improbe" => Role::Probe,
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
