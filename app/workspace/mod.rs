//! What the user has set up, as plain data. Textures, answers and threads live in `shell::Session` and the views.

mod analyses;
mod comparison;
mod contents;
mod dock;
mod excursion;
mod gallery;
mod notebook;
mod numbering;
mod paraver;
mod place;
mod presets;
pub mod settings;
pub mod stored;
mod trail;
mod view;
mod zoom;

pub use analyses::{
    ANALYSES, AnalysisView, IterationsView, MessagesView, OpenMpView, Processes, WaitsView, lacks_parallel_calls,
};
pub use comparison::{Link, LinkBy, Role};
pub use contents::{Pick, Workspace};
pub use dock::Dock;
pub use excursion::Excursion;
pub use gallery::GALLERY;
pub use notebook::{Bookmark, Notebook};
pub use numbering::{Named, Names, Numbering};
pub use paraver::is_cfg;
pub use place::Place;
pub use presets::{PRESETS, Preset};
pub use trail::Trail;
pub use view::{
    CallsView, CurveView, HistogramView, MatrixMeasure, MatrixView, Paint, ProfileView, Statistic, TimelineView, View,
    ViewId, ViewKind,
};
pub use zoom::{Viewport, Zoom};

/// Of a workspace's file.
pub const EXTENSION: &str = "weftspace";
