//! A signal as a tree, with each function above what it is made from.

mod fields;
mod filter;

use egui::{DragValue, Ui};
use trace_core::model::{Level, Outline};
use trace_core::signal::{
    CombineFunction, ComposeFunction, DerivedFunction, Meaning, Signal, ThreadFunction, TimeUnit,
};

use super::widgets::named;

pub struct SignalEditor<'a> {
    pub outline: &'a Outline,
    /// The open views, by title.
    pub others: Vec<(&'a str, &'a Signal)>,
}

impl SignalEditor<'_> {
    pub fn show(&self, ui: &mut Ui, signal: &mut Signal) {
        let mut replacement = None;
        ui.horizontal_wrapped(|ui| {
            ui.menu_button("+", |ui| replacement = self.changes(ui, signal))
                .response
                .on_hover_text("Add to this step, or remove it");
            own_fields(ui, signal);
        });
        ui.indent("inputs", |ui| match signal {
            Signal::Thread { call, filter, .. } if call.function.is_paravers() => {
                filter::show(ui, filter, call.function.records(), self.outline)
            }
            Signal::Compose { input, .. } | Signal::Combine { input, .. } => self.show(ui, input),
            Signal::Derived { operands, .. } => {
                for (side, operand) in operands.iter_mut().enumerate() {
                    ui.push_id(side, |ui| {
                        ui.horizontal(|ui| {
                            ui.weak(["First", "Second"][side]);
                            named(ui.add(DragValue::new(&mut operand.factor).speed(0.01).prefix("× ")), "Factor");
                            named(ui.add(DragValue::new(&mut operand.shift).prefix("shift ")), "Shift")
                                .on_hover_text("Take the value of the step this many later");
                        });
                        self.show(ui, &mut operand.signal);
                    });
                }
            }
            _ => {}
        });
        if let Some(replacement) = replacement {
            *signal = replacement;
        }
    }

    /// Returns what the user chose to put in the signal's place.
    fn changes(&self, ui: &mut Ui, signal: &Signal) -> Option<Signal> {
        let mut chosen = None;
        let mut offer = |ui: &mut Ui, label: &str, make: &dyn Fn() -> Signal| {
            chosen = ui.button(label).clicked().then(make).or(chosen.take())
        };
        offer(ui, "Apply a function", &|| signal.clone().composed(ComposeFunction::AsIs));
        if let Some(level) = signal.level().above() {
            offer(ui, &format!("Sum up by {}", level_name(level)), &|| {
                signal.clone().combined(level, CombineFunction::Add)
            });
        }
        if signal.level() == Level::Thread && self.outline.hierarchy.rows(Level::Cpu) > 0 {
            offer(ui, "Show by CPU", &|| signal.clone().combined(Level::Cpu, CombineFunction::ActiveThread));
        }
        ui.menu_button("Combine with", |ui| {
            for (title, other) in &self.others {
                offer(ui, title, &|| Signal::derived(DerivedFunction::Multiply, signal.clone(), (*other).clone()));
            }
        });
        ui.menu_button("Replace by", |ui| {
            self.others.iter().for_each(|(title, other)| offer(ui, title, &|| (*other).clone()))
        });
        if let Some(&input) = signal.parts().get(1) {
            offer(ui, "Remove this step", &|| input.clone());
        }
        chosen
    }
}

fn own_fields(ui: &mut Ui, signal: &mut Signal) {
    let gives_times = matches!(signal.meaning(), Meaning::Duration(_) | Meaning::Bandwidth(_));
    let unit_menu = |ui: &mut Ui, unit: &mut TimeUnit| {
        fields::menu(ui, "Unit", unit, TimeUnit::ALL.map(|it| (it, it.symbol().to_owned(), "")))
    };
    match signal {
        Signal::Thread { call, unit, .. } => {
            fields::call(ui, "Thread function", call, |function| {
                !matches!(function, ThreadFunction::CallStack | ThreadFunction::CallStacks)
            });
            gives_times.then(|| unit_menu(ui, unit));
        }
        Signal::Compose { call, unit, .. } => {
            use ComposeFunction::*;
            fields::call(ui, "Compose function", call, |_| true);
            matches!(call.function, BurstTime | DivideByBurstTime | BeginTime | EndTime).then(|| unit_menu(ui, unit));
        }
        Signal::Combine { call, level, .. } => {
            ui.weak(format!("By {}", level_name(*level)));
            fields::call(ui, "Level function", call, |function| function.is_for_cpus() == (*level == Level::Cpu));
        }
        Signal::Derived { function, .. } => fields::function_menu(ui, "Derived function", function, |_| true),
    }
}

fn level_name(level: Level) -> &'static str {
    ["workload", "application", "process", "thread", "system", "node", "CPU"][level as usize]
}
