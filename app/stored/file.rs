//! Reads and writes a workspace's file, which is JSON.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{StoredWorkspace, VERSION};

pub const EXTENSION: &str = "weftspace";
const LINE_WIDTH: usize = 120;

pub fn is_workspace(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// All that every version has in common.
#[derive(Deserialize)]
#[serde(expecting = "a workspace, which starts with {")]
struct Heading {
    weft_workspace: Option<u64>,
}

impl StoredWorkspace {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let mut workspace = Self::parse(&fs::read(path)?)?;
            let (_, folder) = file_and_folder(path)?;
            workspace.traces.iter_mut().for_each(|trace| trace.origin.make_absolute(&folder));
            anyhow::Ok(workspace)
        };
        read().with_context(|| path.display().to_string())
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            bail!("it is in UTF-16; save it as UTF-8");
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        match from_json::<Heading>(bytes)?.weft_workspace {
            None | Some(0) => bail!("this is no workspace: it lacks \"weft_workspace\": {VERSION}"),
            Some(version) if version > VERSION => bail!(
                "this workspace is of version {version}, and Weft {} reads up to version {VERSION}; it needs a newer Weft",
                env!("CARGO_PKG_VERSION")
            ),
            Some(_) => {}
        }
        let workspace: Self = from_json(bytes)?;
        workspace.check().map_err(|why| anyhow!(why))?;
        Ok(workspace)
    }

    /// The file is replaced in one step, so that a crash leaves the old one or the new.
    pub fn write(mut self, path: &Path) -> Result<()> {
        let mut write = || {
            let (file, folder) = file_and_folder(path)?;
            if !folder.is_dir() {
                bail!("there is no folder {}", folder.display());
            }
            self.traces.iter_mut().try_for_each(|trace| trace.origin.make_relative(&folder))?;
            let text = self.to_text()?;
            Self::parse(text.as_bytes()).context("it is not saved, because it would not open again")?;
            let mut partial = tempfile::Builder::new().make_in(&folder, |path| fs::File::create_new(path))?;
            if let Ok(old) = fs::metadata(&file) {
                if old.permissions().readonly() {
                    bail!("the file is read-only");
                }
                // Some file systems have no permissions to set.
                _ = partial.as_file().set_permissions(old.permissions());
            }
            partial.write_all(text.as_bytes())?;
            partial.as_file().sync_all()?;
            Ok(partial.persist(file).map(drop).map_err(|failure| failure.error)?)
        };
        write().with_context(|| path.display().to_string())
    }

    /// Indented, with each list or object on one line if it fits.
    pub(super) fn to_text(&self) -> Result<String> {
        let (mut lines, mut openings): (Vec<String>, Vec<usize>) = Default::default();
        for line in serde_json::to_string_pretty(self)?.lines() {
            lines.push(line.to_owned());
            if line.ends_with(['{', '[']) {
                openings.push(lines.len() - 1);
            } else if let Some(first) = openings.pop_if(|_| line.trim_start().starts_with(['}', ']'])) {
                let inner: Vec<&str> = lines[first + 1..lines.len() - 1].iter().map(|it| it.trim_start()).collect();
                let joined = format!("{}{}{}", lines[first], inner.join(" "), line.trim_start());
                if joined.len() <= LINE_WIDTH {
                    lines.splice(first.., [joined]);
                }
            }
        }
        Ok(lines.join("\n") + "\n")
    }
}

/// Both are absolute. A link stands for the file that it leads to.
fn file_and_folder(path: &Path) -> Result<(PathBuf, PathBuf)> {
    let file = path.canonicalize().ok().filter(|_| path.is_symlink()).map_or_else(|| std::path::absolute(path), Ok)?;
    let folder = file.parent().context("this is a folder")?.to_owned();
    Ok((file, folder))
}

fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|error| {
        let (line, column, text) = (error.line(), error.column(), error.to_string());
        let cause = text.trim_end_matches(&format!(" at line {line} column {column}"));
        anyhow!("line {line}, column {column}: {}", if error.is_eof() { "the file ends too early" } else { cause })
    })
}
