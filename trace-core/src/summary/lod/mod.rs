//! Level of detail: a signal summed into pixels, at a cost that follows the pixels and not the records.

mod band;
mod blend;
mod cache;
mod canvas;
mod curve;
mod faint;
mod flags;
mod indexed;
mod overview;
mod paint;
mod pyramid;
mod slabs;
mod stack;
#[cfg(test)]
mod tests;
mod timeline;
mod usual;

pub use curve::{Curve, CurveColumn, CurveQuery, ValueExtent, ValueExtentQuery};
pub use flags::{Flag, FlagsQuery};
pub use indexed::{CategoriesQuery, Category, RowCountQuery, UsedRowsQuery};
pub(crate) use indexed::{Indexed, Reading};
pub use paint::{Colouring, Gradient, Rgb};
pub use timeline::{Bar, Highlight, PixelRule, Timeline, TimelineQuery};
pub use usual::UsualExtentQuery;
