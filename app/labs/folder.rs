//! A lab's files. Every name that a lab gives passes through here, and none leads out of the folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use trace_core::fs;
use trace_core::model::units;
use trace_core::text::{self, Text};

use super::{Bundled, packed};

pub const DOCUMENT: &str = "lab.md";
pub const MOST_TEXT_BYTES: u64 = 250_000;
pub const MOST_ENTRIES: usize = 20_000;

#[derive(Clone)]
pub enum Folder {
    Bundled(&'static Bundled),
    /// The folder, and what the user knows it as, which may be its archive.
    Disk(PathBuf, PathBuf),
}

/// Whether this is a lab's folder, the document in one, or an archive of one.
pub fn is_lab(path: &Path) -> bool {
    fs::is_file(&path.join(DOCUMENT))
        || path.file_name().is_some_and(|name| name == DOCUMENT)
        || packed::holds_lab(path)
}

impl Folder {
    pub fn at(path: &Path, cache_folder: &Path) -> Result<Self> {
        if packed::holds_lab(path) {
            let folder = packed::unpack(path, cache_folder).with_context(|| path.display().to_string())?;
            return Ok(Self::Disk(folder, path.to_owned()));
        }
        let folder = if fs::is_dir(path) { path } else { path.parent().unwrap_or(path) };
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        refuse_links(folder)?;
        Ok(Self::Disk(folder.to_owned(), folder.to_owned()))
    }

    pub fn document_name(&self) -> String {
        self.display(DOCUMENT)
    }

    fn display(&self, name: &str) -> String {
        let folder = match self {
            Self::Bundled(bundled) => Path::new(bundled.name),
            Self::Disk(_, shown) => shown,
        };
        folder.join(name).display().to_string()
    }

    /// The path of a file in the folder.
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        let path = self.within(name)?;
        ensure!(!fs::is_dir(&path), "\"{name}\" is a folder; name the file in it");
        ensure!(fs::is_file(&path), "there is no file \"{name}\" in the lab's folder");
        Ok(path)
    }

    pub fn inner_folder(&self, name: &str) -> Option<PathBuf> {
        self.within(name.strip_suffix('/').unwrap_or(name)).ok().filter(|path| fs::is_dir(path))
    }

    fn within(&self, name: &str) -> Result<PathBuf> {
        let Self::Disk(folder, _) = self else { bail!("there is no file \"{name}\" in the lab") };
        let mut path = fs::absolute(folder)?;
        ensure!(!name.contains('\\'), "\"{name}\": write / between folders, and not \\");
        for part in name.strip_prefix("./").unwrap_or(name).split('/') {
            // A colon names a drive on Windows, and a scheme in a link.
            let leaves = part.is_empty() || part.starts_with("..") || part.contains(':');
            ensure!(!leaves, "\"{name}\" is not within the lab's folder, and a lab reads nothing else");
            ensure!(!part.starts_with('.'), "\"{name}\" is a hidden file, which a lab does not read");
            path.push(part);
        }
        Ok(path)
    }

    /// [`Self::path`] of a file that is read whole.
    pub fn small_path(&self, name: &str, most_bytes: u64) -> Result<PathBuf> {
        let path = self.path(name)?;
        let bytes = fs::metadata(&path).with_context(|| self.display(name))?.len();
        let [size, most] = [bytes, most_bytes].map(|bytes| units::bytes(bytes as f64));
        ensure!(bytes <= most_bytes, "{} has {size}, and may have {most}", self.display(name));
        Ok(path)
    }

    /// Whether [`Self::bytes`] would find it, without reading it.
    pub fn holds(&self, name: &str, most_bytes: u64) -> Result<()> {
        match self {
            Self::Bundled(bundled) if bundled.file(name).is_some() => Ok(()),
            _ => self.small_path(name, most_bytes).map(drop),
        }
    }

    pub fn bytes(&self, name: &str, most_bytes: u64) -> Result<Vec<u8>> {
        if let Self::Bundled(bundled) = self
            && let Some(text) = bundled.file(name)
        {
            return Ok(text.into());
        }
        fs::read(self.small_path(name, most_bytes)?).with_context(|| self.display(name))
    }

    /// The same text whichever editor saved it: without a byte order mark, carriage returns or trailing spaces.
    pub fn text(&self, name: &str) -> Result<String> {
        let bytes = self.bytes(name, MOST_TEXT_BYTES)?;
        let Text { text, is_damaged } = text::decode(&bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
        let is_foreign = |line: &str| line.contains('\0') || (is_damaged && line.contains('\u{fffd}'));
        if let Some(line) = text.lines().position(is_foreign) {
            bail!("{}:{}: this is not UTF-8 text; save the file as UTF-8", self.display(name), line + 1);
        }
        Ok(text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect())
    }
}

/// A trace brings in files that the lab never names, such as its `.pcf`, so the whole folder is looked through.
fn refuse_links(top: &Path) -> Result<()> {
    let Some((path, _)) = files_in(top)?.into_iter().find(|(_, is_plain)| !is_plain) else { return Ok(()) };
    bail!(
        "{}: this is a link or a device, which could lead out of the lab; put a copy of the file there",
        path.display()
    )
}

/// All beneath a folder that is not hidden, and whether each is a plain file. Links are not followed.
pub fn files_in(top: &Path) -> Result<Vec<(PathBuf, bool)>> {
    let (mut folders, mut files, mut entries) = (vec![top.to_owned()], Vec::new(), 0);
    while let Some(folder) = folders.pop() {
        let place = || folder.display().to_string();
        for entry in fs::read_dir(&folder).with_context(place)? {
            let entry = entry.with_context(place)?;
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            entries += 1;
            ensure!(entries <= MOST_ENTRIES, "{}: it may have {MOST_ENTRIES} files", top.display());
            match entry.file_type().with_context(place)? {
                kind if kind.is_dir() => folders.push(entry.path()),
                kind => files.push((entry.path(), kind.is_file())),
            }
        }
    }
    Ok(files)
}
