//! `weft cache`

use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use indicatif::HumanDuration;
use serde::Serialize;
use trace_core::model::units;
use trace_core::{Cache, CachedStore, Trace};

use super::report::{Format, Page};
use crate::jobs::clock;

#[derive(clap::Args)]
pub struct Arguments {
    /// Remove the stores; each trace is imported again when it is next opened
    #[arg(long)]
    clear: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    folder: String,
    /// With what is kept beside the stores.
    bytes: u64,
    /// With `cleared`, those that were removed.
    stores: Vec<Listed>,
    cleared: bool,
}

#[derive(Serialize)]
struct Listed {
    source: Option<String>,
    store: String,
    bytes: u64,
    last_used_unix_s: u64,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (folder, cache) = (Trace::cache_folder().display().to_string(), Cache::at(Trace::cache_folder()));
    let stores: Vec<Listed> = cache.stores()?.iter().map(listed).collect();
    let bytes = cache.bytes()?;
    if arguments.clear {
        cache.clear()?;
    }
    let report = Report { folder, bytes, stores, cleared: arguments.clear };

    let mut page = Page::default();
    if !report.stores.is_empty() {
        page.table(
            [["Trace", "Size", "Last used"].map(str::to_owned)].into_iter().chain(report.stores.iter().map(row)),
        );
    }
    let (count, size) = (units::counted(report.stores.len() as u64, "store"), units::bytes(report.bytes as f64));
    page.paragraph([format!(
        "{count}, {size}, {} {}",
        if report.cleared { "removed from" } else { "in" },
        report.folder
    )]);
    arguments.format.print_page(&report, page)
}

fn listed(store: &CachedStore) -> Listed {
    Listed {
        source: store.source().map(|path| path.display().to_string()),
        store: store.path.display().to_string(),
        bytes: store.bytes,
        last_used_unix_s: store.last_used.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
    }
}

fn row(store: &Listed) -> [String; 3] {
    let age = clock::age_of(UNIX_EPOCH).saturating_sub(Duration::from_secs(store.last_used_unix_s));
    [
        store.source.clone().unwrap_or_else(|| format!("unknown ({})", store.store)),
        units::bytes(store.bytes as f64),
        format!("{} ago", HumanDuration(age)),
    ]
}
