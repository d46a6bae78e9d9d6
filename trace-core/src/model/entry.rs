//! Slices, arguments and constructs as plain numbers, which is how a batch and the store hold all three.

use super::{
    Argument, Code, Construct, ConstructKind, EventType, FlowKind, FunctionId, Key, Lock, Slice, Time, TimeRange,
};

/// These numbers are a part of the store's format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub thread: u32,
    pub start: Time,
    pub end: Time,
    pub code: i64,
    /// It differs little from one entry to the next.
    pub first: i64,
    pub second: i64,
}

/// The kinds of entry, each of which has blocks of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    Slices,
    Arguments,
    Constructs,
}

impl EntryKind {
    pub const ALL: [Self; 3] = [Self::Slices, Self::Arguments, Self::Constructs];
}

/// A key's code is its place here. Add to the end only.
const KEYS: [Key; 18] = [
    Key::Line,
    Key::Communicator,
    Key::IsRoot,
    Key::SentBytes,
    Key::ReceivedBytes,
    Key::Target,
    Key::Starts(FlowKind::Request),
    Key::Ends(FlowKind::Request),
    Key::Starts(FlowKind::SendRequest),
    Key::Ends(FlowKind::SendRequest),
    Key::Starts(FlowKind::Task),
    Key::Ends(FlowKind::Task),
    Key::Inferred,
    Key::Text,
    Key::Starts(FlowKind::Launch),
    Key::Ends(FlowKind::Launch),
    Key::Starts(FlowKind::Other),
    Key::Ends(FlowKind::Other),
];

/// A named key's code is this plus its event type.
const FIRST_NAMED_KEY: i64 = 256;

/// A construct's code has its depth above so many bits for its kind.
const KIND_BITS: u32 = 8;

impl Entry {
    fn range(&self) -> TimeRange {
        TimeRange::new(self.start, self.end)
    }

    #[inline]
    pub fn of_slice(thread: u32, slice: &Slice) -> Self {
        let (first, second) = (slice.opened as i64, slice.closed.wrapping_sub(slice.opened) as i64);
        Self { thread, start: slice.range.start, end: slice.range.end, code: slice.function.0, first, second }
    }

    #[inline]
    pub fn to_slice(self) -> Slice {
        Slice::new(
            FunctionId(self.code),
            self.range(),
            [self.first as u64, self.first.wrapping_add(self.second) as u64],
        )
    }

    pub fn of_argument(thread: u32, Argument { slice, time, key, value }: Argument) -> Self {
        let code = match key {
            Key::Named(event_type) => FIRST_NAMED_KEY + i64::from(event_type),
            key => KEYS.iter().position(|&it| it == key).map_or(-1, |place| place as i64),
        };
        Self { thread, start: time, end: time, code, first: slice as i64, second: value }
    }

    /// `None` for a key that a later version has added.
    pub fn to_argument(self) -> Option<Argument> {
        let named = || EventType::try_from(self.code.checked_sub(FIRST_NAMED_KEY)?).ok().map(Key::Named);
        let key = KEYS.get(self.code as usize).copied().or_else(named)?;
        Some(Argument { slice: self.first as u64, time: self.start, key, value: self.second })
    }

    pub fn of_construct(thread: u32, Construct { range, kind, depth }: Construct) -> Self {
        let of_lock = |lock| match lock {
            Lock::UnnamedCritical => (0, 0),
            Lock::At(address) => (address, 1),
            Lock::Numbered(id) => (id, 2),
        };
        let (kind, (first, second)) = match kind {
            ConstructKind::Life => (0, (0, 0)),
            ConstructKind::Fork => (1, (0, 0)),
            ConstructKind::Team { code, has_last_barrier } => {
                (2 + i64::from(has_last_barrier), (code.function.0, code.line))
            }
            ConstructKind::Barrier => (4, (0, 0)),
            ConstructKind::TakeLock(lock) => (5, of_lock(lock)),
            ConstructKind::ReleaseLock(lock) => (6, of_lock(lock)),
            ConstructKind::Flush => (7, (0, 0)),
            ConstructKind::TakeMutex(lock) => (8, of_lock(lock)),
            ConstructKind::AwaitSignal(lock) => (9, of_lock(lock)),
            ConstructKind::JoinThread => (10, (0, 0)),
            ConstructKind::Task => (11, (0, 0)),
            ConstructKind::TaskWait => (12, (0, 0)),
            ConstructKind::Polling => (13, (0, 0)),
            ConstructKind::Copy => (14, (0, 0)),
        };
        Self { thread, start: range.start, end: range.end, code: i64::from(depth) << KIND_BITS | kind, first, second }
    }

    /// `None` for a kind that a later version has added.
    pub fn to_construct(self) -> Option<Construct> {
        let lock = [Lock::UnnamedCritical, Lock::At(self.first), Lock::Numbered(self.first)]
            .get(self.second as usize)
            .copied();
        let code = Code { function: FunctionId(self.first), line: self.second };
        let kind = match self.code & ((1 << KIND_BITS) - 1) {
            0 => ConstructKind::Life,
            1 => ConstructKind::Fork,
            kind @ (2 | 3) => ConstructKind::Team { code, has_last_barrier: kind == 3 },
            4 => ConstructKind::Barrier,
            5 => ConstructKind::TakeLock(lock?),
            6 => ConstructKind::ReleaseLock(lock?),
            7 => ConstructKind::Flush,
            8 => ConstructKind::TakeMutex(lock?),
            9 => ConstructKind::AwaitSignal(lock?),
            10 => ConstructKind::JoinThread,
            11 => ConstructKind::Task,
            12 => ConstructKind::TaskWait,
            13 => ConstructKind::Polling,
            14 => ConstructKind::Copy,
            _ => return None,
        };
        Some(Construct { range: self.range(), kind, depth: (self.code >> KIND_BITS) as u32 })
    }
}
