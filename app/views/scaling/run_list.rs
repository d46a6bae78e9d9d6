//! The open runs as members of a series: which take part, and with what parameter.

use std::sync::Arc;

use egui::{Align, Checkbox, DragValue, Label, Layout, ProgressBar, RichText, Ui};
use trace_core::model::units;
use trace_core::query::Interest;
use trace_core::runs::{Run, distinct_names};

use crate::command::Command;
use crate::jobs::Latest;
use crate::views::runs::{Identity, OpenRun, RunsSight, choose_region, words};
use crate::views::widgets::named;
use crate::workspace::InSeries;

/// It has a member for each open run, in their order.
#[derive(Default)]
pub struct RunList {
    members: Vec<Member>,
}

struct Member {
    identity: Identity,
    summary: Latest<Interest, Run>,
}

impl RunList {
    /// Keeps up with what is open, and reads one new run at a time, since each uses all cores.
    pub fn follow(&mut self, sight: &RunsSight) {
        let mut earlier = std::mem::take(&mut self.members);
        for identity in sight.runs.iter().map(|run| run.source.identity()) {
            let known = earlier.iter().position(|member| member.identity == identity);
            let known = known.map(|place| earlier.swap_remove(place));
            self.members.push(known.unwrap_or_else(|| Member { identity, summary: Latest::default() }));
        }
        for (member, run) in self.members.iter_mut().zip(sight.runs) {
            let (source, interest) = (run.source.clone(), run.interest);
            _ = sight.work(&mut member.summary, interest, move || source.run(interest));
            if member.summary.is_busy() {
                break;
            }
        }
    }

    pub fn is_read(&self) -> bool {
        self.members.iter().all(|member| member.summary.latest().is_some() && !member.summary.is_busy())
    }

    /// Why each run that cannot be modelled is left out.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.members.iter().filter_map(|member| member.summary.latest()?.err())
    }

    /// The runs that take part, each with its parameter.
    pub fn series(&self, runs: &[OpenRun]) -> Vec<(Identity, Arc<Run>, f64)> {
        let entry = |(member, open): (&Member, &OpenRun)| {
            let run = member.summary.latest()?.ok()?;
            let parameter = open.in_series.parameter.unwrap_or(run.ranks().into());
            Some((member.identity.clone(), run, parameter))
        };
        self.members.iter().zip(runs).filter(|(_, open)| !open.in_series.is_left_out).filter_map(entry).collect()
    }

    pub fn show(&self, ui: &mut Ui, runs: &[OpenRun], commands: &mut Vec<Command>) {
        let mut set = |open: &OpenRun, in_series: InSeries| {
            let change = || Command::SetInSeries(open.source.path().to_owned(), in_series);
            commands.extend((in_series != open.in_series).then(change));
        };
        let names = distinct_names(&runs.iter().map(|run| run.source.path()).collect::<Vec<_>>());
        for ((member, open), name) in self.members.iter().zip(runs).zip(names) {
            let summary = member.summary.latest().filter(|_| !member.summary.is_busy());
            match &summary {
                Some(Ok(run)) => set(open, ui.horizontal(|ui| show_run(ui, open, run, &name)).inner),
                Some(Err(why)) => drop(ui.colored_label(ui.visuals().warn_fg_color, format!("Left out: {why}"))),
                None => {
                    ui.add(Label::new(format!("Reading {name}…")).truncate());
                    if let Some(worker) = open.worker.filter(|worker| worker.is_analysing()) {
                        ui.add(ProgressBar::new(worker.analysis_progress()).desired_height(6.0));
                    }
                    ui.ctx().request_repaint_after_secs(0.25);
                }
            }
            if open.source.trace().is_some() {
                ui.horizontal(|ui| {
                    set(open, InSeries { region: choose_region(ui, open, &name), ..open.in_series });
                    let region = summary.and_then(Result::ok).map(|run| words::region(&run)).unwrap_or_default();
                    ui.add(Label::new(RichText::new(region).size(11.0).weak()).wrap());
                });
                ui.add_space(3.0);
            }
        }
        if runs.iter().any(|run| run.in_series.parameter.is_some())
            && ui.button("Back to ranks").on_hover_text("Give each run its number of ranks again").clicked()
        {
            runs.iter().for_each(|open| set(open, InSeries { parameter: None, ..open.in_series }));
        }
    }
}

/// Returns the run's part as the user has left it.
fn show_run(ui: &mut Ui, open: &OpenRun, run: &Run, name: &str) -> InSeries {
    let (mut takes_part, mut given) = (!open.in_series.is_left_out, open.in_series.parameter);
    named(ui.add(Checkbox::without_text(&mut takes_part)), &format!("Use {name}"))
        .on_hover_text("Whether this run is part of the series");
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let mut parameter = given.unwrap_or(run.ranks().into());
        let field = named(ui.add(parameter_field(&mut parameter)), &format!("Parameter of {name}"));
        let about = "What differs between the runs: the number of ranks, unless you type another value. \
                     Runs with the same value are repeats";
        if field.on_hover_text(about).changed() {
            given = Some(parameter);
        }
        let size = [(run.ranks(), "rank"), (run.threads(), "thread")]
            .map(|(count, noun)| units::counted(count.into(), noun))
            .join(", ");
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let label = Label::new(name).truncate().show_tooltip_when_elided(false);
            ui.add(label).on_hover_text(format!("{}\n{size}", open.source.path().display()));
        });
    });
    InSeries { parameter: given, is_left_out: !takes_part, ..open.in_series }
}

/// It takes a typed value only once that is whole, or each digit would start a fit.
pub fn parameter_field(value: &mut f64) -> DragValue<'_> {
    let field = DragValue::new(value).range(1e-9..=1e15).update_while_editing(false).prefix("p = ");
    field.custom_formatter(|value, _| value.to_string())
}
