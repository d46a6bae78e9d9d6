//! The open runs as members of a series: which take part, and with what parameter.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use egui::{Align, Checkbox, Context, DragValue, Label, Layout, Ui};
use trace_core::runs::{Run, distinct_names};

use super::source::{Identity, Source};
use crate::drawing::units;
use crate::jobs::Latest;
use crate::views::widgets::named;

#[derive(Default)]
pub struct RunList {
    members: Vec<Member>,
    /// By the file's canonical path, so that they outlast reloading.
    given_parameters: HashMap<PathBuf, f64>,
    left_out: HashSet<PathBuf>,
}

struct Member {
    identity: Identity,
    file: PathBuf,
    summary: Latest<(), Run>,
}

fn canonical(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}

impl RunList {
    pub fn new(parameters: Vec<(PathBuf, f64)>) -> Self {
        let given_parameters = parameters.into_iter().map(|(path, parameter)| (canonical(path), parameter)).collect();
        Self { given_parameters, ..Self::default() }
    }

    /// Keeps up with what is open, and reads one new run at a time, since each uses all cores.
    pub fn follow(&mut self, context: &Context, sources: &[Source]) {
        let mut earlier = std::mem::take(&mut self.members);
        for source in sources {
            let identity = source.identity();
            let known = earlier.iter().position(|member| member.identity == identity);
            self.members.push(known.map(|place| earlier.swap_remove(place)).unwrap_or_else(|| Member {
                identity,
                file: canonical(source.path().to_owned()),
                summary: Latest::default(),
            }));
        }
        for (member, source) in self.members.iter_mut().zip(sources.iter().cloned()) {
            member.summary.ask(context, (), move || Ok(source.run()?));
            if member.summary.is_busy() {
                break;
            }
        }
    }

    pub fn unread(&self) -> usize {
        self.members.iter().filter(|member| member.summary.latest().is_none()).count()
    }

    /// The runs that take part, each with its parameter.
    pub fn series(&self) -> Vec<(Identity, Arc<Run>, f64)> {
        let entry = |member: &Member| {
            let run = member.summary.latest()?.ok()?;
            let parameter = self.given_parameters.get(&member.file).copied().unwrap_or(run.ranks().into());
            Some((member.identity.clone(), run, parameter))
        };
        self.members.iter().filter(|member| !self.left_out.contains(&member.file)).filter_map(entry).collect()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let names = distinct_names(&self.members.iter().map(|member| member.file.as_path()).collect::<Vec<_>>());
        for (Member { file, summary, .. }, name) in self.members.iter().zip(names) {
            let run = match summary.latest() {
                Some(Ok(run)) => run,
                Some(Err(why)) => {
                    ui.colored_label(ui.visuals().warn_fg_color, format!("Left out: {why}"));
                    continue;
                }
                None => {
                    ui.add(Label::new(format!("Reading {name}…")).truncate());
                    continue;
                }
            };
            let mut parameter = self.given_parameters.get(file).copied().unwrap_or(run.ranks().into());
            let mut takes_part = !self.left_out.contains(file);
            ui.horizontal(|ui| {
                let tick = named(ui.add(Checkbox::without_text(&mut takes_part)), &format!("Use {name}"));
                if tick.on_hover_text("Whether this run is part of the series").changed() && !self.left_out.remove(file)
                {
                    self.left_out.insert(file.clone());
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let field = named(ui.add(parameter_field(&mut parameter)), &format!("Parameter of {name}"));
                    let about = "What differs between the runs: the number of ranks, unless you type another value. \
                                 Runs with the same value are repeats";
                    if field.on_hover_text(about).changed() {
                        self.given_parameters.insert(file.clone(), parameter);
                    }
                    let size = [(run.ranks(), "rank"), (run.threads(), "thread")]
                        .map(|(count, noun)| units::counted(count.into(), noun))
                        .join(", ");
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        let label = Label::new(&name).truncate().show_tooltip_when_elided(false);
                        ui.add(label).on_hover_text(format!("{}\n{size}", file.display()));
                    });
                });
            });
        }
        if !self.given_parameters.is_empty()
            && ui.button("Back to ranks").on_hover_text("Give each run its number of ranks again").clicked()
        {
            self.given_parameters.clear();
        }
    }
}

/// It takes a typed value only once that is whole, or each digit would start a fit.
pub fn parameter_field(value: &mut f64) -> DragValue<'_> {
    let field = DragValue::new(value).range(1e-9..=1e15).update_while_editing(false).prefix("p = ");
    field.custom_formatter(|value, _| value.to_string())
}
