//! The window itself: it holds the parts, shows them in each frame, and then applies their commands.

mod apply;
#[cfg(not(target_arch = "wasm32"))]
mod console;
mod input;
#[cfg(not(target_arch = "wasm32"))]
pub mod native;
mod opening;

use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use egui::{CentralPanel, Context, Event, Frame, Panel, Ui, Vec2, ViewportCommand};
use trace_core::model::TimeRange;

use super::dialogs::Dialog;
use super::figures::Figures;
use super::hand_off::HandOff;
use super::lab::Labs;
use super::loading::Loading;
use super::notice::Notice;
use super::places::{Places, Preferences};
use super::session::Part;
use super::tabs::Tabs;
use super::workspaces::Workspaces;
use super::{editor, menu, welcome};
use crate::command::Command;
use crate::drawing::theme;
use crate::system::samples::Sample;
use crate::workspace::Clocks;
use crate::workspace::Place;

pub struct Window {
    places: Places,
    preferences: Preferences,
    tabs: Tabs,
    /// What is to be done once the files that are being read are open.
    after_loading: Vec<Command>,
    hand_offs: Option<Receiver<anyhow::Result<HandOff>>>,
    dialog: Option<Dialog>,
    notice: Notice,
    figures: Figures,
    workspaces: Workspaces,
    labs: Labs,
    copied_range: Option<TimeRange>,
    /// The one in the title bar.
    title: String,
    knows_screen: bool,
    commands: Vec<Command>,
}

impl Window {
    pub fn new(context: &Context, places: Places) -> Self {
        let preferences = Preferences::load(&places);
        theme::install(context);
        context.set_theme(preferences.settings.theme);
        context.set_zoom_factor(preferences.settings.text_scale());
        // Weft handles Ctrl+Plus and Ctrl+Minus itself, so that it can remember the size of text.
        context.options_mut(|options| options.zoom_with_keyboard = false);
        Self {
            workspaces: Workspaces::new(&places),
            places,
            preferences,
            tabs: Tabs::default(),
            after_loading: Vec::new(),
            hand_offs: None,
            dialog: None,
            notice: Notice::default(),
            figures: Figures::default(),
            labs: Labs::default(),
            copied_range: None,
            title: String::new(),
            knows_screen: false,
            commands: Vec::new(),
        }
    }

    pub fn open(&mut self, path: PathBuf) {
        self.commands.push(Command::Open(path));
    }

    /// Opens the files in turn, and `then` carries out the commands.
    pub(crate) fn open_then(&mut self, paths: &[PathBuf], clocks: Clocks, then: Vec<Command>) {
        self.tabs.loading.extend(paths.iter().map(|path| Loading::waiting(path.clone()).with_clocks(clocks)));
        self.after_loading.extend(then);
    }

    #[cfg(target_arch = "wasm32")]
    pub(super) fn follow(&mut self, link: anyhow::Result<super::link::Link>) {
        use crate::command::{Action, FileTask, LabCommand};
        let outcome = link.and_then(|link| {
            let samples = link.samples.iter().map(|sample| sample.unpack(&self.places.cache_folder));
            let traces = samples.chain(link.traces.iter().map(|name| Ok(trace_core::fs::absolute(name)?)));
            let mut then = Vec::from_iter(link.compares.then_some(Action::Compare.into()));
            then.push(Command::Arrive(link.place));
            then.extend(link.lab.map(|lab| LabCommand::Run(FileTask::OpenFolder, lab).into()));
            traces.collect::<anyhow::Result<Vec<_>>>().map(|traces| self.open_then(&traces, link.clocks, then))
        });
        self.report(outcome);
    }

    pub fn listen_to(&mut self, hand_offs: Receiver<anyhow::Result<HandOff>>) {
        self.hand_offs = Some(hand_offs);
    }

    fn take_hand_offs(&mut self) {
        for hand_off in self.hand_offs.iter().flat_map(Receiver::try_iter) {
            self.after_loading.push(match hand_off {
                Ok(HandOff { cfg, range }) => {
                    self.tabs.loading.extend(cfg.map(Loading::waiting));
                    Command::Arrive(Place { range: Some(range), ..Place::default() })
                }
                Err(error) => Command::Report(format!("{error:#}")),
            });
        }
    }

    pub fn open_sample(&mut self, name: &str) {
        self.commands.extend(Sample::named(name).map(Command::OpenSample));
    }

    /// Whether anything in sight is still to change by itself.
    pub fn is_busy(&self) -> bool {
        !self.commands.is_empty()
            || !self.after_loading.is_empty()
            || self.figures.is_busy()
            || self.labs.is_busy()
            || self.tabs.is_busy()
    }

    pub(crate) fn shows_sketch(&self) -> bool {
        self.tabs.loading.first().is_some_and(Loading::has_sketch)
    }

    pub(crate) fn shows_trace(&self) -> bool {
        self.tabs.loading.is_empty() && self.tabs.session().is_some()
    }

    /// The times and the lanes of threads that the view with this title shows.
    pub fn in_sight(&self, title: &str) -> Option<(TimeRange, std::ops::Range<usize>)> {
        self.tabs.session()?.in_sight(title)
    }

    pub(crate) fn show(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        self.take_ended_work(context);
        if self.dialog.is_none() && !self.labs.has_keyboard() {
            input::read_keys(context, &mut self.commands);
        }
        input::read_drops(context, &mut self.commands);
        self.show_parts(ui);
        for command in std::mem::take(&mut self.commands) {
            self.apply(context, command);
            // The next command may close the trace.
            self.keep_notes(context);
            context.request_repaint();
        }
        self.keep_work(context);
        self.update_title(context);
        self.fit_screen(context);
    }

    fn take_ended_work(&mut self, context: &Context) {
        self.take_hand_offs();
        self.finish_loading(context);
        self.figures.deliver(context, &mut self.notice, &mut self.commands);
        if self.tabs.loading.is_empty() {
            self.workspaces.finish_restoring(&mut self.tabs, &mut self.commands);
            self.commands.append(&mut self.after_loading);
        }
    }

    fn show_parts(&mut self, ui: &mut Ui) {
        let (tabs, settings, commands) = (&mut self.tabs, &self.preferences.settings, &mut self.commands);
        Panel::top("menu").show(ui, |ui| {
            menu::show(ui, tabs.session(), &tabs.list(), tabs.current, self.labs.is_open(), settings, commands)
        });
        self.workspaces.show(ui, commands);
        self.labs.show(ui, tabs, commands);
        if let Some(loading) = tabs.loading.first() {
            CentralPanel::default_margins().show(ui, |ui| loading.show(ui, commands));
        } else if let Some(comparison) = tabs.comparison.as_mut().filter(|_| tabs.current < tabs.sessions.len()) {
            comparison.show(ui, &mut tabs.sessions, tabs.current, settings, commands);
        } else if let Some(session) = tabs.session_mut() {
            session.show(ui, settings, Part::Whole, commands);
        } else if !tabs.show_tool(ui, commands) {
            let frame = Frame::new().fill(ui.visuals().extreme_bg_color);
            CentralPanel::no_frame().frame(frame).show(ui, |ui| welcome::show(ui, settings, commands));
        }
        if let Some(session) = tabs.session_mut() {
            session.edited_view = session.edited_view.filter(|&id| editor::show(ui.ctx(), id, session, commands));
        }
        self.dialog = self.dialog.take().and_then(|dialog| dialog.show(ui.ctx(), tabs, commands));
        self.notice.show(ui.ctx());
    }

    fn keep_notes(&mut self, context: &Context) {
        for session in &mut self.tabs.sessions {
            if let Some(why) = session.notes.keep(context, &mut session.workspace.notebook) {
                let message = format!("{why}\nSave a workspace to keep your notes and bookmarks.");
                self.commands.push(Command::Tell("Notes cannot be kept", message));
                context.request_repaint();
            }
        }
    }

    /// Keeps the notes and the workspace on disk.
    fn keep_work(&mut self, context: &Context) {
        let has_got_focus = context.input(|input| input.events.contains(&Event::WindowFocused(true)));
        for session in &mut self.tabs.sessions {
            if has_got_focus {
                session.notes.look_again();
            }
            session.keep_call_paths_known();
        }
        self.keep_notes(context);
        self.workspaces.autosave(&self.tabs);
    }

    /// Under Wayland, a window learns the size of its screen only once it is shown.
    fn fit_screen(&mut self, context: &Context) {
        /// For a title bar and the desktop's own bars.
        const MARGIN: Vec2 = Vec2::new(0.0, 80.0);
        let Some(screen) = context.input(|input| input.viewport().monitor_size).filter(|_| !self.knows_screen) else {
            return;
        };
        self.knows_screen = true;
        let size = context.viewport_rect().size();
        let fitting = size.min(screen - MARGIN / context.zoom_factor());
        if fitting != size && fitting.min_elem() > 0.0 {
            context.send_viewport_cmd(ViewportCommand::InnerSize(fitting));
            context.send_viewport_cmd(ViewportCommand::Maximized(true));
        }
    }

    fn update_title(&mut self, context: &Context) {
        let title =
            self.tabs.list().get(self.tabs.current).map_or("Weft".to_owned(), |tab| format!("{} - Weft", tab.name));
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}
