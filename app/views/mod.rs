//! The views: a folder for each kind, and a line for it in [`VIEWS`].
//!
//! `common` has the `View` trait and the parts that views share. `panes` shows any view in the window, and `export`
//! draws any as a figure.

pub mod calls;
pub mod clusters;
pub mod common;
pub mod cube;
pub mod curve;
pub mod devices;
pub mod difference;
pub mod editor;
pub mod efficiency;
pub mod export;
pub mod filter;
pub mod findings;
pub mod glossary;
pub mod histogram;
pub mod iterations;
pub mod matrix;
pub mod messages;
pub mod opening;
pub mod openmp;
pub mod overview;
pub mod panes;
pub mod paraver;
pub mod profile;
pub mod report;
pub mod runs;
pub mod scaling;
pub mod slices;
pub mod tasks;
pub mod timeline;
pub mod tools;
pub mod waits;
pub mod what_if;

use self::common::preset::{Preset, Section};
use self::common::view::Class;
use crate::workspace::AnyOptions;

pub use self::common::scales::Scales;
pub use self::common::scene::{Pointer, Scene, Selected};
pub use self::common::sight::RowLayouts;
pub use self::common::{details, figure_menu, widgets};

/// Every kind of view. Within each section of the sidebar, their presets come in this order.
pub static VIEWS: &[Class] = &[
    Class::of::<calls::CallsView>(),
    Class::of::<timeline::TimelineView>(),
    Class::of::<curve::CurveView>(),
    Class::of::<profile::ProfileView>(),
    Class::of::<matrix::MatrixView>(),
    Class::of::<histogram::HistogramView>(),
    Class::of::<findings::FindingsView>(),
    Class::of::<efficiency::EfficiencyView>(),
    Class::of::<clusters::ClustersView>(),
    Class::of::<what_if::WhatIfView>(),
    Class::of::<waits::WaitsView>(),
    Class::of::<openmp::OpenMpView>(),
    Class::of::<messages::MessagesView>(),
    Class::of::<iterations::IterationsView>(),
    Class::of::<tasks::TasksView>(),
    Class::of::<devices::DevicesView>(),
    Class::of::<slices::SlicesView>(),
];

pub fn class_of(options: &AnyOptions) -> &'static Class {
    VIEWS.iter().find(|class| (class.holds)(options)).expect("every kind of view is listed in VIEWS")
}

pub fn presets_in(section: Section) -> impl Iterator<Item = &'static Preset> {
    VIEWS.iter().flat_map(|class| class.presets).filter(move |preset| preset.section == section)
}

pub fn presets() -> impl Iterator<Item = &'static Preset> {
    Section::ALL.into_iter().flat_map(presets_in)
}

pub fn preset_named(name: &str) -> Option<&'static Preset> {
    presets().find(|preset| preset.name == name)
}

#[test]
fn no_name_is_taken_twice() {
    let kinds: Vec<&str> = VIEWS.iter().map(|class| class.name).collect();
    for mut names in [kinds, presets().map(|it| it.name).collect(), presets().map(|it| it.title).collect()] {
        names.sort_unstable();
        assert!(names.array_windows().all(|[one, next]| one != next), "{names:?}");
    }
}
