//! Makes smaller Paraver traces: `paramedir`'s cutter and filter, and a part of an open trace.
//! `docs/cutting.md` describes what each keeps.

mod cutter;
mod filter;
mod options;
mod output;
mod part;

use std::path::{Path, PathBuf};

use self::options::{CutterOptions, FilterOptions, OptionsFile};
use self::output::Output;
pub(crate) use self::output::protect;
pub use self::part::SavePartQuery;
pub(crate) use self::part::save_part;
use crate::format::{Source, SourceKind};
use crate::{Error, Result};

/// One of `paramedir`'s tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    /// Keeps a stretch of time.
    Cutter,
    /// Keeps some kinds of record.
    Filter,
}

enum Step {
    Cut(CutterOptions),
    Filter(FilterOptions),
}

/// Runs `tools` in turn on a `.prv` or `.prv.gz`, as the XML file says, and returns the path of the result.
/// Without `output`, that is a new file beside the trace, such as `TRACE.chop1.prv`. The `.pcf` and `.row` are
/// copied beside it.
pub fn apply(tools: &[Tool], trace: &Path, options_xml: &Path, output: Option<&Path>) -> Result<PathBuf> {
    let source = Source::locate(trace)?;
    if source.kind != SourceKind::Paraver {
        return Err(Error::bad_input(&source.path, "the cutter and the filter need a .prv or a .prv.gz"));
    }
    let options = OptionsFile::read(options_xml)?;
    let step = |tool: &Tool| match tool {
        Tool::Cutter => options.cutter().map(Step::Cut),
        Tool::Filter => options.filter().map(Step::Filter),
    };
    let steps: Vec<Step> = tools.iter().map(step).collect::<Result<_>>()?;
    let Some((last, earlier)) = steps.split_last() else {
        return Err(Error::bad_input(&source.path, "no tool is chosen"));
    };
    let path = output.map_or_else(|| unused_name(&source, tools), Path::to_owned);
    protect(&[source.files(), vec![options_xml.to_owned()]].concat(), &path)?;

    // Beside the result, since the system's temporary folder is often too small for a trace.
    let scratch = tempfile::tempdir_in(output::folder_of(&path)).map_err(Error::io(&path))?;
    let mut input = source;
    for (number, step) in earlier.iter().enumerate() {
        let between = scratch.path().join(format!("{number}.prv"));
        step.run(&input, &between)?;
        input = Source::locate(&between)?;
    }
    last.run(&input, &path)?;
    Ok(path)
}

impl Step {
    fn run(&self, input: &Source, path: &Path) -> Result<()> {
        let mut output = Output::new(path);
        let fingerprint = input.fingerprint();
        output.copy_labels(input)?;
        output.write_trace(|out| {
            let outcome = match self {
                Self::Cut(options) => cutter::cut(input, options, out, path),
                Self::Filter(options) => filter::filter(input, options, out, path),
            };
            input.check_unchanged(&fingerprint).and(outcome)
        })
    }
}

/// The trace's name with a word for each tool. The last tool's number grows until the name is free.
fn unused_name(source: &Source, tools: &[Tool]) -> PathBuf {
    let word = |tool: &Tool| match tool {
        Tool::Cutter => "chop",
        Tool::Filter => "filter",
    };
    let words = tools.iter().map(word).collect::<Vec<_>>().join("1.");
    let name = |number: u64, suffix| source.companion(&format!("{words}{number}.{suffix}"));
    let is_free = |&number: &u64| !name(number, "prv").exists() && !name(number, "prv.gz").exists();
    name((1..).find(is_free).unwrap_or_default(), "prv")
}
