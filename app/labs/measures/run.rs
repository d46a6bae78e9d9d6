//! Measures of the run as a whole.

use anyhow::{Context, Result, bail, ensure};
use trace_core::model::Lanes;
use trace_core::query::{Efficiency, EfficiencyQuery, FindingsQuery, ValueExtentQuery};
use trace_core::signal::{Meaning, Signal};

use super::{Scope, Value, leaders};

fn efficiencies(scope: &Scope) -> Result<Efficiency> {
    ensure!(scope.trace.outline().counts.states > 0, "the trace has no states");
    Ok(scope.trace.ask(EfficiencyQuery::new(scope.range))?)
}

/// How many threads compute at once, on average.
pub fn parallelism(scope: &Scope) -> Result<Value> {
    Ok((efficiencies(scope)?.useful_ns as f64 / scope.range.duration() as f64).into())
}

pub fn efficiency(scope: &Scope) -> Result<Value> {
    let all = efficiencies(scope)?;
    if scope.arguments.subject.is_empty() {
        return Ok(all.parallel.into());
    }
    let factors = [
        ("parallel", all.parallel),
        ("load_balance", all.load_balance),
        ("communication", all.communication),
        ("serialisation", all.serialisation),
        ("transfer", all.transfer),
    ];
    scope.subject_among("factor", factors.map(|(name, value)| (name.to_owned(), value.into())))
}

pub fn longest_burst(scope: &Scope) -> Result<Value> {
    let lanes = Lanes::each(scope.threads()?);
    let extent = scope.trace.ask(ValueExtentQuery::new(Signal::useful_duration(), scope.range, lanes))?;
    let Meaning::Duration(unit) = Signal::useful_duration().meaning() else { bail!("bursts have no duration") };
    Ok((extent.context("nothing is computed")?.most * unit.nanoseconds()).into())
}

pub fn top_finding(scope: &Scope) -> Result<Value> {
    let mut named = Vec::new();
    for finding in scope.trace.ask(FindingsQuery(scope.range))?.findings {
        // The same name as in the JSON of `weft findings`.
        let problem = serde_json::to_value(&finding.problem)?;
        named.push((problem["problem"].as_str().unwrap_or_default().to_owned(), finding.gain_ns as f64));
    }
    Ok(Value::Names(leaders("finding", named).unwrap_or_else(|_| vec!["none".to_owned()])))
}

pub fn top_finding_gain(scope: &Scope) -> Result<Value> {
    let found = scope.trace.ask(FindingsQuery(scope.range))?;
    Ok((found.findings.first().context("there is no finding")?.gain_ns as f64).into())
}
