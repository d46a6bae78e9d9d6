//! Weft as a job of several processes, which `mpirun` or `srun` has started.

#[cfg_attr(not(feature = "mpi"), path = "no_mpi.rs")]
mod mpi;

use std::env;
use std::process::ExitCode;

use crate::system::terminal;

/// Makes each process work by itself, as a script that starts Weft once for each task wants.
const ALONE: &str = "WEFT_ALONE";

/// The variables in which launchers give a process its number and their count: those of Open MPI, of MPICH and Intel
/// MPI, and of Slurm. Slurm's come last, since an `mpirun` may itself start its daemons through `srun`.
const LAUNCHERS: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
];

/// What the launcher says of this process.
#[derive(Clone, Copy)]
struct Launch {
    process: usize,
    processes: usize,
}

/// Runs the `command` once, however many processes there are.
pub fn run(command: fn() -> ExitCode) -> ExitCode {
    let number = |name: &str| env::var(name).ok()?.parse().ok();
    let launch = |[own, all]: [&str; 2]| Some(Launch { process: number(own)?, processes: number(all)? });
    let is_alone = env::var_os(ALONE).is_some_and(|value| !value.is_empty());
    let Some(launch) = LAUNCHERS.into_iter().find_map(launch).filter(|it| it.processes > 1 && !is_alone) else {
        return command();
    };
    match mpi::run(launch, command) {
        Ok(status) => status,
        // A launcher ends all processes once one has failed, and the first must get to speak.
        Err(_) if launch.process > 0 => ExitCode::SUCCESS,
        Err(why) => {
            terminal::error(format_args!(
                "Weft was started as {} processes, but {why}\nIf each is meant to work by itself, set {ALONE}=1.",
                launch.processes
            ));
            ExitCode::FAILURE
        }
    }
}
