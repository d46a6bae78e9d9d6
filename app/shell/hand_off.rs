//! What Cube asks of a Paraver that it has started.

use std::path::PathBuf;

use anyhow::{Context, Result};
use trace_core::model::{Time, TimeRange};

/// A range to show, after loading a configuration if one is named.
#[derive(Debug, PartialEq)]
pub struct HandOff {
    pub cfg: Option<PathBuf>,
    pub range: TimeRange,
}

impl HandOff {
    /// The first line of `paraload.sig` names a `.cfg`, and the second is `begin:end` in nanoseconds.
    pub fn parse(text: &str, loads_cfg: bool) -> Result<Self> {
        let mut lines = text.lines().map(str::trim);
        let cfg = lines.next().filter(|cfg| loads_cfg && !cfg.is_empty()).map(PathBuf::from);
        let time = |text: &str| {
            let time = text.trim().parse().ok().or(text.trim().parse::<f64>().ok().map(|time| time as Time))?;
            Some(time.clamp(0, TimeRange::ALL.end))
        };
        let times =
            lines.next().and_then(|line| line.split_once(':')).and_then(|(one, other)| time(one).zip(time(other)));
        let (one, other) = times.context("line 2 must be two times in nanoseconds, like 1000:2000")?;
        // Scalasca can give an exit before the entry.
        Ok(Self { cfg, range: TimeRange::new(one.min(other), one.max(other)) })
    }
}

#[test]
fn the_range_is_read_in_either_order_and_the_configuration_only_when_asked() {
    let range = TimeRange::new(1_500, 2_000);
    assert_eq!(
        HandOff::parse("a b.cfg\r\n2000:1.5e3\r\n", true).unwrap(),
        HandOff { cfg: Some("a b.cfg".into()), range }
    );
    assert_eq!(HandOff::parse("a.cfg\n1500:2000", false).unwrap(), HandOff { cfg: None, range });
    assert!(HandOff::parse("a.cfg\n", true).is_err());
}
