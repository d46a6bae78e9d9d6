//! Works out the values for a selection in the background, while the last ones stay in sight.

use std::sync::Arc;

use egui::Context;
use trace_core::cube::{Profile, Scope, Values};

use crate::jobs::Latest;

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

/// Call it in each frame. Returns whether a new answer has come.
pub fn ask(answers: &mut Answers, profile: &Arc<Profile>, question: Question, context: &Context) -> bool {
    let reusable = answers.latest().and_then(Result::ok).filter(|answer| answer.question.metric == question.metric);
    let (profile, values) = (Arc::clone(profile), reusable.map(|answer| Arc::clone(&answer.values)));
    answers.ask(context, question, move || Ok(answer(&profile, question, values)?))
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
