//! The window around the views. Its parts take what they need and emit commands, and `window::apply` carries those out
//! after each frame. No part knows of `window`, and `tests/layers.rs` keeps them free of circles.

#[cfg(target_arch = "wasm32")]
mod browser;
mod chooser;
mod comparison;
mod dialogs;
mod editor;
mod figures;
mod hand_off;
mod lab;
#[cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only a browser follows links"))]
mod link;
mod loading;
mod menu;
mod notice;
mod panels;
mod places;
mod session;
#[cfg(not(target_arch = "wasm32"))]
mod software;
mod tabs;
mod welcome;
mod widgets;
mod window;
mod workspaces;

pub use self::hand_off::HandOff;
pub use self::places::Places;
#[cfg(not(target_arch = "wasm32"))]
pub use self::software::Raster;
pub use self::window::Window;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use self::window::native::run;
