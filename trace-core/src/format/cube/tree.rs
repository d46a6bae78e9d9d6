//! A forest in one vector, so that no depth of nesting needs recursion.

use std::ops::{Deref, Range};

/// Nodes in depth-first order, as a slice. A node is known by its place in that order, and as with a slice, a place
/// past the end panics.
#[derive(Clone, Debug)]
pub struct Tree<T> {
    nodes: Vec<T>,
    links: Vec<Link>,
    /// The innermost node that is still being built.
    open: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    parent: Option<usize>,
    depth: usize,
    /// The place after the last descendant.
    end: usize,
}

impl<T> Tree<T> {
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        self.siblings(0..self.len())
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        self.siblings(node + 1..self.links[node].end)
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.links[node].parent
    }

    /// The node, its parent, and so on up to its root.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// A root's is 0.
    pub fn depth(&self, node: usize) -> usize {
        self.links[node].depth
    }

    /// The node and all below it.
    pub fn subtree(&self, node: usize) -> Range<usize> {
        node..self.links[node].end
    }

    fn siblings(&self, places: Range<usize>) -> impl Iterator<Item = usize> {
        let within = move |place: usize| (place < places.end).then_some(place);
        std::iter::successors(within(places.start), move |&place| within(self.links[place].end))
    }

    /// Adds a node under the open one, and opens it.
    pub(super) fn enter(&mut self, node: T) -> usize {
        let place = self.nodes.len();
        let depth = self.open.map_or(0, |parent| self.depth(parent) + 1);
        self.nodes.push(node);
        self.links.push(Link { parent: self.open.replace(place), depth, end: place + 1 });
        place
    }

    pub(super) fn leave(&mut self) {
        if let Some(place) = self.open {
            self.links[place].end = self.nodes.len();
            self.open = self.parent(place);
        }
    }

    /// Leaves the open nodes at `depth` and below it.
    pub(super) fn leave_to(&mut self, depth: usize) {
        while self.open.is_some_and(|open| self.depth(open) >= depth) {
            self.leave();
        }
    }

    pub(super) fn enter_at(&mut self, depth: usize, node: T) {
        self.leave_to(depth);
        self.enter(node);
    }

    /// Adds a copy of a root of another tree, with all below it.
    pub(super) fn graft(&mut self, depth: usize, other: &Self, root: usize)
    where
        T: Clone,
    {
        other.subtree(root).for_each(|node| self.enter_at(depth + other.depth(node), other[node].clone()));
    }

    pub(super) fn open_node(&mut self) -> Option<&mut T> {
        self.nodes.get_mut(self.open?)
    }
}

impl<T> Default for Tree<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), links: Vec::new(), open: None }
    }
}

impl<T> Deref for Tree<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.nodes
    }
}
