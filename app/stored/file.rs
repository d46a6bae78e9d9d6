//! Reads and writes a workspace's file, which is JSON.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use trace_core::fs;
use trace_core::output::{Content, Inputs, Output};
use trace_core::text::{self, Text};

use super::{Origin, StoredViews, StoredWorkspace, VERSION};
pub use crate::workspace::EXTENSION;

const LINE_WIDTH: usize = 120;
const MOST_MIB: u64 = 16;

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
            let mut workspace = Self::parse(&text::read(path, MOST_MIB)?)?;
            let folder = folder_of(path)?;
            workspace.traces.iter_mut().for_each(|trace| trace.origin.make_absolute(&folder));
            anyhow::Ok(workspace)
        };
        read().with_context(|| path.display().to_string())
    }

    pub(super) fn parse(Text { text, is_damaged }: &Text) -> Result<Self> {
        if let Some(line) = text.lines().position(|line| *is_damaged && line.contains('\u{fffd}')) {
            bail!("line {}: this is not UTF-8 text; save the file as UTF-8", line + 1);
        }
        match from_json::<Heading>(text)?.weft_workspace {
            None | Some(0) => bail!("this is no workspace: it lacks \"weft_workspace\": {VERSION}"),
            Some(version) if version > VERSION => bail!(
                "this workspace is of version {version}, and Weft {} reads up to version {VERSION}; it needs a newer Weft",
                env!("CARGO_PKG_VERSION")
            ),
            Some(_) => {}
        }
        let mut workspace: Self = from_json(text)?;
        workspace.check().map_err(|why| anyhow!(why))?;
        if std::mem::replace(&mut workspace.weft_workspace, VERSION) == 1 {
            let compared = workspace.comparison.iter_mut().map(|comparison| &mut comparison.shown);
            let shown = workspace.traces.iter_mut().map(|trace| &mut trace.shown).chain(compared);
            shown.flatten().for_each(StoredViews::name_highlight_of_version_1);
        }
        Ok(workspace)
    }

    /// For a file that the user has named.
    pub fn write(mut self, path: &Path) -> Result<()> {
        let mut inputs = Inputs::default();
        for trace in &mut self.traces {
            trace.notes_are_kept = false;
            if let Origin::File(trace) = &trace.origin {
                inputs = inputs.with_trace(trace);
            }
        }
        Ok(Output::write(path, Content::Workspace, &inputs, self.text_for(path)?.as_bytes())?)
    }

    /// For a file that the window writes by itself, which only its owner can read.
    pub fn write_private(self, path: &Path) -> Result<()> {
        Ok(Output::write_private(path, self.text_for(path)?.as_bytes())?)
    }

    fn text_for(mut self, path: &Path) -> Result<String> {
        let mut text = || {
            let folder = folder_of(path)?;
            self.traces.iter_mut().try_for_each(|trace| trace.origin.make_relative(&folder))?;
            let text = Text { text: self.to_text()?, is_damaged: false };
            ensure!(text.text.len() as u64 <= MOST_MIB << 20, "a workspace may have {MOST_MIB} MiB");
            Self::parse(&text).context("it is not saved, because it would not open again")?;
            Ok(text.text)
        };
        text().with_context(|| path.display().to_string())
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

/// It is absolute. A link stands for the file that it leads to.
fn folder_of(path: &Path) -> Result<PathBuf> {
    let file = fs::canonicalize(path)
        .ok()
        .filter(|_| fs::symlink_metadata(path).is_ok_and(|it| it.is_symlink()))
        .map_or_else(|| fs::absolute(path), Ok)?;
    Ok(file.parent().context("this is a folder")?.to_owned())
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let (line, column, text) = (error.line(), error.column(), error.to_string());
        let cause = text.trim_end_matches(&format!(" at line {line} column {column}"));
        anyhow!("line {line}, column {column}: {}", if error.is_eof() { "the file ends too early" } else { cause })
    })
}
