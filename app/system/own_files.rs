//! The small files that Weft keeps for its user: settings, notes and a lab's progress. Only their owner can read them,
//! and several windows may write each.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use trace_core::fs::{self, File, TryLockError};
use trace_core::output::Output;

use crate::jobs::clock::{self, Stopwatch};

const MOST_MIB: u64 = 32;

/// A window that has been stopped while it wrote must not stop the others for good.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Nothing, if there is no such file.
pub fn read<T: DeserializeOwned>(file: &Path) -> Result<Option<T>> {
    match trace_core::text::read(file, MOST_MIB) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => Ok(Some(serde_json::from_str(&text?.text)?)),
    }
}

/// [`read`] for a file with a `version`.
pub fn read_up_to<T: DeserializeOwned>(file: &Path, newest: u32) -> Result<Option<T>> {
    let Some(json) = read::<serde_json::Value>(file)? else { return Ok(None) };
    let version = json["version"].as_u64().context("it has no version")?;
    ensure!(version <= newest.into(), "a newer Weft wrote it (version {version})");
    Ok(Some(serde_json::from_value(json)?))
}

pub fn write(file: &Path, value: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec_pretty(value)?;
    ensure!(bytes.len() as u64 <= MOST_MIB << 20, "it would have more than {MOST_MIB} MiB");
    Ok(Output::write_private(file, &bytes)?)
}

/// For a file that cannot be read, and may yet hold a morning's work. Returns its new name.
pub fn put_aside(file: &Path) -> io::Result<PathBuf> {
    let numbered = (2..).map(|number| format!("unread{number}"));
    let mut names = ["unread".to_owned()].into_iter().chain(numbered).map(|ending| file.with_added_extension(ending));
    let aside = names.find(|name| !fs::exists(name)).unwrap_or_default();
    fs::rename(file, &aside).map(|()| aside)
}

/// Until the result is dropped, no other window is between reading and writing a file in this folder.
pub fn lock(folder: &Path) -> Result<File> {
    let (lock, started) = (open_lock(&folder.join("lock"))?, Stopwatch::start());
    // A cluster's file system may have no locks at all, and the work is then saved without.
    while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        if started.elapsed() > LONGEST_WAIT {
            bail!("another window of Weft has locked {}, and does not let go", folder.display());
        }
        clock::sleep(Duration::from_millis(2));
    }
    Ok(lock)
}

/// The [`lock`] of the file's folder.
pub fn lock_beside(file: &Path) -> Result<File> {
    lock(file.parent().unwrap_or(Path::new(".")))
}

/// A page has its files to itself.
#[cfg(target_arch = "wasm32")]
pub fn open_lock(_: &Path) -> io::Result<File> {
    Ok(File::default())
}

/// Makes the file and its folders if need be.
#[cfg(not(target_arch = "wasm32"))]
pub fn open_lock(file: &Path) -> io::Result<File> {
    let (mut folders, mut options) = (fs::DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folders.mode(0o700);
        options.mode(0o600);
    }
    folders.recursive(true).create(file.parent().unwrap_or(Path::new(".")))?;
    options.create(true).append(true).read(true).open(file)
}

/// Takes from all others the right to read a file or to enter a folder, if there is one.
#[cfg_attr(not(unix), expect(unused_variables, reason = "a user's folders are private on Windows"))]
pub fn make_private(path: &Path) {
    #[cfg(unix)]
    if let Ok(metadata) = fs::metadata(path) {
        use std::os::unix::fs::PermissionsExt;
        // Some file systems have no permissions to set.
        _ = fs::set_permissions(path, fs::Permissions::from_mode(metadata.permissions().mode() & 0o700));
    }
}
