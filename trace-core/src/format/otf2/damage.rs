//! What a reader had to skip or mend, summed up by cause.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::records::Fault;

/// How many unreadable files get a warning of their own.
const MOST_NAMED_FILES: usize = 8;

/// Something wrong with one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Flaw {
    LeaveWithoutEnter,
    LeaveOutOfOrder,
    NeverLeft,
    TimeRunsBackwards,
    UndefinedRegion,
    UndefinedMetric,
    UnknownPartner,
}

impl Flaw {
    fn describe(self) -> &'static str {
        match self {
            Self::LeaveWithoutEnter => "a region is left that is not open; the record is skipped",
            Self::LeaveOutOfOrder => "a region is left before those that it called; they end with it",
            Self::NeverLeft => "a region is never left; it ends with the location's last record",
            Self::TimeRunsBackwards => "time runs backwards; the record gets the time of the one before",
            Self::UndefinedRegion => "a region or calling context is not defined; it shows as \"Undefined region\"",
            Self::UndefinedMetric => "a metric or parameter is not defined; the record is skipped",
            Self::UnknownPartner => "a message names a rank that its communicator lacks; it is not drawn",
        }
    }
}

/// The first place of a flaw, as a location and a byte, and how often it occurs.
type Sightings = ((u64, u64), u64);

#[derive(Default, Serialize, Deserialize)]
pub struct Damage {
    flaws: BTreeMap<Flaw, Sightings>,
    /// A warning for each file that could not be read to its end, by location.
    files: Vec<(u64, String)>,
}

impl Damage {
    pub fn note(&mut self, flaw: Flaw, location: u64, byte: u64) {
        self.add(flaw, ((location, byte), 1));
    }

    fn add(&mut self, flaw: Flaw, (place, count): Sightings) {
        let (first, sum) = self.flaws.entry(flaw).or_insert((place, 0));
        (*first, *sum) = (place.min(*first), *sum + count);
    }

    pub fn lose(&mut self, location: u64, file_name: &str, fault: &Fault, loss: &str) {
        self.files.push((location, format!("{file_name}: {fault}; {loss}")));
    }

    pub fn absorb(&mut self, other: Self) {
        other.flaws.into_iter().for_each(|(flaw, sightings)| self.add(flaw, sightings));
        self.files.extend(other.files);
    }

    pub fn warnings(mut self, event_file_name: impl Fn(u64) -> String) -> Vec<String> {
        self.files.sort();
        let unnamed = self.files.len().saturating_sub(MOST_NAMED_FILES);
        let mut warnings: Vec<String> = self.files.into_iter().take(MOST_NAMED_FILES).map(|(_, it)| it).collect();
        if unnamed > 0 {
            warnings.push(format!("{unnamed} more files of the archive are missing or damaged"));
        }
        for (flaw, ((location, byte), count)) in self.flaws {
            let times = if count == 1 { String::new() } else { format!(" ({count} times in the archive)") };
            warnings.push(format!("{}: at byte {byte}, {}{times}", event_file_name(location), flaw.describe()));
        }
        warnings
    }
}
