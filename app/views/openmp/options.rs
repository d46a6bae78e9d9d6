//! What is chosen and unfolded among the regions, and how that is saved.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::workspace::saved::is_default;
use crate::workspace::{Options, Topic};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OpenMpView {
    /// The region whose histogram is shown, and its loop. Without one it is that of all the time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chosen: Option<(String, Option<String>)>,
    /// The regions that the user has unfolded or folded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unfolded: BTreeMap<String, bool>,
    #[serde(rename = "serial_profile", default, skip_serializing_if = "is_default")]
    pub shows_serial_profile: bool,
}

impl Options for OpenMpView {
    fn topic(&self) -> Topic {
        Topic::Threads
    }

    fn is_analysis(&self) -> bool {
        true
    }
}
