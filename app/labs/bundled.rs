//! The labs that are built into the binary.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use trace_core::fs;
use trace_core::output::{Content, Inputs, Output};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::folder::DOCUMENT;

pub struct Bundled {
    pub name: &'static str,
    pub about: &'static str,
    /// Each file's name and text, the document first.
    files: &'static [(&'static str, &'static str)],
}

macro_rules! lab {
    ($name:literal, $about:literal, [$($file:literal),*]) => {
        Bundled {
            name: $name,
            about: $about,
            files: &[$(($file, include_str!(concat!("../../assets/labs/", $name, "/", $file)))),*],
        }
    };
}

pub static BUNDLED: [Bundled; 3] = [
    lab!(
        "mpi",
        "Learn the views while you find out why it is slow",
        ["lab.md", "program.c", "program.f90", "Makefile", "extrae.xml"]
    ),
    lab!("waits", "Who waits for whom, and which work is to blame", ["lab.md"]),
    lab!("openmp", "Serial time, imbalance, locks, schedules and chunks", ["lab.md"]),
];

impl Bundled {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUNDLED.iter().find(|lab| lab.name == name)
    }

    pub fn names() -> String {
        BUNDLED.each_ref().map(|lab| lab.name).join(", ")
    }

    pub fn title(&self) -> &'static str {
        self.file(DOCUMENT).and_then(|text| text.lines().next()?.strip_prefix("# ")).unwrap_or(self.name)
    }

    pub fn file(&self, name: &str) -> Option<&'static str> {
        self.files.iter().find(|(file, _)| *file == name).map(|(_, text)| *text)
    }

    /// Writes the files into a folder, or into an archive if `place` ends in `.zip`, unless that would replace any.
    pub fn copy_to(&self, place: &Path) -> Result<()> {
        let files: Vec<(PathBuf, Vec<u8>)> = match place.extension() {
            Some(ending) if ending.eq_ignore_ascii_case("zip") => vec![(place.to_owned(), self.zipped()?)],
            _ => self.files.iter().map(|&(name, text)| (place.join(name), text.into())).collect(),
        };
        for (path, _) in &files {
            ensure!(!fs::is_taken(path), "{}: it is there already; choose a new name", path.display());
        }
        for (path, bytes) in files {
            let folder = path.parent().unwrap_or(place);
            fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
            Output::write(&path, Content::Other, &Inputs::default(), bytes)?;
        }
        Ok(())
    }

    fn zipped(&self) -> Result<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in self.files {
            archive.start_file(format!("lab-{}/{name}", self.name), SimpleFileOptions::DEFAULT)?;
            archive.write_all(text.as_bytes())?;
        }
        Ok(archive.finish()?.into_inner())
    }
}
