//! Which records a cut keeps. Each decision rests on the records before it, so their order in the file matters.
//! The rules are Paraver's even where they surprise, since tools compute their metrics from the result.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::open_events::OpenEvents;
use crate::format::paraver::edit::options::CutterOptions;
use crate::format::paraver::{Line, LineKind, write_fields};
use crate::model::Labels;

/// Application, task and thread.
type ThreadId = [i64; 3];

/// A thread that has reached the cut.
#[derive(Default)]
struct Thread {
    cpu: i64,
    /// The time of its latest events or the end of its latest state, whichever the file has last.
    reached: i64,
    /// The end of its latest state, before any clipping.
    state_end: i64,
    /// Whether its latest state was kept, as opposed to missing or removed.
    has_state: bool,
    /// Whether it has met the state that ends the cut for it.
    is_finished: bool,
    open: OpenEvents,
}

pub struct Selection<'a> {
    options: &'a CutterOptions,
    labels: &'a Labels,
    /// The cut includes both.
    start: i64,
    end: i64,
    threads: BTreeMap<ThreadId, Thread>,
    threads_past_end: usize,
    is_past_end: bool,
    extent: Option<(i64, i64)>,
}

impl<'a> Selection<'a> {
    pub fn new(options: &'a CutterOptions, start: i64, end: i64, labels: &'a Labels) -> Self {
        let threads = BTreeMap::new();
        Self { options, labels, start, end, threads, threads_past_end: 0, is_past_end: false, extent: None }
    }

    /// Whether the line stays. Its fields are changed to what should be written.
    pub fn keeps(&mut self, line: &mut Line) -> bool {
        match (line.kind, &mut line.fields[..]) {
            (LineKind::State, &mut [_, cpu, application, task, thread, start, ref mut end, _]) => {
                let times = self.has_task(task).then(|| self.state([application, task, thread], cpu, start, *end));
                let Some((start, clipped_end)) = times.flatten() else { return false };
                *end = clipped_end;
                line.fields[5] = start;
                true
            }
            (LineKind::Events, &mut [_, cpu, application, task, thread, time, ref mut pairs @ ..]) => {
                let id = [application, task, thread];
                let is_kept = self.has_task(task) && self.keeps_events(id, time);
                if is_kept {
                    self.add_events(id, cpu, time, pairs);
                }
                is_kept
            }
            (LineKind::Message, &mut [_, _, _, from, _, send, sent, _, _, to, _, receive, received, _, _]) => {
                (self.has_task(from) || self.has_task(to)) && self.message([send, sent, receive, received])
            }
            _ => true,
        }
    }

    /// Whether the rest of the file need not be read.
    pub fn is_over(&self) -> bool {
        self.is_past_end || (!self.threads.is_empty() && self.threads_past_end == self.threads.len())
    }

    /// The earliest and the latest time that was kept.
    pub fn extent(&self) -> Option<(i64, i64)> {
        self.extent
    }

    /// Writes a 0 for every event type that a thread has left open.
    pub fn close_events(&self, out: &mut impl Write) -> io::Result<()> {
        let last = self.extent.map_or(0, |(_, last)| last);
        let time = if self.options.remove_last_states { last } else { last.max(self.end) };
        for (&[application, task, place], thread) in &self.threads {
            for types in thread.open.closing_records() {
                let pairs = types.into_iter().flat_map(|event_type| [event_type, 0]);
                write_fields([2, thread.cpu, application, task, place, time].into_iter().chain(pairs), out)?;
            }
        }
        Ok(())
    }

    fn has_task(&self, task: i64) -> bool {
        self.options.tasks.is_empty() || self.options.tasks.iter().any(|tasks| tasks.contains(&task))
    }

    /// The start and end to write, if the state stays.
    fn state(&mut self, id: ThreadId, cpu: i64, start: i64, written_end: i64) -> Option<(i64, i64)> {
        let options = self.options;
        let end = if written_end < 0 { i64::MAX } else { written_end };
        let crosses_start = start < self.start;
        let crosses_end = start < self.end && end > self.end;
        let new_thread = || Thread { cpu, ..Thread::default() };
        if end <= self.start {
            return None;
        }
        if crosses_start && end > self.end && (options.remove_first_states || options.remove_last_states) {
            self.threads.entry(id).or_insert_with(new_thread).has_state = false;
            return None;
        }
        if crosses_start && options.remove_first_states {
            return None;
        }
        if (crosses_end && options.remove_last_states) || (start > self.end && options.original_time) {
            if let Some(thread) = self.threads.get_mut(&id).filter(|thread| !thread.is_finished) {
                thread.is_finished = true;
                self.threads_past_end += 1;
            }
            return None;
        }
        if start > self.end {
            self.is_past_end = true;
            return None;
        }

        let kept = if options.break_states { (start.max(self.start), end.min(self.end)) } else { (start, written_end) };
        let thread = self.threads.entry(id).or_insert_with(new_thread);
        thread.has_state = true;
        thread.state_end = end;
        thread.reached = if kept.1 < 0 { end } else { kept.1 };
        thread.is_finished |= crosses_end && options.keep_boundary_events;
        self.extend(kept.0, kept.1);
        Some(kept)
    }

    fn keeps_events(&self, id: ThreadId, time: i64) -> bool {
        let options = self.options;
        let Some(thread) = self.threads.get(&id) else {
            return !options.remove_first_states && (self.start..=self.end).contains(&time);
        };
        let is_before_end = if thread.is_finished && time != thread.state_end {
            options.keep_boundary_events && !options.remove_last_states && time < thread.state_end
        } else {
            time <= self.end
        };
        let is_after_start = time >= self.start
            || (options.keep_boundary_events && thread.reached >= self.start)
            || (!thread.has_state && self.extent.is_some_and(|(first, _)| time >= first));
        is_before_end && is_after_start
    }

    fn add_events(&mut self, id: ThreadId, cpu: i64, time: i64, pairs: &mut [i64]) {
        self.extend(time, time);
        let thread = self.threads.entry(id).or_default();
        (thread.reached, thread.cpu) = (time, cpu);
        for [event_type, value] in pairs.as_chunks_mut().0 {
            *value = thread.open.add(*event_type, *value, self.labels);
        }
    }

    /// Takes the logical and physical send, and the logical and physical receive.
    fn message(&mut self, times: [i64; 4]) -> bool {
        let [send, sent, receive, received] = times;
        if send.min(receive) < self.start {
            return false;
        }
        self.is_past_end = send > self.end && !self.options.original_time;
        let is_kept = !self.is_past_end && sent.max(received) <= self.end;
        if is_kept {
            times.into_iter().for_each(|time| self.extend(time, time));
        }
        is_kept
    }

    fn extend(&mut self, start: i64, end: i64) {
        let (first, last) = self.extent.unwrap_or((start, start));
        self.extent = Some((first.min(start), last.max(end)));
    }
}
