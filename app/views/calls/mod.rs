//! The function summary and the call tree.

mod table;

use std::collections::HashSet;

use egui::{Button, TextEdit, Ui};
use serde::{Deserialize, Serialize};
use trace_core::cfg::Config;
use trace_core::model::{Level, Outline};
use trace_core::query::{CallTree, CallTreeQuery, Highlight};
use trace_core::signal::{Filter, Signal, ThreadFunction};

use self::table::Line;
use super::common::asker::{Fetched, Reply};
use super::common::figure::Figure;
use super::common::preset::{Preset, Section};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::swatches::Swatches;
use super::common::table::{Table, Touch};
use super::common::view::{Pane, View};
use super::common::widgets::{choice, key_text, named, toolbar};
use super::timeline::{Paint, TimelineView};
use crate::command::{Action, Command};
use crate::jobs::worker::Slot;
use crate::workspace::saved::is_default;
use crate::workspace::{Options, Pick, ViewId};

const MOST_STACKS: u32 = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallsView {
    #[serde(default, skip_serializing_if = "is_default")]
    pub as_tree: bool,
    /// Part of a function's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub filter: String,
}

impl Options for CallsView {
    fn to_config(&self, _: &str) -> Result<Config, &'static str> {
        Err("Paraver has no call tree")
    }
}

#[derive(Default)]
pub struct CallsPane {
    tree: Slot<CallTreeQuery>,
    swatches: Swatches,
    /// The paths that the user has folded, by a hash of their functions, so that they stay so during a zoom.
    folded: HashSet<u64>,
}

impl Pane for CallsPane {}

impl CallsView {
    /// A search lists the functions that match, also in the tree.
    fn lines<'a>(&self, tree: &'a CallTree, folded: &HashSet<u64>) -> Vec<Line<'a>> {
        let wanted = self.filter.trim().to_lowercase();
        if self.as_tree && wanted.is_empty() {
            return table::unfolded_lines(tree, folded);
        }
        let matching = tree.functions.iter().filter(|time| time.name.to_lowercase().contains(&wanted));
        matching.map(|time| Line { time, depth: 0, path: 0, is_open: None }).collect()
    }
}

impl View for CallsView {
    const NAME: &'static str = "calls";
    /// The timelines of functions are here too, so that the gallery lists them next to their tables.
    const PRESETS: &'static [Preset] = &[
        Preset {
            name: "functions",
            title: "Functions",
            about: "The innermost function that each thread is in. Click a row's name for its whole call stack",
            section: Section::Gallery,
            lacks: lacks_functions,
            options: |_| {
                TimelineView { arrows: true, ..TimelineView::new(Signal::functions(), Paint::Categories) }.into()
            },
        },
        Preset {
            name: "stacks",
            title: "Stacks and streams",
            about: "Each rank's call stacks above its GPU's streams. Click a row's name to fold it to one line, or to unfold it",
            section: Section::Gallery,
            lacks: |outline| {
                let is_wide = outline.hierarchy.rows(Level::Thread) > MOST_STACKS;
                lacks_functions(outline).or(is_wide.then_some("the trace has too many threads to unfold them all"))
            },
            options: |_| TimelineView::new(Signal::call_stacks(), Paint::Categories).into(),
        },
        Preset {
            name: "function-groups",
            title: "Function groups",
            about: "Whether each thread is in the application, MPI, OpenMP, the GPU or I/O",
            section: Section::Gallery,
            lacks: lacks_functions,
            options: |_| {
                let groups = Signal::thread(ThreadFunction::FunctionGroup, Filter::default());
                TimelineView::new(groups, Paint::Categories).into()
            },
        },
        Preset {
            name: "function-summary",
            title: "Function summary",
            about: "The time and visits of each function within the zoom, and how they differ between ranks",
            section: Section::Gallery,
            lacks: lacks_functions,
            options: |_| Self::default().into(),
        },
        Preset {
            name: "call-tree",
            title: "Call tree",
            about: "The same for each call path",
            section: Section::Gallery,
            lacks: lacks_functions,
            options: |_| Self { as_tree: true, ..Self::default() }.into(),
        },
    ];
    type Pane = CallsPane;

    fn show(&mut self, pane: &mut CallsPane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        toolbar(ui, |ui| show_options(ui, self, scene));
        let tree = pane.fetch(&scene.sight(id))?;
        let lines = self.lines(&tree.answer, &pane.folded);
        if lines.is_empty() {
            let why = if self.filter.trim().is_empty() {
                "No function runs in this range"
            } else {
                "No function here has that name"
            };
            ui.centered_and_justified(|ui| ui.weak(why));
            return Ok(());
        }
        let colours = pane.swatches.fetch(&Signal::functions(), &table::categories(&lines), &scene.sight(id))?;
        let table = table::of(&lines, colours, scene.workspace.picked_function(), scene.outline);
        let touch = (Table { is_tree: self.as_tree, ..table }).show(ui, "calls");
        match touch {
            Some(Touch::Fold(place)) if !pane.folded.remove(&lines[place].path) => {
                _ = pane.folded.insert(lines[place].path)
            }
            Some(Touch::Click(place) | Touch::DoubleClick(place)) => {
                let time = lines[place].time;
                let highlight = Highlight::new(Signal::functions(), time.value, None);
                scene.commands.push(Command::Pick(Some(Pick::Value { highlight, name: time.name.clone() })));
            }
            _ => {}
        }
        Ok(())
    }

    fn figure(&self, pane: &mut CallsPane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let tree = pane.fetch(sight)?;
        let lines = self.lines(&tree.answer, &pane.folded);
        let colours = pane.swatches.fetch(&Signal::functions(), &table::categories(&lines), sight)?;
        table::of(&lines, colours, None, sight.outline).draw(&mut figure.drawing, figure.body, figure.colours);
        Ok("least, mean and most: a rank's exclusive time".to_owned())
    }
}

fn lacks_functions(outline: &Outline) -> Option<&'static str> {
    (!outline.has_functions()).then_some("the trace has no MPI calls, OpenMP regions or instrumented functions")
}

impl CallsPane {
    fn fetch(&mut self, sight: &Sight) -> Fetched<Reply<CallTreeQuery>> {
        sight.asker.ask(&mut self.tree, CallTreeQuery(sight.range()))
    }
}

fn show_options(ui: &mut Ui, view: &mut CallsView, scene: &mut Scene) {
    choice(
        ui,
        &mut view.as_tree,
        &[(false, "Summary", "A line for each function"), (true, "Tree", "A line for each call path")],
    );
    named(
        ui.add(TextEdit::singleline(&mut view.filter).hint_text("Find a function").desired_width(120.0)),
        "Find a function",
    );
    let has_function = scene.workspace.picked_function().is_some();
    for (action, label) in
        [(Action::PreviousCall, "Previous"), (Action::NextCall, "Next"), (Action::LongestCall, "Longest")]
    {
        let button = ui.add_enabled(has_function, Button::new(label)).on_disabled_hover_text("Click a function first");
        if button.on_hover_text(format!("{} ({})", action.info().about, key_text(ui, action))).clicked() {
            scene.commands.push(action.into());
        }
    }
}
