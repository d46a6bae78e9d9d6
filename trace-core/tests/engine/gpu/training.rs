//! Simulates four ranks that train a model, and writes what PyTorch's profiler would. Times are microseconds.

use serde_json::{Value, json};
use trace_core::Trace;

use crate::common::Folder;

#[derive(Clone, Copy)]
pub struct Training {
    pub load: i64,
    /// What rank 2 takes longer to load, and for each kernel.
    pub slow_load: i64,
    pub slow_kernel: i64,
    pub collective: i64,
    /// In each step.
    pub syncs: i64,
    pub tiny: i64,
    /// By how much each rank's clock is ahead of the one before.
    pub skew: i64,
}

impl Default for Training {
    fn default() -> Self {
        Self { load: 100, slow_load: 0, slow_kernel: 0, collective: 30, syncs: 0, tiny: 0, skew: 0 }
    }
}

#[derive(Default)]
struct Rank {
    events: Vec<Value>,
    host: i64,
    device: i64,
}

impl Rank {
    fn add(&mut self, category: &str, name: &str, [start, end]: [i64; 2], arguments: Value) {
        let (pid, tid) = if category == "kernel" { (0, 7) } else { (9, 9) };
        self.events.push(json!({"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": start, "dur": end - start, "args": arguments}));
    }

    /// Returns the launch's id, and when its work starts.
    fn launch(&mut self) -> (usize, i64) {
        let id = self.events.len();
        self.add("cuda_runtime", "cudaLaunchKernel", [self.host, self.host + 5], json!({"correlation": id}));
        self.host += 5;
        (id, (self.host + 2).max(self.device + 2))
    }

    fn run(&mut self, name: &str, (id, start): (usize, i64), end: i64) {
        self.add("kernel", name, [start, end], json!({"correlation": id, "grid": 128}));
        self.device = end;
    }

    fn launch_and_run(&mut self, name: &str, length: i64) {
        let launch = self.launch();
        self.run(name, launch, launch.1 + length);
    }

    fn synchronise(&mut self) {
        let (start, id) = (self.host, self.events.len());
        self.host = self.host.max(self.device) + 3;
        self.add("cuda_runtime", "cudaStreamSynchronize", [start, self.host], json!({"correlation": id}));
    }
}

impl Training {
    pub fn open(self) -> Trace {
        let mut ranks: [Rank; 4] = Default::default();
        for step in 1..=10 {
            let starts = ranks.each_ref().map(|rank| rank.host);
            let mut launches = Vec::new();
            for (rank, is_slow) in ranks.iter_mut().zip([0, 0, 1, 0]) {
                let loaded = rank.host + self.load + is_slow * self.slow_load;
                rank.add("user_annotation", "load", [rank.host, loaded], json!({}));
                rank.host = loaded;
                (0..self.tiny).for_each(|_| rank.launch_and_run("add", 0));
                (0..5).for_each(|_| rank.launch_and_run("gemm", 1_000 + is_slow * self.slow_kernel));
                launches.push(rank.launch());
            }
            let end = launches.iter().map(|it| it.1).max().unwrap() + self.collective;
            for ((rank, launch), start) in ranks.iter_mut().zip(launches).zip(starts) {
                rank.run("ncclDevKernel_AllReduce", launch, end);
                (0..self.syncs.max((step == 10).into())).for_each(|_| rank.synchronise());
                rank.add("user_annotation", &format!("ProfilerStep#{step}"), [start, rank.host], json!({}));
            }
        }
        let folder = Folder::with(&[("settings.json", b"{\"batch\": 32}")]);
        for (rank, number) in ranks.into_iter().zip(0..) {
            let (base, events) = (1_700_000_000_000_000_000 + number * self.skew * 1_000, Value::from(rank.events));
            let text = format!(
                r#"{{"distributedInfo": {{"rank": {number}}}, "traceEvents": {events}, "baseTimeNanoseconds": {base}}}"#
            );
            // The names are in the other order.
            std::fs::write(folder.path(&format!("worker{}.json", 9 - number)), text).unwrap();
        }
        folder.open("")
    }
}
