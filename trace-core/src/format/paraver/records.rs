//! The lines after the header. Applications, tasks, threads and CPUs count from 1.
//!
//! ```text
//! 1:CPU:APPLICATION:TASK:THREAD:START:END:STATE
//! 2:CPU:APPLICATION:TASK:THREAD:TIME:TYPE:VALUE[:TYPE:VALUE…]
//! 3:CPU:APPLICATION:TASK:THREAD:LOGICAL:PHYSICAL:CPU:APPLICATION:TASK:THREAD:LOGICAL:PHYSICAL:BYTES:TAG
//! c:APPLICATION:ID:SIZE:TASK…
//! ```

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::chunks::Chunk;
use super::damage::Damage;
use super::fields::{split_any, split_plain};
use super::vector::{Scanner, WINDOW_BYTES};
use crate::model::{Batch, Communicator, EventType, Level, MAX_TIME, Message, Outline, Pair, State, Time, TimeRange};

/// Why a line was skipped.
type Cause = &'static str;

const NOT_NUMBERS: Cause = "the line is not a record";
const WRONG_LENGTH: Cause = "the record is cut off or has the wrong number of fields";
const UNKNOWN_KIND: Cause = "the record is of an unknown kind";
const UNKNOWN_THREAD: Cause = "the record names a thread that the header lacks";
const BAD_TIME: Cause = "the record's time is negative or past 73 years";
const BAD_NUMBER: Cause = "the record's event type or CPU is negative or past 32 bits";

/// What a segment of the text held besides its records.
#[derive(Default, Serialize, Deserialize)]
pub struct SegmentReport {
    pub index: u32,
    pub lines: u64,
    pub damage: Damage,
    pub communicators: Vec<Communicator>,
    /// The range of the last note that a cutter has left.
    pub cut: Option<TimeRange>,
    /// How many states end before they begin, and the line of the first.
    pub backward_states: u64,
    pub first_backward_state: Option<u64>,
    /// What ended its text early.
    pub cut_short: Option<String>,
}

pub struct RecordParser<'a> {
    outline: &'a Outline,
    batch: &'a mut Batch,
    /// The latest time in the source's unit.
    latest: i64,
    scanner: Scanner,
    report: SegmentReport,
}

impl<'a> RecordParser<'a> {
    pub fn new(outline: &'a Outline, batch: &'a mut Batch) -> Self {
        Self {
            outline,
            batch,
            latest: MAX_TIME / outline.source_unit_ns,
            scanner: Scanner::default(),
            report: SegmentReport::default(),
        }
    }

    /// Reads each part of the chunk in the fastest of three ways that can: many lines at once, one plain line,
    /// or any line.
    pub fn parse(&mut self, chunk: &Chunk) {
        let text = &chunk.padded[..chunk.len];
        let (mut scanner, mut fields) = (std::mem::take(&mut self.scanner), Vec::new());
        let mut start = 0;
        while start < text.len() {
            if let Some(next) = scanner.scan(text, start) {
                scanner.lines().for_each(|fields| self.add_scanned_line(fields));
                start = next;
            } else {
                // The first line only lacks the bytes before it.
                let end = text.len().min(if start == 0 { 1 } else { start + WINDOW_BYTES });
                while start < end {
                    start = self.add_line(chunk, start, &mut fields);
                }
            }
        }
        self.scanner = scanner;
    }

    pub fn finish(self) -> SegmentReport {
        SegmentReport { index: self.batch.index, ..self.report }
    }

    #[inline]
    fn add_scanned_line(&mut self, fields: &[i64]) {
        self.report.lines += 1;
        if let Err(cause) = self.add_record(fields) {
            let line: Vec<String> = fields.iter().map(i64::to_string).collect();
            self.report.damage.skip(self.report.lines, cause, line.join(":").as_bytes());
        }
    }

    /// Returns where the next line starts.
    fn add_line(&mut self, chunk: &Chunk, start: usize, fields: &mut Vec<i64>) -> usize {
        let text = &chunk.padded[..chunk.len];
        self.report.lines += 1;
        let (next, outcome) = match split_plain(&chunk.padded, start, fields) {
            Some(next) => (next, self.add_record(fields)),
            None => {
                let next = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |end| start + end + 1);
                (next, self.add_unusual_line(text[start..next].trim_ascii(), fields))
            }
        };
        if let Err(cause) = outcome {
            self.report.damage.skip(self.report.lines, cause, &text[start..next]);
        }
        next
    }

    fn add_unusual_line(&mut self, line: &[u8], fields: &mut Vec<i64>) -> Result<(), Cause> {
        match line {
            // `i` describes an intercommunicator, on which no view depends.
            [] | [b'i' | b'I', b':', ..] => Ok(()),
            [b'#', comment @ ..] => {
                self.report.cut = self.cut_in(comment).or(self.report.cut);
                Ok(())
            }
            [b'c' | b'C', b':', rest @ ..] => {
                split_any(rest, fields).ok_or(NOT_NUMBERS)?;
                self.add_communicator(fields)
            }
            _ => {
                split_any(line, fields).ok_or(NOT_NUMBERS)?;
                self.add_record(fields)
            }
        }
    }

    #[inline]
    fn add_record(&mut self, fields: &[i64]) -> Result<(), Cause> {
        match *fields {
            [1, cpu, application, task, thread, start, end, value] => {
                let end = if end == -1 { end } else { self.time(end)? };
                let state = State { start: self.time(start)?, end, value, cpu: narrow(cpu)? };
                self.batch.add_state(self.thread(application, task, thread)?, state);
                if (0..state.start).contains(&state.end) {
                    self.report.backward_states += 1;
                    self.report.first_backward_state.get_or_insert(self.report.lines);
                }
            }
            [2, cpu, application, task, thread, time, ref pairs @ ..] => {
                let (pairs, []) = pairs.as_chunks::<2>() else { return Err(WRONG_LENGTH) };
                if pairs.is_empty() {
                    return Err(WRONG_LENGTH);
                }
                narrow(pairs.iter().fold(0, |bits, [event_type, _]| bits | event_type))?;
                let pairs =
                    pairs.iter().map(|&[event_type, value]| Pair { event_type: event_type as EventType, value });
                self.batch.add_events(self.thread(application, task, thread)?, narrow(cpu)?, self.time(time)?, pairs);
            }
            [3, ref ends @ .., bytes, tag] if ends.len() == 12 => {
                let (from, to) = ends.split_at(6);
                self.batch.add_message(Message {
                    sender_cpu: narrow(from[0])?,
                    sender: self.thread(from[1], from[2], from[3])?,
                    logical_send: self.time(from[4])?,
                    physical_send: self.time(from[5])?,
                    receiver_cpu: narrow(to[0])?,
                    receiver: self.thread(to[1], to[2], to[3])?,
                    logical_receive: self.time(to[4])?,
                    physical_receive: self.time(to[5])?,
                    bytes,
                    tag,
                    order: 0,
                });
            }
            [1..=3, ..] => return Err(WRONG_LENGTH),
            // An early form of collective record, which Paraver ignores too.
            [4, ..] => {}
            _ => return Err(UNKNOWN_KIND),
        }
        Ok(())
    }

    /// From `DATE:CUTTER:ORIGINAL:"NAME":OFFSET:START:END`. The offset has been taken off every time.
    fn cut_in(&self, comment: &[u8]) -> Option<TimeRange> {
        memchr::memmem::find(comment, b":CUTTER:")?;
        let mut numbers = comment.rsplit(|&byte| byte == b':').map(|it| str::from_utf8(it).ok()?.parse::<i64>().ok());
        let (end, start, offset) = (numbers.next()??, numbers.next()??, numbers.next()??);
        let time = |it: i64| self.time(it.saturating_sub(offset).clamp(0, self.latest)).ok();
        Some(TimeRange::new(time(start)?, time(end)?))
    }

    fn add_communicator(&mut self, fields: &[i64]) -> Result<(), Cause> {
        let [application, id, size, ref members @ ..] = *fields else { return Err(WRONG_LENGTH) };
        if size != members.len() as i64 {
            return Err(WRONG_LENGTH);
        }
        let application = nth(0..self.outline.hierarchy.rows(Level::Application), application)?;
        let all_tasks = self.outline.hierarchy.children(Level::Application, application);
        // Old traces write MPI_COMM_SELF with the member -1, and cut ones keep members that were removed.
        let tasks = members.iter().filter_map(|&task| nth(all_tasks.clone(), task).ok()).collect();
        self.report.communicators.push(Communicator { application, id, tasks, is_between_groups: false });
        Ok(())
    }

    #[inline]
    fn thread(&self, application: i64, task: i64, thread: i64) -> Result<u32, Cause> {
        let hierarchy = &self.outline.hierarchy;
        let application = nth(0..hierarchy.rows(Level::Application), application)?;
        let task = nth(hierarchy.children(Level::Application, application), task)?;
        nth(hierarchy.children(Level::Task, task), thread)
    }

    #[inline]
    fn time(&self, time: i64) -> Result<Time, Cause> {
        if (0..=self.latest).contains(&time) { Ok(time * self.outline.source_unit_ns) } else { Err(BAD_TIME) }
    }
}

#[inline]
fn narrow(number: i64) -> Result<u32, Cause> {
    u32::try_from(number).map_err(|_| BAD_NUMBER)
}

/// The row at `place` in `rows`, counting from 1.
#[inline]
fn nth(rows: Range<u32>, place: i64) -> Result<u32, Cause> {
    if (1..=i64::from(rows.end - rows.start)).contains(&place) {
        Ok(rows.start + place as u32 - 1)
    } else {
        Err(UNKNOWN_THREAD)
    }
}
