//! The SQLite export of Nsight Systems. `docs/gpu.md` says what is read.

mod database;
mod mpi;
mod tables;

use self::database::Database;
use super::capture::Capture;
use super::{Format, Import};
use crate::model::Outline;
use crate::platform::input::{InputPath, has_ending};
use crate::platform::text::shell_word;
use crate::{Error, Result};

const REPORTS: &[&str] = &[".nsys-rep", ".qdrep"];

#[derive(Debug)]
pub struct Nsight;

impl Format for Nsight {
    fn ending(&self) -> &'static str {
        ".sqlite"
    }

    fn has_a_file_for_each_rank(&self) -> bool {
        true
    }

    fn recognises(&self, head: &[u8]) -> bool {
        head.starts_with(b"SQLite format 3\0")
    }

    fn read(&self, main: &InputPath, import: &Import) -> Result<Outline> {
        let (files, mut capture, mut calls) = (super::files_of_run(self, main), Capture::default(), Vec::new());
        for (_, file) in super::own_files(&files, import) {
            let name = super::name_of_process(file, files.len());
            tables::read(&Database::open(file, import.progress)?, &name, &mut capture, &mut calls)?;
            import.progress.advance(file.size().unwrap_or(0));
        }
        let (mut capture, tracks) = capture.joined(import.peers);
        calls.iter_mut().for_each(|call| call.track = tracks[call.track]);
        mpi::link(&mut capture, import.peers.gather(calls));
        capture.write("nsight", main.path(), import)
    }

    fn main_file_of(&self, file: &InputPath, _: &[u8]) -> Option<Result<InputPath>> {
        let export = file.other(file.path().with_extension("sqlite"));
        let report = shell_word(&file.path().to_string_lossy());
        let why = format!(
            "only Nsight Systems can read its report. Export it first:\n    nsys export --type sqlite {report}"
        );
        has_ending(file.path(), REPORTS)
            .then(|| if export.is_file() { Ok(export) } else { Err(Error::bad_input(file.path(), why)) })
    }

    fn endings_of_remains(&self) -> &'static [&'static str] {
        REPORTS
    }

    fn guards(&self, file: &InputPath, _: &[u8]) -> Option<(Option<super::Content>, &'static str)> {
        (file.is_file() && has_ending(file.path(), REPORTS)).then_some((None, "a report of Nsight Systems"))
    }
}
