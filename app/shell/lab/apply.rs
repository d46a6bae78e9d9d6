//! Carries out a lab's commands.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use egui::Context;
use trace_core::output::{Content, Inputs, Output};

use super::dialog::Dialog;
use super::staging::absolute;
use super::taking::{Draft, Focus, Taking};
use crate::command::{Action, Command, Errand, LabCommand, StepCommand};
use crate::labs::{Folder, Form, Lab, Outcome, Progress, Secret, Step, hand_in, is_lab};
use crate::shell::Window;
use crate::system::own_files;

const NO_LAB: &str = "No lab is open. Choose one in the Labs menu.";
const SOURCE_IS_HIDDEN: &str = "The lab keeps its files for a later step.";

impl Window {
    /// Returns the command unless it is a lab's.
    pub(in crate::shell) fn apply_in_lab(&mut self, context: &Context, command: Command) -> Option<Command> {
        let outcome = match command {
            Command::Lab(command) => self.apply_lab_command(context, command),
            Command::Open(path) if is_lab(&path) => self.run_errand(context, Errand::OpenFolder, &path),
            Command::Act(Action::GoToLab, _) => {
                match &mut self.labs.taking {
                    Some(taking) => taking.focus = Some(Focus::Answer),
                    None => self.labs.dialog = Some(Dialog::Choose),
                }
                Ok(())
            }
            command => return Some(command),
        };
        outcome.err().map(|error| Command::Report(format!("{error:#}")))
    }

    fn apply_lab_command(&mut self, context: &Context, command: LabCommand) -> Result<()> {
        match command {
            LabCommand::Start(lab) => self.begin_lab(context, *lab)?,
            LabCommand::StartBundled(bundled) => self.begin_lab(context, Lab::read(Folder::Bundled(bundled))?)?,
            LabCommand::Close => self.labs.taking = None,
            LabCommand::Prompt(errand) => {
                let name = match errand {
                    Errand::OpenFolder => String::new(),
                    Errand::HandIn => format!("{}.html", self.labs.taking.as_ref().context(NO_LAB)?.lab.slug()),
                    Errand::Copy(bundled) => {
                        let is_taken = |lab: &Lab| matches!(lab.folder, Folder::Bundled(it) if it.name == bundled.name);
                        let taking = self.labs.taking.as_ref().filter(|taking| is_taken(&taking.lab));
                        ensure!(taking.is_none_or(|taking| !taking.hidden().source), SOURCE_IS_HIDDEN);
                        format!("lab-{}", bundled.name)
                    }
                };
                let path = std::env::current_dir().unwrap_or_default().join(name).display().to_string();
                self.labs.dialog = Some(Dialog::prompt(errand, path));
            }
            LabCommand::Run(errand, path) => self.run_errand(context, errand, &path)?,
            LabCommand::InLab(command) => {
                self.apply_step_command(context, command)?;
                let saved = self.save_progress();
                self.start_staging(context)?;
                saved?;
            }
        }
        Ok(())
    }

    fn run_errand(&mut self, context: &Context, errand: Errand, path: &Path) -> Result<()> {
        match errand {
            Errand::OpenFolder => return self.begin_lab(context, Lab::find(path)?),
            Errand::Copy(bundled) => bundled.copy_to(path)?,
            Errand::HandIn => {
                // This brings in the answers of other windows. If it fails, the page is needed all the more.
                let saved = self.save_progress();
                let Taking { lab, progress, .. } = self.labs.taking.as_ref().context(NO_LAB)?;
                let inputs = self.sessions.iter().fold(Inputs::default(), |all, open| all.with_trace(&open.path));
                Output::write(path, Content::Other, &inputs, hand_in::page(lab, progress).as_bytes())?;
                saved?;
            }
        }
        self.notice.say(context, format!("Saved {}", path.display()));
        Ok(())
    }

    fn begin_lab(&mut self, context: &Context, lab: Lab) -> Result<()> {
        let mut file = self.places.settings_file.as_deref().map(|settings| Progress::file_for(&lab, settings));
        let mut progress = Progress::default();
        match file.as_deref().map(Progress::load) {
            Some(Ok(saved)) => progress = saved,
            // It may hold a morning's work, so it is put aside and not written over.
            Some(Err(why)) => {
                let damaged = file.clone().unwrap_or_default();
                let fate = match own_files::put_aside(&damaged) {
                    Ok(aside) => format!("It is kept as {}.", aside.display()),
                    Err(_) => {
                        file = None;
                        "Progress will not be saved.".to_owned()
                    }
                };
                let message = format!("{}: {why:#}.\n{fate}", damaged.display());
                self.commands.push(Command::Tell("The saved progress cannot be read", message));
            }
            None => {}
        }
        if let Some(earlier) = self.labs.taking.take() {
            self.close_traces_of(context, &earlier.staging);
        }
        let taking = self.labs.taking.insert(Taking::new(lab, progress, file));
        taking.progress.trace.take_if(|trace| !trace.exists());
        taking.go_to(taking.place());
        self.start_staging(context)
    }

    fn apply_step_command(&mut self, context: &Context, command: StepCommand) -> Result<()> {
        let (taking, cache_folder) = (self.labs.taking.as_mut().context(NO_LAB)?, &self.places.cache_folder);
        match command {
            StepCommand::GoTo(place) => taking.go_to(place),
            StepCommand::Back => taking.go_to(taking.place().saturating_sub(1)),
            StepCommand::Next => taking.go_on(),
            StepCommand::Submit => taking.submit(context, &self.sessions, cache_folder),
            StepCommand::ShowAnswer => taking.give_up(context, &self.sessions, cache_folder),
            StepCommand::Hint => {
                let hints = taking.step().and_then(|step| step.question.as_ref()).map_or(0, |it| it.hints.len());
                taking.edit_record(|record| record.hints_taken = record.hints_taken.saturating_add(1).min(hints));
                taking.draft.has_grown = true;
            }
            StepCommand::ResetViews => taking.staging.forget_stage(),
            StepCommand::ToggleSidebar => taking.shows_sidebar ^= true,
            StepCommand::ChooseTrace(trace) => taking.choose_trace(trace),
            StepCommand::UseStandIn => {
                let stand_in = taking.step().and_then(|step| step.stage.stand_in.as_ref());
                taking.choose_trace(stand_in.map(|name| name.value.path(cache_folder, None)).transpose()?);
            }
            StepCommand::ReadFile(name) => {
                ensure!(!taking.lab.hides(Secret::Source, &taking.progress), SOURCE_IS_HIDDEN);
                self.labs.dialog = Some(Dialog::File { text: taking.lab.folder.text(&name)?, name });
            }
            StepCommand::SaveProgress => {}
            StepCommand::AskToStartAgain => self.labs.dialog = Some(Dialog::StartAgain),
            StepCommand::StartAgain => {
                // Also the answers that other windows have given since this one last looked.
                let on_disk = taking.progress_file.as_deref().and_then(|file| Progress::load(file).ok());
                on_disk.into_iter().for_each(|all| taking.saved = all);
                taking.progress = Progress::default();
                taking.staging.forget_stage();
                taking.go_to(0);
            }
        }
        Ok(())
    }

    /// A failure is reported once, and not again at each step.
    fn save_progress(&mut self) -> Result<()> {
        let Some(taking) = &mut self.labs.taking else { return Ok(()) };
        let Some(file) = taking.progress_file.take() else { return Ok(()) };
        let failure = || format!("Progress cannot be saved, so hand in before you close the lab. {}", file.display());
        let (trace, essay) = (taking.progress.trace.clone(), taking.essay());
        taking.progress.save(&taking.saved, &file).with_context(failure)?;
        (taking.progress_file, taking.saved) = (Some(file), taking.progress.clone());
        // What has come from another window must be on the screen too.
        if taking.essay() != essay {
            taking.draft.typed = taking.essay();
        }
        if taking.progress.trace != trace {
            taking.staging.forget_stage();
        }
        Ok(())
    }
}

impl Taking {
    fn go_to(&mut self, place: usize) {
        let step = self.lab.steps.get(place.min(self.progress.reach(&self.lab)));
        self.progress.step = step.map(|step| step.title.value.clone());
        (self.draft, self.marking) = (Draft { typed: self.essay(), ..Draft::default() }, None);
    }

    /// What the student has written, if the step in sight asks for words.
    fn essay(&self) -> String {
        let is_essay = |step: &&Step| step.question.as_ref().is_some_and(|it| matches!(it.form, Form::Text));
        self.step().filter(is_essay).map(|step| self.progress.record(step).answer).unwrap_or_default()
    }

    fn go_on(&mut self) {
        let left_as =
            if self.step().is_some_and(|step| step.question.is_some()) { Outcome::Skipped } else { Outcome::Done };
        self.edit_record(|record| record.outcome = if record.outcome.is_done() { record.outcome } else { left_as });
        self.go_to(self.place() + 1);
    }

    /// The answers that were marked against another trace do not hold for this one.
    fn choose_trace(&mut self, trace: Option<PathBuf>) {
        if self.progress.trace.is_some() {
            let is_void =
                |step: &&Step| step.needs_students_trace() && step.question.as_ref().is_some_and(|it| it.is_marked());
            self.lab.steps.iter().filter(is_void).for_each(|step| self.progress.forget(step));
        }
        self.progress.trace = trace.as_deref().map(absolute);
        self.staging.forget_stage();
        self.go_to(self.place());
    }
}
