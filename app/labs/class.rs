//! A folder of hand-ins as one table of points.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use trace_core::fs;
use trace_core::text::{self, table_cell};

use super::folder::files_in;
use super::hand_in::{Answer, HandIn, Kind};
use crate::drawing::html::{self, escape};

const MOST_PAGE_MIB: u64 = 32;
const TEXTS_TITLE: &str = "Answers in free text";

pub struct Class {
    /// In the order of the students' names, and then those that are not marked.
    pub entries: Vec<Entry>,
    /// One student's answer stands for each question, in the order of the steps.
    questions: Vec<Answer>,
}

/// One file.
pub struct Entry {
    pub path: PathBuf,
    /// Within the folder.
    pub file: String,
    student: String,
    /// There is none if it does not count.
    pub hand_in: Option<HandIn>,
    /// What the teacher should know of it.
    pub note: String,
}

impl Entry {
    fn read(path: PathBuf, folder: &Path) -> Self {
        let file = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let read = || {
            let page = text::read(&path, MOST_PAGE_MIB)?.text;
            let hand_in = HandIn::in_page(&page)?;
            let is_whole = path.extension().is_none_or(|it| it != "html") || page.contains("</html>");
            ensure!(hand_in.is_some() || is_whole, "it is cut off");
            Ok(hand_in)
        };
        let (hand_in, note) = match read() {
            Ok(Some(hand_in)) => (Some(hand_in), String::new()),
            Ok(None) => (None, "To be read by eye: it holds no data".to_owned()),
            Err(why) => (None, format!("Cannot be read: {why:#}")),
        };
        let student =
            hand_in.as_ref().map_or(String::new(), |it| it.student.split_whitespace().collect::<Vec<_>>().join(" "));
        Self { path, file, student, hand_in, note }
    }

    fn leave_out(&mut self, why: String) {
        (self.hand_in, self.note) = (None, why);
    }

    fn answer_to(&self, question: &Answer) -> Option<&Answer> {
        self.hand_in.as_ref()?.answers.iter().find(|it| it.step == question.step)
    }
}

impl Class {
    /// Course systems give each student a folder, so those are looked into. Tables are passed over, and so is an earlier
    /// page of [`Self::texts`] among `outputs`.
    pub fn read(folder: &Path, outputs: &[PathBuf]) -> Result<Self> {
        let is_output = |path: &Path| {
            fs::canonicalize(path).is_ok_and(|it| outputs.contains(&it))
                && text::read(path, MOST_PAGE_MIB).is_ok_and(|it| it.text.contains(&format!("<h1>{TEXTS_TITLE}</h1>")))
        };
        let files = files_in(folder)?.into_iter().filter(|(path, _)| {
            fs::is_file(path) && !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv")) && !is_output(path)
        });
        let mut entries: Vec<Entry> = files.map(|(path, _)| Entry::read(path, folder)).collect();
        ensure!(!entries.is_empty(), "{}: there are no hand-ins in this folder", folder.display());
        let lab = commonest(&entries, |it| &it.lab);
        for entry in &mut entries {
            if let Some(other) = entry.hand_in.as_ref().filter(|it| it.lab != lab) {
                entry.leave_out(format!("Not marked: it is of another lab, \"{}\"", other.lab));
            }
        }
        keep_the_latest_of_each_student(&mut entries);
        let version = commonest(&entries, |it| &it.lab_version);
        let mut questions: Vec<Answer> = Vec::new();
        // The usual version gives the columns their numbers.
        entries.sort_by_key(|entry| entry.hand_in.as_ref().is_none_or(|it| it.lab_version != version));
        for entry in &mut entries {
            let Some(hand_in) = &entry.hand_in else { continue };
            if hand_in.lab_version != version {
                entry.note = format!("It is of version {} of the lab, and most are of {version}", hand_in.lab_version);
            }
            for answer in &hand_in.answers {
                questions.extend(questions.iter().all(|it| it.step != answer.step).then(|| answer.clone()));
            }
        }
        questions.sort_by_key(|it| it.number);
        entries.sort_by_cached_key(|it| (it.hand_in.is_none(), it.student.to_lowercase(), it.file.clone()));
        Ok(Self { entries, questions })
    }

    /// A row for each file. The marked questions come first, and then a column for each question with free text.
    pub fn to_csv(&self, needs_first_try: bool) -> Result<String> {
        let (marked, others): (Vec<&Answer>, _) = self.questions.iter().partition(|it| it.kind == Kind::Marked);
        let earned = |it: &Answer| match it.kind {
            Kind::Marked if !needs_first_try || it.record.wrong_tries() == 0 => it.record.earned(it.points),
            _ => 0.0,
        };
        let mut csv = csv::Writer::from_writer(Vec::new());
        let total = format!("Points of {}", sum(marked.iter().map(|it| it.points)));
        let headings = ["Student", "File", "Note", "Handed in", &total, "Wrong tries", "Hints"].map(str::to_owned);
        let of_marked = marked.iter().map(|it| format!("{}. {} ({})", it.number, it.step, it.points));
        let of_others = others.iter().map(|it| format!("{}. {}", it.number, it.step));
        csv.write_record(headings.into_iter().chain(of_marked).chain(of_others).map(|it| table_cell(&it)))?;
        for entry in &self.entries {
            let sums = entry.hand_in.as_ref().map(|HandIn { date, answers, .. }| {
                let count =
                    |of: fn(&Answer) -> usize| answers.iter().map(of).fold(0, usize::saturating_add).to_string();
                let points = sum(answers.iter().map(earned)).to_string();
                [date.clone(), points, count(|it| it.record.wrong_tries()), count(|it| it.record.all_hints())]
            });
            let points = marked.iter().map(|it| entry.answer_to(it).map(|it| earned(it).to_string()));
            let texts = others.iter().map(|it| entry.answer_to(it).map(|it| it.record.answer.trim().to_owned()));
            let cells = [&entry.student, &entry.file, &entry.note].map(String::clone).into_iter();
            let cells = cells.chain(sums.unwrap_or_default()).chain(points.chain(texts).map(Option::unwrap_or_default));
            csv.write_record(cells.map(|it| table_cell(&it)))?;
        }
        String::from_utf8(csv.into_inner()?).context("the table is no text")
    }

    /// The free text as a page to read: each question, and beneath it what each student wrote.
    pub fn texts(&self) -> String {
        let mut body = String::new();
        for question in self.questions.iter().filter(|it| it.kind == Kind::Text) {
            let [title, wording] = [&question.step, &question.record.question].map(escape);
            body += &format!("<h2>{}. {title}</h2>\n<p>{wording}</p>\n", question.number);
            for entry in &self.entries {
                let text = entry.answer_to(question).map(|it| it.record.answer.trim()).filter(|it| !it.is_empty());
                let student = escape(&entry.student);
                body.extend(text.map(|it| format!("<p class=\"note\">{student}</p>\n<pre>{}</pre>\n", escape(it))));
            }
        }
        html::page(TEXTS_TITLE, &body)
    }
}

/// Rounded, so that three tenths do not read 0.30000000000000004.
fn sum(points: impl Iterator<Item = f64>) -> f64 {
    (points.fold(0.0, |sum, more| sum + more) * 1e6).round() / 1e6
}

fn commonest(entries: &[Entry], of: fn(&HandIn) -> &String) -> String {
    let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
    entries.iter().flat_map(|it| &it.hand_in).for_each(|it| *counts.entry(of(it)).or_default() += 1);
    counts.into_iter().max_by_key(|it| it.1).map_or(String::new(), |it| it.0.clone())
}

fn keep_the_latest_of_each_student(entries: &mut [Entry]) {
    // Of two copies, the one with the shorter name is the original.
    entries.sort_by_cached_key(|it| (Reverse(it.hand_in.as_ref().map(|it| it.date.clone())), it.file.len()));
    let mut counted: HashMap<String, String> = HashMap::new();
    for entry in entries.iter_mut().filter(|it| it.hand_in.is_some()) {
        let latest = counted.entry(entry.student.to_lowercase()).or_insert_with(|| entry.file.clone());
        if *latest != entry.file {
            entry.leave_out(format!("Not marked: {latest} has the same name in it, and counts in its place"));
        }
    }
}
