//! The columnar `.weft` file: how it is laid out, written and read.

mod blocks;
mod cached;
mod codec;
mod file;
mod index;
mod layout;
mod logs;
mod reader;
mod retime;
mod segment;
mod shelf;
#[cfg(test)]
mod tests;
mod version_1;
mod writer;

pub(crate) use cached::cached;
pub(crate) use codec::{ColumnReader, ColumnWriter, accumulate, differences};
pub(crate) use layout::is_store;
pub(crate) use logs::{Describe, Interpreter, Origin};
pub(crate) use reader::Store;
pub(crate) use retime::retime;
#[cfg(test)]
pub(crate) use shelf::LeastRecords;
pub(crate) use shelf::{Block, Shelf, Shelved, Shelving};
pub(crate) use writer::{Draft, import, open_on_all};
