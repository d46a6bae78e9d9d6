//! What Scalasca's trace analysis leaves in an experiment's folder: a `.cubex`, and `trace.stat`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Profile;
use crate::analysis::{ScalascaReport, Severity, place_instances};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Pattern, Time};
use crate::platform::files::is_file;
use crate::platform::peers::Peers;
use crate::platform::text;
use crate::{Progress, Result};

const CUBE_NAMES: [&str; 2] = ["scout.cubex", "trace.cubex"];
const STATISTICS_NAME: &str = "trace.stat";

/// Scalasca lists a few instances of each pattern, in some kilobytes.
const MOST_STATISTICS_MIB: u64 = 4;
const MOST_WARNINGS: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The names of the files that it was read from.
    pub files: Vec<String>,
    /// Each pattern's nanoseconds.
    pub patterns: BTreeMap<Pattern, u64>,
    pub instances: Vec<Severity>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

/// Asks for the report of Scalasca's analysis that lies beside the trace, if there is one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScalascaQuery;

impl Answerable for ScalascaQuery {
    type Answer = Option<ScalascaReport>;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let Some(Report { files, patterns, instances, warnings }) =
            cx.peers().from(Peers::FIRST, || Report::beside(cx.source()))
        else {
            return Ok(None);
        };
        let instances = place_instances(&cx.store.outline, &cx.waits()?, instances);
        Ok(Some(ScalascaReport { files, patterns, instances, warnings }))
    }
}

/// The `.cubex` that stands for a folder: Scalasca's report, or else a profile.
pub fn cubex_in(folder: &Path) -> Option<PathBuf> {
    let names = CUBE_NAMES.into_iter().chain(["summary.cubex", "profile.cubex"]);
    names.map(|name| folder.join(name)).find(|path| is_file(path))
}

impl Report {
    pub fn lies_beside(file: &Path) -> bool {
        CUBE_NAMES.into_iter().chain([STATISTICS_NAME]).any(|name| is_file(&file.with_file_name(name)))
    }

    /// The report in the folder of `file`, if there is one. A part that cannot be read costs a warning.
    pub fn beside(file: &Path) -> Option<Self> {
        let mut report = Self::default();
        let cube = CUBE_NAMES.into_iter().find(|name| is_file(&file.with_file_name(name)));
        let profile = cube.map(|name| report.read_cube(&file.with_file_name(name))).transpose();
        let profile = profile.unwrap_or_else(|error| {
            report.warnings.push(error.to_string());
            None
        });
        report.files.extend(cube.map(str::to_owned));
        report.add_statistics(file, profile.as_ref());
        (!report.files.is_empty()).then_some(report)
    }

    /// Only what the `trace.stat` beside a profile says.
    pub fn of_statistics(profile: &Profile) -> Self {
        let mut report = Self::default();
        report.add_statistics(profile.path(), Some(profile));
        report
    }

    fn add_statistics(&mut self, beside: &Path, profile: Option<&Profile>) {
        let path = beside.with_file_name(STATISTICS_NAME);
        if is_file(&path) {
            self.files.push(STATISTICS_NAME.to_owned());
            match text::read(&path, MOST_STATISTICS_MIB) {
                Ok(read) => self.read_statistics(&read.text, profile),
                Err(error) => self.warnings.push(format!("{STATISTICS_NAME}: {error}")),
            }
        }
    }

    fn read_cube(&mut self, path: &Path) -> Result<Profile> {
        let profile = Profile::open(path, &Progress::default())?;
        for &pattern in Pattern::ALL {
            let metrics = pattern.scalasca_names().filter_map(|name| profile.stored_named(name));
            for metric in metrics.filter(|metric| metric.not_computed().is_none()) {
                let sum = self.patterns.entry(pattern).or_default();
                *sum = sum.saturating_add((profile.values_named(&metric.name)?.total() * 1e9).round() as u64);
            }
        }
        Ok(profile)
    }

    /// A line for each pattern, with its sum in the seventh column, and below it a line for each instance.
    fn read_statistics(&mut self, text: &str, profile: Option<&Profile>) {
        let (mut metric, mut sums) = (None, BTreeMap::new());
        for (line, number) in text.lines().zip(1..) {
            let words: Vec<&str> = line.split_whitespace().collect();
            match words[..] {
                [] | ["PatternName", ..] => {}
                ["-", ..] => match metric.and_then(|metric| severity(metric, &words, profile)) {
                    Some(severity) => self.instances.push(severity),
                    None if self.warnings.len() >= MOST_WARNINGS => {}
                    None => self.warnings.push(format!(
                        "{STATISTICS_NAME}, line {number}: an instance needs a pattern above it, and numbers for \
                         enter, exit, duration and rank; it is skipped"
                    )),
                },
                [name, ..] => {
                    metric = Some(name);
                    if let Some((pattern, sum)) =
                        Pattern::of_scalasca(name).zip(words.get(6).and_then(|sum| nanoseconds(sum)))
                    {
                        let total: &mut u64 = sums.entry(pattern).or_default();
                        *total = total.saturating_add(sum.clamp(0, 1 << 60) as u64);
                    }
                }
            }
        }
        sums.into_iter().for_each(|(pattern, sum)| _ = self.patterns.entry(pattern).or_insert(sum));
    }
}

fn nanoseconds(seconds: &str) -> Option<Time> {
    seconds.parse::<f64>().ok().filter(|seconds| seconds.is_finite()).map(|seconds| (seconds * 1e9).round() as Time)
}

fn severity(metric: &str, words: &[&str], profile: Option<&Profile>) -> Option<Severity> {
    let field = |name: &str| words.iter().skip_while(|word| word.trim_end_matches(':') != name).nth(1).copied();
    let call_path = field("cnode").and_then(|id| {
        let id: u64 = id.parse().ok()?;
        profile?.call_tree().iter().find(|path| path.id == id)
    });
    Some(Severity {
        metric: metric.to_owned(),
        pattern: Pattern::of_scalasca(metric),
        function: call_path.map(|path| path.region.name.clone()),
        enter_ns: nanoseconds(field("enter")?)?,
        exit_ns: nanoseconds(field("exit")?)?,
        duration_ns: nanoseconds(field("duration")?)?,
        rank: field("rank")?.parse().ok()?,
    })
}
