//! From locations, their groups and the system tree to threads, tasks and nodes.

use std::collections::BTreeMap;
use std::iter::successors;

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, Location, Scope, paradigm};
use crate::model::{Level, Outline, StreamId, TrackKind};

/// How far parents are followed, so that a cycle ends.
const MOST_ANCESTORS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub thread: u32,
    pub task: u32,
    /// From 1.
    pub cpu: u32,
}

/// A location, and the row that its records go to.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub location: u64,
    pub kind: TrackKind,
    pub row: Row,
    /// Whether it is its process's first thread, which computes even outside every region.
    pub is_master: bool,
}

#[derive(Default)]
pub struct Rows {
    /// In the order of their threads.
    pub places: Vec<Place>,
    of_location: FxHashMap<u64, Row>,
    of_group: FxHashMap<u32, Row>,
    of_system_node: FxHashMap<u32, Row>,
}

type Process<'a> = (u32, Vec<(u64, &'a Location)>);

impl Rows {
    /// Fills in the outline's hierarchy and the names of its rows. Each thread gets a CPU of its own.
    pub fn new(definitions: &Definitions, outline: &mut Outline) -> Self {
        let processes = processes(definitions);
        let mut names: BTreeMap<Level, Vec<String>> = BTreeMap::new();
        let mut name = |level, name: String| names.entry(level).or_default().push(name);

        let mut node_of_host = FxHashMap::default();
        let mut node_cpus: Vec<u32> = Vec::new();
        let mut tasks = Vec::new();
        for (group, locations) in &processes {
            let host = host(definitions, *group);
            let node = *node_of_host.entry(host).or_insert_with(|| {
                let host = host.and_then(|host| definitions.system_nodes.get(&host));
                name(Level::Node, host.map_or("", |host| definitions.string(host.name)).to_owned());
                node_cpus.push(0);
                node_cpus.len() as u32
            });
            let threads = locations.iter().filter(|(_, it)| it.kind != TrackKind::Counters).count().max(1) as u32;
            node_cpus[node as usize - 1] += threads;
            tasks.push((threads, node));
        }
        node_cpus.iter().for_each(|&cpus| outline.hierarchy.add_node(cpus));
        outline.hierarchy.add_application(&tasks);

        let mut rows = Self::default();
        let mut cpus_used = vec![0; node_cpus.len()];
        for (((group, locations), &(threads, node)), task) in processes.iter().zip(&tasks).zip(0..) {
            let process = definitions.location_groups.get(group).map_or("", |it| definitions.string(it.name));
            let process = process.strip_prefix("MPI ").unwrap_or(process);
            name(Level::Task, process.to_owned());
            let first_thread = outline.hierarchy.children(Level::Task, task).start;
            let first_cpu = outline.hierarchy.children(Level::Node, node - 1).start + cpus_used[node as usize - 1] + 1;
            cpus_used[node as usize - 1] += threads;
            for (&(id, location), place) in locations.iter().zip(0..) {
                let is_master = place == 0 && location.kind == TrackKind::Thread;
                if place < threads {
                    outline.set_track_kind(first_thread + place, location.kind);
                    let own = definitions.string(location.name);
                    outline.streams.extend(
                        (location.kind == TrackKind::Stream).then(|| (first_thread + place, StreamId::in_name(own))),
                    );
                    name(Level::Thread, thread_name(process, own, is_master, processes.len() == 1));
                }
                let within = if place < threads { place } else { 0 };
                let row = Row { thread: first_thread + within, task, cpu: first_cpu + within };
                rows.add(definitions, Place { location: id, kind: location.kind, row, is_master }, location.group);
            }
        }
        outline.labels.rows = names;
        rows
    }

    fn add(&mut self, definitions: &Definitions, place: Place, group: u32) {
        self.places.push(place);
        self.of_location.insert(place.location, place.row);
        self.of_group.entry(group).or_insert(place.row);
        for node in system_nodes_above(definitions, group) {
            self.of_system_node.entry(node).or_insert(place.row);
        }
    }

    /// The first row within a scope.
    pub fn first_in(&self, scope: Scope) -> Option<Row> {
        match scope {
            Scope::Location(id) => self.of_location.get(&id).copied(),
            Scope::LocationGroup(id) => self.of_group.get(&id).copied(),
            Scope::SystemNode(id) => self.of_system_node.get(&id).copied(),
            Scope::Other => None,
        }
    }
}

/// In the order of their MPI ranks. In each, the thread that has the rank comes first, and metrics come last.
fn processes(definitions: &Definitions) -> Vec<Process<'_>> {
    let ranked = definitions.paradigm_locations.get(&paradigm::MPI).into_iter().flatten();
    let ranks: FxHashMap<u64, u32> = ranked.copied().zip(0..).collect();
    let rank = |location: u64| ranks.get(&location).copied().unwrap_or(u32::MAX);

    let mut by_process: BTreeMap<u32, Vec<(u64, &Location)>> = BTreeMap::new();
    for (&id, location) in &definitions.locations {
        let creator = definitions.location_groups.get(&location.group).map(|group| group.creator);
        let is_stream_of =
            |it: &u32| location.kind != TrackKind::Thread && definitions.location_groups.contains_key(it);
        by_process.entry(creator.filter(is_stream_of).unwrap_or(location.group)).or_default().push((id, location));
    }
    let mut processes: Vec<Process> = by_process.into_iter().collect();
    for (_, locations) in &mut processes {
        locations.sort_by_key(|&(id, location)| (location.kind, rank(id)));
    }
    processes.sort_by_cached_key(|(_, locations)| locations.iter().map(|&(id, _)| rank(id)).min());
    processes
}

fn system_nodes_above(definitions: &Definitions, group: u32) -> impl Iterator<Item = u32> {
    let first = definitions.location_groups.get(&group).map(|group| group.node);
    successors(first, |node| definitions.system_nodes.get(node).map(|node| node.parent)).take(MOST_ANCESTORS)
}

/// The computer that a process ran on, or else whatever holds the process.
fn host(definitions: &Definitions, group: u32) -> Option<u32> {
    let above = || system_nodes_above(definitions, group);
    above().find(|node| definitions.hosts.contains(node)).or_else(|| above().next())
}

/// As short as tells the thread apart, since it has to fit beside a timeline.
fn thread_name(process: &str, own: &str, is_master: bool, is_only_process: bool) -> String {
    if own.is_empty() || is_master && !is_only_process {
        process.to_owned()
    } else if is_only_process || own.starts_with(process) {
        own.to_owned()
    } else {
        format!("{process}, {own}")
    }
}
