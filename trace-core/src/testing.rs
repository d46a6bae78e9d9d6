//! Seeded random traces, as text and as the records that the text should give.

use std::fmt::Write;
use std::fs::File;
use std::path::Path;

use fastrand::Rng;

use crate::format::{Import, Source, paraver};
use crate::model::{Event, EventType, Message, Outline, State, Time};
use crate::platform::peers::Peers;
use crate::store::{self, Draft, Store};
use crate::{Progress, Result};

pub const EVENT_TYPES: [EventType; 5] = [0, 7, 50_000_001, 50_000_002, u32::MAX];

pub struct RandomTrace {
    pub text: String,
    /// For each thread, in the order of the text.
    pub states: Vec<Vec<State>>,
    pub events: Vec<Vec<Event>>,
    /// In the order of the text, with that place as their `order`.
    pub messages: Vec<Message>,
}

impl RandomTrace {
    /// Seeds differ in the number of threads, the size of the times, and in whether the records are sorted.
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let tasks: Vec<u32> = (0..[1, 3, 90][random.usize(..3)]).map(|_| random.u32(1..4)).collect();
        let places: Vec<String> = tasks
            .iter()
            .zip(1..)
            .flat_map(|(&threads, task)| (1..=threads).map(move |it| format!("1:{task}:{it}")))
            .collect();
        let layout: Vec<String> = tasks.iter().map(|threads| format!("{threads}:1")).collect();
        let mut trace = Self {
            text: format!("#Paraver (01/01/2026 at 00:00):1_ns:1(4):1:{}({})\n", tasks.len(), layout.join(",")),
            states: vec![Vec::new(); places.len()],
            events: vec![Vec::new(); places.len()],
            messages: Vec::new(),
        };
        let (origin, stride) = [(0, 2), (0, 100_000), (95_000_000_000_000_000, 1_000)][random.usize(..3)];
        let sorted = random.bool();
        let mut now: Time = origin;
        for _ in 0..random.usize(..1_500) {
            now = if sorted { now + random.i64(0..stride) } else { origin + random.i64(0..stride * 50) };
            trace.add_record(&mut random, &places, now, stride);
        }
        trace
    }

    fn add_record(&mut self, random: &mut Rng, places: &[String], time: Time, stride: Time) {
        let (thread, cpu) = (random.usize(..places.len()), random.u32(..5));
        let place = &places[thread];
        let near = |random: &mut Rng| (time + random.i64(-stride..stride * 9)).max(0);
        let value = |random: &mut Rng| if random.u8(..10) == 0 { random.i64(..) } else { random.i64(0..5) };
        match random.u8(..3) {
            0 => {
                let state = State { start: time, end: near(random), value: value(random), cpu };
                writeln!(self.text, "1:{cpu}:{place}:{time}:{}:{}", state.end, state.value).unwrap();
                self.states[thread].push(state);
            }
            1 => {
                write!(self.text, "2:{cpu}:{place}:{time}").unwrap();
                for _ in 0..random.usize(1..5) {
                    let event =
                        Event { time, value: value(random), event_type: random.choice(EVENT_TYPES).unwrap(), cpu };
                    write!(self.text, ":{}:{}", event.event_type, event.value as u64).unwrap();
                    self.events[thread].push(event);
                }
                self.text.push('\n');
            }
            _ => {
                let (receiver, receiver_cpu) = (random.usize(..places.len()), random.u32(..5));
                let [physical_send, logical_receive, physical_receive] = [(); 3].map(|()| near(random));
                let (bytes, tag) = (random.i64(0..1 << 40), value(random));
                let to = format!("{receiver_cpu}:{}:{logical_receive}:{physical_receive}", places[receiver]);
                writeln!(self.text, "3:{cpu}:{place}:{time}:{physical_send}:{to}:{bytes}:{tag}").unwrap();
                self.messages.push(Message {
                    sender: thread as u32,
                    receiver: receiver as u32,
                    logical_send: time,
                    physical_send,
                    logical_receive,
                    physical_receive,
                    bytes,
                    tag,
                    sender_cpu: cpu,
                    receiver_cpu,
                    order: self.messages.len() as u64,
                });
            }
        }
    }
}

/// Imports a `.prv` in chunks of `chunk_bytes`, so that a small text makes many segments.
pub fn store_of(text: &str, chunk_bytes: usize) -> Store {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.prv");
    std::fs::write(&path, text).unwrap();
    let (source, file) = (Source::locate(&path).unwrap(), tempfile::tempfile().unwrap());
    imported(&file, &path, |import| paraver::read(&source.file, chunk_bytes, import)).unwrap();
    crate::format::open_store(&file, &path).unwrap()
}

/// Has one process write a store into `file`.
pub fn imported(file: &File, path: &Path, read: impl FnOnce(&Import) -> Result<Outline>) -> Result<()> {
    let (peers, progress) = (&Peers::default(), &Progress::default());
    store::import(Some(Draft::new(file, path)), peers, String::new(), |sink| read(&Import { sink, progress, peers }))
}
