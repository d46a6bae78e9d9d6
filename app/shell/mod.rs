//! The window: its parts each read the state and emit commands, which `apply` carries out after each frame.

mod apply;
mod apply_in_session;
mod bars;
mod comparison;
mod cube;
mod dialogs;
mod dock;
mod editor;
mod figure_dialog;
mod figures;
mod files;
mod following;
mod hand_off;
mod hindrance;
mod input;
mod inspector;
mod keeping;
mod lab;
mod loading;
mod note_keeper;
mod notes;
mod notice;
mod saving;
mod search;
mod session;
mod sidebar;
mod source_code;
mod stepping;
mod tabs;
mod tools;
mod trouble;
mod welcome;
mod workspaces;

use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use egui::{CentralPanel, Context, Frame, Panel, Ui};
use trace_core::Trace;
use trace_core::model::TimeRange;

use self::comparison::Comparison;
use self::cube::CubeTab;
use self::dialogs::Dialog;
use self::figures::Figures;
pub use self::hand_off::HandOff;
use self::lab::Labs;
use self::loading::Loading;
pub(crate) use self::loading::report_or_trace;
use self::notice::Notice;
use self::session::{Part, Session};
use self::tools::Tool;
use self::workspaces::Workspaces;
use crate::command::{Action, Command};
use crate::drawing::theme;
use crate::jobs::priority;
use crate::system::samples::Sample;
use crate::workspace::Place;
use crate::workspace::settings::Settings;
use crate::workspace::stored::NotesFile;

/// Where the window keeps things.
pub struct Places {
    pub cache_folder: PathBuf,
    pub settings_file: Option<PathBuf>,
    pub notes_folder: Option<PathBuf>,
}

impl Places {
    pub fn of_user() -> Self {
        Self {
            cache_folder: Trace::cache_folder(),
            settings_file: Settings::user_file(),
            notes_folder: NotesFile::user_folder(),
        }
    }
}

pub struct Window {
    places: Places,
    settings: Settings,
    /// As they were when this window last read or wrote them.
    saved_settings: Settings,
    sessions: Vec<Session>,
    profiles: Vec<CubeTab>,
    tools: Vec<Tool>,
    /// Set while the sessions are shown together.
    comparison: Option<Comparison>,
    /// The tab in sight, counting the sessions, the profiles and then the tools.
    current: usize,
    /// The first is being read, and the others wait.
    loading: Vec<Loading>,
    /// What is to be done once those are open.
    after_loading: Vec<Command>,
    hand_offs: Option<Receiver<anyhow::Result<HandOff>>>,
    dialog: Option<Dialog>,
    notice: Notice,
    figures: Figures,
    workspaces: Workspaces,
    labs: Labs,
    copied_range: Option<TimeRange>,
    commands: Vec<Command>,
}

impl Window {
    pub fn new(context: &Context, places: Places) -> Self {
        let settings = places.settings_file.as_deref().map(Settings::load).unwrap_or_default();
        priority::start_shared_pool();
        theme::install(context);
        context.set_theme(settings.theme);
        context.set_zoom_factor(settings.text_scale());
        // These keys are actions, so that the size is remembered.
        context.options_mut(|options| options.zoom_with_keyboard = false);
        let (sessions, profiles, loading, after_loading, commands) = Default::default();
        Self {
            workspaces: Workspaces::new(places.settings_file.as_deref()),
            notice: Notice::default(),
            figures: Figures::default(),
            places,
            saved_settings: settings.clone(),
            settings,
            sessions,
            profiles,
            tools: Vec::new(),
            comparison: None,
            current: 0,
            loading,
            after_loading,
            hand_offs: None,
            dialog: None,
            labs: Labs::default(),
            copied_range: None,
            commands,
        }
    }

    pub fn open(&mut self, path: PathBuf) {
        self.commands.push(Command::Open(path));
    }

    /// Opens the files in turn, and then goes to `place` in the last trace.
    pub(crate) fn open_at(&mut self, paths: &[PathBuf], aligns_clocks: bool, compares: bool, place: Place) {
        self.loading.extend(paths.iter().map(|path| Loading::waiting(path.clone()).aligning_clocks(aligns_clocks)));
        self.after_loading.extend(compares.then_some(Action::Compare.into()));
        self.after_loading.push(Command::Arrive(place));
    }

    pub(crate) fn open_then(&mut self, paths: &[PathBuf], command: Command) {
        self.loading.extend(paths.iter().cloned().map(Loading::waiting));
        self.after_loading.push(command);
    }

    pub fn listen_to(&mut self, hand_offs: Receiver<anyhow::Result<HandOff>>) {
        self.hand_offs = Some(hand_offs);
    }

    fn take_hand_offs(&mut self) {
        for hand_off in self.hand_offs.iter().flat_map(Receiver::try_iter) {
            self.after_loading.push(match hand_off {
                Ok(HandOff { cfg, range }) => {
                    self.loading.extend(cfg.map(Loading::waiting));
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
            || !self.loading.is_empty()
            || !self.after_loading.is_empty()
            || self.figures.is_busy()
            || self.labs.is_busy()
            || self.sessions.iter().any(Session::is_busy)
            || self.current_profile().is_some_and(|place| self.profiles[place].is_busy())
            || self.current_tool().is_some_and(|place| self.tools[place].is_busy())
    }

    pub(crate) fn shows_sketch(&self) -> bool {
        self.loading.first().is_some_and(Loading::has_sketch)
    }

    pub(crate) fn shows_trace(&self) -> bool {
        self.loading.is_empty() && self.current < self.sessions.len()
    }

    /// The times and the lanes of threads that the view with this title shows.
    pub fn in_sight(&self, title: &str) -> Option<(TimeRange, std::ops::Range<usize>)> {
        self.sessions.get(self.current)?.in_sight(title)
    }

    /// The place in `profiles` of the tab in sight, if that is a profile.
    fn current_profile(&self) -> Option<usize> {
        self.current.checked_sub(self.sessions.len()).filter(|&place| place < self.profiles.len())
    }

    pub(crate) fn show(&mut self, ui: &mut Ui) {
        self.take_hand_offs();
        self.finish_loading(ui.ctx());
        self.deliver_figures(ui.ctx());
        if self.loading.is_empty() {
            self.finish_restoring(ui.ctx());
            self.commands.append(&mut self.after_loading);
        }
        if self.dialog.is_none() && !self.labs.has_keyboard() {
            input::read_keys(ui.ctx(), &mut self.commands);
        }
        input::read_drops(ui.ctx(), &mut self.commands);
        let (session, tabs) = (self.sessions.get(self.current), self.tabs());
        Panel::top("menu").show(ui, |ui| {
            bars::menu(ui, session, &tabs, self.current, self.labs.is_open(), &self.settings, &mut self.commands)
        });
        self.workspaces.show(ui, &mut self.commands);
        self.show_lab(ui);
        let (profile, tool) = (self.current_profile(), self.current_tool());
        match (self.loading.first(), self.sessions.get_mut(self.current)) {
            (Some(loading), _) => {
                drop(CentralPanel::default_margins().show(ui, |ui| loading.show(ui, &mut self.commands)))
            }
            (None, Some(_)) if self.comparison.is_some() => self.show_comparison(ui),
            (None, Some(session)) => session.show(ui, &self.settings, Part::Whole, &mut self.commands),
            (None, None) if let Some(place) = profile => self.profiles[place].show(ui, &mut self.commands),
            (None, None) if let Some(place) = tool => self.show_tool(ui, place),
            (None, None) => {
                let frame = Frame::new().fill(ui.visuals().extreme_bg_color);
                CentralPanel::no_frame()
                    .frame(frame)
                    .show(ui, |ui| welcome::show(ui, &self.settings, &mut self.commands));
            }
        }
        if let Some(session) = self.sessions.get_mut(self.current) {
            session.edited_view =
                session.edited_view.filter(|&id| editor::show(ui.ctx(), id, session, &mut self.commands));
        }
        let session = self.sessions.get(self.current);
        self.dialog = self.dialog.take().and_then(|dialog| dialog.show(ui.ctx(), session, &tabs, &mut self.commands));
        self.notice.show(ui.ctx());
        for command in std::mem::take(&mut self.commands) {
            self.apply(ui.ctx(), command);
            // The next command may close the trace.
            self.keep_notes(ui.ctx());
            ui.ctx().request_repaint();
        }
        self.keep_work(ui.ctx());
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn on_exit(&mut self) {
        self.finish_figures();
        self.close_workspace();
    }
}
