//! A large trace's signal, kept beside its store, in a file for each process. The steps are cut into slabs of time that can each be read alone, so
//! a signal can start in the middle, however much its function depends on what came before.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::indexed::IndexedRow;
use super::overview::{Overview, RowSummary};
use super::{Category, Indexed, Reading};
use crate::model::{Time, TimeRange};
use crate::platform::peers::{Own, Peers, Share};
use crate::store::{Block, ColumnReader, ColumnWriter, Shelf, Shelved, Shelving, accumulate, differences};
use crate::summary::signal::{Signal, Steps};

/// A row has about so many steps in a slab: a few for each pixel of one picture.
const SLAB_STEPS: usize = 4_096;
const MOST_SLABS: usize = 4_096;

/// So many runs of rows have blocks of their own, to be packed and unpacked in parallel.
const MOST_RUNS: usize = 64;

#[derive(Serialize, Deserialize)]
struct Head {
    share: Share,
    /// Those of the process that has written it.
    rows: Range<u32>,
    categories: Vec<Category>,
    /// When each slab but the first starts.
    edges: Vec<Time>,
    /// For each run of rows, each slab's block.
    blocks: Vec<Vec<Block>>,
    /// There is none if the rows have too few steps to need one.
    overview: Option<Vec<RowSummary>>,
}

pub struct Slabs {
    head: Head,
    file: Shelved,
    reading: Reading,
}

fn rows_in_a_run(rows: usize) -> usize {
    rows.div_ceil(MOST_RUNS).max(1)
}

impl Slabs {
    pub fn keep(shelf: &Shelf, peers: &Peers, signal: &Signal, indexed: &Indexed, whole: TimeRange) -> Option<()> {
        let rows = indexed.rows.values();
        let steps: usize = peers.sum(rows.iter().map(|row| row.steps.len()).sum());
        let steps_in_a_row = steps / indexed.share.rows().max(1) as usize;
        let parts = whole.parts((steps_in_a_row / SLAB_STEPS).clamp(1, MOST_SLABS) as u32);
        let edges: Vec<Time> = parts.iter().skip(1).map(|part| part.start).collect();
        shelf.keep(&(signal, indexed.reading, peers.own(), peers.count()), |file| {
            let of_run = |run: &[IndexedRow]| {
                let steps: Vec<&Steps> = run.iter().map(|row| &row.steps).collect();
                (0..=edges.len()).map(|slab| write_slab(file, &steps, &edges, slab)).collect::<Option<Vec<Block>>>()
            };
            let blocks = rows.par_chunks(rows_in_a_run(rows.len())).map(of_run).collect::<Option<_>>()?;
            let overview =
                if Overview::pays_for(steps_in_a_row) { Some(Overview::write(file, indexed, whole)?) } else { None };
            Some(Head {
                share: indexed.share.clone(),
                rows: indexed.rows.rows(),
                categories: indexed.categories.clone(),
                edges: edges.clone(),
                blocks,
                overview,
            })
        })
    }

    pub fn open(shelf: &Shelf, peers: &Peers, signal: &Signal, reading: Reading) -> Option<Self> {
        shelf.open(&(signal, reading, peers.own(), peers.count())).map(|(head, file)| Self { head, file, reading })
    }

    pub fn categories(&self) -> &[Category] {
        &self.head.categories
    }

    pub fn overview(&self, whole: TimeRange) -> Option<Overview> {
        Overview::read(&self.file, self.head.overview.as_ref()?, self.with_rows(Vec::new()), whole)
    }

    fn with_rows(&self, rows: Vec<IndexedRow>) -> Indexed {
        let Head { share, categories, .. } = &self.head;
        let rows = Own::new(self.head.rows.start, rows);
        Indexed { rows, share: share.clone(), categories: categories.clone(), reading: self.reading }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.head.edges.len() + 1
    }

    /// The slabs that reach into `range`.
    pub fn reaching(&self, range: TimeRange) -> Range<usize> {
        let edges = &self.head.edges;
        edges.partition_point(|&edge| edge <= range.start)
            ..edges.partition_point(|&edge| edge < range.end.max(range.start + 1)) + 1
    }

    /// The signal as it is in these slabs. It must not be asked about any other time.
    pub fn read(&self, slabs: Range<usize>) -> Option<Indexed> {
        let in_a_run = rows_in_a_run(self.head.rows.len());
        let of_run = |(run, blocks): (usize, &Vec<Block>)| {
            let mut rows = vec![Steps::default(); in_a_run.min(self.head.rows.len() - run * in_a_run)];
            for &block in blocks.get(slabs.clone())? {
                read_slab(&self.file.read(block)?, &mut rows)?;
            }
            Some(Indexed::rows_of(rows, self.reading, &self.head.categories))
        };
        let runs: Vec<Vec<_>> = self.head.blocks.par_iter().enumerate().map(of_run).collect::<Option<_>>()?;
        Some(self.with_rows(runs.into_iter().flatten().collect()))
    }
}

/// For each row, a slab has the steps that start in it, after the last one that starts before it.
fn write_slab(file: &Shelving, rows: &[&Steps], edges: &[Time], slab: usize) -> Option<Block> {
    let places = |row: &&Steps| {
        let before = |edge: &Time| row.times[..row.len()].partition_point(|start| start < edge);
        let first = slab.checked_sub(1).map_or(0, |edge| before(&edges[edge]).saturating_sub(1));
        first..edges.get(slab).map_or(row.len(), before).max(first + 1)
    };
    let places: Vec<Range<usize>> = rows.iter().map(places).collect();
    let (mut out, each) = (ColumnWriter::default(), || rows.iter().zip(&places));
    out.column(places.iter().map(|own| own.len() as i64));
    out.column(each().map(|(row, own)| row.times[own.start]));
    out.column(
        each().flat_map(|(row, own)| {
            differences(row.times[own.start + 1..=own.end].iter().copied(), row.times[own.start])
        }),
    );
    // Small whole numbers have their bits at the top.
    out.column(
        each().flat_map(|(row, own)| row.values[own.clone()].iter().map(|value| value.to_bits().swap_bytes() as i64)),
    );
    file.add(&out.bytes)
}

/// Adds a slab to the one before it.
fn read_slab(bytes: &[u8], rows: &mut [Steps]) -> Option<()> {
    let mut input = ColumnReader::new(bytes, rows.len());
    let [counts, starts] = input.columns()?;
    let [mut lengths, values] = input.with_records(counts.iter().sum::<i64>().try_into().ok()?).columns()?;
    let (mut lengths, mut values) = (&mut lengths[..], &values[..]);
    for ((row, count), start) in rows.iter_mut().zip(counts).zip(starts) {
        let (ends, values) = (lengths.split_off_mut(..count as usize)?, values.split_off(..count as usize)?);
        accumulate(ends, start);
        let known = usize::from(!row.times.is_empty());
        row.times.extend((known == 0).then_some(start));
        row.times.extend_from_slice(ends.get(known..)?);
        row.values.extend(values[known..].iter().map(|&bits| f64::from_bits((bits as u64).swap_bytes())));
    }
    Some(())
}
