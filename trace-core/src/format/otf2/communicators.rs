//! Which process a rank in a communicator stands for.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{Definitions, Scope, paradigm};
use super::rows::{Row, Rows};
use crate::model::{Communicator, Level, Outline};

/// The row of each rank. Many communicators share one list.
type Ranks = Arc<[Option<Row>]>;

enum Members {
    /// Each process alone, as in `MPI_COMM_SELF`.
    Alone,
    Within(Ranks),
    /// Two groups, and the tasks of the first. A rank names a member of the other group.
    Between([Ranks; 2], FxHashSet<u32>),
}

/// By their ids, each with its number in the outline.
pub struct Communicators(FxHashMap<u32, (i64, Members)>);

impl Communicators {
    /// Adds MPI's communicators to the outline, numbered from 1.
    pub fn new(definitions: &Definitions, rows: &Rows, outline: &mut Outline) -> Self {
        let row = |&location: &u64| rows.first_in(Scope::Location(location));
        let worlds: FxHashMap<u8, Ranks> = definitions
            .paradigm_locations
            .iter()
            .map(|(&it, locations)| (it, locations.iter().map(row).collect()))
            .collect();
        // For each group, its members, and the ranks as its events give them.
        let mut lists: FxHashMap<u32, (Ranks, Ranks)> = FxHashMap::default();
        for (&id, group) in &definitions.rank_groups {
            let (Some(places), Some(world)) = (&group.members, worlds.get(&group.paradigm)) else { continue };
            let members: Ranks = places.iter().map(|&place| *world.get(usize::try_from(place).ok()?)?).collect();
            let ranks = Arc::clone(if group.has_global_ranks { world } else { &members });
            lists.insert(id, (members, ranks));
        }

        let mut communicators = FxHashMap::default();
        let mut first_alone = None;
        for (&id, groups) in &definitions.communicators {
            let Some(group) = groups.first().and_then(|group| definitions.rank_groups.get(group)) else { continue };
            let mut number = outline.communicators.len() as i64 + 1;
            let all_tasks = 0..outline.hierarchy.rows(Level::Task);
            let mut publish = |tasks: Vec<u32>, is_between_groups: bool| {
                let id = outline.communicators.len() as i64 + 1;
                outline.communicators.push(Communicator { application: 0, id, tasks, is_between_groups });
            };
            let is_mpi = group.paradigm == paradigm::MPI;
            let sides: Vec<&(Ranks, Ranks)> = groups.iter().filter_map(|group| lists.get(group)).collect();
            let members = match sides[..] {
                [(_, ranks)] => Members::Within(Arc::clone(ranks)),
                [(members, one), (_, other)] => {
                    Members::Between([one, other].map(Arc::clone), tasks(members).collect())
                }
                _ if group.members.is_none() => Members::Alone,
                _ => continue,
            };
            if is_mpi && sides.is_empty() {
                number = *first_alone.get_or_insert_with(|| {
                    all_tasks.for_each(|task| publish(vec![task], false));
                    number
                });
            } else if is_mpi {
                publish(sides.iter().flat_map(|(members, _)| tasks(members)).collect(), sides.len() == 2);
            }
            communicators.insert(id, (number, members));
        }
        Self(communicators)
    }

    /// The row that `rank` means to the thread in `own`.
    #[inline]
    pub fn member(&self, communicator: u32, rank: u32, own: Row) -> Option<Row> {
        let ranks = match &self.0.get(&communicator)?.1 {
            Members::Alone => return Some(own),
            Members::Within(ranks) => ranks,
            Members::Between(sides, first) => &sides[usize::from(first.contains(&own.task))],
        };
        *ranks.get(rank as usize)?
    }

    pub fn has_ranks(&self, communicator: u32, count: u32) -> bool {
        matches!(self.0.get(&communicator), Some((_, Members::Within(ranks))) if ranks.len() == count as usize)
    }

    /// The outline's number for a communicator that `task` uses.
    pub fn number(&self, communicator: u32, task: u32) -> Option<i64> {
        let (number, members) = self.0.get(&communicator)?;
        Some(if matches!(members, Members::Alone) { number + i64::from(task) } else { *number })
    }
}

fn tasks(members: &Ranks) -> impl Iterator<Item = u32> {
    members.iter().flatten().map(|row| row.task)
}
