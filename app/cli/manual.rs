//! `weft man` and `weft completions`, for those who install by hand and for packages.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Command, ValueHint};
use clap_complete::Shell;
use trace_core::output::{Content, Inputs, Output};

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
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let mut command = command.disable_help_subcommand(true);
    command.build();
    write_with_subcommands(&command, folder)
}

fn write_with_subcommands(command: &Command, folder: &Path) -> Result<()> {
    let (page, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render(&mut text)?;
    Output::write(&folder.join(page.get_filename()), Content::Other, &Inputs::default(), text)?;
    command.get_subcommands().try_for_each(|subcommand| write_with_subcommands(subcommand, folder))
}

pub fn print_completions(mut command: Command, arguments: &CompletionsArguments) -> Result<()> {
    // Through a buffer, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "weft", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
