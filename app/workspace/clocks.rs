//! What to do about processes whose clocks differ.

use trace_core::model::Outline;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clocks {
    /// Only the analysis can tell whether they differ, and the first picture of a large trace does not wait for that.
    #[default]
    CorrectedOnceAnalysed,
    /// Before anything is shown, since the times that are asked for are corrected ones.
    Corrected,
    Recorded,
}

impl Clocks {
    /// The choice that gives the times of a trace again, which was opened with this one.
    pub fn for_again(self, outline: &Outline) -> Self {
        if outline.clock_correction.is_some() { Self::Corrected } else { self }
    }

    pub fn flag(self) -> Option<&'static str> {
        match self {
            Self::CorrectedOnceAnalysed => None,
            Self::Corrected => Some("--align-clocks"),
            Self::Recorded => Some("--recorded-clocks"),
        }
    }
}
