//! The event type and the state that Extrae gives to an MPI call.

use crate::model::EventType;
use crate::model::extrae::{self, state};

#[rustfmt::skip]
const COLLECTIVES: &[&str] = &[
    "barrier", "bcast", "reduce", "allreduce", "alltoall", "alltoallv", "alltoallw", "gather", "gatherv", "scatter",
    "scatterv", "allgather", "allgatherv", "scan", "exscan", "reduce_scatter", "reduce_scatter_block",
];

/// The name without what TAU and Fortran add to it, if it has the form of an MPI call's.
pub fn call_name(region: &str) -> Option<&str> {
    let name = region.trim_end_matches(['(', ')', ' ', '_']);
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let (prefix, _) = name.split_once('_')?;
    (is_word && (prefix.eq_ignore_ascii_case("MPI") || prefix == "MPIX")).then_some(name)
}

pub fn type_and_state(call: &str) -> (EventType, i64) {
    let call = call.to_ascii_lowercase();
    let name = call.split_once('_').map_or("", |(_, name)| name);
    // MPI 4 has a twin of most calls for large counts.
    let name = name.strip_suffix("_c").unwrap_or(name);
    let is_collective = |name: &str| COLLECTIVES.contains(&name) || name.starts_with("neighbor_");
    let point_to_point = |state| (extrae::MPI_POINT_TO_POINT, state);
    match name {
        "send" | "bsend" | "ssend" | "rsend" => point_to_point(state::BLOCKING_SEND),
        "isend" | "ibsend" | "issend" | "irsend" => point_to_point(state::IMMEDIATE_SEND),
        "recv" | "mrecv" => point_to_point(state::WAITING_FOR_MESSAGE),
        "irecv" | "imrecv" => point_to_point(state::IMMEDIATE_RECEIVE),
        "sendrecv" | "sendrecv_replace" | "isendrecv" | "isendrecv_replace" => point_to_point(state::SEND_RECEIVE),
        "wait" | "waitall" | "waitany" | "waitsome" => point_to_point(state::WAIT),
        "test" | "testall" | "testany" | "testsome" => point_to_point(state::TEST),
        "probe" | "iprobe" | "mprobe" | "improbe" => point_to_point(state::TEST),
        "barrier" | "ibarrier" => (extrae::MPI_COLLECTIVE, state::SYNCHRONISATION),
        _ if is_collective(name) || name.strip_prefix('i').is_some_and(is_collective) => {
            (extrae::MPI_COLLECTIVE, state::GROUP_COMMUNICATION)
        }
        "put" | "get" | "accumulate" | "get_accumulate" | "fetch_and_op" | "compare_and_swap" | "rput" | "rget"
        | "raccumulate" | "rget_accumulate" => (extrae::MPI_ONE_SIDED, state::REMOTE_MEMORY),
        _ if name.starts_with("win_") => (extrae::MPI_ONE_SIDED, state::REMOTE_MEMORY),
        _ if name.starts_with("file_") => (extrae::MPI_IO, state::IO),
        _ => (extrae::MPI_OTHER, state::OTHERS),
    }
}
