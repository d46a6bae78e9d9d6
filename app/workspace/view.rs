//! A view as a workspace holds it: a title, a zoom, and options whose type only the view itself knows.

use std::any::Any;
use std::cell::Cell;
use std::fmt::Debug;
use std::ops::{Deref, DerefMut};

use trace_core::cfg::Config;
use trace_core::signal::Signal;

use super::numbering::{Numbering, Renumbering};
use super::zoom::Zoom;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ViewId(pub u32);

impl ViewId {
    /// Stands for the tool in sight, of which there is one at most, and which belongs to no trace.
    pub const TOOL: Self = Self(u32::MAX);
}

#[derive(Clone, Debug)]
pub struct ViewSetup {
    pub title: String,
    pub options: AnyOptions,
    /// Set while the view is unlinked from the shared zoom.
    pub own_zoom: Option<Zoom>,
}

impl ViewSetup {
    pub fn new(title: &str, options: impl Into<AnyOptions>) -> Self {
        Self { title: title.to_owned(), options: options.into(), own_zoom: None }
    }
}

/// Where a view goes when the dock is arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// In the tabs at the top, which functions, MPI calls and states share.
    TopTabs,
    /// In a row of its own, below those.
    Row,
    LowRow,
    /// In the tabs of the tables, at the bottom.
    TableTabs,
    BesideTables,
}

/// A part of the glossary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Diagnosis,
    Waiting,
    Efficiency,
    Computation,
    Messages,
    Threads,
    Gpus,
}

impl Topic {
    pub const ALL: [Self; 7] = [
        Self::Diagnosis,
        Self::Waiting,
        Self::Efficiency,
        Self::Computation,
        Self::Messages,
        Self::Threads,
        Self::Gpus,
    ];

    pub fn title(self) -> &'static str {
        ["The diagnosis", "Waiting", "Efficiency", "Computation", "Messages", "Threads and tasks", "GPUs"]
            [self as usize]
    }
}

/// What the user has chosen in a view, and all that shared code may ask about that. The defaults suit a plain table.
pub trait Options: Any + Debug + Send + Sync + CloneAndCompare {
    /// The signal of a view that shows one over time.
    fn signal(&self) -> Option<&Signal> {
        None
    }

    /// Whether its horizontal axis is time.
    fn runs_in_time(&self) -> bool {
        self.signal().is_some()
    }

    /// Whether it shows its signal's values as amounts on a colour scale.
    fn has_colour_scale(&self) -> bool {
        false
    }

    /// Whether it shows its signal's values as names, with a colour each.
    fn shows_names(&self) -> bool {
        false
    }

    /// An analysis gets the whole row of tables, and keeps its time during a [detour](super::Detour).
    fn is_analysis(&self) -> bool {
        false
    }

    /// Whether it has nothing to show before the wait analysis is done.
    fn needs_wait_analysis(&self) -> bool {
        self.is_analysis() || self.signal().is_some_and(Signal::is_analysed)
    }

    /// Whether opening it turns on the stripes that mark waiting on the timelines.
    fn turns_on_hatching(&self) -> bool {
        false
    }

    /// Whether it handles a right click itself. The others get the menu that makes a figure.
    fn takes_right_clicks(&self) -> bool {
        self.runs_in_time()
    }

    /// Where the glossary explains its words.
    fn topic(&self) -> Topic {
        Topic::Computation
    }

    fn placement(&self) -> Placement {
        Placement::TableTabs
    }

    /// Passes every signal, function and call path that it holds through `renumbering`, so that they mean the same
    /// in another recording.
    fn renumber(&mut self, _renumbering: &mut Renumbering) {}

    /// Forgets the processes that a trace of `count` processes lacks. Returns whether there were any.
    fn drop_absent_processes(&mut self, _count: u32) -> bool {
        false
    }

    /// The same view as a Paraver configuration. The error says why there is none.
    fn to_config(&self, _title: &str) -> Result<Config, &'static str> {
        Err("Paraver has no such analysis")
    }
}

/// `Clone` and `PartialEq` for a `dyn Options`. Every type that has those two has this.
pub trait CloneAndCompare {
    fn boxed(&self) -> Box<dyn Options>;
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Options + Clone + PartialEq> CloneAndCompare for T {
    fn boxed(&self) -> Box<dyn Options> {
        Box::new(self.clone())
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// The options of a view of any kind.
#[derive(Debug)]
pub struct AnyOptions(Box<dyn Options>);

impl AnyOptions {
    pub fn get<T: Options>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    pub fn get_mut<T: Options>(&mut self) -> Option<&mut T> {
        (&mut *self.0 as &mut dyn Any).downcast_mut()
    }

    pub fn has_call_paths(&self) -> bool {
        let has_met_one = Cell::new(false);
        let name_of = |numbering: &Numbering, _| {
            has_met_one.update(|has| has || !matches!(numbering, Numbering::Values(_)));
            None
        };
        self.clone().renumber(&mut Renumbering::new(&name_of, None));
        has_met_one.get()
    }
}

impl<T: Options> From<T> for AnyOptions {
    fn from(options: T) -> Self {
        Self(Box::new(options))
    }
}

impl Clone for AnyOptions {
    fn clone(&self) -> Self {
        Self(self.0.boxed())
    }
}

impl PartialEq for AnyOptions {
    /// Options that hold a NaN differ from themselves, and would count as edited in every frame. Those are compared
    /// as text.
    fn eq(&self, other: &Self) -> bool {
        let holds_nan = || !self.0.equals(&*self.0);
        self.0.equals(&*other.0) || (holds_nan() && format!("{self:?}") == format!("{other:?}"))
    }
}

impl Deref for AnyOptions {
    type Target = dyn Options;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl DerefMut for AnyOptions {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}
