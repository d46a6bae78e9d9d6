//! Stands in for `mpi.rs` in a build without the feature `mpi`.

use std::process::ExitCode;

use super::Launch;

pub fn run(_: Launch, _command: fn() -> ExitCode) -> Result<ExitCode, &'static str> {
    Err(
        "it was built without MPI.\nStart one process, or load your MPI and build it again in Weft's source folder:\n    \
         cargo install --locked --path . --no-default-features --features mpi",
    )
}
