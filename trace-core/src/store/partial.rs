//! Files that get their names only when they are whole, and the removal of those that a killed process left.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

const PREFIX: &str = ".tmp";
const SUFFIX: &str = ".weft-partial";

/// Where there are no locks, a file that nobody has written to for this long is abandoned.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// A lock on Windows would also keep its owner from opening the file by name.
const USES_LOCKS: bool = cfg!(unix);

/// A file that is removed unless it is renamed. It is locked for as long as its process lives.
pub fn partial_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    remove_abandoned(folder);
    let create = |path: &Path| {
        // Made by `File`, so that it gets the permissions of any other file, not a temporary one's.
        let file = File::options().read(true).write(true).create_new(true).open(path)?;
        // Until it is locked, another process can take it for abandoned. This error asks for another name.
        let is_lost = USES_LOCKS && (matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !path.exists());
        if is_lost { Err(io::ErrorKind::AlreadyExists.into()) } else { Ok(file) }
    };
    tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(folder, create)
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
    let busy = partial_file_in(folder.path()).unwrap();
    let [dead, foreign] = [".tmpAbCdEf.weft-partial", "notes.weft-partial"].map(|name| folder.path().join(name));
    [&dead, &foreign].into_iter().for_each(|path| fs::write(path, "half").unwrap());
    remove_abandoned(folder.path());
    assert_eq!([busy.path(), &dead, &foreign].map(Path::exists), [true, false, true]);
}
