//! An MPI program of a few steps, each of which ends in another way to hear from the other ranks.

use fastrand::Rng;

use super::{Planted, Recorder};

/// The even share of a step's work.
const WORK: i64 = 1_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Imbalance,
    SerialPhase,
    Io,
    Flushes,
    Network,
    None,
}

/// Without `is_planted`, it is the same program with its cause mended.
pub fn run(random: &mut Rng, is_planted: bool) -> (Recorder, Option<Planted>) {
    let causes = [
        Cause::Imbalance,
        Cause::Imbalance,
        Cause::SerialPhase,
        Cause::Io,
        Cause::Flushes,
        Cause::Network,
        Cause::None,
    ];
    let (count, cause, extra) = (random.usize(2..8), random.choice(causes).unwrap(), random.i64(WORK..3 * WORK));
    let latency = if cause == Cause::Network && is_planted { extra } else { random.i64(100..3_000) };
    let mut random = Rng::with_seed(count as u64 * extra as u64);
    let (culprit, mut ranks) = (random.usize(..count), Ranks { run: Recorder::new(count, false), latency, request: 0 });
    ranks.together("Init", 1_000);
    for _ in 0..random.usize(3..9) {
        for rank in 0..count {
            let more = if is_planted { extra * i64::from(rank == culprit) } else { extra / count as i64 };
            let run = ranks.run.work(rank, "update", WORK / 4 + random.i64(0..WORK / 100));
            run.work(rank, "solve", WORK + if cause == Cause::Imbalance { more } else { 0 });
            match cause {
                Cause::SerialPhase if more > 0 => _ = run.work(rank, "setup", more),
                Cause::Io if is_planted && more > 0 => _ = run.call(rank, "File_write", run.now[rank] + more, &[]),
                Cause::Flushes if is_planted && more > 0 => _ = run.flush(rank, more),
                _ => {}
            }
        }
        ranks.synchronise(&mut random, cause != Cause::Network);
    }
    ranks.together("Finalize", 1_000);
    let (problem, place) = match cause {
        Cause::Imbalance => ("imbalance", Some("solve")),
        Cause::SerialPhase => ("serial_phase", Some("setup")),
        Cause::Io => ("io", Some("MPI_File_write")),
        Cause::Flushes => ("flushes", None),
        Cause::Network => ("transfer", None),
        Cause::None => return (ranks.run, None),
    };
    (ranks.run, Some(Planted { problem, place, task: (cause != Cause::Network).then_some(culprit as u32), gain_ns: 0 }))
}

struct Ranks {
    run: Recorder,
    /// What a message or a collective takes once all that it needs has come.
    latency: i64,
    request: u64,
}

/// A call that only starts something takes this long.
const POST: i64 = 50;

impl Ranks {
    fn all(&self) -> std::ops::Range<usize> {
        0..self.run.now.len()
    }

    /// The rank that sends to this one in a ring, and the one that it sends to.
    fn neighbours(&self, rank: usize) -> (usize, usize) {
        ((rank + self.all().end - 1) % self.all().end, (rank + 1) % self.all().end)
    }

    fn synchronise(&mut self, random: &mut Rng, may_use_files: bool) {
        let root = random.usize(self.all());
        match random.u8(..15) {
            0 => self.collective("Barrier", 0, None),
            1 => self.collective("Allreduce", 11, None),
            2 => self.collective("Alltoall", 8, None),
            3 => self.collective("Alltoallv", 9, None),
            4 => {
                [("Reduce", 12), ("Bcast", 1)].into_iter().for_each(|(call, op)| self.collective(call, op, Some(root)))
            }
            5 => {
                [("Gather", 2), ("Scatter", 4)].into_iter().for_each(|(call, op)| self.collective(call, op, Some(root)))
            }
            6 => self.collective("Scan", 14, None),
            7 => self.non_blocking_collective(),
            8 if may_use_files => self.together("File_write_all", self.latency),
            8 | 9 => self.together(["Win_fence", "Neighbor_alltoall", "Comm_dup"][random.usize(..3)], self.latency),
            10 => self.exchange(),
            11 => self.non_blocking_ring(),
            12 => self.polled_ring(),
            13 => self.probed_ring(),
            _ => self.synchronous_pairs(),
        }
    }

    /// A call of all ranks, for which no communicator is recorded.
    fn together(&mut self, call: &str, latency: i64) {
        let end = self.run.end() + latency;
        self.all().for_each(|rank| _ = self.run.call(rank, call, end, &[]));
    }

    /// `operation` is OTF2's number for it.
    fn collective(&mut self, call: &str, operation: u8, root: Option<usize>) {
        let enters = self.run.now.clone();
        for rank in self.all() {
            let is_root = root == Some(rank);
            let (needed, sent, received) = match (call, root) {
                ("Bcast" | "Scatter", Some(root)) => (&enters[root..=root], 8 * u8::from(is_root), 8),
                (_, Some(_)) if !is_root => (&enters[..0], 8, 0),
                ("Scan", _) => (&enters[..rank], 8, 8),
                _ => (&enters[..], 8, 8),
            };
            let end = needed.iter().fold(enters[rank], |end, &enter| end.max(enter)) + self.latency;
            let arguments =
                format!(":50100001:{sent}:50100002:{received}:50100004:1{}", if is_root { ":50100003:1" } else { "" });
            let root = root.map_or("NONE".to_owned(), |root| root.to_string());
            let record = format!("MpiCollectiveEnd({operation}, 0, {root}, {sent}, {received})");
            self.run.enter_call(rank, call, &arguments).record(rank, "MpiCollectiveBegin()").leave_call(
                rank,
                call,
                end,
                &[record],
            );
        }
    }

    fn non_blocking_collective(&mut self) {
        let (end, request) = (self.run.end() + POST + self.latency, self.new_requests());
        for rank in self.all() {
            let started = [format!("NonBlockingCollectiveRequest({request})")];
            let posted = self.run.now[rank] + POST;
            self.run.enter_call(rank, "Iallreduce", ":50100001:8:50100002:8:50100004:1").leave_call(
                rank,
                "Iallreduce",
                posted,
                &started,
            );
            self.run.call(rank, "Wait", end, &[format!("NonBlockingCollectiveComplete(11, 0, NONE, 8, 8, {request})")]);
        }
    }

    /// The id of one request, and the next is free for another.
    fn new_requests(&mut self) -> u64 {
        self.request += 2;
        self.request
    }

    fn exchange(&mut self) {
        let enters = self.run.now.clone();
        for rank in self.all() {
            let (from, to) = self.neighbours(rank);
            let end = enters[rank].max(enters[from]) + self.latency;
            self.run.message((from, enters[from], enters[from]), (rank, enters[rank], end), 800);
            self.run.enter_call(rank, "Sendrecv", "").record(rank, &format!("MpiSend({to}, 0, 0, 800)"));
            self.run.leave_call(rank, "Sendrecv", end, &[format!("MpiRecv({from}, 0, 0, 800)")]);
        }
    }

    /// Each rank sends a short message to the next, and goes on at once. Returns when each has entered the send.
    fn send_round(&mut self, call: &str, request: u64) -> Vec<i64> {
        let enters = self.run.now.clone();
        for rank in self.all() {
            let to = self.neighbours(rank).1;
            let record = if call == "Send" {
                format!("MpiSend({to}, 0, 0, 800)")
            } else {
                format!("MpiIsend({to}, 0, 0, 800, {request})")
            };
            self.run.enter_call(rank, call, "").record(rank, &record).leave_call(rank, call, enters[rank] + POST, &[]);
        }
        enters
    }

    fn post_receives(&mut self, request: u64) -> Vec<i64> {
        let enters = self.run.now.clone();
        self.all().for_each(|rank| {
            _ = self.run.call(rank, "Irecv", enters[rank] + POST, &[format!("MpiIrecvRequest({request})")])
        });
        enters
    }

    fn non_blocking_ring(&mut self) {
        let request = self.new_requests();
        let (posts, sends) = (self.post_receives(request), self.send_round("Isend", request + 1));
        for rank in self.all() {
            let from = self.neighbours(rank).0;
            let end = self.run.now[rank].max(sends[from]) + self.latency;
            self.run.message((from, sends[from], sends[from] + POST), (rank, posts[rank], end), 800);
            let records =
                [format!("MpiIsendComplete({})", request + 1), format!("MpiIrecv({from}, 0, 0, 800, {request})")];
            self.run.call(rank, "Waitall", end, &records);
        }
    }

    fn polled_ring(&mut self) {
        let request = self.new_requests();
        let (posts, sends) = (self.post_receives(request), self.send_round("Send", 0));
        for rank in self.all() {
            let (from, start) = (self.neighbours(rank).0, self.run.now[rank]);
            // Score-P records each test that fails. Extrae counts them, and calls their time Running.
            if sends[from] > start + 10 {
                self.run.event(rank, "50000304:0");
                for test in 1..=10 {
                    let end = start + (sends[from] - start) * test / 10;
                    self.run.record(rank, "Enter(f['Test'])").until(rank, 1, end).record(rank, "Leave(f['Test'])");
                }
                self.run.event(rank, &format!("50000305:{}:50000304:10", sends[from] - start));
            }
            let end = self.run.now[rank].max(sends[from]) + self.latency;
            self.run.message((from, sends[from], sends[from] + POST), (rank, posts[rank], end), 800);
            self.run.call(rank, "Test", end, &[format!("MpiIrecv({from}, 0, 0, 800, {request})")]);
        }
    }

    fn probed_ring(&mut self) {
        let sends = self.send_round("Send", 0);
        for rank in self.all() {
            let from = self.neighbours(rank).0;
            let found = self.run.now[rank].max(sends[from]) + POST;
            self.run.message((from, sends[from], sends[from] + POST), (rank, found, found + self.latency), 800);
            self.run.call(rank, "Probe", found, &[]).call(
                rank,
                "Recv",
                found + self.latency,
                &[format!("MpiRecv({from}, 0, 0, 800)")],
            );
        }
    }

    /// Each even rank sends to the next, and waits until that receives.
    fn synchronous_pairs(&mut self) {
        for from in self.all().step_by(2).filter(|from| from + 1 < self.all().end).collect::<Vec<_>>() {
            let (to, enters) = (from + 1, self.run.now.clone());
            let end = enters[from].max(enters[to]) + self.latency;
            self.run.message((from, enters[from], end), (to, enters[to], end), 800);
            self.run.enter_call(from, "Ssend", "").record(from, &format!("MpiSend({to}, 0, 0, 800)")).leave_call(
                from,
                "Ssend",
                end,
                &[],
            );
            self.run.call(to, "Recv", end, &[format!("MpiRecv({from}, 0, 0, 800)")]);
        }
    }
}
