//! From the tables of one export to processes, tracks and spans.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::database::{Database, Row};
use super::mpi::Call;
use crate::format::capture::{Capture, Class, Moment, NO_ID, Process, Span, TrackKey, push_argument, step_in_name};
use crate::format::devices;
use crate::model::{StreamId, Time, TrackKind};
use crate::{Error, Result};

/// The types of `NVTX_EVENTS`.
const MARK: i64 = 34;
const THREAD_NAME: i64 = 39;
const NESTED_RANGE: i64 = 59;
const FREE_RANGE: i64 = 60;

/// The `syncType` of a call that waits for one stream.
const STREAM_SYNC: i64 = 3;

const KERNELS: &str = "CUPTI_ACTIVITY_KIND_KERNEL";
const COPIES: &str = "CUPTI_ACTIVITY_KIND_MEMCPY";
const FILLS: &str = "CUPTI_ACTIVITY_KIND_MEMSET";

/// A global id has the thread in its lowest 24 bits, and the process above.
const THREAD_BITS: u32 = 24;

struct Reader<'a> {
    capture: &'a mut Capture,
    file_name: &'a str,
    origin: Time,
    strings: FxHashMap<i64, String>,
    /// These three are by the global id without its thread.
    ranks: FxHashMap<i64, u32>,
    processes: FxHashMap<i64, usize>,
    devices: BTreeSet<(i64, i64)>,
    thread_names: FxHashMap<i64, String>,
    tracks: FxHashMap<(i64, TrackKind, StreamId), usize>,
}

pub fn read(database: &Database, file_name: &str, capture: &mut Capture, calls: &mut Vec<Call>) -> Result<()> {
    let (strings, ranks, processes, devices, thread_names, tracks) = Default::default();
    let mut reader = Reader { capture, file_name, origin: 0, strings, ranks, processes, devices, thread_names, tracks };
    if !database.for_each("StringIds", &["id", "value"], |row| reader.strings.extend(row.number(0).zip(row.text(1))))? {
        return Err(Error::bad_input(
            &database.path,
            "this database is no export of Nsight Systems: it has no table StringIds",
        ));
    }
    reader.read_names(database)?;
    reader.read_host(database)?;
    reader.read_mpi(database, calls)?;
    reader.read_devices(database)?;
    if reader.processes.len() > 1 {
        reader
            .processes
            .iter()
            .for_each(|(id, &it)| reader.capture.processes[it].name += &format!(" {}", id & 0xff_ffff));
    }
    Ok(())
}

impl Reader<'_> {
    fn read_names(&mut self, database: &Database) -> Result<()> {
        database.for_each("TARGET_INFO_SESSION_START_TIME", &["utcEpochNs"], |row| {
            self.origin = row.number(0).unwrap_or(0)
        })?;
        database.for_each("ThreadNames", &["globalTid", "nameId"], |row| {
            self.thread_names.extend(row.number(0).zip(self.string(&row, 1)))
        })?;
        database.for_each("NVTX_EVENTS", &["eventType", "globalTid", "text"], |row| {
            if let (Some(THREAD_NAME), Some(thread)) = (row.number(0), row.number(1)) {
                let rank = row.text(2).and_then(|name| name.strip_prefix("MPI Rank ")?.parse().ok());
                self.ranks.extend(rank.map(|rank| (thread >> THREAD_BITS, rank)));
                self.thread_names.extend(row.text(2).map(|name| (thread, name)));
            }
        })?;
        database.for_each("MPI_RANKS", &["globalTid", "rank"], |row| {
            self.ranks
                .extend(row.number(0).map(|it| it >> THREAD_BITS).zip(row.number(1).and_then(|it| it.try_into().ok())));
        })?;
        let device = |row: Row| self.devices.extend(row.number(0).map(|it| it >> THREAD_BITS).zip(row.number(1)));
        database.for_each(KERNELS, &["globalPid", "deviceId"], device).map(drop)
    }

    fn read_host(&mut self, database: &Database) -> Result<()> {
        let mut last = None;
        database.for_each(
            "CUPTI_ACTIVITY_KIND_RUNTIME",
            &["start", "end", "globalTid", "correlationId", "nameId"],
            |row| {
                let (name, id) = (self.string(&row, 4).unwrap_or_default(), row.number(3).unwrap_or(NO_ID));
                // With backtraces on, a call is listed twice, with and without its version.
                let call = Some((row.number(2), id, devices::call_name(&name).to_owned()));
                if id == NO_ID || call != last {
                    self.add(
                        &row,
                        TrackKind::Thread,
                        StreamId::default(),
                        (Class::DeviceCall, devices::call_name(&name)),
                        "",
                        id,
                    );
                }
                last = call;
            },
        )?;
        database.for_each(
            "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
            &["syncType", "globalPid", "correlationId", "streamId"],
            |row| {
                if let (Some(STREAM_SYNC), Some(process)) = (row.number(0), row.number(1)) {
                    let process = self.process(process);
                    self.capture.processes[process].awaited_streams.extend(row.number(2).zip(row.number(3)));
                }
            },
        )?;
        let range = |row: Row| {
            let text = row.text(4).or_else(|| self.string(&row, 5)).unwrap_or_default();
            // PyTorch adds an operator's numbers to its name, as in `aten::mm, seq = 3, op_id = 7, sizes = [[2, 2]]`.
            let (name, mut arguments) = (text.split_once(", ").filter(|it| it.1.contains(" = ")), String::new());
            name.and_then(|it| it.1.split_once("sizes = ")).inspect(|it| push_argument(&mut arguments, "sizes", it.1));
            let name = name.map_or(&*text, |it| it.0);
            let step = step_in_name(name.as_bytes()).map(|(word, step)| (Class::Step, &name[..word.len()], step));
            let (class, name, id) = step.unwrap_or((Class::Function, name, NO_ID));
            match row.number(3) {
                Some(NESTED_RANGE) => {
                    _ = self.add(&row, TrackKind::Thread, StreamId::default(), (class, name), &arguments, id)
                }
                Some(FREE_RANGE) => {
                    _ = self.add(&row, TrackKind::Annotations, StreamId::default(), (class, name), &arguments, id)
                }
                Some(MARK) if let Some((time, thread)) = row.number(0).zip(row.number(2)) => {
                    let (track, name) = (
                        self.track(thread, TrackKind::Thread, StreamId::default()),
                        self.capture.name(Class::Function, &text),
                    );
                    self.capture.tracks[track]
                        .moments
                        .push((time.saturating_add(self.origin), Moment::Instant(name, 0)));
                }
                _ => {}
            }
        };
        database.for_each("NVTX_EVENTS", &["start", "end", "globalTid", "eventType", "text", "textId"], range).map(drop)
    }

    fn read_mpi(&mut self, database: &Database, calls: &mut Vec<Call>) -> Result<()> {
        let columns = [
            "start",
            "end",
            "globalTid",
            "textId",
            "commHandle",
            "tag",
            "remoteRank",
            "rootRank",
            "size",
            "recvSize",
            "requestHandle",
        ];
        for table in ["MPI_P2P_EVENTS", "MPI_COLLECTIVES_EVENTS", "MPI_START_WAIT_EVENTS", "MPI_OTHER_EVENTS"] {
            let mut last = (None, None);
            database.for_each(table, &columns, |row| {
                let name = self.string(&row, 3).unwrap_or_default();
                // A call with several requests or messages has a row for each.
                let is_again =
                    std::mem::replace(&mut last, (row.number(0), row.number(2))) == (row.number(0), row.number(2));
                if !is_again {
                    self.add(&row, TrackKind::Thread, StreamId::default(), (Class::Function, &name), "", NO_ID);
                }
                let Some(((start, end), thread)) = self.times(&row).zip(row.number(2)) else { return };
                let [communicator, tag, partner, root, bytes, received, request] =
                    [4, 5, 6, 7, 8, 9, 10].map(|it| row.number(it));
                let (track, role) =
                    (self.track(thread, TrackKind::Thread, StreamId::default()), crate::format::calls::role(&name));
                calls.push(Call {
                    track,
                    start,
                    end,
                    role,
                    is_again,
                    communicator,
                    tag,
                    partner,
                    root,
                    bytes,
                    received,
                    request,
                });
            })?;
        }
        Ok(())
    }

    fn read_devices(&mut self, database: &Database) -> Result<()> {
        let columns = [
            "start",
            "end",
            "globalPid",
            "deviceId",
            "streamId",
            "correlationId",
            "demangledName",
            "shortName",
            "copyKind",
        ];
        let details = ["bytes", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ", "registersPerThread"];
        for table in [KERNELS, COPIES, FILLS] {
            database.for_each(table, &[&columns[..], &details].concat(), |row| {
                let name = match (table, row.number(8)) {
                    (KERNELS, _) => self.string(&row, 6).or_else(|| self.string(&row, 7)).unwrap_or_default(),
                    (FILLS, _) => "Memset".to_owned(),
                    (_, Some(1)) => "Memcpy HtoD".to_owned(),
                    (_, Some(2)) => "Memcpy DtoH".to_owned(),
                    (_, Some(8)) => "Memcpy DtoD".to_owned(),
                    (_, Some(10)) => "Memcpy PtoP".to_owned(),
                    _ => "Memcpy".to_owned(),
                };
                let mut arguments = String::new();
                for (key, column) in details.iter().zip(columns.len()..) {
                    row.number(column).inspect(|value| push_argument(&mut arguments, key, &value.to_string()));
                }
                let stream = StreamId { device: row.number(3).unwrap_or(0) as u32, number: row.number(4).unwrap_or(0) };
                let class = if table == KERNELS { Class::Kernel } else { Class::DeviceCopy };
                self.add(&row, TrackKind::Stream, stream, (class, &name), &arguments, row.number(5).unwrap_or(NO_ID));
            })?;
        }
        Ok(())
    }

    fn string(&self, row: &Row, column: usize) -> Option<String> {
        self.strings.get(&row.number(column)?).cloned()
    }

    fn times(&self, row: &Row) -> Option<(Time, Time)> {
        let (start, end) = row.number(0).zip(row.number(1))?;
        Some((start.saturating_add(self.origin), end.max(start).saturating_add(self.origin)))
    }

    /// The row starts with a start, an end and a global id.
    fn add(
        &mut self,
        row: &Row,
        kind: TrackKind,
        stream: StreamId,
        (class, name): (Class, &str),
        arguments: &str,
        id: i64,
    ) -> Option<()> {
        let ((start, end), track) = (self.times(row)?, self.track(row.number(2)?, kind, stream));
        let span =
            Span { start, end, name: self.capture.name(class, name), arguments: self.capture.arguments(arguments), id };
        self.capture.tracks[track].spans.push(span);
        Some(())
    }

    fn process(&mut self, global_id: i64) -> usize {
        let (id, name) = (global_id >> THREAD_BITS, self.file_name);
        let new = || {
            self.capture.process(Process {
                rank: self.ranks.get(&id).copied(),
                name: name.to_owned(),
                ..Process::default()
            })
        };
        *self.processes.entry(id).or_insert_with(new)
    }

    fn track(&mut self, global_id: i64, kind: TrackKind, stream: StreamId) -> usize {
        if let Some(&track) = self.tracks.get(&(global_id, kind, stream)) {
            return track;
        }
        let (owner, thread) = (global_id >> THREAD_BITS, global_id & ((1 << THREAD_BITS) - 1));
        let has_several_devices = self.devices.range((owner, i64::MIN)..=(owner, i64::MAX)).count() > 1;
        let (id, name) = match kind {
            TrackKind::Stream if has_several_devices => {
                (stream, format!("GPU {} stream {}", stream.device, stream.number))
            }
            TrackKind::Stream => (stream, format!("stream {}", stream.number)),
            TrackKind::Annotations => (stream, "ranges".to_owned()),
            _ if thread == owner & 0xff_ffff => (StreamId { number: -1, ..stream }, "host".to_owned()),
            _ => (
                StreamId { number: thread, ..stream },
                self.thread_names.get(&global_id).cloned().unwrap_or(format!("thread {thread}")),
            ),
        };
        let process = self.process(global_id);
        let track = self.capture.track(TrackKey { process, kind, id, name });
        *self.tracks.entry((global_id, kind, stream)).or_insert(track)
    }
}
