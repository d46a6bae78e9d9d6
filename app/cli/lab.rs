//! `weft lab`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use trace_core::Trace;
use trace_core::model::units;
use trace_core::text::one_line;

use super::bad_usage;
use crate::labs::{BUNDLED, Bundled, Lab, check};
use crate::system::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the bundled labs; `weft --lab NAME` opens one
    List,
    /// Report a lab's faults by file and line, and work out every answer
    Check {
        /// A lab's folder, or the name of a bundled lab
        #[arg(value_name = "DIR")]
        lab: PathBuf,
        /// Try the steps that are on the student's trace with this one
        #[arg(long, value_name = "TRACE")]
        trace: Option<PathBuf>,
    },
    /// Write a bundled lab into a folder, as a start for your own
    Copy {
        #[arg(value_parser = PossibleValuesParser::new(BUNDLED.iter().map(|lab| lab.name)))]
        name: String,
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let print = |line: &str| terminal::print(one_line(line));
    match &arguments.command {
        Command::List => {
            BUNDLED.iter().try_for_each(|lab| print(&format!("{:<8} {}. {}", lab.name, lab.title(), lab.about)))?
        }
        Command::Check { lab, trace } => {
            let (lab, trace) = (Lab::find(lab)?, trace.as_deref().map(Trace::locate).transpose()?);
            let (lines, outcome) = check::check(&lab, Trace::cache_folder(), trace.as_deref());
            lines.iter().try_for_each(|line| print(line))?;
            outcome?;
            print(&format!("{}: {}, and no faults", lab.title, units::counted(lines.len() as u64, "step")))?
        }
        Command::Copy { name, folder } => {
            Bundled::named(name).ok_or_else(|| bad_usage("there is no such lab"))?.copy_to(folder)?;
            print(&format!("Wrote {}", folder.join("lab.md").display()))?
        }
    }
    Ok(())
}
