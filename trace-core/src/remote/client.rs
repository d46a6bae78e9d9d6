//! A trace that is open on another machine.

use std::path::PathBuf;
use std::sync::Arc;

use super::connection::{Connection, RemoteWatch};
use super::packed::PackedRequest;
use super::protocol::{Call, Id, Reply};
use super::{Address, Ssh};
use crate::format::cube::is_cubex;
use crate::model::Outline;
use crate::query::{Answer, Request, SavePartQuery};
use crate::{Error, Progress, Result};

pub(crate) struct RemoteTrace {
    handle: Handle,
    address: Address,
    /// `HOST:PATH`, with the whole path of the file that the server found.
    pub name: PathBuf,
    pub outline: Arc<Outline>,
    pub store_bytes: u64,
    pub watch: Arc<RemoteWatch>,
}

/// Dropping it makes the server let go of the trace, or stop opening it.
struct Handle {
    connection: Arc<Connection>,
    trace: Id,
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.connection.tell(&Call::Close { trace: self.trace });
    }
}

impl RemoteTrace {
    pub fn open(address: &Address, ssh: &Ssh, tell_user: fn(&str), progress: &Progress) -> Result<Self> {
        if is_cubex(address.path().as_ref()) {
            return Err(Error::bad_input(
                &address.to_name(),
                "a Cube profile opens only on this machine; copy it here",
            ));
        }
        let connection = Arc::new(Connection::open(address, ssh, tell_user, progress)?);
        let call = Call::Open { path: address.path().to_owned(), sketches: progress.is_sketching() };
        Self::opened_by(&call, &connection, address, progress)
    }

    pub fn host(&self) -> &str {
        self.address.host()
    }

    pub fn with_aligned_clocks(&self, progress: &Progress) -> Result<Self> {
        let call = Call::AlignClocks { trace: self.handle.trace };
        Self::opened_by(&call, &self.handle.connection, &self.address, progress)
    }

    fn opened_by(call: &Call, connection: &Arc<Connection>, address: &Address, progress: &Progress) -> Result<Self> {
        let pending = connection.call(call)?;
        let (handle, watch) =
            (Handle { connection: Arc::clone(connection), trace: pending.id }, connection.watch(pending.id));
        loop {
            progress.check()?;
            match pending.poll()? {
                None => {}
                Some(Reply::Opening { bytes, sketch }) => {
                    progress.set_bytes(bytes);
                    sketch.iter().for_each(|sketch| sketch.show_in(progress));
                }
                Some(Reply::Opened { path, outline, store_bytes }) if outline.hierarchy.is_consistent() => {
                    let address = path.map_or_else(|| address.clone(), |path| address.with_path(path));
                    let (name, outline) = (address.to_name(), outline.into());
                    return Ok(Self { handle, address, name, outline, store_bytes, watch });
                }
                Some(_) => return Err(misfit(address)),
            }
        }
    }

    pub fn answer(&self, request: &Request, progress: &Progress) -> Result<Answer> {
        let request = Box::new(PackedRequest::new(match request {
            Request::SavePart(query) => SavePartQuery { output: self.output_there(query)?, ..query.clone() }.into(),
            other => other.clone(),
        }));
        progress.check()?;
        let mut told = None;
        let pending = self.handle.connection.call(&Call::Ask { trace: self.handle.trace, request })?;
        loop {
            match pending.poll()? {
                None => {
                    let abandons = progress.check().is_err().then(|| progress.stop().for_shared_work().check().is_ok());
                    if let Some(abandons) = abandons.filter(|_| std::mem::replace(&mut told, abandons) != abandons) {
                        self.handle.connection.tell(&Call::Stop { ask: pending.id, abandons });
                    }
                }
                Some(Reply::Answer(answer)) if !matches!(*answer, Answer::Timeline(_)) => return Ok(*answer),
                Some(Reply::Timeline(packed)) => {
                    return packed.unpack().map(Answer::Timeline).ok_or_else(|| misfit(&self.address));
                }
                Some(_) => return Err(misfit(&self.address)),
            }
        }
    }

    /// Records do not travel, so a part is saved on the host. The user says so, and does not find it out afterwards.
    fn output_there(&self, query: &SavePartQuery) -> Result<PathBuf> {
        let host = self.host();
        let there = Address::parse(&query.output).filter(|output| output.host() == host);
        let why = format!("the records stay on {host}, so a part is saved there: give a name such as {host}:part.prv");
        there.map(|output| output.path().into()).ok_or_else(|| Error::bad_input(&query.output, why))
    }
}

fn misfit(address: &Address) -> Error {
    Error::remote(address.host(), "its reply does not fit the request; install the same weft on both machines")
}
