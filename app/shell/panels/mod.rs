//! What surrounds the views of one trace. Each panel sees a `Scene`, as a view does, and emits commands.

pub mod dock;
mod hidden;
pub mod inspector;
pub mod legends;
pub mod notes;
pub mod sidebar;
pub mod source_bar;
pub mod source_code;
pub mod status_bar;
pub mod trail_bar;

pub use self::hidden::Hidden;
