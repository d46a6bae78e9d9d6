//! Writes one run in two formats at once: as the records of a `.prv`, and as a script for the OTF2 library.

use std::fmt::Write;

/// Extrae's type, value and state for each call.
const CALLS: [(&str, u32, i64, u32); 27] = [
    ("Send", 1, 1, 4),
    ("Recv", 1, 2, 3),
    ("Isend", 1, 3, 10),
    ("Irecv", 1, 4, 11),
    ("Wait", 1, 5, 8),
    ("Waitall", 1, 6, 8),
    ("Ssend", 1, 34, 4),
    ("Test", 1, 39, 6),
    ("Sendrecv", 1, 41, 16),
    ("Probe", 1, 61, 6),
    ("Bcast", 2, 7, 13),
    ("Barrier", 2, 8, 5),
    ("Reduce", 2, 9, 13),
    ("Allreduce", 2, 10, 13),
    ("Alltoall", 2, 11, 13),
    ("Alltoallv", 2, 12, 13),
    ("Gather", 2, 13, 13),
    ("Scatter", 2, 15, 13),
    ("Scan", 2, 30, 13),
    ("Iallreduce", 2, 155, 13),
    ("Neighbor_alltoall", 2, 178, 13),
    ("Comm_dup", 3, 22, 15),
    ("Init", 3, 31, 15),
    ("Finalize", 3, 32, 15),
    ("Win_fence", 4, 68, 20),
    ("File_write_all", 5, 146, 12),
    ("File_write", 5, 145, 12),
];

const FUNCTIONS: [&str; 3] = ["solve", "update", "setup"];

/// A row is a rank or, if there is one process, a thread.
pub struct Recorder {
    pub now: Vec<i64>,
    is_team: bool,
    records: Vec<(i64, String)>,
    script: String,
}

impl Recorder {
    pub fn new(rows: usize, is_team: bool) -> Self {
        Self { now: vec![0; rows], is_team, records: Vec::new(), script: String::new() }
    }

    pub fn end(&self) -> i64 {
        *self.now.iter().max().unwrap()
    }

    fn id(&self, row: usize) -> String {
        if self.is_team { format!("0:1:1:{}", row + 1) } else { format!("0:1:{}:1", row + 1) }
    }

    /// Only in the `.prv`.
    pub fn event(&mut self, row: usize, pairs: &str) -> &mut Self {
        self.records.push((self.now[row], format!("2:{}:{}:{pairs}", self.id(row), self.now[row])));
        self
    }

    /// Moves the row on, in a state of the `.prv`.
    pub fn until(&mut self, row: usize, state: u32, end: i64) -> &mut Self {
        let start = std::mem::replace(&mut self.now[row], end);
        assert!(start <= end);
        self.records.extend((start < end).then(|| (start, format!("1:{}:{start}:{end}:{state}", self.id(row)))));
        self
    }

    /// Only in the `.prv`. Each end is a row, when it starts and when it is done.
    pub fn message(&mut self, from: (usize, i64, i64), to: (usize, i64, i64), bytes: u64) {
        let [sent, received] = [from, to].map(|(row, start, end)| format!("{}:{start}:{end}", self.id(row)));
        self.records.push((from.1, format!("3:{sent}:{received}:{bytes}:0")));
    }

    /// Only in OTF2: a record like `MpiSend(1, 0, 0, 8)`, which gets the row's time.
    pub fn record(&mut self, row: usize, record: &str) -> &mut Self {
        let (kind, fields) = record.split_once('(').unwrap();
        writeln!(self.script, "r[{row}].{kind}({}, {fields}", self.now[row]).unwrap();
        self
    }

    /// `arguments` are further pairs of its Paraver event.
    pub fn enter_call(&mut self, row: usize, call: &str, arguments: &str) -> &mut Self {
        let &(_, kind, value, _) = CALLS.iter().find(|it| it.0 == call).unwrap();
        self.event(row, &format!("{}:{value}{arguments}", 50_000_000 + kind))
            .record(row, &format!("Enter(f['{call}'])"))
    }

    /// The OTF2 `records` are written just before it ends.
    pub fn leave_call(&mut self, row: usize, call: &str, end: i64, records: &[String]) -> &mut Self {
        let &(_, kind, _, state) = CALLS.iter().find(|it| it.0 == call).unwrap();
        self.until(row, state, end).event(row, &format!("{}:0", 50_000_000 + kind));
        records.iter().for_each(|record| _ = self.record(row, record));
        self.record(row, &format!("Leave(f['{call}'])"))
    }

    pub fn call(&mut self, row: usize, call: &str, end: i64, records: &[String]) -> &mut Self {
        self.enter_call(row, call, "").leave_call(row, call, end, records)
    }

    pub fn work(&mut self, row: usize, function: &str, time: i64) -> &mut Self {
        let value = FUNCTIONS.iter().position(|&it| it == function).unwrap() + 1;
        self.event(row, &format!("60000019:{value}")).record(row, &format!("Enter(f['{function}'])"));
        self.until(row, 1, self.now[row] + time)
            .event(row, "60000019:0")
            .record(row, &format!("Leave(f['{function}'])"))
    }

    pub fn flush(&mut self, row: usize, time: i64) -> &mut Self {
        let end = self.now[row] + time;
        self.event(row, "40000003:1").record(row, &format!("BufferFlush({end})"));
        self.until(row, 12, end).event(row, "40000003:0")
    }

    pub fn prv(&self) -> String {
        let (rows, mut records) = (self.now.len(), self.records.clone());
        let members: String = (1..=rows).map(|task| format!(":{task}")).collect();
        let tasks = match self.is_team {
            true => format!("1({rows}:0),0\n"),
            false => format!("{rows}({}),1\nc:1:1:{rows}{members}\n", vec!["1:0"; rows].join(",")),
        };
        records.sort_by_key(|record| record.0);
        let header = format!("#Paraver (01/01/2026 at 00:00):{}_ns:0:1:{tasks}", self.end());
        records.into_iter().fold(header, |text, (_, record)| text + &record + "\n")
    }

    pub fn pcf(&self) -> String {
        let values: String = FUNCTIONS.iter().zip(1..).map(|(name, value)| format!("{value} {name}\n")).collect();
        format!(
            "EVENT_TYPE\n0 60000019 User function\nVALUES\n{values}\nEVENT_TYPE\n0 60000018 Region\nVALUES\n1 parallel\n"
        )
    }

    pub fn otf2_script(&self) -> String {
        let (rows, calls) = (self.now.len(), CALLS.map(|call| call.0));
        let locations = match self.is_team {
            true => format!("a.ranks(1) + [a.location(it, 1, f'Thread {{it}}') for it in range(1, {rows})]"),
            false => format!("a.ranks({rows})"),
        };
        format!(
            "a = Archive(length={})\nr = {locations}\n\
             f = {{it: a.region('MPI_' + it, MPI) for it in {calls:?}}} | {{it: a.region(it) for it in {FUNCTIONS:?}}}\n\
             f |= {{it: a.region(it, OPENMP, role) for it, role in [('parallel', 5), ('barrier', 16), ('critical', 12)]}}\n\
             {}a.close()\n",
            self.end(),
            self.script
        )
    }
}
