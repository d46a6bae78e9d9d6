//! A student's answers as one page.

use trace_core::model::units;

use super::{Form, Lab, Outcome, Progress, Step};
use crate::drawing::html::{self, escape};

pub fn page(lab: &Lab, progress: &Progress) -> String {
    let student = Some(progress.student.trim()).filter(|name| !name.is_empty());
    let mut body = student.map_or(String::new(), |name| format!("<p>{}</p>\n", escape(name)));
    body += &format!("<p class=\"verdict\">{}</p>\n", escape(progress.score(lab)));
    body.extend(lab.steps.iter().zip(1..).filter_map(|(step, number)| section(step, number, progress)));
    html::page(&lab.title, &body)
}

/// A step without a question has nothing to hand in.
fn section(step: &Step, number: usize, progress: &Progress) -> Option<String> {
    let (question, record) = (step.question.as_ref()?, progress.record(step));
    let outcome = match (record.outcome, &question.form) {
        (Outcome::Done, Form::Text) => "for the teacher to read",
        (Outcome::Done, _) => "not marked",
        (outcome, _) => outcome.in_words(),
    };
    let title = escape(&step.title.value);
    let mut section =
        format!("<h2>{number}. {title} <small>{outcome}</small></h2>\n<p>{}</p>\n", escape(&record.question));
    if !record.answer.trim().is_empty() {
        section += &format!("<pre>{}</pre>\n", escape(record.answer.trim()));
    }
    let hints = if record.hints_taken > 0 { units::count(record.hints_taken as u64) } else { String::new() };
    let facts = [
        ("Expected", if record.solution == record.answer { "" } else { &record.solution }),
        ("Wrong answers", &record.wrong_answers.join("; ")),
        ("Hints taken", &hints),
        ("Trace", &record.trace),
    ];
    let known = facts.iter().filter(|(_, fact)| !fact.is_empty());
    let lines: Vec<String> = known.map(|(name, fact)| format!("{name}: {}", escape(*fact))).collect();
    section.extend((!lines.is_empty()).then(|| format!("<p class=\"note\">{}</p>\n", lines.join("<br>"))));
    Some(section)
}
