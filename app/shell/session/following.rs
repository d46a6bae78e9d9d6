//! Goes to a place, and follows a wait to its cause.

use trace_core::model::{Level, TimeRange};
use trace_core::query::{
    ChainQuery, FunctionsQuery, Highlight, Metric, Moment, MomentQuery, ScalascaInstance, ScalascaQuery, WaitInstance,
    WorstWaitsQuery,
};
use trace_core::signal::Signal;

use super::{PendingTrail, Session};
use crate::command::{Action, Command};
use crate::drawing::rows::{Grouping, RowLayout, RowOptions};
use crate::jobs::worker::Slot;
use crate::views::common::asker::Askable;
use crate::views::waits::WaitsView;
use crate::views::{preset_named, presets};
use crate::workspace::{Detour, Pick, Place, Trail, ViewSetup, Viewport};

impl Session {
    pub fn visit(&mut self, place: Place) {
        if place.range.is_some() || place.ranks.is_some() {
            self.start_detour(None);
            self.workspace.rows.filter = place.ranks.clone().unwrap_or_default();
            let time = place.range.unwrap_or(self.workspace.zoom.viewport().time);
            self.zoom_on_detour(Viewport::whole(time));
        }
        let suited = place
            .views
            .iter()
            .filter_map(|name| preset_named(name))
            .filter(|preset| (preset.lacks)(&self.outline).is_none());
        for view in suited.map(|preset| preset.view(&self.outline)).collect::<Vec<_>>() {
            self.show_view(view, false);
        }
        if let Some((pattern, preset)) = place.pattern.zip(preset_named("waits")) {
            let waits = WaitsView { metric: Metric::Pattern(pattern), ..WaitsView::default() };
            self.show_view(ViewSetup::new(preset.title, waits), true);
        }
        match (place.wait, place.pattern) {
            (Some((thread, time)), _) => self.follow(ChainQuery { thread, time }, place.range.is_none()),
            (None, Some(pattern)) if place.range.is_none() => {
                let mut query = WorstWaitsQuery::new(Metric::Pattern(pattern), self.outline.range(), 1);
                let rows = RowLayout::new(&self.outline, Level::Thread, &self.workspace.rows).lanes;
                let runs = rows.all_rows().chunk_by(|one, next| one + 1 == *next);
                query.threads = place.ranks.map(|_| runs.map(|run| run[0]..run[0] + run.len() as u32).collect());
                query.functions = place.call_path;
                self.explain_worst(query);
            }
            _ if let Some(listed) = place.listed => {
                self.pending_trail = Some(PendingTrail::Listed(self.asking(ScalascaQuery), listed))
            }
            (None, None) if let Some(name) = place.call_path.last() => {
                self.pending_trail =
                    Some(PendingTrail::Function(self.asking(FunctionsQuery(TimeRange::ALL)), name.clone()))
            }
            _ => {}
        }
    }

    /// Where the window is now.
    pub fn place(&self) -> Place {
        let (workspace, viewport) = (&self.workspace, self.workspace.zoom.viewport());
        let in_sight = workspace.dock.in_sight();
        let views = in_sight.iter().filter_map(|id| workspace.views.get(id));
        let pattern = |view: &ViewSetup| match view.options.get::<WaitsView>()?.metric {
            Metric::Pattern(pattern) => Some(pattern),
            _ => None,
        };
        let rows = self.rows_of(self.working_view());
        let ranks = match viewport.rows == Viewport::ALL_ROWS {
            true => workspace.rows.filter.trim().to_owned(),
            false => rows.filter_for(&self.outline, viewport.lanes(rows.lanes.len())),
        };
        Place {
            range: Some(viewport.time),
            ranks: Some(ranks).filter(|ranks| !ranks.is_empty()),
            views: views.clone().filter_map(|view| Some(presets().find(|it| it.title == view.title)?.name)).collect(),
            pattern: views.filter_map(pattern).next(),
            call_path: Vec::new(),
            listed: None,
            wait: self.trail().map(|trail| (trail.wait().thread, trail.wait().range.start)),
        }
    }

    fn asking<Q: Askable<Answer: Send + Sync>>(&self, query: Q) -> Slot<Q> {
        let mut slot = Slot::default();
        slot.ask(&self.worker, query);
        slot
    }

    pub fn explain_worst(&mut self, query: WorstWaitsQuery) {
        self.pending_trail = Some(PendingTrail::Worst(self.asking(query)));
    }

    fn follow(&mut self, query: ChainQuery, moves: bool) {
        self.pending_trail = Some(PendingTrail::Chain { slot: self.asking(query), moves });
    }

    /// Starts the trail that was asked for, once the answer has come.
    pub fn poll_trail(&mut self, commands: &mut Vec<Command>) {
        let nothing = || Command::Tell("Nothing to explain", "There is no such wait there.".to_owned());
        let Some(pending) = self.pending_trail.take() else { return };
        match &pending {
            PendingTrail::Worst(slot) if let Some(worst) = slot.latest() => match worst.answer.first() {
                Some(wait) => self.follow(ChainQuery { thread: wait.thread, time: wait.range.start }, true),
                None => commands.push(nothing()),
            },
            PendingTrail::Chain { slot, moves } if let Some(chain) = slot.latest() => match chain.answer[..] {
                [] => {
                    let slot = self.asking(MomentQuery { thread: chain.query.thread, time: chain.query.time });
                    self.pending_trail = Some(PendingTrail::Moment(slot));
                }
                _ => self.start_trail(chain.answer.clone(), *moves),
            },
            PendingTrail::Moment(slot) if let Some(moment) = slot.latest() => {
                let tell = |it: &Moment| Command::Tell(it.heading.title(), it.sentence(&self.outline));
                commands.push(moment.answer.as_ref().map_or_else(nothing, tell));
            }
            PendingTrail::Listed(slot, place) if let Some(report) = slot.latest() => {
                let instance = report.answer.as_ref().and_then(|report| report.instances.get(*place));
                match instance.and_then(|it| Some((it.listed.pattern, it.found?))) {
                    Some((pattern, (thread, range))) => self.visit(Place::of_instance(pattern, thread, range)),
                    None => commands.push(Command::Tell(
                        "That instance is not in this trace",
                        ScalascaInstance::NO_MATCH.to_owned(),
                    )),
                }
            }
            PendingTrail::Function(slot, name) if let Some(all) = slot.latest() => {
                match all.answer.iter().find(|it| it.name == *name) {
                    Some(it) => {
                        let highlight = Highlight::new(Signal::functions(), it.value, None);
                        self.workspace.pick = Some(Pick::Value { highlight, name: name.clone() });
                        self.find_call(Action::LongestCall);
                    }
                    None => commands
                        .push(Command::Tell("It is not in this trace", format!("The trace has no call of {name}."))),
                }
            }
            PendingTrail::Listed(slot, _) if let Some(error) = slot.error() => commands.push(Command::Report(error)),
            PendingTrail::Function(slot, _) if let Some(error) = slot.error() => commands.push(Command::Report(error)),
            PendingTrail::Worst(slot) if let Some(error) = slot.error() => commands.push(Command::Report(error)),
            PendingTrail::Chain { slot, .. } if let Some(error) = slot.error() => commands.push(Command::Report(error)),
            PendingTrail::Moment(slot) if let Some(error) = slot.error() => commands.push(Command::Report(error)),
            _ => self.pending_trail = Some(pending),
        }
    }

    pub fn trail(&self) -> Option<&Trail> {
        self.detour.as_ref()?.trail.as_ref()
    }

    /// If one is under way already, Escape still goes back to where that one started.
    fn start_detour(&mut self, trail: Option<Trail>) {
        let now = self.workspace.zoom.viewport();
        let (viewport, rows) = match self.detour.take() {
            Some(earlier) => (if earlier.shown == now.time { earlier.viewport } else { now }, earlier.rows),
            None => (now, self.workspace.rows.clone()),
        };
        self.detour = Some(Detour { viewport, rows, shown: now.time, trail });
    }

    fn zoom_on_detour(&mut self, to: Viewport) {
        self.workspace.zoom.set(to, self.outline.range(), None);
        self.detour.iter_mut().for_each(|detour| detour.shown = self.workspace.zoom.viewport().time);
    }

    fn start_trail(&mut self, chain: Vec<WaitInstance>, moves: bool) {
        let trail = Trail { chain, step: 0 };
        let filter = trail.ranks(&self.outline);
        self.start_detour(Some(trail));
        self.workspace.hatches_waits = true;
        if moves {
            self.workspace.rows = RowOptions { grouping: Grouping::Thread, filter };
            self.step_to(0);
        }
    }

    fn step_to(&mut self, step: usize) {
        let Some(trail) = self.detour.as_mut().and_then(|detour| detour.trail.as_mut()) else { return };
        trail.step = step.min(trail.chain.len());
        let (range, ranks) = (trail.range(), trail.ranks(&self.outline));
        // If only some ranks are shown, they must be those of the trail, even if the user has changed the filter.
        if !self.workspace.rows.filter.is_empty() {
            self.workspace.rows.filter = ranks;
        }
        self.zoom_on_detour(Viewport::whole(range).zoomed(1.2, 0.5));
        self.selection = None;
    }

    /// With a selection, or without a trail, stepping starts from the wait under it or under the pointer.
    pub fn step(&mut self, action: Action) {
        let selected = self.selected.as_ref().filter(|it| it.query.signal.level() == Level::Thread);
        match (action, self.trail(), selected) {
            (Action::ToCause | Action::ToRootCause, _, Some(selected)) => {
                self.follow(ChainQuery { thread: selected.answer.row, time: selected.query.time }, true)
            }
            (Action::ToCause | Action::ToRootCause, None, None) => {
                self.explain_worst(WorstWaitsQuery::new(Metric::Waiting, self.workspace.zoom.viewport().time, 1))
            }
            (Action::ToCause, Some(trail), _) => self.step_to(trail.step + 1),
            (Action::ToRootCause, Some(_), _) => self.step_to(usize::MAX),
            (_, Some(trail), _) => self.step_to(trail.step.saturating_sub(1)),
            (_, None, _) => {}
        }
    }

    /// Brings back the rows and, unless the user has zoomed since, the time.
    pub fn end_detour(&mut self) {
        let Some(Detour { viewport, rows, shown, .. }) = self.detour.take() else { return };
        let now = self.workspace.zoom.viewport().time;
        self.workspace.rows = rows;
        self.workspace.zoom.set(
            if now == shown { viewport } else { viewport.with_time(now) },
            self.outline.range(),
            None,
        );
    }
}
