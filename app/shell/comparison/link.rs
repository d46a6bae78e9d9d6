//! How a time in one run maps to a time in another.

use egui::{ComboBox, DragValue, Ui};
use trace_core::model::{Time, TimeRange};
use trace_core::query::{FunctionsQuery, InstanceQuery, IterationMetric, IterationsQuery, Which};

use crate::shell::session::Session;
use crate::views::widgets::{choice, named};
use crate::workspace::{Link, LinkBy};

const MOST_OFFERED: usize = 60;

/// The time in a run that lines up with the others', and the length that counts as the same in all.
#[derive(Clone, Copy, PartialEq)]
pub struct Alignment {
    origin: Time,
    unit: Time,
}

impl Alignment {
    pub const ABSOLUTE: Self = Self { origin: 0, unit: 1 };

    pub fn map(self, range: TimeRange, to: Self) -> TimeRange {
        let time = |time: Time| {
            let mapped =
                i128::from(time - self.origin) * i128::from(to.unit) / i128::from(self.unit) + i128::from(to.origin);
            mapped.clamp((1 - TimeRange::ALL.end).into(), TimeRange::ALL.end.into()) as Time
        };
        TimeRange::new(time(range.start), time(range.end))
    }
}

impl Link {
    /// The error says why the run cannot be lined up, or that the answer is still to come.
    pub fn align(&self, session: &mut Session) -> Result<Alignment, String> {
        let (compared, worker, run) = (&mut session.compared, &session.worker, session.outline.range());
        let (place, looking) = (self.number.saturating_sub(1), || "lining up…".to_owned());
        let origin = match self.by {
            LinkBy::Time => 0,
            LinkBy::Share => return Ok(Alignment { origin: 0, unit: run.duration() }),
            LinkBy::Call => {
                let functions = compared.functions.ask(worker, FunctionsQuery(TimeRange::ALL)).ok_or_else(looking)?;
                let function = functions.answer.iter().find(|function| function.name == self.function);
                let value =
                    function.ok_or_else(|| format!("not lined up: it has no call of {:?}", self.function))?.value;
                let call = compared
                    .call
                    .ask_exactly(worker, InstanceQuery { value, which: Which::Nth(place) })
                    .ok_or_else(looking)?;
                call.answer.ok_or("not lined up: it has fewer such calls")?.range.start
            }
            LinkBy::Iteration => {
                let found = compared
                    .iterations
                    .ask(worker, IterationsQuery::new(run, IterationMetric::Duration, None))
                    .ok_or_else(looking)?;
                let too_few = || format!("not lined up: it has {} iterations", found.answer.iterations.len());
                found.answer.iterations.get(place as usize).ok_or_else(too_few)?.range.start
            }
        };
        Ok(Alignment { origin, unit: 1 })
    }

    /// The functions on offer are those of `session`.
    pub fn edit(&mut self, ui: &mut Ui, session: &Session) {
        ui.label("Link by");
        let choices = [
            (LinkBy::Time, "Time", "The same time since the start of each trace"),
            (LinkBy::Share, "Share", "The same share of each run"),
            (LinkBy::Call, "Call", "The same time since a call that you choose"),
            (LinkBy::Iteration, "Iteration", "The same time since the start of an iteration"),
        ];
        choice(ui, &mut self.by, &choices);
        if let Some(functions) = session.compared.functions.latest().filter(|_| self.by == LinkBy::Call) {
            let names = functions.answer.iter().map(|function| &function.name);
            if self.function.is_empty() {
                let all = &functions.answer;
                let start = all.iter().find(|it| session.outline.ends_start_up(it.value)).or(all.first());
                self.function = start.map(|it| it.name.clone()).unwrap_or_default();
            }
            let menu = ComboBox::from_id_salt("call").width(170.0).truncate().selected_text(self.function.clone());
            let offer = |ui: &mut Ui| {
                names
                    .take(MOST_OFFERED)
                    .for_each(|name| _ = ui.selectable_value(&mut self.function, name.clone(), name))
            };
            named(menu.show_ui(ui, offer).response, "Call to line up");
        }
        if matches!(self.by, LinkBy::Call | LinkBy::Iteration) {
            named(
                ui.add(DragValue::new(&mut self.number).range(1..=u32::MAX).speed(0.1).prefix("number ")),
                "Which one",
            );
        }
    }
}
