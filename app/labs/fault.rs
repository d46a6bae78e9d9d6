//! What is wrong with a lab, by file and line.

use std::fmt::Display;

use anyhow::{Result, bail};

/// How many faults are listed. More would bury the first, which often causes the others.
const MOST_LISTED: usize = 30;

/// Something that a lab says, with the line that says it.
#[derive(Clone, Debug, Default)]
pub struct At<T> {
    pub line: usize,
    pub value: T,
}

/// Two steps that ask for the same thing are equal, wherever they stand.
impl<T: PartialEq> PartialEq for At<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

pub struct Faults {
    file: String,
    found: Vec<(usize, String)>,
}

impl Faults {
    pub fn in_file(file: String) -> Self {
        Self { file, found: Vec::new() }
    }

    pub fn add(&mut self, line: usize, why: impl Display) {
        // Control characters in a lab's text must not reach the terminal.
        self.found.push((line, format!("{why:#}").replace(char::is_control, " ")));
    }

    /// The value, unless there is a fault to note.
    pub fn keep<T>(&mut self, line: usize, outcome: Result<T, impl Display>) -> Option<At<T>> {
        outcome.map(|value| At { line, value }).map_err(|why| self.add(line, why)).ok()
    }

    pub fn into_result<T>(mut self, value: T) -> Result<T> {
        self.found.sort();
        self.found.dedup();
        let mut lines: Vec<String> =
            self.found.iter().take(MOST_LISTED).map(|(line, why)| format!("{}:{line}: {why}", self.file)).collect();
        match self.found.len() {
            0 => Ok(value),
            1 => bail!("{}", lines[0]),
            count => {
                lines.extend((count > MOST_LISTED).then(|| format!("and {} more", count - MOST_LISTED)));
                bail!("the lab has {count} faults\n{}", lines.join("\n"))
            }
        }
    }
}

/// Finds the line of a place in a text.
pub struct Lines {
    first: usize,
    ends: Vec<usize>,
}

impl Lines {
    pub fn of(text: &str, first: usize) -> Self {
        Self { first, ends: text.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    pub fn at(&self, offset: usize) -> usize {
        self.first + self.ends.partition_point(|&end| end < offset)
    }
}
