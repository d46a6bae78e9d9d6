//! The window around the views. Its parts take what they need and emit commands, and `window::apply` carries those out
//! after each frame. No part knows of `window`, and `tests/layers.rs` keeps them free of circles.

mod comparison;
mod dialogs;
mod editor;
mod figures;
mod hand_off;
mod lab;
mod loading;
mod menu;
mod notice;
mod panels;
mod places;
mod session;
mod software;
mod tabs;
mod welcome;
mod widgets;
mod window;
mod workspaces;

pub use self::hand_off::HandOff;
pub use self::places::Places;
pub use self::software::Raster;
pub use self::window::Window;
pub(crate) use self::window::native::run;
