//! One way to ask the trace, which never waits in the window and always waits for a figure.

use std::sync::Arc;

use egui::{Align2, FontId, Rect, Ui};
use trace_core::Trace;
use trace_core::query::Query;

use crate::jobs::worker::{Answered, Slot, Worker};

pub enum NoAnswer {
    /// Only in the window.
    Pending,
    Failed(anyhow::Error),
}

pub type Fetched<T> = Result<T, NoAnswer>;

/// An answer with its query, which in the window may be older than the one just asked.
pub type Reply<Q, T = <Q as Query>::Answer> = Arc<Answered<Q, T>>;

/// What a [`Slot`] needs of a query.
pub trait Askable: Query + Clone + PartialEq + Send + Sync + 'static {}

impl<Q: Query + Clone + PartialEq + Send + Sync + 'static> Askable for Q {}

#[derive(Clone, Copy)]
pub enum Asker<'a> {
    /// Hands the query to the worker, and returns the slot's latest answer at once.
    Background(&'a Worker),
    /// Waits for the answer.
    Blocking(&'a Trace),
}

impl Asker<'_> {
    /// An older answer does until the new one comes, so that the view does not flicker during a zoom.
    pub fn ask<Q: Askable, T>(self, slot: &mut Slot<Q, T>, query: Q) -> Fetched<Reply<Q, T>>
    where
        T: From<Q::Answer> + Send + Sync + 'static,
    {
        match self {
            Self::Background(worker) => slot.ask(worker, query).ok_or_else(|| NoAnswer::of(slot.error())),
            Self::Blocking(trace) => match trace.ask(query.clone()) {
                Ok(answer) => Ok(Arc::new(Answered { query, answer: answer.into() })),
                Err(error) => Err(NoAnswer::Failed(error.into())),
            },
        }
    }

    /// Only an answer to this very query does.
    pub fn ask_exactly<Q: Askable>(self, slot: &mut Slot<Q>, query: Q) -> Fetched<Reply<Q>>
    where
        Q::Answer: Send + Sync,
    {
        match self {
            Self::Background(worker) => slot.ask_exactly(worker, query).ok_or_else(|| NoAnswer::of(slot.error())),
            Self::Blocking(_) => self.ask(slot, query),
        }
    }

    /// In the window it asks only once nothing else is asked, so that it does not slow a zoom down.
    pub fn ask_when_idle<Q: Askable>(self, slot: &mut Slot<Q>, query: Q) -> Fetched<Reply<Q>>
    where
        Q::Answer: Send + Sync,
    {
        match self {
            Self::Background(worker) => slot.ask_when_idle(worker, query).ok_or_else(|| NoAnswer::of(slot.error())),
            Self::Blocking(_) => self.ask(slot, query),
        }
    }

    /// For an extra, such as the arrows on a timeline, which `query` asks for if it is wanted. The window draws the
    /// view without it until it comes. A figure fails if it cannot be had.
    pub fn ask_extra<Q: Askable, T>(self, slot: &mut Slot<Q, T>, query: Option<Q>) -> Fetched<Option<Reply<Q, T>>>
    where
        T: From<Q::Answer> + Send + Sync + 'static,
    {
        match (self, query.map(|query| self.ask(slot, query)).transpose()) {
            (Self::Background(_), Err(_)) => Ok(None),
            (_, reply) => reply,
        }
    }
}

impl NoAnswer {
    pub fn of(error: Option<String>) -> Self {
        error.map_or(Self::Pending, |why| Self::Failed(anyhow::Error::msg(why)))
    }

    pub fn into_error(self) -> anyhow::Error {
        match self {
            Self::Pending => anyhow::Error::msg("the answer has not come yet"),
            Self::Failed(error) => error,
        }
    }

    /// Says so in the middle of `rect`.
    pub fn show(&self, ui: &Ui, rect: Rect) {
        let (text, colour) = match self {
            Self::Pending => ("Working…".to_owned(), ui.visuals().weak_text_color()),
            Self::Failed(error) => (error.to_string(), ui.visuals().error_fg_color),
        };
        let text = ui.painter().layout(text, FontId::proportional(13.0), colour, rect.width());
        ui.painter().galley(Align2::CENTER_CENTER.anchor_size(rect.center(), text.size()).min, text, colour);
    }
}
