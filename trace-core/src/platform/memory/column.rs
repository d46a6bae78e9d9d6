//! A list that can be as long as a trace.

use std::ops::{Deref, DerefMut};

use allocator_api2::vec::{IntoIter, Vec};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::spill::{self, Home};

/// A `Vec` that moves to a scratch file when the heap is full. Use it for whatever grows with the records.
#[derive(Debug, PartialEq)]
pub(crate) struct Column<T>(Vec<T, Home>);

impl<T> Column<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity_in(capacity, Home::Anywhere))
    }

    /// Its share of the memory budget. What is in a file takes memory only while it is used.
    pub fn weight(&self) -> usize {
        let bytes = size_of_val(&self[..]);
        if self.is_in_scratch() { bytes / 32 } else { bytes }
    }

    fn is_in_scratch(&self) -> bool {
        spill::holds(self.as_ptr().addr(), self.capacity() * size_of::<T>())
    }

    /// For a column that is complete and will be kept: it leaves the last of the heap to those that come and go.
    pub fn settle(&mut self) {
        if spill::is_place_to_keep(size_of_val(&self[..])) && !self.is_in_scratch() {
            let mut moved = Vec::with_capacity_in(self.len(), Home::Scratch);
            moved.append(&mut self.0);
            self.0 = moved;
        } else if self.capacity() - self.len() > self.len() / 8 {
            self.shrink_to_fit();
        }
    }

    pub fn settled(mut self) -> Self {
        self.settle();
        self
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<T: Clone> Clone for Column<T> {
    fn clone(&self) -> Self {
        self.iter().cloned().collect()
    }
}

impl<T> FromIterator<T> for Column<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = items.into_iter();
        let mut column = Self::with_capacity(items.size_hint().0);
        items.for_each(|item| column.push(item));
        column
    }
}

impl<T, const N: usize> From<[T; N]> for Column<T> {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<T> Deref for Column<T> {
    type Target = Vec<T, Home>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Column<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<T> IntoIterator for Column<T> {
    type Item = T;
    type IntoIter = IntoIter<T, Home>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Column<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Column<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: Serialize> Serialize for Column<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self[..].serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Column<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        std::vec::Vec::deserialize(deserializer).map(Self::from_iter)
    }
}

#[cfg(test)]
impl<T: PartialEq> PartialEq<std::vec::Vec<T>> for Column<T> {
    fn eq(&self, other: &std::vec::Vec<T>) -> bool {
        self[..] == other[..]
    }
}

#[test]
fn columns_in_scratch_files_grow_shrink_and_keep_apart_as_on_the_heap() {
    let mut random = fastrand::Rng::with_seed(9);
    let mut pairs: [_; 6] = std::array::from_fn(|_| (Column(Vec::new_in(Home::Scratch)), std::vec::Vec::new()));
    let mut seen_in_scratch = 0;
    for _ in 0..200 {
        let (column, twin) = &mut pairs[random.usize(..6)];
        let length = random.usize(..1 << random.clone().u32(4..20));
        let value = random.u64(..);
        column.resize(length, value);
        twin.resize(length, value);
        if random.bool() {
            column.settle();
        }
        seen_in_scratch += usize::from(column.weight() < size_of_val(&column[..]));
        assert!(pairs.iter().all(|(column, twin)| column[..] == twin[..]));
    }
    assert!(seen_in_scratch > 50, "{seen_in_scratch}");
}
