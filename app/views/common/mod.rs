//! What the views are made of: the trait that each implements, what it is given, and the parts that several share.

pub mod amounts;
pub mod asker;
pub mod columns;
pub mod details;
pub mod figure;
pub mod figure_menu;
pub mod gestures;
pub mod legend;
pub mod overlays;
pub mod preset;
pub mod scales;
pub mod scene;
pub mod sight;
pub mod signal_editor;
pub mod swatches;
pub mod table;
pub mod view;
pub mod widgets;
