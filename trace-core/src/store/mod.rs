//! The columnar `.weft` file: how it is laid out, written, read and cached.

mod blocks;
pub(crate) mod cache;
mod codec;
mod file;
mod index;
mod layout;
mod reader;
mod retime;
mod segment;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use layout::is_store;
pub(crate) use reader::Store;
pub(crate) use retime::retime;
pub(crate) use writer::import;
