//! Writes the trace of a small MPI program, step by step.

use std::fmt::Write;

use fastrand::Rng;
use trace_core::Trace;

use super::Folder;

const CALLS: [(&str, u32, i64); 12] = [
    ("Send", 1, 1),
    ("Recv", 1, 2),
    ("Ssend", 1, 34),
    ("Bcast", 2, 7),
    ("Barrier", 2, 8),
    ("Reduce", 2, 9),
    ("Allreduce", 2, 10),
    ("Alltoallv", 2, 12),
    ("Scan", 2, 30),
    ("Init", 3, 31),
    ("Finalize", 3, 32),
    ("Comm_rank", 3, 19),
];

#[derive(Default)]
pub struct Run {
    pub now: Vec<i64>,
    /// What each message and collective takes.
    pub latency: i64,
    /// Each rank's clock is ahead by an offset, and by a share of the time.
    pub skews: Vec<(i64, f64)>,
    records: String,
    functions: Vec<String>,
}

impl Run {
    pub fn new(ranks: usize) -> Self {
        Self { now: vec![0; ranks], skews: vec![(0, 0.0); ranks], ..Self::default() }
    }

    /// Work, messages and collectives in any order, between `MPI_Init` and `MPI_Finalize`.
    pub fn random(seed: u64, skew: impl Fn(&mut Rng) -> (i64, f64)) -> Self {
        let mut random = Rng::with_seed(seed);
        let ranks = random.usize(2..7);
        let mut run = Self { latency: [0, 1, 30][random.usize(..3)], ..Self::new(ranks) };
        let mut skews = random.fork();
        run.skews = (0..ranks).map(|_| skew(&mut skews)).collect();
        run.collective("Init", 0);
        for _ in 0..random.usize(..300) {
            let (one, other) = (random.usize(..ranks), random.usize(1..ranks));
            match random.u8(..20) {
                0..9 => run.work(one, ["f", "g", "h"][random.usize(..3)], random.i64(0..500)),
                9..14 => run.message(one, (one + other) % ranks, 8),
                14..16 => run.synchronous_message(one, (one + other) % ranks, 8),
                16 => run.flush(one, random.i64(0..900)),
                _ => run.collective(CALLS[random.usize(3..9)].0, one),
            };
        }
        run.collective("Finalize", 0);
        run
    }

    fn clock(&self, rank: usize, time: i64) -> i64 {
        time + self.skews[rank].0 + (time as f64 * self.skews[rank].1) as i64
    }

    pub fn event(&mut self, rank: usize, pairs: &str) -> &mut Self {
        let time = self.clock(rank, self.now[rank]);
        writeln!(self.records, "2:0:1:{}:1:{time}:{pairs}", rank + 1).unwrap();
        self
    }

    /// Stays in `state` until `end`, between an event and its 0.
    fn during(&mut self, rank: usize, state: u32, event: (u32, i64), more: &str, end: i64) -> &mut Self {
        let [from, to] = [self.now[rank], end].map(|time| self.clock(rank, time));
        writeln!(self.records, "1:0:1:{}:1:{from}:{to}:{state}", rank + 1).unwrap();
        self.event(rank, &format!("{}:{}{more}", event.0, event.1));
        self.now[rank] = end;
        self.event(rank, &format!("{}:0", event.0))
    }

    pub fn call(&mut self, rank: usize, name: &str, more: &str, end: i64) -> &mut Self {
        let &(_, kind, value) = CALLS.iter().find(|call| call.0 == name).unwrap();
        self.during(rank, 15, (50_000_000 + kind, value), more, end)
    }

    pub fn work(&mut self, rank: usize, function: &str, time: i64) -> &mut Self {
        if !self.functions.iter().any(|known| known == function) {
            self.functions.push(function.to_owned());
        }
        let value = self.functions.iter().position(|known| known == function).unwrap() as i64 + 1;
        self.during(rank, 1, (60_000_019, value), "", self.now[rank] + time)
    }

    pub fn flush(&mut self, rank: usize, time: i64) -> &mut Self {
        self.during(rank, 12, (40_000_003, 1), "", self.now[rank] + time)
    }

    /// The sender goes on at once.
    pub fn message(&mut self, from: usize, to: usize, bytes: u64) -> &mut Self {
        let arrival = (self.now[to] + self.latency.min(1)).max(self.now[from] + self.latency);
        self.transfer(from, to, bytes, ("Send", self.now[from]), arrival)
    }

    pub fn synchronous_message(&mut self, from: usize, to: usize, bytes: u64) -> &mut Self {
        let arrival = self.now[to].max(self.now[from]) + self.latency;
        self.transfer(from, to, bytes, ("Ssend", arrival), arrival)
    }

    fn transfer(&mut self, from: usize, to: usize, bytes: u64, send: (&str, i64), arrival: i64) -> &mut Self {
        let end = |rank: usize, last: i64| {
            format!("0:1:{}:1:{}:{}", rank + 1, self.clock(rank, self.now[rank]), self.clock(rank, last))
        };
        let line = format!("3:{}:{}:{bytes}:0\n", end(from, send.1), end(to, arrival));
        self.records += &line;
        self.call(from, send.0, "", send.1).call(to, "Recv", "", arrival)
    }

    /// Each rank leaves as soon as those that it needs have come.
    pub fn collective(&mut self, name: &str, root: usize) -> &mut Self {
        let enters = self.now.clone();
        for rank in 0..enters.len() {
            let needed = match name {
                "Bcast" => &enters[root..=root],
                "Reduce" if rank != root => &[],
                "Scan" => &enters[..rank],
                _ => &enters[..],
            };
            let end = needed.iter().fold(enters[rank], |end, &enter| end.max(enter)) + self.latency;
            self.call(
                rank,
                name,
                if rank == root && name != "Finalize" { ":50100004:1:50100003:1" } else { ":50100004:1" },
                end,
            );
        }
        self
    }

    pub fn text(&self) -> String {
        let (ranks, end) = (self.now.len(), self.now.iter().max().unwrap());
        let (tasks, members) = (vec!["1:0"; ranks].join(","), (1..=ranks).map(|task| format!(":{task}")));
        let communicator = format!("c:1:1:{ranks}{}", members.collect::<String>());
        format!("#Paraver (01/01/2026 at 00:00):{end}_ns:0:1:{ranks}({tasks}),1\n{communicator}\n{}", self.records)
    }

    pub fn folder(&self) -> Folder {
        let values: String = self.functions.iter().zip(1..).map(|(name, value)| format!("{value} {name}\n")).collect();
        let pcf = format!("EVENT_TYPE\n0 60000019 User function\nVALUES\n{values}");
        Folder::with(&[("t.prv", self.text().as_bytes()), ("t.pcf", pcf.as_bytes())])
    }

    pub fn open(&self) -> Trace {
        self.folder().open("t.prv")
    }

    /// The case that `docs/waits.md` works through, in microseconds.
    pub fn worked_case() -> Self {
        let mut run = Self::new(3);
        run.work(0, "f", 3_000).work(1, "f", 1_000).work(2, "f", 1_000);
        run.message(0, 1, 8).message(1, 2, 8).work(2, "g", 1_000);
        run
    }
}
