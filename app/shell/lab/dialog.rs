//! The boxes that a lab opens over the window.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Context, Id, Key, Label, Modal, RichText, ScrollArea, TextEdit, TextStyle, Ui};
use trace_core::{IN_BROWSER, fs};

use super::offers;
use super::open_lab::OpenLab;
use crate::command::{Command, FileTask, LabCommand, StepCommand};
use crate::labs::{Folder, Lab, slug};
use crate::shell::chooser;
use crate::shell::widgets::{path_buttons, pickers, typed_path};

pub enum Dialog {
    Choose,
    Prompt { task: FileTask, path: String, is_new: bool },
    File { name: Arc<str>, text: String },
    StartAgain,
}

impl Dialog {
    pub fn prompt(task: FileTask, path: String) -> Self {
        Self::Prompt { task, path, is_new: true }
    }

    /// Returns the dialog if it stays open.
    pub fn show(
        mut self,
        context: &Context,
        open_lab: Option<&mut OpenLab>,
        commands: &mut Vec<Command>,
    ) -> Option<Self> {
        let commands_before = commands.len();
        let modal = Modal::new(Id::unique("lab dialog")).show(context, |ui| {
            let width: f32 = if matches!(self, Self::File { .. }) { 860.0 } else { 500.0 };
            ui.set_width(width.min(context.content_rect().width() - 60.0));
            ui.spacing_mut().item_spacing.y = 6.0;
            match &mut self {
                Self::Choose => {
                    ui.heading("Labs");
                    offers::list(ui, commands);
                }
                Self::Prompt { task: FileTask::OpenFolder, .. } if IN_BROWSER => {
                    pickers(ui, "Open a lab", "Choose the lab's .zip, or the folder with its files.")
                }
                Self::Prompt { task, path, is_new } => {
                    let open_lab = open_lab.filter(|_| matches!(task, FileTask::HandIn));
                    let chosen = prompt(ui, *task, path, open_lab, std::mem::take(is_new));
                    commands.extend(chosen.map(|path| LabCommand::Run(*task, path).into()));
                }
                Self::File { name, text } => file(ui, name, text, open_lab.map(|it| &it.lab.folder), commands),
                Self::StartAgain => start_again(ui, commands),
            }
        });
        (!modal.should_close() && commands.len() == commands_before).then_some(self)
    }
}

/// The teacher gets sixty of these, so each is named after its student.
pub fn hand_in_name(lab: &Lab, student: &str) -> String {
    format!("{}-{}.html", slug(student), slug(&lab.title)).trim_start_matches('-').to_owned()
}

/// Returns the path once it is chosen. The first box takes the keyboard if the dialog `is_new`.
fn prompt(
    ui: &mut Ui,
    task: FileTask,
    typed: &mut String,
    handed_in: Option<&mut OpenLab>,
    is_new: bool,
) -> Option<PathBuf> {
    let (title, label) = match task {
        FileTask::OpenFolder => ("Open a lab", "The folder that holds its lab.md, or its .zip"),
        FileTask::HandIn => ("Hand in", "The page with your answers"),
        FileTask::Copy(_) => ("Copy the lab's files", "A new folder or .zip for them"),
    };
    ui.heading(title);
    let (mut takes_keyboard, mut entered, mut lacks_name) = (is_new, false, false);
    let mut text_box = |ui: &mut Ui, label: &str, text: &mut String| {
        let label = ui.label(label);
        let edit = ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY)).labelled_by(label.id);
        std::mem::take(&mut takes_keyboard).then(|| edit.request_focus());
        entered |= edit.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    };
    if let Some(OpenLab { lab, progress, .. }) = handed_in {
        let before = hand_in_name(lab, &progress.student);
        text_box(ui, "Your name", &mut progress.student);
        // The file's name follows, unless the student has changed it.
        if let Some(folder) = typed.strip_suffix(&before) {
            *typed = format!("{folder}{}", hand_in_name(lab, &progress.student));
        }
        lacks_name = progress.student.trim().is_empty();
    }
    text_box(ui, label, typed);
    if lacks_name {
        ui.horizontal(|ui| {
            ui.button("Cancel").clicked().then(|| ui.close());
            ui.weak("Type your name first.");
        });
        return None;
    }
    let is_page = matches!(task, FileTask::HandIn);
    let completed = |path: PathBuf| {
        let is_complete = !is_page || path.extension().is_some_and(|it| it == "html" || it == "htm");
        if is_complete { path } else { path.with_added_extension("html") }
    };
    let path = completed(typed_path(typed));
    // Replacing a file takes a click on a button that says so.
    let replaces = is_page && fs::exists(&path);
    replaces.then(|| ui.colored_label(ui.visuals().warn_fg_color, "There is such a file already."));
    let verb = if matches!(task, FileTask::OpenFolder) {
        "Open"
    } else if replaces {
        "Replace"
    } else {
        "Save"
    };
    let browse = || if is_page { chooser::file_to_save(&path) } else { chooser::folder() };
    path_buttons(ui, verb, entered && !replaces, typed, browse).map(completed)
}

fn file(ui: &mut Ui, name: &str, text: &str, folder: Option<&Folder>, commands: &mut Vec<Command>) {
    ui.heading(name);
    let (lines, height) = (text.lines().collect::<Vec<_>>(), ui.ctx().content_rect().height() * 0.72);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::both().id_salt(name).min_scrolled_height(height).max_height(height);
        area.auto_shrink([false, true]).show_rows(
            ui,
            ui.text_style_height(&TextStyle::Monospace),
            lines.len(),
            |ui, rows| {
                for row in rows {
                    let line: String = lines[row].replace('\t', "    ").chars().take(300).collect();
                    ui.add(Label::new(RichText::new(format!("{:>4}  {line}", row + 1)).monospace()).extend());
                }
            },
        );
    });
    ui.horizontal(|ui| {
        ui.button("Close").clicked().then(|| ui.close());
        ui.button("Copy the text").clicked().then(|| ui.ctx().copy_text(text.to_owned()));
        if let Some(Folder::Bundled(bundled)) = folder
            && ui.button("Save the lab's files…").clicked()
        {
            commands.push(LabCommand::Prompt(FileTask::Copy(bundled.name)).into());
        }
    });
}

fn start_again(ui: &mut Ui, commands: &mut Vec<Command>) {
    ui.heading("Start the lab again?");
    ui.label("Your answers in this lab will be forgotten. The count of your wrong tries and hints is kept.");
    ui.horizontal(|ui| {
        commands.extend(ui.button("Forget my answers").clicked().then(|| StepCommand::StartAgain.into()));
        ui.button("Cancel").clicked().then(|| ui.close());
    });
}
