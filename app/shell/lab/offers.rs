//! The ways to a lab: the menu, the search box and the welcome screen.

use egui::{Button, Ui};

use crate::command::{Action, Command, FileTask, LabCommand, StepCommand};
use crate::labs::BUNDLED;
use crate::views::widgets::action_button;

const OPEN_FOLDER: &str = "Open a lab's folder or zip…";
const HAND_IN: &str = "Hand in the lab…";
const START_AGAIN: &str = "Start the lab again…";
const CLOSE: &str = "Close the lab";

pub fn menu(ui: &mut Ui, is_in_lab: bool, commands: &mut Vec<Command>) {
    let chosen = BUNDLED.iter().filter(|lab| ui.button(lab.title()).on_hover_text(lab.about).clicked());
    commands.extend(chosen.map(|lab| LabCommand::StartBundled(lab.name).into()));
    commands.extend(ui.button(OPEN_FOLDER).clicked().then(|| LabCommand::Prompt(FileTask::OpenFolder).into()));
    ui.separator();
    action_button(ui, Action::GoToLab, None, commands);
    ui.add_enabled_ui(is_in_lab, |ui| {
        commands.extend(ui.button(HAND_IN).clicked().then(|| LabCommand::Prompt(FileTask::HandIn).into()));
        commands.extend(ui.button(START_AGAIN).clicked().then(|| StepCommand::AskToStartAgain.into()));
        commands.extend(ui.button(CLOSE).clicked().then(|| LabCommand::Close.into()));
    });
    ui.separator();
    ui.menu_button("Write your own, starting from", |ui| {
        let chosen = BUNDLED.iter().filter(|lab| ui.button(format!("{}…", lab.title())).clicked());
        commands.extend(chosen.map(|lab| LabCommand::Prompt(FileTask::Copy(lab.name)).into()));
    });
}

pub fn search_entries() -> impl Iterator<Item = (String, Command)> {
    let of_bundled = BUNDLED.iter().flat_map(|lab| {
        [
            (format!("Lab: {}", lab.title()), LabCommand::StartBundled(lab.name).into()),
            (format!("Copy the lab {} to a folder…", lab.name), LabCommand::Prompt(FileTask::Copy(lab.name)).into()),
        ]
    });
    let others: [(&str, Command); 9] = [
        (OPEN_FOLDER, LabCommand::Prompt(FileTask::OpenFolder).into()),
        ("Next step of the lab", StepCommand::Next.into()),
        ("Previous step of the lab", StepCommand::Back.into()),
        ("Hint for the lab's question", StepCommand::Hint.into()),
        ("Reset the lab's views", StepCommand::ResetViews.into()),
        ("List of views beside the lab", StepCommand::ToggleSidebar.into()),
        (HAND_IN, LabCommand::Prompt(FileTask::HandIn).into()),
        (START_AGAIN, StepCommand::AskToStartAgain.into()),
        (CLOSE, LabCommand::Close.into()),
    ];
    of_bundled.chain(others.map(|(label, command)| (label.to_owned(), command)))
}

/// The bundled labs, each with what it is about.
pub fn list(ui: &mut Ui, commands: &mut Vec<Command>) {
    for lab in &BUNDLED {
        if ui.add(Button::new(lab.title()).min_size([0.0, 24.0].into())).clicked() {
            commands.push(LabCommand::StartBundled(lab.name).into());
        }
        ui.weak(lab.about);
        ui.add_space(2.0);
    }
    commands.extend(ui.link(OPEN_FOLDER).clicked().then(|| LabCommand::Prompt(FileTask::OpenFolder).into()));
}
