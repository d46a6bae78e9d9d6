//! Works out an answer on a thread, while the last one stays in sight.

use std::fmt::Display;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use egui::Context;

use crate::jobs::priority::look_again_in;

pub type Outcome<T> = Result<Arc<T>, String>;

pub struct Background<Q, T> {
    asked: Option<Q>,
    thread: Option<JoinHandle<Outcome<T>>>,
    latest: Option<Outcome<T>>,
}

impl<Q, T> Default for Background<Q, T> {
    fn default() -> Self {
        Self { asked: None, thread: None, latest: None }
    }
}

impl<Q: PartialEq, T: Send + Sync + 'static> Background<Q, T> {
    /// Call it in each frame. `work` is run if the question is new, once the one before it is answered.
    pub fn ask<E: Display>(
        &mut self,
        context: &Context,
        question: Q,
        work: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) {
        if let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) {
            self.latest = Some(thread.join().unwrap_or_else(|_| Err("this failed through a fault in Weft".to_owned())));
        }
        if self.thread.is_none() && self.asked.as_ref() != Some(&question) {
            self.asked = Some(question);
            self.thread = Some(thread::spawn(move || work().map(Arc::new).map_err(|why| why.to_string())));
        }
        if self.is_busy() {
            look_again_in(context, 15);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.thread.is_some()
    }

    /// It may answer an older question.
    pub fn latest(&self) -> Option<Outcome<T>> {
        self.latest.clone()
    }
}
