//! Labs: guided exercises that a teacher writes as a folder.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub struct Lab {
    pub folder: PathBuf,
}

pub fn is_lab(path: &Path) -> bool {
    path.join("lab.md").is_file()
}

impl Lab {
    pub fn find(name: &Path) -> Result<Self> {
        ensure!(is_lab(name), "{}: there is no lab.md in it", name.display());
        Ok(Self { folder: name.to_owned() })
    }
}
