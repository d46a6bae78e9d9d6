//! Measures from the communication matrix.

use anyhow::{Result, ensure};
use trace_core::query::{Matrix, MatrixCell, MatrixLayer, MatrixQuery};

use super::{Scope, Value, leaders};

const MOST_RANKS_APART: u32 = 1_024;

fn matrix(scope: &Scope, most_cells_a_side: u32) -> Result<Matrix> {
    let mut query = MatrixQuery::new(MatrixLayer::Messages, scope.range, most_cells_a_side);
    query.senders = scope.tasks(scope.arguments.sender)?;
    query.receivers = scope.tasks(scope.arguments.receiver)?;
    Ok(scope.trace.ask(query)?)
}

fn matrix_of_pairs(scope: &Scope) -> Result<Matrix> {
    let matrix = matrix(scope, MOST_RANKS_APART)?;
    ensure!(matrix.tasks_per_cell == 1, "it tells at most {MOST_RANKS_APART} ranks apart");
    Ok(matrix)
}

pub fn sum(scope: &Scope) -> Result<MatrixCell> {
    Ok(matrix(scope, 1)?.cells.first().copied().unwrap_or_default())
}

/// The cells that are not empty.
pub fn pairs(scope: &Scope) -> Result<Value> {
    Ok((matrix_of_pairs(scope)?.cells.iter().filter(|cell| cell.count > 0.0).count() as f64).into())
}

pub fn top_sender(scope: &Scope) -> Result<Value> {
    let matrix = matrix_of_pairs(scope)?;
    let bytes = |row: usize| (0..matrix.columns()).map(|column| matrix.cell(row, column).bytes).sum();
    let senders = (0..matrix.rows()).map(|row| (f64::from(matrix.senders_of(row).start), bytes(row)));
    leaders("message with any data", senders).map(Value::Numbers)
}
