//! Carries out a lab's commands.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use trace_core::{IN_BROWSER, fs};

use super::dialog::{Dialog, hand_in_name};
use super::open_lab::{Draft, Focus, OpenLab};
use super::staging::absolute;
use super::{Host, Labs};
use crate::command::{Command, FileTask, LabCommand, StepCommand};
use crate::jobs::clock;
use crate::labs::hand_in::HandIn;
use crate::labs::{Bundled, Folder, Form, Lab, Outcome, Progress, Secret, Stage, Step, Version};
use crate::system::own_files;

const NO_LAB: &str = "No lab is open. Choose one in the Labs menu.";
const SOURCE_IS_HIDDEN: &str = "The lab keeps its files for a later step.";

fn bundled(name: &str) -> Result<&'static Bundled> {
    Bundled::named(name).context("there is no such lab")
}

impl Labs {
    /// Moves the keyboard to the lab's question, or offers the labs if none is open.
    pub fn focus(&mut self) {
        match &mut self.open_lab {
            Some(open_lab) => open_lab.focus = Some(Focus::Answer),
            None => self.dialog = Some(Dialog::Choose),
        }
    }

    pub fn apply(&mut self, host: &mut Host, command: LabCommand) -> Result<()> {
        match command {
            LabCommand::StartBundled(name) => self.begin_lab(host, Lab::read(Folder::Bundled(bundled(name)?))?)?,
            LabCommand::Close => self.open_lab = None,
            LabCommand::Prompt(task) => {
                let name = match task {
                    FileTask::OpenFolder => String::new(),
                    FileTask::HandIn => {
                        let OpenLab { lab, progress, .. } = self.open_lab.as_ref().context(NO_LAB)?;
                        hand_in_name(lab, &progress.student)
                    }
                    FileTask::Copy(name) => {
                        let is_taken = |lab: &Lab| matches!(lab.folder, Folder::Bundled(it) if it.name == name);
                        let open_lab = self.open_lab.as_ref().filter(|open_lab| is_taken(&open_lab.lab));
                        ensure!(open_lab.is_none_or(|open_lab| !open_lab.hidden().source), SOURCE_IS_HIDDEN);
                        // A browser downloads files, and no folders.
                        format!("lab-{name}{}", if IN_BROWSER { ".zip" } else { "" })
                    }
                };
                let path = fs::current_dir().unwrap_or_default().join(name).display().to_string();
                self.dialog = Some(Dialog::prompt(task, path));
            }
            LabCommand::Run(task, path) => self.run_file_task(host, task, &path)?,
            LabCommand::InLab(command) => {
                self.apply_step_command(host, command)?;
                let saved = self.save_progress();
                self.start_staging(host)?;
                saved?;
            }
        }
        Ok(())
    }

    fn run_file_task(&mut self, host: &mut Host, task: FileTask, path: &Path) -> Result<()> {
        match task {
            FileTask::OpenFolder => return self.begin_lab(host, Lab::find(path, &host.places.cache_folder)?),
            FileTask::Copy(name) => bundled(name)?.copy_to(path)?,
            FileTask::HandIn => {
                // Saving merges in the answers of other windows. If it fails, the page is still written first.
                let saved = self.save_progress();
                let open_lab = self.open_lab.as_ref().context(NO_LAB)?;
                let OpenLab { lab, progress, .. } = open_lab;
                let (hand_in, score) = (HandIn::new(lab, progress, clock::date()), progress.score(lab));
                let mut traces = open_lab.traces(&host.tabs.sessions, &host.places.cache_folder);
                let page = move || hand_in.page(&score, &mut traces);
                host.figures.write(host.context, path.to_owned(), host.tabs.inputs(), page);
                return saved;
            }
        }
        host.notice.say(host.context, format!("Saved {}", path.display()));
        Ok(())
    }

    fn begin_lab(&mut self, host: &mut Host, lab: Lab) -> Result<()> {
        let mut file = host.places.settings_file.as_deref().map(|settings| Progress::file_for(&lab, settings));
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
                host.commands.push(Command::Tell("The saved progress cannot be read", message));
            }
            None => {}
        }
        if let Some(earlier) = self.open_lab.take() {
            earlier.staging.close(host.tabs);
        }
        let open_lab = self.open_lab.insert(OpenLab::new(lab, progress, file));
        for version in Version::ALL {
            open_lab.progress.trace_mut(version).take_if(|trace| !fs::exists(trace));
        }
        open_lab.go_to(open_lab.place());
        self.start_staging(host)
    }

    fn apply_step_command(&mut self, host: &mut Host, command: StepCommand) -> Result<()> {
        let (open_lab, cache_folder) = (self.open_lab.as_mut().context(NO_LAB)?, &host.places.cache_folder);
        match command {
            StepCommand::GoTo(place) => open_lab.go_to(place),
            StepCommand::Back => open_lab.go_to(open_lab.place().saturating_sub(1)),
            StepCommand::Next => open_lab.go_on(),
            StepCommand::Submit => open_lab.submit(host.context, &host.tabs.sessions, cache_folder),
            StepCommand::ShowAnswer => open_lab.give_up(host.context, &host.tabs.sessions, cache_folder),
            StepCommand::Hint => {
                let hints = open_lab.step().and_then(|step| step.question.as_ref()).map_or(0, |it| it.hints.len());
                open_lab.edit_record(|record| record.hints_taken = record.hints_taken.saturating_add(1).min(hints));
                open_lab.draft.has_grown = true;
            }
            StepCommand::ResetViews => open_lab.staging.forget_stage(),
            StepCommand::ToggleSidebar => open_lab.shows_sidebar ^= true,
            StepCommand::ChooseTrace(version, trace) => open_lab.choose_trace(version, trace),
            StepCommand::UseStandIn(version) => {
                let stand_in = open_lab.step().and_then(|step| step.stage.stand_ins[version as usize].as_ref());
                let trace = stand_in.map(|name| name.value.path(cache_folder, &Default::default())).transpose()?;
                open_lab.choose_trace(version, trace);
            }
            StepCommand::ReadFile(name) => {
                ensure!(!open_lab.lab.hides(Secret::Source, &open_lab.progress), SOURCE_IS_HIDDEN);
                self.dialog = Some(Dialog::File { text: open_lab.lab.folder.text(&name)?, name });
            }
            StepCommand::SaveProgress => {}
            StepCommand::AskToStartAgain => self.dialog = Some(Dialog::StartAgain),
            StepCommand::StartAgain => {
                // Also forget the answers that other windows have saved since this one last read the file.
                let on_disk = open_lab.progress_file.as_deref().and_then(|file| Progress::load(file).ok());
                open_lab.progress = on_disk.as_ref().unwrap_or(&open_lab.progress).started_again();
                on_disk.into_iter().for_each(|all| open_lab.saved = all);
                open_lab.staging.forget_stage();
                open_lab.go_to(0);
            }
        }
        Ok(())
    }

    fn start_staging(&mut self, host: &mut Host) -> Result<()> {
        let Some(open_lab) = &mut self.open_lab else { return Ok(()) };
        let Some(stage) = open_lab.step().map(|step| step.stage.clone()) else { return Ok(()) };
        let stage = if open_lab.lacking_trace().is_some() { Stage::default() } else { stage };
        open_lab.staging.start(stage, &host.places.cache_folder, &open_lab.progress.traces(), host.tabs)
    }

    /// A failure is reported once, and not again at each step.
    fn save_progress(&mut self) -> Result<()> {
        let Some(open_lab) = &mut self.open_lab else { return Ok(()) };
        let Some(file) = open_lab.progress_file.take() else { return Ok(()) };
        let failure = || format!("Progress cannot be saved, so hand in before you close the lab. {}", file.display());
        let (trace, essay) = (open_lab.progress.traces(), open_lab.essay());
        open_lab.progress.save(&open_lab.saved, &file).with_context(failure)?;
        (open_lab.progress_file, open_lab.saved) = (Some(file), open_lab.progress.clone());
        // Saving may have merged in another window's text or choice of trace, which must then be shown.
        if open_lab.essay() != essay {
            open_lab.draft.typed = open_lab.essay();
        }
        if open_lab.progress.traces() != trace {
            open_lab.staging.forget_stage();
        }
        Ok(())
    }
}

impl OpenLab {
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
    fn choose_trace(&mut self, version: Version, trace: Option<PathBuf>) {
        if self.progress.trace_mut(version).is_some() {
            let is_void = |step: &&Step| {
                step.students_traces().any(|it| it == version)
                    && step.question.as_ref().is_some_and(|it| it.is_marked())
            };
            self.lab.steps.iter().filter(is_void).for_each(|step| self.progress.forget(step));
        }
        *self.progress.trace_mut(version) = trace.as_deref().map(absolute);
        self.staging.forget_stage();
        self.go_to(self.place());
    }
}
