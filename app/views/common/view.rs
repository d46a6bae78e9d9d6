//! The trait that every view implements.

use std::any::Any;

use egui::Ui;
use serde::Serialize;
use serde::de::DeserializeOwned;
use trace_core::model::Outline;
use trace_core::query::{Query, ValueExtent};

use super::asker::Fetched;
use super::figure::Figure;
use super::legend::Legend;
use super::preset::Preset;
use super::scene::Scene;
use super::sight::Sight;
use super::signal_editor::SignalEditor;
use crate::drawing::rows::RowLayout;
use crate::jobs::worker::Slot;
use crate::workspace::{AnyOptions, Options, ViewId};

/// What a view is of, which decides what it is given to work with.
pub trait Subject {
    /// In the window.
    type Scene<'a>;
    /// For a figure.
    type Sight<'a>;
}

/// The subject of a view of one trace.
pub struct OneRun;

impl Subject for OneRun {
    type Scene<'a> = Scene<'a>;
    type Sight<'a> = Sight<'a>;
}

/// A kind of view. The type that implements it holds the view's options, and serde gives their form in a workspace.
///
/// A view builds its queries in one place, by custom a method `fetch` that takes a [`Sight`]. Both [`Self::show`] and
/// [`Self::figure`] call that, and lay the answers out with the same code.
pub trait View<S: Subject = OneRun>: Options + Serialize + DeserializeOwned {
    /// What a workspace's file calls this kind of view. Once released, it must never change.
    const NAME: &'static str;

    /// The ready-made views of this kind, for the sidebar, the menus, labs and `--view`.
    const PRESETS: &'static [Preset] = &[];

    type Pane: Pane + Default;

    /// Draws the view in the window, and handles the pointer. What it changes in `self` is applied after the frame.
    /// If it returns no answer, the room that it has left says so.
    fn show(&mut self, pane: &mut Self::Pane, ui: &mut Ui, id: ViewId, scene: &mut S::Scene<'_>) -> Fetched<()>;

    /// Draws the view into the figure's body, and returns a remark for the heading.
    fn figure(&self, pane: &mut Self::Pane, sight: &mut S::Sight<'_>, figure: &mut Figure) -> Fetched<String>;

    /// Fills the right of the view's tab bar, from right to left.
    fn caption(&mut self, _pane: &Self::Pane, _ui: &mut Ui, _id: ViewId, _scene: &mut S::Scene<'_>) {}

    /// Fills the view editor.
    fn edit(&mut self, ui: &mut Ui, _signals: &SignalEditor) {
        ui.weak("This view has all its options along its top.");
    }
}

/// What a view holds while it is open, and does not save: its slots with their answers, pictures, and what is folded.
pub trait Pane: Any {
    fn legend(&self) -> Option<Legend> {
        None
    }

    /// The ends of the colour scale as it is shown, which in a comparison spans all the runs.
    fn colour_scale(&self) -> Option<ValueExtent> {
        None
    }

    /// Starts fitting the colour scale to the values in sight.
    fn fit_colour_scale(&mut self) {}

    /// The lanes of threads that the view had in the last frame, and their height together.
    fn rows(&self) -> Option<&(RowLayout, f32)> {
        None
    }

    /// The file that a tool writes for another program, such as a Score-P filter.
    fn to_text(&self) -> Option<String> {
        None
    }

    /// What the view shows, as a CSV file.
    fn to_csv(&self, _outline: &Outline) -> Option<anyhow::Result<Vec<u8>>> {
        None
    }
}

/// A view that asks one query needs no other pane.
impl<Q: Query + 'static, T: 'static> Pane for Slot<Q, T> {}

/// A [`View`] without its type, so that the kinds can be listed. Its functions take only options that it `holds`.
pub struct Class<S: Subject = OneRun> {
    pub name: &'static str,
    pub presets: &'static [Preset],
    pub has_options: bool,
    pub holds: fn(&AnyOptions) -> bool,
    pub saved: fn(&AnyOptions) -> &dyn erased_serde::Serialize,
    pub read: fn(&mut dyn erased_serde::Deserializer) -> erased_serde::Result<AnyOptions>,
    pub show: InWindow<S, Fetched<()>>,
    pub caption: InWindow<S, ()>,
    pub figure: fn(&AnyOptions, &mut S::Sight<'_>, &mut Figure) -> Fetched<String>,
    pub edit: fn(&mut AnyOptions, &mut Ui, &SignalEditor),
}

pub type InWindow<S, T> = fn(&mut AnyOptions, &mut AnyPane, &mut Ui, ViewId, &mut <S as Subject>::Scene<'_>) -> T;

const OTHER_CLASS: &str = "a class is given only the options that it holds";

impl<S: Subject> Class<S> {
    pub const fn of<V: View<S>>() -> Self {
        Self {
            name: V::NAME,
            presets: V::PRESETS,
            has_options: size_of::<V>() > 0,
            holds: |options| options.get::<V>().is_some(),
            saved: |options| options.get::<V>().expect(OTHER_CLASS),
            read: |file| Ok(erased_serde::deserialize::<V>(file)?.into()),
            show: |options, pane, ui, id, scene| {
                options.get_mut::<V>().expect(OTHER_CLASS).show(pane.of_type(), ui, id, scene)
            },
            caption: |options, pane, ui, id, scene| {
                options.get_mut::<V>().expect(OTHER_CLASS).caption(pane.of_type(), ui, id, scene)
            },
            figure: |options, sight, figure| {
                options.get::<V>().expect(OTHER_CLASS).figure(&mut V::Pane::default(), sight, figure)
            },
            edit: |options, ui, signals| options.get_mut::<V>().expect(OTHER_CLASS).edit(ui, signals),
        }
    }
}

/// The pane of a view of any kind. It is empty until the view is first shown.
#[derive(Default)]
pub struct AnyPane(pub Option<Box<dyn Pane>>);

impl AnyPane {
    /// A view that has been turned into another kind starts afresh.
    fn of_type<P: Pane + Default>(&mut self) -> &mut P {
        self.0.take_if(|pane| !(&**pane as &dyn Any).is::<P>());
        let pane: &mut dyn Any = &mut **self.0.get_or_insert_with(|| Box::new(P::default()));
        pane.downcast_mut().expect("a pane of another type has just been dropped")
    }
}
