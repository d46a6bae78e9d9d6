//! The names and source lines of regions, loops and locks.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::analysis::graph::{Execution, Paths, Region};
use crate::model::{Code, EventType, FunctionId, Lock, Outline, SourceLine};

/// What GCC, LLVM, Intel's and IBM's compilers add to a function's name, for a region in it.
const SUFFIXES: [&str; 7] =
    ["._omp_fn", ".omp_outlined", ".extracted", ".DIR.OMP", "__par_region", "__par_loop", "$$OL"];

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LockName {
    Recorded(Lock),
    /// A lock without an address is known by the construct or the call that takes it.
    Function(FunctionId),
}

pub struct Names<'a> {
    pub outline: &'a Outline,
    pub paths: &'a Paths,
    regions: BTreeMap<Code, String>,
    firsts: BTreeMap<Code, Code>,
}

impl<'a> Names<'a> {
    pub fn new(outline: &'a Outline, execution: &'a Execution) -> Self {
        let mut names = Self { outline, paths: &execution.paths, regions: BTreeMap::new(), firsts: BTreeMap::new() };
        let mut alike: BTreeMap<String, BTreeSet<Code>> = BTreeMap::new();
        let mut described: BTreeMap<(String, Option<String>), Code> = BTreeMap::new();
        for &code in &execution.region_codes {
            let label = outline.program.functions.get(&code.function);
            let label = label.map_or_else(|| format!("region {}", code.function.number()), |it| it.name.clone());
            let same_name = alike.entry(without_suffix(&label).to_owned()).or_default();
            let first = *described.entry((label, names.source(code))).or_insert(code);
            same_name.insert(first);
            names.firsts.insert(code, first);
        }
        for (name, codes) in alike {
            let sources: BTreeSet<String> = codes.iter().filter_map(|&code| names.source(code)).collect();
            for (&code, number) in codes.iter().zip(1..) {
                let name = match names.source(code) {
                    _ if codes.len() == 1 => name.clone(),
                    Some(source) if sources.len() == codes.len() => format!("{name} at {source}"),
                    _ => format!("{name} #{number}"),
                };
                names.regions.insert(code, name);
            }
        }
        names
    }

    /// Processes that load the program at different addresses number one region differently. This is its one code.
    pub fn code_of(&self, region: &Region) -> Code {
        self.firsts.get(&region.code).copied().unwrap_or(region.code)
    }

    pub fn region(&self, code: Code) -> String {
        self.regions.get(&code).cloned().unwrap_or_default()
    }

    pub fn source(&self, code: Code) -> Option<String> {
        self.source_of(code.function).or_else(|| file_and_line(self.outline.program.region_lines.get(&code.line)?))
    }

    pub fn source_of(&self, function: FunctionId) -> Option<String> {
        file_and_line(self.outline.program.source(function)?)
    }

    pub fn schedule(&self, (event_type, value): (EventType, i64)) -> Option<String> {
        self.outline.labels.event_value(event_type, value).map(str::to_owned)
    }

    pub fn lock(&self, name: LockName) -> String {
        match name {
            LockName::Function(function) => self.outline.program.name(function),
            LockName::Recorded(Lock::UnnamedCritical) => "unnamed critical section".to_owned(),
            LockName::Recorded(Lock::At(0) | Lock::Numbered(_)) => "unidentified lock".to_owned(),
            LockName::Recorded(Lock::At(address)) => {
                let label = self.outline.program.lock_names.get(&address);
                label.map_or_else(|| format!("lock {address:#x}"), String::clone)
            }
        }
    }
}

fn without_suffix(label: &str) -> &str {
    // Extrae shortens a long name with two dots, and adds the whole in brackets.
    let whole = label.trim().strip_suffix(']').and_then(|it| it.split_once(" ["));
    let name = whole.filter(|(short, _)| short.contains("..")).map_or(label.trim(), |(_, whole)| whole);
    let end = SUFFIXES.iter().filter_map(|suffix| name.find(suffix)).min().filter(|&end| end > 0);
    end.map_or(name, |end| name[..end].trim_end_matches(" [clone "))
}

fn file_and_line(SourceLine { file, line }: &SourceLine) -> Option<String> {
    let file = file.rsplit('/').next().filter(|file| !file.is_empty() && *line > 0)?;
    Some(format!("{file}:{line}"))
}

#[test]
fn labels_lose_what_compilers_and_tracers_add() {
    let labels = ["a._omp_fn.0 ", "ab..fn.1 [abc._omp_fn.1]", "f(int) [clone ._omp_fn.2]", ".omp_outlined.", "plain"];
    assert_eq!(labels.map(without_suffix), ["a", "abc", "f(int)", ".omp_outlined.", "plain"]);
}
