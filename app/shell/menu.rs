//! The menu bar.

use egui::{Align, Button, Layout, MenuBar, ThemePreference, Ui};
use trace_core::IN_BROWSER;

use super::lab;
use super::session::Session;
use super::tabs::{self, Tab};
use super::widgets::scrolling_menu;
use crate::command::{Action, Command};
use crate::system::samples::SAMPLES;
use crate::views::presets;
use crate::views::widgets::{action_button, action_toggle};
use crate::workspace::settings::Settings;

pub fn show(
    ui: &mut Ui,
    session: Option<&Session>,
    tabs: &[Tab],
    current: usize,
    is_in_lab: bool,
    settings: &Settings,
    commands: &mut Vec<Command>,
) {
    MenuBar::new().ui(ui, |ui| {
        scrolling_menu(ui, "File", |ui| file_menu(ui, session.is_some(), !tabs.is_empty(), settings, commands));
        scrolling_menu(ui, "View", |ui| view_menu(ui, session.is_some(), settings, commands));
        scrolling_menu(ui, "Analyse", |ui| {
            actions(ui, true, &[Action::Compare, Action::Scaling, Action::ScorePFilter], commands);
            session.into_iter().for_each(|session| analyse_menu(ui, session, commands))
        });
        scrolling_menu(ui, "Labs", |ui| lab::menu(ui, is_in_lab, commands));
        ui.menu_button("Help", |ui| {
            action_button(ui, Action::ListKeys, None, commands);
            action_button(ui, Action::ListWords, None, commands);
            ui.weak(concat!("Weft ", env!("CARGO_PKG_VERSION")));
        });
        ui.add_space(16.0);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            action_button(ui, Action::Search, None, commands);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| tabs::bar::show(ui, tabs, current, commands));
        });
    });
}

fn actions(ui: &mut Ui, enabled: bool, actions: &[Action], commands: &mut Vec<Command>) {
    ui.add_enabled_ui(enabled, |ui| actions.iter().for_each(|&action| action_button(ui, action, None, commands)));
    ui.separator();
}

fn file_menu(ui: &mut Ui, has_trace: bool, has_tab: bool, settings: &Settings, commands: &mut Vec<Command>) {
    action_button(ui, Action::OpenDialog, None, commands);
    ui.add_enabled_ui(!settings.recent.is_empty(), |ui| {
        ui.menu_button("Recent", |ui| {
            let chosen = settings.recent.iter().filter(|path| ui.button(path.display().to_string()).clicked());
            commands.extend(chosen.cloned().map(Command::Open));
        });
    });
    ui.menu_button("Samples", |ui| {
        let chosen = SAMPLES.iter().filter(|sample| ui.button(sample.name).on_hover_text(sample.about).clicked());
        commands.extend(chosen.map(Command::OpenSample));
    });
    actions(ui, !IN_BROWSER, &[Action::ReopenWorkspace], commands);
    actions(ui, has_tab, &[Action::SaveWorkspace, Action::SaveWorkspaceAs], commands);
    actions(ui, has_tab, &[Action::ExportFigure, Action::CopyFigure, Action::ExportReport], commands);
    actions(ui, has_trace, &[Action::LoadViews, Action::SaveView, Action::SaveVisiblePart], commands);
    actions(ui, has_tab, &[Action::Reload, Action::CloseTrace], commands);
    (!IN_BROWSER).then(|| action_button(ui, Action::Quit, None, commands));
}

fn view_menu(ui: &mut Ui, has_trace: bool, settings: &Settings, commands: &mut Vec<Command>) {
    use Action::*;
    actions(
        ui,
        has_trace,
        &[UndoZoom, RedoZoom, FitTime, FitSelection, GoToDialog, CopyTime, PasteTime, CopyLink],
        commands,
    );
    actions(ui, has_trace, &[ReadableRows, FitRows, NextView, Maximise, CloseView], commands);
    actions(ui, has_trace, &[Mark, ClearMarks, AddBookmark, NextBookmark, EditNotes], commands);
    actions(ui, true, &[LargerText, SmallerText, NormalText], commands);
    action_toggle(ui, ToggleSidePanels, !settings.hides_side_panels, commands);
    action_toggle(ui, ToggleTraceColours, settings.trace_colours, commands);
    for (theme, action) in [
        (ThemePreference::System, SystemTheme),
        (ThemePreference::Light, LightTheme),
        (ThemePreference::Dark, DarkTheme),
    ] {
        if ui.radio(settings.theme == theme, action.info().label).clicked() {
            commands.push(action.into());
        }
    }
}

fn analyse_menu(ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
    actions(ui, true, &[Action::EditView, Action::MakeHistogram, Action::ToCause], commands);
    action_toggle(ui, Action::ToggleCriticalPath, session.workspace.shows_critical_path, commands);
    action_toggle(ui, Action::AlignClocks, session.outline.clock_correction.is_some(), commands);
    ui.separator();
    for preset in presets().filter(|preset| session.hidden.allows(preset)) {
        if ui
            .add_enabled((preset.lacks)(&session.outline).is_none(), Button::new(preset.title))
            .on_hover_text(preset.about)
            .on_disabled_hover_text(format!("Not available: {}.", (preset.lacks)(&session.outline).unwrap_or_default()))
            .clicked()
        {
            commands.push(Command::Show(preset.view(&session.outline)));
        }
    }
}
