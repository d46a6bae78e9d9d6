//! The command line. Every command but the window works with no display.

mod bench;
mod cache;
mod clocks;
mod clusters;
mod diff;
mod efficiency;
mod export;
mod filter;
mod findings;
mod gpu;
mod html_report;
mod import;
mod info;
mod iterations;
mod job;
mod lab;
mod launch;
mod manual;
mod messages;
mod model;
mod paramedir;
mod profile;
mod regions;
mod render;
mod render_tool;
mod replay;
mod report;
mod serve;
mod source;
mod tasks;
mod waits;
#[cfg_attr(not(feature = "window"), path = "no_window.rs")]
mod window;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::system::terminal;

/// A fast viewer for traces of parallel programs.
#[derive(Parser)]
#[command(name = "weft", version, args_conflicts_with_subcommands = true)]
#[group(skip)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: launch::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Say what a trace holds
    Info(info::Arguments),
    /// Build the cache, or one portable file
    Import(import::Arguments),
    /// List or clear the stores of imported traces
    Cache(cache::Arguments),
    /// Write calls, states, events, messages and waits as Parquet
    Export(export::Arguments),
    /// Sum the time in each MPI call and function, over all threads
    Profile(profile::Arguments),
    /// Say what is wrong with a run, ranked by the time to be won
    Findings(findings::Arguments),
    /// Write the audit of a run or of a series, with its pictures, as one web page
    Report(html_report::Arguments),
    /// Give the POP efficiencies
    Efficiency(efficiency::Arguments),
    /// Group the bursts of computation by their instructions and IPC, or by their durations
    Clusters(clusters::Arguments),
    /// Say how long each type of task runs, what it depends on, and how long it lies ready
    Tasks(tasks::Arguments),
    /// Predict the run on another network, or with a function changed
    Replay(replay::Arguments),
    /// Find the wait states and their causes
    Waits(waits::Arguments),
    /// Rank the OpenMP regions and their loops by what they could gain
    Regions(regions::Arguments),
    /// Show message time against size, protocol changes, outliers and empty messages
    Messages(messages::Arguments),
    /// Say what each GPU does with its time, and why it idles
    Gpu(gpu::Arguments),
    /// Go through the run iteration by iteration
    Iterations(iterations::Arguments),
    /// Draw one view into an image file
    Render(render::Arguments),
    /// Say what changed from one run to another, and why
    Diff(diff::Arguments),
    /// Model how a series of runs scales, and predict a larger one
    Model(model::Arguments),
    /// Make a Score-P filter file from a trace or a .cubex
    Filter(filter::Arguments),
    /// List the bundled labs, check a lab, write one out to start from, or mark hand-ins
    Lab(lab::Arguments),
    /// Time 200 zooms and pans of the MPI call view at 1920 × 1000, or the frames of the window
    Bench(bench::Arguments),
    /// Answer `weft HOST:PATH` over standard input and output; ssh starts this
    Serve,
    /// Stand in for Paraver's batch tool
    #[command(disable_help_flag = true)]
    Paramedir(paramedir::Arguments),
    /// Write the manual pages
    Man(manual::ManArguments),
    /// Print the script that completes commands in a shell
    Completions(manual::CompletionsArguments),
}

/// Exits with 0 when done, 1 on bad input, 2 on bad usage, and 3 when `diff` finds a run too slow.
pub fn run() -> ExitCode {
    job::run(run_command)
}

fn run_command() -> ExitCode {
    // The shells of Windows leave patterns such as `run_*.prv` to the program.
    let mut words: Vec<OsString> = wild::args_os().collect();
    let program = words.first().and_then(|program| Path::new(program).file_stem()).unwrap_or_default().to_owned();
    if program == "paramedir" {
        words.insert(1, "paramedir".into());
    }
    let arguments = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        // The message quotes a word, which a shell's pattern may have taken from any file's name.
        Err(usage)
            if usage.use_stderr() && words.iter().any(|word| word.to_string_lossy().contains(char::is_control)) =>
        {
            terminal::say(usage.to_string().trim_end());
            return ExitCode::from(2);
        }
        Err(usage) => return print_usage(&usage),
    };
    let outcome = match arguments.command {
        None => launch::run(arguments.window, program == "wxparaver"),
        Some(Command::Info(arguments)) => info::run(&arguments),
        Some(Command::Import(arguments)) => import::run(&arguments),
        Some(Command::Cache(arguments)) => cache::run(&arguments),
        Some(Command::Export(arguments)) => export::run(&arguments),
        Some(Command::Profile(arguments)) => profile::run(&arguments),
        Some(Command::Findings(arguments)) => findings::run(&arguments),
        Some(Command::Report(arguments)) => html_report::run(&arguments),
        Some(Command::Efficiency(arguments)) => efficiency::run(&arguments),
        Some(Command::Clusters(arguments)) => clusters::run(&arguments),
        Some(Command::Tasks(arguments)) => tasks::run(&arguments),
        Some(Command::Replay(arguments)) => replay::run(&arguments),
        Some(Command::Waits(arguments)) => waits::run(&arguments),
        Some(Command::Regions(arguments)) => regions::run(&arguments),
        Some(Command::Gpu(arguments)) => gpu::run(&arguments),
        Some(Command::Messages(arguments)) => messages::run(&arguments),
        Some(Command::Iterations(arguments)) => iterations::run(&arguments),
        Some(Command::Render(arguments)) => render::run(&arguments),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Model(arguments)) => model::run(&arguments),
        Some(Command::Filter(arguments)) => filter::run(&arguments),
        Some(Command::Lab(arguments)) => lab::run(&arguments),
        Some(Command::Bench(arguments)) => bench::run(&arguments),
        Some(Command::Serve) => serve::run(),
        Some(Command::Man(arguments)) => manual::write_pages(Arguments::command(), &arguments),
        Some(Command::Completions(arguments)) => manual::print_completions(Arguments::command(), &arguments),
        Some(Command::Paramedir(arguments)) => paramedir::run(&arguments),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        return print_usage(usage);
    }
    // A reader such as `head` has all that it wants.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    terminal::error(&error);
    if error.is::<diff::Regression>() { ExitCode::from(3) } else { ExitCode::FAILURE }
}

/// Unlike `usage.exit()`, it lets a job end in order.
fn print_usage(usage: &clap::Error) -> ExitCode {
    // If the terminal is closed, there is nobody to tell.
    let _ = usage.print();
    ExitCode::from(usage.exit_code() as u8)
}

/// An error that exits with the status for bad usage.
fn bad_usage(why: impl std::fmt::Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, terminal::plain(why) + "\n").into()
}
