//! One window of a `.cfg`. Paraver gives each a fixed chain of functions, which becomes an expression here:
//! the thread function or derivation, then for each level its function and its compose, then the top composes.

use std::collections::BTreeMap;

use super::filter::FilterDraft;
use super::syntax::{self, Parsed};
use super::{Style, TimelineConfig};
use crate::model::{Level, Outline, TimeRange};
use crate::platform::text::{excerpt, split_word};
use crate::summary::lod::ValueExtent;
use crate::summary::signal::{
    Call, CombineFunction, ComposeFunction, DerivedFunction, Function, Operand, Signal, ThreadFunction, TimeUnit,
};

/// Windows can use one another twice over, so a short file could describe an expression of any size.
const MOST_PARTS: usize = 500;

/// A place for a compose function, in the order in which they apply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ComposeAt {
    Level(Level),
    Top2,
    Top1,
    Extra(usize),
}

enum Place {
    /// The function that makes the level's rows.
    Level(Level),
    Compose(ComposeAt),
}

/// A finished window.
#[derive(Clone)]
pub struct Window {
    pub config: TimelineConfig,
    /// The rows that its tables count.
    pub rows: Vec<u32>,
}

pub struct WindowDraft {
    pub name: String,
    pub is_derived: bool,
    /// Whether it says which event types it wants, even if that is all or none.
    pub chooses_types: bool,
    filter: FilterDraft,
    thread: Call<ThreadFunction>,
    combines: BTreeMap<Level, Call<CombineFunction>>,
    composes: BTreeMap<ComposeAt, Call<ComposeFunction>>,
    extras_with_parameters: usize,
    derivation: Option<DerivedFunction>,
    parents: Vec<usize>,
    factors: Vec<f64>,
    shifts: Vec<i32>,
    level: Option<Level>,
    unselected: Vec<(Level, u32)>,
    row_zoom: (u32, u32),
    /// All but the signal.
    config: TimelineConfig,
    fits_scale: bool,
}

impl WindowDraft {
    pub fn new(name: &str, outline: &Outline) -> Self {
        let mut config = TimelineConfig::new(name.to_owned(), Signal::states());
        (config.unit, config.range, config.is_open) = (TimeUnit::Microseconds, outline.range(), false);
        Self {
            name: name.to_owned(),
            is_derived: false,
            chooses_types: false,
            filter: FilterDraft::default(),
            thread: ThreadFunction::State.into(),
            combines: BTreeMap::new(),
            composes: BTreeMap::new(),
            extras_with_parameters: 0,
            derivation: None,
            parents: Vec::new(),
            factors: Vec::new(),
            shifts: Vec::new(),
            level: None,
            unselected: Vec::new(),
            row_zoom: (0, u32::MAX),
            config,
            fits_scale: false,
        }
    }

    /// Keys that only concern Paraver's own windows are ignored.
    pub fn read(&mut self, key: &str, value: &str, outline: &Outline) -> Parsed<()> {
        let (config, end) = (&mut self.config, outline.range().end);
        let share_of_run = || syntax::number::<f64>(value).map(|share| (share * end as f64).clamp(0.0, end as f64));
        let source_time =
            || syntax::number::<f64>(value).map(|time| (time * outline.source_unit_ns as f64).max(0.0) as i64);
        let no_scale = ValueExtent { least: 0.0, most: 0.0 };
        match key {
            "window_type" if matches!(value, "single" | "composed") => self.is_derived = value == "composed",
            "window_type" => return Err(format!("{} is neither single nor composed", excerpt(value))),
            "window_units" => config.unit = syntax::unit(value)?,
            "window_level" => self.level = Some(syntax::level(value)?),
            "window_operation" => self.derivation = Some(syntax::function(value)?),
            "window_identifiers" => self.parents = syntax::numbers(value)?,
            "window_factors" => self.factors = syntax::numbers(value)?,
            "window_shifts" => self.shifts = syntax::numbers(value)?,
            "window_selected_functions" => {
                syntax::pairs(value)?.into_iter().try_for_each(|(place, name)| self.select(place, name))?
            }
            "window_compose_functions" => {
                syntax::pairs(value)?.into_iter().try_for_each(|(place, name)| self.select_compose(place, name))?
            }
            "window_semantic_module" => self.set_parameters(value)?,
            "window_object" => self.select_rows(value, outline)?,
            "window_zoom_objects" => {
                self.row_zoom = <[u32; 2]>::try_from(syntax::numbers(value)?).map_err(|_| "two rows are needed")?.into()
            }
            "window_begin_time_relative" => config.range.start = share_of_run()? as i64,
            "window_scale_relative" | "window_end_time_relative" => {
                config.range.end = (share_of_run()?.ceil() as i64).min(end)
            }
            "window_begin_time" => config.range.start = Some(source_time()?).filter(|&time| time < end).unwrap_or(0),
            "window_stop_time" | "window_end_time" => config.range.end = source_time()?.min(end),
            "window_noncolor_mode" if !syntax::boolean(value)? => config.style = Style::Line,
            "window_color_mode" if config.style != Style::Line && value != "window_in_code_mode" => {
                config.style = Style::Gradient
            }
            "window_gradient_function" => config.logarithmic = value == "gradient_function_log",
            "window_minimum_y" => config.scale.get_or_insert(no_scale).least = syntax::number(value)?,
            "window_maximum_y" => config.scale.get_or_insert(no_scale).most = syntax::number(value)?,
            "window_compute_y_max" => self.fits_scale = value.is_empty() || syntax::boolean(value)?,
            "window_comm_lines_enabled" => config.shows_messages = syntax::boolean(value)?,
            "window_flags_enabled" => config.shows_events = syntax::boolean(value)?,
            "window_open" => config.is_open = syntax::boolean(value)?,
            _ => self.filter.read(key, value)?,
        }
        Ok(())
    }

    fn place(&self, word: &str, extra: usize) -> Parsed<Place> {
        Ok(match (word, word.strip_prefix("compose_")) {
            ("topcompose" | "topcompose2" | "compose2", _) => Place::Compose(ComposeAt::Top2),
            ("topcompose1" | "compose1", _) => Place::Compose(ComposeAt::Top1),
            ("extratopcompose1", _) => Place::Compose(ComposeAt::Extra(extra)),
            (_, Some(level)) => Place::Compose(ComposeAt::Level(syntax::level(level)?)),
            (_, None) => Place::Level(syntax::level(word)?),
        })
    }

    fn select(&mut self, place: &str, name: &str) -> Parsed<()> {
        if self.filter.set_comparison(place, name)? {
            self.chooses_types |= place == "evt_type" && matches!(name, "All" | "None");
            return Ok(());
        }
        match self.place(place, 0)? {
            Place::Level(Level::Thread) => self.thread = syntax::function::<ThreadFunction>(name)?.into(),
            Place::Level(level) => drop(self.combines.insert(level, syntax::function::<CombineFunction>(name)?.into())),
            Place::Compose(_) => self.select_compose(place, name)?,
        }
        Ok(())
    }

    fn select_compose(&mut self, place: &str, name: &str) -> Parsed<()> {
        let at = match self.place(place, self.composes.range(ComposeAt::Extra(0)..).count())? {
            Place::Level(level) => ComposeAt::Level(level),
            Place::Compose(at) => at,
        };
        self.composes.insert(at, syntax::function::<ComposeFunction>(name)?.into());
        check_parts(self.composes.len())
    }

    /// `PLACE FUNCTION { COUNT, { COUNT VALUE…, … } }`. Files also list the parameters of functions that are not in use.
    fn set_parameters(&mut self, value: &str) -> Parsed<()> {
        let (place, rest) = split_word(value);
        let (name, list) = rest.split_at(rest.find('{').ok_or("the parameters are missing")?);
        fn set<F: Function>(call: Option<&mut Call<F>>, name: &str, list: &str) -> Parsed<bool> {
            let Some(call) = call.filter(|call| F::named(name) == Some(call.function)) else { return Ok(false) };
            let (head, inner) = syntax::braced(list)?;
            for (parameter, text) in
                call.parameters.iter_mut().zip(inner.split(',')).take(head.first().copied().unwrap_or(0))
            {
                *parameter = syntax::counted_numbers(text)?;
            }
            Ok(true)
        }
        match self.place(place, 0)? {
            Place::Level(Level::Thread) => drop(set(Some(&mut self.thread), name, list)?),
            Place::Level(level) => drop(set(self.combines.get_mut(&level), name, list)?),
            Place::Compose(ComposeAt::Extra(_)) => {
                let mut extras = self
                    .composes
                    .range_mut(ComposeAt::Extra(0)..)
                    .map(|(_, call)| call)
                    .filter(|call| !call.parameters.is_empty());
                self.extras_with_parameters += usize::from(set(extras.nth(self.extras_with_parameters), name, list)?);
            }
            Place::Compose(at) => drop(set(self.composes.get_mut(&at), name, list)?),
        }
        Ok(())
    }

    /// `LEVEL { ANCESTOR…, COUNT, { CHOICE, … } }`. A list that is longer than the trace's is for another trace.
    fn select_rows(&mut self, value: &str, outline: &Outline) -> Parsed<()> {
        let (level, list) = split_word(value);
        let (level, (head, choices)) = (syntax::level(level)?, syntax::braced(list)?);
        let Some((&count, ancestors)) = head.split_last() else { return Ok(()) };
        let mut at = if level.is_hardware() { Level::Node } else { Level::Application };
        let mut rows = 0..outline.hierarchy.rows(at);
        for &place in ancestors {
            let Some((row, below)) = rows.nth(place).zip(at.below()) else { return Ok(()) };
            (rows, at) = (outline.hierarchy.children(at, row), below);
        }
        if at == level && count <= rows.len() {
            let left_out = choices.split(',').zip(rows).filter(|(choice, _)| matches!(choice.trim(), "None" | "0"));
            self.unselected.extend(left_out.map(|(_, row)| (level, row)));
        }
        Ok(())
    }

    pub fn finish(&self, earlier: &[Window], outline: &Outline) -> Parsed<Window> {
        let unit = self.config.unit;
        let mut signal = if self.is_derived {
            self.derived(earlier)?
        } else {
            let mut filter = self.filter.finish(&outline.labels)?;
            filter.partner_level = self
                .level
                .filter(|_| !filter.senders.values.is_empty() || !filter.receivers.values.is_empty())
                .unwrap_or(Level::Thread);
            Signal::Thread { call: self.thread.clone(), filter: Box::new(filter), unit }
        };
        if signal.is_unfolded() {
            return Err("a call stack cannot come from a file".to_owned());
        }
        let base = signal.level();
        let level = self.level.filter(|level| !self.is_derived || level.holds(base)).unwrap_or(base);
        if level.is_hardware() && outline.hierarchy.rows(Level::Cpu) == 0 {
            return Err("it shows nodes or CPUs, and the trace does not describe any".to_owned());
        }
        let compose = |signal: Signal, call: Option<&Call<ComposeFunction>>| match call
            .filter(|call| call.function != ComposeFunction::AsIs)
        {
            Some(call) => Signal::Compose { call: call.clone(), unit, input: Box::new(signal) },
            None => signal,
        };
        let levels: Vec<Level> =
            std::iter::successors(Some(level), |&level| level.below().filter(|_| level != base)).collect();
        for &level in levels.iter().rev() {
            if level != base {
                let usual = if level == Level::Cpu { CombineFunction::ActiveThread } else { CombineFunction::Add };
                signal = signal.combined(level, self.combines.get(&level).cloned().unwrap_or(usual.into()));
            }
            signal = compose(signal, self.composes.get(&ComposeAt::Level(level)));
        }
        check_parts(self.composes.len() + signal.parts().len())?;
        let signal =
            self.composes.range(ComposeAt::Top2..).fold(signal, |signal, (_, call)| compose(signal, Some(call)));

        let last = outline.hierarchy.rows(level).saturating_sub(1);
        let mut is_selected = vec![true; outline.hierarchy.rows(level) as usize];
        self.unselected.iter().filter(|(of, _)| *of == level).for_each(|(_, row)| is_selected[*row as usize] = false);
        let rows = (self.row_zoom.0.min(last)..=self.row_zoom.1.min(last))
            .filter(|&row| is_selected.get(row as usize) == Some(&true))
            .collect();
        let scale = self.config.scale.filter(|scale| !self.fits_scale && scale.least < scale.most);
        let range = TimeRange::new(self.config.range.start, self.config.range.end.max(self.config.range.start));
        Ok(Window { config: TimelineConfig { signal, scale, range, ..self.config.clone() }, rows })
    }

    fn derived(&self, earlier: &[Window]) -> Parsed<Signal> {
        let function = self.derivation.ok_or("it has no window_operation")?;
        let operand = |side: usize| -> Parsed<Operand> {
            let id = *self.parents.get(side).ok_or("it needs two window_identifiers")?;
            let parent = id
                .checked_sub(1)
                .and_then(|place| earlier.get(place))
                .ok_or_else(|| format!("there is no window {id} before it"))?;
            let (factor, shift) =
                (self.factors.get(side).copied().unwrap_or(1.0), self.shifts.get(side).copied().unwrap_or(0));
            Ok(Operand { signal: parent.config.signal.clone(), factor, shift })
        };
        let (mut first, mut second) = (operand(0)?, operand(1)?);
        if puts_finer_first(function) && first.signal.level() < second.signal.level() {
            std::mem::swap(&mut first.signal, &mut second.signal);
        }
        Ok(Signal::derived(function, first, second))
    }
}

fn check_parts(count: usize) -> Parsed<()> {
    if count > MOST_PARTS { Err(format!("it is made of more than {MOST_PARTS} functions")) } else { Ok(()) }
}

/// With most functions Paraver takes the window with the finer rows as the first, whatever the file says.
pub fn puts_finer_first(function: DerivedFunction) -> bool {
    !matches!(
        function,
        DerivedFunction::ControlledMaximum | DerivedFunction::ControlledAdd | DerivedFunction::ControlledAverage
    )
}
