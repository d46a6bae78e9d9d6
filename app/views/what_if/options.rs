//! What a replay changes, and how that is saved.

use serde::{Deserialize, Serialize};
use trace_core::query::{Effect, FunctionChange, Network, WhatIf};

use crate::workspace::saved::is_default;
use crate::workspace::{Numbering, Options, Renumbering, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct WhatIfView(pub WhatIf);

impl Options for WhatIfView {
    fn topic(&self) -> Topic {
        Topic::Diagnosis
    }

    fn is_analysis(&self) -> bool {
        true
    }

    fn renumber(&mut self, renumbering: &mut Renumbering) {
        self.0.function = self.0.function.and_then(|change| {
            Some(FunctionChange { path: renumbering.path(&Numbering::Computation, change.path)?, ..change })
        });
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    network: Network,
    /// A call path, and what happens to it.
    #[serde(default, skip_serializing_if = "is_default")]
    function: Option<(u32, Effect)>,
}

impl From<WhatIfView> for Saved {
    fn from(WhatIfView(what_if): WhatIfView) -> Self {
        Self { network: what_if.network, function: what_if.function.map(|change| (change.path, change.effect)) }
    }
}

impl From<Saved> for WhatIfView {
    fn from(Saved { network, function }: Saved) -> Self {
        let mut what_if = WhatIf::IDEAL_NETWORK;
        what_if.network = network;
        what_if.function = function.map(|(path, effect)| FunctionChange { path, effect });
        Self(what_if)
    }
}
