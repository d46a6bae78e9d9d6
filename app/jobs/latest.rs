//! Keeps the answer to a question that changes, such as a model for the options that are set.

use std::sync::Arc;

use anyhow::Result;

use super::{Job, Waker};

/// The last answer stays at hand while the next is worked out.
pub struct Latest<Q, T> {
    asked: Option<Q>,
    job: Option<Job<T>>,
    answer: Option<Result<Arc<T>, String>>,
}

impl<Q, T> Default for Latest<Q, T> {
    fn default() -> Self {
        Self { asked: None, job: None, answer: None }
    }
}

impl<Q: PartialEq, T: Send + 'static> Latest<Q, T> {
    /// Call it in each frame. If the question is new, `work` starts once the job before it has ended, so that dragging
    /// a slider does not pile up threads. Returns whether a new answer has come.
    pub fn ask(
        &mut self,
        waker: impl Into<Waker>,
        question: Q,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> bool {
        let ended =
            Job::take_ended(&mut self.job).map(|outcome| outcome.map(Arc::new).map_err(|why| format!("{why:#}")));
        let has_come = ended.map(|answer| self.answer = Some(answer)).is_some();
        if self.job.is_none() && self.asked.as_ref() != Some(&question) {
            (self.asked, self.job) = (Some(question), Some(Job::start(waker, |_| work())));
        }
        has_come
    }

    /// Does the work on the calling thread.
    pub fn answer_now(&mut self, question: Q, work: impl FnOnce() -> Result<T>) {
        let answer = work().map(Arc::new).map_err(|why| format!("{why:#}"));
        *self = Self { asked: Some(question), job: None, answer: Some(answer) };
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// It may answer an older question.
    pub fn latest(&self) -> Option<Result<Arc<T>, String>> {
        self.answer.clone()
    }
}

#[test]
fn of_the_questions_that_come_during_a_job_only_the_last_is_answered() {
    use super::job::tests::{FOREVER, counted_waker};
    let ((waker, wakes), (release, held)) = (counted_waker(), std::sync::mpsc::channel::<()>());
    let mut latest = Latest::default();
    latest.ask(waker.clone(), 1, move || Ok(held.recv().map(|()| "first")?));
    latest.ask(waker.clone(), 2, || Ok("second"));
    release.send(()).unwrap();
    for expected in ["first", "third"] {
        wakes.recv_timeout(FOREVER).unwrap();
        assert!(latest.ask(waker.clone(), 3, || Ok("third")));
        assert_eq!(*latest.latest().unwrap().unwrap(), expected);
    }
    assert!(!latest.is_busy());
}
