//! The file system: the real one or, in a browser, one in memory with the same names. Both crates use this for `std::fs`.

#[cfg(not(target_arch = "wasm32"))]
mod disk;
#[cfg(target_arch = "wasm32")]
mod memory;
#[cfg(target_arch = "wasm32")]
mod memory_file;

use std::path::Path;

#[cfg(not(target_arch = "wasm32"))]
pub use self::disk::*;
#[cfg(target_arch = "wasm32")]
pub use self::{memory::*, memory_file::*};

pub fn exists(path: &Path) -> bool {
    metadata(path).is_ok()
}

/// Also by a link that leads nowhere.
pub fn is_taken(path: &Path) -> bool {
    symlink_metadata(path).is_ok()
}

pub fn is_file(path: &Path) -> bool {
    metadata(path).is_ok_and(|it| it.is_file())
}

pub fn is_dir(path: &Path) -> bool {
    metadata(path).is_ok_and(|it| it.is_dir())
}
