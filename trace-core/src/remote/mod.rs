//! Traces that stay on another machine, which is asked through the user's `ssh`.
//!
//! [`Trace::open_remote`](crate::Trace::open_remote) starts `weft serve` there, which calls [`serve`](crate::serve). The
//! two exchange requests and answers over the standard input and output of `ssh`; no port is opened.

mod address;
mod client;
mod connection;
pub(crate) mod frame;
pub(crate) mod packed;
pub(crate) mod protocol;
mod remedy;
mod ssh;

pub use self::address::Address;
pub(crate) use self::client::RemoteTrace;
pub(crate) use self::connection::RemoteWatch;
pub use self::ssh::Ssh;
