//! Where a workspace's trace comes from, said so that it holds after both have moved.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use trace_core::fs;
use trace_core::remote::Address;

use crate::system::samples::Sample;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// In a workspace's file, this starts from the file's folder and has `/` between its parts.
    File(PathBuf),
    Sample(String),
    /// `HOST:PATH`.
    Remote(String),
}

impl Origin {
    pub fn of(trace: &Path, cache_folder: &Path) -> Self {
        if Address::parse(trace).is_some() {
            return Self::Remote(trace.display().to_string());
        }
        let in_samples = trace.strip_prefix(cache_folder.join("samples")).ok().and_then(Path::to_str);
        let sample = in_samples.and_then(|name| Sample::named(name.split('.').next()?));
        sample.map_or_else(|| Self::File(trace.to_owned()), |sample| Self::Sample(sample.name.to_owned()))
    }

    /// The same text by whichever path or link a file is named.
    pub fn place(&self) -> String {
        if let Self::File(path) = self { place_of(path) } else { self.to_string() }
    }

    pub(super) fn is_workspace(&self) -> bool {
        match self {
            Self::File(path) => super::is_workspace(path),
            Self::Remote(address) => super::is_workspace(Path::new(address)),
            Self::Sample(_) => false,
        }
    }

    /// The file on this machine. A sample is unpacked for this.
    pub fn path(&self, cache_folder: &Path) -> Result<PathBuf> {
        match self {
            Self::File(path) => Ok(path.clone()),
            // A workspace may come from anyone, so only the user's own word starts `ssh`.
            Self::Remote(address) => bail!("{address} is on another machine"),
            Self::Sample(name) => {
                Sample::named(name).with_context(|| format!("there is no sample {name:?}"))?.unpack(cache_folder)
            }
        }
    }

    /// For a file in `folder`, which is absolute.
    pub(super) fn make_relative(&mut self, folder: &Path) -> Result<()> {
        let Self::File(path) = self else { return Ok(()) };
        let whole = fs::absolute(&path).with_context(|| path.display().to_string())?;
        // A link beneath the folder moves with it, so it is not followed.
        let way = whole.strip_prefix(folder).map(Path::to_owned).unwrap_or_else(|_| way_from(folder, &whole));
        let text = way.to_str().with_context(|| format!("the name of {} is not Unicode", whole.display()))?;
        *path = text.replace(std::path::MAIN_SEPARATOR, "/").into();
        Ok(())
    }

    pub(super) fn make_absolute(&mut self, folder: &Path) {
        let Self::File(path) = self else { return };
        let (mut start, mut rest) = (folder.to_owned(), path.as_path());
        while let Ok(after) = rest.strip_prefix("..") {
            (start, rest) = (real(&start), after);
            start.pop();
        }
        *path = start.join(rest).components().collect();
    }
}

/// `..` leads to a folder's real parent, so links are followed first. There is no way to another drive.
fn way_from(folder: &Path, file: &Path) -> PathBuf {
    let (folder, target) =
        (real(folder), real(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default()));
    let common = folder.components().zip(target.components()).take_while(|(one, other)| one == other).count();
    if common == 0 {
        return file.to_owned();
    }
    folder.components().skip(common).map(|_| Component::ParentDir).chain(target.components().skip(common)).collect()
}

/// [`Origin::place`] of any file.
pub fn place_of(path: &Path) -> String {
    real(&fs::absolute(path).unwrap_or_else(|_| path.to_owned())).display().to_string()
}

/// Without links, as far as the path exists.
fn real(path: &Path) -> PathBuf {
    let resolved = |start: &Path| Some(fs::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.to_owned())
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(formatter),
            Self::Remote(address) => address.fmt(formatter),
            Self::Sample(name) => write!(formatter, "the sample {name}"),
        }
    }
}
