//! A student's answers as one page, which also holds them as data for `weft lab mark`.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use trace_core::model::units;

use super::{Form, Lab, Outcome, Progress, Record, TraceName, Traces, Version};
use crate::drawing::html::{self, escape};
use crate::views::report;

const FORMAT: u32 = 1;

/// What follows it is JSON in base64, up to the next quote. That survives a mail program and a browser's Save.
const DATA_STARTS: &str = "data-weft-hand-in=\"";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HandIn {
    format: u32,
    pub lab: String,
    pub lab_version: String,
    pub student: String,
    /// In UTC, as in RFC 3339, so that a later one sorts last.
    pub date: String,
    /// A step without a question has none.
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// Of the step, from 1.
    pub number: usize,
    pub step: String,
    pub kind: Kind,
    /// What a right answer is worth.
    pub points: f64,
    pub record: Record,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Marked,
    Prediction,
    Text,
}

impl HandIn {
    pub fn new(lab: &Lab, progress: &Progress, date: String) -> Self {
        let answers = lab.steps.iter().zip(1..).filter_map(|(step, number)| {
            let question = step.question.as_ref()?;
            let kind = match question.form {
                Form::Text => Kind::Text,
                _ if question.is_marked() => Kind::Marked,
                _ => Kind::Prediction,
            };
            let (points, record) = (question.points, progress.record(step));
            Some(Answer { number, step: step.title.value.clone(), kind, points, record })
        });
        let (student, answers) = (progress.student.trim().to_owned(), answers.collect());
        Self { format: FORMAT, lab: lab.title.clone(), lab_version: lab.version.clone(), student, date, answers }
    }

    /// There is none in a page of release 0.1.0, or in one that Weft did not write.
    pub fn in_page(page: &str) -> Result<Option<Self>> {
        let Some((_, rest)) = page.split_once(DATA_STARTS) else { return Ok(None) };
        let (data, _) = rest.split_once('"').context("it is cut off")?;
        let json = BASE64_STANDARD.decode(data.replace(char::is_whitespace, "")).ok();
        let json: serde_json::Value =
            json.and_then(|it| serde_json::from_slice(&it).ok()).context("its data is damaged")?;
        ensure!(json["format"].as_u64().is_none_or(|it| it <= FORMAT.into()), "a newer Weft wrote it");
        Ok(Some(serde_json::from_value(json).context("its data is damaged")?))
    }

    /// `traces` gives the student's own, whose pictures end the page.
    pub fn page(&self, score: &str, traces: &mut Traces) -> Result<String> {
        let data = BASE64_STANDARD.encode(serde_json::to_vec(self)?);
        let [student, date, version] = [&self.student, &self.date, &self.lab_version].map(escape);
        let mut body = format!("<p {DATA_STARTS}{data}\">{student}</p>\n");
        body += &format!("<p class=\"note\">Handed in at {date}. Version {version} of the lab.</p>\n");
        body += &format!("<p class=\"verdict\">{}</p>\n", escape(score));
        body.extend(self.answers.iter().map(Answer::section));
        for version in Version::ALL {
            if traces.students[version as usize].is_some() {
                // The answers matter more than the picture.
                let picture = traces.get(&TraceName::Student(version)).and_then(|trace| report::timeline_of(&trace));
                let why =
                    |why| format!("<p class=\"warning\">{}</p>\n", escape(format!("There is no picture: {why:#}")));
                body += &format!("<h2>{}</h2>\n{}", version.title(), picture.unwrap_or_else(why));
            }
        }
        Ok(html::page(&self.lab, &body))
    }
}

impl Answer {
    fn section(&self) -> String {
        let Self { number, record, .. } = self;
        let outcome = match (record.outcome, self.kind) {
            (Outcome::Done, Kind::Text) => "for the teacher to read",
            (Outcome::Done, _) => "not marked",
            (outcome, _) => outcome.in_words(),
        };
        let [title, question] = [&self.step, &record.question].map(escape);
        let mut section = format!("<h2>{number}. {title} <small>{outcome}</small></h2>\n<p>{question}</p>\n");
        if !record.answer.trim().is_empty() {
            section += &format!("<pre>{}</pre>\n", escape(record.answer.trim()));
        }
        let count = |count: usize| if count > 0 { units::count(count as u64) } else { String::new() };
        let points = format!("{} of {}", record.earned(self.points), self.points);
        let facts = [
            ("Points", if self.kind == Kind::Marked { &points } else { "" }),
            ("Expected", if record.solution == record.answer { "" } else { &record.solution }),
            ("Wrong answers", &record.wrong_answers.join("; ")),
            ("Wrong answers before starting again", &count(record.earlier.wrong_answers)),
            ("Before starting again", if record.earlier.was_shown { Outcome::Shown.in_words() } else { "" }),
            ("Hints taken", &count(record.all_hints())),
            ("Trace", &record.trace),
        ];
        let known = facts.iter().filter(|(_, fact)| !fact.is_empty());
        let lines: Vec<String> = known.map(|(name, fact)| format!("{name}: {}", escape(*fact))).collect();
        section.extend((!lines.is_empty()).then(|| format!("<p class=\"note\">{}</p>\n", lines.join("<br>"))));
        section
    }
}
