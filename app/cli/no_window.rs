//! Stands in for `window.rs` in a build without the feature `window`.

use std::path::PathBuf;

use anyhow::Result;

use crate::command::Command;
use crate::workspace::Clocks;

pub const HOW_TO_GET_IT: &str = "this Weft was built without it.\n\
    Build it again without --no-default-features, or run `weft HOST:PATH` on your own machine to see a trace that is here.";

pub struct Launcher;

impl Launcher {
    pub fn new(_answers_cube: bool) -> Result<Self> {
        Ok(Self)
    }

    pub fn open(self, _paths: &[PathBuf], _clocks: Clocks, _then: Vec<Command>) -> Result<(), String> {
        Err(HOW_TO_GET_IT.to_owned())
    }
}
