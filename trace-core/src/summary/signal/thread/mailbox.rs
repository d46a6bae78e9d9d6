//! A thread's messages as the moments at which something happens to them.

use std::ops::Range;

use crate::Result;
use crate::model::{Message, Time, TimeRange};
use crate::store::Store;
use crate::summary::signal::{Filter, TimeUnit};

/// Which end of a message, seen from one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Send,
    Receive,
    /// The partner sends what this thread receives.
    RemoteSend,
    /// The partner receives what this thread sends.
    RemoteReceive,
}

/// One of a message's four times.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub time: Time,
    pub end: End,
    pub is_logical: bool,
    /// Whether the filter lets it through.
    pub passes: bool,
    pub message: &'a Message,
}

impl Moment<'_> {
    /// Whether this is the later of the two times of a receive.
    pub fn completes(&self) -> bool {
        self.is_logical == (self.message.logical_receive > self.message.physical_receive)
    }
}

pub(crate) struct Mailbox<'a> {
    filter: &'a Filter,
    /// Each with whether the thread is its sender, and whether it passes the filter.
    messages: Vec<(Message, bool, bool)>,
}

impl<'a> Mailbox<'a> {
    pub fn read(store: &Store, threads: Range<u32>, filter: &'a Filter, unit: TimeUnit) -> Result<Vec<Self>> {
        let mut mailboxes: Vec<Self> = threads.clone().map(|_| Self { filter, messages: Vec::new() }).collect();
        let mut add = |message: &Message, is_sent: bool| {
            let thread = if is_sent { message.sender } else { message.receiver };
            let passes = filter.admits_message(message, &store.outline.hierarchy, unit);
            mailboxes[(thread - threads.start) as usize].messages.push((*message, is_sent, passes));
        };
        store.for_each_send(threads.clone(), TimeRange::ALL, |message| add(message, true))?;
        store.for_each_receive(threads.clone(), TimeRange::ALL, |message| add(message, false))?;
        Ok(mailboxes)
    }

    /// In order of time. At one time, arrivals come before sends, and those before receives that are posted.
    pub fn moments(&self) -> Vec<Moment<'_>> {
        let Filter { logical, physical, .. } = *self.filter;
        let mut moments = Vec::with_capacity(self.messages.len() * 4);
        for &(ref message, is_sent, passes) in &self.messages {
            let (send, receive) =
                if is_sent { (End::Send, End::RemoteReceive) } else { (End::RemoteSend, End::Receive) };
            // A logical receive lasts until the data is there, so the logical view sees the arrival too.
            let sees_arrival = physical || (logical && message.logical_receive <= message.physical_receive);
            let times = [
                (message.logical_send, send, true, logical),
                (message.physical_send, send, false, physical),
                (message.logical_receive, receive, true, logical),
                (message.physical_receive, receive, false, sees_arrival),
            ];
            moments.extend(times.map(|(time, end, is_logical, is_seen)| Moment {
                time,
                end,
                is_logical,
                passes: passes && is_seen,
                message,
            }));
        }
        let rank = |moment: &Moment| match (moment.end, moment.is_logical) {
            (End::Receive, false) => 0,
            (End::Send, true) => 1,
            (_, false) => 2,
            (_, true) => 3,
        };
        moments.sort_by_key(|moment| (moment.time, rank(moment), moment.message.order));
        moments
    }
}
