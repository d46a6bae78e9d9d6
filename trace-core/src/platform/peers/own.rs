//! A value for each of the rows that this process has.

use std::ops::{Index, IndexMut, Range};

use rayon::prelude::*;

/// It is indexed by a row's number in the whole trace. Indexing another process's row panics, so code that forgets the
/// other processes fails, and gives no wrong answer.
#[derive(Clone, Default)]
pub(crate) struct Own<T> {
    first: u32,
    values: Vec<T>,
}

impl<T> Own<T> {
    pub fn new(first: u32, values: Vec<T>) -> Self {
        Self { first, values }
    }

    pub fn rows(&self) -> Range<u32> {
        self.first..self.first + self.values.len() as u32
    }

    #[inline]
    pub fn get(&self, row: u32) -> Option<&T> {
        self.values.get(row.wrapping_sub(self.first) as usize)
    }

    #[inline]
    pub fn get_mut(&mut self, row: u32) -> Option<&mut T> {
        self.values.get_mut(row.wrapping_sub(self.first) as usize)
    }

    #[inline]
    pub fn holds(&self, row: u32) -> bool {
        self.get(row).is_some()
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u32, &T)> + Clone {
        self.rows().zip(&self.values)
    }

    pub fn map<U>(&self, mut value: impl FnMut(u32, &T) -> U) -> Own<U> {
        Own::new(self.first, self.iter().map(|(row, own)| value(row, own)).collect())
    }
}

impl<T: Send + Sync> Own<T> {
    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = (u32, &T)> {
        self.rows().into_par_iter().zip(&self.values)
    }

    pub fn par_iter_mut(&mut self) -> impl IndexedParallelIterator<Item = (u32, &mut T)> {
        self.rows().into_par_iter().zip(&mut self.values)
    }

    pub fn par_map<U: Send>(&self, value: impl Fn(u32, &T) -> U + Sync) -> Own<U> {
        Own::new(self.first, self.par_iter().map(|(row, own)| value(row, own)).collect())
    }
}

impl<T> Index<u32> for Own<T> {
    type Output = T;

    #[inline]
    fn index(&self, row: u32) -> &T {
        &self.values[row.wrapping_sub(self.first) as usize]
    }
}

impl<T> IndexMut<u32> for Own<T> {
    #[inline]
    fn index_mut(&mut self, row: u32) -> &mut T {
        &mut self.values[row.wrapping_sub(self.first) as usize]
    }
}
