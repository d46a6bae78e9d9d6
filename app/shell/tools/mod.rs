//! The tabs that work on what is open in other tabs: the scaling of all runs, and the filter for one.

mod filter;
mod run_list;
mod scaling;
mod source;
mod table;

use egui::Ui;

pub use self::filter::FilterTab;
pub use self::scaling::ScalingTab;
pub use self::source::Source;
use crate::command::{Command, Export};

pub enum Tool {
    Scaling(Box<ScalingTab>),
    Filter(Box<FilterTab>),
}

impl Tool {
    pub fn name(&self) -> String {
        (if let Self::Scaling(_) = self { "Scaling" } else { "Filter" }).to_owned()
    }

    pub fn is_busy(&self) -> bool {
        match self {
            Self::Scaling(tab) => tab.is_busy(),
            Self::Filter(tab) => tab.is_busy(),
        }
    }
}

/// Asks for a file's name, and suggests one in the current folder.
fn save_as(export: Export, stem: &str) -> Command {
    let path = std::env::current_dir().unwrap_or_default().join(stem).with_extension(export.extension());
    Command::SaveAs(export, path.display().to_string())
}

/// Fills a tab that has nothing to show, with the reason.
fn explain(ui: &mut Ui, reason: &str) {
    ui.vertical_centered(|ui| {
        ui.add_space(ui.available_height() * 0.4);
        ui.set_max_width(520.0_f32.min(ui.available_width()));
        ui.label(reason);
    });
}
