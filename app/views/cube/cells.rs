//! What each of the three trees says about a node.

use serde::{Deserialize, Serialize};
use trace_core::cube::{Aggregation, CallPath, Metric, Profile, Scope, SystemNode, Tree};
use trace_core::model::units;

use super::answers::{Answer, Selection};
use super::details;
use crate::views::runs::{MetricTotals, OpenedProfile};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notation {
    #[default]
    Absolute,
    Percent,
}

pub trait Cells {
    type Node;
    const TITLE: &'static str;

    fn tree(&self) -> &Tree<Self::Node>;
    /// What the tree divides up.
    fn subject(&self) -> String;
    fn name(&self, node: usize) -> String;
    /// More for the tooltip.
    fn about(&self, node: usize, scope: Scope) -> String;
    fn metric(&self, node: usize) -> &Metric;
    fn value(&self, node: usize, scope: Scope) -> Option<f64>;
    /// The value that is 100%.
    fn whole(&self, node: usize) -> f64;

    /// Whether the node can be hidden as a zero.
    fn is_empty(&self, node: usize) -> bool {
        self.value(node, Scope::Inclusive) == Some(0.0)
    }

    /// The value at the top of the colour scale.
    fn most_severe(&self, _node: usize, largest_listed: f64) -> f64 {
        largest_listed
    }

    fn text_without_value(&self, _node: usize) -> &'static str {
        ""
    }

    /// A minimum or a maximum is no share of anything, so it stays absolute.
    fn text(&self, node: usize, scope: Scope, notation: Notation) -> String {
        let metric = self.metric(node);
        match self.value(node, scope) {
            None => self.text_without_value(node).to_owned(),
            Some(value) if notation == Notation::Percent && metric.aggregation == Aggregation::Sum => {
                units::percent(share(value, self.whole(node)))
            }
            Some(value) => amount(value, metric),
        }
    }
}

pub fn share(value: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { value / whole }
}

pub fn amount(value: f64, metric: &Metric) -> String {
    match metric.unit.as_str() {
        "sec" if value == 0.0 => "0 s".to_owned(),
        "sec" if value.abs() >= 1e3 => format!("{} s", units::number(value)),
        "sec" => units::duration(value * 1e9),
        "bytes" => units::bytes(value),
        "occ" | "#" | "" => units::number(value),
        unit => format!("{} {unit}", units::number(value)),
    }
}

pub struct MetricCells<'a> {
    pub profile: &'a Profile,
    pub totals: &'a [MetricTotals],
}

impl MetricCells<'_> {
    fn total(&self, metric: usize, scope: Scope) -> &Result<f64, String> {
        match scope {
            Scope::Inclusive => &self.totals[metric].inclusive,
            Scope::Exclusive => &self.totals[metric].exclusive,
        }
    }
}

impl Cells for MetricCells<'_> {
    type Node = Metric;
    const TITLE: &'static str = "Metrics";

    fn tree(&self) -> &Tree<Metric> {
        self.profile.metrics()
    }

    fn subject(&self) -> String {
        "The whole run".to_owned()
    }

    fn name(&self, node: usize) -> String {
        self.metric(node).title.clone()
    }

    fn about(&self, node: usize, scope: Scope) -> String {
        self.total(node, scope).as_ref().err().unwrap_or(&self.metric(node).description).clone()
    }

    fn metric(&self, node: usize) -> &Metric {
        &self.tree()[node]
    }

    fn value(&self, node: usize, scope: Scope) -> Option<f64> {
        self.total(node, scope).as_ref().ok().copied()
    }

    /// Delay costs and the critical path are roots beside the time that they are measured against.
    fn whole(&self, node: usize) -> f64 {
        let is_time = self.metric(node).unit == "sec" && self.metric(node).aggregation == Aggregation::Sum;
        let time = self.profile.metric_named("time").filter(|_| is_time);
        let wholes = self.tree().ancestry(node).chain(time);
        wholes.filter_map(|metric| self.value(metric, Scope::Inclusive)).last().unwrap_or(0.0)
    }

    fn most_severe(&self, node: usize, _: f64) -> f64 {
        self.whole(node)
    }

    fn text_without_value(&self, node: usize) -> &'static str {
        let mut needed = self.profile.parts(node).chain([node]);
        if needed.any(|metric| self.metric(metric).not_computed().is_some()) { "not computed" } else { "unreadable" }
    }
}

pub struct CallCells<'a> {
    pub opened: &'a OpenedProfile,
    pub answer: &'a Answer,
}

impl Cells for CallCells<'_> {
    type Node = CallPath;
    const TITLE: &'static str = "Call paths";

    fn tree(&self) -> &Tree<CallPath> {
        self.answer.question.calls(self.opened)
    }

    fn subject(&self) -> String {
        with_scope(&self.metric(0).title, self.answer.question.metric)
    }

    fn name(&self, node: usize) -> String {
        call_name(&self.tree()[node])
    }

    fn about(&self, node: usize, _: Scope) -> String {
        details::source(&self.tree()[node].region)
    }

    fn metric(&self, _: usize) -> &Metric {
        &self.opened.profile.metrics()[self.answer.question.metric.node]
    }

    fn value(&self, node: usize, scope: Scope) -> Option<f64> {
        Some(self.answer.of_call(self.opened, node, scope))
    }

    fn whole(&self, _: usize) -> f64 {
        self.answer.values.total()
    }
}

pub struct SystemCells<'a> {
    pub opened: &'a OpenedProfile,
    pub answer: &'a Answer,
}

impl Cells for SystemCells<'_> {
    type Node = SystemNode;
    const TITLE: &'static str = "Processes";

    fn tree(&self) -> &Tree<SystemNode> {
        self.opened.profile.system()
    }

    fn subject(&self) -> String {
        let call_path = self.answer.question.call_path;
        with_scope(&self.answer.question.calls(self.opened)[call_path.node].region.name, call_path)
    }

    fn name(&self, node: usize) -> String {
        self.tree()[node].name.clone()
    }

    fn about(&self, node: usize, _: Scope) -> String {
        self.tree().parent(node).map(|parent| format!("In {}", self.name(parent))).unwrap_or_default()
    }

    fn metric(&self, _: usize) -> &Metric {
        &self.opened.profile.metrics()[self.answer.question.metric.node]
    }

    /// Only locations are measured, so an expanded node has no value of its own.
    fn value(&self, node: usize, scope: Scope) -> Option<f64> {
        (scope == Scope::Inclusive).then(|| self.answer.by_system_node[node])
    }

    /// That a process has none of it is worth seeing.
    fn is_empty(&self, _: usize) -> bool {
        false
    }

    fn whole(&self, _: usize) -> f64 {
        let Selection { node, scope } = self.answer.question.call_path;
        self.answer.of_call(self.opened, node, scope)
    }
}

fn with_scope(name: &str, selection: Selection) -> String {
    if selection.scope == Scope::Exclusive { format!("{name}, exclusive") } else { name.to_owned() }
}

pub fn call_name(call: &CallPath) -> String {
    let parameters = call.parameters.iter().map(|(name, value)| format!(" [{name} = {value}]"));
    call.region.name.clone() + &parameters.collect::<String>()
}
