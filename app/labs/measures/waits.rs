//! Measures from the wait analysis.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use trace_core::model::{Level, Pattern};
use trace_core::query::{BreakdownQuery, Cause, ChainQuery, Metric, WaitInstance, WaitSummaryQuery, WorstWaitsQuery};

use super::{Scope, Spot, Value, leaders};

/// How many waits may tie for the longest.
const MOST_TIED: usize = 64;

fn metric(scope: &Scope) -> Result<Metric> {
    if scope.arguments.subject.is_empty() {
        return Ok(Metric::Waiting);
    }
    let patterns = Pattern::ALL.iter().map(|&pattern| (pattern.name(), Metric::Pattern(pattern)));
    let others = [
        ("direct", Metric::Direct),
        ("indirect", Metric::Indirect),
        ("cost", Metric::Cost),
        ("critical_path", Metric::CriticalPath),
    ];
    scope.subject_among("kind of wait", patterns.chain(others).map(|(name, metric)| (name.to_owned(), metric)))
}

fn rank_of(scope: &Scope, thread: u32) -> u32 {
    if scope.rows(Level::Task) == 1 { thread } else { scope.trace.outline().hierarchy.parent(Level::Thread, thread) }
}

fn by_thread(scope: &Scope) -> Result<impl Iterator<Item = (u32, f64)>> {
    Ok((0..).zip(scope.trace.ask(BreakdownQuery::new(metric(scope)?, scope.range, None))?.threads))
}

pub fn waiting(scope: &Scope) -> Result<Value> {
    let threads = scope.threads()?;
    Ok(by_thread(scope)?.filter(|(thread, _)| threads.contains(thread)).map(|(_, ns)| ns).sum::<f64>().into())
}

pub fn top_rank(scope: &Scope) -> Result<Value> {
    let mut by_rank: BTreeMap<u32, f64> = BTreeMap::new();
    by_thread(scope)?.for_each(|(thread, ns)| *by_rank.entry(rank_of(scope, thread)).or_default() += ns);
    leaders("such waiting", by_rank.into_iter().map(|(rank, ns)| (rank.into(), ns))).map(Value::Numbers)
}

pub fn top_pattern(scope: &Scope) -> Result<Value> {
    let patterns = scope.trace.ask(WaitSummaryQuery(scope.range))?.patterns;
    let totals = patterns.iter().filter(|(pattern, _)| pattern.adds_up());
    let tied = leaders("waiting", totals.map(|(&pattern, total)| (pattern, total.total_ns as f64)))?;
    Ok(Value::Names(tied.iter().flat_map(|it| [it.title(), it.name()]).map(str::to_owned).collect()))
}

fn longest(scope: &Scope) -> Result<Vec<WaitInstance>> {
    let mut query = WorstWaitsQuery::new(metric(scope)?, scope.range, MOST_TIED);
    query.threads = Some(vec![scope.threads()?]);
    let with_length = |wait: WaitInstance| {
        let length = wait.range.duration() as f64;
        (wait, length)
    };
    leaders("such wait", scope.trace.ask(query)?.into_iter().map(with_length))
}

pub fn longest_wait(scope: &Scope) -> Result<Value> {
    let spot = |wait: &WaitInstance| Spot { threads: wait.thread..wait.thread + 1, range: wait.range };
    Ok(Value::Spots(longest(scope)?.iter().map(spot).collect()))
}

fn cause_of(wait: Option<WaitInstance>) -> Result<Cause> {
    wait.and_then(|wait| wait.cause).context("the trace shows no cause of the longest wait")
}

fn ranks_of(scope: &Scope, causes: &[Cause]) -> Value {
    Value::Numbers(causes.iter().map(|cause| rank_of(scope, cause.thread).into()).collect())
}

pub fn cause(scope: &Scope) -> Result<Value> {
    let causes: Result<Vec<Cause>> = longest(scope)?.into_iter().map(|wait| cause_of(Some(wait))).collect();
    Ok(ranks_of(scope, &causes?))
}

fn root_causes(scope: &Scope) -> Result<Vec<Cause>> {
    let chain = |wait: &WaitInstance| scope.trace.ask(ChainQuery { thread: wait.thread, time: wait.range.start });
    longest(scope)?.iter().map(|wait| cause_of(chain(wait)?.pop())).collect()
}

pub fn root_cause(scope: &Scope) -> Result<Value> {
    Ok(ranks_of(scope, &root_causes(scope)?))
}

/// The work at the end of the chain.
pub fn root_work(scope: &Scope) -> Result<Value> {
    let spot = |cause: &Cause| Spot {
        threads: cause.thread..cause.thread + 1,
        range: cause.delays.first().map_or(cause.interval, |delay| delay.longest),
    };
    Ok(Value::Spots(root_causes(scope)?.iter().map(spot).collect()))
}
