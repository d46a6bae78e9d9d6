//! The one place where commands change the state: first those about the window, then those about one trace.

use egui::{Context, ViewportCommand};
use trace_core::model::{Level, Time, TimeRange};
use trace_core::query::DetailsQuery;

use super::Window;
use super::dialogs::Dialog;
use super::loading::Loading;
use super::search::Search;
use super::session::Session;
use crate::command::{Action, Command};
use crate::drawing::axes::READABLE_LANE_HEIGHT;
use crate::state::{View, ViewId, Viewport, Zoom};
use crate::units;

/// What one press of a key zooms and pans by.
const KEY_ZOOM: f64 = 1.4;
const KEY_PAN: f64 = 0.15;

impl Window {
    pub(super) fn apply(&mut self, context: &Context, command: Command) {
        match command {
            Command::Open(path) => self.loading.push(Loading::waiting(path)),
            Command::OpenSample(sample) => {
                let opened = sample.unpack(&self.places.cache_folder).map(Command::Open);
                self.apply(context, opened.unwrap_or_else(|error| Command::Report(format!("{error:#}"))));
            }
            Command::CancelImport => self.loading.clear(),
            Command::SwitchTo(session) => self.switch_to(context, session),
            Command::SetTheme(theme) => {
                context.set_theme(theme);
                self.settings.theme = theme;
                self.save_settings();
            }
            Command::Report(problem) => match &mut self.dialog {
                Some(Dialog::Message { lines, .. }) => lines.push(problem),
                _ => self.dialog = Some(Dialog::Message { title: "That did not work", lines: vec![problem] }),
            },
            Command::Act(action, view) => self.act(context, action, view),
            command => self.in_session(context, command),
        }
    }

    fn act(&mut self, context: &Context, action: Action, view: Option<ViewId>) {
        match (action, self.sessions.get(self.current)) {
            (Action::OpenDialog, _) => self.dialog = Some(Dialog::Open(String::new())),
            (Action::Search, _) => self.dialog = Some(Dialog::Search(Search::default())),
            (Action::ListKeys, _) => self.dialog = Some(Dialog::Keys),
            (Action::Quit, _) => context.send_viewport_cmd(ViewportCommand::Close),
            (Action::ToggleTraceColours, _) => {
                self.settings.trace_colours ^= true;
                self.save_settings();
            }
            (_, None) => {}
            (Action::GoToDialog, _) => self.dialog = Some(Dialog::GoTo(String::new())),
            (Action::ListWarnings, Some(session)) => {
                let warnings = &session.outline.warnings;
                let lines = if warnings.is_empty() { vec!["There are none.".to_owned()] } else { warnings.clone() };
                self.dialog = Some(Dialog::Message { title: "Warnings", lines });
            }
            (Action::Reload, Some(session)) => self.loading.push(Loading::waiting(session.path.clone())),
            (Action::CloseTrace, _) => {
                self.sessions.remove(self.current);
                self.switch_to(context, self.current.saturating_sub(1));
            }
            (Action::CopyTime, Some(session)) => {
                let range = session.workspace.zoom_of(view.or(session.active_view)).viewport().time;
                context.copy_text(units::exact_range(range));
                self.copied_range = Some(range);
            }
            (Action::PasteTime, Some(session)) => {
                let view = view.or(session.active_view);
                if let Some(to) =
                    self.copied_range.map(|range| session.workspace.zoom_of(view).viewport().with_time(range))
                {
                    self.in_session(context, Command::Zoom { view, to, gesture: false });
                }
            }
            (_, Some(_)) => self.in_session(context, Command::Act(action, view)),
        }
    }

    fn in_session(&mut self, context: &Context, command: Command) {
        if let Some(session) = self.sessions.get_mut(self.current) {
            session.apply(command, context.input(|input| input.time));
        }
    }

    pub(super) fn finish_loading(&mut self, context: &Context) {
        let Some(outcome) = self.loading.first_mut().and_then(|loading| loading.poll(&self.places.cache_folder)) else {
            return;
        };
        self.loading.remove(0);
        let mut session = match outcome {
            Ok(trace) => Session::new(trace, context),
            Err(problem) => return self.apply(context, Command::Report(problem)),
        };
        if !session.path.starts_with(&self.places.cache_folder) {
            self.settings.remember(&session.path);
            self.save_settings();
        }
        let place = self.sessions.iter().position(|open| open.path == session.path);
        if let Some(place) = place {
            session.continue_from(&self.sessions.remove(place));
        }
        let place = place.unwrap_or(self.sessions.len());
        self.sessions.insert(place, session);
        self.switch_to(context, place);
    }

    fn switch_to(&mut self, context: &Context, session: usize) {
        self.current = session;
        let title =
            self.sessions.get(session).map_or("Weft".to_owned(), |session| format!("{} - Weft", session.name()));
        context.send_viewport_cmd(ViewportCommand::Title(title));
    }

    /// A home folder that cannot be written to only costs the recent list, which is not worth a dialog each time.
    fn save_settings(&self) {
        if let Some((file, Err(error))) =
            self.places.settings_file.as_ref().map(|file| (file, self.settings.save(file)))
        {
            eprintln!("warning: {}: {error:#}", file.display());
        }
    }
}

impl Session {
    fn apply(&mut self, command: Command, clock_s: f64) {
        let viewport = self.workspace.zoom_of(self.active_view).viewport();
        match command {
            Command::Zoom { view, to, gesture } => self.zoom(view, to, gesture.then_some(clock_s)),
            Command::ShowRange(range) => self.zoom(self.active_view, viewport.with_time(range), None),
            Command::GoTo(time) => self.go_to(time, viewport),
            Command::Show(view) => match self.workspace.views.iter().find(|(_, open)| open.title == view.title) {
                Some((&id, _)) => self.workspace.dock.bring_to_front(id),
                None => drop(self.workspace.add(view)),
            },
            Command::Edit(id, kind) => {
                self.workspace.views.get_mut(&id).into_iter().for_each(|view| view.kind = kind.clone())
            }
            Command::CloseView(id) => {
                self.workspace.remove(id);
                self.panes.forget(id);
            }
            Command::SetRows(options) => {
                self.workspace.rows = options;
                self.zoom(None, Viewport::whole(self.workspace.zoom.viewport().time), Some(clock_s));
            }
            // Picking the same thing again lets go of it.
            Command::Pick(pick) => self.workspace.pick = pick.filter(|pick| Some(pick) != self.workspace.pick.as_ref()),
            Command::Select(view, query) => {
                (self.active_view, self.selection, self.measured) = (Some(view), Some(query), None)
            }
            Command::Measure(range) => self.measured = Some(range),
            Command::Act(action, view) => self.act(action, view.or(self.active_view), clock_s),
            _ => {}
        }
    }

    fn act(&mut self, action: Action, view: Option<ViewId>, clock_s: f64) {
        let viewport = self.workspace.zoom_of(view).viewport();
        let anchor = self.pointer.and_then(|pointer| pointer.at).map_or(0.5, |(_, share)| share);
        let interval = self.measured.or(self.selected.as_ref().map(|selected| selected.answer.range));
        let held = Some(clock_s);
        match action {
            Action::UndoZoom => self.workspace.zoom_of_mut(view).undo(),
            Action::RedoZoom => self.workspace.zoom_of_mut(view).redo(),
            Action::FitTime => self.zoom(view, viewport.with_time(self.outline.range()), None),
            Action::FitRows => self.zoom(view, Viewport::whole(viewport.time), None),
            Action::ReadableRows => self.show_readable_rows(view, viewport),
            Action::FitSelection => {
                interval.into_iter().for_each(|it| self.zoom(view, viewport.with_time(it).zoomed(1.2, 0.5), None))
            }
            Action::ZoomIn => self.zoom(view, viewport.zoomed(1.0 / KEY_ZOOM, anchor), held),
            Action::ZoomOut => self.zoom(view, viewport.zoomed(KEY_ZOOM, anchor), held),
            Action::PanLeft => self.zoom(view, viewport.panned(-KEY_PAN), held),
            Action::PanRight => self.zoom(view, viewport.panned(KEY_PAN), held),
            Action::RowsUp => self.zoom(view, viewport.scrolled(-0.9), held),
            Action::RowsDown => self.zoom(view, viewport.scrolled(0.9), held),
            Action::FitColourScale => {
                view.and_then(|id| self.panes.timelines.get_mut(&id)).into_iter().for_each(|it| it.fits_scale = true)
            }
            Action::CloneView => self.clone_view(view),
            Action::ToggleLink => {
                if let Some(view) = view.and_then(|id| self.workspace.views.get_mut(&id)) {
                    view.own_zoom = view.own_zoom.is_none().then(|| Zoom::new(viewport));
                }
            }
            Action::Mark => {
                let at_pointer =
                    self.pointer.and_then(|pointer| pointer.at).map(|(time, _)| TimeRange::new(time, time));
                interval.or(at_pointer).into_iter().for_each(|mark| self.toggle_mark(mark));
            }
            Action::ClearMarks => self.workspace.marks.clear(),
            Action::ToSender | Action::ToReceiver => drop(self.follow_message(action == Action::ToSender, view)),
            Action::Deselect => (self.selection, self.measured, self.workspace.pick) = (None, None, None),
            _ => {}
        }
    }

    fn zoom(&mut self, view: Option<ViewId>, to: Viewport, gesture_s: Option<f64>) {
        self.workspace.zoom_of_mut(view).set(to, self.outline.range(), gesture_s);
    }

    /// From the whole run, where nothing can move to the middle, it also zooms in.
    fn go_to(&mut self, time: Time, viewport: Viewport) {
        let viewport = if viewport.time == self.outline.range() { viewport.zoomed(0.1, 0.5) } else { viewport };
        self.zoom(self.active_view, viewport.centred_on(time), None);
        self.measured = Some(TimeRange::new(time, time));
    }

    fn show_readable_rows(&mut self, view: Option<ViewId>, viewport: Viewport) {
        let mut candidates = view.into_iter().chain(self.workspace.dock.in_sight());
        let Some(pane) = candidates.find_map(|id| self.panes.timelines.get(&id)) else { return };
        let rows = self.layouts.get(&self.outline, Level::Thread, &self.workspace.rows);
        let count = ((pane.height / READABLE_LANE_HEIGHT) as usize).max(1);
        let selected = self.selection.as_ref().and_then(|query| rows.lane_of(query.row));
        let first = selected.map_or(viewport.lanes(rows.lanes.len()).start, |lane| lane.saturating_sub(count / 2));
        self.zoom(view, viewport.with_lanes(first..first + count, rows.lanes.len()), None);
    }

    fn clone_view(&mut self, id: Option<ViewId>) {
        let Some(view) = id.and_then(|id| self.workspace.views.get(&id)) else { return };
        let is_free = |title: &String| self.workspace.views.values().all(|other| other.title != *title);
        let title = (2..).map(|number| format!("{} {number}", view.title)).find(is_free).unwrap_or_default();
        self.workspace.add(View { title, ..view.clone() });
    }

    fn toggle_mark(&mut self, mark: TimeRange) {
        let marks = &mut self.workspace.marks;
        match marks.iter().position(|&other| other == mark) {
            Some(place) => drop(marks.remove(place)),
            None => marks.push(mark),
        }
        self.measured = None;
    }

    /// Selects the other end of the selection's message, and brings it into sight. Of several that were received,
    /// it follows the last to arrive, which is the one that was waited for.
    fn follow_message(&mut self, to_sender: bool, view: Option<ViewId>) -> Option<()> {
        let selected = self.selected.clone()?;
        let (thread, mut messages) = (selected.query.row, selected.answer.messages.iter());
        let (row, time) = if to_sender {
            messages
                .filter(|it| it.receiver == thread)
                .max_by_key(|it| it.arrival())
                .map(|it| (it.sender, it.logical_send))?
        } else {
            // The receiving call may end at the very time of the arrival.
            messages
                .find(|it| it.sender == thread)
                .map(|it| (it.receiver, (it.physical_receive - 1).max(it.logical_receive)))?
        };
        self.selection = Some(DetailsQuery::new(selected.query.signal.clone(), row, time));

        let mut viewport = self.workspace.zoom_of(view).viewport();
        if !viewport.time.contains(time) {
            viewport = viewport.centred_on(time);
        }
        let rows = self.layouts.get(&self.outline, Level::Thread, &self.workspace.rows);
        let shown = viewport.lanes(rows.lanes.len());
        if let Some(lane) = rows.lane_of(row).filter(|lane| !shown.contains(lane)) {
            let first = lane.saturating_sub(shown.len() / 2);
            viewport = viewport.with_lanes(first..first + shown.len(), rows.lanes.len());
        }
        self.zoom(view, viewport, None);
        Some(())
    }
}
