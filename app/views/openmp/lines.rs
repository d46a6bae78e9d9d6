//! The lines of the table: serial time with its profile, and the regions with their loops.

use trace_core::model::units;
use trace_core::query::{RegionCost, Regions, SerialPath, Stretch};

use super::options::OpenMpView;
use super::words::{self, time};

#[derive(Clone, Copy)]
pub enum Line<'a> {
    Serial { all: &'a Regions, is_open: bool },
    Path { all: &'a Regions, path: &'a SerialPath },
    Region { region: &'a RegionCost, is_open: bool },
    Loop { region: &'a RegionCost, own: &'a RegionCost },
}

pub fn lines<'a>(all: &'a Regions, view: &OpenMpView) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    if all.serial_ns > 0 {
        lines.push(Line::Serial { all, is_open: view.shows_serial_profile });
        let paths = all.serial.paths.iter().filter(|_| view.shows_serial_profile);
        lines.extend(paths.map(|path| Line::Path { all, path }));
    }
    for (rank, region) in all.regions.iter().enumerate() {
        // The first region starts unfolded, unless that would say nothing new or push the others out of sight.
        let starts_open = rank == 0 && (2..=6).contains(&region.loops.len());
        let is_open = view.unfolded.get(&region.name).copied().unwrap_or(starts_open);
        lines.push(Line::Region { region, is_open });
        lines.extend(region.loops.iter().filter(|_| is_open).map(|own| Line::Loop { region, own }));
    }
    lines
}

impl<'a> Line<'a> {
    pub fn name(self) -> String {
        match self {
            Self::Serial { .. } => "Serial time".to_owned(),
            Self::Path { path, .. } => words::path_name(path),
            Self::Region { region, .. } => region.name.clone(),
            Self::Loop { own, .. } => words::loop_name(own),
        }
    }

    pub fn cost(self) -> Option<&'a RegionCost> {
        match self {
            Self::Region { region: cost, .. } | Self::Loop { own: cost, .. } => Some(cost),
            _ => None,
        }
    }

    /// Whether it is unfolded, if there are lines beneath it.
    pub fn is_open(self) -> Option<bool> {
        match self {
            Self::Serial { is_open, .. } | Self::Region { is_open, .. } => Some(is_open),
            _ => None,
        }
    }

    pub fn elapsed_ns(self) -> u64 {
        match self {
            Self::Serial { all, .. } => all.serial_ns,
            Self::Path { path, .. } => path.total_ns,
            Self::Region { region: cost, .. } | Self::Loop { own: cost, .. } => cost.elapsed_ns,
        }
    }

    pub fn remark(self) -> String {
        let of_serial = |all: &Regions, ns: u64| units::percent(ns as f64 / all.serial_ns.max(1) as f64);
        match self {
            Self::Serial { all, .. } => format!("{} computing", of_serial(all, all.serial.working_ns)),
            Self::Path { all, path } => {
                format!("{}, {} of serial time", time(path.total_ns), of_serial(all, path.total_ns))
            }
            _ => self.cost().and_then(words::main_cause).unwrap_or_default(),
        }
    }

    pub fn about(self) -> String {
        match self {
            Self::Serial { .. } => format!("{}.\nClick for what the master does in it.", words::SERIAL),
            Self::Path { path, .. } => {
                let names: Vec<&str> = path.callers.iter().chain([&path.name]).map(String::as_str).collect();
                format!("{}\n{} outside regions, without what it calls", names.join(" > "), time(path.total_ns))
            }
            Self::Region { region, .. } => {
                format!("{}\nClick for its loops and its histogram.", words::details(region))
            }
            Self::Loop { own, .. } => {
                format!("The stretch up to one of the region's barriers.\n{}", words::details(own))
            }
        }
    }

    /// Its worst instance, or its longest stretch.
    pub fn worst(self) -> Option<Stretch> {
        match self {
            Self::Serial { all, .. } => all.serial.longest,
            Self::Path { path, .. } => Some(path.longest),
            _ => self.cost().map(|cost| cost.worst),
        }
    }

    /// What [`OpenMpView::chosen`] holds while this line is chosen.
    fn key(self) -> Option<(&'a str, Option<&'a str>)> {
        match self {
            Self::Region { region, .. } => Some((&region.name, None)),
            Self::Loop { region, own } => Some((&region.name, Some(&own.name))),
            _ => None,
        }
    }

    pub fn is_chosen(self, view: &OpenMpView) -> bool {
        view.chosen.as_ref().is_some_and(|(region, own)| self.key() == Some((region, own.as_deref())))
    }

    /// A click chooses a line and unfolds it, and a second one undoes both.
    pub fn click(self, view: &mut OpenMpView) {
        let chooses = !self.is_chosen(view);
        view.chosen = self.key().filter(|_| chooses).map(|(region, own)| (region.to_owned(), own.map(str::to_owned)));
        match self {
            Self::Serial { is_open, .. } => view.shows_serial_profile = !is_open,
            Self::Region { region, .. } => _ = view.unfolded.insert(region.name.clone(), chooses),
            _ => {}
        }
    }
}
