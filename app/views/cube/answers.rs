//! Works out the values for a selection in the background, while the last ones stay in sight.

use std::sync::Arc;

use trace_core::cube::{Profile, Scope, Values};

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
}

pub struct Answer {
    pub question: Question,
    pub values: Arc<Values>,
    pub by_system_node: Vec<f64>,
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
    sight.work(answers, question, move || Ok(answer(&opened.profile, question, values)?))
}

fn answer(profile: &Profile, question: Question, values: Option<Arc<Values>>) -> trace_core::Result<Answer> {
    let values = match (values, question.metric.scope) {
        (Some(values), _) => values,
        (None, Scope::Inclusive) => Arc::new(profile.values(question.metric.node)?),
        (None, Scope::Exclusive) => Arc::new(profile.own_values(question.metric.node)?),
    };
    let by_system_node = values.by_system_node(question.call_path.node, question.call_path.scope);
    Ok(Answer { question, values, by_system_node })
}
