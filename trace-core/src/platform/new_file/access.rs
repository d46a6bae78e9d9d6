//! Who may read a new file. On Windows that follows from its folder, and the user's own folders are private.

use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::platform::fs::{self, Metadata};
#[cfg(any(unix, windows))]
use crate::platform::fs::{File, OpenOptions};

/// The most that a file may allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    others_read: bool,
    group: Group,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(unix), expect(dead_code))]
enum Group {
    Any,
    Only(u32),
    None,
}

impl Access {
    pub const ANYONE: Self = Self { others_read: true, group: Group::Any };
    pub const OWNER: Self = Self { others_read: false, group: Group::None };

    /// For those who can read all of these files.
    pub fn common_to(files: &[PathBuf]) -> Self {
        files.iter().filter_map(|file| fs::metadata(file).ok()).fold(Self::ANYONE, |access, file| access.within(&file))
    }
}

#[cfg(unix)]
impl Access {
    /// Without those who cannot read `input`.
    fn within(self, input: &Metadata) -> Self {
        let (group_reads, others_read) = (input.mode() & 0o040 != 0, input.mode() & 0o004 != 0);
        let group = match self.group {
            _ if !group_reads => Group::None,
            group if others_read => group,
            Group::Any => Group::Only(input.gid()),
            group => {
                if group == Group::Only(input.gid()) {
                    group
                } else {
                    Group::None
                }
            }
        };
        Self { others_read: self.others_read && others_read, group }
    }

    /// The permissions to make a file with, before the umask. Its group is not known until it is made.
    pub fn mode(self) -> u32 {
        self.mask(None) & 0o666
    }

    fn mask(self, group: Option<u32>) -> u32 {
        let group_reads = match self.group {
            Group::Any => true,
            Group::Only(allowed) => group.is_none_or(|group| group == allowed),
            Group::None => false,
        };
        0o700 | if group_reads { 0o070 } else { 0 } | if self.others_read { 0o007 } else { 0 }
    }

    pub fn options(self) -> OpenOptions {
        File::options().mode(self.mode()).clone()
    }

    /// Gives an empty file the permissions of the one that it replaces, if any, and takes away what is too much.
    pub fn apply(self, file: &File, replaced: Option<&Metadata>) -> io::Result<()> {
        if let Some(replaced) = replaced {
            // Only a member of the group may give it a file.
            let _ = std::os::unix::fs::fchown(file, None, Some(replaced.gid()));
        }
        let own = file.metadata()?;
        let mode = replaced.unwrap_or(&own).mode() & self.mask(Some(own.gid()));
        // A file system without permissions, as on a memory stick, refuses. There is then nothing to narrow.
        let _ = file.set_permissions(PermissionsExt::from_mode(mode));
        Ok(())
    }
}

#[cfg(not(unix))]
impl Access {
    fn within(self, _: &Metadata) -> Self {
        self
    }
}

#[cfg(windows)]
impl Access {
    pub fn options(self) -> OpenOptions {
        File::options()
    }

    pub fn apply(self, _: &File, _: Option<&Metadata>) -> io::Result<()> {
        Ok(())
    }
}

/// Makes a folder, and any missing above it, that only the owner can enter.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return fs::DirBuilder::new().mode(0o700).recursive(true).create(folder);
    #[cfg(not(unix))]
    fs::create_dir_all(folder)
}
