//! The window without a GPU. A software graphics driver takes some 200 ms for a frame on two cores, since it runs a
//! shader for every pixel of every layer. egui's shapes are mostly flat, so filling them directly takes a few.

mod event_loop;
mod raster;
mod triangle;

pub(super) use self::event_loop::{Application, run};
pub use self::raster::Raster;
