//! Keeps each window's workspace on disk while it runs, for after a crash.
//!
//! A window has a file of its own in `recovery`, and holds the lock on a file beside that. The system lets go of the
//! lock however the window ends, so a workspace whose lock is free has been abandoned.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anyhow::{Context, Result};
use trace_core::fs::{self, File, TryLockError};

use super::{EXTENSION, StoredWorkspace, is_workspace};
use crate::jobs::{Job, Waker};
use crate::system::{own_files, terminal};

/// Changes gather for this long, so that a drag does not write in each frame.
const PAUSE: Duration = Duration::from_millis(500);

/// What was open when a window last closed, or opened another workspace.
pub fn last_workspace(settings_folder: &Path) -> PathBuf {
    settings_folder.join("last").with_extension(EXTENSION)
}

/// A workspace's file in `recovery`, which no other window touches while this lives.
struct Claim {
    file: PathBuf,
    lock: File,
}

impl Claim {
    /// Nothing, if a window that is running has it.
    fn take(file: PathBuf) -> Result<Option<Self>> {
        let lock = own_files::open_lock(&file.with_extension("lock"))?;
        // A cluster's file system may have no locks at all.
        let is_taken = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_taken).then_some(Self { file, lock }))
    }

    fn new(settings_folder: &Path) -> Result<Self> {
        let folder = settings_folder.join("recovery");
        let claim = Self::take(folder.join(format!("{:016x}.{EXTENSION}", fastrand::u64(..))));
        claim.and_then(|claim| claim.context("the name is taken")).with_context(|| folder.display().to_string())
    }

    fn remove(self) {
        _ = fs::remove_file(&self.file);
        drop(self.lock);
        _ = fs::remove_file(self.file.with_extension("lock"));
    }
}

/// The workspace of a window that did not close properly.
pub struct Abandoned {
    pub workspace: StoredWorkspace,
    claim: Claim,
}

impl Abandoned {
    /// The latest, if there are several.
    pub fn find(settings_folder: &Path) -> Option<Self> {
        let entries = fs::read_dir(settings_folder.join("recovery")).ok()?;
        let mut files: Vec<PathBuf> = entries.flatten().map(|it| it.path()).filter(|it| is_workspace(it)).collect();
        files.sort_by_cached_key(|file| fs::metadata(file).and_then(|it| it.modified()).ok());
        files.into_iter().rev().find_map(|file| {
            let claim = Claim::take(file).ok()??;
            // One that a newer Weft has left stays for that.
            let workspace = StoredWorkspace::read(&claim.file).inspect_err(warn).ok()?;
            Some(Self { workspace, claim })
        })
    }
}

enum Order {
    Keep(Box<StoredWorkspace>),
    /// This one is no longer needed, once what was sent before it is on disk.
    Discard(Claim),
}

/// Writes in the background, since a home folder can be slow.
pub struct Autosave {
    latest: Option<StoredWorkspace>,
    orders: Sender<Order>,
    writer: Job<Option<Claim>>,
}

impl Autosave {
    pub fn start(settings_folder: PathBuf) -> Self {
        // Release 0.1.0 left these open to all.
        [settings_folder.join("recovery"), last_workspace(&settings_folder)]
            .iter()
            .for_each(|it| own_files::make_private(it));
        let (orders, receiver) = mpsc::channel();
        let writer = Job::start(Waker::default(), move |control| {
            Ok(write_all(&settings_folder, &receiver, || _ = control.pause(PAUSE)))
        });
        Self { latest: None, orders, writer }
    }

    /// Call it in each frame.
    pub fn keep(&mut self, workspace: StoredWorkspace) {
        self.writer.outcome().and_then(Result::err).inspect(warn);
        if self.latest.as_ref() != Some(&workspace) {
            _ = self.orders.send(Order::Keep(Box::new(workspace.clone())));
            self.latest = Some(workspace);
        }
    }

    pub fn discard(&self, abandoned: Abandoned) {
        _ = self.orders.send(Order::Discard(abandoned.claim));
    }

    /// For a window that closes properly. Dropping it instead leaves the file to be found.
    pub fn finish(self) {
        drop(self.orders);
        self.writer.cancel();
        self.writer.wait().into_iter().flatten().for_each(Claim::remove);
    }
}

fn write_all(settings_folder: &Path, orders: &Receiver<Order>, pause: impl Fn()) -> Option<Claim> {
    let (mut own, mut is_failing): (Option<Claim>, bool) = (None, false);
    while let Ok(first) = orders.recv() {
        pause();
        let (mut latest, mut discarded) = (None, Vec::new());
        for order in [first].into_iter().chain(orders.try_iter()) {
            match order {
                Order::Keep(workspace) => latest = Some(*workspace),
                Order::Discard(claim) => discarded.push(claim),
            }
        }
        match latest.map(|workspace| write(workspace, &mut own, settings_folder)) {
            Some(Err(error)) if !std::mem::replace(&mut is_failing, true) => warn(&error),
            Some(Ok(())) => is_failing = false,
            _ => {}
        }
        discarded.into_iter().filter(|_| !is_failing).for_each(Claim::remove);
    }
    own
}

fn write(workspace: StoredWorkspace, own: &mut Option<Claim>, settings_folder: &Path) -> Result<()> {
    if workspace.traces.is_empty() {
        own.take().into_iter().for_each(Claim::remove);
        return Ok(());
    }
    let claim = own.take().map_or_else(|| Claim::new(settings_folder), Ok)?;
    workspace.write_private(&own.insert(claim).file)
}

fn warn(error: &anyhow::Error) {
    terminal::warn(format!("recovery after a crash: {error:#}"));
}
