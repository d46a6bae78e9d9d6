//! The words and their explanations. Patterns, headings and factors are matched whole, so a new one needs its entry.

use trace_core::model::Pattern;
use trace_core::query::Heading;
use trace_core::runs::Factor;

use super::sketch::Sketch;
use crate::workspace::Topic;

pub struct Term {
    pub title: &'static str,
    pub sketch: Sketch,
    pub text: &'static str,
}

/// A sketch and a text.
type Entry = (&'static str, &'static str);

pub fn of(topic: Topic) -> Vec<Term> {
    let term = |title, (sketch, text): Entry| Term { title, sketch: Sketch(sketch), text };
    let listed = |all: &[(&'static str, &'static str, &'static str)]| {
        Vec::from_iter(all.iter().map(|it| term(it.0, (it.1, it.2))))
    };
    match topic {
        Topic::Diagnosis => {
            Heading::ALL.into_iter().map(|it| term(it.title(), of_heading(it))).chain(listed(DIAGNOSIS)).collect()
        }
        Topic::Waiting => {
            Pattern::ALL.iter().map(|&it| term(it.title(), of_pattern(it))).chain(listed(CAUSES)).collect()
        }
        Topic::Efficiency => {
            Factor::ALL.iter().map(|&it| term(it.title(), of_factor(it))).chain(listed(OTHER_FACTORS)).collect()
        }
        Topic::Computation => listed(COMPUTATION),
        Topic::Messages => listed(MESSAGES),
        Topic::Threads => listed(THREADS),
        Topic::Gpus => listed(GPUS),
    }
}

#[rustfmt::skip]
fn of_heading(heading: Heading) -> Entry {
    match heading {
        Heading::Useful => ("Rank 0:[=====]wwtt[===]", "The time in which a thread runs the program's own code. All else is the price of running in parallel."),
        Heading::Waiting => ("Rank 0:=======>t===/Rank 1:===[wwww]t<===", "A thread cannot go on until another has done something, such as sending a message. A faster network would not shorten this."),
        Heading::Transfer => ("Rank 0:====>ttt====/Rank 1:==ww[ttt]<====", "Both sides are there, and the data is on its way. Smaller messages, or a faster network, shorten this."),
        Heading::Overhead => ("Thread 0:==[o]====[o]==/Thread 1:..[o]====[o]..", "The library's own work, such as starting threads and handing out the passes of a loop."),
        Heading::Io => ("Rank 0:====[ffff]===", "A thread reads or writes a file."),
        Heading::Idle => ("Thread 0:===========/Thread 1:[....]====[...]", "A thread has nothing to do: it has not started, has ended, or is unused between two parallel regions."),
        Heading::Tracer => ("Rank 0:====[rrr]====", "The measuring tool's own work, mostly a flush: writing its full buffer to disk. The program would not have this time without the tool."),
        Heading::Unexplained => ("Rank 0:====[???]====", "The thread is in a call whose partner the trace lacks. Weft cannot tell whether it waited, so it does not guess."),
    }
}

#[rustfmt::skip]
fn of_pattern(pattern: Pattern) -> Entry {
    match pattern {
        Pattern::LateSender => ("Sender:=======>t===/Receiver:==[wwwww]t<===", "A rank calls a receive before its partner has sent the message, and waits. Look at what the sender did in the meantime."),
        Pattern::LateSenderWrongOrder => ("Rank 0:======>t====/Rank 1:=[wwwww]t<=t<==/Rank 2:=>t=========", "A rank waits for a late sender, although another message has already come. It could have received that one first."),
        Pattern::LateReceiver => ("Sender:==[wwwww]>t===/Receiver:=======t<===", "A rank wants to send, but the receiver has not called its receive yet. This happens with MPI_Ssend, and with messages that are too large for MPI to keep in a buffer."),
        Pattern::WaitAtBarrier => ("Rank 0:===[wwww]t===/Rank 1:=======t===/Rank 2:=====[ww]t===", "No rank leaves a barrier until the last has come. The early ones wait, most often because they had less work."),
        Pattern::WaitAtNxn => ("Rank 0:==[wwww]tt===/Rank 1:======tt===/Rank 2:====[ww]tt===", "In a call such as MPI_Allreduce, each of N ranks needs data from all N. So all wait for the last, as in a barrier."),
        Pattern::LateBroadcast => ("Root:======>t====/Rank 1:==[wwww]t<====/Rank 2:===[www]t<====", "In MPI_Bcast or MPI_Scatter, one rank, the root, has the data. The others wait if they come before it."),
        Pattern::EarlyReduce => ("Root:==[wwwww]t<===/Rank 1:====t======/Rank 2:=======>t===", "In MPI_Reduce or MPI_Gather, the root needs data from all the others, so it waits for the last of them."),
        Pattern::EarlyScan => ("Rank 0:======>t====/Rank 1:==[wwww]t<====", "In MPI_Scan, each rank needs the results of all ranks with lower numbers, and waits for the last of those."),
        Pattern::WaitAtFinalize => ("Rank 0:=====[wwwww]t/Rank 1:==========t", "A rank has finished, and waits in MPI_Finalize for those that have not."),
        Pattern::OmpBarrier => ("Thread 0:===[wwww]o===/Thread 1:=======o===", "At the end of a parallel loop or region, each thread waits for the last of its team."),
        Pattern::OmpLock => ("Thread 0:=======>====/Thread 1:===[wwww]<====", "Only one thread at a time can hold a lock or be in a critical section. The others queue for it."),
        Pattern::OmpIdle => ("Thread 0:===========/Thread 1:===[.....]===", "Between two parallel regions only the first thread works, and the others are unused."),
        Pattern::BarrierCompletion => ("Rank 0:===wwwt====/Rank 1:======t[tt]==", "One rank has left the barrier, and another is still in it. Nobody is late here; the time is the library's."),
        Pattern::NxnCompletion => ("Rank 0:==wwwtt====/Rank 1:=====tt[tt]==", "One rank has left a call such as MPI_Allreduce, and another is still in it. Nobody is late here; the time is the library's."),
        Pattern::WaitAtCollective => ("Rank 0:===[wwww]t===/Rank 1:=======t===", "A collective is a call that all ranks of a group make together. This is waiting for a late rank in one that has no pattern of its own, such as MPI_Alltoallv."),
        Pattern::WaitAtNonblocking => ("Rank 0:=o===[www]t<==/Rank 1:=======o>t==", "A rank has started a collective such as MPI_Iallreduce and worked on. It then waits in MPI_Wait, because another rank has not even started it."),
        Pattern::WaitAtProbe => ("Sender:========>t==/Receiver:==[wwwwww]t<==", "A rank waits in MPI_Probe, or asks again and again with MPI_Test whether a message has come. It looks busy, but does no work."),
        Pattern::WaitForProgress => ("Sender:=o======>t==/Receiver:===[wwwww]t<==", "The send has been started, but many libraries move the data only while the sender is in an MPI call. The receiver waits for its next one."),
        Pattern::OneSided => ("Target:======o>====/Origin:==[wwwww]<t===", "With MPI_Put and MPI_Get, a rank uses another's memory, which is called a window. It waits until that is opened or unlocked for it."),
        Pattern::TaskWait => ("Thread 0:=o>=[wwwww]<===/Thread 1:..<======>...", "A thread has created a task, and needs its result while another thread is still running it."),
        Pattern::ThreadLock => ("Thread 0:=======>====/Thread 1:===[wwww]<====", "A mutex is a lock that only one thread can hold. The others wait until it is released."),
        Pattern::ThreadWait => ("Thread 0:===[wwwww]<===/Thread 1:========>...", "A thread waits for another to end, or to signal that something is ready."),
        Pattern::DeviceSync => ("Host:=o>=[wwwww]<===/GPU:..<======>...", "The host, which is the program on the CPU, has launched work on the GPU and waits for it to end."),
        Pattern::GpuCollective => ("GPU 0:===[wwww]tt==/GPU 1:=======tt==", "A collective of NCCL, RCCL or Gloo has started here, and waits for the last rank to start it too. The GPU looks busy meanwhile."),
        Pattern::WaitForHelper => ("Host:==o>[wwwww]<===/Helper:...<=====>...", "A thread has handed work to another, such as PyTorch's backward pass, and waits for it."),
        Pattern::WaitForLaunch => ("Host:======o>====/GPU:==[.....]<====", "A stream is a queue of work on a GPU. It is empty, because the host has not launched anything more."),
        Pattern::WaitForStream => ("Stream 1:======>...../Stream 2:.[wwwww]<=====", "Work has been launched, but must wait for a result of another stream."),
    }
}

#[rustfmt::skip]
fn of_factor(factor: Factor) -> Entry {
    match factor {
        Factor::Global => ("1 rank:[============]/2 ranks:=======wt/:========t", "How well a larger run uses its cores, all in all. It is the parallel efficiency times the computation scaling. At 50%, half of the cores are wasted."),
        Factor::Parallel => ("Rank 0:[=====]wwwtt/Rank 1:[========]tt", "The share of all threads' time that is useful work. Here it is 13 of 20 parts, or 65%. It is the load balance times the communication efficiency."),
        Factor::LoadBalance => ("Rank 0:====[wwww]t/Rank 1:========t", "The average thread's work, divided by the busiest thread's. Here that is 6 by 8, or 75%. To raise it, share the work out more evenly."),
        Factor::Communication => ("Rank 0:====wwttt==/Rank 1:======[ttt]==", "The share of the run in which the busiest thread works. Even work would not raise it. It is serialisation times transfer."),
        Factor::Serialisation => ("Rank 0:=====>[wwwww]/Rank 1:[wwwww]<=====", "It is low when threads take turns. Here both have the same work, but each waits for the other, so it is 50%. Not even a perfect network would help."),
        Factor::Transfer => ("Real:====[ttt]====/Ideal:========", "The run's length on a network that takes no time, divided by its real length. It is low when moving the data takes long."),
        Factor::ComputationScaling => ("1 rank:========/2 ranks:====[==]/:====[==]", "The useful time of the smallest run, divided by that of this run, over all threads. Here 8 parts have become 12, so it is 67%. The next three factors say why."),
        Factor::InstructionScaling => ("1 rank:==========/2 ranks:[=]=====/:[=]=====", "It falls when the threads together run more instructions than before, for example because each repeats some of the work."),
        Factor::IpcScaling => ("1 rank:==========/2 ranks:=====[==]/:=====[==]", "It falls when the same instructions take more cycles, most often because more cores share the memory and wait for it."),
        Factor::FrequencyScaling => ("1 rank:==========/2 ranks:=====[=]/:=====[=]", "It falls when there are fewer cycles in a second. Processors slow down when all their cores are busy."),
    }
}

#[rustfmt::skip]
const DIAGNOSIS: &[(&str, &str, &str)] = &[
    ("Rank and thread", "Rank 0:===t====t==/Rank 1:==wt===wt==", "An MPI program runs as several processes, which are numbered from 0; that number is the rank. A process has one thread or more, and each thread has a row."),
    ("Judged time", "Rank 0:ooo[===wt===]oo", "The part of the run that the diagnosis is about. Starting and ending MPI take long in a short test, but not in a real run, so they are left out."),
    ("Gain", "Recorded:====wwwt===/Predicted:====t===[   ]", "How much shorter the run would be without a problem. Weft finds it by a replay: it goes through the trace again with that problem removed. Gains do not add up."),
    ("Imbalance", "Rank 0:====wwwwt==/Rank 1:====[====]t==", "Some threads have more work than others, and the others wait for them. A rank that is late again and again is called a straggler."),
    ("Inferred", "Rank 0:=======t===/Rank 1:===[wwww]t===", "The trace does not say which call this one waited for, so Weft has worked that out from their order and their times."),
];

#[rustfmt::skip]
const CAUSES: &[(&str, &str, &str)] = &[
    ("Direct", "Rank 0:=======>t===/Rank 1:===[wwww]t<===", "Waiting for a thread that was working. That work is the cause."),
    ("Indirect", "Rank 0:======>t====/Rank 1:==wwwwt<>t===/Rank 2:==[wwwww]t<===", "Waiting for a thread that was itself waiting. The cause lies further back."),
    ("Propagating", "Rank 0:======>t====/Rank 1:==[wwww]t<>t===/Rank 2:==wwwwwt<===", "Waiting that makes this thread late, so that others then wait for it."),
    ("Terminal", "Rank 0:======>t====/Rank 1:==wwwwt<>t===/Rank 2:==[wwwww]t<===", "Waiting that makes nobody else wait. It is the end of a chain."),
    ("Root cause and delay costs", "Rank 0:==[====]>t====/Rank 1:==wwwwt<>t===/Rank 2:==wwwwwt<===", "The root cause is the work at the start of a chain of waits. Its delay cost is all the waiting that it causes: the short-term cost at once, and the long-term cost further down the chain."),
    ("Critical path", "Rank 0:[=====]>t=wwwt/Rank 1:==wwwt<[====]t", "The chain of work that decides how long the run takes. It never waits. Making anything else faster does not shorten the run."),
    ("Due to flushes", "Rank 0:===rrrr>t===/Rank 1:===[wwww]t<===", "Waiting for a thread in which the tracer was writing its buffer to disk. It would not happen without the tracer."),
];

#[rustfmt::skip]
const OTHER_FACTORS: &[(&str, &str, &str)] = &[
    ("MPI and OpenMP efficiency", "Thread 0:====[wwt]====/Thread 1:==ww.....==", "In a program with both, the MPI efficiency is the share of the first threads' time that is outside MPI. The OpenMP efficiency is what the threads lose on top of that."),
    ("Speed-up", "1 rank:============/2 ranks:[======t]/:======t", "How many times as fast a run is as the smallest one. Here it is 12 by 7, or 1.7; the ideal would be 2."),
    ("Strong and weak scaling", "1 rank:==========/Strong:[=====t]/Weak:[==========t]", "In strong scaling, more cores solve the same problem, so the time should fall. In weak scaling the problem grows with the cores, so the time should stay the same."),
];

#[rustfmt::skip]
const COMPUTATION: &[(&str, &str, &str)] = &[
    ("Burst and useful duration", "Rank 0:==t[=====]wt==", "A burst is one stretch of computation, such as from one MPI call to the next. Its length is called the useful duration."),
    ("Instantaneous parallelism", "Rank 0:====[=]===t==/Rank 1:===w[w]wwwt==", "How many threads compute at one moment. In the frame it is 1 of 2."),
    ("IPC", "IPC 2:[====]t/IPC 1:[========]t", "Instructions per cycle of the processor. The same instructions take twice as long at half the IPC. A value under 1 often means that the core waits for memory."),
    ("Cluster", "Rank 0:[===]t=t[===]t=t/Rank 1:[===]t=t[===]t=t", "A group of bursts that are alike, and so are probably the same phase of the program."),
    ("Iteration", "Rank 0:===t[===t]===t/Rank 1:==wt[==wt]==wt", "One pass of the program's main loop, such as one time step."),
    ("Inclusive and exclusive time", "Caller:[==]=====[===]/Callee:  =====", "A function's inclusive time is all from its start to its end. Its exclusive time, which is framed here, leaves out the functions that it calls."),
    ("Call path", "main:===========/solve: =======/relax:  [====]", "A function together with the chain of its callers, such as relax, called by solve, called by main."),
];

#[rustfmt::skip]
const MESSAGES: &[(&str, &str, &str)] = &[
    ("Message", "Sender:===>t=======/Receiver:==w[tt]<======", "Data that one rank sends to one other. Its arrow goes from the start of the send to the end of the receive."),
    ("Collective", "Rank 0:===w[tt]====/Rank 1:====[tt]====/Rank 2:==ww[tt]====", "A call that all ranks of a group make together, such as MPI_Bcast. The trace does not hold the messages inside it."),
    ("Latency and bandwidth", "Small:===[t]=======/Large:===t[ttttt]==", "The latency is the time that even the smallest message takes. The bandwidth is how many bytes a second a large one moves."),
    ("Protocol change", "Small:==t========/Large:==[wwwww]tt==", "MPI sends a small message at once, but holds a large one back until the receiver is ready. The time jumps at the size where that changes."),
];

#[rustfmt::skip]
const THREADS: &[(&str, &str, &str)] = &[
    ("Parallel region", "Thread 0:==[o=====o]==/Thread 1:..[o=====o]..", "A part of the program that a team of threads runs together. The rest is serial: one thread runs it alone."),
    ("Chunk", "Thread 0:o[===]o===o===/Thread 1:o=====o=====", "The passes of a loop that a thread is given at one time. Small chunks even out the work, but handing out each takes time."),
    ("Ready to running", "Thread 0:=o>=========/Thread 1:==[=====]<o===", "A task is a piece of work that any thread may run. This is how long it could have run before a thread took it up."),
];

#[rustfmt::skip]
const GPUS: &[(&str, &str, &str)] = &[
    ("Kernel and launch", "Host:==o>========/GPU:....<[=====]..", "A kernel is a function that runs on the GPU. The host launches it, and goes on without waiting."),
    ("Overlap", "Stream 1:===[====]..../Stream 2:...[tttt]tt..", "The share of the collectives' time in which the GPU also computes. Only the rest, the exposed communication, makes the run longer."),
    ("Orchestration", "Host:=o====o====/GPU:..[==]...[==]..", "The share of the time in which the busiest GPU has any work. It is low when the host does not keep it supplied."),
    ("GPU efficiency", "GPU 0:.[====]tt.[==]./GPU 1:.[==]wwtt.[==].", "The share of all GPUs' time in which they compute. Copies and collectives do not count."),
];
