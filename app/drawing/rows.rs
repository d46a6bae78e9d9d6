//! Which rows a timeline shows, and what they and their trace are called.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use serde::{Deserialize, Serialize};
use trace_core::fs;
use trace_core::model::{Lanes, Level, Outline};
use trace_core::signal::Signal;

/// The file's name. Tracers give all their archives and reports the same few names, so those use their folder's.
pub fn trace_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_archive = ["traces.otf2", "eztrace_log.otf2"].contains(&&*name);
    let is_usual = is_archive || ["profile.cubex", "summary.cubex", "trace.cubex", "scout.cubex"].contains(&&*name);
    let whole = is_usual.then(|| fs::absolute(path).ok()).flatten();
    match whole.as_deref().and_then(|whole| whole.parent()?.file_name()) {
        Some(folder) if is_archive => folder.display().to_string(),
        Some(folder) => format!("{}/{name}", folder.display()),
        None => name.into_owned(),
    }
}

/// What a lane of a timeline of threads stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    #[default]
    Thread,
    Process,
    Node,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowOptions {
    pub grouping: Grouping,
    /// Ranks such as `0-3, 8`, or part of the name of a row or of its node.
    pub filter: String,
}

/// The lanes of one level under some options.
#[derive(Clone)]
pub struct RowLayout {
    pub lanes: Lanes,
    level: Level,
    grouping: Grouping,
    /// The lanes are the depths of one thread's call stack.
    pub is_stack: bool,
    /// If threads may have several lanes, one for each depth: the rows of [`Signal::call_stacks`] that they show.
    depths: Option<Lanes>,
}

impl RowLayout {
    pub fn of_stack(depths: u32) -> Self {
        Self {
            lanes: Lanes::each(0..depths),
            level: Level::Thread,
            grouping: Grouping::Thread,
            is_stack: true,
            depths: None,
        }
    }

    /// Gives each thread that `is_unfolded` a lane for each depth that `is_used`, by its row in [`Signal::call_stacks`].
    pub fn with_depths(self, is_used: &[bool], is_unfolded: impl Fn(u32) -> bool) -> Self {
        let (mut threads, mut depths): (Vec<&[u32]>, Vec<Vec<u32>>) = Default::default();
        for own in (0..self.lanes.len()).map(|lane| self.lanes.rows(lane..lane + 1)) {
            let innermost = |thread: &u32| thread * Signal::ROWS_OF_A_STACK;
            let rows = (1..Signal::ROWS_OF_A_STACK).map(|depth| innermost(&own[0]) + depth);
            let rows: Vec<u32> = rows.filter(|&row| is_used.get(row as usize) == Some(&true)).collect();
            match own {
                &[thread] if is_unfolded(thread) && !rows.is_empty() => {
                    depths.extend(rows.into_iter().map(|row| vec![row]))
                }
                _ => depths.push(own.iter().map(innermost).collect()),
            }
            threads.resize(depths.len(), own);
        }
        Self {
            lanes: Lanes::grouped(threads.into_iter().map(<[u32]>::to_vec)),
            depths: Some(Lanes::grouped(depths)),
            ..self
        }
    }

    /// The lanes with the rows of the signal that they show.
    pub fn painted(&self) -> &Lanes {
        self.depths.as_ref().unwrap_or(&self.lanes)
    }

    pub fn has_depths(&self) -> bool {
        self.depths.is_some()
    }

    /// The lane that shows a row of [`Signal::call_stacks`].
    pub fn lane_of_depth(&self, row: u32) -> Option<usize> {
        let depths = self.depths.as_ref()?;
        (0..depths.len()).find(|&lane| depths.rows(lane..lane + 1) == [row])
    }

    /// The thread that a lane unfolds into.
    pub fn thread_of(&self, lane: usize) -> Option<u32> {
        self.lanes.rows(lane..lane + 1).first().copied().filter(|_| self.level == Level::Thread && !self.is_stack)
    }

    /// The options apply to threads; other levels show every row.
    pub fn new(outline: &Outline, level: Level, options: &RowOptions) -> Self {
        let hierarchy = &outline.hierarchy;
        let all = 0..hierarchy.rows(level);
        if level != Level::Thread {
            return Self { lanes: Lanes::each(all), level, grouping: Grouping::Thread, is_stack: false, depths: None };
        }
        let filter = Filter::parse(&options.filter);
        let threads = all.filter(|&thread| filter.admits(outline, thread));
        let lane_of = |thread: u32| match options.grouping {
            Grouping::Thread => Some(thread),
            Grouping::Process => Some(hierarchy.parent(Level::Thread, thread)),
            Grouping::Node => hierarchy.node_of_task(hierarchy.parent(Level::Thread, thread)),
        };
        let mut lanes: BTreeMap<Option<u32>, Vec<u32>> = BTreeMap::new();
        threads.for_each(|thread| lanes.entry(lane_of(thread)).or_default().push(thread));
        Self {
            lanes: Lanes::grouped(lanes.into_values()),
            level,
            grouping: options.grouping,
            is_stack: false,
            depths: None,
        }
    }

    pub fn name(&self, outline: &Outline, lane: usize) -> String {
        match self.stands_for(outline, lane) {
            Some((level, row)) => outline.row_name(level, row),
            None if self.is_stack => format!("Depth {lane}"),
            None => "Unknown node".to_owned(),
        }
    }

    /// Paraver's name for the lane, and where it ran.
    pub fn description(&self, outline: &Outline, lane: usize) -> String {
        let Some((level, row)) = self.stands_for(outline, lane) else { return self.name(outline, lane) };
        let task = match level {
            Level::Thread => Some(outline.hierarchy.parent(level, row)),
            Level::Task => Some(row),
            _ => None,
        };
        let name = outline.paraver_row_name(level, row);
        match task.and_then(|task| outline.hierarchy.node_of_task(task)) {
            Some(node) => format!("{name} on {}", outline.row_name(Level::Node, node)),
            None => name,
        }
    }

    /// The filter that keeps these lanes.
    pub fn filter_for(&self, outline: &Outline, lanes: Range<usize>) -> String {
        rank_filter(outline, self.lanes.rows(lanes).iter().copied())
    }

    /// The lane that shows a row, or the last of them.
    pub fn lane_of(&self, row: u32) -> Option<usize> {
        let holds = |lane: &usize| self.lanes.rows(*lane..lane + 1).binary_search(&row).is_ok();
        if self.grouping == Grouping::Node {
            return (0..self.lanes.len()).find(holds);
        }
        // Mostly each row has the lane of its own number.
        if let Some(lane) =
            Some(row as usize).filter(|lane| self.depths.is_none() && *lane < self.lanes.len() && holds(lane))
        {
            return Some(lane);
        }
        // Other lanes are in the order of their rows.
        let mut lanes = 0..self.lanes.len();
        while lanes.len() > 1 {
            let middle = lanes.start + lanes.len() / 2;
            lanes = if self.lanes.rows(middle..middle + 1).first() <= Some(&row) {
                middle..lanes.end
            } else {
                lanes.start..middle
            };
        }
        lanes.find(holds)
    }

    fn stands_for(&self, outline: &Outline, lane: usize) -> Option<(Level, u32)> {
        let row = *self.lanes.rows(lane..lane + 1).first().filter(|_| !self.is_stack)?;
        let task = outline.hierarchy.parent(Level::Thread, row);
        match self.grouping {
            Grouping::Thread => Some((self.level, row)),
            Grouping::Process => Some((Level::Task, task)),
            Grouping::Node => Some((Level::Node, outline.hierarchy.node_of_task(task)?)),
        }
    }
}

/// One process or a run of them, like `Rank 3` or `Rank 0 to Rank 7`.
pub fn tasks_name(outline: &Outline, tasks: &Range<u32>) -> String {
    let name = |task: u32| outline.row_name(Level::Task, task);
    if tasks.len() <= 1 { name(tasks.start) } else { format!("{} to {}", name(tasks.start), name(tasks.end - 1)) }
}

/// The filter of rows that keeps the processes of these threads, like `0-3, 8`.
pub fn rank_filter(outline: &Outline, threads: impl IntoIterator<Item = u32>) -> String {
    let ranks: BTreeSet<u32> = threads.into_iter().map(|thread| filter_number(outline, thread)).collect();
    let ranks: Vec<u32> = ranks.into_iter().collect();
    let runs = ranks.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(", ")
}

/// In a single process the rows are numbered by thread.
fn filter_number(outline: &Outline, thread: u32) -> u32 {
    outline.hierarchy.path(Level::Thread, thread)[if outline.hierarchy.rows(Level::Task) == 1 { 2 } else { 1 }]
}

enum Filter {
    All,
    Ranks(Vec<RangeInclusive<u32>>),
    Text(String),
}

impl Filter {
    fn parse(text: &str) -> Self {
        let run = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let last = if last.trim().is_empty() { u32::MAX } else { last.trim().parse().ok()? };
            Some(first.trim().parse().ok()?..=last)
        };
        let text = text.trim().to_lowercase();
        let parts = text.trim_start_matches("rank").split(',').filter(|part| !part.trim().is_empty());
        match parts.map(run).collect::<Option<Vec<_>>>() {
            Some(runs) if runs.is_empty() => Self::All,
            Some(runs) => Self::Ranks(runs),
            None => Self::Text(text),
        }
    }

    fn admits(&self, outline: &Outline, thread: u32) -> bool {
        let hierarchy = &outline.hierarchy;
        match self {
            Self::All => true,
            Self::Ranks(runs) => {
                let number = filter_number(outline, thread);
                runs.iter().any(|run| run.contains(&number))
            }
            Self::Text(text) => {
                let node = hierarchy.node_of_task(hierarchy.parent(Level::Thread, thread));
                let names = [outline.row_name(Level::Thread, thread), outline.paraver_row_name(Level::Thread, thread)];
                let mut names = names.into_iter().chain(node.map(|node| outline.row_name(Level::Node, node)));
                names.any(|name| name.to_lowercase().contains(text))
            }
        }
    }
}

#[test]
fn an_archive_is_named_after_its_folder() {
    let names = ["run_4/traces.otf2", "run_4/profile.cubex", "run_4/a.prv"].map(|path| trace_name(Path::new(path)));
    assert_eq!(names, ["run_4", "run_4/profile.cubex", "a.prv"]);
}
