//! The boxes that a lab opens over the window.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Context, Id, Key, Label, Modal, RichText, ScrollArea, TextEdit, TextStyle, Ui};

use super::offers;
use super::open_lab::OpenLab;
use crate::command::{Command, FileTask, LabCommand, StepCommand};
use crate::labs::Folder;
use crate::shell::widgets::{path_buttons, typed_path};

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
                Self::Prompt { task, path, is_new } => {
                    let student =
                        open_lab.filter(|_| matches!(task, FileTask::HandIn)).map(|it| &mut it.progress.student);
                    let chosen = prompt(ui, *task, path, student, std::mem::take(is_new));
                    commands.extend(chosen.map(|path| LabCommand::Run(*task, path).into()));
                }
                Self::File { name, text } => file(ui, name, text, open_lab.map(|it| &it.lab.folder), commands),
                Self::StartAgain => start_again(ui, commands),
            }
        });
        (!modal.should_close() && commands.len() == commands_before).then_some(self)
    }
}

/// Returns the path once it is chosen. The first box takes the keyboard if the dialog `is_new`.
fn prompt(
    ui: &mut Ui,
    task: FileTask,
    typed: &mut String,
    student: Option<&mut String>,
    is_new: bool,
) -> Option<PathBuf> {
    let (title, label) = match task {
        FileTask::OpenFolder => ("Open a lab", "The folder that holds its lab.md"),
        FileTask::HandIn => ("Hand in", "The page with your answers"),
        FileTask::Copy(_) => ("Copy the lab's files", "A new folder for them"),
    };
    ui.heading(title);
    let boxes = student.map(|name| ("Your name", name)).into_iter().chain([(label, &mut *typed)]);
    let mut entered = false;
    for (place, (label, text)) in boxes.enumerate() {
        let label = ui.label(label);
        let edit = ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY)).labelled_by(label.id);
        (is_new && place == 0).then(|| edit.request_focus());
        entered |= edit.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    }
    let is_page = matches!(task, FileTask::HandIn);
    let completed = |path: PathBuf| {
        let is_complete = !is_page || path.extension().is_some_and(|it| it == "html" || it == "htm");
        if is_complete { path } else { path.with_added_extension("html") }
    };
    let path = completed(typed_path(typed));
    // Replacing a file takes a click on a button that says so.
    let replaces = is_page && path.exists();
    replaces.then(|| ui.colored_label(ui.visuals().warn_fg_color, "There is such a file already."));
    let verb = if matches!(task, FileTask::OpenFolder) {
        "Open"
    } else if replaces {
        "Replace"
    } else {
        "Save"
    };
    let browse = || match is_page {
        true => {
            rfd::FileDialog::new().set_file_name(path.file_name().unwrap_or_default().to_string_lossy()).save_file()
        }
        false => rfd::FileDialog::new().pick_folder(),
    };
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
    ui.label("Your answers in this lab will be forgotten.");
    ui.horizontal(|ui| {
        commands.extend(ui.button("Forget my answers").clicked().then(|| StepCommand::StartAgain.into()));
        ui.button("Cancel").clicked().then(|| ui.close());
    });
}
