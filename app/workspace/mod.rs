//! What the user has set up, as plain data. Textures, answers and threads live in `shell::Session` and the views.

mod clocks;
mod comparison;
mod contents;
mod detour;
mod dock;
mod notebook;
mod numbering;
mod pick;
mod place;
pub mod saved;
pub mod settings;
mod trail;
mod view;
mod zoom;

pub use clocks::Clocks;
pub use comparison::{InSeries, Link, LinkBy, Region, Role};
pub use contents::Workspace;
pub use detour::Detour;
pub use dock::Dock;
pub use notebook::{Bookmark, Notebook};
pub use numbering::{Named, Names, Numbering, Renumbering};
pub use pick::Pick;
pub use place::Place;
pub use trail::Trail;
pub use view::{AnyOptions, Options, Placement, Topic, ViewId, ViewSetup};
pub use zoom::{Viewport, Zoom};

/// Of a workspace's file.
pub const EXTENSION: &str = "weftspace";
