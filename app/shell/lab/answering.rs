//! Takes a student's answer, and has it marked away from the UI thread.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use egui::Context;
use trace_core::model::{Level, units};

use super::open_lab::{Focus, Marking, OpenLab};
use crate::command::{Command, StepCommand};
use crate::jobs::Job;
use crate::labs::{Click, Form, Given, Outcome, Question, Solution};
use crate::shell::session::Session;

/// What is selected in a timeline of threads, also in words.
pub fn selection(session: &Session) -> Option<(Click, String)> {
    let selected = session.selected.as_ref().filter(|it| it.query.signal.level() == Level::Thread)?;
    let (details, time) = (&selected.answer, selected.query.time);
    let row = session.outline.row_name(Level::Thread, details.row);
    let call = details.call.as_ref().map_or(String::new(), |call| format!(" in {}", call.name));
    let in_words = format!("{row}{call}, at {}", units::time_at_scale(time, details.range.duration()));
    Some((Click { thread: details.row, time, call: details.call.as_ref().map(|call| call.range) }, in_words))
}

impl OpenLab {
    /// The question that still takes an answer.
    fn open_question(&self) -> Option<&Question> {
        let step = self.step().filter(|step| !self.progress.record(step).outcome.is_done())?;
        step.question.as_ref().filter(|_| self.marking.is_none() && self.lacking_trace().is_none())
    }

    pub fn submit(&mut self, context: &Context, sessions: &[Session], cache_folder: &Path) {
        let Some(question) = self.open_question() else { return };
        let is_marked = question.is_marked();
        match self.given(question, sessions) {
            Ok(given) if is_marked => self.start_marking(context, Some(given), sessions, cache_folder),
            Ok((_, in_words)) => self.conclude(Outcome::Done, Some(in_words), String::new(), String::new()),
            Err(why) => self.object(format!("{why:#}.")),
        }
    }

    pub fn give_up(&mut self, context: &Context, sessions: &[Session], cache_folder: &Path) {
        if self.open_question().is_some_and(Question::is_marked) {
            self.start_marking(context, None, sessions, cache_folder);
        }
    }

    fn given(&self, question: &Question, sessions: &[Session]) -> Result<(Given, String)> {
        let typed = self.draft.typed.trim();
        match &question.form {
            Form::Number(number) => {
                ensure!(!typed.is_empty(), "Type a number first");
                Ok((Given::Number(number.read(typed)?), number.with_unit(typed)))
            }
            Form::Choice { choices, .. } => {
                let chosen = self.draft.chosen.and_then(|place| Some((place, choices.get(place)?)));
                let (place, choice) = chosen.context("Choose one first")?;
                Ok((Given::Choice(place), choice.text.clone()))
            }
            Form::Click(_) => {
                let session = self.staging.session(sessions).context("The trace is closed; Reset views opens it")?;
                let (click, in_words) = selection(session).context("Click on a timeline first")?;
                Ok((Given::Click(click), in_words))
            }
            Form::Text => {
                ensure!(!typed.is_empty(), "Write something first");
                Ok((Given::Text, typed.to_owned()))
            }
        }
    }

    /// A question may be of traces that are not open, so this is a job, and no query of a session.
    fn start_marking(
        &mut self,
        context: &Context,
        given: Option<(Given, String)>,
        sessions: &[Session],
        cache_folder: &Path,
    ) {
        let Some((question, stage)) = self.step().and_then(|step| Some((step.question.clone()?, step.stage.clone())))
        else {
            return;
        };
        let mut traces = self.traces(sessions, cache_folder);
        let solution =
            Job::start(context, move |_| Solution::find(&question, &stage, &mut traces).map_err(|why| why.value));
        let trace = self.staging.session(sessions).map(Session::name).unwrap_or_default();
        (self.marking, self.draft.objection) = (Some(Marking { given, trace, solution }), None);
    }

    /// Takes the solution, once it has come.
    pub fn take_mark(&mut self, commands: &mut Vec<Command>) {
        let Some(solution) = self.marking.as_ref().and_then(|marking| marking.solution.outcome()) else { return };
        let question = self.step().and_then(|step| step.question.clone());
        let Some((Marking { given, trace, .. }, question)) = self.marking.take().zip(question) else { return };
        match (solution, given) {
            (Err(why), _) => self.object(format!("This cannot be checked, so skip the step: {why:#}.")),
            (Ok(solution), None) => self.conclude(Outcome::Shown, None, solution.in_words, trace),
            (Ok(solution), Some((given, in_words))) if solution.accepts(&question, &given) => {
                self.conclude(Outcome::Right, Some(in_words), solution.in_words, trace)
            }
            (Ok(_), Some((given, in_words))) => self.reject(&question, &given, in_words),
        }
        commands.push(StepCommand::SaveProgress.into());
    }

    fn reject(&mut self, question: &Question, given: &Given, in_words: String) {
        let reply = match (&question.form, given) {
            (Form::Choice { choices, .. }, Given::Choice(place)) => choices.get(*place).and_then(|it| it.reply.clone()),
            (Form::Click(_), _) => Some("It is somewhere else.".to_owned()),
            _ => Some(format!("The trace does not give {in_words}.")),
        };
        self.object(format!("Not yet. {}", reply.as_deref().unwrap_or("Look again, and try another.")));
        self.edit_record(|record| record.wrong_answers.push(in_words));
    }

    fn object(&mut self, objection: String) {
        (self.draft.objection, self.draft.has_grown) = (Some(objection), true);
    }

    fn conclude(&mut self, outcome: Outcome, answer: Option<String>, solution: String, trace: String) {
        self.edit_record(|record| {
            (record.outcome, record.answer) = (outcome, answer.unwrap_or_default());
            (record.solution, record.trace) = (solution, trace);
        });
        (self.draft.objection, self.draft.has_grown, self.focus) = (None, true, Some(Focus::Next));
    }
}
