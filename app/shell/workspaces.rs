//! Saves all that is open as a workspace, and brings one back.

use std::path::{Path, PathBuf};

use anyhow::Result;
use egui::{Align, Context, Label, Layout, Panel, RichText, Ui};
use trace_core::remote::Address;

use super::Window;
use super::comparison::Comparison;
use super::dialogs::Dialog;
use super::loading::Loading;
use super::saving::entry_name;
use super::session::Session;
use crate::command::{Action, Command, Export, WorkspaceCommand};
use crate::drawing::rows::trace_name;
use crate::system::terminal;
use crate::workspace::Notebook;
use crate::workspace::stored::{
    Abandoned, Autosave, EXTENSION, Origin, StoredComparison, StoredTrace, StoredViews, StoredWorkspace, last_workspace,
};

#[derive(Default)]
pub struct Workspaces {
    /// Where Save writes.
    pub file: Option<PathBuf>,
    /// The traces that this window read from that file, or last wrote into it.
    pub in_file: Vec<StoredTrace>,
    /// The workspace's traces that are not open, yet or at all. They are saved as they were read.
    pub awaited: Vec<StoredTrace>,
    /// Kept until there are two runs to compare.
    comparison: Option<StoredComparison>,
    /// Set while its traces are read: the one that then comes to the front.
    opening: Option<Option<Origin>>,
    settings_folder: Option<PathBuf>,
    autosave: Option<Autosave>,
    abandoned: Option<Abandoned>,
}

impl Workspaces {
    pub fn new(settings_file: Option<&Path>) -> Self {
        let settings_folder = settings_file.and_then(Path::parent).map(Path::to_owned);
        Self {
            abandoned: settings_folder.as_deref().and_then(Abandoned::find),
            autosave: settings_folder.clone().map(Autosave::start),
            settings_folder,
            ..Self::default()
        }
    }

    fn last(&self) -> Option<PathBuf> {
        self.settings_folder.as_deref().map(last_workspace)
    }

    /// File > Reopen last workspace brings it back.
    fn put_aside(&self, workspace: StoredWorkspace) -> Result<()> {
        let Some(folder) = self.settings_folder.as_ref().filter(|_| !workspace.traces.is_empty()) else {
            return Ok(());
        };
        workspace.write_private(&last_workspace(folder))
    }

    /// The bars that offer an abandoned workspace, and say which traces are missing.
    pub fn show(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        if let Some(abandoned) = &self.abandoned {
            let names: Vec<String> = abandoned.workspace.traces.iter().map(|trace| name_of(&trace.origin)).collect();
            let text = format!("Weft did not close properly. Restore the workspace with {}?", names.join(", "));
            let choice = show_bar(ui, "abandoned", &text, ["Restore", "Dismiss"]);
            commands.extend(choice.map(|restores| Command::Workspace(WorkspaceCommand::Recover(restores))));
        }
        if let Some(StoredTrace { origin, .. }) = self.awaited.first().filter(|_| self.opening.is_none()) {
            let others = Some(self.awaited.len() - 1).filter(|&count| count > 0);
            let name = name_of(origin) + &others.map(|count| format!(" (and {count} more)")).unwrap_or_default();
            let (text, verb, open) = match origin {
                Origin::Remote(address) => (
                    // The host comes first, since a long name is cut short.
                    format!(
                        "Connect to {} with ssh? The workspace has {name} on another machine, at {origin}",
                        Address::parse(Path::new(address)).as_ref().map_or("no host", Address::host)
                    ),
                    "Connect",
                    Command::Open(address.into()),
                ),
                _ => {
                    let text = format!(
                        "The workspace lacks {name}, and keeps its views and notes. It was looked for at {origin}"
                    );
                    (text, "Find it…", Action::OpenDialog.into())
                }
            };
            commands.extend(show_bar(ui, "missing", &text, [verb, "Forget it"]).map(|opens| match opens {
                true => open,
                false => Command::Workspace(WorkspaceCommand::Forget(origin.clone())),
            }));
        }
    }
}

/// On a click, returns whether it was on the first button.
fn show_bar(ui: &mut Ui, id: &'static str, text: &str, [first, second]: [&str; 2]) -> Option<bool> {
    let contents = |ui: &mut Ui| {
        let [second, first] = [second, first].map(|label| ui.button(label).clicked());
        let text = Label::new(RichText::new(text).color(ui.visuals().warn_fg_color)).truncate();
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(text));
        (first || second).then_some(first)
    };
    Panel::top(id)
        .exact_size(28.0)
        .show(ui, |ui| ui.with_layout(Layout::right_to_left(Align::Center), contents).inner)
        .inner
}

fn name_of(origin: &Origin) -> String {
    match origin {
        Origin::File(path) => trace_name(path),
        Origin::Sample(name) => name.clone(),
        Origin::Remote(address) => trace_name(Path::new(address.rsplit(':').next().unwrap_or(address))),
    }
}

impl Window {
    pub(super) fn origin(&self, path: &Path) -> Origin {
        Origin::of(path, &self.places.cache_folder)
    }

    pub(super) fn stored(&self) -> StoredWorkspace {
        let trace = |session: &Session| {
            let mut stored = StoredTrace::new(self.origin(&session.path), &session.workspace.notebook);
            (stored.aligned_clocks, stored.role) = (session.outline.clock_correction.is_some(), session.compared.role);
            let own = session.compared.put_aside.as_ref().unwrap_or(&session.workspace);
            stored.shown = Some(StoredViews::of(own, session.names()));
            stored.notes_are_kept = session.notes.has_kept(&session.workspace.notebook);
            stored
        };
        let profiles = self.profiles.iter().map(|tab| StoredTrace::new(self.origin(tab.path()), &Notebook::default()));
        let mut traces: Vec<StoredTrace> = self.sessions.iter().map(trace).chain(profiles).collect();
        let front = Some(self.current).filter(|&tab| tab < traces.len()).unwrap_or(0);
        traces.extend(self.workspaces.awaited.iter().cloned());
        let comparison = self.comparison.as_ref().map(|comparison| {
            let leader =
                self.sessions.get(front).filter(|it| it.compared.put_aside.is_some()).or(self.sessions.first());
            let shown = leader.map(|leader| StoredViews::of(&leader.workspace, leader.names()));
            StoredComparison { link: comparison.link.clone(), shown }
        });
        StoredWorkspace::new(traces, front, comparison.or_else(|| self.workspaces.comparison.clone()))
    }

    pub(super) fn autosave(&mut self) {
        let stored = self.stored();
        // Closing its last trace closes the workspace: the next trace must not be saved over it.
        self.workspaces.file.take_if(|_| stored.traces.is_empty());
        if let Some(autosave) = &mut self.workspaces.autosave {
            autosave.keep(stored);
        }
    }

    /// If it cannot be put aside, the autosave stays, and is offered at the next start.
    pub(super) fn close_workspace(&mut self) {
        self.sessions.iter_mut().for_each(Session::prepare_to_save);
        match self.workspaces.put_aside(self.stored()) {
            Ok(()) => self.workspaces.autosave.take().into_iter().for_each(Autosave::finish),
            Err(error) => terminal::warn(format!("{error:#}")),
        }
    }

    /// Closing a trace must not be the end of what was written on it, even if its notes cannot be kept.
    pub(super) fn keep_notes_of_closed_trace(&mut self) {
        let session = self.sessions.get_mut(self.current);
        let has_notes = session.is_some_and(|it| it.workspace.notebook.has_writing() && !it.keep_notes_now());
        if let Some(Err(error)) = has_notes.then(|| self.workspaces.put_aside(self.stored())) {
            terminal::warn(format!("{error:#}"));
        }
    }

    pub(super) fn ask_to_save_workspace(&mut self, context: &Context, asks_always: bool) {
        let Some(first) = self.stored().traces.into_iter().next() else {
            return self.tell("There is nothing to save", "Open a trace first.".to_owned());
        };
        if let Some(file) = self.workspaces.file.clone().filter(|_| !asks_always) {
            return self.apply(context, Command::Export(Export::Workspace, file));
        }
        let name = name_of(&first.origin);
        let name = Path::new(name.split(['.', '/']).next().unwrap_or_default()).with_extension(EXTENSION);
        // Beside the trace, the two move together.
        let beside = if let Origin::File(trace) = &first.origin { trace.with_file_name(name) } else { name };
        let path = self.workspaces.file.clone().unwrap_or_else(|| std::path::absolute(&beside).unwrap_or(beside));
        self.dialog = Some(Dialog::Save { export: Export::Workspace, path: path.display().to_string() });
    }

    pub(super) fn adopt_workspace_file(&mut self, path: &Path, traces: Vec<StoredTrace>) {
        (self.workspaces.file, self.workspaces.in_file) = (Some(path.to_owned()), traces);
        self.settings.remember(path);
        self.save_settings();
    }

    pub(super) fn open_last_workspace(&mut self) {
        match self.workspaces.last().filter(|file| file.exists()) {
            Some(file) => self.loading.push(Loading::waiting(file)),
            None => {
                self.tell("There is no last workspace", "One is kept whenever a window with a trace closes.".into())
            }
        }
    }

    pub(super) fn open_workspace(&mut self, context: &Context, path: &Path) -> Result<()> {
        self.restore(context, StoredWorkspace::read(path)?);
        if self.workspaces.last().as_deref() != Some(path) {
            self.adopt_workspace_file(path, self.workspaces.awaited.clone());
        }
        Ok(())
    }

    pub(super) fn apply_to_workspace(&mut self, context: &Context, command: WorkspaceCommand) {
        match command {
            WorkspaceCommand::Forget(origin) => {
                self.workspaces.awaited.retain(|trace| trace.origin != origin);
                self.workspaces.comparison.take_if(|_| self.workspaces.awaited.is_empty());
            }
            WorkspaceCommand::Recover(restores) => {
                let Some(abandoned) = self.workspaces.abandoned.take() else { return };
                if restores {
                    self.restore(context, abandoned.workspace.clone());
                    self.autosave();
                } else if let Err(error) = self.workspaces.put_aside(abandoned.workspace.clone()) {
                    return self.apply(context, Command::Report(format!("{error:#}")));
                }
                if let Some(autosave) = &self.workspaces.autosave {
                    autosave.discard(abandoned);
                }
            }
        }
    }

    /// It takes the place of what is open, which becomes the last workspace.
    fn restore(&mut self, context: &Context, stored: StoredWorkspace) {
        self.sessions.iter_mut().for_each(Session::prepare_to_save);
        if let Err(error) = self.workspaces.put_aside(self.stored()) {
            terminal::warn(format!("{error:#}"));
        }
        (self.sessions, self.profiles, self.tools, self.comparison) = Default::default();
        self.switch_to(context, 0);
        // A trace on another machine has no path here, and waits for a click.
        let present = stored.traces.iter().filter_map(|trace| {
            let path = trace.origin.path(&self.places.cache_folder).ok().filter(|path| path.exists())?;
            Some(Loading::waiting(path).aligning_clocks(trace.aligned_clocks))
        });
        self.loading.splice(..0, present.collect::<Vec<_>>());
        let workspaces = &mut self.workspaces;
        workspaces.opening = Some(stored.traces.get(stored.front).map(|trace| trace.origin.clone()));
        (workspaces.file, workspaces.awaited, workspaces.comparison) = (None, stored.traces, stored.comparison);
    }

    /// The place in `awaited` of a file that has been opened by either of these names. One that was missing is
    /// known by its name alone, wherever the user has found it.
    fn find_awaited(&self, paths: [&Path; 2]) -> Option<usize> {
        let (origins, awaited) = (paths.map(|path| self.origin(path)), &self.workspaces.awaited);
        let is_new = self.workspaces.opening.is_none() && self.sessions.iter().all(|open| open.path != paths[1]);
        let by_name = || awaited.iter().position(|it| is_new && name_of(&it.origin) == name_of(&origins[1]));
        awaited.iter().position(|it| origins.contains(&it.origin)).or_else(by_name)
    }

    pub(super) fn take_awaited(&mut self, paths: [&Path; 2]) -> Option<StoredTrace> {
        self.find_awaited(paths).map(|place| self.workspaces.awaited.remove(place))
    }

    /// Whether the trace that has been opened by these names is to get views that hold call paths.
    pub(super) fn needs_call_paths(&self, paths: [&Path; 2]) -> bool {
        let own = self.find_awaited(paths).and_then(|place| self.workspaces.awaited[place].shown.as_ref());
        let compared = self.workspaces.comparison.as_ref().and_then(|comparison| comparison.shown.as_ref());
        own.into_iter().chain(compared).any(StoredViews::has_call_paths)
            || self.sessions.iter().any(|open| open.path == paths[1] && open.has_call_paths())
    }

    pub(super) fn restore_session(&mut self, session: &mut Session, stored: &StoredTrace) {
        if let Some((workspace, misfits)) = stored.shown.as_ref().map(|shown| shown.to_workspace(session.names())) {
            session.swap_workspace(workspace);
            self.tell_misfits(&session.name(), misfits);
        }
        session.compared.role = stored.role;
        if let Some(file) = &self.workspaces.file {
            let name = entry_name(file, &self.origin(&session.path));
            session.workspace.notebook.add_new(&session.notes.seen_in(&name), &stored.notebook());
            session.notes.see_in(name, stored.notebook());
        } else if !(stored.notes_are_kept && session.notes.had_file()) {
            session.workspace.notebook.add_new(&Notebook::default(), &stored.notebook());
        }
        if stored.aligned_clocks && session.outline.clock_correction.is_none() {
            self.loading.push(Loading::waiting(session.path.clone()).aligning_clocks(true));
        }
    }

    fn tell_misfits(&mut self, trace: &str, misfits: Vec<String>) {
        misfits.iter().for_each(|misfit| self.tell("The workspace is open, but", format!("{trace}: {misfit}")));
    }

    /// For when nothing is being read.
    pub(super) fn finish_restoring(&mut self, context: &Context) {
        if let Some(front) = self.workspaces.opening.take() {
            let mut paths = self.sessions.iter().map(|it| &*it.path).chain(self.profiles.iter().map(|it| it.path()));
            let tab = paths.position(|path| Some(self.origin(path)) == front);
            self.switch_to(context, tab.unwrap_or(0));
        }
        let Some(StoredComparison { link, shown }) = self.workspaces.comparison.take_if(|_| self.sessions.len() > 1)
        else {
            return;
        };
        self.comparison = Some(Comparison::new(link));
        self.sessions.iter_mut().for_each(Session::enter_comparison);
        let leader = self.current.min(self.sessions.len() - 1);
        if let Some((workspace, misfits)) = shown.map(|shown| shown.to_workspace(self.sessions[leader].names())) {
            self.sessions[leader].compare_in(workspace);
            self.tell_misfits(&self.sessions[leader].name(), misfits);
        }
    }
}
