//! `weft lab`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use trace_core::model::units;
use trace_core::output::{Content, Inputs, Output};
use trace_core::text::one_line;
use trace_core::{Trace, fs};

use super::bad_usage;
use crate::labs::class::Class;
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
        /// A lab's folder or .zip, or the name of a bundled lab
        #[arg(value_name = "DIR")]
        lab: PathBuf,
        /// Try the steps that are on the student's trace with this one
        #[arg(long, value_name = "TRACE")]
        trace: Option<PathBuf>,
        /// The same for the student's trace after the change
        #[arg(long, value_name = "TRACE")]
        trace_after: Option<PathBuf>,
    },
    /// Turn a folder of hand-ins into a table of points, as CSV
    Mark(Marking),
    /// Write a bundled lab into a folder or a .zip, as a start for your own
    Copy {
        #[arg(value_parser = PossibleValuesParser::new(BUNDLED.iter().map(|lab| lab.name)))]
        name: String,
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(clap::Args)]
struct Marking {
    /// The folder with the students' pages
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write the table into this file, and do not print it
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    /// Also write the free text as a page, question by question
    #[arg(long, value_name = "FILE.html")]
    texts: Option<PathBuf>,
    /// Give points only for answers that were right at the first try
    #[arg(long)]
    first_try: bool,
}

fn mark(Marking { folder, output, texts, first_try }: &Marking) -> Result<()> {
    let outputs: Vec<PathBuf> = output.iter().chain(texts).filter_map(|path| fs::canonicalize(path).ok()).collect();
    let class = Class::read(folder, &outputs)?;
    let inputs = class.entries.iter().fold(Inputs::default(), |all, entry| all.with_file(&entry.path));
    texts.iter().try_for_each(|path| Output::write(path, Content::Other, &inputs, class.texts()))?;
    let table = class.to_csv(*first_try)?;
    match output {
        // Without the mark, Excel takes the students' names for another encoding.
        Some(path) => Output::write(path, Content::Other, &inputs, format!("\u{feff}{table}"))?,
        None => terminal::print(table.trim_end())?,
    }
    let noted = class.entries.iter().filter(|entry| !entry.note.is_empty());
    noted.for_each(|entry| terminal::warn(one_line(&format!("{}: {}", entry.file, entry.note))));
    Ok(())
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let print = |line: &str| terminal::print(one_line(line));
    match &arguments.command {
        Command::List => {
            BUNDLED.iter().try_for_each(|lab| print(&format!("{:<8} {}. {}", lab.name, lab.title(), lab.about)))?
        }
        Command::Mark(marking) => mark(marking)?,
        Command::Check { lab, trace, trace_after } => {
            let lab = Lab::find(lab, &Trace::cache_folder())?;
            let [first, changed] = [trace, trace_after].map(|it| it.as_deref().map(Trace::locate).transpose());
            let (lines, outcome) = check::check(&lab, Trace::cache_folder(), &[first?, changed?]);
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
