//! What Weft uses of the machine that it runs on: the terminal, its own files, remote hosts and the bundled samples.

pub mod hosts;
pub mod inputs;
pub mod merge;
pub mod own_files;
pub mod samples;
pub mod terminal;
