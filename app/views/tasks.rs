//! The types of task, with their times and their dependencies.

use egui::Ui;
use serde::{Deserialize, Serialize};
use trace_core::model::{Outline, TimeRange, units};
use trace_core::query::{Highlight, Tasks, TasksQuery};
use trace_core::signal::Signal;

use super::common::asker::{Fetched, Reply};
use super::common::figure::Figure;
use super::common::preset::{Preset, Section};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::table::{Column, Row, Table, Touch};
use super::common::view::View;
use super::common::widgets::{choice, toolbar};
use super::timeline::{Paint, TimelineView};
use crate::command::Command;
use crate::jobs::worker::Slot;
use crate::workspace::{Options, Pick, Topic, ViewId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TasksView {
    shows_dependencies: bool,
}

impl Options for TasksView {
    fn topic(&self) -> Topic {
        Topic::Threads
    }
}

pub fn lacks_tasks(outline: &Outline) -> Option<&'static str> {
    (!outline.holds.tasks).then_some("the trace has no tasks of OpenMP, OmpSs or COMPSs")
}

fn fetch(slot: &mut Slot<TasksQuery>, sight: &Sight) -> Fetched<Reply<TasksQuery>> {
    sight.asker.ask(slot, TasksQuery(sight.range()))
}

impl View for TasksView {
    const NAME: &'static str = "tasks";
    const PRESETS: &'static [Preset] = &[
        Preset {
            name: "task-summary",
            title: "Task summary",
            about: "How long each type of task runs, what it depends on, and how long it lies ready",
            section: Section::Analyses,
            lacks: lacks_tasks,
            options: |_| Self::default().into(),
        },
        Preset {
            name: "tasks",
            title: "Tasks",
            about: "The task that each thread runs. Click one for where it comes from, and what follows from it",
            section: Section::Gallery,
            lacks: lacks_tasks,
            options: |_| TimelineView::new(Signal::tasks(), Paint::Categories).into(),
        },
    ];
    type Pane = Slot<TasksQuery>;

    fn show(&mut self, slot: &mut Self::Pane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let found = &fetch(slot, &scene.sight(id))?.answer;
        self.shows_dependencies &= found.has_dependencies;
        toolbar(ui, |ui| {
            let lists = [
                (false, "Types", "A line for each type of task"),
                (true, "Dependencies", "Which type waits for which"),
            ];
            found.has_dependencies.then(|| choice(ui, &mut self.shows_dependencies, &lists));
            ui.weak(summary(found));
        });
        let go_to = |(thread, range): (u32, TimeRange)| Command::GoToSlice(thread, range);
        let touch = self.table(found).show(ui, "tasks");
        scene.commands.extend(match touch {
            _ if self.shows_dependencies => {
                touch.and_then(Touch::clicked_row).map(|row| go_to(found.dependencies[row].example))
            }
            Some(Touch::DoubleClick(row)) => {
                found.types[row].longest_ready.map(|(thread, it)| go_to((thread, TimeRange::new(it.end, it.end + 1))))
            }
            _ => touch.and_then(Touch::clicked_row).map(|row| &found.types[row]).map(|it| {
                let highlight = Highlight::new(Signal::functions(), it.value, None);
                Command::Pick(Some(Pick::Value { highlight, name: it.name.clone() }))
            }),
        });
        Ok(())
    }

    fn figure(&self, slot: &mut Self::Pane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let found = &fetch(slot, sight)?.answer;
        figure.paragraph(&summary(found), figure.colours.weak_text);
        self.table(found).draw(&mut figure.drawing, figure.body, figure.colours);
        Ok(String::new())
    }
}

impl TasksView {
    fn table(self, found: &Tasks) -> Table<'_> {
        if self.shows_dependencies { dependencies(found) } else { types(found) }
    }
}

pub fn summary(found: &Tasks) -> String {
    if found.types.is_empty() {
        return "No task starts in this range.".to_owned();
    }
    let (runs, time_ns) =
        found.types.iter().fold((0, 0.0), |(runs, time), it| (runs + it.runs, time + it.time_ns as f64));
    let [tasks, threads] = [units::counted(runs, "task"), units::counted(found.threads.into(), "thread")];
    let share = units::whole_percent(time_ns / (found.span.duration().max(1) as f64 * f64::from(found.threads)));
    let doubt = match found.types.iter().any(|it| it.mean_ready_ns.is_some()) {
        _ if found.has_dependencies => "",
        true => " The trace records no dependencies, so the time to start counts from a task's creation.",
        false => " The trace does not say when they were created.",
    };
    format!("{tasks} on {threads}, whose time they fill to {share} from the first task to the last.{doubt}")
}

pub fn types(found: &Tasks) -> Table<'_> {
    let all: f64 = found.types.iter().map(|it| it.time_ns as f64).sum();
    let (start, about) = match found.has_dependencies {
        true => (
            "Ready to running",
            "The mean time from when a task's last dependency ended, or from its creation, to its start",
        ),
        false => (
            "Created to running",
            "The mean time from a task's creation to its start, with any wait for its dependencies",
        ),
    };
    let columns = [
        ("Runs", 64.0, "A task that is set aside and taken up again counts each time"),
        ("Time", 70.0, "Over all threads, without the tasks that run meanwhile"),
        ("Share", 64.0, "Of the time of all tasks"),
        ("Mean", 70.0, ""),
        ("Longest", 70.0, ""),
        (start, 124.0, about),
        ("At most", 70.0, "The longest such time"),
    ];
    let columns = columns.map(|(title, width, about)| Column::right(title, width, about));
    Table::new(Column::left("Task", 140.0, "").shrinking_to(80.0), columns, found.types.len(), move |place| {
        let (it, time) = (&found.types[place], found.types[place].time_ns as f64);
        let [total, mean, longest] = [time, time / it.runs as f64, it.longest_ns as f64].map(units::duration);
        let ready = [it.mean_ready_ns, it.longest_ready.map(|it| it.1.duration() as f64)];
        let cells = [units::count(it.runs), total, units::percent(time / all.max(1.0)), mean, longest];
        let row =
            Row::new(&it.name, cells.into_iter().chain(ready.map(|it| it.map(units::duration).unwrap_or_default())));
        Row {
            share: time / all,
            about: "Click to highlight it. Double-click for the one that took longest to start".to_owned(),
            ..row
        }
    })
}

pub fn dependencies(found: &Tasks) -> Table<'_> {
    let columns = [Column::left("Waits for", 260.0, "").shrinking(), Column::right("Times", 70.0, "")];
    Table::new(Column::left("Task", 140.0, ""), columns, found.dependencies.len(), |place| {
        let it = &found.dependencies[place];
        let share = it.count as f64 / found.dependencies[0].count as f64;
        Row {
            share,
            about: "Click for an example".to_owned(),
            ..Row::new(&it.then, [it.first.clone(), units::count(it.count)])
        }
    })
}
