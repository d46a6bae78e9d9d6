//! The traces that are built into the binary.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub const CAVEAT: &str =
    "In these Extrae traces, sleeping stands in for computing; in the loops samples, spinning does.";

pub struct Sample {
    pub name: &'static str,
    pub about: &'static str,
    /// Each file's extension and bytes, the trace first.
    files: [(&'static str, &'static [u8]); 3],
}

macro_rules! sample {
    ($name:literal, $about:literal) => {
        Sample {
            name: $name,
            about: $about,
            files: [
                ("prv.gz", include_bytes!(concat!("../assets/samples/", $name, ".prv.gz"))),
                ("pcf", include_bytes!(concat!("../assets/samples/", $name, ".pcf"))),
                ("row", include_bytes!(concat!("../assets/samples/", $name, ".row"))),
            ],
        }
    };
}

pub static SAMPLES: [Sample; 9] = [
    sample!("matmul", "A matrix product on 16 ranks, in which a master serves one worker at a time"),
    sample!("matmul_fixed", "The same program after tuning, with collectives and no messages"),
    sample!("halo_small", "A halo exchange with a hot spot that drifts from rank to rank"),
    sample!("waits", "Ten phases, each with one planted reason to wait"),
    sample!("hybrid", "MPI with OpenMP: balanced, imbalanced and contended regions"),
    sample!("regions", "The same regions on four threads, without MPI"),
    sample!("loops_static", "Three OpenMP loops, of which a static schedule leaves one imbalanced"),
    sample!("loops_dynamic_1", "The same with dynamic chunks of 1, which cost more than they save"),
    sample!("loops_dynamic_100", "The same with dynamic chunks of 100, which is healthy"),
];

impl Sample {
    pub fn named(name: &str) -> Option<&'static Self> {
        SAMPLES.iter().find(|sample| sample.name == name)
    }

    /// Writes the sample's files under the cache, unless they are there, and returns the trace's path.
    pub fn unpack(&self, cache_folder: &Path) -> Result<PathBuf> {
        let folder = cache_folder.join("samples");
        let path = |extension: &str| folder.join(format!("{}.{extension}", self.name));
        let write = |path: &Path, bytes: &[u8]| -> Result<()> {
            fs::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(bytes)?;
            Ok(file.persist(path).map(drop)?)
        };
        for (extension, bytes) in self.files {
            let path = path(extension);
            if fs::read(&path).ok().as_deref() != Some(bytes) {
                write(&path, bytes).with_context(|| format!("cannot write the sample to {}", path.display()))?;
            }
        }
        Ok(path(self.files[0].0))
    }
}
