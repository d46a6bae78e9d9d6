//! A place in a trace to go to. It comes from the command line's flags or from a finding, and can become a command.

use std::path::Path;

use trace_core::model::{Pattern, Time, TimeRange, units};

use super::Clocks;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    pub range: Option<TimeRange>,
    /// As the filter of rows takes them.
    pub ranks: Option<String>,
    /// The names of presets.
    pub views: Vec<&'static str>,
    /// Without a range, this leads to the pattern's worst wait.
    pub pattern: Option<Pattern>,
    /// The functions, outermost first, that end the call path of that wait. Without a pattern, this leads to the longest
    /// call of the last.
    pub call_path: Vec<String>,
    /// The thread and the time of a wait to explain.
    pub wait: Option<(u32, Time)>,
    /// A place among the instances that Scalasca lists beside the trace.
    pub listed: Option<usize>,
}

impl Place {
    pub fn of_wait(thread: u32, time: Time) -> Self {
        Self { wait: Some((thread, time)), ..Self::default() }
    }

    /// A completion has no cause to explain, so it is only zoomed to.
    pub fn of_instance(pattern: Option<Pattern>, thread: u32, range: TimeRange) -> Self {
        let around = TimeRange::new((range.start - range.duration()).max(0), range.end + range.duration());
        match pattern.is_some_and(Pattern::is_completion) {
            true => Self { range: Some(around), ..Self::default() },
            false => Self::of_wait(thread, range.start),
        }
    }

    pub fn parse_wait(text: &str) -> Result<(u32, Time), String> {
        let row_and_time = text.split_once('@').and_then(|(row, time)| Some((row.trim().parse().ok()?, time)));
        let (row, time) = row_and_time.ok_or("a wait is a row and a time, such as 3@1.5s")?;
        Ok((row, units::parse_time(time)?))
    }

    /// The names and the values of the flags that lead here.
    pub fn flags(&self) -> Vec<(&'static str, String)> {
        let time = |time: Time| units::exact_time(time).replace(' ', "").replace('µ', "u");
        let mut flags = Vec::new();
        flags.extend(self.range.iter().flat_map(|range| [("from", time(range.start)), ("to", time(range.end))]));
        flags.extend(self.ranks.as_ref().map(|ranks| ("ranks", ranks.replace(", ", ","))));
        flags.extend(self.views.iter().map(|view| ("view", view.to_string())));
        flags.extend(self.pattern.map(|pattern| ("pattern", pattern.name().to_owned())));
        flags.extend(self.wait.map(|(thread, at)| ("explain", format!("{thread}@{}", time(at)))));
        flags
    }

    /// The command that opens the window here, quoted for the shell.
    pub fn command_line(&self, trace: &Path, clocks: Clocks) -> String {
        // A name that starts with a dash would be taken for a flag.
        let trace = if trace.to_string_lossy().starts_with('-') { &Path::new(".").join(trace) } else { trace };
        let mut words = vec!["weft".to_owned(), trace.display().to_string()];
        words.extend(clocks.flag().map(str::to_owned));
        words.extend(self.flags().into_iter().flat_map(|(name, value)| [format!("--{name}"), value]));
        Vec::from_iter(words.iter().map(|word| trace_core::text::shell_word(word))).join(" ")
    }
}
