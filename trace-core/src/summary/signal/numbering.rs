//! Each recording numbers its functions, call sites and event values in its own way. This finds one by its name.

use super::meaning::kept_input;
use super::{Filter, Meaning, Namer, Signal, ThreadFunction};
use crate::model::{CallSite, EventType, FunctionId, Outline};

impl Signal {
    /// The plainest signal whose values stand for the same things, if another recording may number those otherwise.
    pub fn numbering(&self) -> Option<Self> {
        let origin = self.origin(kept_input);
        match origin.own_meaning() {
            Meaning::Function => Some(Self::functions()),
            Meaning::CallSite => Some(Self::mpi_call_sites()),
            Meaning::Operation => Some(Self::thread(ThreadFunction::Predicted, Filter::default())),
            Meaning::EventValue => {
                let types = origin.source().1.event_types.clone();
                Some(Self::thread(ThreadFunction::LastEventValue, Filter::of_event_types(types)))
            }
            _ => None,
        }
    }

    /// The value that has this [label](Self::label). Of several, it is the one most like `former`, the value that the
    /// label had in another recording.
    pub fn value_named(&self, outline: &Outline, name: &str, former: f64) -> Option<f64> {
        let (namer, origin) = (Namer::new(outline, self), self.origin(kept_input));
        let is_it = |value: &f64| namer.label(*value).is_some_and(|label| label == name);
        let labelled = |event_type: EventType| {
            outline.labels.value_table(event_type).into_iter().flat_map(|table| table.keys().copied())
        };
        let program = &outline.program;
        let functions = || program.functions.keys().copied().filter(|function| function.number() != 0);
        let mpi_calls = || functions().take_while(|function| function.is_mpi_call());
        match origin.own_meaning() {
            Meaning::Function => {
                let former = FunctionId::of_value(former);
                let mut all: Vec<FunctionId> = functions().collect();
                // A function can be listed in two families, but occurs in one.
                all.sort_by_key(|function| function.family() != former.family());
                let found = [former].into_iter().chain(all).find(|function| is_it(&function.value()))?;
                Some(program.counted_as.get(&found).unwrap_or(&found).value())
            }
            Meaning::CallSite => {
                let is_call = |call: &FunctionId| name.starts_with(&program.name(*call));
                let lines = || [0].into_iter().chain(program.call_lines.keys().copied());
                let at_lines = |call: FunctionId| lines().map(move |line| CallSite::new(call, line).0 as f64);
                mpi_calls().filter(is_call).flat_map(at_lines).chain([former]).find(is_it)
            }
            meaning => {
                let types =
                    if meaning == Meaning::EventValue { origin.source().1.types_in(outline) } else { Vec::new() };
                let all = types.into_iter().flat_map(labelled).chain(mpi_calls().map(FunctionId::number));
                [former].into_iter().chain(all.map(|value| value as f64)).find(is_it)
            }
        }
    }
}
