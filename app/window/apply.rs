//! The one place where commands change the window. Those about one trace go on to `apply_in_session`.

use egui::{Context, ViewportCommand};

use super::cube::CubeTab;
use super::dialogs::Dialog;
use super::loading::{Loading, Opened};
use super::search::Search;
use super::session::Session;
use super::tools::Tool;
use super::{Export, Window, is_cfg};
use crate::command::{Action, Command};
use crate::state::{Place, ViewId};
use crate::units;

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
            Command::SetTheme(theme) => {
                context.set_theme(theme);
                self.settings.theme = theme;
                self.save_settings();
            }
            Command::Tell(title, message) => self.tell(title, message),
            Command::Report(problem) => self.tell("That did not work", problem),
            Command::ShowScaling(setup) => self.open_scaling(context, Some(setup)),
            Command::SaveAs(export, path) => self.dialog = Some(Dialog::Save { export, path }),
            Command::Export(Export::ExtraP | Export::Filter, path) => {
                if let Err(error) = self.export_tool(&path) {
                    self.apply(context, Command::Report(format!("{error:#}")));
                }
            }
            Command::Export(export, path) => {
                if let Some(Err(error)) =
                    self.sessions.get_mut(self.current).map(|session| session.export(export, &path))
                {
                    self.apply(context, Command::Report(format!("{error:#}")));
                }
            }
            Command::Act(action, view) => self.act(context, action, view),
            command => self.in_session(context, command),
        }
    }

    /// A message that comes while another is shown joins it.
    fn tell(&mut self, title: &'static str, message: String) {
        match &mut self.dialog {
            Some(Dialog::Message { lines, .. }) => lines.push(message),
            _ => self.dialog = Some(Dialog::Message { title, lines: vec![message] }),
        }
    }

    fn act(&mut self, context: &Context, action: Action, view: Option<ViewId>) {
        match (action, self.sessions.get(self.current)) {
            (Action::OpenDialog, _) => self.dialog = Some(Dialog::Open { path: String::new(), of_views: false }),
            (Action::Search, _) => self.dialog = Some(Dialog::Search(Search::default())),
            (Action::ListKeys, _) => self.dialog = Some(Dialog::Keys),
            (Action::Quit, _) => context.send_viewport_cmd(ViewportCommand::Close),
            (Action::ToggleTraceColours, _) => {
                self.settings.trace_colours ^= true;
                self.save_settings();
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
            (Action::LoadViews, _) => self.dialog = Some(Dialog::Open { path: String::new(), of_views: true }),
            (Action::SaveView | Action::ExportCsv | Action::SaveVisiblePart, Some(session)) => {
                let view = view.or(session.active_view).or(session.workspace.dock.in_sight().first().copied());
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

    fn in_session(&mut self, context: &Context, command: Command) {
        if let Some(session) = self.sessions.get_mut(self.current) {
            session.apply(command, context.input(|input| input.time));
        }
    }

    pub(super) fn finish_loading(&mut self, context: &Context) {
        while self.loading.first().is_some_and(|loading| is_cfg(&loading.path)) {
            let path = self.loading.remove(0).path.clone();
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
        let Some(outcome) = self.loading.first_mut().and_then(|loading| loading.poll(&self.places.cache_folder)) else {
            return;
        };
        self.loading.remove(0);
        let mut session = match outcome {
            Ok(Opened::Trace(trace)) => Session::new(trace, context),
            Ok(Opened::Profile(profile)) => return self.add_profile(context, CubeTab::new(profile)),
            Err(problem) => return self.apply(context, Command::Report(problem)),
        };
        if !session.path.starts_with(&self.places.cache_folder) {
            self.settings.remember(&session.path);
            self.save_settings();
        }
        if trace_core::cube::Report::lies_beside(&session.path) {
            session.visit(Place { views: vec!["waits"], ..Place::default() });
        }
        let place = self.sessions.iter().position(|open| open.path == session.path);
        if let Some(place) = place {
            session.continue_from(&self.sessions.remove(place));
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
        let name = self.sessions.iter().map(Session::name).chain(self.profiles.iter().map(CubeTab::name));
        let name = name.chain(self.tools.iter().map(Tool::name)).nth(tab);
        let title = name.map_or("Weft".to_owned(), |name| format!("{name} - Weft"));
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
