//! Views hold functions and call paths by number, and each recording numbers them in its own way. So a view goes
//! from one recording to another, or into a file, together with the names of its numbers.

use trace_core::model::Outline;
use trace_core::query::{Breakdown, PathValue};
use trace_core::signal::{
    Call, CombineFunction, Comparison, ComposeFunction, Filter, Function, Signal, Test, ThreadFunction,
};

use super::pick::Pick;

/// Takes the place of a function that is gone, in a list of values. An empty list would let every event through.
const NO_VALUE: f64 = -1.0;

/// A range of values up to this wide is taken as a list of functions. A wider one stays a range of numbers.
const MOST_NAMES_IN_A_RANGE: f64 = 256.0;

/// What a number counts.
#[derive(Clone, Debug, PartialEq)]
pub enum Numbering {
    /// The values of this [plain signal](Signal::numbering).
    Values(Signal),
    CallPath,
    /// A call path that stands for all those that end in the same function.
    Computation,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub numbering: Numbering,
    pub number: f64,
    /// One name or, for a call path, those of its functions, outermost first.
    pub name: Vec<String>,
}

/// What one trace calls its numbers.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub outline: &'a Outline,
    /// The time of the whole run by call path. It takes the wait analysis, so it is there only where a view needs it.
    pub call_paths: Option<&'a Breakdown>,
}

impl Names<'_> {
    fn paths(&self) -> &[PathValue] {
        self.call_paths.map_or(&[], |breakdown| &breakdown.paths)
    }

    pub(super) fn name_of(&self, numbering: &Numbering, number: f64) -> Option<Vec<String>> {
        let is_it = |path: &PathValue| f64::from(path.path) == number;
        match numbering {
            Numbering::Values(signal) if signal.source().1.types_in(self.outline).is_empty() => None,
            Numbering::Values(signal) => Some(vec![signal.label(self.outline, number)?]),
            Numbering::Computation => Some(vec![self.paths().iter().find(|path| is_it(path))?.name.clone()]),
            Numbering::CallPath => {
                let (_, functions) = self.find_path(|path, _| is_it(path))?;
                Some(functions.into_iter().map(str::to_owned).collect())
            }
        }
    }

    fn number_of(&self, Named { numbering, number, name }: &Named) -> Option<f64> {
        match numbering {
            Numbering::Values(signal) => signal.value_named(self.outline, name.first()?, *number),
            Numbering::CallPath => {
                let same = self.find_path(|path, functions| f64::from(path.path) == *number && functions == name);
                Some(same.or_else(|| self.find_path(|_, functions| functions == name))?.0.into())
            }
            // Of the paths that end in this function, the what-if view offers the one with the most time.
            Numbering::Computation => {
                let paths = self.paths().iter().filter(|path| Some(&path.name) == name.first());
                Some(paths.min_by(|one, other| other.exclusive_ns.total_cmp(&one.exclusive_ns))?.path.into())
            }
        }
    }

    /// The number and the functions of the first call path that `is_it`.
    fn find_path(&self, is_it: impl Fn(&PathValue, &[&str]) -> bool) -> Option<(u32, Vec<&str>)> {
        let mut functions = Vec::new();
        let found = self.paths().iter().find(|path| {
            functions.truncate(path.depth as usize);
            functions.push(path.name.as_str());
            is_it(path, &functions)
        });
        Some((found?.path, functions))
    }
}

/// Takes the numbers in views, one by one, from one recording to another, and notes which it has met.
pub struct Renumbering<'a> {
    name_of: &'a dyn Fn(&Numbering, f64) -> Option<Vec<String>>,
    /// The trace to renumber for. Without one, the numbers are only collected in `met`.
    to: Option<Names<'a>>,
    pub(super) met: Vec<Named>,
    gone: Vec<String>,
}

impl<'a> Renumbering<'a> {
    pub(super) fn new(name_of: &'a dyn Fn(&Numbering, f64) -> Option<Vec<String>>, to: Option<Names<'a>>) -> Self {
        Self { name_of, to, met: Vec::new(), gone: Vec::new() }
    }

    pub(super) fn take_gone(&mut self, holder: &str) -> impl Iterator<Item = String> {
        self.gone
            .drain(..)
            .map(move |name| format!("{name:?} is not in this recording, so it is dropped from {holder}"))
    }

    /// The name, if the number has one. Zero is "none" in every signal.
    fn name(&self, numbering: &Numbering, number: f64) -> Option<Vec<String>> {
        let is_none = number == 0.0 && matches!(numbering, Numbering::Values(_));
        (!is_none && number != NO_VALUE).then(|| (self.name_of)(numbering, number))?
    }

    /// The new number, unless it is gone. One without a name stays.
    fn number(&mut self, numbering: &Numbering, number: f64) -> Option<f64> {
        let Some(name) = self.name(numbering, number) else { return Some(number) };
        let named = Named { numbering: numbering.clone(), number, name };
        let new = self.to.map_or(Some(number), |names| names.number_of(&named));
        let words = named.name.join(" > ");
        if new.is_none() && !self.gone.contains(&words) {
            self.gone.push(words);
        }
        if !self.met.contains(&named) {
            self.met.push(named);
        }
        new
    }

    /// The new number of a value that `signal` gives, unless it is gone.
    pub fn value(&mut self, signal: &Signal, value: f64) -> Option<f64> {
        values_of(signal).map_or(Some(value), |numbering| self.number(&numbering, value))
    }

    /// The new number of a call path, unless it is gone.
    pub fn path(&mut self, numbering: &Numbering, path: u32) -> Option<u32> {
        self.number(numbering, path.into()).map(|path| path as u32)
    }

    fn values(&mut self, of: Option<&Numbering>, values: Option<&mut Vec<f64>>) {
        if let Some((numbering, values)) = of.zip(values) {
            values.iter_mut().for_each(|value| *value = self.number(numbering, *value).unwrap_or(NO_VALUE));
        }
    }

    /// If every value in the range stands for a name: their new numbers, unless nothing changes. The new numbers may
    /// have gaps, so they are a list.
    fn range(&mut self, of: Option<&Numbering>, least: f64, most: f64) -> Option<Vec<f64>> {
        let (numbering, count) = (of?, most.floor() - least.ceil() + 1.0);
        let count = (1.0..=MOST_NAMES_IN_A_RANGE).contains(&count).then_some(count as u32)?;
        let old: Vec<f64> = (0..count).map(|step| least.ceil() + f64::from(step)).collect();
        if old.iter().any(|&value| value != 0.0 && self.name(numbering, value).is_none()) {
            return None;
        }
        let mut new = old.clone();
        self.values(of, Some(&mut new));
        (new != old).then_some(new)
    }

    pub(super) fn pick(&mut self, pick: &mut Option<Pick>) {
        let Some(Pick::Value { highlight, .. }) = pick else { return };
        self.signal(&mut highlight.signal);
        match self.value(&highlight.signal, highlight.value) {
            Some(value) => highlight.value = value,
            None => *pick = None,
        }
    }

    pub fn signal(&mut self, signal: &mut Signal) {
        match signal {
            Signal::Thread { call, filter, .. } => self.thread(call, filter),
            Signal::Compose { call, input, .. } => {
                self.signal(input);
                self.compose(call, values_of(input).as_ref());
            }
            Signal::Combine { call, input, .. } => {
                use CombineFunction::*;
                self.signal(input);
                if matches!(call.function, Activity | InActivity | ActiveThreadValue | ActiveThreadValueSign) {
                    self.values(values_of(input).as_ref(), call.parameters.first_mut());
                }
            }
            Signal::Derived { operands, .. } => operands.iter_mut().for_each(|it| self.signal(&mut it.signal)),
        }
    }

    fn thread(&mut self, call: &mut Call<ThreadFunction>, filter: &mut Filter) {
        use ThreadFunction::*;
        let events = values_of(&Signal::thread(LastEventValue, Filter::of_event_types(filter.event_types.clone())));
        let (events, test) = (events.as_ref(), &mut filter.event_values);
        match (test.comparison, &test.values[..]) {
            (Comparison::Equal | Comparison::NotEqual, _) => self.values(events, Some(&mut test.values)),
            (Comparison::Between, &[least, most]) => {
                self.range(events, least, most).into_iter().for_each(|new| *test = Test::new(Comparison::Equal, new));
            }
            _ => {}
        }
        let first = |parameter: usize| call.parameters.get(parameter).and_then(|list| list.first().copied());
        match (call.function, first(0), first(1)) {
            (GivenEventValue | InEventValue | NotInEventValue, ..) => self.values(events, call.parameters.first_mut()),
            (InEventRange, Some(least), Some(most)) => {
                self.range(events, least, most).into_iter().for_each(|new| *call = InEventValue.with(&[&new]));
            }
            (Predicted, _, Some(path)) => match self.number(&Numbering::Computation, path) {
                Some(path) => call.parameters[1][0] = path,
                None => call.parameters[1].clear(),
            },
            _ => {}
        }
    }

    fn compose(&mut self, call: &mut Call<ComposeFunction>, of: Option<&Numbering>) {
        use ComposeFunction::*;
        match (call.function, &mut call.parameters[..]) {
            (SelectEqual | IsEqual | InStacked | Translate, lists) => self.values(of, lists.first_mut()),
            (SelectRange | InRange | SelectOpenRange | InOpenRange, [tops, bottoms]) if tops.len() == bottoms.len() => {
                let is_open = matches!(call.function, SelectOpenRange | InOpenRange);
                let mut ranges = Vec::new();
                for (&top, &bottom) in tops.iter().zip(bottoms.iter()) {
                    match self.range(of, bottom, if is_open { top.next_down() } else { top }) {
                        Some(new) => ranges.extend(new.iter().map(|&value| (value + f64::from(is_open), value))),
                        None => ranges.push((top, bottom)),
                    }
                }
                (*tops, *bottoms) = ranges.into_iter().unzip();
            }
            _ => {}
        }
    }
}

fn values_of(signal: &Signal) -> Option<Numbering> {
    signal.numbering().map(Numbering::Values)
}
