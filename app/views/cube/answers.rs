//! Works out the values for a selection in the background, while the last ones stay in sight.

use std::sync::Arc;

use trace_core::cube::{CallPath, Scope, Tree, Values};

use crate::jobs::Latest;
use crate::views::common::asker::Fetched;
use crate::views::runs::{OpenedProfile, RunsSight};

#[derive(Clone, Copy, PartialEq)]
pub struct Selection {
    pub node: usize,
    pub scope: Scope,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Question {
    pub metric: Selection,
    pub call_path: Selection,
    /// Then `call_path` is a function of the flat profile.
    pub is_flat: bool,
}

impl Question {
    pub fn calls(self, opened: &OpenedProfile) -> &Tree<CallPath> {
        if self.is_flat { &opened.functions } else { opened.profile.call_tree() }
    }
}

pub struct Answer {
    pub question: Question,
    pub values: Arc<Values>,
    pub by_system_node: Vec<f64>,
}

impl Answer {
    /// Of a node of [`Question::calls`].
    pub fn of_call(&self, opened: &OpenedProfile, node: usize, scope: Scope) -> f64 {
        match self.question.is_flat {
            true => self.values.of_function(&opened.paths_of_functions[node]),
            false => self.values.of_call_path(node, scope),
        }
    }
}

pub type Answers = Latest<Question, Answer>;

pub fn ask(
    answers: &mut Answers,
    opened: &Arc<OpenedProfile>,
    question: Question,
    sight: &RunsSight,
) -> Fetched<Arc<Answer>> {
    let reusable = answers.latest().and_then(Result::ok).filter(|answer| answer.question.metric == question.metric);
    let (opened, values) = (Arc::clone(opened), reusable.map(|answer| Arc::clone(&answer.values)));
    sight.work(answers, question, move || Ok(answer(&opened, question, values)?))
}

fn answer(opened: &OpenedProfile, question: Question, values: Option<Arc<Values>>) -> trace_core::Result<Answer> {
    let (profile, Selection { node, scope }) = (&opened.profile, question.call_path);
    let values = match (values, question.metric.scope) {
        (Some(values), _) => values,
        (None, Scope::Inclusive) => Arc::new(profile.values(question.metric.node)?),
        (None, Scope::Exclusive) => Arc::new(profile.own_values(question.metric.node)?),
    };
    let by_system_node = match question.is_flat {
        true => values.by_system_node(&opened.paths_of_functions[node], Scope::Exclusive),
        false => values.by_system_node(&[node], scope),
    };
    Ok(Answer { question, values, by_system_node })
}
