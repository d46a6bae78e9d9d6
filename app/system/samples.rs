//! The traces that are built into the binary.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trace_core::fs;
use trace_core::output::Output;

pub const CAVEAT: &str = "In the Extrae traces, sleeping stands in for computing; in the loops samples, spinning does.";

pub struct Sample {
    pub name: &'static str,
    pub about: &'static str,
    /// Each file's extension and bytes, the trace first.
    files: &'static [(&'static str, &'static [u8])],
}

macro_rules! sample {
    ($name:literal, $about:literal) => {
        Sample {
            name: $name,
            about: $about,
            files: &[
                ("prv.gz", include_bytes!(concat!("../../assets/samples/", $name, ".prv.gz"))),
                ("pcf", include_bytes!(concat!("../../assets/samples/", $name, ".pcf"))),
                ("row", include_bytes!(concat!("../../assets/samples/", $name, ".row"))),
            ],
        }
    };
}

/// The labs ask what is wrong with these runs, so the descriptions do not say.
pub static SAMPLES: [Sample; 12] = [
    sample!("matmul", "A matrix product with MPI, on 16 ranks"),
    sample!("matmul_again", "A second run of the same"),
    sample!("matmul_32", "The same on 32 ranks"),
    sample!("matmul_fixed", "The same after tuning, on 16 ranks"),
    sample!("halo_small", "A halo exchange on 4 ranks"),
    sample!("waits", "Ten phases, each with a reason to wait"),
    sample!("hybrid", "MPI with OpenMP"),
    sample!("regions", "Three OpenMP regions on 4 threads"),
    sample!("loops_static", "Three OpenMP loops, scheduled statically"),
    sample!("loops_dynamic_1", "The same, in dynamic chunks of 1"),
    sample!("loops_dynamic_100", "The same, in dynamic chunks of 100"),
    Sample {
        name: "gpu_training",
        about: "Training on 4 GPUs, simulated and not recorded",
        files: &[("tgz", include_bytes!("../../assets/samples/gpu_training.tgz"))],
    },
];

impl Sample {
    pub fn named(name: &str) -> Option<&'static Self> {
        SAMPLES.iter().find(|sample| sample.name == name)
    }

    /// Writes the sample's files under the cache, unless they are there, and returns the trace's path.
    pub fn unpack(&self, cache_folder: &Path) -> Result<PathBuf> {
        let folder = cache_folder.join("samples");
        let path = |extension: &str| folder.join(format!("{}.{extension}", self.name));
        for &(extension, bytes) in self.files {
            let path = path(extension);
            if fs::read(&path).ok().as_deref() != Some(bytes) {
                Output::write_private(&path, bytes).context("cannot write the sample")?;
            }
        }
        Ok(path(self.files[0].0))
    }
}
