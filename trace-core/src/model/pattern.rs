//! The kinds of waiting.

use serde::{Deserialize, Serialize};

macro_rules! patterns {
    ($($variant:ident = $name:literal, $title:literal, $scalasca:literal: $about:literal,)*) => {
        /// A kind of wait state, as Scalasca defines it where it does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Pattern {
            $(#[doc = $about] #[serde(rename = $name)] $variant,)*
        }

        impl Pattern {
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// Like `late_sender`.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// Like `Late sender`.
            pub fn title(self) -> &'static str {
                [$($title),*][self as usize]
            }

            pub fn about(self) -> &'static str {
                [$($about),*][self as usize]
            }

            /// The names of the metrics that make it up in Scalasca's reports.
            pub(crate) fn scalasca_names(self) -> impl Iterator<Item = &'static str> {
                [$($scalasca),*][self as usize].split_whitespace()
            }
        }
    };
}

patterns! {
    LateSender = "late_sender", "Late sender", "mpi_latesender":
        "A receive waits for a message that has not been sent yet",
    LateSenderWrongOrder = "late_sender_wrong_order", "Wrong order", "mpi_latesender_wo":
        "The part of the late senders during which another message was ready, and was received later",
    LateReceiver = "late_receiver", "Late receiver", "mpi_latereceiver":
        "A send waits for its receive to be posted",
    WaitAtBarrier = "wait_at_barrier", "Wait at barrier", "mpi_barrier_wait":
        "A rank waits in a barrier for the last to arrive",
    WaitAtNxn = "wait_at_nxn", "Wait at N × N", "mpi_wait_nxn":
        "A rank waits for the last to arrive, in a collective in which all send to all",
    LateBroadcast = "late_broadcast", "Late broadcast", "mpi_latebroadcast":
        "A rank waits for the root of a broadcast or scatter",
    EarlyReduce = "early_reduce", "Early reduce", "mpi_earlyreduce":
        "The root of a reduction or gather waits for the last rank that sends to it",
    EarlyScan = "early_scan", "Early scan", "mpi_earlyscan":
        "A rank waits in a scan for the ranks before it",
    WaitAtFinalize = "wait_at_finalize", "Wait at finalize", "mpi_finalize_wait":
        "A rank waits in MPI_Finalize for the last to arrive",
    OmpBarrier = "omp_barrier", "OpenMP barrier", "omp_ibarrier_wait omp_ebarrier_wait":
        "A thread waits for the last of its team",
    OmpLock = "omp_lock", "OpenMP lock", "omp_lock_contention_critical omp_lock_contention_api":
        "A thread waits to get a lock or to enter a critical section",
    OmpIdle = "omp_idle", "Idle threads", "omp_idle_threads":
        "A thread is unused, outside the parallel regions",
    BarrierCompletion = "barrier_completion", "Barrier completion", "mpi_barrier_completion":
        "A rank is still in a barrier that another has left",
    NxnCompletion = "nxn_completion", "N × N completion", "mpi_nxn_completion":
        "A rank is still in an all-to-all collective that another has left",
    // Of these, Scalasca finds only the mutexes and conditions. Saved views know a pattern by its place here, so new ones go last.
    WaitAtCollective = "wait_at_collective", "Other collectives", "":
        "A rank waits for another to arrive in any other blocking collective, or inside the tree of one with a root",
    WaitAtNonblocking = "wait_at_nonblocking", "Non-blocking collectives", "":
        "A rank completes a non-blocking collective, and waits for another to start it",
    WaitAtProbe = "wait_at_probe", "Probes and polling", "":
        "A rank waits for its partner in a probe, or in a loop of tests",
    WaitForProgress = "wait_for_progress", "Waiting for progress", "":
        "A message cannot move until its partner next calls MPI",
    OneSided = "one_sided", "One-sided", "":
        "A rank waits to be let into a window, for the others to be done with its own, or for a window's lock",
    TaskWait = "task_wait", "Task wait", "":
        "A thread waits for a task that another thread runs",
    ThreadLock = "thread_lock", "Mutex", "pthread_lock_contention_mutex_lock":
        "A thread waits for a mutex",
    ThreadWait = "thread_wait", "Joins and conditions", "pthread_lock_contention_conditional":
        "A thread waits for another to end, or to signal a condition",
    DeviceSync = "device_sync", "Waiting for a device", "":
        "A host waits for a kernel or a copy to end",
    GpuCollective = "gpu_collective", "NCCL and Gloo", "":
        "A collective of NCCL, RCCL or Gloo has started, and waits for its last rank",
    WaitForHelper = "wait_for_helper", "Handed-over work", "":
        "A thread waits for work that it has handed to another, such as a backward pass or a collective of Gloo",
    WaitForLaunch = "wait_for_launch", "No launch", "":
        "A stream or a helper has nothing to do until its host launches more",
    WaitForStream = "wait_for_stream", "Another stream", "":
        "Work has been launched, and waits for work on another stream",
}

impl Pattern {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pattern| pattern.name() == name.to_lowercase().replace('-', "_"))
    }

    /// The pattern that a metric of Scalasca's is, or is a part of.
    pub fn of_scalasca(metric: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pattern| pattern.scalasca_names().any(|name| name == metric))
    }

    /// Completions are time in the library, which no other thread causes.
    pub fn is_completion(self) -> bool {
        matches!(self, Self::BarrierCompletion | Self::NxnCompletion)
    }

    /// Most streams are unused most of the time, which is no loss in itself. Such waits only pass blame on.
    pub fn is_unused_stream(self) -> bool {
        matches!(self, Self::WaitForLaunch | Self::WaitForStream)
    }

    /// Whether it is between a host and the streams or helpers that it hands work to.
    pub fn is_hand_over(self) -> bool {
        self.is_unused_stream() || matches!(self, Self::DeviceSync | Self::WaitForHelper)
    }

    /// Whether it counts towards all waiting: it is no completion, no unused stream and no part of another pattern.
    pub fn adds_up(self) -> bool {
        !self.is_completion() && !self.is_unused_stream() && self != Self::LateSenderWrongOrder
    }

    /// Its value in [`Signal::waits`](crate::summary::signal::Signal::waits).
    pub fn value(self) -> f64 {
        f64::from(self as u8 + 1)
    }
}
