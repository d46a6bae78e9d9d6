//! Call paths, as a tree that all threads share.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::model::{CallSite, FunctionGroup, FunctionId, Outline};
use crate::platform::peers::Peers;

pub(crate) type PathId = u32;

/// The last part of a call path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Frame {
    /// The thread has not started, has ended, or is an unused worker.
    Nothing,
    /// The tracer writes its buffer out.
    Flush,
    /// Computation in no known function, that no MPI call follows.
    Unknown,
    Function(FunctionId),
    Call(CallSite),
    /// Computation in no known function, before this call site.
    Before(CallSite),
}

/// Each path comes after its parent.
pub(crate) struct Paths {
    nodes: Vec<(Option<PathId>, Frame)>,
    places: FxHashMap<(Option<PathId>, Frame), PathId>,
}

impl Default for Paths {
    fn default() -> Self {
        let mut paths = Self { nodes: Vec::new(), places: FxHashMap::default() };
        [Frame::Nothing, Frame::Flush, Frame::Unknown].into_iter().for_each(|frame| _ = paths.place(None, frame));
        paths
    }
}

impl Paths {
    pub const NOTHING: PathId = 0;
    pub const FLUSH: PathId = 1;
    pub const UNKNOWN: PathId = 2;

    pub(super) fn place(&mut self, parent: Option<PathId>, frame: Frame) -> PathId {
        *self.places.entry((parent, frame)).or_insert_with(|| {
            self.nodes.push((parent, frame));
            self.nodes.len() as PathId - 1
        })
    }

    /// Makes the trees of all processes one, and returns where this one's paths are now.
    pub(super) fn unite(&mut self, peers: &Peers) -> Vec<PathId> {
        let own = std::mem::take(self);
        let mut places = Vec::from_iter(peers.gather(vec![own.nodes]).iter().map(|nodes| self.add_nodes(nodes)));
        places.swap_remove(peers.own())
    }

    /// Adds another tree's paths, and returns their places here.
    pub(super) fn absorb(&mut self, other: &Self) -> Vec<PathId> {
        self.add_nodes(&other.nodes)
    }

    fn add_nodes(&mut self, nodes: &[(Option<PathId>, Frame)]) -> Vec<PathId> {
        let mut places: Vec<PathId> = Vec::new();
        for &(parent, frame) in nodes {
            places.push(self.place(parent.map(|parent| places[parent as usize]), frame));
        }
        places
    }

    /// The same path, but called from `caller`.
    pub(super) fn graft(&mut self, caller: PathId, path: PathId) -> PathId {
        let frames: Vec<Frame> = self.ancestry(path).map(|path| self.frame(path)).collect();
        frames.into_iter().rev().fold(caller, |parent, frame| self.place(Some(parent), frame))
    }

    /// A path, and then those above it.
    pub fn ancestry(&self, path: PathId) -> impl Iterator<Item = PathId> {
        std::iter::successors(Some(path), |&path| self.parent(path))
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn parent(&self, path: PathId) -> Option<PathId> {
        self.nodes[path as usize].0
    }

    pub fn frame(&self, path: PathId) -> Frame {
        self.nodes[path as usize].1
    }

    /// For each path, whether it or a path above it is `chosen`.
    pub fn beneath(&self, chosen: impl Fn(PathId) -> bool) -> Vec<bool> {
        let mut marks: Vec<bool> = Vec::with_capacity(self.len());
        for (&(parent, _), path) in self.nodes.iter().zip(0..) {
            marks.push(chosen(path) || parent.is_some_and(|parent| marks[parent as usize]));
        }
        marks
    }

    pub fn name(&self, outline: &Outline, path: PathId) -> String {
        match self.frame(path) {
            Frame::Nothing => "no activity".to_owned(),
            Frame::Flush => "a trace flush".to_owned(),
            Frame::Unknown => "computation".to_owned(),
            Frame::Function(function) => outline.program.name(function),
            Frame::Call(site) => outline.program.site_name(site),
            Frame::Before(site) => format!("computation before {}", outline.program.site_name(site)),
        }
    }

    pub fn group(&self, outline: &Outline, path: PathId) -> FunctionGroup {
        match self.frame(path) {
            Frame::Flush => FunctionGroup::Tracing,
            Frame::Function(function) => outline.program.group(function),
            Frame::Call(_) => FunctionGroup::Mpi,
            Frame::Nothing | Frame::Unknown | Frame::Before(_) => FunctionGroup::Application,
        }
    }
}
