//! Writes a profile from its call tree, with equal ranks of one thread.

use std::path::Path;

use super::cubex;

/// A call path's depth and name, then for each rank its visits, its own seconds and its longest visit.
pub type Call<'a> = (usize, &'a str, f64, f64, f64);

pub fn write(path: &Path, ranks: usize, calls: &[Call]) {
    let metrics = [("visits", "DOUBLE"), ("time", "DOUBLE"), ("max_time", "MAXDOUBLE")].iter().enumerate();
    let metrics: String =
        metrics.map(|(id, (name, kind))| cubex::metric(id, [name, name, "EXCLUSIVE", kind, ""], "")).collect();
    let names: Vec<String> = calls.iter().map(|call| call.1.replace('&', "&amp;")).collect();
    let tree: Vec<(usize, &str)> = calls.iter().zip(&names).map(|(call, name)| (call.0, name.as_str())).collect();
    let mut members = vec![cubex::anchor(&metrics, &tree, ranks, 1)];
    let places: Vec<u32> = (0..calls.len() as u32).collect();
    for id in 0..3 {
        members.extend(cubex::values(id, &places, calls.iter().flat_map(|it| vec![[it.2, it.3, it.4][id]; ranks])));
    }
    std::fs::write(path, cubex::tar(&members)).unwrap();
}

/// A solver in which each of a filter's verdicts occurs.
pub const SOLVER: [Call; 13] = [
    (0, "main", 1.0, 0.1, 10.0),
    (1, "solve", 2e3, 3.0, 0.01),
    (2, "double& Grid::operator[](int)", 4e6, 0.9, 1e-4),
    (2, "norm_", 1e6, 0.3, 1e-4),
    (3, "norm_", 1e6, 0.3, 1e-4),
    (2, "kernel", 2e6, 4.0, 1e-4),
    (2, "lookup", 1e5, 0.02, 0.05),
    (3, "cached", 1e5, 0.3, 0.05),
    (2, "ensure", 1e5, 0.02, 0.09),
    (3, "rebuild", 1e5, 0.5, 0.2),
    (2, "poll", 1e5, 0.03, 1e-4),
    (3, "MPI_Test", 1e5, 0.05, 1e-4),
    (1, "report", 10.0, 1e-5, 1e-6),
];
