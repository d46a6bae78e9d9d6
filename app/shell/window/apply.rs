//! The one place where commands change the window. Each goes on to the part that it is about.

use std::path::Path;

use anyhow::Result;
use egui::{Context, PanelState, ThemePreference, ViewportCommand};
use trace_core::model::units;

use super::Window;
use crate::command::{Action, Command, Export, FigureOrder, FileTask, LabCommand};
use crate::labs::is_lab;
use crate::shell::dialogs::{Dialog, FigureDialog, Search};
use crate::shell::lab::Host;
use crate::shell::link::Link;
use crate::shell::loading::Loading;
use crate::shell::session::Session;
use crate::views::filter::FilterView;
use crate::views::runs::save_as;
use crate::views::scaling::ScalingView;
use crate::workspace::{Clocks, Topic, ViewId};

const FAILURE: &str = "That did not work";

impl Window {
    pub(super) fn apply(&mut self, context: &Context, command: Command) {
        match command {
            Command::Lab(command) => self.apply_in_lab(context, command),
            Command::Open(path) if is_lab(&path) => {
                self.apply_in_lab(context, LabCommand::Run(FileTask::OpenFolder, path))
            }
            Command::Open(path) => self.tabs.loading.push(Loading::waiting(path)),
            Command::OpenSample(sample) => {
                let opened = sample.unpack(&self.places.cache_folder).map(Command::Open);
                self.apply(context, opened.unwrap_or_else(|error| Command::Report(format!("{error:#}"))));
            }
            Command::CancelImport => (self.tabs.loading, self.after_loading) = Default::default(),
            Command::VisitBeside(file, place) => {
                match self.tabs.sessions.iter().position(|session| session.path.parent() == file.parent()) {
                    Some(tab) => self.tabs.switch_to(tab),
                    None => self.tabs.loading.extend(file.parent().map(|folder| Loading::waiting(folder.to_owned()))),
                }
                self.after_loading.push(Command::Visit(place));
            }
            Command::SwitchTo(session) => self.tabs.switch_to(session),
            Command::MakeFigure(order) => self.make_figure(context, order),
            Command::Workspace(command) => {
                let outcome = self.workspaces.apply(command, &mut self.tabs);
                self.report(outcome);
            }
            Command::Tell(title, message) => self.tell(title, message),
            Command::Explain(first) => self.dialog = Some(Dialog::Words { first, search: String::new() }),
            Command::Report(problem) => self.tell(FAILURE, problem),
            Command::ShowTool(options) => self.tabs.open_tool(options.clone()).options = options.clone(),
            Command::SetInSeries(file, in_series) => self.tabs.set_in_series(&file, in_series),
            Command::SaveAs(export, path) => self.dialog = Some(Dialog::Save { export, path }),
            Command::Export(export, path) => {
                let outcome = match export {
                    Export::Workspace => self.save_workspace(&path),
                    Export::Report => self.figures.make_report(context, path.clone(), &self.tabs),
                    Export::ExtraP | Export::Filter => self.tabs.export_tool(&path),
                    _ => self.tabs.session_mut().map_or(Ok(()), |session| session.export(export, &path)),
                };
                match outcome {
                    // These are written in the background, which reports the outcome.
                    Ok(()) if matches!(export, Export::VisiblePart | Export::Report) => {}
                    Ok(()) => self.notice.say(context, format!("Saved {}", path.display())),
                    failure => self.report(failure),
                }
            }
            Command::Act(action, view) => self.act(context, action, view),
            command => self.in_session(context, command),
        }
    }

    pub(super) fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.tell(FAILURE, format!("{error:#}"));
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
            self.preferences.settings.hides_side_panels = false;
        }
        match (action, self.tabs.session()) {
            (Action::OpenDialog, _) => self.dialog = Some(Dialog::Open { path: String::new(), of_views: false }),
            (Action::Search, _) => self.dialog = Some(Dialog::Search(Search::default())),
            (Action::ListWords, _) => self.apply(context, Command::Explain(Topic::Diagnosis)),
            (Action::ListKeys, _) => self.dialog = Some(Dialog::Keys),
            (Action::Quit, _) => context.send_viewport_cmd(ViewportCommand::Close),
            (Action::SaveWorkspace, _) => self.ask_to_save_workspace(context, false),
            (Action::SaveWorkspaceAs, _) => self.ask_to_save_workspace(context, true),
            (Action::ReopenWorkspace, _) => match self.workspaces.last_if_kept() {
                Some(file) => self.tabs.loading.push(Loading::waiting(file)),
                None => {
                    self.tell("There is no last workspace", "One is kept whenever a window with a trace closes.".into())
                }
            },
            (Action::GoToLab, _) => self.labs.focus(),
            (Action::NextTab | Action::PreviousTab, _) => {
                let count = self.tabs.list().len().max(1);
                self.tabs
                    .switch_to((self.tabs.current + if action == Action::NextTab { 1 } else { count - 1 }) % count);
            }
            (Action::Reload, None) if let Some(place) = self.tabs.current_profile() => {
                self.tabs.loading.push(Loading::waiting(self.tabs.profiles[place].path().to_owned()))
            }
            (Action::CloseTrace, _) => {
                self.workspaces.keep_notes_of_closed_trace(&mut self.tabs);
                self.tabs.close_current();
            }
            (Action::Compare, _) if self.tabs.comparison.is_some() => self.tabs.stop_comparing(),
            (Action::Compare, _) => {
                if !self.tabs.start_comparing() {
                    let message = "Open a second trace first, with File > Open or by dropping it on the window.";
                    self.tell("There is nothing to compare", message.to_owned());
                }
            }
            (Action::Scaling, _) => _ = self.tabs.open_tool(ScalingView::default().into()),
            (Action::ScorePFilter, _) => _ = self.tabs.open_tool(FilterView::default().into()),
            (Action::ExportFigure | Action::CopyFigure, session) => {
                let of_tool = self.tabs.tool_in_sight().map(|_| ViewId::TOOL);
                match view.or(session.and_then(Session::working_view)).or(of_tool) {
                    None => self.tell("There is no view", "Choose one in the Analyse menu first.".to_owned()),
                    Some(view) if action == Action::ExportFigure => {
                        self.dialog = Some(Dialog::Figure(FigureDialog::new(view, &self.tabs, &self.figures)))
                    }
                    Some(view) => self.make_figure(context, FigureOrder { view, page: self.figures.page, file: None }),
                }
            }
            (Action::ExportReport, _) => self.apply(context, save_as(Export::Report, "report")),
            (_, None) => {}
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
            (Action::AlignClocks, Some(session)) if session.has_sound_clocks() => {
                self.tell("The clocks agree", "No call ends before one that it depends on begins.".to_owned())
            }
            (Action::Reload | Action::AlignClocks, Some(session)) => {
                let clocks = match (action, session.clocks()) {
                    (Action::AlignClocks, Clocks::Corrected) => Clocks::Recorded,
                    (Action::AlignClocks, _) => Clocks::Corrected,
                    (_, same) => same,
                };
                self.tabs.loading.push(Loading::waiting(session.path.clone()).with_clocks(clocks))
            }
            (Action::CopyLink, Some(session)) => {
                let (place, clocks) = (session.place(), session.clocks());
                let link = match &self.places.page {
                    Some(page) => Link::address(page, &self.workspaces.origin(&session.path), &place, clocks),
                    None => place.command_line(&session.path, clocks),
                };
                context.copy_text(link.clone());
                self.tell("Copied", link);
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

    /// Returns whether the action was one that changes the looks.
    fn change_looks(&mut self, context: &Context, action: Action) -> bool {
        let settings = &mut self.preferences.settings;
        match action {
            Action::ToggleTraceColours => settings.trace_colours ^= true,
            Action::ToggleSidePanels => settings.hides_side_panels ^= true,
            Action::SystemTheme => settings.theme = ThemePreference::System,
            Action::LightTheme => settings.theme = ThemePreference::Light,
            Action::DarkTheme => settings.theme = ThemePreference::Dark,
            Action::LargerText => settings.enlarge_text(1),
            Action::SmallerText => settings.enlarge_text(-1),
            Action::NormalText => {
                (settings.text_steps, settings.hides_side_panels) = (0, false);
                // Larger text has squeezed the panels, and they would stay so.
                context.data_mut(|data| data.remove_by_type::<PanelState>());
            }
            _ => return false,
        }
        if matches!(action, Action::SystemTheme | Action::LightTheme | Action::DarkTheme) {
            context.set_theme(settings.theme);
        }
        context.set_zoom_factor(settings.text_scale());
        self.preferences.save();
        true
    }

    fn in_session(&mut self, context: &Context, command: Command) {
        if let Some(session) = self.tabs.session_mut() {
            if let Command::Act(action, view) = command
                && let Some(why) = session.why_unavailable(action, view)
            {
                return self.notice.say(context, why.to_owned());
            }
            session.apply(command, context.input(|input| input.time));
        }
    }

    fn save_workspace(&mut self, path: &Path) -> Result<()> {
        self.workspaces.save(path, &mut self.tabs)?;
        self.preferences.remember(path);
        Ok(())
    }

    fn ask_to_save_workspace(&mut self, context: &Context, asks_always: bool) {
        match self.workspaces.suggested_path(&self.tabs) {
            None => self.tell("There is nothing to save", "Open a trace first.".to_owned()),
            Some(path) if self.workspaces.file().is_some() && !asks_always => {
                self.apply(context, Command::Export(Export::Workspace, path))
            }
            Some(path) => {
                self.dialog = Some(Dialog::Save { export: Export::Workspace, path: path.display().to_string() })
            }
        }
    }

    fn apply_in_lab(&mut self, context: &Context, command: LabCommand) {
        let Self { places, tabs, figures, notice, commands, .. } = self;
        let outcome = self.labs.apply(&mut Host { context, places, tabs, figures, notice, commands }, command);
        self.report(outcome);
    }

    fn make_figure(&mut self, context: &Context, order: FigureOrder) {
        self.figures.make(context, order, &self.tabs, self.preferences.settings.trace_colours);
    }
}
