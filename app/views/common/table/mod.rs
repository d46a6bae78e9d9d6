//! The one table, which is also every list and tree.
//!
//! A view describes its table once. [`Table::show`] then puts it in the window, where it scrolls and takes clicks, and
//! [`Table::draw`] puts it in a figure. Both paint with `paint`, and make only the rows and cells that are in sight.

mod figure;
mod model;
mod paint;
#[cfg(test)]
mod tests;
mod window;

pub use self::model::{Cell, Column, Ink, Row, Table};
pub use self::paint::INDENT;
pub use self::window::{ROW_HEIGHT, Touch};
