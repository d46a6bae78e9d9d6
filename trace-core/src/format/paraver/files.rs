//! Which `.pcf` and `.row` belong to a `.prv`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::platform::input::{InputPath, Packing};

#[derive(Clone, Debug)]
pub struct Files {
    pub records: InputPath,
    pub pcf: Option<InputPath>,
    pub row: Option<InputPath>,
}

impl Files {
    /// Labels lie beside the trace or, if that is a symbolic link, beside the file that it leads to.
    pub fn of(records: &InputPath) -> Self {
        let find = |extension: &str| {
            let beside = |file: InputPath| {
                stems(file.path()).find_map(|stem| with_extension(&file.other(stem), extension).next())
            };
            records.through_links().find_map(beside)
        };
        Self { records: records.clone(), pcf: find("pcf"), row: find("row") }
    }

    pub fn labels(&self) -> impl Iterator<Item = &InputPath> {
        self.pcf.iter().chain(&self.row)
    }
}

/// Where a new trace gets a file such as its `pcf`: `run.pcf` for `run.prv.gz`, and `run.cut.pcf` for `run.cut`.
pub fn path_beside(records: &Path, extension: &str) -> PathBuf {
    stems(records).next().unwrap_or_default().with_added_extension(extension)
}

/// The traces that take their names from a `.pcf` or a `.row`, or would if it existed.
pub fn traces_named_by(labels: &InputPath) -> impl Iterator<Item = InputPath> + use<> {
    with_extension(&labels.other(Packing::strip_suffix(labels.path()).with_extension("")), "prv")
}

/// What the names of a trace's other files may start with, the likeliest first.
fn stems(records: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let unpacked = Packing::strip_suffix(records);
    let is_prv = unpacked.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("prv"));
    (!is_prv).then(|| unpacked.clone()).into_iter().chain([unpacked.with_extension("")])
}

/// The files that are `stem` and an extension, in small or capital letters, the plain ones before the packed.
fn with_extension(stem: &InputPath, extension: &str) -> impl Iterator<Item = InputPath> + use<> {
    let cases = |word: &str| [word.to_owned(), word.to_uppercase()];
    let packings = [String::new()].into_iter().chain(Packing::SUFFIXES.iter().flat_map(|it| cases(&format!(".{it}"))));
    let endings: Vec<String> =
        packings.flat_map(|packing| cases(extension).map(|own| format!(".{own}{packing}"))).collect();
    let stem = stem.clone();
    let file = move |ending: String| stem.other(OsString::from_iter([stem.path().as_os_str(), ending.as_ref()]));
    endings.into_iter().map(file).filter(InputPath::exists)
}
