//! Traces in temporary folders.

pub mod every_query;
pub mod job;
pub mod run;

use std::path::{Path, PathBuf};

use trace_core::{Progress, Result, Trace};

/// Two ranks on one node, for a microsecond.
pub const HEADER: &str = "#Paraver (01/01/2026 at 00:00):1000_ns:1(2):1:2(1:1,1:1),0\n";

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path(name), bytes).unwrap());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.path("cache")
    }

    pub fn try_open(&self, name: &str) -> Result<Trace> {
        Trace::open_cached_in(&self.path(name), &self.cache(), &Progress::default())
    }

    pub fn open(&self, name: &str) -> Trace {
        self.try_open(name).unwrap()
    }
}

pub fn open(prv: &str) -> Trace {
    Folder::with(&[("t.prv", prv.as_bytes())]).open("t.prv")
}

/// One of the traces that are built into the binary.
pub fn sample(name: &str) -> Trace {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../assets/samples/{name}.prv.gz"));
    Trace::open_cached_in(&path, &Folder::with(&[]).cache(), &Progress::default()).unwrap()
}
