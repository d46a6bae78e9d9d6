//! Each recording numbers its functions, call sites and event values in its own way. This finds one by its name.

use super::meaning::kept_input;
use super::thread::call_sites;
use super::{Filter, FunctionId, Meaning, Namer, Signal, Stacks, ThreadFunction};
use crate::model::{EventType, Outline, extrae};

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
        // A trace need not label Extrae's own calls, which are numbered below 256.
        let mpi_calls = || extrae::MPI_CALLS.flat_map(labelled).chain(1..256);
        match origin.own_meaning() {
            Meaning::Function => {
                let former = FunctionId::of_value(former);
                let mut all: Vec<FunctionId> = FunctionId::labelled(outline).collect();
                all.extend(mpi_calls().map(|call| FunctionId::of_value(call as f64)));
                // An OTF2 region is labelled under each kind of event, but occurs under one.
                all.sort_by_key(|function| !function.is_of_kind_of(former));
                let found = [former].into_iter().chain(all).find(|function| is_it(&function.value()))?;
                Some(Stacks::new(outline, true).first_of_name(found).value())
            }
            Meaning::CallSite => {
                let is_call = |call: &i64| namer.label(*call as f64).is_some_and(|call| name.starts_with(&call));
                let sites = || [0].into_iter().chain(outline.call_site_type().into_iter().flat_map(labelled));
                let at_sites = |call: i64| sites().map(move |site| call_sites::pack(call, site) as f64);
                mpi_calls().filter(is_call).flat_map(at_sites).chain([former]).find(is_it)
            }
            meaning => {
                let types =
                    if meaning == Meaning::EventValue { origin.source().1.types_in(outline) } else { Vec::new() };
                let all = types.into_iter().flat_map(labelled).chain(mpi_calls());
                [former].into_iter().chain(all.map(|value| value as f64)).find(is_it)
            }
        }
    }
}
