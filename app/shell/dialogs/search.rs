//! One box that finds calls, views, ranks, times and commands.

use egui::{Align, Button, Key, Layout, Modifiers, Ui};
use trace_core::model::units;
use trace_core::query::Highlight;

use crate::command::{ACTIONS, Command};
use crate::drawing::rows::RowOptions;
use crate::shell::lab;
use crate::shell::session::Session;
use crate::shell::tabs::Tab;
use crate::shell::widgets::text_box;
use crate::system::samples::SAMPLES;
use crate::views::presets;
use crate::views::slices::SlicesView;
use crate::views::timeline::event_timeline;
use crate::views::widgets::key_text;
use crate::workspace::Pick;

const MOST_SHOWN: usize = 12;

#[derive(Default)]
pub struct Search {
    text: String,
    chosen: usize,
}

struct Found {
    label: String,
    /// What kind of thing it is, or its key.
    note: String,
    command: Command,
}

impl Search {
    pub fn show(&mut self, ui: &mut Ui, session: Option<&Session>, tabs: &[Tab], commands: &mut Vec<Command>) {
        let pressed = |key: Key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        self.chosen = (self.chosen + pressed(Key::ArrowDown)).saturating_sub(pressed(Key::ArrowUp));
        let before = self.text.clone();
        let entered = text_box(ui, "Search", &mut self.text, "a call, a view, a rank, a time or a command");
        let found = self.find(ui, session, tabs);
        self.chosen = if self.text == before { self.chosen.min(found.len().saturating_sub(1)) } else { 0 };
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.set_min_height(MOST_SHOWN as f32 * 20.0);
            if found.is_empty() {
                ui.weak(if session.is_some() {
                    "Nothing has that name."
                } else {
                    "Nothing has that name. Most commands need an open trace."
                });
            }
            for (place, found) in found.into_iter().enumerate() {
                let button = Button::selectable(place == self.chosen, found.label).shortcut_text(found.note).truncate();
                if ui.add(button).clicked() || (entered && place == self.chosen) {
                    commands.push(found.command);
                }
            }
        });
    }

    fn find(&self, ui: &Ui, session: Option<&Session>, tabs: &[Tab]) -> Vec<Found> {
        let text = self.text.trim().to_lowercase();
        let mut found: Vec<Found> = session.map(in_trace).unwrap_or_default();
        found.extend(ACTIONS.iter().filter(|it| session.is_some() || !it.action.needs_trace()).map(|it| Found {
            label: it.label.into(),
            note: key_text(ui, it.action),
            command: it.action.into(),
        }));
        let tabs = tabs.iter().enumerate().map(|(place, tab)| (tab.name.clone(), "tab", Command::SwitchTo(place)));
        let samples =
            SAMPLES.iter().map(|it| (format!("Open the sample {}", it.name), "sample", Command::OpenSample(it)));
        found.extend(tabs.chain(samples).map(|(label, note, command)| Found { label, note: note.into(), command }));
        found.extend(lab::search_entries().map(|(label, command)| Found { label, note: "lab".into(), command }));
        found.retain(|found| text.split_whitespace().all(|word| found.label.to_lowercase().contains(word)));
        if !text.is_empty() {
            // The shortest match is the most exact.
            found.sort_by_key(|found| found.label.len());
        }
        let ranks = text.trim_start_matches("rank").trim();
        if let Some(session) =
            session.filter(|_| !ranks.is_empty() && ranks.chars().all(|it| it.is_ascii_digit() || ",- ".contains(it)))
        {
            let command = Command::SetRows(RowOptions { filter: ranks.to_owned(), ..session.workspace.rows.clone() });
            found.insert(0, Found { label: format!("Show only rank {ranks}"), note: "rows".into(), command });
        } else if let Ok(command) = go_to_command(&text) {
            found.insert(0, Found { label: format!("Go to {text}"), note: "time".into(), command });
        }
        found.truncate(MOST_SHOWN);
        if !text.is_empty() && session.is_some_and(|it| it.outline.has_arguments()) {
            found.truncate(MOST_SHOWN - 1);
            let command = Command::Put(SlicesView::searching(&text));
            found.push(Found { label: format!("Find {text} in names and arguments"), note: "calls".into(), command });
        }
        found
    }
}

fn in_trace(session: &Session) -> Vec<Found> {
    let outline = &session.outline;
    let mut found: Vec<Found> = Vec::new();
    for legend in session.workspace.views.keys().filter_map(|id| session.panes.get(*id)?.legend()) {
        let highlight = |value: f64| Highlight::new(legend.categories.query.0.clone(), value, None);
        for (name, value) in
            legend.categories.answer.iter().filter_map(|category| Some((&category.name, category.value?)))
        {
            let command = Command::Pick(Some(Pick::Value { highlight: highlight(value), name: name.clone() }));
            found.push(Found { label: name.clone(), note: "highlight".into(), command });
        }
    }
    let suited = presets().filter(|preset| (preset.lacks)(outline).is_none() && session.hidden.allows(preset));
    let offered = suited
        .map(|preset| preset.view(outline))
        .chain(outline.event_types.iter().map(|&event_type| event_timeline(outline, event_type)));
    let workspace = &session.workspace;
    let views = workspace.views.values().cloned().chain(offered.filter(|view| workspace.titled(&view.title).is_none()));
    let span = workspace.zoom.viewport().time.duration();
    found.extend(workspace.notebook.bookmarks.iter().filter(|it| !it.name.is_empty()).map(|bookmark| Found {
        label: bookmark.name.clone(),
        note: "bookmark".into(),
        command: Command::Visit(bookmark.place(span)),
    }));
    found.extend(views.map(|view| Found {
        label: view.title.clone(),
        note: "view".into(),
        command: Command::Show(view),
    }));
    found
}

/// The command for a typed time or range.
pub fn go_to_command(text: &str) -> Result<Command, String> {
    units::parse_range(text).map(Command::ShowRange).or_else(|_| units::parse_time(text).map(Command::GoTo))
}
