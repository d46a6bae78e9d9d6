//! Takes the place of `partial.rs` in a browser, where nothing outlives the page.

use std::io;
use std::path::{Path, PathBuf};

use super::access::Access;
use crate::platform::fs::{self, File};

/// A file that is gone unless it is [finished](Self::finish).
pub struct Partial {
    file: File,
    destination: PathBuf,
}

impl Partial {
    pub(super) fn create(destination: &Path, _: Access) -> io::Result<Self> {
        Ok(Self { file: File::default(), destination: destination.to_owned() })
    }

    pub fn private(destination: &Path) -> io::Result<Self> {
        Self::create(destination, Access::OWNER)
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn temporary_name(&mut self) -> io::Result<PathBuf> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn finish(self) -> io::Result<()> {
        fs::publish(&self.destination, &self.file)
    }
}

pub fn remove_abandoned(_: &Path) {}
