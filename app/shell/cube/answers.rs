//! Works out the values for a selection on a thread, while the last ones stay in sight.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use egui::Context;
use trace_core::cube::{Profile, Scope, Values};

use super::outline::Outline;

use crate::jobs::priority::look_again_in;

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

#[derive(Default)]
pub struct Answers {
    asked: Option<Question>,
    thread: Option<JoinHandle<trace_core::Result<Answer>>>,
    latest: Option<Result<Answer, String>>,
}

impl Selection {
    pub fn of(outline: &Outline) -> Self {
        Self { node: outline.selected, scope: outline.scope(outline.selected) }
    }
}

impl Answers {
    pub fn is_busy(&self) -> bool {
        self.thread.is_some()
    }

    pub fn latest(&self) -> Option<&Result<Answer, String>> {
        self.latest.as_ref()
    }

    /// Call it in each frame. Returns whether a new answer has come.
    pub fn ask(&mut self, profile: &Arc<Profile>, question: Question, context: &Context) -> bool {
        let finished = self.thread.take_if(|thread| thread.is_finished());
        let has_come = finished.is_some();
        if let Some(thread) = finished {
            self.latest = Some(match thread.join() {
                Ok(outcome) => outcome.map_err(|error| error.to_string()),
                Err(_) => Err("Reading the metric failed through a fault in Weft.".to_owned()),
            });
        }
        if self.thread.is_none() && self.asked.replace(question) != Some(question) {
            let reusable = self.latest.iter().flatten().find(|answer| answer.question.metric == question.metric);
            let (profile, values) = (Arc::clone(profile), reusable.map(|answer| Arc::clone(&answer.values)));
            self.thread = Some(thread::spawn(move || answer(&profile, question, values)));
        }
        if self.is_busy() {
            look_again_in(context, 10);
        }
        has_come
    }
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
