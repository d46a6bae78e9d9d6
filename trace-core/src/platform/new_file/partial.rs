//! Files that get their names only when they are whole, and the removal of those that a killed process left.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{io, thread};

use parking_lot::Mutex;
use tempfile::TempPath;

use super::access::Access;
use super::folder_of;

const PREFIX: &str = ".tmp";
const SUFFIX: &str = ".weft-partial";

/// Where there are no locks, a file that nobody has written to for this long is abandoned.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// A lock on Windows would also keep its owner from opening the file by name.
const USES_LOCKS: bool = cfg!(unix);

/// Windows does not replace a file that is open, as it may be for a moment in another window or in a virus scanner.
const RENAME_PATIENCE: Duration = Duration::from_secs(if cfg!(windows) { 1 } else { 0 });

/// A file that is gone unless it is [finished](Self::finish).
pub struct Partial {
    file: File,
    /// Without one, the system removes the file however the process ends.
    temporary_name: Option<TempPath>,
    destination: PathBuf,
}

impl Partial {
    pub(super) fn create(destination: &Path, access: Access) -> io::Result<Self> {
        let (file, temporary_name) = match unnamed::create(folder_of(destination), access) {
            Some(file) => (file, None),
            None => named(folder_of(destination), access).map(|(file, name)| (file, Some(name)))?,
        };
        Ok(Self { file, temporary_name, destination: destination.to_owned() })
    }

    /// One that only its owner can read.
    pub fn private(destination: &Path) -> io::Result<Self> {
        Self::create(destination, Access::OWNER)
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// A name by which other processes can open it until it is finished.
    pub fn temporary_name(&mut self) -> io::Result<PathBuf> {
        remove_abandoned(folder_of(&self.destination));
        let name = self.take_name()?;
        fs::canonicalize(self.temporary_name.insert(name))
    }

    fn take_name(&mut self) -> io::Result<TempPath> {
        let link = || names().make_in(folder_of(&self.destination), |it| unnamed::link(&self.file, it));
        self.temporary_name.take().map_or_else(|| Ok(link()?.into_temp_path()), Ok)
    }

    pub fn finish(mut self) -> io::Result<()> {
        // A link cannot replace a file, and a rename can.
        let mut name = self.take_name()?;
        let started = Instant::now();
        loop {
            let Err(refused) = name.persist(&self.destination) else { return Ok(()) };
            if refused.error.kind() != io::ErrorKind::PermissionDenied || started.elapsed() >= RENAME_PATIENCE {
                return Err(refused.error);
            }
            name = refused.path;
            thread::sleep(RENAME_PATIENCE / 50);
        }
    }
}

fn names() -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).clone()
}

/// The file is locked for as long as its process lives.
fn named(folder: &Path, access: Access) -> io::Result<(File, TempPath)> {
    // A command can write a hundred thousand files into one folder, and must not list it for each.
    static LAST_CLEANED: Mutex<Option<PathBuf>> = Mutex::new(None);
    if LAST_CLEANED.lock().replace(folder.to_owned()).is_none_or(|last| last != folder) {
        remove_abandoned(folder);
    }
    let create = |path: &Path| {
        let file = access.options().read(true).write(true).create_new(true).open(path)?;
        // Until it is locked, another process can take it for abandoned. This error asks for another name.
        let is_lost = USES_LOCKS && (matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !path.exists());
        if is_lost { Err(io::ErrorKind::AlreadyExists.into()) } else { Ok(file) }
    };
    Ok(names().make_in(folder, create)?.into_parts())
}

/// Linux can make a file first and name it later, on most local file systems.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::*;

    pub fn create(folder: &Path, access: Access) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(access.mode())).ok()?);
        handle(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        // Once it has a name, only the lock keeps others from removing it.
        let _ = file.try_lock();
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::*;

    pub fn create(_: &Path, _: Access) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// What cannot be removed now is tried again the next time.
pub fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_partial = entry.file_name().to_str().is_some_and(|it| it.starts_with(PREFIX) && it.ends_with(SUFFIX));
        if is_partial
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().append(true).open(entry.path())
            && is_abandoned(&file)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_abandoned(file: &File) -> bool {
    match USES_LOCKS.then(|| file.try_lock()) {
        Some(Ok(())) => true,
        Some(Err(TryLockError::WouldBlock)) => false,
        Some(Err(TryLockError::Error(_))) | None => {
            let written = file.metadata().and_then(|file| file.modified());
            written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
        }
    }
}

#[cfg(unix)]
#[test]
fn a_partial_file_goes_once_nobody_has_it() {
    let folder = tempfile::tempdir().unwrap();
    let (_locked, busy) = named(folder.path(), Access::OWNER).unwrap();
    let [dead, foreign] = [".tmpAbCdEf.weft-partial", "notes.weft-partial"].map(|name| folder.path().join(name));
    [&dead, &foreign].into_iter().for_each(|path| fs::write(path, "half").unwrap());
    remove_abandoned(folder.path());
    assert_eq!([&*busy, &dead, &foreign].map(Path::exists), [true, false, true]);
}

#[test]
fn a_file_is_replaced_although_another_program_reads_it_for_a_moment() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes");
    fs::write(&path, "old").unwrap();
    let (reader, partial) = (File::open(&path).unwrap(), Partial::private(&path).unwrap());
    io::Write::write_all(&mut partial.file(), b"new").unwrap();
    thread::spawn(move || {
        thread::sleep(RENAME_PATIENCE / 20);
        drop(reader);
    });
    partial.finish().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
}
