//! Makes smaller Paraver traces: `paramedir`'s cutter and filter, and a part of an open trace.
//! `docs/cutting.md` describes what each keeps.

mod cutter;
mod filter;
mod options;
mod output;
mod part;
mod xml;

use std::path::{Path, PathBuf};

use self::options::{CutterOptions, FilterOptions, OptionsFile};
use self::output::{NewTrace, Writer};
pub use self::part::SavePartQuery;
use crate::format::output::Inputs;
use crate::format::paraver::{self, Files, Paraver};
use crate::format::{Format, Source, SourceKind};
use crate::platform::{files, scratch};
use crate::{Error, Progress, Result};

/// One of `paramedir`'s tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// Runs `tools` in turn on a Paraver trace, as the XML file says, and returns the path of the result.
/// Without `output`, that is a new file beside the trace, such as `TRACE.chop1.prv`. The `.pcf` and `.row` are
/// copied beside it. It replaces none of `other_inputs`.
pub fn apply(
    tools: &[Tool],
    trace: &Path,
    options_xml: &Path,
    output: Option<&Path>,
    other_inputs: &Inputs,
) -> Result<PathBuf> {
    let source = Source::locate(trace)?;
    let options = OptionsFile::read(options_xml)?;
    let step = |tool: &Tool| match tool {
        Tool::Cutter => options.cutter().map(Step::Cut),
        Tool::Filter => options.filter().map(Step::Filter),
    };
    let steps: Vec<Step> = tools.iter().map(step).collect::<Result<_>>()?;
    let Some((last, earlier)) = steps.split_last() else {
        return Err(Error::bad_input(source.path(), "no tool is chosen"));
    };
    let path = output.map_or_else(|| unused_name(&source, tools), Path::to_owned);
    let (inputs, fingerprint) = (other_inputs.clone().with_trace(trace).with_file(options_xml), source.fingerprint());
    let mut result = NewTrace::create(&path, &inputs)?;
    let scratch = || Ok((scratch::file_in(files::folder_of(&path)).map_err(Error::io(&path))?, &*path));
    let unpacked = source.unpacked(scratch, &Progress::default())?;
    if !matches!(unpacked.kind, SourceKind::Imported(format) if format.ending() == Paraver.ending()) {
        return Err(Error::bad_input(source.path(), "the cutter and the filter need a .prv"));
    }
    let mut input = Files::of(&unpacked.file);
    result.copy_labels(&input)?;
    result.finish(|out| {
        let outcome = earlier.iter().try_for_each(|step| {
            output::between(&input, &path, |out| step.run(&input, out, &path)).map(|next| input = next)
        });
        let outcome = outcome.and_then(|()| last.run(&input, out, &path));
        source.check_unchanged(&fingerprint).and(outcome)
    })?;
    Ok(path)
}

impl Step {
    /// Writes to `out`, which errors call `path`.
    fn run(&self, input: &Files, out: &mut Writer, path: &Path) -> Result<()> {
        match self {
            Self::Cut(options) => cutter::cut(input, options, out, path),
            Self::Filter(options) => filter::filter(input, options, out, path),
        }
    }
}

/// The trace's name with a word for each tool. The last tool's number grows until the name is free.
fn unused_name(source: &Source, tools: &[Tool]) -> PathBuf {
    let word = |tool: &Tool| match tool {
        Tool::Cutter => "chop",
        Tool::Filter => "filter",
    };
    let words = tools.iter().map(word).collect::<Vec<_>>().join("1.");
    let name = |number: u64, suffix: &str| paraver::path_beside(source.path(), &format!("{words}{number}.{suffix}"));
    let is_free = |&number: &u64| ["prv", "prv.gz"].iter().all(|suffix| files::kind(&name(number, suffix)).is_err());
    name((1..).find(is_free).unwrap_or_default(), "prv")
}
