//! The trace that a command works on, and the part of it that is asked for.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use trace_core::cfg::Config;
use trace_core::cube::{Profile, is_cubex};
use trace_core::model::{Time, TimeRange, units};
use trace_core::query::{Interest, InterestQuery, Scope};
use trace_core::{Progress, Trace};

use super::bad_usage;
use super::clocks::{self, ClockFlags};
use crate::jobs;
use crate::system::{hosts, inputs, terminal};
use crate::views::paraver::{is_cfg, views_of_config};
use crate::views::report::gaps;
use crate::views::{preset_named, presets};
use crate::workspace::settings::Settings;
use crate::workspace::{Place, ViewSetup};

#[derive(clap::Args)]
pub struct Source {
    #[arg(help = format!("{}, here or at HOST:PATH", inputs::trace_help()))]
    pub trace: PathBuf,
    #[command(flatten)]
    pub span: Span,
}

#[derive(clap::Args)]
pub struct Span {
    /// Leave out what is before this time, such as 1.5s
    #[arg(long, value_name = "TIME", value_parser = units::parse_time)]
    from: Option<Time>,
    /// Leave out what is after this time, such as 200ms
    #[arg(long, value_name = "TIME", value_parser = units::parse_time)]
    to: Option<Time>,
}

impl Span {
    /// The range, if either end is given.
    pub fn range(&self) -> Result<Option<TimeRange>> {
        let range = TimeRange::new(self.from.unwrap_or(0), self.to.unwrap_or(TimeRange::ALL.end));
        if range.duration() == 0 {
            return Err(bad_usage("--to must be later than --from"));
        }
        Ok(self.from.or(self.to).map(|_| range))
    }

    pub fn interest(&self, takes_iterations: bool) -> Result<Interest> {
        Ok(if takes_iterations {
            Interest::Iterations
        } else {
            self.range()?.map_or(Interest::WholeRun, Interest::Range)
        })
    }

    /// Refuses a trace that has none of the range.
    pub fn open(&self, path: &Path) -> Result<Trace> {
        open_from(path, self.range()?.unwrap_or(TimeRange::ALL))
    }
}

/// The source of a command that needs the wait analysis.
#[derive(clap::Args)]
pub struct Analysed {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    clocks: ClockFlags,
}

impl Analysed {
    /// The trace with its analysis done, and the range within it.
    pub fn open(&self) -> Result<(Trace, TimeRange)> {
        let trace = clocks::analysed(self.source.open()?.0, self.clocks.choice())?;
        let range = self.source.range_in(&trace)?;
        Ok((trace, range))
    }

    pub fn scope(&self, range: TimeRange) -> Scope {
        self.source.scope(range)
    }

    pub fn warn_of_gaps(&self, trace: &Trace, range: TimeRange) -> Result<()> {
        gaps(trace, range).map(|all| all.iter().for_each(terminal::warn))
    }

    /// The command that opens the window on a place in the trace.
    pub fn link(&self, trace: &Trace, place: &Place) -> String {
        place.command_line(&self.source.trace, self.clocks.choice().for_again(trace.outline()))
    }
}

impl Source {
    pub fn has_range(&self) -> bool {
        self.span.from.or(self.span.to).is_some()
    }

    /// What is judged of the range: all of it if the user has given it, and else the run proper.
    pub fn scope(&self, range: TimeRange) -> Scope {
        if self.has_range() { Scope::Exactly(range) } else { Scope::Within(range) }
    }

    /// The trace, and the range within it.
    pub fn open(&self) -> Result<(Trace, TimeRange)> {
        let trace = self.span.open(&self.trace)?;
        let range = self.range_in(&trace)?;
        Ok((trace, range))
    }

    pub fn range_in(&self, trace: &Trace) -> Result<TimeRange> {
        Ok(self.span.range()?.unwrap_or(TimeRange::ALL).intersect(trace.outline().range()))
    }
}

pub fn region_of(trace: &Trace, interest: Interest) -> Result<TimeRange> {
    Ok(trace.ask(InterestQuery(interest)).with_context(|| trace.path().display().to_string())?.range)
}

/// A range that reaches the trace's end also holds the records at that very time.
pub fn with_last_instant(trace: &Trace, range: TimeRange) -> TimeRange {
    TimeRange::new(range.start, range.end + i64::from(range.end == trace.outline().duration))
}

pub fn open(path: &Path) -> Result<Trace> {
    if is_cubex(path) {
        bail!(
            "{}: this is a Cube profile, which has no records; the window, `profile`, `model` and `filter` take it",
            path.display()
        );
    }
    with_progress(|progress| {
        hosts::open_trace(path, &Trace::cache_folder(), Settings::user_file().as_deref(), progress)
    })
}

/// Opens a Cube profile, and prints its warnings.
pub fn open_profile(path: &Path) -> Result<Profile> {
    let profile = Profile::open(path, &Progress::default())?;
    profile.warnings().iter().for_each(terminal::warn);
    Ok(profile)
}

/// Refuses a trace that has none of `wanted`.
pub fn open_from(path: &Path, wanted: TimeRange) -> Result<Trace> {
    let trace = open(path)?;
    if wanted.intersect(trace.outline().range()).duration() == 0 {
        bail!("{}: the trace ends at {}, before --from", path.display(), units::exact_time(trace.outline().duration));
    }
    Ok(trace)
}

/// A built-in view by its name, or the last view of a `.cfg`.
pub fn choose_view(name: &str, trace: &Trace) -> Result<ViewSetup> {
    if is_cfg(Path::new(name)) {
        return views_of_config(&load_cfg(Path::new(name), trace)?)
            .pop()
            .with_context(|| format!("{name}: it opens no view"));
    }
    let Some(preset) = preset_named(name) else {
        let names: Vec<&str> = presets().map(|preset| preset.name).collect();
        return Err(bad_usage(format!(
            "there is no view named \"{name}\"; give a .cfg, or one of {}",
            names.join(", ")
        )));
    };
    if let Some(why) = (preset.lacks)(trace.outline()) {
        bail!("{}: there is no {name} view, because {why}", trace.path().display());
    }
    Ok(preset.view(trace.outline()))
}

/// Also prints the configuration's warnings.
pub fn load_cfg(path: &Path, trace: &Trace) -> trace_core::Result<Config> {
    Config::load(path, trace.outline()).inspect(|config| config.warnings.iter().for_each(terminal::warn))
}

/// Shows a bar while `open` works, if standard error is a terminal, and then the trace's warnings.
pub fn with_progress(open: impl FnOnce(&Progress) -> trace_core::Result<Trace>) -> Result<Trace> {
    let progress = &Progress::default();
    let trace = with_bar("Reading {wide_bar} {decimal_bytes} of {decimal_total_bytes}", progress, || open(progress))?;
    trace.outline().warnings.iter().for_each(terminal::warn);
    Ok(trace)
}

pub fn with_bar<T>(template: &str, progress: &Progress, work: impl FnOnce() -> trace_core::Result<T>) -> Result<T> {
    let bar = &ProgressBar::no_length().with_style(ProgressStyle::with_template(template)?);
    let mut told = String::new();
    let tick = || match progress.connecting() {
        // A bar would paint over the prompt for a password.
        Some(line) => {
            if line != told && !bar.is_hidden() {
                terminal::say(&line);
            }
            told = line;
        }
        None => {
            let (done, total) = progress.bytes();
            bar.set_length(total);
            bar.set_position(done);
        }
    };
    let outcome = jobs::with_ticks(Duration::from_millis(100), tick, work);
    bar.finish_and_clear();
    Ok(outcome?)
}
