//! The bars that offer an abandoned workspace, and say which traces are missing.

use std::path::Path;

use egui::{Align, Label, Layout, Panel, RichText, Ui};
use trace_core::remote::Address;

use super::{Workspaces, name_of};
use crate::command::{Action, Command, WorkspaceCommand};
use crate::stored::{Origin, StoredTrace};

impl Workspaces {
    pub fn show(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        if let Some(abandoned) = &self.abandoned {
            let names: Vec<String> = abandoned.workspace.traces.iter().map(|trace| name_of(&trace.origin)).collect();
            let text = format!("Weft did not close properly. Restore the workspace with {}?", names.join(", "));
            let choice = show_bar(ui, "abandoned", &text, ["Restore", "Dismiss"]);
            commands.extend(choice.map(|restores| Command::Workspace(WorkspaceCommand::Recover(restores))));
        }
        if let Some(StoredTrace { origin, .. }) = self.unopened.first().filter(|_| self.opening.is_none()) {
            let others = Some(self.unopened.len() - 1).filter(|&count| count > 0);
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
                false => Command::Workspace(WorkspaceCommand::ForgetMissing),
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
