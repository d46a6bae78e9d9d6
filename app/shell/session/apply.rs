//! Carries out the commands that are about one trace's views.

use trace_core::model::{Time, TimeRange};
use trace_core::query::{Binning, DetailsQuery, HistogramSpec};
use trace_core::signal::{DerivedFunction, Signal};

use super::Session;
use crate::command::{Action, Command};
use crate::drawing::axes::READABLE_LANE_HEIGHT;
use crate::shell::panels::notes::Field;
use crate::views::histogram::HistogramView;
use crate::views::timeline::{Paint, TimelineView};
use crate::workspace::{Bookmark, ViewId, ViewSetup, Viewport, Zoom};

/// What one press of a key zooms and pans by.
const KEY_ZOOM: f64 = 1.4;
const KEY_PAN: f64 = 0.15;

impl Session {
    pub fn apply(&mut self, command: Command, clock_s: f64) {
        let viewport = self.workspace.zoom_of(self.active_view).viewport();
        match command {
            Command::Zoom { view, to, gesture } => self.zoom(view, to, gesture.then_some(clock_s)),
            Command::ShowRange(range) => self.zoom(self.active_view, viewport.with_time(range), None),
            Command::GoTo(time) => self.go_to(time, viewport),
            Command::Show(view) => self.show_view(view, false),
            Command::Put(view) => self.show_view(view, true),
            Command::Rename(id, title) => {
                self.workspace.views.get_mut(&id).into_iter().for_each(|view| view.title = title.clone())
            }
            Command::Combine(first, second) => self.edited_view = self.combine(first, second),
            Command::Edit(id, options) => {
                self.workspace.views.get_mut(&id).into_iter().for_each(|view| view.options = options.clone())
            }
            Command::CloseView(id) => self.close_view(id),
            Command::SetNotebook(notebook) => self.workspace.notebook = notebook,
            Command::SetRows(options) => {
                self.workspace.rows = options;
                self.zoom(None, Viewport::whole(self.workspace.zoom.viewport().time), Some(clock_s));
            }
            // Picking the same thing again ends the highlight.
            Command::Pick(pick) => self.workspace.pick = pick.filter(|pick| Some(pick) != self.workspace.pick.as_ref()),
            Command::Select(view, query) => {
                (self.active_view, self.selection, self.measured) = (Some(view), Some(query), None)
            }
            Command::Visit(place) => self.visit(place),
            Command::Arrive(place) => {
                self.visit(place);
                self.detour = None;
            }
            Command::Predict(view, end) => self.show_prediction(view, end),
            Command::ExplainWorst(query) => self.explain_worst(query),
            Command::Unfold(thread) => self.unfold(thread),
            Command::GoToSlice(thread, range) => self.go_to_slice(thread, range),
            Command::Measure(range) => self.measured = Some(range),
            Command::Act(action, view) => self.act(action, view.or(self.working_view()), clock_s),
            _ => {}
        }
        // A view that has been asked for must not stay hidden.
        self.maximised.take_if(|id| {
            self.active_view.is_some_and(|active| active != *id) || !self.workspace.views.contains_key(id)
        });
    }

    fn act(&mut self, action: Action, view: Option<ViewId>, clock_s: f64) {
        let viewport = self.workspace.zoom_of(view).viewport();
        let anchor = self.pointer.and_then(|pointer| pointer.at).map_or(0.5, |(_, share)| share);
        let interval = self.interval();
        // The presses of a key that is held down are undone as one.
        let held = Some(clock_s);
        match action {
            Action::UndoZoom => self.workspace.zoom_of_mut(view).undo(),
            Action::RedoZoom => self.workspace.zoom_of_mut(view).redo(),
            Action::FitTime => self.zoom(view, viewport.with_time(self.extent()), None),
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
                view.and_then(|id| self.panes.get_mut(id)).into_iter().for_each(|pane| pane.fit_colour_scale())
            }
            Action::CloneView => view
                .and_then(|id| self.workspace.views.get(&id))
                .cloned()
                .into_iter()
                .for_each(|view| self.add_view(view)),
            Action::EditView => self.edited_view = view,
            Action::MakeHistogram => _ = view.and_then(|id| self.add_histogram(id)),
            Action::ToggleLink => {
                if let Some(view) = view.and_then(|id| self.workspace.views.get_mut(&id)) {
                    view.own_zoom = view.own_zoom.is_none().then(|| Zoom::new(viewport));
                }
            }
            Action::Mark => {
                let at_pointer =
                    self.pointer.and_then(|pointer| pointer.at).map(|(time, _)| TimeRange::new(time, time));
                interval.or(at_pointer).into_iter().for_each(|mark| self.workspace.notebook.toggle_mark(mark));
                self.measured = None;
            }
            Action::NextCall | Action::PreviousCall | Action::LongestCall => self.find_call(action),
            Action::ClearMarks => self.workspace.notebook.bookmarks.retain(|it| !it.is_plain()),
            Action::AddBookmark => self.add_bookmark(interval.unwrap_or(viewport.time)),
            Action::NextBookmark => self.go_to_next_bookmark(),
            Action::EditNotes => self.inspector.notes.edit(Field::Text),
            Action::NextView => self.activate_view_after(view),
            Action::Maximise => (self.maximised, self.active_view) = (view.filter(|_| self.maximised.is_none()), view),
            Action::CloseView => view.into_iter().for_each(|id| self.close_view(id)),
            Action::ToSender | Action::ToReceiver => drop(self.follow_message(action == Action::ToSender, view)),
            Action::ToCause | Action::ToEffect | Action::ToRootCause => self.step(action),
            Action::ToggleHatching => self.workspace.hatches_waits ^= true,
            Action::ToggleCriticalPath => self.workspace.shows_critical_path ^= true,
            Action::Deselect => {
                (self.selection, self.measured, self.workspace.pick) = (None, None, None);
                self.end_detour();
            }
            _ => {}
        }
    }

    /// The measured interval, or else the selected.
    pub fn interval(&self) -> Option<TimeRange> {
        self.measured.or(self.selected.as_ref().map(|selected| selected.answer.range))
    }

    fn close_view(&mut self, id: ViewId) {
        self.workspace.remove(id);
        self.panes.forget(id);
    }

    fn activate_view_after(&mut self, view: Option<ViewId>) {
        let all = self.workspace.dock.in_order();
        self.active_view = all.iter().skip_while(|&&id| Some(id) != view).nth(1).or(all.first()).copied();
        self.active_view.into_iter().for_each(|id| self.workspace.dock.bring_to_front(id));
    }

    /// If the range is marked already, that mark becomes the bookmark.
    fn add_bookmark(&mut self, range: TimeRange) {
        let (ranks, bookmarks) = (self.place().ranks.unwrap_or_default(), &mut self.workspace.notebook.bookmarks);
        let known = bookmarks.iter().position(|it| it.range == range && (it.is_plain() || it.ranks == ranks));
        let place = known.unwrap_or(bookmarks.len());
        bookmarks.extend(known.is_none().then(|| Bookmark { range, ..Bookmark::default() }));
        bookmarks[place].ranks = ranks;
        let earlier = bookmarks[..place].iter().filter(|it| it.range == range).count();
        self.inspector.notes.edit(Field::NameOf((range, earlier)));
        self.measured = None;
    }

    fn go_to_next_bookmark(&mut self) {
        let (bookmarks, notes) = (&self.workspace.notebook.bookmarks, &mut self.inspector.notes);
        let next = notes.visited.map_or(0, |place| place + 1) % bookmarks.len().max(1);
        notes.visited = Some(next);
        if let Some(bookmark) = bookmarks.get(next) {
            self.visit(bookmark.place(self.workspace.zoom.viewport().time.duration()));
        }
    }

    fn zoom(&mut self, view: Option<ViewId>, to: Viewport, gesture_s: Option<f64>) {
        let extent = self.extent();
        self.workspace.zoom_of_mut(view).set(to, extent, gesture_s);
    }

    /// The time that can be zoomed to.
    fn extent(&self) -> TimeRange {
        self.outline.range().union(self.workspace.horizon)
    }

    fn show_prediction(&mut self, view: ViewSetup, end: Time) {
        let (viewport, showed_all) = (self.workspace.zoom.viewport(), self.extent());
        self.workspace.horizon = TimeRange::new(0, end);
        if viewport.time == showed_all {
            self.zoom(None, viewport.with_time(self.extent()), None);
        }
        if self.workspace.titled(&view.title).is_some() {
            return self.show_view(view, true);
        }
        let id = self.workspace.add(view);
        self.workspace.dock.put_second(id);
    }

    /// Moves the time to the middle. If the whole run is in sight there is no room to move, so it zooms in first.
    fn go_to(&mut self, time: Time, viewport: Viewport) {
        let viewport = if viewport.time == self.outline.range() { viewport.zoomed(0.1, 0.5) } else { viewport };
        self.zoom(self.active_view, viewport.centred_on(time), None);
        self.measured = Some(TimeRange::new(time, time));
    }

    fn show_readable_rows(&mut self, view: Option<ViewId>, viewport: Viewport) {
        let mut candidates = view.into_iter().chain(self.workspace.dock.in_sight());
        let Some((rows, height)) = candidates.find_map(|id| self.panes.get(id)?.rows()).cloned() else { return };
        let count = ((height / READABLE_LANE_HEIGHT) as usize).max(1);
        let selected = self.selection.as_ref().and_then(|query| rows.lane_of(query.row));
        let first = selected.map_or(viewport.lanes(rows.lanes.len()).start, |lane| lane.saturating_sub(count / 2));
        self.zoom(view, viewport.with_lanes(first..first + count, rows.lanes.len()), None);
    }

    pub fn add_view(&mut self, view: ViewSetup) {
        self.active_view = Some(self.workspace.add(view));
    }

    pub fn show_view(&mut self, view: ViewSetup, replaces: bool) {
        let Some(id) = self.workspace.titled(&view.title) else { return self.add_view(view) };
        self.workspace.dock.bring_to_front(id);
        self.active_view = Some(id);
        if let Some(open) = self.workspace.views.get_mut(&id).filter(|_| replaces) {
            open.options = view.options;
        }
    }

    /// Adds the product of two views. The editor then opens on it, where the user can choose another function.
    fn combine(&mut self, first: ViewId, second: ViewId) -> Option<ViewId> {
        let (first, second) = (self.workspace.views.get(&first)?, self.workspace.views.get(&second)?);
        let signal = Signal::derived(
            DerivedFunction::Multiply,
            first.options.signal()?.clone(),
            second.options.signal()?.clone(),
        );
        let timeline = TimelineView::new(signal, Paint::Gradient { scale: None, logarithmic: false });
        Some(self.workspace.add(ViewSetup::new(&format!("{} with {}", first.title, second.title), timeline)))
    }

    fn add_histogram(&mut self, of: ViewId) -> Option<ViewId> {
        let view = self.workspace.views.get(&of)?;
        let has_names = view.options.shows_names();
        let mut spec = HistogramSpec::new(view.options.signal()?.clone());
        spec.columns = if has_names { Binning::NAMES } else { Binning::AMOUNTS };
        Some(
            self.workspace
                .add(ViewSetup::new(&format!("Histogram of {}", view.title), HistogramView::new(spec, !has_names))),
        )
    }

    /// Selects the other end of the selection's message, and brings it into sight. Of several that were received,
    /// it follows the last to arrive, which is the one that was waited for.
    fn follow_message(&mut self, to_sender: bool, view: Option<ViewId>) -> Option<()> {
        let selected = self.selected.clone()?;
        let (thread, mut messages) = (selected.answer.row, selected.answer.messages.iter());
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
        let signal =
            Some(&selected.query.signal).filter(|it| !it.is_unfolded()).map_or_else(Signal::functions, Signal::clone);
        self.selection = Some(DetailsQuery::new(signal, row, time));

        let mut viewport = self.workspace.zoom_of(view).viewport();
        if !viewport.time.contains(time) {
            viewport = viewport.centred_on(time);
        }
        let rows = self.rows_of(view.or(self.working_view()));
        let shown = viewport.lanes(rows.lanes.len());
        if let Some(lane) = rows.lane_of(row).filter(|lane| !shown.contains(lane)) {
            let first = lane.saturating_sub(shown.len() / 2);
            viewport = viewport.with_lanes(first..first + shown.len(), rows.lanes.len());
        }
        self.zoom(view, viewport, None);
        Some(())
    }
}
