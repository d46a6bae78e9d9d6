//! A signal's expression, without the many parts that have their default.

use serde::{Deserialize, Serialize};
use trace_core::model::Level;
use trace_core::signal::{
    Call, CombineFunction, Comparison, ComposeFunction, DerivedFunction, Filter, Operand, Signal, Test, ThreadFunction,
    TimeUnit,
};

use super::is_default;
use super::number::Number;

type Parameters = Vec<Vec<Number>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum StoredSignal {
    Thread {
        function: ThreadFunction,
        #[serde(default, skip_serializing_if = "is_default")]
        parameters: Parameters,
        #[serde(default, skip_serializing_if = "is_default")]
        filter: Vec<Condition>,
        #[serde(default, skip_serializing_if = "is_default")]
        unit: Unit,
    },
    Compose {
        function: ComposeFunction,
        #[serde(default, skip_serializing_if = "is_default")]
        parameters: Parameters,
        #[serde(default, skip_serializing_if = "is_default")]
        unit: Unit,
        input: Box<Self>,
    },
    Combine {
        function: CombineFunction,
        #[serde(default, skip_serializing_if = "is_default")]
        parameters: Parameters,
        level: Level,
        input: Box<Self>,
    },
    Derived {
        function: DerivedFunction,
        operands: Box<[StoredOperand; 2]>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit(pub TimeUnit);

impl Default for Unit {
    fn default() -> Self {
        Self(TimeUnit::Nanoseconds)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredOperand {
    signal: StoredSignal,
    #[serde(default, skip_serializing_if = "is_default")]
    factor: Option<Number>,
    #[serde(default, skip_serializing_if = "is_default")]
    shift: i32,
}

/// Defines [`Condition`], one way in which a filter differs from the one that lets everything through.
macro_rules! conditions {
    (tests { $($test:ident: $tested:ident),* } options { $($option:ident($kind:ty): $set:ident),* }) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Condition {
            $($test(Comparison, Vec<Number>),)*
            $($option($kind),)*
        }

        fn conditions(filter: &Filter) -> Vec<Condition> {
            let (usual, mut all) = (Filter::default(), Vec::new());
            $(if filter.$tested != usual.$tested {
                all.push(Condition::$test(filter.$tested.comparison, Number::all(&filter.$tested.values)));
            })*
            $(if filter.$set != usual.$set {
                all.push(Condition::$option(filter.$set));
            })*
            all
        }

        fn filter_of(conditions: &[Condition]) -> Filter {
            let mut filter = Filter::default();
            for condition in conditions {
                match condition {
                    $(Condition::$test(comparison, values) => {
                        filter.$tested = Test::new(*comparison, Number::values(values))
                    })*
                    $(Condition::$option(value) => filter.$set = *value,)*
                }
            }
            filter
        }
    };
}

conditions! {
    tests {
        EventTypes: event_types, EventValues: event_values, Senders: senders, Receivers: receivers, Tags: tags,
        Sizes: sizes, Bandwidths: bandwidths
    }
    options {
        TypeOrValue(bool): type_or_value, Logical(bool): logical, Physical(bool): physical,
        WithinNodes(bool): within_nodes, BetweenNodes(bool): between_nodes, PartnerLevel(Level): partner_level,
        SenderSuffices(bool): sender_suffices, TagSuffices(bool): tag_suffices
    }
}

fn parameters<F>(call: &Call<F>) -> Parameters {
    call.parameters.iter().map(|values| Number::all(values)).collect()
}

fn call<F: Copy>(function: &F, parameters: &Parameters) -> Call<F> {
    Call { function: *function, parameters: parameters.iter().map(|numbers| Number::values(numbers)).collect() }
}

impl StoredSignal {
    pub fn of(signal: &Signal) -> Self {
        match signal {
            Signal::Thread { call, filter, unit } => Self::Thread {
                function: call.function,
                parameters: parameters(call),
                filter: conditions(filter),
                unit: Unit(*unit),
            },
            Signal::Compose { call, unit, input } => Self::Compose {
                function: call.function,
                parameters: parameters(call),
                unit: Unit(*unit),
                input: Box::new(Self::of(input)),
            },
            Signal::Combine { call, level, input } => Self::Combine {
                function: call.function,
                parameters: parameters(call),
                level: *level,
                input: Box::new(Self::of(input)),
            },
            Signal::Derived { function, operands } => {
                let operand = |Operand { signal, factor, shift }: &Operand| StoredOperand {
                    signal: Self::of(signal),
                    factor: (*factor != 1.0).then_some(Number(*factor)),
                    shift: *shift,
                };
                Self::Derived { function: *function, operands: Box::new(operands.each_ref().map(operand)) }
            }
        }
    }

    pub fn signal(&self) -> Signal {
        match self {
            Self::Thread { function, parameters, filter, unit } => {
                Signal::Thread { call: call(function, parameters), filter: Box::new(filter_of(filter)), unit: unit.0 }
            }
            Self::Compose { function, parameters, unit, input } => {
                Signal::Compose { call: call(function, parameters), unit: unit.0, input: Box::new(input.signal()) }
            }
            Self::Combine { function, parameters, level, input } => {
                Signal::Combine { call: call(function, parameters), level: *level, input: Box::new(input.signal()) }
            }
            Self::Derived { function, operands } => {
                let operand = |StoredOperand { signal, factor, shift }: &StoredOperand| Operand {
                    signal: signal.signal(),
                    factor: factor.map_or(1.0, |factor| factor.0),
                    shift: *shift,
                };
                Signal::Derived { function: *function, operands: Box::new(operands.each_ref().map(operand)) }
            }
        }
    }
}

/// With [`deserialize`], this makes the module fit `#[serde(with)]` on a field that is a [`Signal`].
pub fn serialize<S: serde::Serializer>(signal: &Signal, serializer: S) -> Result<S::Ok, S::Error> {
    StoredSignal::of(signal).serialize(serializer)
}

pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Signal, D::Error> {
    Ok(StoredSignal::deserialize(deserializer)?.signal())
}
