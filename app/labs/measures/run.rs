//! Measures of the run as a whole.

use anyhow::{Context, Result, bail, ensure};
use trace_core::model::Lanes;
use trace_core::query::{self, Efficiency, EfficiencyQuery, FindingsQuery, ValueExtentQuery};
use trace_core::signal::{Meaning, Signal};

use super::{Scope, Value, leaders};

fn efficiencies(scope: &Scope, judged: query::Scope) -> Result<Efficiency> {
    ensure!(scope.trace.outline().counts.states > 0, "the trace has no states");
    Ok(scope.trace.ask(EfficiencyQuery(judged))?)
}

/// How many threads compute at once, on average.
pub fn parallelism(scope: &Scope) -> Result<Value> {
    Ok((efficiencies(scope, query::Scope::Exactly(scope.range))?.useful_ns as f64 / scope.range.duration() as f64)
        .into())
}

pub fn efficiency(scope: &Scope) -> Result<Value> {
    let all = efficiencies(scope, query::Scope::Within(scope.range))?;
    if scope.arguments.subject.is_empty() {
        return Ok(all.parallel.into());
    }
    let factors = [
        ("parallel", Some(all.parallel)),
        ("load_balance", Some(all.load_balance)),
        ("communication", Some(all.communication)),
        ("serialisation", all.serialisation),
        ("transfer", all.transfer),
    ];
    let known = factors.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.into())));
    scope.subject_among("factor", known)
}

pub fn longest_burst(scope: &Scope) -> Result<Value> {
    let lanes = Lanes::each(scope.threads()?);
    let extent = scope.trace.ask(ValueExtentQuery::new(Signal::useful_duration(), scope.range, lanes))?;
    let Meaning::Duration(unit) = Signal::useful_duration().meaning() else { bail!("bursts have no duration") };
    Ok((extent.context("nothing is computed")?.most * unit.nanoseconds()).into())
}

pub fn top_finding(scope: &Scope) -> Result<Value> {
    let mut named = Vec::new();
    for finding in scope.trace.ask(FindingsQuery(query::Scope::Within(scope.range)))?.findings {
        // The same name as in the JSON of `weft findings`.
        let problem = serde_json::to_value(&finding.problem)?;
        named.push((problem["problem"].as_str().unwrap_or_default().to_owned(), finding.gain_ns as f64));
    }
    Ok(Value::Names(leaders("finding", named).unwrap_or_else(|_| vec!["none".to_owned()])))
}

pub fn top_finding_gain(scope: &Scope) -> Result<Value> {
    let found = scope.trace.ask(FindingsQuery(query::Scope::Within(scope.range)))?;
    Ok((found.findings.first().context("there is no finding")?.gain_ns as f64).into())
}
