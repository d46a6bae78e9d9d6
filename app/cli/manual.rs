//! `weft man` and `weft completions`, for those who install by hand and for packages.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Command, ValueHint};
use clap_complete::Shell;

#[derive(clap::Args)]
pub struct ManArguments {
    /// The folder to write weft.1 into, with a page for each command
    #[arg(value_hint = ValueHint::DirPath)]
    folder: PathBuf,
}

#[derive(clap::Args)]
pub struct CompletionsArguments {
    shell: Shell,
}

pub fn write_pages(command: Command, arguments: &ManArguments) -> Result<()> {
    let folder = &arguments.folder;
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    written.with_context(|| folder.display().to_string())
}

pub fn print_completions(mut command: Command, arguments: &CompletionsArguments) -> Result<()> {
    // Through a buffer, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "weft", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
