//! Decodes event records, with their ids made global. Fields that the model has no use for are left unread.

use super::definitions::paradigm;
use super::local::{Id, LocalDefinitions};
use super::records::Fields;

/// The request of a call that has none.
pub const NO_REQUEST: u64 = u64::MAX;

/// One end of a message. The partner is a rank in the communicator.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub partner: u32,
    pub communicator: u32,
    pub tag: u32,
    pub bytes: u64,
    pub request: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Collective {
    pub communicator: u32,
    pub root: u32,
    pub sent: u64,
    pub received: u64,
    pub request: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Task {
    pub team: u32,
    pub creator: u32,
    /// 0 for the task that a thread has by being in the team.
    pub number: u64,
}

/// The values of a metric's members, as bits.
#[derive(Clone, Copy, Debug)]
pub struct Readings<'a>(Fields<'a>);

impl Iterator for Readings<'_> {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        let _value_type = self.0.byte()?;
        self.0.u64()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Enter(u32),
    Leave(u32),
    /// A calling context, and one more than the number of its innermost frames that are new.
    ContextEnter(u32, u32),
    ContextSample(u32, u32),
    ContextLeave(u32),
    Send(Transfer),
    Receive(Transfer),
    /// A receive or a collective is started, with this request.
    Post(u64),
    SendComplete(u64),
    Cancel(u64),
    Collective(Collective),
    /// The kind of record, the window, the target's rank there, and the bytes.
    OneSided(u8, u32, u32, u64),
    Fork,
    Join,
    /// The thread begins or ends its life, or its part in a team.
    WorkBegin,
    WorkEnd,
    /// The lock's id, with its programming model above.
    AcquireLock(i64),
    ReleaseLock(i64),
    TaskCreate(Task),
    TaskSwitch(Task),
    TaskComplete(Task),
    Metric(u32, Readings<'a>),
    NumberParameter(u32, i64),
    StringParameter(u32, u32),
    /// The handle, and 0 to read, 1 to write or 2 to flush.
    IoBegin(u32, u8),
    /// The bytes that were moved.
    IoEnd(u64),
    /// The ticks at which the flush ended.
    Flush(u64),
    Measurement(bool),
    Program(bool),
    /// A record that [`MARKS`] names.
    Mark(u8),
    /// Attributes, records that add nothing to their neighbours, and those of later versions.
    Skipped,
}

/// The records that become an instant with a name.
#[rustfmt::skip]
pub const MARKS: &[(u8, &str)] = &[
    (20, "Request tested"), (21, "Request cancelled"), (35, "Window created"),
    (36, "Window destroyed"), (37, "Window collective begins"), (38, "Window collective ends"),
    (39, "Window group synchronised"), (40, "Window lock requested"), (41, "Window lock acquired"),
    (42, "Window lock tried"), (43, "Window lock released"), (44, "Window synchronised"), (45, "Window changed"),
    (46, "Put"), (47, "Get"), (48, "Atomic operation"), (49, "Blocking one-sided operation completed"),
    (50, "Non-blocking one-sided operation completed"), (51, "One-sided operation tested"),
    (52, "One-sided operation completed remotely"), (62, "Thread created"), (64, "Thread joined"),
    (69, "File opened"), (70, "File closed"), (71, "File handle duplicated"), (72, "Seek"), (73, "File flags changed"),
    (74, "File deleted"), (76, "I/O operation tested"), (77, "I/O operation issued"), (80, "File lock acquired"),
    (81, "File lock released"), (82, "File lock tried"), (87, "Communicator created"), (88, "Communicator destroyed"),
];

pub const CANCELLED: u8 = 21;

impl<'a> Event<'a> {
    /// `None` if the record is too short for its kind.
    #[inline(always)]
    pub fn decode(kind: u8, mut fields: Fields<'a>, local: &LocalDefinitions) -> Option<Self> {
        let fields = &mut fields;
        let id = |fields: &mut Fields, kind| Some(local.global(kind, fields.u32()?));
        let request = |fields: &mut Fields, has_one| if has_one { fields.u64() } else { Some(NO_REQUEST) };
        Some(match kind {
            10 => Self::Flush(local.global_ticks(fields.full()?)),
            11 => Self::Measurement(fields.byte()? == 1),
            12 => Self::Enter(id(fields, Id::Region)?),
            13 => Self::Leave(id(fields, Id::Region)?),
            14 | 15 | 18 | 19 => {
                let (partner, communicator) = (fields.u32()?, id(fields, Id::Communicator)?);
                let (tag, bytes, request) = (fields.u32()?, fields.u64()?, request(fields, matches!(kind, 15 | 19))?);
                let transfer = Transfer { partner, communicator, tag, bytes, request };
                if kind <= 15 { Self::Send(transfer) } else { Self::Receive(transfer) }
            }
            16 => Self::SendComplete(fields.u64()?),
            17 | 85 => Self::Post(fields.u64()?),
            CANCELLED => Self::Cancel(fields.u64()?),
            23 | 86 => {
                let (_operation, communicator, root) = (fields.byte()?, id(fields, Id::Communicator)?, fields.u32()?);
                let (sent, received, request) = (fields.u64()?, fields.u64()?, request(fields, kind == 86)?);
                Self::Collective(Collective { communicator, root, sent, received, request })
            }
            24 | 53 => Self::Fork,
            25 | 54 => Self::Join,
            26 | 27 | 57 | 58 => {
                let model = if kind <= 27 { paradigm::OPENMP } else { fields.byte()? };
                let lock = i64::from(model) << 32 | i64::from(fields.u32()?);
                if matches!(kind, 26 | 57) { Self::AcquireLock(lock) } else { Self::ReleaseLock(lock) }
            }
            28..=30 | 59..=61 => {
                let task = if kind <= 30 {
                    Task { team: 0, creator: 0, number: fields.u64()? }
                } else {
                    Task { team: id(fields, Id::Communicator)?, creator: fields.u32()?, number: fields.u32()?.into() }
                };
                match kind {
                    28 | 59 => Self::TaskCreate(task),
                    29 | 60 => Self::TaskSwitch(task),
                    _ => Self::TaskComplete(task),
                }
            }
            31 => {
                let (metric, _count) = (id(fields, Id::Metric)?, fields.byte()?);
                Self::Metric(metric, Readings(*fields))
            }
            32 => Self::StringParameter(id(fields, Id::Parameter)?, id(fields, Id::String)?),
            33 | 34 => Self::NumberParameter(id(fields, Id::Parameter)?, fields.u64()? as i64),
            46..=48 => {
                let (window, target) = (id(fields, Id::Window)?, fields.u32()?);
                let _atomic_operation = if kind == 48 { fields.byte()? } else { 0 };
                Self::OneSided(kind, window, target, fields.u64()?)
            }
            55 | 63 => Self::WorkBegin,
            56 | 65 => Self::WorkEnd,
            66 => Self::ContextEnter(id(fields, Id::CallingContext)?, fields.u32()?),
            67 => Self::ContextLeave(id(fields, Id::CallingContext)?),
            68 => Self::ContextSample(id(fields, Id::CallingContext)?, fields.u32()?),
            75 => Self::IoBegin(id(fields, Id::IoHandle)?, fields.byte()?),
            78 => {
                let _handle = fields.u32()?;
                Self::IoEnd(fields.u64()?)
            }
            79 => Self::IoEnd(0),
            83 | 84 => Self::Program(kind == 83),
            20 | 35..=45 | 49..=52 | 62 | 64 | 69..=74 | 76 | 77 | 80..=82 | 87 | 88 => Self::Mark(kind),
            _ => Self::Skipped,
        })
    }
}

impl Task {
    /// A number that tells the tasks of a team apart, and is 0 outside them.
    pub fn value(self) -> i64 {
        if self.number == 0 { 0 } else { (u64::from(self.creator) << 32 | self.number) as i64 }
    }
}

/// A number of bytes, or 0 if the archive says that it is not known.
pub fn amount(bytes: u64) -> i64 {
    i64::try_from(bytes).unwrap_or(0)
}
