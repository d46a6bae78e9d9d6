//! The window, used as a person would. These tests also write `screenshots/`.

mod driver;
mod inspecting;
mod opening;
mod zooming;
