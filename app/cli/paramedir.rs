//! `weft paramedir`: Paraver's batch tool, with its arguments, flags and files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use trace_core::cfg::ReportOptions;
use trace_core::edit::{self, Tool};
use trace_core::output::Inputs;
use trace_core::{Error, Trace, is_trace_name};

use super::{bad_usage, source};
use crate::system::terminal;

const VERSION: &str = concat!("weft paramedir ", env!("CARGO_PKG_VERSION"));

const HELP: &str = "\
Paraver's batch tool

Usage: weft paramedir [OPTIONS] TRACE [OPTIONS.xml] [CFG [OUTPUT]]...

Each CFG's last table, or else its last timeline, is written to OUTPUT, or to the CFG's name in this folder.

Options:
  -e,   --empty-columns             Hide empty columns
  -m,   --many-files                Write a file for each row of a timeline
  -p,   --print-plane               Write only the selected plane of a 3D histogram
  -npr, --no-preferences-precision  Give tables ten decimals instead of two
  -tu,  --trace-units               Give a timeline's times in the trace's unit
  -c,   --cutter                    Cut the trace as OPTIONS.xml says; any CFG then applies to the result
  -f,   --filter                    Filter the trace likewise
  -o,   --output-name NAME          Name the cut or filtered trace
  -h,   --help
  -v,   --version";

#[derive(clap::Args)]
pub struct Arguments {
    /// As for Paraver's tool; `weft paramedir --help` lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub words: Vec<OsString>,
}

#[derive(Default)]
struct Job {
    trace: Option<PathBuf>,
    /// Each `.cfg` with its output.
    reports: Vec<(PathBuf, PathBuf)>,
    options: ReportOptions,
    tools: Vec<Tool>,
    tool_options: Option<PathBuf>,
    tool_output: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Some(job) = parse(&arguments.words)? else { return Ok(()) };
    let Some(trace) = &job.trace else {
        return Err(bad_usage("no trace is named; `weft paramedir --help` shows the usage"));
    };
    let read_too = job.reports.iter().map(|(cfg, _)| cfg).chain(&job.tool_options);
    let inputs = read_too.fold(Inputs::default().with_trace(trace), |inputs, file| inputs.with_file(file));
    let trace = match (&job.tools[..], &job.tool_options) {
        ([], _) if job.reports.is_empty() => {
            return Err(bad_usage("no .cfg is named; `weft paramedir --help` shows the usage"));
        }
        ([], _) => trace.clone(),
        (_, None) => return Err(bad_usage("the cutter and the filter need an .xml file of options")),
        (tools, Some(options)) => edit::apply(tools, trace, options, job.tool_output.as_deref(), &inputs)?,
    };
    if job.reports.is_empty() {
        return Ok(terminal::print(format!("{} file written.", trace.display()))?);
    }
    let (inputs, trace) = (inputs.with_trace(&trace), source::open(&trace)?);
    let mut failures = 0;
    for (cfg, output) in &job.reports {
        match report(&trace, cfg, output, job.options, &inputs) {
            // The files are the work, so it goes on if nobody reads this.
            Ok(said) => _ = terminal::print(said),
            Err(error) => {
                terminal::error(error);
                failures += 1;
            }
        }
    }
    if failures > 0 {
        bail!("{failures} of {} reports could not be written", job.reports.len());
    }
    Ok(())
}

/// Its flags have one dash and several letters, and its files are told apart by their endings, which `clap` cannot
/// express. There is no job if the words only ask for help.
fn parse(words: &[OsString]) -> Result<Option<Job>> {
    let mut job = Job::default();
    let mut follows_cfg = false;
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let (path, text) = (PathBuf::from(word), word.to_string_lossy().to_lowercase());
        match text.as_str() {
            "-h" | "--help" => return Ok(terminal::print(HELP).map(|()| None)?),
            "-v" | "--version" => return Ok(terminal::print(VERSION).map(|()| None)?),
            "-e" | "--empty-columns" => job.options.hide_empty_columns = true,
            "-m" | "--many-files" => job.options.many_files = true,
            "-p" | "--print-plane" => job.options.only_selected_plane = true,
            "-npr" | "--no-preferences-precision" => job.options.full_precision = true,
            "-tu" | "--trace-units" => job.options.trace_units = true,
            "-c" | "--cutter" => job.tools.push(Tool::Cutter),
            "-f" | "--filter" => job.tools.push(Tool::Filter),
            "-o" | "--output-name" => {
                job.tool_output =
                    Some(words.next().ok_or_else(|| bad_usage(format!("{text} needs a name after it")))?.into())
            }
            _ if text.ends_with(".xml") => job.tool_options = Some(path),
            _ if text.starts_with('-') => {
                return Err(bad_usage(format!("there is no option {text}; `weft paramedir --help` lists them")));
            }
            _ if text.ends_with(".cfg") => {
                job.reports.push((path.clone(), path.file_stem().unwrap_or_default().into()))
            }
            _ => match job.reports.last_mut().filter(|_| follows_cfg && !is_trace_name(&path)) {
                Some((_, output)) => *output = path,
                None if job.trace.is_none() => job.trace = Some(path),
                None => {
                    return Err(bad_usage(format!("{} is neither the trace nor the output of a .cfg", path.display())));
                }
            },
        }
        follows_cfg = text.ends_with(".cfg");
    }
    Ok(Some(job))
}

/// Returns what Paraver's tool says.
fn report(
    trace: &Trace,
    cfg: &Path,
    output: &Path,
    options: ReportOptions,
    inputs: &Inputs,
) -> trace_core::Result<String> {
    let config = match source::load_cfg(cfg, trace) {
        // Scripts take a missing file, with status 0, to mean that the trace lacks the events.
        Err(nothing @ Error::NothingToShow { .. }) => return Ok(format!("{nothing}. File creation aborted.")),
        config => config?,
    };
    let written = trace.write_report(&config, options, output, inputs)?;
    let is_many = options.many_files && config.histograms.is_empty();
    Ok(format!("{}{} written.", written.display(), if is_many { "_* files" } else { " file" }))
}
