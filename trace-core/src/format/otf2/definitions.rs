//! The global definitions, as the archive gives them. Ids can be sparse, and can be used before they are defined.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::Archive;
use super::records::{Fault, Fields, Holds, MALFORMED, RecordFile, UNDEFINED};
use crate::model::TrackKind;
use crate::platform::text;

/// The programming models that matter here, by OTF2's numbers.
pub mod paradigm {
    pub const UNKNOWN: u8 = 0;
    pub const COMPILER: u8 = 2;
    pub const OPENMP: u8 = 3;
    pub const MPI: u8 = 4;
    pub const MEASUREMENT_SYSTEM: u8 = 6;

    /// OpenMP, POSIX threads, OmpSs, four libraries of threads, and MTAPI.
    pub fn is_threading(paradigm: u8) -> bool {
        matches!(paradigm, OPENMP | 7 | 9 | 14..=17 | 20)
    }

    /// CUDA, HMPP, OpenACC, OpenCL and HIP.
    pub fn is_accelerator(paradigm: u8) -> bool {
        matches!(paradigm, 5 | 8 | 18 | 19 | 23)
    }

    /// GASPI, UPC and SHMEM.
    pub fn is_one_sided(paradigm: u8) -> bool {
        matches!(paradigm, 11..=13)
    }
}

#[derive(Clone, Copy, Default)]
pub struct ClockProperties {
    pub ticks_per_second: u64,
    pub global_offset: u64,
    pub length: u64,
}

pub struct SystemNode {
    pub name: u32,
    pub parent: u32,
}

/// A process, or an accelerator's context.
pub struct LocationGroup {
    pub name: u32,
    pub node: u32,
    pub creator: u32,
}

pub struct Location {
    pub name: u32,
    pub kind: TrackKind,
    pub events: u64,
    pub group: u32,
}

pub struct Region {
    pub name: u32,
    pub file: u32,
    pub line: u32,
    pub role: u8,
    pub paradigm: u8,
}

/// The members of a communicator.
pub struct RankGroup {
    pub paradigm: u8,
    /// Places in the paradigm's list of locations, or `None` if each process is alone in it.
    pub members: Option<Vec<u64>>,
    /// Whether events name partners by those places, and not by their ranks.
    pub has_global_ranks: bool,
}

/// What a metric's reading counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MetricMode {
    SinceStart,
    SinceLast,
    UntilNext,
    /// Nothing: it is a value at that time.
    Level,
}

pub struct MetricMember {
    pub name: u32,
    pub is_papi: bool,
    pub mode: MetricMode,
    pub is_float: bool,
    /// Values count in units of `base` to the power of `exponent`.
    pub base: u8,
    pub exponent: i64,
    pub unit: u32,
}

/// What a metric describes.
#[derive(Clone, Copy)]
pub enum Scope {
    Location(u64),
    LocationGroup(u32),
    SystemNode(u32),
    Other,
}

pub struct MetricInstance {
    pub class: u32,
    pub recorder: u64,
    pub scope: Scope,
}

#[derive(Clone, Copy)]
pub struct CallingContext {
    pub region: u32,
    pub parent: u32,
}

pub struct Topology {
    pub name: u32,
    pub communicator: u32,
    pub dimensions: Vec<u32>,
}

pub struct Coordinates {
    pub topology: u32,
    pub rank: u32,
    pub values: Vec<u32>,
}

#[derive(Default)]
pub struct Definitions {
    strings: FxHashMap<u32, String>,
    /// The strings that are not UTF-8, each with the first id that has it. Some tracers repeat them for each rank.
    pub undecoded: FxHashMap<Vec<u8>, u32>,
    pub clock: ClockProperties,
    pub system_nodes: FxHashMap<u32, SystemNode>,
    /// The system nodes that are computers, with memory of their own.
    pub hosts: FxHashSet<u32>,
    pub location_groups: FxHashMap<u32, LocationGroup>,
    pub locations: BTreeMap<u64, Location>,
    pub regions: BTreeMap<u32, Region>,
    /// For each paradigm, the locations that take part in it; for MPI, by rank.
    pub paradigm_locations: FxHashMap<u8, Vec<u64>>,
    pub rank_groups: FxHashMap<u32, RankGroup>,
    /// The group of each communicator, or both groups of an inter-communicator.
    pub communicators: BTreeMap<u32, Vec<u32>>,
    /// The communicator of each window.
    pub windows: FxHashMap<u32, u32>,
    pub metric_members: FxHashMap<u32, MetricMember>,
    pub metric_classes: BTreeMap<u32, Vec<u32>>,
    pub metric_instances: BTreeMap<u32, MetricInstance>,
    pub calling_contexts: FxHashMap<u32, CallingContext>,
    pub topologies: BTreeMap<u32, Topology>,
    pub coordinates: Vec<Coordinates>,
    // These have only their names.
    pub dimensions: FxHashMap<u32, u32>,
    pub parameters: BTreeMap<u32, u32>,
    pub io_files: FxHashMap<u32, u32>,
    /// The name and the file of each.
    pub io_handles: BTreeMap<u32, (u32, u32)>,
}

impl Definitions {
    /// Reads the global definitions. Those before a fault are kept.
    pub fn read(&mut self, archive: &Archive) -> Result<(), Fault> {
        let path = archive.global_definitions();
        let mut file = RecordFile::open(&path, Holds::Definitions, archive.definition_chunk_bytes)?;
        while let Some(mut record) = file.next_record()? {
            self.add(record.kind, &mut record.fields).ok_or_else(|| file.fault(MALFORMED))?;
        }
        Ok(())
    }

    /// Empty if it is not defined.
    pub fn string(&self, id: u32) -> &str {
        self.strings.get(&id).map_or("", String::as_str)
    }

    fn add(&mut self, kind: u8, fields: &mut Fields) -> Option<()> {
        match kind {
            5 => {
                let (ticks_per_second, global_offset, length) = (fields.u64()?, fields.u64()?, fields.u64()?);
                self.clock = ClockProperties { ticks_per_second, global_offset, length };
            }
            10 => self.add_string(fields.u32()?, fields.text()?),
            12 => _ = self.system_nodes.insert(fields.u32()?, system_node(fields)?),
            13 => _ = self.location_groups.insert(fields.u32()?, location_group(fields)?),
            14 => _ = self.locations.insert(fields.u64()?, location(fields)?),
            15 => _ = self.regions.insert(fields.u32()?, region(fields)?),
            18 => self.add_group(fields)?,
            19 => _ = self.metric_members.insert(fields.u32()?, metric_member(fields)?),
            20 => _ = self.metric_classes.insert(fields.u32()?, short_list(fields)?),
            21 => _ = self.metric_instances.insert(fields.u32()?, metric_instance(fields)?),
            22 | 43 => {
                let (id, _name) = (fields.u32()?, fields.u32()?);
                self.communicators.insert(id, fields.list(if kind == 22 { 1 } else { 2 }, Fields::u32)?);
            }
            23 => _ = self.parameters.insert(fields.u32()?, fields.u32()?),
            24 => {
                let (id, _name) = (fields.u32()?, fields.u32()?);
                self.windows.insert(id, fields.u32()?);
            }
            27 => {
                const SHARED_MEMORY: u8 = 1;
                if let (node, SHARED_MEMORY) = (fields.u32()?, fields.byte()?) {
                    self.hosts.insert(node);
                }
            }
            30 => _ = self.dimensions.insert(fields.u32()?, fields.u32()?),
            31 => {
                let (id, name, communicator) = (fields.u32()?, fields.u32()?, fields.u32()?);
                self.topologies.insert(id, Topology { name, communicator, dimensions: short_list(fields)? });
            }
            32 => {
                let (topology, rank) = (fields.u32()?, fields.u32()?);
                self.coordinates.push(Coordinates { topology, rank, values: short_list(fields)? });
            }
            34 => {
                let (id, region, _line, parent) = (fields.u32()?, fields.u32()?, fields.u32()?, fields.u32()?);
                self.calling_contexts.insert(id, CallingContext { region, parent });
            }
            38 | 39 => _ = self.io_files.insert(fields.u32()?, fields.u32()?),
            40 => _ = self.io_handles.insert(fields.u32()?, (fields.u32()?, fields.u32()?)),
            _ => {}
        }
        Some(())
    }

    fn add_string(&mut self, id: u32, bytes: &[u8]) {
        let decoded = text::decode(bytes);
        let number = if decoded.is_damaged { *self.undecoded.entry(bytes.to_vec()).or_insert(id) } else { id };
        self.strings.insert(id, text::tell_apart(&text::one_line(&decoded.text), number));
    }

    /// The kinds of group are kept apart, because EZTrace gives two of them the same id.
    fn add_group(&mut self, fields: &mut Fields) -> Option<()> {
        const PARADIGM_LOCATIONS: u8 = 4;
        const RANKS: u8 = 5;
        const SELF: u8 = 6;
        let (id, _name, old_kind, count) = (fields.u32()?, fields.u32()?, fields.byte()?, fields.u32()?);
        let members = fields.list(count.into(), Fields::u64)?;
        let [kind, paradigm] = fields.array().unwrap_or([old_kind, paradigm::UNKNOWN]);
        let has_global_ranks = fields.u32().is_some_and(|flags| flags & 1 != 0);
        match kind {
            PARADIGM_LOCATIONS => _ = self.paradigm_locations.entry(paradigm).or_insert(members),
            RANKS | SELF => {
                let members = (kind == RANKS).then_some(members);
                self.rank_groups.insert(id, RankGroup { paradigm, members, has_global_ranks });
            }
            _ => {}
        }
        Some(())
    }
}

fn short_list(fields: &mut Fields) -> Option<Vec<u32>> {
    let count = fields.byte()?;
    fields.list(count.into(), Fields::u32)
}

fn system_node(fields: &mut Fields) -> Option<SystemNode> {
    let (name, _class, parent) = (fields.u32()?, fields.u32()?, fields.u32()?);
    Some(SystemNode { name, parent })
}

fn location_group(fields: &mut Fields) -> Option<LocationGroup> {
    let (name, _kind, node) = (fields.u32()?, fields.byte()?, fields.u32()?);
    Some(LocationGroup { name, node, creator: fields.u32().unwrap_or(UNDEFINED) })
}

fn location(fields: &mut Fields) -> Option<Location> {
    let name = fields.u32()?;
    let kind = match fields.byte()? {
        2 => TrackKind::Stream,
        3 => TrackKind::Counters,
        _ => TrackKind::Thread,
    };
    Some(Location { name, kind, events: fields.u64()?, group: fields.u32()? })
}

fn region(fields: &mut Fields) -> Option<Region> {
    let (name, _description, _old_kind) = (fields.u32()?, fields.u32()?, fields.byte()?);
    let (file, line, _last_line, _mangled_name) = (fields.u32()?, fields.u32()?, fields.u32()?, fields.u32());
    let [role, paradigm] = fields.array().unwrap_or_default();
    Some(Region { name, file, line: if line == UNDEFINED { 0 } else { line }, role, paradigm })
}

fn metric_member(fields: &mut Fields) -> Option<MetricMember> {
    let (name, _description) = (fields.u32()?, fields.u32()?);
    let [source, mode, value_type, base] = fields.array()?;
    Some(MetricMember {
        name,
        is_papi: source == 1,
        mode: match (mode & 15, mode >> 4) {
            (0, 0 | 1) => MetricMode::SinceStart,
            (0, 2) => MetricMode::SinceLast,
            (0, _) => MetricMode::UntilNext,
            _ => MetricMode::Level,
        },
        is_float: value_type == 10,
        base: if base == 0 { 2 } else { 10 },
        exponent: fields.u64()? as i64,
        unit: fields.u32()?,
    })
}

fn metric_instance(fields: &mut Fields) -> Option<MetricInstance> {
    let (class, recorder) = (fields.u32()?, fields.u64()?);
    let scope = match (fields.byte()?, fields.u64()?) {
        (0, id) => Scope::Location(id),
        (1, id) => Scope::LocationGroup(id as u32),
        (2, id) => Scope::SystemNode(id as u32),
        _ => Scope::Other,
    };
    Some(MetricInstance { class, recorder, scope })
}
