//! The engine's letters, carried by MPI. No other file calls it.

use std::env;
use std::process::ExitCode;

use mpi::Threading;
use mpi::point_to_point::MatchedReceiveVec;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use parking_lot::Mutex;
use trace_core::{Helpers, Post};

use super::Launch;
use crate::system::terminal;

/// If it is set, the first process ends by printing what all have sent, as JSON.
const COUNT_TRAFFIC: &str = "WEFT_COUNT_TRAFFIC";

/// MPI counts a message's bytes in 31 bits, so a letter goes in pieces. The tag tells whether more follow.
const PIECE_BYTES: usize = 16 << 20;
const LAST_PIECE: i32 = 0;
const FURTHER_PIECES: i32 = 1;

/// The first process runs the `command`, and the others help it.
pub fn run(launch: Launch, command: fn() -> ExitCode) -> Result<ExitCode, &'static str> {
    let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized).ok_or("MPI does not start.")?;
    let world = universe.world();
    let post = World { own: world.rank() as usize, processes: world.size() as usize, turn: Mutex::new(()) };
    if post.processes != launch.processes {
        return Err(
            "its MPI library does not know of the others.\nUse the launcher of the MPI that Weft was built with, \
                    or tell srun which that is, as with --mpi=pmix.",
        );
    }
    if threading < Threading::Serialized {
        return Err("its MPI library cannot be called from several threads in turn (MPI_THREAD_SERIALIZED).");
    }
    if post.own > 0 {
        trace_core::help(post);
        return Ok(ExitCode::SUCCESS);
    }
    let helpers = Helpers::new(post, |sentence| terminal::note(sentence));
    helpers.install();
    // If it panics, the helpers must still be dismissed, or the end of MPI would wait for them.
    let status = std::panic::catch_unwind(command).unwrap_or(ExitCode::FAILURE);
    let traffic = helpers.dismiss();
    if env::var_os(COUNT_TRAFFIC).is_some() {
        terminal::say(serde_json::json!({ "traffic": traffic }));
    }
    Ok(status)
}

struct World {
    own: usize,
    processes: usize,
    /// Held for each call of MPI, which every library allows from one thread at a time.
    turn: Mutex<()>,
}

impl Post for World {
    fn own(&self) -> usize {
        self.own
    }

    fn processes(&self) -> usize {
        self.processes
    }

    fn send(&self, letters: &[(usize, &[u8])], meanwhile: &mut dyn FnMut()) {
        mpi::request::scope(|scope| {
            let (mut turn, world, mut pending) = (self.turn.lock(), SimpleCommunicator::world(), Vec::new());
            for &(process, letter) in letters {
                let mut pieces = letter.chunks(PIECE_BYTES).peekable();
                while let Some(piece) = pieces.next() {
                    let tag = if pieces.peek().is_some() { FURTHER_PIECES } else { LAST_PIECE };
                    pending.push(world.process_at_rank(process as i32).immediate_send_with_tag(scope, piece, tag));
                }
            }
            while let Some(request) = pending.pop() {
                if let Err(request) = request.test() {
                    pending.push(request);
                    parking_lot::MutexGuard::unlocked(&mut turn, &mut *meanwhile);
                }
            }
        });
    }

    fn receive(&self) -> Option<(usize, Vec<u8>)> {
        let (_turn, world) = (self.turn.lock(), SimpleCommunicator::world());
        let (mut letter, mut status) = world.any_process().immediate_matched_probe()?.matched_receive_vec::<u8>();
        while status.tag() == FURTHER_PIECES {
            let piece;
            (piece, status) = world.process_at_rank(status.source_rank()).receive_vec::<u8>();
            letter.extend(piece);
        }
        Some((status.source_rank() as usize, letter))
    }
}
