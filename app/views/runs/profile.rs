//! A Cube profile with its metrics' totals. Reading it takes a while, so it is not for the UI thread.

use std::path::Path;

use trace_core::Progress;
use trace_core::cube::{CallPath, Profile, Report, Tree};
use trace_core::fs;
use trace_core::query::Severity;

pub struct OpenedProfile {
    pub profile: Profile,
    pub totals: Vec<MetricTotals>,
    /// The flat profile, and the call paths of each of its functions.
    pub functions: Tree<CallPath>,
    pub paths_of_functions: Vec<Vec<usize>>,
    /// Those in the `trace.stat` beside it.
    pub instances: Vec<Severity>,
}

/// A metric over the whole run, with and without its parts, or why that is not known.
pub struct MetricTotals {
    pub inclusive: Result<f64, String>,
    pub exclusive: Result<f64, String>,
}

impl OpenedProfile {
    pub fn read(path: &Path, progress: &Progress) -> trace_core::Result<Self> {
        let profile = Profile::open(&fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()), progress)?;
        let totals: Vec<_> =
            profile.totals(progress)?.into_iter().map(|it| it.map_err(|why| why.to_string())).collect();
        let both = |metric: usize| {
            let inclusive = totals[metric].clone();
            let parts: Result<f64, String> = profile.parts(metric).map(|part| totals[part].clone()).sum();
            let exclusive = inclusive.clone().and_then(|whole| Ok(without_rounding(whole - parts?, whole)));
            MetricTotals { inclusive, exclusive }
        };
        let ((functions, paths_of_functions), instances) = (profile.flat(), Report::of_statistics(&profile).instances);
        Ok(Self { totals: (0..totals.len()).map(both).collect(), functions, paths_of_functions, instances, profile })
    }
}

/// Parts that make up the whole are summed in another order than it is.
fn without_rounding(rest: f64, whole: f64) -> f64 {
    if rest.abs() < whole.abs() * 1e-13 { 0.0 } else { rest }
}
