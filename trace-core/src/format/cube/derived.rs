//! The values of the metrics that [`hierarchy`] adds.

use std::sync::Arc;

use super::data::Rows;
use super::hierarchy::{self, COMPUTATION, IDLE_THREADS, OPENMP, TEAM_MANAGEMENT, TIME};
use super::{Aggregation, Profile, Scope};
use crate::Result;

/// Each call path's own time at each location, and the part of the time that it belongs to.
pub struct OwnTime {
    rows: Rows,
    parts: Vec<usize>,
}

impl Profile {
    pub(super) fn part_of_time(&self, name: &str) -> Result<Rows> {
        let (time, parts, mut rows) = (self.own_time()?, hierarchy::parts_of(name), self.zeros());
        for (path, own) in time.rows.by_call_path.iter().enumerate().filter(|it| parts.contains(&time.parts[it.0])) {
            rows.by_call_path[path].clone_from(own);
        }
        if let (COMPUTATION | OPENMP, Some(management)) = (name, self.stored_named(TEAM_MANAGEMENT)) {
            rows.add(&self.own_rows(self.stored_rows(management)?), if name == OPENMP { 1.0 } else { -1.0 });
        }
        if name == TIME || name == IDLE_THREADS {
            rows.add(&self.idle_threads(&time.rows)?, 1.0);
        }
        Ok(rows)
    }

    pub(super) fn sum_of_parts(&self, metric: usize) -> Result<Rows> {
        let mut rows = self.zeros();
        for part in self.parts(metric) {
            rows.add(&self.own_rows(self.rows(part)?), 1.0);
        }
        Ok(rows)
    }

    fn zeros(&self) -> Rows {
        let by_call_path = vec![Box::default(); self.call_tree().len()];
        Rows { scope: Scope::Exclusive, aggregation: Aggregation::Sum, is_unsigned: false, by_call_path }
    }

    fn own_rows(&self, rows: Rows) -> Rows {
        if rows.scope == Scope::Exclusive {
            return rows;
        }
        let own = (0..self.call_tree().len()).map(|path| rows.without_callees(self.call_tree(), path).into());
        Rows { by_call_path: own.collect(), ..self.zeros() }
    }

    /// It is read once, since every part needs it.
    fn own_time(&self) -> Result<Arc<OwnTime>> {
        let mut known = self.own_time.lock();
        if let Some(known) = &*known {
            return Ok(Arc::clone(known));
        }
        let rows = self.own_rows(self.rows_named(TIME)?);
        let parts = self.call_tree().iter().map(|call| hierarchy::part_of(&call.region)).collect();
        Ok(Arc::clone(known.insert(Arc::new(OwnTime { rows, parts }))))
    }

    /// A worker idles while its master is outside parallel regions, and during the share of a region's instances that
    /// it takes no part in. That is booked on the call path that the master is in.
    fn idle_threads(&self, time: &Rows) -> Result<Rows> {
        let (calls, teams, mut idle) = (self.call_tree(), hierarchy::teams(self.system()), self.zeros());
        if !calls.iter().any(|call| hierarchy::opens_team(&call.region)) {
            return Ok(idle);
        }
        let (visits, mut regions) = (self.own_rows(self.rows_named("visits")?), Vec::<Option<usize>>::new());
        let mut root = 0;
        for (path, own) in time.by_call_path.iter().enumerate() {
            let above = calls.parent(path).and_then(|parent| regions[parent]);
            regions.push(above.or(hierarchy::opens_team(&calls[path].region).then_some(path)));
            // Score-P puts the tasks that any thread runs under a root of their own.
            root = if calls.parent(path).is_none() { path } else { root };
            if own.is_empty() || calls[root].region.name == "TASKS" {
                continue;
            }
            let mut row = vec![0.0; own.len()];
            for (master, worker) in
                teams.iter().flat_map(|(master, workers)| workers.iter().map(move |worker| (*master, *worker)))
            {
                let count =
                    |region: usize, location: usize| visits.by_call_path[region].get(location).copied().unwrap_or(0.0);
                let absent = regions[path]
                    .map_or(f64::from(own[worker] == 0.0), |it| 1.0 - count(it, worker) / count(it, master));
                row[worker] = own[master] * if absent > 0.0 { absent } else { 0.0 };
            }
            idle.by_call_path[path] = if row.iter().any(|&it| it != 0.0) { row.into() } else { Box::default() };
        }
        Ok(idle)
    }
}

impl Rows {
    /// Both are exclusive.
    fn add(&mut self, more: &Self, factor: f64) {
        for (row, more) in self.by_call_path.iter_mut().zip(&more.by_call_path).filter(|it| !it.1.is_empty()) {
            let own = row.iter().copied().chain(std::iter::repeat(0.0));
            *row = more.iter().zip(own).map(|(more, own)| own + factor * more).collect();
        }
    }
}
