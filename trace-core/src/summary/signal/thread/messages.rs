//! Functions of the messages that a thread sends and receives.

use super::Job;
use super::mailbox::{End, Mailbox, Moment};
use crate::Result;
use crate::summary::signal::{Steps, ThreadFunction};

/// Bandwidths are summed as whole multiples of this, so that taking one away again leaves nothing behind.
const BANDWIDTH_QUANTUM: f64 = 1e-12;

pub fn evaluate(job: &Job) -> Result<Vec<Steps>> {
    let mailboxes = Mailbox::read(job.store, job.threads.clone(), job.filter, job.unit)?;
    Ok(mailboxes.iter().map(|mailbox| row(job, &mailbox.moments())).collect())
}

fn row(job: &Job, moments: &[Moment]) -> Steps {
    use ThreadFunction::*;
    let function = job.call.function;
    let mut steps = Steps::starting_at_zero(moments.len() / 2);
    let mut sum: i128 = 0;
    // Functions that look ahead do so whatever the filter, and keep their place.
    let mut ahead = 0;
    for (place, moment) in
        moments.iter().enumerate().filter(|(_, moment)| moment.passes && starts_step(function, moment))
    {
        let message = moment.message;
        let mut next = |wanted: fn(&Moment) -> bool| {
            ahead = ahead.max(place + 1);
            ahead +=
                moments[ahead..].iter().take_while(|moment| !(moment.end == End::Receive && wanted(moment))).count();
            moments.get(ahead).map(|moment| moment.message)
        };
        let value = match function {
            LastTag => message.tag as f64,
            MessageSize | LastSendSize => message.bytes as f64,
            SendPartner => f64::from(message.receiver + 1),
            ReceivePartner => {
                let is_later =
                    |it: &Moment| it.is_logical == (it.message.logical_receive >= it.message.physical_receive);
                next(is_later).map_or(0.0, |next| f64::from(next.sender + 1))
            }
            LastSendDuration => job.unit.count(message.arrival() - moment.time),
            NextReceiveDuration => next(|_| true).map_or(0.0, |next| job.unit.count(next.logical_send - moment.time)),
            _ => {
                sum = sum.saturating_add(amount(job, moment).saturating_mul(direction(job, moment)));
                sum as f64 * if matches!(function, SendBandwidth | ReceiveBandwidth) { BANDWIDTH_QUANTUM } else { 1.0 }
            }
        };
        steps.push(moment.time, value);
    }
    steps.finish(job.end())
}

fn starts_step(function: ThreadFunction, moment: &Moment) -> bool {
    use ThreadFunction::*;
    match function {
        LastTag => moment.end == End::Receive && !moment.is_logical,
        MessageSize => matches!(moment.end, End::Send | End::Receive),
        ReceivePartner | Receives | ReceivedBytes => moment.end == End::Receive,
        SendPartner | Sends | SentBytes => moment.end == End::Send,
        LastSendDuration | LastSendSize => moment.end == End::Send && moment.is_logical,
        NextReceiveDuration => moment.end == End::Receive && moment.is_logical,
        SendBytesInTransit | SendMessagesInTransit | SendBandwidth => {
            matches!(moment.end, End::Send | End::RemoteReceive)
        }
        _ => matches!(moment.end, End::Receive | End::RemoteSend),
    }
}

/// What a message counts for in a running sum.
fn amount(job: &Job, moment: &Moment) -> i128 {
    use ThreadFunction::*;
    match job.call.function {
        SendMessagesInTransit | ReceiveMessagesInTransit | NegativeMessages | Sends | Receives => 1,
        SendBandwidth | ReceiveBandwidth => match job.filter.transit_time(moment.message).abs() {
            0 => 0,
            time => (moment.message.bytes as f64 / job.call.number(0) / job.unit.count(time) * 1e12) as i128,
        },
        _ => moment.message.bytes.into(),
    }
}

/// Whether the moment adds the message to the sum (1), takes it away (-1), or neither.
fn direction(job: &Job, moment: &Moment) -> i128 {
    use ThreadFunction::*;
    let (message, logical) = (moment.message, job.filter.logical);
    let is_forward = if logical {
        message.arrival() > message.logical_send
    } else {
        message.physical_receive > message.physical_send
    };
    let in_transit = match moment.end {
        End::Send | End::RemoteSend => i128::from(moment.is_logical == logical),
        End::Receive | End::RemoteReceive => -i128::from(!logical || moment.completes()),
    };
    match job.call.function {
        Sends | SentBytes => 1,
        Receives | ReceivedBytes => i128::from(moment.completes() || !moment.is_logical),
        NegativeMessages | NegativeBytes => -in_transit * i128::from(!is_forward),
        _ => in_transit * i128::from(is_forward),
    }
}
