//! `weft lab`

use std::path::PathBuf;

use anyhow::Result;

use crate::lab::Lab;

#[derive(clap::Args)]
pub struct Arguments {
    lab: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    Lab::find(&arguments.lab).map(drop)
}
