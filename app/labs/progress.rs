//! How far a student has come in one lab, and the file that keeps it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use trace_core::model::units;

use super::{Lab, Question, Step, StudentsTraces, Version, fingerprint, slug};
use crate::system::{merge, own_files};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    version: u32,
    pub student: String,
    /// The title of the step in sight. Without one, it is the page after the last step.
    pub step: Option<String>,
    /// The trace that the student has chosen.
    trace: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_after: Option<PathBuf>,
    /// By the steps' titles.
    records: BTreeMap<String, Record>,
}

/// What happened in one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The question that was answered. The record no longer counts if the teacher has changed it since.
    pub question: String,
    pub outcome: Outcome,
    /// The latest, in words.
    pub answer: String,
    /// The earlier ones that were wrong.
    pub wrong_answers: Vec<String>,
    pub hints_taken: usize,
    /// What the trace gave, once the student may know it.
    pub solution: String,
    /// The name of the trace's file.
    pub trace: String,
    #[serde(skip_serializing_if = "Earlier::is_nothing")]
    pub earlier: Earlier,
}

/// What is kept of a question when the student starts again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Earlier {
    pub wrong_answers: usize,
    pub hints_taken: usize,
    pub was_shown: bool,
}

impl Earlier {
    fn is_nothing(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    #[default]
    Open,
    Skipped,
    Right,
    /// The student asked for the answer.
    Shown,
    /// A step without a question, or with one that is not marked.
    Done,
}

impl Record {
    pub fn wrong_tries(&self) -> usize {
        self.wrong_answers.len().saturating_add(self.earlier.wrong_answers)
    }

    pub fn all_hints(&self) -> usize {
        self.hints_taken.max(self.earlier.hints_taken)
    }

    /// An answer that was once shown earns nothing.
    pub fn earned(&self, points: f64) -> f64 {
        if self.outcome == Outcome::Right && !self.earlier.was_shown { points } else { 0.0 }
    }

    fn started_again(&self) -> Self {
        let was_shown = self.earlier.was_shown || self.outcome == Outcome::Shown;
        let earlier = Earlier { wrong_answers: self.wrong_tries(), hints_taken: self.all_hints(), was_shown };
        Self { question: self.question.clone(), earlier, ..Self::default() }
    }

    /// For a step that two windows have worked on. The one that got further gives the outcome.
    fn merged(base: Option<&Self>, mine: &Self, theirs: &Self) -> Self {
        if mine.question != theirs.question {
            return mine.clone();
        }
        let base = base.filter(|base| base.question == mine.question).cloned().unwrap_or_default();
        let further = if theirs.outcome.rank() > mine.outcome.rank() { theirs } else { mine };
        // Only an answer in the student's own words has no solution.
        let is_essay = further.solution.is_empty();
        Self {
            answer: if is_essay {
                merge::text(&base.answer, &mine.answer, &theirs.answer)
            } else {
                further.answer.clone()
            },
            wrong_answers: merge::list(&base.wrong_answers, &mine.wrong_answers, &theirs.wrong_answers),
            hints_taken: mine.hints_taken.max(theirs.hints_taken),
            earlier: merge::value(&base.earlier, &mine.earlier, &theirs.earlier),
            ..further.clone()
        }
    }
}

impl Outcome {
    fn rank(self) -> u8 {
        match self {
            Self::Open => 0,
            Self::Skipped => 1,
            Self::Shown => 2,
            Self::Right | Self::Done => 3,
        }
    }

    pub fn is_done(self) -> bool {
        !matches!(self, Self::Open | Self::Skipped)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Open => "not answered",
            Self::Skipped => "skipped",
            Self::Right => "right",
            Self::Shown => "the answer was shown",
            Self::Done => "done",
        }
    }
}

impl Default for Progress {
    fn default() -> Self {
        // No step has an empty title, so this stands for the first.
        let step = Some(String::new());
        Self {
            version: VERSION,
            student: String::new(),
            step,
            trace: None,
            trace_after: None,
            records: BTreeMap::new(),
        }
    }
}

fn wording(step: &Step) -> String {
    step.question.as_ref().map(Question::wording).unwrap_or_default()
}

impl Progress {
    /// The file is named after the title, so that progress survives the folder's being moved.
    pub fn file_for(lab: &Lab, settings_file: &Path) -> PathBuf {
        // The fingerprint tells apart the titles that have the same plain letters.
        settings_file.with_file_name(format!("lab-{}-{}.json", slug(&lab.title), fingerprint(&lab.title)))
    }

    pub fn load(file: &Path) -> Result<Self> {
        Ok(own_files::read_up_to(file, VERSION)?.unwrap_or_default())
    }

    /// Writes what has changed since this window had `base`, and takes in what other windows have saved.
    pub fn save(&mut self, base: &Self, file: &Path) -> Result<()> {
        let _lock = own_files::lock_beside(file)?;
        let theirs: Self = own_files::read_up_to(file, VERSION)?.unwrap_or_else(|| base.clone());
        let merged = Self {
            version: VERSION,
            student: merge::value(&base.student, &self.student, &theirs.student),
            // Each window stays on its own step.
            step: self.step.clone(),
            trace: merge::value(&base.trace, &self.trace, &theirs.trace),
            trace_after: merge::value(&base.trace_after, &self.trace_after, &theirs.trace_after),
            records: merge::map([&base.records, &self.records, &theirs.records], Record::merged),
        };
        own_files::write(file, &merged)?;
        *self = merged;
        Ok(())
    }

    /// The place of the step in sight, which is the number of steps on the closing page.
    pub fn place(&self, lab: &Lab) -> usize {
        let place_of = |title: &String| lab.steps.iter().position(|step| step.title.value == *title).unwrap_or(0);
        self.step.as_ref().map_or(lab.steps.len(), place_of)
    }

    /// The furthest place that the student may go to, since later steps give earlier answers away.
    pub fn reach(&self, lab: &Lab) -> usize {
        let last_left = lab.steps.iter().rposition(|step| self.record(step).outcome != Outcome::Open);
        last_left.map_or(0, |place| place + 1).max(self.place(lab))
    }

    pub fn record(&self, step: &Step) -> Record {
        let question = wording(step);
        let record = self.records.get(&step.title.value).filter(|record| record.question == question);
        record.cloned().unwrap_or(Record { question, ..Record::default() })
    }

    pub fn edit(&mut self, step: &Step, change: impl FnOnce(&mut Record)) {
        let mut record = self.record(step);
        change(&mut record);
        self.records.insert(step.title.value.clone(), record);
    }

    pub fn traces(&self) -> StudentsTraces {
        [self.trace.clone(), self.trace_after.clone()]
    }

    pub fn trace_mut(&mut self, version: Version) -> &mut Option<PathBuf> {
        match version {
            Version::First => &mut self.trace,
            Version::Changed => &mut self.trace_after,
        }
    }

    /// Without the answers, but with the student's name and the count of tries.
    pub fn started_again(&self) -> Self {
        let records = self.records.iter().map(|(step, record)| (step.clone(), record.started_again())).collect();
        Self { student: self.student.clone(), records, ..Self::default() }
    }

    pub fn forget(&mut self, step: &Step) {
        self.records.remove(&step.title.value);
    }

    pub fn score(&self, lab: &Lab) -> String {
        let marked =
            |step: &Step| Some((step.question.as_ref().filter(|it| it.is_marked())?.points, self.record(step)));
        let records: Vec<(f64, Record)> = lab.steps.iter().filter_map(marked).collect();
        if records.is_empty() {
            return "This lab has no marked questions.".to_owned();
        }
        let right = || records.iter().filter(|(_, record)| record.outcome == Outcome::Right);
        let (all, at_once) = (records.len(), right().filter(|(_, record)| record.wrong_tries() == 0).count());
        let (earned, most) = records
            .iter()
            .fold((0.0, 0.0), |(earned, most), (points, it)| (earned + it.earned(*points), most + points));
        let [earned, most] = [earned, most].map(units::number);
        let right = right().count();
        format!("Marked questions right: {right} of {all}, and {at_once} at the first try. Points: {earned} of {most}.")
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_of_version_1_is_read_and_written_back_the_same() {
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/labs/progress-v1.json");
        let progress = Progress::load(&fixture).unwrap();
        assert_eq!((progress.student.as_str(), progress.step.as_deref()), ("Zoë", Some("Second")));
        let first = &progress.records["First"];
        assert_eq!(
            (first.outcome, first.hints_taken, &first.wrong_answers[..]),
            (Outcome::Right, 1, &["5 ms".into()][..])
        );
        let folder = tempfile::tempdir().unwrap();
        let copy = folder.path().join("new/progress.json");
        progress.clone().save(&Progress::default(), &copy).unwrap();
        let json = |file: &Path| serde_json::from_slice::<serde_json::Value>(&fs::read(file).unwrap()).unwrap();
        assert_eq!(json(&copy), json(&fixture));
    }

    #[test]
    fn starting_again_keeps_the_tries_and_an_answer_that_was_shown_earns_nothing() {
        let (lab, mut progress) = (Lab::find(Path::new("waits"), Path::new("")).unwrap(), Progress::default());
        progress.edit(&lab.steps[0], |it| (it.outcome, it.wrong_answers) = (Outcome::Shown, vec!["1".into()]));
        progress.edit(&lab.steps[1], |it| (it.outcome, it.wrong_answers) = (Outcome::Right, vec!["1".into()]));
        let mut progress = progress.started_again().started_again();
        assert_eq!(progress.reach(&lab), 0);
        lab.steps[..3].iter().for_each(|step| progress.edit(step, |it| it.outcome = Outcome::Right));
        assert_eq!(progress.score(&lab), "Marked questions right: 3 of 8, and 1 at the first try. Points: 2 of 8.");
    }

    #[test]
    fn a_newer_file_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, r#"{"version": 2, "records": []}"#).unwrap();
        assert_eq!(Progress::load(file.path()).unwrap_err().to_string(), "a newer Weft wrote it (version 2)");
    }

    #[test]
    fn an_answer_is_void_once_its_question_has_changed() {
        let mut lab = Lab::find(Path::new("mpi"), Path::new("")).unwrap();
        let mut progress = Progress::default();
        progress.edit(&lab.steps[0], |record| record.outcome = Outcome::Right);
        assert_eq!(progress.reach(&lab), 1);
        lab.steps[0].question = lab.steps[1].question.clone();
        assert_eq!((progress.record(&lab.steps[0]).outcome, progress.reach(&lab)), (Outcome::Open, 0));
    }
}
