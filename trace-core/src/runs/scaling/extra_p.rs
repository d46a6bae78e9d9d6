//! Extra-P's text input format.

use super::{Measure, Modelled, Scaling};
use crate::platform::text::one_line;

impl Scaling {
    /// The measurements of `series`, which are this one's functions or its call paths, for `extrap --text`. Values
    /// are in seconds, and a line holds the repeats at one point.
    pub fn to_extra_p(&self, series: &[Modelled]) -> String {
        let metric = match self.measure {
            Measure::Time => "time",
            Measure::Effort => "effort",
        };
        let points = spaced(self.points.iter().map(|point| point.parameter));
        let mut text = format!("PARAMETER p\nPOINTS {points}\nMETRIC {metric}\n");
        for it in series {
            text += &format!("\nREGION {}\n", one_line(&it.name));
            for repeats in &it.measured_ns {
                text += &format!("DATA {}\n", spaced(repeats.iter().map(|ns| ns / 1e9)));
            }
        }
        text
    }
}

fn spaced(numbers: impl Iterator<Item = f64>) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}
