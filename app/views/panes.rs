//! Shows a view of any kind in the window.

use std::collections::HashMap;

use egui::Ui;

use super::class_of;
use super::common::figure_menu;
use super::common::scene::{Pointer, Scene};
use super::common::view::{AnyPane, InWindow, OneRun, Pane};
use crate::command::Command;
use crate::workspace::{ViewId, ViewSetup};

/// What the views of one trace hold while they are open.
#[derive(Default)]
pub struct Panes(HashMap<ViewId, AnyPane>);

impl Panes {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &ViewSetup, scene: &mut Scene) {
        ui.painter().rect_filled(ui.max_rect(), 0.0, scene.colours.canvas);
        if ui.rect_contains_pointer(ui.max_rect()) {
            scene.next_pointer = Some(Pointer { view: id, at: None });
        }
        if view.options.needs_wait_analysis() && !scene.shows_analysed(ui, ui.max_rect()) {
            return;
        }
        if !view.options.takes_right_clicks() {
            figure_menu::offer(ui, id, scene.commands);
        }
        if let Err(no_answer) = self.run(class_of(&view.options).show, ui, id, view, scene) {
            no_answer.show(ui, ui.available_rect_before_wrap());
        }
    }

    /// Fills the right of the view's tab bar, from right to left.
    pub fn show_caption(&mut self, ui: &mut Ui, id: ViewId, view: &ViewSetup, scene: &mut Scene) {
        self.run(class_of(&view.options).caption, ui, id, view, scene);
    }

    /// The view works on a copy of its options, and a change to that becomes a command.
    fn run<T>(&mut self, part: InWindow<OneRun, T>, ui: &mut Ui, id: ViewId, view: &ViewSetup, scene: &mut Scene) -> T {
        let mut options = view.options.clone();
        let outcome = part(&mut options, self.0.entry(id).or_default(), ui, id, scene);
        if options != view.options {
            scene.commands.push(Command::Edit(id, options));
        }
        outcome
    }

    /// A view has a pane once it has been shown.
    pub fn get(&self, id: ViewId) -> Option<&dyn Pane> {
        self.0.get(&id)?.0.as_deref()
    }

    pub fn get_mut(&mut self, id: ViewId) -> Option<&mut dyn Pane> {
        self.0.get_mut(&id)?.0.as_deref_mut()
    }

    pub fn forget(&mut self, id: ViewId) {
        self.0.remove(&id);
    }
}
