//! The one place where commands change the window. Those about one trace go on to `apply_in_session`.

use std::path::Path;

use egui::{Context, ThemePreference, ViewportCommand};

use super::Window;
use super::cube::CubeTab;
use super::dialogs::Dialog;
use super::figure_dialog::FigureDialog;
use super::loading::{Loading, Opened};
use super::search::Search;
use super::session::Session;
use crate::command::{Action, Command, Export, FigureOrder};
use crate::drawing::units;
use crate::system::terminal;
use crate::workspace::stored::{NotesFile, Recording, is_workspace};
use crate::workspace::{Place, ViewId, is_cfg};

impl Window {
    pub(super) fn apply(&mut self, context: &Context, command: Command) {
        let Some(command) = self.apply_in_lab(context, command) else { return };
        match command {
            Command::Open(path) => self.loading.push(Loading::waiting(path)),
            Command::OpenSample(sample) => {
                let opened = sample.unpack(&self.places.cache_folder).map(Command::Open);
                self.apply(context, opened.unwrap_or_else(|error| Command::Report(format!("{error:#}"))));
            }
            Command::CancelImport => (self.loading, self.after_loading) = Default::default(),
            Command::VisitBeside(file, place) => {
                match self.sessions.iter().position(|session| session.path.parent() == file.parent()) {
                    Some(tab) => self.switch_to(context, tab),
                    None => self.loading.extend(file.parent().map(|folder| Loading::waiting(folder.to_owned()))),
                }
                self.after_loading.push(Command::Visit(place));
            }
            Command::SwitchTo(session) => self.switch_to(context, session),
            Command::MakeFigure(order) => self.make_figure(order),
            Command::Workspace(command) => self.apply_to_workspace(context, command),
            Command::Tell(title, message) => self.tell(title, message),
            Command::Report(problem) => self.tell("That did not work", problem),
            Command::ShowScaling(setup) => self.open_scaling(context, Some(setup)),
            Command::SaveAs(export, path) => self.dialog = Some(Dialog::Save { export, path }),
            Command::Export(export, path) => {
                let outcome = match export {
                    Export::Workspace => self.save_workspace(&path),
                    Export::ExtraP | Export::Filter => self.export_tool(&path),
                    _ => self.sessions.get_mut(self.current).map_or(Ok(()), |session| session.export(export, &path)),
                };
                match outcome {
                    // This one is only started.
                    Ok(()) if export == Export::VisiblePart => {}
                    Ok(()) => self.notice.say(context, format!("Saved {}", path.display())),
                    Err(error) => self.apply(context, Command::Report(format!("{error:#}"))),
                }
            }
            Command::Act(action, view) => self.act(context, action, view),
            command => self.in_session(context, command),
        }
    }

    /// A message that comes while another is shown joins it.
    pub(super) fn tell(&mut self, title: &'static str, message: String) {
        match &mut self.dialog {
            Some(Dialog::Message { lines, .. }) => lines.push(message),
            _ => self.dialog = Some(Dialog::Message { title, lines: vec![message] }),
        }
    }

    fn act(&mut self, context: &Context, action: Action, view: Option<ViewId>) {
        if self.change_looks(context, action) {
            return;
        }
        if matches!(action, Action::AddBookmark | Action::EditNotes) {
            self.settings.hides_side_panels = false;
        }
        match (action, self.sessions.get(self.current)) {
            (Action::OpenDialog, _) => self.dialog = Some(Dialog::Open { path: String::new(), of_views: false }),
            (Action::Search, _) => self.dialog = Some(Dialog::Search(Search::default())),
            (Action::ListKeys, _) => self.dialog = Some(Dialog::Keys),
            (Action::Quit, _) => context.send_viewport_cmd(ViewportCommand::Close),
            (Action::SaveWorkspace, _) => self.ask_to_save_workspace(context, false),
            (Action::SaveWorkspaceAs, _) => self.ask_to_save_workspace(context, true),
            (Action::ReopenWorkspace, _) => self.open_last_workspace(),
            (Action::NextTab | Action::PreviousTab, _) => {
                let count = self.tabs().len().max(1);
                self.switch_to(context, (self.current + if action == Action::NextTab { 1 } else { count - 1 }) % count);
            }
            (Action::Reload, None) if let Some(place) = self.current_profile() => {
                self.loading.push(Loading::waiting(self.profiles[place].path().to_owned()))
            }
            (Action::CloseTrace, None) if let Some(place) = self.current_profile() => {
                self.profiles.remove(place);
                self.switch_to(context, self.current.saturating_sub(1));
            }
            (Action::Compare, _) => self.toggle_comparison(context),
            (Action::Scaling, _) => self.open_scaling(context, None),
            (Action::ScorePFilter, _) => self.open_filter(context),
            (Action::CloseTrace, None) if let Some(place) = self.current_tool() => {
                self.tools.remove(place);
                self.switch_to(context, self.current.saturating_sub(1));
            }
            (_, None) => {}
            (Action::ExportFigure | Action::CopyFigure, Some(session)) => match view.or(session.working_view()) {
                None => self.tell("There is no view", "Choose one in the Analyse menu first.".to_owned()),
                Some(view) if action == Action::ExportFigure => {
                    self.dialog = Some(Dialog::Figure(FigureDialog::new(view, session, &self.figures)))
                }
                Some(view) => self.make_figure(FigureOrder { view, page: self.figures.page, file: None }),
            },
            (Action::LoadViews, _) => self.dialog = Some(Dialog::Open { path: String::new(), of_views: true }),
            (Action::SaveView | Action::ExportCsv | Action::SaveVisiblePart, Some(session)) => {
                let view = view.or(session.working_view());
                let export = match action {
                    Action::SaveView => view.map(Export::View),
                    Action::ExportCsv => view.map(Export::Table),
                    _ => Some(Export::VisiblePart),
                };
                self.dialog = export.map(|export| Dialog::Save { export, path: session.suggested_path(export) });
            }
            (Action::GoToDialog, _) => self.dialog = Some(Dialog::GoTo(String::new())),
            (Action::ListWarnings, Some(session)) => {
                let warnings = &session.outline.warnings;
                let lines = if warnings.is_empty() { vec!["There are none.".to_owned()] } else { warnings.clone() };
                self.dialog = Some(Dialog::Message { title: "Warnings", lines });
            }
            (Action::Reload | Action::AlignClocks, Some(session)) => {
                let aligns = session.outline.clock_correction.is_some() ^ (action == Action::AlignClocks);
                self.loading.push(Loading::waiting(session.path.clone()).aligning_clocks(aligns))
            }
            (Action::CopyLink, Some(session)) => {
                let link = session.place().command_line(&session.path, session.outline.clock_correction.is_some());
                context.copy_text(link.clone());
                self.tell("Copied", link);
            }
            (Action::CloseTrace, _) => {
                self.keep_notes_of_closed_trace();
                self.sessions.remove(self.current);
                if self.comparison.is_some() && self.sessions.len() < 2 {
                    self.toggle_comparison(context);
                }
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

    /// Returns whether the action is one of those.
    fn change_looks(&mut self, context: &Context, action: Action) -> bool {
        let settings = &mut self.settings;
        match action {
            Action::ToggleTraceColours => settings.trace_colours ^= true,
            Action::ToggleSidePanels => settings.hides_side_panels ^= true,
            Action::SystemTheme => settings.theme = ThemePreference::System,
            Action::LightTheme => settings.theme = ThemePreference::Light,
            Action::DarkTheme => settings.theme = ThemePreference::Dark,
            Action::LargerText => settings.enlarge_text(1),
            Action::SmallerText => settings.enlarge_text(-1),
            Action::NormalText => settings.text_steps = 0,
            _ => return false,
        }
        if matches!(action, Action::SystemTheme | Action::LightTheme | Action::DarkTheme) {
            context.set_theme(settings.theme);
        }
        context.set_zoom_factor(settings.text_scale());
        self.save_settings();
        true
    }

    fn in_session(&mut self, context: &Context, command: Command) {
        if let Some(session) = self.sessions.get_mut(self.current) {
            if let Command::Act(action, view) = command
                && let Some(why) = session.hindrance(action, view)
            {
                return self.notice.say(context, why.to_owned());
            }
            session.apply(command, context.input(|input| input.time));
        }
    }

    pub(super) fn finish_loading(&mut self, context: &Context) {
        while self.loading.first().is_some_and(|loading| is_cfg(&loading.path) || is_workspace(&loading.path)) {
            let path = self.loading.remove(0).path.clone();
            if is_workspace(&path) {
                if let Err(error) = self.open_workspace(context, &path) {
                    self.apply(context, Command::Report(format!("{error:#}")));
                }
                continue;
            }
            match self.sessions.get_mut(self.current).map(|session| session.load_cfg(&path)) {
                Some(Ok(warnings)) => {
                    warnings.into_iter().for_each(|warning| self.tell("The views are open, but", warning))
                }
                Some(Err(error)) => self.apply(context, Command::Report(format!("{error:#}"))),
                None => self.apply(
                    context,
                    Command::Report(format!("{}: open a trace first, to show its views on", path.display())),
                ),
            }
        }
        let Some(loading) = self.loading.first_mut() else { return };
        let (asked, analysed) = (loading.path.clone(), loading.analysed.take());
        let (mut session, recording) = match analysed {
            Some(analysed) => *analysed,
            None => match loading.poll(context, &self.places) {
                None => return,
                Some(Ok(Opened::Trace(trace, recording))) => (Session::new(trace, context), recording),
                Some(Ok(Opened::Profile(profile))) => {
                    let tab = CubeTab::new(profile);
                    self.loading.remove(0);
                    self.take_awaited([&asked, tab.path()]);
                    return self.add_profile(context, tab);
                }
                Some(Err(problem)) => {
                    self.loading.remove(0);
                    return self.apply(context, Command::Report(problem));
                }
            },
        };
        if self.needs_call_paths([&asked, &session.path]) && !session.ask_for_call_paths() {
            self.loading[0].analysed = Some(Box::new((session, recording)));
            return;
        }
        self.loading.remove(0);
        self.add_session(context, session, recording, &asked);
    }

    /// It takes the place of a session of the same trace.
    fn add_session(&mut self, context: &Context, mut session: Session, recording: Recording, asked: &Path) {
        if !session.path.starts_with(&self.places.cache_folder) {
            self.settings.remember(&session.path);
            self.save_settings();
        }
        let place = self.sessions.iter().position(|open| open.path == session.path);
        place.into_iter().for_each(|place| self.sessions[place].prepare_to_save());
        let (notes_folder, origin) = (self.places.notes_folder.as_deref(), self.origin(&session.path));
        session.open_notes(notes_folder.map(|folder| NotesFile::new(folder, recording, &origin)));
        if let Some(stored) = self.take_awaited([asked, &session.path]) {
            self.restore_session(&mut session, &stored);
        } else if trace_core::cube::Report::lies_beside(&session.path) {
            session.visit(Place { views: vec!["waits"], ..Place::default() });
        }
        if let Some(place) = place {
            for dropped in session.continue_from(&self.sessions.remove(place)) {
                self.tell("The trace is open again, but", dropped);
            }
        } else if session.workspace.notebook.has_writing() && !self.labs.is_open() {
            session.inspector.notes.open();
        }
        let place = place.unwrap_or(self.sessions.len());
        self.sessions.insert(place, session);
        self.switch_to(context, place);
    }

    fn add_profile(&mut self, context: &Context, profile: CubeTab) {
        self.settings.remember(profile.path());
        self.save_settings();
        let place = self.profiles.iter().position(|open| open.path() == profile.path()).unwrap_or(self.profiles.len());
        self.profiles.retain(|open| open.path() != profile.path());
        self.profiles.insert(place, profile);
        self.switch_to(context, self.sessions.len() + place);
    }

    pub(super) fn switch_to(&mut self, context: &Context, tab: usize) {
        self.current = tab;
        let title = self.tabs().get(tab).map_or("Weft".to_owned(), |tab| format!("{} - Weft", tab.name));
        context.send_viewport_cmd(ViewportCommand::Title(title));
    }

    /// A home folder that cannot be written to only costs the recent list, which is not worth a dialog each time.
    pub(super) fn save_settings(&mut self) {
        let Some(file) = &self.places.settings_file else { return };
        match self.settings.save(&self.saved_settings, file) {
            Ok(()) => self.saved_settings = self.settings.clone(),
            Err(error) => terminal::warn(format!("{}: {error:#}", file.display())),
        }
    }
}
